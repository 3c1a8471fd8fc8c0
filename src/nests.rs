//! Picks the nests of a function: a whole loop tree, or else the nests inside it.

use crate::llvm::{Host, Loop};
use crate::model::{LoopId, Refusal};
use crate::options::Options;
use crate::panics::shielded;
use crate::planning::{self, Change};
use crate::read::{self, Reading, survey};
use crate::transform::{Plan, Version};
use crate::{extract, profitability, skip};
use itertools::Itertools;

const FEW_STEPS: i128 = 4;

pub enum Outcome {
    Change(Box<Change>),
    /// With what was read of the nest, if anything.
    Stay(Loop, Refusal, Option<Box<Reading>>),
    /// The nests inside this loop have outcomes of their own, and its single loops stay.
    Rest(Loop),
}

impl Outcome {
    pub fn is_change(&self) -> bool {
        matches!(self, Self::Change(_))
    }

    pub fn only_widens(&self) -> bool {
        matches!(self, Self::Change(change) if change.only_widens())
    }

    /// What the model expects of the first copy.
    fn gain(&self) -> Option<f64> {
        if let Self::Change(change) = self { Some(change.gain()) } else { None }
    }

    /// Whether it has copies, and as a rule none runs unless a loop has more iterations.
    fn needs_more_than(&self, trips: i128, id: LoopId) -> bool {
        let asks = |plan: &Plan| plan.worth.usual_least.iter().any(|(loops, least)| *loops == [id] && *least > trips);
        matches!(self, Self::Change(change) if change.versions.iter().flat_map(|it| &it.plans).all(asks))
    }

    /// Whether large nests take a copy as a rule. Those with zero factors may not, so their loops can still be widened.
    pub fn replaces_loops(&self) -> bool {
        let needs_no_zeros = |version: &Version| !version.nest.nonzero_factors().is_empty();
        matches!(self, Self::Change(change) if change.draft.is_some() || !change.versions.iter().all(needs_no_zeros))
    }

    pub fn into_change(self) -> Option<Change> {
        if let Self::Change(change) = self { Some(*change) } else { None }
    }

    pub fn root(&self) -> Loop {
        match self {
            Self::Change(change) => change.root,
            Self::Stay(root, ..) | Self::Rest(root) => *root,
        }
    }
}

struct Picker<'a> {
    host: &'a Host,
    options: &'a Options,
    /// Whether a remark will say why a nest stays.
    explains: bool,
}

pub fn is_nest(root: Loop) -> bool {
    !root.children().is_empty()
}

/// The outermost loops that hold a nest or may hide one.
pub fn candidates(host: &Host) -> Vec<Loop> {
    host.top_loops().into_iter().filter(|&root| is_nest(root) || extract::hides_nest(root, host)).collect()
}

/// Gives all loops one preheader, one latch, dedicated exits and LCSSA form.
pub fn normalise(host: &Host) -> bool {
    let simplified = host.top_loops().into_iter().fold(false, |changed, root| host.simplify(root) | changed);
    host.top_loops().into_iter().fold(simplified, |changed, root| host.form_lcssa(root) | changed)
}

/// What becomes of the nests of a function, but for those that the options skip.
pub fn outcomes(host: &Host, options: &Options) -> Vec<Outcome> {
    let picker = Picker { host, options, explains: host.remarks_wanted() };
    let roots = candidates(host).into_iter().flat_map(|root| skip::remaining(root, host, options));
    roots.flat_map(|root| picker.outcomes(root)).collect()
}

