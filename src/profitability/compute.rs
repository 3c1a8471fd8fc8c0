//! The cycles that the processor computes for in a leaf's innermost loop: by its units, and by its chains.

use super::iteration::{Body, Iteration, WIDTH};
use super::stride::Stride;
use super::{Operation, Slow, Target, Vectors};
use crate::model::{
    Access, Action, Array, Band, Effect, Group, LoopId, LoopSet, Mode, Nest, Place, Placed, Poly, ROW_PIECE_BYTES,
    Reason, Statement, ValueId, unique,
};
use crate::schedule::place_loops;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use smallvec::SmallVec;

/// Cycles from a store to a load of its value, and for a branch on data.
const FORWARDING: f64 = 6.0;
const BRANCH: f64 = 2.0;
/// LLVM merges bounds checks, or moves them out of the loop. No more than these are counted.
const MOST_EXITS: usize = 4;
/// The general registers that can hold addresses.
const POINTERS: f64 = 12.0;

pub struct Setting<'s> {
    pub nest: &'s Nest,
    pub groups: &'s [Group],
    pub target: &'s Target,
    pub vectors: Vectors,
    /// The loop whose run-time strides are taken to be one element.
    pub unit: Option<LoopId>,
    /// Whether the loops are the program's own, which have their bounds checks and clamps.
    pub is_original: bool,
}

type Strides = Vec<(LoopId, Option<i128>)>;

/// A statement, or the load or store by which a value passes between leaves.
struct Step<'s> {
    statement: Option<&'s Statement>,
    value: ValueId,
    operands: SmallVec<[ValueId; 4]>,
    is_store: bool,
    /// For a load or store: the loops that choose its element, and the bytes that it moves in each, if known.
    place: Option<(LoopSet, Strides)>,
    bytes: i128,
}

/// A store whose value the next iteration loads, the cycles from that load to it, and whether LLVM may regroup them.
type Chain<'s> = (&'s Step<'s>, f64, bool);

