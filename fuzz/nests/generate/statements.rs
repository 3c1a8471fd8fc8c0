//! What goes around and inside loops.

use super::{Builder, values::convert};
use crate::nests::model::{Access, Cmp, Expr, Op, Role, Stmt, Ty, Unary};

impl Builder {
    /// The body of the innermost open loop, or of the kernel if none is open.
    pub(super) fn block(&mut self) -> Vec<Stmt> {
        let level = self.scope.coordinates.len();
        let mut block = if level >= self.scope.depth { self.innermost() } else { self.around_loops(level) };
        if level > 0
            && let Some(obstacle) = self.obstacle()
        {
            block.insert(self.dice.below(block.len() + 1), obstacle);
        }
        block
    }

    pub(super) fn store(&mut self, to: Access, value: Expr) -> Stmt {
        let small = self.nest.style.stores_are_small;
        Stmt::Store(to, if small { value.op_const(Op::And, 3).op_const(Op::Add, 2) } else { value })
    }

    fn around_loops(&mut self, level: usize) -> Vec<Stmt> {
        let outside = self.scope.clone();
        let imperfect = level > 0 && self.habits.imperfect && self.dice.percent(80);
        let (mut block, mut after) = (Vec::new(), Vec::new());
        if imperfect && self.dice.percent(30) {
            block.extend(self.effect());
        }
        if imperfect && self.dice.percent(30) {
            block.push(self.temporary());
        }
        let scalars = match level {
            0 => self.dice.weighted(&[(78, 0), (18, 1), (4, 2)]),
            _ if imperfect => self.dice.weighted(&[(35, 0), (53, 1), (10, 2), (2, 3)]),
            _ => 0,
        };
        for _ in 0..scalars {
            let (start, finish) = self.carry();
            block.extend(start);
            after.extend(finish);
        }
        if self.hazard(20)
            && let Some((copy, reuse)) = self.stale_copy()
        {
            block.push(copy);
            after.push(reuse);
        }
        if self.habits.freezes && level > 0 && self.dice.percent(30) {
            let (hide, reveal) = self.masked();
            block.extend(hide);
            after.push(reveal);
        }
        block.extend(self.inner_loop(imperfect));
        if self.dice.percent(if imperfect { 20 } else { 2 }) {
            if self.dice.percent(60) {
                self.finish_carrying(outside.carried.len());
            }
            if self.dice.percent(30) {
                block.extend(self.effect());
            }
            self.scope.depth = level + 1 + self.dice.below(outside.depth - level);
            block.extend(self.inner_loop(imperfect));
        }
        self.finish_carrying(outside.carried.len());
        if imperfect && self.dice.percent(10) && !after.is_empty() {
            after = vec![Stmt::when(self.condition(), after)];
        }
        block.extend(after);
        if imperfect && self.dice.percent(20) {
            block.extend(self.effect());
        }
        if imperfect
            && self.dice.percent(15)
            && let Some(carried) = self.dice.pick_any(&outside.carried)
        {
            block.extend(self.update(carried));
        }
        self.scope = outside;
        block
    }

    fn inner_loop(&mut self, imperfect: bool) -> Vec<Stmt> {
        if self.hazard(1) {
            let body = self.nested_loop();
            return [self.endless(body)].into_iter().chain(self.nested_loop()).collect();
        }
        if !self.dice.percent(if imperfect { 16 } else { 2 }) {
            return self.nested_loop();
        }
        let condition = self.condition();
        let then = self.nested_loop();
        let otherwise = match self.dice.below(8) {
            0 => self.nested_loop(),
            1 => self.effect(),
            _ => Vec::new(),
        };
        vec![Stmt::If(condition, then, otherwise)]
    }

    fn innermost(&mut self) -> Vec<Stmt> {
        let mut parts = Vec::from_iter(self.habits.enums.then(|| self.variant()).flatten());
        let temporary = self.dice.percent(12).then(|| self.temporary());
        for carried in self.scope.carried.clone() {
            let mut update = self.update(carried);
            update.extend(self.dice.percent(6).then(|| self.mirror(carried.var)));
            parts.push(update);
        }
        let effects = self.dice.weighted(&[(72, 0), (24, 1), (4, 2)]) + usize::from(parts.is_empty());
        for _ in 0..effects {
            parts.push(self.effect());
        }
        self.dice.shuffle(&mut parts);
        temporary.into_iter().chain(parts.into_iter().flatten()).collect()
    }

    fn temporary(&mut self) -> Stmt {
        let var = self.var(self.habits.data, Role::Scalar);
        let value = self.value(var.ty);
        self.scope.readable.push(var);
        if self.dice.percent(8) && self.nest.results.is_empty() {
            self.nest.results.push(var);
        }
        Stmt::Assign(var, value)
    }

    /// Adds an arbitrary number to a value and later subtracts it, which cancels only if one `freeze` serves both.
    fn masked(&mut self) -> ([Stmt; 2], Stmt) {
        let ty = Ty::Unsigned(32);
        let [mask, hidden] = [(); 2].map(|()| self.var(ty, Role::Scalar));
        let arbitrary = self.coordinate().cast(ty).op_const(Op::Sub, 2).through(Unary::Arbitrary);
        let hide = [Stmt::Assign(mask, arbitrary), Stmt::Assign(hidden, self.value(ty).op(Op::Add, mask))];
        let to = self.destination();
        let value = Expr::from(hidden).op(Op::Sub, mask).cast(to.ty);
        (hide, self.store(to, value))
    }

