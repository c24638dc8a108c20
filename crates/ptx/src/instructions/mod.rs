//! The meaning of each instruction, by family. The formulas are those of the PTX manual's "Instruction Set" chapter.

mod approximate;
mod atomic;
mod bits;
mod call;
mod compare;
mod control;
mod convert;
mod copy;
mod float;
mod format;
mod integer;
mod matrix;
mod memory;
mod phases;
mod special;
mod stack;
mod video;
mod warp;

pub use special::special_register;
use warploom_ir::Type;

use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::Scalar;

const WORD: &[Type] = &[Type::I32];
const WORD_OR_DOUBLE: &[Type] = &[Type::I32, Type::I64];
const ARITHMETIC_WIDTHS: &[Type] = &[Type::I16, Type::I32, Type::I64];

type Expansion = fn(&Site) -> Outcome;

pub fn lower(mut site: Site) -> Outcome {
    let guard = site.instruction.guard.as_ref().map(|guard| site.read(guard, Scalar::PREDICATE)).transpose()?;
    if let Some(expand) = guarded_in_place(&site) {
        site.guard = guard;
        expand(&site)?;
    } else {
        let expand = branched_around(site.opcode()).ok_or(Failure::Unsupported)?;
        match guard {
            Some(guard) => site.emit.when(guard, || expand(&site))?,
            None => expand(&site)?,
        }
    }
    site.check_modifiers()
}

/// The instructions that only write registers, so that a guard is a selection, and `bra`, whose guard is its condition.
fn guarded_in_place(site: &Site) -> Option<Expansion> {
    Some(match site.opcode() {
        "add" | "sub" | "mul" | "mad" | "fma" if site.has_float_type() => float::arithmetic,
        "div" if site.has_float_type() => float::divide,
        "min" | "max" if site.has_float_type() => float::extreme,
        "abs" | "neg" if site.has_float_type() => float::sign,
        "rcp" | "sqrt" | "rsqrt" => float::root_or_reciprocal,
        "copysign" => float::copysign,
        "testp" => float::classify,
        "ex2" | "lg2" | "sin" | "cos" | "tanh" => approximate::transcendental,

        "add" | "addc" | "sub" | "subc" => integer::add,
        "mul" | "mad" | "madc" | "mul24" | "mad24" => integer::multiply,
        "div" | "rem" | "min" | "max" => integer::binary,
        "abs" | "neg" => integer::sign,
        "sad" => integer::sum_of_difference,
        "dp4a" | "dp2a" => integer::dot_product,

        "and" | "or" | "xor" | "not" | "cnot" => bits::logic,
        "lop3" => bits::lookup_logic,
        "shl" | "shr" => bits::shift,
        "shf" => bits::funnel_shift,
        "popc" | "clz" | "brev" => bits::count,
        "bfind" => bits::find_highest,
        "fns" => bits::find_nth,
        "bfe" => bits::extract,
        "bfi" => bits::insert,
        "bmsk" => bits::mask,
        "szext" => bits::extend,
        "prmt" => bits::permute,

        "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => video::scalar,
        "vmad" => video::multiply_add,
        "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" => video::packed,
        "vadd4" | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => video::packed,

        "setp" => compare::set_predicate,
        "set" => compare::set_value,
        "selp" => compare::select,
        "slct" => compare::select_by_sign,
        "cvt" => convert::convert,
        "mov" => memory::mov,
        "cvta" => memory::convert_address,
        "isspacep" => memory::is_in_space,
        "bra" => control::branch,
        "nanosleep" | "prefetch" | "prefetchu" | "applypriority" | "discard" | "createpolicy" | "pmevent" => hint,
        _ => return None,
    })
}

fn branched_around(opcode: &str) -> Option<Expansion> {
    Some(match opcode {
        "ld" | "ldu" => memory::load,
        "st" => memory::store,
        "alloca" => stack::allocate,
        "stacksave" | "stackrestore" => stack::save_or_restore,
        "cp" => copy::copy,
        "atom" | "red" => atomic::atomic,
        "membar" | "fence" => atomic::fence,
        "bar" | "barrier" => warp::barrier,
        "mbarrier" => phases::barrier,
        "shfl" => warp::shuffle,
        "vote" => warp::vote,
        "match" => warp::matching,
        "redux" => warp::reduce,
        "activemask" => warp::active_mask,
        "mma" => matrix::multiply,
        "ldmatrix" => matrix::moves::load,
        "movmatrix" => matrix::moves::transpose,
        "wmma" => matrix::fragments::fragment,
        "brx" => control::indexed_branch,
        "call" => call::call,
        "ret" | "exit" | "trap" | "brkpt" => control::end,
        _ => return None,
    })
}

/// An instruction that bears on timing or caches alone.
fn hint(site: &Site) -> Outcome {
    site.ignore(|_| true);
    Ok(())
}
