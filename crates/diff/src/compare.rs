//! Finds the elements in which the GPU's results differ from the CPU's.

use std::cmp::Reverse;

use warploom_report::diff::{Mismatch, Options, Symptom};
use warploom_runtime::{Address, Binding, BindingKind, Launch, Result, Stream, display_name};

use crate::element::{Element, Float, Kinds};
use crate::residue::Residue;
use crate::snapshot::{Region, Root, Snapshot, pointers_among_arguments};
use crate::stores::{Base, Store};

/// How the names of the device library's own variables start. What they lead to is no result of the program's.
const LIBRARY_PREFIX: &str = "__wl_";

/// `snapshot` has the CPU's results, and memory the GPU's.
///
/// # Safety
/// As for [`Snapshot::take`].
pub unsafe fn results(
    snapshot: &Snapshot,
    gpu: &dyn Stream,
    launch: &Launch,
    stores: &[Store],
    options: &Options,
) -> Result<Option<Symptom>> {
    let mut mismatches = Vec::new();
    for region in &snapshot.regions {
        if !matches!(&region.root, Root::Variable(twins) if twins.name.starts_with(LIBRARY_PREFIX)) {
            // SAFETY: the caller's promise.
            let on_gpu = unsafe { region.contents(gpu) }?;
            let sides = [region.saved.as_slice(), &on_gpu];
            if sides[0] != sides[1] {
                let texels = texels_in(region, launch);
                mismatches.extend(Layout::new(region, launch, stores, texels.as_ref(), sides).compare(options));
            }
        }
    }
    Ok((!mismatches.is_empty()).then_some(Symptom::Results(mismatches)))
}

/// If the region is an image's, the format says more than any code.
fn texels_in(region: &Region, launch: &Launch) -> Option<(String, Address, Store)> {
    launch.bindings.iter().find_map(|binding| {
        let BindingKind::Image { texels, channel_bytes: bytes, has_floats } = binding.kind else { return None };
        let kinds = Float::of_size(bytes).filter(|_| has_floats).map_or(Kinds::INTEGER, Kinds::from);
        let store = Store { base: Base::Loaded, offset: Residue::ANY, bytes, kinds, place: None };
        region.allocation.covers(texels, 1).then(|| (bound_name(binding), texels, store))
    })
}

/// A pointer into a region, with what the kernel stores through it.
struct Array<'a> {
    start: Address,
    name: String,
    stores: Vec<&'a Store>,
}

/// The arrays in a region, and its bytes on the CPU and on the GPU.
struct Layout<'a> {
    address: Address,
    /// In falling order of address. The last takes what the others do not explain.
    arrays: Vec<Array<'a>>,
    sides: [&'a [u8]; 2],
}

/// One element, with the index of its array and a store that may have written it.
#[derive(Clone, Copy)]
struct Found<'a> {
    array: usize,
    element: Element,
    store: Option<&'a Store>,
}

impl<'a> Layout<'a> {
    fn new(
        region: &Region,
        launch: &Launch,
        stores: &'a [Store],
        texels: Option<&'a (String, Address, Store)>,
        sides: [&'a [u8]; 2],
    ) -> Self {
        let address = region.allocation.address;
        let array = |start, name, base: &Base| Array {
            start,
            name,
            stores: stores.iter().filter(|store| store.base == *base).collect(),
        };
        let inside = pointers_among_arguments(launch).filter(|&(_, _, pointer)| region.allocation.covers(pointer, 1));
        let arguments =
            inside.map(|(index, at, start)| array(start, argument_name(launch, index, at), &Base::Parameter(at)));
        let variable =
            region.variable.iter().map(|it| array(address, variable_name(&it.name), &Base::Variable(it.name.clone())));
        let mut arrays = Vec::from_iter(arguments.chain(variable));
        arrays.sort_by_key(|array| Reverse(array.start));
        arrays.push(match (texels, arrays.last()) {
            (Some((name, start, store)), _) => Array { start: *start, name: name.clone(), stores: vec![store] },
            (None, Some(lowest)) => array(lowest.start, lowest.name.clone(), &Base::Loaded),
            (None, None) => array(address, indirect_name(region, launch), &Base::Loaded),
        });
        Self { address, arrays, sides }
    }

    /// For each array, its first difference.
    fn compare(&self, options: &Options) -> Vec<Mismatch> {
        let mut firsts: Vec<(usize, Found, u64)> = Vec::new();
        let mut next = 0;
        while let Some(offset) = next_difference(self.sides, next) {
            let found = self.element_at(offset);
            let start = self.start_of(offset, found.element.bytes());
            next = start + found.element.bytes() as usize;
            if !found.element.agrees(self.values(start, found.element.bytes()), options) {
                match firsts.iter_mut().find(|(_, first, _)| first.array == found.array) {
                    Some((_, _, count)) => *count += 1,
                    None => firsts.push((start, found, 1)),
                }
            }
        }
        firsts.into_iter().map(|(start, found, count)| self.describe(start, found, count)).collect()
    }

    fn describe(&self, start: usize, Found { array, element, store }: Found, count: u64) -> Mismatch {
        let offset = self.distance(&self.arrays[array], start);
        let [cpu, gpu] = self.values(start, element.bytes()).map(|bits| element.show(bits));
        Mismatch {
            buffer: self.arrays[array].name.clone(),
            index: offset.div_euclid(element.bytes().into()),
            element: element.name(),
            cpu,
            gpu,
            count,
            place: store.and_then(|store| store.place.clone()),
        }
    }

    /// The element that has the byte at `offset`, going by the nearest array whose stores can reach it.
    fn element_at(&self, offset: usize) -> Found<'a> {
        let indices = 0..self.arrays.len();
        let below = indices.clone().filter(|&index| self.distance(&self.arrays[index], offset) >= 0);
        let unexplained = Found { array: self.arrays.len() - 1, element: Element::Bits(1), store: None };
        below.chain(indices).find_map(|index| self.element_in(index, offset)).unwrap_or(unexplained)
    }

