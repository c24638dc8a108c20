//! Command queues, markers and barriers.

use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime as runtime;

use super::arguments::{In, Out, pairs};
use super::event::wait_list;
use super::info::{Answer, Info};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::device::{self, Device};
use crate::objects::handle::{self, Object};
use crate::objects::queue::{Command, Queue};

pub fn create(context: Arc<Context>, device: Arc<Device>, flags: cl_command_queue_properties) -> Result<Arc<Queue>> {
    device::position(&context.devices, &device)?;
    require(flags & !Queue::SUPPORTED_PROPERTIES == 0, CL_INVALID_VALUE)?;
    Queue::new(context, device, flags, Vec::new())
}

pub fn create_with_properties(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: In<cl_queue_properties>,
) -> Result<Arc<Queue>> {
    device::position(&context.devices, &device)?;
    let properties = properties.properties(CL_INVALID_VALUE)?;
    let (mut flags, mut has_size) = (0, false);
    for (name, value) in pairs(&properties) {
        match u32::try_from(name) {
            Ok(CL_QUEUE_PROPERTIES) => flags = value,
            Ok(CL_QUEUE_SIZE) => has_size = true,
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    if flags & CL_QUEUE_ON_DEVICE != 0 && flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
        // A well-formed request for a queue on the device.
        return Err(CL_INVALID_QUEUE_PROPERTIES);
    }
    require(flags & !Queue::SUPPORTED_PROPERTIES == 0 && !has_size, CL_INVALID_VALUE)?;
    Queue::new(context, device, flags, properties)
}

pub fn get_info(queue: Arc<Queue>, name: cl_command_queue_info) -> Result<Info> {
    Ok(match name {
        CL_QUEUE_CONTEXT => queue.context.info(),
        CL_QUEUE_DEVICE => queue.device.info(),
        CL_QUEUE_REFERENCE_COUNT => queue.handle().references().info(),
        CL_QUEUE_PROPERTIES => queue.properties().info(),
        CL_QUEUE_PROPERTIES_ARRAY => queue.property_list.info(),
        CL_QUEUE_DEVICE_DEFAULT => None::<&Arc<Queue>>.info(),
        // Only a queue on the device has a size.
        CL_QUEUE_SIZE => return Err(CL_INVALID_COMMAND_QUEUE),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn set_property(
    queue: Arc<Queue>,
    flags: cl_command_queue_properties,
    enable: bool,
    old_flags: Out<cl_command_queue_properties>,
) -> Result {
    require(flags & !Queue::SUPPORTED_PROPERTIES == 0, CL_INVALID_VALUE)?;
    let old = queue.properties();
    old_flags.set(old);
    queue.set_properties(if enable { old | flags } else { old & !flags })
}

/// Commands make progress without a flush.
pub fn flush(_: Arc<Queue>) -> Result {
    Ok(())
}

pub fn finish(queue: Arc<Queue>) -> Result {
    queue.finish()
}

/// Enqueues `command`, and gives the program its event if it asks.
pub fn enqueue(queue: &Arc<Queue>, command: Command, after: Vec<runtime::Event>, event: Out<cl_event>) -> Result {
    // SAFETY: the specification has the program keep a command's host memory valid until the command ends.
    let enqueued = unsafe { queue.enqueue(command, after, !event.is_null()) }?;
    event.fill(enqueued.map(handle::retain));
    Ok(())
}

pub fn marker(_: &Arc<Queue>) -> Result<Command> {
    Ok(Command::new(CL_COMMAND_MARKER, runtime::Command::Marker))
}

pub fn barrier(_: &Arc<Queue>) -> Result<Command> {
    Ok(Command::new(CL_COMMAND_BARRIER, runtime::Command::Barrier))
}

pub fn enqueue_plain_marker(queue: Arc<Queue>, event: Out<cl_event>) -> Result {
    require(!event.is_null(), CL_INVALID_VALUE)?;
    enqueue(&queue, marker(&queue)?, Vec::new(), event)
}

pub fn enqueue_plain_barrier(queue: Arc<Queue>) -> Result {
    enqueue(&queue, barrier(&queue)?, Vec::new(), Out::UNWANTED)
}

pub fn enqueue_wait_for_events(queue: Arc<Queue>, count: cl_uint, events: In<cl_event>) -> Result {
    events.required(count)?;
    let named_alone = |code| if code == CL_INVALID_EVENT_WAIT_LIST { CL_INVALID_EVENT } else { code };
    enqueue(&queue, barrier(&queue)?, wait_list(&queue, count, events).map_err(named_alone)?, Out::UNWANTED)
}
