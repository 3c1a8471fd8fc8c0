//! A work array that each column fills anew. A chunk of columns gets one array each, side by side in one buffer, so
//! that the columns no longer wait for each other.
//!
//! That keeps the behaviour if no column reads what an earlier one left, and nothing else can tell where the elements
//! were. An array that is allocated, or comes to life, within the column has nothing left in it. For another, `coverage`
//! shows that. If code behind the loop can see it, no side exit may be taken, and the last column runs as written and
//! leaves what it always did.
//!
//! The clone computes the same pointers as before. Only its loads and stores go to the buffer instead.
//! An array that only holds `copies` needs no buffer.

use super::arrays::{self, Array, Life};
use super::chunk::{self, Body, Chunk, Chunked};
use super::copies::{self, Copied};
use super::counting::{number, widened};
use super::coverage::{self, Coverage};
use super::dry_run::DryRun;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};
use crate::model::{Access, LoopId, Nest, Statement};
use crate::read::{self, Reading};
use crate::transform::pool;
use itertools::{Itertools, izip};

/// A chunk fills some cache lines of each row, and its buffer stays near the cache.
const LEAST_COLUMNS: i64 = 16;
const LEAST_COPIED_COLUMNS: i64 = 4;
const MOST_COLUMNS: i64 = 128;
const MOST_BYTES: i64 = 1 << 21;
/// What stands for the address of an array that a chunk does without.
const NOWHERE: i64 = 4096;
/// The strides at which the columns lie side by side, and at which the rows do not.
const NEAR_BYTES: i128 = 16;
const FAR_BYTES: i128 = 64;

struct Work {
    reading: Reading,
    arrays: Vec<(Array, Option<Coverage>)>,
    /// Whether the arrays of a chunk lie one behind the other, as the pixels do whose channels they stand for.
    is_by_pixels: bool,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    find_copy(natural, host).is_some() || find(natural, host).is_some()
}

fn find(natural: Loop, host: &Host) -> Option<Work> {
    let candidates = Some(arrays::in_loop(natural, host)).filter(|arrays| !arrays.is_empty())?;
    let countdown = chunk::countdown(natural, host).filter(|_| pool::is_available(host.function))?;
    let walks_columns = |it: &Reading| {
        it.nest.statements().flat_map(Statement::accesses).any(|access| walks_a_column(&it.nest, access))
    };
    // A proof holds for one of two versions of a loop, such as flang makes for strides of one and for all others.
    let first = read::without_upkeep(natural, host, 0);
    let second = (first.has_versions && !walks_columns(&first)).then(|| read::without_upkeep(natural, host, 1));
    let reading = second.filter(walks_columns).unwrap_or(first);
    let has_side_exits = natural.exits().iter().any(|&(from, _)| from != countdown.exiting);
    let prove = |array: &Array| {
        let in_full = !array.is_apart || array.life == Life::Seen && has_side_exits;
        let coverage = coverage::of_array(array, &reading, host, in_full)?;
        (array.life == Life::Unseen || coverage.is_uniform).then_some(coverage)
    };
    let is_by_pixels = !walks_columns(&reading) && !has_recurrence(&reading);
    (!is_by_pixels || reading.nest.depth() > 2).then_some(())?;
    let with_proof = |array: Array| match array.life {
        Life::Allocated { .. } | Life::Scoped { .. } => {
            let has_known_clearing = array.clearing.is_none_or(|call| !natural.defines(call.operand(2)));
            let coverage = (is_by_pixels && has_known_clearing).then(|| coverage::of_new_array(&array, &reading, host));
            Some((array, coverage.flatten()))
        }
        Life::Unseen | Life::Seen => prove(&array).map(|coverage| (array, Some(coverage))),
    };
    let arrays = candidates.into_iter().filter_map(with_proof).collect_vec();
    let fits = |(array, coverage): &(Array, Option<Coverage>)| {
        !is_by_pixels || coverage.as_ref().is_some_and(|it| holds_a_pixel(array, it, &reading.nest))
    };
    (!arrays.is_empty() && arrays.iter().all(fits)).then_some(Work { reading, arrays, is_by_pixels })
}

/// Whether an array has as many elements as the loop steps over in another, and only the running program knows that number.
fn holds_a_pixel(array: &Array, Coverage { used, visits, .. }: &Coverage, nest: &Nest) -> bool {
    let size = &used.end - &used.start;
    let steps_over_it = |access: &Access| {
        let stride = access.address.offset.linear_in(nest.symbols.counter(LoopId(0)));
        stride.is_some_and(|(stride, _)| stride * i128::from(array.element_bytes) == &size * i128::from(access.bytes))
    };
    // The model needs no buffer for a local array of the body; see `read/channel_arrays.rs`.
    !matches!(array.life, Life::Scoped { .. })
        && visits.is_none()
        && size.as_constant().is_none()
        && nest.statements().flat_map(Statement::accesses).any(steps_over_it)
}

