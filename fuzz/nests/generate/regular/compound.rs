//! Products, stencils and loops side by side whose elements are complex numbers or vectors.

use super::{Builder, Kind};
use crate::nests::model::{Compound, Expr, Nest, Op, Stmt, Ty};

impl Builder {
    pub(super) fn compound(&mut self) -> Vec<Stmt> {
        self.habits.data = Ty::Compound(self.dice.weighted(&[
            (3, Compound::Complex(32)),
            (3, Compound::Complex(64)),
            (2, Compound::Floats(32, 4)),
            (1, Compound::Floats(64, 2)),
            (1, Compound::Floats(64, 4)),
            (1, Compound::Integers(32, 4)),
            (1, Compound::Integers(16, 4)),
        ]));
        let kinds: [(u32, Kind<Vec<Stmt>>); 3] = [(6, Self::product), (2, Self::stencil), (2, Self::siblings)];
        self.dice.weighted(&kinds)(self)
    }
}

/// Whether the nest does nothing with such elements but load, store, add, subtract and multiply them.
pub fn is_well_typed(nest: &mut Nest) -> bool {
    let is_compound = |ty| matches!(ty, Ty::Compound(_));
    let mut is_fine = !nest.results.iter().any(|var| is_compound(var.ty));
    for stmt in &mut nest.body {
        stmt.each_expr(&mut |expr| {
            is_fine &= matches!(expr, Expr::Binary(Op::Add | Op::Sub | Op::Mul, ..))
                || !expr.operands_mut().iter().any(|operand| is_compound(operand.ty()));
        });
    }
    is_fine
}
