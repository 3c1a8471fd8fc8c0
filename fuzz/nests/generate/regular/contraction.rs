//! Writes `result = fold of term` over any axes, in any of the ways that people order, split and tile its loops.

use super::{Builder, set};
use crate::nests::model::{Access, Cmp, Expr, Loop, Op, Stmt, Var};

#[derive(Clone)]
pub struct Axis {
    pub counter: Var,
    pub start: Expr,
    pub end: Expr,
    /// The result does not depend on it.
    pub folds: bool,
}

pub struct Contraction {
    pub axes: Vec<Axis>,
    /// The first counter is at most the second, or below it if the number is 1.
    pub triangle: Option<(Var, Var, i64)>,
    /// Each result with its term. A complex number has two.
    pub results: Vec<(Access, Expr)>,
    pub fold: Op,
    /// Something that a result may start from, or have added at the end.
    pub bias: Expr,
    /// Terms count only where this holds.
    pub condition: Option<Expr>,
}

impl Builder {
    pub(super) fn axis(&mut self, counter: Var, level: usize, folds: bool) -> Axis {
        Axis { counter, start: self.index(0), end: self.extent(level), folds }
    }

    pub(super) fn contract(&mut self, mut whole: Contraction) -> Vec<Stmt> {
        if self.dice.percent(65) {
            self.dice.shuffle(&mut whole.axes);
        }
        if !self.dice.percent(12) {
            return self.untiled(&whole, true);
        }
        let (before, after) = (self.first_values(&whole), self.last_values(&whole));
        let free: Vec<Axis> = whole.axes.iter().filter(|axis| !axis.folds).cloned().collect();
        let mut block = self.loops(&whole, &free, &[], before);
        let mut tiles = Vec::new();
        let length = self.dice.pick(&[2, 4, 8, 16, 32]);
        let length = if self.dice.percent(25) { self.knob(length) } else { self.index(length) };
        for axis in whole.axes.iter_mut().take(3) {
            if tiles.is_empty() || self.dice.percent(70) {
                let [tile] = self.counters();
                tiles.push((tile, axis.clone()));
                (axis.start, axis.end) = (tile.into(), (tile + length.clone()).op(Op::Min, axis.end.clone()));
            }
        }
        self.dice.shuffle(&mut tiles);
        let mut body = self.untiled(&whole, false);
        for (tile, axis) in tiles {
            body = vec![Loop { step: length.clone(), ..self.upwards(tile, axis.start, axis.end, body) }.into()];
        }
        block.extend(body);
        block.extend(self.loops(&whole, &free, &[], after));
        block
    }

    /// Unless it `is_whole`, the nest only adds to what the results hold.
    fn untiled(&mut self, whole: &Contraction, is_whole: bool) -> Vec<Stmt> {
        let first_fold = whole.axes.iter().position(|axis| axis.folds).unwrap_or(whole.axes.len());
        let (outside, inside) = whole.axes.split_at(first_fold);
        let free: Vec<Axis> = inside.iter().filter(|axis| !axis.folds).cloned().collect();
        if free.is_empty() && self.dice.percent(75) {
            let body = self.in_scalars(whole, outside, inside, is_whole);
            return self.loops(whole, outside, &[], body);
        }
        let olds: Vec<Expr> = whole.results.iter().map(|result| self.data(&result.0)).collect();
        let replaces = self.dice.percent(60);
        let updates = whole.results.iter().zip(olds).map(|((to, term), old)| match whole.fold {
            Op::Min if replaces => Stmt::when(term.clone().compare(Cmp::Lt, old), vec![set(to, term.clone())]),
            Op::Max if replaces => Stmt::when(old.compare(Cmp::Le, term.clone()), vec![set(to, term.clone())]),
            fold => set(to, old.op(fold, term.clone())),
        });
        let updates = self.conditional(whole, updates.collect());
        let main = self.loops(whole, inside, outside, updates);
        let [before, after] = [Self::first_values, Self::last_values].map(|values| {
            let part = |builder: &mut Self| {
                let values = if is_whole { values(builder, whole) } else { Vec::new() };
                builder.loops(whole, &free, outside, values)
            };
            let usual = part(self);
            if usual.is_empty() || !self.dice.percent(25) {
                return usual;
            }
            // A setting chooses between two ways to start or to finish.
            let (other, least) = (part(self), self.dice.pick(&[2, 5]));
            vec![Stmt::If(self.knob(3).compare_const(Cmp::Ge, least), usual, other)]
        });
        if self.dice.percent(25) {
            return [before, main, after].into_iter().flat_map(|part| self.loops(whole, outside, &[], part)).collect();
        }
        self.loops(whole, outside, &[], [before, main, after].concat())
    }

