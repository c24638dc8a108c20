//! The table through which the loader calls the driver, and the functions that it asks for by name.

use std::any::type_name_of_val;
use std::ffi::{c_char, c_void};
use std::sync::Arc;
use std::{mem, ptr};

use opencl_sys::cl_function_types::clGetKernelSuggestedLocalWorkSize_t;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{clGetImageRequirementsInfoEXT_t, clSetKernelArgDevicePointerEXT_t};

use super::arguments::In;
use super::entry::{creates, enqueues, maps, query, status, value};
use super::references::{release, retain};
use super::transfer::{READ, WRITE};
use super::*;
use crate::error::Result;
use crate::objects::context::Context;
use crate::objects::event::Event;
use crate::objects::kernel::Kernel;
use crate::objects::memory::Memory;
use crate::objects::platform::Platform;
use crate::objects::program::Program;
use crate::objects::queue::Queue;
use crate::objects::sampler::Sampler;

macro_rules! table {
    ($($call:ident: $shape:ident($function:expr),)*) => {
        pub static TABLE: cl_icd_dispatch = cl_icd_dispatch {
            $($call: $shape($function),)*
            // SAFETY: the rest is for Direct3D and later versions, and null is a valid value for each.
            ..unsafe { mem::zeroed() }
        };

        /// The name of the call that the function with this type name serves.
        pub fn call_served_by(function: &str) -> &'static str {
            let calls = [$((type_name_of_val(&$function), stringify!($call))),*];
            calls.iter().find(|(name, _)| *name == function).map_or("an extension's function", |(_, call)| call)
        }
    };
}

