//! Plain walks down the columns of a matrix, each with one twist that real programs have.
//!
//! Throughout, `j` is the column, which the outer loop chooses, and `i` is the row.

use super::{Builder, Kind, set};
use crate::nests::model::{
    Access, Array, Cmp, Expr, Language, Layout, Loop, Op, Pragma, Role, Stmt, Target, Ty, Unary, Var,
};

impl Builder {
    pub(super) fn columns(&mut self) -> Vec<Stmt> {
        let has_vectors = matches!(self.nest.language, Language::Rust | Language::Cpp);
        let kinds: [(u32, Kind<Vec<Stmt>>); 16] = [
            (
                if self.nest.language == Language::C && self.nest.target == Target::Host { 25 } else { 0 },
                Self::parallel,
            ),
            (20, Self::masked_division),
            (if has_vectors { 40 } else { 0 }, Self::pushed),
            (20, Self::flat_counter),
            (20, Self::peak),
            (15, Self::work_array),
            (25, Self::woven_column),
            (10, Self::two_work_arrays),
            (10, Self::copied_column),
            (15, Self::table_for_each_column),
            (if self.nest.language == Language::Rust { 40 } else { 0 }, Self::checked_sums),
            (if self.nest.language.has_ranges() { 0 } else { 15 }, Self::last_error),
            (if matches!(self.nest.language, Language::C | Language::Cpp) { 25 } else { 0 }, Self::sines),
            (if self.nest.language == Language::Rust { 80 } else { 0 }, Self::panic_on_data),
            (8, Self::data_exit),
            (8, Self::chosen_layout),
        ];
        self.dice.weighted(&kinds)(self)
    }

    pub(super) fn grid(&mut self) -> [Var; 2] {
        self.measure(2);
        self.counters()
    }

    pub(super) fn cell(&mut self, written: bool, i: Var, j: Var) -> Access {
        let array = self.new_array(written, vec![1, 0]);
        self.at(array, &[i, j])
    }

    pub(super) fn both_loops(&mut self, i: Var, j: Var, body: Vec<Stmt>) -> Stmt {
        let column = self.over(i, 1, body);
        self.over(j, 0, vec![column])
    }

    /// A division under a condition. Once the loops are swapped, one of the counters is the same in every lane.
    fn masked_division(&mut self) -> Vec<Stmt> {
        let habits = &mut self.habits;
        if self.nest.language != Language::Fortran && self.dice.percent(70) {
            let ty = self.dice.pick(&[Ty::Unsigned(32), self.nest.target.size_ty()]);
            (habits.counter, habits.subscript, habits.tables, habits.reloads) = (ty, ty, false, false);
        }
        let [i, j] = self.grid();
        let (mask, to) = (self.operand_at(&[1, 0], &[i, j]), self.cell(true, i, j));
        let (op, period) = (self.dice.pick(&[Op::Rem, Op::Rem, Op::Div]), self.knob(3));
        let value = match self.dice.below(4) {
            0 if mask.ty().is_float() => self.data(&to).op(Op::Div, mask.clone()),
            1 => (i + 7).op(op, period).cast(mask.ty()),
            _ => {
                let tile = self.new_array(false, vec![1, 0]);
                self.element(tile, vec![Expr::from(i).op(op, period), j.into()]).load()
            }
        };
        let holds = mask.compare_const(self.dice.pick(&[Cmp::Ne, Cmp::Gt]), 0);
        vec![self.both_loops(i, j, vec![Stmt::when(holds, vec![set(&to, value)])])]
    }

