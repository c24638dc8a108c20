//! Compares the two engines on a range of seeds.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, io, panic};

use clap::Parser;
use warploom_kernelgen::{Case, Failure, Script, Verdict, branching_cuda_source, compare, reduce};
use warploom_simd::Target;

/// Runs generated kernels in the interpreter and as compiled code, and reports those that differ.
#[derive(Parser)]
struct Arguments {
    /// One seed, or FIRST..END
    #[arg(value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// Statements in each kernel
    #[arg(long, default_value_t = 12)]
    size: usize,
    /// sse2, avx2 or avx512 [default: each seed picks one]
    #[arg(long, value_parser = parse_target)]
    target: Option<Target>,
    /// Only list the failures, without reducing them
    #[arg(long)]
    list: bool,
    /// Keep the IR and the LLVM IR of each reduced kernel in this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Test nothing, and print each kernel with its LLVM IR
    #[arg(long)]
    print: bool,
    /// Test nothing, and write a CUDA program with --size branching statements, for measuring compile time
    #[arg(long, value_name = "FILE")]
    cuda: Option<PathBuf>,
}

fn parse_seeds(text: &str) -> Result<Range<u64>, std::num::ParseIntError> {
    match text.split_once("..") {
        Some((first, end)) => Ok(first.parse()?..end.parse()?),
        None => text.parse().map(|seed: u64| seed..seed.saturating_add(1)),
    }
}

fn parse_target(text: &str) -> Result<Target, &'static str> {
    let mut targets = Target::ALL.into_iter();
    targets.find(|target| format!("{target:?}").eq_ignore_ascii_case(text)).ok_or("there is no such target")
}

fn main() -> io::Result<ExitCode> {
    let arguments = Arguments::parse();
    if let Some(path) = &arguments.cuda {
        fs::write(path, branching_cuda_source(arguments.seeds.start, arguments.size))?;
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.print {
        for case in arguments.seeds.map(|seed| Script::generate(seed, arguments.size, arguments.target).to_case()) {
            println!("{case}\n{}", llvm_ir(&case));
        }
        return Ok(ExitCode::SUCCESS);
    }
    let (mut same, mut failed, mut refused) = (0, 0, BTreeMap::<String, u32>::new());
    for seed in arguments.seeds.clone() {
        let script = Script::generate(seed, arguments.size, arguments.target);
        match compare(&script.to_case()) {
            Ok(Verdict::Same) => same += 1,
            Ok(Verdict::Refused(reason)) => *refused.entry(reason).or_default() += 1,
            Err(failure) => {
                failed += 1;
                println!("seed {seed}: {}", failure.to_string().lines().next().unwrap_or_default());
                if !arguments.list {
                    show_reduced(&arguments, seed, script, &failure)?;
                }
            }
        }
    }
    refused.iter().for_each(|(reason, count)| println!("{count} refused because {reason}"));
    println!("{same} same, {} refused, {failed} failed", refused.values().sum::<u32>());
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn show_reduced(arguments: &Arguments, seed: u64, script: Script, failure: &Failure) -> io::Result<()> {
    // The first panic has been shown, and reducing would repeat it many times.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let fails =
        |script: &Script| compare(&script.to_case()).is_err_and(|other| discriminant(&other) == discriminant(failure));
    let case = reduce(script, fails).to_case();
    panic::set_hook(hook);

    let outcome = compare(&case);
    outcome.iter().for_each(|_| println!("; the failure comes and goes"));
    outcome.as_ref().err().inspect(|failure| println!("; {failure}"));
    println!("{case}");
    if let Some(folder) = &arguments.keep {
        fs::create_dir_all(folder)?;
        fs::write(folder.join(format!("{seed}.ir")), case.to_string())?;
        if !matches!(outcome, Err(Failure::Panicked(_) | Failure::Invalid(_))) {
            fs::write(folder.join(format!("{seed}.ll")), llvm_ir(&case))?;
        }
    }
    Ok(())
}

fn llvm_ir(case: &Case) -> String {
    match warploom_simd::compile(&case.module, &case.module.kernels[0], &case.options) {
        Ok(compiled) => format!("; gang width {}\n{}", compiled.info.gang_width, compiled.llvm_ir),
        Err(unsupported) => format!("; refused because {unsupported}"),
    }
}
