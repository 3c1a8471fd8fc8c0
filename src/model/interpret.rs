//! Runs a nest, and the program that it was lowered to, on small arrays and without LLVM.
//!
//! An operation mixes its operands into a number that no other operation or order gives. So two runs agree only if each
//! value was computed from the same values.

use super::sample::{Sample, Values};
use super::{Action, Block, CountedLoop, LoopId, Node, Place, Predicate, Program, Quorum, Statement, Storage, ValueId};
use itertools::Itertools;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::hash::BuildHasher;

/// Where a program's scratch memory lies: below all arrays.
const SCRATCH: i128 = -(1 << 40);

/// An exit is taken for one in so many values of its flag.
const EXIT_ODDS: u64 = 97;

/// What a run leaves behind.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub written: HashMap<i128, u8>,
    /// Without what a copy may load ahead of an exit.
    pub read: HashSet<i128>,
    pub results: Vec<u64>,
    pub has_left: bool,
}

struct Machine<'m> {
    sample: &'m Sample,
    program: Option<&'m Program>,
    counters: Values,
    /// Values and registers, by lane.
    values: HashMap<(ValueId, i128), u64>,
    registers: HashMap<(usize, i128), u64>,
    outcome: Outcome,
    /// In a loop that is marked as parallel: the bytes that the current iteration has touched, and whether it wrote them.
    touched: Vec<(i128, bool)>,
    /// In such a loop: whether an iteration has met an exit, which is tested behind the loop.
    pending_exit: Option<bool>,
}

fn mix(parts: impl std::hash::Hash) -> u64 {
    let hash = rustc_hash::FxBuildHasher.hash_one(parts).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    // The values have four bytes, so that a store keeps all of one.
    hash >> 32
}

pub fn nest(sample: &Sample, parameters: &Values) -> Outcome {
    let mut machine = Machine::new(sample, None, parameters);
    machine.groups(0..sample.nest.groups.len(), 0);
    machine.finish()
}

/// Panics if the program leaves its scratch memory or a table, or if a loop that it marks as parallel is not.
pub fn program(sample: &Sample, program: &Program, parameters: &Values) -> Outcome {
    let mut machine = Machine::new(sample, Some(program), parameters);
    machine.nodes(&program.nodes);
    if machine.outcome.has_left {
        let outcome = Outcome { has_left: false, ..machine.outcome };
        machine = Machine { outcome, ..Machine::new(sample, None, parameters) };
        machine.groups(0..sample.nest.groups.len(), 0);
    }
    machine.finish()
}

impl<'m> Machine<'m> {
    fn new(sample: &'m Sample, program: Option<&'m Program>, parameters: &Values) -> Self {
        let (values, registers, outcome, touched) = Default::default();
        Self { sample, program, counters: parameters.clone(), values, registers, outcome, touched, pending_exit: None }
    }

    fn finish(mut self) -> Outcome {
        self.outcome.written.retain(|&address, _| address > SCRATCH / 2);
        self.outcome.read.retain(|&address| address > SCRATCH / 2);
        self.outcome.results = self.sample.nest.results.iter().map(|&value| self.value(value, 0)).collect();
        self.outcome
    }

    fn groups(&mut self, all: std::ops::Range<usize>, depth: usize) {
        let (sample, mut at) = (self.sample, all.start);
        let loop_of = |group: usize| sample.nest.groups[group].loops.get(depth).copied();
        while at < all.end {
            let Some(id) = loop_of(at) else {
                sample.nest.groups[at].statements.iter().for_each(|statement| self.statement(statement, 0));
                at += 1;
                continue;
            };
            let end = (at..all.end).find(|&group| loop_of(group) != Some(id)).unwrap_or(all.end);
            let model = sample.nest.at(id);
            for count in sample.evaluate(&model.first, &self.counters)..=sample.evaluate(&model.last, &self.counters) {
                self.set(id, count);
                self.groups(at..end, depth + 1);
            }
            at = end;
        }
    }

