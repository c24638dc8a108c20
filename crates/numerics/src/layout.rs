//! Where the elements of a matrix lie, and which of them are only implied.

use std::ops::Range;

use crate::Kind;

/// More diagonals than any matrix has.
const ALL: isize = isize::MAX / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    Upper,
}

/// What the stored elements imply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The others are 0.
    General,
    /// The others are 0, and the diagonal is 1 whatever is stored.
    UnitDiagonal,
    Symmetric,
    Hermitian,
}

/// The memory that a layout may use, in elements from its address: `count` runs of `length`, which are `pitch` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    pub length: usize,
    pub count: usize,
    pub pitch: usize,
}

/// Every vector and matrix of BLAS is one of these. Pairs are of a row and a column.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(crate) kind: Kind,
    pub(crate) size: [usize; 2],
    /// Of the first element.
    origin: isize,
    pub(crate) strides: [isize; 2],
    /// By how much a stride grows at each step, as in a packed triangle.
    growth: [isize; 2],
    /// The stored diagonals below and above the main one.
    band: [isize; 2],
    pub(crate) form: Form,
    pub(crate) is_conjugate: bool,
    footprint: Footprint,
}

impl Layout {
    /// Column by column.
    pub fn matrix(kind: Kind, size @ [length, count]: [usize; 2], pitch: usize) -> Self {
        Self {
            kind,
            size,
            origin: 0,
            strides: [1, pitch as isize],
            growth: [0; 2],
            band: [ALL; 2],
            form: Form::General,
            is_conjugate: false,
            footprint: Footprint { length, count, pitch },
        }
    }

    /// One column. With a negative step, its first element lies last.
    pub fn vector(kind: Kind, length: usize, step: isize) -> Self {
        let origin = length.saturating_sub(1) as isize * (-step).max(0);
        let row = Self::matrix(kind, [1, length], step.unsigned_abs());
        Self { origin, strides: [0, step], ..row }.transposed()
    }

    pub fn scalar(kind: Kind) -> Self {
        Self::vector(kind, 1, 1)
    }

    /// Each diagonal is stored as a row, from the highest on.
    pub fn banded(kind: Kind, size: [usize; 2], [below, above]: [usize; 2], pitch: usize) -> Self {
        let stored = Self::matrix(kind, [below + above + 1, size[1]], pitch);
        let band = [below as isize, above as isize];
        Self { size, origin: band[1], strides: [1, pitch as isize - 1], band, ..stored }
    }

    /// The columns of a triangle, with no gaps between them.
    pub fn packed(kind: Kind, side: usize, triangle: Triangle) -> Self {
        let (stride, growth) = if triangle == Triangle::Upper { (0, 1) } else { (side as isize, -1) };
        let stored = Self::vector(kind, side * (side + 1) / 2, 1);
        Self { size: [side; 2], strides: [1, stride], growth: [0, growth], ..stored }.triangle(triangle)
    }

    /// Leaves out the other triangle.
    pub fn triangle(mut self, triangle: Triangle) -> Self {
        self.band[usize::from(triangle == Triangle::Lower)] = 0;
        self
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn transposed(mut self) -> Self {
        self.size.reverse();
        [&mut self.strides, &mut self.growth, &mut self.band].into_iter().for_each(|pair| pair.reverse());
        self
    }

    pub fn conjugated(self) -> Self {
        Self { is_conjugate: !self.is_conjugate && self.kind.is_complex(), ..self }
    }

    /// A vector as each column of a matrix.
    pub fn repeated(self, columns: usize) -> Self {
        Self { size: [self.size[0], columns], strides: [self.strides[0], 0], ..self }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    pub fn footprint(&self) -> Footprint {
        match self.footprint {
            _ if self.size.contains(&0) => Footprint { length: 0, count: 0, pitch: 0 },
            Footprint { length, pitch: 0, .. } => Footprint { length, count: 1, pitch: length },
            Footprint { length, count, pitch } if pitch == length || count == 1 => {
                let length = length.saturating_mul(count);
                Footprint { length, count: 1, pitch: length }
            }
            apart => apart,
        }
    }

    /// A block of a triangle is a square on the diagonal, or lies wholly beside it.
    pub(crate) fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let corner = [rows.start as isize, columns.start as isize];
        let shift = corner[0] - corner[1];
        Self {
            size: [rows.len(), columns.len()],
            origin: self.offset([rows.start, columns.start]),
            strides: [0, 1].map(|axis| self.strides[axis] + self.growth[axis] * corner[axis]),
            band: [self.band[0] - shift, self.band[1] + shift],
            form: if shift == 0 { self.form } else { Form::General },
            ..self
        }
    }

    #[inline]
    pub(crate) fn offset(&self, place: [usize; 2]) -> isize {
        let along = |axis: usize| {
            let index = place[axis] as isize;
            index * self.strides[axis] + self.growth[axis] * (index * (index + 1) / 2)
        };
        self.origin + along(0) + along(1)
    }

    pub(crate) fn is_lower(&self) -> bool {
        self.band[0] > 0
    }

    /// Whether strides alone lead to every element.
    pub(crate) fn is_strided(&self) -> bool {
        let is_whole = (0..2).all(|axis| self.band[axis] + 1 >= self.size[axis] as isize);
        is_whole && self.form == Form::General && self.growth == [0; 2]
    }

    /// Whether the elements of a column follow each other at one stride.
    pub(crate) fn has_even_columns(&self) -> bool {
        self.growth[0] == 0
    }

    /// The rows that are stored of any of the columns.
    pub(crate) fn stored_rows(&self, columns: Range<usize>) -> Range<usize> {
        let row = |index: isize| index.clamp(0, self.size[0] as isize) as usize;
        row(columns.start as isize - self.band[1])..row(columns.end as isize + self.band[0])
    }

    /// The rows that need not be 0 in any of the columns.
    pub(crate) fn occupied_rows(&self, columns: Range<usize>) -> Range<usize> {
        let is_mirrored = matches!(self.form, Form::Symmetric | Form::Hermitian);
        let band = if is_mirrored { [self.band[0].max(self.band[1]); 2] } else { self.band };
        Self { band, ..*self }.stored_rows(columns)
    }
}

/// What two ranges have in common. If that is nothing, it still lies within `outer`.
pub(crate) fn within(outer: &Range<usize>, other: Range<usize>) -> Range<usize> {
    let start = other.start.clamp(outer.start, outer.end);
    start..other.end.clamp(start, outer.end)
}
