//! How the processes of a program tell the `warploom` command what they see.
//!
//! The command makes a folder with its [`Request`] and an empty log, and names the folder in a variable. Each process
//! appends one line of JSON for each message, at once. So nothing is lost in a crash, and no process ever waits.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::check::Selection;
use crate::profile::Options;

/// Holds the channel's folder.
pub const VARIABLE: &str = "WARPLOOM_CHANNEL";
const REQUEST_FILE: &str = "request";
const LOG_FILE: &str = "log";

/// A shorter launch shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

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
    Progress(Progress),
    /// Holds for the kernel's launches in that process from now on.
    Program(Program),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub kernel: String,
    pub done: u64,
    pub blocks: u64,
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
    /// When the launch in progress is next worth a message, and whether it has had one.
    progress: Mutex<Option<(Instant, bool)>>,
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
        Some(Self { request, log: folder.join(LOG_FILE), progress: Mutex::default(), programs: Mutex::default() })
    }

    pub fn send(&self, record: &impl Serialize) {
        self.append(&Message::Record(record));
    }

    /// Cheap enough for each block. Only a long launch sends anything.
    pub fn progress(&self, kernel: &str, done: u64, blocks: u64) {
        let mut state = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let (due, is_shown) = state.get_or_insert((now + PATIENCE, false));
        if if done < blocks { now >= *due } else { *is_shown } {
            (*due, *is_shown) = (now + PROGRESS_INTERVAL, true);
            self.append(&Message::<()>::Progress(Progress { kernel: kernel.into(), done, blocks }));
        }
        state.take_if(|_| done >= blocks);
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
}

impl Receiver {
    /// `folder` is empty, and only this user's.
    pub fn create(folder: &Path, request: &Request) -> io::Result<Self> {
        fs::write(folder.join(REQUEST_FILE), serde_json::to_vec(request)?)?;
        Ok(Self { log: BufReader::new(File::create_new(folder.join(LOG_FILE))?), line: Vec::new() })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn ends() -> (tempfile::TempDir, Channel, Receiver) {
        let folder = tempfile::tempdir().unwrap();
        let receiver = Receiver::create(folder.path(), &Request::Check(Selection::default())).unwrap();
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
    fn a_program_is_sent_when_it_changes_and_a_short_launch_is_silent() {
        let (_folder, channel, mut receiver) = ends();
        for text in ["a", "a", "b"] {
            channel.program("kernel", "program.cl", text.as_bytes());
            channel.progress("kernel", 1, 1);
        }
        assert_eq!(arrived(&mut receiver).len(), 2);
    }
}
