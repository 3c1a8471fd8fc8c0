//! Answers found by running a nest at concrete values.

use crate::model::sample::{Sample, Values};
use crate::model::{Dim, LoopId, Nest, Schedule};
use itertools::Itertools;
use std::cmp::Ordering;
use std::ops::Range;

/// One access in one iteration.
pub struct Event {
    run: usize,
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
    for (run, own) in nest.groups.iter().enumerate().filter(|(_, run)| !run.statements.is_empty()) {
        for values in sample.iterations(&own.loops, values) {
            for (statement, access) in own.statements.iter().flat_map(|statement| statement.accesses()).enumerate() {
                let start = values[&access.address.base] + sample.evaluate(&access.address.offset, &values);
                let counters = counters.iter().map(|counter| values.get(counter).copied().unwrap_or(0)).collect();
                let bytes = start..start + i128::from(access.bytes);
                events.push(Event { run, statement, counters, bytes, write: access.write });
            }
        }
    }
    events
}

/// Whether the two statements of a perfect nest conflict in some iterations that fit the pattern.
pub fn meet(events: &[Event], pattern: &[(LoopId, Ordering)]) -> bool {
    let (first, second): (Vec<_>, Vec<_>) = events.iter().partition(|event| event.statement == 0);
    let fits = |a: &Event, b: &Event| {
        pattern.iter().all(|&(id, ordering)| a.counters[id.index()].cmp(&b.counters[id.index()]) == ordering)
    };
    first.iter().any(|a| second.iter().any(|b| a.conflicts(b) && fits(a, b)))
}

/// Whether a schedule makes two conflicting events change places.
pub fn reverses(nest: &Nest, events: &[Event], schedule: &Schedule) -> bool {
    let written = Schedule::as_written(nest);
    let in_order = events.iter().sorted_by_cached_key(|event| time(nest, &written, event));
    let timed: Vec<_> = in_order.map(|event| (event, time(nest, schedule, event))).collect();
    let overtakes = |(at, (a, first)): (usize, &(&Event, Vec<i128>))| {
        timed[at + 1..].iter().any(|(b, second)| a.conflicts(b) && second < first)
    };
    timed.iter().enumerate().any(overtakes)
}

/// When an event happens: for each loop around it, the first run in that loop and the iteration; then its own place.
fn time(nest: &Nest, schedule: &Schedule, event: &Event) -> Vec<i128> {
    let (order, mut time) = (&schedule.orders[event.run], Vec::new());
    for (depth, dim) in order.iter().enumerate() {
        let earlier = (0..=event.run).rev().filter(|&run| !nest.groups[run].statements.is_empty());
        let first = earlier.take_while(|&run| schedule.orders[run].starts_with(&order[..=depth])).last().unwrap();
        let iteration = match dim {
            Dim::Counter(id) => event.counters[id.index()],
            Dim::Strip(id) => event.counters[id.index()].div_euclid(schedule.strips[id]),
        };
        time.extend([first as i128, iteration]);
    }
    time.extend([event.run as i128, event.statement as i128]);
    time
}
