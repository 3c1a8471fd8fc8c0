//! Estimates the cycles that one iteration of a run takes in a given order.

use super::Target;
use super::stride::Stride;
use crate::model::{Access, Action, Effect, Group, LoopId, LoopSet, Nest, Poly, Statement, ValueId};
use itertools::Itertools;

/// Cycles for a cache line that is fetched in order, and for an access that jumps to a new line.
const STREAM: f64 = 3.0;
const JUMP: f64 = 8.0;
/// A constant stride from here on is a row pitch, which a run-time step may well stay below.
pub const PITCH_BYTES: i128 = 256;
/// The share of that which a line in the cache costs.
const REUSED: f64 = 0.25;
/// A line that is written is also written back.
const WRITE: f64 = 1.5;
/// Cycles for an operation, for one that waits for the iteration before, and for starting a loop.
const OPERATION: f64 = 0.3;
const LATENCY: f64 = 3.0;
const LOOP_START: f64 = 6.0;
/// A loop of unknown length is taken to be long, but may be as short as this, like one over a pixel's channels.
const LONG: f64 = 1000.0;
const SHORT: f64 = 8.0;

pub fn constant_trips(nest: &Nest, id: LoopId) -> Option<i128> {
    (&nest.at(id).last - &nest.at(id).first + 1).as_constant()
}

pub fn trips(nest: &Nest, id: LoopId) -> f64 {
    let most = nest.symbols.range(&(&nest.at(id).last - &nest.at(id).first + 1)).high;
    constant_trips(nest, id).map_or(LONG.min(most as f64), |trips| trips as f64).max(1.0)
}

/// The accesses of a run that move through memory alike, such as `a[i][j - 1]` and `a[i][j + 1]`.
pub struct Stream<'a> {
    pub access: &'a Access,
    written: bool,
    strides: Vec<(LoopId, Stride)>,
}

impl Stream<'_> {
    pub fn stride(&self, id: LoopId) -> &Stride {
        self.strides.iter().find(|(own, _)| *own == id).map_or(&Stride::Constant(0), |(_, stride)| stride)
    }

    /// Whether no loop moves it by less than this one does.
    fn is_finest(&self, id: LoopId, among: &[LoopId]) -> bool {
        among
            .iter()
            .map(|&other| self.stride(other))
            .all(|other| other.is_zero() || other.rank() >= self.stride(id).rank())
    }

    /// Whether a loop's stride is known only at run time and could be the stream's smallest.
    pub fn may_be_unit(&self, id: LoopId) -> bool {
        let loops: Vec<_> = self.strides.iter().map(|(id, _)| *id).collect();
        let is_pitch = |&other: &LoopId| matches!(self.stride(other), Stride::Constant(bytes) if *bytes >= PITCH_BYTES);
        let loops: Vec<_> = loops.into_iter().filter(|other| !is_pitch(other)).collect();
        matches!(self.stride(id), Stride::RunTime(_)) && self.is_finest(id, &loops)
    }

    /// Whether another loop's stride could as well be the smallest.
    fn has_rival(&self, id: LoopId) -> bool {
        self.strides.iter().any(|(other, _)| *other != id && self.may_be_unit(*other))
    }
}

/// The streams of a run, and what else its cost depends on.
pub struct Profile<'a> {
    pub nest: &'a Nest,
    pub run: &'a Group,
    pub streams: Vec<Stream<'a>>,
    pub target: Target,
}

impl<'a> Profile<'a> {
    pub fn new(nest: &'a Nest, run: &'a Group, target: Target) -> Self {
        let mut streams: Vec<Stream> = Vec::new();
        for access in run.statements.iter().flat_map(Statement::accesses) {
            let strides: Vec<_> = run.loops.iter().map(|&id| (id, Stride::of(&nest.symbols, access, id))).collect();
            let near = |other: &Access| {
                let gap = (other.address.sum() - access.address.sum()).as_constant();
                gap.is_some_and(|gap| gap.abs() < target.line_bytes)
            };
            match streams.iter_mut().find(|stream| stream.strides == strides && near(stream.access)) {
                Some(stream) => stream.written |= access.write,
                None => streams.push(Stream { access, written: access.write, strides }),
            }
        }
        streams.retain(|stream| stream.strides.iter().all(|(_, stride)| *stride != Stride::Unknown));
        Self { nest, run, streams, target }
    }

    /// Whether only the running program knows which of two strides of an access is the larger.
    pub fn has_open_strides(&self) -> bool {
        self.streams.iter().any(|stream| {
            let ranks = stream.strides.iter().map(|(_, stride)| stride.rank());
            let large: Vec<_> = ranks.filter(|&rank| rank >= (0, self.target.line_bytes)).map(|rank| rank.0).collect();
            large.iter().any(|&degree| degree > 0) && (large.contains(&0) || !large.iter().all_unique())
        })
    }

