//! Shows that each iteration of a loop writes every element of an array before it reads it.

use super::arrays::Array;
use super::chunk;
use super::proof::{self, MODEST_FACTOR, Premises, Proof, Span};
use crate::llvm::{Host, Loop, Value};
use crate::model::{Access, Assumption, LoopId, Nest, Poly, Reason, Statement, Symbol, Var};
use crate::read::Reading;
use crate::solver::domain::{self, Budget, Constraints};
use itertools::Itertools;

/// The writes that are tried together. The work grows as a power of it.
const MOST_WRITES: usize = 4;
const ROOT: LoopId = LoopId(0);

pub struct Coverage {
    pub span: Span,
    /// What else the nest touches, if it was asked for.
    pub others: Vec<Span>,
    /// Whether every iteration writes the same elements.
    pub is_uniform: bool,
    pub premises: Premises,
}

struct Use<'a> {
    statement: &'a Statement,
    loops: &'a [LoopId],
    access: &'a Access,
    /// In elements.
    index: Poly,
}

/// With `in_full`, the premises also rule out all side exits, and the spans of the other operands are worked out.
pub fn of_array(array: &Array, reading: &Reading, host: &Host, in_full: bool) -> Option<Coverage> {
    let (nest, origin, natural) = (&reading.nest, &reading.origin, reading.origin.loops[0]);
    let accesses = || nest.statements().flat_map(Statement::accesses);
    // An exit from an inner loop that stayed in this one would skip writes that the model has.
    let breaks_out = |inner: &Loop| inner.exits().into_iter().filter(|&(_, to)| natural.contains(to)).count() > 1;
    let is_exact = reading.obstacle.is_none()
        && origin.counted_exits[0].0 == chunk::countdown(natural, host)?.exiting
        && !natural.tree().iter().any(breaks_out);
    let of_array = |&source: &Value| accesses().find(|access| origin.value(access.source) == source);
    let modelled: Vec<_> = array.accesses.iter().chain(&array.clearing).map(of_array).collect::<Option<_>>()?;
    let base = modelled[0].address.base;
    let is_base = matches!(*nest.symbols.get(base),
        Symbol::Parameter { value, .. } | Symbol::Data { value, .. } if origin.value(value) == array.base);
    let is_whole = accesses().filter(|access| access.address.base == base).count() == modelled.len()
        && modelled.iter().all(|access| access.address.base == base);
    let coverage =
        (is_exact && is_base && is_whole).then(|| prove(nest, base, in_full, array.clearing.is_some()))??;
    let is_known = |span: &Span| proof::parameter(span.base, reading).is_some();
    (coverage.others.iter().all(|other| is_known(other) && is_known(&coverage.span))).then_some(coverage)
}

/// Of an array that `is_cleared`, the caller tests that the clearing covers the span.
fn prove(nest: &Nest, base: Var, in_full: bool, is_cleared: bool) -> Option<Coverage> {
    let (symbols, budget) = (&nest.symbols, Budget::default());
    // A loop that tests first may load once more than the model says.
    nest.loops.iter().all(|counted| counted.never_empty).then_some(())?;
    let statements = nest.groups.iter().flat_map(|group| group.statements.iter().map(|it| (it, &group.loops[..])));
    let mut uses = Vec::new();
    for (statement, loops) in statements.filter(|_| !is_cleared) {
        for access in statement.accesses().iter().filter(|access| access.address.base == base) {
            let index = access.address.offset.exact_div(access.bytes.into())?;
            (symbols.is_affine(&index) && !symbols.loops(&index).contains(ROOT) && !loops.is_empty()).then_some(())?;
            uses.push(Use { statement, loops, access, index });
        }
    }
    let is_ours = |source| {
        nest.statements().flat_map(Statement::accesses).any(|it| (it.source, it.address.base) == (source, base))
    };
    // A side exit only cuts an iteration short, and where other accesses go is not our concern.
    let is_needed = |assumption: &Assumption| {
        let is_of_access = !assumption.steers && nest.positions.contains_key(&assumption.source);
        in_full || assumption.reason != Reason::Bounds && (!is_of_access || is_ours(assumption.source))
    };
    let mut proof = Proof::new(nest, &budget, is_needed)?;
    for (at, read) in uses.iter().enumerate().filter(|(_, it)| !it.access.write) {
        let writes = uses.iter().enumerate().filter_map(|(other, write)| writes_first(nest, write, read, other < at));
        let writes: Vec<_> = writes.take(MOST_WRITES).collect();
        let facts = proof.prover.facts().iter().filter(|fact| fact.constant_term().abs() < MODEST_FACTOR);
        let known: Vec<_> = facts.chain(&read.statement.predicate.tests).cloned().collect();
        is_in_one(nest, known, &writes, &budget).then_some(())?;
    }

    let is_uniform = uses.iter().filter(|it| it.access.write).all(|write| {
        let inner = write.statement.predicate.beyond(&nest.at(ROOT).predicate);
        inner.flags.is_empty() && !domain::counters(symbols, &inner.tests).contains(ROOT)
    });

    let bases = nest.statements().flat_map(Statement::accesses).map(|access| access.address.base);
    let is_open =
        |&other: &Var| in_full && other != base && !nest.distinct.contains(&(other.min(base), other.max(base)));
    let others: Vec<_> = bases.unique().filter(is_open).map(|other| proof.span(other)).collect::<Option<_>>()?;
    let span = proof.span(base)?;
    Some(Coverage { span, others, is_uniform, premises: proof.finish()? })
}

