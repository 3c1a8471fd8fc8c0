//! Turns the ranked recipes of a group into candidates for the checker.

use super::comparison::{Comparison, Goal, Subject, Worth};
use super::recipes::{Core, ScheduleBuilder, StorageOptions};
use super::search::Search;
use super::streams::{self, Stream};
use crate::model::{Check, LoopId, Nest, Refusal, ScalarId, Schedule};
use itertools::{Itertools, iproduct};

#[derive(Clone)]
pub struct Candidate {
    /// Tells it from the other candidates of its nest, in timings.
    pub name: String,
    /// Without its buffers, so that another group can be changed in it.
    draft: Schedule,
    /// The groups that it changes.
    groups: Vec<usize>,
    pub schedule: Schedule,
    pub goal: Goal,
    /// It has only its gain until [`Search::sized`] has been asked.
    pub worth: Worth,
    is_sized: bool,
    /// The guard's tests that run-time strides are those that it is made for.
    stride_tests: Vec<Check>,
    /// The loops by their likely strides, largest first, where run-time strides leave that open.
    pub strides: Vec<LoopId>,
    /// Whether it keeps a tile of results in registers, so that arithmetic bounds it, and whether it packs operands.
    pub is_arithmetic: bool,
    pub packs: bool,
    /// Whether its failure would tell why the loops cannot be swapped.
    pub is_plain: bool,
    /// Whether it is a single loop whose gain comes from registers alone.
    pub stays_scalar: bool,
    /// The loop that is innermost in it.
    pub innermost: Option<LoopId>,
}

impl Candidate {
    /// One that changes the whole nest at once, and needs nothing from the pool.
    pub(super) fn of(name: &str, schedule: Schedule, goal: Goal, worth: Worth) -> Self {
        Self {
            name: name.to_owned(),
            draft: schedule.clone(),
            groups: Vec::new(),
            schedule,
            goal,
            worth,
            is_sized: true,
            stride_tests: Vec::new(),
            strides: Vec::new(),
            is_arithmetic: false,
            packs: false,
            is_plain: false,
            stays_scalar: false,
            innermost: None,
        }
    }

    /// The guard's tests that it pays.
    pub fn tests(&self, nest: &Nest) -> Result<Vec<Check>, Refusal> {
        assert!(self.is_sized);
        let dense = super::ragged::tests(nest, &self.schedule).ok_or(Refusal::SkippedWork)?;
        Ok([&self.worth.tests[..], &self.stride_tests, &dense].concat())
    }
}

impl<'a> Search<'a> {
    /// Adds the sizes from which a candidate pays. That takes longer than all else, and most candidates are dropped.
    pub fn sized(&self, candidate: Candidate) -> Candidate {
        if candidate.is_sized {
            return candidate;
        }
        let worth =
            self.comparison(candidate.goal, &candidate.groups, None).and_then(|it| it.worth(&candidate.schedule));
        Candidate { worth: worth.expect("a candidate that pays"), is_sized: true, ..candidate }
    }

