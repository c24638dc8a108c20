//! The tool that `warploom check` or `warploom profile` wants in this process.

use std::sync::Arc;

use warploom_report::channel::{Channel, Request};
use warploom_runtime::rank::Rank;
use warploom_tools::{Checker, Profiler, Tool, check_process, finish_process, finish_profile};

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

pub fn requested() -> Option<Arc<dyn Tool>> {
    let channel = Channel::get()?;
    Some(match &channel.request {
        Request::Check(selection) => check_process(channel, selection.clone(), |sink| Checker::new(sink)),
        Request::Profile(options) => Arc::new(Profiler::new(options.clone(), channel)),
    })
}
