//! Calls such as `log` and `pow`, which leave one of two codes in `errno`, so that their order shows.
//!
//! With the GNU C library, a call's arguments and result tell its code. Each loop keeps the last code of its own run and
//! hands it to the loop around, and behind the nest the last of all is stored. That changes nothing as written, and mends
//! `errno` in any other order, which a mark on the calls tells the reader. Where no call fails, none writes `errno`.

use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Value};
use crate::model::unique;
use crate::read::{ERRNO_IS_MENDED, errno_code, is_obstacle};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

const DOMAIN_ERROR: i64 = 33;
const RANGE_ERROR: i64 = 34;
const LOCATION: &str = "__errno_location";

/// Classes of `llvm.is.fpclass`.
const NAN: i64 = 0x3;
const INFINITE: i64 = 0x204;
const ZERO: i64 = 0x60;

/// Whether a result of zero may be an underflow, for the functions whose errors all show in their results. `expf` and
/// `powf` also report some results that are merely tiny.
fn may_underflow(name: &str) -> Option<bool> {
    let is = |stem: &&str| matches!(name.strip_prefix(stem), Some("" | "f"));
    let is_plain = ["log", "log2", "log10", "log1p", "sqrt", "sin", "cos", "asin", "acos"].iter().any(is);
    ["exp", "exp2", "pow"].contains(&name).then_some(true).or(is_plain.then_some(false))
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    calls(natural, host).is_some() && natural.parent().is_none_or(|outer| calls(outer, host).is_none())
}

/// The calls of a nest that may set `errno`, if their codes may differ and nothing else in it can see that.
fn calls(natural: Loop, host: &Host) -> Option<Vec<(Value, bool)>> {
    let blocks = (!natural.children().is_empty()).then(|| natural.blocks())?;
    let instructions = || blocks.iter().copied().flat_map(Block::instructions);
    let sets_errno = |call: &Value| {
        call.opcode() == Some(Opcode::Call) && call.intrinsic().is_none() && !call.call_facts().no_memory
    };
    let known = |call: Value| {
        let is_new = host.function.metadata(call, ERRNO_IS_MENDED).is_none();
        let name = call.callee().filter(|_| is_new && host.is_library_call(call) && !call.assumes_finite())?.name();
        Some((call, may_underflow(&name)?, errno_code(&name)))
    };
    let calls: Vec<_> = instructions().filter(sets_errno).map(known).collect::<Option<_>>()?;
    let first = calls.first()?.0;
    let is_apart = |other: Value| match other.opcode() {
        Some(Opcode::Load) => {
            other.ty().is_storable() && host.function.store_size(other.ty()) > 4 || !host.may_write_at(first, other)
        }
        Some(Opcode::Store) => host.function.store_size(other.operand(0).ty()) > 4 || !host.may_write_at(first, other),
        _ => !other.intrinsic().is_some_and(|name| name.starts_with("mem")),
    };
    let ty = host.function.pointer_type().function(&[]);
    let has_location = host.function.triple().contains("linux-gnu")
        && host.function.sibling(LOCATION).is_none_or(|known| known.is_declared_as(ty));
    let is_one_code = calls.iter().map(|call| call.2).all_equal_value().is_ok_and(|code| code.is_some());
    (has_location && !is_one_code && instructions().all(|other| !is_obstacle(other) && is_apart(other)))
        .then(|| calls.into_iter().map(|(call, underflows, _)| (call, underflows)).collect())
}

pub fn mend(root: Loop, host: &Host, builder: &Builder) -> Option<Block> {
    let (calls, function) = (calls(root, host)?, host.function);
    root.tree().iter().all(|natural| natural.preheader().is_some() && natural.has_dedicated_exits()).then_some(())?;
    let int = function.int_type(32);
    let last: HashMap<_, _> = root.tree().into_iter().map(|natural| (natural, builder.variable(int))).collect();
    let has_failed = |code: Value| builder.compare(IntPredicate::NE, code, int.zero());
    let note = |code: Value, variable: Value| {
        builder.store(builder.select(has_failed(code), code, builder.load(int, variable)), variable);
    };
    for &(call, underflows) in &calls {
        let block = call.block()?;
        builder.move_before(block.terminator());
        builder.set_location(Location::of(call));
        note(code_of(call, underflows, builder), last[&host.loop_of(block)?]);
        function.set_metadata(call, ERRNO_IS_MENDED, function.tuple(&[]));
    }
    let mut firsts = HashMap::default();
    for natural in root.tree().into_iter().rev() {
        builder.move_before(natural.preheader()?.terminator());
        builder.store(int.zero(), last[&natural]);
        for exit in unique(natural.exits().into_iter().map(|(_, to)| to)) {
            builder.move_before(*firsts.entry(exit).or_insert_with(|| exit.first_behind_phis()));
            let code = builder.load(int, last[&natural]);
            match natural.parent().filter(|_| natural != root) {
                Some(outer) => note(code, last[&outer]),
                None => {
                    let ty = function.pointer_type().function(&[]);
                    let location = function.sibling(LOCATION).unwrap_or_else(|| function.declare(LOCATION, ty));
                    let errno = builder.call(ty, location.as_value(), &[]);
                    function.mark_pure(errno);
                    note(code, errno);
                }
            }
        }
    }
    calls[0].0.block()
}

/// What a call has left in `errno`, or zero. None of this raises a flag.
fn code_of(call: Value, underflows: bool, builder: &Builder) -> Value {
    let (int, bit) = (builder.function.int_type(32), builder.function.int_type(1));
    let is = |value: Value, class: i64| builder.intrinsic("is.fpclass", &[value.ty()], &[value, int.int(class)]);
    let none_is = |class: i64| {
        let arguments = call.operands().take(call.operand_count() - 1);
        builder.not(arguments.fold(bit.zero(), |any, argument| builder.binary(Opcode::Or, is(argument, class), any)))
    };
    let both = |a, b| builder.binary(Opcode::And, a, b);
    let vanished = if underflows { both(is(call, ZERO), builder.not(is(call.operand(0), ZERO))) } else { bit.zero() };
    let out_of_range = both(builder.binary(Opcode::Or, is(call, INFINITE), vanished), none_is(NAN | INFINITE));
    let code = builder.select(out_of_range, int.int(RANGE_ERROR), int.zero());
    builder.freeze(builder.select(both(is(call, NAN), none_is(NAN)), int.int(DOMAIN_ERROR), code))
}
