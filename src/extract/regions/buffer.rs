//! The stack memory in which the head leaves its results for the tail.

use crate::llvm::{Builder, Type, Value};
use rustc_hash::FxHashMap as HashMap;

/// What is kept for each iteration of a strip.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// The value of a phi or a load, or the last that the stores of an accumulator leave.
    Value(Value),
    /// Whether any of those stores has run.
    Flag(Value),
}

pub struct Buffer<'a> {
    builder: &'a Builder,
    arrays: HashMap<Key, (Value, Type)>,
}

impl<'a> Buffer<'a> {
    pub fn new(kept: impl Iterator<Item = (Key, Type)>, iterations: i64, builder: &'a Builder) -> Self {
        let function = builder.function;
        let array = |(key, ty): (Key, Type)| {
            let bytes = function.int_type(64).int(iterations * function.element_size(ty) as i64);
            (key, (builder.at_entry(|entry| entry.stack_bytes(bytes, 16)), ty))
        };
        Self { builder, arrays: kept.map(array).collect() }
    }

    pub fn store(&self, key: Key, at: Value, value: Value) {
        let (array, ty) = self.arrays[&key];
        self.builder.store(value, self.builder.element(ty, array, at));
    }

    pub fn load(&self, key: Key, at: Value) -> Value {
        let (array, ty) = self.arrays[&key];
        self.builder.load(ty, self.builder.element(ty, array, at))
    }
}
