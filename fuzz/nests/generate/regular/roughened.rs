//! Nests of the other families in which some bounds and conditions become entries of tables. So those meet every
//! rewrite and every move that the others are made for.

use super::{Builder, Kind};
use crate::nests::model::{Cmp, Entries, Expr, Op, Pragma, Stmt, Var};

impl Builder {
    pub(super) fn roughened(&mut self) -> Vec<Stmt> {
        let kinds: [(u32, Kind<Vec<Stmt>>); 8] = [
            (25, Self::free_block),
            (25, Self::product),
            (5, Self::solver),
            (8, Self::stencil),
            (8, Self::siblings),
            (20, Self::columns),
            (8, Self::sparse),
            (12, Self::idioms),
        ];
        let mut block = self.dice.weighted(&kinds)(self);
        let arrays = self.nest.arrays.len();
        // A pass may happen to add no table.
        for _ in 0..5 {
            if self.nest.arrays.len() == arrays {
                self.roughen(&mut block, &[]);
            }
        }
        block
    }

    fn free_block(&mut self) -> Vec<Stmt> {
        self.free();
        std::mem::take(&mut self.nest.body)
    }

    /// `around` has the counters of the loops around the block.
    fn roughen(&mut self, block: &mut Vec<Stmt>, around: &[Var]) {
        // A shorter loop would leave a part of a new array undefined.
        block.retain(|stmt| !matches!(stmt, Stmt::Allocate(_)));
        for stmt in block {
            match stmt {
                Stmt::Loop(inner) => {
                    inner.pragma.take_if(|pragma| matches!(pragma, Pragma::Parallel(..)));
                    self.roughen(&mut inner.body, &[around, &[inner.counter]].concat());
                    if let Some(row) = self.dice.pick_any(around).filter(|_| self.dice.percent(40)) {
                        let level = (0..self.nest.sizes.len()).find(|&level| self.size(level) == inner.end);
                        let table = self.table(Entries::Lengths(level.unwrap_or(0)));
                        let entry = self.look_up(table, row).cast(inner.end.ty());
                        inner.end = if level.is_some() { entry } else { inner.end.clone().op(Op::Min, entry) };
                    }
                }
                Stmt::Store(..) if around.len() >= 2 && self.dice.percent(12) => {
                    let (table, mut counters) = (self.table(Entries::Lengths(0)), around.to_vec());
                    self.dice.shuffle(&mut counters);
                    let cmp = self.dice.pick(&[Cmp::Lt, Cmp::Ge]);
                    let test = Expr::from(counters[0]).compare(cmp, self.look_up(table, counters[1]));
                    *stmt = Stmt::when(test, vec![stmt.clone()]);
                }
                _ => stmt.blocks_mut().into_iter().for_each(|inner| self.roughen(inner, around)),
            }
        }
    }
}
