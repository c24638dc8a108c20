//! The words for each kind of finding in host code.

use warploom_report::check::Occurrence;
use warploom_report::{Finding, Kind, Label, counted};
use warploom_runtime::Address;
use warploom_runtime::calls::Failure;

use super::ledger::Life;
use super::stack::Trace;

fn at(trace: &Trace, kind: Kind, message: String, text: String, help: Option<&str>) -> Occurrence {
    let (at, help) = (Label { place: None, text }, help.map(str::to_owned));
    let finding =
        Finding { kind, kernel: None, message, at, other: None, allocation: None, notes: Vec::new(), help, count: 1 };
    Occurrence { finding, stack: Some(trace.stack()), history: Vec::new() }
}

/// `blamed` is the allocation that the cause's pointer leads to.
pub fn failed_call(
    trace: &Trace,
    Failure { call, status, kernel, cause }: Failure,
    blamed: Option<&Life>,
) -> Occurrence {
    let (kind, message) = match &kernel {
        Some(kernel) => (Kind::InvalidLaunch, format!("the launch of `{kernel}` fails with {status}")),
        None => (Kind::ApiError, format!("`{call}` fails with {status}")),
    };
    let (text, remedy) = match blamed {
        Some(Life { freed: Some(_), .. }) => {
            ("the memory has been freed before".into(), Some("free memory once, after its last use"))
        }
        _ => (cause.text, cause.remedy),
    };
    // A compiler's log has several lines.
    let mut lines = text.trim_end().splitn(2, '\n').map(str::to_owned);
    let mut occurrence = at(trace, kind, message, lines.next().unwrap_or_default(), remedy);
    occurrence.finding.notes.extend(lines);
    occurrence.finding.kernel = kernel;
    Occurrence { history: blamed.map(Life::history).unwrap_or_default(), ..occurrence }
}

pub fn host_access(trace: &Trace, address: Address, life: &Life) -> Occurrence {
    let text = format!("this touches byte {} of a device allocation", address - life.allocation.address);
    let help =
        "copy the data with `cudaMemcpy`, or allocate it with `cudaMallocManaged`; a GPU's host would crash here";
    let occurrence = at(trace, Kind::HostPointer, "host code uses a pointer to device memory".into(), text, Some(help));
    Occurrence { history: life.history(), ..occurrence }
}

/// Of allocations that were all made at `trace`.
pub fn leak(trace: &Trace, sizes: &[u64]) -> Occurrence {
    let largest = sizes.iter().copied().max().unwrap_or_default();
    let bound = if sizes.iter().all(|&size| size == largest) { "" } else { "up to " };
    let text = format!("{bound}{} allocated here", counted(largest, "byte"));
    let help = "free it after its last use, or suppress leaks with `kind=leak`";
    let mut occurrence = at(trace, Kind::Leak, "device memory is never freed".into(), text, Some(help));
    occurrence.finding.count = sizes.len() as u64;
    occurrence
}
