//! The names of the statuses that this driver returns, and their likeliest causes.

use opencl_sys::*;

macro_rules! statuses {
    ($($name:ident $meaning:literal,)*) => {
        pub fn describe(status: cl_int) -> [&'static str; 2] {
            match status {
                $($name => [stringify!($name), $meaning],)*
                _ => ["a status of the program's own", "the program ended an event with this status"],
            }
        }
    };
}

statuses! {
    CL_DEVICE_NOT_AVAILABLE "the device cannot be used",
    CL_COMPILER_NOT_AVAILABLE "there is no compiler",
    CL_MEM_OBJECT_ALLOCATION_FAILURE "the device is out of memory",
    CL_OUT_OF_RESOURCES "the device lacks the resources for this",
    CL_OUT_OF_HOST_MEMORY "the host lacks the resources for this",
    CL_PROFILING_INFO_NOT_AVAILABLE "the queue lacks CL_QUEUE_PROFILING_ENABLE, or the command has not ended",
    CL_MEM_COPY_OVERLAP "the source and the destination overlap",
    CL_IMAGE_FORMAT_MISMATCH "the images have different formats",
    CL_IMAGE_FORMAT_NOT_SUPPORTED "the device does not have this image format",
    CL_BUILD_PROGRAM_FAILURE "the program does not build",
    CL_MAP_FAILURE "the memory cannot be mapped",
    CL_MISALIGNED_SUB_BUFFER_OFFSET "the sub-buffer's origin is no multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN",
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST "an event that the call waits for has failed",
    CL_COMPILE_PROGRAM_FAILURE "the program does not compile",
    CL_LINKER_NOT_AVAILABLE "there is no linker",
    CL_LINK_PROGRAM_FAILURE "the programs do not link",
    CL_DEVICE_PARTITION_FAILED "the device cannot be split this way",
    CL_KERNEL_ARG_INFO_NOT_AVAILABLE "the program was built without -cl-kernel-arg-info",
    CL_INVALID_VALUE "an argument is null, out of range, or at odds with another",
    CL_INVALID_DEVICE_TYPE "this is no type of device",
    CL_INVALID_PLATFORM "this is no platform",
    CL_INVALID_DEVICE "the device is null, or not one of the context's",
    CL_INVALID_CONTEXT "the context is null or released, or the objects are of different contexts",
    CL_INVALID_QUEUE_PROPERTIES "the device has no queue with these properties",
    CL_INVALID_COMMAND_QUEUE "the queue is null or released",
    CL_INVALID_HOST_PTR "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with those",
    CL_INVALID_MEM_OBJECT "the buffer or image is null, released, or not one that fits here",
    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR "this is no image format",
    CL_INVALID_IMAGE_SIZE "the device has no image of this size",
    CL_INVALID_SAMPLER "the sampler is null or released",
    CL_INVALID_BINARY "this is no program binary of Warploom's",
    CL_INVALID_BUILD_OPTIONS "a build option is unknown",
    CL_INVALID_PROGRAM "the program is null or released",
    CL_INVALID_PROGRAM_EXECUTABLE "the program has not been built",
    CL_INVALID_KERNEL_NAME "the program has no kernel of this name",
    CL_INVALID_KERNEL_DEFINITION "the kernel differs between devices",
    CL_INVALID_KERNEL "the kernel is null or released",
    CL_INVALID_ARG_INDEX "the kernel has no argument with this index",
    CL_INVALID_ARG_VALUE "the value does not suit the argument; a `local` one takes a size and NULL",
    CL_INVALID_ARG_SIZE "the size is not the argument's",
    CL_INVALID_KERNEL_ARGS "an argument is not set",
    CL_INVALID_WORK_DIMENSION "there must be 1 to 3 dimensions",
    CL_INVALID_WORK_GROUP_SIZE "the local size does not suit the kernel or the global size",
    CL_INVALID_WORK_ITEM_SIZE "the local size exceeds the device's limit",
    CL_INVALID_GLOBAL_OFFSET "the global offset is too large",
    CL_INVALID_EVENT_WAIT_LIST "the wait list does not match its length, or holds a null or released event",
    CL_INVALID_EVENT "the event is null or released",
    CL_INVALID_OPERATION "the object's flags or state forbid this, or the device lacks the feature",
    CL_INVALID_GL_OBJECT "the OpenGL object is of another kind or has no storage, or the memory object has none",
    CL_INVALID_MIP_LEVEL "the texture cannot have this level",
    CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR "the properties name no OpenGL context with its display",
    CL_INVALID_BUFFER_SIZE "the size is 0 or exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE",
    CL_INVALID_GLOBAL_WORK_SIZE "the global size is missing or too large",
    CL_INVALID_PROPERTY "a property is unknown, stands twice, or has a wrong value",
    CL_INVALID_IMAGE_DESCRIPTOR "the image's description is inconsistent",
    CL_INVALID_COMPILER_OPTIONS "a compiler option is unknown",
    CL_INVALID_LINKER_OPTIONS "a linker option is unknown",
    CL_INVALID_DEVICE_PARTITION_COUNT "the counts exceed the device's compute units",
}
