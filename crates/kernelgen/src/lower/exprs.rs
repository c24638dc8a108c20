//! Expressions. The IR leaves a NaN's sign and payload open, so each is made canonical before its bits can be seen.

use warploom_ir::*;

use super::Lowering;
use crate::script::Expr;

impl Lowering<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Value {
        let value = self.expr_with_any_nan(expr);
        let &Expr::Op(op, ty, _) = expr else { return value };
        if !makes_float(op) {
            return value;
        }
        let is_nan = if ty == Type::I16 {
            let infinity = if matches!(op, Op::Soft(SoftOp::NarrowToBfloat, _)) { 0x7f80 } else { 0x7c00 };
            let (infinity, magnitude) =
                (self.b.constant(ty, infinity), self.b.binary_with(BinaryOp::And, value, 0x7fff));
            self.b.compare(Condition::ULt, infinity, magnitude)
        } else {
            self.b.compare(Condition::FUnordered, value, value)
        };
        let canonical = self.b.constant(ty, ty.mask() >> 1);
        self.b.select(is_nan, canonical, value)
    }

    fn expr_with_any_nan(&mut self, expr: &Expr) -> Value {
        match *expr {
            Expr::Constant(ty, bits) => self.b.constant(ty, bits),
            Expr::Variable(variable) => self.get(self.variables[variable]),
            Expr::Special(special) => self.b.special(special),
            Expr::Param(ty, offset) => self.param(ty, offset),
            Expr::Op(op, ty, ref args) => {
                // Chains of float arithmetic stay as they are, so that a wrongly fused pair shows.
                let chains = matches!(op, Op::Fma) || matches!(op, Op::Binary(op) if op.is_float());
                let args: Vec<_> =
                    args.iter().map(|arg| if chains { self.expr_with_any_nan(arg) } else { self.expr(arg) }).collect();
                self.b.value(op, &args, ty)
            }
        }
    }

    pub fn param(&mut self, ty: Type, offset: u32) -> Value {
        let address = self.b.constant(Type::I32, offset.into());
        self.b.load(Space::Param, address, ty)
    }
}

fn makes_float(op: Op) -> bool {
    match op {
        Op::Unary(op) => op >= UnaryOp::FSqrt,
        Op::Binary(op) => op.is_float(),
        Op::Fma | Op::Soft(..) | Op::Convert(Conversion::FloatToFloat) => true,
        _ => false,
    }
}
