//! LLVM's instructions, and common patterns of them.

use super::{Code, Element, Label, Ty, Val};

impl Code {
    pub fn jump(&mut self, target: Label) {
        self.terminate(format!("br {target}"), &[target]);
    }

    pub fn branch(&mut self, condition: Val, then: Label, otherwise: Label) {
        self.weighted_branch(condition, then, otherwise, "");
    }

    fn weighted_branch(&mut self, condition: Val, then: Label, otherwise: Label, weights: &str) {
        match self.as_constant(condition) {
            Some(holds) => self.jump(if holds != 0 { then } else { otherwise }),
            None => self.terminate(format!("br {condition}, {then}, {otherwise}{weights}"), &[then, otherwise]),
        }
    }

    /// Goes on if the condition holds.
    pub fn branch_unless(&mut self, condition: Val, target: Label) {
        self.go_on_if(condition, target, "");
    }

    /// Goes on if the condition holds, as it nearly always does.
    pub fn expect(&mut self, condition: Val, rarely: Label) {
        self.go_on_if(condition, rarely, ", !prof !0");
    }

    fn go_on_if(&mut self, condition: Val, otherwise: Label, weights: &str) {
        // The next block has no other way in, so it can reuse what this one computed.
        let (next, known) = (self.label(), std::mem::take(&mut self.known));
        self.weighted_branch(condition, next, otherwise, weights);
        self.place(next);
        self.known = known;
        self.known.retain(|_, id| self.definitions[*id as usize].0.is_some_and(|ty| ty.lanes == 1));
    }

    /// Applies to operands of one type; the second is reinterpreted if need be.
    pub fn binary(&mut self, op: &str, a: Val, b: Val) -> Val {
        let b = self.bitcast(b, a.ty);
        match (op, self.as_constant(a), self.as_constant(b)) {
            ("add" | "sub" | "or" | "xor" | "shl" | "lshr", _, Some(0))
            | ("and", _, Some(-1))
            | ("mul", _, Some(1)) => a,
            ("add" | "or", Some(0), _) | ("and", Some(-1), _) => b,
            _ => (self.fold(op, a, b))
                .or_else(|| self.by_parts(a.ty, [a, b], |code, [a, b]| code.binary(op, a, b)))
                .unwrap_or_else(|| self.pure(a.ty, format!("{op} {a}, {b:#}"))),
        }
    }

    /// Keeps constant masks constant, so that the tests of them vanish.
    fn fold(&mut self, op: &str, a: Val, b: Val) -> Option<Val> {
        let apply: fn(i64, i64) -> i64 = match op {
            "add" => i64::wrapping_add,
            "and" => |x, y| x & y,
            "or" => |x, y| x | y,
            "xor" => |x, y| x ^ y,
            _ => return None,
        };
        let (a_lanes, b_lanes) = (self.as_constant_lanes(a).filter(|_| a.ty.bits() <= 64)?, self.as_constant_lanes(b)?);
        Some(self.constant_vector(a.ty, a_lanes.into_iter().zip(b_lanes).map(|(x, y)| apply(x, y))))
    }

    pub fn binary_with(&mut self, op: &str, a: Val, bits: i64) -> Val {
        let b = self.constant(a.ty, bits);
        self.binary(op, a, b)
    }

    /// `predicate` includes `icmp` or `fcmp`.
    pub fn compare(&mut self, predicate: &str, a: Val, b: Val) -> Val {
        self.by_parts(a.ty.to_int(1), [a, b], |code, [a, b]| code.compare(predicate, a, b))
            .unwrap_or_else(|| self.pure(a.ty.to_int(1), format!("{predicate} {a}, {b:#}")))
    }

    pub fn compare_with(&mut self, predicate: &str, a: Val, bits: i64) -> Val {
        if let (Some(known), "icmp eq" | "icmp ne") = (self.as_constant(a), predicate) {
            return self.constant(a.ty.to_int(1), ((known == bits) == (predicate == "icmp eq")).into());
        }
        let b = self.constant(a.ty, bits);
        self.compare(predicate, a, b)
    }

    pub fn select(&mut self, condition: Val, then: Val, otherwise: Val) -> Val {
        let otherwise = self.bitcast(otherwise, then.ty);
        match self.as_constant(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self
                .by_parts(condition.ty, [condition, then, otherwise], |code, [c, a, b]| code.select(c, a, b))
                .unwrap_or_else(|| self.pure(then.ty, format!("select {condition}, {then}, {otherwise}"))),
        }
    }

