//! The pass: picks the nests of a function, plans each, and then builds them all.
//!
//! All reading comes before any change, so LLVM's analyses are computed twice for a function, not once a nest.

use crate::legality::Checker;
use crate::llvm::{Builder, Host, Loop};
use crate::model::{Limit, Nest, Refusal, Statement, pseudocode};
use crate::nests::{Outcome, Picker, is_nest};
use crate::options::Options;
use crate::profitability::{Candidate, Search, sweeps};
use crate::read::Origin;
use crate::schedule::Summary;
use crate::solver::domain::Budget;
use crate::transform::{self, Plan, Version, rows};
use crate::{lower, machine, prepare, print, profile, read, remarks, skip, verdicts};
use std::cell::{Cell, LazyCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The most that a copy takes from the heap, with the bytes that align it.
const HEAP_BYTES: u64 = (1 << 20) - 64;

/// Processors whose stack cannot grow at run time, and whose memory the cost model does not describe.
const UNFIT_TARGETS: [&str; 6] = ["amdgcn", "nvptx", "spir", "bpf", "avr", "msp430"];

pub struct Pass {
    options: Options,
    prints: bool,
    /// The nests changed so far in this module.
    changed: usize,
    rows_test: rows::Test,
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
        let normalised = normalise(host, self.prints || self.options.profile);
        if self.prints {
            eprint!("{}", print::function(host));
            return normalised;
        }
        if host.remarks_wanted() {
            remarks::odd_cycles(host);
        }
        // The guard and the copy freeze what may be poison, and the sanitizer takes a frozen value to be initialised.
        if function.has_attribute("sanitize_memory") {
            let nests = host.top_loops().into_iter().filter(|&root| is_nest(root));
            nests.for_each(|root| remarks::missed(host, root, Refusal::DisabledBySanitizer));
            return normalised;
        }
        let small_code = function.has_attribute("optsize") || function.has_attribute("minsize");
        let options = Options {
            small_code,
            tile: self.options.tile && !small_code,
            jam: self.options.jam && !small_code,
            // Only the module pass at the end of LLVM's own pipelines can give a copy other instructions.
            dispatch: self.options.dispatch && self.rows_test.is_shared && !small_code,
            ..self.options.clone()
        };
        let quiet = Options { print: false, one_copy: true, ..options.clone() };
        let judge = |host: &Host, root| {
            let changed = |outcome| match outcome {
                Outcome::Change(versions) => Some(versions[0].origin.loops[0]),
                Outcome::Stay(..) | Outcome::Rest(_) => None,
            };
            outcomes(host, root, &quiet, false).into_iter().filter_map(changed).collect()
        };
        let has_handlers = function.blocks().any(read::survey::is_handler);
        let may_prepare = !small_code && !has_handlers && options.limit.is_none_or(|limit| self.changed < limit);
        let mut normalised = (may_prepare && prepare::function(host, &judge)) | normalised;
        if may_prepare && options.tile && !options.dry_run {
            let most = options.limit.map_or(usize::MAX, |limit| limit - self.changed);
            let deferred = prepare::defer_walks(host, &options, &judge, most);
            (self.changed, normalised) = (self.changed + deferred, normalised || deferred > 0);
        }
        let nests = host.top_loops().into_iter().filter(|&root| is_nest(root));
        let outcomes = nests.flat_map(|root| outcomes(host, root, &options, host.remarks_wanted()));
        let outcomes: Vec<_> = outcomes.map(|outcome| self.within_limit(outcome)).collect();
        verdicts::explain(host, &outcomes, &options);
        remarks::collapsed_nests(host, options.profile);
        let mut changes: Vec<_> = outcomes.into_iter().filter_map(Outcome::into_change).collect();
        if options.dry_run || changes.is_empty() {
            changes.drain(..).for_each(|versions| remarks::passed(host, &versions));
            if !options.profile {
                return normalised;
            }
        }
        apply(host, &changes, self.rows_test, &options);
        true
    }

    fn within_limit(&mut self, outcome: Outcome) -> Outcome {
        if outcome.is_change() && self.options.limit.is_some_and(|limit| self.changed >= limit) {
            return Outcome::Stay(outcome.root(), Refusal::DisabledByLimit, None);
        }
        self.changed += usize::from(outcome.is_change());
        outcome
    }
}

/// What becomes of the nests under `root`, but for those that the options skip.
fn outcomes(host: &Host, root: Loop, options: &Options, explains: bool) -> Vec<Outcome> {
    let picker = Picker { host, options, explains, plan: &|root| shielded(|| plan(root, host, options, explains)) };
    skip::remaining(root, host, options).into_iter().flat_map(|root| picker.outcomes(root)).collect()
}

/// Stops a panic. The hook has asked for a bug report by then.
pub fn shielded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Gives nests, or all loops, one preheader, one latch, dedicated exits and LCSSA form.
fn normalise(host: &Host, all: bool) -> bool {
    let roots = || host.top_loops().into_iter().filter(|&root| all || is_nest(root));
    let simplified = roots().fold(false, |changed, root| host.simplify(root) | changed);
    roots().fold(simplified, |changed, root| host.form_lcssa(root) | changed)
}

