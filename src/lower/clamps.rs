//! Sets apart the iterations of an innermost loop in which an index is clamped or a load is skipped, as at the edges of an image. Between
//! them the addresses move evenly, so that the loop can be vectorized. All iterations keep their order.

use super::{Lowering, only_if};
use crate::model::{Action, CountedLoop, Heat, MOST_CLAMPS, Node, Poly, Statement, Var, blocks};
use itertools::Itertools;

/// Simplifies a statement for the iterations in which a test holds.
fn know(statement: &mut Statement, test: &Poly) {
    statement.predicate.tests.retain(|own| own != test);
    if let Action::Choose { when, yes, .. } = &mut statement.action {
        when.tests.retain(|own| own != test);
        if when.is_always() {
            statement.action = Action::Copy(*yes);
        }
    }
}

impl Lowering<'_> {
    /// The loop in three parts, if it has a clamp.
    pub(super) fn without_clamps(&self, frame: &CountedLoop) -> Option<Vec<Node>> {
        let symbols = &self.nest.symbols;
        let is_straight = blocks(&frame.body).filter(|block| block.lanes.is_none()).count() == frame.body.len();
        (frame.parallel && is_straight && matches!(frame.heat, Heat::Hot | Heat::Warm)).then_some(())?;
        let mut middle = frame.clone();
        for _ in 0..MOST_CLAMPS {
            let (clamp, padding) = (self.clamp_in(&middle), self.padding_in(&middle));
            let Some(test) = clamp.as_ref().map(|it| it.2.clone()).or(padding) else { break };
            let (slope, rest) = test.linear_in(frame.counter).and_then(|it| Some((it.0.as_constant()?, it.1)))?;
            if slope > 0 {
                middle.first = symbols.max(middle.first, symbols.div(&(-rest + (slope - 1)), &slope.into()));
            } else {
                middle.last = symbols.min(middle.last, symbols.div(&rest, &(-slope).into()));
            }
            for node in &mut middle.body {
                let Node::Block(block) = node else { continue };
                for one in &mut block.statements {
                    match &clamp {
                        Some((own, free, _)) => {
                            one.rewrite(symbols, &|it| it, &|var| (var == *own).then(|| free.clone()))
                        }
                        None => know(one, &test),
                    }
                }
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

    /// A test of the counter without which something else stands in for a load, as zero does beyond a row.
    fn padding_in(&self, frame: &CountedLoop) -> Option<Poly> {
        let (symbols, all) = (&self.nest.symbols, || blocks(&frame.body).flat_map(|block| &block.statements));
        let tests = || all().filter(|one| !one.accesses().is_empty()).flat_map(|one| &one.predicate.tests);
        let is_chosen_by = |test: &Poly| {
            all().any(|one| matches!(&one.action, Action::Choose { when, .. } if when.tests.contains(test)))
        };
        let has_other_side = |test: &Poly| tests().any(|other| test.constant_sum(other).is_some_and(|sum| sum < 0));
        let moves = |test: &Poly| symbols.is_affine(test) && test.mentions(frame.counter);
        tests().find(|test| moves(test) && is_chosen_by(test) && !has_other_side(test)).cloned()
    }

    /// A clamp in an address that each iteration uses, with the side that it takes where a form is not negative.
    fn clamp_in(&self, frame: &CountedLoop) -> Option<(Var, Poly, Poly)> {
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
            let (slope, _) = test.linear_in(frame.counter).filter(|it| !symbols.loops(&it.1).contains(frame.var))?;
            slope.as_constant().filter(|&slope| slope != 0).map(|_| (var, Poly::ZERO, test))
        });
        let clamp = |&var: &Var| {
            let ([a, b], is_maximum) = symbols.clamp(var)?;
            let rank = |side: &Poly| slope(side).map(|slope| (slope.abs(), slope));
            let (free, other) = if rank(&a)? > rank(&b)? { (a, b) } else { (b, a) };
            let test = if is_maximum { &free - other } else { other - &free };
            test.linear_in(frame.counter)?.0.as_constant().filter(|&slope| slope != 0).map(|_| (var, free, test))
        };
        edge.or_else(|| parts.iter().find_map(clamp))
    }
}
