//! How the processes of a program tell the `warploom` command what they see.
//!
//! The command makes a folder with its [`Request`] and an empty log, and names the folder in a variable. Each process
//! appends one line of JSON for each message, at once. So nothing is lost in a crash, and no process ever waits.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, Once, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::check::Selection;
use crate::profile::Options;
use crate::progress::{self, Bar};

/// Holds the channel's folder.
pub const VARIABLE: &str = "WARPLOOM_CHANNEL";
const REQUEST_FILE: &str = "request";
const LOG_FILE: &str = "log";
/// A link to the command's terminal, if it has one.
const TERMINAL_FILE: &str = "terminal";

/// The tool that the command wants in each process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Check(Selection),
    Profile(Options),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Message<R> {
    /// The tool's own.
    Record(R),
    /// Holds for the kernel's launches in that process from now on.
    Program(Program),
}

/// The source of a kernel that was compiled from a string.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub kernel: String,
    /// What the kernel's line table calls the string.
    pub file: String,
    pub text: String,
    /// The process's current folder.
    pub folder: String,
}

/// A process's end.
pub struct Channel {
    pub request: Request,
    log: PathBuf,
    bar: Mutex<Bar>,
    /// The text last sent for each kernel, with the process that sent it.
    programs: Mutex<HashMap<String, (u32, Vec<u8>)>>,
}

impl Channel {
    /// `None` unless the process runs under a command that is still listening.
    pub fn get() -> Option<&'static Self> {
        static CHANNEL: LazyLock<Option<Channel>> =
            LazyLock::new(|| Channel::open(Path::new(&std::env::var_os(VARIABLE).filter(|path| !path.is_empty())?)));
        CHANNEL.as_ref()
    }

    fn open(folder: &Path) -> Option<Self> {
        let request = serde_json::from_slice(&fs::read(folder.join(REQUEST_FILE)).ok()?).ok()?;
        let bar = Bar::new(folder.join(TERMINAL_FILE)).into();
        Some(Self { request, log: folder.join(LOG_FILE), bar, programs: Mutex::default() })
    }

    pub fn send(&self, record: &impl Serialize) {
        self.append(&Message::Record(record));
    }

    /// Cheap enough for each block. A launch ends with a call in which all are done.
    pub fn progress(&self, kernel: &str, done: u64, blocks: u64) {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner).update(kernel, done, blocks);
    }

    /// Cheap enough for each launch.
    pub fn program(&self, kernel: &str, file: &str, text: &[u8]) {
        let process = std::process::id();
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if programs.get(kernel).is_none_or(|sent| sent.0 != process || sent.1 != text) {
            programs.insert(kernel.into(), (process, text.into()));
            let folder = std::env::current_dir().unwrap_or_default().to_string_lossy().into();
            let text = String::from_utf8_lossy(text).into();
            self.append(&Message::<()>::Program(Program { kernel: kernel.into(), file: file.into(), text, folder }));
        }
    }

    /// One write keeps the lines of several processes apart. No file stays open, since a program may close any.
    fn append(&self, message: &Message<impl Serialize>) {
        static COMPLAINT: Once = Once::new();
        let write = || {
            // The first line break ends what a killed process may have left unfinished.
            let line = format!("\n{}\n", serde_json::to_string(&(std::process::id(), message))?);
            OpenOptions::new().append(true).open(&self.log)?.write_all(line.as_bytes())
        };
        // Without a log, the command has ended and this process has outlived it.
        if let Some(error) = write().err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
            let line =
                format!("warploom: the report will be incomplete: cannot write {}: {error}\n", self.log.display());
            COMPLAINT.call_once(|| _ = io::stderr().write_all(line.as_bytes()));
        }
    }
}

/// The command's end.
pub struct Receiver {
    log: BufReader<File>,
    line: Vec<u8>,
    shows_progress: bool,
}

impl Receiver {
    /// `folder` is empty, and only this user's. Progress goes to this process's stderr.
    pub fn create(folder: &Path, request: &Request, shows_progress: bool) -> io::Result<Self> {
        fs::write(folder.join(REQUEST_FILE), serde_json::to_vec(request)?)?;
        if shows_progress {
            std::os::unix::fs::symlink(format!("/proc/{}/fd/2", std::process::id()), folder.join(TERMINAL_FILE))?;
        }
        Ok(Self { log: BufReader::new(File::create_new(folder.join(LOG_FILE))?), line: Vec::new(), shows_progress })
    }

    /// The next message that has arrived, and the process that sent it.
    pub fn receive<R: DeserializeOwned>(&mut self) -> io::Result<Option<(u32, Message<R>)>> {
        loop {
            self.log.read_until(b'\n', &mut self.line)?;
            if !self.line.ends_with(b"\n") {
                return Ok(None);
            }
            if let Ok(message) = serde_json::from_slice(&std::mem::take(&mut self.line)) {
                return Ok(Some(message));
            }
        }
    }
}

impl Drop for Receiver {
    /// A process that was killed has left its bar behind.
    fn drop(&mut self) {
        if self.shows_progress {
            _ = io::stderr().write_all(progress::ERASE.as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends() -> (tempfile::TempDir, Channel, Receiver) {
        let folder = tempfile::tempdir().unwrap();
        let receiver = Receiver::create(folder.path(), &Request::Check(Selection::default()), false).unwrap();
        let channel = Channel::open(folder.path()).unwrap();
        (folder, channel, receiver)
    }

    fn arrived(receiver: &mut Receiver) -> Vec<Message<String>> {
        std::iter::from_fn(|| receiver.receive().unwrap()).map(|(_, message)| message).collect()
    }

    #[test]
    fn a_line_waits_for_its_end_and_a_broken_one_spoils_no_other() {
        let (_folder, channel, mut receiver) = ends();
        let mut log = OpenOptions::new().append(true).open(&channel.log).unwrap();
        log.write_all(br#"[1,{"Record":"sl"#).unwrap();
        assert_eq!(arrived(&mut receiver), []);
        log.write_all(b"ow\"}]\n[2,{\"Rec").unwrap();
        channel.send(&"two\nlines");
        assert_eq!(arrived(&mut receiver), ["slow", "two\nlines"].map(|text| Message::Record(text.into())));
    }

    #[test]
    fn messages_of_many_threads_stay_whole() {
        let (_folder, channel, mut receiver) = ends();
        let record = "x".repeat(20_000);
        std::thread::scope(|scope| {
            (0..4).for_each(|_| _ = scope.spawn(|| (0..25).for_each(|_| channel.send(&record))))
        });
        assert_eq!(arrived(&mut receiver).len(), 100);
    }

    #[test]
    fn a_program_is_sent_when_it_changes() {
        let (_folder, channel, mut receiver) = ends();
        for text in ["a", "a", "b"] {
            channel.program("kernel", "program.cl", text.as_bytes());
        }
        assert_eq!(arrived(&mut receiver).len(), 2);
    }
}
