//! Checks the arguments that routines share, and makes operands of them.

use warploom_numerics::{Form, Kind, Layout, Triangle};
use warploom_runtime::Address;

use crate::data_type::kind_of;
use crate::entry::{Reason, Result};
use crate::job::{Operand, Source};

pub const NOT_TRANSPOSED: u32 = 0;

/// The program's pointer to a number, on the host or the device. Only C can make one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Scalar(Address);

impl Scalar {
    pub fn address(self) -> Address {
        self.0
    }
}

pub fn size(name: &str, value: i32) -> Result<usize> {
    usize::try_from(value).map_err(|_| Reason::BadValue.because(format!("{name} is {value}")))
}

fn choose<T: Copy, const N: usize>(name: &str, value: u32, choices: [T; N]) -> Result<T> {
    choices.get(value as usize).copied().ok_or_else(|| Reason::BadValue.because(format!("{name} is {value}")))
}

pub fn is_right(side: u32) -> Result<bool> {
    choose("the cublasSideMode_t", side, [false, true])
}

pub fn diagonal(diag: u32) -> Result<Form> {
    choose("the cublasDiagType_t", diag, [Form::General, Form::UnitDiagonal])
}

/// What a `cublasOperation_t` makes of a matrix.
pub fn operated(matrix: Operand, trans: u32) -> Result<Operand> {
    let adjoint = matrix.layout.transposed().conjugated();
    let layout = choose("the cublasOperation_t", trans, [matrix.layout, matrix.layout.transposed(), adjoint])?;
    Ok(Operand { layout, ..matrix })
}

#[derive(Clone, Copy)]
pub struct Call {
    /// Of arrays and scalars.
    pub kind: Kind,
    pub has_device_scalars: bool,
}

impl Call {
    pub fn of(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn typed(self, data_type: u32) -> Result<Self> {
        kind_of(data_type).map(|kind| self.of(kind))
    }

    pub fn real(self) -> Self {
        self.of(self.kind.real())
    }

    pub fn scalar(self, name: &'static str, Scalar(address): Scalar) -> Result<Operand> {
        if self.has_device_scalars {
            return Ok(Operand::new(name, Source::Device(address, 0), Layout::scalar(self.kind)));
        }
        // SAFETY: the program points to a number.
        unsafe { Operand::copied(name, address, self.kind) }
    }

    pub fn alpha(self, alpha: Scalar) -> Result<Operand> {
        self.scalar("alpha", alpha)
    }

    pub fn factors(self, alpha: Scalar, beta: Scalar) -> Result<[Operand; 2]> {
        Ok([self.alpha(alpha)?, self.scalar("beta", beta)?])
    }

    pub fn result(self, name: &'static str, address: Address) -> Operand {
        let source = if self.has_device_scalars { Source::Device(address, 0) } else { Source::Host(address) };
        Operand::new(name, source, Layout::scalar(self.kind)).written()
    }

    pub fn array(self, name: &'static str, address: Address, step: i64) -> Array {
        Array { name, kind: self.kind, source: Source::Device(address, 0), step, storage: Storage::Whole }
    }

    pub fn packed(self, address: Address) -> Array {
        Array { storage: Storage::Packed, ..self.array("AP", address, 0) }
    }
}

macro_rules! arrays {
    ($($method:ident: $name:literal),*) => {
        impl Call {
            $(pub fn $method(self, address: Address, step: i32) -> Array {
                self.array($name, address, step.into())
            })*
        }
    };
}

arrays!(a: "A", b: "B", c: "C", x: "x", y: "y");

/// How a triangle is stored.
#[derive(Clone, Copy)]
enum Storage {
    Whole,
    /// With this many diagonals beside the main one.
    Band(i32),
    Packed,
}

/// A pointer with its increment or leading dimension, whose size is still to come.
#[derive(Clone, Copy)]
pub struct Array {
    name: &'static str,
    pub kind: Kind,
    source: Source,
    step: i64,
    storage: Storage,
}

impl Array {
    pub fn band(self, diagonals: i32) -> Self {
        Self { storage: Storage::Band(diagonals), ..self }
    }

    /// The first of a batch.
    pub fn strided(self, stride: i64) -> Self {
        let Source::Device(address, _) = self.source else { return self };
        Self { source: Source::Device(address, stride), ..self }
    }

    /// The pointer is to the pointers of a batch.
    pub fn listed(self) -> Self {
        let Source::Device(address, _) = self.source else { return self };
        Self { source: Source::Listed(address), ..self }
    }

    fn with(self, layout: Layout) -> Operand {
        Operand::new(self.name, self.source, layout)
    }

    /// As level 1 has it, where no length or increment is wrong.
    pub fn run(self, length: i32) -> Operand {
        self.with(Layout::vector(self.kind, length.max(0) as usize, self.step as isize))
    }

    /// Routines of one vector do nothing unless its increment is positive.
    pub fn ascending_run(self, length: i32) -> Operand {
        self.run(if self.step > 0 { length } else { 0 })
    }

    pub fn vector(self, length: usize) -> Result<Operand> {
        Reason::BadValue.unless(self.step != 0, || format!("the increment of {} is 0", self.name))?;
        Ok(self.run(length as i32))
    }

    fn pitch(self, least: usize) -> Result<usize> {
        usize::try_from(self.step).ok().filter(|&pitch| pitch >= least).ok_or_else(|| {
            let Self { name, step, .. } = self;
            Reason::BadValue.because(format!("the leading dimension of {name} is {step}, but must be at least {least}"))
        })
    }

    pub fn matrix(self, size: [usize; 2]) -> Result<Operand> {
        Ok(self.with(Layout::matrix(self.kind, size, self.pitch(size[0])?)))
    }

    /// `size` is what the matrix has after the operation.
    pub fn operated(self, trans: u32, size @ [rows, columns]: [usize; 2]) -> Result<Operand> {
        operated(self.matrix(if trans == NOT_TRANSPOSED { size } else { [columns, rows] })?, trans)
    }

    pub fn banded(self, size: [usize; 2], band @ [below, above]: [usize; 2]) -> Result<Operand> {
        Ok(self.with(Layout::banded(self.kind, size, band, self.pitch(below + above + 1)?)))
    }

    /// A square matrix of which one triangle is stored.
    pub fn triangle(self, side: usize, uplo: u32, form: Form) -> Result<Operand> {
        let triangle = choose("the cublasFillMode_t", uplo, [Triangle::Lower, Triangle::Upper])?;
        let stored = match self.storage {
            Storage::Whole => self.matrix([side; 2])?,
            Storage::Band(k) if triangle == Triangle::Lower => self.banded([side; 2], [size("k", k)?, 0])?,
            Storage::Band(k) => self.banded([side; 2], [0, size("k", k)?])?,
            Storage::Packed => self.with(Layout::packed(self.kind, side, triangle)),
        };
        Ok(stored.map(|layout| layout.triangle(triangle).with_form(form)))
    }

    pub fn triangular(self, side: usize, [uplo, trans, diag]: [u32; 3]) -> Result<Operand> {
        operated(self.triangle(side, uplo, diagonal(diag)?)?, trans)
    }
}
