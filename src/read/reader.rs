//! The state of one reading. The other files add their steps to [`Reader`].

use super::carried::Scalars;
use super::memory::Memory;
use super::origin::Origin;
use super::shape::Shape;
use crate::llvm::{Block, Host, Loop, Type, Value};
use crate::model::{
    Action, Address, Assumption, Group, LoopId, LoopSet, Nest, Poly, Predicate, Refusal, Statement, ValueId, ValueType,
    Var,
};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// A load ahead of the nest whose memory is still there.
pub struct EarlierLoad {
    pub address: Address,
    pub load: Value,
    /// Whether nothing has been stored since.
    pub is_current: bool,
}

/// Where the walk is: inside which loop, and under which condition.
#[derive(Clone, Default)]
pub struct Spot {
    pub scope: Option<LoopId>,
    pub predicate: Predicate,
}

/// An assumption whose fate is settled once the whole nest has been read.
#[derive(Clone)]
pub struct Pending {
    pub assumption: Assumption,
    /// It holds for this loop's iterations instead.
    pub throughout: Option<LoopId>,
    /// It matters only if this statement does.
    pub owner: Option<ValueId>,
}

/// Invariants that are taken to be one number. A field that the nest loads goes by its address.
#[derive(Clone, Copy, Default)]
pub struct Constants {
    pub invariants: [Option<Value>; 4],
    pub number: i64,
}

/// Loops that count from the counter of another, each with that one.
pub type Windows = [Option<(LoopId, LoopId)>; 3];

/// What a reading takes for granted, and leaves to the guard.
#[derive(Clone, Copy, Default)]
pub struct Guesses {
    /// No path with an obstacle on it is taken.
    pub no_cold_paths: bool,
    /// All rows are whole, and no loop is skipped.
    pub whole_rows: bool,
    /// But rows that are structs need not be equally long.
    pub uneven_rows: bool,
    /// A length that a loop steps through is a multiple of the step.
    pub whole_lengths: bool,
    /// Each flag that chooses between addresses is as the version says.
    pub one_layout: bool,
    /// No call that takes only numbers has an effect. No guard checks this, so it serves only remarks.
    pub pure_calls: bool,
    /// Memory is neither allocated nor freed. No guard checks this, so it serves only proofs about addresses.
    pub no_upkeep: bool,
    /// A slot that lives within one iteration is memory like any other. The caller must do without it.
    pub keeps_slots: bool,
    /// A load whose value is dropped still runs.
    pub every_load: bool,
    /// Exits that depend on data say nothing against the other guesses. Their assumptions stay.
    pub no_data_exits: bool,
    /// Panics on data are statements.
    pub past_panics: bool,
    /// Loads that are data, since the guard may not make them.
    pub unsafe_loads: [Option<Value>; 3],
    pub constants: Constants,
    /// No test holds an entry of a table.
    pub no_tables: bool,
    /// It is better to load again what LLVM keeps in a phi. This is only about speed.
    pub restored_loads: bool,
    /// So are these.
    pub windows: Windows,
    /// The forms of `options` and `results` are the better ones. So is this.
    pub general: bool,
}

pub struct Reader<'a> {
    pub host: &'a Host,
    pub root: Loop,
    pub version: usize,
    pub has_versions: bool,
    pub has_general_form: bool,
    pub is_for_tiles: bool,
    pub has_restored_loads: bool,
    /// Selects that have got their branch back.
    pub restored_selects: Vec<Value>,
    /// Whether it has passed a place that would be read in another way if rows were taken to be whole.
    pub has_met_rows: bool,
    /// The loops over rows that have been taken to be equally long.
    pub even_rows: Vec<LoopId>,
    pub guesses: Guesses,
    /// Whether it goes on past an obstacle.
    pub is_sketch: bool,
    /// What the trip counts of loops were divided by, on the guess that rows are whole.
    pub pitches: Vec<(LoopId, Poly)>,
    /// What is left of a slice, and the length that it was taken to reach, on the same guess.
    pub chunks: Vec<(Poly, Poly)>,
    /// Lengths that are taken to be multiples of a pitch.
    pub multiples: Vec<(Var, Poly)>,
    pub nest: Nest,
    pub origin: Origin,
    pub obstacle: Option<Refusal>,
    pub ids: HashMap<Value, ValueId>,
    pub types: Vec<Type>,
    pub shapes: Vec<Shape>,
    /// Edges that the copy lacks, since the guard shows that they are never taken.
    pub dead_edges: HashSet<(Block, Block)>,
    /// The invariant branches that skip a loop for left-over iterations. They become tests, as those on counters do.
    pub remainder_tests: HashSet<Block>,
    /// Those of them that only a NaN takes.
    pub nan_edges: Vec<(Block, Block)>,
    pub memory: Memory,
    pub scalars: Scalars,
    /// Counts up along the walk.
    pub position: u32,
    pub earlier_loads: Vec<EarlierLoad>,
    /// Where the code ahead stores a zero, such as the capacity of a new `Vec`. Only guesses are judged by it.
    pub zeroed: Vec<Address>,
    /// Data that side exits depend on. Its loads count when the nest's walk through memory is judged.
    pub watched: Vec<ValueId>,
    pub pending: Vec<Pending>,
    /// The lifetime markers of each stack slot: whether it starts there, and when.
    pub lifetimes: Vec<(Value, bool, Predicate)>,
}

