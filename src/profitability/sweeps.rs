//! Sweeps over the rows of large arrays, one behind the other in a loop, as in the time steps of a stencil.
//!
//! The sweeps are fused, each as many rows behind the one before as it needs. Several steps are then skewed in the same
//! way, so that a row takes them all while it is in the cache. The loops along a row stay as they are.

use super::comparison::{Comparison, GAIN, Goal, Subject};
use super::offers::Candidate;
use super::search::WIDER_GAIN;
use crate::model::{Band, LoopId, Nest, Schedule, Tree, Var, placed, unique};
use itertools::{Itertools, iproduct};

/// The steps that a row takes together. Each needs a few more rows in the cache.
const STEPS: i128 = 8;
/// Sweeps that reach further than this many rows from their own share too little.
const MOST_LAG: i128 = 8;
const MOST_SWEEPS: usize = 8;
const STEP: LoopId = LoopId(0);

/// An access that moves by one row with its sweep.
struct Touch {
    base: Var,
    write: bool,
    /// In the sweep's iteration zero.
    row: i128,
    moves_with_steps: bool,
}

/// The schedules for a nest whose outermost loop holds several sweeps, best first.
pub fn candidates(subject: Subject) -> Vec<Candidate> {
    let Subject { nest, options, target, .. } = subject;
    let groups = nest.groups.iter().positions(|group| group.loops.len() > 2).collect_vec();
    let sweeps = unique(groups.iter().map(|&at| nest.groups[at].loops[1]));
    let is_free = options.tile && nest.loops.iter().all(|model| !model.has_pragmas);
    let fused = |(name, skews)| Some((name, fuse(nest, &sweeps, skews, options.strip)?.buffer(nest).ok()?.hold(nest)));
    let ways = [("skewed", true), ("fused", false)]
        .into_iter()
        .filter(|_| is_free && (2..=MOST_SWEEPS).contains(&sweeps.len()));
    let schedules = ways.filter_map(fused).collect_vec();
    let avx2 = target.avx2().filter(|_| !options.force);
    let goals = [None].into_iter().chain(avx2.map(Some)).map(|wider| Goal { wider, ..Goal::default() });
    let goals = goals.filter(|_| !schedules.is_empty());
    let comparisons =
        goals.filter_map(|goal| Some((goal, Comparison::new(subject, goal, &groups, None)?))).collect_vec();
    let candidate = |((goal, comparison), (name, schedule)): (&(Goal, Comparison), &(&str, Schedule))| {
        let score = comparison.score(schedule);
        let worth = (options.ignores_sizes() || score.best >= GAIN).then(|| comparison.worth(schedule))??;
        let mean = score.mean / if goal.wider.is_some() { WIDER_GAIN } else { 1.0 };
        Some((if options.force { 0.0 } else { mean }, Candidate::of(name, schedule.clone(), *goal, worth)))
    };
    iproduct!(&comparisons, &schedules)
        .filter_map(candidate)
        .sorted_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, it)| it)
        .collect()
}

