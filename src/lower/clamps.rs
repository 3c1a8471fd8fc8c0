//! Sets apart the iterations of an innermost loop in which an index is clamped, as at the edges of an image. Between
//! them the addresses move evenly, so that the loop can be vectorized. All iterations keep their order.

use super::{Lowering, only_if};
use crate::model::{CountedLoop, Heat, MOST_CLAMPS, Node, Poly, Statement, Var, blocks};
use itertools::Itertools;

impl Lowering<'_> {
    /// The loop in three parts, if it has a clamp.
    pub(super) fn without_clamps(&self, frame: &CountedLoop) -> Option<Vec<Node>> {
        let symbols = &self.nest.symbols;
        let is_straight = blocks(&frame.body).filter(|block| block.lanes.is_none()).count() == frame.body.len();
        (frame.parallel && is_straight && matches!(frame.heat, Heat::Hot | Heat::Warm)).then_some(())?;
        let mut middle = frame.clone();
        for _ in 0..MOST_CLAMPS {
            let Some((clamp, free, slope, rest)) = self.clamp_in(&middle) else { break };
            if slope > 0 {
                middle.first = symbols.max(middle.first, symbols.div(&(-rest + (slope - 1)), &slope.into()));
            } else {
                middle.last = symbols.min(middle.last, symbols.div(&rest, &(-slope).into()));
            }
            for node in &mut middle.body {
                let Node::Block(block) = node else { continue };
                let unclamped = |var: Var| (var == clamp).then(|| free.clone());
                block.statements.iter_mut().for_each(|one| one.rewrite(symbols, &|value| value, &unclamped));
            }
        }
        let edge = |first, last| CountedLoop { first, last, heat: Heat::Cold, ..frame.clone() };
        let before = edge(frame.first.clone(), symbols.min(frame.last.clone(), &middle.first - 1));
        let behind = edge(symbols.max(middle.first.clone(), &middle.last + 1), frame.last.clone());
        let (has_before, has_behind) = (middle.first != frame.first, middle.last != frame.last);
        let forms = blocks(&middle.body).flat_map(|block| &block.statements).flat_map(Statement::polys);
        let are_small = forms.chain([&before.last + &behind.first]).all(|form| symbols.is_small(&form));
        ((has_before || has_behind) && are_small).then_some(())?;
        let parts = [has_before.then_some(before), Some(middle), has_behind.then_some(behind)];
        let filled = |part: CountedLoop| only_if(vec![&part.last - &part.first], vec![Node::Loop(Box::new(part))]);
        Some(parts.into_iter().flatten().flat_map(filled).collect())
    }

    /// A clamp in an address that each iteration uses, with the side that it takes where `slope * counter + rest` is
    /// not negative.
    fn clamp_in(&self, frame: &CountedLoop) -> Option<(Var, Poly, i128, Poly)> {
        let symbols = &self.nest.symbols;
        let certain = blocks(&frame.body).flat_map(|block| &block.statements).filter(|one| one.predicate.is_always());
        let offsets = certain.flat_map(Statement::accesses).map(|access| &access.address.offset);
        let slope = |side: &Poly| {
            let (slope, rest) = side.linear_in(frame.counter)?;
            slope.as_constant().filter(|slope| slope.abs() <= 1 && !symbols.loops(&rest).contains(frame.var))
        };
        let is_fixed = |&var: &Var| symbols.loads(&var.into()).iter().all(|&load| !symbols.varies(load));
        let parts = offsets.flat_map(|offset| symbols.parts(offset)).filter(is_fixed).collect_vec();
        let edge = parts.iter().find_map(|&var| {
            let test = symbols.edge_test(var)?;
            let (slope, rest) = test.linear_in(frame.counter).filter(|it| !symbols.loops(&it.1).contains(frame.var))?;
            Some((var, Poly::ZERO, slope.as_constant().filter(|&slope| slope != 0)?, rest))
        });
        let clamp = |&var: &Var| {
            let ([a, b], is_maximum) = symbols.clamp(var)?;
            let rank = |side: &Poly| slope(side).map(|slope| (slope.abs(), slope));
            let (free, other) = if rank(&a)? > rank(&b)? { (a, b) } else { (b, a) };
            let (slope, rest) = if is_maximum { &free - other } else { other - &free }.linear_in(frame.counter)?;
            Some((var, free, slope.as_constant().filter(|&slope| slope != 0)?, rest))
        };
        edge.or_else(|| parts.iter().find_map(clamp))
    }
}
