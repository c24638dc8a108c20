//! Finds the generic addresses that always point into one space, and uses offsets into that space in their place.

use crate::cfg::Cfg;
use crate::*;

#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    #[default]
    Unvisited,
    /// A number, or a pointer that came from outside.
    Other,
    In(Space),
    Mixed,
}

impl Origin {
    fn join(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::Unvisited, origin) | (origin, Origin::Unvisited) => origin,
            _ if self == other => self,
            _ => Origin::Mixed,
        }
    }
}

type Origins = SecondaryMap<Value, Origin>;

pub fn infer_spaces(func: &mut Function) {
    let cfg = Cfg::new(func);
    let origins = find_origins(func, &cfg);
    let space_of = |value| match origins[value] {
        Origin::In(space) => Some(space),
        _ => None,
    };

    // Each such pointer gets a twin that holds its offset. The pointer dies unless something else needs it.
    let mut offsets: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let mut twinned = Vec::new();
    for &block in &cfg.order {
        for (index, param) in func.blocks[block].params.clone().into_iter().enumerate() {
            if space_of(param).is_some() {
                offsets[param] = Some(func.add_param(block, Type::I32));
                twinned.push((block, index));
            }
        }
    }
    func.rewrite(|builder, inst| {
        if let Some(&result) = inst.results.first().filter(|&&result| space_of(result).is_some()) {
            let mut narrow =
                |arg: Value| offsets[arg].unwrap_or_else(|| builder.resize(arg, builder.ty(arg).min(Type::I32), false));
            let args: Values = inst.args.iter().map(|&arg| narrow(arg)).collect();
            offsets[result] = Some(match inst.op {
                Op::ToGeneric(_) => args[0],
                op => builder.value(op, &args, Type::I32),
            });
            return None;
        }
        let (space, offset) = (space_of(*inst.args.first()?)?, offsets[inst.args[0]]?);
        let second = inst.args.get(1).filter(|&&arg| space_of(arg) == Some(space)).and_then(|&arg| offsets[arg]);
        use_offset(builder, inst, space, offset, second)
    });
    for (block, index) in twinned {
        for &(source, edge) in cfg.incoming(block) {
            let args = &mut func.blocks[source].terminator.edges_mut()[edge].args;
            args.extend(offsets[args[index]]);
        }
    }
}

/// Rebuilds an instruction whose first operand has an offset. `second` is that of the next, if in the same space.
fn use_offset(
    builder: &mut Builder,
    inst: &InstData,
    space: Space,
    offset: Value,
    second: Option<Value>,
) -> Option<Values> {
    let op = match inst.op {
        Op::Load(access) if access.space == Space::Generic => Op::Load(Access { space, ..access }),
        Op::Store(access) if access.space == Space::Generic => Op::Store(Access { space, ..access }),
        Op::Atomic(op, Space::Generic, scope) => Op::Atomic(op, space, scope),
        op => {
            let value = match op {
                Op::FromGeneric(to) if to == space => offset,
                Op::IsIn(asked) if space != Space::Param => builder.constant(Type::I1, (asked == space).into()),
                Op::Binary(BinaryOp::Sub) => {
                    let difference = builder.binary(BinaryOp::Sub, offset, second?);
                    builder.resize(difference, Type::I64, true)
                }
                // An offset may be just below zero, as at the end of a loop that runs backwards.
                Op::Compare(Condition::ULt) => builder.compare(Condition::SLt, offset, second?),
                Op::Compare(Condition::ULe) => builder.compare(Condition::SLe, offset, second?),
                Op::Compare(condition) if !condition.is_float() => builder.compare(condition, offset, second?),
                _ => return None,
            };
            return Some([value].into_iter().collect());
        }
    };
    let mut args = inst.args.clone();
    args[0] = offset;
    Some(builder.inst(op, &args, &builder.func.types(&inst.results)))
}

fn find_origins(func: &Function, cfg: &Cfg) -> Origins {
    let mut origins = Origins::new();
    for value in
        func.values.keys().filter(|&value| func.as_constant(value).is_some()).chain(func.params().iter().copied())
    {
        origins[value] = Origin::Other;
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut update = |origins: &mut Origins, value: Value, origin: Origin| {
            let joined = origins[value].join(origin);
            changed |= std::mem::replace(&mut origins[value], joined) != joined;
        };
        for &block in &cfg.order {
            for (index, &param) in func.blocks[block].params.iter().enumerate() {
                let origin = cfg.param_inputs(func, block, index).fold(Origin::Unvisited, |a, b| a.join(origins[b]));
                update(&mut origins, param, origin);
            }
            for inst in func.blocks[block].insts.iter().map(|&inst| &func.insts[inst]) {
                let origin = result_origin(inst, &origins);
                inst.results.iter().for_each(|&result| update(&mut origins, result, origin));
            }
        }
    }
    origins
}

fn result_origin(inst: &InstData, origins: &Origins) -> Origin {
    use Origin::*;
    let args: smallvec::SmallVec<[Origin; 4]> = inst.args.iter().map(|&arg| origins[arg]).collect();
    match (inst.op, &args[..]) {
        (Op::ToGeneric(space), _) => In(space),
        (Op::Binary(BinaryOp::Add), [In(space), Other] | [Other, In(space)]) => In(*space),
        (Op::Binary(BinaryOp::Sub), [In(space), Other]) => In(*space),
        (Op::Binary(BinaryOp::Sub), [In(a), In(b)]) if a == b => Other,
        (Op::Select, &[_, a, b]) => a.join(b),
        (Op::Compare(_), _) => Other,
        (op, _) if op.is_arithmetic() && args.iter().any(|&origin| origin != Other) => Mixed,
        _ => Other,
    }
}
