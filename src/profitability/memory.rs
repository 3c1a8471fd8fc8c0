//! Counts the lines and the pages that a leaf misses in each cache.
//!
//! A cache keeps what one iteration of a loop touches if that fits. So the outermost loop whose iterations fit fetches
//! its whole footprint once, and each loop around it fetches that again.

use super::Target;
use super::features::{Counts, Feature, Feature::*};
use smallvec::SmallVec;

/// The stretches of memory that the processor can fetch ahead in at once.
const PREFETCHED_RUNS: f64 = 16.0;
/// The bytes of a stretch that pass before it does.
const PREFETCH_LAG: f64 = 256.0;
/// Caches differ in size, so each is taken to be as often the one as the other of these multiples of the target's.
/// Neither is a power of two, so that a small buffer does not decide whether an array of such a size fits.
const CAPACITIES: [f64; 2] = [0.75, 2.1];
pub const PAGE: f64 = 4096.0;

/// The bytes of a line, and the lines of each cache.
#[derive(Clone, Copy)]
pub struct Caches {
    line: f64,
    lines: [f64; 3],
}

impl Caches {
    pub fn of(target: &Target) -> Self {
        let bytes = [target.l1_bytes, target.l2_bytes, 16 * target.l2_bytes];
        Self { line: target.line_bytes as f64, lines: bytes.map(|bytes| (bytes / target.line_bytes) as f64) }
    }
}

/// One way in which a stream moves: with which of the leaf's counters, and by how many bytes.
#[derive(Clone, Copy)]
pub struct Dimension {
    pub counter: usize,
    pub bytes: f64,
    /// The power of two that the stride is a multiple of.
    pub alignment: f64,
    /// A buffer holds only so many.
    pub most: f64,
}

pub struct Walk {
    pub bytes: f64,
    pub written: bool,
    /// The share of its iterations that touch memory. A copy is taken to touch all.
    pub share: f64,
    /// Whether it goes through a slice of a larger array, such as one row of each plane. No cache holds that at first.
    pub is_slice: bool,
    /// Smallest stride first.
    pub dimensions: SmallVec<[Dimension; 4]>,
    /// How many loops it shares with an earlier leaf that has just touched the same memory.
    pub fetched_at: Option<usize>,
}

/// By counter of the leaf: how many values it takes.
pub type Extents = SmallVec<[f64; 4]>;

impl Walk {
    /// The stretches that it touches, their bytes, and the alignment of their starts.
    fn runs(&self, extents: &[f64], line: f64) -> (f64, f64, f64) {
        let (mut count, mut run, mut alignment) = (1.0, self.bytes, 0.0);
        for dimension in &self.dimensions {
            let extent = extents[dimension.counter].min(dimension.most);
            if dimension.bytes <= (1.1 * run).max(line) {
                run += dimension.bytes * (extent - 1.0);
            } else if extent > 1.0 {
                alignment = if count == 1.0 { dimension.alignment } else { alignment };
                count *= extent;
            }
        }
        (count, run, alignment)
    }
}

/// What a walk touches within one pass through a loop.
#[derive(Clone, Copy)]
struct Footprint {
    runs: f64,
    run_bytes: f64,
    lines: f64,
    /// The room that those take where only some sets of a cache are used.
    room: f64,
    pages: f64,
}

impl Footprint {
    fn of(walk: &Walk, extents: &Extents, line: f64) -> Self {
        let ((runs, run_bytes, alignment), (far_runs, far_bytes, _)) =
            (walk.runs(extents, line), walk.runs(extents, PAGE));
        let lines = runs * (run_bytes / line).max(1.0);
        Self {
            runs,
            run_bytes,
            lines,
            room: lines.max(runs * alignment / line),
            pages: far_runs * (far_bytes / PAGE).max(1.0),
        }
    }
}

