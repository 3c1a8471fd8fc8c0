//! Counts what one iteration of a leaf's innermost loop does, with all that is written out in it.

use super::Operation;
use super::compute::{Analysis, Chain};
use super::features::{Counts, Feature::*};
use super::steps::Step;
use crate::model::{
    Access, Band, LoopId, LoopSet, Mode, Poly, ROW_PIECE_BYTES, Reason, Statement, ValueId, WORD_BYTES, unique,
};
use crate::schedule::place_loops;

/// LLVM merges bounds checks, or moves them out of the loop. No more than these are counted.
const MOST_EXITS: usize = 4;
/// The general registers that can hold addresses.
const POINTERS: f64 = 12.0;
/// How often the branch for a choice between a cell's neighbours is mispredicted.
const FICKLE: f64 = 0.25;
/// What the load of a row's length and the tests of it cost, in branches.
const RAGGED_BRANCHES: f64 = 2.0;

#[derive(Clone, Default)]
pub struct Iteration {
    pub always: Counts,
    /// What lies behind a branch on data.
    pub conditional: Counts,
    /// What a pass through the loop does once.
    pub once: Counts,
    /// The latency and the links through memory of the longest chain in one iteration, of floats and of integers.
    pub chain: [f64; 3],
    pub addresses: f64,
}

/// How the instances of one iteration lie in vectors.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub along: LoopId,
    pub count: f64,
    /// Whether LLVM's vectorizer makes them, and not a tile of registers.
    pub is_llvms: bool,
    /// Whether they are the copies of an unrolled loop, which LLVM's other vectorizer packs.
    pub are_copies: bool,
    /// Whether the domain may leave some unused.
    pub is_cut: bool,
}

