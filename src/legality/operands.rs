//! The guard may read a nest's operands ahead of it, if it reads just the elements that the nest does and the nest
//! changes none of them. A factor that is tested for zero may change once the nest has loaded it for the last time.

use super::{Oracle, Relation, domain, sites};
use crate::model::{Access, LoopId, LoopSet, Nest, Operands, Poly, Reason, Refusal, Scan, Statement, Survey};
use itertools::{Itertools, iproduct};

/// Fails if the guard could not. Behind all its other checks, the original is known to run to its end.
pub fn surveys(nest: &Nest, operands: &Operands, oracle: &mut Oracle) -> Result<Vec<Survey>, Refusal> {
    let mut surveys: Vec<Survey> = Vec::new();
    let all = nest.groups.iter().flat_map(|group| group.statements.iter().map(move |one| (group, one))).collect_vec();
    let places = operands.values.iter().filter_map(|&value| all.iter().position(|(_, one)| one.value == value));
    for place in places {
        let (group, load) = all[place];
        for (at, &(other_group, other)) in all.iter().enumerate().filter(|(_, (_, other))| other.is_visible()) {
            let relations = match nest.nonzero_factors() {
                [] => vec![Relation::default()],
                _ => Relation::as_written(&nest.symbols, [other_group, group], at.cmp(&place)),
            };
            for (write, read, relation) in iproduct!(sites(other), sites(load).collect_vec(), &relations) {
                if !oracle.rule_out(write, read, relation) {
                    return Err(Refusal::Dependence { first: write.access.source, second: load.source });
                }
            }
        }
        let access = load.accesses()[0].clone();
        let loops = loops_over(nest, load, &access, oracle).ok_or(Refusal::UnsafeLoad(load.source))?;
        match surveys.iter_mut().find(|survey| survey.loops == loops) {
            Some(survey) => survey.loads.push(access),
            None => surveys.push(Survey { loops, loads: vec![access] }),
        }
    }
    Ok(surveys)
}

/// The loops that choose a load's element, with the one along memory innermost.
fn loops_over(nest: &Nest, load: &Statement, access: &Access, oracle: &mut Oracle) -> Option<Vec<Scan>> {
    let (symbols, all) = (&nest.symbols, &load.predicate.tests);
    let is_plain = |test: &Poly| symbols.is_affine(test) && symbols.loads(test).iter().all(|&it| !symbols.varies(it));
    all.iter().all(is_plain).then_some(())?;
    let moving = symbols.loops(&access.address.sum());
    let is_along = |id: &LoopId| {
        let slope = access.address.offset.linear_in(symbols.counter(*id)).and_then(|(slope, _)| slope.as_constant());
        slope.is_some_and(|slope| slope != 0)
    };
    let order = moving.iter().sorted_by_key(is_along).collect_vec();
    let tests = domain::project_exactly(symbols, all, domain::counters(symbols, all).without(moving))?;
    for test in tests.iter().filter(|test| symbols.loops(test).is_empty()) {
        oracle.conditions.require(test.clone(), Reason::TripCounts);
    }
    let scan = |(at, &counter): (usize, &LoopId)| {
        let own = domain::project(symbols, &tests, LoopSet::of(order[at + 1..].iter().copied()));
        let (first, last) = domain::range(symbols, &own, counter, &[], oracle.conditions.prover.budget)?;
        Some(Scan { counter, first, last })
    };
    order.iter().enumerate().map(scan).collect()
}
