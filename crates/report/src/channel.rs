//! How the processes of a program tell the `warploom` command what they see.
//!
//! The command makes a folder with its [`Request`] and an empty log, and names the folder in a variable. Each process
//! appends one line of JSON for each message, at once. So nothing is lost in a crash, and no process ever waits.
//! Each rank of an MPI job has a log of its own, since appending from several machines to one file is not safe.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, Once, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warploom_runtime::rank::{self, Rank};

use crate::Ranks;
use crate::check::Selection;
use crate::profile::Options;
use crate::progress::{self, Bar};

/// Holds the channel's folder.
pub const VARIABLE: &str = "WARPLOOM_CHANNEL";
const REQUEST_FILE: &str = "request";
/// A rank adds its number and the size of its job, each after a dash.
const LOG_FILE: &str = "log";
/// A process that cannot write a message removes this, which takes no room on the disk.
const INTACT_FILE: &str = "intact";
/// A link to the command's terminal, if it has one.
const TERMINAL_FILE: &str = "terminal";

/// The tool that the command wants in each process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Check(Selection),
    Profile(Options),
    Diff(crate::diff::Options),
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

/// The sender of a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Process {
    pub rank: Option<u32>,
    pub id: u32,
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
        static CHANNEL: LazyLock<Option<Channel>> = LazyLock::new(|| {
            let folder = rank::variable(VARIABLE).filter(|path| !path.is_empty())?;
            Channel::open(Path::new(&folder), Rank::of_this_process())
        });
        CHANNEL.as_ref()
    }

    fn open(folder: &Path, rank: Option<Rank>) -> Option<Self> {
        let request = serde_json::from_slice(&fs::read(folder.join(REQUEST_FILE)).ok()?).ok()?;
        let (log, terminal) = match rank {
            None => (folder.join(LOG_FILE), folder.join(TERMINAL_FILE)),
            // The bars of several ranks would overwrite one another, and the link means nothing on another machine.
            Some(Rank { number, in_job, .. }) => (folder.join(format!("{LOG_FILE}-{number}-{in_job}")), PathBuf::new()),
        };
        let channel = Self { request, log, bar: Bar::new(terminal).into(), programs: Mutex::default() };
        // Even an empty log tells the command that the rank is within its reach.
        channel.write(Ok(String::new()));
        Some(channel)
    }

    pub fn send(&self, record: &impl Serialize) {
        self.append(&Message::Record(record));
    }

    /// Keeps a file for as long as the command listens, and gives its path. A process can keep one.
    pub fn keep(&self, contents: &[u8]) -> io::Result<PathBuf> {
        let rank = Rank::of_this_process().map_or(0, |rank| rank.number);
        let path = self.log.with_file_name(format!("file-{rank}-{}", std::process::id()));
        fs::write(&path, contents).map(|()| path)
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

    fn append(&self, message: &Message<impl Serialize>) {
        // The first line break ends what a killed process may have left unfinished.
        self.write(serde_json::to_string(&(std::process::id(), message)).map(|line| format!("\n{line}\n")));
    }

    /// One write keeps the lines of several processes apart. No file stays open, since a program may close any.
    fn write(&self, text: serde_json::Result<String>) {
        static COMPLAINT: Once = Once::new();
        let write = || OpenOptions::new().append(true).create(true).open(&self.log)?.write_all(text?.as_bytes());
        // Without the folder, the command has ended and this process has outlived it.
        if let Some(error) = write().err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
            COMPLAINT.call_once(|| {
                _ = fs::remove_file(self.log.with_file_name(INTACT_FILE));
                warploom_runtime::report(format_args!("cannot write {}: {error}", self.log.display()));
            });
        }
    }
}

/// The command's end.
pub struct Receiver {
    folder: PathBuf,
    /// By name.
    logs: BTreeMap<String, Log>,
    shows_progress: bool,
}

struct Log {
    /// A rank's number, and the size of its job.
    rank: Option<(u32, u32)>,
    /// The bytes of the whole lines that have been read.
    offset: u64,
}

impl Receiver {
    /// `folder` is empty, and only this user's. Progress goes to this process's stderr.
    pub fn create(folder: &Path, request: &Request, shows_progress: bool) -> io::Result<Self> {
        fs::write(folder.join(REQUEST_FILE), serde_json::to_vec(request)?)?;
        [LOG_FILE, INTACT_FILE].into_iter().try_for_each(|name| fs::write(folder.join(name), ""))?;
        if shows_progress {
            std::os::unix::fs::symlink(format!("/proc/{}/fd/2", std::process::id()), folder.join(TERMINAL_FILE))?;
        }
        Ok(Self { folder: folder.into(), logs: BTreeMap::new(), shows_progress })
    }

    /// Gives `take` each message that has arrived since the last call.
    pub fn receive<R: DeserializeOwned>(&mut self, mut take: impl FnMut(Process, Message<R>)) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            if let Some(name) = entry?.file_name().into_string().ok().filter(|name| name.starts_with(LOG_FILE)) {
                self.logs.entry(name).or_insert_with_key(|name| Log::named(name));
            }
        }
        self.logs.iter_mut().try_for_each(|(name, log)| log.read(&self.folder.join(name), &mut take))
    }

    /// The ranks that have not found the channel, though others of their job have.
    pub fn absent_ranks(&self) -> Ranks {
        let (mut present, mut largest_job) = (Ranks::default(), 0);
        for (number, in_job) in self.logs.values().filter_map(|log| log.rank) {
            present.add(Some(number));
            largest_job = in_job.max(largest_job);
        }
        present.others(largest_job)
    }

    /// Whether every process could write all its messages.
    pub fn is_intact(&self) -> bool {
        self.folder.join(INTACT_FILE).exists()
    }
}

impl Log {
    fn named(name: &str) -> Self {
        let mut numbers = name.split('-').filter_map(|part| part.parse().ok());
        Self { rank: numbers.next().zip(numbers.next()), offset: 0 }
    }

    /// Opens the file anew, which is when a network's file system shows what other machines have written.
    fn read<R: DeserializeOwned>(&mut self, path: &Path, take: &mut impl FnMut(Process, Message<R>)) -> io::Result<()> {
        let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
        file.seek(SeekFrom::Start(self.offset))?;
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.offset += line.len() as u64;
            if let Ok((id, message)) = serde_json::from_slice(&line) {
                take(Process { rank: self.rank.map(|(number, _)| number), id }, message);
            }
            line.clear();
        }
        Ok(())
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
        let channel = Channel::open(folder.path(), None).unwrap();
        (folder, channel, receiver)
    }

    fn arrived(receiver: &mut Receiver) -> Vec<Message<String>> {
        let mut messages = Vec::new();
        receiver.receive(|_, message| messages.push(message)).unwrap();
        messages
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
    fn ranks_are_told_apart_and_absent_ones_are_known() {
        let (folder, _, mut receiver) = ends();
        let join = |number| Channel::open(folder.path(), Some(Rank { number, in_job: 5, on_machine: 1, variable: "" }));
        let (_silent, mut senders) = (join(0), Vec::new());
        join(3).unwrap().send(&"news");
        receiver.receive::<String>(|process, _| senders.push(process.rank)).unwrap();
        assert_eq!((senders, receiver.absent_ranks().to_string()), (vec![Some(3)], "ranks 1-2, 4".into()));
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
