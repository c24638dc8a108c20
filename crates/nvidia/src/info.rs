//! Asks a GPU about itself.

use warploom_runtime::{Capability, Card, DeviceInfo, DeviceKind, LaunchLimits, Result};

use crate::driver::{Driver, output};

/// The numbers are those of `CUdevice_attribute`; the field beside each says what it means.
pub fn describe(driver: &Driver, device: i32, has_own_timeout: bool) -> Result<DeviceInfo> {
    let ask = |attribute| output(|value| driver.cuDeviceGetAttribute(value, attribute, device));
    Ok(DeviceInfo {
        kind: DeviceKind::Gpu,
        name: name(driver, device)?,
        uuid: output(|uuid| driver.cuDeviceGetUuid(uuid, device))?,
        capability: Capability { major: ask(75)?, minor: ask(76)? },
        compute_units: ask(16)?,
        clock_khz: ask(13)?,
        memory_bytes: output(|bytes| driver.cuDeviceTotalMem_v2(bytes, device))?,
        cache_bytes: ask(38)?.into(),
        cache_line_bytes: 128,
        shares_host_memory: false,
        has_timeout: has_own_timeout || ask(17)? != 0,
        limits: LaunchLimits {
            grid: [ask(5)?, ask(6)?, ask(7)?],
            block: [ask(2)?, ask(3)?, ask(4)?],
            threads_per_block: ask(1)?,
            threads_per_unit: ask(39)?,
            blocks_per_unit: ask(106)?,
            registers_per_block: ask(12)?,
            registers_per_unit: ask(82)?,
            shared_bytes_per_block: ask(8)?,
            shared_bytes_per_block_opt_in: ask(97)?,
            shared_bytes_per_unit: ask(81)?,
            constant_bytes: ask(9)?,
            parameter_bytes: 4096,
        },
        card: Some(Card {
            memory_clock_khz: ask(36)?,
            memory_bus_bits: ask(37)?,
            corrects_errors: ask(32)? != 0,
            pci_domain: ask(50)?,
            pci_bus: ask(33)?,
            pci_device: ask(34)?,
        }),
    })
}

fn name(driver: &Driver, device: i32) -> Result<String> {
    let mut name = [0; 256];
    // SAFETY: the length is the buffer's.
    unsafe { driver.cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, device) }?;
    Ok(text_before_nul(&name))
}

pub fn text_before_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
