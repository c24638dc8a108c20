//! Compiles one CUDA file. The device pass and the host pass run at once, and their results are joined afterwards.
//!
//! ```text
//! source ─┬─ clang ─ LLVM IR ─ rewrite ─ clang ─ PTX ─┐
//!         └─ clang ─ object with an empty image ──────┴─ embed ─ object
//! ```

mod device_runtime;
mod embed;
mod forms;
mod pass;
pub(super) mod relocatable;
mod repair;
mod rewrite;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use self::forms::FurtherForms;
use self::pass::Side;
use self::repair::Repairs;
use super::{Builder, Built, Product, messages};
use crate::device::in_parallel;
use crate::image::SectionKind;
use crate::link::Interface;
use crate::{Error, Result, flags, rivals};

/// One repair may bring the next error to light, and clang stops after twenty.
const MOST_REPAIR_ROUNDS: usize = 8;

/// A source file, and flags that put repaired text in place of some of its files.
#[derive(Clone, Copy)]
struct Unit<'a> {
    source: &'a Path,
    repairs: &'a [OsString],
    has_device_runtime: bool,
}

impl Builder<'_> {
    pub(super) fn compile_cuda(&self, source: &Path, product: Product) -> Result<Built> {
        let compile =
            |repairs: &[OsString]| self.compile_unit(Unit { source, repairs, has_device_runtime: false }, product);
        let mut outcome = compile(&[]);
        // Few programs need repairs, so only a sign of need pays for the search.
        let tests_for_nvcc =
            |file: &PathBuf| is_users_own(file) && fs::read(file).is_ok_and(|text| repair::tests_for_nvcc(&text));
        match &outcome {
            Ok(built) if built.sources.iter().any(tests_for_nvcc) => {}
            Err(Error::Compile { .. }) => {}
            _ => return outcome,
        }
        let mut repairs = Repairs::of(self.own_sources(source));
        for _ in 0..MOST_REPAIR_ROUNDS {
            if !repairs.improve(if let Err(Error::Compile { log }) = &outcome { log } else { "" }) {
                break;
            }
            outcome = compile(&self.remapping(&repairs)?);
        }
        outcome
    }

    fn compile_unit(&self, unit: Unit, product: Product) -> Result<Built> {
        match self.run_passes(unit, product) {
            Err(Error::Compile { log }) if self.options.is_relocatable && device_runtime::is_missed_in(&log) => {
                self.run_passes(Unit { has_device_runtime: true, ..unit }, product)
            }
            outcome => outcome,
        }
    }

    fn run_passes(&self, unit: Unit, product: Product) -> Result<Built> {
        let sides: &[Side] = match product {
            Product::Preprocessed => return self.preprocess(unit.source),
            Product::Ptx => &[Side::Device],
            Product::Object => &[Side::Device, Side::Host],
        };
        let further_forms = OnceLock::new();
        let device_pass = || self.device_pass(unit, product, &further_forms);
        let mut passes = if self.options.is_relocatable && product == Product::Object {
            let device = device_pass()?;
            let host = self.host_pass(unit, self.mirror_interface(&device.bytes)?)?;
            vec![device, host]
        } else {
            join(in_parallel(sides, |side| match side {
                Side::Device => device_pass(),
                Side::Host => self.host_pass(unit, Vec::new()),
            }))?
        };
        let warnings = messages::merge(passes.iter().map(|pass| &pass.warnings));
        let sources = passes.iter_mut().flat_map(|pass| std::mem::take(&mut pass.sources)).collect();
        let bytes = match &passes[..] {
            [device, host] => {
                let mut sections = vec![(SectionKind::Ptx, &device.bytes[..])];
                sections.extend(further_forms.get().into_iter().flatten().map(|(kind, ptx)| (*kind, &ptx[..])));
                if self.options.is_relocatable {
                    relocatable::embed(&host.bytes, unit, &sections)?
                } else {
                    embed::set_image(&host.bytes, embed::REGISTERED, &sections)?
                }
            }
            _ => passes.swap_remove(0).bytes,
        };
        Ok(Built { bytes, warnings, sources })
    }

    fn device_pass(&self, unit: Unit, product: Product, further_forms: &OnceLock<FurtherForms>) -> Result<Built> {
        let front_end = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"].map(OsString::from);
        let mut built = self.run_pass(Side::Device, unit, &front_end)?;
        let module = rewrite::rewrite(&String::from_utf8_lossy(&built.bytes), self.options.is_relocatable);
        let module = if unit.has_device_runtime { device_runtime::use_handles(&module) } else { module };
        let module = if product == Product::Ptx { rewrite::export_static_variables(&module) } else { module };
        let (ptx, further) = self.translate_forms(&module, product)?;
        built.bytes = ptx;
        further_forms.get_or_init(|| further);
        match Interface::of(&String::from_utf8_lossy(&built.bytes)).needed.first() {
            Some(name) if !self.options.is_relocatable => Err(undefined_error(unit.source, name)),
            _ => Ok(built),
        }
    }

    fn host_pass(&self, unit: Unit, mut flags: Vec<OsString>) -> Result<Built> {
        flags.extend(flags::frontend_pair("-fcuda-include-gpubinary", "/dev/null"));
        flags.push("-c".into());
        self.run_pass(Side::Host, unit, &flags)
    }

    /// Flags that replace each file that only nvcc can read. Messages and line tables keep its name.
    fn remapping(&self, repairs: &Repairs) -> Result<Vec<OsString>> {
        let mut flags = Vec::new();
        for (file, text) in repairs.changed() {
            let pair = [file.clone(), self.scratch_file("repaired", text)?].map(PathBuf::into_os_string);
            flags.extend(flags::frontend_pair("-remap-file", pair.join(";".as_ref())));
        }
        Ok(flags)
    }
}

/// The toolkit's folder has links to Warploom's headers and to the system's.
fn is_users_own(file: &Path) -> bool {
    rivals::is_users(file) && file.canonicalize().is_ok_and(|real| rivals::is_users(&real))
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

fn undefined_error(source: &Path, name: &str) -> Error {
    Error::Refused(format!(
        "{}: device code uses {}, which this file does not define. \
         If another file does, compile both with -rdc=true",
        source.display(),
        messages::demangle(name),
    ))
}
