//! Gives each innermost loop the cheapest order that is legal.

use super::cost::{Profile, trips};
use super::tiles::{self, Cut};
use super::{Target, size};
use crate::legality::{Conditions, Oracle};
use crate::lower;
use crate::model::{Dim, Limit, LoopId, Nest, Plan, Reason, Refusal, Schedule, unique};
use crate::options::Options;
use crate::solver::domain::Budget;
use itertools::Itertools;

/// An order must cost less than this share of the written one's.
const GAIN: f64 = 0.8;
/// Up to this depth every order is tried.
const EXHAUSTIVE_DEPTH: usize = 4;
/// Copies for a nest whose best order depends on run-time strides.
const MOST_COPIES: usize = 2;

/// What is done to one innermost run.
#[derive(Clone)]
struct Choice {
    run: usize,
    order: Vec<LoopId>,
    /// Whether the runs between the loops, and other innermost runs, follow its order.
    followers: (bool, bool),
    cuts: Vec<Cut>,
}

struct Search<'a> {
    nest: &'a Nest,
    profiles: Vec<Profile<'a>>,
    oracle: Oracle<'a>,
    target: Target,
    options: &'a Options,
}

/// The copies to build. Their guards are tried in turn.
pub fn plans(nest: &Nest, target: Target, options: &Options) -> Result<Vec<Plan>, Refusal> {
    let profiles: Vec<_> = nest.groups.iter().map(|run| Profile::new(nest, run, target)).collect();
    let leaves =
        (0..nest.groups.len()).filter(|&run| nest.groups[run].loops.len() > 1 && nest.is_leaf(&nest.groups[run]));
    let mut leaves: Vec<_> = leaves
        .map(|run| (run, better_orders(&profiles[run], options)))
        .filter(|(_, orders)| !orders.is_empty())
        .collect();
    if leaves.is_empty() {
        return Err(profiles
            .iter()
            .find_map(Profile::blind_spot)
            .map_or(Refusal::NotProfitable, Refusal::UnknownStride));
    }
    let weight = |run: usize| nest.groups[run].loops.iter().map(|&id| trips(nest, id)).product::<f64>();
    leaves.sort_by(|a, b| weight(b.0).total_cmp(&weight(a.0)));

    let budget = Budget::default();
    let outcome = Conditions::of(nest, &budget).and_then(|conditions| {
        let search = Search { nest, profiles, oracle: Oracle::new(nest, conditions)?, target, options };
        let mut plans = vec![search.best(&leaves)?];
        // A guard that finds other strides than it hoped for passes on to the next best innermost loop.
        while plans.len() < MOST_COPIES && plans[plans.len() - 1].guard.reasons().contains(&Reason::Strides) {
            for (run, orders) in &mut leaves {
                let taken = plans[plans.len() - 1].schedule.loops(*run);
                orders.retain(|order| order.last() != taken.last() && order.last() != nest.groups[*run].loops.last());
            }
            let Ok(plan) = search.best(&leaves) else { break };
            plans.push(plan);
        }
        Ok(plans)
    });
    outcome.map_err(|refusal| if budget.is_spent() { Refusal::Beyond(Limit::Work) } else { refusal })
}

/// The orders worth trying for an innermost run, best first. The written one is among them if tiles improve it.
fn better_orders(profile: &Profile, options: &Options) -> Vec<Vec<LoopId>> {
    let written = &profile.run.loops;
    if !options.force && profile.worst_stream().is_none() {
        return Vec::new();
    }
    let orders: Vec<Vec<_>> = if written.len() <= EXHAUSTIVE_DEPTH {
        written.iter().copied().permutations(written.len()).collect()
    } else {
        let by_stride = written
            .iter()
            .copied()
            .sorted_by_key(|&id| profile.streams.iter().map(|stream| stream.stride(id).rank()).max())
            .rev()
            .collect();
        let sink = |order: &[LoopId], id| order.iter().copied().filter(|&other| other != id).chain([id]).collect();
        unique([by_stride, written.clone()].iter().flat_map(|order: &Vec<_>| written.iter().map(|&id| sink(order, id))))
    };
    let limit = if options.force { f64::INFINITY } else { GAIN * profile.cost(written) };
    let costed = orders
        .into_iter()
        .map(|order| (profile.cost(&order), order))
        .filter(|(cost, order)| *cost < limit && order != written);
    let tiled = (options.tile && tiles::pays_alone(profile)).then(|| written.clone());
    costed.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, order)| order).chain(tiled).collect()
}

