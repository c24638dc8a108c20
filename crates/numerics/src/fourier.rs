//! Batches of discrete Fourier transforms in any number of dimensions. None is normalised.

use std::sync::Arc;

use num_complex::Complex;
use num_traits::Zero;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use crate::workers::piece;
use crate::{Kind, Workers};

/// Lines that are gathered together, so that neighbours share their cache lines.
const GROUP: usize = 16;

/// One dimension of the data, or the batch. Pairs are of the input and the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// As the signal has it. Along the last axis, the spectrum of a real signal keeps only half and one.
    pub length: usize,
    /// In elements.
    pub strides: [usize; 2],
}

/// The twiddle factors for some lengths, which take longer to make than to use.
#[derive(Clone)]
pub struct Plan(Arc<dyn Transform>);

impl Plan {
    /// The `kinds` of input and output have one precision, and one at least is complex.
    pub fn new(kinds: [Kind; 2], lengths: &[usize]) -> Self {
        let is_complex = kinds.map(Kind::is_complex);
        match kinds[0].real() {
            Kind::F32 => Self(Arc::new(Planned::<f32>::new(is_complex, lengths))),
            _ => Self(Arc::new(Planned::<f64>::new(is_complex, lengths))),
        }
    }

    /// The batch is the first of the `axes`. An input that is not also the output stays as it was.
    ///
    /// # Safety
    /// The axes lead from both addresses to aligned memory that nothing else uses meanwhile.
    pub unsafe fn run(&self, addresses: [usize; 2], axes: &[Axis], is_inverse: bool, workers: Workers) {
        let grid = |side: usize| Grid {
            address: addresses[side],
            lengths: axes.iter().map(|axis| axis.length).collect(),
            strides: axes.iter().map(|axis| axis.strides[side]).collect(),
        };
        self.0.run(grid(0), grid(1), is_inverse, workers);
    }
}

/// Valid memory, whose users know the type of its elements.
struct Grid {
    address: usize,
    lengths: Vec<usize>,
    strides: Vec<usize>,
}

impl Grid {
    fn dense<T>(memory: &mut [T], lengths: &[usize]) -> Self {
        let strides = (1..=lengths.len()).map(|axis| lengths[axis..].iter().product()).collect();
        Self { address: memory.as_mut_ptr() as usize, lengths: lengths.into(), strides }
    }

    fn halved(mut self) -> Self {
        self.lengths.last_mut().into_iter().for_each(|length| *length = *length / 2 + 1);
        self
    }

    /// Where one of the lines along `axis` starts.
    fn start<T>(&self, axis: usize, mut line: usize) -> *mut T {
        let mut offset = 0;
        for other in (0..self.lengths.len()).rev().filter(|&other| other != axis) {
            offset += line % self.lengths[other] * self.strides[other];
            line /= self.lengths[other];
        }
        (self.address as *mut T).wrapping_add(offset)
    }

    /// Pairs the elements of some lines with those of a buffer that holds them one after another.
    fn visit<T>(&self, axis: usize, first: usize, buffer: &mut [T], visit: impl Fn(&mut T, *mut T)) {
        let (length, stride) = (self.lengths[axis], self.strides[axis]);
        let lines = buffer.chunks_mut(length).zip(first..).map(|(line, index)| (line, self.start::<T>(axis, index)));
        if stride == 1 {
            for (line, start) in lines {
                line.iter_mut().enumerate().for_each(|(index, value)| visit(value, start.wrapping_add(index)));
            }
            return;
        }
        let mut lines: Vec<_> = lines.collect();
        for index in 0..length {
            lines.iter_mut().for_each(|(line, start)| visit(&mut line[index], start.wrapping_add(index * stride)));
        }
    }
}

/// Gives `transform` the lines along an axis, several at a time, and stores the lines that it returns.
fn pass<I: Copy + Zero, O: Copy>(
    [from, to]: [&Grid; 2],
    axis: usize,
    workers: Workers,
    transform: &(dyn Fn(Vec<I>) -> Vec<O> + Sync),
) {
    let length = from.lengths[axis];
    let lines = from.lengths.iter().product::<usize>() / length;
    let group = lines.div_ceil(workers.threads as usize).min(GROUP);
    workers.for_each(lines.div_ceil(group), group * length * (1 + length.ilog2() as usize / 2), &|index| {
        let lines = piece(index, group, lines);
        let mut given = vec![I::zero(); lines.len() * length];
        // SAFETY: a grid is valid memory.
        from.visit(axis, lines.start, &mut given, |value, place| *value = unsafe { place.read() });
        // SAFETY: as above, and no other thread has these lines.
        to.visit(axis, lines.start, &mut transform(given), |value, place| unsafe { place.write(*value) });
    });
}