    fn element_in(&self, index: usize, offset: usize) -> Option<Found<'a>> {
        let array = &self.arrays[index];
        let stores = array.stores.iter().copied().filter(|store| {
            let start = self.start_of(offset, store.bytes);
            start + store.bytes as usize <= self.sides[0].len() && store.offset.admits(self.distance(array, start))
        });
        // A constant has no type, and gives way to any store that has one.
        let is_typed = |store: &&Store| store.kinds != Kinds::NONE;
        let typed = stores.clone().filter(is_typed).map(|store| (store, store.kinds.element(store.bytes)));
        let found = |element, store| Found { array: index, element, store: Some(store) };
        let float = typed.clone().filter(|(_, (element, _))| matches!(element, Element::Float(_)));
        if let Some((store, (element @ Element::Float(float), _))) =
            float.max_by_key(|(_, (it, sure))| (it.bytes(), *sure))
        {
            let is_sure =
                typed.clone().any(|(_, (_, sure))| sure) && typed.clone().all(|(_, (other, _))| other == element);
            let values = self.values(self.start_of(offset, float.bytes()), float.bytes());
            if is_sure || values.into_iter().any(|bits| float.looks_right(bits)) {
                return Some(found(element, store));
            }
        }
        let narrowest = stores.min_by_key(|store| (!is_typed(store), store.bytes))?;
        Some(found(narrowest.kinds.as_bits(narrowest.bytes), narrowest))
    }

    /// Elements are aligned to their size.
    fn start_of(&self, offset: usize, bytes: u32) -> usize {
        offset.saturating_sub((self.address as usize + offset) % bytes as usize)
    }

    fn distance(&self, array: &Array, offset: usize) -> i64 {
        (self.address + offset as u64).wrapping_sub(array.start) as i64
    }

    fn values(&self, start: usize, bytes: u32) -> [u64; 2] {
        self.sides
            .map(|side| side[start..][..bytes as usize].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }
}

fn next_difference([a, b]: [&[u8]; 2], from: usize) -> Option<usize> {
    (from..a.len()).find(|&offset| a[offset] != b[offset])
}

/// OpenCL counts arguments from 0, and has their names.
fn bound_name(Binding { index, name, .. }: &Binding) -> String {
    format!("argument {index} (`{name}`)")
}

/// For the word at `offset` among the parameters.
fn argument_name(launch: &Launch, index: usize, offset: usize) -> String {
    let binding = launch.bindings.iter().find(|binding| binding.index == index);
    let name = binding.map_or_else(|| format!("argument {}", index + 1), bound_name);
    match launch.kernel.info().parameters[index] {
        parameter if parameter.size == size_of::<Address>() => name,
        parameter => format!("the pointer at byte {} of {name}", offset - parameter.offset),
    }
}

fn variable_name(symbol: &str) -> String {
    format!("variable `{}`", display_name(symbol))
}

/// For a region that no argument points into.
fn indirect_name(region: &Region, launch: &Launch) -> String {
    let buffer = format!("a {}-byte buffer", region.allocation.size);
    match &region.root {
        &Root::Argument { index, offset } => {
            format!("{buffer} reached through {}", argument_name(launch, index, offset))
        }
        Root::Variable(twins) => format!("{buffer} reached through {}", variable_name(&twins.name)),
        Root::Unknown => format!("{buffer} at {:#x}", region.allocation.address),
    }
}
