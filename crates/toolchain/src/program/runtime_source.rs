//! Compiles CUDA source that a running program holds in memory, with NVRTC's options.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Component, Path};
use std::time::SystemTime;

use super::{Builder, Built, Language, Options, Product, Warnings, search_paths};
use crate::{Context, Error, Key, Result, Toolchain, Tuning};

/// Starts the name of each variable that holds the address of an expression.
const EXPRESSION: &str = "__warploom_expression_";

/// Options that change no result here.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "gpu-architecture", "arch", "device-debug", "G", "generate-line-info", "lineinfo", "dopt", "maxrregcount",
    "prec-sqrt", "prec-div", "extra-device-vectorization", "restrict", "minimal", "device-int128", "builtin-move-forward",
    "builtin-initializer-list", "ptxas-options", "Xptxas", "extensible-whole-program", "ewp", "diag-suppress",
    "diag-warn", "diag-error", "display-error-number", "err-no", "no-display-error-number", "no-err-no", "no-cache",
    "modify-stack-limit", "no-source-include", "optimization-info", "opt-info", "split-compile", "pch",
];

pub struct RuntimeSource {
    /// What messages call it.
    pub name: String,
    pub text: String,
    /// The name and the text of each.
    pub headers: Vec<(String, String)>,
    /// Kernels and addresses of variables, whose names in the PTX are wanted.
    pub expressions: Vec<String>,
}

pub struct Compiled {
    pub ptx: String,
    pub log: String,
    /// One for each expression.
    pub lowered_names: Vec<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct RuntimeOptions {
    build: Options,
    /// Functions that are not marked run on the device.
    is_device_the_default: bool,
}

impl RuntimeOptions {
    pub fn parse(words: &[String]) -> Result<Self> {
        let (mut options, mut words) = (Self::default(), words.iter().map(|word| word.trim()));
        while let Some(word) = words.next() {
            let (name, value) = split_option(word);
            let build = &mut options.build;
            let mut preprocess = |flag: &str| {
                let value =
                    value.or_else(|| words.next()).ok_or_else(|| Error::Refused(format!("{word} needs a value")))?;
                build.preprocessor.push(format!("{flag}{value}").into());
                Ok(())
            };
            match (name, value) {
                ("D" | "define-macro", _) => preprocess("-D")?,
                ("U" | "undefine-macro", _) => preprocess("-U")?,
                ("I" | "include-path", _) => preprocess("-I")?,
                ("include" | "pre-include", _) => preprocess("-include")?,
                ("std", Some(standard)) => build.standard = Some(standard.to_owned()),
                ("fmad", Some(is_on)) => build.float.unfused = is_on == "false",
                ("ftz", Some(is_on)) => build.float.flush_denormals = is_on == "true",
                ("use_fast_math", None) => (build.float.approximate, build.float.flush_denormals) = (true, true),
                ("disable-warnings" | "w", None) => build.warnings = Warnings::Hidden,
                ("device-c" | "dc", None) => build.is_relocatable = true,
                // Code for link-time optimisation is PTX too.
                ("dlink-time-opt" | "dlto", None) => build.is_relocatable = true,
                ("device-w" | "dw", None) => build.is_relocatable = false,
                ("relocatable-device-code" | "rdc", Some(is_on)) => build.is_relocatable = is_on == "true",
                ("device-as-default-execution-space" | "default-device", None) => options.is_device_the_default = true,
                ("gpu-architecture" | "arch", None) => _ = words.next(),
                _ if word.is_empty() || IGNORED.contains(&name) => {}
                _ => return Err(Error::Refused(format!("Warploom's NVRTC does not support the option {word}"))),
            }
        }
        Ok(options)
    }

    pub fn tuned(mut self, tuning: Tuning) -> Self {
        self.build.tuning = tuning;
        self
    }
}

/// An option's name without its dashes, and its value if that is in the same word.
fn split_option(word: &str) -> (&str, Option<&str>) {
    let bare = word.strip_prefix("--").or(word.strip_prefix('-')).unwrap_or_default();
    let (name, value) = match bare.as_bytes() {
        [b'D' | b'U' | b'I', ..] => (&bare[..1], bare[1..].trim_start_matches(['=', ' '])),
        _ => bare.split_once(['=', ' ']).unwrap_or((bare, "")),
    };
    (name, Some(value).filter(|value| !value.is_empty()))
}

impl RuntimeSource {
    pub fn compile(&self, options: &RuntimeOptions) -> Result<Compiled> {
        let (toolchain, text) = (Toolchain::get()?, self.whole_text(options));
        let mut key = Key::new("NVRTC").with(toolchain.clang.identity()).with(format!("{options:?}")).with(&text);
        key = key.with_all(self.headers.iter().flat_map(|(name, text)| [name, text])).with(search_paths());
        key = key.with_all(std::env::current_dir()).with(crate::build_identity());
        let bytes = match toolchain.cache.find_or_claim(key, || toolchain.cache.get_derived(key)) {
            Ok(bytes) => bytes,
            Err(_claim) => self.build(toolchain, options, &text, key)?,
        };
        let bytes = String::from_utf8_lossy(&bytes);
        let (ptx, log) = bytes.split_once('\0').unwrap_or((&bytes, ""));
        let lowered = |(index, expression)| {
            let refusal =
                || Error::Refused(format!("`{expression}` is not a kernel or the address of a device variable"));
            lowered_name(ptx, index).ok_or_else(refusal)
        };
        Ok(Compiled {
            lowered_names: self.expressions.iter().enumerate().map(lowered).collect::<Result<_>>()?,
            ptx: ptx.split_inclusive('\n').filter(|line| !line.contains(EXPRESSION)).collect(),
            log: log.to_owned(),
        })
    }

