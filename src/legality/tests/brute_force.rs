//! Answers found by running a nest at concrete values.

use crate::model::LoopId;
use crate::model::sample::{Sample, Values};
use std::cmp::Ordering;
use std::ops::Range;

/// One access in one iteration.
pub struct Event {
    statement: usize,
    /// By loop, with zero for those that are not around it.
    counters: Vec<i128>,
    bytes: Range<i128>,
    write: bool,
}

impl Event {
    fn conflicts(&self, other: &Self) -> bool {
        (self.write || other.write) && self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end
    }
}

pub fn events(sample: &Sample, values: &Values) -> Vec<Event> {
    let (nest, mut events) = (&sample.nest, Vec::new());
    let counters: Vec<_> = (0..nest.loops.len()).map(|id| nest.symbols.counter(LoopId(id as u8))).collect();
    for group in nest.groups.iter().filter(|group| !group.statements.is_empty()) {
        for values in sample.iterations(&group.loops, values) {
            let all = group.statements.iter().enumerate();
            for (statement, own) in all.filter(|(_, own)| sample.satisfies(&own.predicate.tests, &values)) {
                let access = &own.accesses()[0];
                let start = values[&access.address.base] + sample.evaluate(&access.address.offset, &values);
                let counters = counters.iter().map(|counter| values.get(counter).copied().unwrap_or(0)).collect();
                let bytes = start..start + i128::from(access.bytes);
                events.push(Event { statement, counters, bytes, write: access.write });
            }
        }
    }
    events
}

/// Whether the two statements of a perfect nest conflict in some iterations that fit the directions.
pub fn meet(events: &[Event], directions: &[(LoopId, Ordering)]) -> bool {
    let (first, second): (Vec<_>, Vec<_>) = events.iter().partition(|event| event.statement == 0);
    let fits = |a: &Event, b: &Event| {
        directions.iter().all(|&(id, ordering)| a.counters[id.index()].cmp(&b.counters[id.index()]) == ordering)
    };
    first.iter().any(|a| second.iter().any(|b| a.conflicts(b) && fits(a, b)))
}
