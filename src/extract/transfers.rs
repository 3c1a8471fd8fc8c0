//! Turns a `memcpy` or a `memset` into a loop over elements, which it mostly was before LLVM saw it. Only loads and
//! stores can be sent to another array, or be joined with the loops beside them.

use super::allocations;
use super::arrays::{base_of, is_access, pointer_of, type_of};
use crate::llvm::{Builder, Host, IntPredicate, Location, Loop, Opcode, Type, Value};
use crate::transform::flow::{self, Repeat};
use itertools::Itertools;

/// How far a length is followed.
const MOST_LINKS: usize = 4;

/// A call whose length is a whole number of elements, which only the running program knows.
pub struct Transfer {
    call: Value,
    element: Type,
}

/// Whether a number is a multiple of a power of two.
fn is_multiple(number: Value, factor: u64, links: usize) -> bool {
    let part = |at| links > 0 && is_multiple(number.operand(at), factor, links - 1);
    match number.opcode() {
        _ if factor == 1 => true,
        Some(Opcode::Shl) => number.operand(1).as_int().is_some_and(|by| by >= factor.ilog2().into()) || part(0),
        Some(Opcode::Mul | Opcode::And) => part(0) || part(1),
        Some(Opcode::Add | Opcode::Sub) => part(0) && part(1),
        Some(Opcode::ZExt | Opcode::SExt) => part(0),
        _ => number.as_int().is_some_and(|it| it.unsigned_abs().is_multiple_of(factor)),
    }
}

impl Transfer {
    /// The elements are those that the loops in `users` take from `base`.
    fn of(call: Value, base: Value, users: Vec<Loop>, root: Loop, host: &Host) -> Option<Self> {
        let accesses = users.into_iter().flat_map(Loop::instructions).filter(|&it| is_access(it));
        let mut types = accesses.filter(|&it| base_of(pointer_of(it), root) == Some(base)).map(type_of);
        let (element, length) = (types.all_equal_value().ok()?, call.operand(2));
        element.int_bits().or(element.float_bits()).filter(|bits| [8, 16, 32, 64].contains(bits))?;
        let is_whole = is_multiple(length, host.function.element_size(element), MOST_LINKS);
        (!length.is_constant() && is_whole && !call.is_atomic_or_volatile()).then_some(Self { call, element })
    }

    fn into_loop(self, builder: &Builder) {
        let Self { call, element } = self;
        let (length, bytes) = (call.operand(2), builder.function.element_size(element));
        let (block, behind) = (call.block().expect("an instruction"), call.split_before());
        block.terminator().erase();
        builder.move_to(block);
        builder.set_location(Location::of(call));
        // In the loop, the reader looks through the shift.
        let count = builder.binary(Opcode::LShr, length, length.ty().int(bytes.ilog2().into()));
        let last = builder.binary(Opcode::Sub, count, count.ty().int(1));
        flow::when(builder, builder.compare(IntPredicate::SGT, count, count.ty().zero()), || {
            let repeat = Repeat::open(builder, count.ty().zero(), c"");
            let place = |at| builder.element(element, call.operand(at), repeat.counter);
            let align = |access: &Value, at| access.set_alignment(call.argument_alignment(at).min(bytes as u32));
            let load = call.operand(1).ty().is_pointer().then(|| builder.load(element, place(1)));
            align(&builder.store(load.inspect(|load| align(load, 1)).unwrap_or(element.zero()), place(0)), 0);
            repeat.close(builder, last, 1);
        });
        builder.jump(behind);
        call.erase();
    }
}

/// The copies into or out of a whole work array, in the loop's own body.
pub fn of_work_arrays(root: Loop, host: &Host) -> Vec<Transfer> {
    let is_whole_array = |&pointer: &Value| {
        base_of(pointer, root) == Some(pointer)
            && (!root.defines(pointer) || allocations::of_base(pointer, root).is_some())
    };
    let transfer = |call: Value| {
        let mut arrays = call.operands().take(2).filter(|_| !root.defines(call.operand(2))).filter(is_whole_array);
        arrays.find_map(|base| Transfer::of(call, base, root.children(), root, host))
    };
    let own = root.blocks().into_iter().filter(|&block| host.loop_of(block) == Some(root));
    own.flat_map(|block| block.instructions())
        .filter(|it| it.intrinsic() == Some("memcpy"))
        .filter_map(transfer)
        .collect()
}

/// What clears or copies results that a loop two levels further in adds to, as that over a pixel's channels does for each
/// tap. The reader knows what clears a local array.
pub fn of_sums(root: Loop, host: &Host) -> Vec<Transfer> {
    let transfer = |call: Value| {
        let own = call.intrinsic().and(host.loop_of(call.block()?))?;
        let sums = match call.intrinsic()? {
            "memset" if call.operand(1).as_int() == Some(0) && own.defines(call.operand(0)) => call.operand(0),
            "memcpy" => call.operands().take(2).find(|it| it.opcode() == Some(Opcode::Alloca))?,
            _ => return None,
        };
        let users = own.children().into_iter().flat_map(Loop::children).collect();
        Transfer::of(call, base_of(sums, root)?, users, root, host)
    };
    root.instructions().filter_map(transfer).collect()
}

pub fn into_loops(transfers: Vec<Transfer>, builder: &Builder) -> Option<()> {
    (!transfers.is_empty()).then(|| transfers.into_iter().for_each(|transfer| transfer.into_loop(builder)))
}