impl Picker<'_> {
    /// What becomes of the nest under `root`, or else of the nests inside it.
    fn outcomes(&self, root: Loop) -> Vec<Outcome> {
        if !is_nest(root) {
            let is_flat = extract::hides_nest(root, self.host) && !survey::has_property(root, self.host, survey::DONE);
            return is_flat.then(|| self.plan(root)).flatten().filter(Outcome::is_change).into_iter().collect();
        }
        let inner = || root.children().into_iter().flat_map(|child| self.outcomes(child)).collect::<Vec<_>>();
        if survey::has_property(root, self.host, survey::DONE) {
            return inner();
        }
        let Some(whole) = self.plan(root) else { return Vec::new() };
        if let Some((pixels, channels)) = self.for_channels(&whole) {
            // It lies in the original of the whole nest, so a copy of that must leave it the pictures with few channels.
            let whole = if whole.needs_more_than(FEW_STEPS, channels) { whole } else { Outcome::Rest(root) };
            return vec![whole, Outcome::Change(pixels.into())];
        }
        let settled = match &whole {
            _ if self.options.measure.is_some() => true,
            Outcome::Change(change) => {
                !self.only_holds_changes(&change.versions[0]) && !self.needs_many_steps(&change.versions[0])
            }
            Outcome::Stay(_, refusal, reading) => {
                // Seen alone, the loops through an author's tiles would seem to be long.
                let is_final = |reading: &Reading| {
                    self.is_fine(reading) && !skips_a_nest(reading)
                        || !self.options.force && profitability::is_tiled(&reading.nest)
                };
                let is_hidden =
                    |it: Loop| extract::hides_nest(it, self.host) || it != root && extract::has_interior(it, self.host);
                let hides_nest = || root.tree().into_iter().any(is_hidden);
                *refusal == Refusal::NotProfitable && !hides_nest() && reading.as_deref().is_some_and(is_final)
            }
            Outcome::Rest(_) => false,
        };
        let parts = if settled { Vec::new() } else { inner() };
        // What speaks against the whole nest counts for nothing if the parts have little of its gain.
        let reordered = || parts.iter().filter(|part| !part.only_widens()).filter_map(Outcome::gain);
        let is_far_better = |gain: f64| reordered().all(|part| self.options.hoist && part < gain.sqrt());
        if whole.gain().is_some_and(is_far_better)
            || !parts.iter().any(Outcome::is_change) && (parts.is_empty() || self.speaks_for(&whole, &parts))
        {
            // Loops that are only joined keep their order, and a remark says why.
            let is_joined = matches!(&whole, Outcome::Change(it) if it.only_widens() && it.draft.is_none());
            let reading = (is_joined && self.explains).then(|| Box::new(read::nest(root, self.host, 0)));
            return reading
                .map(|it| Outcome::Stay(root, Refusal::NotProfitable, Some(it)))
                .into_iter()
                .chain([whole])
                .collect();
        }
        let rest = match whole {
            _ if root.children().into_iter().all(is_nest) || !self.explains => None,
            // It was too much to read.
            Outcome::Stay(_, _, None) => Some(whole),
            _ => Some(Outcome::Rest(root)),
        };
        rest.into_iter().chain(parts).collect()
    }

    /// Plans one nest, unless that fails through a bug.
    fn plan(&self, root: Loop) -> Option<Outcome> {
        let admitted = admit(root, self.host).map_err(|refusal| (refusal, None));
        let planned =
            shielded(|| admitted.and_then(|()| planning::plan(root, self.host, self.options, self.explains)))?;
        Some(
            planned.map_or_else(
                |(refusal, reading)| Outcome::Stay(root, refusal, reading),
                |it| Outcome::Change(it.into()),
            ),
        )
    }

    fn for_channels(&self, whole: &Outcome) -> Option<(Change, LoopId)> {
        let was_read = matches!(whole, Outcome::Stay(_, _, Some(_)));
        let with_scalars =
            was_read.then(|| shielded(|| read::with_channel_scalars(whole.root(), self.host, 0))?).flatten();
        let (nest, origin) = match (&with_scalars, whole) {
            (Some(reading), _) => (&reading.nest, &reading.origin),
            (_, Outcome::Change(change)) if change.draft.is_none() => {
                change.versions.iter().map(|it| (&it.nest, &it.origin)).max_by_key(|it| it.0.depth())?
            }
            (_, Outcome::Stay(_, _, Some(reading))) if reading.obstacle.is_none() => (&reading.nest, &reading.origin),
            _ => return None,
        };
        shielded(|| planning::for_channels(nest, origin, self.host, self.options))?
    }

    /// Whether the loop only wraps one nest that stays, and its own refusal says more than that of the nest.
    fn speaks_for(&self, whole: &Outcome, parts: &[Outcome]) -> bool {
        let (Outcome::Stay(root, refusal, reading), [Outcome::Stay(_, inner, within)]) = (whole, parts) else {
            return false;
        };
        let is_blocked = reading.as_ref().is_some_and(|reading| !self.is_fine(reading));
        root.children().len() == 1
            && match refusal {
                Refusal::Beyond(_) | Refusal::NoExit | Refusal::Irreducible => true,
                _ => {
                    is_blocked && *inner == Refusal::NotProfitable && within.as_ref().is_some_and(|it| self.is_fine(it))
                }
            }
    }

    fn is_fine(&self, reading: &Reading) -> bool {
        !self.options.force && profitability::worst_access(&reading.nest).is_none()
    }

    /// Whether the outermost loop stays where it is, and there is no good reason to copy it too.
    ///
    /// The reason would be a guard that runs once instead of in each iteration. That does not outweigh copying
    /// inner loops that stay as they are, or turning all inner nests away for a short one, such as an image's margin.
    fn only_holds_changes(&self, version: &Version) -> bool {
        let Plan { summary, worth, .. } = &version.plans[0];
        let is_of_some = |id: &LoopId| summary.orders.iter().any(|(loops, _)| !loops.contains(id));
        let sizes = worth.usual_least.iter().flat_map(|(loops, _)| loops).filter(|id| is_of_some(id));
        let sizes_differ = sizes.map(|&id| version.nest.at(id).path.get(1)).unique().count() > 1;
        summary.keeps_outermost && (summary.has_bystanders || sizes_differ || !self.options.hoist)
    }

    /// Whether the copy runs only if the outermost of four or more loops is long. That mostly counts a few steps or fields.
    fn needs_many_steps(&self, version: &Version) -> bool {
        let is_long = |(loops, trips): &(Vec<LoopId>, i128)| *loops == [LoopId(0)] && *trips > FEW_STEPS;
        version.nest.depth() > 3
            && !version.plans[0].summary.has("vectorize")
            && version.plans.iter().all(|plan| plan.worth.usual_least.iter().any(is_long))
    }
}

/// Whether data decides if an inner nest runs. That rules out copies which the inner nest alone could have.
fn skips_a_nest(Reading { nest, origin, .. }: &Reading) -> bool {
    nest.loops.iter().zip(&origin.loops).any(|(model, &own)| !model.predicate.flags.is_empty() && is_nest(own))
}

/// Fails for a loop that may get no copy, whatever it does.
pub fn admit(root: Loop, host: &Host) -> Result<(), Refusal> {
    survey::check_limits(root)?;
    if survey::has_property(root, host, "llvm.loop.disable_nonforced") {
        return Err(Refusal::DisabledByPragma);
    }
    // The counts of a loop say nothing of those in its helpers.
    if root.tree().into_iter().all(|own| host.is_cold(own.header()) && !extract::hides_nest(own, host)) {
        return Err(Refusal::DisabledByProfile);
    }
    // Each new call in a handler would have to name its pad.
    if host.dominators(root.header()).any(survey::is_handler) { Err(Refusal::InHandler) } else { Ok(()) }
}