fn fuse(nest: &Nest, sweeps: &[LoopId], skews: bool, strip: Option<i128>) -> Option<Schedule> {
    let written = Schedule::as_written(nest);
    let [rows, strips] = written.fresh()?;
    let is_sweep = |node: &Tree| matches!(node, Tree::Loop(band) if sweeps.contains(&band.source));
    written.apply(&|leaf| !leaf.at.is_empty(), LoopId::variable(0), |mut steps| {
        let behind = steps.body.split_off(steps.body.iter().rposition(is_sweep)? + 1);
        let bands = steps.body.split_off(steps.body.iter().position(is_sweep)?);
        let own = |node: Tree| match node {
            Tree::Loop(band) if sweeps.contains(&band.source) => Band::new(rows, band.source, Vec::new()).fuse(band),
            _ => None,
        };
        let mut bands: Vec<Band> = bands.into_iter().map(own).collect::<Option<_>>()?;
        let touches: Vec<_> = bands.iter().map(|band| touches(nest, band)).collect::<Option<_>>()?;
        let (lags, skew) = lags(&touches)?;
        let mut rest = [std::mem::take(&mut steps.body), behind];
        if skews {
            touches.iter().flatten().all(|touch| !touch.moves_with_steps).then_some(())?;
            // What stands around the sweeps mostly sets the row in front of the first, or behind the last.
            let [ahead, behind] = std::mem::take(&mut rest);
            let (first, last) = (bands.remove(0), bands.pop()?);
            let (start, end) = (&nest.at(first.source).first - 1, &nest.at(last.source).last + 1);
            bands.insert(0, Band::new(rows, first.source, Vec::new()).embed(ahead, &start)?.fuse(first)?);
            bands.push(last.embed(behind, &end)?);
        }
        let mut shifted = bands.into_iter().zip(lags).map(|(band, lag)| band.shift(&|_| true, lag));
        let first = shifted.next()?;
        let fused = shifted.try_fold(first, Band::fuse)?;
        if !skews {
            let [ahead, behind] = rest;
            steps.body = [ahead, fused.into(), behind].concat();
            return Some(steps.into());
        }
        steps.body = fused.skew(steps.var, skew).into();
        let mut outer = steps.strip(strips, strip.unwrap_or(STEPS));
        let Some(Tree::Loop(steps)) = outer.body.pop() else { return None };
        outer.body = steps.interchange()?.into();
        Some(outer.into())
    })
}

/// Fails if the sweep writes something that is not in one row for each iteration.
fn touches(nest: &Nest, sweep: &Band) -> Option<Vec<Touch>> {
    let (symbols, leaves) = (&nest.symbols, placed(&sweep.body));
    let statements = leaves.iter().flat_map(|placed| placed.leaf.statements(&nest.groups));
    let mut touches = Vec::new();
    for access in statements.flat_map(|(_, statement)| statement.accesses()) {
        let (base, offset) = (access.address.base, &access.address.offset);
        let (pitch, _) = offset.linear_in(symbols.counter(sweep.source))?;
        let (_, start) = symbols.split_varying(offset);
        let row = match pitch.as_constant() {
            Some(0) if !access.write => continue,
            Some(bytes) => (bytes > 0).then(|| (start.constant_term() + bytes / 2).div_euclid(bytes))?,
            None => start.divide(&pitch).0.as_constant()?,
        };
        let moves_with_steps = symbols.loops(offset).contains(STEP);
        touches.push((!symbols.varies(base)).then_some(Touch { base, write: access.write, row, moves_with_steps })?);
    }
    Some(touches)
}

/// By how many rows each sweep must follow the first, and each step the one before.
fn lags(sweeps: &[Vec<Touch>]) -> Option<(Vec<i128>, i128)> {
    let behind = |earlier: usize, later: usize| {
        let pairs = iproduct!(&sweeps[earlier], &sweeps[later]);
        pairs.filter(|(a, b)| a.base == b.base && (a.write || b.write)).map(|(a, b)| b.row - a.row).max()
    };
    let mut lags = vec![0];
    for later in 1..sweeps.len() {
        let needed = (0..later).filter_map(|earlier| Some(lags[earlier] + behind(earlier, later)?));
        lags.push(needed.max().unwrap_or(0).max(0));
    }
    let pairs = iproduct!(0..sweeps.len(), 0..sweeps.len());
    let is_shared = pairs.clone().any(|(earlier, later)| earlier < later && behind(earlier, later).is_some());
    let skew =
        pairs.filter_map(|(earlier, later)| Some(lags[earlier] + behind(earlier, later)? - lags[later])).max()?;
    (is_shared && lags.iter().chain([&skew]).all(|&lag| lag <= MOST_LAG)).then_some((lags, skew.max(0)))
}
