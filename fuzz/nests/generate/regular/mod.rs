//! Nests as numerical code has them: products, solvers, stencils and loops side by side, each with its near misses.
//!
//! Except in the families `columns`, `ragged`, `idioms`, `borders`, `regions` and `positions`, their bounds and
//! subscripts are affine. So the walk can find what they touch from the ends of each loop, and their inputs can be large
//! enough to cross the edges of vectors and tiles.

mod borders;
mod columns;
mod compound;
mod contraction;
mod hidden;
mod idioms;
mod invariants;
mod neighbours;
mod offsets;
mod positions;
mod products;
mod ragged;
mod regions;
mod roughened;
mod samples;
mod siblings;
mod solvers;
mod sparse;
mod stencils;

pub use compound::is_well_typed;

use super::{Builder, values::convert};
use crate::nests::model::{Access, Cmp, Expr, Family, Language, Loop, Op, Order, Role, Stmt, Ty, Unary, Var};

/// One of the ways to make a nest of a family.
type Kind<T> = fn(&mut Builder) -> T;

impl Builder {
    pub(super) fn regular(&mut self) {
        let habits = &mut self.habits;
        if habits.counter.bits() < 32 || habits.subscript.bits() < 32 {
            (habits.counter, habits.subscript) = (Ty::Signed(32), Ty::Signed(32));
        }
        habits.data = self.dice.weighted(&[(3, Ty::Float(64)), (3, Ty::Float(32)), (4, habits.data)]);
        (self.nest.style.stores_are_small, self.nest.style.margin) = (false, 0);
        self.nest.body = match self.nest.family {
            Family::Product => self.product(),
            Family::Solver => self.solver(),
            Family::Stencil => self.stencil(),
            Family::Siblings => self.siblings(),
            Family::Columns => self.columns(),
            Family::Sparse => self.sparse(),
            Family::Ragged => self.ragged(),
            Family::Idioms => self.idioms(),
            Family::Invariants => self.invariants(),
            Family::Samples => self.samples(),
            Family::Borders => self.borders(),
            Family::Regions => self.regions(),
            Family::Positions => self.positions(),
            Family::Compound => self.compound(),
            Family::Free | Family::Steered => unreachable!("these are not regular"),
        };
        if self.nest.language == Language::Rust && self.dice.percent(30) {
            self.nest.body.iter_mut().for_each(|stmt| stmt.each_expr(&mut check_overflow));
        }
        self.finish();
    }

    fn counters<const COUNT: usize>(&mut self) -> [Var; COUNT] {
        [(); COUNT].map(|()| self.var(self.habits.counter, Role::Index))
    }

    fn scalar(&mut self) -> Var {
        self.var(self.habits.data, Role::Scalar)
    }

    fn index(&self, number: i64) -> Expr {
        Expr::Const(self.habits.counter, number)
    }

    fn extent(&mut self, level: usize) -> Expr {
        self.reloaded(self.size(level))
    }

    /// A loop from `start` to just before `end`.
    fn upwards(&mut self, counter: Var, start: impl Into<Expr>, end: impl Into<Expr>, body: Vec<Stmt>) -> Loop {
        let plain = Loop::counted(counter, start.into(), end.into(), body);
        Loop { wraps: self.habits.wraps, spelling: self.habits.spelling, ..plain }
    }

    /// The same, but at times downwards.
    fn between(&mut self, counter: Var, start: impl Into<Expr>, end: impl Into<Expr>, body: Vec<Stmt>) -> Stmt {
        let order = if self.dice.percent(5) { Order::Down } else { Order::Below };
        Loop { order, ..self.upwards(counter, start, end, body) }.into()
    }

    /// A loop over the whole size of a level.
    fn over(&mut self, counter: Var, level: usize, body: Vec<Stmt>) -> Stmt {
        let end = self.extent(level);
        self.between(counter, self.index(0), end, body)
    }

    fn at(&mut self, array: usize, subscripts: &[Var]) -> Access {
        self.element(array, subscripts.iter().map(|&counter| counter.into()).collect())
    }

    fn data(&self, from: &Access) -> Expr {
        convert(from.clone().load(), self.habits.data)
    }

    fn read(&mut self, array: usize, subscripts: &[Var]) -> Expr {
        let from = self.at(array, subscripts);
        self.data(&from)
    }

    /// An element of a new array that is only read.
    fn operand_at(&mut self, levels: &[usize], subscripts: &[Var]) -> Expr {
        let array = self.new_array(false, levels.to_vec());
        self.read(array, subscripts)
    }

    /// A scale: a constant or a parameter.
    fn coefficient(&mut self) -> Expr {
        let ty = self.habits.data;
        if self.dice.percent(50) { self.knob(3).cast(ty) } else { Expr::Const(ty, self.dice.pick(&[2, 3, 5, -3])) }
    }

    /// A quotient or logarithm that is chosen only where it raises no flag, and at times passes through a comparison.
    fn guarded_quotient(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let (ty, is_safe) = (dividend.ty(), divisor.clone().compare_const(Cmp::Gt, 0));
        let mut quotient = match self.dice.below(100) {
            0..30 => dividend.clone().op(Op::Div, Expr::Root(Box::new(divisor))),
            // These two work out both sides of a choice, so the reference would set `errno`.
            30..55 if !matches!(self.nest.language, Language::Ir | Language::Fortran) => {
                divisor.through(Unary::Library("log"))
            }
            _ => dividend.clone().op(Op::Div, divisor),
        };
        if self.dice.percent(40) {
            quotient = quotient.compare_const(Cmp::Gt, 1).select(Expr::Const(ty, 1), Expr::Const(ty, 0));
        }
        is_safe.select(quotient, dividend)
    }

    /// The same between integers. The dividend is cut short, so that the quotient fits again.
    fn truncated_quotient(dividend: Expr, divisor: Expr) -> Expr {
        let (ty, is_safe) = (dividend.ty(), divisor.clone().compare_const(Cmp::Gt, 0));
        let real = dividend.clone().cast(Ty::Signed(16)).cast(Ty::Float(64)).op(Op::Div, divisor.cast(Ty::Float(64)));
        is_safe.select(real.cast(Ty::Signed(32)).cast(ty), dividend)
    }

    /// `dividend` over something made of `divisor` that is not zero.
    fn quotient(&self, dividend: Expr, divisor: Expr) -> Expr {
        let divisor = match divisor.ty() {
            Ty::Float(_) => Expr::Root(Box::new(divisor)).op_const(Op::Add, 4),
            _ => divisor.op_const(Op::And, 6).op_const(Op::Or, 1),
        };
        dividend.op(Op::Div, divisor)
    }
}

/// In Rust, plain operators panic on overflow if the build checks for it.
fn check_overflow(expr: &mut Expr) {
    match expr {
        Expr::Binary(_, Ty::Float(_), _) => {}
        Expr::Binary(op @ Op::Add, ..) => *op = Op::ExactAdd,
        Expr::Binary(op @ Op::Mul, ..) => *op = Op::ExactMul,
        _ => {}
    }
}

fn set(to: &Access, value: impl Into<Expr>) -> Stmt {
    Stmt::Store(to.clone(), convert(value.into(), to.ty))
}
