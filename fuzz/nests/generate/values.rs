//! Data: values that are defined whatever memory holds, and conditions.

use super::Builder;
use crate::nests::model::{Cmp, Expr, Op, Ty};

const COMPARISONS: [Cmp; 6] = [Cmp::Lt, Cmp::Le, Cmp::Gt, Cmp::Ge, Cmp::Eq, Cmp::Ne];

/// Like a cast, but a floating-point value becomes an integer through its sign, since it may be out of range.
pub fn convert(value: Expr, ty: Ty) -> Expr {
    if value.ty().is_float() && !ty.is_float() { value.compare_const(Cmp::Gt, 0).cast(ty) } else { value.cast(ty) }
}

impl Builder {
    pub(super) fn value(&mut self, ty: Ty) -> Expr {
        let operations = self.dice.weighted(&[(40, 0), (42, 1), (18, 2)]);
        let first = convert(self.source().load(), ty);
        let value = (0..operations).fold(first, |value, _| self.extend(value));
        self.frozen_at_times(value)
    }

    /// Joins an old value with a new one, mostly so that the order of such steps shows in the result.
    pub(super) fn mix(&mut self, old: Expr, new: Expr) -> Expr {
        let factor = if old.ty().is_float() { self.dice.pick(&[2, 3, -3]) } else { self.dice.pick(&[3, 5, 31]) };
        match self.dice.below(10) {
            0..3 => old.op(Op::Add, new),
            3 => new.op(Op::Sub, old),
            _ => old.op_const(Op::Mul, factor).op(Op::Add, new),
        }
    }

    pub(super) fn constant(&mut self, ty: Ty) -> Expr {
        Expr::Const(ty, self.dice.pick(&[0, 0, 1, 2, 3, 7, -1]))
    }

    pub(super) fn condition(&mut self) -> Expr {
        match self.dice.below(100) {
            0..40 => self.affine_condition(),
            40..86 => self.data_condition(),
            86..93 => self.data_condition().op(self.dice.pick(&[Op::And, Op::Or]), self.condition()),
            _ => {
                // Compilers make a `switch` of this.
                let value = if self.dice.percent(50) {
                    self.coordinate()
                } else {
                    convert(self.source().load(), Ty::Unsigned(8))
                };
                value.clone().compare_const(Cmp::Eq, 1).op(Op::Or, value.compare_const(Cmp::Eq, self.dice.range(2..=4)))
            }
        }
    }

    pub(super) fn data_condition(&mut self) -> Expr {
        let data = self.source().load();
        let cmp = self.dice.pick(&[Cmp::Ne, Cmp::Ne, Cmp::Gt, Cmp::Le, Cmp::Eq]);
        data.compare_const(cmp, self.dice.pick(&[0, 0, 1, 2]))
    }

    pub(super) fn affine_condition(&mut self) -> Expr {
        let (left, right) = (self.coordinate(), self.coordinate());
        let cmp = self.dice.pick(&COMPARISONS);
        match self.dice.below(8) {
            0..3 if left != right => left.compare(cmp, right),
            3 => self.add(left, right).compare(cmp, self.size(0)),
            4 => left.op_const(Op::And, 1).compare_const(Cmp::Eq, 0),
            5 => self.knob(1).compare_const(Cmp::Ne, 0),
            6 => {
                let op = self.dice.pick(&[Op::And, Op::Or]);
                left.compare_const(cmp, 2).op(op, self.affine_condition())
            }
            _ => left.compare_const(cmp, self.dice.range(0..=4)),
        }
    }

    /// These calls make NaNs, so they go only where no other NaN could hide behind them.
    fn may_set_errno(&self) -> bool {
        !self.nest.language.has_ranges() && !self.habits.data.is_float()
    }

    fn operand(&mut self, ty: Ty) -> Expr {
        let operand = match self.dice.below(10) {
            0..4 if !self.scope.readable.is_empty() => self.dice.pick(&self.scope.readable).into(),
            4 | 5 => self.coordinate(),
            6 => self.constant(ty),
            _ => self.source().load(),
        };
        convert(operand, ty)
    }

    fn extend(&mut self, value: Expr) -> Expr {
        let ty = value.ty();
        let other = self.operand(ty);
        match self.dice.below(20) {
            0 => self.condition().select(value, other),
            1 if ty.is_float() => value.op(Op::Div, Expr::Root(Box::new(other)).op_const(Op::Add, 4)),
            1 => value.op(self.dice.pick(&[Op::Div, Op::Rem]), other.op_const(Op::And, 63).op_const(Op::Or, 1)),
            8 if self.may_set_errno() && self.dice.percent(40) => {
                let function = self.dice.pick(&["sqrt", "sqrt", "exp", "log", "pow"]);
                let argument = other.cast(Ty::Signed(16)).op_const(Op::Sub, 1).cast(Ty::Float(64));
                value.op(Op::Add, Expr::Positive(function, Box::new(argument)))
            }
            2 | 3 => value.op(self.dice.pick(&[Op::Min, Op::Max]), other),
            4 if !ty.is_float() => value.op_const(Op::Shr, 3).op(Op::Add, other),
            5..8 if !ty.is_float() => value.op(Op::Xor, other),
            _ => value.op(self.dice.pick(&[Op::Add, Op::Add, Op::Sub, Op::Mul]), other),
        }
    }
}
