//! Plans the copies of one nest: reads it or a draft of it, and takes the best schedules that the checker accepts.

use crate::extract::{self, Draft};
use crate::legality::{Checker, Legal, Verified};
use crate::llvm::{Host, Loop};
use crate::model::{
    Band, Check, Limit, LoopId, Mode, Nest, Placed, Poly, Reason, Refusal, Schedule, Statement, pseudocode,
};
use crate::options::Options;
use crate::profitability::{Candidate, Search, Sizes, Subject, Target, sweeps, widening, worst_access};
use crate::read::{self, Constants, Origin, Reading, survey};
use crate::schedule::Summary;
use crate::solver::domain::Budget;
use crate::transform::{Plan, Version, pool};
use crate::{lower, machine, measuring, memo, retargeting};
use itertools::Itertools;
use std::cell::{Cell, LazyCell};

/// Of the loops that an invariant branch or switch chooses between, so many get copies.
pub const MOST_VERSIONS: usize = 4;

/// A loop of the user's function with the copies that it is to get.
pub struct Change {
    pub root: Loop,
    pub versions: Vec<Version>,
    /// Where the versions were read, unless that is the loop itself.
    pub draft: Option<Draft>,
}

impl Change {
    /// Whether it is a single loop that keeps its order, and only gets more of its work into vectors.
    pub fn only_widens(&self) -> bool {
        self.versions[0].plans[0].only_widens
    }

    /// What the model expects of the first copy.
    pub fn gain(&self) -> f64 {
        self.versions[0].plans[0].worth.gain
    }

    /// Fails unless each copy gets back from the draft to the user's code.
    pub fn of_draft(root: Loop, draft: Draft, plan: impl FnOnce(Loop, &Host) -> Option<Vec<Version>>) -> Option<Self> {
        survey::check_limits(draft.root()).ok()?;
        let mut versions = plan(draft.root(), draft.host())?;
        if let Some(trips) = draft.least_trips {
            // The remark speaks of the user's loop.
            for Plan { worth, .. } in versions.iter_mut().flat_map(|version| &mut version.plans) {
                worth.least = vec![(vec![LoopId(0)], trips.into())];
                worth.usual_least = worth.least.clone();
            }
        }
        versions.iter().all(|version| draft.leads_back(version.origin.counted_exits[0].1)).then_some(())?;
        Some(Self { root, versions, draft: Some(draft) })
    }
}

/// Why a loop stays, with what was read of it.
pub type Stay = (Refusal, Option<Box<Reading>>);

/// `explains` says whether a remark will tell why the loop stays.
pub fn plan(root: Loop, host: &Host, options: &Options, explains: bool) -> Result<Change, Stay> {
    let mut drafts = options.drafts.then(|| extract::drafts(root, host)).into_iter().flatten();
    let of_draft = |draft: Draft| {
        let options = Options { stack: options.stack.checked_sub(draft.stack_bytes)?, ..options.clone() };
        match draft.is_for_joining {
            true => Change::of_draft(root, draft, |own, host| joined(own, host, &options)),
            false => Change::of_draft(root, draft, |own, host| versions(own, host, &options, false).ok()),
        }
    };
    // The size test cannot see how long ragged rows are, so short ones would be inspected in vain.
    let is_worth_it = |Version { nest, .. }: &Version| nest.tables.is_empty() || worst_access(nest).is_some();
    let inspected = || {
        let draft = options.drafts.then(|| extract::behind_inspector(root, host))??;
        of_draft(draft).filter(|it| options.force || it.versions.iter().all(is_worth_it))
    };
    if let Some(change) = drafts.find_map(of_draft) {
        return Ok(change);
    } else if root.children().is_empty() {
        return inspected().ok_or((Refusal::Unexplained, None));
    }
    let (refusal, reading) =
        match (explains || !survey::has_obstacle(root, host)).then(|| versions(root, host, options, explains)) {
            Some(Ok(versions)) => {
                let plain = Change { root, versions, draft: None };
                let better = plain.versions[0].nest.has_irregular_rows().then(inspected).flatten();
                return Ok(better.filter(|it| it.gain() > plain.gain()).unwrap_or(plain));
            }
            Some(Err((refusal, reading))) => (refusal, Some(reading)),
            None => (Refusal::Unexplained, None),
        };
    let ahead = || retargeting::with_rest_cloned(extract::ahead_of_regions(root, host)?, root, host, options);
    let of_part = || {
        extract::of_interior(root, host).and_then(of_draft).or_else(inspected).or_else(|| ahead().and_then(of_draft))
    };
    options.drafts.then(of_part).flatten().ok_or((refusal, reading))
}

