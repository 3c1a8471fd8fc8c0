//! Single loops that were nests until earlier passes removed their inner loops. Only traces of those are left.

use super::places::is_library;
use crate::llvm::{Block, Location, Loop, Opcode, Value};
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
        let places = chosen
            .filter_map(|&value| Some((Location::of(value).filter(|at| at.line() != 0)?, value.opcode()? as u32)));
        places.counts().into_values().any(|copies| copies >= LEAST_COPIES)
    };
    use Opcode::{Add, Call, FAdd, FDiv, FMul, FSub, Load, Mul, Select, Store, Sub, Xor};
    if is_repeated(&[Load, Store]) && is_repeated(&[Add, Sub, Mul, Xor, Select, FAdd, FSub, FMul, FDiv, Call]) {
        Some("its body repeats, as when a short inner loop is unrolled")
    } else {
        body.into_iter().any(moves_row).then_some("it fills or copies whole rows, with no inner loop")
    }
}

fn moves_row(call: Value) -> bool {
    matches!(call.intrinsic(), Some("memset" | "memcpy" | "memmove"))
        && call.operand(2).as_int().is_none_or(|bytes| bytes >= LEAST_BYTES)
        && Location::of(call).is_none_or(|at| !is_library(at))
}
