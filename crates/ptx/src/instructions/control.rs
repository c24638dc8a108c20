//! Branches, and the ways to end.

use warploom_ir::{Block, Terminator};

use crate::ast::Operand;
use crate::error::{Outcome, malformed};
use crate::lower::{Site, Symbol};
use crate::scalar::Scalar;

pub fn symbol<'a>(site: &Site<'_, 'a>, operand: &Operand<'a>) -> Outcome<Symbol<'a>> {
    if let Operand::Name(name) = operand { site.body.find(name) } else { malformed("expected a name") }
}

fn label(symbol: Symbol) -> Outcome<Block> {
    if let Symbol::Label(block) = symbol { Ok(block) } else { malformed("the target of a branch is not a label") }
}

pub fn branch(site: &Site) -> Outcome {
    site.flag("uni");
    let [target] = site.operands()?;
    let target = label(symbol(site, target)?)?;
    match site.guard {
        Some(guard) => site.emit.branch_if(guard, target),
        None => site.emit.terminate(Terminator::Jump(target.into()), site.emit.add_block()),
    }
    Ok(())
}

pub fn indexed_branch(site: &Site) -> Outcome {
    site.flag("uni");
    site.require(&["idx"])?;
    let [index, table] = site.operands()?;
    let Symbol::BranchTargets(labels) = symbol(site, table)? else { return malformed("expected `.branchtargets`") };
    let index = site.read(index, Scalar::U32)?;
    for (name, position) in labels.iter().zip(0..) {
        site.emit.branch_if(index.eq(position), label(site.body.find(name)?)?);
    }
    site.emit.terminate(Terminator::Trap, site.emit.add_block());
    Ok(())
}

pub fn end(site: &Site) -> Outcome {
    site.flag("uni");
    site.operands::<0>()?;
    match site.opcode() {
        "exit" if !site.body.is_kernel => site.emit.terminate(Terminator::Exit, site.emit.add_block()),
        "ret" | "exit" => site.body.leave(),
        _ => site.emit.terminate(Terminator::Trap, site.emit.add_block()),
    }
    Ok(())
}
