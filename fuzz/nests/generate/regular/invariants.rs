//! Nests in which something stays the same throughout a loop: a slow value, a flag, or the row that a sum leaves out.
//!
//! Throughout, `j` is the column and `i` is the row.

use super::{Builder, Kind, set};
use crate::nests::model::{Cmp, Expr, Language, Op, Role, Stmt, Ty, Unary, Var};

impl Builder {
    pub(super) fn invariants(&mut self) -> Vec<Stmt> {
        let kinds: [(u32, Kind<Vec<Stmt>>); 4] = [
            (45, Self::slow_values),
            (15, Self::shared_column),
            (30, Self::flagged_columns),
            (if self.nest.language == Language::Rust { 30 } else { 10 }, Self::skipped_terms),
        ];
        self.dice.weighted(&kinds)(self)
    }

    /// A call of the maths library with a finite result. It may fail only where the language has `errno`.
    pub(super) fn maths(&mut self, argument: Expr) -> Expr {
        let may_fail = !self.nest.language.has_ranges() && self.dice.percent(35);
        let function = self.dice.pick(if may_fail { &["log", "exp", "acos"] } else { &["log", "sin", "cos"] });
        let argument = match (function, may_fail) {
            ("log", false) => argument.clone().op(Op::Mul, argument).op_const(Op::Add, 4),
            ("exp", _) => argument.op_const(Op::Mul, self.dice.pick(&[4, 160, -2000])),
            _ => argument,
        };
        let result = argument.through(Unary::Library(function));
        if !may_fail {
            return result;
        }
        // Which of two NaNs a sum returns is open.
        let kept = self.var(result.ty(), Role::Scalar);
        self.scope.ahead.push(Stmt::Assign(kept, result));
        let number = Expr::from(kept).compare(Cmp::Eq, kept).select(kept, Expr::Const(kept.ty, 7));
        number.op_const(Op::Min, 4000).op_const(Op::Max, -4000)
    }

    /// Appends a statement, behind those that its calls need.
    pub(super) fn append(&mut self, block: &mut Vec<Stmt>, stmt: Stmt) {
        block.append(&mut self.scope.ahead);
        block.push(stmt);
    }

    /// A call or a quotient that follows from one counter, or from none.
    fn slow_value(&mut self, along: Option<(Var, usize)>) -> Expr {
        let ty = self.habits.data;
        let source = match along {
            Some((counter, _)) if self.dice.percent(40) => Expr::from(counter).cast(ty).op_const(Op::Div, 100),
            Some(dimension) => {
                let from = self.tensor(false, &[dimension], 0);
                self.data(&from)
            }
            None => self.knob(3).op_const(Op::And, 7).cast(ty).op_const(Op::Sub, 12),
        };
        if ty.is_float() && self.dice.percent(75) {
            return self.maths(source);
        }
        self.quotient(Expr::Const(ty, 1000), source)
    }

    /// Each row uses slow values that ignore the row, the column or both. In a near miss they are needed only at times,
    /// the rows differ in length, or the nest changes what they are made from.
    fn slow_values(&mut self) -> Vec<Stmt> {
        if self.dice.percent(70) {
            self.habits.data = Ty::Float(self.dice.pick(&[32, 64]));
        }
        let ([i, j], sum, mut step) = (self.grid(), self.scalar(), Vec::new());
        let (mut term, first) = (self.operand_at(&[1, 0], &[i, j]), self.nest.arrays.len());
        for _ in 0..self.dice.pick(&[1, 1, 2]) {
            let along = self.dice.weighted(&[(6, Some((j, 0))), (3, Some((i, 1))), (1, None)]);
            term = term.op(self.dice.pick(&[Op::Mul, Op::Add, Op::Sub]), self.slow_value(along));
        }
        let (source, way) = ((first..self.nest.arrays.len()).find(|&id| !self.nest.arrays[id].steers()), self.way());
        let used = self.used(way, [i, j], sum, term);
        self.append(&mut step, used);
        let mut change = None;
        if let Some(source) = source.filter(|_| self.dice.percent(15)) {
            self.nest.arrays[source].written = true;
            let place = self.dice.pick(&[i.into(), j.into(), self.index(1)]);
            let store = set(&self.element(source, vec![place.clone()]), Expr::from(i).op_const(Op::And, 3));
            if place == j.into() { step.push(store) } else { change = Some(store) }
        }
        let test = match self.dice.below(20) {
            0 => Some(self.operand_at(&[1, 0], &[i, j]).compare_const(Cmp::Gt, 0)),
            1 => Some(self.operand_at(&[1], &[i]).compare_const(Cmp::Gt, 0)),
            2 => Some(self.operand_at(&[0], &[j]).compare_const(Cmp::Gt, 0)),
            _ => None,
        };
        let step = test.map_or(step.clone(), |test| vec![Stmt::when(test, step)]);
        let start = if self.dice.percent(10) { i.into() } else { self.index(0) };
        let row = [self.between(j, start, self.size(0), step)].into_iter().chain(change).collect();
        self.rows(way, i, sum, row)
    }

    /// Every row takes in one column of a matrix, which may be among those that the nest writes.
    fn shared_column(&mut self) -> Vec<Stmt> {
        let ([i, j], sum, is_in_place) = (self.grid(), self.scalar(), self.dice.percent(60));
        let (matrix, k) = (self.new_array(is_in_place, vec![0, 0]), self.knob(1));
        let column = self.element(matrix, vec![j.into(), k.clone()]);
        let term = self.data(&column).op_const(Op::Div, 64);
        let (way, used) = if is_in_place {
            let own = self.at(matrix, &[i, j]);
            (Way::Stored, set(&own, self.data(&own).op(Op::Sub, term)))
        } else {
            let (way, factor) = (self.way(), self.operand_at(&[1, 0], &[i, j]));
            (way, self.used(way, [i, j], sum, term.op(Op::Mul, factor)))
        };
        let start = self.dice.pick(&[k.clone() + 1, k.clone() + 1, k, self.index(0)]);
        let row = self.between(j, start, self.size(0), vec![used]);
        self.rows(way, i, sum, vec![row])
    }

