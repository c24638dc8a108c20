//! What `run`, `check` and `profile` start: source files that are built into the cache, or a command.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use warploom_runtime::rank;
use warploom_runtime::settings::{self, DeviceChoice, Parsed, Settings};
use warploom_toolchain::image::is_from_nvcc;
use warploom_toolchain::program::{self, Builder, Input, Warnings};
use warploom_toolchain::{Key, Toolchain, Tuning, build_identity, memory_file};

use crate::environment::Environment;
use crate::nvcc::{self, Invocation, Mode};
use crate::{child, host_lines, interruption, library, mpi};

#[derive(clap::Args)]
pub struct Target {
    /// Where kernels run [default: cpu]
    #[arg(long, value_parser = ["cpu", "gpu", "all"])]
    device: Option<String>,
    /// Present the CPU as so many devices, for programs that use several GPUs [default: 1]
    #[arg(long, value_name = "N", value_parser = checked(settings::parse_cpu_devices))]
    cpu_devices: Option<String>,
    /// End any one kernel that runs longer
    #[arg(long, value_name = "SECONDS", value_parser = checked(settings::parse_timeout))]
    timeout: Option<String>,
    /// The CPU device's memory, such as 2G [default: the machine's]
    #[arg(long, value_name = "SIZE", value_parser = checked(settings::parse_size))]
    memory: Option<String>,
    /// The compute capability that the CPU device reports [default: 8.0]
    #[arg(long, value_name = "X.Y", value_parser = checked(settings::parse_capability))]
    capability: Option<String>,
    /// Source files (.cu, .c, .cc, .cpp, .cxx) and objects, or else a command with its arguments
    #[arg(value_name = "TARGET", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// An option reaches the program as text in a variable, so it is checked here and kept as it was typed.
fn checked<T>(parse: fn(&str) -> Parsed<T>) -> impl Fn(&str) -> Parsed<String> + Clone {
    move |text| parse(text).map(|_| text.to_owned())
}

impl Target {
    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let options = [
            ("WARPLOOM_DEVICE", self.device.as_deref()),
            ("WARPLOOM_CPU_DEVICES", self.cpu_devices.as_deref()),
            ("WARPLOOM_TIMEOUT", self.timeout.as_deref()),
            ("WARPLOOM_MEMORY", self.memory.as_deref()),
            ("WARPLOOM_CAPABILITY", self.capability.as_deref()),
        ];
        options.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// Fails now, with Warploom's own status, for a bad variable that would fail the program's first call.
    pub fn device(&self) -> Result<DeviceChoice> {
        let option = |name: &str| self.variables().find(|variable| variable.0 == name).map(|(_, value)| value.into());
        Ok(Settings::from_variables(|name| option(name).or_else(|| rank::variable(name)))?.device)
    }

    /// Builds what has to be built. Only code that `is_checked` needs its unoptimised twin.
    pub fn prepare(&self, is_checked: bool) -> Result<Program> {
        let library = library::unpack()?;
        let first = Path::new(&self.words[0]);
        let mut program = if Input::recognise(first).is_none() && !self.words[0].as_encoded_bytes().starts_with(b"-") {
            ensure!(
                !is_from_nvcc(first),
                "{} was built by NVIDIA's nvcc, whose runtime works only with NVIDIA's driver. Build it again with \
                 `warploom cc`, or with its own build files after eval \"$(warploom env)\"",
                first.display()
            );
            let mut command = Command::new(first);
            command.args(&self.words[1..]);
            Program { command, name: first.into(), image: None }
        } else {
            self.compile(&library, is_checked)?
        };
        Environment::around(&library)?.apply(program.command.envs(self.variables()));
        Ok(program)
    }

    fn compile(&self, library: &Path, is_checked: bool) -> Result<Program> {
        let mut parts = self.words.splitn(2, |word| word == "--");
        let mut invocation = parse(parts.next().unwrap_or_default())?;
        invocation.options.is_never_checked = !is_checked;
        invocation.options.tuning = if self.device()? == DeviceChoice::Cpu { Tuning::Cpu } else { Tuning::Both };
        let name = invocation.inputs[0].path.with_extension("");
        // From memory, the program runs even where the cache cannot be written or forbids execution.
        let executable = build(invocation, library)?;
        let name_in_memory = host_lines::name_in_memory(&executable, is_checked);
        let image = memory_file(&name_in_memory, &executable).context("cannot load the program")?;
        let mut command = Command::new(path_of(&image));
        command.arg0(&name).args(parts.next().unwrap_or_default());
        Ok(Program { command, name, image: Some(image) })
    }
}

/// Ready to start.
pub struct Program {
    pub command: Command,
    name: PathBuf,
    /// The executable, if it is in memory only.
    image: Option<File>,
}

impl Program {
    /// Where this process can read the executable that is in memory only, while the program lives.
    pub fn image_path(&self) -> Option<PathBuf> {
        self.image.as_ref().map(path_of)
    }

    /// As [`child::run`].
    pub fn run(&mut self, attend: impl FnMut()) -> Result<u8> {
        mpi::prepare(&mut self.command);
        child::run(&mut self.command, attend).with_context(|| format!("cannot run {}", self.name.display()))
    }
}

fn path_of(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn parse(words: &[OsString]) -> Result<Invocation> {
    let mut invocation = match nvcc::parse(words) {
        Ok(invocation) => invocation,
        Err(error) if error.is::<nvcc::Unrecognised>() => {
            bail!("{error}. Warploom's options go before the first file, and the program's arguments after `--`")
        }
        Err(error) => return Err(error),
    };
    ensure!(
        invocation.mode == Mode::Link,
        "only a whole program can be run; use `warploom cc` for a part of the build"
    );
    ensure!(!invocation.inputs.is_empty(), "no source file to run");
    let options = &mut invocation.options;
    // A correct program gets no word from Warploom, unless the command line asks for warnings.
    if options.warnings == Warnings::Shown
        && !options.host.iter().any(|flag| flag.as_encoded_bytes().starts_with(b"-W"))
    {
        options.warnings = Warnings::Hidden;
    }
    Ok(invocation)
}

fn build(invocation: Invocation, library: &Path) -> Result<Vec<u8>> {
    let Invocation { mut options, inputs, .. } = invocation;
    let toolchain = Toolchain::get()?;
    let places = inputs.iter().map(|input| std::path::absolute(&input.path)).collect::<Result<Vec<_>, _>>()?;
    let key = Key::new("program").with(build_identity()).with(toolchain.clang.identity()).with(program::search_paths());
    let key = key.with_all([library, &options.find_host_compiler()?]).with_all(places);
    let key = key.with(format!("{options:?} {inputs:?}"));
    let _claim = match toolchain.cache.find_or_claim(key, || toolchain.cache.get_derived(key)) {
        Ok(executable) => return Ok(executable),
        Err(claim) => claim,
    };
    options.colour = crate::wants_colour();
    let started = SystemTime::now();
    let built = interruption::cleaning_up(|| Builder::new(toolchain, &options)?.executable(&inputs, library))?;
    crate::tell(&built.warnings);
    toolchain.cache.put_derived(key, &built.bytes, &[built.sources, options.searched_folders()].concat(), started);
    Ok(built.bytes)
}
