//! The remarks on what stays. Finding the true reason takes more reading and planning, of which nothing is built.

use crate::llvm::{Host, Location, Loop};
use crate::model::Refusal;
use crate::nests::Outcome;
use crate::options::Options;
use crate::panics::shielded;
use crate::planning::plans;
use crate::profitability::streams::worst_access_in;
use crate::read::{self, Reading};
use crate::remarks::{self, Part};
use crate::transform::Version;

/// Gives a remark to each nest that stays, and to each part of a changed nest that does.
pub fn explain(host: &Host, outcomes: &[Outcome], options: &Options) {
    if !host.remarks_wanted() {
        return;
    }
    let judge = Judge { host, options: &Options { print: false, ..options.clone() } };
    let said: Vec<_> = outcomes.iter().map(|outcome| (remarks::place(host, outcome.root()), weight(outcome))).collect();
    for (at, outcome) in outcomes.iter().enumerate() {
        // A profile needs a remark for each copy that it times.
        if !options.profile && is_outweighed(at, &said) {
            continue;
        }
        shielded(|| match outcome {
            // The loops of a draft are not the user's.
            Outcome::Change(change) if change.draft.is_some() => {}
            Outcome::Change(change) => judge.bystanders(&change.versions[0]),
            Outcome::Stay(root, refusal, reading) => judge.whole(*root, *refusal, reading.as_deref()),
            Outcome::Rest(root) => judge.rest(*root),
        });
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

struct Judge<'a> {
    host: &'a Host,
    options: &'a Options,
}

impl Judge<'_> {
    fn whole(&self, root: Loop, refusal: Refusal, reading: Option<&Reading>) {
        let Some(Reading { nest, origin, .. }) = reading else { return remarks::missed(self.host, root, refusal) };
        let groups: Vec<_> = (0..nest.groups.len()).collect();
        let part = Part { root, nest, origin, groups: &groups };
        // The plan has stopped at an exit without asking whether another order would gain.
        let refusal = if matches!(refusal, Refusal::Exit(_)) { self.refusal(&part) } else { refusal };
        // Whoever is told to cure a call should know whether that is enough.
        let is_worth_curing = matches!(refusal, Refusal::Call(_) | Refusal::Errno(_))
            && groups.iter().any(|&group| worst_access_in(nest, group).is_some());
        let cured = is_worth_curing.then(|| read::with_pure_calls(root, self.host));
        let next = cured.as_ref().and_then(|cured| {
            let next =
                cured.obstacle.or_else(|| plans(&cured.nest, &cured.origin, self.host, self.options, None).err())?;
            // A call that takes pointers is still there.
            (!matches!(next, Refusal::Call(_)) || matches!(refusal, Refusal::Errno(_))).then_some((next, &cured.origin))
        });
        remarks::missed_part(self.host, &part, refusal, next);
    }

    /// The outermost loop with the single loops directly inside it.
    fn rest(&self, root: Loop) {
        let Reading { nest, origin, obstacle, .. } = &read::nest(root, self.host, 0);
        let is_own = |&at: &usize| nest.groups[at].loops.len() == 2 && nest.is_leaf(&nest.groups[at]);
        let groups: Vec<_> = (0..nest.groups.len()).filter(is_own).collect();
        let part = Part { root, nest, origin, groups: &groups };
        remarks::missed_part(self.host, &part, obstacle.unwrap_or_else(|| self.refusal(&part)), None);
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
                remarks::missed_part(self.host, &part, self.refusal(&part), None);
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
