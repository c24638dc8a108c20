//! Vectors.

use warploom_numerics::{self as numerics, Kind, Layout, View, Wide, Workers};
use warploom_runtime::Address;

use super::arguments::{Array, Call, Scalar};
use super::products::sum;
use super::routine::routines;
use crate::entry::Result;
use crate::job::{Job, Operand};

routines! { |call|
    ["Is" "Id" "Ic" "Iz"] "amax_v2" (n, x, incx, result) => extreme(call, n, call.x(x, incx), f64::gt, result);
    ["Is" "Id" "Ic" "Iz"] "amin_v2" (n, x, incx, result) => extreme(call, n, call.x(x, incx), f64::lt, result);
    ["S" "D" "Sc" "Dz"] "asum_v2" (n, x, incx, result)
        => measure(call.real(), n, call.x(x, incx), numerics::absolute_sum, result);
    ["S" "D" "Sc" "Dz"] "nrm2_v2" (n, x, incx, result) => measure(call.real(), n, call.x(x, incx), numerics::norm, result);
    [""] "Nrm2Ex" (n, x, xType, incx, result, resultType, executionType)
        => measure(call.typed(resultType)?.real(), n, call.typed(xType)?.x(x, incx), numerics::norm, result);

    real "dot_v2" (n, x, incx, y, incy, result) => dot(call, call.x(x, incx).run(n), call.y(y, incy).run(n), result);
    complex "dotu_v2" (n, x, incx, y, incy, result) => dot(call, call.x(x, incx).run(n), call.y(y, incy).run(n), result);
    complex "dotc_v2" (n, x, incx, y, incy, result)
        => dot(call, call.x(x, incx).run(n).map(Layout::conjugated), call.y(y, incy).run(n), result);
    [""] "DotEx" (n, x, xType, incx, y, yType, incy, result, resultType, executionType) => {
        let [x, y] = [call.typed(xType)?.x(x, incx), call.typed(yType)?.y(y, incy)];
        dot(call.typed(resultType)?, x.run(n), y.run(n), result)
    };

    all "axpy_v2" (n, alpha, x, incx, y, incy) => axpy(call.alpha(alpha)?, n, call.x(x, incx), call.y(y, incy));
    [""] "AxpyEx" (n, alpha, alphaType, x, xType, incx, y, yType, incy, executionType)
        => axpy(call.typed(alphaType)?.alpha(alpha)?, n, call.typed(xType)?.x(x, incx), call.typed(yType)?.y(y, incy));
    all "scal_v2" (n, alpha, x, incx) => scal(call.alpha(alpha)?, n, call.x(x, incx));
    ["Cs" "Zd"] "scal_v2" (n, alpha, x, incx) => scal(call.real().alpha(alpha)?, n, call.x(x, incx));
    [""] "ScalEx" (n, alpha, alphaType, x, xType, incx, executionType)
        => scal(call.typed(alphaType)?.alpha(alpha)?, n, call.typed(xType)?.x(x, incx));
    all "copy_v2" (n, x, incx, y, incy)
        => Ok(Job::new([call.x(x, incx).run(n), call.y(y, incy).run(n).written()], |[x, y], on| numerics::copy(x, y, on)));
    all "swap_v2" (n, x, incx, y, incy)
        => Ok(Job::new(pair(n, call.x(x, incx), call.y(y, incy)), |[x, y], workers| numerics::swap(x, y, workers)));

    all "rot_v2" (n, x, incx, y, incy, c, s) => rot(call, pair(n, call.x(x, incx), call.y(y, incy)), c, s);
    ["Cs" "Zd"] "rot_v2" (n, x, incx, y, incy, c, s) => rot(call.real(), pair(n, call.x(x, incx), call.y(y, incy)), c, s);
    real "rotg_v2" (a, b, c, s) => Ok(rotg([("a", a), ("b", b), ("c", c), ("s", s)].map(|(name, it)| call.result(name, it.address()))));
    real "rotm_v2" (n, x, incx, y, incy, param) => Ok(rotm(call, pair(n, call.x(x, incx), call.y(y, incy)), param));
}

fn pair(n: i32, x: Array, y: Array) -> [Operand; 2] {
    [x, y].map(|array| array.run(n).written())
}

fn extreme(call: Call, n: i32, x: Array, beats: fn(&f64, &f64) -> bool, result: Address) -> Result<Job> {
    Ok(Job::new([x.ascending_run(n), call.of(Kind::I32).result("result", result)], move |[x, result], workers| {
        result.set(0, numerics::extreme_index(x, beats, workers).map_or(0, |index| index + 1) as f64);
    }))
}

fn measure(call: Call, n: i32, x: Array, measure: fn(View, Workers) -> f64, result: Address) -> Result<Job> {
    let operands = [x.ascending_run(n), call.result("result", result)];
    Ok(Job::new(operands, move |[x, result], workers| result.set(0, measure(x, workers))))
}

fn dot(call: Call, x: Operand, y: Operand, result: Address) -> Result<Job> {
    let operands = [x, y, call.result("result", result)];
    Ok(Job::new(operands, |[x, y, result], workers| result.set(0, numerics::dot(x, y, workers))))
}

fn axpy(alpha: Operand, n: i32, x: Array, y: Array) -> Result<Job> {
    Ok(sum([alpha, Operand::constant(1.0)], [x.run(n), y.run(n), y.run(n)]))
}

fn scal(alpha: Operand, n: i32, x: Array) -> Result<Job> {
    Ok(sum([alpha, Operand::constant(0.0)], [x.ascending_run(n); 3]))
}

fn rot(call: Call, [x, y]: [Operand; 2], c: Scalar, s: Scalar) -> Result<Job> {
    Ok(Job::new([x, y, call.real().scalar("c", c)?, call.scalar("s", s)?], |[x, y, c, s], workers| {
        let [c, s] = [c.get(0), s.get(0)];
        numerics::rotate([[c, s], [-s.conj(), c]], x, y, workers);
    }))
}

/// Finds the rotation that turns `(a, b)` into `(r, 0)`. `a` becomes `r`, and `b` a number from which `c` and `s` follow.
fn rotg(operands: [Operand; 4]) -> Job {
    Job::new(operands, |places, _| {
        let [a, b] = [places[0].get(0).re, places[1].get(0).re];
        // The C library's would need glibc 2.35.
        let r = libm::hypot(a, b).copysign(if a.abs() > b.abs() { a } else { b });
        let [c, s] = if r == 0.0 { [1.0, 0.0] } else { [a / r, b / r] };
        let z = match c {
            _ if a.abs() > b.abs() || r == 0.0 => s,
            0.0 => 1.0,
            _ => 1.0 / c,
        };
        places.iter().zip([r, z, c, s]).for_each(|(place, value)| place.set(0, value));
    })
}

/// The first parameter says which elements of the matrix are implied, and the others are its columns.
fn rotm(call: Call, [x, y]: [Operand; 2], param: Scalar) -> Job {
    let param =
        Operand { layout: Layout::vector(call.kind, 5, 1), is_written: false, ..call.result("param", param.address()) };
    Job::new([x, y, param], |[x, y, param], workers| {
        let (given, one) = (|index| param.get(index), Wide::ONE);
        let matrix = match given(0).re {
            -2.0 => return,
            0.0 => [[one, given(3)], [given(2), one]],
            1.0 => [[given(1), one], [-one, given(4)]],
            _ => [[given(1), given(3)], [given(2), given(4)]],
        };
        numerics::rotate(matrix, x, y, workers);
    })
}
