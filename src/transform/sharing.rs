//! Lets equal copies in a module share one function, so that LLVM optimises and compiles it only once.
//!
//! Two functions are equal if they differ only in names and source locations. LLVM's own comparison will not do, since it
//! takes different alias scopes for equal.

use super::HOLDS_COPIES;
use crate::llvm::{Block, Function, Node, Opcode, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// How far back the search goes. New functions stand at the end of the module.
const MOST_FUNCTIONS: usize = 1024;

/// Replaces a finished function that no pass has seen by an equal one, if there is any. It is dead afterwards.
pub fn share(new: Function) {
    let mut earlier = new.earlier().take(MOST_FUNCTIONS).filter(|it| it.is_declared_like(new));
    assert!(new.has_attribute(HOLDS_COPIES));
    if let Some(old) = earlier.find(|&old| are_equal(new, old)) {
        new.calls().into_iter().for_each(|(_, call)| call.replace_operand(new.as_value(), old.as_value()));
        new.erase();
    }
}

fn instructions(function: Function) -> impl Iterator<Item = Value> {
    function.blocks().flat_map(Block::instructions)
}

fn are_equal(a: Function, b: Function) -> bool {
    // Most functions that differ fail this test, which needs no tables.
    let is_alike = |(x, y): (Value, Value)| {
        x.is_same_operation(y)
            && x.opcode() != Some(Opcode::LandingPad)
            && x.operands().zip(y.operands()).all(|(x, y)| x == y || !x.is_constant())
    };
    if !instructions(a).zip_longest(instructions(b)).all(|pair| pair.both().is_some_and(is_alike)) {
        return false;
    }
    // Each block ends at its one terminator, so the blocks pair up too.
    let blocks = a.blocks().zip(b.blocks()).map(|(x, y)| (x.as_value(), y.as_value()));
    let values = a.parameters().zip(b.parameters()).chain(instructions(a).zip(instructions(b))).chain(blocks);
    let mut pairing = Pairing { values: values.collect(), nodes: Default::default() };
    instructions(a).zip(instructions(b)).all(|(x, y)| pairing.instructions(x, y))
}

/// What stands in the second function for each part of the first.
struct Pairing {
    values: HashMap<Value, Value>,
    /// In both directions, so that two alias scopes of one function are two of the other.
    nodes: [HashMap<Node, Node>; 2],
}

impl Pairing {
    fn instructions(&mut self, a: Value, b: Value) -> bool {
        let others = |it: Value| match it.opcode() {
            Some(Opcode::Phi) => it.incoming().into_iter().map(|(_, from)| from.as_value()).collect(),
            Some(Opcode::Switch) => it.block().map_or(Vec::new(), Block::cases),
            _ => Vec::new(),
        };
        let [own, other] = [a, b].map(Value::all_metadata);
        a.operands().chain(others(a)).zip_eq(b.operands().chain(others(b))).all(|(x, y)| self.values(x, y))
            && own.len() == other.len()
            && own.into_iter().zip(other).all(|(x, y)| x.0 == y.0 && self.nodes(x.1, y.1))
    }

    fn values(&mut self, a: Value, b: Value) -> bool {
        match a.as_node().zip(b.as_node()) {
            Some((a, b)) => self.nodes(a, b),
            None => *self.values.get(&a).unwrap_or(&a) == b,
        }
    }

    fn nodes(&mut self, a: Node, b: Node) -> bool {
        let [forth, back] = &mut self.nodes;
        match (forth.insert(a, b), back.insert(b, a)) {
            (None, None) if a.is_tuple() && b.is_tuple() => {
                let [own, other] = [a, b].map(|it| it.operands().into_iter().filter(|it| it.as_location().is_none()));
                own.zip_longest(other).all(|pair| pair.both().is_some_and(|(x, y)| self.nodes(x, y)))
            }
            (None, None) => a == b,
            known => known == (Some(b), Some(a)),
        }
    }
}