/// Tests on the iterations of a read under which a write has been to its element.
fn writes_first(nest: &Nest, write: &Use, read: &Use, is_ahead: bool) -> Option<Vec<Poly>> {
    let (symbols, predicate) = (&nest.symbols, &write.statement.predicate);
    (write.access.write && predicate.flags.is_empty() && write.access.bytes == read.access.bytes).then_some(())?;
    let gap = &read.index - &write.index;
    match *write.loops {
        [_] => is_ahead.then(|| [&predicate.tests[..], &[-&gap, gap]].concat()),
        [_, inner] => {
            let counter = symbols.counter(inner);
            let slope = Some(domain::slope(&write.index, counter)).filter(|slope| slope.abs() == 1)?;
            // The iteration of the write that has the read's element.
            let then = gap * slope + counter;
            let mut tests = predicate.tests.iter().map(|test| symbols.substitute(test, counter, &then)).collect_vec();
            if read.loops.contains(&inner) {
                tests.push(-then + counter - i128::from(!is_ahead));
            } else if !is_ahead {
                return None;
            }
            Some(tests)
        }
        _ => None,
    }
}

/// Whether each point that satisfies `known` passes all tests of one of the sets.
fn is_in_one(nest: &Nest, known: Vec<Poly>, sets: &[Vec<Poly>], budget: &Budget) -> bool {
    Constraints::of(&nest.symbols, &known).prove_empty(budget)
        || sets.split_first().is_some_and(|(tests, others)| {
            tests.iter().all(|test| is_in_one(nest, [&known[..], &[-test - 1]].concat(), others, budget))
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::sample::Sample;

    /// Proves a nest whose columns run `body` on one work array, with `n` rows.
    fn columns(body: impl Fn(&mut Sample, Var, Poly)) -> Option<Coverage> {
        let mut sample = Sample::new();
        let (work, n) = (sample.pointer(), Poly::from(sample.parameter()));
        sample.open(0, 99);
        body(&mut sample, work, n);
        sample.close();
        sample.nest.loops.iter_mut().for_each(|counted| counted.never_empty = true);
        prove(&sample.nest, work, false, false)
    }

    /// `work[i] = f(work[i - lag])` for `i` from 1, after `work[0]` is set.
    fn recurrence(lag: i128) -> Option<Coverage> {
        columns(|sample, work, n| {
            sample.store(work, Poly::ZERO, 8);
            let i = sample.open(1, n);
            sample.load(work, (&i - lag) * 8, 8);
            sample.store(work, i * 8, 8);
            sample.close();
        })
    }

    #[test]
    fn a_recurrence_may_look_back_only_as_far_as_was_written() {
        assert_eq!([-1, 0, 1, 2].map(|lag| recurrence(lag).is_some()), [false, false, true, false]);
    }

    #[test]
    fn a_later_loop_may_read_backwards_but_not_beyond() {
        let reversed = |past: i128| {
            columns(|sample, work, n| {
                let i = sample.open(0, &n);
                sample.store(work, i * 4, 4);
                sample.close();
                let k = sample.open(0, &n);
                sample.load(work, (n - k + past) * 4, 4);
                sample.close();
            })
        };
        assert!(reversed(0).is_some_and(|coverage| coverage.is_uniform && coverage.span.start.is_zero()));
        assert!(reversed(1).is_none() && reversed(-1).is_none());
    }

    #[test]
    fn a_write_to_every_other_element_covers_nothing() {
        let coverage = columns(|sample, work, n| {
            let i = sample.open(0, &n);
            sample.store(work, i * 8, 4);
            sample.close();
            let k = sample.open(0, n);
            sample.load(work, k * 4, 4);
            sample.close();
        });
        assert!(coverage.is_none());
    }
}