/// `levels[d]` are the extents within one pass through loop `d`, and `passes[d]` how often that starts.
pub fn add_misses(counts: &mut Counts, caches: Caches, walks: &[Walk], levels: &[Extents], passes: &[f64]) {
    const ROOM: usize = 0;
    const LINES: usize = 1;
    const PAGES: usize = 2;
    // The room, the lines and the pages of all walks together, within one pass through each loop.
    let (mut all, mut totals) = (SmallVec::<[Footprint; 48]>::new(), SmallVec::<[[f64; 3]; 12]>::new());
    for (level, extents) in levels.iter().enumerate() {
        let mut total = [0.0; 3];
        for walk in walks {
            let is_same = |it: &Dimension| extents[it.counter] == levels[level - 1][it.counter];
            let footprint = match level > 0 && walk.dimensions.iter().all(is_same) {
                true => all[all.len() - walks.len()],
                false => Footprint::of(walk, extents, caches.line),
            };
            total = [total[ROOM] + footprint.room, total[LINES] + footprint.lines, total[PAGES] + footprint.pages];
            all.push(footprint);
        }
        totals.push(total);
    }
    let (all, totals) = (&all[..], &totals[..]);
    let at = |level: usize| &all[level * walks.len()..][..walks.len()];
    // The share of a walk's misses that are not fetched ahead.
    let jumps = |walk: usize| {
        let prefetched =
            (0..levels.len()).rev().map(|level| at(level)[walk]).take_while(|it| it.runs <= PREFETCHED_RUNS);
        (PREFETCH_LAG / prefetched.map(|it| it.run_bytes).fold(caches.line, f64::max)).min(1.0)
    };
    let jumps: SmallVec<[f64; 8]> = (0..walks.len()).map(jumps).collect();
    // Each walk that misses a cache, with its footprint and how often that is fetched.
    let misses = |size: usize, capacity: f64| {
        let fitting = totals.iter().position(|total| total[size] <= capacity).unwrap_or(levels.len() - 1);
        // A program that runs a nest on little data has mostly just used it.
        let is_cold = move |walk: &usize| match walks[*walk].fetched_at {
            Some(shared) => shared < fitting,
            None => fitting > 0 || walks[*walk].is_slice,
        };
        let level = fitting.saturating_sub(1);
        (0..walks.len()).filter(is_cold).map(move |walk| (walk, at(level)[walk], passes[level] * walks[walk].share))
    };
    const LEVELS: [[[Feature; 2]; 2]; 3] = [
        [[L1Streamed, L1Jumps], [L1StreamedWrites, L1JumpWrites]],
        [[L2Streamed, L2Jumps], [L2StreamedWrites, L2JumpWrites]],
        [[L3Streamed, L3Jumps], [L3StreamedWrites, L3JumpWrites]],
    ];
    for (level, multiple) in itertools::iproduct!(0..LEVELS.len(), CAPACITIES) {
        // The last cache spreads lines over its sets by a hash.
        let size = if level + 1 < LEVELS.len() { ROOM } else { LINES };
        for (walk, footprint, times) in misses(size, multiple * caches.lines[level]) {
            let lines = times * footprint.lines / CAPACITIES.len() as f64;
            for &[streamed, jumped] in &LEVELS[level][..1 + usize::from(walks[walk].written)] {
                counts.add(streamed, (1.0 - jumps[walk]) * lines);
                counts.add(jumped, jumps[walk] * lines);
            }
        }
    }
    // Lines that evict each other from a few sets are missed again before they have arrived.
    for (feature, lines) in
        [L1Conflicts, L2Conflicts].into_iter().zip([caches.lines[0], CAPACITIES[1] * caches.lines[1]])
    {
        let conflicting = misses(ROOM, lines).filter(|(_, footprint, _)| footprint.room > 2.0 * footprint.lines);
        for (walk, footprint, times) in conflicting {
            // Those of a slice arrive from afar, whichever cache they evict each other from.
            counts.add(if walks[walk].is_slice { L2Conflicts } else { feature }, times * footprint.lines);
        }
    }
    for ((feature, entries), multiple) in itertools::iproduct!([(Pages, 64.0), (FarPages, 1536.0)], CAPACITIES) {
        for (_, footprint, times) in misses(PAGES, multiple * entries) {
            counts.add(feature, times * footprint.pages / CAPACITIES.len() as f64);
        }
    }
}
