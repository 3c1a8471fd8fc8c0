//! Maths calls that LLVM may work out itself, once unrolling has made a constant of an argument.
//!
//! It rounds otherwise than the library does, and turns `pow(8, x)` into `exp2(3 * x)`. So a nest stays if that may
//! happen in the original. A copy forbids it.

use super::selects::{is_expensive, is_root};
use crate::llvm::{Host, Loop, Opcode::*, Value};
use rustc_hash::FxHashMap as HashMap;

/// LLVM does not write out a loop with more calls than this.
const MOST_UNROLLED: u64 = 512;
/// It may write out one whose bound is unknown, but has no more values than this.
const FEW_BOUNDS: u64 = 16;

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
    let is_unrolled = |own: Loop| may_be_unrolled(own, host);
    let mut search = Search { host, is_unrolled: &is_unrolled, known: HashMap::default() };
    (is_library_maths(call, host) || is_inexact(call) && super::errno::takes_code(call))
        && std::iter::successors(loop_of(call, host), |it| it.parent()).any(is_unrolled)
        && call.operands().any(|it| !it.is_constant() && search.may_be_constant(it))
}

fn loop_of(value: Value, host: &Host) -> Option<Loop> {
    host.loop_of(value.block()?)
}

/// Whether LLVM may know a number of iterations that a loop does not exceed, and which is small.
fn may_be_unrolled(own: Loop, host: &Host) -> bool {
    let is_tight = |bound: Value| match bound.ty().int_bits() {
        _ if bound.is_constant() || own.defines(bound) => false,
        Some(..=64) => Some(host.signed_range(bound)).is_some_and(|(low, high)| high.abs_diff(low) < FEW_BOUNDS),
        _ => bound.is_gep() && bound.operands().skip(1).all(Value::is_constant),
    };
    let mut search = Search { host, is_unrolled: &|_| true, known: HashMap::default() };
    let tests = own.exits().into_iter().filter_map(|(from, _)| from.condition());
    tests
        .filter(|&test| test.opcode() == Some(ICmp) && trips(test, own) <= Some(MOST_UNROLLED))
        .any(|test| test.operands().any(is_tight) || search.may_be_constant(test))
}

/// About how many iterations a test lets pass, if it compares a counter that has a constant start with a constant.
fn trips(test: Value, own: Loop) -> Option<u64> {
    let (preheader, latch, counter) = (own.preheader()?, own.latch()?, test.operand(0));
    let phi = own.header().phis().find(|&phi| phi == counter || phi.incoming_from(latch) == counter)?;
    let next = Some(phi.incoming_from(latch)).filter(|it| it.opcode() == Some(Add) && it.operand(0) == phi)?;
    let distance = phi.incoming_from(preheader).as_int()?.abs_diff(test.operand(1).as_int()?);
    distance.checked_div(next.operand(1).as_int()?.unsigned_abs())
}

struct Search<'a> {
    host: &'a Host,
    is_unrolled: &'a dyn Fn(Loop) -> bool,
    known: HashMap<Value, bool>,
}

impl Search<'_> {
    fn may_be_constant(&mut self, value: Value) -> bool {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        self.known.insert(value, true);
        let mut is_constant = |it: Value| self.may_be_constant(it);
        let answer = match value.opcode() {
            // What unrolled loops keep in a slot may move to registers.
            Some(Alloca) => true,
            None => value.is_constant(),
            Some(Phi) => match loop_of(value, self.host).filter(|own| value.block() == Some(own.header())) {
                Some(own) => (self.is_unrolled)(own) && value.operands().all(|it| self.may_be_constant(it)),
                None => loop_of(value, self.host).is_some() && value.operands().any(|it| self.may_be_constant(it)),
            },
            Some(Select) => is_constant(value.operand(0)) && value.operands().skip(1).any(is_constant),
            Some(Load) => {
                value.operand(0).gep_chain().any(|it| it.is_constant_global() || it.opcode() == Some(Alloca))
                    && is_constant(value.operand(0))
            }
            Some(Call) if !matches!(super::classify(value), super::Kind::Compute | super::Kind::Maths) => false,
            _ => value.operands().all(is_constant),
        };
        self.known.insert(value, answer);
        answer
    }
}
