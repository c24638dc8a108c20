//! Finding and partitioning devices, and their timers.

use std::sync::Arc;

use opencl_sys::*;

use super::arguments::{In, Out};
use super::info::{deliver_list, deliver_new};
use super::references;
use crate::error::{Result, absent, require};
use crate::objects::device::Device;
use crate::objects::handle;
use crate::objects::platform::Platform;

/// The root devices of any type in `wanted`; never none.
pub fn of_type(wanted: cl_device_type) -> Result<Vec<Arc<Device>>> {
    let known = CL_DEVICE_TYPE_DEFAULT
        | CL_DEVICE_TYPE_CPU
        | CL_DEVICE_TYPE_GPU
        | CL_DEVICE_TYPE_ACCELERATOR
        | CL_DEVICE_TYPE_CUSTOM;
    require(wanted == CL_DEVICE_TYPE_ALL || (wanted != 0 && wanted & !known == 0), CL_INVALID_DEVICE_TYPE)?;
    let matches = |&(index, device): &(usize, &Arc<Device>)| {
        wanted & device.device_type != 0 || (index == 0 && wanted & CL_DEVICE_TYPE_DEFAULT != 0)
    };
    let found = Vec::from_iter(Platform::get().devices().iter().enumerate().filter(matches).map(|(_, it)| it.clone()));
    if found.is_empty() { Err(absent(CL_DEVICE_NOT_FOUND)) } else { Ok(found) }
}

pub fn get_ids(
    _: Option<Arc<Platform>>,
    wanted: cl_device_type,
    capacity: cl_uint,
    devices: Out<cl_device_id>,
    count: Out<cl_uint>,
) -> Result {
    deliver_list(capacity, devices, count, || Ok(of_type(wanted)?.iter().map(handle::expose).collect()))
}

/// Root devices are not counted.
pub fn retain(device: Arc<Device>) -> Result {
    if device.parent.is_some() { references::retain(device) } else { Ok(()) }
}

pub fn release(device: Arc<Device>) -> Result {
    if device.parent.is_some() { references::release(device) } else { Ok(()) }
}

pub fn create_sub_devices(
    device: Arc<Device>,
    properties: In<cl_device_partition_property>,
    capacity: cl_uint,
    devices: Out<cl_device_id>,
    count: Out<cl_uint>,
) -> Result {
    let units = device.max_sub_devices();
    require(units > 0, CL_INVALID_VALUE)?;
    let values = || (1..).map_while(|index| properties.read_at(index));
    let (counts, partition_type) = match properties.read() {
        Some(scheme @ CL_DEVICE_PARTITION_EQUALLY) => {
            let each = values().next().filter(|&each| each > 0).ok_or(CL_INVALID_VALUE)?;
            require(each <= units as isize, CL_DEVICE_PARTITION_FAILED)?;
            (vec![each as u32; (units / each as u32) as usize], vec![scheme, each, 0])
        }
        Some(scheme @ CL_DEVICE_PARTITION_BY_COUNTS) => {
            let counts = Vec::from_iter(values().take_while(|&count| count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END));
            let total = counts.iter().try_fold(0u32, |total, &count| total.checked_add(count.try_into().ok()?));
            require(total.is_some_and(|total| (1..=units).contains(&total)), CL_INVALID_DEVICE_PARTITION_COUNT)?;
            let partition_type = [&[scheme], &counts[..], &[CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0]].concat();
            (counts.into_iter().map(|count| count as u32).collect(), partition_type)
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    deliver_new(capacity, devices, count, counts.len(), || device.partition(&counts, &partition_type))
}

/// Devices and the host share one clock.
pub fn get_timers(_: Arc<Device>, device_time: Out<cl_ulong>, host_time: Out<cl_ulong>) -> Result {
    require(!device_time.is_null() && !host_time.is_null(), CL_INVALID_VALUE)?;
    let now = warploom_runtime::now();
    device_time.set(now);
    host_time.set(now);
    Ok(())
}

pub fn get_host_timer(_: Arc<Device>, host_time: Out<cl_ulong>) -> Result {
    require(!host_time.is_null(), CL_INVALID_VALUE)?;
    host_time.set(warploom_runtime::now());
    Ok(())
}
