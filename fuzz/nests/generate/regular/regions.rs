//! Walks down columns beside code that no copy can hold: stores through a loaded index, exits on data, and calls.
//!
//! Throughout, `j` is the column and `i` is the row. The *head* of the outer body has the inner loops, and the *tail*
//! is what follows them.

use super::{Builder, Kind, convert, set};
use crate::nests::model::{Access, Cmp, Expr, Language, Op, Role, Stmt, Ty, Unary, Var};

/// What a tail can refer to.
struct Column {
    j: Var,
    /// The array that the head walks down.
    matrix: usize,
    /// What the head has worked out.
    result: Expr,
    /// Statements that go before the nest.
    before: Vec<Stmt>,
}

type Tail = fn(&mut Builder, &mut Column) -> Vec<Stmt>;

impl Builder {
    pub(super) fn regions(&mut self) -> Vec<Stmt> {
        self.habits.fixed = false;
        let has_pointers = matches!(self.nest.language, Language::C | Language::Cpp | Language::Rust);
        let kinds: [(u32, Kind<Vec<Stmt>>); 3] = [
            (80, Self::head_and_tail),
            (if self.nest.language == Language::Fortran { 0 } else { 8 }, Self::marks_over_sizes),
            (if has_pointers { 12 } else { 0 }, Self::callback_for_each_element),
        ];
        self.dice.weighted(&kinds)(self)
    }

    fn head_and_tail(&mut self) -> Vec<Stmt> {
        let ([i, j], matrix) = (self.grid(), self.new_array(false, vec![1, 0]));
        let (mut body, mut results) = (Vec::new(), Vec::new());
        for _ in 0..self.dice.weighted(&[(85, 1), (15, 2)]) {
            let (head, result) = self.head(matrix, i, j);
            body.extend(head);
            results.push(result);
        }
        let result = results.into_iter().reduce(|a, b| a.op(Op::Add, b)).expect("one head at least");
        let mut column = Column { j, matrix, result, before: Vec::new() };
        let language = self.nest.language;
        let has_vectors = matches!(language, Language::Cpp | Language::Rust);
        let tails: [(u32, Tail); 9] = [
            (25, Self::histogram),
            (15, Self::append_result),
            (10, Self::store_into_matrix),
            (20, Self::exit_on_result),
            (8, Self::lookup),
            (20, Self::poll),
            (6, Self::report),
            (if has_vectors { 12 } else { 0 }, Self::rare_push),
            (if has_vectors || language == Language::C { 15 } else { 0 }, Self::callback_on_result),
        ];
        for _ in 0..self.dice.weighted(&[(70, 1), (30, 2)]) {
            body.extend(self.dice.weighted(&tails)(self, &mut column));
        }
        if self.dice.percent(20) {
            let at = if self.hazard(25) { 0 } else { body.len() };
            body.insert(at, self.exit_before_unreadable_columns(j));
        }
        // The counter shows which iteration has left.
        let reached = self.var(j.ty, Role::Scalar);
        self.nest.results.push(reached);
        body.extend(self.dice.percent(30).then(|| Stmt::Assign(reached, j.into())));
        column.before.push(self.over(j, 0, body));
        column.before
    }

    /// An inner loop, and its result.
    fn head(&mut self, matrix: usize, i: Var, j: Var) -> (Vec<Stmt>, Expr) {
        let element = match self.dice.below(10) {
            0 => {
                let signal = self.new_array(false, vec![0]);
                let moved = self.element(signal, vec![i + j]);
                self.data(&moved).op(Op::Mul, self.read(signal, &[i]))
            }
            1 => self.read(matrix, &[i, j]).op(Op::Mul, self.operand_at(&[1], &[i])),
            _ => self.read(matrix, &[i, j]),
        };
        let (mut body, inner, result) =
            if self.dice.percent(55) { self.in_scalar(element, j) } else { self.in_memory(element, j) };
        let end = match self.hazard(15) {
            true => self.size(1).op(Op::Min, j + 1),
            false => self.extent(1),
        };
        let mut walk = self.between(i, self.index(0), end, inner);
        if self.dice.percent(8) {
            let flag = if self.dice.percent(50) { self.operand_at(&[0], &[j]) } else { self.knob(1) };
            walk = Stmt::when(flag.compare_const(Cmp::Ne, 0), vec![walk]);
        }
        body.push(walk);
        (body, result)
    }

