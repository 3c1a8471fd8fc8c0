//! Tests at the top of a strip that no store to an element of an array can reach a variable, such as a size.

use super::STRIP;
use super::split::{Split, may_change};
use crate::extract::chunk::Chunk;
use crate::extract::counting::{number, widened};
use crate::extract::forecast::Forecast;
use crate::extract::pointers::in_object;
use crate::llvm::{Builder, Host, IntPredicate, Loop, Opcode, Value};
use crate::model::extend_unique;
use crate::read::{Kind, NEAR_FIELDS, classify};

/// No index that lies further from zero is bounded enough.
const MOST_INDEX: i64 = 1 << 32;
/// Below this, the length of a list does not wrap round within a strip.
const MOST_LENGTH: i64 = 1 << 30;
/// How many operations may lie between such a length and its phi.
const MOST_LINKS: usize = 6;
const MOST_STEP: i64 = 64;
const MOST_FENCES: usize = 24;

/// The bytes that the stores of a strip may reach, from the array's pointer.
struct Reach {
    start: i64,
    end: i64,
    /// The phi with the length of a list, and the bytes of an element. They add to both.
    list: Option<(Value, i64)>,
}

pub struct Fence {
    store: Value,
    array: Forecast,
    reach: Reach,
    variable: Value,
    bytes: i64,
}

pub fn array_of(pointer: Value, root: Loop) -> Value {
    pointer.gep_chain().find(|&it| !root.defines(it) || !it.is_gep()).unwrap_or(pointer)
}

/// The address of another field of the struct that a load reads from, which the top of an iteration can read.
pub fn neighbour(load: Value, root: Loop, host: &Host) -> Option<Value> {
    let is_field =
        |it: &Value| root.defines(*it) && matches!(classify(*it), Kind::Load) && !root.defines(it.operand(0));
    let (object, offset) = is_field(&load).then(|| in_object(load.operand(0), host))?;
    let is_near = |it: &Value| {
        let (other, at) = in_object(it.operand(0), host);
        other == object && at.abs_diff(offset) < NEAR_FIELDS as u64 && Forecast::of(*it, root, host).is_some()
    };
    root.instructions().filter(is_field).find(is_near).map(|it| it.operand(0))
}

/// What the pointer to an array is at the top. One that has a [`neighbour`] can be loaded once the two share a page.
pub fn forecast(array: Value, root: Loop, host: &Host) -> Option<Forecast> {
    Forecast::of(array, root, host).or_else(|| neighbour(array, root, host).map(|_| Forecast::Field(array)))
}

/// The phi of the header that a value is made from by adding small numbers, and the most that those come to.
fn growth(value: Value, root: Loop, host: &Host, links: usize) -> Option<(Value, i64)> {
    let (block, links) = (value.block().filter(|&at| host.loop_of(at) == Some(root))?, links.checked_sub(1)?);
    let of_any = |ways: Vec<Value>| {
        let ways = ways.into_iter().map(|it| growth(it, root, host, links));
        ways.reduce(|a, b| a.zip(b).filter(|(a, b)| a.0 == b.0).map(|(a, b)| (a.0, a.1.max(b.1))))?
    };
    match value.opcode()? {
        Opcode::Phi if block == root.header() => Some((value, 0)),
        Opcode::Phi => of_any(value.operands().collect()),
        Opcode::Select => of_any(value.operands().skip(1).collect()),
        Opcode::Add => [0, 1].into_iter().find_map(|at| {
            let (phi, most) = growth(value.operand(at), root, host, links)?;
            let step = host.signed_range(value.operand(1 - at));
            (step.0 >= 0 && step.1 <= MOST_STEP).then(|| (phi, most + step.1))
        }),
        _ => None,
    }
}

/// The same for an index at the end of a list, with the most that it gains in a strip.
fn list_end(index: Value, root: Loop, host: &Host) -> Option<(Value, i64)> {
    let own = if matches!(index.opcode(), Some(Opcode::SExt | Opcode::ZExt)) { index.operand(0) } else { index };
    own.ty().int_bits().filter(|bits| (32..=64).contains(bits))?;
    let (phi, ahead) = growth(own, root, host, MOST_LINKS)?;
    let (same, step) = growth(phi.incoming_from(root.latch()?), root, host, MOST_LINKS)?;
    (same == phi).then_some((phi, ahead + step * STRIP))
}