table! {
    // Platform and devices.
    clGetPlatformIDs: status(platform::get_ids),
    clGetPlatformInfo: query(platform::get_info),
    clGetExtensionFunctionAddress: value(get_function),
    clGetExtensionFunctionAddressForPlatform: value(get_function_of),
    clUnloadCompiler: status(platform::unload_compiler),
    clUnloadPlatformCompiler: status(platform::unload_compiler_of),
    clGetDeviceIDs: status(device::get_ids),
    clGetDeviceInfo: query(device_info::get_info),
    clCreateSubDevices: status(device::create_sub_devices),
    clRetainDevice: status(device::retain),
    clReleaseDevice: status(device::release),
    clCreateSubDevicesEXT: status(unsupported::create_sub_devices_ext),
    clRetainDeviceEXT: status(device::retain),
    clReleaseDeviceEXT: status(device::release),
    clGetDeviceAndHostTimer: status(device::get_timers),
    clGetHostTimer: status(device::get_host_timer),
    // Contexts.
    clCreateContext: creates(context::create),
    clCreateContextFromType: creates(context::create_from_type),
    clRetainContext: status(retain::<Context>),
    clReleaseContext: status(release::<Context>),
    clGetContextInfo: query(context::get_info),
    clSetContextDestructorCallback: status(context::set_destructor_callback),
    // Queues.
    clCreateCommandQueue: creates(queue::create),
    clCreateCommandQueueWithProperties: creates(queue::create_with_properties),
    clRetainCommandQueue: status(retain::<Queue>),
    clReleaseCommandQueue: status(release::<Queue>),
    clGetCommandQueueInfo: query(queue::get_info),
    clSetCommandQueueProperty: status(queue::set_property),
    clFlush: status(queue::flush),
    clFinish: status(queue::finish),
    clEnqueueMarkerWithWaitList: enqueues(queue::marker),
    clEnqueueBarrierWithWaitList: enqueues(queue::barrier),
    clEnqueueMarker: status(queue::enqueue_plain_marker),
    clEnqueueBarrier: status(queue::enqueue_plain_barrier),
    clEnqueueWaitForEvents: status(queue::enqueue_wait_for_events),
    // Events.
    clCreateUserEvent: creates(event::create_user_event),
    clSetUserEventStatus: status(event::set_user_status),
    clRetainEvent: status(retain::<Event>),
    clReleaseEvent: status(release::<Event>),
    clWaitForEvents: status(event::wait),
    clSetEventCallback: status(event::set_callback),
    clGetEventInfo: query(event::get_info),
    clGetEventProfilingInfo: query(event::get_profiling_info),
    // All memory objects.
    clRetainMemObject: status(retain::<Memory>),
    clReleaseMemObject: status(release::<Memory>),
    clGetMemObjectInfo: query(memory::get_info),
    clSetMemObjectDestructorCallback: status(memory::set_destructor_callback),
    clEnqueueUnmapMemObject: enqueues(memory::unmap),
    clEnqueueMigrateMemObjects: enqueues(memory::migrate),
    // Buffers.
    clCreateBuffer: creates(buffer::create),
    clCreateBufferWithProperties: creates(buffer::create_with_properties),
    clCreateSubBuffer: creates(buffer::create_sub_buffer),
    clEnqueueReadBuffer: enqueues(transfer::transfer::<READ>),
    clEnqueueWriteBuffer: enqueues(transfer::transfer::<WRITE>),
    clEnqueueReadBufferRect: enqueues(transfer::transfer_rect::<READ>),
    clEnqueueWriteBufferRect: enqueues(transfer::transfer_rect::<WRITE>),
    clEnqueueCopyBuffer: enqueues(transfer::copy),
    clEnqueueCopyBufferRect: enqueues(transfer::copy_rect),
    clEnqueueFillBuffer: enqueues(transfer::fill),
    clEnqueueMapBuffer: maps(transfer::map),
    // Images and samplers.
    clCreateImage: creates(image::create),
    clCreateImageWithProperties: creates(image::create_with_properties),
    clCreateImage2D: creates(image::create_2d),
    clCreateImage3D: creates(image::create_3d),
    clGetSupportedImageFormats: status(image::get_supported_formats),
    clGetImageInfo: query(image::get_info),
    clEnqueueReadImage: enqueues(image_transfer::transfer::<READ>),
    clEnqueueWriteImage: enqueues(image_transfer::transfer::<WRITE>),
    clEnqueueCopyImage: enqueues(image_transfer::copy),
    clEnqueueCopyImageToBuffer: enqueues(image_transfer::copy_to_buffer),
    clEnqueueCopyBufferToImage: enqueues(image_transfer::copy_from_buffer),
    clEnqueueFillImage: enqueues(image_transfer::fill),
    clEnqueueMapImage: maps(image_transfer::map),
    clCreateSampler: creates(sampler::create),
    clCreateSamplerWithProperties: creates(sampler::create_with_properties),
    clRetainSampler: status(retain::<Sampler>),
    clReleaseSampler: status(release::<Sampler>),
    clGetSamplerInfo: query(sampler::get_info),
    // Shared virtual memory.
    clSVMAlloc: value(svm::allocate),
    clSVMFree: value(svm::free),
    clEnqueueSVMFree: enqueues(svm::enqueue_free),
    clEnqueueSVMMemcpy: enqueues(svm::copy),
    clEnqueueSVMMemFill: enqueues(svm::fill),
    clEnqueueSVMMap: enqueues(svm::map),
    clEnqueueSVMUnmap: enqueues(svm::unmap),
    clEnqueueSVMMigrateMem: enqueues(svm::migrate),
    // Programs.
    clCreateProgramWithSource: creates(program::create_with_source),
    clCreateProgramWithIL: creates(program::create_with_il),
    clSetProgramSpecializationConstant: status(program::set_specialization_constant),
    clCreateProgramWithBinary: creates(program::create_with_binary),
    clCreateProgramWithBuiltInKernels: creates(program::create_with_built_in_kernels),
    clRetainProgram: status(retain::<Program>),
    clReleaseProgram: status(release::<Program>),
    clBuildProgram: status(build::build),
    clCompileProgram: status(build::compile),
    clLinkProgram: creates(build::link),
    clGetProgramInfo: query(program::get_info),
    clGetProgramBuildInfo: query(program::get_build_info),
    // Kernels.
    clCreateKernel: creates(kernel::create),
    clCreateKernelsInProgram: status(kernel::create_all),
    clCloneKernel: creates(kernel::clone),
    clRetainKernel: status(retain::<Kernel>),
    clReleaseKernel: status(release::<Kernel>),
    clSetKernelArg: status(kernel::set_argument),
    clSetKernelArgSVMPointer: status(kernel::set_svm_argument),
    clSetKernelExecInfo: status(kernel::set_execution_info),
    clGetKernelInfo: query(kernel_info::get_info),
    clGetKernelArgInfo: query(kernel_info::get_argument_info),
    clGetKernelWorkGroupInfo: query(kernel_info::get_work_group_info),
    clGetKernelSubGroupInfo: status(kernel_info::get_sub_group_info),
    clGetKernelSubGroupInfoKHR: status(kernel_info::get_sub_group_info),
    clEnqueueNDRangeKernel: enqueues(launch::nd_range),
    clEnqueueTask: enqueues(launch::task),
    clEnqueueNativeKernel: enqueues(launch::native_kernel),
    // OpenGL.
    clGetGLContextInfoKHR: query(gl_sharing::get_context_info),
    clCreateFromGLBuffer: creates(gl_sharing::from_buffer),
    clCreateFromGLRenderbuffer: creates(gl_sharing::from_renderbuffer),
    clCreateFromGLTexture: creates(gl_sharing::from_texture),
    clCreateFromGLTexture2D: creates(gl_sharing::from_texture),
    clCreateFromGLTexture3D: creates(gl_sharing::from_texture),
    clGetGLObjectInfo: status(gl_sharing::get_object_info),
    clGetGLTextureInfo: query(gl_sharing::get_texture_info),
    clEnqueueAcquireGLObjects: enqueues(gl_sharing::acquire),
    clEnqueueReleaseGLObjects: enqueues(gl_sharing::release),
    // Optional parts that no device has.
    clCreatePipe: creates(unsupported::create_pipe),
    clGetPipeInfo: query(unsupported::get_pipe_info),
    clSetDefaultDeviceCommandQueue: status(unsupported::set_default_device_queue),
    clSetProgramReleaseCallback: status(unsupported::set_program_release_callback),
    clCreateEventFromGLsyncKHR: creates(unsupported::from_gl_sync),
    clCreateFromEGLImageKHR: creates(unsupported::from_egl_image),
    clCreateEventFromEGLSyncKHR: creates(unsupported::from_egl_sync),
    clEnqueueAcquireEGLObjectsKHR: enqueues(unsupported::exchange_with_graphics),
    clEnqueueReleaseEGLObjectsKHR: enqueues(unsupported::exchange_with_graphics),
}

