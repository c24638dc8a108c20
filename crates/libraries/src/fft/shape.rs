//! What a plan transforms, and where its data lie.

use warploom_numerics::Kind::{self, C32, C64, F32, F64};
use warploom_numerics::fourier::Axis;

use crate::data_type::kind_of;
use crate::entry::{Reason, Result, unsupported};

/// Each `cufftType`, with the kinds of its input and output.
const TYPES: [(u32, [Kind; 2]); 6] = [
    (0x29, [C32, C32]),
    (0x2a, [F32, C32]),
    (0x2c, [C32, F32]),
    (0x69, [C64, C64]),
    (0x6a, [F64, C64]),
    (0x6c, [C64, F64]),
];

pub fn kinds_of(code: u32) -> Result<[Kind; 2]> {
    let found = TYPES.into_iter().find_map(|(known, kinds)| (known == code).then_some(kinds));
    found.ok_or_else(|| Reason::BadType.because(format!("there is no cufftType {code}")))
}

pub fn kinds_of_types([input, output]: [u32; 2]) -> Result<[Kind; 2]> {
    let kinds = [kind_of(input)?, kind_of(output)?];
    let found = TYPES.into_iter().find_map(|(_, known)| (known == kinds).then_some(kinds));
    found.ok_or_else(|| unsupported(format_args!("a transform from {:?} to {:?}", kinds[0], kinds[1])))
}

/// The program's array with a number for each dimension, or null. Only C can make one.
#[repr(transparent)]
pub struct List<T>(*const T);

impl<T: Copy> List<T> {
    fn read(&self, rank: usize) -> Option<Vec<T>> {
        // SAFETY: the program gives as many numbers as it says.
        (!self.0.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.0, rank) }.into())
    }
}

/// cuFFT's "advanced data layout".
pub struct Storage {
    pub embedding: Vec<usize>,
    pub stride: usize,
    pub distance: usize,
}

pub struct Shape {
    pub lengths: Vec<usize>,
    pub batch: usize,
    /// Pairs are of the input and the output.
    pub kinds: [Kind; 2],
    pub storage: [Option<Storage>; 2],
}

fn at_least(least: i64, name: &str, value: impl Into<i64>) -> Result<usize> {
    let value = value.into();
    Reason::BadSize.unless(value >= least, || format!("{name} is {value}")).map(|()| value as usize)
}

impl Shape {
    pub fn basic(lengths: &[i32], code: u32, batch: i32) -> Result<Self> {
        Self::new(lengths, kinds_of(code)?, batch, [None, None])
    }

    pub fn many<T: Copy + Into<i64>>(
        rank: i32,
        lengths: List<T>,
        [input, output]: [(List<T>, T, T); 2],
        kinds: Result<[Kind; 2]>,
        batch: T,
    ) -> Result<Self> {
        Reason::BadSize.unless((1..=3).contains(&rank), || format!("the rank is {rank}"))?;
        let lengths = lengths.read(rank as usize).ok_or_else(|| Reason::BadValue.because("n is a null pointer"))?;
        let storage = |(embedding, stride, distance): (List<T>, T, T)| -> Result<_> {
            let Some(embedding) = embedding.read(rank as usize) else { return Ok(None) };
            // The first size leads nowhere, and programs often leave it 0.
            let sizes = embedding
                .into_iter()
                .enumerate()
                .map(|(axis, size)| at_least(axis.min(1) as i64, "an embedding size", size));
            let (stride, distance) = (at_least(1, "a stride", stride)?, at_least(0, "a distance", distance)?);
            Ok(Some(Storage { embedding: sizes.collect::<Result<_>>()?, stride, distance }))
        };
        Self::new(&lengths, kinds?, batch, [storage(input)?, storage(output)?])
    }

    fn new<T: Copy + Into<i64>>(
        lengths: &[T],
        kinds: [Kind; 2],
        batch: T,
        storage: [Option<Storage>; 2],
    ) -> Result<Self> {
        let lengths = lengths.iter().map(|&length| at_least(1, "a length", length)).collect::<Result<_>>()?;
        Ok(Self { lengths, batch: at_least(1, "the batch", batch)?, kinds, storage })
    }

    /// Its `cufftType`.
    pub fn code(&self) -> u32 {
        TYPES.into_iter().find_map(|(code, kinds)| (kinds == self.kinds).then_some(code)).unwrap_or_default()
    }

    /// Of one signal.
    pub fn bytes(&self) -> u64 {
        let element = self.kinds[0].bytes().min(self.kinds[1].bytes());
        self.lengths.iter().fold(element, |bytes, &length| bytes.saturating_mul(length)) as u64
    }

    /// The spectrum of a real signal is kept only in half.
    fn stored_lengths(&self, side: usize) -> Vec<usize> {
        let mut lengths = self.lengths.clone();
        if !self.kinds[1 - side].is_complex() {
            lengths.last_mut().into_iter().for_each(|length| *length = *length / 2 + 1);
        }
        lengths
    }

    /// Of the batch, and then of each dimension.
    fn strides(&self, side: usize, is_in_place: bool) -> Vec<usize> {
        let (sizes, innermost) = match &self.storage[side] {
            Some(storage) => (storage.embedding.clone(), storage.stride),
            None => (self.stored_lengths(side), 1),
        };
        let mut strides = vec![innermost];
        for (axis, &size) in sizes.iter().rev().enumerate() {
            // Each row of a real signal has room for its spectrum.
            let is_padded = axis == 0 && is_in_place && self.storage[side].is_none() && !self.kinds[side].is_complex();
            strides.insert(0, strides[0].saturating_mul(if is_padded { size / 2 * 2 + 2 } else { size }));
        }
        strides[0] = self.storage[side].as_ref().map_or(strides[0], |storage| storage.distance);
        strides
    }

    pub fn axes(&self, is_in_place: bool) -> Vec<Axis> {
        let strides = [0, 1].map(|side| self.strides(side, is_in_place));
        let lengths = [self.batch].into_iter().chain(self.lengths.iter().copied());
        lengths
            .enumerate()
            .map(|(axis, length)| Axis { length, strides: [strides[0][axis], strides[1][axis]] })
            .collect()
    }

    /// The elements from the first of one side to its last.
    pub fn span(&self, axes: &[Axis], side: usize) -> usize {
        let lengths = [self.batch].into_iter().chain(self.stored_lengths(side));
        lengths
            .zip(axes)
            .map(|(length, axis)| (length - 1).saturating_mul(axis.strides[side]))
            .fold(1, usize::saturating_add)
    }
}
