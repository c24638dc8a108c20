//! One array or number that a call reads or writes.

use warploom_cuda::library::{Context, locate};
use warploom_numerics::{Footprint, Kind, Layout, Wide};
use warploom_runtime::calls::Cause;
use warploom_runtime::{Address, Area, MemoryKind, Pitched};

use crate::entry::{Reason, Refusal, Result};

/// Room for one number of any kind.
pub type Bits = [u64; 2];

#[derive(Clone, Copy)]
pub enum Source {
    /// The items of a batch are this many elements apart.
    Device(Address, i64),
    /// An array on the device has the address of each item, by the time that the job runs.
    Listed(Address),
    /// The program's own memory, for which the call waits.
    Host(Address),
    /// What the program had at this address when it made the call.
    Copied(Address, Bits),
    Unused,
}

#[derive(Clone, Copy)]
pub struct Operand {
    /// As the library's documentation has it.
    pub name: &'static str,
    pub source: Source,
    pub layout: Layout,
    pub is_written: bool,
}

impl Operand {
    pub fn new(name: &'static str, source: Source, layout: Layout) -> Self {
        Self { name, source, layout, is_written: false }
    }

    pub fn constant(value: f64) -> Self {
        Self::new("a constant", Source::Copied(0, [value.to_bits(), 0]), Layout::scalar(Kind::F64))
    }

    /// # Safety
    /// The address is of a number, unless it is null or the device's.
    pub unsafe fn copied(name: &'static str, address: Address, kind: Kind) -> Result<Self> {
        check_on_host(name, address)?;
        let mut bits = Bits::default();
        // SAFETY: the caller guarantees the number, for which there is room.
        unsafe { bits.as_mut_ptr().cast::<u8>().copy_from(address as *const u8, kind.bytes()) };
        Ok(Self::new(name, Source::Copied(address, bits), Layout::scalar(kind)))
    }

    pub fn written(self) -> Self {
        Self { is_written: true, ..self }
    }

    pub fn map(self, change: impl FnOnce(Layout) -> Layout) -> Self {
        Self { layout: change(self.layout), ..self }
    }

    pub fn used_if(self, is_used: bool) -> Self {
        if is_used { self } else { Self { source: Source::Unused, ..self } }
    }

    /// What is multiplied by 0 need not exist.
    pub fn weighed_by(self, factor: &Self) -> Self {
        let Source::Copied(_, bits) = &factor.source else { return self };
        // SAFETY: the bits are a number of the layout's kind.
        let factor = unsafe { warploom_numerics::View::new(bits.as_ptr() as usize, factor.layout) };
        self.used_if(factor.get(0) != Wide::ZERO)
    }

    pub fn is_empty(&self) -> bool {
        self.layout.size().contains(&0)
    }

    /// Of the item at `address`.
    pub(super) fn area(&self, address: Address) -> Area {
        let Footprint { length, count, pitch } = self.layout.footprint();
        let [width, row_pitch] = [length, pitch].map(|elements| elements.saturating_mul(self.element_bytes()) as u64);
        let place = Pitched { address, row_pitch, slice_pitch: 0 };
        Area { place, extent: [width, count as u64, 1], is_written: self.is_written }
    }

    pub(super) fn span(&self) -> u64 {
        let Area { place, extent, .. } = self.area(0);
        place.span(extent).unwrap_or(u64::MAX)
    }

    pub(super) fn element_bytes(&self) -> usize {
        self.layout.kind().bytes()
    }

    /// Fails unless a batch of `count` items is where it must be, as far as is known before the job runs.
    pub(super) fn check(&self, count: usize, context: &Context) -> Result {
        match self.source {
            _ if self.is_empty() || count == 0 => Ok(()),
            Source::Device(first, stride) => {
                let distance = stride.saturating_mul(self.element_bytes() as i64).saturating_mul(count as i64 - 1);
                self.check_items(first.saturating_add_signed(distance.min(0)), distance.unsigned_abs(), context)
            }
            Source::Listed(list) => {
                let name = format!("the array of pointers to {}", self.name);
                check_on_device(&name, list, count as u64 * size_of::<Address>() as u64, size_of::<Address>(), context)
            }
            Source::Host(address) => check_on_host(self.name, address),
            Source::Copied(..) | Source::Unused => Ok(()),
        }
    }

    /// The last item starts `distance` bytes after the first.
    pub(super) fn check_items(&self, first: Address, distance: u64, context: &Context) -> Result {
        let alignment = self.layout.kind().real().bytes();
        check_on_device(self.name, first, self.span().saturating_add(distance), alignment, context)
    }
}

fn refuse(reason: Reason, text: String, remedy: &'static str, address: Address) -> Result {
    Err(Refusal { reason, cause: Some(Cause::new(text).with_remedy(remedy).about(address)) })
}

fn check_on_host(name: &str, address: Address) -> Result {
    Reason::BadValue.unless(address != 0, || format!("{name} is a null pointer"))?;
    if locate(address)?.is_some_and(|(_, allocation)| allocation.kind == MemoryKind::Device) {
        let text = format!("{name} must be host memory, but is device memory");
        return refuse(Reason::BadValue, text, "pass a host variable; in cuBLAS, see the pointer mode", address);
    }
    Ok(())
}

fn check_on_device(name: &str, address: Address, span: u64, alignment: usize, context: &Context) -> Result {
    Reason::BadValue.unless(address != 0, || format!("{name} is a null pointer"))?;
    let Some((owner, allocation)) = locate(address)? else {
        let text = format!("{name} must be device memory, but is host memory or was freed");
        return refuse(
            Reason::BadValue,
            text,
            "pass a pointer from `cudaMalloc`, and free it only afterwards",
            address,
        );
    };
    let (offset, size) = (address - allocation.address, allocation.size);
    let is_on_host = |context: &Context| context.device.info().shares_host_memory;
    if !allocation.covers(address, span) {
        let text = format!("{name} is {span} bytes at offset {offset} of a {size}-byte allocation");
        refuse(Reason::BadValue, text, "compare the call's sizes and strides with the allocation's", address)
    } else if !address.is_multiple_of(alignment as u64) {
        let text = format!("{name} is not aligned to {alignment} bytes");
        refuse(Reason::Misaligned, text, "offset the pointer by whole elements", address)
    } else if allocation.kind == MemoryKind::Device && is_on_host(owner) != is_on_host(context) {
        let text =
            format!("{name} is memory of device {}, and the call is on device {}", owner.ordinal, context.ordinal);
        refuse(Reason::BadValue, text, "choose that device with `cudaSetDevice`, and give it its own handle", address)
    } else {
        Ok(())
    }
}
