//! Events as the program sees them.

use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{self as runtime, Error, Stage, Times};

use super::context::Context;
use super::handle::{Handle, object};
use super::queue::Queue;
use crate::error::{Result, code_of, require};

pub struct Event {
    handle: Handle<Event>,
    pub context: Arc<Context>,
    /// A user event has none.
    pub queue: Option<Arc<Queue>>,
    pub command_type: cl_command_type,
    profiled: bool,
    /// The command's first step, which starts it.
    first: runtime::Event,
    /// The command's last step, which ends it. Most commands have only one.
    pub last: runtime::Event,
}
object!(Event, CL_INVALID_EVENT);

impl Event {
    pub fn user(context: Arc<Context>) -> Arc<Self> {
        let last = context.open_user_event();
        let (handle, first) = (Handle::default(), last.clone());
        Arc::new(Self { handle, context, queue: None, command_type: CL_COMMAND_USER, profiled: false, first, last })
    }

    pub fn of_command(queue: &Arc<Queue>, command_type: cl_command_type, steps: [runtime::Event; 2]) -> Arc<Self> {
        let [first, last] = steps;
        let (context, profiled) = (queue.context.clone(), queue.has(CL_QUEUE_PROFILING_ENABLE));
        Arc::new(Self {
            handle: Handle::default(),
            context,
            queue: Some(queue.clone()),
            command_type,
            profiled,
            first,
            last,
        })
    }

    pub fn status(&self) -> cl_int {
        match self.last.outcome() {
            Some(Ok(())) => CL_COMPLETE,
            Some(Err(error)) => code_of(self.first.outcome().and_then(|first| first.err()).unwrap_or(error)),
            None if self.first.stage() == Stage::Submitted => CL_SUBMITTED,
            None => CL_RUNNING,
        }
    }

    /// The times of a completed command of a profiling queue.
    pub fn times(&self) -> Option<Times> {
        let known = self.profiled && self.status() == CL_COMPLETE;
        known.then(|| Times { ended: self.last.times().ended, ..self.first.times() })
    }

    /// Ends a user event, which can happen only once.
    pub fn end(&self, status: cl_int) -> Result {
        let outcome = if status == CL_COMPLETE { Ok(()) } else { Err(Error::Cancelled(status)) };
        require(self.last.end(outcome), CL_INVALID_OPERATION)
    }

    /// Calls `callback` with `trigger`, or with the event's error, once the status is `trigger` or past it.
    pub fn when(self: Arc<Self>, trigger: cl_int, callback: impl FnOnce(&Arc<Self>, cl_int) + Send + 'static) {
        let (step, stage) = match trigger {
            CL_SUBMITTED => (&self.first, Stage::Submitted),
            CL_RUNNING => (&self.first, Stage::Running),
            _ => (&self.last, Stage::Ended),
        };
        step.clone().when(stage, move |_| {
            let status = self.status();
            callback(&self, if status < 0 { status } else { trigger });
        });
    }

    /// Returns whether the event ended well.
    pub fn wait(&self) -> bool {
        let succeeded = self.last.wait().is_ok();
        if let (false, Some(queue)) = (succeeded, &self.queue) {
            // The program learns of the failure here, so the queue need not repeat it.
            let _ = queue.report_fault();
        }
        succeeded
    }
}
