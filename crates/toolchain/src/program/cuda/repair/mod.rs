//! Respells what nvcc accepts and clang does not, in copies of the files. Every line keeps its number.

mod complaints;
mod remedies;
mod source;
mod spelling;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use self::complaints::{Remark, complaints};
use self::remedies::{Place, remedy};
use self::source::Source;

/// The files of one unit that may be repaired, by their canonical paths.
pub(super) struct Repairs(BTreeMap<PathBuf, Draft>);

struct Draft {
    /// The path by which clang knows the file.
    name: PathBuf,
    text: Vec<u8>,
    is_changed: bool,
}

/// Whether a file would take clang for a compiler without CUDA, which need not end in an error.
pub(super) fn tests_for_nvcc(text: &[u8]) -> bool {
    String::from_utf8_lossy(text).contains("__NVCC__") && !Source::new(text).tests_for_nvcc().is_empty()
}

impl Repairs {
    pub fn of(files: Vec<PathBuf>) -> Self {
        let read = |name: PathBuf| {
            Some((name.canonicalize().ok()?, Draft { text: fs::read(&name).ok()?, name, is_changed: false }))
        };
        Self(files.into_iter().filter_map(read).collect())
    }

    /// `log` is what clang said of the files as they are now. Gives whether any has changed.
    pub fn improve(&mut self, log: &str) -> bool {
        let sources: BTreeMap<_, _> = self.0.iter().map(|(file, draft)| (&**file, Source::new(&draft.text))).collect();
        let mut edits: BTreeMap<_, _> = sources.iter().map(|(&file, source)| (file, source.respellings())).collect();
        let locate = |remark: &Remark| {
            let (file, source) = sources.get_key_value(&*remark.file)?;
            Some(Place { file, source, token: source.token_at(remark.line, remark.column)? })
        };
        for (file, edit) in complaints(log).iter().filter_map(|complaint| remedy(complaint, locate)).flatten() {
            edits.entry(file).or_default().push(edit);
        }
        let texts: Vec<_> = edits.into_iter().map(|(file, edits)| sources[file].edited(edits)).collect();
        let mut is_improved = false;
        for (draft, text) in self.0.values_mut().zip(texts).filter(|(draft, text)| draft.text != *text) {
            (draft.text, draft.is_changed, is_improved) = (text, true, true);
        }
        is_improved
    }

    /// The name and the text of each file that has changed.
    pub fn changed(&self) -> impl Iterator<Item = (&PathBuf, &[u8])> {
        self.0.values().filter(|draft| draft.is_changed).map(|draft| (&draft.name, &*draft.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_complaint_about_any_text_keeps_its_lines() {
        let pieces = [
            "{",
            "}",
            "(",
            ")",
            "[",
            "]",
            "<",
            ">",
            ";",
            ",",
            "=",
            "0",
            "a ",
            "\n",
            "\\\n",
            "#pragma unroll ",
            "template",
            "__shared__ ",
            "__device__ ",
            "public:",
            "/*",
            "*/",
            "\"",
            "é",
        ];
        let errors = [
            "__host__ function 'f' cannot overload __host__ __device__ function 'f'",
            "out-of-line definition of 'f' does not match any declaration",
            "reference to __host__ function 'f' in __host__ __device__ function",
            "initialization is not supported for __shared__ variables",
            "__device__ are not allowed on non-static local variables",
            "variable-sized object may not be initialized",
            "expected a loop to follow '#pragma unroll'",
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        let (mut random, mut improved) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            fs::write(&file, &text).unwrap();
            let mut place = || format!("{}:{}:{}", file.path().display(), random.u8(..3), random.u8(..24));
            let mut complain =
                |error| format!("{}: error: {error}\n{}: note: previous declaration is here\n", place(), place());
            let mut repairs = Repairs::of(vec![file.path().into()]);
            improved += usize::from(repairs.improve(&errors.map(&mut complain).concat()));
            for (_, repaired) in repairs.changed() {
                assert_eq!(
                    repaired.iter().filter(|&&byte| byte == b'\n').count(),
                    text.matches('\n').count(),
                    "{text}"
                );
            }
        }
        assert!(improved > 50, "{improved}");
    }
}
