//! The pass: picks the nests of a function, plans each, and then builds them all.
//!
//! All reading comes before any change, so LLVM's analyses are computed twice for a function, not once a nest.

use crate::llvm::{Block, Builder, Host, Loop};
use crate::model::Refusal;
use crate::nests::{self, Outcome, is_nest};
use crate::options::Options;
use crate::panics::shielded;
use crate::planning::Change;
use crate::specialising::Picture;
use crate::transform::{self, Built, Detached, Setting, Ways, rows};
use crate::{extract, memo, print, profile, read, remarks, retargeting, specialising, verdicts, widening};
use itertools::Itertools;

/// Processors whose stack cannot grow at run time, and whose memory the cost model does not describe.
const UNFIT_TARGETS: [&str; 6] = ["amdgcn", "nvptx", "spir", "bpf", "avr", "msp430"];
/// Functions with these attributes are left alone.
const OFF_LIMITS: [&str; 5] =
    ["optnone", "presplitcoroutine", "strictfp", transform::HOLDS_COPIES, extract::imports::IMPORTED];

pub struct Pass {
    options: Options,
    prints: bool,
    /// The nests changed so far in this module.
    changed: usize,
    /// Whether this is one of LLVM's own pipelines. There the pass runs on each function of the module in turn, those
    /// that it adds included, and the last module pass is sure to run.
    is_standard: bool,
}

impl Drop for Pass {
    fn drop(&mut self) {
        memo::forget();
    }
}

impl Pass {
    pub fn new(options: Options, prints: bool, is_standard: bool) -> Self {
        Self { options, prints, changed: 0, is_standard }
    }

    /// Returns whether the function may have changed.
    pub fn run(&mut self, host: &Host) -> bool {
        let changed = shielded(|| self.run_unshielded(host)).unwrap_or(true);
        transform::erase_unused_helpers(host.function);
        changed
    }

    fn run_unshielded(&mut self, host: &Host) -> bool {
        if !is_specialised(host) {
            return self.run_on_tidy(host);
        }
        let host = specialising::tidied(host);
        shielded(|| self.run_on_tidy(&host));
        host.recompute();
        specialising::keep_branches(&host);
        true
    }

    fn run_on_tidy(&mut self, host: &Host) -> bool {
        if self.options.profile {
            host.keep_remarks();
        }
        let options = self.options_for(host);
        if self.is_standard && options.drafts {
            extract::keep_for_callers(host);
        }
        if !self.takes(host, &options) {
            return false;
        }
        let normalised = nests::normalise(host);
        if self.prints {
            eprint!("{}", print::function(host));
            return normalised;
        }
        let specialised = self.specialise(host, &options);
        let mut changes = self.changes(host, &options);
        if options.dry_run {
            changes.drain(..).for_each(|change| remarks::passed(host, change.root, &change.versions));
        }
        let nests = changes.iter().filter(|change| !change.only_widens());
        let guarded = nests.flat_map(|change| change.root.tree()).map(Loop::header).collect_vec();
        let applies = !changes.is_empty() || options.profile;
        if applies {
            self.apply(host, changes, &options);
        }
        self.retarget(host, &guarded, &options) || applies || specialised || normalised
    }

    /// Clones nests for the usual numbers of channels. Returns whether there was any such nest.
    fn specialise(&mut self, host: &Host, options: &Options) -> bool {
        let is_open = !is_specialised(host) && !host.function.has_attribute("sanitize_memory");
        let is_possible = self.is_standard && options.widen && options.drafts && is_open;
        let pictures = if is_possible { specialising::pictures(host, options) } else { Vec::new() };
        let clone = |it: Picture| Some((it.root, shielded(|| it.clones(host, self.setting(options)))??));
        let (roots, clones): (Vec<_>, Vec<_>) = pictures.into_iter().filter_map(clone).take(self.remaining()).unzip();
        roots.into_iter().for_each(|root| remarks::specialised(host, root, &specialising::CHANNELS));
        self.attach_clones(host, clones, options)
    }

    fn attach_clones(&mut self, host: &Host, clones: Vec<Detached>, options: &Options) -> bool {
        self.changed += clones.len();
        if clones.is_empty() || options.dry_run {
            return false;
        }
        let builder = Builder::new(host.function);
        clones.into_iter().for_each(|clone| _ = clone.attach(&builder));
        finish(host, &builder, options);
        true
    }

    /// Clones for AVX2 what still runs as written. Returns whether there was any such loop.
    fn retarget(&mut self, host: &Host, guarded: &[Block], options: &Options) -> bool {
        let mut loops = retargeting::loops(host, options, guarded);
        loops.truncate(self.remaining());
        loops.iter().for_each(|&root| remarks::cloned(host, root, retargeting::has_lookups(root, host, options)));
        let clone = |root: Loop| shielded(|| retargeting::clone(root, host, options, self.setting(options)))?;
        let clones = loops.into_iter().filter_map(clone).collect();
        self.attach_clones(host, clones, options)
    }

    /// How many more loops the option `limit` allows to change.
    fn remaining(&self) -> usize {
        self.options.limit.map_or(usize::MAX, |limit| limit.saturating_sub(self.changed))
    }