/// Whether an inner loop stores what it computes from floats of the iteration before, as a recursive filter does.
fn has_recurrence(Reading { nest, origin, .. }: &Reading) -> bool {
    let is_float = |one: &&Statement| one.is_store() && origin.value(one.like).ty().float_bits().is_some();
    nest.groups.iter().filter(|group| group.loops.len() == 2).any(|group| {
        let stores = || group.statements.iter().filter(is_float);
        stores().any(|store| store.scalar().is_some()) && stores().any(|store| store.scalar().is_none())
    })
}

fn walks_a_column(nest: &Nest, access: &Access) -> bool {
    let stride = |id| access.address.offset.linear_in(nest.symbols.counter(id)).map(|(stride, _)| stride.as_constant());
    let mut inner = nest.symbols.loops(&access.address.sum()).iter().filter(|&id| id != LoopId(0));
    inner.next_back().is_some_and(|id| match stride(LoopId(0)) {
        Some(Some(bytes)) if (1..=NEAR_BYTES).contains(&bytes.abs()) => {
            nest.symbols.var_loops(access.address.base).contains(id)
                || stride(id).is_some_and(|bytes| bytes.is_none_or(|bytes| bytes.abs() >= FAR_BYTES))
        }
        // With two run-time strides, it may.
        across => across == Some(None) && stride(id) == Some(None),
    })
}

pub fn expand(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    if let Some((array, copy)) = find_copy(natural, host) {
        return Some(forward(
            Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?,
            &array,
            &copy,
            builder,
        ));
    }
    let Work { reading, arrays, is_by_pixels } = find(natural, host)?;
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let word = host.function.int_type(64);
    let least = |a, b| builder.intrinsic("umin", &[word], &[a, b]);
    let spare = word.int(arrays.iter().any(|(array, _)| array.life == Life::Seen).into());
    chunk.require(IntPredicate::UGE, chunk.left, word.int(LEAST_COLUMNS + 1));
    let extents: Vec<_> = arrays
        .iter()
        .map(|(array, coverage)| extent(array, coverage.as_ref(), &reading, &mut chunk, builder))
        .collect();
    let sizes = extents.iter().map(|&(_, size)| in_whole_elements(size, builder)).collect_vec();
    let bytes = sizes.iter().fold(word.zero(), |sum, &size| builder.binary(Opcode::Add, sum, size));
    chunk.require(IntPredicate::ULE, bytes, word.int(MOST_BYTES / (LEAST_COLUMNS + 1)));
    // One more column holds the marks of a dry run.
    let fitting = builder.binary(Opcode::Sub, builder.binary(Opcode::UDiv, word.int(MOST_BYTES), bytes), word.int(1));
    let count = least(least(builder.binary(Opcode::Sub, chunk.left, spare), word.int(MOST_COLUMNS)), fitting);
    let memory = chunk.claim(builder.binary(Opcode::Mul, bytes, builder.binary(Opcode::Add, count, word.int(1))));
    let (byte, mut region) = (host.function.int_type(8), memory);
    let regions: Vec<_> = sizes
        .iter()
        .map(|&size| {
            let next = builder.element(byte, region, builder.binary(Opcode::Mul, size, count));
            std::mem::replace(&mut region, next)
        })
        .collect();
    let marks = region;
    for ((array, coverage), &(start, _), &size, &region) in izip!(&arrays, &extents, &sizes, &regions) {
        if let Some(visits) = coverage.as_ref().and_then(|coverage| coverage.visits.as_ref()) {
            let (tests, element_bytes) = (chunk.tests(&reading), array.element_bytes);
            DryRun { tests, element_bytes, array: [array.base, start, size], buffer: [region, count], marks }
                .emit(visits);
        }
        if array.starts_zeroed {
            let arguments =
                [region, byte.zero(), builder.binary(Opcode::Mul, size, count), host.function.int_type(1).zero()];
            builder.intrinsic("memset", &[region.ty(), word], &arguments);
        }
    }
    // A rotated loop has allocated its next array already, which the chunk leaves untouched for the iteration behind it.
    let bases = arrays.iter().map(|(array, _)| Some(chunk.now(array.base)).filter(|&now| now != array.base));
    let bases = bases.zip(&regions).map(|(now, &region)| now.unwrap_or(region)).collect_vec();
    let chunked = chunk.close(None, count, |body| {
        for ((array, _), (start, size), region, base) in izip!(&arrays, extents, regions, bases) {
            let address = |pointer| {
                builder.cast(
                    Opcode::PtrToInt,
                    body.clone_of(pointer),
                    host.function.int_type(host.function.pointer_bits()),
                )
            };
            for &access in &array.accesses {
                let pointer = arrays::pointer_of(access);
                builder.move_before(body.clone_of(access));
                let offset = builder.resize(builder.binary(Opcode::Sub, address(pointer), address(array.base)), word);
                let offset = builder.binary(Opcode::Sub, offset, start);
                let (row, pitch) = match is_by_pixels {
                    true => (offset, size),
                    false => (builder.binary(Opcode::Mul, offset, count), word.int(array.element_bytes.into())),
                };
                let column = builder.binary(Opcode::Mul, body.column, pitch);
                let access = body.clone_of(access);
                access.replace_operand(
                    body.clone_of(pointer),
                    builder.element(byte, region, builder.binary(Opcode::Add, row, column)),
                );
                access.set_alignment(array.element_bytes);
                host.function.keep_only_metadata(access, &[]);
            }
            replace_allocation(array, base, body);
        }
        arrays.iter().flat_map(|(array, _)| &array.upkeep).for_each(|&call| body.clone_of(call).erase());
    });
    Some(Chunked { is_for_joining: is_by_pixels, ..chunked })
}

