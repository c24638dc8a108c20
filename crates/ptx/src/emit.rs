//! Writes IR as expressions, so that an instruction's expansion reads like its formula in the PTX manual.
//!
//! What is constant is folded at once. A general expansion then leaves only the plain operations for its common cases.

use std::cell::{Cell, RefCell};
use std::ops;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use warploom_ir::*;

pub struct Emitter {
    func: RefCell<Function>,
    ssa: RefCell<SsaBuilder>,
    /// The floats that are known not to be subnormal.
    flushed: RefCell<FxHashSet<Value>>,
    pub block: Cell<Block>,
    pub location: Cell<Location>,
}

/// A value, which operators and methods combine into further values.
#[derive(Clone, Copy)]
pub struct Term<'e> {
    pub emit: &'e Emitter,
    pub value: Value,
    pub ty: Type,
}

pub type Terms<'e> = SmallVec<[Term<'e>; 4]>;

impl Emitter {
    pub fn new(func: Function) -> Emitter {
        Emitter {
            func: RefCell::new(func),
            ssa: RefCell::default(),
            flushed: RefCell::default(),
            block: Cell::new(Function::ENTRY),
            location: Cell::default(),
        }
    }

    pub fn finish(self) -> Function {
        let mut func = self.func.into_inner();
        self.ssa.into_inner().finish(&mut func);
        func
    }

    pub fn build<T>(&self, build: impl FnOnce(&mut Builder) -> T) -> T {
        build(&mut Builder {
            func: &mut self.func.borrow_mut(),
            block: self.block.get(),
            location: self.location.get(),
        })
    }

    pub fn term(&self, value: Value) -> Term<'_> {
        Term { emit: self, value, ty: self.func.borrow().ty(value) }
    }

    pub fn constant(&self, ty: Type, bits: u64) -> Term<'_> {
        self.term(self.build(|builder| builder.constant(ty, bits)))
    }

    pub fn word(&self, bits: u64) -> Term<'_> {
        self.constant(Type::I32, bits)
    }

    pub fn special(&self, special: Special) -> Term<'_> {
        self.op(Op::Special(special), &[], Type::I32)
    }

    pub fn lane(&self) -> Term<'_> {
        self.special(Special::ThreadRank) & u64::from(WARP_SIZE - 1)
    }

    pub fn inst(&self, op: Op, args: &[Term], results: &[Type]) -> Terms<'_> {
        let args: Values = args.iter().map(|arg| arg.value).collect();
        self.build(|builder| builder.inst(op, &args, results)).iter().map(|&value| self.term(value)).collect()
    }

    /// An instruction with one result.
    pub fn op(&self, op: Op, args: &[Term], ty: Type) -> Term<'_> {
        let constants: Option<SmallVec<[u64; 3]>> = args.iter().map(|arg| arg.as_constant()).collect();
        match constants.and_then(|bits| eval::evaluate(op, args.last()?.ty, ty, &bits)) {
            Some(bits) => self.constant(ty, bits),
            None => self.inst(op, args, &[ty])[0],
        }
    }

    pub fn declare(&self, ty: Type) -> Var {
        self.ssa.borrow_mut().declare(ty)
    }

    pub fn read(&self, var: Var) -> Term<'_> {
        self.term(self.build(|builder| self.ssa.borrow_mut().read(builder.func, builder.block, var)))
    }

    pub fn write(&self, var: Var, term: Term) {
        self.ssa.borrow_mut().write(self.block.get(), var, term.value);
    }

    pub fn var_type(&self, var: Var) -> Type {
        self.ssa.borrow().ty(var)
    }

    pub fn add_block(&self) -> Block {
        self.func.borrow_mut().add_block()
    }

    /// Ends the block, and goes on in `next`.
    pub fn terminate(&self, terminator: Terminator, next: Block) {
        self.build(|builder| builder.terminate(terminator));
        self.block.set(next);
    }

    /// Falls through into the block.
    pub fn enter(&self, block: Block) {
        self.terminate(Terminator::Jump(block.into()), block);
    }

    /// Goes to `target` if the condition holds, and on in a new block otherwise.
    pub fn branch_if(&self, condition: Term, target: Block) {
        let next = self.add_block();
        self.terminate(Terminator::Branch(condition.value, [target.into(), next.into()]), next);
    }

    /// Runs what `then` emits only if the condition holds.
    pub fn when<T>(&self, condition: Term, then: impl FnOnce() -> T) -> T {
        let (inside, after) = (self.add_block(), self.add_block());
        self.terminate(Terminator::Branch(condition.value, [inside.into(), after.into()]), inside);
        let result = then();
        self.enter(after);
        result
    }
}

/// A term, or a number that takes the type of the term beside it.
pub trait Argument<'e>: Copy {
    fn beside(self, other: Term<'e>) -> Term<'e>;
}

impl<'e> Argument<'e> for Term<'e> {
    fn beside(self, _: Term<'e>) -> Term<'e> {
        self
    }
}

impl<'e> Argument<'e> for u64 {
    fn beside(self, other: Term<'e>) -> Term<'e> {
        other.emit.constant(other.ty, self)
    }
}

impl<'e> Argument<'e> for f64 {
    fn beside(self, other: Term<'e>) -> Term<'e> {
        let bits = if other.ty == Type::I32 { (self as f32).to_bits().into() } else { self.to_bits() };
        other.emit.constant(other.ty, bits)
    }
}

macro_rules! binary_operators {
    ($($operator:ident $method:ident $op:ident,)*) => {
        $(impl<'e, A: Argument<'e>> ops::$operator<A> for Term<'e> {
            type Output = Term<'e>;

            fn $method(self, other: A) -> Term<'e> {
                self.binary(BinaryOp::$op, other)
            }
        })*
    };
}

