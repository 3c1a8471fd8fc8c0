//! Whether a single loop gains from AVX2 as it is written, and from which length.

use super::Target;
use super::compute::Setting;
use super::cost::Model;
use super::search::Candidate;
use super::sizes::Sizes;
use crate::model::{Check, LoopId, Nest, Reason, Schedule};
use crate::options::Options;
use crate::solver::domain::Budget;

/// Cycles for the calls, the guard, and the registers that the caller must save.
const WAY_TO_COPY: f64 = 50.0;
const LEAST_GAIN: f64 = 1.15;
/// The lengths that are tried. The arrays of the longest still fit the second cache.
const LENGTHS: [i128; 7] = [1024, 512, 256, 128, 96, 64, 48];

/// AVX-512 is left to nests, since some processors lower their clock for a while after any use of it.
pub fn candidate(nest: &Nest, target: &Target, options: &Options, budget: &Budget) -> Option<Candidate> {
    let wider = target.wider.iter().copied().find(|wider| wider.bytes == 32)?;
    let (sizes, schedule) = (Sizes::of(nest, budget), Schedule::as_written(nest).buffer(nest).ok()?.hold(nest));
    // Some processors take longer for a masked store than for all its lanes one by one.
    let [plain, wide] = [target.vectors, super::Vectors { masks: false, ..wider }].map(|vectors| {
        Model::new(&Setting { nest, groups: &nest.groups, target, vectors, unit: None }, &sizes, &schedule)
    });
    let gain = |trips: i128| {
        let scenario = sizes.scenario(|_| trips as f64);
        plain.cycles(&scenario, |_| true) / (wide.cycles(&scenario, |_| true) + WAY_TO_COPY)
    };
    wide.is_vectorized().then_some(())?;
    let least = LENGTHS.into_iter().take_while(|&trips| gain(trips) >= LEAST_GAIN).last();
    let (tests, least) = match sizes.lengths[0].size {
        _ if options.force => (Vec::new(), Vec::new()),
        None => least.map(|_| (Vec::new(), Vec::new()))?,
        Some(size) => {
            let test = Check::at_least(sizes.forms[size].as_ref()? - least?, 0, Reason::Size);
            (vec![test], vec![(vec![LoopId(0)], least?)])
        }
    };
    let mut candidate = Candidate::of(schedule, tests, least, gain(LENGTHS[0]));
    candidate.wider = Some(wider);
    Some(candidate)
}
