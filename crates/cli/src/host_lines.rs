//! Finds the user's source lines behind the addresses in a stack of host code.

use std::collections::HashMap;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use addr2line::Loader;
use warploom_report::Place;
use warploom_report::channel::Channel;
use warploom_report::check::{Frame, Stack};
use warploom_toolchain::store;

/// What the system puts around the name of an executable that is in memory only.
const IN_MEMORY: [&[u8]; 2] = [b"/memfd:", b" (deleted)"];
const LONGEST_NAME_IN_MEMORY: usize = 249;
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
        let name = object.as_bytes().strip_prefix(IN_MEMORY[0]).and_then(|rest| rest.strip_suffix(IN_MEMORY[1]));
        let path = name.map(|name| Path::new(OsStr::from_bytes(name)));
        let path = path.and_then(|path| if path.is_absolute() { Some(path) } else { self.image.as_deref() });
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

/// What to call an executable that is in memory only. Under an outer `check`, as in `check mpirun warploom run`, that
/// is the path of a copy in which it finds the lines.
pub fn name_in_memory(executable: &[u8], is_checked: bool) -> CString {
    let copy = Channel::get().filter(|_| is_checked).and_then(|channel| channel.keep(executable).ok());
    let name = copy.map(|path| path.into_os_string().into_vec()).filter(|name| name.len() <= LONGEST_NAME_IN_MEMORY);
    name.and_then(|name| CString::new(name).ok()).unwrap_or_else(|| c"program".into())
}

/// Libraries and interpreters have line tables too, but seldom their sources on this machine.
fn is_users(file: &Path) -> bool {
    file.is_file() && !store::holds(file) && !SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder))
}
