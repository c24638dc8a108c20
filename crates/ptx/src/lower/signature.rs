//! How the parameters of device functions travel.
//!
//! Each `.param` is a slot, since PTX treats it as memory. A call loads the slot in pieces and passes those, and the
//! callee stores them in a slot of its own; promotion then removes both. A large one is passed by its local address.

use smallvec::{SmallVec, smallvec};
use warploom_ir::*;

use crate::ast::{Declaration, Storage};
use crate::emit::{Term, Terms};

const MAX_BYTES_IN_PIECES: u64 = 128;

pub enum Passing {
    /// A result that is passed so has its address before the parameters.
    Address,
    Pieces(SmallVec<[Type; 4]>),
}

impl Passing {
    /// It depends on the size alone, which is all that both sides of an indirect call agree on.
    pub fn of_memory(bytes: u64) -> Passing {
        if bytes > MAX_BYTES_IN_PIECES {
            return Passing::Address;
        }
        let tail = [Type::I32, Type::I16, Type::I8].into_iter().filter(|ty| bytes & u64::from(ty.bytes()) != 0);
        Passing::Pieces(std::iter::repeat_n(Type::I64, bytes as usize / 8).chain(tail).collect())
    }

    pub fn of(declaration: &Declaration) -> Passing {
        match declaration.scalar() {
            Some(scalar) if declaration.storage == Storage::Register => {
                Passing::Pieces(smallvec![scalar.ty; declaration.components as usize])
            }
            _ => Passing::of_memory(declaration.bytes()),
        }
    }
}

fn addresses<'e>(start: Term<'e>, pieces: impl Iterator<Item = Type>) -> impl Iterator<Item = Term<'e>> {
    pieces.scan(0, move |offset, ty| Some(start + std::mem::replace(offset, *offset + u64::from(ty.bytes()))))
}

pub fn load_pieces<'e>(start: Term<'e>, pieces: &[Type]) -> Terms<'e> {
    let load = |(address, &ty)| start.emit.op(Op::Load(Access::plain(Space::Local)), &[address], ty);
    addresses(start, pieces.iter().copied()).zip(pieces).map(load).collect()
}

pub fn store_pieces<'e>(start: Term<'e>, pieces: &[Term<'e>]) {
    for (address, &piece) in addresses(start, pieces.iter().map(|piece| piece.ty)).zip(pieces) {
        start.emit.inst(Op::Store(Access::plain(Space::Local)), &[address, piece], &[]);
    }
}
