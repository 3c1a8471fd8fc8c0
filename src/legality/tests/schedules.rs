//! Random moves on random nests: whatever the checker accepts must leave the same memory once it is lowered.
//!
//! `NESTS=1000000 cargo test --release --lib schedules -- --nocapture` makes a long run, and `FIRST` moves its start.

use super::ragged::entry_bytes;
use super::random::Random;
use crate::legality::Checker;
use crate::lower;
use crate::model::interpret::{self, Outcome};
use crate::model::{Flag, LoopId, Node, Poly, Statement, Symbols, ValueId, pseudocode};
use crate::schedule::{self, random::MOVES};
use crate::solver::domain::Budget;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What takes a few seconds without optimisation.
const NESTS: u64 = 60;
const NESTS_WITH_TABLES: u64 = 120;
/// The further nests that may be drawn for moves that few nests allow, such as fusion.
const SPARE_NESTS: u64 = 2000;
const NESTS_WITH_FLAGS: u64 = 1200;
const SCHEDULES: usize = 3;
const INPUTS: usize = 3;
/// Nests that every run includes. In the first, two rows of a tile hold one vector, and differ in the form of its length.
/// In the second, a buffer carries a value from one iteration to another.
const RARE_SEEDS: [u64; 2] = [144_974, 1946];

/// Statements that load a few elements near one walk, and mostly store one there.
fn statements(random: &mut Random, mut known: Vec<ValueId>, stores: bool) -> Vec<ValueId> {
    let (walk, test) = (random.walk(), random.test_of_entry());
    // The test stands around all, or around the stores, or it chooses what they store.
    let place = test.as_ref().map(|_| random.rng.u8(..3));
    let outside = known.clone();
    random.sample.tests.extend(test.clone().filter(|_| place == Some(0)));
    for _ in 0..random.rng.u8(1..3) {
        let other = random.rng.bool().then(|| random.walk());
        known.push(random.element(other.as_ref().unwrap_or(&walk), other.is_some(), None));
    }
    let operands = random.rng.choose_multiple(known.iter().copied(), 3);
    let mut value = random.sample.compute(&operands);
    match test.zip(place) {
        Some((test, 1)) => random.sample.tests.push(test),
        Some((test, 2)) => value = random.sample.choose(test, value, known[0]),
        _ => {}
    }
    if random.has_exits && random.rng.bool() {
        let readable = known.iter().copied().filter(|_| random.rng.u8(..8) != 0).collect::<Vec<_>>();
        random.sample.exit(value, readable);
    }
    let flagged = random.rng.u8(..10) == 0;
    random.sample.flags.extend(flagged.then(|| Flag(known[0], true)));
    for _ in 0..u8::from(stores) + u8::from(stores && random.rng.u8(..6) == 0) {
        random.element(&walk, false, Some(value));
    }
    random.sample.flags.truncate(random.sample.flags.len() - usize::from(flagged));
    match random.sample.tests.pop().filter(|_| place == Some(0)) {
        Some(test) => {
            let other = random.sample.compute(&outside);
            [outside, vec![random.sample.choose(test, value, other)]].concat()
        }
        None => [known, vec![value]].concat(),
    }
}

/// A loop with statements and loops inside, which may carry a scalar. Returns its last value.
fn any_loop(random: &mut Random, levels: u64, known: &[ValueId]) -> Option<ValueId> {
    let start = random.rng.choice(known.iter().copied()).unwrap_or_else(|| random.sample.compute(&[]));
    let scalar = (random.rng.u8(..5) < 2 && levels == 1).then(|| random.sample.scalar(start));
    random.open();
    if levels == 1 {
        let old = scalar.map(|scalar| random.sample.read(scalar));
        let stores = scalar.is_none() || random.rng.u8(..4) == 0;
        let values = statements(random, [known, &Vec::from_iter(old)].concat(), stores);
        if let Some((scalar, old)) = scalar.zip(old) {
            let new = random.sample.compute(&[old, values[values.len() - 1]]);
            random.sample.write(scalar, new);
        }
    } else {
        for _ in 0..1 + u8::from(random.rng.u8(..4) == 0) {
            let (has_head, stores) = (random.rng.u8(..4) == 0 || random.has_flags, random.rng.u8(..3) == 0);
            let known = if has_head { statements(random, known.to_vec(), stores) } else { known.to_vec() };
            let flag = known.last().filter(|_| random.has_flags && levels == 2).map(|&it| Flag(it, true));
            random.sample.flags.extend(flag);
            let last = any_loop(random, levels - 1, &known);
            if let Some(last) = last {
                let (walk, value) =
                    (random.walk(), if random.rng.bool() { last } else { random.sample.compute(&[last]) });
                random.element(&walk, false, Some(value));
            }
            random.sample.flags.truncate(random.sample.flags.len() - usize::from(flag.is_some()));
        }
    }
    random.sample.close();
    scalar.map(|scalar| random.sample.read(scalar))
}

