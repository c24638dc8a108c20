//! The `WARPLOOM_*` variables. The command line uses the same parsers for its options.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use crate::{Capability, Error, Result};

const MAX_CPU_DEVICES: u32 = 64;
const MAX_THREADS: u32 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub device: DeviceChoice,
    pub cpu_devices: u32,
    pub timeout: Option<Duration>,
    /// In bytes. `None` is the machine's or the container's memory.
    pub memory: Option<u64>,
    pub capability: Capability,
    /// `None` is the cores that affinity and CPU quota allow.
    pub threads: Option<u32>,
    /// `None` chooses for each launch.
    pub engine: Option<Engine>,
    pub explain: bool,
    /// A folder for each kernel's PTX and LLVM IR.
    pub dump: Option<PathBuf>,
    /// The CPU tells nobody what its kernels print, or why they fail. No variable sets this.
    pub is_quiet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    Cpu,
    Gpu,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Interpreter,
    Compiled,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            device: DeviceChoice::Cpu,
            cpu_devices: 1,
            timeout: None,
            memory: None,
            capability: Capability { major: 8, minor: 0 },
            threads: None,
            engine: None,
            explain: false,
            dump: None,
            is_quiet: false,
        }
    }
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        Self::from_variables(crate::rank::variable)
    }

    /// An empty variable counts as unset.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let lookup = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let default = Self::default();
        Ok(Self {
            device: read(lookup, "WARPLOOM_DEVICE", parse_device)?.unwrap_or(default.device),
            cpu_devices: read(lookup, "WARPLOOM_CPU_DEVICES", parse_cpu_devices)?.unwrap_or(default.cpu_devices),
            timeout: read(lookup, "WARPLOOM_TIMEOUT", parse_timeout)?,
            memory: read(lookup, "WARPLOOM_MEMORY", parse_size)?,
            capability: read(lookup, "WARPLOOM_CAPABILITY", parse_capability)?.unwrap_or(default.capability),
            threads: read(lookup, "WARPLOOM_THREADS", |text| parse_count(text, MAX_THREADS))?,
            engine: read(lookup, "WARPLOOM_ENGINE", parse_engine)?,
            explain: read(lookup, "WARPLOOM_EXPLAIN", parse_switch)?.unwrap_or(default.explain),
            dump: lookup("WARPLOOM_DUMP").map(PathBuf::from),
            is_quiet: false,
        })
    }
}

fn read<T>(lookup: impl Fn(&str) -> Option<OsString>, name: &str, parse: fn(&str) -> Parsed<T>) -> Result<Option<T>> {
    let Some(value) = lookup(name) else { return Ok(None) };
    let text = value.to_string_lossy();
    parse(text.trim()).map(Some).map_err(|expected| Error::Unavailable(format!("{name} is {text:?}: {expected}")))
}

/// The error says what was expected.
pub type Parsed<T> = Result<T, String>;

pub fn parse_device(text: &str) -> Parsed<DeviceChoice> {
    match text {
        "cpu" => Ok(DeviceChoice::Cpu),
        "gpu" => Ok(DeviceChoice::Gpu),
        "all" => Ok(DeviceChoice::All),
        _ => Err("expected cpu, gpu or all".into()),
    }
}

pub fn parse_cpu_devices(text: &str) -> Parsed<u32> {
    parse_count(text, MAX_CPU_DEVICES)
}

fn parse_count(text: &str, most: u32) -> Parsed<u32> {
    let count = text.parse().ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| format!("expected a whole number from 1 to {most}"))
}

pub fn parse_timeout(text: &str) -> Parsed<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or_else(|| "expected seconds above 0, such as 2.5".into())
}

/// Takes bytes, or a number with `K`, `M`, `G` or `T` for powers of 1024, which `B` or `iB` may follow.
pub fn parse_size(text: &str) -> Parsed<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit = unit.trim_start().to_ascii_uppercase();
    let prefix = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == prefix);
    let bytes = number.parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32));
    let bytes = bytes.filter(|bytes| (1.0..u64::MAX as f64).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| "expected a size above 0, such as 512M or 2G".into())
}

pub fn parse_capability(text: &str) -> Parsed<Capability> {
    let numbers = text.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    match numbers {
        Some((major @ 1..100, minor @ 0..10)) => Ok(Capability { major, minor }),
        _ => Err("expected a compute capability such as 8.0".into()),
    }
}

fn parse_engine(text: &str) -> Parsed<Engine> {
    match text {
        "interpreter" => Ok(Engine::Interpreter),
        "compiled" => Ok(Engine::Compiled),
        _ => Err("expected interpreter or compiled".into()),
    }
}

fn parse_switch(text: &str) -> Parsed<bool> {
    match text {
        "0" => Ok(false),
        "1" => Ok(true),
        _ => Err("expected 0 or 1".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings> {
        Settings::from_variables(|asked| (asked == name).then(|| value.into()))
    }

    #[test]
    fn sizes_take_units() {
        let sizes = ["4096", "2G", "1.5k", "3 MiB", "1TB"].map(|text| parse_size(text).unwrap());
        assert_eq!(sizes, [4096, 2 << 30, 1536, 3 << 20, 1 << 40]);
        for bad in ["", "G", "0", "-1", "2X", "1.2.3", "99999999999T"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn an_empty_variable_is_unset() {
        assert_eq!(with("WARPLOOM_THREADS", ""), Ok(Settings::default()));
    }

    #[test]
    fn values_are_read() {
        assert_eq!(with("WARPLOOM_TIMEOUT", "0.5").unwrap().timeout, Some(Duration::from_millis(500)));
        assert_eq!(with("WARPLOOM_CAPABILITY", "7.5").unwrap().capability, Capability { major: 7, minor: 5 });
        assert_eq!(with("WARPLOOM_DEVICE", "all\r").unwrap().device, DeviceChoice::All);
    }

    #[test]
    fn an_error_names_the_variable_and_what_it_takes() {
        let message = |name, value| with(name, value).unwrap_err().to_string();
        assert_eq!(
            message("WARPLOOM_THREADS", "0"),
            r#"WARPLOOM_THREADS is "0": expected a whole number from 1 to 4096"#
        );
        assert_eq!(message("WARPLOOM_DEVICE", "tpu"), r#"WARPLOOM_DEVICE is "tpu": expected cpu, gpu or all"#);
        assert_eq!(
            message("WARPLOOM_TIMEOUT", "nan"),
            r#"WARPLOOM_TIMEOUT is "nan": expected seconds above 0, such as 2.5"#
        );
    }
}
