//! Carries out a store in place of the engine.

use warploom_interp::WarpAccess;
use warploom_ir::Type;

use super::shadow::byte_set::ones;
use super::shadow::poison;

#[inline(always)]
pub fn undefined_bytes(access: &WarpAccess, lane: usize) -> u64 {
    if access.undefined.lanes >> lane & 1 != 0 { access.undefined.bytes[lane] & ones(access.bytes.into()) } else { 0 }
}

/// One lane's store, whose address is aligned and lies in an array.
pub struct Stored<'a> {
    access: &'a WarpAccess<'a>,
    lane: usize,
}

/// Evaluates the body with the integer of a type's width.
macro_rules! by_width {
    ($ty:expr, $int:ident => $body:expr) => {
        by_width!($ty, $int => $body; Type::I1 | Type::I8, u8; Type::I16, u16; Type::I32, u32; Type::I64, u64)
    };
    ($ty:expr, $int:ident => $body:expr; $($pattern:pat, $this:ty);*) => {
        match $ty {
            $(#[allow(clippy::unnecessary_cast)]
            $pattern => {
                type $int = $this;
                $body
            })*
        }
    };
}

impl<'a> Stored<'a> {
    #[inline(always)]
    pub fn new(access: &'a WarpAccess<'a>, lane: usize) -> Self {
        Stored { access, lane }
    }

    /// Each value with its host address. Undefined bytes get the pattern by which later launches know them.
    #[inline(always)]
    fn values(&self) -> impl Iterator<Item = (u64, u64)> {
        let Stored { access, lane } = *self;
        let (start, width) = (access.window + access.addresses[lane], u64::from(access.element.bytes()));
        let undefined = undefined_bytes(access, lane);
        access.values.iter().zip(0..).map(move |(values, index)| {
            let address = start + index * width;
            (
                address,
                if undefined == 0 {
                    values[lane]
                } else {
                    poison::blend(address, values[lane], undefined >> (index * width))
                },
            )
        })
    }

    #[inline(always)]
    pub fn is_in_memory(&self) -> bool {
        self.values().all(|(address, bits)| {
            // SAFETY: the address is aligned and lies in an array.
            by_width!(self.access.element, Int => unsafe { (address as *const Int).read_volatile() == bits as Int })
        })
    }

    #[inline(always)]
    pub fn write(&self) {
        for (address, bits) in self.values() {
            // SAFETY: the address is aligned and lies in an array that the kernel may write.
            by_width!(self.access.element, Int => unsafe { (address as *mut Int).write_volatile(bits as Int) });
        }
    }
}
