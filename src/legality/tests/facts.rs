//! One fact a test.

use super::{allow, rule_out};
use crate::model::sample::{Sample, Values};
use crate::model::{Guard, Leaf, LoopId, LoopSet, Poly, Reason, Schedule, Tree};
use crate::solver::Prover;
use crate::solver::domain::Budget;
use std::cmp::Ordering::Equal;

const OUTER: LoopId = LoopId::variable(0);
const INNER: LoopId = LoopId::variable(1);

fn is_deepest(leaf: &Leaf) -> bool {
    leaf.at.contains_key(&INNER)
}

fn allow_swap(sample: &Sample) -> Option<Guard> {
    allow(&sample.nest, Schedule::as_written(&sample.nest).arrange(&is_deepest, &[INNER, OUTER]).unwrap())
}

/// `for j { for i { a[i][j] = a[i + down][j + right] } }`
fn stencil(down: i128, right: i128) -> Sample {
    let mut sample = Sample::new();
    let (a, j, i) = (sample.pointer(), sample.open(1, 8), sample.open(1, 8));
    sample.load(a, (&i + down) * 10 + &j + right, 1);
    sample.store(a, i * 10 + j, 1);
    sample
}

#[test]
fn a_diagonal_dependence_allows_the_swap_without_checks() {
    assert_eq!(allow_swap(&stencil(-1, -1)).unwrap().reasons(), []);
}

#[test]
fn an_antidiagonal_dependence_forbids_the_swap() {
    assert!(allow_swap(&stencil(1, -1)).is_none());
}

#[test]
fn a_run_time_pitch_must_be_as_long_as_a_row() {
    let mut sample = Sample::new();
    let (a, pitch, j, i) = (sample.pointer(), sample.parameter(), sample.open(0, 9), sample.open(0, 9));
    sample.store(a, (i * pitch + j) * 4, 4);
    let guard = allow_swap(&sample).unwrap();
    assert_eq!([9, 10].map(|value| sample.passes(&guard, &Values::from_iter([(pitch, value)]))), [false, true]);
}

#[test]
fn two_pointers_need_an_overlap_check_unless_they_are_distinct() {
    let mut sample = Sample::new();
    let (a, b, j, i) = (sample.pointer(), sample.pointer(), sample.open(0, 9), sample.open(0, 9));
    sample.load(a, &i * 10 + &j, 1);
    sample.store(b, i * 10 + j, 1);
    assert_eq!(allow_swap(&sample).unwrap().reasons(), [Reason::Overlap]);
    sample.nest.distinct.insert((a, b));
    assert_eq!(allow_swap(&sample).unwrap().reasons(), []);
}

#[test]
fn one_shared_byte_is_a_conflict() {
    let is_apart = |width| {
        let mut sample = Sample::new();
        let (a, i) = (sample.pointer(), sample.open(0, 9));
        sample.load(a, &i * 8, width);
        sample.store(a, i * 8 + 4, 4);
        rule_out(&sample.nest, &[(LoopId(0), Equal)]).is_some()
    };
    assert_eq!([4, 5].map(is_apart), [true, false]);
}

#[test]
fn a_stride_of_unknown_sign_is_guessed_to_be_positive() {
    let (mut sample, budget) = (Sample::new(), Budget::default());
    let (stride, i) = (sample.parameter(), sample.open(2, 9));
    let mut prover = Prover::new(&sample.nest.symbols, &budget, &[]);
    assert_eq!(prover.lowest(&(i * stride), &sample.predicate().tests, LoopSet::NONE), Some(Poly::from(stride) * 2));
    assert_eq!(prover.guesses, [stride.into()]);
}

#[test]
fn a_skew_lets_an_antidiagonal_dependence_be_swapped() {
    let sample = stencil(1, -1);
    let skewed = Schedule::as_written(&sample.nest).apply(&is_deepest, INNER, |band| Some(band.skew(OUTER, 1).into()));
    assert!(allow(&sample.nest, skewed.unwrap().arrange(&is_deepest, &[INNER, OUTER]).unwrap()).is_some());
}

#[test]
fn a_store_to_the_diagonal_may_leave_the_loop_that_reads_its_column() {
    let mut sample = Sample::new();
    let (a, x, y) = (sample.pointer(), sample.open(0, 99), sample.open(0, 99));
    sample.load(a, (y * 100 + &x) * 4, 4);
    sample.close();
    sample.store(a, x * 404, 4);
    assert!(allow_swap(&sample).is_some());
}

#[test]
fn fused_loops_need_a_shift_to_keep_a_value_ahead_of_its_use() {
    let mut sample = Sample::new();
    let (a, _, i) = (sample.pointer(), sample.open(0, 0), sample.open(0, 9));
    sample.store(a, i * 4, 4);
    sample.close();
    let j = sample.open(0, 8);
    sample.load(a, j * 4 + 4, 4);
    let fused = |lag| {
        let fuse = |mut outer: crate::model::Band| {
            let [Tree::Loop(first), Tree::Loop(second)] = <[Tree; 2]>::try_from(outer.body.clone()).ok()? else {
                return None;
            };
            outer.body = first.fuse(second.shift(&|_| true, lag))?.into();
            Some(outer.into())
        };
        allow(&sample.nest, Schedule::as_written(&sample.nest).apply(&is_deepest, OUTER, fuse).unwrap()).is_some()
    };
    assert_eq!([0, 1].map(fused), [false, true]);
}

#[test]
fn a_schedule_that_drops_or_repeats_a_store_is_refused() {
    let sample = stencil(0, 0);
    let once = Schedule::as_written(&sample.nest);
    let times = |count: usize| Schedule { nodes: vec![once.nodes[0].clone(); count], ..once.clone() };
    assert_eq!([0, 1, 2].map(|count| allow(&sample.nest, times(count)).is_some()), [false, true, false]);
}
