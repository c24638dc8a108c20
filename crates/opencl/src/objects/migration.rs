//! Moves objects between a context's spaces, ahead of the commands that need them.
//!
//! What has to move is decided when a command's turn has come, since commands need not run in the order in which they
//! were enqueued. A command that is sure to find its bytes in place is spared that step.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use warploom_runtime::{self as runtime, Error, Event};

use super::context::Context;
use super::memory::Use;
use super::replicas::Replicas;

/// The moves for one command.
pub struct Migration {
    context: Arc<Context>,
    uses: Vec<Use>,
    outcome: runtime::Result<()>,
    /// Ends when this value is dropped, whether or not it has run.
    pub done: Event,
}

impl Migration {
    /// Gives none if the command with these `uses` needs no step of its own.
    pub fn plan(context: &Arc<Context>, uses: &[Use]) -> Option<Self> {
        movable(uses).next()?;
        let is_ready = |(used, replicas): (&Use, &Replicas)| {
            replicas.claims_to_come.load(Ordering::Acquire) == 0
                && replicas.is_ready(used.space, &used.bytes, used.access)
        };
        // Only by a user event can the program put a later command before this one.
        if !context.has_open_user_event() && movable(uses).all(is_ready) && claim(uses).is_ok() {
            return None;
        }
        for (_, replicas) in movable(uses) {
            replicas.claims_to_come.fetch_add(1, Ordering::AcqRel);
        }
        let outcome = Err(Error::DependencyFailed);
        Some(Self { context: context.clone(), uses: uses.to_vec(), outcome, done: Event::new() })
    }

    pub fn into_step(self) -> runtime::Command {
        runtime::Command::Host(Box::new(|| self.run()))
    }

    fn run(mut self) {
        self.outcome = claim(&self.uses);
        if let Err(error) = &self.outcome {
            self.context.complain(format_args!("a buffer or image could not be moved between devices: {error}"));
        }
    }
}

impl Drop for Migration {
    fn drop(&mut self) {
        for (_, replicas) in movable(&self.uses) {
            replicas.claims_to_come.fetch_sub(1, Ordering::AcqRel);
        }
        // The objects must be free to go by the time that the command ends.
        self.uses.clear();
        self.done.end(self.outcome.clone());
    }
}

fn movable(uses: &[Use]) -> impl Iterator<Item = (&Use, &Replicas)> {
    uses.iter().filter_map(|used| Some((used, used.memory.storage.replicas().filter(|_| !used.bytes.is_empty())?)))
}

fn claim(uses: &[Use]) -> runtime::Result<()> {
    movable(uses).try_for_each(|(used, replicas)| replicas.claim(used.space, &used.bytes, used.access))
}
