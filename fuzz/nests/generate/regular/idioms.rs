//! Walks down columns that a helper, a cursor, a pivot row or a view disguises.
//!
//! Throughout, `j` is the column, which the outer loop chooses, and `i` is the row.

use super::{Builder, Kind, set};
use crate::nests::model::{Access, Array, Cmp, Expr, Language, Layout, Loop, Op, Role, Spelling, Stmt, Var};

impl Builder {
    pub(super) fn idioms(&mut self) -> Vec<Stmt> {
        let language = self.nest.language;
        let kinds: [(u32, Kind<Vec<Stmt>>); 8] = [
            (if matches!(language, Language::Ir | Language::Fortran) { 0 } else { 30 }, Self::column_in_helper),
            (20, Self::one_cursor),
            (if language == Language::Fortran { 0 } else { 15 }, Self::pivot_row),
            (10, Self::views),
            (20, Self::sliding_window),
            (15, Self::channels),
            (25, Self::sums_of_channels),
            (15, Self::all_pairs),
        ];
        self.dice.weighted(&kinds)(self)
    }

    /// A function of its own walks each column. It returns a sum, or stores. In a near miss the caller changes what the
    /// next call reads, or the helper stops the program.
    fn column_in_helper(&mut self) -> Vec<Stmt> {
        // The helper could not return from the kernel.
        (self.nest.style.check_returns, self.habits.spelling) = (false, Spelling::For);
        let ([i, j], sum, is_changed) = (self.grid(), self.scalar(), self.dice.percent(20));
        let (field, mut body) = (self.new_array(is_changed, vec![1, 0]), Vec::new());
        body.extend(self.dice.percent(90).then_some(Stmt::Assign(sum, Expr::Const(sum.ty, 0))));
        for _ in 0..self.dice.pick(&[1, 1, 2]) {
            let mut element = self.read(field, &[i, j]);
            if self.dice.percent(30) {
                element = element.op(Op::Mul, self.operand_at(&[1], &[i]));
            }
            let mut step = vec![Stmt::Assign(sum, self.mix(sum.into(), element))];
            step.extend(self.dice.percent(35).then(|| set(&self.cell(true, i, j), sum)));
            let stop = Stmt::when(Expr::from(i).compare(Cmp::Gt, j + 9), vec![Stmt::Stop(1)]);
            step.extend(self.dice.percent(10).then_some(stop));
            let (start, end) = (self.dice.pick(&[self.index(0), self.index(0), j.into()]), self.extent(1));
            body.push(Loop { spelling: Spelling::Helper, ..self.upwards(i, start, end, step) }.into());
        }
        let place = self.dice.pick(&[j.into(), j + 1]);
        let to =
            if is_changed { self.element(field, vec![self.index(1), place]) } else { self.tensor(true, &[(j, 0)], 0) };
        body.push(set(&to, sum));
        vec![self.over(j, 0, body)]
    }

    pub(super) fn flat(&mut self, written: bool) -> usize {
        let (id, checked) = (self.new_array(written, Vec::new()), self.habits.checked);
        self.nest.arrays[id] = Array::new(self.habits.data, Layout::Flat, checked, written);
        id
    }

