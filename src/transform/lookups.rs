//! Calls of the maths library whose arguments follow from one small integer, as a gamma curve's do from a byte.
//!
//! A clone keeps each result in a table, and calls only for those that it has not met. So it makes no call that the
//! original does not make. A result near zero or infinity may come with a code in `errno`, and is not kept.

use super::stack::StackBuffer;
use crate::llvm::{Builder, Host, IntPredicate, Location, Loop, Opcode::*, Value};
use crate::read::folding::is_library_maths;
use crate::read::{Kind, classify, is_expensive};
use itertools::Itertools;

/// The differences of two bytes fit.
const MOST_SLOTS: u64 = 512;
/// How many operations may lie between a key and its call.
const MOST_DEPTH: usize = 10;

pub struct Lookup {
    call: Value,
    key: Value,
    /// A power of two, and no fewer than the values of the key, which are consecutive.
    slots: u64,
}

impl Lookup {
    fn bytes(&self) -> u64 {
        self.slots * u64::from(self.call.ty().float_bits().unwrap_or(0) / 8)
    }
}

/// Any other function could set `errno` along with a result that looks plain.
fn is_maths(call: Value, host: &Host) -> bool {
    is_library_maths(call, host) && (is_expensive(call) || matches!(classify(call), Kind::Maths))
}

/// How many values an integer can take at most.
fn spread(value: Value, host: &Host) -> Option<u64> {
    value.ty().int_bits().filter(|&bits| bits <= 64)?;
    let of = |it: Value| match it.opcode() {
        Some(ZExt) if it.operand(0).ty().int_bits() == Some(8) => 255,
        _ => {
            let (low, high) = host.signed_range(it);
            high.abs_diff(low)
        }
    };
    let is_sum = matches!(value.opcode(), Some(Add | Sub));
    of(value)
        .min(if is_sum { of(value.operand(0)).saturating_add(of(value.operand(1))) } else { u64::MAX })
        .checked_add(1)
}

/// The one small integer that a value follows from, or none for an invariant.
fn key(value: Value, root: Loop, host: &Host, depth: usize) -> Option<Option<Value>> {
    if !root.defines(value) {
        return Some(None);
    }
    let is_function = value.opcode() != Some(Phi)
        && value.opcode() != Some(Freeze)
        && matches!(classify(value), Kind::Compute | Kind::Maths);
    let of_operands = depth.checked_sub(1).filter(|_| is_function).and_then(|depth| {
        let keys: Vec<_> = value.operands().unique().map(|it| key(it, root, host, depth)).collect::<Option<_>>()?;
        keys.into_iter().flatten().unique().at_most_one().ok()
    });
    of_operands.or_else(|| (spread(value, host)? <= MOST_SLOTS).then_some(Some(value)))
}

/// The calls of a loop that get tables, which take at most so many bytes together.
pub fn of(root: Loop, host: &Host, mut bytes: u64) -> Vec<Lookup> {
    let lookup = |call: Value| {
        let key = key(call, root, host, MOST_DEPTH)??;
        Some(Lookup { call, key, slots: spread(key, host)?.next_power_of_two() })
    };
    let calls = root.instructions().filter(|&it| matches!(it.ty().float_bits(), Some(32 | 64)) && is_maths(it, host));
    calls.filter_map(lookup).filter(|it| bytes.checked_sub(it.bytes()).map(|rest| bytes = rest).is_some()).collect()
}

/// The tables last until the function returns, so the loop must become a function of its own.
pub fn add_tables(root: Loop, lookups: &[Lookup], builder: &Builder) {
    let (function, Some(preheader)) = (builder.function, root.preheader()) else { return };
    let (word, no) = (function.int_type(64), function.int_type(1).zero());
    for lookup @ &Lookup { call, key, slots } in lookups {
        builder.move_before(preheader.terminator());
        builder.set_location(Location::of(call));
        let (bytes, bits) = (word.int(lookup.bytes() as i64), call.ty().float_bits().expect("a float"));
        let StackBuffer { memory: table, .. } = StackBuffer::new(builder, bytes);
        builder.intrinsic("memset", &[table.ty(), word], &[table, function.int_type(8).zero(), bytes, no]);

        let (ty, before) = (function.int_type(bits), call.block().expect("a block"));
        let missed = call.split_before();
        let behind = call.next().expect("a terminator").split_before();
        before.terminator().erase();
        builder.move_to(before);
        let index = builder.binary(And, builder.resize(builder.freeze(key), word), word.int(slots as i64 - 1));
        let slot = builder.element(ty, table, index);
        let known = builder.load(ty, slot);
        let found = builder.cast(BitCast, known, call.ty());
        builder.branch(builder.compare(IntPredicate::NE, known, ty.zero()), behind, missed);

        builder.move_behind_phis(behind);
        let result = builder.phi(call.ty(), c"");
        call.replace_uses(result);
        result.add_incoming(found, before);
        result.add_incoming(call, missed);

        builder.move_before(missed.terminator());
        let (fraction, exponents) = if bits == 32 { (23, 0xff) } else { (52, 0x7ff) };
        let new = builder.freeze(builder.cast(BitCast, call, ty));
        let exponent = builder.binary(And, builder.binary(LShr, new, ty.int(fraction)), ty.int(exponents));
        let is_plain =
            builder.compare(IntPredicate::ULT, builder.binary(Sub, exponent, ty.int(2)), ty.int(exponents - 3));
        builder.store(builder.select(is_plain, new, ty.zero()), slot);
    }
}
