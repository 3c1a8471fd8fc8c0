//! A loop that takes its bound from a table may move outside the loop over that table. It then runs to the longest row
//! for each of them, so the guard tests that the rows are not much shorter on average.

use crate::model::{Check, LoopId, Nest, Placed, Poly, Reason, Schedule, Statistic, unique};

/// The longest row may be so many times as long as the mean.
const MOST_PADDING: i128 = 3;

/// Fails if no test can tell.
pub fn tests(nest: &Nest, schedule: &Schedule) -> Option<Vec<Check>> {
    let (symbols, mut forms) = (&nest.symbols, Vec::new());
    for placed in schedule.leaves().iter().filter(|_| !nest.tables.is_empty()) {
        let loops = &nest.groups[placed.leaf.group].loops;
        for &id in loops {
            let is_inside = |rows: LoopId| is_inside(nest, placed, id, rows);
            let is_padded = |test: &Poly| !symbols.entries(test).all(|it| is_inside(nest.loop_of_entry(it)));
            for test in nest.at(id).predicate.tests.iter().filter(|test| is_padded(test)) {
                forms.push(surplus(nest, test)?);
            }
        }
    }
    Some(unique(forms).into_iter().map(|form| Check::at_least(form, 0, Reason::Size)).collect())
}

/// Whether a leaf steps through one loop only where it has settled the counter of another.
fn is_inside(nest: &Nest, placed: &Placed, id: LoopId, rows: LoopId) -> bool {
    let steps = |var, id| nest.symbols.loops(&placed.leaf.at[&var]).contains(id);
    let mut outside = placed.bands().take_while(|band| !steps(band.var, id));
    outside.any(|band| band.step == 1 && steps(band.var, rows))
}

/// A form that is not negative if the iterations which pass a test are a fair share of those which may.
fn surplus(nest: &Nest, test: &Poly) -> Option<Poly> {
    let symbols = &nest.symbols;
    let rows = nest.loop_of_entry(symbols.entries(test).next()?);
    let inner = symbols.loops(test).iter().filter(|&id| id != rows);
    let length = nest.at_first(test, crate::model::LoopSet::of(inner)) + 1;
    let (entries, rest) = length.partition(|monomial, _| monomial.vars().iter().any(|&var| symbols.is_entry(var)));
    let is_even = symbols.entries(&length).all(|entry| nest.loop_of_entry(entry) == rows);
    let count = &nest.at(rows).last - &nest.at(rows).first + 1;
    let total = entries.replace(|entry| Some(symbols.statistic(entry, Statistic::Total).into())) + &rest * &count;
    (is_even && symbols.loops(&rest).is_empty()).then(|| total * MOST_PADDING - symbols.relaxed(&length) * count)
}
