//! Compiles one CUDA file. The device pass and the host pass run at once, and their results are joined afterwards.
//!
//! ```text
//! source ─┬─ clang ─ LLVM IR ─ rewrite ─ clang ─ PTX ─┐
//!         └─ clang ─ object with an empty image ──────┴─ embed ─ object
//! ```

mod embed;
mod pass;
mod repair;
mod rewrite;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use self::pass::Side;
use super::{Builder, Built, Product, messages};
use crate::device::in_parallel;
use crate::image::{Image, SectionKind};
use crate::{Error, Result, flags, unoptimised};

/// The functions that every device supplies.
const DEVICE_SERVICES: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// A source file, and flags that put repaired text in place of some of its files.
#[derive(Clone, Copy)]
struct Unit<'a> {
    source: &'a Path,
    repairs: &'a [OsString],
}

impl Builder<'_> {
    pub(super) fn compile_cuda(&self, source: &Path, product: Product) -> Result<Built> {
        let first = self.compile_unit(Unit { source, repairs: &[] }, product);
        let Err(Error::Compile { .. }) = first else { return first };
        // Few programs need repairs, so only a failure pays for the search.
        match self.find_repairs(source)?.as_slice() {
            [] => first,
            repairs => self.compile_unit(Unit { source, repairs }, product),
        }
    }

    fn compile_unit(&self, unit: Unit, product: Product) -> Result<Built> {
        let sides: &[Side] = match product {
            Product::Preprocessed => return self.preprocess(unit.source),
            Product::Ptx => &[Side::Device],
            Product::Object => &[Side::Device, Side::Host],
        };
        let for_checker = OnceLock::new();
        let is_checkable = product == Product::Object && !self.options.is_never_checked;
        let mut passes = join(in_parallel(sides, |side| match side {
            Side::Device => self.device_pass(unit, is_checkable.then_some(&for_checker)),
            Side::Host => self.host_pass(unit),
        }))?;
        let warnings = messages::merge(passes.iter().map(|pass| &pass.warnings));
        let sources = passes.iter_mut().flat_map(|pass| std::mem::take(&mut pass.sources)).collect();
        let bytes = match &passes[..] {
            [device, host] => {
                let mut sections = vec![(SectionKind::Ptx, &device.bytes[..])];
                sections.extend(for_checker.get().map(|ptx| (SectionKind::UnoptimisedPtx, &ptx[..])));
                let image = Image::encode(&sections);
                embed::set_image(&host.bytes, &image.map_err(|cause| Error::Refused(cause.to_string()))?)?
            }
            _ => passes.swap_remove(0).bytes,
        };
        Ok(Built { bytes, warnings, sources })
    }

    /// `for_checker` stays empty for code that only compiles with optimisation, which is then checked as it is.
    fn device_pass(&self, unit: Unit, for_checker: Option<&OnceLock<Vec<u8>>>) -> Result<Built> {
        let front_end = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"].map(OsString::from);
        let mut built = self.run_pass(Side::Device, unit, &front_end)?;
        let module = rewrite::rewrite(&String::from_utf8_lossy(&built.bytes));
        built.bytes = self.translate(&module, &[])?;
        if let Some(for_checker) = for_checker
            && let Ok(ptx) = self.translate(&unoptimised::separate_variables(&module), unoptimised::FLAGS)
        {
            for_checker.get_or_init(|| ptx);
        }
        match undefined_function(&String::from_utf8_lossy(&built.bytes)) {
            Some(name) => Err(undefined_function_error(unit.source, name)),
            None => Ok(built),
        }
    }

    fn translate(&self, module: &str, further_flags: &[&str]) -> Result<Vec<u8>> {
        let clang = self.toolchain.clang.command().args(flags::NVPTX_TARGET).args(flags::OPTIMISED_PTX);
        let clang = clang.args(further_flags).args(flags::link_builtins(&self.toolchain.math_library()?));
        Ok(clang.args(["-w", "-S", "-x", "ir", "-", "-o", "-"]).stdin(module.as_bytes()).run()?.stdout)
    }

    fn host_pass(&self, unit: Unit) -> Result<Built> {
        let mut flags = flags::frontend_pair("-fcuda-include-gpubinary", "/dev/null").to_vec();
        flags.push("-c".into());
        self.run_pass(Side::Host, unit, &flags)
    }

    /// Flags that replace each file that only nvcc can read. Messages and line tables keep its name.
    fn find_repairs(&self, source: &Path) -> Result<Vec<OsString>> {
        let mut flags = Vec::new();
        for file in self.own_sources(source) {
            if let Some(repaired) = fs::read(&file).ok().and_then(|text| repair::repair(&text)) {
                let pair = [file, self.scratch_file("repaired", &repaired)?].map(PathBuf::into_os_string);
                flags.extend(flags::frontend_pair("-remap-file", pair.join(";".as_ref())));
            }
        }
        Ok(flags)
    }
}

/// All results, or one error that holds what every failed pass had to say.
fn join(passes: Vec<Result<Built>>) -> Result<Vec<Built>> {
    let logs = passes.iter().filter_map(|pass| match pass {
        Err(Error::Compile { log }) => Some(log),
        _ => None,
    });
    match messages::merge(logs) {
        log if log.is_empty() => passes.into_iter().collect(),
        log => Err(Error::Compile { log }),
    }
}

fn undefined_function(ptx: &str) -> Option<&str> {
    let declarations = ptx.lines().filter_map(|line| line.strip_prefix(".extern .func"));
    let mut names =
        declarations.filter_map(|line| line.trim_end_matches(['(', ')', ';']).split([' ', ')']).next_back());
    names.find(|name| !DEVICE_SERVICES.contains(name))
}

fn undefined_function_error(source: &Path, name: &str) -> Error {
    let demangled = cpp_demangle::Symbol::new(name).ok().and_then(|symbol| symbol.demangle().ok());
    Error::Refused(format!(
        "{}: device code calls {}, which this file does not define. \
         Warploom does not link device code across files: move the definition into a header",
        source.display(),
        demangled.as_deref().unwrap_or(name),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_devices_own_functions_may_stay_undefined() {
        let services = ".extern .func  (.param .b32 func_retval0) vprintf\n(\n.extern .func free\n(\n";
        assert_eq!(undefined_function(services), None);
        assert_eq!(undefined_function(&format!("{services}.extern .func _Z1fv()\n;")), Some("_Z1fv"));
    }
}
