//! Loops whose bounds are entries of tables: columns with a depth each, sparse rows and the windows of a resampler.
//!
//! Throughout, `j` walks the table and `k` counts the ragged loop.

use super::{Builder, Kind, set};
use crate::nests::input::MOST_FIELDS;
use crate::nests::model::{Access, Array, Cmp, Entries, Expr, Language, Layout, Loop, Op, Order, Role, Stmt, Ty, Var};

/// The bounds of a ragged loop, and the statements that load them ahead of it.
#[derive(Clone)]
struct Bounds {
    ahead: Vec<Stmt>,
    start: Expr,
    end: Expr,
}

impl Builder {
    pub(super) fn ragged(&mut self) -> Vec<Stmt> {
        // The driver may lay a table where the nest stores, if that leaves the entries small.
        let is_overwritten = !self.nest.style.exclusive && self.dice.percent(25);
        if is_overwritten {
            (self.habits.data, self.habits.reloads) = (self.entry_type(), false);
            self.nest.style.stores_are_small = true;
        }
        let kinds: [(u32, Kind<Vec<Stmt>>); 7] = [
            (40, Self::ragged_columns),
            (10, Self::twice_ragged),
            (12, Self::windows),
            (8, Self::sparse_rows),
            (12, Self::knapsack),
            (15, Self::taps),
            (8, Self::step_table),
        ];
        let mut block = self.dice.weighted(&kinds)(self);
        if is_overwritten {
            self.keep_small(&mut block);
        }
        block
    }

    fn keep_small(&self, block: &mut [Stmt]) {
        for stmt in block {
            if let Stmt::Store(to, value) = stmt
                && self.nest.arrays[to.array].entries.is_none()
            {
                *value = value.clone().op_const(Op::And, 3).op_const(Op::Add, 2);
            }
            stmt.blocks_mut().into_iter().for_each(|inner| self.keep_small(inner));
        }
    }

    fn entry_type(&mut self) -> Ty {
        let bits = self.dice.pick(&[16, 32, 32, 64]);
        let is_signed = self.nest.language == Language::Fortran || self.dice.percent(50);
        let other = if is_signed { Ty::Signed(bits) } else { Ty::Unsigned(bits) };
        if self.dice.percent(55) { self.habits.counter } else { other }
    }

    pub(super) fn table(&mut self, entries: Entries) -> usize {
        let ty = if self.nest.style.stores_are_small { self.habits.data } else { self.entry_type() };
        let (id, checked) = (self.new_array(false, Vec::new()), self.habits.checked);
        let layout = if self.nest.arrays[id].layout == Layout::Held { Layout::Held } else { Layout::Flat };
        self.nest.arrays[id] = Array { entries: Some(entries), ..Array::new(ty, layout, checked, false) };
        id
    }

    fn in_table(&self, array: usize, index: impl Into<Expr>) -> Access {
        let index = index.into().cast(self.habits.subscript);
        Access { array, ty: self.nest.arrays[array].ty, cursor: None, row: None, index }
    }

    pub(super) fn look_up(&self, table: usize, index: impl Into<Expr>) -> Expr {
        self.in_table(table, index).load().cast(self.habits.counter)
    }

    /// Mostly puts a value into a variable first. Otherwise each use loads it anew.
    pub(super) fn kept(&mut self, value: Expr, ahead: &mut Vec<Stmt>) -> Expr {
        if matches!(value, Expr::Const(..) | Expr::Var(_)) || self.dice.percent(35) {
            return value;
        }
        let var = self.var(value.ty(), Role::Index);
        ahead.push(Stmt::Assign(var, value));
        var.into()
    }

    /// At times a store to a table, which later iterations load or do not.
    pub(super) fn change_of(&mut self, table: usize, j: Var) -> Option<Stmt> {
        (self.dice.percent(4) || self.hazard(10)).then_some(())?;
        self.nest.arrays[table].written = true;
        let index = self.dice.pick(&[j + 1, j + 1, j.into(), j + 2, self.size(0), self.index(3)]);
        Some(set(&self.in_table(table, index), Expr::from(j).op_const(Op::And, 3)))
    }