    /// Something that writes memory.
    pub(super) fn effect(&mut self) -> Vec<Stmt> {
        match self.dice.below(100) {
            30..35 => vec![self.repeated_pattern().unwrap_or_else(|| self.assignment())],
            35..38 if self.habits.data.is_float() => vec![self.float_division()],
            38..40 => self.variant().unwrap_or_else(|| vec![self.assignment()]),
            0..4 => vec![self.bulk().unwrap_or_else(|| self.assignment())],
            4..7 => vec![self.division()],
            21..24 => vec![self.restricted().unwrap_or_else(|| self.assignment())],
            24..30 => self.memory_total(),
            7..17 => vec![Stmt::when(self.condition(), self.effect())],
            17..21 => vec![Stmt::If(self.condition(), self.effect(), self.effect())],
            _ => vec![self.assignment()],
        }
    }

    fn assignment(&mut self) -> Stmt {
        let to = self.destination();
        let new = if self.dice.percent(6) { self.constant(to.ty) } else { self.value(to.ty) };
        let value = match self.dice.below(10) {
            0..4 => self.mix(to.clone().load(), new),
            4 | 5 if self.nest.style.margin > 0 || self.habits.risk > 0 => {
                let neighbour = convert(self.access(to.array, true).load(), to.ty);
                self.mix(neighbour, new)
            }
            _ => new,
        };
        self.store(to, value)
    }

    /// A load under a condition, whose row is a quotient or a remainder that the new inner loop does not change.
    fn repeated_pattern(&mut self) -> Option<Stmt> {
        let op = self.dice.pick(&[Op::Rem, Op::Rem, Op::Div]);
        let from = self.across_rows(|builder, row| row.op(op, builder.knob(3)))?;
        let to = self.destination();
        let store = self.store(to.clone(), convert(from.load(), to.ty));
        Some(Stmt::when(self.data_condition(), vec![store]))
    }

    /// A division that raises an exception flag if it is made where its condition fails.
    fn float_division(&mut self) -> Stmt {
        let to = self.destination();
        let ty = self.habits.data;
        // A quotient of counters stays the same in some loops, so LLVM moves it.
        let of_counters = self.dice.percent(35);
        let divisor = if of_counters { self.coordinate().cast(ty) } else { self.source().load().cast(ty) };
        let dividend = match self.dice.percent(50) {
            true if of_counters => self.constant(ty),
            true => to.clone().load().cast(ty),
            false => self.value(ty),
        };
        let store = self.store(to.clone(), convert(dividend.op(Op::Div, divisor.clone()), to.ty));
        Stmt::when(divisor.compare_const(self.dice.pick(&[Cmp::Ne, Cmp::Gt]), 0), vec![store])
    }

    /// Loads from an array that exists only if a parameter says so.
    fn variant(&mut self) -> Option<Vec<Stmt>> {
        let from = self.across_rows(|_, row| row)?;
        let usual = self.dice.range(0..=1);
        let (present, element) = (self.var(self.habits.counter, Role::Knob(usual)), self.var(from.ty, Role::Scalar));
        self.nest.arrays[from.array].variant = Some(present);
        let arms = [from.load(), self.constant(element.ty)].map(|value| vec![Stmt::Assign(element, value)]);
        let [then, otherwise] = arms;
        let mut block = vec![Stmt::If(Expr::from(present).compare_const(Cmp::Ne, 0), then, otherwise)];
        // LLVM moves the test out of the loops unless their body is long.
        for step in 0..self.dice.pick(if self.habits.enums { &[0, 30, 30] } else { &[0, 3, 8] }) {
            let shifted = Expr::from(element).op_const(Op::Add, 4 + step);
            let bent = if element.ty.is_float() { Expr::Root(Box::new(shifted)) } else { shifted.op_const(Op::Shr, 1) };
            block.push(Stmt::Assign(element, Expr::from(element).op_const(Op::Mul, 3).op(Op::Add, bent)));
        }
        let to = self.destination();
        block.push(self.store(to.clone(), convert(element.into(), to.ty)));
        Some(block)
    }

    /// A division that is safe only under its condition, or only because of the kernel's parameters.
    fn division(&mut self) -> Stmt {
        let ty = Ty::Unsigned(32);
        let (divisor, guarded) = match self.dice.below(4) {
            0 => (self.knob(3), self.dice.percent(50)),
            1 => (self.coordinate(), true),
            _ => (self.source().load(), true),
        };
        let divisor = convert(divisor, ty);
        let to = self.destination();
        let quotient = match guarded && self.dice.percent(35) {
            true => self.value(ty).op(Op::Add, divisor.clone().through(Unary::Reciprocal)),
            false => self.value(ty).op(self.dice.pick(&[Op::Div, Op::Rem]), divisor.clone()),
        };
        let store = self.store(to.clone(), quotient.cast(to.ty));
        if guarded { Stmt::when(divisor.compare_const(Cmp::Ne, 0), vec![store]) } else { store }
    }
}
