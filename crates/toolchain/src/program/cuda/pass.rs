//! One run of clang's front end over a CUDA file: its flags, and the precompiled prelude that halves its time.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Unit, device_runtime};
use crate::program::{Builder, Built};
use crate::{Command, Key, Result, flags, parse_dependency_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Device,
    Host,
}

#[rustfmt::skip]
const BOTH_SIDES: &[&str] = &[
    "-x", "cuda", "-nocudainc", "-nocudalib", flags::NO_TOOLKIT, "--cuda-gpu-arch=sm_80", flags::PTX_VERSION,
    "-Qunused-arguments",
    // Selects cudaLaunchKernel over the launch calls of CUDA 9.
    "-Xclang", "-target-sdk-version=12.0",
    "-D__CUDACC__", "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0",
    "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__", "-D__CUDA_ARCH_LIST__=800",
    // CUDA code reads one type's memory as another's all the time, and often forgets a `return`.
    "-fno-strict-aliasing", "-fno-strict-return",
    // nvcc accepts these without a word.
    "-Wno-register", "-Wno-c++11-narrowing", "-Wno-reserved-user-defined-literal", "-Wno-vla-cxx-extension",
    "-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr", "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument", "-Wno-implicit-const-int-float-conversion", "-Wno-nontrivial-memcall",
    "-Wno-shift-negative-value", "-Wno-cuda-compat",
];

/// nvcc leaves host code to g++, which in practice lets `i * i` wrap where clang would widen it.
const HOST_SIDE: &[&str] = &["--cuda-host-only", "-fwrapv"];

/// clang need not be asked whether it knows these.
const COMMON_FLAGS: [&str; 3] = ["-fPIC", "-fPIE", "-fpic"];

const PRELUDE: &str = "prelude.h";

