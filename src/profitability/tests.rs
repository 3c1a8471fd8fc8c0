//! What the search picks for plain nests, on a machine with 16 vectors of 32 bytes.

use super::{Candidate, Operation, Search, Sizes, Subject, Target, Vectors};
use crate::legality::Checker;
use crate::model::sample::Sample;
use crate::model::{Action, LoopId, Nest, Poly, Reason, Refusal};
use crate::options::Options;
use crate::schedule::Summary;
use crate::solver::domain::Budget;

/// The copies that a nest gets, each with what has been done to it.
fn copies(nest: &Nest, has_pool: bool) -> Result<Vec<(Candidate, Summary)>, Refusal> {
    let mut target =
        Target::new(0, 0, 0, Vectors { bytes: 32, registers: 16, fuses: true, masks: true, shuffles: true });
    let float =
        Operation { latency: 4.0, interval: 0.5, vector_interval: Some(0.5), is_float: true, ..Operation::SIMPLE };
    let computed = nest.statements().filter(|statement| matches!(statement.action, Action::Compute(..)));
    target.operations = computed.map(|statement| (statement.source, float)).collect();
    target.has_pool = has_pool;
    let (options, budget) = (Options::default(), Budget::default());
    let checker = Checker::new(nest, &budget)?;
    let accept = |candidate: &Candidate| {
        let verified = checker.check(&candidate.schedule, &[], &candidate.strides)?;
        Ok(Summary::of(nest, verified.schedule()))
    };
    let sizes = Sizes::of(nest, &budget);
    Search::new(Subject { nest, target: &target, options: &options, sizes: &sizes })?
        .run(&accept, &|| budget.is_spent())
}

/// Updates each element of an `n` by `n` matrix, by rows or by columns.
fn walk(by_columns: bool) -> Nest {
    let mut sample = Sample::new();
    let (a, n) = (sample.pointer(), Poly::from(sample.parameter()));
    let (outer, inner) = (sample.open(0, &n - 1), sample.open(0, &n - 1));
    let offset = if by_columns { inner * &n + outer } else { outer * &n + inner } * 4;
    let old = sample.element(a, offset.clone(), None);
    let new = sample.compute(&[old]);
    sample.element(a, offset, Some(new));
    sample.finish();
    sample.nest
}

/// `for i { for k { for j { c[i][j] += a[i][k] * b[k][j] } } }`, which already walks memory in order.
fn product() -> Nest {
    let mut sample = Sample::new();
    let ([a, b, c], n) = ([(); 3].map(|()| sample.pointer()), Poly::from(sample.parameter()));
    let [i, k, j] = [(); 3].map(|()| sample.open(0, &n - 1));
    let at = |row: &Poly, column: &Poly| (row * &n + column) * 4;
    let operands = [(a, &i, &k), (b, &k, &j), (c, &i, &j)].map(|(base, x, y)| sample.element(base, at(x, y), None));
    let sum = sample.compute(&operands);
    sample.element(c, at(&i, &j), Some(sum));
    sample.finish();
    sample.nest
}

#[test]
fn a_column_walk_is_swapped_from_some_size_on() {
    let nest = walk(true);
    let (candidate, summary) = &copies(&nest, true).unwrap()[0];
    assert_eq!(summary.orders, [(vec![LoopId(0), LoopId(1)], vec![LoopId(1), LoopId(0)])]);
    assert!(
        candidate.worth.gain > 1.0 && candidate.tests(&nest).unwrap().iter().any(|test| test.reason == Reason::Size)
    );
}

#[test]
fn a_row_walk_is_left() {
    assert_eq!(copies(&walk(false), true).err(), Some(Refusal::NotProfitable));
}

#[test]
fn a_product_gets_a_register_tile_and_a_copy_that_needs_no_heap() {
    let found = copies(&product(), true).unwrap();
    let (first, summary) = &found[0];
    assert!(first.is_arithmetic && ["vectorize", "unroll", "pack"].iter().all(|name| summary.has(name)), "{summary:?}");
    assert!(!found[found.len() - 1].0.packs);
}

#[test]
fn without_a_heap_nothing_is_packed() {
    assert!(
        copies(&product(), false).unwrap().iter().all(|(candidate, summary)| !candidate.packs && !summary.has("pack"))
    );
}