    /// The total of each column is pushed onto a vector, which may have to grow.
    fn pushed(&mut self) -> Vec<Stmt> {
        let ([i, j], sum) = (self.grid(), self.scalar());
        let capacity = match self.dice.below(6) {
            0 => self.index(0),
            1 => self.knob(9),
            _ => self.size(0),
        };
        self.nest.pushed = Some((sum.ty, capacity.op_const(Op::And, 2047)));
        let (element, push) = (self.operand_at(&[1, 0], &[i, j]), Stmt::Push(sum.into()));
        let mut inner = vec![Stmt::Assign(sum, self.mix(sum.into(), element))];
        inner.extend(self.dice.percent(8).then(|| push.clone()));
        let mut body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), self.over(i, 1, inner)];
        match self.dice.below(10) {
            0 => body.push(Stmt::when(Expr::from(sum).compare_const(Cmp::Gt, 0), vec![push])),
            1 => body.push(Stmt::when(Expr::from(j).compare_const(Cmp::Ne, 2), vec![push])),
            2 => body.extend([push.clone(), push]),
            3 => {
                body.insert(1, push.clone());
                body.push(push);
            }
            _ => body.push(push),
        }
        let columns = self.over(j, 0, body);
        // The vector may hold something already, and the pushes of one nest follow those of another.
        match self.dice.below(5) {
            0 => vec![Stmt::Push(self.coefficient()), columns],
            1 => {
                let ([round], rounds) = (self.counters(), self.knob(3));
                vec![self.upwards(round, self.index(0), rounds, vec![columns]).into()]
            }
            _ => vec![columns],
        }
    }

    /// One counter stands for two, through `/` and `%` or through a pair that wraps.
    fn flat_counter(&mut self) -> Vec<Stmt> {
        let is_product = self.dice.percent(40);
        self.measure(2 + usize::from(is_product));
        let [flat, slow, fast, k] = self.counters();
        let mut body = if is_product {
            let (sum, out) = (self.scalar(), self.new_array(true, vec![0]));
            let term = self.operand_at(&[0, 2], &[slow, k]).op(Op::Mul, self.operand_at(&[2, 1], &[k, fast]));
            let terms = self.over(k, 2, vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term))]);
            vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), terms, set(&self.at(out, &[flat]), sum)]
        } else {
            let (to, change) = (self.cell(true, fast, slow), self.operand_at(&[1, 0], &[fast, slow]));
            vec![set(&to, self.mix(self.data(&to), change))]
        };
        // The range need not start or end with a whole row, as in one thread's share of it.
        let [start, short] = [(); 2].map(|()| if self.dice.percent(20) { self.knob(2) } else { self.index(0) });
        let (width, mut block) = (self.size(1), Vec::new());
        let end = self.size(0) * width.clone() - short;
        let other = if self.hazard(25) { width.clone() + 1 } else { width.clone() };
        if self.dice.percent(55) {
            let parts = [(slow, Op::Div, width), (fast, Op::Rem, other)];
            body.splice(0..0, parts.map(|(part, op, by)| Stmt::Assign(part, Expr::from(flat).op(op, by))));
        } else {
            let restart = self.index(self.habits.risk.min(1).into());
            let cmp = self.dice.pick(&[Cmp::Eq, Cmp::Eq, Cmp::Ge]);
            let wrap = vec![Stmt::Assign(fast, restart), Stmt::Assign(slow, slow + 1)];
            body.extend([Stmt::Assign(fast, fast + 1), Stmt::when(Expr::from(fast).compare(cmp, other), wrap)]);
            block.push(Stmt::Assign(fast, start.clone()));
        }
        block.push(self.upwards(flat, start, end, body).into());
        block
    }

    /// The largest or least element, of each column or of all, by any comparison, at times with its position.
    fn peak(&mut self) -> Vec<Stmt> {
        self.habits.data = self.dice.pick(&[Ty::Float(32), Ty::Float(64), Ty::Float(64), Ty::Signed(32)]);
        self.nest.style.only_compares = true;
        let ([i, j], best) = (self.grid(), self.scalar());
        let element = self.operand_at(&[1, 0], &[i, j]);
        let mut sides = [element.clone(), best.into()];
        self.dice.shuffle(&mut sides);
        let [left, right] = sides;
        let test = left.compare(self.dice.pick(&[Cmp::Lt, Cmp::Le, Cmp::Gt, Cmp::Ge]), right);
        let mut winners = vec![(best, element)];
        for position in self.dice.pick(&[vec![], vec![], vec![i.into()], vec![i.into(), j.into()], vec![i * 100 + j]]) {
            winners.insert(0, (self.var(position.ty(), Role::Scalar), position));
        }
        // With the arms the other way round, a NaN wins.
        let is_inverted = self.dice.percent(20);
        let mut arms: [Vec<_>; 2] =
            [winners.iter().map(|(var, new)| Stmt::Assign(*var, new.clone())).collect(), Vec::new()];
        if self.dice.percent(30) {
            let position = self.new_array(true, Vec::new());
            arms[0].insert(0, set(&self.at(position, &[]), i * 100 + j));
        }
        arms.rotate_left(is_inverted.into());
        let select = |(var, new): &(Var, Expr)| match is_inverted {
            true => Stmt::Assign(*var, test.clone().select(*var, new.clone())),
            false => Stmt::Assign(*var, test.clone().select(new.clone(), *var)),
        };
        let [then, otherwise] = arms;
        let mut body = match self.dice.percent(50) {
            true => winners.iter().map(select).collect(),
            false => vec![Stmt::If(test.clone(), then, otherwise)],
        };
        // Near misses: the winner so far is stored, wins are counted, or some elements do not take part.
        match self.dice.below(20) {
            0 => body.push(set(&self.cell(true, i, j), best)),
            1 => {
                let wins = self.var(Ty::Signed(32), Role::Scalar);
                self.nest.results.push(wins);
                body.insert(0, Stmt::when(test, vec![Stmt::Assign(wins, wins + 1)]));
            }
            2 => body = vec![Stmt::when(Expr::from(i).compare(Cmp::Ne, j), body)],
            _ => {}
        }
        let first = match self.dice.percent(25) {
            true => self.operand_at(&[], &[]),
            false => Expr::Const(best.ty, self.dice.pick(&[0, 0, 1, -400, 400])),
        };
        let mut block = vec![Stmt::Assign(best, first)];
        if self.dice.percent(70) {
            self.nest.results.extend(winners.iter().map(|winner| winner.0));
            block.push(self.both_loops(i, j, body));
            return block;
        }
        block.push(self.over(i, 1, body));
        for (var, _) in winners {
            let out = self.new_array(true, vec![0]);
            block.push(set(&self.at(out, &[j]), var));
        }
        vec![self.over(j, 0, block)]
    }

    /// An OpenMP loop. Nothing may jump out of it, so there are no checks.
    fn parallel(&mut self) -> Vec<Stmt> {
        (self.habits.checked, self.habits.reloads) = (false, false);
        let ([i, j], total) = (self.grid(), self.scalar());
        let (element, mut body) = (self.operand_at(&[1, 0], &[i, j]), Vec::new());
        let op = if total.ty.is_float() { Op::Max } else { self.dice.pick(&[Op::Add, Op::Xor, Op::Max]) };
        let reduced = self.dice.percent(50).then_some((total, op));
        body.extend(reduced.map(|_| Stmt::Assign(total, element.clone().op(op, total))));
        if reduced.is_none() || self.dice.percent(30) {
            let to = self.cell(true, i, j);
            body.push(set(&to, self.mix(self.data(&to), element)));
        }
        self.nest.results.push(total);
        let starts = [(); 2].map(|()| self.dice.pick(&[0, 0, 1]));
        let column = self.upwards(i, self.index(starts[0]), self.size(1), body);
        let pragma = Some(Pragma::Parallel(1 + self.dice.below(2), reduced));
        vec![Loop { pragma, ..self.upwards(j, self.index(starts[1]), self.size(0), vec![column.into()]) }.into()]
    }

    /// Each column fills a work array and then reads it. A near miss reads what the column before has left.
    fn work_array(&mut self) -> Vec<Stmt> {
        let [i, j] = self.grid();
        let array = self.new_array(true, Vec::new());
        let (ty, checked) = (self.habits.data, self.habits.checked);
        self.nest.arrays[array] = Array { local: self.dice.percent(60), ..Array::new(ty, Layout::Flat, checked, true) };
        let work = |index: Expr| Access { array, ty, cursor: None, row: None, index };
        let (source, to) = (self.operand_at(&[1, 0], &[i, j]), self.cell(true, i, j));
        let (mut body, mut is_short) = (Vec::new(), false);
        if self.nest.language != Language::Fortran && self.dice.percent(25) {
            is_short = self.hazard(25) || self.dice.percent(15);
            body.push(Stmt::Clear(work(self.index(0)), self.size(1) - i64::from(is_short)));
            let added = set(&work(i.into()), self.mix(work(i.into()).load(), source));
            body.push(self.over(i, 1, vec![added]));
        } else if self.dice.percent(50) {
            body.extend((!self.hazard(25)).then(|| set(&work(self.index(0)), Expr::Const(ty, 1))));
            let next = set(&work(i.into()), self.mix(work(i - 1).load(), source));
            body.push(self.upwards(i, self.index(1), self.size(1), vec![next]).into());
        } else {
            let mut fill = set(&work(i.into()), source.clone());
            if self.hazard(25) {
                fill = Stmt::when(source.compare_const(Cmp::Gt, 0), vec![fill]);
            }
            let end = match self.hazard(25) {
                true => {
                    self.size(1).op(Op::Min, if self.dice.percent(50) { self.size(0) - j } else { self.size(1) - 1 })
                }
                false => self.size(1),
            };
            body.push(self.between(i, self.index(0), end, vec![fill]));
        }
        let place = self.dice.pick(&[i.into(), i.into(), self.size(1) - 1 - i, Expr::from(i).op_const(Op::Max, 1) - 1]);
        let update = set(&to, self.mix(self.data(&to), work(place).load()));
        body.push(self.over(i, 1, vec![update]));
        let can_allocate = !matches!(self.nest.language, Language::Ir | Language::Fortran);
        if can_allocate && self.nest.arrays[array].local && self.habits.risk == 0 && !is_short && self.dice.percent(60)
        {
            body.insert(0, Stmt::Allocate(array));
        }
        let mut block = vec![self.over(j, 0, body)];
        if self.dice.percent(25) {
            let left = self.scalar();
            self.nest.results.push(left);
            block.push(Stmt::Assign(left, work(self.index(0)).load()));
        }
        block
    }

    /// Calls that fail in two ways, so that `errno` tells which came last.
    fn last_error(&mut self) -> Vec<Stmt> {
        // An element of 32 bits might be `errno` itself.
        self.habits.data = Ty::Signed(self.dice.pick(&[32, 64, 64]));
        let [i, j] = self.grid();
        let mut body = Vec::new();
        for _ in 0..self.dice.range(1..=2) {
            let (element, to) = (self.operand_at(&[1, 0], &[i, j]), self.cell(true, i, j));
            let argument = element.clone().op_const(Op::And, self.dice.pick(&[3, 63])).op_const(Op::Sub, 1);
            // Scales, in quarters, at which some results overflow so far that the GNU C library says so in every mode.
            let (function, op, scale) = self.dice.weighted(&[
                (2, ("log", Op::Mul, 4)),
                (1, ("sqrt", Op::Mul, 4)),
                (1, ("exp", Op::Mul, 4400)),
                (1, ("pow", Op::Div, 512)),
                (if self.nest.language == Language::Ir { 0 } else { 4 }, ("varied_pow", Op::Div, 512)),
            ]);
            let result = Expr::Positive(function, Box::new(argument.cast(Ty::Float(64)).op_const(op, scale)));
            let store = set(&to, result);
            body.push(if self.dice.percent(25) {
                Stmt::when(element.compare_const(Cmp::Ne, 1), vec![store])
            } else {
                store
            });
        }
        vec![self.both_loops(i, j, body)]
    }

    /// A maths call whose result is stored. Mostly it takes the result above, so that only the copy can have vectors.
    fn sines(&mut self) -> Vec<Stmt> {
        self.habits.data = Ty::Float(self.dice.pick(&[32, 64]));
        let [i, j] = self.grid();
        let (mut argument, to) = (self.operand_at(&[1, 0], &[i, j]), self.cell(true, i, j));
        if self.dice.percent(75) {
            let above = self.element(to.array, vec![i - 1, j.into()]);
            argument = argument.op(Op::Add, self.data(&above));
        }
        let column =
            self.upwards(i, self.index(1), self.size(1), vec![set(&to, argument.through(Unary::Library("sin")))]);
        vec![self.over(j, 0, vec![column.into()])]
    }

    /// An exit that depends on data, with stores before and after it.
    fn data_exit(&mut self) -> Vec<Stmt> {
        let ([i, j], sum) = (self.grid(), self.scalar());
        let (element, out) = (self.operand_at(&[1, 0], &[i, j]), self.new_array(true, vec![0]));
        let watched = if self.dice.percent(60) { sum.into() } else { element.clone() };
        let leave = self.dice.pick(&[Stmt::Return, Stmt::Break, Stmt::StopIf(Expr::Const(Ty::Bool, 1))]);
        let exit = Stmt::when(watched.compare_const(Cmp::Gt, self.dice.pick(&[7, 20, 60, 120])), vec![leave]);
        let mut inner = vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, element)), exit];
        if self.dice.percent(40) {
            let store = set(&self.cell(true, i, j), sum);
            inner.insert(self.dice.below(3), store);
        }
        let column = self.over(i, 1, inner);
        let body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), column, set(&self.at(out, &[j]), sum)];
        vec![self.over(j, 0, body)]
    }

    /// Parameters choose which way an array is laid out, and from which end it is read.
    fn chosen_layout(&mut self) -> Vec<Stmt> {
        let [i, j] = self.grid();
        let [down, across, next] = self.counters();
        let [is_turned, is_mirrored] = [(); 2].map(|()| {
            let usual = self.dice.range(0..=1);
            self.knob(usual).compare_const(Cmp::Ne, 0)
        });
        let mut block = vec![
            Stmt::Assign(down, is_turned.clone().select(self.index(1), self.size(0))),
            Stmt::Assign(across, is_turned.select(self.size(1), self.index(1))),
        ];
        let column = if self.dice.percent(50) { is_mirrored.select(self.size(0) - 1 - j, j) } else { j.into() };
        let (chosen, dense) = (self.new_array(true, vec![0]), self.new_array(true, vec![0]));
        let mut sides = [self.element(chosen, vec![i * down + column * across]), self.at(dense, &[next])];
        self.dice.shuffle(&mut sides);
        let body = vec![set(&sides[0], sides[1].clone().load()), Stmt::Assign(next, next + 1)];
        block.push(self.both_loops(i, j, body));
        block
    }
}
