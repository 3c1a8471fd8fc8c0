//! The pass: picks the nests of a function, plans each, and then builds them all.
//!
//! All reading comes before any change, so LLVM's analyses are computed twice for a function, not once a nest.

use crate::llvm::{Builder, Host, Loop, Opcode};
use crate::model::{Dim, LoopId, Refusal, Schedule};
use crate::options::Options;
use crate::profitability::{self, Target};
use crate::read::{self, Reading, glance, survey};
use crate::transform::{self, Version, rows};
use crate::{prepare, print, profile, remarks, skip};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Processors whose stack cannot grow at run time, and whose memory the cost model does not describe.
const UNFIT_TARGETS: [&str; 6] = ["amdgcn", "nvptx", "spir", "bpf", "avr", "msp430"];

pub struct Pass {
    options: Options,
    prints: bool,
    /// The nests changed so far in this module.
    changed: usize,
    rows_test: rows::Test,
}

enum Outcome {
    Change(Vec<Version>),
    /// With what was read of the nest, if anything.
    Stay(Loop, Refusal, Option<Box<Reading>>),
}

impl Outcome {
    fn is_change(&self) -> bool {
        matches!(self, Self::Change(_))
    }
}

impl Pass {
    pub fn new(options: Options, prints: bool, rows_test: rows::Test) -> Self {
        Self { options, prints, changed: 0, rows_test }
    }

    /// Returns whether the function may have changed.
    pub fn run(&mut self, host: &Host) -> bool {
        shielded(|| self.run_unshielded(host)).unwrap_or(true)
    }

    fn run_unshielded(&mut self, host: &Host) -> bool {
        let function = host.function;
        if self.options.profile {
            host.keep_remarks();
        }
        let has_nest = host.top_loops().into_iter().any(is_nest) || prepare::may_hide_nest(host);
        if !has_nest && !self.prints && !host.remarks_wanted() {
            return false;
        }
        let (name, triple) = (function.name(), function.triple());
        let off_limits =
            ["optnone", "presplitcoroutine", "strictfp"].iter().any(|attribute| function.has_attribute(attribute))
                || name.starts_with(rows::NAME)
                || UNFIT_TARGETS.iter().any(|target| triple.starts_with(target));
        if !self.options.selects(&name) || off_limits && !self.prints {
            return false;
        }
        let normalised = normalise(host, self.prints);
        if self.prints {
            eprint!("{}", print::function(host));
            return normalised;
        }
        if host.remarks_wanted() {
            remarks::odd_cycles(host);
        }
        // The guard and the copy freeze what may be poison, and the sanitizer takes a frozen value to be initialised.
        if function.has_attribute("sanitize_memory") {
            let (nests, target) = (host.top_loops().into_iter().filter(|&root| is_nest(root)), Target::new(0, 0, 0, 0));
            nests.for_each(|root| remarks::missed(host, root, Refusal::DisabledBySanitizer, None, target));
            return normalised;
        }
        let facts = host.target();
        let target = Target::new(facts.line_bytes, facts.l1_bytes, facts.l2_bytes, facts.vector_bits);
        let small_code = function.has_attribute("optsize") || function.has_attribute("minsize");
        let options = Options {
            small_code,
            tile: self.options.tile && !small_code,
            jam: self.options.jam && !small_code,
            ..self.options.clone()
        };
        let judge = |host: &Host, root| {
            let planner = Planner { host, target, options: &options, explains: false };
            skip::remaining(root, host, &options)
                .into_iter()
                .flat_map(|root| planner.outcomes(root))
                .filter_map(|outcome| match outcome {
                    Outcome::Change(versions) => Some(versions[0].origin.loops[0]),
                    Outcome::Stay(..) => None,
                })
                .collect()
        };
        let may_prepare = !small_code && options.limit.is_none_or(|limit| self.changed < limit);
        let normalised = (may_prepare && prepare::function(host, &judge)) | normalised;
        let planner = Planner { host, target, options: &options, explains: host.remarks_wanted() };
        let mut changes = Vec::new();
        let nests = host.top_loops().into_iter().filter(|&root| is_nest(root));
        for outcome in
            nests.flat_map(|root| skip::remaining(root, host, &options)).flat_map(|root| planner.outcomes(root))
        {
            match outcome {
                Outcome::Change(versions) if options.limit.is_none_or(|limit| self.changed < limit) => {
                    self.changed += 1;
                    changes.push(versions);
                }
                Outcome::Change(versions) => {
                    remarks::missed(host, versions[0].origin.loops[0], Refusal::DisabledByLimit, None, target)
                }
                Outcome::Stay(root, refusal, reading) => {
                    remarks::missed(host, root, refusal, reading.as_deref(), target)
                }
            }
        }
        if options.dry_run || changes.is_empty() {
            changes.drain(..).for_each(|versions| remarks::passed(host, &versions, target));
            if !options.profile {
                return normalised;
            }
        }
        apply(host, &changes, self.rows_test, target, &options);
        true
    }
}

/// Stops a panic. The hook has asked for a bug report by then.
pub fn shielded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn is_nest(root: Loop) -> bool {
    !root.children().is_empty()
}

/// Gives nests, or all loops, one preheader, one latch, dedicated exits and LCSSA form.
fn normalise(host: &Host, all: bool) -> bool {
    let roots = || host.top_loops().into_iter().filter(|&root| all || is_nest(root));
    let simplified = roots().fold(false, |changed, root| host.simplify(root) | changed);
    roots().fold(simplified, |changed, root| host.form_lcssa(root) | changed)
}