/// What the schedules that were tried came to.
#[derive(Default)]
struct Tally {
    /// By move: how many schedules were offered, and how many were accepted and wrote enough to tell.
    tried: BTreeMap<&'static str, u64>,
    accepted: BTreeMap<&'static str, u64>,
    runs: u64,
    exits: u64,
    /// Those of the accepted copies that run to a table's least or greatest entry, and that test entries one by one.
    padded: u64,
    masked: u64,
    /// Those that cut a loop into runs of flags.
    in_runs: u64,
    /// Those with an innermost loop that has lost the edges of its nest.
    interiors: u64,
}

impl Tally {
    /// Draws a nest, and runs those of its random schedules that have a wanted move.
    fn add(&mut self, seed: u64, mut random: Random, wanted: &[&str]) {
        any_loop(&mut random, 2 + u64::from(seed.is_multiple_of(3)) - u64::from(seed.is_multiple_of(10)), &[]);
        random.sample.finish();
        let inputs = [(); INPUTS].map(|()| random.long_values()).map(|values| random.with_entries(values));
        let (sample, rng, budget) = (&random.sample, &mut random.rng, Budget::default());
        let checker = LazyCell::new(|| Checker::new(&sample.nest, &budget));
        let mut expected = [const { None }; INPUTS];
        let schedules = (0..SCHEDULES).filter_map(|_| schedule::random::schedule(&sample.nest, rng));
        for (schedule, moves) in schedules.filter(|(_, moves)| moves.iter().any(|name| wanted.contains(name))) {
            let Ok(checker) = &*checker else { break };
            moves.iter().for_each(|&name| *self.tried.entry(name).or_insert(0) += 1);
            let Ok(verified) = checker.check(&schedule, &[], &[]) else { continue };
            let Some(program) = lower::program(&verified, &budget) else { continue };
            let mut has_run = false;
            for (values, expected) in inputs.iter().zip(&mut expected) {
                let agrees = catch_unwind(AssertUnwindSafe(|| {
                    let Some(values) = sample.behind(&program.guard, values) else { return true };
                    let expected = expected.get_or_insert_with(|| interpret::nest(sample, &values));
                    has_run |= expected.written.len() >= 16;
                    self.runs += 1;
                    self.exits += u64::from(expected.has_left);
                    agree(&interpret::program(sample, &program, &values), expected)
                        && !entry_bytes(sample, &values).any(|byte| expected.written.contains_key(&byte))
                }));
                let show =
                    || pseudocode::stages(&sample.nest, verified.schedule(), &program, &|id| format!("x{}", id.0));
                assert!(agrees.unwrap_or(false), "seed {seed}, moves {moves:?}, values {values:?}\n{}", show());
            }
            if has_run {
                let symbols = &sample.nest.symbols;
                let is_masked = |statement: &Statement| statement.tests().any(|test| symbols.has_entries(test));
                moves.iter().for_each(|&name| *self.accepted.entry(name).or_insert(0) += 1);
                self.masked += u64::from(program.nodes.iter().any(|node| node.has_statement(&is_masked)));
                let text = pseudocode::stages(&sample.nest, verified.schedule(), &program, &|_| String::new());
                self.in_runs += u64::from(text.contains("for each run"));
                self.interiors += u64::from(has_interior(&program.nodes, symbols));
                self.padded += u64::from(is_padded(&program.nodes, symbols));
            }
        }
    }
}

fn agree(copy: &Outcome, original: &Outcome) -> bool {
    (&copy.written, copy.has_left) == (&original.written, original.has_left)
        && copy.read.iter().all(|byte| original.read.contains(byte) || original.written.contains_key(byte))
}

/// Whether a loop has a statistic in a bound.
fn is_padded(nodes: &[Node], symbols: &Symbols) -> bool {
    nodes.iter().any(|node| match node {
        Node::Block(_) => false,
        Node::Loop(own) => symbols.has_statistics(&(&own.last - &own.first)) || is_padded(&own.body, symbols),
        Node::If { yes, no, .. } | Node::Census { yes, no, .. } => is_padded(yes, symbols) || is_padded(no, symbols),
    })
}