struct Analysis<'s> {
    setting: &'s Setting<'s>,
    placed: &'s Placed<'s>,
    steps: Vec<Step<'s>>,
    /// The loops that each value varies with.
    varies: HashMap<ValueId, LoopSet>,
    innermost: Option<(&'s Band, LoopId)>,
    /// The loops inside it, each with its counter and its copies or lanes.
    written_out: Vec<(&'s Band, LoopId, f64)>,
}

pub fn counter_of(nest: &Nest, placed: &Placed, band: &Band) -> Option<LoopId> {
    placed.leaf.walks(&nest.symbols, band.var)
}

/// Whether a load takes what a store wrote in the iteration of a loop before.
pub fn feeds(nest: &Nest, store: &Statement, load: &Statement, id: LoopId) -> bool {
    let (symbols, counter) = (&nest.symbols, nest.symbols.counter(id));
    match (store.place(), load.place()) {
        (Some(Place::Memory(store)), Some(Place::Memory(load))) => {
            store.address.base == load.address.base
                && !symbols.var_loops(store.address.base).contains(id)
                && !symbols.has_data(&store.address.offset)
                && symbols.substitute(&store.address.offset, counter, &(Poly::from(counter) - 1)) == load.address.offset
        }
        (a, b) => a == b && place_loops(nest, store).is_some_and(|loops| !loops.contains(id)),
    }
}

pub fn body(setting: &Setting, placed: &Placed, is_cold: bool) -> Body {
    let (nest, bands) = (setting.nest, placed.bands().collect_vec());
    let inner = bands.iter().rposition(|band| band.is_rolled());
    let written_out = (inner.map_or(0, |at| at + 1)..bands.len()).filter_map(|at| {
        let strip = bands[..at].iter().rfind(|outer| placed.leaf.at[&outer.var] == placed.leaf.at[&bands[at].var])?;
        Some((bands[at], counter_of(nest, placed, bands[at])?, (strip.step / bands[at].step) as f64))
    });
    let innermost = inner.and_then(|at| Some((bands[at], counter_of(nest, placed, bands[at])?)));
    let steps = steps(setting, placed);
    let mut analysis =
        Analysis { setting, placed, steps, varies: HashMap::default(), innermost, written_out: written_out.collect() };
    analysis.trace_values();
    let chains = analysis.chains();
    let own =
        analysis.written_out.iter().find(|(band, ..)| band.mode == Mode::Vector).map(|&(_, id, lanes)| (id, lanes));
    let vector = analysis
        .lanes(&chains)
        .filter(|_| own.is_none() && !is_cold)
        .map(|lanes| analysis.iteration(&chains, Some(lanes), true));
    Body { scalar: analysis.iteration(&chains, own, false), vector }
}

fn steps<'s>(setting: &Setting<'s>, placed: &Placed) -> Vec<Step<'s>> {
    let (nest, leaf, loops) = (setting.nest, placed.leaf, &setting.groups[placed.leaf.group].loops);
    let slots = |array: Array| {
        let axes = placed.buffer(array).map_or(&[][..], |(_, buffer)| &buffer.axes);
        let bytes = i128::from(nest.type_of(nest.like(array)).bytes);
        let counters =
            axes.iter().filter_map(|axis| nest.symbols.loops(&leaf.at[axis]).iter().next_back()).collect_vec();
        let strides = counters.iter().map(|&id| (id, (Some(&id) == counters.last()).then_some(bytes))).collect();
        (Some((LoopSet::of(counters), strides)), bytes)
    };
    let transfer = |value: ValueId, is_store| {
        let (place, bytes) = slots(Array::Value(value));
        Step { statement: None, value, operands: SmallVec::new(), is_store, place, bytes }
    };
    let own = leaf.statements(setting.groups).map(|(_, statement)| {
        let (place, bytes) = match statement.place() {
            Some(Place::Memory(access)) => {
                let stream = super::streams::streams(nest, loops, std::iter::once(statement)).remove(0);
                let moving =
                    loops.iter().copied().filter(|&id| *stream.stride(id) != Stride::Constant(0)).collect_vec();
                let strides = moving.iter().map(|&id| (id, stream.step(id, setting.unit))).collect();
                (Some((LoopSet::of(moving), strides)), access.bytes.into())
            }
            Some(Place::Scalar(scalar) | Place::Slot(scalar, _)) => slots(Array::Scalar(*scalar)),
            None => (None, nest.type_of(statement.like).bytes.into()),
        };
        Step {
            statement: Some(statement),
            value: statement.value,
            operands: statement.uses(&nest.symbols),
            is_store: statement.is_store(),
            place,
            bytes,
        }
    });
    let imports = leaf.imports(setting.groups, &nest.symbols).into_iter().map(|value| transfer(value, false));
    imports.chain(own).chain(leaf.exports.iter().map(|&value| transfer(value, true))).collect()
}

impl Step<'_> {
    fn stride(&self, id: LoopId) -> Option<i128> {
        let strides = self.place.iter().flat_map(|(_, strides)| strides);
        strides.into_iter().find(|(other, _)| *other == id).map_or(Some(0), |(_, bytes)| *bytes)
    }

    fn is_scalar(&self) -> bool {
        self.statement.is_none_or(|statement| statement.scalar().is_some())
    }
}

