//! Gives the loads of inlined helpers the values that the caller has at hand.
//!
//! Arguments that go by reference reach a helper through memory: in Fortran every size, and a descriptor for each array.
//! The caller has stored such a value or has loaded it too, and LLVM's memory SSA shows that nothing changed it since.

use super::pointers::in_object;
use crate::llvm::{Clobber, Host, Loop, Value};
use crate::read::{Kind, classify};
use itertools::Itertools;

/// How many instructions in front of a loop are searched for earlier loads.
const MOST_AHEAD: usize = 500;

pub fn forward(root: Loop, host: &Host) -> Option<()> {
    let is_field = |load: &Value| {
        let is_number = load.ty().is_pointer() || load.ty().int_bits().is_some();
        matches!(classify(*load), Kind::Load) && is_number && !root.defines(in_object(load.operand(0), host).0)
    };
    // A block in an earlier loop may be bypassed by that loop's own copy.
    let is_at_hand = |value: &Value| {
        value.block().and_then(|block| host.loop_of(block)).is_none_or(|it| it.contains(root.header()))
            || root.defines(*value)
    };
    let ahead = host.dominators(root.header()).flat_map(|block| block.instructions()).take(MOST_AHEAD);
    let inside = Some(root.instructions().filter(is_field).collect_vec()).filter(|loads| !loads.is_empty())?;
    let loads = inside.iter().copied().chain(ahead.filter(is_field).filter(is_at_hand)).collect_vec();
    let all = loads.iter().copied().zip(host.clobbers(&loads)).collect_vec();
    let (inside, ahead) = all.split_at(inside.len());
    let known = |&(load, clobber): &(Value, Clobber)| {
        let place = in_object(load.operand(0), host);
        let is_same = |pointer: Value, value: Value| in_object(pointer, host) == place && value.ty() == load.ty();
        let store = clobber.instruction.filter(|&it| matches!(classify(it), Kind::Store));
        let stored = store.filter(|it| is_same(it.operand(1), it.operand(0))).map(|it| it.operand(0));
        let loaded = || ahead.iter().find(|it| it.1 == clobber && is_same(it.0.operand(0), it.0)).map(|it| it.0);
        Some((load, stored.filter(is_at_hand).or_else(loaded)?))
    };
    let found = inside.iter().filter_map(known).collect_vec();
    // A value may itself be one of the loads, so all of them lose their uses before any is erased.
    for &(load, mut value) in &found {
        while let Some(&(_, earlier)) = found.iter().find(|it| it.0 == value) {
            value = earlier;
        }
        load.replace_uses(value);
    }
    found.iter().for_each(|(load, _)| load.erase());
    (!found.is_empty()).then_some(())
}
