//! Entries of tables in conditions and subscripts: the costs of a knapsack, the taps of a filter, and steps.

use super::{Builder, set};
use crate::nests::model::{Cmp, Entries, Expr, Loop, Op, Role, Stmt, Ty};

impl Builder {
    /// The best value for each amount of money and each number of items. A near miss keeps one row, or reads its own.
    pub(super) fn knapsack(&mut self) -> Vec<Stmt> {
        let ([item, money], mut body) = (self.grid(), Vec::new());
        let kind = self.dice.pick(&[Entries::Lengths(0), Entries::Lengths(0), Entries::Steps, Entries::Offsets]);
        let costs = self.table(kind);
        let cost = self.kept(self.look_up(costs, item), &mut body);
        let has_rows = self.dice.percent(85);
        let best = self.new_array(true, if has_rows { vec![1, 0] } else { vec![0] });
        let source = self.dice.pick(&[item.into(), item.into(), item + 1]);
        let [old, rest, new] = [[item.into(), money.into()], [source, money - cost.clone()], [item + 1, money.into()]]
            .map(|subscripts| self.element(best, subscripts[usize::from(!has_rows)..].to_vec()));
        let taken = self.data(&rest).op(Op::Add, self.operand_at(&[1], &[item])).op(Op::Max, self.data(&old));
        let fits = Expr::from(money).compare(self.dice.pick(&[Cmp::Ge, Cmp::Ge, Cmp::Ge, Cmp::Gt]), cost.clone());
        let change = Vec::from_iter(self.change_of(costs, item));
        match self.dice.below(10) {
            0 | 1 => {
                let row = self.between(money, cost, self.size(0), vec![set(&new, taken)]);
                return vec![self.over(item, 1, [body, vec![row], change].concat())];
            }
            2..5 => body.push(Stmt::If(fits, vec![set(&new, taken)], vec![set(&new, self.data(&old))])),
            5 => body.push(Stmt::when(fits, vec![set(&new, taken)])),
            _ => {
                let value = self.scalar();
                let better = Stmt::when(fits, vec![Stmt::Assign(value, taken)]);
                body.extend([Stmt::Assign(value, self.data(&old)), better, set(&new, value)]);
            }
        }
        vec![self.both_loops(item, money, [body, change].concat())]
    }

    /// A filter whose taps lie at offsets from a table, and count only inside the picture.
    pub(super) fn taps(&mut self) -> Vec<Stmt> {
        let signed = Ty::Signed(self.habits.counter.bits());
        if self.dice.percent(75) {
            (self.habits.counter, self.habits.subscript) = (signed, signed);
        }
        self.measure(3);
        let ([x, y, tap], sum, mut step) = (self.counters(), self.scalar(), Vec::new());
        let (mut place, mut tests, table) = (Vec::new(), Vec::new(), self.table(Entries::Offsets));
        for (counter, level) in [(y, 1), (x, 0)] {
            if level == 1 && self.dice.percent(40) {
                place.push(y.into());
                continue;
            }
            let fields = self.dice.pick(&[1, 1, 2]);
            let offset = self.look_up(table, self.shift(self.scale(tap.into(), fields), level as i64));
            let moved = Expr::from(counter).op(self.dice.pick(&[Op::Add, self.exact_add(), self.exact_add()]), offset);
            let moved = self.kept(moved, &mut step);
            let inside = [moved.clone().compare_const(Cmp::Ge, 0), moved.clone().compare(Cmp::Lt, self.size(level))];
            // Without a sign, one test does for both.
            let skipped = usize::from(!moved.ty().is_signed());
            if self.dice.percent(15) {
                place.push(moved.op(Op::Min, self.size(level) - 1).op_const(Op::Max, 0));
            } else {
                tests.extend(inside.into_iter().skip(skipped).take(if self.hazard(15) { 1 } else { 2 }));
                place.push(moved);
            }
        }
        let (is_in_place, scatters) = (self.dice.percent(10), self.dice.percent(12));
        let picture = self.new_array(is_in_place || scatters, vec![1, 0]);
        let out = if is_in_place { picture } else { self.new_array(true, vec![1, 0]) };
        let (near, own) = (self.element(picture, place), self.at(out, &[y, x]));
        let term = self.data(if scatters { &own } else { &near }).op(Op::Mul, self.operand_at(&[2], &[tap]));
        let mut update = match scatters {
            true => vec![set(&near, self.data(&near).op(Op::Add, term))],
            false => vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term))],
        };
        if self.dice.percent(50) {
            tests = Vec::from_iter(tests.into_iter().reduce(|a, b| a.op(Op::And, b)));
        }
        update = tests.into_iter().rev().fold(update, |inner, test| vec![Stmt::when(test, inner)]);
        let all = self.over(tap, 2, [step, update].concat());
        let mut body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), all];
        body.extend((!scatters).then(|| set(&own, sum)));
        body.extend(self.change_of(table, x));
        for (counter, level) in self.dice.pick(&[[(x, 0), (y, 1)], [(x, 0), (y, 1)], [(y, 1), (x, 0)]]) {
            body = vec![self.over(counter, level, body)];
        }
        body
    }

    /// Rust has no other way to add a negative offset to an index without a sign.
    fn exact_add(&self) -> Op {
        if self.habits.counter.is_signed() { Op::ExactAdd } else { Op::Add }
    }

    /// A position moves on by steps from a table, as in a resize. A near miss keeps it from one column to the next,
    /// stores through it, or takes a loop's own step from the table.
    pub(super) fn step_table(&mut self) -> Vec<Stmt> {
        let ([i, j], steps) = (self.grid(), self.table(Entries::Steps));
        let position = self.var(self.habits.counter, Role::Index);
        let (moving, to) = (self.new_array(true, vec![1, 0]), self.cell(true, i, j));
        let there = self.at(moving, &[position, j]);
        let mut body = match self.dice.below(10) {
            0 | 1 => vec![set(&there, self.mix(self.data(&there), self.data(&to)))],
            2 => {
                let update = set(&to, self.mix(self.data(&to), Expr::from(j).cast(self.habits.data)));
                let column = self.upwards(i, self.index(0), self.size(1), vec![update]);
                let step = self.look_up(steps, j).op_const(Op::Max, 0) + 1;
                return vec![self.over(j, 0, vec![Loop { step, ..column }.into()])];
            }
            _ => {
                let next = self.element(moving, vec![position + 1, j.into()]);
                vec![set(&to, self.mix(self.data(&there), self.data(&next)))]
            }
        };
        let walker = self.dice.pick(&[i, i, i, j]);
        body.insert(self.dice.below(2), Stmt::Assign(position, position + self.look_up(steps, walker)));
        body.extend(self.change_of(steps, i));
        let restart = self.dice.percent(90).then(|| Stmt::Assign(position, self.index(0)));
        let column = self.over(i, 1, body);
        vec![self.over(j, 0, restart.into_iter().chain([column]).collect())]
    }
}
