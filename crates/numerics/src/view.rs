//! A matrix in memory. Arithmetic reads and writes it in runs down a column, so that it need not know the layout.

use std::marker::PhantomData;
use std::ops::Range;

use crate::layout::within;
use crate::number::{Number, Stored, with_stored};
use crate::{Form, Kind, Layout, Wide};

/// The length of a run that stays in the nearest cache.
pub(crate) const RUN: usize = 512;

/// Like a `Cell`, it can be written through any copy.
#[derive(Clone, Copy)]
pub struct View<'a> {
    address: usize,
    pub(crate) layout: Layout,
    memory: PhantomData<&'a ()>,
}

impl<'a> View<'a> {
    /// # Safety
    /// The footprint is aligned memory that is valid for `'a`, and that nothing else uses meanwhile. It may be
    /// read-only if the view is only ever an input, and absent if the view is only ever multiplied by 0.
    pub unsafe fn new(address: usize, layout: Layout) -> Self {
        Self { address, layout, memory: PhantomData }
    }

    /// Zeros of any kind, in memory that is only lent.
    pub(crate) fn zeros(memory: &'a mut Vec<Wide>, kind: Kind, size: [usize; 2]) -> Self {
        *memory = vec![Wide::ZERO; (size[0] * size[1] * kind.bytes()).div_ceil(size_of::<Wide>())];
        // SAFETY: the memory is large enough, has the widest alignment, and is borrowed.
        unsafe { Self::new(memory.as_mut_ptr() as usize, Layout::matrix(kind, size, size[0])) }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn size(&self) -> [usize; 2] {
        self.layout.size
    }

    pub fn kind(&self) -> Kind {
        self.layout.kind
    }

    pub fn transposed(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }

    pub fn conjugated(self) -> Self {
        Self { layout: self.layout.conjugated(), ..self }
    }

    /// Of a matrix that is stored whole.
    pub(crate) fn part(self, triangle: crate::Triangle, form: Form) -> Self {
        Self { layout: self.layout.triangle(triangle).with_form(form), ..self }
    }

    pub(crate) fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.size()[0] && columns.end <= self.size()[1]);
        Self { layout: self.layout.block(rows, columns), ..self }
    }

    pub(crate) fn rows(self, rows: Range<usize>) -> Self {
        self.block(rows, 0..self.size()[1])
    }

    pub(crate) fn columns(self, columns: Range<usize>) -> Self {
        self.block(0..self.size()[0], columns)
    }

    pub(crate) fn pointer<S>(&self, place: [usize; 2]) -> *mut S {
        (self.address as *mut S).wrapping_offset(self.layout.offset(place))
    }

    pub(crate) fn starts_with(&self, other: &View) -> bool {
        (self.address, self.layout.offset([0; 2])) == (other.address, other.layout.offset([0; 2]))
    }

    /// An element of the first column.
    pub fn get(&self, row: usize) -> Wide {
        let mut value = [Wide::ZERO];
        self.read(row, 0, &mut value);
        value[0]
    }

    pub fn set(&self, row: usize, value: impl Into<Wide>) {
        self.write(row, 0, &[value.into()]);
    }

    /// Takes the elements of a column from row `first` on.
    pub(crate) fn read<T: Number>(&self, first: usize, column: usize, run: &mut [T]) {
        let (rows, stored) = self.split(first, column, run.len());
        self.load(stored.start, column, &mut run[stored.start - first..stored.end - first]);
        for implied in [rows.start..stored.start, stored.end..rows.end].into_iter().filter(|rows| !rows.is_empty()) {
            let part = &mut run[implied.start - first..implied.end - first];
            part.fill(T::zero());
            let mirror = match self.layout.form {
                Form::Symmetric => self.transposed(),
                Form::Hermitian => self.transposed().conjugated(),
                Form::General | Form::UnitDiagonal => continue,
            };
            let (_, mirrored) = mirror.split(implied.start, column, part.len());
            mirror.load(mirrored.start, column, &mut run[mirrored.start - first..mirrored.end - first]);
        }
        match (self.layout.form, column.checked_sub(first).and_then(|index| run.get_mut(index))) {
            (Form::UnitDiagonal, Some(diagonal)) => *diagonal = T::one(),
            (Form::Hermitian, Some(diagonal)) => *diagonal = T::narrow(diagonal.widen().re.into()),
            _ => {}
        }
    }

    /// Changes only the elements that are stored.
    pub(crate) fn write<T: Number>(&self, first: usize, column: usize, run: &[T]) {
        let (_, stored) = self.split(first, column, run.len());
        self.store(stored.start, column, &run[stored.start - first..stored.end - first]);
        if self.layout.form == Form::Hermitian && stored.contains(&column) {
            self.store(column, column, &[T::narrow(run[column - first].widen().re.into())]);
        }
    }

    /// The rows of a run, and those of them that are stored.
    fn split(&self, first: usize, column: usize, length: usize) -> (Range<usize>, Range<usize>) {
        let rows = first..first + length;
        assert!(rows.end <= self.size()[0] && column < self.size()[1]);
        (rows.clone(), within(&rows, self.layout.stored_rows(column..column + 1)))
    }

    fn load<T: Number>(&self, first: usize, column: usize, run: &mut [T]) {
        // SAFETY: stored elements lie in the footprint.
        with_stored!(self.kind(), S => self.visit(first, column, run.iter_mut(), |value, place: *mut S| unsafe {
            *value = T::narrow(place.read().widen());
        }));
        if self.layout.is_conjugate {
            run.iter_mut().for_each(|value| *value = value.conjugate());
        }
    }

    fn store<T: Number>(&self, first: usize, column: usize, run: &[T]) {
        assert!(!self.layout.is_conjugate);
        // SAFETY: stored elements lie in the footprint.
        with_stored!(self.kind(), S => self.visit(first, column, run.iter(), |value, place: *mut S| unsafe {
            place.write(S::narrow(value.widen()));
        }));
    }

    /// Pairs items with the places down a column. The first loop is the one that vectorises.
    #[inline(always)]
    fn visit<S, I>(&self, first: usize, column: usize, items: impl Iterator<Item = I>, visit: impl Fn(I, *mut S)) {
        let (start, items) = (self.pointer::<S>([first, column]), items.enumerate());
        match (self.layout.has_even_columns(), self.layout.strides[0]) {
            (true, 1) => items.for_each(|(index, item)| visit(item, start.wrapping_add(index))),
            (true, step) => items.for_each(|(index, item)| visit(item, start.wrapping_offset(index as isize * step))),
            (false, _) => items.for_each(|(index, item)| visit(item, self.pointer([first + index, column]))),
        }
    }

    /// All elements, column by column.
    pub(crate) fn read_all<T: Number>(&self) -> Vec<T> {
        let [rows, columns] = self.size();
        let mut all = vec![T::zero(); rows * columns];
        all.chunks_mut(rows.max(1)).enumerate().for_each(|(column, run)| self.read(0, column, run));
        all
    }

    pub(crate) fn write_all<T: Number>(&self, all: &[T]) {
        all.chunks(self.size()[0].max(1)).enumerate().for_each(|(column, run)| self.write(0, column, run));
    }
}
