//! What one iteration of a leaf's innermost loop asks of the processor: the values that vary, the chains, and the lanes
//! that LLVM will make.

use super::steps::{Setting, Step, counter_of, feeds, steps};
use super::{Operation, Slow};
use crate::model::{
    Action, Ancestor, Band, Effect, Flag, LoopId, LoopSet, Mode, Place, Placed, Reason, Statement, ValueId, placed,
    words,
};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use smallvec::SmallVec;

/// The cycles of a load whose address comes from the chain that it lies on.
const LOOKUP_LATENCY: f64 = 5.0;

/// A store whose value the next iteration of a loop loads.
#[derive(Clone, Copy)]
pub struct Chain<'s> {
    pub store: &'s Step<'s>,
    /// The cycles from that load to the store.
    pub latency: f64,
    /// Whether the value goes through memory.
    pub is_forwarded: bool,
    pub is_float: bool,
    /// Whether LLVM may regroup the operations.
    pub regroups: bool,
}

pub struct Analysis<'s> {
    pub setting: &'s Setting<'s>,
    placed: &'s Placed<'s>,
    pub steps: Vec<Step<'s>>,
    /// The loops that each value varies with.
    pub varies: HashMap<ValueId, LoopSet>,
    pub innermost: Option<(&'s Band, LoopId)>,
    /// The counter of the loop directly around that one.
    pub around: Option<LoopId>,
    /// The loops inside it, each with its counter and its copies or lanes.
    pub written_out: Vec<(&'s Band, LoopId, f64)>,
    /// The loads and stores that the vectors of a copy make as parts of words.
    pub in_words: Vec<ValueId>,
}

impl<'s> Analysis<'s> {
    pub fn new(setting: &'s Setting<'s>, placed: &'s Placed<'s>) -> Self {
        let (nest, bands) = (setting.nest, placed.bands().collect_vec());
        let inner = bands.iter().rposition(|band| band.is_rolled());
        let written_out = (inner.map_or(0, |at| at + 1)..bands.len()).filter_map(|at| {
            let strip =
                bands[..at].iter().rfind(|outer| placed.leaf.at[&outer.var] == placed.leaf.at[&bands[at].var])?;
            Some((bands[at], counter_of(nest, placed, bands[at])?, (strip.step / bands[at].step) as f64))
        });
        let mut analysis = Self {
            setting,
            placed,
            steps: steps(setting, placed),
            varies: HashMap::default(),
            innermost: inner.and_then(|at| Some((bands[at], counter_of(nest, placed, bands[at])?))),
            around: inner.and_then(|at| counter_of(nest, placed, bands[at.checked_sub(1)?])),
            written_out: written_out.collect(),
            in_words: Vec::new(),
        };
        analysis.trace_values();
        if let Some((_, id)) = analysis.innermost.filter(|_| !setting.is_original) {
            let statements = analysis.steps.iter().filter_map(|step| step.statement).collect_vec();
            let parts = words(nest, &statements, nest.symbols.counter(id), &|a, b| a != b)
                .concat()
                .into_iter()
                .map(|at| statements[at]);
            analysis.in_words = parts.filter(|it| !analysis.is_masked(it)).map(|it| it.value).collect();
        }
        analysis
    }

    /// Whether its innermost loop is one further out for other leaves.
    pub fn is_outer(&self) -> bool {
        let is_deeper = |placed: &Placed| {
            !matches!(placed.path.first(), Some(Ancestor::Choice(_, false))) && placed.bands().any(Band::is_rolled)
        };
        self.innermost.is_some_and(|(band, _)| placed(&band.body).iter().any(is_deeper))
    }

    /// Whether data decides on a flag anew within one pass through the innermost loop.
    pub fn differs(&self, flag: &Flag) -> bool {
        let within = || self.innermost.iter().map(|it| it.1).chain(self.written_out.iter().map(|it| it.1));
        self.varies.get(&flag.0).is_some_and(|loops| within().any(|id| loops.contains(id)))
    }

    /// Whether data or a table decides anew within one pass whether a statement runs.
    pub fn is_masked(&self, statement: &Statement) -> bool {
        let symbols = &self.setting.nest.symbols;
        let is_ragged = |test| self.innermost.is_some_and(|(_, id)| symbols.has_entries_of(test, id));
        statement.predicate.flags.iter().any(|flag| self.differs(flag))
            || statement.predicate.tests.iter().any(is_ragged)
    }

    /// The loops around the statements that set its flags, as far as those vary with them.
    pub fn flag_loops(&self) -> LoopSet {
        let nest = self.setting.nest;
        let flags = self.steps.iter().filter_map(|step| step.statement).flat_map(|it| &it.predicate.flags);
        let of_group = |flag: &Flag| {
            let group = nest.groups.iter().find(|group| group.statements.iter().any(|it| it.value == flag.0))?;
            let is_own = self.placed.leaf.statements.contains(&flag.0);
            Some(if is_own { self.varies[&flag.0] } else { LoopSet::of(group.loops.iter().copied()) })
        };
        flags.filter_map(of_group).fold(LoopSet::NONE, |all, loops| all | loops)
    }

    /// Whether data decides if a whole pass runs.
    pub fn is_skipped(&self) -> bool {
        let is_skipping = |flag: &Flag| self.setting.nest.statement(flag.0).is_some() && !self.differs(flag);
        let mut stores = self.steps.iter().filter(|step| step.is_store).filter_map(|step| step.statement).peekable();
        stores.peek().is_some() && stores.all(|store| store.predicate.flags.iter().any(is_skipping))
    }

    fn trace_values(&mut self) {
        let (nest, all) =
            (self.setting.nest, LoopSet::of(self.setting.groups[self.placed.leaf.group].loops.iter().copied()));
        for step in &self.steps {
            let is_rewritten =
                !step.is_store && self.steps.iter().any(|other| other.is_store && self.is_same_place(step, other));
            let own = match (step.statement, &step.place) {
                _ if is_rewritten => all,
                (Some(statement), _) if super::tabulating::stays_in_loop(statement, self.setting.target) => all,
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

    pub fn operation(&self, step: &Step) -> Operation {
        let known = step.statement.filter(|statement| matches!(statement.action, Action::Compute(..)));
        let operation = known.and_then(|statement| self.setting.target.operations.get(&statement.source)).copied();
        let is_wider = self.setting.vectors.bytes > self.setting.target.vectors.bytes;
        let slow =
            operation.and_then(|it| it.slow).filter(|it| self.setting.is_original || it.needs_wider && !is_wider);
        if let Some((operation, Slow { interval, .. })) = operation.zip(slow) {
            return Operation { latency: operation.latency + interval, interval, vector_interval: None, ..operation };
        }
        match (operation, step.statement.map(|statement| &statement.action)) {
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
    pub fn is_held(&self, step: &Step) -> bool {
        let Some((band, id)) = self.innermost else { return false };
        let is_read_only = !self.steps.iter().any(|other| other.is_store && self.is_same_place(step, other));
        step.place.as_ref().is_some_and(|(loops, _)| !loops.contains(id))
            && (step.is_scalar() || is_read_only || band.held.contains(&step.value))
    }

    /// The chains along a loop.
    pub fn chains(&self, id: Option<LoopId>) -> Vec<Chain<'_>> {
        let (nest, Some(id)) = (self.setting.nest, id) else { return Vec::new() };
        let (stores, loads): (Vec<_>, Vec<_>) = self
            .steps
            .iter()
            .filter(|step| step.place.is_some() && step.statement.is_some())
            .partition(|step| step.is_store);
        let pairs = stores
            .iter()
            .cartesian_product(&loads)
            .filter(|(store, load)| store.statement.zip(load.statement).is_some_and(|(a, b)| feeds(nest, a, b, id)));
        let path = |store: &Step, load: &Step| {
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
                    let own = match () {
                        () if step.is_store => 0.0,
                        () if !statement.accesses().is_empty() => LOOKUP_LATENCY,
                        () => operation.latency * if is_product { 2.0 } else { 1.0 },
                    };
                    reached.insert(
                        step.value,
                        (latency + own, inputs.iter().all(|input| input.1) && (is_free || operation.is_associative)),
                    );
                }
            }
            reached.get(&store.value).copied()
        };
        let is_innermost = self.innermost.is_some_and(|(_, inner)| inner == id);
        let has_exits = self.setting.is_original && nest.assumptions.iter().any(|it| it.reason == Reason::Bounds);
        let chain = |(&store, &load)| {
            let (latency, regroups) = path(store, load)?;
            // In a loop with nothing written out, and with one exit, LLVM hands the element on in a register.
            let is_handed_on = is_innermost
                && !has_exits
                && self.written_out.is_empty()
                && !store.is_scalar()
                && store.stride(id) == Some(store.bytes);
            let is_held = self.is_held(store) && (is_innermost || store.is_scalar());
            let is_float =
                self.steps.iter().any(|it| store.operands.contains(&it.value) && self.operation(it).is_float);
            Some(Chain {
                store,
                latency,
                is_float,
                is_forwarded: !is_held && !is_handed_on,
                regroups: regroups && is_held && store.statement.is_some_and(|store| self.is_reduction(store)),
            })
        };
        pairs.filter_map(chain).collect()
    }

    /// Whether LLVM may take what a store hands on for a reduction.
    fn is_reduction(&self, store: &Statement) -> bool {
        let Setting { target, is_original, .. } = self.setting;
        match store.scalar() {
            Some(scalar) => !target.recurrences.contains(&scalar) || *is_original && target.keeps_last,
            None => store.accesses().iter().all(|access| access.update.is_some()),
        }
    }

    /// The counter and the lanes of LLVM's vectors for the innermost loop, if it will make any.
    pub fn lanes(&self, chains: &[Chain]) -> Option<(LoopId, f64)> {
        let (_, id) =
            self.innermost.filter(|(band, _)| band.mode == Mode::Serial && band.step == 1 && !self.is_outer())?;
        let vectors =
            Some(self.setting.vectors).filter(|_| !self.setting.is_original || !self.setting.target.is_scalar)?;
        // To divide in vectors, LLVM gathers the lanes one by one. A copy keeps it from that.
        let divides = |step: &Step| self.operation(step).is_float && self.operation(step).is_slow();
        let gathers = self.setting.is_original && self.steps.iter().any(divides);
        let allows = |step: &Step| {
            let Some(statement) = step.statement else { return true };
            // The loop is unswitched on a flag that all its instances share.
            let is_guarded = self.is_masked(statement);
            let nest = self.setting.nest;
            let is_gathered = statement
                .polys()
                .iter()
                .flat_map(|poly| nest.symbols.loads(poly))
                .any(|var| nest.symbols.var_loops(var).contains(id));
            let is_clamped = self.setting.is_original && self.is_clamped(step, id);
            // With such vectors LLVM would scatter, so `transform/gathers.rs` keeps the copy scalar.
            let is_scattered = !self.setting.is_original && vectors.bytes >= 32 && self.leaves_gaps(step, id);
            // LLVM takes up to eight neighbours apart, if it loads them all.
            let beside = self.steps.iter().filter(|other| !other.is_store && other.stride(id) == step.stride(id));
            let is_shuffled = !step.is_store
                && step.stride(id).is_some_and(|bytes| bytes <= step.bytes * beside.count().min(8) as i128);
            let is_dense = !is_clamped
                && !is_scattered
                && !is_gathered
                && (gathers || step.stride(id).is_some_and(|bytes| bytes <= 4 * step.bytes) || is_shuffled);
            // Copies that store to one element under masks cannot hold it, and each load waits for the last store.
            let is_shared =
                step.is_store && !step.is_scalar() && self.written_out.iter().any(|it| step.stride(it.1) == Some(0));
            self.setting.nest.type_of(statement.like).is_element
                && step.bytes <= 8
                && !(is_guarded && is_shared)
                && !matches!(statement.action, Action::Compute(_, Effect::Errno(_) | Effect::Touches(_)))
                && !(self.setting.is_original && matches!(statement.action, Action::Compute(_, Effect::Root)))
                && (step.place.is_none()
                    || is_dense && (!is_guarded || step.is_scalar() || vectors.masks && step.bytes >= 4))
        };
        let widest = self.steps.iter().filter(|step| step.place.is_some()).map(|step| step.bytes).max()?;
        let statements = || self.steps.iter().filter_map(|step| step.statement);
        let must_test = statements().any(Statement::is_exit) && statements().any(Statement::must_wait_for_exits);
        let is_free = !must_test && self.steps.iter().all(allows) && chains.iter().all(|chain| chain.regroups);
        (is_free && vectors.bytes >= 2 * widest).then(|| (id, (vectors.bytes / widest) as f64))
    }

    /// Whether an index that moves with a loop is clamped. Only a plain loop of a copy gets its edges set apart.
    pub fn is_clamped(&self, step: &Step, id: LoopId) -> bool {
        let symbols = &self.setting.nest.symbols;
        let offsets = step.statement.into_iter().flat_map(Statement::accesses).map(|it| &it.address.offset);
        offsets
            .flat_map(|it| symbols.parts(it))
            .any(|var| symbols.clamp(var).is_some() && symbols.var_loops(var).contains(id))
    }

    /// Whether a store to memory, with those beside it, fills only a part of what it passes in a loop.
    fn leaves_gaps(&self, store: &Step, id: LoopId) -> bool {
        let address = |step: &Step| Some(step.statement?.accesses().first().filter(|it| it.write)?.address.clone());
        address(store).zip(store.stride(id)).is_some_and(|(own, stride)| {
            let beside = self.steps.iter().filter_map(|other| address(other)?.beyond(&own));
            stride > store.bytes * beside.filter(|gap| gap.abs() < stride).count() as i128
        })
    }
}
