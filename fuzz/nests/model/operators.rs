//! Index arithmetic in the usual notation. It is exact: `Builder::finish` makes it wrap where that is the habit.

use super::{Expr, Op, Var};
use std::ops::{Add, Mul, Sub};

/// The right side of an operator.
pub trait Operand {
    fn beside(self, left: &Expr) -> Expr;
}

impl Operand for Expr {
    fn beside(self, _: &Expr) -> Expr {
        self
    }
}

impl Operand for Var {
    fn beside(self, _: &Expr) -> Expr {
        self.into()
    }
}

impl Operand for i64 {
    fn beside(self, left: &Expr) -> Expr {
        Expr::Const(left.ty(), self)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $op:ident, $($left:ty),*) => {$(
        impl<T: Operand> $name<T> for $left {
            type Output = Expr;

            fn $method(self, right: T) -> Expr {
                let left = Expr::from(self);
                let right = right.beside(&left);
                left.op(Op::$op, right)
            }
        }
    )*};
}

operator!(Add, add, ExactAdd, Expr, Var);
operator!(Sub, sub, ExactSub, Expr, Var);
operator!(Mul, mul, ExactMul, Expr, Var);
