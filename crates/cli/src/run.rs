//! `warploom run`: builds source files into the cache and runs them, or runs a command.

use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use warploom_runtime::settings::{self, DeviceChoice, Parsed, Settings};
use warploom_toolchain::program::{self, Builder, Input, Warnings};
use warploom_toolchain::{Key, Toolchain, build_identity, memory_file};

use crate::environment::Environment;
use crate::nvcc::{self, Invocation, Mode};
use crate::{child, devices, library};

#[derive(clap::Args)]
#[command(override_usage = "warploom run [OPTIONS] TARGET... [NVCC FLAGS] [-- ARGS]")]
pub struct Arguments {
    /// Where kernels run [default: cpu]
    #[arg(long, value_parser = ["cpu", "gpu"])]
    device: Option<String>,
    /// End any one kernel that runs longer
    #[arg(long, value_name = "SECONDS", value_parser = checked(settings::parse_timeout))]
    timeout: Option<String>,
    /// The CPU device's memory, such as 2G [default: the machine's]
    #[arg(long, value_name = "SIZE", value_parser = checked(settings::parse_size))]
    memory: Option<String>,
    /// Say how each kernel was compiled, and which lines are slow
    #[arg(long)]
    explain: bool,
    /// Source files (.cu, .c, .cc, .cpp, .cxx) and objects, or else a command with its arguments
    #[arg(value_name = "TARGET", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// An option reaches the program as text in a variable, so it is checked here and kept as it was typed.
fn checked<T>(parse: fn(&str) -> Parsed<T>) -> impl Fn(&str) -> Parsed<String> + Clone {
    move |text| parse(text).map(|_| text.to_owned())
}

impl Arguments {
    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let options = [
            ("WARPLOOM_DEVICE", self.device.as_deref()),
            ("WARPLOOM_TIMEOUT", self.timeout.as_deref()),
            ("WARPLOOM_MEMORY", self.memory.as_deref()),
            ("WARPLOOM_EXPLAIN", self.explain.then_some("1")),
        ];
        options.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// Fails now, with Warploom's own status, for what would fail in the program's first call.
    fn check_device(&self) -> Result<()> {
        let option = |name: &str| self.variables().find(|variable| variable.0 == name).map(|(_, value)| value.into());
        match Settings::from_variables(|name| option(name).or_else(|| std::env::var_os(name)))?.device {
            DeviceChoice::Gpu => devices::list("gpu").map(drop),
            DeviceChoice::Cpu | DeviceChoice::All => Ok(Toolchain::get().map(drop)?),
        }
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    arguments.check_device()?;
    let library = library::unpack()?;
    let start = |mut command: Command, name: &Path| {
        Environment::around(&library)?.apply(command.envs(arguments.variables()));
        child::run(command).with_context(|| format!("cannot run {}", name.display()))
    };
    let first = Path::new(&arguments.words[0]);
    if Input::recognise(first).is_none() && !first.as_os_str().as_encoded_bytes().starts_with(b"-") {
        let mut command = Command::new(first);
        command.args(&arguments.words[1..]);
        return start(command, first);
    }
    let mut parts = arguments.words.splitn(2, |word| word == "--");
    let invocation = parse(parts.next().unwrap_or_default())?;
    let name = invocation.inputs[0].path.with_extension("");
    // From memory, the program runs even where the cache cannot be written or forbids execution.
    let executable = memory_file(c"program", &build(invocation, &library)?).context("cannot load the program")?;
    let mut command = Command::new(format!("/proc/self/fd/{}", executable.as_raw_fd()));
    command.arg0(&name).args(parts.next().unwrap_or_default());
    start(command, &name)
}

fn parse(words: &[OsString]) -> Result<Invocation> {
    let mut invocation = match nvcc::parse(words) {
        Ok(invocation) => invocation,
        Err(error) if error.is::<nvcc::Unrecognised>() => {
            bail!("{error}. Warploom's options go before the first file, and the program's arguments after `--`")
        }
        Err(error) => return Err(error),
    };
    ensure!(invocation.mode == Mode::Link, "`run` builds a whole program; use `warploom cc` for a part of the build");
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
    if let Some(executable) = toolchain.cache.get_derived(key) {
        return Ok(executable);
    }
    options.colour = crate::wants_colour();
    let builder = Builder::new(toolchain, &options)?;
    let started = SystemTime::now();
    let built = builder.executable(&inputs, library)?;
    crate::tell(&built.warnings);
    toolchain.cache.put_derived(key, &built.bytes, &built.sources, started);
    Ok(built.bytes)
}
