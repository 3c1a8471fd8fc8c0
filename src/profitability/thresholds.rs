//! The sizes from which a schedule pays, as tests for the guard.

use super::sizes::{Scenario, Sizes};
use crate::model::{LoopId, Poly};
use itertools::Itertools;

const STEPS: [f64; 18] =
    [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0, 96.0, 128.0, 256.0, 512.0, 1024.0, 2048.0];
/// The elements of an array that is far beyond the caches, and the longest side that it is likely to have.
const MANY: f64 = 4e6;
const LONGEST: f64 = 65536.0;

/// Above this product of the sizes, longer sides are tried in its place.
const MODEST_PRODUCT: f64 = 3e4;
const THIN_SIDES: [f64; 3] = [16.0, 32.0, 128.0];
/// They are taken if they let a nest through that is so many times smaller.
const SMALLER: f64 = 4.0;

/// The lengths that are tried for the one long side of a thin shape, beyond the steps.
const LONG_SIDES: [f64; 4] = [262144.0, 65536.0, 16384.0, 4096.0];
/// The corners to try double with each size.
const MOST_THIN_SIZES: usize = 4;

/// The iterations that loops must have, alone or together.
pub type Least = Vec<(Vec<LoopId>, i128)>;

/// The sizes of some innermost groups.
pub struct Space<'s> {
    pub sizes: &'s Sizes,
    pub loops: Vec<LoopId>,
    pub open: Vec<usize>,
    /// The most loops of open size that one array is walked by, and the elements that its other loops cover.
    pub rank: usize,
    pub fixed: f64,
}

/// The least value of each open size, and of their product.
#[derive(Clone, Debug, PartialEq)]
pub struct Thresholds {
    pub each: Vec<f64>,
    pub product: f64,
}