    fn set(&mut self, id: LoopId, count: i128) {
        self.counters.insert(self.sample.nest.symbols.counter(id), count);
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Block(block) => self.block(block),
                Node::Loop(counted) => self.counted(counted, &mut |_| {}),
                Node::If { setup, when, yes, no } => {
                    setup.iter().for_each(|statement| self.statement(statement, 0));
                    self.nodes(if self.holds(when, 0) { yes } else { no });
                }
                Node::Census { census, when, quorum, yes, no } => {
                    let mut votes = Vec::new();
                    self.counted(census, &mut |machine| votes.push(machine.holds(when, 0)));
                    let first = self.sample.evaluate(&census.first, &self.counters);
                    self.by_votes(&votes, first, *quorum, [yes, no]);
                }
            }
        }
    }

    /// Any choice is as right as that of a real copy, so these are ones that small nests make both ways.
    fn by_votes(&mut self, votes: &[bool], mut first: i128, quorum: Quorum, [yes, no]: [&[Node]; 2]) {
        let Quorum::Runs(ends) = quorum else {
            return self.nodes(if votes.iter().filter(|&&vote| vote).count() % 2 == 1 { yes } else { no });
        };
        let least = votes.len().min(2);
        let runs = votes.chunk_by(|a, b| a == b).map(|run| (run[0] && run.len() >= least, run.len()));
        for (is_long, length) in runs.coalesce(|a, b| if a.0 || b.0 { Err((a, b)) } else { Ok((false, a.1 + b.1)) }) {
            self.set(ends[0], first);
            first += length as i128;
            self.set(ends[1], first - 1);
            self.nodes(if is_long { yes } else { no });
        }
    }

    fn counted(&mut self, counted: &CountedLoop, after_each: &mut dyn FnMut(&Self)) {
        let [first, last] = [&counted.first, &counted.last].map(|bound| self.sample.evaluate(bound, &self.counters));
        assert!(first <= last, "a loop is entered that has no iteration");
        counted.preloads.iter().for_each(|&load| _ = self.sample.evaluate(&load.into(), &self.counters));
        let mut earlier = HashMap::<i128, bool>::default();
        self.pending_exit = counted.parallel.then_some(false);
        for count in (first..=last).step_by(counted.step as usize) {
            self.set(counted.var, count);
            self.touched.clear();
            self.nodes(&counted.body);
            after_each(self);
            let meets =
                |&(address, write): &(i128, bool)| earlier.get(&address).is_some_and(|&written| written || write);
            assert!(!counted.parallel || !self.touched.iter().any(meets), "a parallel loop carries a dependence");
            self.touched.iter().for_each(|&(address, write)| *earlier.entry(address).or_default() |= write);
        }
        self.outcome.has_left |= self.pending_exit.take() == Some(true);
        self.counters.remove(&counted.counter);
    }

    fn block(&mut self, block: &Block) {
        let count = block.lanes.as_ref().map_or(1, |lanes| self.sample.evaluate(&lanes.count, &self.counters));
        assert!((1..=block.lanes.as_ref().map_or(1, |lanes| lanes.width)).contains(&count), "{count} lanes");
        for (statement, lane) in itertools::iproduct!(&block.statements, 0..count) {
            self.counters.extend(block.lanes.as_ref().map(|lanes| (lanes.counter, lane)));
            self.statement(statement, lane);
        }
    }

    fn value(&self, id: ValueId, lane: i128) -> u64 {
        // A flag that was fetched ahead of a loop is the same in all lanes.
        self.values.get(&(id, lane)).or(self.values.get(&(id, 0))).copied().unwrap_or_else(|| mix(id))
    }

    fn holds(&self, predicate: &Predicate, lane: i128) -> bool {
        self.sample.satisfies(&predicate.tests, &self.counters)
            && predicate.flags.iter().all(|flag| self.value(flag.0, lane).is_multiple_of(4) != flag.1)
    }

    /// The bytes of a place, unless it is a register.
    fn bytes(&self, place: &Place) -> Option<std::ops::Range<i128>> {
        let evaluate = |poly| self.sample.evaluate(poly, &self.counters);
        match (place, self.program) {
            (Place::Memory(access), _) => {
                let start = self.counters[&access.address.base] + evaluate(&access.address.offset);
                Some(start..start + i128::from(access.bytes))
            }
            (Place::Slot(id, index), Some(program)) => {
                let Storage::Scratch(offset) = program.storage[id.0] else { panic!("a register has no slots") };
                let start = i128::from(offset) + 4 * evaluate(index);
                assert!(evaluate(index) >= 0 && start + 4 <= program.scratch_bytes.into(), "a slot is out of bounds");
                Some(SCRATCH + start..SCRATCH + start + 4)
            }
            _ => None,
        }
    }

    fn register(&self, statement: &Statement, lane: i128) -> (usize, i128) {
        let id = statement.scalar().expect("a scalar").0;
        (id, if self.program.is_some_and(|program| program.storage[id] == Storage::Vector) { lane } else { 0 })
    }

    fn statement(&mut self, statement: &Statement, lane: i128) {
        if self.outcome.has_left || !self.holds(&statement.predicate, lane) {
            self.values.insert((statement.value, lane), mix("poison"));
            return;
        }
        let may_run_ahead = self.program.is_some() && self.sample.nest.readable.contains(&statement.source);
        let value = match &statement.action {
            Action::Compute(operands, _) => {
                mix((statement.source, operands.iter().map(|&id| self.value(id, lane)).collect::<Vec<_>>()))
            }
            Action::Copy(id) => self.value(*id, lane),
            Action::Index(poly) => mix(self.sample.evaluate(poly, &self.counters)),
            Action::Choose { when, yes, no } => self.value(if self.holds(when, lane) { *yes } else { *no }, lane),
            Action::Load(place) => match self.bytes(place) {
                Some(bytes) => bytes.rev().fold(0, |value, address| {
                    self.outcome.read.extend((!may_run_ahead).then_some(address));
                    self.touched.push((address, false));
                    value << 8 | u64::from(self.outcome.written.get(&address).copied().unwrap_or(mix(address) as u8))
                }),
                None => self.registers.get(&self.register(statement, lane)).copied().unwrap_or(0),
            },
            Action::Store(place, id) => {
                let value = self.value(*id, lane);
                match self.bytes(place) {
                    Some(bytes) => bytes.zip(value.to_le_bytes()).for_each(|(address, byte)| {
                        self.outcome.written.insert(address, byte);
                        self.touched.push((address, true));
                    }),
                    None => _ = self.registers.insert(self.register(statement, lane), value),
                }
                return;
            }
            Action::Exit(flag) => {
                let is_taken = self.value(flag.0, lane).is_multiple_of(EXIT_ODDS);
                *self.pending_exit.as_mut().unwrap_or(&mut self.outcome.has_left) |= is_taken;
                return;
            }
            Action::Pointer(_) | Action::OneOf(..) | Action::Combine(..) => {
                panic!("a sample has no {:?}", statement.action)
            }
        };
        self.values.insert((statement.value, lane), value);
    }
}
