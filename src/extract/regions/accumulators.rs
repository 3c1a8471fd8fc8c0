//! Elements that an inner loop of the head stores to, all at addresses that it does not change. The head keeps each in a
//! variable, and the tail makes the last store.

use super::buffer::Key;
use crate::llvm::{Block, Host, Loop, Opcode, Type, Value};
use crate::read::survey::always_runs;
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The loop only adds integers to it. The variable starts at zero, so the head need not load the element.
    Added,
    /// Each iteration stores it.
    Stored,
    /// A flag says whether any has.
    MaybeStored,
}

pub struct Accumulator {
    pub pointer: Value,
    pub ty: Type,
    pub form: Form,
    pub loads: Vec<Value>,
    pub stores: Vec<Value>,
}

/// The load that a store adds an integer to, if nothing else uses either.
fn added_to(store: Value) -> Option<Value> {
    let sum = Some(store.operand(0)).filter(|it| it.opcode() == Some(Opcode::Add) && it.users().count() == 1)?;
    let is_own = |it: &Value| it.opcode() == Some(Opcode::Load) && it.operand(0) == store.operand(1);
    let load = sum.operands().find(is_own).filter(|it| it.users().count() == 1)?;
    let mut between = std::iter::successors(load.next(), |it| it.next()).take_while(|&it| it != store);
    (load.block() == store.block() && between.all(|it| it.opcode() != Some(Opcode::Store))).then_some(load)
}

/// Fails if the loop stores anywhere else. It ends in the block `exiting`.
pub fn of(natural: Loop, exiting: Block, host: &Host) -> Option<Vec<Accumulator>> {
    let all = |opcode| natural.instructions().filter(move |it| it.opcode() == Some(opcode));
    let is_sure =
        |access: &Value| access.block().is_some_and(|at| always_runs(at, natural, host) && host.dominates(at, exiting));
    let accumulator = |pointer: Value| {
        let stores = all(Opcode::Store).filter(|store| store.operand(1) == pointer).collect_vec();
        let loads = all(Opcode::Load).filter(|load| load.operand(0) == pointer).collect_vec();
        let types = stores.iter().map(|store| store.operand(0)).chain(loads.iter().copied()).map(Value::ty);
        let ty = types.into_iter().all_equal_value().ok().filter(|_| !natural.defines(pointer))?;
        let form = match () {
            () if loads.len() == stores.len() && stores.iter().all(|&store| added_to(store).is_some()) => Form::Added,
            () if stores.iter().any(is_sure) => Form::Stored,
            () => (loads.is_empty() || loads.iter().any(is_sure)).then_some(Form::MaybeStored)?,
        };
        Some(Accumulator { pointer, ty, form, loads, stores })
    };
    all(Opcode::Store).map(|store| store.operand(1)).unique().map(accumulator).collect()
}

impl Accumulator {
    /// The load that stands for the one which the head makes ahead of the loop.
    pub fn first_load(&self) -> Option<Value> {
        self.loads.first().copied().filter(|_| self.form != Form::Added)
    }

    /// What the head must work out for it.
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        self.stores.iter().map(|store| store.operand(0)).chain(self.first_load().map(|_| self.pointer))
    }

    pub fn buffered(&self) -> impl Iterator<Item = (Key, Type)> {
        let (store, byte) = (self.stores[0], self.stores[0].function().expect("a function").int_type(8));
        let flag = (self.form == Form::MaybeStored).then_some((Key::Flag(store), byte));
        [store].into_iter().chain(self.first_load()).map(|it| (Key::Value(it), self.ty)).chain(flag)
    }
}