fn reach(store: Value, root: Loop, host: &Host) -> Option<Reach> {
    let mut reach = Reach { start: 0, end: host.function.store_size(store.operand(0).ty()) as i64, list: None };
    for gep in store.operand(1).gep_chain().take_while(|&it| root.defines(it) && it.is_gep()) {
        let (offset, indices) = host.gep_offset(gep)?;
        let (mut low, mut high) = (offset, offset);
        for (index, scale) in indices {
            (scale > 0 && index.ty().int_bits()? <= 64).then_some(())?;
            let list = list_end(index, root, host).filter(|_| reach.list.is_none());
            let narrow = if index.opcode() == Some(Opcode::SExt) { index.operand(0) } else { index };
            let (least, most) = list.map_or_else(|| host.signed_range(narrow), |(_, most)| (0, most));
            (least >= -MOST_INDEX && most <= MOST_INDEX).then_some(())?;
            reach.list = reach.list.or(list.map(|(phi, _)| (phi, scale)));
            (low, high) = (low.checked_add(least.checked_mul(scale)?)?, high.checked_add(most.checked_mul(scale)?)?);
        }
        (reach.start, reach.end) = (reach.start.checked_add(low)?, reach.end.checked_add(high)?);
    }
    reach.end.checked_sub(reach.start).filter(|&bytes| bytes < i64::MAX / 2).map(|_| reach)
}

impl Fence {
    /// The fence between a store and a load, and those that keep all stores from the pointers to their arrays.
    pub fn all(load: Value, store: Value, split: &Split, host: &Host) -> Option<Vec<Self>> {
        let (mut pairs, mut fences) = (vec![(load, store)], Vec::new());
        while let Some(&(load, store)) = pairs.get(fences.len()) {
            let fence = Self::of(load, store, split, host).filter(|_| fences.len() < MOST_FENCES)?;
            if let Forecast::Field(pointer) = fence.array {
                let changes = |writer: &Value| may_change(*writer, pointer, split.root, host);
                split.calls().find(changes).is_none().then_some(())?;
                extend_unique(&mut pairs, split.stores().filter(changes).map(|store| (pointer, store)));
            }
            fences.push(fence);
        }
        Some(fences)
    }

    /// What it keeps apart.
    pub fn key(&self) -> (Value, i64, Value) {
        (self.variable, self.bytes, self.store)
    }

    fn of(load: Value, store: Value, split: &Split, host: &Host) -> Option<Self> {
        let (root, variable) = (split.root, Some(load.operand(0)).filter(|&it| !split.root.defines(it))?);
        let (bytes, array) = (host.function.store_size(load.ty()) as i64, array_of(store.operand(1), root));
        let is_whole = (variable.is_constant() || variable.opcode() == Some(Opcode::Alloca))
            && variable.gep_chain().count() == 1
            && host.dereferenceable_bytes(variable) == bytes as u64;
        // No index leads from one object to another, and a pointer may stand just behind its own. But LLVM may add a part
        // of the index ahead of the loop, which can lead anywhere.
        let object = array
            .gep_chain()
            .last()
            .filter(|it| is_whole && !matches!(it.opcode(), Some(Opcode::Phi | Opcode::Select)));
        let array = object.unwrap_or(array);
        let reach = if object.is_some() { Reach { start: -1, end: 1, list: None } } else { reach(store, root, host)? };
        let array = forecast(array, root, host).filter(|forecast| match *forecast {
            Forecast::Invariant(it) | Forecast::Field(it) => it == array,
            _ => false,
        })?;
        Some(Self { store, array, reach, variable, bytes })
    }

    pub fn emit(&self, chunk: &mut Chunk, builder: &Builder) {
        let (Self { reach, bytes, .. }, word) = (self, chunk.left.ty());
        let array = number(self.array.build(builder, &|phi| chunk.now(phi)), builder);
        let mut start = builder.binary(Opcode::Add, array, word.int(reach.start - (bytes - 1)));
        if let Some((phi, scale)) = reach.list {
            let length = widened(number(chunk.now(phi), builder), builder);
            chunk.require(IntPredicate::ULT, length, word.int(MOST_LENGTH));
            start = builder.binary(Opcode::Add, start, builder.binary(Opcode::Mul, length, word.int(scale)));
        }
        let distance = builder.binary(Opcode::Sub, number(self.variable, builder), start);
        chunk.require(IntPredicate::UGE, distance, word.int(reach.end - reach.start + bytes - 1));
    }
}
