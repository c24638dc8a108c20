//! Statements, branches, loops and calls.

use warploom_ir::*;

use super::Lowering;
use crate::script::{Expr, Kind, Loop, RETURNED_VARIABLES, Stmt, VARIABLES};

const MAX_TRIPS: u64 = 4;

#[derive(Clone, Copy)]
pub struct LoopBlocks {
    label: u32,
    latch: Block,
    after: Block,
}

impl Lowering<'_> {
    pub fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let values: Vec<_> = stmt.exprs.iter().map(|expr| self.expr(expr)).collect();
        match stmt.kind {
            Kind::Assign(variable) => self.assign(variable, values[0]),
            Kind::Load(access, variable) => self.load(access, &values, variable),
            Kind::Store(access) => self.store(access, &values),
            Kind::Publish(access) => {
                self.between_barriers(|this| this.guarded(Some(values[1]), |this| this.store(access, &values)))
            }
            Kind::Update(access, op, variable) => self.update(access, op, &values, variable),
            Kind::Tally { access, by_retrying } => self.tally(access, &values, by_retrying),
            Kind::Collect(access, variable) => self.between_barriers(|this| this.load(access, &values, variable)),
            Kind::Poll(access) => self.poll(access, &values),
            Kind::Barrier => self.barrier(),
            Kind::Count(variable) => {
                let count = self.b.value(Op::BarrierCount, &values, Type::I32);
                self.assign(variable, count);
            }
            Kind::Warp(op, members, variable) => self.warp(op, members, &values, variable),
            Kind::If => self.branch(values[0], &stmt.bodies),
            Kind::Loop(header) => self.repeat(header, stmt, &values),
            Kind::Break(label) => self.leave_loop(label, |blocks| blocks.after),
            Kind::Continue(label) => self.leave_loop(label, |blocks| blocks.latch),
            Kind::Call(callees) => self.call(callees, values[0]),
            Kind::Return => self.finish_call(),
            Kind::Exit => {
                self.end_block(if self.index == 0 { Terminator::Return(Values::new()) } else { Terminator::Exit })
            }
        }
    }

    fn between_barriers(&mut self, build: impl FnOnce(&mut Self)) {
        self.barrier();
        build(self);
        self.barrier();
    }

    /// What follows goes into a block that nothing reaches.
    fn end_block(&mut self, terminator: Terminator) {
        self.b.terminate(terminator);
        [self.b.block] = self.blocks();
    }

    fn branch(&mut self, condition: Value, bodies: &[Vec<Stmt>]) {
        if bodies[1].is_empty() {
            return self.guarded(Some(condition), |this| this.body(&bodies[0]));
        }
        let [then, otherwise, after] = self.blocks();
        self.b.branch(condition, then, otherwise);
        for (block, body) in [then, otherwise].into_iter().zip(bodies) {
            self.b.block = block;
            self.body(body);
            self.go_on_in(after);
        }
    }

    /// The index meets its end exactly, after at most [`MAX_TRIPS`] steps.
    fn repeat(&mut self, header: Loop, stmt: &Stmt, values: &[Value]) {
        let (start, ty) = (values[0], self.b.ty(values[0]));
        let trips = self.b.binary_with(BinaryOp::URem, values[1], MAX_TRIPS);
        let trips = self.b.binary_with(BinaryOp::Add, trips, 1);
        let trips = self.b.resize(trips, ty, false);
        let length = self.b.binary_with(BinaryOp::Mul, trips, header.step.into());
        let end = self.b.binary(BinaryOp::Add, start, length);
        let index = self.ssa.declare(ty);
        self.set(index, start);

        let [test, first, second, latch, after] = self.blocks();
        let entry = if header.tests_first { test } else { first };
        if stmt.exprs[2] == Expr::Constant(Type::I1, 0) {
            self.b.jump(entry, &[]);
        } else {
            self.b.branch(values[2], second, entry);
        }
        self.loops.push(LoopBlocks { label: header.label, latch, after });
        self.b.block = first;
        let current = self.get(index);
        self.assign(header.counter, current);
        for (body, next) in stmt.bodies.iter().zip([second, latch]) {
            self.body(body);
            self.go_on_in(next);
        }
        self.loops.pop();

        let current = self.get(index);
        let next = self.b.binary_with(BinaryOp::Add, current, header.step.into());
        self.set(index, next);
        self.go_on_in(test);
        let current = self.get(index);
        let goes_on = self.b.compare(header.condition, current, end);
        self.b.branch(goes_on, first, after);
        self.b.block = after;
    }

    fn leave_loop(&mut self, label: u32, target: impl Fn(&LoopBlocks) -> Block) {
        if let Some(target) = self.loops.iter().find(|blocks| blocks.label == label).map(target) {
            self.end_block(Terminator::Jump(target.into()));
        }
    }

    fn call(&mut self, callees: [usize; 2], picks_first: Value) {
        if callees.iter().any(|&callee| callee >= self.script.functions.len()) {
            return;
        }
        let recurses = callees.iter().any(|&callee| callee <= self.index);
        let may_recurse = recurses.then(|| self.b.compare_with(Condition::Ne, self.recursion_left, 0));
        self.guarded(may_recurse, |this| {
            let mut args = vec![this.b.binary_with(BinaryOp::Sub, this.recursion_left, recurses.into())];
            args.extend(this.variables.map(|var| this.get(var)));
            let op = if callees[0] == callees[1] {
                Op::Call(FuncId::new(callees[0]))
            } else {
                let [first, second] = callees.map(|callee| this.b.constant(Type::I64, FuncId::new(callee).address()));
                args.insert(0, this.b.select(picks_first, first, second));
                Op::CallIndirect
            };
            let results = this.b.inst(op, &args, &RETURNED_VARIABLES.map(|variable| VARIABLES[variable]));
            RETURNED_VARIABLES.into_iter().zip(results).for_each(|(variable, result)| this.assign(variable, result));
        });
    }

    pub fn finish_call(&mut self) {
        let returned = if self.index == 0 { &[] } else { &RETURNED_VARIABLES[..] };
        let values = returned.iter().map(|&variable| self.get(self.variables[variable])).collect();
        self.end_block(Terminator::Return(values));
    }
}