    fn in_scalars(&mut self, whole: &Contraction, outside: &[Axis], inside: &[Axis], is_whole: bool) -> Vec<Stmt> {
        let (mut before, mut updates, mut after) = (Vec::new(), Vec::new(), Vec::new());
        let (start, finish) = if is_whole { (self.dice.below(6), self.dice.below(7)) } else { (0, 0) };
        let scale = self.coefficient();
        for (to, term) in &whole.results {
            let (sum, old) = (self.scalar(), self.data(to));
            let first = match start {
                0 => old.clone(),
                1 => old.clone().op(Op::Mul, scale.clone()),
                2 => whole.bias.clone(),
                _ => Expr::Const(sum.ty, 0),
            };
            // A sum that is not set anew runs on into the next result.
            before.extend((!self.hazard(6)).then_some(Stmt::Assign(sum, first)));
            updates.push(Stmt::Assign(sum, Expr::from(sum).op(whole.fold, term.clone())));
            updates.extend(self.hazard(6).then(|| set(to, sum)));
            let last = match finish {
                0..3 => sum.into(),
                3 => old.op(Op::Add, sum),
                4 => scale.clone().op(Op::Mul, sum).op(Op::Add, old.op_const(Op::Mul, 3)),
                5 => Expr::from(sum).op(Op::Add, whole.bias.clone()),
                _ => Expr::from(sum).op_const(Op::Max, 0),
            };
            after.push(set(to, last));
            if self.hazard(6) {
                self.nest.results.push(sum);
            }
        }
        let updates = self.conditional(whole, updates);
        [before, self.loops(whole, inside, outside, updates), after].concat()
    }

    fn conditional(&mut self, whole: &Contraction, mut updates: Vec<Stmt>) -> Vec<Stmt> {
        if self.hazard(3) {
            let counter = Expr::from(self.dice.pick(&whole.axes).counter);
            let leave = self.dice.pick(&[Stmt::Break, Stmt::Return]);
            updates.push(Stmt::when(counter.compare(Cmp::Ge, self.knob(100)), vec![leave]));
        }
        match &whole.condition {
            Some(condition) => vec![Stmt::when(condition.clone(), updates)],
            None => updates,
        }
    }

    fn first_values(&mut self, whole: &Contraction) -> Vec<Stmt> {
        let (choice, scale) = (self.dice.below(5), self.coefficient());
        let first = |to: &Access| match choice {
            0 => Some(Expr::Const(to.ty, 0)),
            1 => Some(whole.bias.clone()),
            2 => Some(self.data(to).op(Op::Mul, scale.clone())),
            _ => None,
        };
        whole.results.iter().filter_map(|(to, _)| Some(set(to, first(to)?))).collect()
    }

    fn last_values(&mut self, whole: &Contraction) -> Vec<Stmt> {
        let (choice, scale) = (self.dice.below(10), self.coefficient());
        let last = |to: &Access| match choice {
            0 => Some(self.data(to).op(Op::Add, whole.bias.clone())),
            1 => Some(self.data(to).op(Op::Mul, scale.clone())),
            2 => Some(self.data(to).op_const(Op::Max, 0)),
            _ => None,
        };
        whole.results.iter().filter_map(|(to, _)| Some(set(to, last(to)?))).collect()
    }

    /// Loops over `axes` around `body`, inside those over `outside`.
    fn loops(&mut self, whole: &Contraction, axes: &[Axis], outside: &[Axis], mut body: Vec<Stmt>) -> Vec<Stmt> {
        for (at, axis) in axes.iter().enumerate().rev() {
            if body.is_empty() {
                break;
            }
            let Axis { counter, mut start, mut end, .. } = axis.clone();
            let is_open = |other: Var| outside.iter().chain(&axes[..at]).any(|open| open.counter == other);
            let is_tiled = matches!(start, Expr::Var(_));
            match whole.triangle {
                Some((low, high, gap)) if low == counter && is_open(high) => {
                    let limit = self.shift(high.into(), 1 - gap);
                    end = if is_tiled { end.op(Op::Min, limit) } else { limit };
                }
                Some((low, high, gap)) if high == counter && is_open(low) => {
                    let limit = self.shift(low.into(), gap);
                    start = if is_tiled { start.op(Op::Max, limit) } else { limit };
                }
                _ => {}
            }
            body = vec![self.between(counter, start, end, body)];
        }
        body
    }
}
