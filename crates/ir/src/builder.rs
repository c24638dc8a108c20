//! Appends instructions to a block.

use crate::*;

/// Builds what it is told to, with no folding: that is the job of [`crate::passes::simplify`].
pub struct Builder<'f> {
    pub func: &'f mut Function,
    pub block: Block,
    pub location: Location,
}

impl<'f> Builder<'f> {
    pub fn new(func: &'f mut Function, block: Block) -> Builder<'f> {
        Builder { func, block, location: Location::default() }
    }

    pub fn inst(&mut self, op: Op, args: &[Value], results: &[Type]) -> Values {
        let inst = self.func.add_inst(op, args, results, self.location);
        self.func.blocks[self.block].insts.push(inst);
        self.func.insts[inst].results.clone()
    }

    /// Appends an instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.inst(op, args, &[ty])[0]
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.func.blocks[self.block];
        (block.terminator, block.location) = (terminator, self.location);
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge { target, args: args.into() }));
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.terminate(Terminator::Branch(condition, [then.into(), otherwise.into()]));
    }

    pub fn ty(&self, value: Value) -> Type {
        self.func.ty(value)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.func.constant(ty, bits)
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.value(Op::Unary(op), &[a], self.ty(a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.ty(a))
    }

    /// A binary operation whose second operand is a constant.
    pub fn binary_with(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.binary_with(BinaryOp::Xor, a, u64::MAX)
    }

    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.value(Op::Fma, &[a, b, c], self.ty(a))
    }

    pub fn compare(&mut self, condition: Condition, a: Value, b: Value) -> Value {
        self.value(Op::Compare(condition), &[a, b], Type::I1)
    }

    /// A comparison whose second operand is a constant.
    pub fn compare_with(&mut self, condition: Condition, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.compare(condition, a, b)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.value(Op::Select, &[condition, then, otherwise], self.ty(then))
    }

    pub fn convert(&mut self, conversion: Conversion, a: Value, to: Type) -> Value {
        self.value(Op::Convert(conversion), &[a], to)
    }

    /// Extends or truncates an integer, if its type differs.
    pub fn resize(&mut self, a: Value, to: Type, signed: bool) -> Value {
        match self.ty(a).cmp(&to) {
            std::cmp::Ordering::Equal => a,
            std::cmp::Ordering::Greater => self.convert(Conversion::Truncate, a, to),
            std::cmp::Ordering::Less if signed => self.convert(Conversion::SignExtend, a, to),
            std::cmp::Ordering::Less => self.convert(Conversion::ZeroExtend, a, to),
        }
    }

    pub fn special(&mut self, special: Special) -> Value {
        self.value(Op::Special(special), &[], Type::I32)
    }

    pub fn load(&mut self, space: Space, address: Value, ty: Type) -> Value {
        self.value(Op::Load(Access::plain(space)), &[address], ty)
    }

    pub fn store(&mut self, space: Space, address: Value, value: Value) {
        self.inst(Op::Store(Access::plain(space)), &[address, value], &[]);
    }
}

impl Function {
    /// Offers each instruction to `replace`, definitions before uses. Where that gives values, they stand for the
    /// results and the instruction goes. What `replace` builds comes before the instruction, and it may end the block
    /// and go on in another.
    pub fn rewrite(&mut self, mut replace: impl FnMut(&mut Builder, &InstData) -> Option<Values>) {
        let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
        for block in cfg::reverse_postorder(self) {
            let data = &mut self.blocks[block];
            let (insts, location) = (std::mem::take(&mut data.insts), data.location);
            let mut terminator = std::mem::take(&mut data.terminator);
            let mut builder = Builder::new(self, block);
            for inst in insts {
                let data = &mut builder.func.insts[inst];
                data.args.iter_mut().for_each(|arg| *arg = replacements[*arg].unwrap_or(*arg));
                let data = data.clone();
                builder.location = data.location;
                match replace(&mut builder, &data) {
                    Some(values) => {
                        data.results.iter().zip(values).for_each(|(&old, new)| replacements[old] = Some(new))
                    }
                    None => builder.func.blocks[builder.block].insts.push(inst),
                }
            }
            terminator.map_uses(|value| replacements[value].unwrap_or(value));
            builder.location = location;
            builder.terminate(terminator);
        }
    }
}
