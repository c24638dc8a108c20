//! The jobs that the routines of all levels come down to.

use warploom_numerics::{self as numerics, Form, Kind, Layout, View};

use crate::data_type::kind_of;
use crate::entry::{Result, unsupported};
use crate::job::{Job, Operand};

/// `c = alpha * a + beta * b`
pub fn sum([alpha, beta]: [Operand; 2], [a, b, c]: [Operand; 3]) -> Job {
    Job::new(
        [alpha, a.weighed_by(&alpha), beta, b.weighed_by(&beta), c.written()],
        |[alpha, a, beta, b, c], workers| {
            numerics::add((alpha.get(0), a), (beta.get(0), b), c, workers);
        },
    )
}

fn product_operands([alpha, beta]: [Operand; 2], [a, b, c]: [Operand; 3]) -> [Operand; 5] {
    let [a, b] = [a, b].map(|factor| factor.weighed_by(&alpha).used_if(!c.is_empty()));
    [alpha, a, b, beta, c.written()]
}

/// `c = alpha * a * b + beta * c`
pub fn product(factors: [Operand; 2], matrices: [Operand; 3]) -> Job {
    Job::new(product_operands(factors, matrices), |[alpha, a, b, beta, c], workers| {
        numerics::multiply(alpha.get(0), a, b, beta.get(0), c, workers);
    })
}

/// As [`product`], but with `a` on the right if so asked.
pub fn sided_product(is_right: bool, factors: [Operand; 2], [a, b, c]: [Operand; 3]) -> Job {
    product(factors, if is_right { [b, a, c] } else { [a, b, c] })
}

/// The transpose, which for a Hermitian result is the conjugate one.
pub fn mirrored(matrix: Operand, form: Form) -> Operand {
    matrix.map(|layout| if form == Form::Hermitian { layout.conjugated() } else { layout }).map(Layout::transposed)
}

/// `c = alpha * a * b' + beta * c`, plus the mirror image of that product, where `'` is as in [`mirrored`].
pub fn two_products(factors: [Operand; 2], [a, b, c]: [Operand; 3], form: Form) -> Job {
    let is_hermitian = form == Form::Hermitian;
    Job::new(product_operands(factors, [a, mirrored(b, form), c]), move |[alpha, a, b, beta, c], workers| {
        let alpha = alpha.get(0);
        numerics::multiply(alpha, a, b, beta.get(0), c, workers);
        let (alpha, [a, b]) = if is_hermitian { (alpha.conj(), [a, b].map(View::conjugated)) } else { (alpha, [a, b]) };
        numerics::multiply(alpha, b.transposed(), a.transposed(), 1.0.into(), c, workers);
    })
}

/// `b = alpha * a⁻¹ * b`
pub fn solution(alpha: Operand, a: Operand, b: Operand) -> Job {
    Job::new([alpha, a.weighed_by(&alpha).used_if(!b.is_empty()), b.written()], |[alpha, a, b], workers| {
        numerics::solve_triangular(alpha.get(0), a, b, workers);
    })
}

/// The kind of alpha and beta, if cuBLAS has a product of these kinds. Older programs give a `cudaDataType` for the
/// `cublasComputeType_t`.
pub fn scale_kind(compute_type: u32, kinds: [Kind; 3]) -> Result<Kind> {
    use Kind::*;
    let precision = match compute_type {
        64 | 65 => F16,
        68 | 69 | 74 | 75 | 77 => F32,
        70 | 71 => F64,
        72 | 73 => I32,
        data_type => kind_of(data_type)?.real(),
    };
    match (precision, kinds) {
        (F16, [F16, F16, F16]) | (F64, [F64, F64, F64]) | (I32, [I8, I8, I32]) => Ok(precision),
        (F32, [F16, F16, F16 | F32] | [Bf16, Bf16, Bf16 | F32] | [I8, I8, F32] | [F32, F32, F32]) => Ok(F32),
        (F32, [C32, C32, C32]) | (F64, [C64, C64, C64]) => Ok(kinds[0]),
        (_, [a, b, c]) => Err(unsupported(format_args!("a product of {a:?} and {b:?} into {c:?} in {precision:?}"))),
    }
}
