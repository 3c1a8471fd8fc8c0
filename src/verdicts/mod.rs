//! The remarks on what stays. Finding the true reason takes more reading and planning, of which nothing is built.

mod bottleneck;
mod trials;

use crate::llvm::{Host, Location, Loop};
use crate::model::Refusal;
use crate::nests::Outcome;
use crate::options::Options;
use crate::panics::shielded;
use crate::planning::{Change, plans};
use crate::profitability::streams::worst_access_in;
use crate::read::{self, Reading, survey};
use crate::remarks::{self, Findings, Part};
use crate::transform::Version;
use crate::{profile, skip};
use itertools::Itertools;
use trials::{Trial, Trials};

/// Gives a remark to each nest that stays, and to each part of a changed nest that does.
///
/// `widened` are the copies of single loops.
pub fn explain(host: &Host, outcomes: &[Outcome], widened: &[Change], options: &Options) {
    if !host.remarks_wanted() {
        return;
    }
    let widened = &widened.iter().flat_map(|change| change.root.tree()).collect_vec();
    let explainer = Explainer { host, options: &Options { print: false, ..options.clone() }, widened };
    let said: Vec<_> = outcomes.iter().map(|outcome| (remarks::place(host, outcome.root()), weight(outcome))).collect();
    for (at, outcome) in outcomes.iter().enumerate() {
        // A profile needs a remark for each copy that it times.
        if !options.profile && is_outweighed(at, &said) {
            continue;
        }
        shielded(|| match outcome {
            // The loops of a draft are not the user's.
            Outcome::Change(change) if change.draft.is_some() => {}
            Outcome::Change(change) => explainer.bystanders(&change.versions[0]),
            Outcome::Stay(root, refusal, reading) => explainer.whole(*root, *refusal, reading.as_deref()),
            Outcome::Rest(root) => explainer.rest(*root),
        });
    }
    let mut singles = host.top_loops();
    singles.retain(|&root| {
        root.children().is_empty()
            && !widened.contains(&root)
            && outcomes.iter().all(|outcome| outcome.root() != root)
            && !root.exits().is_empty()
            && !survey::has_property(root, host, survey::DONE)
    });
    let collapsed = remarks::collapsed_nests(host, &singles);
    if profile::is_on(host, options) {
        for root in singles.into_iter().flat_map(|root| skip::remaining(root, host, options)) {
            shielded(|| explainer.single(root, collapsed.contains(&root)));
        }
    }
}

/// How much a verdict tells.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Weight {
    Fine,
    Refused,
    Changed,
}

fn weight(outcome: &Outcome) -> Weight {
    match outcome {
        Outcome::Change(_) => Weight::Changed,
        Outcome::Stay(_, Refusal::NotProfitable, _) => Weight::Fine,
        Outcome::Stay(..) | Outcome::Rest(_) => Weight::Refused,
    }
}

/// Unswitching leaves several copies of one source nest. One refusal speaks for them, even beside a changed one.
fn is_outweighed(at: usize, said: &[(Option<Location>, Weight)]) -> bool {
    let (place, own) = said[at];
    let mut twins = said.iter().enumerate().filter(|(_, (other, _))| place.is_some() && *other == place);
    own != Weight::Changed
        && twins.any(|(index, &(_, other))| other == own && index < at || own == Weight::Fine && other > own)
}

struct Explainer<'a> {
    host: &'a Host,
    options: &'a Options,
    widened: &'a [Loop],
}

impl Explainer<'_> {
    fn whole(&self, root: Loop, refusal: Refusal, reading: Option<&Reading>) {
        let Some(Reading { nest, origin, obstacle, .. }) = reading else {
            return remarks::missed(self.host, root, refusal);
        };
        let groups: Vec<_> = (0..nest.groups.len()).collect();
        let part = Part { root, nest, origin, groups: &groups };
        let trials = Trials { host: self.host, options: self.options };
        // An exit also keeps the body from vectors, so the search may see no gain for that reason alone.
        let hidden = (refusal == Refusal::NotProfitable).then(|| trials::hidden_exit(&part)).flatten();
        let (refusal, trial) = match trials.of(&part, hidden.unwrap_or(refusal)) {
            // The plan has stopped at an exit without asking whether another order would gain.
            None if matches!(refusal, Refusal::Exit(_)) => (self.refusal(&part), None),
            None => (refusal, None),
            trial => (hidden.unwrap_or(refusal), trial),
        };
        let (cure, next) = match &trial {
            Some(Trial::Cured(cure)) => (Some(cure), None),
            Some(Trial::Next(refusal, reading, _draft)) => (None, Some((*refusal, &**reading))),
            None => (None, None),
        };
        remarks::missed_part(self.host, &part, Findings { cure, next, ..self.findings(&part, refusal, *obstacle) });
    }

    /// Only a part that was read with no `obstacle` has a bottleneck.
    fn findings(&self, part: &Part, refusal: Refusal, obstacle: Option<Refusal>) -> Findings<'static> {
        let is_known = obstacle.is_none() && !matches!(refusal, Refusal::UnknownStride(_));
        let bottleneck = is_known.then(|| bottleneck::of(part, self.host, self.widened)).flatten();
        Findings { refusal, bottleneck, cure: None, next: None }
    }

    /// A loop that is in no nest, for a profile.
    fn single(&self, root: Loop, is_collapsed: bool) {
        if survey::check_limits(root).is_err() {
            return;
        }
        let Reading { nest, origin, obstacle, .. } = &read::up_to_obstacle(root, self.host, 0);
        let part = Part { root, nest, origin, groups: &(0..nest.groups.len()).collect_vec() };
        let findings = self.findings(&part, obstacle.unwrap_or(Refusal::NotProfitable), *obstacle);
        remarks::single_loop(self.host, &part, findings, is_collapsed);
    }

    /// The outermost loop with the single loops directly inside it.
    fn rest(&self, root: Loop) {
        let Reading { nest, origin, obstacle, .. } = &read::nest(root, self.host, 0);
        let is_own = |&at: &usize| nest.groups[at].loops.len() == 2 && nest.is_leaf(&nest.groups[at]);
        let groups: Vec<_> = (0..nest.groups.len()).filter(is_own).collect();
        let part = Part { root, nest, origin, groups: &groups };
        let refusal = obstacle.unwrap_or_else(|| self.refusal(&part));
        remarks::missed_part(self.host, &part, self.findings(&part, refusal, *obstacle));
    }

    /// The innermost loops of a changed nest that run as written, if they walk memory badly or are nests of their own.
    fn bystanders(&self, Version { nest, origin, plans }: &Version) {
        let changed = || plans.iter().flat_map(|plan| &plan.summary.orders).map(|(written, _)| written);
        for (at, group) in
            nest.groups.iter().enumerate().filter(|(_, group)| group.loops.len() > 1 && nest.is_leaf(group))
        {
            let Some(depth) = group.loops.iter().position(|id| !changed().any(|loops| loops.contains(id))) else {
                continue;
            };
            if depth > 0 && (depth + 1 < group.loops.len() || worst_access_in(nest, at).is_some()) {
                let part = Part { root: origin.loops[group.loops[depth].index()], nest, origin, groups: &[at] };
                remarks::missed_part(self.host, &part, self.findings(&part, self.refusal(&part), None));
            }
        }
    }

    /// Why the part cannot change alone. If it can, the search has found that it adds nothing to the rest.
    fn refusal(&self, part: &Part) -> Refusal {
        plans(part.nest, part.origin, self.host, self.options, Some(part.groups))
            .err()
            .unwrap_or(Refusal::NotProfitable)
    }
}
