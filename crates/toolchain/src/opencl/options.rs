//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use crate::Tuning;

/// The call that an option string was given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Build,
    Compile,
    Link,
}

/// Why an option string was refused. The text suits a build log.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidOptions {
    #[error("error: unknown option '{0}'")]
    Unknown(String),
    #[error("error: option '{0}' needs a value")]
    MissingValue(String),
    #[error("error: a quotation mark in the options is not closed")]
    OpenQuote,
    #[error("error: '-enable-link-options' needs '-create-library'")]
    LinkOptionsWithoutLibrary,
}

/// Checked options.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-cl-kernel-arg-info` was given. The information is recorded either way.
    pub kernel_arg_info: bool,
    /// `-create-library` was given.
    pub create_library: bool,
    /// An executable gets unoptimised PTX too. No option in the text sets this.
    pub is_checked: bool,
    /// No option in the text sets this either.
    pub tuning: Tuning,
    /// What clang's front end is told.
    pub(super) clang_arguments: Vec<String>,
}

/// Options that clang knows by the same name.
const PASSED_ON: &[&str] = &[
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-single-precision-constant",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-cl-unsafe-math-optimizations",
    "-w",
    "-Werror",
];

/// Options that permit something, or ask for what is done anyway.
const WITHOUT_EFFECT: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-g",
    // Not in the specification, but the common drivers take them and programs rely on that.
    "-O0",
    "-O1",
    "-O2",
    "-O3",
];

/// Options that permit the linker to relax arithmetic, which it never does.
const LINK_PERMISSIONS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-no-signed-zeroes",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations",
];

impl Options {
    pub fn parse(text: &str, stage: Stage) -> Result<Self, InvalidOptions> {
        let words = split_words(text)?;
        match stage {
            Stage::Build | Stage::Compile => Self::for_compiler(words),
            Stage::Link => Self::for_linker(words),
        }
    }

    /// Whether division and square roots may be approximate.
    pub(super) fn is_relaxed(&self) -> bool {
        self.clang_arguments.iter().any(|argument| argument == "-cl-fast-relaxed-math")
    }

    fn for_compiler(words: Vec<String>) -> Result<Self, InvalidOptions> {
        let mut options = Self::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-cl-kernel-arg-info" => options.kernel_arg_info = true,
                "-D" | "-U" | "-I" => match words.next().filter(|value| !value.is_empty()) {
                    Some(value) => options.clang_arguments.push(word + &value),
                    None => return Err(InvalidOptions::MissingValue(word)),
                },
                known if WITHOUT_EFFECT.contains(&known) => {}
                known if PASSED_ON.contains(&known) || ["-D", "-U", "-I"].iter().any(|p| known.starts_with(p)) => {
                    options.clang_arguments.push(word);
                }
                _ => return Err(InvalidOptions::Unknown(word)),
            }
        }
        Ok(options)
    }

    fn for_linker(words: Vec<String>) -> Result<Self, InvalidOptions> {
        let mut options = Self::default();
        let mut link_options_enabled = false;
        for word in words {
            match word.as_str() {
                "-create-library" => options.create_library = true,
                "-enable-link-options" => link_options_enabled = true,
                known if LINK_PERMISSIONS.contains(&known) => {}
                _ => return Err(InvalidOptions::Unknown(word)),
            }
        }
        if link_options_enabled && !options.create_library {
            return Err(InvalidOptions::LinkOptionsWithoutLibrary);
        }
        Ok(options)
    }
}

/// Splits at white space. Double quotes group, and a backslash keeps a quote or a space as it is.
fn split_words(text: &str) -> Result<Vec<String>, InvalidOptions> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quoted = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().push(characters.next_if(|c| matches!(c, '"' | ' ')).unwrap_or('\\')),
            '"' => {
                quoted = !quoted;
                word.get_or_insert_default();
            }
            space if space.is_whitespace() && !quoted => words.extend(word.take()),
            other => word.get_or_insert_default().push(other),
        }
    }
    if quoted {
        return Err(InvalidOptions::OpenQuote);
    }
    words.extend(word);
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(text: &str) -> Vec<String> {
        Options::parse(text, Stage::Build).unwrap().clang_arguments
    }

    #[test]
    fn values_may_be_joined_separate_or_quoted() {
        assert_eq!(arguments(" -D A=1\n-DB\t-I \"my -w folder\" -Ia\\ b"), ["-DA=1", "-DB", "-Imy -w folder", "-Ia b"]);
        assert_eq!(arguments(r#"-DSUM="1 + 2" -DTEXT=\"hi\""#), ["-DSUM=1 + 2", "-DTEXT=\"hi\""]);
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text, stage| Options::parse(text, stage).unwrap_err();
        assert_eq!(error("-Xclang -load", Stage::Build), InvalidOptions::Unknown("-Xclang".into()));
        assert_eq!(error("-cl-std=CL9.9", Stage::Build), InvalidOptions::Unknown("-cl-std=CL9.9".into()));
        assert_eq!(error("-create-library", Stage::Compile), InvalidOptions::Unknown("-create-library".into()));
        assert_eq!(error("-DA", Stage::Link), InvalidOptions::Unknown("-DA".into()));
        assert_eq!(error("-w -I", Stage::Build), InvalidOptions::MissingValue("-I".into()));
        assert_eq!(error("-I \"open", Stage::Build), InvalidOptions::OpenQuote);
        assert_eq!(error("-enable-link-options", Stage::Link), InvalidOptions::LinkOptionsWithoutLibrary);
    }
}