impl Builder<'_> {
    /// Compiles with `stage` added to the flags of a side.
    pub(super) fn run_pass(&self, side: Side, unit: Unit, stage: &[OsString]) -> Result<Built> {
        let mut flags = self.side_flags(side);
        flags.extend(device_runtime::LANGUAGE_FLAGS.iter().filter(|_| unit.has_device_runtime).map(OsString::from));
        let prelude = self.precompiled_prelude(&flags)?;
        if unit.has_device_runtime {
            flags.extend(device_runtime::flags(unit.source, self.options));
        }
        let clang = self.toolchain.clang.command().args(flags).arg("-include-pch").arg(prelude);
        self.run_on(clang.args(unit.repairs).args(stage), unit.source)
    }

    pub(super) fn preprocess(&self, source: &Path) -> Result<Built> {
        let clang = self.toolchain.clang.command().args(self.side_flags(Side::Device));
        self.run_on(clang.args(["-E", "-include"]).arg(self.headers.join(PRELUDE)), source)
    }

    /// The file and the headers that it includes, but for Warploom's and the system's. libcu++ is written for nvcc.
    pub(super) fn own_sources(&self, source: &Path) -> Vec<PathBuf> {
        let mut files = vec![source.to_owned()];
        for side in [Side::Device, Side::Host] {
            let clang = self.toolchain.clang.command().args(self.side_flags(side)).args(self.preprocessor_flags());
            // A repair may open the branches that are for nvcc.
            let clang = clang.args((side == Side::Device).then_some("-D__NVCC__"));
            let listed = clang.args(["-M", "-MG", "-MT", "x", "-o", "-"]).arg(source).run();
            files.extend(listed.iter().flat_map(|list| parse_dependency_file(&list.stdout)));
        }
        let is_of_libcudacxx =
            |file: &Path| file.canonicalize().is_ok_and(|real| real.starts_with("/usr/include/cuda"));
        files.retain(|file| file == source || super::is_users_own(file) || is_of_libcudacxx(file));
        files.sort();
        files.dedup();
        files
    }

    fn preprocessor_flags(&self) -> impl Iterator<Item = &OsString> {
        self.options.preprocessor.iter().chain(self.wrapper_includes.get_or_init(|| self.options.wrapper_includes()))
    }

    fn run_on(&self, clang: Command, source: &Path) -> Result<Built> {
        let (tracking, sources) = self.track_sources();
        // `-w` would also hide the error about OpenMP directives that clang cannot obey.
        let warnings = self.options.warnings.flag().filter(|&flag| !(flag == "-w" && self.options.openmp));
        let clang = clang.args(self.preprocessor_flags()).args(warnings).args(tracking);
        // CMake chooses nvcc's flags by this. Libraries that saw it would use what only nvcc's front end has.
        let clang = clang.args(source.ends_with("CMakeCUDACompilerId.cu").then_some("-D__NVCC__"));
        let clang = clang.args(self.options.colour.then_some("-fcolor-diagnostics"));
        let output = clang.arg(source).args(["-o", "-"]).run()?;
        Ok(Built { bytes: output.stdout, warnings: output.log, sources: sources()? })
    }

    /// All the flags that the prelude depends on.
    fn side_flags(&self, side: Side) -> Vec<OsString> {
        let options = self.options;
        let mut all: Vec<OsString> = BOTH_SIDES.iter().map(OsString::from).collect();
        all.extend(["-isystem".into(), self.headers.clone().into()]);
        all.extend_from_slice(self.host_libraries());
        all.extend(
            options.standard.iter().filter(|name| name.contains("++")).map(|name| format!("-std={name}").into()),
        );
        all.extend(options.preprocessor.iter().filter(|flag| configures_headers(flag)).cloned());
        if options.openmp {
            // Without its library, clang would drop the directives and say nothing.
            all.push(if self.clang_has_openmp() { "-fopenmp" } else { "-Werror=source-uses-openmp" }.into());
        }
        match side {
            Side::Device => all.extend(self.device_flags().map(OsString::from)),
            Side::Host => all.extend(HOST_SIDE.iter().map(OsString::from).chain(self.clang_host_flags())),
        }
        all
    }

    /// The flags are meant for g++, so a program has only been kept free of its warnings, and clang may lack some.
    fn clang_host_flags(&self) -> impl Iterator<Item = OsString> {
        let is_known = |flag: &OsString| {
            let is_plain =
                !flag.as_encoded_bytes().starts_with(b"-f") || COMMON_FLAGS.iter().any(|common| flag == common);
            is_plain || self.toolchain.clang.command().arg(flag).args(["-###", "-c", "-x", "c++", "-"]).run().is_ok()
        };
        self.options.host_flags().filter(|flag| flag != "-Werror").filter(is_known)
    }

    fn device_flags(&self) -> impl Iterator<Item = &'static str> {
        let float = self.options.float;
        // Plain `fast` would fuse the exact steps of the maths library too.
        let fusion = if float.unfused { "-ffp-contract=off" } else { "-ffp-contract=fast-honor-pragmas" };
        let chosen = [
            float.flush_denormals.then_some("-fgpu-flush-denormals-to-zero"),
            float.approximate.then_some("-fgpu-approx-transcendentals"),
        ];
        ["--cuda-device-only", fusion, flags::UNSET_ARGUMENTS]
            .into_iter()
            .chain(flags::OPTIMISED_PTX.iter().copied())
            .chain(chosen.into_iter().flatten())
    }

    /// A copy for this build alone, since the cache may be trimmed or damaged at any time.
    fn precompiled_prelude(&self, flags: &[OsString]) -> Result<PathBuf> {
        let (clang, cache) = (&self.toolchain.clang, &self.toolchain.cache);
        let key = Key::new("CUDA prelude").with(clang.identity()).with_all(flags).with(crate::program::search_paths());
        let _claim = match cache.find_or_claim(key, || cache.get_derived(key)) {
            Ok(bytes) => return self.scratch_file("prelude.pch", &bytes),
            Err(claim) => claim,
        };
        let (started, (tracking, sources)) = (SystemTime::now(), self.track_sources());
        let command = clang.command().args(flags).args(tracking).args(["-w", "-S", "-Xclang", "-emit-pch"]);
        // Otherwise each pass instantiates them anew, which takes longer than a small file does.
        let command = command.arg("-fpch-instantiate-templates");
        // The main file of a precompiled header counts as the user's, whose warnings are shown.
        let command = command.arg(self.headers.join("precompiled.h"));
        let bytes = command.args(["-o", "-"]).run()?.stdout;
        cache.put_derived(key, &bytes, &sources()?, started);
        self.scratch_file("prelude.pch", &bytes)
    }
}

/// Whether a flag sets a macro that the C library's or CUDA's headers may test. Other macros are set after the prelude,
/// so that one precompiled prelude serves every value of `-DN=...`.
fn configures_headers(flag: &OsStr) -> bool {
    match flag.as_encoded_bytes() {
        [b'-', b'D' | b'U', name @ ..] => {
            name.starts_with(b"_") || name.starts_with(b"CUDA_") || name.starts_with(b"NDEBUG")
        }
        _ => false,
    }
}
