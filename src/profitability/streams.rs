//! How the accesses of a group walk through memory.

use super::stride::Stride;
use crate::model::{
    Access, Check, Group, LoopId, LoopSet, Nest, PITCH_BYTES, Poly, Reason, SMALL_STRIDE, Statement, Symbol, ValueId,
};
use itertools::Itertools;

/// Accesses closer than this share their cache lines.
const NEAR_BYTES: i128 = 64;
/// The parts of a pixel.
const MOST_CHANNELS: i128 = 4;

/// The accesses that move through memory alike, such as `a[i][j - 1]` and `a[i][j + 1]`.
pub struct Stream<'a> {
    pub access: &'a Access,
    pub written: bool,
    pub strides: Vec<(LoopId, Stride)>,
}

/// The loops whose run-time strides are taken to be one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnitLoops {
    pub of_stores: LoopId,
    /// If it is another, then at least one operand is transposed.
    pub of_loads: LoopId,
    /// The loops beside `of_stores` that have its stride.
    pub alike: LoopSet,
}

impl UnitLoops {
    pub fn of(id: LoopId, nest: &Nest) -> Self {
        let accesses = || nest.statements().flat_map(Statement::accesses);
        let strides = |id| {
            accesses().map(move |it| Stride::of(&nest.symbols, it, id)).filter(|it| matches!(it, Stride::RunTime(_)))
        };
        let is_beside = |other: &LoopId| !nest.at(*other).path.contains(&id) && !nest.at(id).path.contains(other);
        let loops = (0..nest.loops.len()).map(|at| LoopId(at as u8)).filter(is_beside);
        let alike = LoopSet::of(loops.filter(|&other| strides(other).any(|stride| strides(id).contains(&stride))));
        Self { of_stores: id, of_loads: id, alike }
    }

    /// The same for a group with these loops.
    pub fn within(self, mut loops: impl Iterator<Item = LoopId>) -> Self {
        loops.find(|&id| self.alike.contains(id)).map_or(self, |id| Self { of_stores: id, of_loads: id, ..self })
    }

    /// The guard's tests for that. `written` is the innermost loop of the original.
    pub fn tests(self, nest: &Nest, streams: &[Stream], written: LoopId) -> Vec<Check> {
        let (symbols, is_crossed) = (&nest.symbols, self.of_loads != self.of_stores);
        let (all, any): (Vec<_>, Vec<_>) = streams.iter().partition(|stream| stream.written || !is_crossed);
        let is_transposed = |stream: &Stream| {
            let jumps = stream.run_time_stride(nest, written)? - SMALL_STRIDE;
            stream.unit_tests(nest, self.of_loads, written).into_iter().chain([jumps]).reduce(|a, b| symbols.min(a, b))
        };
        let one = any.into_iter().filter_map(is_transposed).reduce(|a, b| symbols.max(a, b));
        let forms = all.into_iter().flat_map(|stream| stream.unit_tests(nest, self.of_stores, written)).chain(one);
        forms.map(|form| Check::at_least(form, 0, Reason::Strides)).collect()
    }
}

pub fn streams<'a>(nest: &Nest, loops: &[LoopId], statements: impl Iterator<Item = &'a Statement>) -> Vec<Stream<'a>> {
    let mut streams: Vec<Stream> = Vec::new();
    for access in statements.flat_map(Statement::accesses) {
        let mut strides: Vec<_> = loops.iter().map(|&id| (id, Stride::of(&nest.symbols, access, id))).collect();
        // Where data picks a row and another loop goes along it, the rows are like those behind pointers.
        if strides.iter().any(|(_, stride)| *stride == Stride::Constant(access.bytes.into())) {
            strides.iter_mut().filter(|(_, stride)| *stride == Stride::Unknown).for_each(|it| it.1 = Stride::Row);
        }
        let is_near = |other: &Access| other.address.beyond(&access.address).is_some_and(|gap| gap.abs() < NEAR_BYTES);
        match streams.iter_mut().find(|stream| stream.strides == strides && is_near(stream.access)) {
            Some(stream) => stream.written |= access.write,
            None => streams.push(Stream { access, written: access.write, strides }),
        }
    }
    streams
}