    /// Bounds for row `j` that mostly stay within the size of a level.
    fn row_bounds(&mut self, table: usize, j: Var, level: usize) -> Bounds {
        let (zero, entry, size) = (self.index(0), self.look_up(table, j), self.size(level));
        let is_later = Expr::from(j).compare_const(Cmp::Gt, 0);
        let mut ahead = Vec::new();
        let (start, end) = match self.dice.below(30) {
            0 | 1 => (entry, size),
            2 => (self.index(1), entry),
            3 => (j.into(), entry),
            4 => (zero, entry.op(Op::Min, size)),
            5 => (zero, entry.op_const(Op::Max, 1)),
            6 => (zero, entry + 1),
            7 => (zero, entry.op_const(Op::Div, 2)),
            8 => (zero, size - entry),
            9 => (zero, self.look_up(table, self.size(0) - 1 - j)),
            10 => (zero, self.look_up(table, j + 1).op(Op::Min, entry)),
            11 | 12 => {
                let other = self.table(Entries::Steps);
                let other = self.look_up(other, j);
                self.dice.pick(&[(other.clone(), entry.clone()), (zero, entry + other)])
            }
            // The row is a struct.
            13 | 14 => {
                let fields = self.dice.range(2..=MOST_FIELDS);
                (zero, self.look_up(table, j * fields + 1))
            }
            // Not every row loads its entry.
            15 | 16 => {
                let (length, wanted) = (self.var(entry.ty(), Role::Index), self.knob(5));
                let (when, entry) = self.dice.pick(&[
                    (is_later.clone(), self.look_up(table, j - 1)),
                    (is_later, entry.clone()),
                    (Expr::from(j).compare(Cmp::Lt, wanted), entry),
                ]);
                let other = Expr::Const(length.ty, self.dice.pick(&[0, 0, 2]));
                ahead.push(Stmt::If(when, vec![Stmt::Assign(length, entry)], vec![Stmt::Assign(length, other)]));
                (zero, length.into())
            }
            _ => (zero, entry),
        };
        let [start, end] = [start, end].map(|bound| self.kept(bound, &mut ahead));
        Bounds { ahead, start, end }
    }

    fn ragged_loop(&mut self, k: Var, bounds: &Bounds, body: Vec<Stmt>) -> Stmt {
        let order = self.dice.weighted(&[(80, Order::Below), (8, Order::Through), (12, Order::Down)]);
        Loop { order, ..self.upwards(k, bounds.start.clone(), bounds.end.clone(), body) }.into()
    }

    /// The loop over the table. It may start at its second entry, or be repeated.
    fn over_table(&mut self, j: Var, body: Vec<Stmt>) -> Vec<Stmt> {
        let (start, end) = (self.dice.pick(&[0, 0, 0, 0, 1]), self.extent(0));
        let all = vec![self.between(j, self.index(start), end, body)];
        if self.dice.percent(88) {
            return all;
        }
        let ([round], rounds) = (self.counters(), self.knob(2));
        vec![self.upwards(round, self.index(0), rounds, all).into()]
    }

    /// What one level of a column does. `sum` is carried down the column, and `total` through all.
    fn level(&mut self, field: usize, [k, j]: [Var; 2], [sum, total]: [Var; 2]) -> Vec<Stmt> {
        let (element, own) = (self.operand_at(&[1, 0], &[k, j]), self.at(field, &[k, j]));
        let added = Stmt::Assign(sum, self.mix(sum.into(), element.clone()));
        match self.dice.below(12) {
            0 | 1 => vec![set(&own, self.mix(self.data(&own), element))],
            2 => {
                let (i, side) =
                    self.dice.pick(&[(k + 1, j.into()), (k + 1, j.into()), (k.into(), j + 1), (k + 1, j + 1)]);
                let next = self.element(field, vec![i, side]);
                vec![set(&next, self.mix(self.data(&own), element))]
            }
            3 | 4 => vec![added, set(&own, sum)],
            5 => {
                let (level, counter) = self.dice.pick(&[(0, j), (1, k)]);
                let to = self.tensor(true, &[(counter, level)], 0);
                vec![set(&to, self.mix(self.data(&to), element))]
            }
            6 => vec![Stmt::Assign(sum, element)],
            7 => {
                let is_wet = element.clone().compare_const(Cmp::Gt, 0);
                vec![Stmt::when(is_wet, vec![set(&own, self.quotient(sum.into(), element)), added])]
            }
            8 => vec![Stmt::Assign(total, Expr::from(total).op(Op::Add, super::convert(element, total.ty))), added],
            _ => vec![added],
        }
    }

