//! Scalars that loops carry.

use super::{Builder, values::convert};
use crate::nests::model::{Access, Cmp, Expr, MAX_RESULTS, Op, Role, Stmt, Ty, Var};

/// The operations of an integer total that is free of order.
pub const FOLDS: [Op; 10] = [Op::Add, Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor];

#[derive(Clone, Copy)]
pub struct Carried {
    pub var: Var,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    /// One operation folded over all values, which for integers is free of order.
    Fold(Op),
    /// A sum of bytes, which can neither overflow nor round.
    SmallSum(Op),
    /// A product of signs, which cannot round.
    Sign,
    /// A floating-point minimum or maximum of finite values, none of them a negative zero.
    Extreme(Op),
    /// A sum, a Horner step or the like.
    Recurrence,
    /// A recurrence that also uses its value from two steps ago, which the variable holds.
    Filter(Var),
    /// A maximum or minimum, whose position the variable holds.
    Best(Var),
    Last,
    /// Whether a condition held in any iteration, or in all.
    Flag(Op),
    /// An integer that any iteration may set to this constant, and in a near miss to the next.
    Mark(i64),
}

impl Builder {
    /// Starts a scalar for the loops that come next. Returns what goes before them and what goes after them.
    pub(super) fn carry(&mut self) -> (Vec<Stmt>, Vec<Stmt>) {
        let whole_nest = self.scope.coordinates.is_empty();
        let order_free = whole_nest && !self.hazard(20) || self.dice.percent(15);
        let carried = if order_free { self.reduction() } else { self.recurrence() };
        let mut vars = vec![carried.var];
        if let Kind::Filter(second) | Kind::Best(second) = carried.kind {
            vars.push(second);
        }
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for var in vars {
            let home = (!whole_nest && self.dice.percent(92)).then(|| self.destination());
            let first = self.first_value(var, carried.kind, home.as_ref());
            // A scalar that is not set anew is carried by the outer loops too.
            if whole_nest || !self.hazard(5) {
                before.push(Stmt::Assign(var, first));
            }
            if (home.is_none() || self.dice.percent(5)) && self.nest.results.len() < MAX_RESULTS {
                self.nest.results.push(var);
            }
            if let Some(home) = home {
                let mut value = convert(var.into(), home.ty);
                if self.dice.percent(25) {
                    value = self.mix(home.clone().load(), value);
                }
                after.push(self.store(home, value));
            }
        }
        self.scope.carried.push(carried);
        if if whole_nest { self.hazard(12) } else { self.dice.percent(20) } {
            self.scope.readable.push(carried.var);
        }
        (before, after)
    }

    /// Makes the value that a loop leaves in a variable matter.
    pub(super) fn use_later(&mut self, var: Var) {
        if self.dice.percent(50) && self.nest.results.len() < MAX_RESULTS {
            self.nest.results.push(var);
        } else {
            self.scope.readable.push(var);
        }
    }

    /// Copies a scalar of the outer loops in front of an inner loop, and uses the stale copy behind it.
    pub(super) fn stale_copy(&mut self) -> Option<(Stmt, Stmt)> {
        let Carried { var, kind: Kind::Fold(op) } = self.dice.pick_any(&self.scope.carried)? else { return None };
        let copy = self.var(var.ty, Role::Scalar);
        let value = match self.dice.below(3) {
            0 => Expr::from(var).op(op, copy),
            1 => self.condition().select(copy, var),
            _ => Expr::from(copy).op(op, self.value(var.ty)),
        };
        Some((Stmt::Assign(copy, var.into()), Stmt::Assign(var, value)))
    }

    /// Lets later statements use the scalars carried since the scope held `count` of them, and stops updating those.
    pub(super) fn finish_carrying(&mut self, count: usize) {
        let finished = self.scope.carried.split_off(count);
        self.scope.readable.extend(finished.iter().map(|carried| carried.var));
    }

