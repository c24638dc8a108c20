//! `warploom cc`: a compiler that takes nvcc's arguments and defaults.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use warploom_toolchain::program::{Builder, Built, Input, Product};
use warploom_toolchain::{Toolchain, Tuning};

use crate::library;
use crate::nvcc::{self, Invocation, Mode};
use crate::toolkit::{ARCHITECTURE, Toolkit};

/// Build tools read the CUDA version from the last words, and CMake does so only after it has found the quoted ones.
const VERSION: &str = concat!(
    "Warploom ",
    env!("CARGO_PKG_VERSION"),
    "\nAn independent stand-in for \"nvcc: NVIDIA (R) Cuda compiler driver\"",
    "\nCuda compilation tools, release 12.0, V12.0.0\n"
);
const STDOUT: &str = "-";
const DEFAULT_PROGRAM: &str = "a.out";
const PLAIN: u32 = 0o666;
const EXECUTABLE: u32 = 0o777;

pub fn compile(arguments: &[OsString]) -> Result<()> {
    let parsed = nvcc::parse(arguments);
    // CMake finds the toolkit by giving `-v` and a file that does not exist.
    if parsed.as_ref().map_or(arguments.first().is_some_and(|word| word == "-v"), |invocation| invocation.is_verbose) {
        let options = parsed.as_ref().map(|invocation| invocation.options.clone()).unwrap_or_default();
        crate::tell(&Toolkit::around(&library::unpack()?)?.describe(&options.find_host_compiler()?));
    }
    let mut invocation = parsed?;
    invocation.options.colour = crate::wants_colour();
    invocation.options.tuning = Tuning::Both;
    let builder = || {
        ensure!(!invocation.inputs.is_empty(), "no input file; see `warploom cc --help`");
        Ok(Builder::new(Toolchain::get()?, &invocation.options)?)
    };
    let deliver =
        |built: Built, default: &str, permissions| invocation.deliver(&built, Path::new(default), permissions);
    match invocation.mode {
        Mode::Help => crate::print(nvcc::help().as_bytes()),
        Mode::Version => crate::print(VERSION.as_bytes()),
        Mode::ListArchitectures(kind) => crate::print(format!("{kind}_{ARCHITECTURE}\n").as_bytes()),
        Mode::Link => {
            deliver(builder()?.executable(&invocation.inputs, &library::unpack()?)?, DEFAULT_PROGRAM, EXECUTABLE)?;
            if invocation.is_run { invocation.start_program() } else { Ok(()) }
        }
        Mode::Archive => deliver(builder()?.archive(&invocation.inputs)?, "a.a", PLAIN),
        // Device code is linked when the program starts.
        Mode::DeviceLink => deliver(builder()?.empty_object()?, "a_dlink.o", PLAIN),
        Mode::Compile(product) => invocation.for_each_source(&builder()?, product, Invocation::deliver_product),
        Mode::ListDependencies => {
            invocation.for_each_source(&builder()?, Product::Preprocessed, Invocation::deliver_rule)
        }
    }
}

impl Invocation {
    fn output_or(&self, default: &Path) -> PathBuf {
        let folder = if default == Path::new(STDOUT) { Path::new("") } else { &self.output_folder };
        self.output.clone().unwrap_or_else(|| folder.join(default))
    }

    /// The program takes the place of this process.
    fn start_program(&self) -> Result<()> {
        let program = Path::new(".").join(self.output_or(Path::new(DEFAULT_PROGRAM)));
        Err(Command::new(&program).args(&self.run_arguments).exec())
            .with_context(|| format!("cannot start {}", program.display()))
    }

    fn for_each_source(
        &self,
        builder: &Builder,
        product: Product,
        deliver: fn(&Self, &Input, Product, &Built) -> Result<()>,
    ) -> Result<()> {
        ensure!(self.output.is_none() || self.inputs.len() == 1, "-o names one file, but each input gives its own");
        for input in &self.inputs {
            let language = input.language.with_context(|| format!("{} is no source file", input.path.display()))?;
            deliver(self, input, product, &builder.compile(&input.path, language, product)?)?;
        }
        Ok(())
    }

    fn deliver_product(&self, input: &Input, product: Product, built: &Built) -> Result<()> {
        let mut default = default_name(input, product);
        if let (Product::Ptx, Some(extension)) = (product, self.module_extension) {
            default.set_extension(extension);
        }
        self.deliver(built, &default, PLAIN)
    }

    fn deliver_rule(&self, input: &Input, _: Product, built: &Built) -> Result<()> {
        let file = self.dependencies.file.as_deref().or(self.output.as_deref()).unwrap_or(Path::new(STDOUT));
        self.write(file, &self.rule(&self.output_folder.join(default_name(input, Product::Object)), built), PLAIN)
    }

    fn deliver(&self, built: &Built, default: &Path, permissions: u32) -> Result<()> {
        crate::tell(&built.warnings);
        let output = &self.output_or(default);
        self.write(output, &built.bytes, permissions)?;
        if self.dependencies.beside_output {
            let file = self.dependencies.file.clone().unwrap_or_else(|| output.with_extension("d"));
            self.write(&file, &self.rule(output, built), PLAIN)?;
        }
        Ok(())
    }

    /// A rule for `make` that names the sources of `built`.
    fn rule(&self, default_target: &Path, built: &Built) -> Vec<u8> {
        let wanted = &self.dependencies;
        let is_listed = |file: &&PathBuf| !(wanted.omit_system && file.starts_with("/usr"));
        let names: Vec<_> = built.sources.iter().filter(is_listed).map(|file| escape_for_make(file)).collect();
        let target =
            wanted.target.as_ref().map_or_else(|| escape_for_make(default_target), |name| name.as_bytes().into());
        let mut rule = [&target[..], b": ", &names.join(&b" \\\n  "[..]), b"\n"].concat();
        if wanted.phony_targets {
            rule.extend(names.iter().flat_map(|name| [&name[..], b":\n"].concat()));
        }
        rule
    }

    fn write(&self, path: &Path, bytes: &[u8], permissions: u32) -> Result<()> {
        if path == Path::new(STDOUT) {
            return crate::print(bytes);
        }
        if let Ok(existing) = path.canonicalize() {
            // `-o a.cu a.o` is a slip that would cost the user a source file.
            let is_source = Input::recognise(path).is_some_and(|file| file.language.is_some());
            if is_source || self.inputs.iter().any(|input| input.path.canonicalize().is_ok_and(|file| file == existing))
            {
                bail!("the output would overwrite {}; give -o another name", path.display());
            }
        }
        // A new file leaves a running copy of the old one alone. A device such as /dev/null stays.
        let remove = || {
            if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
                _ = fs::remove_file(path);
            }
        };
        remove();
        let file = OpenOptions::new().write(true).create(true).truncate(true).mode(permissions).open(path);
        // `make` would take a part of the file for the whole.
        file.and_then(|mut file| file.write_all(bytes).inspect_err(|_| remove()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// In the current folder, as nvcc has it.
fn default_name(input: &Input, product: Product) -> PathBuf {
    let name = Path::new(input.path.file_name().unwrap_or_default());
    match product {
        Product::Object => name.with_extension("o"),
        Product::Ptx => name.with_extension("ptx"),
        Product::Preprocessed => STDOUT.into(),
    }
}

fn escape_for_make(path: &Path) -> Vec<u8> {
    let escaped = |&byte: &u8| match byte {
        b' ' | b'#' => vec![b'\\', byte],
        b'$' => vec![b'$', byte],
        _ => vec![byte],
    };
    path.as_os_str().as_bytes().iter().flat_map(escaped).collect()
}
