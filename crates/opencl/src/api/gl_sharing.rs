//! `cl_khr_gl_sharing`.

use std::ptr;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::calls::{self, Cause};

use super::arguments::{In, Out, objects, pairs};
use super::info::{Answer, Info};
use super::memory::KERNEL_ACCESS;
use super::{buffer, context, device, image};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::gl_twin::{GlTwin, Handover};
use crate::objects::memory::Memory;
use crate::objects::queue::{Command, Queue};
use crate::objects::replicas::Access;
use crate::opengl::{Contents, Handles, JoinError, Object, ShareGroup, System, Target};

pub const PROPERTIES: [cl_context_properties; 5] =
    [CL_GL_CONTEXT_KHR, CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR, CL_WGL_HDC_KHR, CL_CGL_SHAREGROUP_KHR];

/// Joins the OpenGL context that a context's properties name, if they name one.
pub fn share_group(properties: &[cl_context_properties]) -> Result<Option<ShareGroup>> {
    let value = |wanted| pairs(properties).find(|&(name, _)| name == wanted).map_or(0, |(_, value)| value as usize);
    let (context, system, display) = match PROPERTIES.map(value) {
        [0, _, _, 0, 0] => return Ok(None),
        [_, 0, 0, 0, 0] => return Err(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR),
        [context, display, 0, 0, 0] => (context, System::Egl, display),
        [context, 0, display, 0, 0] => (context, System::Glx, display),
        _ => return Err(CL_INVALID_OPERATION),
    };
    // SAFETY: the program gives an open display, and the thread that draws on it is in this call.
    unsafe { ShareGroup::join(Handles { system, display, context }) }.map(Some).map_err(|error| {
        calls::explain(|| Cause::new(error.to_string()));
        if let JoinError::NoSuchContext = error {
            return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
        }
        warploom_runtime::report(format_args!("cannot share with OpenGL: {error}"));
        CL_INVALID_OPERATION
    })
}

/// Objects are copied, so every device can share with every context.
pub fn get_context_info(properties: In<cl_context_properties>, name: cl_gl_context_info) -> Result<Info> {
    let properties = context::checked_properties(properties).map_err(|code| match code {
        CL_INVALID_PROPERTY => CL_INVALID_VALUE,
        other => other,
    })?;
    share_group(&properties)?.ok_or(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR)?;
    match name {
        CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR => Ok(device::of_type(CL_DEVICE_TYPE_DEFAULT)?.info()),
        CL_DEVICES_FOR_GL_CONTEXT_KHR => Ok(device::of_type(CL_DEVICE_TYPE_ALL)?.info()),
        _ => Err(CL_INVALID_VALUE),
    }
}

fn group_of(context: &Context) -> Result<&ShareGroup> {
    context.opengl.as_ref().ok_or(CL_INVALID_CONTEXT)
}

fn twin_of(memory: &Memory) -> Result<&GlTwin> {
    memory.gl_twin.get().ok_or(CL_INVALID_GL_OBJECT)
}

pub fn from_buffer(context: Arc<Context>, flags: cl_mem_flags, name: cl_GLuint) -> Result<Arc<Memory>> {
    create(context, flags, Object::Buffer(name))
}

pub fn from_renderbuffer(context: Arc<Context>, flags: cl_mem_flags, name: cl_GLuint) -> Result<Arc<Memory>> {
    create(context, flags, Object::Renderbuffer(name))
}

pub fn from_texture(
    context: Arc<Context>,
    flags: cl_mem_flags,
    target: cl_GLenum,
    level: cl_GLint,
    name: cl_GLuint,
) -> Result<Arc<Memory>> {
    create(context, flags, Object::Texture { name, target: Target::of(target).ok_or(CL_INVALID_VALUE)?, level })
}

fn create(context: Arc<Context>, flags: cl_mem_flags, object: Object) -> Result<Arc<Memory>> {
    let group = group_of(&context)?;
    require(flags & !KERNEL_ACCESS == 0, CL_INVALID_VALUE)?;
    group.finish_callers_commands();
    let contents = group.run(move |gl| gl.describe(object))?;
    let memory = match contents {
        Contents::Bytes(size) => buffer::create(context, flags, size, ptr::null_mut()),
        Contents::Texels(size, format) => {
            let format = cl_image_format { image_channel_order: format.order, image_channel_data_type: format.channel };
            let description = image_description(object, size.map(|side| side as usize));
            // SAFETY: both values outlive the call.
            unsafe { image::create(context, flags, In::new(&format), In::new(&description), ptr::null_mut()) }
        }
    }?;
    memory.gl_twin.get_or_init(|| GlTwin::new(object, contents));
    Ok(memory)
}

