//! The disk cache. It only ever saves time: every failure to read or write it counts as a miss.
//!
//! An entry is a file that holds a checksum of its key and value, then the value. Entries are spread over sixteen
//! folders, and a write trims only its own folder, so that the bound costs little and needs no lock.
//! Entries hold code, so one that another user could have written is a miss too.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::stamp::Stamp;
use crate::{Claim, Key, folders, rivals, store};

/// Sixteen folders of this size make 1 GiB.
const FOLDER_BYTES: u64 = 64 << 20;
/// Small entries count as this much, which bounds the number of files too.
const LEAST_ENTRY_BYTES: u64 = 64 << 10;
/// How stale an entry's time of last use may get.
const USE_RESOLUTION: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Cache {
    root: Option<PathBuf>,
    folder_bytes: u64,
}

impl Cache {
    /// The user's cache, under `XDG_CACHE_HOME` or else the temporary directory.
    pub fn open() -> Self {
        let temporary = || Some(folders::private_temporary().ok()?.join("cache"));
        Self { root: folders::xdg("XDG_CACHE_HOME", ".cache").or_else(temporary), folder_bytes: FOLDER_BYTES }
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), folder_bytes: FOLDER_BYTES }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// Each entry's file, and its size.
    pub fn entries(&self) -> Vec<(PathBuf, u64)> {
        let folders = self.root.iter().flat_map(|root| (0..16).map(move |digit| root.join(format!("{digit:x}"))));
        let files = folders.flat_map(fs::read_dir).flatten().flatten();
        // The others are locks and drafts, which belong to a run.
        let entries = files.filter(|file| file.file_name().as_bytes().iter().all(u8::is_ascii_hexdigit));
        entries.filter_map(|file| Some((file.path(), file.metadata().ok()?.len()))).collect()
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let (folder, name) = self.place(key)?;
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let mut file = File::options().read(true).custom_flags(flags).open(folder.join(name)).ok()?;
        file.metadata().ok().filter(|found| found.is_file() && folders::is_trusted(found))?;
        let (mut checksum, mut value) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut checksum).ok()?;
        file.read_to_end(&mut value).ok()?;
        _ = note_use(&file);
        (key.with(&value).as_ref() == checksum).then_some(value)
    }

    pub fn put(&self, key: Key, value: &[u8]) {
        if let Some((folder, name)) = self.place(key) {
            _ = trim(&folder, self.folder_bytes.saturating_sub(value.len() as u64));
            _ = folders::write_by_rename(&folder, &name, &[key.with(value).as_ref(), value]);
        }
    }

    /// What `find` gives, if need be after another process has stored it under `key`. Otherwise the caller is to make
    /// it, and to keep the claim until it is stored.
    pub fn find_or_claim<T>(&self, key: Key, find: impl Fn() -> Option<T>) -> Result<T, Claim> {
        find().map(Ok).unwrap_or_else(|| {
            let place = self.place(key).filter(|(folder, _)| folders::create(folder).is_ok());
            let claim = place.map(|(folder, name)| Claim::take_or_wait(folder.join(name + ".lock")));
            find().ok_or(claim.unwrap_or_default())
        })
    }

    /// A value stored by [`Self::put_derived`], unless one of its files has changed or got a rival since.
    pub fn get_derived(&self, key: Key) -> Option<Vec<u8>> {
        let list = self.get(key)?;
        let files = list.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        self.get(with_stamps(key, files.map(|name| Path::new(OsStr::from_bytes(name))), None)?)
    }

    /// Stores a value that was made from `files` by work that began at `started`. A path that ends with a slash
    /// is a folder that was searched for them.
    /// It is dropped if one of them changed meanwhile, since the value may then come from either version.
    pub fn put_derived(&self, key: Key, value: &[u8], files: &[PathBuf], started: SystemTime) {
        if let Some(exact) = with_stamps(key, files.iter().map(PathBuf::as_path), Some(started)) {
            let names: Vec<_> = files.iter().map(|file| file.as_os_str().as_bytes()).collect();
            self.put(exact, value);
            self.put(key, &names.join(&0));
        }
    }

    fn place(&self, key: Key) -> Option<(PathBuf, String)> {
        let name = key.to_string();
        let folder = self.root.as_ref()?.join(&name[..1]);
        (!folder.metadata().is_ok_and(|found| !folders::is_trusted(&found))).then_some((folder, name))
    }
}