impl<'a> Reader<'a> {
    pub fn new(root: Loop, host: &'a Host, version: usize, guesses: Guesses) -> Self {
        let windows = LoopSet::of(guesses.windows.iter().flatten().map(|window| window.0));
        Self {
            host,
            root,
            version,
            has_versions: false,
            has_general_form: false,
            is_for_tiles: false,
            has_restored_loads: false,
            restored_selects: Vec::new(),
            has_met_rows: false,
            even_rows: Vec::new(),
            guesses,
            is_sketch: false,
            pitches: Vec::new(),
            chunks: Vec::new(),
            multiples: Vec::new(),
            nest: Nest {
                pointer_bits: host.function.pointer_bits(),
                groups: vec![Group::default()],
                windows,
                ..Nest::default()
            },
            origin: Origin { loops: root.tree(), ..Origin::default() },
            obstacle: None,
            ids: HashMap::default(),
            types: Vec::new(),
            shapes: Vec::new(),
            dead_edges: HashSet::default(),
            remainder_tests: HashSet::default(),
            nan_edges: Vec::new(),
            memory: Memory::default(),
            scalars: Scalars::default(),
            position: 0,
            earlier_loads: Vec::new(),
            zeroed: Vec::new(),
            watched: Vec::new(),
            pending: Vec::new(),
            lifetimes: Vec::new(),
        }
    }

    pub fn refuse(&mut self, refusal: Refusal) {
        self.obstacle.get_or_insert(refusal);
    }

    pub fn has_stopped(&self) -> bool {
        self.obstacle.is_some() && !self.is_sketch
    }

    pub fn id(&mut self, value: Value) -> ValueId {
        match self.ids.get(&value) {
            Some(&id) => id,
            None => {
                let id = self.fresh(value);
                self.ids.insert(value, id);
                id
            }
        }
    }

    /// A new value with the type of `like`.
    pub fn fresh(&mut self, like: Value) -> ValueId {
        let ty = like.ty();
        crate::model::extend_unique(&mut self.types, [ty]);
        let bytes =
            if ty.is_storable() { self.host.function.element_size(ty).try_into().unwrap_or(u32::MAX) } else { 0 };
        self.nest.types.push(ValueType {
            id: self.types.iter().position(|&other| other == ty).unwrap_or(0),
            bytes,
            is_float: ty.is_float(),
            is_element: super::same_bits::fits_lanes(ty, self.host.function),
        });
        self.origin.values.push(like);
        ValueId(self.origin.values.len() as u32 - 1)
    }

    /// The innermost loop of the nest around a block.
    pub fn scope_of(&self, block: Block) -> Option<LoopId> {
        let innermost = self.host.loop_of(block)?;
        self.origin.loops.iter().position(|&other| other == innermost).map(|at| LoopId(at as u8))
    }

    pub fn loops_around(&self, scope: Option<LoopId>) -> LoopSet {
        scope.map_or(LoopSet::NONE, |id| LoopSet::of(self.shapes[id.index()].path.iter().copied()))
    }

    /// Adds a statement with the type and source line of the given values.
    pub fn push(&mut self, value: ValueId, like: Value, source: Value, spot: &Spot, action: Action) -> ValueId {
        let (like, source) = (self.id(like), self.id(source));
        let group = self.nest.groups.len() - 1;
        self.nest.groups[group].statements.push(Statement {
            value,
            like,
            source,
            predicate: spot.predicate.clone(),
            action,
        });
        value
    }

    /// Adds the statement that gives an instruction its value.
    pub fn define(&mut self, instruction: Value, spot: &Spot, action: Action) -> ValueId {
        let value = self.id(instruction);
        self.push(value, instruction, instruction, spot, action)
    }

    /// Adds a statement that the program lacks, with the type and source line of `like`.
    pub fn invent(&mut self, like: Value, spot: &Spot, action: Action) -> ValueId {
        let value = self.fresh(like);
        self.push(value, like, like, spot, action)
    }
}
