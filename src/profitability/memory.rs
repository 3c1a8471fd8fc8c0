//! The cycles that a leaf waits for memory: for each cache, the lines that it fetches times their price.
//!
//! A cache keeps what one iteration of a loop touches if that fits. So the outermost loop whose iterations fit fetches
//! its whole footprint once, and each loop around it fetches that again.

use super::Target;
use smallvec::SmallVec;

/// The stretches of memory that the processor can fetch ahead in at once.
const PREFETCHED_RUNS: f64 = 16.0;
/// The bytes of a stretch that pass before it does.
const PREFETCH_LAG: f64 = 256.0;
/// A line that is written is also written back.
const WRITE: f64 = 1.5;
const L2_WITH_AVX512: i128 = 1 << 20;
const PAGE: f64 = 4096.0;

pub struct Cache {
    line: f64,
    /// The lines that it can be counted on to keep.
    lines: f64,
    /// The cycles for a miss when memory is walked in order, and when it is not.
    in_order: f64,
    jump: f64,
    has_sets: bool,
}

/// The caches of data, and of the addresses of pages.
pub type Caches = [Cache; 5];

/// Those of a processor with such vectors.
pub fn caches(target: &Target, vector_bytes: i128) -> Caches {
    let line = target.line_bytes as f64;
    let data =
        |bytes: f64, in_order, jump, has_sets| Cache { line, lines: 0.75 * bytes / line, in_order, jump, has_sets };
    [
        data(target.l1_bytes as f64, 1.5, 2.0, true),
        data(target.l2_bytes.max(if vector_bytes == 64 { L2_WITH_AVX512 } else { 0 }) as f64, 2.5, 6.0, true),
        data(16.0 * target.l2_bytes as f64, 6.0, 16.0, false),
        Cache { line: PAGE, lines: 64.0, in_order: 1.0, jump: 1.0, has_sets: false },
        Cache { line: PAGE, lines: 1500.0, in_order: 8.0, jump: 8.0, has_sets: false },
    ]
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
    /// Smallest stride first.
    pub dimensions: SmallVec<[Dimension; 4]>,
    /// How many loops it shares with an earlier leaf that has just touched the same memory.
    pub fetched_at: Option<usize>,
}

/// By counter of the leaf: how many values it takes.
pub type Extents = SmallVec<[f64; 4]>;

impl Walk {
    /// The stretches that it touches, their bytes, and the alignment of their starts.
    fn runs(&self, extents: &Extents, line: f64) -> (f64, f64, f64) {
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

    /// The lines that it touches, and the room that they take where only some sets are used.
    fn lines(&self, extents: &Extents, cache: &Cache) -> (f64, f64) {
        let (count, run, alignment) = self.runs(extents, cache.line);
        let lines = count * (run / cache.line).max(1.0);
        (lines, if cache.has_sets { lines.max(count * alignment / cache.line) } else { lines })
    }

    /// The share of its misses that are not fetched ahead.
    fn jumps(&self, levels: &[Extents], line: f64) -> f64 {
        let runs = levels
            .iter()
            .rev()
            .map(|extents| self.runs(extents, line))
            .take_while(|(count, ..)| *count <= PREFETCHED_RUNS);
        (PREFETCH_LAG / runs.map(|(_, run, _)| run).fold(line, f64::max)).min(1.0)
    }
}

/// `levels[d]` are the extents within one pass through loop `d`, and `passes[d]` how often that starts.
///
/// A miss that is not fetched ahead costs `stall` times its price.
pub fn cycles(caches: &Caches, walks: &[Walk], levels: &[Extents], passes: &[f64], stall: f64) -> f64 {
    let jumps: SmallVec<[f64; 8]> = walks.iter().map(|walk| walk.jumps(levels, caches[0].line)).collect();
    let of_cache = |cache: &Cache| {
        let fits =
            |extents: &Extents| walks.iter().map(|walk| walk.lines(extents, cache).1).sum::<f64>() <= cache.lines;
        let fitting = levels.iter().position(fits).unwrap_or(levels.len() - 1);
        // A program that runs a nest on little data has mostly just used it.
        let Some(depth) = fitting.checked_sub(1) else { return 0.0 };
        let cold = walks.iter().zip(&jumps).filter(|(walk, _)| walk.fetched_at.is_none_or(|shared| shared < fitting));
        let price = |(walk, jumps): (&Walk, &f64)| {
            let each = (cache.in_order + jumps * (stall * cache.jump - cache.in_order))
                * if walk.written && cache.line < PAGE { WRITE } else { 1.0 };
            walk.lines(&levels[depth], cache).0 * each
        };
        passes[depth] * cold.map(price).sum::<f64>()
    };
    caches.iter().map(of_cache).sum()
}