    fn setting(&self, options: &Options) -> Setting {
        let rows_test = rows::Test { stack: options.stack, is_shared: self.is_standard };
        Setting {
            rows_test,
            outlines: self.is_standard,
            shares: !options.profile,
            is_planned_again: false,
            trace: None,
            ways: None,
        }
    }

    /// Whether there is anything to do or to say for the function.
    fn takes(&self, host: &Host, options: &Options) -> bool {
        let function = host.function;
        let has_loops = || !nests::candidates(host).is_empty() || !widening::candidates(host, options).is_empty();
        let has_work =
            self.prints || host.remarks_wanted() || has_loops() || retargeting::has_candidates(host, options);
        let is_off_limits = || {
            OFF_LIMITS.iter().any(|attribute| function.has_attribute(attribute))
                || [rows::NAME, profile::runtime::PREFIX].iter().any(|start| function.name().starts_with(start))
                || UNFIT_TARGETS.iter().any(|target| function.triple().starts_with(target))
        };
        has_work
            && (is_specialised(host) || self.options.selects(&function.name()))
            && (self.prints || !is_off_limits())
    }

    fn options_for(&self, host: &Host) -> Options {
        let small_code = ["optsize", "minsize", "cold"].iter().any(|attribute| host.function.has_attribute(attribute));
        Options {
            small_code,
            drafts: !small_code && !host.function.blocks().any(read::survey::is_handler),
            tile: self.options.tile && !small_code,
            jam: self.options.jam && !small_code,
            widen: self.options.widen && !small_code,
            // Only a function of its own can have other instructions.
            dispatch: self.options.dispatch && self.is_standard && !small_code,
            ..self.options.clone()
        }
    }

    /// Plans all nests, and gives a remark to those that stay.
    fn changes(&mut self, host: &Host, options: &Options) -> Vec<Change> {
        if host.remarks_wanted() {
            remarks::odd_cycles(host);
        }
        // The guard and the copy freeze what may be poison, and the sanitizer takes a frozen value to be initialised.
        if host.function.has_attribute("sanitize_memory") {
            let nests = host.top_loops().into_iter().filter(|&root| is_nest(root));
            nests.for_each(|root| remarks::missed(host, root, Refusal::DisabledBySanitizer));
            return Vec::new();
        }
        let outcomes = nests::outcomes(host, options).into_iter().map(|it| self.within_limit(it)).collect_vec();
        let nests = outcomes.iter().filter(|outcome| outcome.replaces_loops()).map(Outcome::root).collect_vec();
        let mut widened = widening::changes(host, options, &nests);
        widened.retain(|change| outcomes.iter().all(|outcome| !widening::is_too_short(change, outcome)));
        widened.truncate(self.remaining());
        self.changed += widened.len();
        let (joined, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Outcome::only_widens);
        widened.extend(joined.into_iter().filter_map(Outcome::into_change));
        // The nest that these clones stand for has a remark of its own.
        (!is_specialised(host)).then(|| verdicts::explain(host, &outcomes, &widened, options));
        outcomes.into_iter().filter_map(Outcome::into_change).chain(widened).collect()
    }

    fn within_limit(&mut self, outcome: Outcome) -> Outcome {
        if outcome.is_change() && self.remaining() == 0 {
            return Outcome::Stay(outcome.root(), Refusal::DisabledByLimit, None);
        }
        self.changed += usize::from(outcome.is_change());
        outcome
    }

    fn apply(&self, host: &Host, changes: Vec<Change>, options: &Options) {
        let builder = Builder::new(host.function);
        let detach = |change: &Change| {
            let is_watched = !change.only_widens();
            let is_counted = (is_watched || change.root.parent().is_none()) && profile::is_on(host, options);
            let ways = is_counted.then(|| Ways::new(&builder, &change.versions));
            let trace = (is_watched && options.trace).then(|| remarks::trace_label(host, change.root));
            let setting = Setting { trace, ways: ways.clone(), ..self.setting(options) };
            let built = Built::new(change.root, &change.versions, change.draft.as_ref().map(|it| &it.frame), setting);
            assert!(!options.fail_on_purpose, "the option `fail-on-purpose` is set");
            shielded(|| remarks::passed(host, change.root, &change.versions));
            let least = change.draft.as_ref().and_then(|draft| draft.least_trips);
            (change.root, built.detach(|builder| extract::trips(change.root, host, builder), least), ways)
        };
        // Each draft is deleted here, and the analyses of the user's function hold until the first copy is attached.
        let detached = changes.into_iter().filter_map(|change| shielded(|| detach(&change))).collect_vec();
        let sites = profile::sites(host, options);
        let attached = detached.into_iter().map(|(root, copies, ways)| (root, copies.attach(&builder), ways));
        profile::instrument(&builder, sites, &attached.collect_vec());
        finish(host, &builder, options);
    }
}

fn is_specialised(host: &Host) -> bool {
    host.function.has_attribute(transform::SPECIALISED)
}

fn finish(host: &Host, builder: &Builder, options: &Options) {
    transform::finish(builder);
    host.recompute();
    nests::normalise(host);
    if options.verify && !transform::verify(host.function) {
        host.function.report_error("loop-interchange made invalid IR; please report this bug");
    }
}
