//! Triangular products whose results get their first value at the diagonal, and their terms from there on.
//!
//! What sets that value may be written behind the product, as in `for k { b[..k] += b[k] * a[k][..k]; b[k] *= a[k][k] }`,
//! and has to move ahead of it. If it overwrites an operand, it runs for each block of that as soon as it is packed.

use super::positions::{counters_for, near_counters};
use super::recipes::ScheduleBuilder;
use crate::model::{Access, Address, Leaf, LoopId, Poly, Schedule, Statement, Tree, visit_leaves};
use crate::solver::domain::slope;
use itertools::Itertools;

/// The statements beside a product that overwrites an operand, in loops of their own.
pub struct Starts {
    /// Those that run once for a block of terms, and those that run for each block of the operand.
    pub of_terms: Vec<Tree>,
    pub of_operands: Vec<Tree>,
}

impl ScheduleBuilder<'_> {
    /// Whether a result's terms start at the diagonal, and it is an operand too or is written behind the group.
    pub fn starts_at_diagonal(&self, terms: LoopId) -> bool {
        let (nest, symbols) = (self.nest, &self.nest.symbols);
        let is_tied = |test: &Poly| symbols.loops(test).len() == 2 && slope(test, symbols.counter(terms)) > 0;
        let later = nest.groups[self.group + 1..].iter().filter(|group| group.loops.contains(&terms));
        let mut accesses = later.flat_map(|group| &group.statements).flat_map(Statement::accesses);
        self.loops().len() == 3
            && nest.groups[self.group].predicate().tests.iter().any(is_tied)
            && (self.overwritten(terms).is_some() || accesses.any(|access| access.write && self.is_of_results(access)))
    }

    fn is_of_results(&self, access: &Access) -> bool {
        self.statements().flat_map(Statement::accesses).any(|own| own.write && own.address.base == access.address.base)
    }

    /// An operand in the array of the results, with the loop that it follows besides the terms.
    pub fn overwritten(&self, terms: LoopId) -> Option<(&Address, LoopId)> {
        let around = self.nest.groups[..=self.group].iter().filter(|group| self.loops().starts_with(&group.loops));
        let accesses = around.flat_map(|group| &group.statements).flat_map(Statement::accesses);
        accesses.filter(|access| !access.write && self.is_of_results(access)).find_map(|access| {
            let loops = self.nest.symbols.loops(&access.address.sum());
            let other = loops.iter().filter(|&id| id != terms).exactly_one().ok()?;
            loops.contains(terms).then_some((&access.address, other))
        })
    }

    /// Puts each leaf into the strips over the terms and over the operand's other loop in which the product reads what
    /// the leaf writes. One that writes nothing goes with the next that does.
    pub fn starts(&self, mut nodes: Vec<Tree>, terms: LoopId, strips: [LoopId; 2]) -> Option<Starts> {
        let (nest, symbols, (operand, other)) = (self.nest, &self.nest.symbols, self.overwritten(terms)?);
        let place = |group: usize| {
            let mut later = nest.groups.iter().enumerate().skip(group).filter(|&(at, _)| at != self.group);
            let (writer, written) = later.find_map(|(_, group)| {
                Some((group, group.statements.iter().flat_map(Statement::accesses).find(|access| access.write)?))
            })?;
            let values = near_counters(symbols, &writer.loops).collect_vec();
            counters_for(symbols, operand, [terms, other], &values, &|address| *address == written.address)
        };
        let mut is_placed = true;
        visit_leaves(&mut nodes, |leaf| {
            let loops = &nest.groups[leaf.group].loops;
            let is_own = |(_, function): &(LoopId, Poly)| symbols.loops(function).iter().all(|id| loops.contains(&id));
            leaf.at.extend(strips.into_iter().zip(place(leaf.group).into_iter().flatten()).filter(is_own));
            is_placed &= leaf.at.contains_key(&strips[0]) && loops.len() < self.loops().len();
        });
        let only = |follows: bool| {
            let keeps = |leaf: &Leaf| leaf.at.contains_key(&strips[1]) == follows;
            Schedule { nodes: nodes.clone(), homes: Vec::new() }.only(&keeps).nodes
        };
        is_placed.then(|| Starts { of_terms: only(false), of_operands: only(true) })
    }
}