    /// One index or pointer goes down a column and is wound back to the top of the next. In a near miss it is wound
    /// back too little or too far, or does not always move.
    fn one_cursor(&mut self) -> Vec<Stmt> {
        self.habits.subscript = self.habits.counter;
        let ([i, j], sum, field) = (self.grid(), self.scalar(), self.flat(true));
        let pitch = if self.dice.percent(50) { self.size(0) } else { self.var(i.ty, Role::Pitch(0)).into() };
        let is_pointer = !self.habits.checked && self.nest.language != Language::Fortran && i.ty.is_signed();
        let cursor = (is_pointer && self.dice.percent(50)).then(|| self.var(sum.ty, Role::Cursor));
        let (index, start) = (self.var(i.ty, Role::Index), self.in_work(field, self.index(0)));
        let near = |by: Expr| Access { cursor, index: if cursor.is_some() { by } else { index + by }, ..start.clone() };
        let moved = |by: &Expr| {
            cursor.map_or(Stmt::Assign(index, near(by.clone()).index), |it| Stmt::Point(it, near(by.clone())))
        };
        let (here, other) =
            (near(self.index(0)), self.dice.pick(&[self.index(0), self.index(0), pitch.clone(), self.index(1)]));
        let mut step = vec![Stmt::Assign(sum, self.mix(sum.into(), near(other).load())), set(&here, sum)];
        let (whole, is_off) = (self.size(1) * pitch.clone(), self.hazard(30) || self.dice.percent(10));
        let back = self.index(1) - whole.clone() + if is_off { self.dice.pick(&[-1, 1]) } else { 0 };
        let wound = match cursor {
            Some(_) => moved(&back),
            None => Stmt::Assign(index, index + 1 - whole.clone() + i64::from(is_off)),
        };
        let mut block = vec![cursor.map_or(Stmt::Assign(index, self.index(0)), |it| Stmt::Point(it, start.clone()))];
        if cursor.is_none() && self.dice.percent(30) {
            // One loop serves both, and the index wraps at the end of the matrix.
            let restart = vec![wound, Stmt::Assign(sum, Expr::Const(sum.ty, 0))];
            step.extend([moved(&pitch), Stmt::when(Expr::from(index).compare(Cmp::Ge, whole), restart)]);
            block.push(self.upwards(i, self.index(0), self.size(0) * self.size(1), step).into());
            return block;
        }
        let is_late = Expr::from(i).compare_const(Cmp::Ne, 2);
        step.push(if self.hazard(20) { Stmt::when(is_late, vec![moved(&pitch)]) } else { moved(&pitch) });
        let column = self.over(i, 1, step);
        block.push(self.over(j, 0, vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), column, wound]));
        if cursor.is_none() && self.dice.percent(30) {
            let end = self.var(i.ty, Role::Scalar);
            self.nest.results.push(end);
            block.push(Stmt::Assign(end, index.into()));
        }
        block
    }

    /// A Householder step on rows behind pointers, with row `k` ahead of the loop over the others or under a test. In a
    /// near miss that loop has it too, or the columns include the one that all of them read.
    fn pivot_row(&mut self) -> Vec<Stmt> {
        self.habits.tables = true;
        let ([i, j], sum) = (self.grid(), self.scalar());
        let (k, matrix) = (self.knob(1), self.new_array(true, vec![1, 0]));
        let [own, side, top] = [[i.into(), j.into()], [i.into(), k.clone()], [k.clone(), j.into()]]
            .map(|subscripts| self.element(matrix, subscripts.into()));
        let factor = if self.dice.percent(50) { self.data(&side) } else { self.operand_at(&[1], &[i]) };
        let added = Stmt::Assign(sum, self.mix(sum.into(), self.data(&own).op(Op::Sub, factor.clone())));
        let changed = set(&own, self.data(&own).op(Op::Sub, self.quotient(factor, sum.into())));
        let (is_tested, past) = (self.dice.percent(30), [(); 2].map(|()| i64::from(self.dice.percent(85))));
        let [first, second] = [added, changed].map(|step| match is_tested {
            true => self.over(i, 1, vec![Stmt::when(Expr::from(i).compare(Cmp::Ne, k.clone()), vec![step])]),
            false => self.between(i, k.clone() + past[0], self.size(1), vec![step]),
        });
        let pivot = set(&top, self.mix(self.data(&top), sum.into()));
        let mut body = vec![Stmt::Assign(sum, self.data(&top)), first, second];
        body.insert(self.dice.pick(&[2, 2, 3]), pivot);
        if self.dice.percent(25) {
            body = vec![Stmt::when(self.knob(1).compare_const(Cmp::Ne, 0), body)];
        }
        vec![self.between(j, k + past[1], self.size(0), body)]
    }

    /// An element of a view with two run-time strides: by rows, by columns, or with its rows backwards.
    fn view(&mut self, array: usize, [i, j]: [Var; 2]) -> Access {
        let (along, level, across) = self.dice.pick(&[(j, 0, i), (i, 1, j)]);
        let pitch = Expr::from(self.var(i.ty, Role::Pitch(level)));
        let index = match self.dice.percent(20) && i.ty.is_signed() {
            true => self.size(level) + along * self.knob(-1) + across * pitch,
            false => along * self.knob(1) + across * pitch,
        };
        self.in_work(array, index)
    }

    /// The sum of two views, which may be of one array. In a near miss the result is a view of it too.
    fn views(&mut self) -> Vec<Stmt> {
        let (counters, is_in_place) = (self.grid(), self.dice.percent(15));
        let first = self.flat(is_in_place);
        let second = if self.dice.percent(60) { first } else { self.flat(false) };
        let out = if is_in_place { first } else { self.flat(true) };
        let [left, right, to] = [first, second, out].map(|array| self.view(array, counters));
        let sum = self.mix(left.load(), right.load());
        vec![self.both_loops(counters[0], counters[1], vec![set(&to, sum)])]
    }
}
