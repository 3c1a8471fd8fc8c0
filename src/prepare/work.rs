//! A work array that each column fills anew. A stretch of columns gets one array each, side by side in one buffer, so
//! that the columns no longer wait for each other.
//!
//! That keeps the behaviour if no column reads what an earlier one left, and nothing else can tell where the elements
//! were. An array that is allocated, or comes to life, within the column has nothing left in it. For another, `coverage`
//! shows that. If code behind the loop can see it, no side exit may be taken, and the last column runs as written and
//! leaves what it always did.
//!
//! The clone computes the same pointers as before. Only its loads and stores go to the buffer instead.

use super::arrays::{self, Array, Life};
use super::counting::{number, widened};
use super::coverage::{self, Coverage, Span};
use super::stretch::{self, Stretch};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};
use crate::model::{Access, LoopId, Nest, Poly, Statement, Symbol};
use crate::read::{self, Reading};
use crate::transform::{Scratch, heap};

/// A stretch fills some cache lines of each row, and its buffer stays near the cache.
const LEAST_COLUMNS: i64 = 16;
const MOST_COLUMNS: i64 = 128;
const MOST_BYTES: i64 = 1 << 21;
/// The strides at which the columns lie side by side, and at which the rows do not.
const NEAR_BYTES: i128 = 16;
const FAR_BYTES: i128 = 64;

struct Work {
    reading: Reading,
    arrays: Vec<(Array, Option<Coverage>)>,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    find(natural, host).is_some()
}

fn find(natural: Loop, host: &Host) -> Option<Work> {
    let candidates = Some(arrays::in_loop(natural, host)).filter(|arrays| !arrays.is_empty())?;
    let countdown = stretch::countdown(natural, host).filter(|_| heap::is_available(host.function))?;
    let reading = read::nest(natural, host, 0);
    let (nest, origin) = (&reading.nest, &reading.origin);
    let accesses = || nest.statements().flat_map(Statement::accesses);
    // An exit from an inner loop that stayed in this one would skip writes that the model has.
    let breaks_out = |inner: &Loop| inner.exits().into_iter().filter(|&(_, to)| natural.contains(to)).count() > 1;
    let is_exact = reading.obstacle.is_none()
        && origin.counted_exits[0].0 == countdown.exiting
        && !natural.tree().iter().any(breaks_out);
    let has_side_exits = natural.exits().iter().any(|&(from, _)| from != countdown.exiting);
    let prove = |array: &Array| {
        let of_array = |&source: &Value| accesses().find(|access| origin.value(access.source) == source);
        let modelled: Vec<_> = array.accesses.iter().map(of_array).collect::<Option<_>>()?;
        let base = modelled[0].address.base;
        let is_base =
            matches!(*nest.symbols.get(base), Symbol::Parameter { value, .. } if origin.value(value) == array.base);
        let is_whole = accesses().filter(|access| access.address.base == base).count() == modelled.len()
            && modelled.iter().all(|access| access.address.base == base);
        let in_full = !array.is_apart || array.life == Life::Seen && has_side_exits;
        let coverage = (is_exact && is_base && is_whole).then(|| coverage::prove(nest, base, in_full))??;
        (array.life == Life::Unseen || coverage.is_uniform).then_some(coverage)
    };
    let mut arrays = Vec::new();
    for array in candidates {
        match array.life {
            Life::Allocated { .. } | Life::Scoped { .. } => arrays.push((array, None)),
            Life::Unseen | Life::Seen => arrays.extend(prove(&array).map(|coverage| (array, Some(coverage)))),
        }
    }
    (!arrays.is_empty() && accesses().any(|access| walks_a_column(nest, access))).then_some(Work { reading, arrays })
}

fn walks_a_column(nest: &Nest, access: &Access) -> bool {
    let stride = |id| access.address.offset.linear_in(nest.symbols.counter(id)).map(|(stride, _)| stride.as_constant());
    let mut inner = nest.symbols.loops(&access.address.sum()).iter().filter(|&id| id != LoopId(0));
    stride(LoopId(0)).flatten().is_some_and(|bytes| (1..=NEAR_BYTES).contains(&bytes.abs()))
        && inner.next_back().is_some_and(|id| {
            nest.symbols.var_loops(access.address.base).contains(id)
                || stride(id).is_some_and(|bytes| bytes.is_none_or(|bytes| bytes.abs() >= FAR_BYTES))
        })
}

