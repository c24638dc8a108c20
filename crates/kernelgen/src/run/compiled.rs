//! Loads the vectoriser's code and runs it in a child process, where a crash or a hang does no harm.

use std::error::Error;
use std::io;

use libloading::Library;
use warploom_simd::abi::{self, Context, Entry, ServiceCall, Status};
use warploom_simd::{Compiled, Target};
use warploom_toolchain::Toolchain;

use super::Failure;
use super::memory::{Guarded, Memory};
use crate::{Buffer, Case};

const TIMEOUT_SECONDS: u32 = 10;

pub struct Loaded {
    entry: Entry,
    scratch_bytes: usize,
    yields: bool,
    _library: Library,
}

pub fn run(case: &Case, &Loaded { entry, scratch_bytes, yields, .. }: &Loaded, memory: &Memory) -> Result<(), Failure> {
    let shared_bytes = case.module.shared_layout(&case.module.kernels[0]).dynamic_offset + case.dynamic_shared_bytes;
    let shared = with_slack(shared_bytes as usize, case.block[0].is_multiple_of(2))?;
    let scratch = with_slack(scratch_bytes, true)?;
    let params = Guarded::new(&Buffer::holding(memory.params.clone(), false))?;
    let context = Context {
        params: params.start,
        variables: memory.variables.as_ptr(),
        constants_start: 0,
        constants_bytes: 0,
        shared: shared.start.wrapping_add(abi::SLACK_BYTES),
        scratch: scratch.start.wrapping_add(abi::SLACK_BYTES),
        grid: case.grid,
        block: case.block,
        dynamic_shared_bytes: case.dynamic_shared_bytes,
        environment: Default::default(),
        service: refuse_service,
        clock: warploom_interp::services::clock,
        soft: abi::soft,
        user: std::ptr::null_mut(),
    };
    let blocks = u64::from(case.grid.iter().product::<u32>());
    // At least two calls, so that one of them starts in the middle of the grid.
    let most = if yields { 1 } else { blocks.div_ceil(2) };
    let call = |first: u64| {
        let mut counts = std::iter::once(most.min(blocks - first)).chain(std::iter::repeat(abi::RESUME));
        // SAFETY: the context is as the ABI asks, and whatever the code breaks is the child's own.
        let ended = |count| match unsafe { entry(&context, first, count) } {
            Status::Yielded | Status::Stuck => None,
            status => Some(status as i32),
        };
        counts.find_map(ended)
    };
    let status = in_child(|| (0..blocks).step_by(most as usize).filter_map(call).sum())?;
    match (libc::WIFEXITED(status), libc::WEXITSTATUS(status), libc::WTERMSIG(status)) {
        (true, 0, _) => Ok(()),
        (true, ..) => Err(Failure::Trapped),
        (false, _, libc::SIGALRM) => Err(Failure::Hung),
        (false, _, signal) => Err(Failure::Crashed { signal }),
    }
}

/// The code for a target that this CPU lacks is portable but for one attribute. Built for this CPU, it tests all of the
/// vectoriser's choices for that target.
fn for_this_cpu(llvm_ir: &str, target: Target) -> String {
    let attribute = |target| match target {
        Target::Sse2 => r#""target-cpu"="x86-64""#,
        Target::Avx2 => r#""target-cpu"="x86-64-v3""#,
        Target::Avx512 => r#""target-cpu"="x86-64-v4""#,
    };
    llvm_ir.replace(attribute(target), attribute(target.min(Target::host())))
}

pub fn load(compiled: &Compiled, target: Target) -> Result<Loaded, Box<dyn Error>> {
    let (toolchain, folder) = (Toolchain::get()?, tempfile::tempdir()?);
    let (object, library) = (folder.path().join("kernel.o"), folder.path().join("kernel.so"));
    std::fs::write(&object, toolchain.native_object(&for_this_cpu(&compiled.llvm_ir, target), compiled.clang_flags)?)?;
    toolchain.clang.command().arg("-shared").arg(&object).args(["-lm", "-o"]).arg(&library).run()?;
    // SAFETY: the library has no initialisers.
    let library = unsafe { Library::new(&library) }?;
    // SAFETY: the vectoriser gives its entry this name and type.
    let entry = *unsafe { library.get::<Entry>(abi::ENTRY_SYMBOL) }?;
    let (scratch_bytes, yields) = (compiled.info.scratch_bytes as usize, compiled.info.yields);
    Ok(Loaded { entry, scratch_bytes, yields, _library: library })
}

/// Memory full of junk, with no more around it than the ABI grants.
fn with_slack(bytes: usize, ends_at_guard: bool) -> io::Result<Guarded> {
    Guarded::new(&Buffer::holding(
        vec![0xcd; bytes.next_multiple_of(abi::MEMORY_ALIGN) + 2 * abi::SLACK_BYTES],
        ends_at_guard,
    ))
}

extern "C" fn refuse_service(_: *const Context, _: *mut ServiceCall) -> bool {
    false
}

/// Returns the child's wait status.
fn in_child(work: impl FnOnce() -> i32) -> io::Result<i32> {
    let mut status = 0;
    // SAFETY: the child takes no lock that another thread might have held, and ends without running destructors.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::alarm(TIMEOUT_SECONDS);
            libc::_exit(work());
        }
        if child < 0 || libc::waitpid(child, &mut status, 0) < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(status)
}
