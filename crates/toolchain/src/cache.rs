//! The disk cache. It only ever saves time: every failure to read or write it counts as a miss.
//!
//! An entry is a file that holds a checksum of its key and value, then the value. Entries are spread over sixteen
//! folders, and a write trims only its own folder, so that the bound costs little and needs no lock.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::stamp::Stamp;
use crate::{Key, folders};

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
    /// The user's cache, under `XDG_CACHE_HOME`.
    pub fn open() -> Self {
        Self { root: folders::xdg("XDG_CACHE_HOME", ".cache"), folder_bytes: FOLDER_BYTES }
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), folder_bytes: FOLDER_BYTES }
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let (folder, name) = self.place(key)?;
        let mut file = File::open(folder.join(name)).ok()?;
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

    /// The stored value, or else that of `make`, which is then stored. Errors are not stored.
    pub fn get_or_make<E>(&self, key: Key, make: impl FnOnce() -> Result<Vec<u8>, E>) -> Result<Vec<u8>, E> {
        self.get(key).map_or_else(|| make().inspect(|value| self.put(key, value)), Ok)
    }

    /// A value stored by [`Self::put_derived`], unless one of its files has changed since.
    pub fn get_derived(&self, key: Key) -> Option<Vec<u8>> {
        let list = self.get(key)?;
        let files = list.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        self.get(with_stamps(key, files.map(|name| Path::new(OsStr::from_bytes(name))), None)?)
    }

    /// Stores a value that was made from `files` by work that began at `started`.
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
        Some((self.root.as_ref()?.join(&name[..1]), name))
    }
}

fn with_stamps<'a>(key: Key, mut files: impl Iterator<Item = &'a Path>, before: Option<SystemTime>) -> Option<Key> {
    files.try_fold(key.with("derived"), |key, file| {
        let stamp = Stamp::of(file).ok()?;
        before.is_none_or(|limit| stamp.changed <= limit).then(|| key.with(stamp.key))
    })
}

fn note_use(entry: &File) -> io::Result<()> {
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
    fn an_unwritable_cache_still_gives_the_value() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(Cache::at(file.path()).get_or_make(key(0), || Ok::<_, ()>(vec![7])), Ok(vec![7]));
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