    pub fn cast(&mut self, op: &str, value: Val, to: Ty) -> Val {
        if value.ty == to { value } else { self.pure(to, format!("{op} {value} to {to}")) }
    }

    pub fn bitcast(&mut self, value: Val, to: Ty) -> Val {
        match self.as_constant(value) {
            Some(bits) if value.ty.lanes == to.lanes && value.ty != to => self.constant(to, bits),
            _ => self.cast("bitcast", value, to),
        }
    }

    pub fn as_int(&mut self, value: Val) -> Val {
        self.bitcast(value, value.ty.to_int(value.ty.bits()))
    }

    pub fn as_float(&mut self, value: Val) -> Val {
        self.bitcast(value, value.ty.to_float(value.ty.bits()))
    }

    /// Extends or truncates the bits.
    pub fn resize(&mut self, value: Val, bits: u32, signed: bool) -> Val {
        let value = self.as_int(value);
        let to = value.ty.to_int(bits);
        match self.as_constant(value) {
            Some(constant) if signed || constant >= 0 || bits <= value.ty.bits() => self.constant(to, constant),
            Some(constant) if bits <= 64 => self.constant(to, constant & ((1 << value.ty.bits()) - 1)),
            _ if bits < value.ty.bits() => self.cast("trunc", value, to),
            _ => self.cast(if signed { "sext" } else { "zext" }, value, to),
        }
    }

    /// The text of a call to an intrinsic, which is declared on the way.
    pub fn intrinsic_call(&mut self, name: &str, result: Option<Ty>, args: &[Val]) -> String {
        let result = result.map_or("void".into(), |ty| ty.to_string());
        let list = |show: fn(&Val) -> String| args.iter().map(show).collect::<Vec<_>>().join(", ");
        self.module.declarations.insert(format!("{result} @llvm.{name}({})", list(|arg| arg.ty.to_string())));
        format!("call {result} @llvm.{name}({})", list(Val::to_string))
    }

    /// A pure intrinsic whose result has its first operand's type.
    pub fn intrinsic(&mut self, name: &str, args: &[Val]) -> Val {
        let ty = args[0].ty;
        let call = self.intrinsic_call(&format!("{name}.{}", ty.suffix()), Some(ty), args);
        self.pure(ty, call)
    }

    /// `ctlz` or `cttz`, defined for zero.
    pub fn count_zeros(&mut self, name: &str, value: Val) -> Val {
        if let (Some(bits), "cttz") = (self.as_constant(value), name) {
            return self.constant(value.ty, bits.trailing_zeros().min(value.ty.bits()).into());
        }
        let zero_is_poison = self.constant(Ty::BOOL, 0);
        self.intrinsic(name, &[value, zero_is_poison])
    }

    pub fn reduce(&mut self, op: &str, vector: Val) -> Val {
        let call = self.intrinsic_call(
            &format!("vector.reduce.{op}.{}", vector.ty.suffix()),
            Some(vector.ty.scalar()),
            &[vector],
        );
        self.pure(vector.ty.scalar(), call)
    }

    pub fn extract(&mut self, vector: Val, lane: u32) -> Val {
        match self.as_constant(vector) {
            Some(bits) => self.constant(vector.ty.scalar(), bits),
            None if vector.ty.lanes == 1 => vector,
            None => self.pure(vector.ty.scalar(), format!("extractelement {vector}, i32 {lane}")),
        }
    }

    pub fn splat(&mut self, scalar: Val, lanes: u32) -> Val {
        let ty = scalar.ty.with_lanes(lanes);
        match self.as_constant(scalar) {
            Some(bits) => self.constant(ty, bits),
            None if scalar.ty == ty => scalar,
            None => {
                let first = self.pure(ty, format!("insertelement {ty} undef, {scalar}, i32 0"));
                self.pure(ty, format!("shufflevector {first}, {ty} undef, <{lanes} x i32> zeroinitializer"))
            }
        }
    }

