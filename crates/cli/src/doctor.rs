//! `warploom doctor`: tries each thing that Warploom needs, and says how to get what is missing.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use warploom_toolchain::program::{Builder, Language, Options, Product};
use warploom_toolchain::{Toolchain, opencl};

use crate::{devices, library};

const KERNEL: &str = "#include <cmath>
#include <iostream>
#include <vector>
__global__ void fill(float *out) { out[threadIdx.x] = sqrtf(threadIdx.x); }
int main() {
  std::vector<float> roots(64);
  float *out;
  cudaMalloc(&out, 256);
  fill<<<1, 64>>>(out);
  std::cout << 1 << std::endl;
  return cudaMemcpy(roots.data(), out, 256, cudaMemcpyDeviceToHost) != cudaSuccess || roots[49] != 7;
}";

/// What is tried, whether Warploom is of any use without it, and the trial, which gives what it has found.
type Trial = (&'static str, Need, fn() -> Result<String>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Required,
    Optional,
}

const TRIALS: [Trial; 8] = [
    ("library", Need::Required, || Ok(library::unpack()?.display().to_string())),
    ("CPU", Need::Required, || devices::list("cpu")),
    ("clang", Need::Required, || Ok(Toolchain::get()?.clang.path().display().to_string())),
    ("CUDA", Need::Required, run_a_kernel),
    ("OpenCL", Need::Required, || Ok(opencl::prepare().map(|()| "the built-in functions compile".into())?)),
    ("OpenCL in C", Need::Optional, || find_header("CL/cl.h", Language::C)),
    ("Thrust", Need::Optional, || find_header("thrust/version.h", Language::Cuda)),
    ("GPU", Need::Optional, || in_another_process(&["devices"], ("WARPLOOM_DEVICE", "gpu"))),
];

pub fn examine() -> Result<ExitCode> {
    for (name, need, trial) in TRIALS {
        let outcome = trial();
        let (verdict, text) = match (&outcome, need) {
            (Ok(found), _) => ("ok", found.clone()),
            (Err(error), Need::Required) => ("FAILED", format!("{error:#}")),
            (Err(error), Need::Optional) => ("absent", format!("{error:#}")),
        };
        let text = text.trim().replace('\n', &format!("\n{:21}", ""));
        crate::print(format!("{verdict:8}{name:13}{text}\n").as_bytes())?;
        // What follows would only fail for the same reason.
        if outcome.is_err() && need == Need::Required {
            return Ok(ExitCode::from(crate::FAILURE));
        }
    }
    crate::print(b"Warploom is ready.\n")?;
    Ok(ExitCode::SUCCESS)
}

fn run_a_kernel() -> Result<String> {
    let source = tempfile::Builder::new().suffix(".cu").tempfile().context("cannot write to the temporary folder")?;
    std::fs::write(&source, KERNEL).context("cannot write to the temporary folder")?;
    in_another_process(&[Path::new("run"), Path::new("--device=cpu"), source.path()], ("WARPLOOM_ENGINE", "compiled"))?;
    Ok("a kernel compiles and runs".into())
}

/// The toolchain's advice names the package of a missing header.
fn find_header(name: &str, language: Language) -> Result<String> {
    let source = tempfile::NamedTempFile::new()?;
    std::fs::write(&source, format!("#include <{name}>\n"))?;
    match Builder::new(Toolchain::get()?, &Options::default())?.compile(source.path(), language, Product::Preprocessed)
    {
        Ok(_) => Ok(format!("<{name}>")),
        Err(error) => anyhow::bail!("{}", error.to_string().rsplit("note: ").next().unwrap_or_default()),
    }
}

/// A process chooses its devices once.
fn in_another_process(arguments: &[impl AsRef<Path>], (variable, value): (&str, &str)) -> Result<String> {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    let output = command.args(arguments.iter().map(AsRef::as_ref)).env(variable, value).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr).replace("warploom: ", "");
    ensure!(complaint.is_empty(), "{complaint}");
    ensure!(output.status.success(), "the trial ended with {}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