impl Stream<'_> {
    pub fn stride(&self, id: LoopId) -> &Stride {
        self.strides.iter().find(|(other, _)| *other == id).map_or(&Stride::Constant(0), |(_, stride)| stride)
    }

    pub fn is_known(&self) -> bool {
        self.strides.iter().all(|(_, stride)| *stride != Stride::Unknown)
    }

    /// Whether a loop's stride is known only at run time and could be the smallest of several.
    pub fn may_be_unit(&self, id: LoopId) -> bool {
        let rivals =
            self.strides.iter().filter(|(other, stride)| *other != id && !stride.is_zero()).map(|(_, stride)| stride);
        let is_larger = |other: &Stride| {
            other.rank() >= self.stride(id).rank() || matches!(other, Stride::Constant(bytes) if *bytes >= PITCH_BYTES)
        };
        matches!(self.stride(id), Stride::RunTime(_))
            && rivals.clone().next().is_some()
            && rivals.clone().all(is_larger)
    }

    /// Whether it moves with only this loop, by a run-time increment. The guard does not test that.
    fn is_vector(&self, id: LoopId) -> bool {
        matches!(self.stride(id), Stride::RunTime(_)) && self.strides.iter().all(|it| it.0 == id || it.1.is_zero())
    }

    /// The bytes that it moves in a loop, if they are constant or taken to be one element's.
    pub fn step(&self, id: LoopId, unit: Option<UnitLoops>) -> Option<i128> {
        let unit = unit.map(|unit| unit.within(self.strides.iter().map(|it| it.0)));
        let unit = unit.map(|unit| if self.written { unit.of_stores } else { unit.of_loads });
        match self.stride(id) {
            Stride::Constant(bytes) => Some(*bytes),
            _ => (unit == Some(id) && (self.may_be_unit(id) || self.is_vector(id))).then_some(self.access.bytes.into()),
        }
    }

    /// Whether only the running program knows which of two strides is the larger.
    pub fn has_open_strides(&self) -> bool {
        let ranks = self.strides.iter().map(|(_, stride)| stride.rank());
        let large = ranks.filter(|&rank| rank >= (0, NEAR_BYTES)).map(|rank| rank.0).collect_vec();
        large.iter().any(|&degree| degree > 0) && (large.contains(&0) || !large.iter().all_unique())
    }

    /// Tests that the run-time stride in a loop is small, and below that in the written innermost loop.
    fn unit_tests(&self, nest: &Nest, id: LoopId, written: LoopId) -> Vec<Poly> {
        let Some(stride) = self.run_time_stride(nest, id).filter(|_| self.may_be_unit(id)) else { return Vec::new() };
        let below = self.run_time_stride(nest, written).filter(|_| written != id).map(|other| other - &stride - 1);
        [stride.clone(), -stride + SMALL_STRIDE].into_iter().chain(below).collect()
    }

    fn run_time_stride(&self, nest: &Nest, id: LoopId) -> Option<Poly> {
        match self.stride(id) {
            Stride::RunTime(stride) if nest.symbols.loops(stride).is_empty() => Some(magnitude(nest, stride)),
            _ => None,
        }
    }
}

/// A stride without its sign, if that is as likely negative as positive.
fn magnitude(nest: &Nest, stride: &Poly) -> Poly {
    let symbols = &nest.symbols;
    let has_direction = symbols.parts(stride).into_iter().any(|var| symbols.directions.contains(&var));
    if has_direction { symbols.max(stride.clone(), -stride) } else { stride.clone() }
}

