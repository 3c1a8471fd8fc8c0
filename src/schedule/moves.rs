//! The simple moves on one loop.

use super::Target;
use crate::model::{Band, LoopId, Mode, Poly, Tree, placed, visit, visit_leaves};

impl Band {
    /// Swaps the loop with the one that is its whole body.
    pub fn interchange(mut self) -> Option<Self> {
        let Ok([Tree::Loop(inner)]) = <[Tree; 1]>::try_from(std::mem::take(&mut self.body)) else { return None };
        let outer = inner.around(Vec::new());
        Some(outer.around(self.around(inner.body).into()))
    }

    /// Two loops: one around the first `count` nodes of the body, and one around the others. An empty one is left out.
    pub fn distribute(mut self, count: usize) -> [Option<Self>; 2] {
        let rest = self.body.split_off(count.min(self.body.len()));
        [std::mem::take(&mut self.body), rest].map(|body| (!body.is_empty()).then(|| self.around(body)))
    }

    /// One loop that runs the body of `next` behind its own.
    pub fn fuse(mut self, mut next: Self) -> Option<Self> {
        let is_taken = placed(&next.body).iter().any(|placed| placed.leaf.at.contains_key(&self.var));
        if self.step != next.step || next.var != self.var && is_taken {
            return None;
        }
        visit_leaves(&mut next.body, |leaf| {
            let function = leaf.at.remove(&next.var);
            leaf.at.extend(function.map(|function| (self.var, function)));
        });
        self.body.append(&mut next.body);
        Some(self)
    }

    /// Fuses nodes that stand behind the loop into it, as its iteration `at`.
    pub fn embed(self, mut nodes: Vec<Tree>, at: &Poly) -> Option<Self> {
        let is_taken = placed(&nodes).iter().any(|placed| placed.leaf.at.contains_key(&self.var));
        visit_leaves(&mut nodes, |leaf| _ = leaf.at.insert(self.var, at.clone()));
        let once = self.around(nodes);
        self.fuse(once).filter(|_| !is_taken)
    }

    /// Runs the target `by` iterations later.
    pub fn shift(mut self, target: Target, by: i128) -> Self {
        visit_leaves(&mut self.body, |leaf| {
            if target(leaf) {
                leaf.at.entry(self.var).and_modify(|function| *function = &*function + by);
            }
        });
        self
    }

    /// Starts the loop `factor` iterations later for each iteration of `outer`.
    pub fn skew(mut self, outer: LoopId, factor: i128) -> Self {
        visit_leaves(&mut self.body, |leaf| {
            let lag = leaf.at.get(&outer).map_or(Poly::ZERO, |function| function * factor);
            leaf.at.entry(self.var).and_modify(|function| *function = &*function + lag);
        });
        self
    }

    pub fn reverse(mut self) -> Self {
        visit_leaves(&mut self.body, |leaf| _ = leaf.at.entry(self.var).and_modify(|function| *function = -&*function));
        self
    }

    /// A loop `var` over strips of `length` iterations, around this one.
    pub fn strip(self, var: LoopId, length: i128) -> Self {
        let (inner, source) = (self.var, self.source);
        Self { step: length, ..Self::new(var, source, self.with_function_of(inner, var).into()) }
    }

    /// Gives each leaf the same function for `new` as for `old`.
    pub(super) fn with_function_of(mut self, old: LoopId, new: LoopId) -> Self {
        visit_leaves(&mut self.body, |leaf| leaf.at.extend(leaf.at.get(&old).cloned().map(|same| (new, same))));
        self
    }

    /// Writes out the iterations of one strip.
    pub fn unroll(self) -> Self {
        Self { mode: Mode::Unrolled, ..self }
    }

    /// Runs the iterations of one strip in the lanes of a vector.
    pub fn vectorize(self) -> Self {
        Self { mode: Mode::Vector, ..self }
    }
}

/// Makes loops again of those that are unrolled.
pub fn roll(nodes: &mut [Tree]) {
    visit(nodes, &mut |node| match node {
        Tree::Loop(band) if band.mode == Mode::Unrolled => band.mode = Mode::Scalar,
        _ => {}
    });
}
