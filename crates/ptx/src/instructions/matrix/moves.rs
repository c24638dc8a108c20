//! Moves of 8 by 8 matrices of 16-bit elements.

use warploom_ir::{Access, Op, Space, Type};

use super::{QUAD, from_lane, require_all};
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::instructions::memory::{address, space};
use crate::lower::Site;
use crate::scalar::Scalar;

/// `ldmatrix`. Each lane gives the address of a row of eight 16-bit elements.
pub fn load(site: &Site) -> Outcome {
    require_all(site, &["sync", "aligned", "m8n8", "b16"])?;
    let count = site.take(|name| ["x1", "x2", "x4"].iter().position(|it| *it == name)).ok_or(Failure::Unsupported)?;
    let ([target, source], transposes, lane) = (site.operands()?, site.flag("trans"), site.emit.lane());
    let (rows, space): (Term, Space) = address(site, source, space(site))?;
    let read = |row, column: Term, ty| {
        site.emit.op(Op::Load(Access::plain(space)), &[from_lane(rows, row) + (column * 2).to(rows.ty)], ty)
    };
    let (quad, run) = (lane >> 2, (lane & 3) * 2);
    let matrix = |index: u64| match transposes {
        true => Term::join(&[0, 1].map(|side| read(run + side + 8 * index, quad, Type::I16)), Type::I32),
        false => read(quad + 8 * index, run, Type::I32),
    };
    site.write_vector(target, &(0..1 << count).map(matrix).collect::<Terms>(), false)
}

/// `movmatrix`
pub fn transpose(site: &Site) -> Outcome {
    require_all(site, &["sync", "aligned", "m8n8", "trans", "b16"])?;
    let ([pair], lane) = (site.sources([Scalar::U32])?, site.emit.lane());
    let holder = |side: u64| ((lane & 3) * 2 + side) * QUAD + (lane >> 3);
    let element = |side| (from_lane(pair, holder(side)) >> ((lane & 4) * 4)).to(Type::I16);
    site.set(Term::join(&[0, 1].map(element), Type::I32))
}
