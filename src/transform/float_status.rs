//! The register MXCSR of x86, with its modes and its flags of floating-point exceptions.

use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Type, Value};
use crate::transform::flow;
use crate::transform::guard::SAFETY_ODDS;

const DENORMALS_ARE_ZERO: i64 = 1 << 6;
/// With these bits set, no exception traps.
const MASKS: i64 = 0x3f << 7;

/// Whether the register has the flags of operations on a floating-point type. The x87 unit has its own, and so do
/// the library's routines for halves.
pub fn covers(ty: Type, function: Function) -> bool {
    let lacks_sse2 = |feature| ["-sse", "-sse2", "+soft-float"].contains(&feature);
    ty.lane().is_float() && !function.attribute_text("target-features").split(',').any(lacks_sse2)
}

/// A new stack slot with the register, and its value.
fn read(builder: &Builder) -> (Value, Value) {
    let int = builder.function.int_type(32);
    let slot = builder.at_entry(|entry| entry.stack_bytes(int.int(4), 4));
    builder.intrinsic("x86.sse.stmxcsr", &[], &[slot]);
    (slot, builder.load(int, slot))
}

fn has_bits(status: Value, mask: i64, wanted: i64, builder: &Builder) -> Value {
    let bits = builder.binary(Opcode::And, status, status.ty().int(mask));
    builder.compare(IntPredicate::EQ, bits, status.ty().int(wanted))
}

/// Whether the processor reads denormals as they are.
pub fn keeps_denormals(builder: &Builder) -> Value {
    has_bits(read(builder).1, DENORMALS_ARE_ZERO, 0, builder)
}

/// The register ahead of work that the program may never do.
#[derive(Clone, Copy)]
pub struct Saved(Value, Value);

/// Goes on only if that work cannot trap.
pub fn save(builder: &Builder, failure: Block) -> Saved {
    let (slot, status) = read(builder);
    flow::require(builder, has_bits(status, MASKS, MASKS, builder), failure, SAFETY_ODDS);
    Saved(slot, status)
}

/// Goes on only if the work has raised no new flag, and else takes that back.
pub fn require_same(builder: &Builder, Saved(slot, status): Saved, failure: Block) {
    let (raised, now) = (builder.new_block(c"interchange.raised"), read(builder).1);
    flow::require(builder, builder.compare(IntPredicate::EQ, now, status), raised, SAFETY_ODDS);
    let same = builder.block();
    builder.move_to(raised);
    builder.intrinsic("x86.sse.ldmxcsr", &[], &[slot]);
    builder.jump(failure);
    builder.move_to(same);
}