fn image_description(object: Object, [image_width, image_height, image_depth]: [usize; 3]) -> cl_image_desc {
    let image_type =
        if let Object::Texture { target, .. } = object { target.image_type } else { CL_MEM_OBJECT_IMAGE2D };
    cl_image_desc {
        image_type,
        image_width,
        image_height,
        image_depth,
        image_array_size: if image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY { image_height } else { image_depth },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    }
}

/// Many programs leave out the `glFinish` before this, since other drivers do not need it.
pub fn acquire(queue: &Arc<Queue>, count: cl_uint, list: In<cl_mem>) -> Result<Command> {
    group_of(&queue.context)?.finish_callers_commands();
    hand_over(queue, list.optional(count)?, Handover::Acquire)
}

/// Likewise for the `clFinish` after this: a thread that draws waits here, unless it may yet have to set an event.
pub fn release(queue: &Arc<Queue>, count: cl_uint, list: In<cl_mem>) -> Result<Command> {
    let waits = group_of(&queue.context)?.is_caller_drawing() && !queue.context.has_open_user_event();
    Ok(hand_over(queue, list.optional(count)?, Handover::Release)?.blocking(waits))
}

fn hand_over(queue: &Arc<Queue>, list: &[cl_mem], handover: Handover) -> Result<Command> {
    let (context, list) = (queue.context.clone(), objects::<Memory>(list)?);
    list.iter().try_for_each(|memory| context.require_same(&memory.context).and(twin_of(memory).map(drop)))?;
    let access = if handover == Handover::Acquire { Access::Overwrite } else { Access::Read };
    let opened = list.into_iter().map(|memory| memory.whole().open(queue.space(), access));
    let mut opened = opened.collect::<Result<Vec<_>>>()?;
    opened.retain(|(_, used)| twin_of(&used.memory).is_ok_and(|twin| twin.hand_over(handover)));
    let uses = Vec::from_iter(opened.iter().map(|(_, used)| used.clone()));
    let copy_all = move || {
        for (place, used) in opened {
            let (space, size) = (&context.spaces[used.space], used.memory.storage.size);
            // SAFETY: the command has declared these bytes, and the program orders its other uses of them.
            let copy = |twin: &GlTwin| unsafe { twin.copy(group_of(&context)?, handover, space, place.address, size) };
            match twin_of(&used.memory).and_then(copy) {
                Err(CL_INVALID_GL_OBJECT) => {
                    context.complain("a shared OpenGL object has been deleted or resized, and was not copied")
                }
                Err(_) => context
                    .complain("a shared OpenGL object cannot be copied; it may be mapped, or memory may be short"),
                Ok(()) => {}
            }
        }
    };
    Ok(Command::host(handover.command_type(), copy_all).using(uses))
}

pub fn get_object_info(memory: Arc<Memory>, kind: Out<cl_gl_object_type>, name: Out<cl_GLuint>) -> Result {
    let (object_type, object_name) = match twin_of(&memory)?.object {
        Object::Buffer(name) => (CL_GL_OBJECT_BUFFER, name),
        Object::Texture { name, target, .. } => (target.object_type, name),
        Object::Renderbuffer(name) => (CL_GL_OBJECT_RENDERBUFFER, name),
    };
    kind.set(object_type);
    name.set(object_name);
    Ok(())
}

pub fn get_texture_info(memory: Arc<Memory>, name: cl_gl_texture_info) -> Result<Info> {
    let Object::Texture { target, level, .. } = twin_of(&memory)?.object else { return Err(CL_INVALID_GL_OBJECT) };
    match name {
        CL_GL_TEXTURE_TARGET => Ok(target.code.info()),
        CL_GL_MIPMAP_LEVEL => Ok(level.info()),
        _ => Err(CL_INVALID_VALUE),
    }
}
