//! Command queues, on the runtime's streams.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::{
    self as runtime, Copy3d, Error, LaunchLimits, OutOfOrderStream, Stream, StreamKind, Submission,
};

use super::context::Context;
use super::device::Device;
use super::event::Event;
use super::handle::{Handle, object};
use super::memory::Use;
use super::migration::Migration;
use super::space::Space;
use crate::error::{Result, code_of, require};

/// A checked command, ready to be enqueued.
pub struct Command {
    kind: cl_command_type,
    /// A step that comes before `step`, for the rare command that has two.
    prelude: Option<runtime::Command>,
    step: runtime::Command,
    uses: Vec<Use>,
    blocking: bool,
}

impl Command {
    pub fn new(kind: cl_command_type, step: runtime::Command) -> Self {
        Self { kind, prelude: None, step, uses: Vec::new(), blocking: false }
    }

    pub fn copy(kind: cl_command_type, copy: Copy3d) -> Self {
        Self::new(kind, runtime::Command::Copy(copy))
    }

    pub fn host(kind: cl_command_type, function: impl FnOnce() + Send + 'static) -> Self {
        Self::new(kind, runtime::Command::Host(Box::new(function)))
    }

    /// A command with nothing to do. Unlike a marker, it waits for no more than any other command.
    pub fn empty(kind: cl_command_type) -> Self {
        Self::copy(kind, Copy3d::linear(0, 0, 0))
    }

    pub fn preceded_by(self, prelude: Option<runtime::Command>) -> Self {
        Self { prelude, ..self }
    }

    /// Makes these bytes current before the command starts, and keeps their objects alive until it has ended.
    pub fn using(self, uses: impl Into<Vec<Use>>) -> Self {
        Self { uses: uses.into(), ..self }
    }

    pub fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }
}

pub struct Queue {
    handle: Handle<Queue>,
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    /// The list given to `clCreateCommandQueueWithProperties`.
    pub property_list: Vec<cl_queue_properties>,
    properties: AtomicU64,
    in_order: Arc<dyn Stream>,
    /// Feeds `in_order`.
    out_of_order: OutOfOrderStream,
    faults: Mutex<Faults>,
}
object!(Queue, CL_INVALID_COMMAND_QUEUE);

/// Watches launches, so that a program that keeps no events still learns of a fault.
#[derive(Default)]
struct Faults {
    launches: VecDeque<runtime::Event>,
    unreported: bool,
}

impl Faults {
    fn collect(&mut self) {
        while let Some(launch) = self.launches.pop_front_if(|launch| launch.has_ended()) {
            self.unreported |= launch.failure().is_some_and(|error| error != Error::DependencyFailed);
        }
    }
}

impl Queue {
    pub const SUPPORTED_PROPERTIES: cl_command_queue_properties =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    pub fn new(
        context: Arc<Context>,
        device: Arc<Device>,
        properties: cl_command_queue_properties,
        property_list: Vec<cl_queue_properties>,
    ) -> Result<Arc<Self>> {
        let in_order = device
            .backend
            .create_stream(StreamKind::Isolated)
            .map_err(|error| context.refuse("no queue was made", error))?;
        let limits = LaunchLimits {
            grid: [u32::MAX; 3],
            block: device.max_work_item_sizes().map(|side| side as u32),
            ..device.info().limits
        };
        let out_of_order = OutOfOrderStream::new(in_order.clone(), limits);
        let (handle, faults, properties) = (Handle::default(), Mutex::default(), properties.into());
        Ok(Arc::new(Self { handle, context, device, property_list, properties, in_order, out_of_order, faults }))
    }

    /// Where this queue's commands find their objects.
    pub fn space(&self) -> &Space {
        self.context.space_of(&self.device)
    }

    pub fn properties(&self) -> cl_command_queue_properties {
        self.properties.load(Ordering::Relaxed)
    }

    /// A change of the queue's order first waits for its commands.
    pub fn set_properties(&self, properties: cl_command_queue_properties) -> Result {
        if (properties ^ self.properties()) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            self.finish()?;
        }
        self.properties.store(properties, Ordering::Relaxed);
        Ok(())
    }

    pub fn has(&self, property: cl_command_queue_properties) -> bool {
        self.properties() & property != 0
    }

    fn stream(&self) -> &dyn Stream {
        if self.has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) { &self.out_of_order } else { &*self.in_order }
    }

    /// Gives the command's event if `wants_event`.
    ///
    /// # Safety
    /// The host memory that the command uses stays valid until it has ended.
    pub unsafe fn enqueue(
        self: &Arc<Self>,
        command: Command,
        mut after: Vec<runtime::Event>,
        wants_event: bool,
    ) -> Result<Option<Arc<Event>>> {
        let Command { kind, prelude, step, uses, blocking } = command;
        let submit = |step: runtime::Command, after, uses: Vec<Use>| {
            let is_launch = matches!(step, runtime::Command::Launch(_));
            let event = runtime::Event::new();
            let keep_alive = (!uses.is_empty()).then(|| Box::new(uses) as Box<dyn Send>);
            let (is_timed, is_awaited) = (wants_event && self.has(CL_QUEUE_PROFILING_ENABLE), blocking);
            let submission =
                Submission { after, event: Some(event.clone()), keep_alive, is_timed, is_awaited, ..step.into() };
            // SAFETY: `keep_alive` holds the memory objects, and the caller answers for host memory.
            unsafe { self.stream().submit(submission) }
                .map_err(|error| self.context.refuse("a command was refused", error))?;
            if is_launch {
                self.watch(event.clone());
            }
            Result::Ok(event)
        };
        let mut moved = None;
        if let Some(migration) = Migration::plan(&self.context, &uses) {
            self.watch(migration.done.clone());
            let earlier = mem::replace(&mut after, vec![migration.done.clone()]);
            let step = submit(migration.into_step(), earlier, Vec::new())?;
            // The times of any other command are those of its own work.
            moved = (kind == CL_COMMAND_MIGRATE_MEM_OBJECTS).then_some(step);
        }
        let first = prelude.map(|prelude| submit(prelude, mem::take(&mut after), uses.clone())).transpose()?;
        after.extend(first.clone());
        let last = submit(step, after, uses)?;
        if blocking {
            let outcome = last.wait().map_err(code_of);
            outcome.and(self.report_fault())?;
        }
        Ok(wants_event.then(|| Event::of_command(self, kind, [moved.or(first).unwrap_or_else(|| last.clone()), last])))
    }

    fn watch(&self, launch: runtime::Event) {
        let mut faults = self.faults.lock();
        faults.collect();
        faults.launches.push_back(launch);
    }

    pub fn finish(&self) -> Result {
        self.stream().synchronize().map_err(code_of)?;
        self.report_fault()
    }

    /// Fails once after a kernel of this queue has faulted.
    pub fn report_fault(&self) -> Result {
        let mut faults = self.faults.lock();
        faults.collect();
        require(!mem::take(&mut faults.unreported), CL_OUT_OF_RESOURCES)
    }
}
