//! The bounds and the storage that a schedule comes to.

use crate::legality::Checker;
use crate::model::sample::Sample;
use crate::model::{CountedLoop, Leaf, LoopId, Nest, Node, Poly, Program, Schedule, Storage};
use crate::solver::domain::Budget;

const OUTER: LoopId = LoopId::variable(0);
const INNER: LoopId = LoopId::variable(1);

fn is_deepest(leaf: &Leaf) -> bool {
    leaf.at.contains_key(&INNER)
}

fn lowered(nest: &Nest, schedule: Schedule) -> Program {
    let (budget, schedule) = (Budget::default(), schedule.buffer(nest).ok().unwrap());
    let verified = Checker::new(nest, &budget).unwrap().check(&schedule, &[], &[]).unwrap();
    super::program(&verified, &budget).unwrap()
}

fn only_loop(nodes: &[Node]) -> &CountedLoop {
    let [Node::Loop(only)] = nodes else { panic!("not one loop: {nodes:?}") };
    only
}

/// `for j in 0..=9 { for i in 0..=j { a[i][j] = f() } }`
fn triangle() -> Nest {
    let mut sample = Sample::new();
    let (a, j) = (sample.pointer(), sample.open(0, 9));
    let (i, value) = (sample.open(0, j.clone()), sample.compute(&[]));
    sample.element(a, i * 40 + j * 4, Some(value));
    sample.finish();
    sample.nest
}

#[test]
fn a_swapped_triangle_gets_exact_bounds_and_no_test() {
    let nest = triangle();
    let program = lowered(&nest, Schedule::as_written(&nest).arrange(&is_deepest, &[INNER, OUTER]).unwrap());
    let outer = only_loop(&program.nodes);
    let inner = only_loop(&outer.body);
    assert_eq!([&outer.first, &outer.last], [&0.into(), &9.into()]);
    assert_eq!([&inner.first, &inner.last], [&Poly::from(outer.counter), &9.into()]);
    let [Node::Block(block)] = &inner.body[..] else { panic!("not one block: {:?}", inner.body) };
    assert!(inner.parallel && block.statements.iter().all(|statement| statement.predicate.is_always()));
}

#[test]
fn a_scalar_is_a_register_as_written_and_has_a_slot_for_each_column_of_a_strip() {
    let mut sample = Sample::new();
    let (a, j) = (sample.pointer(), sample.open(0, 99));
    let zero = sample.compute(&[]);
    let (sum, i) = (sample.scalar(zero), sample.open(0, 99));
    let old = sample.read(sum);
    let new = sample.compute(&[old]);
    sample.write(sum, new);
    sample.element(a, i * 400 + j * 4, Some(new));
    sample.finish();
    let (nest, written) = (&sample.nest, Schedule::as_written(&sample.nest));

    let program = lowered(nest, written.clone());
    assert_eq!((program.storage, program.scratch_bytes), (vec![Storage::Register], 0));

    let [strips] = written.fresh().unwrap();
    let stripped = written.apply(&is_deepest, OUTER, |band| Some(band.strip(strips, 32).into())).unwrap();
    let program = lowered(nest, stripped.arrange(&is_deepest, &[INNER, OUTER]).unwrap());
    assert_eq!(only_loop(&program.nodes).step, 32);
    assert_eq!((program.storage, program.scratch_bytes), (vec![Storage::Scratch(0)], 32 * 4));
}
