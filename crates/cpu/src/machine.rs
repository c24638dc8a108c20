//! What the machine, and the container in it, have to offer.

use std::fs;
use std::path::Path;

/// The machine's memory, or the container's limit if that is lower.
pub fn memory_bytes() -> u64 {
    let physical = configured(libc::_SC_PHYS_PAGES) * page_bytes();
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    group_memory_limit(&groups, Path::new("/sys/fs/cgroup")).map_or(physical, |limit| limit.min(physical))
}

/// The lowest limit of the process's control group and those above it, in either version of the hierarchy.
fn group_memory_limit(groups: &str, root: &Path) -> Option<u64> {
    let limit_files = groups.lines().filter_map(|line| match line.splitn(3, ':').collect::<Vec<_>>()[..] {
        [_, "", group] => Some((root.to_owned(), group, "memory.max")),
        [_, "memory", group] => Some((root.join("memory"), group, "memory.limit_in_bytes")),
        _ => None,
    });
    limit_files
        .flat_map(|(mount, group, file)| {
            Path::new(group.trim_start_matches('/')).ancestors().map(move |group| mount.join(group).join(file))
        })
        .filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok())
        .min()
}

/// The limit of `ulimit -v`.
pub fn address_space_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is valid for writing.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
}

pub fn page_bytes() -> u64 {
    configured(libc::_SC_PAGESIZE)
}

/// The size of the largest cache.
pub fn cache_bytes() -> u64 {
    const IF_UNKNOWN: u64 = 4 << 20;
    let levels = [libc::_SC_LEVEL3_CACHE_SIZE, libc::_SC_LEVEL2_CACHE_SIZE];
    levels.into_iter().map(configured).find(|&bytes| bytes > 0).unwrap_or(IF_UNKNOWN)
}

/// Whether any mapping of the process holds `address`.
pub fn is_mapped(address: u64) -> bool {
    let page = address - address % page_bytes();
    let mut resident = 0;
    // SAFETY: the call writes one byte for the one page, and does not touch that page.
    unsafe { libc::mincore(page as *mut _, 1, &mut resident) == 0 }
}

fn configured(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` takes any name.
    u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_above_the_group_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("memory.max", "9000\n");
        write("pod/memory.max", "5000\n");
        write("pod/job/memory.max", "max\n");
        write("memory/old/memory.limit_in_bytes", "700\n");
        assert_eq!(group_memory_limit("0::/pod/job\n", root.path()), Some(5000));
        assert_eq!(group_memory_limit("0::/\n", root.path()), Some(9000));
        assert_eq!(group_memory_limit("5:cpu:/old\n4:memory:/old\n", root.path()), Some(700));
        assert_eq!(group_memory_limit("", root.path()), None);
    }
}