    pub(super) fn update(&mut self, Carried { var, kind }: Carried) -> Vec<Stmt> {
        let old = Expr::from(var);
        let new = match kind {
            Kind::SmallSum(_) => self.value(Ty::Unsigned(8)).cast(var.ty),
            Kind::Sign => self.data_condition().select(Expr::Const(var.ty, -4), Expr::Const(var.ty, 4)),
            Kind::Extreme(_) => {
                let root = Expr::Root(Box::new(self.value(self.habits.data).cast(var.ty)));
                root.op_const(Op::Min, 1 << 40).op_const(Op::Sub, 5)
            }
            Kind::Flag(_) => self.data_condition(),
            Kind::Mark(mark) => Expr::Const(var.ty, mark + i64::from(self.hazard(20))),
            Kind::Last if self.dice.percent(15) => self.coordinate().cast(var.ty),
            _ => self.value(var.ty),
        };
        let next = match kind {
            // Without the low bit, a product soon sticks at zero.
            Kind::Fold(Op::Mul) => old.op(Op::Mul, new.op_const(Op::Or, 1)),
            Kind::Fold(op) if self.hazard(6) => {
                old.op(op, new).op_const(self.dice.pick(&[Op::Xor, Op::Add, Op::Min]), 77)
            }
            Kind::Fold(op) if self.hazard(4) => old.clone().op(op, new).op(op, old),
            Kind::Fold(Op::Sub) if self.hazard(25) => new.op(Op::Sub, old),
            Kind::Fold(op @ (Op::Min | Op::Max)) if self.dice.percent(40) => {
                new.clone().compare(if op == Op::Min { Cmp::Lt } else { Cmp::Gt }, var).select(new, var)
            }
            Kind::Fold(op) | Kind::SmallSum(op) | Kind::Flag(op) | Kind::Extreme(op) => old.op(op, new),
            Kind::Sign => old.op(Op::LooseMul, new),
            Kind::Recurrence => self.mix(old, new),
            Kind::Last => new,
            Kind::Mark(_) if self.dice.percent(50) => self.data_condition().select(new, var),
            Kind::Mark(_) => return vec![Stmt::when(self.data_condition(), vec![Stmt::Assign(var, new)])],
            Kind::Filter(earlier) => {
                let next = self.var(var.ty, Role::Scalar);
                let value = old.op(Op::Sub, earlier).op_const(Op::Mul, 3).op(Op::Add, new);
                return vec![
                    Stmt::Assign(next, value),
                    Stmt::Assign(earlier, var.into()),
                    Stmt::Assign(var, next.into()),
                ];
            }
            Kind::Best(position) => {
                let better = new.clone().compare(self.dice.pick(&[Cmp::Lt, Cmp::Le, Cmp::Gt, Cmp::Ge]), var);
                let here = self.coordinate();
                return if self.dice.percent(50) {
                    vec![Stmt::when(better, vec![Stmt::Assign(var, new), Stmt::Assign(position, here)])]
                } else {
                    vec![
                        Stmt::Assign(position, better.clone().select(here, position)),
                        Stmt::Assign(var, better.select(new, var)),
                    ]
                };
            }
        };
        if self.dice.percent(78) {
            return vec![Stmt::Assign(var, next)];
        }
        let exact = matches!(kind, Kind::SmallSum(_) | Kind::Sign | Kind::Flag(_));
        let condition =
            if !exact && self.hazard(15) { Expr::from(var).compare_const(Cmp::Lt, 100) } else { self.condition() };
        let otherwise = if self.hazard(10) { Expr::Const(var.ty, 0) } else { var.into() };
        match self.dice.percent(50) {
            true => vec![Stmt::when(condition, vec![Stmt::Assign(var, next)])],
            false => vec![Stmt::Assign(var, condition.select(next, otherwise))],
        }
    }

    fn first_value(&mut self, var: Var, kind: Kind, home: Option<&Access>) -> Expr {
        match home {
            _ if matches!(kind, Kind::SmallSum(_)) => Expr::Const(var.ty, 0),
            _ if matches!(kind, Kind::Sign | Kind::Extreme(_)) => Expr::Const(var.ty, self.dice.pick(&[-7, 3, 4000])),
            _ if var.ty == Ty::Bool => Expr::Const(var.ty, matches!(kind, Kind::Flag(Op::And)).into()),
            Some(home) if self.dice.percent(30) => convert(home.clone().load(), var.ty),
            Some(_) if self.dice.percent(25) => self.value(var.ty),
            _ => self.constant(var.ty),
        }
    }

    fn reduction(&mut self) -> Carried {
        let integer = if self.habits.data.is_float() { Ty::Unsigned(32) } else { self.habits.data };
        let op = self.dice.pick(&FOLDS);
        let extreme = if self.hazard(30) { [Op::Min, Op::Max] } else { [Op::LooseMin, Op::LooseMax] };
        let extreme = Kind::Extreme(self.dice.pick(&extreme));
        let flag = Kind::Flag(self.dice.pick(&[Op::And, Op::Or]));
        let mark = Kind::Mark(self.dice.pick(&[0, 1, 1, 100]));
        let (ty, kind) = self.dice.weighted(&[
            (8, (Ty::Bool, flag)),
            (8, (integer, mark)),
            (70, (integer, Kind::Fold(op))),
            (15, (Ty::Signed(32), Kind::SmallSum(Op::ExactAdd))),
            (10, (Ty::Float(64), Kind::SmallSum(Op::LooseAdd))),
            (4, (Ty::Float(64), Kind::Sign)),
            (16, (Ty::Float(64), extreme)),
        ]);
        Carried { var: self.var(ty, Role::Scalar), kind }
    }

    fn recurrence(&mut self) -> Carried {
        let ty = self.habits.data;
        let kind = match self.dice.below(10) {
            0 => Kind::Filter(self.var(ty, Role::Scalar)),
            1 => Kind::Best(self.var(self.habits.counter, Role::Scalar)),
            2 | 3 => Kind::Last,
            _ => Kind::Recurrence,
        };
        Carried { var: self.var(ty, Role::Scalar), kind }
    }
}
