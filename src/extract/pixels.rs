//! A pixel of three bytes that is loaded or stored as one integer, although only its bytes are used. No vector holds
//! such integers, so each byte gets a load or a store of its own.

use crate::llvm::{Block, Builder, Host, Location, Loop, Opcode, Value};
use itertools::Itertools;

const BYTES: i64 = 3;
/// How many instructions may lie between a byte and its pixel.
const MOST_STEPS: usize = 6;

/// The whole bytes that an instruction shifts by.
fn shift(value: Value) -> Option<i64> {
    value.operand(1).as_int().filter(|bits| (0..8 * BYTES).contains(bits) && bits % 8 == 0).map(|bits| bits / 8)
}

/// The instructions that each give one byte of a pixel, with zeros above it. `value` has the bytes from `first` on.
fn takers(value: Value, first: i64, steps: usize) -> Option<Vec<(Value, i64)>> {
    let taken = |user: Value| match user.opcode()? {
        _ if user.operand(0) != value || steps == 0 => None,
        Opcode::Trunc if user.ty().int_bits() == Some(8) => Some(vec![(user, first)]),
        Opcode::And if user.operand(1).as_int() == Some(0xff) => Some(vec![(user, first)]),
        Opcode::ZExt => takers(user, first, steps - 1),
        Opcode::LShr => match first + shift(user)? {
            BYTES.. => None,
            next => takers(user, next, steps - 1).or_else(|| (next == BYTES - 1).then(|| vec![(user, next)])),
        },
        _ => None,
    };
    Some(value.users().unique().map(taken).collect::<Option<Vec<_>>>()?.concat())
}

/// The values that a pixel is put together from, each with the number of its byte.
fn givers(value: Value, first: i64, steps: usize, host: &Host) -> Option<Vec<(Value, i64)>> {
    let of = |at: usize, first| givers(value.operand(at), first, steps.checked_sub(1)?, host);
    let holds_pixel = |part: Value| part.ty().int_bits().is_some_and(|bits| i64::from(bits) >= 8 * BYTES);
    let fits_byte = || value.ty().int_bits() <= Some(64) && matches!(host.signed_range(value), (0.., ..=0xff));
    match value.opcode()? {
        _ if !holds_pixel(value) => None,
        Opcode::ZExt if value.operand(0).ty().int_bits() == Some(8) => Some(vec![(value.operand(0), first)]),
        Opcode::Trunc => of(0, first),
        _ if fits_byte() => Some(vec![(value, first)]),
        Opcode::Shl => of(0, first + shift(value)?),
        Opcode::Or => Some([of(0, first)?, of(1, first)?].concat()),
        _ => None,
    }
}

/// The loads and stores of pixels, each with the values of its bytes.
fn accesses(natural: Loop, host: &Host) -> impl Iterator<Item = (Value, Vec<(Value, i64)>)> {
    let is_pixel = |value: Value| value.ty().int_bits().map(i64::from) == Some(8 * BYTES);
    let is_whole = |bytes: &Vec<(Value, i64)>| bytes.iter().map(|it| it.1).sorted().eq(0..BYTES);
    let bytes = move |access: Value| match access.opcode()? {
        Opcode::Load if is_pixel(access) => takers(access, 0, MOST_STEPS),
        Opcode::Store if is_pixel(access.operand(0)) => givers(access.operand(0), 0, MOST_STEPS, host).filter(is_whole),
        _ => None,
    };
    let is_little_endian = natural.header().function().is_little_endian();
    let all = natural.blocks().into_iter().filter(move |_| is_little_endian).flat_map(Block::instructions);
    all.filter(|it| !it.is_atomic_or_volatile()).filter_map(move |access| Some((access, bytes(access)?)))
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    accesses(natural, host).next().is_some()
}

pub fn split(natural: Loop, host: &Host, builder: &Builder) -> Option<()> {
    // Stores come first, since what they store may be a byte of a load.
    let all = accesses(natural, host).sorted_by_key(|(access, _)| access.opcode() == Some(Opcode::Load)).collect_vec();
    let (byte, index) = (host.function.int_type(8), host.function.int_type(32));
    for (access, bytes) in &all {
        let is_load = access.opcode() == Some(Opcode::Load);
        builder.move_before(*access);
        builder.set_location(Location::of(*access));
        for &(value, at) in bytes.iter().sorted_by_key(|it| it.1) {
            let address = builder.element(byte, access.operand(usize::from(!is_load)), index.int(at));
            if is_load {
                let loaded = builder.load(byte, address);
                let widenings = value.users().filter(|it| matches!(it.opcode(), Some(Opcode::ZExt | Opcode::UIToFP)));
                // A byte need not pass through the pixel's type.
                for user in widenings.collect_vec() {
                    user.replace_uses(builder.cast(user.opcode().expect("a cast"), loaded, user.ty()));
                }
                value.replace_uses(builder.cast(Opcode::ZExt, loaded, value.ty()));
            } else {
                builder.store(builder.resize(value, byte), address);
            }
        }
        if !is_load {
            access.erase();
        }
    }
    (!all.is_empty()).then_some(())
}
