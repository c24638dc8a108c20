//! Finds the user's source lines behind the addresses in a stack of host code.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use addr2line::Loader;
use warploom_report::Place;
use warploom_report::check::{Frame, Stack};
use warploom_toolchain::store;

/// How the system names an executable that is in memory only.
const IN_MEMORY: &[u8] = b"/memfd:";
/// Part of the name of the function that clang makes to launch a kernel. Its line is the kernel's, not the launch's.
const LAUNCH_STUB: &str = "__device_stub__";
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/include", "/usr/lib", "/usr/local/include"];

pub struct HostLines {
    /// Where to read the executable that is in memory only.
    image: Option<PathBuf>,
    tables: HashMap<OsString, Option<Loader>>,
}

impl HostLines {
    pub fn new(image: Option<PathBuf>) -> Self {
        Self { image, tables: HashMap::new() }
    }

    /// Innermost first.
    pub fn of(&mut self, stack: &Stack) -> Vec<Place> {
        stack.iter().filter_map(|frame| self.of_frame(frame)).flatten().collect()
    }

    /// Inlining gives one instruction several lines.
    fn of_frame(&mut self, Frame { object, address }: &Frame) -> Option<Vec<Place>> {
        let path = self.image.as_deref().filter(|_| object.as_encoded_bytes().starts_with(IN_MEMORY));
        let load = || Loader::new(path.unwrap_or(Path::new(object))).ok();
        let table = self.tables.entry(object.clone()).or_insert_with(load).as_ref()?;
        if table.find_symbol(*address).is_some_and(|name| name.contains(LAUNCH_STUB)) {
            return None;
        }
        let mut frames = table.find_frames(*address).ok()?;
        let lines = std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| {
            let is_stub = frame.function.is_some_and(|it| it.raw_name().is_ok_and(|name| name.contains(LAUNCH_STUB)));
            let location = frame.location.filter(|_| !is_stub)?;
            Some(Place { file: location.file?.into(), line: location.line? })
        });
        Some(lines.filter(|place| is_users(Path::new(&place.file))).collect())
    }
}

/// Libraries and interpreters have line tables too, but seldom their sources on this machine.
fn is_users(file: &Path) -> bool {
    file.is_file() && !store::holds(file) && !SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder))
}