    fn builder(&self, group: usize) -> ScheduleBuilder<'_> {
        let (stack, strip) = (self.options.stack.into(), self.options.strip);
        ScheduleBuilder { nest: self.nest, group, stack, strip, no_room: &self.no_room }
    }

    fn subject(&self) -> Subject<'a> {
        Subject { nest: self.nest, target: self.target, options: self.options, sizes: self.sizes }
    }

    /// The last of the groups is the one that changes.
    fn comparison(&self, goal: Goal, groups: &[usize], base: Option<&Schedule>) -> Option<Comparison<'a>> {
        let (group, streams) = self.kernels.iter().find(|(group, _)| Some(group) == groups.last())?;
        let (builder, mut comparison) = (self.builder(*group), Comparison::new(self.subject(), goal, groups, base)?);
        let window = builder.result_loops().map(|results| streams::window(builder.loops(), results, streams));
        comparison.window = window.unwrap_or_default();
        Some(comparison)
    }

    /// What may become of one group, on top of what `base` has done to others.
    pub(super) fn candidates(
        &self,
        goal: Goal,
        kernel: usize,
        base: Option<Candidate>,
    ) -> impl Iterator<Item = Candidate> {
        let (nest, (group, streams)) = (self.nest, &self.kernels[kernel]);
        let (builder, written) = (self.builder(*group), Schedule::as_written(nest));
        let draft = base.as_ref().map_or(&written, |base| &base.draft).clone();
        let groups = base.iter().flat_map(|base| base.groups.clone()).chain([*group]).collect_vec();
        let is_untouched = draft
            .leaves()
            .iter()
            .filter(|placed| placed.leaf.group == *group)
            .exactly_one()
            .is_ok_and(|placed| placed.bands().all(|band| band.is_rolled()));
        // A recipe is ranked by what it adds, and then all that has changed must pay together.
        let whole = is_untouched.then(|| self.comparison(goal, &groups, None)).flatten();
        let added =
            whole.as_ref().and(base.as_ref()).and_then(|it| self.comparison(goal, &[*group], Some(&it.schedule)));
        let comparison = added.as_ref().or(whole.as_ref());
        let ranked = comparison.map_or(Vec::new(), |it| self.rank(&builder, it, goal, streams, &draft));
        let has_homes = (0..nest.scalars.len()).any(|at| Schedule::possible_home(nest, ScalarId(at)).is_some());
        // In place, the results of a filter would pass through the caches once for each tap.
        let is_long = !nest.windows.is_empty() || !nest.collapsed.is_empty();
        let storages =
            iproduct!([true, false], [!is_long, is_long]).filter(move |&(_, uses_homes)| has_homes || !uses_homes);
        let storages = storages.map(|(recomputes, uses_homes)| StorageOptions { recomputes, uses_homes });
        let mut tried = Vec::new();
        iproduct!(ranked, storages).filter_map(move |(recipe, storage)| {
            let (draft, schedule) =
                builder.build(&draft, &recipe, storage).filter(|(_, schedule)| !tried.contains(schedule))?;
            tried.push(schedule.clone());
            let (model, loops) = (self.subject().model(goal, &schedule), &nest.groups[*group].loops);
            let gain = whole.as_ref()?.usual_gain(&model)?;
            let schedule = match model.counts_flags() && !self.options.ignores_sizes() {
                true => schedule.masking_from(whole.as_ref()?.masks_from(&model, loops[loops.len() - 1])),
                false => schedule,
            };
            let own = goal.unit.map(|unit| unit.within(loops.iter().copied()));
            let unit = own.filter(|unit| !self.options.force && loops.contains(&unit.of_stores));
            let mut stride_tests = base.as_ref().map_or(Vec::new(), |base| base.stride_tests.clone());
            stride_tests.extend(unit.into_iter().flat_map(|unit| unit.tests(nest, streams, loops[loops.len() - 1])));
            let unit = own.map(|unit| unit.of_stores);
            let by_stride = recipe.order.iter().copied().filter(|&id| Some(id) != unit).chain(unit);
            let strides = by_stride.filter(|_| streams.iter().any(Stream::has_open_strides));
            let (packs, is_arithmetic) =
                (recipe.uses_pool(), matches!(recipe.core, Core::Product(_) | Core::Tile { across: Some(_), .. }));
            let is_plain = matches!(recipe.core, Core::Plain)
                && recipe.strips.is_empty()
                && recipe.hoisted.is_empty()
                && !recipe.embeds
                && recipe.split.is_none();
            let new = Candidate {
                name: recipe.name(loops),
                draft,
                groups: groups.clone(),
                schedule,
                goal,
                worth: Worth { gain, ..Worth::default() },
                is_sized: false,
                stride_tests,
                strides: strides.collect(),
                is_arithmetic,
                packs,
                is_plain,
                stays_scalar: false,
                innermost: recipe.order.last().copied(),
            };
            Some(match &base {
                None => new,
                Some(base) => Candidate {
                    strides: merged(&base.strides, &new.strides),
                    packs: base.packs || packs,
                    is_arithmetic: base.is_arithmetic || is_arithmetic,
                    is_plain: base.is_plain,
                    innermost: base.innermost,
                    ..new
                },
            })
        })
    }
}

/// Two orders of loops as one. A loop that only the second has stands before those that follow it there.
fn merged(first: &[LoopId], second: &[LoopId]) -> Vec<LoopId> {
    let mut all = first.to_vec();
    for (at, &id) in second.iter().enumerate().filter(|(_, id)| !first.contains(id)) {
        all.insert(all.iter().position(|it| second[at..].contains(it)).unwrap_or(all.len()), id);
    }
    all
}
