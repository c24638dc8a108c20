//! Reads nvcc's command line.

mod flags;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use warploom_toolchain::program::{Input, Language, Options, Product, Warnings};

pub use self::flags::help;
use self::flags::{Effect, FLAGS, Setting, Switch};
use crate::{input, toolkit};

/// How deep options files may name further ones.
const MOST_NESTED_FILES: usize = 8;

#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    pub mode: Mode,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// For outputs that `-o` does not name.
    pub output_folder: PathBuf,
    pub options: Options,
    pub dependencies: Dependencies,
    pub is_verbose: bool,
    /// Whether the program starts once it is linked, and with which arguments.
    pub is_run: bool,
    pub run_arguments: Vec<OsString>,
    /// In place of `ptx`.
    pub module_extension: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Link,
    Archive,
    DeviceLink,
    Compile(Product),
    ListDependencies,
    /// With this word before each number.
    ListArchitectures(&'static str),
    Help,
    Version,
}

/// What the `-M` flags ask for.
#[derive(Debug, Default, PartialEq)]
pub struct Dependencies {
    pub beside_output: bool,
    pub omit_system: bool,
    pub phony_targets: bool,
    pub file: Option<PathBuf>,
    pub target: Option<OsString>,
}

/// A word that is neither a flag nor a file that can be built.
#[derive(Debug, thiserror::Error)]
pub enum Unrecognised {
    #[error("unknown flag {}", .0.display())]
    Flag(OsString),
    #[error("{} is not a source file (.cu, .c, .cc, .cpp, .cxx), an object or a library", .0.display())]
    File(PathBuf),
}

pub fn parse(words: &[OsString]) -> Result<Invocation> {
    let mut parser = Parser::default();
    parser.read(words)?;
    parser.finish()
}

#[derive(Default)]
struct Parser {
    invocation: Invocation,
    files: Vec<PathBuf>,
    /// From `-x`. It holds for every source file, wherever it stands.
    language: Option<Language>,
    unknown_flags: Vec<OsString>,
    forward_unknown: bool,
    open_files: usize,
}

