//! The sizes from which a schedule pays, as tests for the guard.
//!
//! The guard cannot run the cost model, so it tests a few regions in which the model says that the schedule pays. Each
//! has a least value for each size, and one for their product.

use super::sizes::{Scenario, Sizes};
use crate::model::{LoopId, Poly};
use itertools::Itertools;

#[rustfmt::skip]
const STEPS: [f64; 24] = [
    1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0, 96.0, 128.0, 192.0, 256.0, 384.0, 512.0, 768.0,
    1024.0, 2048.0, 4096.0, 16384.0, LONGEST,
];
/// The elements of an array that is far beyond the caches, and the longest side that it is likely to have.
pub const MANY: f64 = 1e7;
const LONGEST: f64 = 65536.0;
/// In an unusual case, a copy need not gain, but it must keep this much of its speed.
pub const HARMLESS: f64 = 0.95;
/// With more sizes than this, one region must do.
const FEW_SIZES: usize = 3;

/// The iterations that loops must have, alone or together.
pub type Least = Vec<(Vec<LoopId>, i128)>;

/// How far a schedule exceeds the gain that is asked of it, at a value of each open size. It pays from one on.
pub type Surplus<'f> = &'f dyn Fn(&[f64]) -> f64;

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
pub struct Region {
    pub each: Vec<f64>,
    pub product: f64,
}

impl Space<'_> {
    /// The side of a square array of so many elements.
    pub fn side(&self, elements: f64) -> f64 {
        (elements / self.fixed).max(1.0).powf(1.0 / self.rank.max(1) as f64).clamp(16.0, 4096.0).round()
    }

    pub fn large(&self) -> f64 {
        self.side(MANY)
    }

    /// The loops of other groups are as short as the shortest of these, so that they do not hide the difference.
    pub fn scenario(&self, values: &[f64]) -> Scenario {
        let shortest = values.iter().copied().fold(self.large(), f64::min);
        self.sizes.scenario(|size| self.open.iter().position(|&open| open == size).map_or(shortest, |at| values[at]))
    }

    /// A large array whose outermost size is `count`.
    pub fn planes(&self, count: f64) -> Scenario {
        self.scenario(&with(&vec![self.long(count); self.open.len()], &[0], count))
    }

    /// The region that takes all large nests, however thin they may be. Fails if even a large square one does not pay.
    pub fn general(&self, surplus: Surplus) -> Option<Region> {
        let (count, large) = (self.open.len(), self.large());
        (surplus(&vec![large; count]) >= 1.0).then_some(())?;
        let each = self.raised((0..count).map(|at| self.thinnest(at, surplus)).collect(), surplus);
        // What the single sizes let through, their product must not: squares, and shapes with one short or long side.
        let sides = (0..count).filter(|_| count > 1).flat_map(|at| [each[at], large].map(|value| Some((at, value))));
        let losing = sides.chain([None]).map(|side| {
            let shape = |all: f64| {
                let values = each.iter().map(|least| least.max(all)).collect_vec();
                side.map_or(values.clone(), |(at, value)| with(&values, &[at], value))
            };
            let top = side.map_or(large, |(_, value)| self.long(value));
            let all = lowered(vec![top], &[0], &|all| surplus(&shape(all[0])))[0];
            // Nothing needs to be kept out if the smallest such shape pays.
            if all > 1.0 { shape(all).iter().product() } else { 0.0 }
        });
        let product = losing.fold(0.0, f64::max);
        Some(Region { product: if product > each.iter().product() { product } else { 0.0 }, each })
    }

    /// The least value of one size in a large nest.
    fn thinnest(&self, at: usize, surplus: Surplus) -> f64 {
        let count = self.open.len();
        let beside = |values: &[f64]| surplus(&with(&vec![self.long(values[at]); count], &[at], values[at]));
        lowered(vec![self.large(); count], &[at], &beside)[at]
    }

    /// The same for the iterations of a loop. Fails if even a large square nest does not pay.
    pub fn least_of(&self, id: LoopId, surplus: Surplus) -> Option<i128> {
        (surplus(&vec![self.large(); self.open.len()]) >= 1.0).then_some(())?;
        let at = self.open.iter().position(|&size| self.sizes.lengths[id.index()].size == Some(size));
        Some(at.map_or(0, |at| self.thinnest(at, surplus) as i128))
    }

    /// Regions of small nests: a square one, and for each size one in which that is as short as it can be.
    pub fn small(&self, surplus: Surplus) -> Vec<Region> {
        let (all, large) = ((0..self.open.len()).collect_vec(), self.large());
        let region = |thin: Option<usize>| {
            let others = all.iter().copied().filter(|&at| Some(at) != thin).collect_vec();
            let mut each = vec![large; all.len()];
            if let Some(thin) = thin {
                let longer = with(&each, &others, self.long(1.0));
                each = lowered(if surplus(&longer) >= 1.0 { longer } else { each }, &[thin], surplus);
            }
            each = others.iter().fold(lowered(each, &others, surplus), |each, &at| lowered(each, &[at], surplus));
            Region { each: self.raised(each, surplus), product: 0.0 }
        };
        let thin = all.iter().copied().map(Some).filter(|_| all.len() <= FEW_SIZES);
        [None]
            .into_iter()
            .chain(thin)
            .filter(|_| all.len() > 1 && surplus(&vec![large; all.len()]) >= 1.0)
            .map(region)
            .collect()
    }

    /// The other sides of a large array that has this one.
    fn long(&self, side: f64) -> f64 {
        let large = self.large();
        (large * (large / side).powf(1.0 / (self.rank.max(2) - 1) as f64)).clamp(large, LONGEST).round()
    }

    /// Raises least sizes until they do no harm together, wherever one size is very long. No product could keep that out.
    fn raised(&self, mut each: Vec<f64>, surplus: Surplus) -> Vec<f64> {
        let (count, large) = (each.len(), self.large());
        for long in (0..count).filter(|_| count > 1) {
            let beside = |each: &[f64]| surplus(&with(each, &[long], LONGEST));
            while beside(&each) < HARMLESS {
                // The size that helps most once it is well above its least.
                let help = |&at: &usize| beside(&with(&each, &[at], (4.0 * each[at]).min(large)));
                let open = (0..count).filter(|&at| at != long && each[at] < large);
                let Some((_, at)) = open.map(|at| (help(&at), at)).max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
                each[at] = STEPS.into_iter().find(|&step| step > each[at]).map_or(large, |step| step.min(large));
            }
        }
        each
    }

    /// Forms that are not negative within a region.
    pub fn forms(&self, region: &Region) -> Vec<Poly> {
        let known = || {
            self.open
                .iter()
                .zip(&region.each)
                .filter_map(|(&size, least)| Some((self.sizes.forms[size].as_ref()?, *least)))
        };
        let each = known().filter(|(_, least)| *least > 1.0).map(|(form, least)| form - least as i128);
        let product = known().map(|(form, _)| form.clone()).reduce(|a, b| a * b).filter(|product| !product.is_lost());
        let premises = self.sizes.premises.iter().filter(|(id, _)| self.loops.contains(id));
        each.chain(premises.map(|(_, form)| form.clone()))
            .chain(product.filter(|_| region.product > 0.0).map(|product| product - region.product as i128))
            .collect()
    }

    pub fn least(&self, region: &Region) -> Least {
        let first =
            |size: usize| self.loops.iter().copied().find(|id| self.sizes.lengths[id.index()].size == Some(size));
        let each =
            self.open.iter().zip(&region.each).map(|(&size, &least)| (Vec::from_iter(first(size)), least as i128));
        let product = (self.open.iter().filter_map(|&size| first(size)).collect(), region.product as i128);
        each.chain([product]).filter(|(_, least)| *least > 1).collect()
    }
}

