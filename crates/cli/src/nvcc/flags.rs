//! nvcc's flags, each stated once: its names, whether it takes a value, and what it does.

use warploom_toolchain::program::Product;

use super::Mode;

pub(super) struct Flag {
    /// Without the leading dash. A name of one letter may be joined to its value.
    pub(super) short: &'static str,
    /// Without the two leading dashes.
    pub(super) long: &'static str,
    pub(super) effect: Effect,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Switch(Switch),
    Value(Setting),
    /// Warploom cannot do this.
    Refused,
}

#[derive(Clone, Copy)]
pub(super) enum Switch {
    Mode(Mode),
    /// The host's compiler and linker get this flag.
    Host(&'static str),
    Shared,
    /// Compiles to an object whose device code is linked with that of others.
    Relocatable,
    /// Compiles to PTX, which is what the driver API loads, in a file with this extension.
    Module(&'static str),
    Verbose,
    Run,
    FastMath,
    NoWarnings,
    Dependencies {
        beside_output: bool,
        omit_system: bool,
    },
    PhonyTargets,
    ForwardUnknown,
    /// It changes nothing that a program can see.
    Ignored,
}

#[derive(Clone, Copy)]
pub(super) enum Setting {
    Output,
    OutputFolder,
    RunArguments,
    Language,
    Standard,
    Optimisation,
    /// A list, whose items each get this prefix.
    Preprocessor(&'static str),
    Library,
    LibraryFolder,
    HostFlags,
    LinkerFlags,
    HostCompiler,
    OptionsFile,
    Relocatable,
    Fusion,
    FlushDenormals,
    DefaultStream,
    WarningsAsErrors,
    DependencyFile,
    DependencyTarget,
    Ignored,
}

const fn switch(short: &'static str, long: &'static str, switch: Switch) -> Flag {
    Flag { short, long, effect: Effect::Switch(switch) }
}

const fn value(short: &'static str, long: &'static str, setting: Setting) -> Flag {
    Flag { short, long, effect: Effect::Value(setting) }
}

const fn refused(short: &'static str, long: &'static str) -> Flag {
    Flag { short, long, effect: Effect::Refused }
}

const fn dependencies(short: &'static str, long: &'static str, beside_output: bool, omit_system: bool) -> Flag {
    switch(short, long, Switch::Dependencies { beside_output, omit_system })
}

pub(super) const FLAGS: &[Flag] = &[
    switch("h", "help", Switch::Mode(Mode::Help)),
    switch("V", "version", Switch::Mode(Mode::Version)),
    switch("v", "verbose", Switch::Verbose),
    switch("arch-ls", "list-gpu-arch", Switch::Mode(Mode::ListArchitectures("compute"))),
    switch("code-ls", "list-gpu-code", Switch::Mode(Mode::ListArchitectures("sm"))),
    switch("run", "run", Switch::Run),
    value("run-args", "run-args", Setting::RunArguments),
    switch("link", "link", Switch::Mode(Mode::Link)),
    switch("c", "compile", Switch::Mode(Mode::Compile(Product::Object))),
    switch("dc", "device-c", Switch::Relocatable),
    value("rdc", "relocatable-device-code", Setting::Relocatable),
    switch("dw", "device-w", Switch::Mode(Mode::Compile(Product::Object))),
    switch("ptx", "ptx", Switch::Mode(Mode::Compile(Product::Ptx))),
    switch("cubin", "cubin", Switch::Module("cubin")),
    switch("fatbin", "fatbin", Switch::Module("fatbin")),
    switch("E", "preprocess", Switch::Mode(Mode::Compile(Product::Preprocessed))),
    switch("lib", "lib", Switch::Mode(Mode::Archive)),
    switch("dlink", "device-link", Switch::Mode(Mode::DeviceLink)),
    switch("shared", "shared", Switch::Shared),
    value("o", "output-file", Setting::Output),
    value("odir", "output-directory", Setting::OutputFolder),
    value("x", "x", Setting::Language),
    value("std", "std", Setting::Standard),
    value("O", "optimize", Setting::Optimisation),
    switch("g", "debug", Switch::Host("-g")),
    switch("pg", "profile", Switch::Host("-pg")),
    value("D", "define-macro", Setting::Preprocessor("-D")),
    value("U", "undefine-macro", Setting::Preprocessor("-U")),
    value("I", "include-path", Setting::Preprocessor("-I")),
    value("isystem", "system-include", Setting::Preprocessor("-isystem")),
    value("include", "pre-include", Setting::Preprocessor("-include")),
    value("l", "library", Setting::Library),
    value("L", "library-path", Setting::LibraryFolder),
    value("Xcompiler", "compiler-options", Setting::HostFlags),
    value("Xlinker", "linker-options", Setting::LinkerFlags),
    value("ccbin", "compiler-bindir", Setting::HostCompiler),
    value("optf", "options-file", Setting::OptionsFile),
    switch("forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Switch::ForwardUnknown),
    switch("forward-unknown-opts", "forward-unknown-opts", Switch::ForwardUnknown),
    switch("use_fast_math", "use_fast_math", Switch::FastMath),
    value("fmad", "fmad", Setting::Fusion),
    value("ftz", "ftz", Setting::FlushDenormals),
    value("default-stream", "default-stream", Setting::DefaultStream),
    switch("w", "disable-warnings", Switch::NoWarnings),
    value("Werror", "Werror", Setting::WarningsAsErrors),
    dependencies("M", "generate-dependencies", false, false),
    dependencies("MM", "generate-nonsystem-dependencies", false, true),
    dependencies("MD", "generate-dependencies-with-compile", true, false),
    dependencies("MMD", "generate-nonsystem-dependencies-with-compile", true, true),
    switch("MP", "generate-dependency-targets", Switch::PhonyTargets),
    value("MF", "dependency-output", Setting::DependencyFile),
    value("MT", "dependency-target-name", Setting::DependencyTarget),
    // Device code is always optimised PTX for sm_80, with line numbers and exact division.
    value("arch", "gpu-architecture", Setting::Ignored),
    value("code", "gpu-code", Setting::Ignored),
    value("gencode", "generate-code", Setting::Ignored),
    value("maxrregcount", "maxrregcount", Setting::Ignored),
    value("prec-div", "prec-div", Setting::Ignored),
    value("prec-sqrt", "prec-sqrt", Setting::Ignored),
    value("dopt", "dopt", Setting::Ignored),
    switch("G", "device-debug", Switch::Ignored),
    switch("lineinfo", "generate-line-info", Switch::Ignored),
    switch("src-in-ptx", "source-in-ptx", Switch::Ignored),
    switch("dlto", "dlink-time-opt", Switch::Ignored),
    switch("lto", "lto", Switch::Ignored),
    switch("gen-opt-lto", "gen-opt-lto", Switch::Ignored),
    value("Ofc", "Ofast-compile", Setting::Ignored),
    value("jtd", "jump-table-density", Setting::Ignored),
    switch("ewp", "extensible-whole-program", Switch::Ignored),
    switch("keep-device-functions", "keep-device-functions", Switch::Ignored),
    value("static-global-template-stub", "static-global-template-stub", Setting::Ignored),
    value("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Setting::Ignored),
    switch("restrict", "restrict", Switch::Ignored),
    switch("extra-device-vectorization", "extra-device-vectorization", Switch::Ignored),
    // clang always allows these.
    switch("extended-lambda", "extended-lambda", Switch::Ignored),
    switch("expt-extended-lambda", "expt-extended-lambda", Switch::Ignored),
    switch("expt-relaxed-constexpr", "expt-relaxed-constexpr", Switch::Ignored),
    // These steer tools and messages that only nvcc has.
    value("Xptxas", "ptxas-options", Setting::Ignored),
    value("Xnvlink", "nvlink-options", Setting::Ignored),
    value("Xfatbin", "fatbin-options", Setting::Ignored),
    value("Xcudafe", "cudafe-options", Setting::Ignored),
    value("Xcicc", "cicc-options", Setting::Ignored),
    value("compress-mode", "compress-mode", Setting::Ignored),
    value("opt-info", "optimization-info", Setting::Ignored),
    value("brief-diag", "brief-diagnostics", Setting::Ignored),
    value("ldir", "libdevice-directory", Setting::Ignored),
    value("target-dir", "target-directory", Setting::Ignored),
    switch("noprof", "dont-use-profile", Switch::Ignored),
    switch("objtemp", "objdir-as-tempdir", Switch::Ignored),
    switch("nodlink", "no-device-link", Switch::Ignored),
    switch("no-err-no", "no-display-error-number", Switch::Ignored),
    switch("Wdefault-stream-launch", "Wdefault-stream-launch", Switch::Ignored),
    switch("Wmissing-launch-bounds", "Wmissing-launch-bounds", Switch::Ignored),
    value("diag-suppress", "diag-suppress", Setting::Ignored),
    value("diag-warn", "diag-warn", Setting::Ignored),
    value("diag-error", "diag-error", Setting::Ignored),
    value("cudart", "cudart", Setting::Ignored),
    value("cudadevrt", "cudadevrt", Setting::Ignored),
    value("t", "threads", Setting::Ignored),
    value("split-compile", "split-compile", Setting::Ignored),
    value("keep-dir", "keep-dir", Setting::Ignored),
    value("machine", "machine", Setting::Ignored),
    switch("m64", "m64", Switch::Ignored),
    switch("keep", "keep", Switch::Ignored),
    switch("save-temps", "save-temps", Switch::Ignored),
    switch("res-usage", "resource-usage", Switch::Ignored),
    switch("err-no", "display-error-number", Switch::Ignored),
    switch("no-compress", "no-compress", Switch::Ignored),
    switch("allow-unsupported-compiler", "allow-unsupported-compiler", Switch::Ignored),
    switch("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Switch::Ignored),
    switch("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Switch::Ignored),
    switch("Wno-deprecated-declarations", "Wno-deprecated-declarations", Switch::Host("-Wno-deprecated-declarations")),
    switch("Wreorder", "Wreorder", Switch::Host("-Wreorder")),
    switch("Wext-lambda-captures-this", "Wext-lambda-captures-this", Switch::Ignored),
    refused("cuda", "cuda"),
    refused("optix-ir", "optix-ir"),
    refused("dryrun", "dryrun"),
    refused("m32", "m32"),
];

/// The text of `warploom cc --help`.
pub fn help() -> String {
    let section = |ignored: bool| -> String {
        let lines = FLAGS.iter().filter_map(|flag| {
            let (value, is_ignored) = match flag.effect {
                Effect::Switch(switch) => ("", matches!(switch, Switch::Ignored)),
                Effect::Value(setting) => (" VALUE", matches!(setting, Setting::Ignored)),
                Effect::Refused => return None,
            };
            (is_ignored == ignored).then(|| format!("  -{}, --{}{value}\n", flag.short, flag.long))
        });
        lines.collect()
    };
    format!(
        "Compile, with nvcc's arguments and defaults\n\nUsage: warploom cc [FLAGS] FILE...\n\n\
         Flags that mean what they mean to nvcc:\n{}\nFlags that are accepted and change nothing:\n{}",
        section(false),
        section(true),
    )
}