/// A stream that the written order moves far while another loop would move it less, and the loop that does so.
pub fn worst_stream<'s, 'a>(loops: &[LoopId], streams: &'s [Stream<'a>]) -> Option<(&'s Stream<'a>, LoopId)> {
    let innermost = loops.iter().rev().take(2).enumerate();
    let known = || streams.iter().filter(|stream| stream.is_known());
    let is_wasteful = |&(level, stream, id): &(usize, &Stream, LoopId)| {
        let is_better = |&other: &LoopId| {
            !stream.stride(other).is_zero() && stream.stride(other).rank() < stream.stride(id).rank()
                || level == 0 && stream.may_be_unit(other)
        };
        let skips = !matches!(stream.stride(id), Stride::Constant(bytes) if *bytes <= stream.access.bytes.into());
        skips && loops[..loops.len() - 1 - level].iter().any(is_better)
    };
    let all = innermost.flat_map(|(level, &id)| known().map(move |stream| (level, stream, id)));
    all.filter(is_wasteful)
        .min_by_key(|(level, stream, _)| (*level, !stream.written))
        .map(|(_, stream, id)| (stream, id))
}

/// The loops over the taps of a filter whose innermost one slides with `along`: each moves an operand just as a loop over
/// the results does.
pub fn taps(loops: &[LoopId], results: LoopSet, along: LoopId, streams: &[Stream]) -> LoopSet {
    let Some(&inner) = loops.last().filter(|&&inner| !results.contains(inner)) else { return LoopSet::NONE };
    let is_dense = |stream: &Stream, id| matches!(*stream.stride(id), Stride::Constant(step @ 1..) if step <= MOST_CHANNELS * i128::from(stream.access.bytes));
    let slides = |stream: &Stream, id: LoopId| {
        !stream.stride(id).is_zero() && results.iter().any(|other| stream.stride(other) == stream.stride(id))
    };
    let sliding = streams.iter().filter(|it| is_dense(it, inner) && it.stride(inner) == it.stride(along)).collect_vec();
    let terms = loops.iter().copied().filter(|&id| !results.contains(id));
    LoopSet::of(terms.filter(|&id| sliding.iter().any(|stream| slides(stream, id))))
}

/// The loops over the taps of a filter with more than one such loop. A filter along one line may well be long.
pub fn window(loops: &[LoopId], results: LoopSet, streams: &[Stream]) -> LoopSet {
    results.iter().map(|along| taps(loops, results, along, streams)).find(|taps| taps.len() > 1).unwrap_or_default()
}

/// Whether the innermost loop takes indices from a table that is the same in each of its runs.
pub fn gathers_by_one_table(nest: &Nest, loops: &[LoopId], streams: &[Stream]) -> bool {
    let is_index = |var| {
        matches!(*nest.symbols.get(var), Symbol::Loaded { .. })
            && nest.symbols.var_loops(var) == LoopSet::of(loops.last().copied())
    };
    streams.iter().any(|stream| stream.access.address.offset.vars().any(is_index))
}

fn kernels(nest: &Nest) -> impl Iterator<Item = (&Group, Vec<Stream<'_>>)> {
    let kernels = nest.groups.iter().filter(|group| group.loops.len() > 1 && nest.is_leaf(group));
    kernels.map(|group| (group, streams(nest, &group.loops, group.statements.iter())))
}

/// The access that walks memory worst in the written order, with its stride.
pub fn worst_access(nest: &Nest) -> Option<(Access, Stride)> {
    (0..nest.groups.len()).find_map(|group| worst_access_in(nest, group))
}

pub fn worst_access_in(nest: &Nest, group: usize) -> Option<(Access, Stride)> {
    let group = Some(&nest.groups[group]).filter(|group| group.loops.len() > 1 && nest.is_leaf(group))?;
    let streams = streams(nest, &group.loops, group.statements.iter());
    worst_stream(&group.loops, &streams).map(|(stream, id)| (stream.access.clone(), stream.stride(id).clone()))
}

/// An access of an innermost group in which no stride at all is known.
pub fn blind_spot(nest: &Nest) -> Option<ValueId> {
    let mut blind = kernels(nest).filter(|(_, streams)| !streams.iter().any(Stream::is_known));
    blind.find_map(|(_, streams)| streams.first().map(|stream| stream.access.source))
}
