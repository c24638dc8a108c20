//! Events, their callbacks and their profiling times.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime as runtime;

use super::arguments::{In, UserData, objects};
use super::info::{Answer, Info};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::event::Event;
use crate::objects::handle::{self, Object};
use crate::objects::queue::Queue;

type EventCallback = unsafe extern "C" fn(cl_event, cl_int, *mut c_void);

/// The events that a command of `queue` waits for.
pub fn wait_list(queue: &Queue, count: cl_uint, events: In<cl_event>) -> Result<Vec<runtime::Event>> {
    let events = events.optional(count).and_then(objects::<Event>).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
    events.iter().map(|event| queue.context.require_same(&event.context).map(|()| event.last.clone())).collect()
}

pub fn create_user_event(context: Arc<Context>) -> Result<Arc<Event>> {
    Ok(Event::user(context))
}

pub fn set_user_status(event: Arc<Event>, status: cl_int) -> Result {
    require(event.queue.is_none(), CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    event.end(status)
}

pub fn wait(count: cl_uint, events: In<cl_event>) -> Result {
    let events = objects::<Event>(events.required(count)?)?;
    events.iter().try_for_each(|event| event.context.require_same(&events[0].context))?;
    let failures = events.iter().filter(|event| !event.wait()).count();
    require(failures == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

pub fn set_callback(event: Arc<Event>, trigger: cl_int, callback: Option<EventCallback>, data: UserData) -> Result {
    let callback = callback.ok_or(CL_INVALID_VALUE)?;
    require(matches!(trigger, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    // SAFETY: the program gave this callback with this data.
    event.when(trigger, move |event, status| unsafe { callback(handle::expose(event), status, data.get()) });
    Ok(())
}

pub fn get_info(event: Arc<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => event.queue.as_ref().info(),
        CL_EVENT_CONTEXT => event.context.info(),
        CL_EVENT_COMMAND_TYPE => event.command_type.info(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => event.status().info(),
        CL_EVENT_REFERENCE_COUNT => event.handle().references().info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_profiling_info(event: Arc<Event>, name: cl_profiling_info) -> Result<Info> {
    let times = event.times().ok_or(CL_PROFILING_INFO_NOT_AVAILABLE);
    Ok(match name {
        CL_PROFILING_COMMAND_QUEUED | CL_PROFILING_COMMAND_SUBMIT => times?.submitted.info(),
        CL_PROFILING_COMMAND_START => times?.started.info(),
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => times?.ended.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}
