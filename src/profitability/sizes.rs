//! The lengths of a nest's loops: constant, or one of a few sizes that only the running program knows.

use crate::model::{LoopId, LoopSet, Nest, Poly, Symbol};
use crate::solver::Prover;
use crate::solver::domain::{self, Budget};
use itertools::Itertools;
use smallvec::SmallVec;

/// A loop that cannot be longer than this is taken to be that long, like one through a tile.
const SHORT: i128 = 128;
/// The sides of an author's tiles. A shorter loop is one over the parts of an element, such as a pixel's channels.
const LEAST_TILE: i128 = 8;
const MOST_TILE: i128 = 1024;
/// The iterations at each end of a row that a filter treats apart.
const EDGE: f64 = 8.0;
/// The iterations that an unrolled loop leaves over.
const REMAINDER: f64 = 2.0;
/// A condition in a hot loop mostly holds.
const USUAL_DENSITY: f64 = 0.9;
/// The least share at which a copy that counts flags finds that most hold.
pub const LEAST_DENSE: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Length {
    /// The size that it has, or else it is constant.
    pub size: Option<usize>,
    /// Its trips are this times the size: a half in a triangle.
    pub factor: f64,
    /// The loop that both its bounds follow, and by how much: one in a band, and more in a tile.
    pub follows: Option<(LoopId, f64)>,
    /// Where the author has tiled: the loop over the tiles that this one runs through.
    pub tiles: Option<LoopId>,
}

impl Length {
    /// Whether its trips vary with another loop, as in a triangle.
    pub fn is_slanted(&self) -> bool {
        self.size.is_some() && self.factor < 1.0
    }
}

pub struct Sizes {
    /// The most trips that the loops of each size make, where the guard can tell.
    pub forms: Vec<Option<Poly>>,
    /// By loop.
    pub lengths: Vec<Length>,
    /// Forms that are negative where a loop is far from the length that it is taken to have: where an author's first tile
    /// is not half full, or an edge is longer than the middle.
    pub premises: Vec<(LoopId, Poly)>,
}

/// The distances between rows, where only the running program knows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pitches {
    /// The rows spread over all sets of a cache.
    Odd,
    /// Multiples of a high power of two, so that the rows fall into few sets.
    Round,
    /// Exactly what the nest covers of a row.
    Dense,
}

/// What a cost is estimated for.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// By loop. The inner loop of a tiny triangle has less than one.
    pub trips: SmallVec<[f64; 6]>,
    pub pitches: Pitches,
    /// The share of the conditions on data that hold.
    pub density: f64,
    /// Whether those that a copy counts hold in long runs.
    pub has_runs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Written,
    Masked,
    Runs,
}

impl Scenario {
    /// How a copy that counts flags runs.
    pub fn way(&self) -> Way {
        match self.density {
            ..LEAST_DENSE => Way::Written,
            _ if self.has_runs => Way::Runs,
            _ => Way::Masked,
        }
    }
}

impl Sizes {
    pub fn of(nest: &Nest, budget: &Budget) -> Self {
        let (symbols, mut forms) = (&nest.symbols, Vec::<Option<Poly>>::new());
        let mut prover = Prover::new(symbols, budget, &nest.facts);
        prover.tables = &nest.tables;
        let mut premises = Vec::new();
        let length = |model: &crate::model::Loop| {
            let id = model.path[model.path.len() - 1];
            if nest.remainders.contains(id) {
                return Length { size: None, factor: REMAINDER, follows: None, tiles: None };
            }
            let mut inner = nest.bounds(id);
            inner.retain(|test| symbols.loops(test) == LoopSet::of([id]));
            let taps = nest.windows.contains(id).then(|| domain::range(symbols, &inner, id, &[], budget)).flatten();
            let (first, last) = taps.unwrap_or_else(|| (model.first.clone(), model.last.clone()));
            let trips = &last - &first + 1;
            let around = &nest.at(model.path[model.path.len().saturating_sub(2)]).predicate.tests;
            let most = prover.highest(&trips, around, LoopSet::NONE);
            let sides = [&first, &last].map(|bound| symbols.loops(bound));
            let follows =
                sides[0].iter().rev().find(|&id| sides[1].contains(id)).map(|id| (id, slope(nest, &model.first, id)));
            let factor = if symbols.loops(&trips).is_empty() || follows.is_some() { 1.0 } else { 0.5 };
            let highest = most.as_ref().map_or(i128::MAX, |most| prover.range(most).high);
            let is_tile_of = |&outer: &LoopId| match follows {
                Some((followed, slope)) => followed == outer && slope > 1.0,
                None => (LEAST_TILE..=MOST_TILE).contains(&highest) && continues(nest, outer, id, highest),
            };
            let tiles = model.path.iter().rev().skip(1).copied().find(is_tile_of);
            // Rows whose lengths come from a table are mostly nearer to the longest than to none.
            let factor = if tiles.is_some() {
                1.0
            } else if symbols.has_entries(&trips) {
                0.75
            } else {
                factor
            };
            let side = most.as_ref().filter(|most| tiles.is_some() && most.as_constant().is_none());
            premises.extend(side.map(|side| (id, side - highest / 2)));
            if highest <= SHORT
                || tiles.is_some() && highest <= MOST_TILE
                || most.as_ref().is_some_and(|most| most.as_constant().is_some())
            {
                return Length { size: None, factor: (factor * highest as f64).max(1.0), follows, tiles };
            }
            let is_alike = |other: &Option<Poly>| {
                other.as_ref().zip(most.as_ref()).is_some_and(|(a, b)| (a - b).as_constant().is_some())
            };
            let size = forms.iter().position(is_alike).unwrap_or_else(|| {
                forms.push(most.clone());
                forms.len() - 1
            });
            Length { size: Some(size), factor, follows, tiles }
        };
        let lengths = nest.loops.iter().map(length).collect();
        let mut sizes = Self { forms, lengths, premises };
        for (edge, rest) in sizes.edges(nest) {
            sizes.lengths[edge.index()] = Length { size: None, factor: EDGE, follows: None, tiles: None };
            sizes.premises.push((edge, rest));
        }
        sizes
    }