impl Analysis<'_> {
    fn trace_values(&mut self) {
        let (nest, all) =
            (self.setting.nest, LoopSet::of(self.setting.groups[self.placed.leaf.group].loops.iter().copied()));
        for step in &self.steps {
            let is_rewritten =
                !step.is_store && self.steps.iter().any(|other| other.is_store && self.is_same_place(step, other));
            let own = match (step.statement, &step.place) {
                _ if is_rewritten => all,
                (_, Some((loops, _))) => *loops,
                (Some(statement), None) => {
                    statement.polys().iter().fold(LoopSet::NONE, |set, poly| set | nest.symbols.loops(poly))
                }
                _ => LoopSet::NONE,
            };
            let loops =
                step.operands.iter().filter_map(|value| self.varies.get(value)).fold(own, |set, loops| set | *loops);
            self.varies.entry(step.value).or_insert(loops);
        }
    }

    fn is_same_place(&self, a: &Step, b: &Step) -> bool {
        match (a.statement.and_then(Statement::place), b.statement.and_then(Statement::place)) {
            (Some(Place::Memory(a)), Some(Place::Memory(b))) => a.same_bytes(b),
            (Some(a), Some(b)) => a == b,
            _ => false,
        }
    }

    fn operation(&self, step: &Step) -> Operation {
        let known = step.statement.filter(|statement| matches!(statement.action, Action::Compute(..)));
        let operation = known.and_then(|statement| self.setting.target.operations.get(&statement.source)).copied();
        let is_wider = self.setting.vectors.bytes > self.setting.target.vectors.bytes;
        let slow =
            operation.and_then(|it| it.slow).filter(|it| self.setting.is_original || it.needs_wider && !is_wider);
        match (operation, step.statement.map(|statement| &statement.action)) {
            (Some(operation), _) if let Some(Slow { interval, .. }) = slow => {
                Operation { latency: operation.latency + interval, interval, vector_interval: None, ..operation }
            }
            (Some(mut operation), _) if operation.is_double && !self.setting.vectors.fuses => {
                operation.interval *= 1.6;
                operation.vector_interval = operation.vector_interval.map(|interval| 1.6 * interval);
                operation
            }
            // The figures for vectors are those of the instructions that the program is built for.
            (Some(mut operation), _) if is_wider => {
                operation.vector_interval =
                    operation.vector_interval.map(|interval| interval.min(1.5 * operation.interval.max(0.4)));
                operation
            }
            (Some(operation), _) => operation,
            (_, Some(Action::Copy(_))) => {
                Operation { latency: 0.0, interval: 0.0, vector_interval: Some(0.0), ..Operation::SIMPLE }
            }
            (_, Some(Action::Combine(..))) => Operation { is_associative: true, ..Operation::SIMPLE },
            _ => Operation::SIMPLE,
        }
    }

    /// Whether the element of a load or store stays in a register while the innermost loop runs.
    fn is_held(&self, step: &Step) -> bool {
        let Some((band, id)) = self.innermost else { return false };
        let is_read_only = !self.steps.iter().any(|other| other.is_store && self.is_same_place(step, other));
        step.place.as_ref().is_some_and(|(loops, _)| !loops.contains(id))
            && (step.is_scalar() || is_read_only || band.held.contains(&step.value))
    }

    fn chains(&self) -> Vec<Chain<'_>> {
        let (nest, Some((_, id))) = (self.setting.nest, self.innermost) else { return Vec::new() };
        let (stores, loads): (Vec<_>, Vec<_>) = self
            .steps
            .iter()
            .filter(|step| step.place.is_some() && step.statement.is_some())
            .partition(|step| step.is_store);
        let pairs = stores
            .iter()
            .cartesian_product(&loads)
            .filter(|(store, load)| store.statement.zip(load.statement).is_some_and(|(a, b)| feeds(nest, a, b, id)));
        let chain = |(store, load): (&&'_ Step, &&Step)| {
            let mut reached: HashMap<ValueId, (f64, bool)> = HashMap::from_iter([(load.value, (0.0, true))]);
            for (step, statement) in self.steps.iter().filter_map(|step| Some((step, step.statement?))) {
                let inputs: SmallVec<[_; 4]> =
                    step.operands.iter().filter_map(|value| reached.get(value)).copied().collect();
                let is_free = step.is_store || matches!(statement.action, Action::Copy(_) | Action::Choose { .. });
                if let Some(latency) =
                    inputs.iter().map(|input| input.0).reduce(f64::max).filter(|_| step.value != load.value)
                {
                    let operation = self.operation(step);
                    // Without fusion, only the sum lies on the chain through the last operand.
                    let is_product = operation.is_double
                        && !self.setting.vectors.fuses
                        && step.operands.iter().take(2).any(|value| reached.contains_key(value));
                    let own = if step.is_store { 0.0 } else { operation.latency * if is_product { 2.0 } else { 1.0 } };
                    reached.insert(
                        step.value,
                        (latency + own, inputs.iter().all(|input| input.1) && (is_free || operation.is_associative)),
                    );
                }
            }
            reached.get(&store.value).map(|&(latency, regroups)| {
                // In a loop with nothing written out, LLVM hands the element on in a register.
                let is_handed_on =
                    self.written_out.is_empty() && !store.is_scalar() && store.stride(id) == Some(store.bytes);
                (
                    latency + if self.is_held(store) || is_handed_on { 0.0 } else { FORWARDING },
                    regroups && self.is_held(store),
                )
            })
        };
        pairs.filter_map(|pair| chain(pair).map(|(latency, regroups)| (*pair.0, latency, regroups))).collect()
    }

    /// The counter and the lanes of LLVM's vectors for the innermost loop, if it will make any.
    fn lanes(&self, chains: &[Chain]) -> Option<(LoopId, f64)> {
        let (band, id) = self.innermost.filter(|(band, _)| band.mode == Mode::Serial && band.step == 1)?;
        let vectors = self.setting.vectors;
        let allows = |step: &Step| {
            let Some(statement) = step.statement else { return true };
            // The loop is unswitched on a flag that all its instances share.
            let differs =
                |loops: &LoopSet| loops.contains(id) || self.written_out.iter().any(|(_, id, _)| loops.contains(*id));
            let is_guarded = statement.predicate.flags.iter().any(|flag| self.varies.get(&flag.0).is_some_and(differs));
            let nest = self.setting.nest;
            let is_gathered = statement
                .polys()
                .iter()
                .flat_map(|poly| nest.symbols.loads(poly))
                .any(|var| nest.symbols.var_loops(var).contains(id));
            let is_clamp = |var| nest.symbols.clamp(var).is_some() && nest.symbols.var_loops(var).contains(id);
            let is_clamped = self.setting.is_original
                && statement.accesses().iter().flat_map(|it| nest.symbols.parts(&it.address.offset)).any(is_clamp);
            let is_dense = !is_clamped && !is_gathered && step.stride(id).is_some_and(|bytes| bytes <= 4 * step.bytes);
            self.setting.nest.type_of(statement.like).is_element
                && step.bytes <= 8
                && !matches!(statement.action, Action::Compute(_, Effect::Errno(_) | Effect::Touches(_)))
                && (step.place.is_none()
                    || is_dense && (!is_guarded || step.is_scalar() || vectors.masks && step.bytes >= 4))
        };
        let widest = self.steps.iter().filter(|step| step.place.is_some()).map(|step| step.bytes).max()?;
        let is_free = band.step == 1 && self.steps.iter().all(allows) && chains.iter().all(|(.., regroups)| *regroups);
        (is_free && vectors.bytes >= 2 * widest).then(|| (id, (vectors.bytes / widest) as f64))
    }

    fn iteration(&self, chains: &[Chain], vector: Option<(LoopId, f64)>, is_llvms: bool) -> Iteration {
        let unrolled = || self.written_out.iter().filter(|(band, ..)| band.mode == Mode::Unrolled);
        let copies = |loops: LoopSet| {
            unrolled().filter(|(_, id, _)| loops.contains(*id)).map(|(.., count)| count).product::<f64>()
        };
        let (all, lanes) =
            (unrolled().map(|(.., count)| count).product::<f64>(), vector.map_or(1.0, |(_, lanes)| lanes));
        let mut sum = Iteration {
            instances: all * lanes,
            instructions: if is_llvms { 0.7 } else { 1.5 },
            ..Iteration::default()
        };
        let (mut pointers, mut live) = (0.0, 0.0);
        for step in &self.steps {
            let loops = step.place.as_ref().map_or(self.varies[&step.value], |(loops, _)| *loops);
            let along = vector.filter(|(id, _)| loops.contains(*id)).map(|(id, _)| id);
            let registers =
                along.map_or(1.0, |_| (lanes * step.bytes as f64 / self.setting.vectors.bytes.max(1) as f64).max(1.0));
            let is_shared =
                !step.is_store || step.is_scalar() || unrolled().any(|(band, ..)| band.held.contains(&step.value));
            let count = if is_shared { copies(loops) } else { all };
            if step.place.is_none() {
                let operation = self.operation(step);
                let interval = along.map_or(operation.interval, |_| {
                    operation.vector_interval.map_or(lanes * (operation.interval + 0.5), |one| one * registers)
                });
                if self.innermost.is_none_or(|(_, id)| loops.contains(id)) && interval > 0.0 {
                    sum.instructions +=
                        count * registers * if operation.is_double && !self.setting.vectors.fuses { 2.0 } else { 1.0 };
                    sum.arithmetic +=
                        if operation.is_float || along.is_some() || interval >= 1.0 { count * interval } else { 0.0 };
                }
                continue;
            }
            // Lanes that do not lie side by side are moved one at a time, or shuffled.
            let (moves, shuffles) = match along.map(|id| step.stride(id)) {
                None => (1.0, 0.0),
                Some(Some(bytes)) if bytes <= step.bytes => (registers, 0.0),
                Some(Some(bytes)) if step.bytes < 4 && bytes.count_ones() > 1 && !self.setting.vectors.shuffles => {
                    (lanes, 2.0 * lanes)
                }
                Some(Some(bytes)) if is_llvms && bytes <= 4 * step.bytes => (registers, 2.0 * registers),
                _ if !is_llvms && self.is_transposed(step) => {
                    let terms = (ROW_PIECE_BYTES / step.bytes) as f64;
                    (lanes / terms, registers * terms.log2() + lanes / terms - registers)
                }
                _ => (lanes, lanes - 1.0),
            };
            // No vector holds a type this wide, and it is slow in memory too.
            let moves = moves * if step.bytes > 8 && step.is_scalar() { 6.0 } else { 1.0 };
            if self.is_held(step) {
                sum.ends += if loops.is_empty() && step.is_scalar() { 0.0 } else { count * (moves + shuffles) * 0.7 };
                live += if step.is_store { 0.0 } else { count };
                continue;
            }
            *(if step.is_store { &mut sum.stores } else { &mut sum.loads }) += count * moves;
            sum.instructions += count * (moves + shuffles);
            sum.arithmetic += count * shuffles * 0.5;
            let far = LoopSet::of(loops.iter().filter(|&id| step.stride(id).is_none()));
            pointers += if step.is_scalar() || step.is_store { 0.0 } else { copies(far) };
        }
        // Addresses that come from tables, and in the original the tests for exits beside the loop's own.
        let (symbols, id) = (&self.setting.nest.symbols, self.innermost.map(|(_, id)| id));
        let moves = |loops: LoopSet| id.is_some_and(|id| loops.contains(id));
        let polys = self.steps.iter().filter_map(|step| step.statement).flat_map(Statement::polys);
        let entries = unique(polys.flat_map(|poly| symbols.loads(&poly))).into_iter().map(|var| symbols.var_loops(var));
        let entries: f64 = entries.filter(|&loops| moves(loops)).map(copies).sum();
        let exits = self
            .setting
            .nest
            .assumptions
            .iter()
            .filter(|it| it.reason == Reason::Bounds && moves(symbols.loops(&it.condition)));
        let exits = if self.setting.is_original && !is_llvms { exits.count().min(MOST_EXITS) as f64 } else { 0.0 };
        (sum.loads, sum.instructions) = (sum.loads + entries, sum.instructions + entries + exits);

        let together = if vector.is_none() { self.parts() } else { 1.0 };
        for count in [&mut sum.instructions, &mut sum.loads, &mut sum.stores, &mut sum.arithmetic, &mut live] {
            *count /= together;
        }
        let spills =
            (pointers - POINTERS).max(0.0) + (live + 2.0 - self.setting.vectors.registers.max(8) as f64).max(0.0);
        (sum.loads, sum.instructions) = (sum.loads + spills, sum.instructions + spills);

        let flags =
            self.steps.iter().filter_map(|step| step.statement).filter(|statement| !statement.is_speculatable());
        let flags = unique(
            flags
                .filter(|statement| statement.scalar().is_none())
                .flat_map(|statement| &statement.predicate.flags)
                .map(|flag| flag.0),
        );
        let branches = flags
            .iter()
            .filter_map(|flag| self.varies.get(flag))
            .filter(|loops| self.innermost.is_some_and(|(_, id)| loops.contains(id)) || copies(**loops) > 1.0);
        let branches: f64 = branches.map(|loops| copies(*loops) * BRANCH).sum();
        (sum.arithmetic, sum.instructions) = (sum.arithmetic + branches, sum.instructions + WIDTH * branches);

        let chain = |(store, latency, _): (&Step, f64, bool)| {
            latency * all / store.place.as_ref().map_or(1.0, |(loops, _)| copies(self.own_loops(store, *loops)))
        };
        sum.chain = chains.iter().copied().map(chain).fold(0.0, f64::max) / if is_llvms { 2.0 } else { 1.0 };
        sum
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

    /// The loops whose iterations have an element each, which for a scalar need not have a slot each.
    fn own_loops(&self, store: &Step, slots: LoopSet) -> LoopSet {
        store.statement.and_then(|statement| place_loops(self.setting.nest, statement)).unwrap_or(slots)
    }
}