    fn whole_text(&self, options: &RuntimeOptions) -> String {
        let (begin, end) = match options.is_device_the_default {
            true => ("#pragma clang force_cuda_host_device begin", "#pragma clang force_cuda_host_device end"),
            false => ("", ""),
        };
        let name = self.name.replace(['\\', '"', '\n', '\r'], "_");
        let body = self.text.trim_start_matches('\u{feff}');
        let mut text = format!("#define __CUDACC_RTC__ 1\n{begin}\n#line 1 \"{name}\"\n{body}\n\n{end}\n");
        for (index, expression) in self.expressions.iter().enumerate() {
            let variable = format!("extern \"C\" {{ __device__ const volatile void *{EXPRESSION}{index}");
            _ = writeln!(text, "#line 1 \"name expression\"\n{variable} = (const volatile void *)({expression}); }}");
        }
        text
    }

    /// Gives the PTX, a NUL and the log.
    fn build(&self, toolchain: &Toolchain, options: &RuntimeOptions, text: &str, key: Key) -> Result<Vec<u8>> {
        let started = SystemTime::now();
        let folder = tempfile::tempdir().on_path("make a folder in", &std::env::temp_dir())?;
        let headers = folder.path().join("headers");
        for (name, text) in &self.headers {
            write_header(&headers, name, text)?;
        }
        let source = folder.path().join("source.cu");
        fs::write(&source, text).on_path("write", &source)?;
        let mut build = options.build.clone();
        build.preprocessor.insert(0, format!("-I{}", headers.display()).into());
        // NVRTC looks for headers beside the file that the source is said to be.
        let beside = Path::new(&self.name).parent().unwrap_or(Path::new(""));
        build.preprocessor.push(format!("-I{}", Path::new(".").join(beside).display()).into());

        let tidy = |log: &str| log.replace(&format!("{}/", headers.display()), "");
        let mut built = match compile_with_own_types(toolchain, build.clone(), &source) {
            Err(Error::Compile { log }) => Err(Error::Compile { log: tidy(&log) }),
            other => other,
        }?;
        built.sources.extend(build.searched_folders());
        built.sources.retain(|file| !file.starts_with(folder.path()));
        // The folder's name would make equal sources give different PTX.
        let ptx = String::from_utf8_lossy(&built.bytes).replace(&format!("{}/", folder.path().display()), "");
        let bytes = format!("{ptx}\0{}", tidy(&built.warnings)).into_bytes();
        toolchain.cache.put_derived(key, &bytes, &built.sources, started);
        Ok(bytes)
    }
}

/// NVRTC has no C library, so a source may define these types itself, and otherwise than the prelude has them.
fn compile_with_own_types(toolchain: &Toolchain, mut build: Options, source: &Path) -> Result<Built> {
    let compile = |build: &Options| Builder::new(toolchain, build)?.compile(source, Language::Cuda, Product::Ptx);
    let first = compile(&build);
    let Err(Error::Compile { log }) = &first else { return first };
    let lines: Vec<_> = log.lines().collect();
    // A message quotes its line.
    let clashes = lines.windows(2).filter(|pair| pair[0].contains("redefinition with different types"));
    let words = clashes.flat_map(|pair| pair[1].split(|sign: char| !sign.is_alphanumeric() && sign != '_'));
    let names: BTreeSet<_> = words.filter(|word| word.ends_with("_t") && !word.starts_with('_')).collect();
    build.preprocessor.extend(names.iter().map(|name| format!("-D{name}=own_{name}").into()));
    if names.is_empty() { first } else { compile(&build) }
}

fn write_header(folder: &Path, name: &str, text: &str) -> Result<()> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(Error::Refused(format!("the name of the header {name} must be relative, and without `..`")));
    }
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text)).on_path("write", &path)
}

/// Reads `... VARIABLE = NAME;` or `... VARIABLE = generic(NAME);`.
fn lowered_name(ptx: &str, index: usize) -> Option<String> {
    let (value, _) = ptx.split_once(&format!("{EXPRESSION}{index} = "))?.1.split_once(';')?;
    let name = value.trim_start_matches("generic(").trim_end_matches(')');
    name.starts_with(|first: char| !first.is_ascii_digit()).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(words: &[&str]) -> Result<RuntimeOptions> {
        RuntimeOptions::parse(&words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>())
    }

    #[test]
    fn a_value_may_be_joined_or_apart() {
        let joined = parse(&["-DN=a b", "-I/x y", "--gpu-architecture=sm_70"]).unwrap();
        assert_eq!(joined.build.preprocessor, ["-DN=a b", "-I/x y"]);
        assert_eq!(parse(&["-D", "N=a b", "--include-path=/x y", "-arch", "sm_70"]).unwrap(), joined);
    }

    #[test]
    fn a_bad_option_is_named() {
        assert_eq!(
            parse(&["-optix-ir"]).unwrap_err().to_string(),
            "Warploom's NVRTC does not support the option -optix-ir"
        );
        assert_eq!(parse(&["-I"]).unwrap_err().to_string(), "-I needs a value");
    }
}
