//! Runs a job for a GPU on the host: copies its operands there, and its results back.

use std::num::NonZero;
use std::ops::Range;

use warploom_cuda::library::CudaStream;
use warploom_numerics::Workers;
use warploom_runtime::{ALLOCATION_ALIGNMENT, Address, Area, Command, Copy3d, Pitched, Settings};

use super::{Addresses, Job, Operand, Source, refusal};
use crate::entry::Result;

/// Device memory with a copy on the host. Operands that overlap have one copy, and so still overlap.
struct Staged {
    range: Range<Address>,
    _memory: Vec<u64>,
    start: Address,
}

impl Staged {
    fn new(range: Range<Address>) -> Self {
        // The copy is aligned as the original is.
        let padding = range.start % 8;
        let mut memory = vec![0; (padding + range.end - range.start).div_ceil(8) as usize];
        Self { range, start: memory.as_mut_ptr() as Address + padding, _memory: memory }
    }
}

pub fn run(job: &Job, stream: &CudaStream) -> Result {
    let read_list = |list| {
        let mut items: Vec<Address> = vec![0; job.count];
        let bytes = size_of_val(&*items) as u64;
        copy(stream, [Copy3d::linear(items.as_mut_ptr() as Address, list, bytes)]).map(|()| items)
    };
    let on_device = job.addresses(stream.context, &read_list)?;
    let staged: Vec<_> = joined_ranges(job, &on_device).into_iter().map(Staged::new).collect();
    copy(stream, staged.iter().map(|it| Copy3d::linear(it.start, it.range.start, it.range.end - it.range.start)))?;

    let on_host = |address| {
        let holder = &staged[staged.partition_point(|staged| staged.range.end <= address)];
        holder.start + (address - holder.range.start)
    };
    let mut addresses = on_device.clone();
    for (_, items) in job.operands.iter().zip(&mut addresses).filter(|(operand, _)| is_staged(operand)) {
        items.iter_mut().for_each(|item| *item = on_host(*item));
    }
    // SAFETY: the copies hold all that the operands had on the device.
    unsafe { job.compute(&addresses, Workers { threads: threads(), spread: &spread }) };

    let results = items(job, &on_device).filter(|(operand, _)| operand.is_written).map(|(operand, address)| {
        let Area { place, extent, .. } = operand.area(address);
        Copy3d { to: place, from: Pitched { address: on_host(address), ..place }, extent }
    });
    copy(stream, results)
}

fn is_staged(operand: &Operand) -> bool {
    matches!(operand.source, Source::Device(..) | Source::Listed(_)) && !operand.is_empty()
}

fn items<'a>(job: &'a Job, addresses: &'a Addresses) -> impl Iterator<Item = (&'a Operand, Address)> {
    let operands = job.operands.iter().zip(addresses).filter(|(operand, _)| is_staged(operand));
    operands.flat_map(|(operand, items)| items.iter().map(move |&item| (operand, item)))
}

/// In order. None reaches from one allocation into the next.
fn joined_ranges(job: &Job, addresses: &Addresses) -> Vec<Range<Address>> {
    let mut ranges: Vec<_> = items(job, addresses).map(|(operand, item)| item..item + operand.span()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let joins = next.start < last.end || (next.start == last.end && next.start % ALLOCATION_ALIGNMENT != 0);
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
    ranges
}

/// Waits for the stream, and with that for the copies.
fn copy(stream: &CudaStream, copies: impl IntoIterator<Item = Copy3d>) -> Result {
    // SAFETY: each copy is between checked device memory and a buffer that outlives the wait.
    let submitted = copies.into_iter().try_for_each(|copy| unsafe { stream.queue.submit(Command::Copy(copy).into()) });
    stream.queue.synchronize().and(submitted).map_err(refusal)
}

fn threads() -> u32 {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get) as u32;
    Settings::from_environment().ok().and_then(|settings| settings.threads).unwrap_or_else(cores)
}

/// A GPU has no pool of host threads to lend.
fn spread(threads: u32, share: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, share));
        share();
    });
}