    /// An access of an innermost run in which no stride at all is known.
    pub fn blind_spot(&self) -> Option<ValueId> {
        let unknown = self.streams.is_empty() && self.run.loops.len() > 1 && self.nest.is_leaf(self.run);
        self.run.statements.iter().flat_map(Statement::accesses).find(|_| unknown).map(|access| access.source)
    }

    fn written_innermost(&self) -> LoopId {
        self.run.loops[self.run.loops.len() - 1]
    }

    /// The bytes that a stream moves in a loop, if that is less than a cache line.
    ///
    /// Where run-time strides leave it open, an order other than the written one is given the benefit of the
    /// doubt, and the guard checks.
    pub fn short_stride(&self, stream: &Stream, id: LoopId) -> Option<i128> {
        match stream.stride(id) {
            Stride::Constant(bytes) => Some(*bytes).filter(|&bytes| bytes < self.target.line_bytes),
            _ => (stream.may_be_unit(id) && (id != self.written_innermost() || !stream.has_rival(id)))
                .then_some(stream.access.bytes.into()),
        }
    }

    /// A stream that the written order moves far while another loop would move it less, and the loop that does so.
    pub fn worst_stream(&self) -> Option<(&Stream<'a>, LoopId)> {
        let innermost = self.run.loops.iter().rev().take(2).enumerate();
        let candidates = innermost.flat_map(|(level, &id)| self.streams.iter().map(move |stream| (level, stream, id)));
        let wasteful = |&(level, stream, id): &(usize, &Stream, LoopId)| {
            let outer = &self.run.loops[..self.run.loops.len() - 1 - level];
            let better = |&other: &LoopId| {
                !stream.stride(other).is_zero() && stream.stride(other).rank() < stream.stride(id).rank()
                    || level == 0 && stream.may_be_unit(other)
            };
            let skips = !matches!(stream.stride(id), Stride::Constant(bytes) if *bytes <= stream.access.bytes.into());
            skips && outer.iter().any(better)
        };
        candidates
            .filter(wasteful)
            .min_by_key(|(level, stream, _)| (*level, !stream.written))
            .map(|(_, stream, id)| (stream, id))
    }

    pub fn cost(&self, order: &[LoopId]) -> f64 {
        let innermost = order[order.len() - 1];
        let lines: f64 = self
            .streams
            .iter()
            .map(|stream| self.memory_cost(stream, order) * if stream.written { WRITE } else { 1.0 })
            .sum();
        let lines = lines + self.slot_cost(order);
        let cached =
            self.streams.iter().map(|stream| self.footprint(stream)).sum::<f64>() <= self.target.l1_bytes as f64;
        let slots = self.slots(innermost);
        let operations = (self.run.statements.iter().filter(|statement| statement.scalar().is_none()).count() + slots)
            as f64
            * OPERATION;
        let waits = self.has_recurrence(innermost);
        let compute = if waits { operations.max(LATENCY / 2.0) } else { operations / self.lanes(innermost) };
        compute + LOOP_START / trips(self.nest, innermost) + if cached { lines / 20.0 } else { lines }
    }

    fn footprint(&self, stream: &Stream) -> f64 {
        let moving = self.run.loops.iter().filter(|&&id| !stream.stride(id).is_zero());
        moving.map(|&id| trips(self.nest, id)).product::<f64>() * f64::from(stream.access.bytes)
    }

    fn memory_cost(&self, stream: &Stream, order: &[LoopId]) -> f64 {
        let (mut cost, mut share) = (0.0, 1.0);
        for (depth, &id) in order.iter().enumerate().rev() {
            let step = match self.short_stride(stream, id) {
                Some(bytes) => STREAM * bytes as f64 / self.target.line_bytes as f64,
                // The finest of the outer loops often goes on where the loops inside it ended.
                None if share < 1.0 && stream.is_finest(id, &order[..depth]) => STREAM / 4.0,
                None if share < 1.0 => JUMP * 2.0,
                None => JUMP,
            };
            // What the next loop out sweeps again is still in the cache.
            let again =
                depth > 0 && stream.stride(order[depth - 1]).is_zero() && self.short_stride(stream, id).is_some();
            cost += share * step * if again { REUSED } else { 1.0 };
            let unknown = if stream.stride(id).is_zero() { LONG } else { SHORT };
            share /= constant_trips(self.nest, id).map_or(unknown, |trips| trips.max(2) as f64);
        }
        cost
    }

    /// The loads and stores of scalars that need a slot for each iteration of the innermost loop.
    fn slots(&self, innermost: LoopId) -> usize {
        let scalars = self.run.statements.iter().filter_map(Statement::scalar);
        scalars.filter(|scalar| self.nest.scalars[scalar.0].private_to.contains(innermost)).count()
    }

