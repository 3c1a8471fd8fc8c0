//! Factorisations and triangular solves. They update a matrix in place, and an edge that is off by one changes which
//! loops may move.

use super::{Builder, set};
use crate::nests::model::{Access, Expr, Loop, Op, Order, Stmt, Var};

impl Builder {
    pub(super) fn solver(&mut self) -> Vec<Stmt> {
        self.measure(2);
        let kinds = [Self::elimination, Self::by_dot_products, Self::substitution, Self::paths, Self::diagonal];
        vec![self.dice.pick(&kinds)(self)]
    }

    /// `counter + by`, where `by` is 0 or 1. A near miss takes the other.
    fn edge(&mut self, counter: Var, by: i64) -> Expr {
        let by = if self.hazard(15) { 1 - by } else { by };
        self.shift(counter.into(), by)
    }

    /// An element of a matrix, which may be stored by columns.
    fn entry(&mut self, (array, is_transposed): (usize, bool), row: Var, column: Var) -> Access {
        self.at(array, &if is_transposed { [column, row] } else { [row, column] })
    }

    fn square(&mut self, written: bool) -> (usize, bool) {
        (self.new_array(written, vec![0, 0]), self.dice.percent(40))
    }

    /// `to -= left * right`.
    fn subtract(&self, to: &Access, left: &Access, right: &Access) -> Stmt {
        set(to, self.data(to).op(Op::Sub, self.data(left).op(Op::Mul, self.data(right))))
    }

    fn divide(&self, to: &Access, by: &Access) -> Stmt {
        set(to, self.quotient(self.data(to), self.data(by)))
    }

    /// `to = (to - sum over k of left * right) / pivot`, in memory or in a scalar.
    fn dot(
        &mut self,
        [to, left, right]: [Access; 3],
        k: Var,
        (start, end): (Expr, Expr),
        pivot: Option<Access>,
    ) -> Vec<Stmt> {
        if self.dice.percent(45) {
            let update = self.subtract(&to, &left, &right);
            let sum = self.between(k, start, end, vec![update]);
            return [sum].into_iter().chain(pivot.map(|pivot| self.divide(&to, &pivot))).collect();
        }
        let sum = self.scalar();
        let update = Stmt::Assign(sum, Expr::from(sum).op(Op::Sub, self.data(&left).op(Op::Mul, self.data(&right))));
        let last = pivot.map_or(sum.into(), |pivot| self.quotient(sum.into(), self.data(&pivot)));
        vec![Stmt::Assign(sum, self.data(&to)), self.between(k, start, end, vec![update]), set(&to, last)]
    }

    /// LU or Cholesky, with an update of the whole rest after each pivot.
    fn elimination(&mut self) -> Stmt {
        let ([i, j, k], a, n) = (self.counters(), self.square(true), self.extent(0));
        let is_symmetric = self.dice.percent(30);
        let right = if is_symmetric { (j, k) } else { (k, j) };
        let [to, left, right, pivot] = [(i, j), (i, k), right, (k, k)].map(|(row, column)| self.entry(a, row, column));
        let (update, scale) = (self.subtract(&to, &left, &right), self.divide(&left, &pivot));
        let (rows, columns) = (self.edge(k, 1), self.edge(k, 1));
        let body = if self.dice.percent(20) {
            let (factor, first) = (self.scalar(), if self.dice.percent(50) { k.into() } else { columns });
            let update = set(&to, self.data(&to).op(Op::Sub, Expr::from(factor).op(Op::Mul, self.data(&right))));
            let share = Stmt::Assign(factor, self.quotient(self.data(&left), self.data(&pivot)));
            let row = self.between(j, first, n.clone(), vec![update]);
            vec![self.between(i, rows, n, vec![share, row])]
        } else if self.dice.percent(35) {
            let first = if is_symmetric { j.into() } else { rows.clone() };
            let column = self.between(i, first, n.clone(), vec![update]);
            vec![self.between(i, rows, n.clone(), vec![scale]), self.between(j, columns, n, vec![column])]
        } else {
            let end = if is_symmetric { i + 1 } else { n.clone() };
            let row = self.between(j, columns, end, vec![update]);
            match self.dice.percent(50) {
                true => vec![self.between(i, rows, n, vec![scale, row])],
                false => {
                    vec![self.between(i, rows.clone(), n.clone(), vec![scale]), self.between(i, rows, n, vec![row])]
                }
            }
        };
        self.over(k, 0, body)
    }

