//! `mma.sp`, whose A holds two of every four units of a row. Two bits of metadata give the place of each.

use warploom_ir::Type;

use super::product::{Factor, Product};
use super::{QUAD, from_quad};
use crate::error::{Failure, Outcome, malformed};
use crate::lower::Site;
use crate::scalar::Scalar;

pub fn multiply(site: &Site, product: &Product) -> Outcome {
    let unit_bits: u64 = match product.left {
        _ if product.bands != 2 || product.runs == 1 => return Err(Failure::Unsupported),
        Factor::Short(_) | Factor::TensorFloat => 16,
        Factor::Integer { .. } => 8,
        Factor::Double | Factor::Bit => return Err(Failure::Unsupported),
    };
    let ([_, a, _, _, metadata, selector], stored_runs) = (site.operands()?, product.runs as u64 / 2);
    let (a, metadata) = (site.read_vector(a, Scalar::U32, product.runs)?, site.read(metadata, Scalar::U32)?);
    // So many lanes of a quad hold its metadata, and the selector says which.
    let holders = stored_runs * 16 / unit_bits;
    let Some(selector) = site.read(selector, Scalar::U32)?.as_constant().filter(|&it| it < QUAD / holders) else {
        return malformed(format!("the sparsity selector must be a constant below {}", QUAD / holders));
    };

    // Each stored register stands for two of the full row.
    product.compute(site, None, |band, run, holder| {
        let (band, full) = (band as u64, run as u64 * QUAD + holder);
        let (run, holder) = (full / 2 / QUAD, full / 2 % QUAD);
        let (lane, shift) = if unit_bits == 16 { (run, band * 16 + holder * 4) } else { (run * 2 + band, holder * 8) };
        let places = from_quad(metadata, selector * holders + lane) >> shift;
        let stored = from_quad(a[(run * 2 + band) as usize], holder);
        let placed = (0..32 / unit_bits).map(|unit| {
            let place = ((places >> (2 * unit)) & 3) + unit / 2 * 4;
            ((stored >> (unit * unit_bits)) & ((1 << unit_bits) - 1)).to(Type::I64) << (place * unit_bits).to(Type::I64)
        });
        placed.fold(site.emit.constant(Type::I64, 0), |row, unit| row | unit).split(Type::I32)[full as usize % 2]
    })
}