    /// Each column has a depth of its own, as in an ocean model.
    fn ragged_columns(&mut self) -> Vec<Stmt> {
        let ([k, j], sum, total) = (self.grid(), self.scalar(), self.var(Ty::Signed(32), Role::Scalar));
        let (table, field) = (self.table(Entries::Lengths(1)), self.new_array(true, vec![1, 0]));
        let mut bounds = self.row_bounds(table, j, 1);
        let mut body = Vec::from_iter(self.dice.percent(92).then(|| Stmt::Assign(sum, Expr::Const(sum.ty, 0))));
        body.extend(bounds.ahead.clone());
        for pass in 0..self.dice.pick(&[1, 1, 1, 2]) {
            if pass > 0 && self.dice.percent(40) {
                let other = self.table(Entries::Lengths(1));
                let rest = Bounds { ahead: Vec::new(), start: bounds.end.clone(), end: self.size(1) };
                bounds = if self.dice.percent(50) { rest } else { self.row_bounds(other, j, 1) };
                body.extend(bounds.ahead.clone());
            }
            let mut level = self.level(field, [k, j], [sum, total]);
            if self.dice.percent(10) {
                // The loop has the full length, and a test picks the levels.
                level = vec![Stmt::when(Expr::from(k).compare(Cmp::Lt, bounds.end.clone()), level)];
                body.push(self.over(k, 1, level));
            } else {
                body.push(self.ragged_loop(k, &bounds, level));
            }
        }
        let out = self.tensor(true, &[(j, 0)], 0);
        match self.dice.below(10) {
            0 => body.push(set(&self.element(field, vec![bounds.end, j.into()]), sum)),
            1 => body.push(set(&out, Expr::from(sum).op(Op::Add, bounds.end))),
            2 => body.push(Stmt::when(bounds.end.compare_const(Cmp::Gt, 0), vec![set(&out, sum)])),
            3 => self.nest.results.push(sum),
            4 if !self.nest.language.has_ranges() => body.push(set(&out, Expr::from(sum).op(Op::Add, k))),
            _ => body.push(set(&out, sum)),
        }
        self.nest.results.push(total);
        let place = self.dice.pick(&[0, body.len()]);
        body.splice(place..place, self.change_of(table, j));
        body = match self.dice.below(20) {
            0 | 1 => vec![Stmt::when(self.operand_at(&[0], &[j]).compare_const(Cmp::Ne, 0), body)],
            2 => vec![Stmt::when(self.look_up(table, j).compare_const(Cmp::Gt, self.dice.range(0..=2)), body)],
            3 => vec![Stmt::when(self.knob(1).compare_const(Cmp::Ne, 0), body)],
            4 => vec![Stmt::when(Expr::from(j).compare(Cmp::Lt, self.knob(7)), body)],
            _ => body,
        };
        self.over_table(j, body)
    }