/// The copy for the inner pixels of a nest with a loop over channels, and that loop.
pub fn for_channels(nest: &Nest, origin: &Origin, host: &Host, options: &Options) -> Option<(Change, LoopId)> {
    // Without a loop around them, the two are more likely the rows and the columns of a plane.
    let is_wanted = options.drafts && options.widen && nest.depth() > 3;
    let [pixels, channels] = is_wanted.then(|| read::collapsible_interior(nest))?.filter(|it| it[0] != LoopId(0))?;
    let root = origin.loops[pixels.index()];
    let draft = extract::of_inner_pixels(root, host)?;
    Some((Change::of_draft(root, draft, |own, host| joined(own, host, options))?, channels))
}

/// The copies of a nest, if two of its loops are joined in them.
fn joined(root: Loop, host: &Host, options: &Options) -> Option<Vec<Version>> {
    read::with_channel_scalars(root, host, 0)
        .unwrap_or_else(|| read::up_to_obstacle(root, host, 0))
        .may_collapse()
        .then_some(())?;
    versions(root, host, options, false).ok().filter(|it| !it[0].nest.collapsed.is_empty())
}

/// Reads a nest, once for each of the loops that an invariant branch chooses between, and plans its copies.
fn versions(
    root: Loop,
    host: &Host,
    options: &Options,
    explains: bool,
) -> Result<Vec<Version>, (Refusal, Box<Reading>)> {
    let read = if explains { read::nest } else { read::up_to_obstacle };
    let planned = |reading: &Reading| {
        reading.obstacle.map_or_else(|| plans(&reading.nest, &reading.origin, host, options, None), Err)
    };
    let depth = |reading: &Reading| reading.obstacle.map_or(reading.nest.depth(), |_| 0);
    let (mut versions, mut refused) = (Vec::<Version>::new(), None::<(Refusal, Box<Reading>)>);
    for version in 0..MOST_VERSIONS {
        let reading = read(root, host, version);
        let flat =
            (reading.may_collapse() && options.widen).then(|| read::up_to_obstacle(root, host, version).collapsed());
        let with_scalars = || read::with_channel_scalars(root, host, version)?.collapsed();
        let flat = flat.flatten().or_else(|| options.widen.then(with_scalars)?);
        if let Some(flat) = flat.and_then(|flat| collapsed(flat, host, options)) {
            versions.push(flat);
            if reading.has_versions { continue } else { break }
        }
        let unit = reading.window_steps.filter(|_| !options.small_code);
        let unit = unit.map(|steps| read::with_constants(root, host, version, steps));
        versions
            .extend(unit.and_then(|it| Some(Version { plans: planned(&it).ok()?, nest: it.nest, origin: it.origin })));
        let for_tiles = |reading: Reading| {
            let mut plans = planned(&reading).ok()?;
            plans.retain(|plan| !reading.is_for_tiles || plan.summary.has("vectorize"));
            (!plans.is_empty()).then_some((plans, reading))
        };
        let dense = reading.skips_zeros().then(|| read::in_general_form(root, host, version)?.without_zeros());
        let dense = dense.flatten().and_then(for_tiles);
        versions.extend(dense.map(|(plans, it)| Version { plans, nest: it.nest, origin: it.origin }));
        let general = reading.has_general_form.then(|| read::in_general_form(root, host, version));
        let general = general.flatten().and_then(for_tiles);
        let (outcome, reading) = match general {
            Some((plans, general)) => (Ok(plans), general),
            None => (planned(&reading), reading),
        };
        let more = reading.has_versions && !options.small_code;
        match outcome {
            Ok(plans) => versions.push(Version { nest: reading.nest, origin: reading.origin, plans }),
            Err(refusal) => {
                let again = match reading.obstacle {
                    None if !reading.nest.tables.is_empty() => read::without_tables(root, host, version),
                    None if read::may_speculate(&reading) => read::past_panics(root, host, version),
                    None if refusal != Refusal::NotProfitable => read::with_restored_loads(root, host, version),
                    Some(Refusal::UnsafeLoad(_)) => read::with_loads_as_data(root, host, version),
                    _ => None,
                };
                versions.extend(again.and_then(|again| {
                    Some(Version { plans: planned(&again).ok()?, nest: again.nest, origin: again.origin })
                }));
                if refused.as_ref().is_none_or(|(_, other)| depth(&reading) > depth(other)) {
                    refused = Some((refusal, Box::new(reading)));
                }
            }
        }
        if !more {
            break;
        }
    }
    // The first speaks for all.
    versions.sort_by_key(|version| version.plans[0].only_widens);
    // A copy for the case that the innermost loop is empty would cost the nests inside theirs.
    refused.filter(|(_, reading)| versions.iter().all(|it| it.nest.depth() < depth(reading))).map_or(Ok(versions), Err)
}