    /// Of three or more innermost loops in a row, one may take the middle of a range, such as `n - 2 * r` iterations.
    /// The others are its edges, unless they grow with `n` too. Each comes with how much longer the middle is.
    fn edges(&self, nest: &Nest) -> Vec<(LoopId, Poly)> {
        let innermost = nest.groups.iter().filter(|group| group.loops.len() > 1 && nest.is_leaf(group));
        let with_form = innermost.filter_map(|group| {
            let (&id, around) = group.loops.split_last()?;
            let length = self.lengths[id.index()];
            Some((around, (id, self.forms[length.size.filter(|_| !length.is_slanted())?].as_ref()?)))
        });
        let mut edges = Vec::new();
        for (_, row) in &with_form.chunk_by(|(around, _)| *around) {
            let row = row.map(|(_, own)| own).collect_vec();
            let has_margin = |form: &&Poly| form.terms().iter().any(|(it, scale)| *scale < 0 && !it.vars().is_empty());
            let Ok(middle) = row.iter().map(|it| it.1).filter(has_margin).exactly_one() else { continue };
            let whole = middle.partition(|_, scale| scale > 0).0;
            let is_edge = |(_, form): &&(LoopId, &Poly)| !form.vars().any(|var| whole.mentions(var));
            if row.iter().filter(is_edge).count() > 1 {
                edges.extend(row.iter().filter(is_edge).map(|&(id, form)| (id, middle - form)));
            }
        }
        edges
    }

    pub fn has_tiles(&self) -> bool {
        self.lengths.iter().any(|length| length.tiles.is_some())
    }

    pub fn scenario(&self, size: impl Fn(usize) -> f64) -> Scenario {
        let trips = |length: &Length| match length.size.map(&size) {
            Some(most) if length.is_slanted() => (most * length.factor).max(0.1),
            most => (most.unwrap_or(1.0) * length.factor).max(1.0),
        };
        Scenario {
            trips: self.lengths.iter().map(trips).collect(),
            pitches: Pitches::Odd,
            density: USUAL_DENSITY,
            has_runs: false,
        }
    }
}

/// Whether the author has cut a loop into tiles.
pub fn is_tiled(nest: &Nest) -> bool {
    nest.loops.len() > 2 && Sizes::of(nest, &Budget::default()).has_tiles()
}

/// How far a bound moves with a loop, inside a minimum or maximum too.
fn slope(nest: &Nest, bound: &Poly, id: LoopId) -> f64 {
    let symbols = &nest.symbols;
    let inner = symbols.parts(bound).into_iter().flat_map(|var| match &*symbols.get(var) {
        Symbol::Min(a, b) | Symbol::Max(a, b) => vec![a.clone(), b.clone()],
        _ => Vec::new(),
    });
    let slopes = inner.chain([bound.clone()]).map(|form| domain::slope(&form, symbols.counter(id)).abs());
    slopes.max().unwrap_or(0).max(1) as f64
}

/// Whether each access takes up in an iteration of `outer` where the given trips of `inner` have left off, although
/// another loop lies between them or the trips vary. Else the two are just the rows and columns of an array.
fn continues(nest: &Nest, outer: LoopId, inner: LoopId, trips: i128) -> bool {
    let (symbols, model) = (&nest.symbols, nest.at(inner));
    let groups = nest.groups.iter().filter(|group| group.loops.contains(&inner));
    let slopes = groups.flat_map(|group| &group.statements).flat_map(|statement| statement.accesses()).map(|access| {
        [outer, inner].map(|id| access.address.offset.linear_in(symbols.counter(id)).map(|(slope, _)| slope))
    });
    let slopes: Vec<_> = slopes.collect();
    (symbols.loops(&model.last).contains(outer) || !model.path.ends_with(&[outer, inner]) && model.path.len() > 3)
        && slopes.iter().any(|[_, within]| within.as_ref().is_some_and(|within| !within.is_zero()))
        && slopes.iter().all(|[over, within]| *over == within.as_ref().map(|within| within * trips))
}
