//! The tool that `warploom check`, `profile` or `diff` wants in this process.

use std::sync::Arc;

use warploom_report::channel::{Channel, Request};
use warploom_report::diff;
use warploom_runtime::rank::Rank;
use warploom_runtime::{Result, Settings};
use warploom_tools::{Checker, Profiler, Tool, check_process, finish_process, finish_profile};

use crate::Devices;

/// A rank shows up in the channel even if it never uses a device, so that the command can name those that it misses.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn join() {
        _ = std::panic::catch_unwind(|| Rank::of_this_process().and_then(|_| Channel::get()));
    }
    join
};

/// Runs after the exit handlers and destructors of the program, which may still free memory.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn finish() {
        _ = std::panic::catch_unwind(finish_process);
        _ = std::panic::catch_unwind(finish_profile);
    }
    finish
};

/// The devices under the tool, if there is one. It has its way whatever a script has set since the command started.
pub fn devices(settings: &Settings) -> Option<Result<Devices>> {
    let channel = Channel::get()?;
    let tool: Arc<dyn Tool> = match &channel.request {
        Request::Check(selection) => check_process(channel, selection.clone(), |sink| Checker::new(sink)),
        Request::Profile(options) => Arc::new(Profiler::new(options.clone(), channel)),
        Request::Diff(options) => return Some(paired(settings, options, channel)),
    };
    Some(warploom_cpu::devices_under(settings, Some(tool)))
}

/// Only the first GPU: a pair could not undo what its kernels write to another pair's managed or pinned memory.
fn paired(settings: &Settings, options: &diff::Options, channel: &'static Channel) -> Result<Devices> {
    let gpus = crate::gpus(settings)?;
    let cpus = warploom_cpu::devices(&Settings { cpu_devices: 1, is_quiet: true, ..settings.clone() })?;
    let pair = |(cpu, gpu)| warploom_diff::device(cpu, gpu, options.clone(), |record| channel.send(&record));
    cpus.into_iter().zip(gpus).map(pair).collect()
}