fn with(values: &[f64], changed: &[usize], value: f64) -> Vec<f64> {
    values.iter().enumerate().map(|(at, &old)| if changed.contains(&at) { value } else { old }).collect()
}

/// Lowers some equal sizes together for as long as the schedule pays, first by three steps at a time.
fn lowered(mut values: Vec<f64>, changed: &[usize], surplus: Surplus) -> Vec<f64> {
    for stride in [3, 1] {
        while let Some(step) = STEPS.into_iter().rev().filter(|&step| step < values[changed[0]]).nth(stride - 1)
            && surplus(&with(&values, changed, step)) >= 1.0
        {
            values = with(&values, changed, step);
        }
    }
    values
}

impl Region {
    /// The iterations of the smallest nest in it.
    pub fn volume(&self) -> f64 {
        self.product.max(self.each.iter().product())
    }

    /// Whether it takes the nests of another, or at least those that are twice as large.
    pub fn nearly_covers(&self, other: &Self) -> bool {
        self.each.iter().zip(&other.each).all(|(own, other)| own <= other) && self.volume() <= 2.0 * other.volume()
    }

    /// The smallest region around both.
    pub fn or(&self, other: &Self) -> Self {
        let each = self.each.iter().zip(&other.each).map(|(a, b)| a.min(*b)).collect_vec();
        let product = self.volume().min(other.volume());
        Self { product: if product > 2.0 * each.iter().product::<f64>() { product } else { 0.0 }, each }
    }
}
