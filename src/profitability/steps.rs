//! A leaf as the processor sees it: its statements, and the loads and stores by which values pass between leaves.

use super::streams::UnitLoops;
use super::stride::Stride;
use super::{Target, Vectors};
use crate::model::{Array, Band, Group, LoopId, LoopSet, Nest, Place, Placed, Poly, Statement, ValueId};
use crate::schedule::place_loops;
use itertools::Itertools;
use smallvec::SmallVec;

pub struct Setting<'s> {
    pub nest: &'s Nest,
    pub groups: &'s [Group],
    pub target: &'s Target,
    pub vectors: Vectors,
    /// The loop whose run-time strides are taken to be one element.
    pub unit: Option<UnitLoops>,
    /// Whether the loops are the program's own, which have their bounds checks and clamps.
    pub is_original: bool,
    /// See [`super::comparison::Goal::skips_idle_lanes`].
    pub skips_idle_lanes: bool,
}

type Strides = Vec<(LoopId, Option<i128>)>;

/// A statement, or the load or store by which a value passes between leaves.
pub struct Step<'s> {
    pub statement: Option<&'s Statement>,
    pub value: ValueId,
    pub operands: SmallVec<[ValueId; 4]>,
    pub is_store: bool,
    /// For a load or store: the loops that choose its element, and the bytes that it moves in each, if known.
    pub place: Option<(LoopSet, Strides)>,
    pub bytes: i128,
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

pub fn steps<'s>(setting: &Setting<'s>, placed: &Placed) -> Vec<Step<'s>> {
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
    pub fn stride(&self, id: LoopId) -> Option<i128> {
        let strides = self.place.iter().flat_map(|(_, strides)| strides);
        strides.into_iter().find(|(other, _)| *other == id).map_or(Some(0), |(_, bytes)| *bytes)
    }

    pub fn is_scalar(&self) -> bool {
        self.statement.is_none_or(|statement| statement.scalar().is_some())
    }
}