// The operators read their operands as unsigned integers.
binary_operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl,
    Shr shr LShr,
}

impl<'e> ops::Not for Term<'e> {
    type Output = Term<'e>;

    fn not(self) -> Term<'e> {
        self ^ u64::MAX
    }
}

impl<'e> ops::Neg for Term<'e> {
    type Output = Term<'e>;

    fn neg(self) -> Term<'e> {
        self.like(0) - self
    }
}

macro_rules! methods {
    ($via:ident $kind:ident: $($method:ident $variant:ident,)*) => {
        $(pub fn $method(self, other: impl Argument<'e>) -> Term<'e> {
            self.$via($kind::$variant, other)
        })*
    };
}

impl<'e> Term<'e> {
    methods! { binary BinaryOp: ashr AShr, umin UMin, smin SMin, smax SMax, fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv, }
    methods! { compare Condition: eq Eq, ne Ne, ult ULt, ule ULe, slt SLt, feq FEq, fne FNe, flt FLt, }

    pub fn as_constant(self) -> Option<u64> {
        self.emit.func.borrow().as_constant(self.value)
    }

    /// The argument as a term of this one's type.
    pub fn like(self, argument: impl Argument<'e>) -> Term<'e> {
        argument.beside(self)
    }

    pub fn bits(self) -> u64 {
        self.ty.bits().into()
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn unary(self, op: UnaryOp) -> Term<'e> {
        self.emit.op(Op::Unary(op), &[self], self.ty)
    }

    pub fn binary(self, op: BinaryOp, other: impl Argument<'e>) -> Term<'e> {
        use BinaryOp::*;
        let other = self.like(other);
        let (a, b) = if op.is_commutative() && self.as_constant().is_some() { (other, self) } else { (self, other) };
        match (op, b.as_constant()) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) => a,
            (And, Some(0)) => b,
            (And, Some(bits)) if bits == a.ty.mask() => a,
            _ => self.emit.op(Op::Binary(op), &[a, b], a.ty),
        }
    }

    pub fn compare(self, condition: Condition, other: impl Argument<'e>) -> Term<'e> {
        self.emit.op(Op::Compare(condition), &[self, self.like(other)], Type::I1)
    }

    pub fn select(self, then: Term<'e>, otherwise: impl Argument<'e>) -> Term<'e> {
        let otherwise = then.like(otherwise);
        match self.as_constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.emit.op(Op::Select, &[self, then, otherwise], then.ty),
        }
    }

    /// This term, unless the condition holds.
    pub fn unless(self, condition: Term<'e>, replacement: impl Argument<'e>) -> Term<'e> {
        condition.select(self.like(replacement), self)
    }

    pub fn convert(self, conversion: Conversion, to: Type) -> Term<'e> {
        self.emit.op(Op::Convert(conversion), &[self], to)
    }

    /// Extends or truncates an integer, if its type differs.
    pub fn resize(self, to: Type, signed: bool) -> Term<'e> {
        match self.ty.cmp(&to) {
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Greater => self.convert(Conversion::Truncate, to),
            std::cmp::Ordering::Less if signed => self.convert(Conversion::SignExtend, to),
            std::cmp::Ordering::Less => self.convert(Conversion::ZeroExtend, to),
        }
    }

    pub fn to(self, ty: Type) -> Term<'e> {
        self.resize(ty, false)
    }

    pub fn is_negative(self) -> Term<'e> {
        self.slt(0)
    }

    pub fn abs(self) -> Term<'e> {
        self.smax(-self)
    }

    /// Clamps a signed integer.
    pub fn clamp(self, (low, high): (i128, i128)) -> Term<'e> {
        self.smax(low as u64).smin(high as u64)
    }

    /// The equal parts of the value, lowest first.
    pub fn split(self, part: Type) -> Terms<'e> {
        (0..self.bits()).step_by(part.bits() as usize).map(|shift| (self >> shift).to(part)).collect()
    }

    /// The reverse of [`Term::split`].
    pub fn join(parts: &[Term<'e>], whole: Type) -> Term<'e> {
        let placed = parts.iter().zip(0..).map(|(part, index)| part.to(whole) << (index * part.bits()));
        placed.fold(parts[0].emit.constant(whole, 0), |joined, part| joined | part)
    }

    pub fn fneg(self) -> Term<'e> {
        self.unary(UnaryOp::FNeg)
    }

    pub fn fabs(self) -> Term<'e> {
        self.unary(UnaryOp::FAbs)
    }

    pub fn fgt(self, other: impl Argument<'e>) -> Term<'e> {
        self.like(other).flt(self)
    }

    pub fn fma(self, factor: impl Argument<'e>, addend: impl Argument<'e>) -> Term<'e> {
        self.emit.op(Op::Fma, &[self, self.like(factor), self.like(addend)], self.ty)
    }

    pub fn is_nan(self) -> Term<'e> {
        self.compare(Condition::FUnordered, self)
    }

    pub fn with_sign_of(self, other: Term<'e>) -> Term<'e> {
        (self & !self.sign_bit()) | (other & self.sign_bit())
    }

    /// Whether a float is zero or subnormal.
    pub fn is_tiny(self) -> Term<'e> {
        self.fabs().flt(if self.ty == Type::I32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE })
    }

    /// Turns a subnormal float into the zero of its sign.
    pub fn flush(self) -> Term<'e> {
        if self.emit.flushed.borrow().contains(&self.value) {
            return self;
        }
        let flushed = self.unless(self.is_tiny(), self & self.sign_bit());
        self.emit.flushed.borrow_mut().insert(flushed.value);
        flushed
    }
}