/// The one work array of a loop, if it only holds copies.
fn find_copy(natural: Loop, host: &Host) -> Option<(Array, Copied)> {
    let array = arrays::in_loop(natural, host).into_iter().exactly_one().ok();
    let array = array.filter(|array| !natural.header().phis().contains(&array.base))?;
    let copy = copies::find(&array, natural, host)?;
    let nest = &copy.reading.nest;
    let is_strided = nest.statements().flat_map(Statement::accesses).any(|access| walks_a_column(nest, access));
    is_strided.then_some((array, copy))
}

/// Runs all columns as one chunk that does without the array.
fn forward<'a>(mut chunk: Chunk<'a>, array: &Array, copy: &'a Copied, builder: &Builder) -> Chunked {
    let count = chunk.left;
    chunk.require(IntPredicate::UGE, count, count.ty().int(LEAST_COPIED_COLUMNS));
    chunk.tests(&copy.reading).require_all(&copy.coverage.premises);
    let nowhere = builder.hidden(builder.function.int_type(builder.function.pointer_bits()).int(NOWHERE));
    let nowhere = builder.cast(Opcode::IntToPtr, nowhere, array.base.ty());
    chunk.close(None, count, |body| {
        copy.forward(array, body, builder);
        replace_allocation(array, nowhere, body);
        array.upkeep.iter().for_each(|&call| body.clone_of(call).erase());
    })
}

/// Has the pointers into an array that each column allocates count from `base`.
fn replace_allocation(array: &Array, base: Value, body: &Body) {
    if let (Life::Allocated { .. }, Some(&call)) = (array.life, array.upkeep.first()) {
        body.clone_of(call).replace_uses(base);
    }
}

/// The offset at which an array starts to be used, and its size.
fn extent<'a>(
    array: &Array,
    coverage: Option<&Coverage>,
    reading: &'a Reading,
    chunk: &mut Chunk<'a>,
    builder: &Builder,
) -> (Value, Value) {
    let word = builder.function.int_type(64);
    let (start, size) = match (coverage, array.life) {
        (Some(coverage), _) => {
            let (tests, ours) = (chunk.tests(reading), &coverage.used);
            tests.require_all(&coverage.premises);
            coverage.others.iter().for_each(|other| tests.require_apart(tests.ends(&coverage.span), tests.ends(other)));
            if let Some((test, clears)) = array.clears_if {
                tests.require(IntPredicate::EQ, builder.freeze(test), test.ty().int(clears.into()));
            }
            if let Some(clearing) = array.clearing {
                tests.require(IntPredicate::SGE, tests.number(&ours.start), word.zero());
                tests.require(
                    IntPredicate::ULE,
                    tests.number(&ours.end),
                    widened(number(clearing.operand(2), builder), builder),
                );
            }
            (tests.number(&ours.start), tests.number(&(&ours.end - &ours.start)))
        }
        (None, Life::Allocated { size, count }) => {
            let [size, count] = [size, count.unwrap_or(word.int(1))].map(|it| widened(number(it, builder), builder));
            chunk.require(IntPredicate::ULE, builder.binary(Opcode::Or, size, count), word.int(2 * MOST_BYTES));
            (word.zero(), builder.binary(Opcode::Mul, size, count))
        }
        (None, Life::Scoped { bytes }) => (word.zero(), word.int(bytes as i64)),
        (None, Life::Seen | Life::Unseen) => unreachable!("such an array has a proof"),
    };
    chunk.require(IntPredicate::ULT, builder.binary(Opcode::Sub, size, word.int(1)), word.int(MOST_BYTES));
    (start, size)
}

/// A size in whole multiples of the widest element.
fn in_whole_elements(size: Value, builder: &Builder) -> Value {
    let (word, widest) = (size.ty(), i64::from(arrays::WIDEST_ELEMENT));
    builder.binary(Opcode::And, builder.binary(Opcode::Add, size, word.int(widest - 1)), word.int(-widest))
}
