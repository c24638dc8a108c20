//! `clGetDeviceInfo`, by subject.

use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{DeviceKind, Limit};
use warploom_toolchain::opencl::{FEATURES, LANGUAGE_VERSIONS, SUB_GROUP_SIZE, spirv};

use super::info::{Answer, Info, Versioned, nothing, version};
use super::platform;
use crate::error::{Result, absent};
use crate::objects::device::{BASE_ALIGNMENT, Device};
use crate::objects::handle::Object;
use crate::objects::image;
use crate::objects::platform::Platform;
use crate::objects::queue::Queue;

/// For each kind of argument that the specification counts. The size of all arguments is the only true limit.
const MAX_ARGUMENTS: u32 = 128;
/// Kernels read `constant` memory as they read any other. Programs size buffers by this, so it stays modest.
const MAX_CONSTANT_BYTES: u64 = 64 << 20;
/// A pattern needs a name in upper case.
const PACKED_DOT_PRODUCT_ACCELERATION: u32 = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR;

pub fn get_info(device: Arc<Device>, name: cl_device_info) -> Result<Info> {
    let subjects = [identity, execution, memory, arithmetic, images, language, partitioning, absent_features];
    subjects.into_iter().find_map(|subject| subject(&device, name)).ok_or_else(|| absent(CL_INVALID_VALUE))
}

fn identity(device: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_TYPE => device.device_type.info(),
        CL_DEVICE_NAME => device.info().name.info(),
        CL_DEVICE_VENDOR => platform::NAME.info(),
        // Programs take a known vendor's number as a promise of that vendor's extensions.
        CL_DEVICE_VENDOR_ID => 0u32.info(),
        CL_DEVICE_PLATFORM => Platform::get().info(),
        CL_DEVICE_PROFILE => platform::PROFILE.info(),
        CL_DEVICE_VERSION => platform::VERSION.info(),
        CL_DEVICE_NUMERIC_VERSION => platform::NUMERIC_VERSION.info(),
        CL_DRIVER_VERSION => env!("CARGO_PKG_VERSION").info(),
        CL_DEVICE_EXTENSIONS => platform::extensions(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => platform::extensions_with_version(),
        // The form of a version of the conformance tests, for a driver that has been through none.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => "v0000-01-01-00".info(),
        CL_DEVICE_UUID_KHR => device.info().uuid.info(),
        CL_DRIVER_UUID_KHR => b"Warploom OpenCL\0".info(),
        CL_DEVICE_LUID_VALID_KHR => false.info(),
        CL_DEVICE_LUID_KHR => [0u8; CL_LUID_SIZE as usize].info(),
        CL_DEVICE_NODE_MASK_KHR => 0u32.info(),
        CL_DEVICE_AVAILABLE => true.info(),
        _ => return None,
    })
}

fn execution(device: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_MAX_COMPUTE_UNITS => device.info().compute_units.info(),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => (device.info().clock_khz / 1000).info(),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 3u32.info(),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => device.max_work_item_sizes().info(),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => device.max_work_group_size().info(),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (SUB_GROUP_SIZE as usize).info(),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => (device.max_work_group_size() as u32).div_ceil(SUB_GROUP_SIZE).info(),
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => true.info(),
        CL_DEVICE_MAX_PARAMETER_SIZE => (device.info().limits.parameter_bytes as usize).info(),
        CL_DEVICE_EXECUTION_CAPABILITIES => (CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL).info(),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => Queue::SUPPORTED_PROPERTIES.info(),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => 1usize.info(),
        CL_DEVICE_PRINTF_BUFFER_SIZE => (device.backend.limit(Limit::PrintfBufferBytes).ok()? as usize).info(),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => true.info(),
        _ => return None,
    })
}