    /// The statements before an inner loop, its body and its result.
    fn in_scalar(&mut self, element: Expr, j: Var) -> (Vec<Stmt>, Vec<Stmt>, Expr) {
        let sum = self.scalar();
        let mut before = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0))];
        if self.dice.percent(25) {
            // A start that each iteration changes, also for the next column or for all.
            let starts = self.new_array(true, vec![0]);
            let place = if self.hazard(30) { Expr::from(j).op_const(Op::Div, 2) } else { j.into() };
            let start = self.element(starts, vec![place]);
            before = vec![Stmt::Assign(sum, self.data(&start)), set(&start, self.coefficient())];
        }
        (before, vec![Stmt::Assign(sum, self.mix(sum.into(), element))], sum.into())
    }

    /// The same with one or two accumulators in memory, which may be the same element.
    fn in_memory(&mut self, element: Expr, j: Var) -> (Vec<Stmt>, Vec<Stmt>, Expr) {
        let array = self.new_array(true, vec![0]);
        let first = self.at(array, &[j]);
        let mut inner = vec![self.accumulate(&first, element.clone())];
        if self.dice.percent(35) {
            let second = match self.dice.below(4) {
                0 => self.element(array, vec![self.size(0) - 1 - j]),
                1 => self.element(array, vec![j + 1]),
                _ => {
                    let other = self.new_array(true, vec![0]);
                    self.at(other, &[j])
                }
            };
            inner.push(self.accumulate(&second, element));
        }
        let before = self.dice.percent(30).then(|| set(&first, Expr::Const(first.ty, 0)));
        (before.into_iter().collect(), inner, self.data(&first))
    }

    fn accumulate(&mut self, to: &Access, element: Expr) -> Stmt {
        let (old, is_positive) = (self.data(to), element.clone().compare_const(Cmp::Gt, 0));
        match self.dice.below(7) {
            0 | 1 => set(to, old.op(Op::Add, element)),
            2 | 3 => Stmt::when(is_positive, vec![set(to, old.op_const(Op::Add, 1))]),
            4 => set(to, self.mix(old, element)),
            5 => Stmt::when(is_positive, vec![set(to, element)]),
            _ => Stmt::when(element.clone().compare(Cmp::Gt, old), vec![set(to, element)]),
        }
    }

    /// A number below `limit` that follows from a value.
    pub(super) fn key(&self, value: &Expr, limit: Expr) -> Expr {
        let above = |quarters| value.clone().compare_const(Cmp::Gt, quarters).cast(Ty::Signed(32));
        let number = match value.ty().is_float() {
            true => above(-3) + above(0) * 2 + above(2) * 5 + above(9) * 11,
            false => value.clone().cast(Ty::Signed(32)),
        };
        let limit = limit.op_const(Op::Max, 1);
        // This is zero for every limit that fits in memory, but hides the range of the remainder from the compiler.
        let zero = limit.clone().op_const(Op::Shr, 20).op_const(Op::Mul, 1 << 20);
        number.op_const(Op::And, i32::MAX.into()).cast(limit.ty()).op(Op::Rem, limit).op(Op::Xor, zero)
    }

    /// An element of a new table that a value chooses.
    fn bin(&mut self, written: bool, value: &Expr) -> Access {
        let (table, bins) = (self.new_array(written, vec![0]), self.dice.pick(&[4, 16, 64, 256]));
        // An ordinary copy can hold a store whose index has a constant range.
        let bins = if self.dice.percent(80) { self.knob(bins) } else { self.index(bins) };
        let key = self.key(value, bins);
        self.element(table, vec![key])
    }

    /// A condition on a value that holds once in about so many columns.
    fn seldom(&mut self, value: &Expr, columns: i64) -> Expr {
        match value.ty().is_float() {
            true => value.clone().compare_const(Cmp::Gt, columns.ilog2().pow(2).into()),
            false => self.key(value, self.index(columns)).compare_const(Cmp::Eq, 1),
        }
    }

    pub(super) fn store_for_column(&mut self, j: Var, value: Expr) -> Stmt {
        let out = self.new_array(true, vec![0]);
        set(&self.at(out, &[j]), value)
    }

    fn histogram(&mut self, column: &mut Column) -> Vec<Stmt> {
        let bin = self.bin(true, &column.result);
        let change = if self.dice.percent(60) { Expr::Const(self.habits.data, 1) } else { column.result.clone() };
        vec![set(&bin, self.data(&bin).op(Op::Add, change))]
    }

    /// `out[count++] = result` under a condition.
    fn append_result(&mut self, column: &mut Column) -> Vec<Stmt> {
        let ([count], out) = (self.counters(), self.new_array(true, vec![0]));
        let body = vec![set(&self.at(out, &[count]), column.result.clone()), Stmt::Assign(count, count + 1)];
        self.nest.results.push(count);
        vec![Stmt::when(self.seldom(&column.result, 2), body)]
    }

    /// A store into a column that the head has yet to read, or has just read.
    fn store_into_matrix(&mut self, column: &mut Column) -> Vec<Stmt> {
        self.nest.arrays[column.matrix].written = true;
        let row = self.key(&column.result, self.size(1));
        // Below the rows that the head reads, the first address has a clearance.
        let row = if self.dice.percent(40) { self.size(1) - row.op_const(Op::Rem, 2) } else { row };
        let place = self.dice.pick(&[column.j.into(), column.j + 1, column.j + 9]);
        let (to, columns) = (self.element(column.matrix, vec![row, place]), self.dice.pick(&[2, 16]));
        vec![Stmt::when(self.seldom(&column.result, columns), vec![set(&to, self.coefficient())])]
    }

    fn leave(&mut self) -> Stmt {
        self.dice.pick(&[Stmt::Break, Stmt::Break, Stmt::Return, Stmt::StopIf(Expr::Const(Ty::Bool, 1))])
    }

    fn exit_on_result(&mut self, column: &mut Column) -> Vec<Stmt> {
        let columns = self.dice.pick(&[64, 256]);
        let mut tail = vec![Stmt::when(self.seldom(&column.result, columns), vec![self.leave()])];
        if self.dice.percent(70) {
            let store = self.store_for_column(column.j, column.result.clone());
            tail.insert(self.dice.below(2), store);
        }
        tail
    }

    /// The walk knows where this exit is taken, so the arrays end there. LLVM cannot count the iterations up to it.
    pub(super) fn exit_before_unreadable_columns(&mut self, j: Var) -> Stmt {
        let last = self.dice.range(30..=140);
        Stmt::when(Expr::from(j).op(Op::Mul, j).compare(Cmp::Ge, self.knob(last * last)), vec![self.leave()])
    }

    /// A table that is too short ends the nest, if it is checked.
    fn lookup(&mut self, column: &mut Column) -> Vec<Stmt> {
        let entry = self.bin(false, &column.result);
        vec![self.store_for_column(column.j, self.data(&entry))]
    }

    /// A call that a counter decides on, and that may change the matrix or a size, or never return.
    fn poll(&mut self, column: &mut Column) -> Vec<Stmt> {
        let (j, usual) = (column.j, self.dice.pick(&[3, 7, 16, 16, 50, 64]));
        let period = if self.dice.percent(50) { self.knob(usual) } else { self.index(usual) };
        let mut call = vec![Stmt::Observe(Expr::from(j).cast(Ty::Signed(64)))];
        let to = self.element(column.matrix, vec![self.index(0), j + 1]);
        match self.dice.below(6) {
            0 | 1 if to.ty.is_integer() && self.nest.language != Language::Fortran => {
                self.nest.arrays[column.matrix].written = true;
                call.push(Stmt::HiddenStore(to.clone(), Expr::from(j).cast(to.ty)));
            }
            2 => call.extend(self.resize()),
            3 => call.push(Stmt::StopIf(Expr::from(j).compare_const(Cmp::Gt, 60))),
            _ => {}
        }
        let mut tail = match self.dice.below(5) {
            0 | 1 => {
                let [left] = self.counters();
                column.before.push(Stmt::Assign(left, period.clone()));
                call.push(Stmt::Assign(left, period));
                let is_due = Expr::from(left).compare_const(self.dice.pick(&[Cmp::Eq, Cmp::Le]), 0);
                vec![Stmt::Assign(left, left - 1), Stmt::when(is_due, call)]
            }
            form => {
                let phase = self.dice.range(0..=2);
                let poll = Stmt::when(Expr::from(j).op(Op::Rem, period.clone()).compare_const(Cmp::Eq, phase), call);
                vec![if form == 2 { Stmt::when(period.compare_const(Cmp::Gt, 0), vec![poll]) } else { poll }]
            }
        };
        let store = self.store_for_column(j, column.result.clone());
        tail.insert(self.dice.pick(&[0, tail.len()]), store);
        tail
    }

    /// A call that the result decides on, or one in each column.
    fn report(&mut self, column: &mut Column) -> Vec<Stmt> {
        let call = Stmt::Observe(convert(column.result.clone(), Ty::Signed(64)));
        vec![if self.dice.percent(70) { Stmt::when(self.seldom(&column.result, 64), vec![call]) } else { call }]
    }

    fn rare_push(&mut self, column: &mut Column) -> Vec<Stmt> {
        let capacity = self.dice.pick(&[0, 9, 400]);
        self.nest.pushed = Some((self.habits.data, self.index(capacity)));
        vec![Stmt::when(self.seldom(&column.result, 2), vec![Stmt::Push(column.result.clone())])]
    }

    /// A call through one of the prelude's pointers. As a near miss, the column chooses it.
    fn callback(&mut self, argument: Expr, j: Var) -> Expr {
        let usual = self.dice.pick(&[0, 0, 1, 1, 2, 3]);
        let chooser = if self.hazard(20) { j } else { self.var(j.ty, Role::Knob(usual)) };
        let ty = if argument.ty().is_float() { Ty::Float(64) } else { Ty::Unsigned(32) };
        argument.cast(ty).through(Unary::Callback(chooser)).cast(self.habits.data)
    }

    fn callback_on_result(&mut self, column: &mut Column) -> Vec<Stmt> {
        let value = self.callback(column.result.clone(), column.j);
        vec![self.store_for_column(column.j, value)]
    }

    fn callback_for_each_element(&mut self) -> Vec<Stmt> {
        let ([i, j], sum) = (self.grid(), self.scalar());
        let element = self.operand_at(&[1, 0], &[i, j]);
        let term = self.callback(element, j);
        let step = Stmt::Assign(sum, self.mix(sum.into(), term));
        let body = vec![
            Stmt::Assign(sum, Expr::Const(sum.ty, 0)),
            self.over(i, 1, vec![step]),
            self.store_for_column(j, sum.into()),
        ];
        vec![self.over(j, 0, body)]
    }

    /// Small numbers go to a table, which some inputs lay over the nest's own sizes.
    fn marks_over_sizes(&mut self) -> Vec<Stmt> {
        (self.habits.data, self.habits.reloads) = (self.dice.pick(&[Ty::Signed(32), Ty::Signed(64)]), true);
        (self.nest.style.stores_are_small, self.nest.style.exclusive) = (true, false);
        let ([i, j], sum) = (self.grid(), self.scalar());
        let element = self.operand_at(&[1, 0], &[i, j]);
        let step = Stmt::Assign(sum, self.mix(sum.into(), element));
        let mark = set(&self.bin(true, &sum.into()), Expr::from(sum).op_const(Op::Shr, 4).op_const(Op::And, 3) + 2);
        let body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), self.over(i, 1, vec![step]), mark];
        vec![self.over(j, 0, body)]
    }
}
