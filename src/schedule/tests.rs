//! The tree that each move gives. Whether it is legal is the checker's concern.

use super::Tile;
use crate::model::sample::Sample;
use crate::model::{Band, Leaf, LoopId, LoopSet, Mode, Nest, Schedule, Tree};
use itertools::Itertools;

const OUTER: LoopId = LoopId::variable(0);
const INNER: LoopId = LoopId::variable(1);

/// `for i1 { for i2 { s = s + a[i2][i1] } }`, with `s` started in front of the inner loop and stored behind it.
fn column_sums() -> Nest {
    let mut sample = Sample::new();
    let (a, out, j) = (sample.pointer(), sample.pointer(), sample.open(0, 9));
    let zero = sample.compute(&[]);
    let (sum, i) = (sample.scalar(zero), sample.open(0, 9));
    let operands = [sample.read(sum), sample.element(a, i * 40 + &j * 4, None)];
    let new = sample.compute(&operands);
    sample.write(sum, new);
    sample.close();
    let total = sample.read(sum);
    sample.element(out, j * 4, Some(total));
    sample.finish();
    sample.nest
}

/// `for i1 { for i2 { a[i1][i2] = f() } }`
fn fill() -> Nest {
    let mut sample = Sample::new();
    let (a, i, j) = (sample.pointer(), sample.open(0, 9), sample.open(0, 9));
    let value = sample.compute(&[]);
    sample.element(a, i * 40 + j * 4, Some(value));
    sample.finish();
    sample.nest
}

fn is_deepest(leaf: &Leaf) -> bool {
    leaf.at.contains_key(&INNER)
}

/// A loop is its variable and `/step`, and a leaf the number of its group.
fn outline(nodes: &[Tree]) -> String {
    let one = |node: &Tree| match node {
        Tree::Leaf(leaf) => leaf.group.to_string(),
        Tree::Loop(band) => {
            let step = if band.step > 1 { format!("/{}", band.step) } else { String::new() };
            let mode = match band.mode {
                Mode::Serial | Mode::Scalar => "",
                Mode::Unrolled => "unroll ",
                Mode::Vector => "vector ",
            };
            format!("{mode}{}{step}({})", band.var.name(), outline(&band.body))
        }
        Tree::Buffer(buffer, body) => {
            format!("buffer[{}]({})", buffer.axes.iter().map(|axis| axis.name()).join(" "), outline(body))
        }
        Tree::Choice(choice) => format!("if({}) else({})", outline(&choice.yes), outline(&choice.no)),
    };
    nodes.iter().map(one).join(" ")
}

fn moved(nest: &Nest, var: LoopId, change: impl FnOnce(Band) -> Option<Vec<Tree>>) -> Schedule {
    Schedule::as_written(nest).apply(&is_deepest, var, change).unwrap()
}

#[test]
fn interchange_swaps_only_a_loop_that_is_the_whole_body() {
    assert_eq!(outline(&moved(&fill(), OUTER, |band| Some(band.interchange()?.into())).nodes), "t2(t1(0))");
    let written = Schedule::as_written(&column_sums());
    assert_eq!(outline(&written.nodes), "t1(0 t2(1) 2)");
    assert_eq!(written.apply(&is_deepest, OUTER, |band| Some(band.interchange()?.into())), None);
}

#[test]
fn hoist_gives_what_stands_beside_a_loop_loops_of_its_own() {
    let schedule = moved(&column_sums(), OUTER, |band| band.hoist(INNER, &is_deepest));
    assert_eq!(outline(&schedule.nodes), "t1(0) t2(t1(1)) t1(2)");
}

#[test]
fn fuse_undoes_distribute() {
    let nest = column_sums();
    let again = moved(&nest, OUTER, |band| {
        let [first, second] = band.distribute(1).map(Option::unwrap);
        assert_eq!([outline(&first.body), outline(&second.body)], ["0", "t2(1) 2"]);
        Some(first.fuse(second)?.into())
    });
    assert_eq!(again, Schedule::as_written(&nest));
}

#[test]
fn shift_skew_and_reverse_change_the_function_of_a_loop() {
    let nest = fill();
    let [i, j] = [0, 1].map(|id| crate::model::Poly::from(nest.symbols.counter(LoopId(id))));
    let function = |change: fn(Band) -> Band| {
        let schedule = moved(&nest, INNER, |band| Some(change(band).into()));
        assert_eq!(outline(&schedule.nodes), "t1(t2(0))");
        schedule.leaves()[0].leaf.at[&INNER].clone()
    };
    assert_eq!(function(|band| band.shift(&is_deepest, 3)), &j + 3);
    assert_eq!(function(|band| band.skew(OUTER, 2)), &j + i * 2);
    assert_eq!(function(Band::reverse), -j);
}

#[test]
fn a_scalar_whose_loop_is_distributed_needs_a_strip_for_its_buffer() {
    let nest = column_sums();
    let written = Schedule::as_written(&nest);
    assert_eq!(outline(&written.clone().buffer(&nest).ok().unwrap().nodes), "t1(buffer[](0 t2(1) 2))");
    let swapped = |schedule: Schedule| schedule.arrange(&is_deepest, &[INNER, OUTER]).unwrap().buffer(&nest);
    let [strips] = written.fresh().unwrap();
    assert_eq!(swapped(written).err().map(|missing| missing.strip_of), Some(LoopId(0)));
    let schedule = swapped(moved(&nest, OUTER, |band| Some(band.strip(strips, 4).into()))).ok().unwrap();
    assert_eq!(outline(&schedule.nodes), "t9/4(buffer[t9](t1(0) t2(t1(1)) t1(2)))");
}

#[test]
fn jam_unrolls_whole_strips_into_the_inner_loop() {
    let nest = fill();
    let [strips] = Schedule::as_written(&nest).fresh().unwrap();
    let schedule = moved(&nest, OUTER, |band| Some(band.jam(&nest, LoopSet::NONE, strips, 4)?.into()));
    assert_eq!(outline(&schedule.nodes), "t9/4(if(t2(unroll t1(0))) else(t1(t2(0))))");
}

#[test]
fn a_cut_register_tile_goes_a_vector_at_a_time_and_then_a_row_at_a_time() {
    let (nest, tile) = (fill(), Tile { rows: 2, vectors: 2, lanes: 4 });
    let vars = Schedule::as_written(&nest).fresh().unwrap();
    let schedule = moved(&nest, OUTER, |band| Some(band.tile_registers(&nest, LoopSet::NONE, vars, tile)?.into()));
    let (whole, edge) = ("unroll t1(unroll t11/4(vector t2(0)))", "if(unroll t1(vector t2(0))) else(t1(vector t2(0)))");
    assert_eq!(outline(&schedule.nodes), format!("t9/2(t10/8(if({whole}) else(t11/4({edge}))))"));
}
