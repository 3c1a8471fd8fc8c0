//! The way back from the model to the function.

use crate::llvm::{Block, Loop, Value};
use crate::model::{LoopId, Poly, ScalarId, ValueId, Var};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Where the parts of a nest are in the function.
#[derive(Default)]
pub struct Origin {
    /// By [`ValueId`]. A value that the reader made up has one of its type here.
    pub values: Vec<Value>,
    /// By [`LoopId`].
    pub loops: Vec<Loop>,
    pub counted_exits: Vec<(Block, Block)>,
    /// For each loop with a known trip count, the phis that are polynomials in its counter.
    pub counters: HashMap<LoopId, Vec<(Value, Poly)>>,
    /// Each phi of the outermost loop's counted exit, and its value in the copy.
    pub results: Vec<(Value, ValueId)>,
    /// For a size that the nest loads, what the code in front has found there. The memory may have changed since.
    pub earlier: HashMap<Var, Value>,
    /// The invariants that the reading has taken to be a constant.
    pub constants: Vec<Var>,
    /// Instructions that see other operands in the copy, so that their flags no longer hold.
    pub regrouped: HashSet<ValueId>,
    /// The phis of innermost loops that are no reductions, with their scalars.
    pub recurrences: Vec<(ScalarId, Value)>,
    /// Whether floating-point values are more precise in registers than in memory.
    pub has_excess_precision: bool,
}

impl Origin {
    /// The name of a value from outside the nest, or the operation of one inside it.
    pub fn describe(&self, id: ValueId) -> String {
        let value = self.value(id);
        match value.opcode().filter(|_| self.loops[0].defines(value)) {
            Some(opcode) => value.callee().map_or_else(|| format!("{opcode:?}").to_lowercase(), Value::name),
            None => value.label(),
        }
    }

    /// The number of a loop that the model has, with its trip count.
    pub fn id_of(&self, natural: Loop) -> Option<LoopId> {
        let id = LoopId(self.loops.iter().position(|&other| other == natural)? as u8);
        self.counters.contains_key(&id).then_some(id)
    }

    pub fn value(&self, id: ValueId) -> Value {
        self.values[id.0 as usize]
    }
}
