//! The prover, the dependence test and the guard against brute force, where tests hold entries of tables.

use super::properties::{TRIES, assert_enough};
use super::random::Random;
use super::{Conditions, Oracle, brute_force, rule_out};
use crate::model::sample::{Sample, Values};
use crate::model::{LoopId, LoopSet, Poly, Scan, Symbol};
use crate::solver::Prover;
use crate::solver::domain::Budget;

/// Two or three open loops, and at times a test of an entry.
fn opened(seed: u64) -> Random {
    let mut random = Random::with_tables(seed);
    (0..2 + seed % 2).for_each(|_| random.open());
    let test = random.test_of_entry();
    random.sample.tests.extend(test);
    random
}

fn close_all(sample: &mut Sample) {
    (0..sample.loops().len()).for_each(|_| sample.close());
}

fn inputs(random: &mut Random) -> [Values; TRIES] {
    [(); TRIES].map(|()| random.values()).map(|values| random.with_entries(values))
}

#[test]
fn accesses_that_are_ruled_out_never_meet() {
    let (mut apart, mut caught) = (0, 0);
    for seed in 0..600 {
        let mut random = opened(seed);
        let (walk, write) = (random.walk(), random.rng.bool());
        random.access(&walk, write);
        if random.rng.bool() {
            random.sample.tests = Vec::from_iter(random.test_of_entry());
        }
        // As in a knapsack, which reads `best[money - cost[item]]`.
        let other = random.entry(30).map_or(walk.clone(), |entry| walk - entry);
        random.access(&other, !write || seed % 5 == 0);
        let directions = random.directions();
        close_all(&mut random.sample);
        let Some(guard) = rule_out(&random.sample.nest, &directions) else { continue };
        for values in inputs(&mut random).iter().filter(|_| !random.sample.nest.tables.is_empty()) {
            let events = brute_force::events(&random.sample, values);
            let (meet, passes) = (brute_force::meet(&events, &directions), random.sample.passes(&guard, values));
            assert!(!(passes && meet), "seed {seed}: a conflict is missed at {values:?}");
            apart += usize::from(passes && events.len() >= 8);
            caught += usize::from(meet);
        }
    }
    assert_enough([("apart", apart, 600), ("stopped by the guard", caught, 200)]);
}

#[test]
fn no_iteration_is_below_the_lowest_value() {
    let (mut by_statistics, mut by_entries) = (0, 0);
    for seed in 0..1000 {
        let mut random = opened(seed);
        let form = random.form(1) + random.entry(60).unwrap_or(Poly::ZERO) * random.form(0);
        let keep = LoopSet::of(random.sample.loops().iter().copied().filter(|_| random.rng.u8(..4) == 0));
        let all_values = inputs(&mut random);
        let (sample, budget) = (&random.sample, Budget::default());
        let (nest, tests) = (&sample.nest, sample.predicate().tests);
        let mut prover = Prover::new(&nest.symbols, &budget, &[]);
        prover.tables = &nest.tables;
        let Some(lowest) = prover.lowest(&form, &tests, keep) else { continue };
        assert!(nest.symbols.loops(&lowest).without(keep).is_empty(), "seed {seed}: a counter is left");
        for mut values in all_values {
            let mut iterations = sample.iterations(sample.loops(), &values);
            iterations.retain(|at| sample.satisfies(&tests, at));
            for &entry in nest.tables.iter().filter(|_| !iterations.is_empty()) {
                let (counter, own) = (nest.loop_of_entry(entry), nest.at(nest.loop_of_entry(entry)));
                let scan = Scan { counter, first: own.first.clone(), last: own.last.clone() };
                sample.add_statistics(entry, &scan, &mut values);
            }
            iterations.iter_mut().for_each(|at| at.extend(&values));
            iterations.retain(|at| sample.satisfies(&prover.guesses, at));
            let gap = iterations.iter().map(|at| sample.evaluate(&form, at) - sample.evaluate(&lowest, at)).min();
            assert!(gap.is_none_or(|gap| gap >= 0), "seed {seed}: the form gets lower at {values:?}");
            by_statistics += usize::from(gap == Some(0) && nest.symbols.has_statistics(&lowest));
            by_entries += usize::from(gap == Some(0) && !nest.symbols.loads(&lowest).is_empty());
        }
    }
    assert_enough([("reached with statistics", by_statistics, 1000), ("reached with entries", by_entries, 500)]);
}

/// Runs a perfect nest whose loops start with their loads of entries. Copies those that it gets to into `loaded`, and
/// returns whether no bounds check failed.
fn runs_through(sample: &Sample, loops: &[LoopId], values: &Values, loaded: &mut Values) -> bool {
    let nest = &sample.nest;
    let Some((&id, inner)) = loops.split_first() else {
        let mut reached = nest.assumptions.iter().filter(|check| sample.satisfies(&check.predicate.tests, values));
        return reached.all(|check| sample.evaluate(&check.condition, values) >= 0);
    };
    sample.iterations(&[id], values).iter().all(|at| {
        let entries = nest.tables.iter().filter(|&&entry| nest.loop_of_entry(entry) == id);
        loaded.extend(entries.map(|&entry| sample.cell(entry, at)).map(|cell| (cell, at[&cell])));
        runs_through(sample, inner, at, loaded)
    })
}

#[test]
fn guards_find_each_failing_check_and_load_no_entry_behind_it() {
    let (mut passed, mut caught, mut cut_short) = (0, 0, 0);
    for seed in 0..1000 {
        let mut random = opened(seed);
        let (index, loops) = (random.walk(), random.sample.loops().to_vec());
        let length = Poly::from(random.pitch) * random.rng.i128(1..8) + random.rng.i128(0..30);
        random.sample.check(index.clone());
        random.sample.check(length - index);
        close_all(&mut random.sample);
        let (parameters, budget) = ([(); TRIES].map(|()| random.values()), Budget::default());
        let all_values = parameters.map(|values| random.with_entries(values));
        let (sample, nest) = (&random.sample, &random.sample.nest);
        let conditions = Conditions::of(nest, &budget).and_then(|conditions| Oracle::new(nest, conditions));
        let guard = conditions.ok().and_then(|it| it.into_conditions()?.into_guard(nest, Vec::new(), Vec::new()).ok());
        let Some(guard) = guard.filter(|_| !nest.tables.is_empty()) else { continue };
        for values in all_values {
            let mut loaded = values.clone();
            loaded.retain(|&var, _| !matches!(*nest.symbols.get(var), Symbol::Loaded { .. }));
            let is_safe = runs_through(sample, &loops, &values, &mut loaded);
            let passes = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| sample.passes(&guard, &loaded)));
            let passes = passes.unwrap_or_else(|_| panic!("seed {seed}: the guard loads too much at {loaded:?}"));
            assert!(is_safe || !passes, "seed {seed}: a failing check is missed at {values:?}");
            passed += usize::from(passes);
            caught += usize::from(!is_safe);
            cut_short += usize::from(loaded.len() < values.len());
        }
    }
    assert_enough([("passed", passed, 1800), ("caught", caught, 1500), ("with entries to spare", cut_short, 1000)]);
}