trait Transform: Send + Sync {
    fn run(&self, input: Grid, output: Grid, is_inverse: bool, workers: Workers);
}

struct Planned<T> {
    /// Forward and inverse, for each axis along which the signal is complex.
    complex: Vec<[Arc<dyn Fft<T>>; 2]>,
    last: LastAxis<T>,
}

enum LastAxis<T> {
    Complex,
    FromReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
}

impl<T: FftNum> Planned<T> {
    fn new(is_complex: [bool; 2], lengths: &[usize]) -> Self {
        let (&length, outer) = lengths.split_last().expect("a transform has an axis");
        let (lengths, last) = match is_complex {
            [false, _] => (outer, LastAxis::FromReal(RealFftPlanner::new().plan_fft_forward(length))),
            [_, false] => (outer, LastAxis::ToReal(RealFftPlanner::new().plan_fft_inverse(length))),
            _ => (lengths, LastAxis::Complex),
        };
        let mut planner = FftPlanner::new();
        let both = |&length| [FftDirection::Forward, FftDirection::Inverse].map(|way| planner.plan_fft(length, way));
        Self { complex: lengths.iter().map(both).collect(), last }
    }

    /// The first pass moves the data, and the others work in place.
    fn complex_passes<'a>(&self, mut from: &'a Grid, to: &'a Grid, is_inverse: bool, workers: Workers) {
        for (axis, plans) in self.complex.iter().enumerate().rev() {
            pass([std::mem::replace(&mut from, to), to], axis + 1, workers, &|mut lines| {
                plans[usize::from(is_inverse)].process(&mut lines);
                lines
            });
        }
    }
}

impl<T: FftNum> Transform for Planned<T> {
    fn run(&self, input: Grid, output: Grid, is_inverse: bool, workers: Workers) {
        let last = input.lengths.len() - 1;
        match &self.last {
            LastAxis::Complex => self.complex_passes(&input, &output, is_inverse, workers),
            LastAxis::FromReal(plan) => {
                let output = output.halved();
                pass([&input, &output], last, workers, &|signals| spectra_of(&**plan, signals));
                self.complex_passes(&output, &output, false, workers);
            }
            LastAxis::ToReal(plan) => {
                let (mut spectra, mut memory) = (input.halved(), Vec::new());
                if !self.complex.is_empty() {
                    memory.resize(spectra.lengths.iter().product(), Complex::<T>::zero());
                    let between = Grid::dense(&mut memory, &spectra.lengths);
                    self.complex_passes(&spectra, &between, true, workers);
                    spectra = between;
                }
                pass([&spectra, &output], last, workers, &|spectra| signals_of(&**plan, spectra));
            }
        }
    }
}

fn spectra_of<T: FftNum>(plan: &dyn RealToComplex<T>, mut signals: Vec<T>) -> Vec<Complex<T>> {
    let mut spectra = vec![Complex::zero(); signals.len() / plan.len() * plan.complex_len()];
    let mut scratch = plan.make_scratch_vec();
    for (signal, spectrum) in signals.chunks_mut(plan.len()).zip(spectra.chunks_mut(plan.complex_len())) {
        plan.process_with_scratch(signal, spectrum, &mut scratch).expect("the lengths are the plan's");
    }
    spectra
}

fn signals_of<T: FftNum>(plan: &dyn ComplexToReal<T>, mut spectra: Vec<Complex<T>>) -> Vec<T> {
    let mut signals = vec![T::zero(); spectra.len() / plan.complex_len() * plan.len()];
    let mut scratch = plan.make_scratch_vec();
    for (signal, spectrum) in signals.chunks_mut(plan.len()).zip(spectra.chunks_mut(plan.complex_len())) {
        // No real signal has these parts.
        spectrum[0].im = T::zero();
        if plan.len().is_multiple_of(2) {
            spectrum[plan.len() / 2].im = T::zero();
        }
        plan.process_with_scratch(spectrum, signal, &mut scratch).expect("the lengths are the plan's");
    }
    signals
}
