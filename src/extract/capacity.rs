//! A loop that pushes onto a vector. As many iterations as the vector has room for run as a chunk, whose guard can
//! rule out the call that grows it. Capacities double, so a few chunks hold nearly all of the work.
//!
//! The clone keeps the test and the call. The spare capacity is only an estimate, and a wrong one costs nothing but time.

use super::chunk::{self, Chunk, Chunked};
use super::counting::{Countdown, Counter, number, steps_between};
use super::forecast::Forecast;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Type, Value};
use crate::read::{cold_blocks, increment};
use crate::transform::Wait;

/// Fewer columns than this do not fill a cache line.
const LEAST_CHUNK: i64 = 4;
/// A single loop is quick as it is, so fewer iterations do not pay for a call that finds no room.
const LEAST_SINGLE: i64 = 32;

type Trips = Box<dyn Fn(&Builder, &dyn Fn(Value) -> Value) -> Value>;

struct Push {
    length: Forecast,
    capacity: Forecast,
    /// What an iteration of the loop that pushes adds to the length.
    step: i64,
    /// The iterations of that loop and of those around it, within one of the outermost.
    trips: Vec<Trips>,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    find(natural, host).is_some() && chunk::countdown(natural, host).is_some()
}

/// The two numbers of a test that they are equal, or that their difference is small.
fn compared(test: Value) -> Option<[Value; 2]> {
    let is_word = |ty: Type| ty.is_pointer() || ty.int_bits().is_some_and(|bits| bits <= 64);
    (test.opcode() == Some(Opcode::ICmp) && is_word(test.operand(0).ty())).then_some(())?;
    let holder = match test.predicate() {
        IntPredicate::EQ => test,
        IntPredicate::ULT if test.operand(1).is_constant() => {
            Some(test.operand(0)).filter(|it| it.opcode() == Some(Opcode::Sub))?
        }
        _ => return None,
    };
    Some([holder.operand(0), holder.operand(1)])
}

/// A branch to a cold path that compares a growing length with a capacity.
fn find(natural: Loop, host: &Host) -> Option<Push> {
    let candidate = |block: Block| {
        let numbers = compared(block.condition()?)?;
        let own = host.loop_of(block)?;
        block.successors().into_iter().all(|to| own.contains(to)).then_some((block, own, numbers))
    };
    let branches: Vec<_> = natural.blocks().into_iter().filter_map(candidate).collect();
    let cold = (!branches.is_empty()).then(|| cold_blocks(natural))?;
    let is_cold = |block: Block| cold.contains(&block);
    let step = |value: Value, own: Loop| match value.opcode().filter(|_| own.defines(value)) {
        None => Some(0),
        Some(Opcode::Load) => {
            let mut stores = value.users().flat_map(Value::users).filter_map(|store| increment(store, host));
            Some(stores.find(|&(load, _)| load == value).map_or(0, |(_, step)| step))
        }
        _ => Counter::past(value, own, host, &is_cold).map(|counter| counter.step),
    };
    (!natural.tree().iter().any(|inner| is_cold(inner.header()))).then_some(())?;
    branches.into_iter().filter(|&(block, ..)| !is_cold(block) && is_cold(block.successors()[0])).find_map(
        |(_, own, [a, b])| {
            let (length, capacity, step) = match step(a, own).zip(step(b, own))? {
                (step @ 1.., 0) => (a, b, step),
                (0, step @ 1..) => (b, a, step),
                _ => return None,
            };
            let inner = std::iter::successors(Some(own), |it| it.parent()).take_while(|&it| it != natural);
            let trips = inner.map(|it| Some(Box::new(Countdown::of(it, host)?.forecast(it, natural, host)?) as Trips));
            let [length, capacity] = [length, capacity].map(|it| Forecast::of(it, natural, host));
            Some(Push { length: length?, capacity: capacity?, step, trips: trips.collect::<Option<_>>()? })
        },
    )
}

pub fn add_chunk(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let Push { length, capacity, step, trips } = find(natural, host)?;
    let is_single = natural.children().is_empty();
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let (now, word) = (|phi| chunk.now(phi), chunk.left.ty());
    let [length, capacity] = [length, capacity].map(|it| number(it.build(builder, &now), builder));
    let per_iteration = |spare, trips: &Trips| {
        builder.binary(Opcode::UDiv, spare, builder.intrinsic("umax", &[word], &[trips(builder, &now), word.int(1)]))
    };
    let spare = trips.iter().fold(steps_between(length, capacity, step, builder), per_iteration);
    let count = builder.intrinsic("umin", &[word], &[spare, chunk.left]);
    // The original fills the vector, and grows it in the iteration after that.
    let wait = builder.binary(Opcode::Add, count, word.int(1));
    let wait = builder.intrinsic("umax", &[word], &[wait, word.int(if is_single { LEAST_SINGLE + 1 } else { 1 })]);
    chunk.require(IntPredicate::UGE, count, word.int(LEAST_CHUNK));
    let least_trips = is_single.then_some(LEAST_SINGLE);
    Some(Chunked { least_trips, ..chunk.close_resuming(count, Wait { first: 0, next: wait }, |_| {}) })
}
