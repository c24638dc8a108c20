//! A device's attributes, and the `cudaDeviceProp` that gathers them.

use std::ffi::{c_int as int, c_uint as unsigned};

use warploom_runtime::{Card, DeviceInfo};

#[allow(non_camel_case_types)]
type size_t = usize;

/// What a device without a card answers: two channels of DDR4-3200, since programs divide by the bandwidth.
const MAIN_MEMORY: Card = Card {
    memory_clock_khz: 1_600_000,
    memory_bus_bits: 128,
    corrects_errors: false,
    pci_domain: 0,
    pci_bus: 0,
    pci_device: 0,
};

macro_rules! attributes {
    ($(WARPLOOM_ATTRIBUTE($name:ident, $number:literal, $answer:literal, $driver_name:ident))*) => {
        /// A `cudaDeviceAttr`.
        #[derive(Clone, Copy)]
        pub enum Attribute {
            $($name),*
        }

        impl Attribute {
            pub fn numbered(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }

            fn common_answer(self) -> i32 {
                match self {
                    $(Self::$name => $answer),*
                }
            }
        }
    };
}
include!(concat!(env!("OUT_DIR"), "/attributes.rs"));

impl Attribute {
    pub fn of(self, info: &DeviceInfo) -> i32 {
        let (limits, card) = (&info.limits, info.card.unwrap_or(MAIN_MEMORY));
        let own = match self {
            Self::ComputeCapabilityMajor => info.capability.major,
            Self::ComputeCapabilityMinor => info.capability.minor,
            Self::MultiProcessorCount => info.compute_units,
            Self::ClockRate => info.clock_khz,
            Self::VirtualMemoryManagementSupported | Self::HandleTypePosixFileDescriptorSupported => {
                info.shares_host_memory.into()
            }
            Self::IpcEventSupport | Self::MemoryPoolSupportedHandleTypes => info.shares_host_memory.into(),
            Self::L2CacheSize | Self::MaxPersistingL2CacheSize => info.cache_bytes.min(i32::MAX as u64) as u32,
            Self::KernelExecTimeout => info.has_timeout.into(),
            Self::MaxThreadsPerMultiProcessor => limits.threads_per_unit,
            Self::MaxBlocksPerMultiprocessor => limits.blocks_per_unit,
            Self::MaxSharedMemoryPerBlockOptin => limits.shared_bytes_per_block_opt_in,
            Self::MaxSharedMemoryPerMultiprocessor => limits.shared_bytes_per_unit,
            Self::MemoryClockRate => card.memory_clock_khz,
            Self::GlobalMemoryBusWidth => card.memory_bus_bits,
            Self::EccEnabled => card.corrects_errors.into(),
            Self::PciDomainId => card.pci_domain,
            Self::PciBusId => card.pci_bus,
            Self::PciDeviceId => card.pci_device,
            _ => return self.common_answer(),
        };
        own as i32
    }
}

macro_rules! properties {
    (@type $type:ident) => { $type };
    (@type $type:ident $length:literal) => { [$type; $length] };
    (@value $info:ident $attribute:ident) => { Attribute::$attribute.of($info) as _ };
    (@value $info:ident $($attribute:ident)+) => { [$(Attribute::$attribute.of($info)),+] };
    ($(WARPLOOM_PROPERTY($type:ident, $field:ident $([$length:literal])?, $($attribute:ident),+))*) => {
        /// A `cudaDeviceProp`.
        #[repr(C)]
        pub struct Properties {
            name: [u8; 256],
            uuid: [u8; 16],
            luid: [u8; 8],
            luidDeviceNodeMask: unsigned,
            pub totalGlobalMem: size_t,
            $(pub $field: properties!(@type $type $($length)?),)*
            reserved: [int; 64],
        }

        impl Properties {
            pub fn of(info: &DeviceInfo) -> Self {
                Self {
                    name: c_text(&info.name),
                    uuid: info.uuid,
                    luid: [0; 8],
                    luidDeviceNodeMask: 0,
                    totalGlobalMem: info.memory_bytes as size_t,
                    $($field: properties!(@value info $($attribute)+),)*
                    reserved: [0; 64],
                }
            }
        }
    };
}
include!(concat!(env!("OUT_DIR"), "/properties.rs"));

// Built programs have set aside this much.
const _: () = assert!(size_of::<Properties>() == 1032);

fn c_text<const N: usize>(text: &str) -> [u8; N] {
    let kept = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| kept.get(index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::c_text;

    #[test]
    fn a_long_name_is_cut_between_characters() {
        assert_eq!(&c_text("abc"), b"abc\0\0");
        assert_eq!(&c_text("abcé"), b"abc\0\0");
    }
}