    /// Picks lanes from the two vectors laid end to end.
    pub fn shuffle_two(&mut self, a: Val, b: Val, lanes: &[u32]) -> Val {
        if lanes.iter().copied().eq(0..a.ty.lanes) {
            return a;
        }
        if let Some([low, high]) =
            self.halves.get(&a.id).copied().filter(|_| lanes.iter().all(|&lane| lane < a.ty.lanes))
        {
            let within = |start: u32| {
                lanes
                    .iter()
                    .map(|lane| lane.checked_sub(start).filter(|&lane| lane < low.ty.lanes))
                    .collect::<Option<Vec<_>>>()
            };
            if let Some((half, lanes)) =
                within(0).map(|lanes| (low, lanes)).or(within(low.ty.lanes).map(|lanes| (high, lanes)))
            {
                return self.shuffle(half, &lanes);
            }
        }
        let b = self.bitcast(b, a.ty);
        if let (Some(a_lanes), Some(b_lanes), Element::Int(_)) =
            (self.as_constant_lanes(a), self.as_constant_lanes(b), a.ty.element)
        {
            let both = [a_lanes, b_lanes].concat();
            return self.constant_vector(a.ty, lanes.iter().map(|&lane| both[lane as usize]));
        }
        let listed: Vec<String> = lanes.iter().map(|lane| format!("i32 {lane}")).collect();
        let text = format!("shufflevector {a}, {b}, <{} x i32> <{}>", lanes.len(), listed.join(", "));
        self.pure(a.ty.with_lanes(lanes.len() as u32), text)
    }

    pub fn shuffle(&mut self, vector: Val, lanes: &[u32]) -> Val {
        match lanes {
            _ if vector.ty.lanes == 1 => self.splat(vector, lanes.len() as u32),
            &[lane] => self.extract(vector, lane),
            _ => self.shuffle_two(vector, vector, lanes),
        }
    }

    pub fn slice(&mut self, vector: Val, lanes: std::ops::Range<u32>) -> Val {
        self.shuffle(vector, &lanes.collect::<Vec<_>>())
    }

    /// Joins vectors or scalars of one type.
    pub fn concatenate(&mut self, parts: &[Val]) -> Val {
        let total = parts[0].ty.lanes * parts.len() as u32;
        if let [only] = parts {
            return *only;
        }
        if parts[0].ty.lanes == 1 {
            let ty = parts[0].ty.with_lanes(total);
            let empty = self.undef(ty);
            return parts.iter().zip(0..).fold(empty, |vector, (&part, lane)| {
                let part = self.bitcast(part, ty.scalar());
                self.pure(ty, format!("insertelement {vector}, {part}, i32 {lane}"))
            });
        }
        let (low, high) = parts.split_at(parts.len().next_power_of_two() / 2);
        let (low, high) = (self.concatenate(low), self.concatenate(high));
        let padded: Vec<u32> = (0..low.ty.lanes).map(|lane| lane.min(high.ty.lanes - 1)).collect();
        let high = self.shuffle(high, &padded);
        let high = self.bitcast(high, low.ty);
        let whole = self.shuffle_two(low, high, &(0..total).collect::<Vec<_>>());
        self.halves.insert(whole.id, [low, high]);
        whole
    }

    /// Moves a pointer by a signed number of elements. Either may be a vector.
    pub fn index(&mut self, pointer: Val, element_bytes: u32, index: Val) -> Val {
        if self.as_constant(index) == Some(0) && index.ty.lanes == 1 {
            return pointer;
        }
        let ty = Ty { element: Element::Pointer, lanes: pointer.ty.lanes.max(index.ty.lanes) };
        self.pure(ty, format!("getelementptr [{element_bytes} x i8], {pointer}, {index}"))
    }

    pub fn offset(&mut self, pointer: Val, bytes: i64) -> Val {
        let bytes = self.constant(Ty::I64, bytes);
        self.index(pointer, 1, bytes)
    }

    pub fn load(&mut self, ty: Ty, pointer: Val) -> Val {
        self.reading(ty, format!("load {ty}, {pointer}, align 1"))
    }

    /// Loads, at the function's start, from memory that is always readable and never changes.
    pub fn load_once(&mut self, ty: Ty, start: Val, offset: usize) -> Val {
        let pointer = self.in_prologue(Ty::POINTER, format!("getelementptr i8, {start}, i64 {offset}"));
        self.in_prologue(ty, format!("load {ty}, {pointer}, align 1"))
    }

    pub fn store(&mut self, value: Val, pointer: Val) {
        self.effect(format!("store {value}, {pointer}, align 1"));
    }
}
