//! The address spaces, and raw access to the host memory behind them.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

use warploom_ir::{Space, Type};

use crate::FaultKind;
use crate::registers::{LANES, Mask, lanes_of};

/// A generic address counts as shared if it lies this close to the end of shared memory.
pub const SHARED_WINDOW_BYTES: u64 = 256 << 10;

/// Aligned memory that is only reached through its address. Pages that are never touched cost nothing.
#[derive(Default)]
pub struct Buffer(Vec<u8>);

impl Buffer {
    const ALIGN: u64 = 1024;

    /// Returns the address of that many bytes, which stays valid until the next call.
    pub fn reserve(&mut self, bytes: u64) -> u64 {
        let needed = (bytes + Buffer::ALIGN) as usize;
        if self.0.len() < needed {
            self.0 = vec![0; needed];
        }
        (self.0.as_mut_ptr() as u64).next_multiple_of(Buffer::ALIGN)
    }
}

/// Host memory that stands for one space.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub start: u64,
    /// How much a thread may access.
    pub bytes: u64,
    /// How many generic addresses count as part of the space.
    pub span: u64,
}

/// The memory that one block sees.
#[derive(Clone, Default)]
pub struct Spaces {
    pub shared: Window,
    /// The threads' memories follow one another.
    pub private: Window,
    pub params: Window,
    pub constants: Range<u64>,
}

impl Spaces {
    /// Where a thread finds a space whose addresses are offsets.
    #[inline(always)]
    pub fn window(&self, space: Space, rank: u32) -> Option<Window> {
        match space {
            Space::Shared => Some(self.shared),
            Space::Local => {
                Some(Window { start: self.private.start + u64::from(rank) * self.private.bytes, ..self.private })
            }
            Space::Param => Some(self.params),
            Space::Generic | Space::Global | Space::Const => None,
        }
    }

    /// The space in which a generic address lies.
    #[inline(always)]
    pub fn classify(&self, address: u64) -> Space {
        let is_in = |window: Window| address.wrapping_sub(window.start) < window.span;
        if is_in(self.shared) {
            Space::Shared
        } else if is_in(self.private) {
            Space::Local
        } else if is_in(self.params) {
            Space::Param
        } else if self.constants.contains(&address) {
            Space::Const
        } else {
            Space::Global
        }
    }

    /// A quick test that all addresses lie close together in global memory. It may fail although they do.
    #[inline(always)]
    pub fn are_global(&self, addresses: &[u64; LANES]) -> bool {
        let differing = addresses.iter().fold(0, |all, &address| all | (address ^ addresses[0]));
        let open = u64::MAX.checked_shr(differing.leading_zeros()).unwrap_or(0);
        let misses = |start: u64, end: u64| addresses[0] | open < start || addresses[0] & !open >= end;
        [self.shared, self.private, self.params].iter().all(|window| misses(window.start, window.start + window.span))
            && misses(self.constants.start, self.constants.end)
    }

    /// Turns offsets into host addresses all at once, unless any of the lanes needs a closer look.
    #[inline(always)]
    pub fn resolve_shared(&self, addresses: &mut [u64; LANES], bytes: u64, lanes: Mask) -> bool {
        let bits = match lanes {
            Mask::MAX => addresses.iter().fold(0, |all, &address| all | address),
            _ => lanes_of(lanes).fold(0, |all, lane| all | addresses[lane]),
        };
        let is_fine = bits + bytes <= self.shared.bytes && bits & (bytes.next_power_of_two() - 1) == 0;
        if is_fine {
            addresses.iter_mut().for_each(|address| *address = address.wrapping_add(self.shared.start));
        }
        is_fine
    }

    /// Checks an access, and returns the space that it really reaches and its host address.
    #[inline(always)]
    pub fn resolve(&self, named: Space, address: u64, bytes: u64, rank: u32) -> Result<(Space, u64), FaultKind> {
        let space = if named == Space::Generic { self.classify(address) } else { named };
        let window = self.window(space, rank);
        let start = window.map_or(0, |window| window.start);
        let address = if named == Space::Generic { address.wrapping_sub(start) } else { address };
        if window.is_some_and(|window| address.saturating_add(bytes) > window.bytes) {
            return Err(FaultKind::OutOfBounds { space, address });
        }
        // The lowest set bit, since an access to three values need only be aligned as one of them.
        if address & ((bytes & bytes.wrapping_neg()) - 1) != 0 {
            return Err(FaultKind::Misaligned { space, address });
        }
        Ok((space, start + address))
    }
}

#[inline(always)]
pub fn are_aligned(addresses: &[u64; LANES], bytes: u64) -> bool {
    addresses.iter().fold(0, |all, &address| all | address) & (bytes.next_power_of_two() - 1) == 0
}

/// Evaluates the body with the integer and the atomic of a type's width. A body need not use both.
macro_rules! by_width {
    ($ty:expr, $int:ident, $atomic:ident => $body:expr) => {
        by_width!($ty, $int, $atomic => $body; Type::I1 | Type::I8, u8, AtomicU8; Type::I16, u16, AtomicU16;
            Type::I32, u32, AtomicU32; Type::I64, u64, AtomicU64)
    };
    ($ty:expr, $int:ident, $atomic:ident => $body:expr; $($pattern:pat, $this_int:ty, $this_atomic:ty);*) => {
        match $ty {
            $(#[allow(dead_code, clippy::unnecessary_cast)]
            $pattern => {
                type $int = $this_int;
                type $atomic = $this_atomic;
                $body
            })*
        }
    };
}

/// # Safety
/// The address is aligned, and reading it is either allowed or raises a signal that the caller handles.
#[inline(always)]
pub unsafe fn load(address: u64, ty: Type) -> u64 {
    // SAFETY: the caller's promise.
    by_width!(ty, Int, Atomic => unsafe { (address as *const Int).read_volatile() as u64 })
}

/// # Safety
/// As for [`load`], but for writing.
#[inline(always)]
pub unsafe fn store(address: u64, ty: Type, bits: u64) {
    // SAFETY: the caller's promise.
    by_width!(ty, Int, Atomic => unsafe { (address as *mut Int).write_volatile(bits as Int) })
}

/// Replaces a value atomically, and returns the old one and the new.
///
/// # Safety
/// As for [`store`].
pub unsafe fn update(address: u64, ty: Type, change: impl Fn(u64) -> u64) -> (u64, u64) {
    let old = by_width!(ty, Int, Atomic => {
        // SAFETY: the caller's promise. The plain load comes first so that a null address raises its signal there.
        let cell = unsafe {
            load(address, ty);
            Atomic::from_ptr(address as *mut Int)
        };
        let changed = |old: Int| Some(change(old as u64) as Int).filter(|&new| new != old);
        let (Ok(old) | Err(old)) = cell.fetch_update(Ordering::SeqCst, Ordering::SeqCst, changed);
        old as u64
    });
    (old, change(old))
}
