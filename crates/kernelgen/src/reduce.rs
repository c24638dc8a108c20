//! Shrinks a script that fails.

use crate::Script;
use crate::script::{Expr, Stmt};

/// Removes all that it can while the script still fails.
pub fn reduce(mut script: Script, mut fails: impl FnMut(&Script) -> bool) -> Script {
    let edits: [fn(&mut Script, &mut Site) -> bool; 8] = [
        remove_launch,
        |script, site| in_bodies(script, &mut |body| remove_run(body, 8, site)),
        |script, site| in_bodies(script, &mut |body| remove_run(body, 3, site)),
        |script, site| in_bodies(script, &mut |body| remove_run(body, 1, site)),
        |script, site| in_bodies(script, &mut |body| unwrap(body, site)),
        |script, site| script.functions.len() > 1 && site.is_here() && script.functions.pop().is_some(),
        shrink_launch,
        |script, site| {
            in_bodies(script, &mut |body| {
                body.iter_mut().flat_map(|stmt| &mut stmt.exprs).any(|expr| simplify(expr, site))
            })
        },
    ];
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for edit in edits {
            let (mut candidate, mut skipped) = (script.clone(), 0);
            while edit(&mut candidate, &mut Site(skipped)) {
                if fails(&candidate) {
                    (script, has_shrunk) = (candidate.clone(), true);
                } else {
                    (candidate, skipped) = (script.clone(), skipped + 1);
                }
            }
        }
    }
    script
}

/// Counts down the places where an edit could be made, to the one where it is.
struct Site(usize);

impl Site {
    fn is_here(&mut self) -> bool {
        self.0.checked_sub(1).map(|left| self.0 = left).is_none()
    }
}

/// Offers each list of statements to the edit, outer ones first, until it has been made.
fn in_bodies(script: &mut Script, edit: &mut dyn FnMut(&mut Vec<Stmt>) -> bool) -> bool {
    fn visit(body: &mut Vec<Stmt>, edit: &mut dyn FnMut(&mut Vec<Stmt>) -> bool) -> bool {
        edit(body) || body.iter_mut().flat_map(|stmt| &mut stmt.bodies).any(|body| visit(body, edit))
    }
    script.functions.iter_mut().any(|body| visit(body, edit))
}

fn remove_run(body: &mut Vec<Stmt>, length: usize, site: &mut Site) -> bool {
    let run = (0..body.len() / length).find(|_| site.is_here());
    run.map(|run| _ = body.drain(run * length..(run + 1) * length)).is_some()
}

/// Replaces a branch or a loop with its statements.
fn unwrap(body: &mut Vec<Stmt>, site: &mut Site) -> bool {
    let Some(index) = body.iter().position(|stmt| !stmt.bodies.is_empty() && site.is_here()) else { return false };
    let inner = body[index].bodies.concat();
    body.splice(index..=index, inner);
    true
}

fn remove_launch(script: &mut Script, site: &mut Site) -> bool {
    let launch = (0..script.scalars.len()).find(|_| site.is_here());
    launch.map(|launch| script.scalars.remove(launch)).is_some()
}

fn shrink_launch(script: &mut Script, site: &mut Site) -> bool {
    let mut sizes = script.grid.iter_mut().chain(&mut script.block);
    sizes.find(|size| **size > 1 && site.is_here()).map(|size| *size /= 2).is_some()
}

/// Replaces an expression, or a part of it, with zero or with one of its operands.
fn simplify(expr: &mut Expr, site: &mut Site) -> bool {
    let ty = expr.ty();
    let operands = if let Expr::Op(_, _, operands) = expr { &mut operands[..] } else { &mut [] };
    let zero = (!operands.is_empty()).then_some(Expr::Constant(ty, 0));
    let mut simpler = zero.iter().chain(operands.iter().filter(|operand| operand.ty() == ty));
    match simpler.find(|_| site.is_here()).cloned() {
        Some(simpler) => {
            *expr = simpler;
            true
        }
        None => operands.iter_mut().any(|operand| simplify(operand, site)),
    }
}
