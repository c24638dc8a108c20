//! Devices and sub-devices.

use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{self as runtime, DeviceInfo, DeviceKind};
use warploom_toolchain::opencl::MAX_WORK_GROUP_SIZE;

use super::handle::{Handle, object};
use crate::error::Result;

/// The size of the largest type, `long16`. Buffers, sub-buffers and `local` arguments start at multiples of it.
pub const BASE_ALIGNMENT: usize = 128;

pub struct Device {
    handle: Handle<Device>,
    pub backend: Arc<dyn runtime::Device>,
    pub device_type: cl_device_type,
    pub parent: Option<Arc<Device>>,
    /// The properties that made this sub-device.
    pub partition_type: Vec<cl_device_partition_property>,
}
object!(Device, CL_INVALID_DEVICE);

impl Device {
    pub fn root(device_type: cl_device_type, backend: Arc<dyn runtime::Device>) -> Arc<Self> {
        Arc::new(Self { handle: Handle::default(), backend, device_type, parent: None, partition_type: Vec::new() })
    }

    /// One sub-device for each count of compute units.
    pub fn partition(
        self: &Arc<Self>,
        counts: &[u32],
        partition_type: &[cl_device_partition_property],
    ) -> Result<Vec<Arc<Self>>> {
        let part = |backend| Self {
            handle: Handle::default(),
            backend,
            device_type: self.device_type,
            parent: Some(self.clone()),
            partition_type: partition_type.to_vec(),
        };
        let backends = self.backend.partition(counts).map_err(|_| CL_DEVICE_PARTITION_FAILED)?;
        Ok(backends.into_iter().map(part).map(Arc::new).collect())
    }

    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    pub fn max_sub_devices(&self) -> u32 {
        if self.info().kind == DeviceKind::Cpu { self.info().compute_units } else { 0 }
    }

    pub fn max_allocation(&self) -> u64 {
        self.info().memory_bytes / 2
    }

    pub fn max_work_group_size(&self) -> usize {
        self.info().limits.threads_per_block.min(MAX_WORK_GROUP_SIZE) as usize
    }

    pub fn max_work_item_sizes(&self) -> [usize; 3] {
        self.info().limits.block.map(|side| self.max_work_group_size().min(side as usize))
    }

    /// On a GPU, a kernel's own variables cannot have the part that it must opt in to.
    pub fn local_memory_bytes(&self) -> u32 {
        match self.info().kind {
            DeviceKind::Cpu => self.info().limits.shared_bytes_per_block_opt_in,
            DeviceKind::Gpu => self.info().limits.shared_bytes_per_block,
        }
    }

    pub fn svm_capabilities(&self) -> cl_device_svm_capabilities {
        let DeviceInfo { shares_host_memory, capability, .. } = self.info();
        let buffers = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
        match capability.major {
            _ if *shares_host_memory => buffers | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
            // From then on, the host may use managed memory while kernels run.
            6.. => buffers,
            _ => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
        }
    }
}

/// Where `device` is in `devices`.
pub fn position(devices: &[Arc<Device>], device: &Arc<Device>) -> Result<usize> {
    devices.iter().position(|listed| Arc::ptr_eq(listed, device)).ok_or(CL_INVALID_DEVICE)
}

/// `devices` without repeats.
pub fn distinct(devices: Vec<Arc<Device>>) -> Vec<Arc<Device>> {
    let firsts = devices.iter().enumerate().filter(|&(index, device)| position(&devices, device) == Ok(index));
    firsts.map(|(_, device)| device.clone()).collect()
}
