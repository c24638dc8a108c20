//! Reads clang's errors: what each says, where, and the notes that follow it.

use std::path::PathBuf;

pub(super) struct Remark {
    /// Canonical, since a file may be included under several names.
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    pub text: String,
}

pub(super) struct Complaint {
    pub error: Remark,
    pub notes: Vec<Remark>,
}

impl Complaint {
    pub fn last_note(&self, part: &str) -> Option<&Remark> {
        self.notes.iter().rfind(|note| note.text.contains(part))
    }
}

pub(super) fn complaints(log: &str) -> Vec<Complaint> {
    let (mut all, mut follows_error) = (Vec::<Complaint>::new(), false);
    for line in without_colours(log).lines() {
        if let Some(error) = remark(line, ": error: ") {
            all.push(Complaint { error, notes: Vec::new() });
            follows_error = true;
        } else if line.contains(": warning: ") {
            follows_error = false;
        } else if let Some(latest) = all.last_mut().filter(|_| follows_error) {
            latest.notes.extend(remark(line, ": note: "));
        }
    }
    all
}

fn remark(line: &str, level: &str) -> Option<Remark> {
    let (place, text) = line.split_once(level)?;
    let mut parts = place.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(Remark { file: std::fs::canonicalize(parts.next()?).ok()?, line, column, text: text.to_owned() })
}

fn without_colours(log: &str) -> String {
    let mut parts = log.split('\x1b');
    parts.next().into_iter().chain(parts.filter_map(|part| Some(part.split_once('m')?.1))).collect()
}
