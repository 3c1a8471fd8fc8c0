//! Walks down columns that the pass first has to bring out: from behind a copy, a table, or a check for overflow.

use super::{Builder, set};
use crate::nests::model::{Access, Array, Cmp, Expr, Language, Layout, Op, Spelling, Stmt, Ty};

impl Builder {
    /// The id of a local array, or of one that the caller sees.
    pub(super) fn work(&mut self, local: u32) -> usize {
        let (array, ty, checked) = (self.new_array(true, Vec::new()), self.habits.data, self.habits.checked);
        self.nest.arrays[array] =
            Array { local: self.dice.percent(local), ..Array::new(ty, Layout::Flat, checked, true) };
        array
    }

    pub(super) fn in_work(&self, array: usize, index: impl Into<Expr>) -> Access {
        Access { array, ty: self.habits.data, cursor: None, row: None, index: index.into() }
    }

    /// Each column is copied out and then summed. A near miss changes the column meanwhile, or copies too little.
    pub(super) fn copied_column(&mut self) -> Vec<Stmt> {
        let ([i, j], sum, work) = (self.grid(), self.scalar(), self.work(90));
        let is_changed = self.dice.percent(20);
        let source = self.cell(is_changed, i, j);
        let element = if self.dice.percent(30) {
            self.mix(self.data(&source), Expr::from(i).cast(sum.ty))
        } else {
            self.data(&source)
        };
        let is_short = self.hazard(25);
        let fill = set(&self.in_work(work, i), element);
        let mut body = vec![self.between(i, self.index(0), self.size(1) - i64::from(is_short), vec![fill])];
        for _ in 0..self.dice.range(1..=2) {
            let place = self.dice.pick(&[i.into(), i.into(), self.size(1) - 1 - i]);
            let mut step = vec![Stmt::Assign(sum, self.mix(sum.into(), self.in_work(work, place).load()))];
            step.extend(is_changed.then(|| set(&source, sum)));
            body.push(self.over(i, 1, step));
        }
        let out = self.new_array(true, vec![0]);
        body.insert(0, Stmt::Assign(sum, Expr::Const(sum.ty, 0)));
        body.push(set(&self.at(out, &[j]), sum));
        let can_allocate = !matches!(self.nest.language, Language::Ir | Language::Fortran);
        if can_allocate && self.nest.arrays[work].local && !is_short && self.dice.percent(60) {
            body.insert(0, Stmt::Allocate(work));
        }
        vec![self.over(j, 0, body)]
    }

    /// A work array is filled in two interleaved halves, and read with clamps. In a near miss the halves leave a gap,
    /// which stays as it was or gets a late store, or data decides on a store.
    pub(super) fn woven_column(&mut self) -> Vec<Stmt> {
        let ([i, j], work) = (self.grid(), self.work(60));
        let (half, phase) = (self.size(1).op_const(Op::Div, 2), self.dice.pick(&[0, 0, 0, 1, 2]));
        let (phase, mut body) = (self.knob(phase).op_const(Op::And, 3), Vec::new());
        for start in [phase, self.index(1)] {
            let source = self.operand_at(&[1, 0], &[i, j]);
            let mut fill = set(&self.in_work(work, Expr::from(i) * 2 + start), source.clone());
            if self.dice.percent(8) {
                fill = Stmt::when(source.compare_const(Cmp::Gt, 0), vec![fill]);
            }
            body.push(self.between(i, self.index(0), half.clone(), vec![fill]));
        }
        let (own, next) = (self.in_work(work, Expr::from(i) * 2), (i + 1).op(Op::Min, half.clone() - 1));
        let lift = set(&own, self.mix(own.clone().load(), self.in_work(work, next * 2 + 1).load()));
        body.extend(self.dice.percent(60).then(|| self.between(i, self.index(0), half, vec![lift])));
        let (to, place) = (self.cell(true, i, j), i + self.dice.range(0..=1));
        body.push(self.over(i, 1, vec![set(&to, self.in_work(work, place).load())]));
        let last = self.in_work(work, self.size(1).op_const(Op::Max, 0));
        body.extend(self.dice.percent(15).then(|| set(&last, Expr::from(j).cast(last.ty))));
        vec![self.over(j, 0, body)]
    }

    /// Each column passes through two work arrays, which it may allocate.
    pub(super) fn two_work_arrays(&mut self) -> Vec<Stmt> {
        let ([i, j], first, second) = (self.grid(), self.work(100), self.work(100));
        let (source, to) = (self.operand_at(&[1, 0], &[i, j]), self.cell(true, i, j));
        let [near, far] = [first, second].map(|array| self.in_work(array, self.size(1) - 1 - i).load());
        let last = set(&to, self.mix(near.clone(), far));
        let steps = [set(&self.in_work(first, i), source), set(&self.in_work(second, i), near), last];
        let mut body = steps.map(|step| self.over(i, 1, vec![step])).to_vec();
        if !matches!(self.nest.language, Language::Ir | Language::Fortran) && self.habits.risk == 0 {
            body.splice(0..0, [first, second].map(Stmt::Allocate));
        }
        vec![self.over(j, 0, body)]
    }