pub fn expand(natural: Loop, host: &Host, builder: &Builder) -> Option<Block> {
    let Work { reading, arrays } = find(natural, host)?;
    let mut stretch = Stretch::open(natural, stretch::countdown(natural, host)?, builder)?;
    let word = host.function.int_type(64);
    let least = |a, b| builder.intrinsic("umin", &[word], &[a, b]);
    let spare = word.int(arrays.iter().any(|(array, _)| array.life == Life::Seen).into());
    stretch.require(IntPredicate::UGE, stretch.left, word.int(LEAST_COLUMNS + 1));
    let extents: Vec<_> = arrays
        .iter()
        .map(|(array, coverage)| extent(array, coverage.as_ref(), &reading, &mut stretch, builder))
        .collect();
    let bytes = extents.iter().fold(word.zero(), |sum, &(_, size)| builder.binary(Opcode::Add, sum, size));
    stretch.require(IntPredicate::ULE, bytes, word.int(MOST_BYTES / LEAST_COLUMNS));
    let fitting = builder.binary(Opcode::UDiv, word.int(MOST_BYTES), bytes);
    let count = least(least(builder.binary(Opcode::Sub, stretch.left, spare), word.int(MOST_COLUMNS)), fitting);
    let scratch = Scratch::on_heap(builder, builder.binary(Opcode::Mul, bytes, count), natural.header());

    // What a column allocates, the stretch allocates once, so that a side exit finds something to free.
    let allocation = arrays.iter().find_map(|(array, _)| match array.life {
        Life::Allocated { free, .. } => Some((array.base, free)),
        _ => None,
    });
    let hoisted = allocation.map(|(call, _)| {
        let (memory, [failed, next]) =
            (builder.copy(call, &[]), [c"interchange.failed", c"interchange.test"].map(|name| builder.new_block(name)));
        builder.branch(builder.compare(IntPredicate::EQ, memory, memory.ty().zero()), failed, next);
        builder.move_to(failed);
        scratch.release(builder);
        builder.jump(natural.header());
        builder.move_to(next);
        memory
    });
    let release = |from: Option<Block>| {
        scratch.release(builder);
        let Some(((call, free), memory)) = allocation.zip(hoisted) else { return };
        let has_run = |it: Value| from.zip(it.block()).is_some_and(|(from, block)| host.dominates(block, from));
        if !has_run(call) || has_run(free) {
            builder.copy(free, &[]).replace_operand(call, memory);
        }
    };
    let (byte, mut region) = (host.function.int_type(8), scratch.memory);
    let regions: Vec<_> = extents
        .iter()
        .map(|&(_, size)| {
            let next = builder.element(byte, region, builder.binary(Opcode::Mul, size, count));
            std::mem::replace(&mut region, next)
        })
        .collect();
    stretch.on_leaving(&release);
    Some(stretch.close(None, count, |body| {
        for (((array, _), (start, _)), region) in arrays.iter().zip(extents).zip(regions) {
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
                let row = builder.binary(Opcode::Mul, builder.binary(Opcode::Sub, offset, start), count);
                let column = builder.binary(Opcode::Mul, body.column, word.int(array.element_bytes.into()));
                let access = body.clone_of(access);
                access.replace_operand(
                    body.clone_of(pointer),
                    builder.element(byte, region, builder.binary(Opcode::Add, row, column)),
                );
                access.set_alignment(array.element_bytes);
                host.function.keep_only_metadata(access, &[]);
            }
            if let Some(memory) = hoisted.filter(|_| matches!(array.life, Life::Allocated { .. })) {
                body.clone_of(array.base).replace_uses(memory);
            }
            array.upkeep.iter().for_each(|&call| body.clone_of(call).erase());
        }
    }))
}

/// The offset at which an array starts to be used, and its size in whole multiples of the widest element.
fn extent(
    array: &Array,
    coverage: Option<&Coverage>,
    reading: &Reading,
    stretch: &mut Stretch,
    builder: &Builder,
) -> (Value, Value) {
    let word = builder.function.int_type(64);
    let (start, size) = match (coverage, array.life) {
        (Some(coverage), _) => {
            test(coverage, reading, stretch, builder);
            let Span { start, end, .. } = &coverage.span;
            (evaluate(start, reading, builder), evaluate(&(end - start), reading, builder))
        }
        (None, Life::Allocated { bytes, .. }) => (word.zero(), widened(number(bytes, builder), builder)),
        (None, Life::Scoped { bytes }) => (word.zero(), word.int(bytes as i64)),
        (None, Life::Seen | Life::Unseen) => unreachable!("such an array has a proof"),
    };
    stretch.require(IntPredicate::ULT, builder.binary(Opcode::Sub, size, word.int(1)), word.int(MOST_BYTES));
    let widest = i64::from(arrays::WIDEST_ELEMENT);
    (start, builder.binary(Opcode::And, builder.binary(Opcode::Add, size, word.int(widest - 1)), word.int(-widest)))
}

/// Leaves the loop to the original unless the proof holds and the array lies apart from the other operands.
fn test(coverage: &Coverage, reading: &Reading, stretch: &mut Stretch, builder: &Builder) {
    let number = |poly: Poly| evaluate(&poly, reading, builder);
    for &(var, limit) in &coverage.limits {
        stretch.require(IntPredicate::ULE, number(Poly::from(var) + limit), number((2 * limit).into()));
    }
    for condition in &coverage.conditions {
        stretch.require(IntPredicate::SGE, number(condition.clone()), number(Poly::ZERO));
    }
    let (ours, size) = (&coverage.span, builder.function.int_type(builder.function.pointer_bits()));
    for other in &coverage.others {
        // Each starts at least its own length in front of the other, round the circle of addresses.
        for (first, second) in [(ours, other), (other, ours)] {
            let distance = builder.resize(number(&second.start + second.base - &first.start - first.base), size);
            stretch.require(IntPredicate::UGE, widened(distance, builder), number(&first.end - &first.start));
        }
    }
}

/// A form of parameters, minima and maxima, modulo `2^64`.
fn evaluate(poly: &Poly, reading: &Reading, builder: &Builder) -> Value {
    let word = builder.function.int_type(64);
    let factor = |&var| match &*reading.nest.symbols.get(var) {
        Symbol::Parameter { value, .. } => builder.resize(number(reading.origin.value(*value), builder), word),
        Symbol::Min(a, b) => builder.intrinsic("smin", &[word], &[a, b].map(|it| evaluate(it, reading, builder))),
        Symbol::Max(a, b) => builder.intrinsic("smax", &[word], &[a, b].map(|it| evaluate(it, reading, builder))),
        other => unreachable!("{other:?} is no parameter"),
    };
    poly.terms().iter().fold(word.zero(), |sum, (monomial, scale)| {
        let factors = monomial.vars().iter().map(factor);
        builder.binary(
            Opcode::Add,
            factors.fold(word.int(*scale as i64), |a, b| builder.binary(Opcode::Mul, b, a)),
            sum,
        )
    })
}
