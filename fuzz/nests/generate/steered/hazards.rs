//! Groups of statements that tempt a guard to load too early, and that independent draws seldom bring together.
//!
//! Each has an exit whose outcome is easy to misjudge, and behind it a load that the guard needs. Throughout, `outer`
//! and `inner` are the counters of the two innermost loops.

use super::{Names, Writer, parts::Object};
use crate::nests::model::{Cmp, Expr, Op, Order, Stmt, Var};

#[derive(Clone, Default)]
pub struct Hazard {
    pub before_loop: Vec<Stmt>,
    pub before_work: Vec<Stmt>,
    pub after_work: Vec<Stmt>,
    pub after_loop: Vec<Stmt>,
    /// The start, the end and the order of the inner loop, if the hazard needs its own.
    pub range: Option<(Expr, Expr, Order)>,
}

impl Writer<'_> {
    pub(super) fn draw_hazard(&mut self, outer: Var, inner: Var) -> Hazard {
        let kind = self.pick(&[
            Self::overwritten_flag,
            Self::reloaded_limit,
            Self::loaded_step,
            Self::loaded_twice,
            Self::growing_table,
            Self::loaded_in_part,
        ]);
        kind(self, outer, inner)
    }

    fn exit_at(&mut self, value: impl Into<Expr>, limit: impl Into<Expr>) -> Stmt {
        self.exit(value.into().compare(Cmp::Ge, limit))
    }

    fn exit_if_set(&mut self, flag: Expr) -> Stmt {
        let condition = self.is_set(flag);
        self.exit(condition)
    }

    /// An exit that makes the guard load something which the rest of a hazard does not.
    fn later_exit(&mut self, counter: Var) -> Stmt {
        let limit = if self.chance(75) { self.only(Object::Limit(1)) } else { self.get(Object::Limits, counter) };
        self.exit_at(counter, limit)
    }

    /// A store whose index wraps may set what the next exit looks at.
    fn overwritten_flag(&mut self, outer: Var, inner: Var) -> Hazard {
        let index = self.wrapping_index(outer);
        let value = self.pick(&[self.number(1), self.number(1), self.names.value.into()]);
        let store = self.put(Object::Out(0), index, value);
        let exit = if self.chance(75) {
            let flag = if self.chance(66) { self.only(Object::Flag(0)) } else { self.get(Object::Flags, outer) };
            self.exit_if_set(flag)
        } else {
            let limit = self.only(Object::Limit(0));
            self.exit_at(outer + 1, limit)
        };
        let mut hazard = Hazard { before_loop: vec![store, exit], ..Hazard::default() };
        match self.chance(50) {
            true => hazard.before_loop.push(self.later_exit(outer)),
            false => hazard.before_work.push(self.later_exit(inner)),
        }
        hazard
    }

    /// The inner loop may change its own limit, so it need not run in full before the loads that follow it.
    fn reloaded_limit(&mut self, outer: Var, inner: Var) -> Hazard {
        let Names { limit, current, .. } = self.names;
        let condition = match self.below(3) {
            0 => self.get(Object::Source, inner * 16 + outer).compare_const(Cmp::Gt, 1),
            1 => self.get(Object::Source, inner).compare_const(Cmp::Gt, 1),
            _ => Expr::from(inner).compare_const(Cmp::Gt, 0),
        };
        let loaded = self.only(Object::Limit(0));
        let mut after_loop = vec![self.later_exit(outer), self.exit_at(outer, loaded.clone())];
        match self.below(4) {
            0 => after_loop.reverse(),
            1 => after_loop.truncate(1),
            _ => {}
        }
        Hazard {
            before_loop: Vec::from_iter(self.chance(66).then(|| Stmt::Assign(current, limit.into()))),
            before_work: vec![self.exit_at(inner, current)],
            after_work: vec![Stmt::when(condition, vec![Stmt::Assign(current, loaded)])],
            after_loop,
            range: None,
        }
    }

    /// An exit looks at a position whose step is loaded only behind that exit.
    fn loaded_step(&mut self, outer: Var, inner: Var) -> Hazard {
        let Names { limit, value, position, .. } = self.names;
        let counter = self.pick(&[outer, outer, inner]);
        let step = if self.chance(75) { self.get(Object::Indices, counter) } else { self.only(Object::Shift) };
        let step = if self.chance(50) { step.op_const(Op::Max, 1) } else { step };
        let first = self.pick(&[value.into(), value.into(), self.number(0), outer.into()]);
        let limit = if self.chance(66) { limit.into() } else { self.only(Object::Limit(0)) };
        Hazard {
            before_loop: vec![Stmt::Assign(position, first)],
            before_work: vec![self.exit_at(position, limit)],
            after_work: vec![Stmt::Assign(position, position + step)],
            ..Hazard::default()
        }
    }

    /// Two exits load the same entry of a table, one by a counter and one by a constant, with a load between them.
    fn loaded_twice(&mut self, outer: Var, inner: Var) -> Hazard {
        let (row, zero) = (Expr::from(outer), self.number(0));
        let second = self.pick(&[zero.clone(), zero.clone(), self.number(1), inner.into()]);
        let entries = if self.chance(80) { [row, second] } else { [zero, row] };
        let [first, second] = entries.map(|entry| {
            let flag = self.get(Object::Flags, entry);
            self.exit_if_set(flag)
        });
        let object = self.pick(&[Object::Results, Object::Out(1)]);
        let before_loop = vec![first, self.put(object, outer, self.number(1)), self.later_exit(outer)];
        Hazard { before_loop, after_work: vec![second], ..Hazard::default() }
    }

    /// Each pass of the inner loop meets new entries of a table, and an exit may come before it has met them all.
    fn growing_table(&mut self, outer: Var, inner: Var) -> Hazard {
        let (n, zero) = (self.names.n, self.number(0));
        let (start, end) = self.pick(&[
            (zero.clone(), outer + 1),
            (zero, outer + 1),
            (outer.into(), outer + 2),
            (n - outer - 1, n.into()),
        ]);
        let (limit, watched) = (self.get(Object::Limits, inner), self.pick(&[outer, outer, inner]));
        let range = Some((start, end, self.pick(&[Order::Below, Order::Down])));
        Hazard { before_work: vec![self.exit_at(watched, limit)], range, ..Hazard::default() }
    }

    /// Some entries of a table are loaded ahead of an exit, and all of them behind it.
    fn loaded_in_part(&mut self, outer: Var, inner: Var) -> Hazard {
        let (entry, watched) = (self.pick(&[outer, inner]), self.pick(&[outer, inner]));
        let [early, late] = [(); 2].map(|()| {
            let flag = self.get(Object::Flags, entry);
            self.exit_if_set(flag)
        });
        let part = Expr::from(entry).compare(self.pick(&[Cmp::Lt, Cmp::Ge]), self.names.l);
        let before_work = vec![Stmt::when(part, vec![early]), self.later_exit(watched)];
        Hazard { before_work, after_work: vec![late], ..Hazard::default() }
    }
}
