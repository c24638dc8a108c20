//! The embedded `device/` tree, and the bitcode libraries that clang builds from it.

use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use crate::{Context, Key, Result, Store, Toolchain, flags};

static TREE: Dir = include_dir!("$CARGO_MANIFEST_DIR/device");

/// A folder of `device/` whose source files make one bitcode library.
pub struct DeviceLibrary<'a> {
    pub folder: &'a str,
    /// The files directly in the folder that have this extension are compiled; the others can be included.
    pub extension: &'a str,
    /// Added to [`flags::NVPTX_TARGET`].
    pub flags: &'a [&'a str],
}

const MATH: DeviceLibrary = DeviceLibrary {
    folder: "math",
    extension: "c",
    flags: &["-std=gnu17", "-O2", "-ffreestanding", "-fno-math-errno", "-ffp-contract=off"],
};

impl Store {
    /// The folder `device/NAME`, unpacked. The path changes whenever its contents do.
    pub fn device_folder(&self, name: &str) -> Result<PathBuf> {
        self.item(name, content_key(name), |folder| {
            files(name).into_iter().try_for_each(|(path, contents)| {
                let path = folder.join(path);
                fs::create_dir_all(path.parent().unwrap_or(folder)).on_path("create the folder of", &path)?;
                fs::write(&path, contents).on_path("write", &path)
            })
        })
    }
}

impl Toolchain {
    /// The bitcode of `device/math`, which CUDA and OpenCL share.
    pub fn math_library(&self) -> Result<PathBuf> {
        self.device_library(&MATH)
    }

    /// A library's bitcode file, for [`flags::link_builtins`]. It is built at the first call on a machine.
    /// The path changes whenever the source, the flags or clang do.
    pub fn device_library(&self, library: &DeviceLibrary) -> Result<PathBuf> {
        const FILE: &str = "library.bc";
        let key = content_key(library.folder).with(self.clang.identity());
        let key = key.with_all(flags::NVPTX_TARGET).with_all(library.flags);
        let folder = self.store.item(&format!("{}-bitcode", library.folder), key, |folder| {
            let scratch = tempfile::tempdir_in(folder).on_path("write to", folder)?;
            self.merge(&self.compile_units(library, scratch.path())?, &folder.join(FILE))
        })?;
        Ok(folder.join(FILE))
    }

    fn compile_units(&self, library: &DeviceLibrary, scratch: &Path) -> Result<Vec<PathBuf>> {
        let sources = self.store.device_folder(library.folder)?;
        let is_unit = |path: &&Path| path.iter().count() == 1 && path.extension() == Some(library.extension.as_ref());
        let units: Vec<_> = files(library.folder).into_iter().map(|(path, _)| path).filter(is_unit).collect();
        let compile = |unit: &&Path| {
            let output = scratch.join(unit).with_extension("bc");
            let clang = self.clang.command().args(flags::NVPTX_TARGET).args(library.flags);
            clang.args(["-c", "-emit-llvm", "-o"]).arg(&output).arg(sources.join(unit)).run().map(|_| output)
        };
        in_parallel(&units, compile).into_iter().collect()
    }

    fn merge(&self, units: &[PathBuf], output: &Path) -> Result<()> {
        let links = units.iter().flat_map(|unit| flags::frontend_pair("-mlink-bitcode-file", unit));
        let clang = self.clang.command().args(flags::NVPTX_TARGET).args(links.collect::<Vec<OsString>>());
        let clang = clang.args(["-O2", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-x", "c", "-", "-o"]);
        clang.arg(output).run().map(drop)
    }
}

/// Maps `items` with as many threads as there are cores, and keeps their order.
pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = std::sync::Mutex::new(items.iter().enumerate());
    let next = || queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>();
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    let mut results = std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(drain)).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Every file under `device/NAME`, by its path from there, in a fixed order.
fn files(name: &str) -> Vec<(&'static Path, &'static [u8])> {
    let mut pending: Vec<_> = TREE.get_entry(name).into_iter().collect();
    let mut found = Vec::new();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(folder) => pending.extend(folder.entries()),
            DirEntry::File(file) => found.extend(file.path().strip_prefix(name).map(|path| (path, file.contents()))),
        }
    }
    found.sort_unstable_by_key(|&(path, _)| path);
    found
}

fn content_key(name: &str) -> Key {
    files(name).into_iter().fold(Key::new("device files"), |key, (path, text)| key.with_all([path]).with(text))
}
