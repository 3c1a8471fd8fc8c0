//! Loops side by side that share their arrays, which may be fused, perhaps after a shift, or must not be.

use super::{Builder, set};
use crate::nests::model::{Expr, Op, Stmt, Var};

/// What the passes over one matrix share.
struct Shared {
    row: Var,
    column: Var,
    /// The first is only read.
    matrices: Vec<usize>,
    /// Arrays with an element for each row, and for each column.
    by_row: usize,
    by_column: usize,
    /// The sum of a row, where the passes share the loop over rows.
    total: Option<Var>,
    margin: i64,
}

impl Builder {
    pub(super) fn siblings(&mut self) -> Vec<Stmt> {
        self.measure(2);
        let [row, column] = self.counters();
        let (shares_rows, levels) = (self.dice.percent(55), vec![0, 1]);
        let mut shared = Shared {
            row,
            column,
            matrices: vec![self.new_array(false, levels)],
            by_row: self.new_array(true, vec![0]),
            by_column: self.new_array(true, vec![1]),
            total: shares_rows.then(|| self.scalar()),
            margin: self.dice.pick(&[0, 0, 1, 1, 2]),
        };
        let is_swapped = !shares_rows && self.dice.percent(25);
        let mut block = Vec::from_iter(shared.total.map(|total| Stmt::Assign(total, Expr::Const(total.ty, 0))));
        for _ in 0..self.dice.weighted(&[(10, 1), (65, 2), (25, 3)]) {
            let statements = if self.dice.percent(25) { 2 } else { 1 };
            let body = (0..statements).map(|_| self.pass(&mut shared)).collect();
            let mut order = [(column, 1), (row, 0)];
            if !shares_rows && is_swapped != self.dice.percent(15) {
                order.reverse();
            }
            let loops = &order[..if shares_rows { 1 } else { 2 }];
            block.extend(
                loops.iter().fold(body, |body, &(counter, level)| vec![self.inside(&shared, counter, level, body)]),
            );
        }
        let Some(total) = shared.total else { return block };
        block.push(set(&self.at(shared.by_row, &[row]), total));
        vec![self.inside(&shared, row, 0, block)]
    }

    /// A loop that keeps to the margin. At times it is shorter than its siblings.
    fn inside(&mut self, shared: &Shared, counter: Var, level: usize, body: Vec<Stmt>) -> Stmt {
        let [start, end] = [(); 2].map(|()| shared.margin + i64::from(self.dice.percent(10)));
        let size = self.extent(level);
        self.between(counter, self.index(start), self.shift(size, -end), body)
    }

    /// The statement of one pass.
    fn pass(&mut self, shared: &mut Shared) -> Stmt {
        let Shared { row, column, by_row, by_column, total, margin, .. } = *shared;
        let newest = shared.matrices[shared.matrices.len() - 1];
        let from = if self.dice.percent(70) { newest } else { self.dice.pick(&shared.matrices) };
        let [near_row, near_column] = [(row, 30), (column, 60)].map(|(counter, odds)| {
            let by = if self.dice.percent(odds) { self.dice.range(-margin..=margin) } else { 0 };
            self.shift(counter.into(), by)
        });
        let element = self.element(from, vec![near_row, near_column.clone()]);
        let element = self.data(&element);
        let factor = match self.dice.below(5) {
            0 => total.map_or_else(|| self.read(by_row, &[row]), Expr::from),
            1 => {
                let earlier = self.element(by_column, vec![near_column]);
                self.data(&earlier)
            }
            2 => self.operand_at(&[1], &[column]),
            _ => self.coefficient(),
        };
        let value = element.op(self.dice.pick(&[Op::Mul, Op::Add, Op::Sub]), factor);
        let to = match (self.dice.below(10), total) {
            (0..3, Some(total)) => return Stmt::Assign(total, Expr::from(total).op(Op::Add, value)),
            (0..3, None) => self.at(by_row, &[row]),
            (3..5, _) => self.at(by_column, &[column]),
            (5 | 6, _) if shared.matrices.len() > 1 => {
                let array = self.dice.pick(&shared.matrices[1..]);
                self.at(array, &[row, column])
            }
            _ => {
                let array = self.new_array(true, vec![0, 1]);
                shared.matrices.push(array);
                return set(&self.at(array, &[row, column]), value);
            }
        };
        let value = if self.dice.percent(85) { self.data(&to).op(Op::Add, value) } else { value };
        set(&to, value)
    }
}
