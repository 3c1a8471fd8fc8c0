//! Stencils: in place, as Gauss-Seidel has it, or from one grid to another and back.

use super::{Builder, set};
use crate::nests::model::{Expr, Op, Stmt, Var};

impl Builder {
    pub(super) fn stencil(&mut self) -> Vec<Stmt> {
        let rank = self.dice.weighted(&[(15, 1), (72, 2), (13, 3)]);
        self.measure(rank.max(2));
        let mut counters = self.counters::<3>()[..rank].to_vec();
        let subscripts = counters.clone();
        if self.dice.percent(30) {
            self.dice.shuffle(&mut counters);
        }
        let reach = self.dice.weighted(&[(85, 1), (15, 2)]);
        let first = self.new_array(true, (0..rank).collect());
        let mut sweeps = vec![(first, first)];
        if self.dice.percent(40) {
            let second = self.new_array(true, (0..rank).collect());
            sweeps = vec![(second, first), (first, second)];
        }
        let mut body = Vec::new();
        for (at, (to, from)) in sweeps.into_iter().enumerate() {
            // The second sweep often only copies back.
            let distance = if at > 0 && self.dice.percent(40) { 0 } else { reach };
            let mut sweep = self.relax(to, from, &subscripts, distance);
            for &counter in counters.iter().rev() {
                let level = counter.id - subscripts[0].id;
                let end = self.extent(level) - (reach + i64::from(self.hazard(8)));
                sweep = self.between(counter, self.index(reach), end, vec![sweep]);
            }
            body.push(sweep);
        }
        let [step] = self.counters();
        match rank {
            1 => vec![self.over(step, 1, body)],
            _ if self.dice.percent(50) => {
                let steps = self.dice.range(2..=5);
                let steps = self.knob(steps);
                vec![self.between(step, self.index(0), steps, body)]
            }
            _ => body,
        }
    }

    /// Sets a point from some of its neighbours.
    fn relax(&mut self, to: usize, from: usize, point: &[Var], reach: i64) -> Stmt {
        let along = |axis: usize, by: i64| (0..point.len()).map(|other| if other == axis { by } else { 0 }).collect();
        let star = (0..point.len()).flat_map(|axis| [along(axis, -reach), along(axis, reach)]);
        let count = self.dice.range(1..=5);
        let offsets: Vec<Vec<i64>> = match self.dice.below(4) {
            _ if reach == 0 => vec![vec![0; point.len()]],
            0 => star.collect(),
            1 => star.step_by(2).chain([vec![0; point.len()]]).collect(),
            _ => (0..count).map(|_| point.iter().map(|_| self.dice.range(-reach..=reach)).collect()).collect(),
        };
        let mut terms = Vec::new();
        for offset in offsets {
            let subscripts = point.iter().zip(offset).map(|(&counter, by)| self.shift(counter.into(), by)).collect();
            let neighbour = self.element(from, subscripts);
            terms.push(self.data(&neighbour));
        }
        if self.dice.percent(30) {
            terms.push(self.operand_at(&Vec::from_iter(0..point.len()), point));
        }
        let sum = terms.into_iter().reduce(|sum, term| sum.op(Op::Add, term)).expect("there is a neighbour");
        let weight = Expr::Const(sum.ty(), if sum.ty().is_float() { 1 } else { 3 });
        set(&self.at(to, point), sum.op(Op::Mul, weight))
    }
}
