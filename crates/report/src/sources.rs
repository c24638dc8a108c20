//! The names and texts of the source files that a report speaks of.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::channel::{Process, Program};

/// How many folders deep, and through how many entries, the file that a source string came from is sought.
const SEARCH_DEPTH: usize = 3;
const SEARCH_ENTRIES: usize = 10_000;
/// A larger file is no source, and is not quoted.
const MOST_SOURCE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Sources {
    /// Files in it get relative names.
    folder: PathBuf,
    /// By process and kernel.
    programs: HashMap<(Process, String), Program>,
    /// The name of each source string, by its text.
    string_names: HashMap<String, String>,
    /// By name.
    texts: HashMap<String, Option<Arc<str>>>,
}

impl Sources {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, ..Self::default() }
    }

    pub fn add_program(&mut self, process: Process, program: Program) {
        self.programs.insert((process, program.kernel.clone()), program);
    }

    /// The report's name for what the line table of a kernel calls `file`.
    pub fn name_in_kernel(&mut self, process: Process, kernel: &str, file: &str) -> String {
        let Some(program) = self.programs.get(&(process, kernel.to_owned())) else { return self.name(file) };
        if Path::new(file).strip_prefix(".").unwrap_or(Path::new(file)) != Path::new(&program.file) {
            return self.name(Path::new(&program.folder).join(file));
        }
        if let Some(name) = self.string_names.get(&program.text) {
            return name.clone();
        }
        let name = origin(program).map_or_else(|| self.unused_name(&program.file), |path| self.name(path));
        self.texts.insert(name.clone(), Some(without_mark(&program.text).into()));
        self.string_names.insert(program.text.clone(), name.clone());
        name
    }

    /// The report's name for a file.
    pub fn name(&self, file: impl AsRef<Path>) -> String {
        let mut path = PathBuf::new();
        for part in self.folder.join(file).components() {
            match part {
                Component::ParentDir if !path.is_symlink() => _ = path.pop(),
                _ => path.push(part),
            }
        }
        path.strip_prefix(&self.folder).unwrap_or(&path).to_string_lossy().into()
    }

    /// The text behind a name that this value gave.
    pub fn text(&mut self, name: &str) -> Option<Arc<str>> {
        let path = self.folder.join(name);
        let read = || {
            path.metadata().ok().filter(|found| found.is_file() && found.len() <= MOST_SOURCE_BYTES)?;
            Some(without_mark(&String::from_utf8_lossy(&fs::read(&path).ok()?)).into())
        };
        self.texts.entry(name.into()).or_insert_with(read).clone()
    }

    /// `program.cl`, `program-2.cl` and so on.
    fn unused_name(&self, first: &str) -> String {
        let (stem, extension) = first.rsplit_once('.').unwrap_or((first, "txt"));
        let mut names =
            [first.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}.{extension}")));
        names.find(|name| !self.texts.contains_key(name) && !self.folder.join(name).exists()).unwrap_or_default()
    }
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The file near the program that holds exactly its source string, as most programs read their kernels from one.
fn origin(program: &Program) -> Option<PathBuf> {
    let holds_text = |path: &&PathBuf| {
        path.metadata().is_ok_and(|found| found.is_file() && found.len() == program.text.len() as u64)
            && fs::read(path).is_ok_and(|bytes| bytes == program.text.as_bytes())
    };
    let mut level = vec![PathBuf::from(&program.folder)];
    for _ in 0..SEARCH_DEPTH {
        let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        level = visible.take(SEARCH_ENTRIES).map(|entry| entry.path()).collect();
        if let Some(found) = level.iter().filter(holds_text).min() {
            return Some(found.clone());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_in_the_folder_get_relative_names() {
        let sources = Sources::new("/project".into());
        let names = ["/project/./src/../a.cu", "./b.cu", "/elsewhere/c.cu"].map(|file| sources.name(file));
        assert_eq!(names, ["a.cu", "b.cu", "/elsewhere/c.cu"]);
    }

    #[test]
    fn a_source_string_is_named_after_its_file_or_else_numbered() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("kernels")).unwrap();
        fs::write(folder.path().join("kernels/sum.cl"), "on disk").unwrap();
        let mut sources = Sources::new(folder.path().into());
        let names = ["one", "on disk", "two", "one"].map(|text| {
            let folder = folder.path().to_string_lossy().into();
            sources.add_program(
                Process::default(),
                Program { kernel: "k".into(), file: "program.cl".into(), text: text.into(), folder },
            );
            sources.name_in_kernel(Process::default(), "k", "./program.cl")
        });
        assert_eq!(names, ["program.cl", "kernels/sum.cl", "program-2.cl", "program.cl"]);
        assert_eq!(sources.text("program-2.cl").as_deref(), Some("two"));
    }
}
