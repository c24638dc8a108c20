//! `cp.async`, which copies at once, so that there is never anything to wait for.

use warploom_ir::{Access, Op, Space, Terminator, Type};

use super::memory::{address, is_cache_hint, space};
use super::phases;
use crate::emit::Term;
use crate::error::{Outcome, malformed};
use crate::lower::Site;
use crate::scalar::Scalar;

type Pointer<'s> = (Term<'s>, Space);

pub fn copy(site: &Site) -> Outcome {
    site.require(&["async"])?;
    if site.one_of(&["commit_group", "wait_group", "wait_all"]).is_some() {
        return Ok(());
    }
    if site.flag("mbarrier") {
        return phases::after_copies(site);
    }
    site.require(&["ca", "cg"])?;
    let has_length = site.instruction.operands.len() > 3 + usize::from(site.flag("L2::cache_hint"));
    site.ignore(is_cache_hint);
    let (target, source) =
        (address(site, site.operand(0)?, space(site))?, address(site, site.operand(1)?, space(site))?);
    if (target.1, source.1) != (Space::Shared, Space::Global) {
        return malformed("`cp.async` copies from global to shared memory");
    }
    let size = site.read(site.operand(2)?, Scalar::U32)?;
    let Some(bytes @ (4 | 8 | 16)) = size.as_constant() else { return malformed("`cp.async` copies 4, 8 or 16 bytes") };
    let words = &[Type::I32; 4][..bytes as usize / 4];
    if !has_length {
        copy_values(target, source, size.like(0), words);
        return Ok(());
    }
    // The fourth operand is either how many bytes to read, or whether to read none.
    let fourth = site.operand(3)?;
    let length = site
        .read(fourth, Scalar::U32)
        .or_else(|_| site.read(fourth, Scalar::PREDICATE).map(|skip| size.unless(skip, 0)))?;
    site.emit.when(length.eq(size), || copy_values(target, source, size.like(0), words));
    site.emit.when(length.ult(size), || copy_short(target, source, length, words.len()));
    Ok(())
}

fn copy_values<'s>(target: Pointer<'s>, source: Pointer<'s>, offset: Term<'s>, types: &[Type]) {
    let at = |address: Term<'s>| address + offset.to(address.ty);
    let mut args = offset.emit.inst(Op::Load(Access::plain(source.1)), &[at(source.0)], types);
    args.insert(0, at(target.0));
    offset.emit.inst(Op::Store(Access::plain(target.1)), &args, &[]);
}

/// Clears the target, and copies `length` bytes one by one.
fn copy_short<'s>(target: Pointer<'s>, source: Pointer<'s>, length: Term<'s>, words: usize) {
    let (emit, zero) = (length.emit, length.like(0));
    emit.inst(Op::Store(Access::plain(target.1)), &[target.0, zero, zero, zero, zero][..=words], &[]);
    let (copied, head, done) = (emit.declare(Type::I32), emit.add_block(), emit.add_block());
    emit.write(copied, zero);
    emit.enter(head);
    let offset = emit.read(copied);
    emit.branch_if(offset.eq(length), done);
    copy_values(target, source, offset, &[Type::I8]);
    emit.write(copied, offset + 1);
    emit.terminate(Terminator::Jump(head.into()), done);
}
