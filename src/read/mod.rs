//! Turns a loop tree in normal form into a [`Nest`]. It changes nothing.
//!
//! 1. `control` finds each loop's counted exit and sets the side exits aside.
//! 2. `body` walks the blocks in order and writes statements, with `instructions` and `scalars`.
//!    Addresses and conditions come from `symbolic`, `formula` and `induction`.
//! 3. `tidy` removes what is dead, and `fixed` lists the loads that the guard is to make.
//!
//! Reading goes on past an obstacle, so that a remark can still say how the nest walks memory.

mod body;
mod context;
mod control;
mod errno;
mod fixed;
mod formula;
pub mod glance;
mod induction;
mod instructions;
mod nonlinear;
mod precision;
mod reduction;
mod scalars;
mod slices;
pub mod survey;
mod symbolic;
mod tidy;

use crate::llvm::{Block, Host, Loop, Type, Value};
use crate::model::{
    Action, Assumption, Group, LoopId, LoopSet, Nest, Poly, Predicate, Refusal, Statement, ValueId, ValueType,
};
use control::Shape;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Where the parts of a [`Nest`] are in the function.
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
    /// Instructions that see other operands in the copy, so that their flags no longer hold.
    pub regrouped: HashSet<ValueId>,
}

impl Origin {
    pub fn value(&self, id: ValueId) -> Value {
        self.values[id.0 as usize]
    }
}

pub struct Reading {
    pub nest: Nest,
    pub origin: Origin,
    /// The first reason why the nest must stay. If there is one, the nest is only a sketch.
    pub obstacle: Option<Refusal>,
    /// Whether an invariant branch chooses between loops, so that `version` made a difference.
    pub has_versions: bool,
}

/// Where the walk is: inside which loop, and under which condition.
#[derive(Clone, Default)]
struct Spot {
    scope: Option<LoopId>,
    predicate: Predicate,
}

/// An assumption whose fate is settled once the whole nest has been read.
#[derive(Clone)]
struct Wish {
    assumption: Assumption,
    /// It holds for this loop's iterations instead.
    throughout: Option<LoopId>,
    /// It matters only if this statement does.
    owner: Option<ValueId>,
}

struct Reader<'a> {
    host: &'a Host,
    root: Loop,
    version: usize,
    has_versions: bool,
    nest: Nest,
    origin: Origin,
    obstacle: Option<Refusal>,
    ids: HashMap<Value, ValueId>,
    types: Vec<Type>,
    shapes: Vec<Shape>,
    /// Edges that the copy lacks, since the guard shows that they are never taken.
    dead_edges: HashSet<(Block, Block)>,
    memory: symbolic::Memory,
    scalars: scalars::Scalars,
    /// Counts up along the walk.
    position: u32,
    earlier_loads: Vec<context::EarlierLoad>,
    /// Data that side exits depend on. Its loads count when the nest's walk through memory is judged.
    watched: Vec<ValueId>,
    wishes: Vec<Wish>,
    /// The lifetime markers of each stack slot: whether it starts there, and when.
    lifetimes: Vec<(Value, bool, Predicate)>,
}

/// Reads the nest under `root`. Of two loops that an invariant branch chooses between, `version` picks one.
pub fn nest(root: Loop, host: &Host, version: usize) -> Reading {
    let origin = Origin { loops: root.tree(), ..Origin::default() };
    let nest = Nest {
        pointer_bits: host.function.pointer_bits(),
        is_repeated: root.parent().is_some(),
        groups: vec![Group::default()],
        ..Nest::default()
    };
    let (ids, types, shapes, dead_edges, memory, scalars, earlier_loads, watched, wishes, lifetimes) =
        Default::default();
    let mut reader = Reader {
        host,
        root,
        version,
        has_versions: false,
        nest,
        origin,
        obstacle: None,
        ids,
        types,
        shapes,
        dead_edges,
        memory,
        scalars,
        position: 0,
        earlier_loads,
        watched,
        wishes,
        lifetimes,
    };
    match reader.find_shapes() {
        Ok(()) => {
            reader.read_loop(LoopId(0), &Spot::default());
            reader.tidy();
        }
        Err(refusal) => reader.refuse(refusal),
    }
    Reading { nest: reader.nest, origin: reader.origin, obstacle: reader.obstacle, has_versions: reader.has_versions }
}

impl Reader<'_> {
    fn refuse(&mut self, refusal: Refusal) {
        self.obstacle.get_or_insert(refusal);
    }

    fn id(&mut self, value: Value) -> ValueId {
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
    fn fresh(&mut self, like: Value) -> ValueId {
        let ty = like.ty();
        crate::model::extend_unique(&mut self.types, [ty]);
        let bytes =
            if ty.is_storable() { self.host.function.element_size(ty).try_into().unwrap_or(u32::MAX) } else { 0 };
        self.nest.types.push(ValueType { id: self.types.iter().position(|&other| other == ty).unwrap_or(0), bytes });
        self.origin.values.push(like);
        ValueId(self.origin.values.len() as u32 - 1)
    }

    /// The innermost loop of the nest around a block.
    fn scope_of(&self, block: Block) -> Option<LoopId> {
        let own = self.host.loop_of(block)?;
        self.origin.loops.iter().position(|&other| other == own).map(|at| LoopId(at as u8))
    }

    fn loops_around(&self, scope: Option<LoopId>) -> LoopSet {
        scope.map_or(LoopSet::NONE, |id| LoopSet::of(self.shapes[id.index()].path.iter().copied()))
    }

    /// Adds a statement with the type and source line of the given values.
    fn push(&mut self, value: ValueId, like: Value, source: Value, spot: &Spot, action: Action) -> ValueId {
        let (like, source) = (self.id(like), self.id(source));
        let run = self.nest.groups.len() - 1;
        self.nest.groups[run].statements.push(Statement {
            value,
            like,
            source,
            predicate: spot.predicate.clone(),
            action,
        });
        value
    }

    /// Adds the statement that gives an instruction its value.
    fn define(&mut self, instruction: Value, spot: &Spot, action: Action) -> ValueId {
        let value = self.id(instruction);
        self.push(value, instruction, instruction, spot, action)
    }

    /// Adds a statement that the program lacks, with the type and source line of `like`.
    fn invent(&mut self, like: Value, spot: &Spot, action: Action) -> ValueId {
        let value = self.fresh(like);
        self.push(value, like, like, spot, action)
    }
}