const SUGGEST_LOCAL_SIZE: clGetKernelSuggestedLocalWorkSize_t = status(launch::suggest_local_size);
const GET_IMAGE_REQUIREMENTS: clGetImageRequirementsInfoEXT_t = query(image_requirements::get_info);
const SET_ADDRESS_ARGUMENT: clSetKernelArgDevicePointerEXT_t = status(kernel::set_address_argument);

/// The address of an extension's function, or null.
pub fn function_named(name: &[u8]) -> *mut c_void {
    let address = match name {
        b"clIcdGetPlatformIDsKHR" => TABLE.clGetPlatformIDs.map(|entry| entry as *mut c_void),
        // Loaders ask for this one to check the platform before they trust its table.
        b"clGetPlatformInfo" => TABLE.clGetPlatformInfo.map(|entry| entry as _),
        b"clCreateCommandQueueWithPropertiesKHR" => TABLE.clCreateCommandQueueWithProperties.map(|entry| entry as _),
        b"clGetImageRequirementsInfoEXT" => GET_IMAGE_REQUIREMENTS.map(|entry| entry as _),
        b"clCreateProgramWithILKHR" => TABLE.clCreateProgramWithIL.map(|entry| entry as _),
        b"clGetGLContextInfoKHR" => TABLE.clGetGLContextInfoKHR.map(|entry| entry as _),
        b"clGetKernelSubGroupInfoKHR" => TABLE.clGetKernelSubGroupInfoKHR.map(|entry| entry as _),
        b"clGetKernelSuggestedLocalWorkSizeKHR" => SUGGEST_LOCAL_SIZE.map(|entry| entry as _),
        b"clSetKernelArgDevicePointerEXT" => SET_ADDRESS_ARGUMENT.map(|entry| entry as _),
        _ => None,
    };
    address.unwrap_or(ptr::null_mut())
}

fn get_function(name: In<c_char>) -> Result<*mut c_void> {
    Ok(function_named(name.bytes().unwrap_or_default()))
}

fn get_function_of(_: Arc<Platform>, name: In<c_char>) -> Result<*mut c_void> {
    get_function(name)
}
