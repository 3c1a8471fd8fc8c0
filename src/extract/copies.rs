//! A work array that only holds a copy of a column, or something cheap that is computed from it. Each load from the
//! array computes its element again, so that the columns share nothing and need no buffer.
//!
//! The loop that filled the array stays, without its store, for the sake of its side exits.

use super::arrays::{Array, Life, pointer_of};
use super::chunk::Body;
use super::coverage::{self, Coverage};
use super::pointers::{bases_of, leads_to};
use crate::llvm::{Builder, Host, Loop, Opcode, Value};
use crate::model::{Statement, extend_unique};
use crate::read::contraction::is_product;
use crate::read::{self, Reading, is_cheap};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// How many instructions each load may turn into.
const MOST_INSTRUCTIONS: usize = 24;

pub struct Copied {
    pub reading: Reading,
    pub coverage: Coverage,
    store: Value,
    /// The loop around the store, each of whose iterations fills the next element.
    filler: Loop,
    /// What the stored value and its address are made from, and is not at hand where the array is read.
    parts: Vec<Value>,
}

/// What an iteration adds to a phi: an integer, or the index of a `getelementptr`.
fn step(phi: Value, filler: Loop) -> Option<(Value, Value)> {
    let next = phi.incoming_from(filler.latch()?);
    let is_step = matches!(next.opcode()?, Opcode::Add | Opcode::GetElementPtr) && next.operand_count() == 2;
    let step = next.operands().filter(|&it| it != phi).exactly_one().ok()?;
    (is_step && !filler.defines(step) && step.ty().int_bits().is_some_and(|bits| bits <= 64)).then_some((next, step))
}

/// Whether two pointers lie in different objects in any two iterations. Alias analysis speaks of one iteration only.
fn are_always_apart(pointers: [Value; 2], natural: Loop, host: &Host) -> bool {
    let is_apart = |fixed, other| {
        let is_distinct = |&base: &Value| !natural.defines(base) && host.distinct_objects(base, other);
        bases_of(fixed, natural).is_some_and(|bases| bases.iter().all(is_distinct))
    };
    let [a, b] = pointers;
    is_apart(a, b) || is_apart(b, a)
}

pub fn find(array: &Array, natural: Loop, host: &Host) -> Option<Copied> {
    let is_store = |it: &Value| it.opcode() == Some(Opcode::Store);
    let (stores, loads): (Vec<_>, Vec<_>) = array.accesses.iter().copied().partition(is_store);
    let store =
        stores.into_iter().exactly_one().ok().filter(|_| array.life != Life::Seen && array.clearing.is_none())?;
    let filler = host.loop_of(store.block()?).filter(|it| it.parent() == Some(natural) && it.children().is_empty())?;
    let places = loads.iter().filter_map(|load| load.block()).collect_vec();
    let is_alike = |load: &Value| load.ty() == store.operand(0).ty() && !filler.defines(*load);
    (loads.iter().all(is_alike) && host.dominates(store.block()?, filler.latch()?)).then_some(())?;

    let others = natural.instructions().filter(|&it| it != store);
    let writes = others.filter(|it| is_store(it) || it.intrinsic().is_some_and(|name| name.starts_with("mem")));
    let comes_between =
        |write: &Value| places.iter().any(|&to| write.block().is_none_or(|it| leads_to(it, to, natural)));
    let writes = writes.filter(comes_between).map(pointer_of).collect_vec();
    let is_at_hand = |value: &Value| {
        let dominates = |block| places.iter().all(|&place| host.dominates(block, place));
        !natural.defines(*value) || !filler.defines(*value) && value.block().is_some_and(dominates)
    };
    let (mut parts, mut next) = (store.operands().filter(|it| !is_at_hand(it)).collect_vec(), 0);
    while let Some(&part) = parts.get(next) {
        let operands = match part.opcode().filter(|_| next < MOST_INSTRUCTIONS)? {
            Opcode::Phi if part.block() == Some(filler.header()) => {
                vec![part.incoming_from(filler.preheader()?), step(part, filler)?.1]
            }
            Opcode::Phi | Opcode::Freeze => return None,
            // The store rounds a product, and a sum that took it directly might not.
            _ if part == store.operand(0) && is_product(part) => return None,
            Opcode::Load if writes.iter().all(|&to| are_always_apart([to, part.operand(0)], natural, host)) => {
                vec![part.operand(0)]
            }
            _ if part.is_speculatable() && part.opcode() != Some(Opcode::Load) && is_cheap(part) => {
                part.operands().collect()
            }
            _ => return None,
        };
        extend_unique(&mut parts, operands.into_iter().filter(|it| !is_at_hand(it)));
        next += 1;
    }
    parts.iter().all(|part| !loads.contains(part)).then_some(())?;

    let reading = read::without_upkeep(natural, host, 0);
    let (nest, origin) = (&reading.nest, &reading.origin);
    let write = nest.statements().flat_map(Statement::accesses).find(|it| origin.value(it.source) == store)?;
    let (stride, _) = write.address.offset.linear_in(nest.symbols.counter(origin.id_of(filler)?))?;
    (stride.as_constant() == Some(array.element_bytes.into())).then_some(())?;
    let coverage = coverage::of_array(array, &reading, host, false).filter(|it| it.visits.is_none())?;
    Some(Copied { reading, coverage, store, filler, parts })
}

impl Copied {
    /// Takes the array out of a clone of the loop.
    pub fn forward(&self, array: &Array, body: &Body, builder: &Builder) {
        let word = builder.function.int_type(64);
        for load in array.accesses.iter().filter(|&&it| it != self.store).map(|&it| body.clone_of(it)) {
            builder.move_before(load);
            let first = self.again(self.store.operand(1), word.zero(), body, builder, &mut HashMap::default());
            let [here, first] = [load.operand(0), first].map(|it| builder.cast(Opcode::PtrToInt, it, word));
            let shift = word.int(array.element_bytes.trailing_zeros().into());
            let iteration = builder.binary(Opcode::LShr, builder.binary(Opcode::Sub, here, first), shift);
            load.replace_uses(self.again(self.store.operand(0), iteration, body, builder, &mut HashMap::default()));
            load.erase();
        }
        body.clone_of(self.store).erase();
    }

    /// What a value was in an iteration of the filler.
    fn again(
        &self,
        value: Value,
        at: Value,
        body: &Body,
        builder: &Builder,
        made: &mut HashMap<Value, Value>,
    ) -> Value {
        if let Some(&known) = made.get(&value) {
            return known;
        } else if !self.parts.contains(&value) {
            return body.clone_of(value);
        }
        let phi = (value.opcode() == Some(Opcode::Phi)).then(|| step(value, self.filler).zip(self.filler.preheader()));
        let mut again = |value| self.again(value, at, body, builder, made);
        let copy = match phi.flatten() {
            Some(((next, step), preheader)) => {
                let (start, step) = (again(value.incoming_from(preheader)), again(step));
                let step = if value.ty().is_pointer() { builder.resize(step, at.ty()) } else { step };
                builder.copy(next, &[start, builder.binary(Opcode::Mul, builder.resize(at, step.ty()), step)])
            }
            None => builder.copy(value, &value.operands().map(again).collect_vec()),
        };
        copy.drop_promises();
        builder.function.keep_only_metadata(copy, &["tbaa"]);
        builder.function.drop_facts_of_one_call(copy);
        made.insert(value, copy);
        copy
    }
}