impl Parser {
    fn read(&mut self, words: &[OsString]) -> Result<()> {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match (word.as_bytes().starts_with(b"-"), find_flag(word.as_bytes())) {
                (false, _) => self.files.push(word.into()),
                (true, None) => self.unknown_flags.push(word.clone()),
                (true, Some((Effect::Refused, _))) => bail!("Warploom does not support {}", word.display()),
                (true, Some((Effect::Switch(switch), _))) => self.switch(switch),
                (true, Some((Effect::Value(setting), joined))) => {
                    let value = joined.or_else(|| words.next().map(|next| next.as_bytes()));
                    let value = value.with_context(|| format!("{} needs a value", word.display()))?;
                    self.set(setting, value).with_context(|| format!("bad value for {}", word.display()))?;
                }
            }
        }
        Ok(())
    }

    fn switch(&mut self, switch: Switch) {
        let Invocation { mode, options, dependencies, is_verbose, is_run, module_extension, .. } = &mut self.invocation;
        match switch {
            Switch::Mode(chosen) => *mode = chosen,
            Switch::Relocatable => (*mode, options.is_relocatable) = (Mode::Compile(Product::Object), true),
            Switch::Module(extension) => (*mode, *module_extension) = (Mode::Compile(Product::Ptx), Some(extension)),
            Switch::Verbose => *is_verbose = true,
            Switch::Run => *is_run = true,
            Switch::Host(flag) => options.host.push(flag.into()),
            Switch::Shared => options.linker.push("-shared".into()),
            Switch::FastMath => (options.float.approximate, options.float.flush_denormals) = (true, true),
            Switch::NoWarnings => options.warnings = Warnings::Hidden,
            Switch::Dependencies { beside_output, omit_system } => {
                (dependencies.beside_output, dependencies.omit_system) = (beside_output, omit_system);
                if !beside_output {
                    *mode = Mode::ListDependencies;
                }
            }
            Switch::PhonyTargets => dependencies.phony_targets = true,
            Switch::ForwardUnknown => self.forward_unknown = true,
            Switch::Ignored => {}
        }
    }

    fn set(&mut self, setting: Setting, value: &[u8]) -> Result<()> {
        let Invocation { output, output_folder, run_arguments, options, dependencies, .. } = &mut self.invocation;
        let whole = OsStr::from_bytes(value);
        match setting {
            Setting::Output => *output = Some(whole.into()),
            Setting::OutputFolder => *output_folder = whole.into(),
            Setting::RunArguments => run_arguments.extend(tool_flags(value)?),
            Setting::Language => {
                self.language =
                    Some(choose(value, [("cu", Language::Cuda), ("c++", Language::Cxx), ("c", Language::C)])?);
            }
            Setting::Standard => options.standard = Some(standard(value)),
            Setting::Optimisation => options.host.push(prefixed("-O", value)),
            Setting::Preprocessor(prefix) => {
                options.preprocessor.extend(list(value).map(|item| prefixed(prefix, &item)))
            }
            Setting::Library => list(value).for_each(|name| add_library(options, &name)),
            Setting::LibraryFolder => options.linker.extend(list(value).map(|item| prefixed("-L", &item))),
            Setting::HostFlags => tool_flags(value)?.into_iter().for_each(|flag| add_host_flag(options, flag)),
            Setting::LinkerFlags => {
                options.linker.extend(tool_flags(value)?.into_iter().flat_map(|flag| ["-Xlinker".into(), flag]));
            }
            Setting::HostCompiler => options.host_compiler = Some(whole.into()),
            Setting::OptionsFile => {
                list(value).try_for_each(|file| self.read_file(OsStr::from_bytes(&file).as_ref()))?
            }
            Setting::Relocatable => options.is_relocatable = boolean(value)?,
            Setting::Fusion => options.float.unfused = !boolean(value)?,
            Setting::FlushDenormals => options.float.flush_denormals = boolean(value)?,
            Setting::DefaultStream => {
                let per_thread = choose(value, [("legacy", false), ("null", false), ("per-thread", true)])?;
                options.preprocessor.extend(per_thread.then(|| "-DCUDA_API_PER_THREAD_DEFAULT_STREAM".into()));
            }
            Setting::WarningsAsErrors if list(value).any(|kind| kind == b"all-warnings") => {
                options.warnings = Warnings::Errors;
            }
            Setting::DependencyFile => dependencies.file = Some(whole.into()),
            Setting::DependencyTarget => dependencies.target = Some(whole.into()),
            Setting::WarningsAsErrors | Setting::Ignored => {}
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        ensure!(self.open_files < MOST_NESTED_FILES, "options files are nested more than {MOST_NESTED_FILES} deep");
        let text = input::read(path, input::MOST_TEXT_BYTES)?;
        let text: Vec<u8> = text
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&text)
            .iter()
            .copied()
            .filter(|&byte| byte != b'\r')
            .collect();
        self.open_files += 1;
        self.read(&shell_words(&text)?)?;
        self.open_files -= 1;
        Ok(())
    }

    fn finish(self) -> Result<Invocation> {
        let mut invocation = self.invocation;
        for flag in self.unknown_flags {
            // Makefiles often hand g++'s flags to both compilers.
            let is_for_host = ["-W", "-f", "-m", "-g", "-pthread", "-pedantic"]
                .iter()
                .any(|start| flag.as_bytes().starts_with(start.as_bytes()));
            ensure!(is_for_host || self.forward_unknown, Unrecognised::Flag(flag));
            add_host_flag(&mut invocation.options, flag);
        }
        for path in self.files {
            invocation.inputs.push(match (Input::recognise(&path), self.language) {
                (Some(input @ Input { language: None, .. }), _) | (Some(input), None) => input,
                (_, language @ Some(_)) => Input { path, language },
                (None, None) => bail!(Unrecognised::File(path)),
            });
        }
        Ok(invocation)
    }
}