    fn way(&mut self) -> Way {
        self.dice.weighted(&[(4, Way::Stored), (3, Way::InnerSums), (3, Way::Total), (1, Way::ColumnSums)])
    }

    fn used(&mut self, way: Way, [i, j]: [Var; 2], sum: Var, term: Expr) -> Stmt {
        let to = match way {
            Way::InnerSums | Way::Total => return Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term)),
            Way::Stored => self.cell(true, i, j),
            Way::ColumnSums => self.tensor(true, &[(j, 0)], 0),
        };
        set(&to, self.mix(self.data(&to), term))
    }

    /// The loop over all rows.
    fn rows(&mut self, way: Way, i: Var, sum: Var, mut row: Vec<Stmt>) -> Vec<Stmt> {
        if way == Way::InnerSums {
            row.insert(0, Stmt::Assign(sum, Expr::Const(sum.ty, 0)));
        }
        if way == Way::InnerSums || way == Way::Total && self.dice.percent(15) {
            row.push(set(&self.tensor(true, &[(i, 1)], 0), sum));
        }
        self.nest.results.extend((way == Way::Total).then_some(sum));
        vec![self.over(i, 1, row)]
    }

    /// Flags that come in runs say which columns to walk down. In a near miss a column sets a flag, or there are two.
    fn flagged_columns(&mut self) -> Vec<Stmt> {
        let ([i, j], sum, is_changed) = (self.grid(), self.scalar(), self.dice.percent(10));
        let ty = self.dice.pick(&[sum.ty, sum.ty, Ty::Unsigned(8), Ty::Signed(32)]);
        let flag = self.typed(ty, is_changed, &[(j, 0)]);
        self.nest.arrays[flag.array].has_runs = true;
        let cmp = self.dice.pick(&[Cmp::Ne, Cmp::Ne, Cmp::Gt, Cmp::Eq]);
        let mut test = flag.clone().load().compare_const(cmp, 0);
        if self.dice.percent(12) {
            test = test.op(Op::And, self.operand_at(&[0], &[j]).compare_const(Cmp::Ne, 0));
        }
        let mut term =
            if self.dice.percent(50) { self.operand_at(&[1], &[i]) } else { self.operand_at(&[1, 0], &[i, j]) };
        if ty == sum.ty && ty.is_float() && cmp != Cmp::Eq && self.dice.percent(50) {
            term = term.op(Op::Div, flag.clone().load().op_const(Op::Mul, 400));
        }
        let way = self.dice.pick(&[Way::Stored, Way::Stored, Way::InnerSums, Way::ColumnSums]);
        let (used, start) =
            (self.used(way, [i, j], sum, term), self.dice.weighted(&[(9, self.index(0)), (1, j.into())]));
        let mut column = vec![self.between(i, start, self.size(1), vec![used])];
        if way == Way::InnerSums {
            column.insert(0, Stmt::Assign(sum, Expr::Const(sum.ty, 0)));
            column.push(set(&self.tensor(true, &[(j, 0)], 0), sum));
        }
        if is_changed {
            let place = self.dice.pick(&[j.into(), j + 1]);
            column.push(set(&self.element(flag.array, vec![place]), Expr::from(j).op_const(Op::And, 1)));
        }
        let otherwise = self.dice.percent(15).then(|| set(&self.tensor(true, &[(j, 0)], 0), j));
        let mut body = vec![Stmt::If(test, column, otherwise.into_iter().collect())];
        if self.dice.percent(30) {
            let count = self.tensor(true, &[(j, 0)], 0);
            body.insert(self.dice.below(2), set(&count, self.data(&count).op_const(Op::Add, 4)));
        }
        vec![self.over(j, 0, body)]
    }

    /// The sum of each column leaves out some terms, as with `continue`.
    fn skipped_terms(&mut self) -> Vec<Stmt> {
        let ([i, j], sum) = (self.grid(), self.scalar());
        let (element, weight) = (self.operand_at(&[1, 0], &[i, j]), self.operand_at(&[1], &[i]));
        let test = match self.dice.below(5) {
            0 => weight.clone().compare_const(Cmp::Ne, 0),
            1 => element.clone().compare_const(Cmp::Gt, 0),
            2 => Expr::from(i).compare(Cmp::Ne, j),
            _ => Expr::from(i).compare(Cmp::Ne, self.knob(2)),
        };
        let mut taken = vec![Stmt::Assign(sum, self.mix(sum.into(), element.op(Op::Mul, weight)))];
        taken.extend(self.dice.percent(20).then(|| set(&self.cell(true, i, j), sum)));
        let (count, mut skipped) = (self.var(Ty::Signed(32), Role::Scalar), Vec::new());
        if self.dice.percent(30) {
            self.nest.results.push(count);
            if self.dice.percent(50) { &mut taken } else { &mut skipped }.push(Stmt::Assign(count, count + 1));
        }
        let column = self.over(i, 1, vec![Stmt::If(test, taken, skipped)]);
        let out = self.tensor(true, &[(j, 0)], 0);
        vec![self.over(j, 0, vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), column, set(&out, sum)])]
    }
}

/// What becomes of a term.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Stored,
    /// One sum for each run of the inner loop.
    InnerSums,
    ColumnSums,
    Total,
}
