//! Single loops that were nests until earlier passes removed their other loops. Only traces of those are left.

use super::places::is_library;
use crate::llvm::{Block, Host, Location, Loop, Opcode, Value};
use crate::read::survey;
use crate::transform::loop_location;
use itertools::Itertools;

/// Two like instructions at one place in the source also come from a macro or from a pair.
const LEAST_COPIES: usize = 3;
/// A shorter fill or copy is more likely that of one structure.
const LEAST_BYTES: i64 = 256;

/// What became of the inner loop, as the end of a sentence, if there seems to have been one.
pub fn inner_loop(single: Loop) -> Option<&'static str> {
    let body: Vec<_> = single.blocks().into_iter().flat_map(Block::instructions).collect();
    let is_repeated = |opcodes: &[Opcode]| {
        let chosen = body.iter().filter(|value| value.opcode().is_some_and(|opcode| opcodes.contains(&opcode)));
        let places = chosen.filter_map(|&value| Some((spot(Location::of(value)?)?, value.opcode()? as u32)));
        places.counts().into_values().any(|copies| copies >= LEAST_COPIES)
    };
    use Opcode::{Add, Call, FAdd, FDiv, FMul, FSub, Load, Mul, Select, Store, Sub, Xor};
    if is_repeated(&[Load, Store]) && is_repeated(&[Add, Sub, Mul, Xor, Select, FAdd, FSub, FMul, FDiv, Call]) {
        Some("its body repeats, as when a short inner loop is unrolled")
    } else {
        body.into_iter().any(moves_row).then_some("it fills or copies whole rows, with no inner loop")
    }
}

pub const OUTER_UNROLLED: &str = "it is repeated, as when a short outer loop is unrolled";

/// The loops that stand for one loop of the source and run one after the other. Unswitching makes copies too, but only one
/// of those runs.
pub fn repeated(host: &Host, singles: &[Loop]) -> Vec<Vec<Loop>> {
    let is_scalar = |&own: &Loop| !survey::has_property(own, host, "llvm.loop.isvectorized");
    let placed = |own| Some((spot(loop_location(host.function, own)?)?, own));
    let placed = singles.iter().copied().filter(is_scalar).filter_map(placed).collect_vec();
    let places = placed.iter().map(|(place, _)| place).duplicates();
    let copies = places.map(|place| placed.iter().filter(|other| other.0 == *place).map(|other| other.1).collect_vec());
    let follows_enough = |copies: &[Loop], last: &Loop| {
        copies.iter().filter(|own| host.dominates(own.header(), last.header())).count() >= LEAST_COPIES
    };
    copies.filter(|copies| copies.iter().any(|last| follows_enough(copies, last))).collect()
}

/// What the copies of an instruction share. Their locations differ where a debugger is to stop at each.
fn spot(at: Location) -> Option<(u32, u32, Option<Location>)> {
    (at.line() != 0).then(|| (at.line(), at.column(), at.caller()))
}

fn moves_row(call: Value) -> bool {
    matches!(call.intrinsic(), Some("memset" | "memcpy" | "memmove"))
        && call.operand(2).as_int().is_none_or(|bytes| bytes >= LEAST_BYTES)
        && Location::of(call).is_none_or(|at| !is_library(at))
}