    /// A ragged loop inside another. Its table is walked by the outermost loop or by the ragged one.
    fn twice_ragged(&mut self) -> Vec<Stmt> {
        self.measure(3);
        let ([j, k, m], sum) = (self.counters(), self.scalar());
        let [first, second] = [1, 2].map(|level| self.table(Entries::Lengths(level)));
        let outer = self.row_bounds(first, j, 1);
        let inner = match self.dice.below(5) {
            0 => Bounds { ahead: Vec::new(), start: self.index(0), end: self.size(2) },
            1 => Bounds { ahead: Vec::new(), start: k.into(), end: outer.end.clone() },
            2 => self.row_bounds(second, k, 2),
            _ => self.row_bounds(second, j, 2),
        };
        let term = self.operand_at(&[2, 0], &[m, j]).op(Op::Mul, self.operand_at(&[1, 2], &[k, m]));
        let (step, to) = (Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term)), self.cell(true, k, j));
        let terms = [Stmt::Assign(sum, self.data(&to)), self.ragged_loop(m, &inner, vec![step]), set(&to, sum)];
        let column = self.ragged_loop(k, &outer, [inner.ahead, terms.into()].concat());
        self.over_table(j, [outer.ahead, vec![column]].concat())
    }

    /// Each result has a window with a start, a length and weights of its own.
    fn windows(&mut self) -> Vec<Stmt> {
        self.measure(3);
        let ([j, line, k], sum, mut ahead) = (self.counters(), self.scalar(), Vec::new());
        let (lengths, fields) = (self.table(Entries::Lengths(2)), self.dice.pick(&[1, 1, 2, MOST_FIELDS]));
        let starts = if fields > 1 { lengths } else { self.table(Entries::Lengths(0)) };
        let [start, end] = [self.look_up(starts, j * fields), self.look_up(lengths, j * fields + (fields - 1))];
        let [start, end] = [start, end].map(|entry| self.kept(entry, &mut ahead));
        let (is_in_place, mut levels) = (self.dice.percent(10), vec![0, 1]);
        let (mut from, mut to) = (vec![start + k, line.into()], vec![j.into(), line.into()]);
        if self.dice.percent(40) {
            levels.reverse();
            [&mut from, &mut to].into_iter().for_each(|subscripts| subscripts.reverse());
        }
        let picture = self.new_array(is_in_place, levels.clone());
        let out = if is_in_place { picture } else { self.new_array(true, levels) };
        let (pixel, to) = (self.element(picture, from), self.element(out, to));
        let term = self.data(&pixel).op(Op::Mul, self.operand_at(&[0, 2], &[j, k]));
        let bounds = Bounds { ahead, start: self.index(0), end };
        let terms = self.ragged_loop(k, &bounds, vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term))]);
        let body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), terms, set(&to, sum)];
        self.beside_lines([j, line], lengths, bounds.ahead, body)
    }

    /// A sparse matrix in compressed rows times a dense one.
    fn sparse_rows(&mut self) -> Vec<Stmt> {
        self.measure(3);
        let ([j, line, k], sum, mut ahead) = (self.counters(), self.scalar(), Vec::new());
        let starts = self.table(Entries::Starts(2));
        let [start, end] = [j.into(), j + 1].map(|index| self.kept(self.look_up(starts, index), &mut ahead));
        let columns = self.table(Entries::Lengths(0));
        let row = if self.dice.percent(50) { self.look_up(columns, k) } else { k.into() };
        let (dense, to) = (self.new_array(false, vec![0, 1]), self.tensor(true, &[(j, 0), (line, 1)], 30));
        let factor = self.element(dense, vec![row, line.into()]);
        let term = self.operand_at(&[2], &[k]).op(Op::Mul, self.data(&factor));
        let bounds = Bounds { ahead, start, end };
        let body = match self.dice.below(10) {
            0 => vec![self.ragged_loop(k, &bounds, vec![set(&to, self.data(&to).op(Op::Add, term))])],
            // Rows that overlap then meet in their elements.
            1 | 2 => {
                self.nest.arrays[dense].written = true;
                let update = set(&factor, self.mix(self.data(&factor), Expr::from(j).cast(sum.ty)));
                vec![self.ragged_loop(k, &bounds, vec![update])]
            }
            _ => {
                let terms = self.ragged_loop(k, &bounds, vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term))]);
                vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), terms, set(&to, sum)]
            }
        };
        self.beside_lines([j, line], starts, bounds.ahead, body)
    }

    /// The loops over a table and over the lines of a matrix, in either order.
    fn beside_lines(&mut self, [j, line]: [Var; 2], table: usize, ahead: Vec<Stmt>, body: Vec<Stmt>) -> Vec<Stmt> {
        let change = Vec::from_iter(self.change_of(table, j));
        if self.dice.percent(50) {
            let all = self.over(j, 0, [ahead, body, change].concat());
            return vec![self.over(line, 1, vec![all])];
        }
        let lines = self.over(line, 1, body);
        self.over_table(j, [ahead, vec![lines], change].concat())
    }
}