impl Space<'_> {
    /// The side of a square array of so many elements.
    pub fn side(&self, elements: f64) -> f64 {
        (elements / self.fixed).max(1.0).powf(1.0 / self.rank.max(1) as f64).clamp(16.0, 2048.0)
    }

    pub fn large(&self) -> f64 {
        self.side(MANY)
    }

    /// The sides that are tried, longest first.
    fn steps(&self) -> impl Iterator<Item = f64> {
        let large = self.large();
        STEPS.into_iter().filter(move |&step| step < 0.9 * large).chain([large]).rev()
    }

    /// One open size has a value of its own.
    pub fn scenario(&self, all: f64, one: Option<(usize, f64)>) -> Scenario {
        self.sizes.scenario(|size| one.filter(|(own, _)| *own == size).map_or(all, |(_, value)| value))
    }

    /// The sizes from which there is a gain, for sides that pay beside others that have at least `beside`.
    ///
    /// Fails if there is a loss even where all are that long.
    pub fn thresholds(&self, beside: f64, gain: &dyn Fn(&Scenario) -> f64) -> Option<Thresholds> {
        let (large, pays) = (self.large(), |all, one| gain(&self.scenario(all, one)) >= 1.0);
        (pays(beside, None) && pays(large, None)).then_some(())?;
        let least = |&size: &usize| {
            // Beside a short side, the others can be longer.
            let long =
                |step: f64| (beside * (beside / step).powf(1.0 / (self.rank.max(2) - 1) as f64)).clamp(beside, LONGEST);
            let paying = self.steps().take_while(|&step| {
                pays(beside, Some((size, step))) && (self.open.len() == 1 || pays(long(step), Some((size, step))))
            });
            paying.last().unwrap_or(large)
        };
        let mut best = self.with_product(self.open.iter().map(least).collect(), gain);
        // A loss on a thin shape is better kept out by its short side than by a product that squares fail too.
        for floor in THIN_SIDES {
            let raise = |&least: &f64| if least > 1.0 || self.open.len() < 3 { least.max(floor) } else { least };
            let each: Vec<f64> = best.each.iter().map(raise).collect();
            if best.product > MODEST_PRODUCT.max(SMALLER * each.iter().product::<f64>()) {
                let other = self.with_product(each, gain);
                best = if SMALLER * other.volume() < best.volume() { other } else { best };
            }
        }
        Some(best)
    }

    /// Thresholds for squarer shapes, where `general` asks for a large product only because it lets short sides through.
    pub fn square(&self, general: &Thresholds, gain: &dyn Fn(&Scenario) -> f64) -> Option<Thresholds> {
        let each = general.each.iter().map(|least| least.max(THIN_SIDES[0])).collect_vec();
        let is_worth_trying = each != general.each && general.product > each.iter().product();
        is_worth_trying.then(|| self.with_product(each, gain)).filter(|own| own.volume() < general.product)
    }

    /// Thresholds for thin shapes that `general` turns away: one size is long, and the others are as short as still pays.
    pub fn thin(&self, general: &Thresholds, gain: &dyn Fn(&Scenario) -> f64) -> Vec<Thresholds> {
        let (count, large) = (self.open.len(), self.large());
        let pays = |values: &[f64]| {
            let value = |size| self.open.iter().position(|&open| open == size).map_or(large, |at| values[at]);
            gain(&self.sizes.scenario(value)) >= 1.0
        };
        // Each of the others is at its least or large, and the long one is at its least.
        let corners_pay = |each: &[f64], long: usize, moved: usize| {
            let ends = |at: usize| if at == long || at == moved { vec![each[at]] } else { vec![each[at], large] };
            (0..count).map(ends).multi_cartesian_product().all(|corner| pays(&corner))
        };
        let beside = |long: usize| {
            let mut each = vec![large; count];
            each[long] = LONG_SIDES[0];
            corners_pay(&each, long, long).then_some(())?;
            for at in (0..count).filter(|&at| at != long).chain([long]) {
                let longer = LONG_SIDES.into_iter().filter(|_| at == long);
                let is_paying = |&step: &f64| {
                    let mut lowered = each.clone();
                    lowered[at] = step;
                    corners_pay(&lowered, long, at)
                };
                each[at] = longer.chain(self.steps()).take_while(is_paying).last().unwrap_or(each[at]);
            }
            let is_thinner = each.iter().zip(&general.each).any(|(own, other)| own < other);
            is_thinner.then_some(Thresholds { each, product: 0.0 })
        };
        (0..count).filter(|_| (2..=MOST_THIN_SIZES).contains(&count)).filter_map(beside).dedup().collect()
    }

    /// What the single sizes let through, their product must not: squares, and shapes with one short or long side.
    fn with_product(&self, each: Vec<f64>, gain: &dyn Fn(&Scenario) -> f64) -> Thresholds {
        let large = self.large();
        let mut product: f64 = 0.0;
        let sides = self
            .open
            .iter()
            .zip(&each)
            .flat_map(|(&size, &least)| [least, 4.0 * least, large].map(|value| Some((size, value))));
        for one in sides.filter(|_| self.open.len() > 1).chain([None]) {
            let value = |all: f64, at: usize| {
                one.filter(|(size, _)| *size == self.open[at]).map_or(all.max(each[at]), |(_, value)| value)
            };
            let scenario = |all: f64| {
                self.sizes
                    .scenario(|size| self.open.iter().position(|&open| open == size).map_or(large, |at| value(all, at)))
            };
            if let Some(all) = self.steps().find(|&all| gain(&scenario(all)) < 1.0) {
                product = product.max(1.4 * (0..each.len()).map(|at| value(all, at)).product::<f64>());
            }
        }
        Thresholds { product: if product > each.iter().product() { product } else { 0.0 }, each }
    }

    /// Forms that are not negative where the thresholds are met.
    pub fn forms(&self, thresholds: &Thresholds) -> Vec<Poly> {
        let known = || {
            self.open
                .iter()
                .zip(&thresholds.each)
                .filter_map(|(&size, least)| Some((self.sizes.forms[size].as_ref()?, *least)))
        };
        let each = known().filter(|(_, least)| *least > 1.0).map(|(form, least)| form - least as i128);
        let product = known().map(|(form, _)| form.clone()).reduce(|a, b| a * b).filter(|product| !product.is_lost());
        let tiles = self.sizes.whole_tiles.iter().filter(|(id, _)| self.loops.contains(id));
        each.chain(tiles.map(|(_, form)| form.clone()))
            .chain(product.filter(|_| thresholds.product > 0.0).map(|product| product - thresholds.product as i128))
            .collect()
    }

    pub fn least(&self, thresholds: &Thresholds) -> Least {
        let first =
            |size: usize| self.loops.iter().copied().find(|id| self.sizes.lengths[id.index()].size == Some(size));
        let each =
            self.open.iter().zip(&thresholds.each).map(|(&size, &least)| (Vec::from_iter(first(size)), least as i128));
        let product = (self.open.iter().filter_map(|&size| first(size)).collect(), thresholds.product as i128);
        each.chain([product]).filter(|(_, least)| *least > 1).collect()
    }
}

impl Thresholds {
    /// The iterations of the smallest nest that meets them.
    pub fn volume(&self) -> f64 {
        self.product.max(self.each.iter().product())
    }

    /// What is met wherever either is.
    pub fn or(&self, other: &Self) -> Self {
        let each = self.each.iter().zip(&other.each).map(|(a, b)| a.min(*b)).collect();
        Self { each, product: self.product.min(other.product) }
    }
}