/// Whether a loop has no edge that moves with it, and stands beside one over the same counter that has.
fn has_interior(nodes: &[Node], symbols: &Symbols) -> bool {
    fn collect(nodes: &[Node], symbols: &Symbols, found: &mut Vec<(LoopId, bool)>) {
        for node in nodes {
            match node {
                Node::Block(_) => {}
                Node::Loop(own) => {
                    let is_edge = |var| symbols.edge_test(var).is_some() && symbols.var_loops(var).contains(own.var);
                    let has_edge = |it: &Statement| it.polys().iter().flat_map(|it| symbols.parts(it)).any(is_edge);
                    found.push((own.var, node.has_statement(&has_edge)));
                    collect(&own.body, symbols, found);
                }
                Node::If { yes, no, .. } | Node::Census { yes, no, .. } => {
                    [yes, no].into_iter().for_each(|side| collect(side, symbols, found))
                }
            }
        }
    }
    let mut loops = Vec::new();
    collect(nodes, symbols, &mut loops);
    loops.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

#[test]
fn accepted_schedules_leave_the_same_memory() {
    let (first, nests, mut tally) = (setting("FIRST", 0), setting("NESTS", NESTS), Tally::default());
    let rare = |accepted: &BTreeMap<&str, u64>| -> Vec<_> {
        MOVES.into_iter().filter(|name| accepted.get(name).is_none_or(|&count| count < nests / 500)).collect()
    };
    for (at, seed) in (0..).zip(RARE_SEEDS.into_iter().chain(first..first + nests + SPARE_NESTS)) {
        let wanted = if at < nests + RARE_SEEDS.len() as u64 { MOVES.to_vec() } else { rare(&tally.accepted) };
        if wanted.is_empty() {
            break;
        }
        tally.add(seed, Random { has_exits: seed % 5 == 0, ..Random::new(seed) }, &wanted);
    }
    let Tally { tried, accepted, runs, exits, .. } = tally;
    println!("{nests} nests, {runs} runs, {exits} to an exit\ntried {tried:?}\naccepted and run {accepted:?}");
    assert!(exits >= nests / 500, "too few runs met an exit");
    let rare = rare(&accepted);
    assert!(rare.is_empty(), "too few schedules with {rare:?} were accepted: {accepted:?}");
}

#[test]
fn accepted_schedules_with_flags_leave_the_same_memory() {
    let (first, nests, mut tally) = (setting("FIRST", 0), setting("NESTS", NESTS_WITH_FLAGS), Tally::default());
    for seed in first..first + nests {
        let random = if seed % 4 == 0 { Random::with_tables(seed) } else { Random::new(seed) };
        tally.add(seed, Random { has_flags: true, ..random }, &["interchange"]);
    }
    println!("{nests} nests, {} runs, {} copies in runs", tally.runs, tally.in_runs);
    assert!(tally.in_runs >= nests / 300, "too few copies were cut into runs");
}

#[test]
fn accepted_schedules_with_borders_leave_the_same_memory() {
    let (first, nests, mut tally) = (setting("FIRST", 0), setting("NESTS", NESTS_WITH_TABLES), Tally::default());
    for seed in first..first + nests {
        tally.add(seed, Random { has_borders: true, has_flags: seed % 4 == 0, ..Random::new(seed) }, &MOVES);
    }
    println!("{nests} nests, {} runs, {} copies with an interior", tally.runs, tally.interiors);
    assert!(tally.interiors >= nests / 100, "too few copies had their edges set apart");
}

#[test]
fn accepted_schedules_with_tables_leave_the_same_memory() {
    let (first, nests, mut tally) = (setting("FIRST", 0), setting("NESTS", NESTS_WITH_TABLES), Tally::default());
    (first..first + nests).for_each(|seed| tally.add(seed, Random::with_tables(seed), &MOVES));
    let Tally { tried, accepted, runs, padded, masked, .. } = tally;
    println!("{nests} nests, {runs} runs, {padded} padded, {masked} masked");
    println!("tried {tried:?}\naccepted and run {accepted:?}");
    assert!(padded >= nests / 30, "too few copies ran to the end of the longest row");
    assert!(masked >= nests / 10, "too few copies tested entries one by one");
}

impl Random {
    /// Loads an element near a walk, or stores one. Operands that are only read mostly lie in an array of their own.
    fn element(&mut self, walk: &Poly, is_operand: bool, stored: Option<ValueId>) -> ValueId {
        let mut index = walk.clone();
        for stride in &self.strides[..self.sample.loops().len().min(3)] {
            index = index + stride * [0, 0, 0, 0, 0, 0, 1, -1][self.rng.usize(..8)];
        }
        let (base, far) = (self.arrays[usize::from(!self.constant && is_operand)], self.constant && is_operand);
        // Statements at different depths mostly have an array each.
        let apart =
            if self.rng.u8(..4) == 0 { 0 } else { 1 << 12 } * (self.sample.loops().len() as i128 + 4 * i128::from(far));
        self.sample.element(base, index * 4 + if self.constant { apart } else { 0 }, stored)
    }
}
