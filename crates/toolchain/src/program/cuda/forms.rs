//! Translates a file's LLVM IR into each form of PTX that the build needs, all at once.

use std::ffi::{OsStr, OsString};

use crate::device::in_parallel;
use crate::image::SectionKind;
use crate::program::texture_instructions::in_software;
use crate::program::{Builder, Product};
use crate::{Result, Tuning, flags, gpu, unoptimised};

/// What an image holds beside its main PTX.
pub(super) type FurtherForms = Vec<(SectionKind, Vec<u8>)>;

impl Builder<'_> {
    /// A further form that fails is left out: some code only compiles with optimisation, and is then checked as it is.
    pub(super) fn translate_forms(&self, module: &str, product: Product) -> Result<(Vec<u8>, FurtherForms)> {
        let (tuning, is_object) = (self.options.tuning, product == Product::Object);
        let mut kinds = vec![if tuning == Tuning::Gpu { SectionKind::GpuPtx } else { SectionKind::Ptx }];
        kinds.extend((is_object && tuning == Tuning::Both).then_some(SectionKind::GpuPtx));
        kinds.extend((is_object && !self.options.is_never_checked).then_some(SectionKind::UnoptimisedPtx));
        let translate = |kind: &SectionKind| match kind {
            SectionKind::GpuPtx => self.translate_for_gpu(module),
            SectionKind::UnoptimisedPtx => self.translate(&unoptimised::separate_variables(module), unoptimised::FLAGS),
            _ => self.translate(module, &[] as &[&str]),
        };
        // Inline PTX may hold texture instructions.
        let finish = |ptx: Vec<u8>| in_software(&String::from_utf8_lossy(&ptx)).into_owned().into_bytes();
        let mut translated = in_parallel(&kinds, |kind| translate(kind).map(finish));
        let main = translated.remove(0)?;
        Ok((main, kinds[1..].iter().zip(translated).filter_map(|(&kind, ptx)| Some((kind, ptx.ok()?))).collect()))
    }

    fn translate_for_gpu(&self, module: &str) -> Result<Vec<u8>> {
        let library = flags::link_builtins(&self.toolchain.gpu_math_library()?);
        let optimised = self.translate(module, gpu::FLAGS.iter().map(OsString::from).chain(library))?;
        self.toolchain.finish_for_gpu(&String::from_utf8_lossy(&optimised), self.options.float.approximate)
    }

    fn translate(&self, module: &str, further_flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>> {
        let clang = self.toolchain.clang.command().args(flags::NVPTX_TARGET).args(flags::OPTIMISED_PTX);
        let clang = clang.args(further_flags).args(flags::link_builtins(&self.toolchain.math_library()?));
        Ok(clang.args(["-w", "-S", "-x", "ir", "-", "-o", "-"]).stdin(module.as_bytes()).run()?.stdout)
    }
}