    /// Slots for two loops at once are a matrix of their own, which is swept again and again.
    fn slot_cost(&self, order: &[LoopId]) -> f64 {
        let scalars = self
            .run
            .statements
            .iter()
            .filter(|statement| statement.is_store())
            .filter_map(Statement::scalar)
            .map(|scalar| &self.nest.scalars[scalar.0]);
        let swept = scalars.filter(|scalar| order.iter().rev().take(2).all(|&id| scalar.private_to.contains(id)));
        swept
            .map(|scalar| {
                WRITE * STREAM * f64::from(self.nest.type_of(scalar.like).bytes) / self.target.line_bytes as f64
            })
            .sum()
    }

    /// Whether each iteration of the innermost loop waits for a result of the one before.
    pub fn has_recurrence(&self, innermost: LoopId) -> bool {
        let symbols = &self.nest.symbols;
        let loaded = self.run.statements.iter().filter(|statement| !statement.is_store()).filter_map(Statement::scalar);
        let scalar = loaded
            .map(|scalar| &self.nest.scalars[scalar.0])
            .any(|scalar| !scalar.private_to.contains(innermost) && !scalar.order_free_in.contains(innermost));
        let accesses = || self.run.statements.iter().flat_map(Statement::accesses);
        let counter = symbols.counter(innermost);
        let earlier = |store: &Access| symbols.substitute(&store.address.sum(), counter, &(Poly::from(counter) - 1));
        scalar
            || accesses()
                .filter(|access| access.write)
                .map(earlier)
                .any(|address| accesses().any(|load| !load.write && load.address.sum() == address))
    }

    /// How many iterations of the innermost loop one vector instruction covers.
    fn lanes(&self, innermost: LoopId) -> f64 {
        let scalar_only = |statement: &Statement| {
            matches!(statement.action, Action::Compute(_, Effect::Pinned | Effect::Errno(_) | Effect::Touches(_)))
        };
        let dense = |stream: &Stream| {
            self.short_stride(stream, innermost).is_some_and(|bytes| bytes <= stream.access.bytes.into())
        };
        let widest = self.streams.iter().map(|stream| stream.access.bytes).max().unwrap_or(8);
        if self.run.statements.iter().any(scalar_only) || !self.streams.iter().all(dense) {
            return 1.0;
        }
        (self.target.vector_bytes as f64 / f64::from(widest)).min(trips(self.nest, innermost) / 2.0).max(1.0)
    }
}

/// The access that walks memory worst in the written order, with its stride.
pub fn worst_access(nest: &Nest, target: Target) -> Option<(Access, Stride)> {
    nest.groups.iter().filter(|run| run.loops.len() > 1 && nest.is_leaf(run)).find_map(|run| {
        let profile = Profile::new(nest, run, target);
        profile.worst_stream().map(|(stream, id)| (stream.access.clone(), stream.stride(id).clone()))
    })
}

/// How many iterations of `outer` to do at once inside `inner`, the innermost loop.
///
/// That pays where they share what they update, which then stays in a register, or where each waits for its own
/// result, since they can then overlap.
pub fn jam_factor(nest: &Nest, run: &Group, outer: LoopId, inner: LoopId, target: Target, force: bool) -> i128 {
    const FACTOR: i128 = 4;
    const MOST_STATEMENTS: usize = 24;
    let profile = Profile::new(nest, run, target);
    let only_inner = |loops: LoopSet| loops.contains(inner) && !loops.contains(outer);
    let shared_cell =
        run.statements.iter().filter_map(Statement::scalar).any(|scalar| only_inner(nest.scalars[scalar.0].private_to));
    let shared_store = profile
        .streams
        .iter()
        .any(|stream| stream.written && only_inner(nest.symbols.loops(&stream.access.address.sum())));
    let own_totals = profile.has_recurrence(inner) && !profile.has_recurrence(outer);
    let plain = run.statements.iter().all(
        |statement| !matches!(&statement.action, Action::Compute(_, effect) if !matches!(effect, Effect::None { .. })),
    );
    let small = run.statements.len() <= MOST_STATEMENTS
        && profile.streams.iter().filter(|stream| !stream.stride(outer).is_zero()).count() <= 4;
    let free = !nest.at(outer).has_pragmas && !nest.at(inner).has_pragmas && trips(nest, outer) >= FACTOR as f64;
    // Where every element comes from memory once, the loads and stores that a jam saves are not worth its code.
    let is_reused = |stream: &Stream| {
        let moves = |id: &LoopId| !stream.stride(*id).is_zero();
        moves(&inner) && moves(&outer) && !run.loops.iter().all(moves)
    };
    let reuses = force || nest.is_repeated || profile.streams.iter().any(is_reused);
    if ((shared_cell || shared_store) && reuses || own_totals) && plain && small && free { FACTOR } else { 1 }
}