fn apply(host: &Host, changes: &[Vec<Version>], rows_test: rows::Test, options: &Options) {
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
    built.iter().for_each(|(_, versions)| _ = shielded(|| remarks::passed(host, versions)));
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

/// Reads a nest, once for each of two loops that an invariant branch chooses between, and plans its copies.
fn plan(root: Loop, host: &Host, options: &Options, explains: bool) -> Outcome {
    let read = if explains { read::nest } else { read::up_to_obstacle };
    let planned = |reading: &read::Reading| {
        reading.obstacle.map_or_else(|| plans(&reading.nest, &reading.origin, host, options, None), Err)
    };
    let (mut versions, mut refused) = (Vec::new(), None);
    for version in 0..2 {
        let reading = read(root, host, version);
        let general = reading.has_general_form.then(|| read::in_general_form(root, host, version)).flatten();
        let general = general.and_then(|general| {
            let mut plans = planned(&general).ok()?;
            plans.retain(|plan| !general.is_for_tiles || plan.summary.has("vectorize"));
            (!plans.is_empty()).then_some((plans, general))
        });
        let (outcome, reading) = match general {
            Some((plans, general)) => (Ok(plans), general),
            None => (planned(&reading), reading),
        };
        let more = reading.has_versions && !options.small_code;
        match outcome {
            Ok(plans) => versions.push(Version { nest: reading.nest, origin: reading.origin, plans }),
            Err(refusal) => {
                let is_tied = reading.obstacle.is_none() && refusal != Refusal::NotProfitable;
                let again = is_tied.then(|| read::with_restored_loads(root, host, version)).flatten();
                versions.extend(again.and_then(|again| {
                    Some(Version { plans: planned(&again).ok()?, nest: again.nest, origin: again.origin })
                }));
                refused = refused.or(Some(Outcome::Stay(root, refusal, Some(Box::new(reading)))));
            }
        }
        if !more {
            break;
        }
    }
    refused.filter(|_| versions.is_empty()).unwrap_or(Outcome::Change(versions))
}

/// The copies of a nest, in the order in which their guards are tried. Each is the first candidate to be accepted.
/// With `only`, no other groups of statements are changed.
pub fn plans(
    nest: &Nest,
    origin: &Origin,
    host: &Host,
    options: &Options,
    only: Option<&[usize]>,
) -> Result<Vec<Plan>, Refusal> {
    let (budget, target) = (Budget::default(), machine::target(host, nest, origin, options.dispatch));
    let checker = LazyCell::new(|| Checker::new(nest, &budget));
    let is_hopeless = Cell::new(false);
    let accept = |candidate: &Candidate| {
        let verified = checker
            .as_ref()
            .map_err(|refusal| *refusal)
            .and_then(|checker| checker.check(&candidate.schedule, &candidate.tests, &candidate.strides));
        // These refusals are about the guard that every schedule needs.
        is_hopeless.set(checker.is_err() || matches!(verified, Err(Refusal::UnsafeLoad(_))));
        let verified = verified?;
        let program = lower::program(&verified, &budget).filter(|_| !budget.is_spent()).ok_or(Refusal::NeverPasses)?;
        let uses_heap = candidate.packs;
        if program.scratch_bytes > if uses_heap { HEAP_BYTES } else { options.stack } {
            return Err(nest.scalars.first().map_or(Refusal::NotProfitable, |scalar| Refusal::NoRoom(scalar.like)));
        } else if options.small_code && !program.guard.steps.is_empty() {
            return Err(Refusal::NeedsGuard);
        }
        let moves_out =
            options.dispatch && transform::dispatch::is_possible(host.function) || candidate.wider.is_some();
        let vector_bytes = candidate.wider.unwrap_or(target.vectors).bytes;
        let text =
            options.print.then(|| pseudocode::stages(nest, verified.schedule(), &program, &|id| origin.describe(id)));
        let (summary, least) = (Summary::of(nest, verified.schedule()), candidate.least.clone());
        Ok((
            Plan {
                program,
                wider: candidate.wider,
                vector_bytes,
                moves_out,
                uses_heap,
                summary,
                gain: candidate.gain,
                least,
            },
            text,
        ))
    };
    let fused = || {
        let candidates = only.is_none().then(|| sweeps::candidates(nest, options, &budget));
        Some(vec![candidates?.iter().find_map(|candidate| accept(candidate).ok())?])
    };
    let searched = || {
        let search = Search::new(nest, &target, options, &budget)?.only(only)?;
        // An exit that depends on data mostly rules out every schedule, and that is quicker to find than they are.
        let has_data_exit = nest.assumptions.iter().any(|assumption| nest.symbols.has_data(&assumption.condition));
        if only.is_none()
            && has_data_exit
            && !search.is_tiled()
            && let Err(refusal @ Refusal::Exit(_)) = *checker
        {
            return Err(refusal);
        }
        search.run(&accept, &|| budget.is_spent() || is_hopeless.get()).map_err(|refusal| {
            // A search stores nothing, so it has no candidates. What holds it back is its exit.
            let is_search = refusal == Refusal::NotProfitable && !nest.statements().any(Statement::is_store);
            is_search.then(|| checker.as_ref().err().copied()).flatten().unwrap_or(refusal)
        })
    };
    // Sweeps are fused where no loop has a better place, and first with every other seed.
    let accepted = match options.seed.filter(|seed| seed % 2 == 0).and_then(|_| fused()) {
        Some(fused) => Ok(fused),
        None => searched().or_else(|refusal| fused().ok_or(refusal)),
    };
    let accepted =
        accepted.map_err(|refusal| if budget.is_spent() { Refusal::Beyond(Limit::Work) } else { refusal })?;
    accepted.iter().flat_map(|(_, text)| text).for_each(|text| eprint!("{text}"));
    Ok(accepted.into_iter().map(|(plan, _)| plan).collect())
}