    /// LU or Cholesky, with a dot product for each element.
    fn by_dot_products(&mut self) -> Stmt {
        let ([i, j, k], a, n) = (self.counters(), self.square(true), self.extent(0));
        let is_symmetric = self.dice.percent(50);
        let right = if is_symmetric { (j, k) } else { (k, j) };
        let parts = [(i, j), (i, k), right].map(|(row, column)| self.entry(a, row, column));
        let (pivot, terms) = (self.entry(a, j, j), (self.index(0), self.edge(j, 0)));
        let lower = self.dot(parts.clone(), k, terms, Some(pivot));
        if is_symmetric && self.dice.percent(50) {
            let first = self.edge(j, 1);
            let column = self.between(i, first, n, lower);
            return self.over(j, 0, vec![column]);
        }
        let end = self.edge(i, 0);
        let mut body = vec![self.between(j, self.index(0), end, lower)];
        let terms = (self.index(0), self.edge(i, 0));
        if is_symmetric {
            let parts = [(i, i), (i, k), (i, k)].map(|(row, column)| self.entry(a, row, column));
            body.extend(self.dot(parts, k, terms, None));
        } else {
            let upper = self.dot(parts, k, terms, None);
            body.push(self.between(j, i, n, upper));
        }
        self.over(i, 0, body)
    }

    /// Forward or back substitution, for one right side or for many.
    fn substitution(&mut self) -> Stmt {
        let ([i, j, k], l, n) = (self.counters(), self.square(false), self.extent(0));
        let (is_many, is_backward) = (self.dice.percent(55), self.dice.percent(30));
        let by_columns = self.dice.percent(40);
        let x = (
            self.new_array(
                true,
                if !is_many {
                    vec![0]
                } else if by_columns {
                    vec![1, 0]
                } else {
                    vec![0, 1]
                },
            ),
            by_columns,
        );
        let [here, there] = [i, k].map(|row| if is_many { self.entry(x, row, j) } else { self.at(x.0, &[row]) });
        let others = if is_backward { (self.edge(i, 1), n.clone()) } else { (self.index(0), self.edge(i, 0)) };
        let pivot = self.entry(l, i, i);
        let pivot = self.dice.percent(80).then_some(pivot);
        let mut body = if self.dice.percent(65) {
            let factor = self.entry(l, i, k);
            self.dot([here, factor, there], k, others, pivot)
        } else {
            let (start, end) =
                if is_backward { (self.index(0), self.edge(i, 0)) } else { (self.edge(i, 1), n.clone()) };
            let factor = self.entry(l, k, i);
            let update = self.subtract(&there, &factor, &here);
            let sweep = self.between(k, start, end, vec![update]);
            pivot.map(|pivot| self.divide(&here, &pivot)).into_iter().chain([sweep]).collect()
        };
        let sides_are_inside = self.dice.percent(50);
        if is_many && sides_are_inside {
            body = vec![self.over(j, 1, body)];
        }
        let order = if is_backward { Order::Down } else { Order::Below };
        let rows = Loop { order, ..self.upwards(i, self.index(0), n, body) }.into();
        if is_many && !sides_are_inside { self.over(j, 1, vec![rows]) } else { rows }
    }

    /// Shortest paths: a product whose operands are its result.
    fn paths(&mut self) -> Stmt {
        let (mut order, a) = (self.counters::<3>(), self.square(true));
        let [k, i, j] = order;
        let [to, left, right] = [(i, j), (i, k), (k, j)].map(|(row, column)| self.entry(a, row, column));
        let length = self.data(&left).op(Op::Max, self.data(&right));
        let length = if length.ty().is_float() { length.op_const(Op::Mul, 3) } else { length.op_const(Op::Add, 1) };
        let update = set(&to, self.data(&to).op(Op::Min, length));
        let fixed = usize::from(self.dice.percent(70));
        self.dice.shuffle(&mut order[fixed..]);
        order.into_iter().rev().fold(update, |body, counter| self.over(counter, 0, vec![body]))
    }

    /// A loop that reads a column or a row, and then a store to the diagonal or, as a near miss, beside it.
    fn diagonal(&mut self) -> Stmt {
        let ([x, y], a, n) = (self.counters(), self.square(true), self.extent(0));
        let (sum, from, mut to) = (self.scalar(), self.entry(a, y, x), self.entry(a, x, x));
        if self.hazard(40) {
            let mut subscripts = vec![x.into(), x + 1];
            self.dice.shuffle(&mut subscripts);
            to = self.element(a.0, subscripts);
        }
        let update = Stmt::Assign(sum, self.mix(sum.into(), self.data(&from)));
        let (zero, below, above) = (self.index(0), self.edge(x, 0), self.edge(x, 1));
        let (start, end) = self.dice.pick(&[(zero.clone(), n.clone()), (zero, below), (above, n)]);
        let body =
            vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), self.between(y, start, end, vec![update]), set(&to, sum)];
        self.over(x, 0, body)
    }
}