fn with_stamps<'a>(key: Key, sources: impl Iterator<Item = &'a Path>, before: Option<SystemTime>) -> Option<Key> {
    let (searched, files): (Vec<_>, Vec<_>) = sources.partition(|path| path.as_os_str().as_bytes().ends_with(b"/"));
    let rivals = rivals::find(&files, searched);
    files.into_iter().chain(rivals.iter().map(PathBuf::as_path)).try_fold(key.with("derived"), |key, file| {
        let stamp = Stamp::of(file).ok()?;
        // The work itself may have unpacked a file of the store, which never changes.
        before.is_none_or(|limit| stamp.changed <= limit || store::holds(file)).then(|| key.with(stamp.key))
    })
}

pub(crate) fn note_use(entry: &File) -> io::Result<()> {
    if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > USE_RESOLUTION) {
        entry.set_modified(SystemTime::now())?;
    }
    Ok(())
}

/// Keeps the most recently used files that fit in `budget`.
fn trim(folder: &Path, budget: u64) -> io::Result<()> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len().max(LEAST_ENTRY_BYTES), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.filter_map(describe).collect();
    files.sort_unstable();
    let mut kept = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        kept += bytes;
        if kept > budget {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u32) -> Key {
        Key::new("test").with(number.to_le_bytes())
    }

    fn entry_path(cache: &Cache, key: Key) -> PathBuf {
        let (folder, name) = cache.place(key).unwrap();
        folder.join(name)
    }

    #[test]
    fn any_damage_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        cache.put(key(0), b"some value");
        assert_eq!(cache.get(key(0)).unwrap(), b"some value");
        let path = entry_path(&cache, key(0));
        let good = fs::read(&path).unwrap();
        for position in 0..good.len() {
            let mut flipped = good.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped, &good[..position]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get(key(0)), None);
            }
        }
    }

    #[test]
    fn an_entry_under_the_wrong_name_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        cache.put(key(0), b"zero");
        cache.put(key(1), b"one");
        fs::rename(entry_path(&cache, key(0)), entry_path(&cache, key(1))).unwrap();
        assert_eq!(cache.get(key(1)), None);
    }

    #[test]
    fn an_unwritable_cache_is_a_miss() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::at(file.path());
        cache.put(key(0), b"value");
        assert!(cache.find_or_claim(key(0), || cache.get(key(0))).is_err());
    }

    #[test]
    fn what_others_can_write_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        cache.put(key(0), b"value");
        for path in entry_path(&cache, key(0)).ancestors().take(2) {
            for (mode, is_found) in [(0o757, false), (0o755, true)] {
                fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
                assert_eq!(cache.get(key(0)).is_some(), is_found);
            }
        }
    }

    #[test]
    fn one_of_many_makes_a_value() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        let obtain = || cache.find_or_claim(key(0), || cache.get(key(0))).map_err(|_claim| cache.put(key(0), b"value"));
        let outcomes = std::thread::scope(|scope| [(); 32].map(|()| scope.spawn(obtain)).map(|it| it.join().unwrap()));
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_err()).count(), 1);
    }

    #[test]
    fn only_a_namesake_in_a_searched_folder_is_a_rival() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, "")).unwrap();
            path
        };
        let cache = Cache::at(root.path().join("cache"));
        let sources = [write("src/a.cu"), write("late/sub/x.h"), write("late/libf.a"), root.path().join("early/")];
        let innocent = ["src/a.out", "early/y.h", "other/x.h"].map(|name| (name, true));
        let rivals = ["src/sub/x.h", "early/sub/x.h", "late/libf.so"].map(|name| (name, false));
        for (name, stays) in innocent.into_iter().chain(rivals) {
            cache.put_derived(key(0), b"value", &sources, SystemTime::now());
            write(name);
            assert_eq!(cache.get_derived(key(0)).is_some(), stays, "{name}");
        }
    }

    #[test]
    fn the_size_is_bounded_and_the_newest_entry_stays() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { folder_bytes: 3 * LEAST_ENTRY_BYTES, ..Cache::at(root.path()) };
        for number in 0..200 {
            cache.put(key(number), b"value");
            assert!(cache.get(key(number)).is_some());
        }
        assert!((0..200).filter(|&number| cache.get(key(number)).is_some()).count() <= 16 * 3);
    }

    #[test]
    fn a_derived_value_goes_with_its_files() {
        let root = tempfile::tempdir().unwrap();
        let (cache, header) = (Cache::at(root.path()), [root.path().join("a.h")]);
        fs::write(&header[0], "1").unwrap();
        cache.put_derived(key(0), b"edited meanwhile", &header, SystemTime::UNIX_EPOCH);
        assert_eq!(cache.get_derived(key(0)), None);
        cache.put_derived(key(0), b"value", &header, SystemTime::now());
        assert_eq!(cache.get_derived(key(0)).unwrap(), b"value");
        fs::write(&header[0], "22").unwrap();
        assert_eq!(cache.get_derived(key(0)), None);
    }
}
