//! Each claim must survive brute force. Each test also counts its useful cases, so that "maybe" cannot pass it.

use super::random::Random;
use super::{brute_force, rule_out};
use crate::model::{LoopSet, Poly, Reason, Symbol};
use crate::solver::Prover;
use crate::solver::domain::Budget;

/// The sets of parameter values at which each claim is tried.
pub const TRIES: usize = 8;

#[track_caller]
pub fn assert_enough<const N: usize>(counts: [(&str, usize, usize); N]) {
    assert!(counts.iter().all(|(_, count, least)| count >= least), "too few useful cases: {counts:?}");
}

#[test]
fn accesses_that_are_ruled_out_never_meet() {
    let (mut apart, mut meeting, mut by_pitch, mut by_overlap, mut caught) = (0, 0, 0, 0, 0);
    for seed in 0..1500 {
        let mut random = Random::new(seed);
        (0..2 + seed % 2).for_each(|_| random.open());
        let (walk, write) = (random.walk(), random.rng.bool());
        random.access(&walk, write);
        random.access(&walk, !write || seed % 5 == 0);
        let directions = random.directions();
        let guard = rule_out(&random.sample.nest, &directions);
        let checks = |reason| usize::from(guard.as_ref().is_some_and(|guard| guard.reasons().contains(&reason)));
        for _ in 0..if random.constant { 1 } else { TRIES } {
            let values = random.values();
            let events = brute_force::events(&random.sample, &values);
            let meet = brute_force::meet(&events, &directions);
            let passes = guard.as_ref().is_some_and(|guard| random.sample.passes(guard, &values));
            assert!(!(passes && meet), "seed {seed}: a conflict is missed at {values:?}");
            if random.constant {
                assert!(passes || meet, "seed {seed}: a conflict is invented");
                *(if meet { &mut meeting } else { &mut apart }) += 1;
            } else if passes && events.len() >= 8 {
                by_pitch += checks(Reason::RowPitch);
                by_overlap += checks(Reason::Overlap);
            } else {
                caught += usize::from(guard.is_some() && meet);
            }
        }
    }
    assert_enough([
        ("constant and apart", apart, 300),
        ("constant and meeting", meeting, 50),
        ("passed a pitch check", by_pitch, 1000),
        ("passed an overlap check", by_overlap, 600),
        ("stopped by the guard", caught, 200),
    ]);
}

#[test]
fn no_iteration_is_below_the_lowest_value() {
    let (mut reached, mut guessed, mut with_symbols, mut with_edges) = (0, 0, 0, 0);
    for seed in 0..2500 {
        let mut random = Random { has_borders: seed >= 1500, ..Random::new(seed) };
        (0..2 + seed % 2).for_each(|_| random.open());
        let form = random.form(1) + random.form(2);
        let keep = LoopSet::of(random.sample.loops().iter().copied().filter(|_| random.rng.u8(..5) == 0));
        let all_values = [(); TRIES].map(|()| random.values());
        let (sample, budget) = (&random.sample, Budget::default());
        let symbols = &sample.nest.symbols;
        let mut prover = Prover::new(symbols, &budget, &[]);
        let Some(lowest) = prover.lowest(&form, &sample.predicate().tests, keep) else { continue };
        assert!(symbols.loops(&lowest).without(keep).is_empty(), "seed {seed}: a counter is left");
        for values in all_values.iter().filter(|values| sample.satisfies(&prover.guesses, values)) {
            let gap = |at| sample.evaluate(&form, &at) - sample.evaluate(&lowest, &at);
            let Some(gap) = sample.iterations(sample.loops(), values).into_iter().map(gap).min() else { continue };
            assert!(gap >= 0, "seed {seed}: the form gets lower by {} at {values:?}", -gap);
            if gap == 0 && lowest != form {
                reached += 1;
                guessed += usize::from(!prover.guesses.is_empty());
                let is_operation = |own: &Symbol| matches!(own, Symbol::Min(..) | Symbol::Max(..) | Symbol::Div(..));
                with_symbols += usize::from(symbols.has(&form, is_operation));
                with_edges += usize::from(symbols.interior(&form) != form);
            }
        }
    }
    assert_enough([
        ("reached", reached, 4500),
        ("with guesses", guessed, 550),
        ("with min, max or div", with_symbols, 4000),
        ("with edges", with_edges, 1000),
    ]);
}

#[test]
fn what_is_proved_holds_wherever_the_facts_do() {
    let (mut proved, mut by_facts) = (0, 0);
    for seed in 0..3000 {
        let mut random = Random::new(seed);
        let mut facts = random.sizes.map(Poly::from).to_vec();
        facts.extend([random.form(0), random.form(1)]);
        // A claim close to a fact is the likeliest to be proved, rightly or not.
        let claim = if seed % 2 == 0 { random.form(2) } else { &facts[3] + random.form(0) };
        let budget = Budget::default();
        let holds = |facts| Prover::new(&random.sample.nest.symbols, &budget, facts).holds(&claim);
        if !holds(&facts) {
            continue;
        }
        let needs_facts = !holds(&facts[..2]);
        let mut all_values: Vec<_> = (0..100).map(|_| random.values()).collect();
        all_values.retain(|values| random.sample.satisfies(&facts, values));
        for values in &all_values {
            assert!(random.sample.evaluate(&claim, values) >= 0, "seed {seed}: the claim fails at {values:?}");
        }
        proved += usize::from(!all_values.is_empty());
        by_facts += usize::from(!all_values.is_empty() && needs_facts);
    }
    assert_enough([("proved", proved, 600), ("proved from random facts", by_facts, 250)]);
}
