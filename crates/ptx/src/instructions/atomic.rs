//! Atomics, fences and memory ordering.

use warploom_ir::{Access, AtomicOp, Op, Scope, Space, Type};

use super::format::Finish;
use super::memory;
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar};

fn scope(site: &Site) -> Option<Scope> {
    site.take(|name| match name {
        "cta" => Some(Scope::Block),
        "gpu" | "gl" | "cluster" => Some(Scope::Device),
        "sys" => Some(Scope::System),
        _ => None,
    })
}

#[derive(Clone, Copy)]
pub struct Ordering {
    /// Whether other threads may touch the same bytes meanwhile.
    pub is_strong: bool,
    acquires: bool,
    releases: bool,
    scope: Scope,
}

impl Ordering {
    pub fn take(site: &Site) -> Ordering {
        let name = site.one_of(&["weak", "relaxed", "acquire", "release", "acq_rel"]).unwrap_or("weak");
        Ordering {
            is_strong: name != "weak",
            acquires: matches!(name, "acquire" | "acq_rel"),
            releases: matches!(name, "release" | "acq_rel"),
            scope: scope(site).unwrap_or(Scope::Device),
        }
    }

    /// Puts the fences around an access that keep plain accesses from moving across it.
    pub fn around<T>(self, site: &Site, access: impl FnOnce() -> T) -> T {
        let fence_if = |needed: bool| needed.then(|| site.emit.inst(Op::Fence(self.scope), &[], &[]));
        fence_if(self.releases);
        let result = access();
        fence_if(self.acquires);
        result
    }
}

pub fn fence(site: &Site) -> Outcome {
    site.one_of(&["sc", "acq_rel", "acquire", "release"]);
    let between_proxies = site.flag("proxy") && site.flag("alias");
    let scope = scope(site).or(between_proxies.then_some(Scope::System)).ok_or(Failure::Unsupported)?;
    site.emit.inst(Op::Fence(scope), &[], &[]);
    Ok(())
}

fn operation(name: &str, scalar: Scalar) -> Option<AtomicOp> {
    use AtomicOp::*;
    Some(match name {
        "add" if scalar.is_float() => FAdd,
        "exch" if !scalar.is_short_float() => Exchange,
        _ if scalar.is_float() => return None,
        "cas" => CompareExchange,
        "add" => Add,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "min" if scalar.is_signed() => SMin,
        "max" if scalar.is_signed() => SMax,
        "min" => UMin,
        "max" => UMax,
        "inc" => Increment,
        "dec" => Decrement,
        _ => return None,
    })
}

pub fn atomic(site: &Site) -> Outcome {
    let scalar = site.scalar(|scalar| scalar.ty >= Type::I16)?;
    let op = site.take(|name| operation(name, scalar)).ok_or(Failure::Unsupported)?;
    let (ordering, gives_old) = (Ordering::take(site), site.opcode() == "atom");
    site.ignore(|name| memory::is_cache_hint(name) || name == "noftz");
    if site.one_of(&["v2", "v4", "v8"]).is_some() {
        return Err(Failure::Unsupported);
    }

    let first = usize::from(gives_old);
    let (address, space) = memory::address(site, site.operand(first)?, memory::space(site))?;
    if matches!(space, Space::Const | Space::Param) {
        return Err(Failure::Unsupported);
    }
    let mut args = Terms::from_slice(&[address, site.read(site.operand(first + 1)?, scalar)?]);
    if op == AtomicOp::CompareExchange {
        args.push(site.read(site.operand(first + 2)?, scalar)?);
    }
    let old = ordering.around(site, || match scalar.kind {
        Kind::Half | Kind::Bfloat => update(address, space, ordering.scope, scalar.ty, |old| {
            Finish::default().apply([old, args[1]], scalar, |[a, b]| a.fadd(b))
        }),
        _ => site.emit.op(Op::Atomic(op, space, ordering.scope), &args, scalar.ty),
    });
    if gives_old { site.set(old) } else { Ok(()) }
}

/// Changes a value in memory with a compare-and-exchange loop, and gives the old one.
fn update<'s>(
    address: Term<'s>,
    space: Space,
    scope: Scope,
    ty: Type,
    change: impl Fn(Term<'s>) -> Term<'s>,
) -> Term<'s> {
    let emit = address.emit;
    let (seen, retry) = (emit.declare(ty), emit.add_block());
    emit.write(seen, emit.op(Op::Load(Access::atomic(space)), &[address], ty));
    emit.enter(retry);
    let expected = emit.read(seen);
    let found =
        emit.op(Op::Atomic(AtomicOp::CompareExchange, space, scope), &[address, expected, change(expected)], ty);
    emit.write(seen, found);
    emit.branch_if(found.ne(expected), retry);
    found
}
