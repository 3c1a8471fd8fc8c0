//! Random moves on random nests: whatever the checker accepts must leave the same memory once it is lowered.
//!
//! `NESTS=1000000 cargo test --release --lib schedules -- --nocapture` makes a long run, and `FIRST` moves its start.

use super::random::Random;
use crate::legality::Checker;
use crate::lower;
use crate::model::{Flag, Poly, ValueId, interpret, pseudocode};
use crate::schedule::{self, random::MOVES};
use crate::solver::domain::Budget;
use std::cell::LazyCell;
use std::collections::BTreeMap;

/// What takes a few seconds without optimisation.
const NESTS: u64 = 60;
/// The further nests that may be drawn for moves that few nests allow, such as fusion.
const SPARE_NESTS: u64 = 2000;
const SCHEDULES: usize = 3;
const INPUTS: usize = 3;
/// Nests that every run includes. In the first, two rows of a tile hold one vector, and differ in the form of its length.
/// In the second, a buffer carries a value from one iteration to another.
const RARE_SEEDS: [u64; 2] = [144_974, 1946];

/// Statements that load a few elements near one walk, and mostly store one there.
fn statements(random: &mut Random, mut known: Vec<ValueId>, stores: bool) -> Vec<ValueId> {
    let walk = random.walk();
    for _ in 0..random.rng.u8(1..3) {
        let other = random.rng.bool().then(|| random.walk());
        known.push(random.element(other.as_ref().unwrap_or(&walk), other.is_some(), None));
    }
    let operands = random.rng.choose_multiple(known.iter().copied(), 3);
    let value = random.sample.compute(&operands);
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
    [known, vec![value]].concat()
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
            let (has_head, stores) = (random.rng.u8(..4) == 0, random.rng.u8(..3) == 0);
            let known = if has_head { statements(random, known.to_vec(), stores) } else { known.to_vec() };
            if let Some(last) = any_loop(random, levels - 1, &known) {
                let (walk, value) =
                    (random.walk(), if random.rng.bool() { last } else { random.sample.compute(&[last]) });
                random.element(&walk, false, Some(value));
            }
        }
    }
    random.sample.close();
    scalar.map(|scalar| random.sample.read(scalar))
}

#[test]
fn accepted_schedules_leave_the_same_memory() {
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let (first, nests) = (setting("FIRST", 0), setting("NESTS", NESTS));
    let (mut tried, mut accepted, mut runs, mut exits) = (BTreeMap::new(), BTreeMap::new(), 0, 0);
    let rare = |accepted: &BTreeMap<&str, u64>| -> Vec<_> {
        MOVES.into_iter().filter(|name| accepted.get(name).is_none_or(|&count| count < nests / 500)).collect()
    };
    for (at, seed) in (0..).zip(RARE_SEEDS.into_iter().chain(first..first + nests + SPARE_NESTS)) {
        let wanted = if at < nests + RARE_SEEDS.len() as u64 { MOVES.to_vec() } else { rare(&accepted) };
        if wanted.is_empty() {
            break;
        }
        let mut random = Random::new(seed);
        random.has_exits = seed % 5 == 0;
        any_loop(&mut random, 2 + u64::from(seed % 3 == 0) - u64::from(seed % 10 == 0), &[]);
        random.sample.finish();
        let inputs = [(); INPUTS].map(|()| random.long_values());
        let (sample, rng, budget) = (&random.sample, &mut random.rng, Budget::default());
        let checker = LazyCell::new(|| Checker::new(&sample.nest, &budget));
        let mut expected = [const { None }; INPUTS];
        let schedules = (0..SCHEDULES).filter_map(|_| schedule::random::schedule(&sample.nest, rng));
        for (schedule, moves) in schedules.filter(|(_, moves)| moves.iter().any(|name| wanted.contains(name))) {
            let Ok(checker) = &*checker else { break };
            moves.iter().for_each(|&name| *tried.entry(name).or_insert(0) += 1);
            let Ok(verified) = checker.check(&schedule, &[], &[]) else { continue };
            let Some(program) = lower::program(&verified, &budget) else { continue };
            let mut has_run = false;
            for (values, expected) in
                inputs.iter().zip(&mut expected).filter(|(values, _)| sample.passes(&program.guard, values))
            {
                let show =
                    || pseudocode::stages(&sample.nest, verified.schedule(), &program, &|id| format!("x{}", id.0));
                let expected = expected.get_or_insert_with(|| interpret::nest(sample, values));
                let run = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                    interpret::program(sample, &program, values)
                }));
                let agrees = run.is_ok_and(|run| {
                    (&run.written, run.has_left) == (&expected.written, expected.has_left)
                        && run
                            .read
                            .iter()
                            .all(|byte| expected.read.contains(byte) || expected.written.contains_key(byte))
                });
                assert!(agrees, "seed {seed}, moves {moves:?}, values {values:?}\n{}", show());
                has_run |= expected.written.len() >= 16;
                runs += 1;
                exits += u64::from(expected.has_left);
            }
            moves.iter().filter(|_| has_run).for_each(|&name| *accepted.entry(name).or_insert(0u64) += 1);
        }
    }
    println!("{nests} nests, {runs} runs, {exits} to an exit\ntried {tried:?}\naccepted and run {accepted:?}");
    assert!(exits >= nests / 500, "too few runs met an exit");
    let rare = rare(&accepted);
    assert!(rare.is_empty(), "too few schedules with {rare:?} were accepted: {accepted:?}");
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