fn apply(host: &Host, changes: &[Vec<Version>], rows_test: rows::Test, target: Target, options: &Options) {
    let builder = Builder::new(host.function);
    host.prepare_remarks();
    let built = changes.iter().filter_map(|versions| {
        shielded(|| {
            let label = options.trace.then(|| remarks::trace_label(host, versions[0].origin.loops[0]));
            let attachment = transform::build(&builder, versions, rows_test, label.as_deref());
            assert!(!options.fail_on_purpose, "the option `fail-on-purpose` is set");
            (attachment, versions)
        })
    });
    let built: Vec<_> = built.collect();
    // Remarks read the analyses, which hold only until the first copy is attached.
    built.iter().for_each(|(_, versions)| _ = shielded(|| remarks::passed(host, versions, target)));
    for (attachment, versions) in built {
        attachment.attach(&builder, versions);
    }
    profile::instrument(host, &builder);
    transform::finish(&builder);
    host.recompute();
    normalise(host, false);
    if options.verify && !host.function.verify() {
        host.function.report_error("loop-interchange made invalid IR; please report this bug");
    }
}

struct Planner<'a> {
    host: &'a Host,
    target: Target,
    options: &'a Options,
    /// Whether anyone will read why a nest stays.
    explains: bool,
}

impl Planner<'_> {
    /// What becomes of the nest under `root`, or else of the nests inside it.
    fn outcomes(&self, root: Loop) -> Vec<Outcome> {
        if !is_nest(root) {
            return Vec::new();
        }
        let inner = || root.children().into_iter().flat_map(|child| self.outcomes(child)).collect::<Vec<_>>();
        if survey::has_property(root, self.host, survey::DONE) {
            return inner();
        }
        let Some(whole) = shielded(|| self.plan(root)) else { return Vec::new() };
        let settled = match &whole {
            Outcome::Change(versions) => !self.only_holds_changes(&versions[0]),
            Outcome::Stay(_, refusal, reading) => {
                *refusal == Refusal::NotProfitable && reading.as_ref().is_some_and(|reading| self.is_fine(reading))
            }
        };
        let parts = if settled { Vec::new() } else { inner() };
        let about_the_rest =
            matches!(whole, Outcome::Stay(_, Refusal::Beyond(_) | Refusal::NoExit | Refusal::Irreducible, _));
        let covered = root.children().into_iter().all(is_nest) && !about_the_rest && !whole.is_change();
        if parts.iter().any(Outcome::is_change) || covered && !parts.is_empty() { parts } else { vec![whole] }
    }

    fn is_fine(&self, reading: &Reading) -> bool {
        !self.options.force && profitability::worst_access(&reading.nest, self.target).is_none()
    }

    /// Whether the outermost loop stays where it is, and there is no good reason to copy it too.
    ///
    /// The reason would be a guard that runs once instead of in each iteration. That does not outweigh copying
    /// inner loops that stay as they are.
    fn only_holds_changes(&self, version: &Version) -> bool {
        let (nest, schedule) = (&version.nest, &version.plans[0].schedule);
        let written = Schedule::as_written(nest);
        let stays = schedule.orders.iter().all(|order| order.first().is_none_or(|&dim| dim == Dim::Counter(LoopId(0))));
        let bystanders = nest
            .groups
            .iter()
            .enumerate()
            .any(|(at, run)| nest.is_leaf(run) && schedule.orders[at] == written.orders[at]);
        stays && (bystanders || !self.options.hoist)
    }

    fn plan(&self, root: Loop) -> Outcome {
        if let Err(refusal) = self.admit(root) {
            return Outcome::Stay(root, refusal, None);
        }
        let is_candidate = self.options.force || glance::may_be_strided(root, self.host);
        if !is_candidate && !self.explains {
            return Outcome::Stay(root, Refusal::Unexplained, None);
        }
        let (mut versions, mut refused) = (Vec::new(), None);
        for version in 0..2 {
            let reading = read::nest(root, self.host, version);
            let more = reading.has_versions && !self.options.small_code;
            let obstacle = reading.obstacle.or((!is_candidate).then_some(Refusal::NotProfitable));
            match obstacle.map_or_else(|| profitability::plans(&reading.nest, self.target, self.options), Err) {
                Ok(plans) => versions.push(Version { nest: reading.nest, origin: reading.origin, plans }),
                Err(refusal) => refused = refused.or(Some(Outcome::Stay(root, refusal, Some(Box::new(reading))))),
            }
            if !more {
                break;
            }
        }
        refused.filter(|_| versions.is_empty()).unwrap_or(Outcome::Change(versions))
    }

    fn admit(&self, root: Loop) -> Result<(), Refusal> {
        survey::check_limits(root)?;
        if survey::has_property(root, self.host, "llvm.loop.disable_nonforced") {
            return Err(Refusal::DisabledByPragma);
        }
        // Inside a Windows exception handler, each new call would need to name the handler.
        let is_handler = |block: crate::llvm::Block| {
            block.instructions().any(|own| matches!(own.opcode(), Some(Opcode::CatchPad | Opcode::CleanupPad)))
        };
        let in_handler =
            self.host.function.triple().contains("msvc") && self.host.dominators(root.header()).any(is_handler);
        if in_handler {
            return Err(Refusal::InHandler);
        }
        if !self.explains && survey::has_obstacle(root, self.host) { Err(Refusal::Unexplained) } else { Ok(()) }
    }
}