/// The copies of a nest in which loops have been joined.
fn collapsed(Reading { nest, origin, .. }: Reading, host: &Host, options: &Options) -> Option<Version> {
    let plans = match nest.groups.iter().all(|group| group.loops.len() <= 1) {
        true => vec![in_lanes(&nest, &origin, host, options)?],
        false => plans(&nest, &origin, host, options, None)
            .ok()
            .or_else(|| Some(vec![nest.has_channels.then(|| in_lanes(&nest, &origin, host, options))??]))?,
    };
    Some(Version { nest, origin, plans })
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
    let target = machine::target(host, nest, origin, options.dispatch);
    memo::plans(nest, &target, options, only, || new_plans(nest, origin, host, options, only, target.clone()))
}

/// Only the options `print` and `measure` may look at `origin` and `host`.
fn new_plans(
    nest: &Nest,
    origin: &Origin,
    host: &Host,
    options: &Options,
    only: Option<&[usize]>,
    target: Target,
) -> Result<Vec<Plan>, Refusal> {
    let budget = Budget::default();
    let checker = LazyCell::new(|| Checker::new(nest, &budget));
    let (is_hopeless, planner) = (Cell::new(false), Planner { origin, options, target: &target, budget: &budget });
    let legal = |candidate: &Candidate| {
        let legal = checker.as_ref().map_err(|refusal| *refusal);
        let legal = legal.and_then(|checker| checker.check_without_guard(&candidate.schedule, &candidate.strides));
        let legal = legal.and_then(|legal| legal.clone().guarded(&[]).map(|_| legal));
        // These refusals are about the guard that every schedule needs.
        is_hopeless.set(checker.is_err() || matches!(legal, Err(Refusal::UnsafeLoad(_))));
        legal.and_then(|it| if candidate.keeps_tiles(it.schedule()) { Ok(it) } else { Err(Refusal::NotProfitable) })
    };
    let check = |candidate: &Candidate| legal(candidate)?.guarded(&candidate.tests(nest)?);
    let accept = |candidate: &Candidate| planner.plan(candidate, &check(candidate)?);
    let sizes = Sizes::of(nest, &budget);
    let subject = Subject { nest, target: &target, options, sizes: &sizes };
    if let Some(requests) = &options.measure {
        let all = |is_wanted: &dyn Fn(&Candidate) -> bool| {
            let check = |it: &Candidate| is_wanted(it) && check(it).is_ok();
            let searched = Search::new(subject).map(|search| search.all(&check)).unwrap_or_default();
            searched.into_iter().chain(sweeps::candidates(subject).into_iter().filter(check)).collect()
        };
        let requested = measuring::requested(requests, host, origin, subject, all).ok_or(Refusal::NotProfitable)?;
        return Ok(vec![accept(&requested)?.0]);
    }
    let fused = || {
        let candidates = only.is_none().then(|| sweeps::candidates(subject));
        Some(vec![candidates?.iter().find_map(|candidate| accept(candidate).ok())?])
    };
    let searched = || {
        let search = Search::new(subject)?.only(only)?;
        // An exit that depends on data mostly rules out every schedule, and that is quicker to find than they are.
        let has_data_exit = nest.assumptions.iter().any(|assumption| nest.symbols.has_data(&assumption.condition));
        if only.is_none()
            && has_data_exit
            && !search.is_tiled()
            && let Err(refusal @ Refusal::Exit(_)) = *checker
        {
            return Err(refusal);
        }
        // Size tests and lowering take longest and seldom fail, so at first only the candidates that stay get them.
        let is_exhausted = || budget.is_spent() || is_hopeless.get();
        let finish = |(it, legal): (Candidate, Legal)| planner.plan(&it, &legal.guarded(&it.tests(nest)?)?);
        let again = |_| {
            let at_once = |it: &Candidate| legal(it).and_then(|legal| finish((search.sized(it.clone()), legal)));
            Ok(search.run(&at_once, &is_exhausted)?.into_iter().map(|(_, plan)| plan).collect())
        };
        let finished = |chosen: Vec<_>| chosen.into_iter().map(finish).collect::<Result<_, _>>().or_else(again);
        search.run(&legal, &is_exhausted).and_then(finished).map_err(|refusal| {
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

/// The copy of a single loop that puts more of it into vector lanes. In a draft, the loop may have become two.
pub fn widened(root: Loop, host: &Host, options: &Options) -> Option<Version> {
    let reading = Some(read::up_to_obstacle(root, host, 0)).filter(|reading| reading.obstacle.is_none())?;
    let Reading { nest, origin, .. } =
        if read::may_speculate(&reading) { read::past_panics(root, host, 0)? } else { reading };
    let plan = in_lanes(&nest, &origin, host, options)?;
    Some(Version { nest, origin, plans: vec![plan] })
}

/// The copy of a nest as it is written, for where some invariants are a constant. Its guard has made all loads of sizes.
pub fn with_constants(root: Loop, host: &Host, version: usize, constants: Constants) -> Option<Version> {
    let Reading { nest, origin, obstacle, .. } = read::with_constants(root, host, version, constants);
    let (budget, target) =
        (Budget::default(), obstacle.is_none().then(|| machine::target(host, &nest, &origin, false))?);
    let at_most = |&var| Check::at_least(-Poly::from(var), (-constants.number).into(), Reason::Size);
    let (tests, schedule) =
        (origin.constants.iter().map(at_most).collect_vec(), Schedule::as_written(&nest).buffer(&nest).ok()?);
    let verified = Checker::new(&nest, &budget).ok()?.check(&schedule, &tests, &[]).ok()?;
    let program = lower::plain_program(&verified, &budget).filter(|it| !budget.is_spent() && !it.does_skipped_work)?;
    let (summary, vector_bytes) = (Summary::of(&nest, &schedule), target.vectors.bytes);
    let (wider, uses_pool, only_widens, stays_scalar, worth) = Default::default();
    let plan = Plan { program, wider, vector_bytes, uses_pool, only_widens, stays_scalar, summary, worth };
    Some(Version { nest, origin, plans: vec![plan] })
}

fn in_lanes(nest: &Nest, origin: &Origin, host: &Host, options: &Options) -> Option<Plan> {
    let (budget, target) = (Budget::default(), machine::target(host, nest, origin, options.dispatch));
    let checker = LazyCell::new(|| Checker::new(nest, &budget).map(Checker::asking_for_lanes));
    let plan = |candidate: Candidate| {
        let verified = checker.as_ref().ok()?.check(&candidate.schedule, &candidate.tests(nest).ok()?, &[]).ok()?;
        // LLVM's vectorizer cannot make tests of overlap for the addresses of a copy.
        let is_ready = |band: &Band| band.independent || band.step > 1 || band.mode == Mode::Scalar;
        let is_innermost = |placed: &&Placed| nest.is_leaf(&nest.groups[placed.leaf.group]);
        let leaves = verified.schedule().leaves();
        let mut innermost = leaves.iter().filter(is_innermost).filter_map(|it| it.bands().next_back());
        let gains =
            if candidate.stays_scalar { verified.schedule().holds_stores(nest) } else { innermost.all(is_ready) };
        gains.then_some(())?;
        // To test each entry of a table takes as long as the loop itself.
        verified.guard().checks().all(|check| check.scan.is_none()).then_some(())?;
        Planner { origin, options, target: &target, budget: &budget }.plan(&candidate, &verified).ok()
    };
    let sizes = Sizes::of(nest, &budget);
    let subject = Subject { nest, target: &target, options, sizes: &sizes };
    let mut candidates = widening::candidates(subject).into_iter();
    let (plan, text) = match &options.measure {
        Some(requests) => {
            plan(measuring::requested(requests, host, origin, subject, |it| candidates.filter(it).collect())?)?
        }
        None => candidates.find_map(plan)?,
    };
    text.inspect(|text| eprint!("{text}"));
    Some(Plan { only_widens: true, ..plan })
}

struct Planner<'a> {
    origin: &'a Origin,
    options: &'a Options,
    target: &'a Target,
    budget: &'a Budget,
}

impl Planner<'_> {
    /// Lowers a schedule that the checker has accepted. The text is that of the option `print`.
    fn plan(&self, candidate: &Candidate, verified: &Verified) -> Result<(Plan, Option<String>), Refusal> {
        let (Self { origin, options, target, budget }, nest) = (self, verified.nest());
        let program = lower::program(verified, budget).filter(|_| !budget.is_spent()).ok_or(Refusal::NeverPasses)?;
        let uses_pool = candidate.packs;
        if program.does_skipped_work {
            return Err(Refusal::SkippedWork);
        } else if program.scratch_bytes > if uses_pool { pool::BLOCK_BYTES } else { options.stack } {
            return Err(nest.scalars.first().map_or(Refusal::NotProfitable, |scalar| Refusal::NoRoom(scalar.like)));
        } else if options.small_code && !program.guard.steps.is_empty() {
            return Err(Refusal::NeedsGuard);
        }
        let vector_bytes = candidate.goal.wider.unwrap_or(target.vectors).bytes;
        let text =
            options.print.then(|| pseudocode::stages(nest, verified.schedule(), &program, &|id| origin.describe(id)));
        let (summary, worth) = (Summary::of(nest, verified.schedule()), candidate.worth.clone());
        let (wider, only_widens, stays_scalar) = (candidate.goal.wider, false, candidate.stays_scalar);
        Ok((Plan { program, wider, vector_bytes, uses_pool, only_widens, stays_scalar, summary, worth }, text))
    }
}
