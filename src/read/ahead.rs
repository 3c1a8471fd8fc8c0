//! A nest that runs ahead of code which the program has between its iterations; see `extract/regions`.
//!
//! That code may leave the loop, or store to what decides on later loads. So each load must be one that the original is
//! sure to make, or lie in memory that is sure to be there.

use super::reader::Reader;
use crate::llvm::{Function, Value};
use crate::model::{Access, Action, Clearances, InvariantLoad, LoopId, Poly, Refusal, Statement, ValueId};
use itertools::Itertools;

/// The attribute of a draft with such a nest.
pub const RUNS_AHEAD: &str = "loop-interchange-runs-ahead";
/// That of one whose program may leave the loop there.
pub const MAY_LEAVE: &str = "loop-interchange-may-leave";
const KNOWLEDGE: &str = "loop-interchange.knowledge";
const CLEARANCES: &str = "loop-interchange.clearances";
const ROOT: LoopId = LoopId(0);

/// What the draft knows of a load.
#[derive(Clone, Copy, Default)]
pub struct Knowledge {
    /// Whether the clearances must keep off its memory.
    pub is_exposed: bool,
    /// Whether it comes before all code that the nest lacks and that may leave the loop.
    pub comes_first: bool,
    /// Whether no store can change what it finds in the first iteration.
    pub starts_settled: bool,
    /// The same for all iterations.
    pub is_fixed: bool,
    /// The same once the guard has passed, which works out the clearances last.
    pub is_settled: bool,
}

fn note(instruction: Value, kind: &str, numbers: impl Iterator<Item = i64>) {
    let function = instruction.function().expect("an instruction");
    // The C API would unwrap a tuple of one number.
    let nodes = [function.text_node(kind)].into_iter().chain(numbers.map(|it| function.int_node(32, it))).collect_vec();
    function.set_metadata(instruction, kind, function.tuple(&nodes));
}

fn noted(instruction: Value, kind: &str, function: Function) -> Option<Vec<i64>> {
    instruction.opcode()?;
    function.metadata(instruction, kind)?.operands().into_iter().skip(1).map(|it| it.as_int(function)).collect()
}

impl Knowledge {
    pub fn note_on(self, load: Value) {
        let bits = [self.is_exposed, self.comes_first, self.starts_settled, self.is_fixed, self.is_settled];
        note(load, KNOWLEDGE, bits.into_iter().map(i64::from));
    }
}

/// Marks the stack slot for [`Clearances`].
pub fn ask_for_clearances(slot: Value, bytes: impl Iterator<Item = u32>) {
    note(slot, CLEARANCES, bytes.map(i64::from));
}

impl Reader<'_> {
    fn knowledge(&self, access: &Access) -> Option<Knowledge> {
        let bits = noted(self.origin.value(access.source), KNOWLEDGE, self.host.function)?;
        let [is_exposed, comes_first, starts_settled, is_fixed, is_settled] =
            bits.into_iter().map(|bit| bit != 0).collect_array()?;
        Some(Knowledge { is_exposed, comes_first, starts_settled, is_fixed, is_settled })
    }

    pub(super) fn check_running_ahead(&mut self) {
        let function = self.host.function;
        if !function.has_attribute(RUNS_AHEAD) {
            return;
        }
        let unknown = self.accesses().find(|access| !access.write && self.knowledge(access).is_none());
        if let Some(source) = unknown.map(|access| access.source).or_else(|| self.unsafe_load()) {
            return self.refuse(Refusal::UnsafeLoad(source));
        }
        let exposed = self.accesses().filter(|it| self.knowledge(it).is_some_and(|known| known.is_exposed));
        let loads = exposed.map(|access| access.source).collect();
        let mut slots = function.blocks().take(1).flat_map(|entry| entry.instructions());
        let (slot, bytes) = slots.find_map(|it| Some((it, noted(it, CLEARANCES, function)?))).expect("a stack slot");
        let bytes = bytes.into_iter().map(|it| it as u32).collect_vec();
        self.nest.clearances = (!bytes.is_empty()).then(|| Clearances { slot: self.id(slot), bytes, loads });
    }

    /// A load that is not known to be safe. The guard gets what the others need.
    fn unsafe_load(&mut self) -> Option<ValueId> {
        let (known, goes_on) =
            (|it: &Access| self.knowledge(it).unwrap_or_default(), !self.host.function.has_attribute(MAY_LEAVE));
        // These decide which loads there are, and where. The guard makes them.
        let (nest, mut steering) = (&self.nest, self.nest.invariant_loads.iter());
        let is_certain = goes_on && steering.clone().all(|load| known(&load.access).is_settled);
        let is_fixed = goes_on && steering.clone().all(|load| known(&load.access).is_fixed);
        let moves = |form: &Poly| nest.symbols.loops(form).contains(ROOT) && !nest.bounds(ROOT).contains(form);
        let is_made_at_once = |load: &InvariantLoad| {
            known(&load.access).starts_settled && !moves(&load.access.address.sum()) && !load.tests.iter().any(moves)
        };
        if let Some(late) = steering.find(|load| !is_fixed && !is_made_at_once(load)) {
            return Some(late.access.source);
        } else if goes_on && self.accesses().all(|access| access.write || known(access).is_settled) {
            return None;
        }
        let loads =
            self.nest.statements().filter(|it| matches!(it.action, Action::Load(_)) && !it.accesses().is_empty());
        let is_safe = |reader: &mut Self, load: &Statement| {
            let (nest, access) = (&reader.nest, &load.accesses()[0]);
            let is_plain = load.predicate.flags.iter().all(|flag| nest.statement(flag.0).is_none());
            let comes_first = reader.knowledge(access).is_some_and(|it| it.comes_first);
            !load.has_data(&nest.symbols) && (is_certain && is_plain || reader.is_there(load, comes_first, ROOT))
        };
        loads.cloned().collect_vec().iter().find(|load| !is_safe(self, load)).map(|load| load.accesses()[0].source)
    }
}
