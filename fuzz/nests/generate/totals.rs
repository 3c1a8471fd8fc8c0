//! Totals that are kept in memory.

use super::{Builder, scalars::FOLDS, values::convert};
use crate::nests::model::{Access, Expr, Op, Stmt, Var};

impl Builder {
    /// `*total += x`, `c[i][j] += x` or a histogram's `h[data] += x`, the same with other operations, or a flag.
    pub(super) fn memory_total(&mut self) -> Vec<Stmt> {
        let rank = self.dice.below(self.scope.coordinates.len().max(1));
        let mut to = self.shared_element(rank);
        if to.row.is_none() && to.cursor.is_none() && self.dice.percent(20) {
            let bins = self.size(0);
            to.index = self.data_below(bins);
        }
        if self.dice.percent(8) {
            let marks = [1, 1 + i64::from(self.hazard(50))].map(|mark| Expr::Const(to.ty, mark));
            return marks.map(|mark| Stmt::when(self.data_condition(), vec![self.store(to.clone(), mark)])).into();
        }
        let op = if to.ty.is_float() { self.dice.pick(&[Op::Add, Op::Sub]) } else { self.dice.pick(&FOLDS) };
        let mut updates = vec![self.update_element(&to, op)];
        if self.dice.percent(20) {
            let second = if !to.ty.is_float() && self.hazard(50) { self.dice.pick(&FOLDS) } else { op };
            updates.push(self.update_element(&to, second));
        }
        if self.hazard(15) {
            let watcher = self.destination();
            let seen = convert(to.load(), watcher.ty);
            updates.push(self.store(watcher, seen));
        }
        updates
    }

    /// Stores a running total in every iteration, as LLVM does with `*total += x` in a loop that can panic.
    pub(super) fn mirror(&mut self, total: Var) -> Stmt {
        let rank = usize::from(self.hazard(30));
        let to = self.shared_element(rank);
        let value = convert(total.into(), to.ty);
        self.store(to, value)
    }

    fn update_element(&mut self, to: &Access, op: Op) -> Stmt {
        let (old, mut new) = (to.clone().load(), self.value(to.ty));
        if op == Op::Mul {
            // Without the low bit, a product soon sticks at zero.
            new = new.op_const(Op::Or, 1);
        }
        let swapped = if op == Op::Sub { self.hazard(30) } else { self.dice.percent(30) };
        self.store(to.clone(), if swapped { new.op(op, old) } else { old.op(op, new) })
    }
}
