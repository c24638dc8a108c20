//! One launch on both devices.

use std::sync::atomic::Ordering;

use warploom_report::diff::{Caveat, Difference, Record, Symptom};
use warploom_runtime::{Command, Error, FaultKind, Launch, Result, Stream};

use crate::compare;
use crate::device::Pair;
use crate::module::{CpuSide, PairedKernel};
use crate::snapshot::Snapshot;
use crate::stream::complete;

/// What earlier launches leave behind.
#[derive(Default)]
pub struct History {
    launches: u64,
    /// Memory may hold pointers into the GPU's own heap.
    has_used_heap: bool,
}

/// Why a launch has no verdict.
type Excuse = String;

/// Leaves the GPU's results in memory, and gives its outcome.
///
/// # Safety
/// `history` is the pair's, whose turn the caller holds, and the launch's memory is valid.
pub unsafe fn run(pair: &Pair, history: &mut History, gpu: &dyn Stream, launch: &Launch) -> Result<()> {
    let kernel = PairedKernel::of(launch)?;
    history.launches += 1;
    history.has_used_heap |= kernel.cpu.as_ref().is_ok_and(|cpu| cpu.uses_heap);
    // The CPU goes first: a GPU's fault takes all its memory along.
    // SAFETY: the caller's promises.
    let (rehearsal, outcome) = unsafe {
        let rehearsal = kernel.is_wanted(&pair.options).then(|| Rehearsal::run(pair, gpu, kernel, launch));
        (rehearsal, complete(gpu, Command::Launch(Launch { kernel: kernel.gpu.clone(), ..launch.clone() })))
    };
    let Some(rehearsal) = rehearsal else { return outcome };
    // SAFETY: as above.
    let verdict = rehearsal.and_then(|it| Ok((unsafe { it.judge(pair, history, gpu, launch, &outcome) }?, it.cpu)));
    let name = kernel.name.clone();
    (pair.sink)(match verdict {
        Err(reason) => Record::Skipped { kernel: name, reason },
        Ok((None, _)) => Record::Agreed { kernel: name },
        Ok((Some(symptom), cpu)) => {
            kernel.has_differed.store(true, Ordering::Relaxed);
            Record::Differed(Difference { launch: history.launches, kernel: name, symptom, caveats: caveats(cpu) })
        }
    });
    outcome
}

/// The CPU's run, already undone.
struct Rehearsal<'a> {
    cpu: &'a CpuSide,
    snapshot: Snapshot,
    outcome: Result<()>,
}

impl<'a> Rehearsal<'a> {
    /// # Safety
    /// As for [`run`].
    unsafe fn run(pair: &Pair, gpu: &dyn Stream, kernel: &'a PairedKernel, launch: &Launch) -> Result<Self, Excuse> {
        let cpu = kernel.cpu.as_ref().map_err(cannot_run)?;
        if cpu.uses_heap {
            return Err("it uses `malloc` or `new`, and each device has a heap of its own".into());
        }
        if launch.dynamic_shared_bytes > cpu.kernel.dynamic_shared_limit() {
            cpu.kernel.set_dynamic_shared_limit(launch.dynamic_shared_bytes).map_err(|error| cannot_run(&error))?;
        }
        let mut on_cpu = Launch { kernel: cpu.kernel.clone(), ..launch.clone() };
        // SAFETY: the caller's promises.
        unsafe {
            let mut snapshot = Snapshot::take(pair, gpu, launch).map_err(|error| error.to_string())?;
            snapshot.prepare(&mut on_cpu.parameters);
            let outcome = complete(&*pair.rehearsals, Command::Launch(on_cpu));
            snapshot.undo();
            Ok(Self { cpu, snapshot, outcome })
        }
    }

    /// # Safety
    /// As for [`run`].
    unsafe fn judge(
        &self,
        pair: &Pair,
        history: &History,
        gpu: &dyn Stream,
        launch: &Launch,
        on_gpu: &Result<()>,
    ) -> Result<Option<Symptom>, Excuse> {
        match (&self.outcome, on_gpu) {
            (Ok(()), Ok(())) => {
                // SAFETY: the caller's promises.
                let compared =
                    unsafe { compare::results(&self.snapshot, gpu, launch, &self.cpu.stores, &pair.options) };
                compared.map_err(|error| error.to_string())
            }
            (Err(Error::Fault(_)), Ok(())) if history.has_used_heap || self.cpu.has_function_pointers => {
                Err("it failed on the CPU, which cannot follow pointers to the GPU's heap or functions".into())
            }
            (Err(Error::Fault(fault)), Ok(())) if fault.kind == FaultKind::Timeout => {
                Err("it ran past the timeout on the CPU".into())
            }
            (Err(Error::Fault(fault)), Ok(())) => Ok(Some(Symptom::FaultOnCpu(fault.cause.clone()))),
            (Ok(()), Err(Error::Fault(fault))) => Ok(Some(Symptom::FaultOnGpu(fault.cause.clone()))),
            (Err(Error::Fault(_)), Err(_)) => Err("it failed on both devices".into()),
            (Err(error), _) => Err(cannot_run(error)),
            (_, Err(error)) => Err(format!("the GPU cannot run it: {error}")),
        }
    }
}

fn cannot_run(error: &Error) -> Excuse {
    format!("the CPU cannot run it: {error}")
}

fn caveats(cpu: &CpuSide) -> Vec<Caveat> {
    let all = [
        (cpu.has_atomics, Caveat::Atomics),
        (cpu.reads_clock, Caveat::Clock),
        (cpu.has_function_pointers, Caveat::FunctionPointers),
    ];
    all.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect()
}