    /// Each column builds a table of its own length, and then walks down the rows with it. In a near miss, the code
    /// between two walks looks at their results or leaves, or the walks meet in other rows.
    pub(super) fn table_for_each_column(&mut self) -> Vec<Stmt> {
        (self.habits.tables, self.habits.reloads, self.habits.spelling) = (false, false, Spelling::For);
        let ([i, j], [tap, taps], sum, weights) = (self.grid(), self.counters(), self.scalar(), self.work(90));
        let weight = self.operand_at(&[0], &[j]);
        let fill = set(&self.in_work(weights, tap), self.mix(weight.clone(), Expr::from(tap).cast(sum.ty)));
        let mut body = vec![
            Stmt::Assign(taps, Expr::from(j).op_const(Op::And, 3) + i64::from(self.dice.percent(80))),
            self.between(tap, self.index(0), taps, vec![fill]),
        ];
        let is_in_place = self.dice.percent(15);
        let picture = self.new_array(is_in_place, vec![1, 0]);
        let out = if is_in_place { picture } else { self.new_array(true, vec![1, 0]) };
        let pixel = self.element(picture, vec![i.into(), Expr::from(j).op_const(Op::Div, 2) + tap]);
        let term = self.data(&pixel).op(Op::Mul, self.in_work(weights, tap).load());
        let terms = self.between(tap, self.index(0), taps, vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term))]);
        let (halved, odd) = (Expr::from(j).op_const(Op::Div, 2), Expr::from(j).op_const(Op::And, 1));
        let place =
            self.dice.weighted(&[(6, [i.into(), j.into()]), (2, [i.into(), halved.clone()]), (2, [i + odd, halved])]);
        let to = self.element(out, place.into());
        let store = set(&to, self.mix(self.data(&to), sum.into()));
        let earlier = self.element(out, vec![self.index(0), self.index(0)]);
        let rarely = weight.compare_const(Cmp::Eq, 1).op(Op::Or, Expr::from(j).compare_const(Cmp::Eq, 5));
        let between = [
            Stmt::Observe(earlier.clone().load().compare_const(Cmp::Gt, 1).cast(Ty::Unsigned(64))),
            set(&earlier, sum),
            Stmt::Return,
            Stmt::Stop(1),
        ];
        // Fortran has none like the last.
        let between = &between[..between.len() - usize::from(self.nest.language == Language::Fortran)];
        body.extend(self.dice.percent(50).then(|| Stmt::when(rarely, vec![self.dice.pick(between)])));
        body.push(self.over(i, 1, vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), terms, store]));
        vec![self.over(j, 0, body)]
    }

    /// A filter or a map that panics for a rare result. In a near miss it works in place, or stores ahead of the test.
    pub(super) fn panic_on_data(&mut self) -> Vec<Stmt> {
        self.habits.spelling = Spelling::For;
        let ([i, j], [tap], sum, is_in_place) = (self.grid(), self.counters(), self.scalar(), self.dice.percent(20));
        let source = self.new_array(is_in_place, vec![1, 0]);
        let out = if is_in_place { source } else { self.new_array(true, vec![1, 0]) };
        let mut body = vec![Stmt::Assign(sum, self.read(source, &[i, j]))];
        if self.dice.percent(60) {
            let (term, taps) = (self.element(source, vec![i.into(), j + tap]), self.knob(3));
            let step = Stmt::Assign(sum, self.mix(sum.into(), self.data(&term)));
            body.push(self.between(tap, self.index(0), taps, vec![step]));
        }
        for exit in 0..self.dice.range(1..=2) {
            let is_rare = Expr::from(sum).compare_const(Cmp::Eq, self.dice.pick(&[0, 7, 41, 97]));
            let factor = self.coefficient();
            body.push(Stmt::when(is_rare, vec![Stmt::Stop(exit)]));
            body.push(Stmt::Assign(sum, self.mix(sum.into(), factor)));
        }
        let place = if self.dice.percent(20) { self.dice.below(body.len()) + 1 } else { body.len() };
        body.insert(place, set(&self.at(out, &[i, j]), sum));
        let [(inner, level), (outer, other)] = self.dice.pick(&[[(j, 0), (i, 1)], [(j, 0), (i, 1)], [(i, 1), (j, 0)]]);
        let line = self.over(inner, level, body);
        vec![self.over(outer, other, vec![line])]
    }

    /// Sums and products of integers, which in Rust may be checked. The data are small, or fill their type.
    pub(super) fn checked_sums(&mut self) -> Vec<Stmt> {
        let types =
            [Ty::Signed(32), Ty::Unsigned(32), Ty::Signed(64), Ty::Unsigned(64), Ty::Unsigned(16), Ty::Signed(16)];
        (self.habits.data, self.habits.tables) = (self.dice.pick(&types), false);
        let ([i, j], sum) = (self.grid(), self.scalar());
        let element = self.operand_at(&[1, 0], &[i, j]);
        // Near the limit, so that a bound that is a little too low shows.
        let scale = 1 << (sum.ty.bits() - self.dice.range(4..=12) as u32);
        let term = match self.dice.below(4) {
            0 => element * self.operand_at(&[1], &[i]),
            1 => element.op_const(Op::And, 7) * scale,
            2 => element * scale,
            _ => element,
        };
        let op = self.dice.pick(&[Op::ExactAdd, Op::ExactAdd, Op::ExactSub]);
        let out = self.new_array(true, vec![0]);
        let to = if self.dice.percent(75) { self.at(out, &[j]) } else { self.cell(true, i, j) };
        if to.array != out || self.dice.percent(40) {
            return vec![self.both_loops(i, j, vec![set(&to, self.data(&to).op(op, term))])];
        }
        let column = self.over(i, 1, vec![Stmt::Assign(sum, Expr::from(sum).op(op, term))]);
        let restart = self.dice.percent(75).then_some(Stmt::Assign(sum, Expr::Const(sum.ty, 0)));
        vec![self.over(j, 0, restart.into_iter().chain([column, set(&to, sum)]).collect())]
    }
}