/// The flag that `word` names, and the value that is joined to it.
fn find_flag(word: &[u8]) -> Option<(Effect, Option<&[u8]>)> {
    let mut parts = word.splitn(2, |&byte| byte == b'=');
    let (name, value) = (parts.next()?, parts.next());
    let named = FLAGS.iter().find(|flag| match name {
        [b'-', b'-', name @ ..] => name == flag.long.as_bytes() || (name.len() > 1 && name == flag.short.as_bytes()),
        [b'-', name @ ..] => name == flag.short.as_bytes(),
        _ => false,
    });
    let joined = || {
        let (letter, value) = word.get(1..)?.split_at_checked(1)?;
        let flag =
            FLAGS.iter().find(|flag| flag.short.as_bytes() == letter && matches!(flag.effect, Effect::Value(_)))?;
        // Other joined forms would swallow misspelt flags, such as `-openmp`.
        (b"DUIlLO".contains(&letter[0]) || value.iter().all(u8::is_ascii_digit)).then_some((flag.effect, Some(value)))
    };
    named.map(|flag| (flag.effect, value)).or_else(joined)
}

fn add_library(options: &mut Options, name: &[u8]) {
    let shared_name = name.strip_suffix(b"_static").unwrap_or(name);
    if name == b"gomp" {
        options.openmp = true;
    } else if !toolkit::LIBRARIES.iter().any(|known| known.as_bytes() == shared_name) {
        options.linker.push(prefixed("-l", name));
    }
}

/// nvcc preprocesses device code with the host's compiler, so some of its flags reach both sides.
fn add_host_flag(options: &mut Options, flag: OsString) {
    match flag.as_bytes() {
        b"-fopenmp" => options.openmp = true,
        [b'-', b'D' | b'U' | b'I', _, ..] => options.preprocessor.push(flag),
        [b'-', b'l', name @ ..] => add_library(options, name),
        [b'-', b'W', b'l', b',', ..] | [b'-', b'L', _, ..] | b"-shared" | b"-rdynamic" => options.linker.push(flag),
        [b'-', b's', b't', b'd', b'=', name @ ..] => options.standard = Some(standard(name)),
        _ => options.host.push(flag),
    }
}

/// Warploom's headers need C++11, as NVIDIA's do.
fn standard(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace("++98", "++11").replace("++03", "++11")
}

fn boolean(value: &[u8]) -> Result<bool> {
    choose(value, [("true", true), ("false", false), ("1", true), ("0", false)])
}

fn choose<T: Copy, const N: usize>(value: &[u8], choices: [(&str, T); N]) -> Result<T> {
    let chosen = choices.iter().find(|(name, _)| name.as_bytes() == value).map(|&(_, meaning)| meaning);
    let names = || choices.map(|(name, _)| name).join(", ");
    chosen.with_context(|| format!("{:?} is none of {}", String::from_utf8_lossy(value), names()))
}

fn prefixed(prefix: &str, value: &[u8]) -> OsString {
    OsString::from_vec([prefix.as_bytes(), value].concat())
}

/// The items of a list. A comma after a backslash, or inside quotes or parentheses, belongs to its item.
fn list(value: &[u8]) -> impl Iterator<Item = Vec<u8>> + use<> {
    let (mut items, mut item) = (Vec::new(), Vec::new());
    let (mut quoted, mut depth) = (false, 0);
    for &byte in value {
        quoted ^= byte == b'"';
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if byte == b',' && item.pop_if(|last| *last == b'\\').is_none() && !quoted && depth <= 0 {
            items.push(std::mem::take(&mut item));
        } else {
            item.push(byte);
        }
    }
    items.into_iter().chain([item]).filter(|item| !item.is_empty())
}

/// The flags for another tool. nvcc splits them at commas, and the shell that it starts splits them at spaces.
fn tool_flags(value: &[u8]) -> Result<Vec<OsString>> {
    if value.starts_with(b"-Wl,") {
        return shell_words(value);
    }
    Ok(list(value).map(|item| shell_words(&item)).collect::<Result<Vec<_>>>()?.concat())
}

fn shell_words(text: &[u8]) -> Result<Vec<OsString>> {
    Ok(shlex::bytes::split(text).context("a quote is not closed")?.into_iter().map(OsString::from_vec).collect())
}
