//! A loop's bounds are the projection of what the leaves below it ask.

use super::{Context, Level, Lowering};
use crate::model::{Band, Leaf, LoopSet, Poly, Tree, placed, unique};
use crate::solver::domain;
use itertools::Itertools;

/// The longest strip that is unrolled or put in a vector.
const MOST_WRITTEN_OUT: i128 = 64;

#[derive(Clone)]
pub struct Bounds {
    /// What must hold for any leaf to run at all.
    pub when: Vec<Poly>,
    pub first: Poly,
    pub last: Poly,
    /// What holds of the variable between the two.
    pub inside: Vec<Poly>,
}

impl<'v> Lowering<'v> {
    /// What a leaf asks of the enclosing loops, and of those below that are no strips.
    pub(super) fn asked(&self, leaf: &Leaf, context: &Context) -> Vec<Poly> {
        let (symbols, shape) = (&self.nest.symbols, self.shape(leaf));
        let in_strips = context.levels.iter().filter(|level| level.band.step > 1).flat_map(|Level { band, .. }| {
            let offset = shape.inverse.apply(symbols, &leaf.at[&band.var]) - symbols.counter(band.var);
            [-&offset + (band.step - 1), offset]
        });
        let in_part = context.part.into_iter().flat_map(|(var, [first, last])| {
            let value = shape.inverse.apply(symbols, &leaf.at[&var]);
            [&value - symbols.counter(first), -value + symbols.counter(last)]
        });
        let affine =
            shape.tests.iter().cloned().chain(in_strips).chain(in_part).map(|test| self.ground(&test, context));
        affine.chain(self.asked_by_tables(leaf, context)).collect()
    }

    /// The nearest enclosing strip over the same function as a loop.
    pub(super) fn strip_around<'c>(&self, band: &Band, context: &'c Context<'v>) -> Option<&'c Level<'v>> {
        let below = placed(&band.body);
        let is_alike =
            |level: &&Level| below.iter().all(|placed| placed.leaf.at[&level.band.var] == placed.leaf.at[&band.var]);
        context.levels.iter().rev().find(is_alike).filter(|level| level.band.step >= band.step)
    }

    /// The same, if it is short enough to be written out.
    pub(super) fn short_strip_around<'c>(&self, band: &Band, context: &'c Context<'v>) -> Option<&'c Level<'v>> {
        self.strip_around(band, context).filter(|level| level.band.step / band.step <= MOST_WRITTEN_OUT)
    }

    /// Whether what is known contradicts all that a loop holds. Such a loop has no bounds.
    pub(super) fn never_runs(&self, band: &Band, context: &Context) -> bool {
        placed(&band.body).iter().all(|placed| {
            let tests = [context.known.tests.clone(), self.asked(placed.leaf, context)].concat();
            domain::Constraints::of(&self.nest.symbols, &tests).prove_empty(self.budget)
        })
    }

    pub(super) fn bounds(&self, band: &Band, context: &Context) -> Option<Bounds> {
        self.bounds_for(&placed(&band.body).iter().map(|placed| placed.leaf).collect_vec(), band, context)
    }

    /// A part of a loop without the iterations that only leaves which never run in that part would need.
    pub(super) fn narrowed(&self, band: &Band, part: Bounds, body: &[Tree], context: &Context) -> Bounds {
        let (symbols, below) = (&self.nest.symbols, placed(body));
        let may_run = |leaf: &&Leaf| {
            let tests = [&context.known.tests[..], &part.inside, &self.asked(leaf, context)].concat();
            !domain::Constraints::of(symbols, &tests).prove_empty(self.budget)
        };
        let live = below.iter().map(|placed| placed.leaf).filter(may_run).collect_vec();
        let own = (1..below.len()).contains(&live.len()).then(|| self.bounds_for(&live, band, context)).flatten();
        let Some(own) = own else { return part };
        let (first, last) = (symbols.max(part.first, own.first), symbols.min(part.last, own.last));
        Bounds { when: own.when, first, last, inside: [part.inside, own.inside].concat() }
    }

    /// Bounds that keep within an enclosing strip. Those of leaves with different shifts need not.
    pub(super) fn clipped(&self, band: &Band, bounds: &Bounds, strip: &Level, context: &Context) -> Bounds {
        let (symbols, known) = (&self.nest.symbols, [&context.known.tests[..], &bounds.inside].concat());
        let (counter, start, end) =
            (symbols.counter(band.var), strip.value.clone(), &strip.value + (strip.band.step - 1));
        let holds = |test: Poly| domain::implies(symbols, &known, &test, self.budget);
        let Bounds { when, first, last, inside } = bounds.clone();
        let first = if holds(-&start + counter) { first } else { symbols.max(first, start) };
        let last = if holds(&end - counter) { last } else { symbols.min(last, end) };
        Bounds { when, first, last, inside }
    }

    /// The bounds if a loop held only these leaves.
    pub(super) fn bounds_for(&self, leaves: &[&Leaf], band: &Band, context: &Context) -> Option<Bounds> {
        let (symbols, bound) = (&self.nest.symbols, context.bound());
        let (counter, own) = (symbols.counter(band.var), LoopSet::of([band.var]));
        let shadow = |leaf: &Leaf| {
            let mut tests = self.asked(leaf, context);
            if band.step > 1 {
                let offset = self.shape(leaf).inverse.apply(symbols, &leaf.at[&band.var]) - counter;
                let offset = self.ground(&offset, context);
                tests.extend([-&offset, offset]);
            }
            domain::project(symbols, &tests, domain::counters(symbols, &tests).without(bound | own))
        };
        let shadows = unique(leaves.iter().map(|leaf| shadow(leaf)));
        let holds_in = |tests: &[Poly], test: &Poly| {
            domain::implies(symbols, &[tests, &context.known.tests].concat(), test, self.budget)
        };
        let common =
            unique(shadows.concat()).into_iter().filter(|test| shadows.iter().all(|tests| holds_in(tests, test)));
        let common = common.collect_vec();
        // If the loops further in are empty, the original may never have started this one, however long it is.
        let when = self.unknown(domain::project(symbols, &common, own), context);
        let known = [&context.known.tests[..], &when].concat();
        let range = |tests: &[Poly]| domain::range(symbols, tests, band.var, &known, self.budget);
        let inside = common.iter().filter(|test| domain::slope(test, counter) != 0).cloned().collect_vec();
        let (first, last) = range(&inside).or_else(|| {
            // Fused loops of unrelated lengths, each of which is sure to run.
            let runs =
                |tests: &Vec<Poly>| domain::project(symbols, tests, own).iter().all(|test| holds_in(&when, test));
            let ranges = shadows.iter().map(|tests| range(tests).filter(|_| runs(tests)));
            ranges.reduce(|a, b| a.zip(b).map(|(a, b)| (symbols.min(a.0, b.0), symbols.max(a.1, b.1))))?
        })?;
        (!first.is_lost() && !last.is_lost()).then_some(Bounds { when, first, last, inside })
    }
}
