//! Maths calls that LLVM may work out itself, once unrolling has made a constant of an argument.
//!
//! It rounds otherwise than the library does, and turns `pow(8, x)` into `exp2(3 * x)`. So a nest stays if that may
//! happen in the original. A copy forbids it.

use super::selects::{is_expensive, is_root};
use super::{Kind, classify};
use crate::llvm::{Host, Loop, Opcode::*, Value};
use rustc_hash::FxHashMap as HashMap;

/// LLVM may write out the vectors of a loop whose length is unknown, but at most this.
const FEW_TRIPS: u32 = 1024;
/// The most iterations that it puts side by side.
const MOST_LANES: i64 = 256;

/// Whether an instruction is a call whose last bit may depend on who works it out.
pub fn is_inexact(call: Value) -> bool {
    call.opcode() == Some(Call) && !is_root(call) && (call.intrinsic().is_none() || is_expensive(call))
}

/// Whether it is also one of the maths library.
pub fn is_library_maths(call: Value, host: &Host) -> bool {
    is_inexact(call) && (is_expensive(call) || host.is_library_call(call))
}

/// Keeps LLVM from folding a call of a copy, whose arguments may be constants where the original's are not.
pub fn forbid(call: Value) -> Value {
    if is_inexact(call) {
        call.add_call_attribute("nobuiltin");
    }
    call
}

pub fn may_fold(call: Value, host: &Host) -> bool {
    if !(is_library_maths(call, host) || is_inexact(call) && super::errno::takes_code(call)) {
        return false;
    }
    // Clang gives a module this flag for full LTO alone.
    let awaits_link = host.function.module_flag("ThinLTO").is_some();
    let mut search = Search { host, awaits_link, known: HashMap::default() };
    call.operands().any(|it| !it.is_constant() && search.may_be_constant(it, false))
}

struct Search<'a> {
    host: &'a Host,
    /// Whether the linker may still make constants of parameters and globals.
    awaits_link: bool,
    known: HashMap<(Value, bool), bool>,
}

impl Search<'_> {
    fn loop_of(&self, value: Value) -> Option<Loop> {
        self.host.loop_of(value.block()?)
    }

    /// Whether LLVM may write out iterations of a loop with their counters: all of a short one, or the remainder of any
    /// whose length it knows.
    fn is_written_out(&mut self, own: Loop) -> bool {
        let mut tests = own.exits().into_iter().filter_map(|(from, _)| from.condition());
        let is_offset = |it: Value| !own.defines(it) && it.is_gep() && it.operands().skip(1).all(Value::is_constant);
        tests.any(|test| {
            test.opcode() == Some(ICmp) && (test.operands().any(is_offset) || self.may_be_constant(test, true))
        }) || self.host.most_trips(own).is_some_and(|trips| trips <= FEW_TRIPS)
    }

    fn is_in_written_out(&mut self, value: Value) -> bool {
        std::iter::successors(self.loop_of(value), |it| it.parent()).any(|own| self.is_written_out(own))
    }

    /// With `knows_counters`, whatever the loops are.
    fn may_be_constant(&mut self, value: Value, knows_counters: bool) -> bool {
        if let Some(&known) = self.known.get(&(value, knows_counters)) {
            return known;
        }
        self.known.insert((value, knows_counters), true);
        let answer = self.work_out(value, knows_counters);
        self.known.insert((value, knows_counters), answer);
        answer
    }

    fn work_out(&mut self, value: Value, knows_counters: bool) -> bool {
        let Some(opcode) = value.opcode() else { return value.is_constant() || self.awaits_link };
        if self.awaits_link && self.loop_of(value).is_none() {
            return true;
        }
        let own = self.loop_of(value).filter(|own| opcode == Phi && value.block() == Some(own.header()));
        // The low bits of a counter are known in any unrolled body, and in the lanes of a vector.
        let takes_low_bits = match opcode {
            And | URem | SRem => value.operand(1).as_int().is_some_and(|it| (0..=MOST_LANES).contains(&it)),
            _ => opcode == Trunc && value.ty().int_bits() < Some(8),
        };
        let is_given = |search: &mut Self, it: Value| search.may_be_constant(it, knows_counters || takes_low_bits);
        match (opcode, own) {
            (_, Some(own)) => {
                (knows_counters || self.is_written_out(own)) && value.operands().all(|it| is_given(self, it))
            }
            (Alloca, _) => true,
            (Phi, _) => {
                value.operands().any(|it| is_given(self, it))
                    && if knows_counters { self.loop_of(value).is_some() } else { self.is_in_written_out(value) }
            }
            (Select, _) => is_given(self, value.operand(0)) && value.operands().skip(1).any(|it| is_given(self, it)),
            // What loops that are written out keep in a slot may move to registers.
            (Load, _) => {
                let is_slot = value.operand(0).gep_chain().any(|it| it.opcode() == Some(Alloca));
                (value.operand(0).gep_chain().any(Value::is_constant_global)
                    || is_slot && !knows_counters && self.is_in_written_out(value))
                    && is_given(self, value.operand(0))
            }
            (Call, _) if !matches!(classify(value), Kind::Compute | Kind::Maths) => false,
            _ => value.operands().all(|it| is_given(self, it)),
        }
    }
}
