//! Inner loops that start or end where no polynomial of the outer counter says, and what else ties their runs together.
//!
//! Throughout, `j` counts the outer loop and `i` the inner one.

use super::{Builder, Kind, set};
use crate::nests::model::{Cmp, Expr, Loop, Op, Role, Stmt, Ty, Var};

/// Where an inner loop starts, and the code that works that out.
struct Position {
    start: Expr,
    /// Statements ahead of the nest.
    before: Vec<Stmt>,
    /// Statements for the outer body.
    step: Vec<Stmt>,
}

impl Position {
    fn of_counter(start: Expr) -> Self {
        Self { start, before: Vec::new(), step: Vec::new() }
    }
}

impl Builder {
    pub(super) fn positions(&mut self) -> Vec<Stmt> {
        self.habits.fixed = false;
        let kinds: [(u32, Kind<Vec<Stmt>>); 4] = [
            (45, Self::irregular_windows),
            (15, Self::packed_triangle),
            (20, Self::last_value),
            (20, Self::unrolled_by_hand),
        ];
        self.dice.weighted(&kinds)(self)
    }

    fn irregular_windows(&mut self) -> Vec<Stmt> {
        let ([i, j], sum) = (self.grid(), self.scalar());
        let ways: [fn(&mut Builder, Var) -> Position; 4] =
            [Self::by_floats, Self::by_division, Self::round_a_ring, Self::by_error_term];
        let Position { start, mut before, step } = self.dice.pick(&ways)(self, j);
        let is_in_place = self.hazard(15);
        let signal = self.new_array(is_in_place, vec![0]);
        let sample = self.element(signal, vec![start + i]);
        let term = self.data(&sample).op(Op::Mul, self.operand_at(&[1], &[i]));
        let add = Stmt::Assign(sum, self.mix(sum.into(), term));
        let mut walk = self.over(i, 1, vec![add]);
        if self.dice.percent(15) {
            walk = Stmt::when(self.knob(1).compare_const(Cmp::Ne, 0), vec![walk]);
        }
        let out = if is_in_place { signal } else { self.new_array(true, vec![0]) };
        let mut body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), walk, set(&self.at(out, &[j]), sum)];
        let at = self.dice.pick(&[0, body.len(), body.len()]);
        body.splice(at..at, step);
        if self.dice.percent(25) {
            let at = self.dice.pick(&[0, body.len()]);
            body.insert(at, self.exit_before_unreadable_columns(j));
        }
        before.push(self.over_some_columns(j, body));
        before
    }

    /// The outer loop, at times with a step that only the run knows.
    fn over_some_columns(&mut self, j: Var, body: Vec<Stmt>) -> Stmt {
        let end = self.extent(0);
        let every = self.upwards(j, self.index(0), end, body);
        if self.dice.percent(20) { Loop { step: self.knob(2).cast(j.ty), ..every } } else { every }.into()
    }

    /// The whole part of a time that grows by a fraction, or of a multiple of the counter.
    fn by_floats(&mut self, j: Var) -> Position {
        let ty = Ty::Float(self.dice.pick(&[32, 64]));
        let ratio = self.knob(3).cast(Ty::Signed(8)).cast(ty).op_const(Op::Div, 7);
        let whole = |builder: &Builder, time: Expr| builder.key(&time.cast(Ty::Signed(32)), builder.size(0));
        if self.dice.percent(50) {
            return Position::of_counter(whole(self, Expr::from(j).cast(Ty::Signed(16)).cast(ty).op(Op::Mul, ratio)));
        }
        let time = self.var(ty, Role::Scalar);
        self.nest.results.extend(self.dice.percent(50).then_some(time));
        let (before, later) = (vec![Stmt::Assign(time, Expr::Const(ty, 1))], Expr::from(time).op(Op::Add, ratio));
        Position { start: whole(self, time.into()), before, step: vec![Stmt::Assign(time, later)] }
    }

    /// The phase or the first sample of a polyphase filter. Some inputs divide by zero, in Rust.
    fn by_division(&mut self, j: Var) -> Position {
        let product = Expr::from(j).op(Op::Mul, self.knob(5));
        Position::of_counter(product.op(self.dice.pick(&[Op::Div, Op::Rem]), self.knob(7)))
    }

    fn round_a_ring(&mut self, _: Var) -> Position {
        let [at] = self.counters();
        self.nest.results.push(at);
        let is_end = Expr::from(at).compare(self.dice.pick(&[Cmp::Eq, Cmp::Ge]), self.knob(37));
        let step = vec![Stmt::Assign(at, at + 1), Stmt::when(is_end, vec![Stmt::Assign(at, self.index(0))])];
        Position { start: at.into(), before: vec![Stmt::Assign(at, self.knob(5).cast(at.ty))], step }
    }

    /// Bresenham's way to scale.
    fn by_error_term(&mut self, _: Var) -> Position {
        let ([at, error], whole) = (self.counters(), self.knob(7));
        self.nest.results.push(error);
        let carry = vec![Stmt::Assign(error, error - whole.clone()), Stmt::Assign(at, at + 1)];
        let step = vec![
            Stmt::Assign(error, error + self.knob(5)),
            Stmt::when(Expr::from(error).compare(Cmp::Ge, whole), carry),
        ];
        Position { start: at.into(), before: [at, error].map(|it| Stmt::Assign(it, self.index(0))).into(), step }
    }

    /// Row `j` has `j + 1` elements, and begins where the row before it ends.
    fn packed_triangle(&mut self) -> Vec<Stmt> {
        let ([i, j], [cursor], sum) = (self.grid(), self.counters(), self.scalar());
        let (is_written, way) = (self.hazard(25), self.dice.below(3));
        let packed = self.new_array(is_written, vec![0]);
        let index = match way {
            0 => cursor.into(),
            1 => cursor + i,
            _ => Expr::from(j).op(Op::Mul, j + 1).op_const(Op::Div, 2) + i,
        };
        let element = self.element(packed, vec![index]);
        let term = self.data(&element).op(Op::Mul, self.operand_at(&[0], &[i]));
        let mut inner = vec![Stmt::Assign(sum, self.mix(sum.into(), term))];
        inner.extend(is_written.then(|| set(&element, sum)));
        inner.extend((way == 0).then(|| Stmt::Assign(cursor, cursor + 1)));
        // As a near miss, the rows overlap.
        let length = if self.hazard(25) { j.into() } else { j + 1 };
        let mut body =
            vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), self.upwards(i, self.index(0), j + 1, inner).into()];
        body.push(self.store_for_column(j, sum.into()));
        body.extend((way == 1).then(|| Stmt::Assign(cursor, cursor + length)));
        self.nest.results.push(cursor);
        vec![Stmt::Assign(cursor, self.index(0)), self.over(j, 0, body)]
    }

    /// A row number that a column keeps from the one before it unless it has a match.
    fn last_value(&mut self) -> Vec<Stmt> {
        let ([i, j], best) = (self.grid(), self.scalar());
        let (element, last) = (self.operand_at(&[1, 0], &[i, j]), self.var(i.ty, Role::Scalar));
        // As near misses, the inner loop reads it.
        let mut update = vec![Stmt::Assign(last, if self.hazard(15) { last + i } else { i.into() })];
        update.extend(self.dice.percent(60).then(|| Stmt::Assign(best, element.clone())));
        let mut is_match = element.compare(Cmp::Gt, best);
        if self.hazard(15) {
            is_match = is_match.op(Op::And, Expr::from(last).compare(Cmp::Ne, i));
        }
        let mut body =
            vec![Stmt::Assign(best, self.coefficient()), self.over(i, 1, vec![Stmt::when(is_match, update)])];
        let at = if self.dice.percent(20) { 0 } else { body.len() };
        body.insert(at, self.store_for_column(j, Expr::from(last).cast(self.habits.data)));
        self.nest.results.push(last);
        vec![Stmt::Assign(last, self.index(1)), self.over_some_columns(j, body)]
    }

    /// A sum that takes several terms at a time, with a loop for the rest ahead of it or behind.
    fn unrolled_by_hand(&mut self) -> Vec<Stmt> {
        let ([i, j], [k], sum, factor) = (self.grid(), self.counters(), self.scalar(), self.dice.range(2..=5));
        let is_by_columns = self.dice.percent(50);
        let matrix = self.new_array(false, if is_by_columns { vec![1, 0] } else { vec![0, 1] });
        let add = |builder: &mut Builder, row: Expr| {
            let element =
                builder.element(matrix, if is_by_columns { vec![row, j.into()] } else { vec![j.into(), row] });
            Stmt::Assign(sum, Expr::from(sum).op(Op::Add, builder.data(&element)))
        };
        let (terms, term) = ((0..factor).map(|offset| add(self, i + offset)).collect(), add(self, k.into()));
        // As a near miss, the rest is that of another factor.
        let (size, divisor) = (self.size(1), if self.hazard(20) { factor + 1 } else { factor });
        let rest = size.clone().op_const(Op::Rem, divisor);
        let (main, others) = match self.dice.percent(50) {
            true => ([rest.clone(), size], [self.index(0), rest]),
            false => ([self.index(0), size.clone() - rest.clone()], [size.clone() - rest, size]),
        };
        let ([start, end], [first, last]) = (main, others);
        let unrolled = Loop { step: self.index(factor), ..self.upwards(i, start, end, terms) };
        let mut body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), unrolled.into()];
        body.insert(self.dice.pick(&[1, 2]), self.upwards(k, first, last, vec![term]).into());
        body.push(self.store_for_column(j, sum.into()));
        vec![self.over(j, 0, body)]
    }
}
