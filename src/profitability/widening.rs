//! The ways to get more of a single loop into vector lanes, and the lengths from which they pay.

use super::compute::Setting;
use super::cost::Model;
use super::search::{Candidate, LONG_BODY};
use super::sizes::Sizes;
use super::streams::streams;
use super::{Target, Vectors, stages};
use crate::model::{Check, LoopId, Nest, Reason, Schedule, Tree};
use crate::options::Options;
use crate::schedule::buffer_bytes;
use crate::solver::domain::Budget;
use itertools::Itertools;

const ONLY: LoopId = LoopId(0);
/// Cycles for the calls and the registers that the caller must save, and for each test of overlap.
const WAY_TO_COPY: f64 = 40.0;
const OVERLAP_TEST: f64 = 4.0;
/// The gains asked of wider vectors alone, and of stages, which no longer overlap with each other.
const WIDER_GAIN: f64 = 1.15;
const STAGED_GAIN: f64 = 1.5;
/// The lengths that are tried. The arrays of the longest still fit the second cache.
const LENGTHS: [i128; 9] = [1024, 512, 256, 128, 96, 64, 48, 32, 24];
const STRIPS: [i128; 3] = [128, 64, 32];

/// Best first. AVX-512 is left to nests, since some processors lower their clock for a while after any use of it.
pub fn candidates(nest: &Nest, target: &Target, options: &Options, budget: &Budget) -> Vec<Candidate> {
    let (sizes, wider) = (Sizes::of(nest, budget), target.wider.iter().copied().find(|wider| wider.bytes == 32));
    let Ok(written) = Schedule::as_written(nest).buffer(nest).map(|written| written.hold(nest)) else {
        return Vec::new();
    };
    let model = |vectors, schedule: &Schedule, is_original| {
        Model::new(&Setting { nest, groups: &nest.groups, target, vectors, unit: None, is_original }, &sizes, schedule)
    };
    // Some processors take longer for a masked store than for all its lanes one by one.
    let (plain, vectors) =
        (model(target.vectors, &written, true), Vectors { masks: false, ..wider.unwrap_or(target.vectors) });
    let walks = streams(nest, &[ONLY], nest.statements());
    let tests = walks.iter().filter(|walk| walk.written).count() * walks.len();
    let overhead = WAY_TO_COPY + OVERLAP_TEST * tests as f64;
    let candidate = |(schedule, least_gain): (Schedule, f64)| {
        let copy = Some(model(vectors, &schedule, false)).filter(Model::is_vectorized)?;
        let gain = |trips: i128| {
            let scenario = sizes.scenario(|_| trips as f64);
            plain.cycles(&scenario, |_| true) / (copy.cycles(&scenario, |_| true) + overhead)
        };
        let least = LENGTHS.into_iter().take_while(|&trips| gain(trips) >= least_gain).last();
        let (tests, least) = match sizes.lengths[ONLY.index()].size {
            _ if options.force => (Vec::new(), Vec::new()),
            None => least.map(|_| (Vec::new(), Vec::new()))?,
            Some(size) => {
                let test = Check::at_least(sizes.forms[size].as_ref()? - least?, 0, Reason::Size);
                (vec![test], vec![(vec![ONLY], least?)])
            }
        };
        let mut candidate = Candidate::of(schedule, tests, least, gain(LENGTHS[0]));
        candidate.wider = wider;
        Some(candidate)
    };
    let staged = (!plain.is_vectorized()).then(|| in_stages(nest, target, options)).flatten();
    let ways = [
        (wider.is_some() || !plain.is_vectorized()).then_some((written, WIDER_GAIN)),
        staged.map(|staged| (staged, STAGED_GAIN)),
    ];
    ways.into_iter().flatten().filter_map(candidate).sorted_by(|a, b| b.gain.total_cmp(&a.gain)).collect()
}

/// The loop in the longest strips whose buffers fit the stack, with a loop for each stage.
fn in_stages(nest: &Nest, target: &Target, options: &Options) -> Option<Schedule> {
    let written = Schedule::as_written(nest);
    let leaves = written.leaves();
    let leaf = leaves.iter().filter(|placed| placed.bands().next().is_some()).exactly_one().ok()?.leaf;
    (leaf.statements.len() <= 2 * LONG_BODY).then_some(())?;
    let (stage_of, [strip]) = (stages::stages(nest, target, leaf, ONLY)?, written.fresh()?);
    let stripped = |length: i128| {
        let staged = written.clone().apply(&|other| other == leaf, LoopId::variable(0), |band| {
            let mut strips = band.strip(strip, length);
            let Some(Tree::Loop(within)) = strips.body.pop() else { return None };
            strips.body = within.in_stages(nest, &|value| stage_of.get(&value).copied(), &stages::is_scalar)?;
            Some(strips.into())
        });
        Some(staged?.buffer(nest).ok()?.hold(nest))
    };
    let lengths = options.strip.map_or(STRIPS.to_vec(), |length| vec![length]);
    lengths.into_iter().map_while(stripped).find(|staged| buffer_bytes(nest, staged).0 <= options.stack.into())
}
