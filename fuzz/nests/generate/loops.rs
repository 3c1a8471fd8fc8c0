//! Loops and their bounds.

use super::Builder;
use crate::nests::model::{Access, Cmp, Expr, Language, Loop, Op, Order, Role, Spelling, Stmt, Ty};

impl Builder {
    /// A loop with all that is inside it, after whatever it needs set up.
    pub(super) fn nested_loop(&mut self) -> Vec<Stmt> {
        let outside = self.scope.clone();
        let level = outside.coordinates.len();
        let other = if self.nest.language == Language::Fortran { Ty::Signed(64) } else { self.nest.target.size_ty() };
        let ty = if self.dice.percent(4) { other } else { self.habits.counter };
        let counter = self.var(ty, Role::Index);
        let (mut start, mut end, ordered) = self.bounds(level);
        let until = if ordered && !self.habits.reloads { 10 } else { 0 };
        let order =
            self.dice.weighted(&[(68, Order::Below), (10, Order::Through), (until, Order::Until), (12, Order::Down)]);
        let step = if matches!(order, Order::Below | Order::Through) { self.step() } else { Expr::Const(ty, 1) };
        if order == Order::Through && !self.hazard(30) {
            end = self.shift(end, -1);
        }
        (start, end) = (start.cast(ty), end.cast(ty));
        let mut coordinate = Expr::from(counter);
        if !self.habits.reloads && self.dice.percent(if ty.bits() < 32 { 40 } else { 4 }) {
            let origin = Expr::from(self.var(ty, Role::Origin(level)));
            (start, end) = (self.add(origin.clone(), start), self.add(origin.clone(), end));
            // A byte can subscript an array even after it has wrapped around.
            if ty.bits() > 8 || self.dice.percent(50) {
                coordinate = self.sub(coordinate, origin);
            }
        }
        let mut coordinate = coordinate.cast(self.habits.counter);
        let lag = self.hazard(2).then(|| self.var(self.habits.counter, Role::Index));
        let remember = lag.map(|lag| Stmt::Assign(lag, std::mem::replace(&mut coordinate, lag.into())));
        let before = self.nest.style.margin - self.dice.range(0..=1);
        let first_lag = lag.map(|lag| Stmt::Assign(lag, Expr::Const(lag.ty, before)));
        let coordinate = self.frozen_at_times(coordinate);
        self.scope.coordinates.push(coordinate);
        let also = self.hazard(3).then(|| self.affine_condition());
        let runner = self.dice.percent(if level > 0 { 13 } else { 8 }).then(|| self.runner()).flatten();
        let counts_up = ordered && matches!(order, Order::Below | Order::Until) && step == Expr::Const(step.ty(), 1);
        let (limit, pointer_test) = match &runner {
            Some((_, Stmt::Point(_, next))) if counts_up && self.dice.percent(70) => {
                self.end_pointer(next, self.sub(end.clone(), start.clone()))
            }
            _ => None,
        }
        .unzip();
        let mut body = self.block();
        self.scope = outside;
        let (setup, advance) = runner.unzip();
        body.extend(advance.into_iter().chain(remember));
        if self.dice.percent(5) {
            self.use_later(counter);
        }
        let spelling = if self.dice.percent(90) {
            self.habits.spelling
        } else {
            self.dice.pick(&[Spelling::For, Spelling::While])
        };
        let (wiring, pragma) = (self.wiring(), self.pragma());
        let made = Loop {
            counter,
            start,
            end,
            step: step.cast(ty),
            order,
            wraps: self.habits.wraps,
            also,
            pointer_test,
            spelling,
            wiring,
            pragma,
            body,
        };
        // Without its setup, a running index carries on from one row to the next.
        let setup = setup.filter(|setup| !matches!(setup, Stmt::Assign(..)) || !self.hazard(20));
        setup.into_iter().chain(limit).chain(first_lag).chain([Stmt::Loop(Box::new(made))]).collect()
    }

    /// Points a second cursor at where `count` steps like `next` lead. Also returns the test that compares the two.
    fn end_pointer(&mut self, next: &Access, count: Expr) -> Option<(Stmt, Expr)> {
        let cursor = next.cursor?;
        let limit = self.var(cursor.ty, Role::Cursor);
        let mut index = self.mul(next.index.clone(), count);
        let cmp = self.dice.pick(&[Cmp::Ne, Cmp::Ne, Cmp::Lt]);
        if cmp == Cmp::Lt && self.dice.percent(30) {
            // The cursor steps over such an end instead of meeting it.
            index = self.shift(index, 1);
        }
        Some((Stmt::Point(limit, Access { index, ..next.clone() }), Expr::ComparePointers(cmp, [cursor, limit])))
    }

    /// The start and the end, and whether the start is as a rule not past the end.
    fn bounds(&mut self, level: usize) -> (Expr, Expr, bool) {
        let ty = self.habits.counter;
        let margin = self.nest.style.margin;
        let size = if self.hazard(3) { self.size(0) } else { self.size(level) };
        let size = self.reloaded(size);
        let start = if self.dice.percent(5) { self.knob(margin + 1) } else { Expr::Const(ty, margin) };
        let end = self.frozen_at_times(self.shift(size, -margin));
        if level > 0 && self.hazard(3) {
            let limit = self.size(level);
            return (start, self.data_below(limit), false);
        }
        if level == 0 || !self.habits.slanted || self.dice.percent(25) {
            return (start, end, true);
        }
        let outer = self.coordinate();
        let width = if self.dice.percent(50) { self.knob(3) } else { Expr::Const(ty, self.dice.range(1..=4)) };
        let ahead = self.add(outer.clone(), width.clone());
        let behind = self.sub(outer.clone().op(Op::Max, width.clone()), width.clone());
        let (start, end) = match self.dice.below(15) {
            0 | 1 => return (start, outer, true),
            2 | 3 => return (start, self.shift(outer, 1), true),
            4 => return (outer, ahead, true),
            5 | 6 => (outer, end),
            7 => (self.shift(outer, 1), end),
            8 => (start, ahead.op(Op::Min, end)),
            9 if ty.is_signed() => (self.sub(outer, width).op(Op::Max, start), ahead.op(Op::Min, end)),
            9 => (behind, ahead.op(Op::Min, end)),
            10 => (start, self.sub(end, outer)),
            11 if self.dice.percent(50) => (self.scale(outer, 2), end),
            11 => (start, self.scale(outer, 2)),
            12 if level > 1 => (self.scope.coordinates[1].clone(), self.scope.coordinates[0].clone()),
            12 => (outer, end),
            13 => (outer.op(Op::Min, width), ahead.op(Op::Max, end)),
            _ => (start, outer.op_const(self.dice.pick(&[Op::Div, Op::Rem, Op::Or]), 3)),
        };
        (start, end, false)
    }

    fn step(&mut self) -> Expr {
        if self.hazard(2) {
            let outer = self.coordinate();
            self.shift(outer, 1)
        } else if self.dice.percent(2) {
            self.knob(2)
        } else {
            Expr::Const(self.habits.counter, self.dice.weighted(&[(120, 1), (7, 2), (4, 3), (1, 4)]))
        }
    }
}