impl Analysis<'_> {
    fn unrolled(&self) -> impl Iterator<Item = &(&Band, LoopId, f64)> {
        self.written_out.iter().filter(|(band, ..)| band.mode == Mode::Unrolled)
    }

    /// How often a value that varies with some loops is written out.
    fn copies(&self, loops: LoopSet) -> f64 {
        self.unrolled().filter(|(_, id, _)| loops.contains(*id)).map(|(.., count)| count).product()
    }

    fn all_copies(&self) -> f64 {
        self.unrolled().map(|(.., count)| count).product()
    }

    /// The copies of an unrolled loop as lanes, if they are independent and their results end up side by side.
    pub fn packed_copies(&self) -> Option<Lanes> {
        let (nest, (&(_, along, count), vectors)) =
            (self.setting.nest, (self.unrolled().last()?, self.setting.vectors));
        let stores = || self.steps.iter().filter(|step| step.is_store);
        let is_dense = |step: &Step| step.stride(along) == Some(step.bytes) || step.is_scalar() && self.is_held(step);
        // What is looked up in a table stays scalar.
        let is_plain =
            |it: &Statement| nest.type_of(it.like).is_element && !self.is_masked(it) && !it.has_data(&nest.symbols);
        let has_dense_load = self.steps.iter().any(|it| !it.is_scalar() && it.stride(along) == Some(it.bytes));
        let is_free = vectors.bytes > 0
            && has_dense_load
            && stores().all(is_dense)
            && self.steps.iter().filter_map(|step| step.statement).all(is_plain)
            && self.chains(Some(along)).is_empty();
        is_free.then_some(Lanes { along, count, is_llvms: false, are_copies: true, is_cut: false })
    }

    pub fn iteration(&self, chains: &[Chain], lanes: Option<Lanes>) -> Iteration {
        let mut sum = Iteration::default();
        // LLVM's other vectorizer puts the parts of one element into a vector.
        let share = if lanes.is_none() { self.parts().recip() } else { 1.0 };
        let (mut pointers, mut live, mut masked) = (0.0, 0.0, Vec::new());
        for step in &self.steps {
            let loops = step.place.as_ref().map_or(self.varies[&step.value], |(loops, _)| *loops);
            let is_shared =
                !step.is_store || step.is_scalar() || self.unrolled().any(|(band, ..)| band.held.contains(&step.value));
            let own_lanes = lanes.filter(|lanes| loops.contains(lanes.along));
            let packed = own_lanes.filter(|it| it.are_copies).map_or(1.0, |it| it.count);
            let count = share / packed * if is_shared { self.copies(loops) } else { self.all_copies() };
            let is_masked = step.statement.is_some_and(|it| self.is_masked(it));
            let counts = if is_masked && lanes.is_none() { &mut sum.conditional } else { &mut sum.always };
            if step.place.is_none() {
                if self.innermost.is_none_or(|(_, id)| loops.contains(id)) {
                    counts.add_all(&self.arithmetic(step, own_lanes), count);
                    if is_masked && self.operation(step).is_float && !self.setting.is_original {
                        let is_new = |it: &&ValueId| self.varies.contains_key(*it) && !masked.contains(*it);
                        // The weight of a mask is mostly for the idle lanes and the branches that come with it.
                        let feature = if lanes.is_some_and(|it| !it.is_llvms || self.setting.skips_idle_lanes) {
                            Instructions
                        } else {
                            MaskedOperands
                        };
                        counts.add(feature, step.operands.iter().filter(is_new).count() as f64 * count);
                        masked.extend(step.operands.iter().copied().chain([step.value]));
                    }
                }
            } else if self.is_held(step) {
                let moves = self.moves(step, own_lanes, is_masked);
                if !loops.is_empty() || !step.is_scalar() {
                    sum.once.add(HeldMoves, count * moves[Instructions]);
                    [MaskedMoves, EmulatedMasks].into_iter().for_each(|it| sum.once.add(it, count * moves[it]));
                }
                live += if step.is_store { 0.0 } else { count };
            } else {
                counts.add_all(&self.moves(step, own_lanes, is_masked), count);
                let far = LoopSet::of(loops.iter().filter(|&id| step.stride(id).is_none()));
                pointers += if step.is_scalar() || step.is_store { 0.0 } else { self.copies(far) };
                sum.addresses += share * self.copies(far);
            }
        }
        let registers = self.setting.vectors.registers.max(8) as f64;
        sum.always.add(Spills, (pointers - POINTERS).max(0.0) + (live + 2.0 - registers).max(0.0));
        self.add_tests(&mut sum.always, lanes);
        let is_alone = lanes.is_none() && self.written_out.is_empty();
        sum.always.add(Mispredictions, if is_alone && self.has_fickle_chain(chains) { FICKLE } else { 0.0 });
        sum.chain = self.longest(chains);
        sum
    }

    /// Whether a minimum or a maximum lies on a chain whose every step is stored, as in dynamic programming.
    fn has_fickle_chain(&self, chains: &[Chain]) -> bool {
        let is_stored =
            |value: &ValueId| self.steps.iter().any(|it| it.is_store && !it.is_scalar() && it.operands.contains(value));
        let is_choice =
            |value: &ValueId| self.steps.iter().any(|it| it.value == *value && self.operation(it).may_branch);
        chains
            .iter()
            .any(|chain| !chain.regroups && chain.store.operands.iter().any(|it| is_stored(it) && is_choice(it)))
    }

    /// The latency and the links through memory of the longest of some chains, over all copies that it goes through.
    pub fn longest(&self, chains: &[Chain]) -> [f64; 3] {
        let length = |chain: &Chain| {
            let own = chain.store.statement.and_then(|statement| place_loops(self.setting.nest, statement));
            let links = self.all_copies() / own.map_or(1.0, |loops| self.copies(loops));
            let is_held = self.unrolled().any(|(band, ..)| band.held.contains(&chain.store.value));
            let forwards = f64::from(chain.is_forwarded) * if is_held { 1.0 } else { links };
            [chain.latency * links, f64::from(chain.is_float) * forwards, f64::from(!chain.is_float) * forwards]
        };
        chains.iter().map(length).fold([0.0; 3], |a, b| std::array::from_fn(|at| a[at].max(b[at])))
    }

    /// The registers that the lanes of a value take.
    fn registers(&self, step: &Step, lanes: Option<Lanes>) -> f64 {
        lanes.map_or(1.0, |it| (it.count * step.bytes as f64 / self.setting.vectors.bytes.max(1) as f64).max(1.0))
    }

    fn arithmetic(&self, step: &Step, lanes: Option<Lanes>) -> Counts {
        let (mut counts, operation) = (Counts::default(), self.operation(step));
        let (registers, is_slow) = (self.registers(step, lanes), operation.is_slow());
        let parts = if operation.is_double && !self.setting.vectors.fuses { 2.0 } else { 1.0 };
        counts.add(Instructions, registers * parts * (operation.interval / Operation::SIMPLE.interval).min(1.0));
        counts.add(VectorInstructions, if lanes.is_some() { counts[Instructions] } else { 0.0 });
        match (lanes, operation.vector_interval) {
            (Some(_), Some(interval)) if is_slow && operation.is_float => {
                counts.add(VectorDivisions, interval * registers)
            }
            (Some(_), Some(interval)) if !is_slow => counts.add(VectorArithmetic, interval * registers),
            (Some(lanes), _) => {
                counts.add(if is_slow { SlowOperations } else { ScalarArithmetic }, lanes.count * operation.interval);
                counts.add(Shuffles, 2.0 * lanes.count);
            }
            (None, Some(_)) if is_slow && operation.is_float => counts.add(FloatDivisions, operation.interval),
            _ if is_slow => counts.add(SlowOperations, operation.interval),
            _ if operation.is_float || operation.interval >= 1.0 => counts.add(ScalarArithmetic, operation.interval),
            _ => {}
        }
        counts
    }

    /// A load or store. Lanes that do not lie side by side are moved one at a time, or shuffled.
    fn moves(&self, step: &Step, lanes: Option<Lanes>, is_masked: bool) -> Counts {
        let (mut counts, vectors, registers) = (Counts::default(), self.setting.vectors, self.registers(step, lanes));
        let stride = |it: Lanes| {
            step.stride(it.along).filter(|_| it.is_llvms || it.are_copies || !self.is_clamped(step, it.along))
        };
        let (moves, shuffles) = match lanes.map(|lanes| (lanes, stride(lanes))) {
            None => (1.0, 0.0),
            Some((Lanes { count, is_cut, .. }, Some(bytes))) if bytes <= step.bytes => {
                let lines = count * step.bytes as f64 / self.setting.target.line_bytes as f64;
                counts.add(if step.is_store { StoredLines } else { LoadedLines }, lines);
                if is_cut || is_masked && !step.is_scalar() {
                    let has_mask = vectors.masks && (step.bytes >= 4 || vectors.bytes == 64);
                    if has_mask { counts.add(MaskedMoves, registers) } else { counts.add(EmulatedMasks, count) }
                }
                (registers, 0.0)
            }
            Some((lanes, _)) if lanes.is_llvms && self.in_words.contains(&step.value) => {
                let words = lanes.count * f64::from(WORD_BYTES) / vectors.bytes as f64;
                counts.add(VectorInstructions, 2.0 * words);
                counts.add(Instructions, 2.0 * words);
                (words * step.bytes as f64 / f64::from(WORD_BYTES), 0.0)
            }
            Some((lanes, Some(bytes))) if step.bytes < 4 && bytes.count_ones() > 1 && !vectors.shuffles => {
                (lanes.count, 2.0 * lanes.count)
            }
            Some((lanes, Some(bytes))) if lanes.is_llvms && bytes <= 4 * step.bytes => (registers, 2.0 * registers),
            Some((lanes, _)) if !lanes.is_llvms && !lanes.are_copies && !lanes.is_cut && self.is_transposed(step) => {
                let terms = (ROW_PIECE_BYTES / step.bytes) as f64;
                (lanes.count / terms, registers * terms.log2() + lanes.count / terms - registers)
            }
            Some((lanes, _)) => (lanes.count, lanes.count - 1.0),
        };
        counts.add(if step.is_store { Stores } else { Loads }, moves);
        counts.add(Shuffles, shuffles);
        counts.add(Instructions, moves + shuffles);
        counts.add(WideNumbers, if step.bytes > 8 && step.is_scalar() { moves } else { 0.0 });
        counts
    }

    /// Addresses that come from tables, branches on data, and in the original the tests for exits beside the loop's own.
    fn add_tests(&self, counts: &mut Counts, lanes: Option<Lanes>) {
        let (nest, symbols) = (self.setting.nest, &self.setting.nest.symbols);
        let moves = |loops: LoopSet| self.innermost.is_some_and(|(_, id)| loops.contains(id));
        let statements = || self.steps.iter().filter_map(|step| step.statement);
        let entries = unique(statements().flat_map(Statement::polys).flat_map(|poly| symbols.loads(&poly)));
        let entries = entries.into_iter().map(|var| symbols.var_loops(var)).filter(|&loops| moves(loops));
        let entries: f64 = entries.map(|loops| self.copies(loops)).sum();
        counts.add(Loads, entries);
        counts.add(Instructions, entries);
        // Rows of their own lengths that run side by side each test for their end, and the shorter ones idle. Where floats
        // lie behind it, that test stays a branch for each lane; see `transform/spare_lanes.rs`.
        let has_floats = self.steps.iter().any(|step| self.operation(step).is_float);
        let along = self.innermost.map(|it| it.1).filter(|_| has_floats);
        let is_end = |test: &Poly| {
            let mut rows = self.unrolled().map(|it| it.1).chain(along);
            moves(symbols.loops(test)) && rows.any(|id| symbols.has_entries_of(test, id))
        };
        if statements().flat_map(|it| &it.predicate.tests).any(is_end) {
            counts.add(Branches, RAGGED_BRANCHES * self.all_copies() * lanes.map_or(1.0, |it| it.count));
        }
        if lanes.is_some() {
            return;
        }
        let exits =
            nest.assumptions.iter().filter(|it| it.reason == Reason::Bounds && moves(symbols.loops(&it.condition)));
        counts.add(BoundsChecks, if self.setting.is_original { exits.count().min(MOST_EXITS) as f64 } else { 0.0 });
        let guarded = statements().filter(|statement| !statement.is_speculatable() && statement.scalar().is_none());
        let flags = guarded.flat_map(|statement| &statement.predicate.flags).filter(|flag| self.differs(flag));
        counts.add(Branches, unique(flags.map(|flag| flag.0)).iter().map(|flag| self.copies(self.varies[flag])).sum());
    }

    /// Whether a load across rows gets a piece of each row at once.
    fn is_transposed(&self, load: &Step) -> bool {
        [4, 8].contains(&load.bytes)
            && self.innermost.is_some_and(|(_, id)| load.stride(id) == Some(load.bytes))
            && self.steps.iter().all(|step| !step.is_store || self.is_held(step))
    }

    /// The parts of an element, such as a pixel's channels, that LLVM will put into one vector.
    fn parts(&self) -> f64 {
        let loads =
            self.steps.iter().filter(|step| !step.is_store).filter_map(|step| step.statement?.accesses().first());
        let is_part_of = |first: &Access, other: &Access| {
            other.address.beyond(&first.address).is_some_and(|gap| (0..self.setting.vectors.bytes).contains(&gap))
        };
        let parts = loads.clone().map(|first| loads.clone().filter(|other| is_part_of(first, other)).count()).max();
        let stores = self.steps.iter().filter(|step| step.is_store).count();
        let is_alike = |&parts: &usize| parts.is_power_of_two() && stores.is_multiple_of(parts);
        parts.filter(is_alike).unwrap_or(1) as f64
    }
}