impl Search<'_> {
    fn best(&self, leaves: &[(usize, Vec<Vec<LoopId>>)]) -> Result<Plan, Refusal> {
        let (mut choices, mut best, mut first_refusal) = (Vec::new(), None, None);
        for (run, orders) in leaves {
            let variants = orders.iter().flat_map(|order| self.variants(*run, order));
            let mut tried = Vec::new();
            for choice in variants.take_while(|_| !self.oracle.conditions.prover.budget.is_spent()) {
                let with_it = [&choices[..], std::slice::from_ref(&choice)].concat();
                let schedule = self.schedule(&with_it);
                if tried.contains(&schedule) {
                    continue;
                }
                tried.push(schedule.clone());
                match self.attempt(&with_it, schedule) {
                    Ok(plan) => {
                        (choices, best) = (with_it, Some(plan));
                        break;
                    }
                    Err(refusal) if choice.cuts.is_empty() => first_refusal = first_refusal.or(Some(refusal)),
                    Err(_) => {}
                }
            }
        }
        best.ok_or(first_refusal.unwrap_or(Refusal::NotProfitable))
    }

    fn variants(&self, run: usize, order: &[LoopId]) -> Vec<Choice> {
        let mut tilings = if self.options.tile { tiles::tilings(&self.profiles[run], order) } else { Vec::new() };
        if order != self.nest.groups[run].loops {
            tilings.push(Vec::new());
        }
        let followers = [(true, false), (false, false), (true, true)];
        followers
            .into_iter()
            .cartesian_product(tilings)
            .map(|(followers, cuts)| Choice { run, order: order.to_vec(), followers, cuts })
            .collect()
    }

    fn schedule(&self, choices: &[Choice]) -> Schedule {
        let mut schedule = Schedule::as_written(self.nest);
        for (at, run) in self.nest.groups.iter().enumerate() {
            let follows =
                |choice: &&Choice| if self.nest.is_leaf(run) { choice.followers.1 } else { choice.followers.0 };
            let in_common = |choice: &&Choice| choice.order.iter().filter(|id| run.loops.contains(id)).count();
            let leader = choices.iter().find(|choice| choice.run == at).or(choices
                .iter()
                .rev()
                .filter(follows)
                .max_by_key(in_common));
            if let Some(leader) = leader {
                let order = unique(leader.order.iter().filter(|id| run.loops.contains(id)).chain(&run.loops));
                schedule.orders[at] = order.into_iter().copied().map(Dim::Counter).collect();
            }
        }
        for (choice, cut) in choices.iter().flat_map(|choice| choice.cuts.iter().map(move |cut| (choice, cut))) {
            let depth = schedule.orders[choice.run].iter().position(|&dim| dim == Dim::Counter(cut.outside));
            if let Some(depth) = depth.filter(|_| !schedule.strips.contains_key(&cut.id)) {
                schedule.cut(cut.id, self.options.strip.unwrap_or(cut.length), depth);
            }
        }
        schedule
    }

    fn attempt(&self, choices: &[Choice], schedule: Schedule) -> Result<Plan, Refusal> {
        let mut oracle = self.oracle.clone();
        if self.profiles.iter().any(Profile::has_open_strides) {
            oracle.order = unique(choices.iter().flat_map(|choice| choice.order.iter().copied()));
        }
        let draft = lower::draft(self.nest, schedule, oracle, self.target, self.options)?;
        let (mut plan, mut conditions) = draft.finish()?;
        let has_rows = !conditions.family_pairs.is_empty();
        let mut sizes = Vec::new();
        for choice in choices.iter().filter(|_| !self.options.force) {
            let profile = &self.profiles[choice.run];
            sizes.extend(size::length_tests(profile, &choice.order, has_rows, &mut conditions.prover));
            sizes.extend(size::stride_tests(profile, &choice.order));
            sizes.extend(tiles::size_tests(profile, &choice.order, &mut conditions.prover));
        }
        plan.guard = conditions.into_guard(self.nest, sizes, std::mem::take(&mut plan.guard.loads))?;
        plan.tiled = choices.iter().any(|choice| !choice.cuts.is_empty());
        if self.options.small_code && !plan.guard.steps.is_empty() {
            return Err(Refusal::NeedsGuard);
        }
        Ok(plan)
    }
}
