//! Changes a launch's arguments so that each address tells which of them it came from.
//!
//! A part of the dynamic shared memory moves away from the others. A buffer that is read-only, or part of another, gets
//! a number in the top bits of its address, which the checker takes off again at each access.

use std::sync::Arc;

use warploom_runtime::{Binding, BindingKind, Launch};

use super::Checker;
use super::kernel::{Prepared, SHARED_GAP};
use super::shadow::object::{Array, Home, Object};

pub const TAG_SHIFT: u32 = 48;

/// A buffer as one argument sees it.
pub struct View {
    pub array: Array,
    pub object: Arc<Object>,
    pub is_read_only: bool,
}

pub struct Arguments {
    pub launch: Launch,
    /// The tag of each is one more than its index.
    pub views: Vec<View>,
    /// All arrays in shared memory, in ascending order.
    pub shared: Vec<Array>,
}

impl Arguments {
    pub fn new(checker: &Checker, kernel: &Prepared, launch: &Launch) -> Arguments {
        let mut arguments = Arguments { launch: launch.clone(), views: Vec::new(), shared: kernel.shared.clone() };
        if let Some(name) = &kernel.dynamic_name {
            let bytes = launch.dynamic_shared_bytes.into();
            arguments.shared.push(Array::new(kernel.dynamic_offset, bytes, Home::DynamicShared, Some(name)));
        }
        for binding in &launch.bindings {
            let offset = launch.kernel.info().parameters[binding.index].offset;
            let Some(&given) = launch.parameters[offset..].first_chunk() else { continue };
            let given = u64::from_le_bytes(given);
            let address = match binding.kind {
                BindingKind::Shared => arguments.place_shared(kernel, binding),
                BindingKind::Buffer { is_read_only } => arguments.view(checker, binding, given, is_read_only),
                BindingKind::Image { texels, .. } => {
                    object_around(checker, texels, binding.bytes);
                    given
                }
            };
            arguments.launch.parameters[offset..][..8].copy_from_slice(&address.to_le_bytes());
        }
        arguments
    }

    fn place_shared(&mut self, kernel: &Prepared, binding: &Binding) -> u64 {
        let used = self.shared.last().map_or(0, |last| last.range.end);
        let start = (used + SHARED_GAP).next_multiple_of(SHARED_GAP).max(kernel.dynamic_offset);
        self.shared.push(Array::new(start, binding.bytes, Home::LocalArgument, Some(&binding.name)));
        self.launch.dynamic_shared_bytes = (start + binding.bytes - kernel.dynamic_offset) as u32;
        start
    }

    fn view(&mut self, checker: &Checker, binding: &Binding, address: u64, is_read_only: bool) -> u64 {
        let object = object_around(checker, address, binding.bytes);
        let is_whole = object.array.bytes() == binding.bytes;
        let home = if is_whole || object.array.home == Home::Host { Home::Buffer } else { Home::SubBuffer };
        let array = Array::new(address, binding.bytes, home, Some(&binding.name));
        // One buffer keeps one address, since a kernel may compare its arguments.
        let is_same = |view: &View| view.array.range == array.range && view.is_read_only == is_read_only;
        let index = self.views.iter().position(is_same).unwrap_or_else(|| {
            self.views.push(View { array, object, is_read_only });
            self.views.len() - 1
        });
        if is_whole && !is_read_only && self.views[index].object.array.home != Home::Host {
            return address;
        }
        address | (index as u64 + 1) << TAG_SHIFT
    }
}

/// Memory that the device has not allocated is the program's own, which it has lent to a buffer or an image.
fn object_around(checker: &Checker, address: u64, bytes: u64) -> Arc<Object> {
    let mut table = checker.table.write();
    let found = table.holding(address).filter(|object| address + bytes <= object.array.range.end).cloned();
    found.unwrap_or_else(|| table.insert(Object::defined(Array::new(address, bytes, Home::Host, None))))
}
