//! What the cost model says of a nest as it is written, for remarks.

use super::Target;
use super::cost::Model;
use super::sizes::Sizes;
use super::steps::{Setting, feeds};
use super::streams::streams;
use crate::model::{LoopId, Nest, PITCH_BYTES, Schedule, Statement};
use crate::solver::domain::Budget;
use itertools::Itertools;

/// The trips of a loop of unknown length, by the depth of the nest. They make arrays that outgrow the caches.
const LARGE: [f64; 3] = [1e7, 4000.0, 1500.0];

/// One group of statements on large arrays.
pub struct Estimate<'a> {
    /// On each of the targets.
    pub cycles: Vec<f64>,
    /// Those of its innermost loop.
    pub trips: f64,
    /// The stores that the next iteration of that loop loads.
    pub carried: Vec<&'a Statement>,
}

/// The loops that walk along rows of a constant length, with that length.
fn rows(nest: &Nest) -> impl Iterator<Item = (LoopId, i128)> {
    let all = nest.groups.iter().flat_map(|group| streams(nest, &group.loops, group.statements.iter()));
    all.filter_map(|stream| {
        let steps =
            stream.strides.iter().filter_map(|&(id, _)| Some((stream.step(id, None).filter(|&it| it > 0)?, id)));
        let [(step, id), (pitch, _)] = steps.sorted().next_array()?;
        (step < PITCH_BYTES && pitch >= PITCH_BYTES).then_some((id, pitch / step))
    })
}

/// The estimates for these groups, which lie in loops.
pub fn estimates<'a>(nest: &'a Nest, groups: &[usize], targets: &[Target]) -> Option<Vec<Estimate<'a>>> {
    let (sizes, written) = (Sizes::of(nest, &Budget::default()), Schedule::as_written(nest).buffer(nest).ok()?);
    let level = nest.depth().min(LARGE.len()).checked_sub(1)?;
    let mut scenario = sizes.scenario(|_| LARGE[level]);
    for (id, row) in rows(nest).filter(|(id, _)| sizes.lengths[id.index()].size.is_some()) {
        scenario.trips[id.index()] = scenario.trips[id.index()].min(row as f64);
    }
    let model = |target: &Target| {
        let setting = Setting {
            nest,
            groups: &nest.groups,
            target,
            vectors: target.vectors,
            unit: None,
            is_original: true,
            skips_idle_lanes: false,
        };
        Model::new(&setting, &sizes, &written)
    };
    let models: Vec<_> = targets.iter().map(model).collect();
    let estimate = |&at: &usize| {
        let (group, inner) = (&nest.groups[at], *nest.groups[at].loops.last()?);
        let (stores, loads): (Vec<_>, Vec<_>) =
            group.statements.iter().filter(|one| one.place().is_some()).partition(|one| one.is_store());
        Some(Estimate {
            cycles: models.iter().map(|model| model.cycles(&scenario, 1.0, |group| group == Some(at))).collect(),
            trips: scenario.trips[inner.index()],
            carried: stores
                .into_iter()
                .filter(|store| loads.iter().any(|load| feeds(nest, store, load, inner)))
                .collect(),
        })
    };
    groups.iter().map(estimate).collect()
}