fn memory(device: &Device, name: cl_device_info) -> Option<Info> {
    let info = device.info();
    Some(match name {
        CL_DEVICE_ADDRESS_BITS => 64u32.info(),
        CL_DEVICE_ENDIAN_LITTLE => true.info(),
        CL_DEVICE_GLOBAL_MEM_SIZE => info.memory_bytes.info(),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => device.max_allocation().info(),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CL_READ_WRITE_CACHE.info(),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => info.cache_bytes.info(),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => info.cache_line_bytes.info(),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => (8 * BASE_ALIGNMENT as u32).info(),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => (BASE_ALIGNMENT as u32).info(),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => MAX_CONSTANT_BYTES.min(device.max_allocation()).info(),
        CL_DEVICE_MAX_CONSTANT_ARGS => MAX_ARGUMENTS.info(),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            (MAX_CONSTANT_BYTES.min(device.max_allocation()) as usize).info()
        }
        CL_DEVICE_LOCAL_MEM_TYPE => (if info.kind == DeviceKind::Cpu { CL_GLOBAL } else { CL_LOCAL }).info(),
        CL_DEVICE_LOCAL_MEM_SIZE => u64::from(device.local_memory_bytes()).info(),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => false.info(),
        CL_DEVICE_HOST_UNIFIED_MEMORY => info.shares_host_memory.info(),
        CL_DEVICE_SVM_CAPABILITIES => device.svm_capabilities().info(),
        // Zero stands for each type's own size.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => 0u32.info(),
        _ => return None,
    })
}

fn arithmetic(_: &Device, name: cl_device_info) -> Option<Info> {
    let ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    let directed = CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
    Some(match name {
        CL_DEVICE_HALF_FP_CONFIG => ieee.info(),
        CL_DEVICE_SINGLE_FP_CONFIG => (ieee | directed | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT).info(),
        CL_DEVICE_DOUBLE_FP_CONFIG => (ieee | directed).info(),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => {
            (CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED).info()
        }
        // No form is faster than the same sum in the source.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR | PACKED_DOT_PRODUCT_ACCELERATION => {
            [CL_FALSE; 6].info()
        }
        // Vectors are filled with work-items, so scalar code is best.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => 1u32.info(),
        _ => return None,
    })
}

fn images(_: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_IMAGE_SUPPORT => true.info(),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => MAX_ARGUMENTS.info(),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => image::MAX_SIDE.info(),
        CL_DEVICE_IMAGE3D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH => image::MAX_3D_SIDE.info(),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => image::MAX_BUFFER_TEXELS.info(),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => image::MAX_LAYERS.info(),
        // In texels.
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => 1u32.info(),
        _ => return None,
    })
}

fn language(_: &Device, name: cl_device_info) -> Option<Info> {
    let atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED
        | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
        | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
        | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    Some(match name {
        CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => true.info(),
        // This query gives the highest version that includes all earlier ones, which 3.0 does not.
        CL_DEVICE_OPENCL_C_VERSION => "OpenCL C 1.2 Warploom".info(),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => version(1, 2).info(),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            Vec::from_iter(LANGUAGE_VERSIONS.iter().map(|&(major, minor)| Versioned("OpenCL C", version(major, minor))))
                .info()
        }
        CL_DEVICE_OPENCL_C_FEATURES => {
            Vec::from_iter(FEATURES.iter().map(|name| Versioned(name, version(3, 0)))).info()
        }
        CL_DEVICE_IL_VERSION => {
            Vec::from_iter(spirv::VERSIONS.iter().map(|(major, minor)| format!("SPIR-V_{major}.{minor}")))
                .join(" ")
                .info()
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            Vec::from_iter(spirv::VERSIONS.iter().map(|&(major, minor)| Versioned("SPIR-V", version(major, minor))))
                .info()
        }
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => atomics.info(),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => (atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM).info(),
        _ => return None,
    })
}

fn partitioning(device: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_PARENT_DEVICE => device.parent.as_ref().info(),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => device.max_sub_devices().info(),
        CL_DEVICE_PARTITION_PROPERTIES if device.max_sub_devices() == 0 => [0isize].info(),
        CL_DEVICE_PARTITION_PROPERTIES => [CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS].info(),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => 0u64.info(),
        CL_DEVICE_PARTITION_TYPE => device.partition_type.info(),
        CL_DEVICE_REFERENCE_COUNT if device.parent.is_none() => 1u32.info(),
        CL_DEVICE_REFERENCE_COUNT => device.handle().references().info(),
        _ => return None,
    })
}

fn absent_features(_: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT | CL_DEVICE_PIPE_SUPPORT => false.info(),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => 0u64.info(),
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE..=CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS..=CL_DEVICE_PIPE_MAX_PACKET_SIZE => 0u32.info(),
        CL_DEVICE_BUILT_IN_KERNELS => "".info(),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => nothing(),
        _ => return None,
    })
}
