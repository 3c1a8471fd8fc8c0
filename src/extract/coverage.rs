//! Shows that each iteration of a loop writes every element of an array before it reads it, or leaves that to a
//! `dry_run`.

use super::arrays::Array;
use super::chunk;
use super::dry_run::Visit;
use super::proof::{self, MODEST_FACTOR, Premises, Proof, Span};
use crate::llvm::{Host, Loop, Value};
use crate::model::{Access, Assumption, LoopId, Nest, Poly, Reason, Statement, Symbol, ValueId, Var};
use crate::read::Reading;
use crate::solver::domain::{self, Budget, Constraints};
use itertools::Itertools;

/// The writes that are tried together. The work grows as a power of it.
const MOST_WRITES: usize = 4;
const ROOT: LoopId = LoopId(0);

pub struct Coverage {
    pub span: Span,
    /// The same without the clearing.
    pub used: Span,
    /// What else the nest touches, if it was asked for.
    pub others: Vec<Span>,
    /// Whether every iteration writes the same elements.
    pub is_uniform: bool,
    pub premises: Premises,
    /// What a dry run has to go through, if there is no proof.
    pub visits: Option<Vec<Visit>>,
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
    by_stores_or_zeros(array, reading, host, in_full, array.clearing.is_some())
}

/// The same for a caller that fills a new array with zeros if its allocation does.
pub fn of_new_array(array: &Array, reading: &Reading, host: &Host) -> Option<Coverage> {
    by_stores_or_zeros(array, reading, host, false, array.starts_zeroed)
}

fn by_stores_or_zeros(
    array: &Array,
    reading: &Reading,
    host: &Host,
    in_full: bool,
    has_zeros: bool,
) -> Option<Coverage> {
    let (nest, origin, natural) = (&reading.nest, &reading.origin, reading.origin.loops[0]);
    let accesses = || nest.statements().flat_map(Statement::accesses);
    // An exit from an inner loop that stayed in this one would skip writes that the model has.
    let breaks_out = |inner: &Loop| inner.exits().into_iter().filter(|&(_, to)| natural.contains(to)).count() > 1;
    let is_exact = reading.obstacle.is_none()
        && origin.counted_exits[0].0 == chunk::countdown(natural, host)?.exiting
        && !natural.tree().iter().any(breaks_out);
    let of_array = |&source: &Value| accesses().find(|access| origin.value(access.source) == source);
    let all = array.accesses.iter().chain(&array.clearing).map(of_array).collect_vec();
    // What the model lacks has no effect, or lies on a way that its assumptions rule out.
    let (modelled, in_full) = (all.iter().flatten().collect_vec(), in_full || all.iter().any(Option::is_none));
    let base = modelled.first()?.address.base;
    let is_base = matches!(*nest.symbols.get(base),
        Symbol::Parameter { value, .. } | Symbol::Data { value, .. } if origin.value(value) == array.base);
    let is_whole = accesses().filter(|access| access.address.base == base).count() == modelled.len()
        && modelled.iter().all(|access| access.address.base == base);
    let clearing = has_zeros.then(|| of_array(&array.clearing?).map(|access| access.source));
    let coverage = (is_exact && is_base && is_whole).then(|| prove(nest, base, in_full, clearing))??;
    let is_known = |span: &Span| proof::parameter(span.base, reading).is_some();
    (coverage.others.iter().all(|other| is_known(other) && is_known(&coverage.span))).then_some(coverage)
}

/// An array that starts with zeros has a `clearing`, which the model may lack. The caller tests that it covers what is used.
fn prove(nest: &Nest, base: Var, in_full: bool, clearing: Option<Option<ValueId>>) -> Option<Coverage> {
    let (symbols, budget) = (&nest.symbols, Budget::default());
    // A loop that tests first may load once more than the model says.
    nest.loops.iter().all(|counted| counted.never_empty).then_some(())?;
    let statements = nest.groups.iter().flat_map(|group| group.statements.iter().map(|it| (it, &group.loops[..])));
    let mut uses = Vec::new();
    for (statement, loops) in statements.filter(|_| clearing.is_none()) {
        for access in statement.accesses().iter().filter(|access| access.address.base == base) {
            let index = access.address.offset.exact_div(access.bytes.into())?;
            (!symbols.loops(&index).contains(ROOT) && !loops.is_empty()).then_some(())?;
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
    let facts = proof.prover.facts().iter().filter(|fact| fact.constant_term().abs() < MODEST_FACTOR);
    let facts = facts.cloned().collect_vec();
    let reads = || uses.iter().enumerate().filter(|(_, it)| !it.access.write);
    let is_covered = |(at, read): (usize, &Use)| {
        let writes = uses.iter().enumerate().filter_map(|(other, write)| writes_first(nest, write, read, other < at));
        let known = [&facts[..], &read.statement.predicate.tests].concat();
        is_in_one(nest, known, &writes.take(MOST_WRITES).collect_vec(), &budget)
    };
    let mut visits = None;
    if !reads().all(is_covered) {
        reads().all(|(at, _)| !is_carried(nest, &uses, at, &budget)).then_some(())?;
        // A dry run takes no side exit.
        proof = Proof::new(nest, &budget, |_| true)?;
        visits = Some(uses.iter().map(|one| visit(one, &mut proof)).collect::<Option<_>>()?);
    }

    let is_uniform = uses.iter().filter(|it| it.access.write).all(|write| {
        let inner = write.statement.predicate.beyond(&nest.at(ROOT).predicate);
        inner.flags.is_empty() && !domain::counters(symbols, &inner.tests).contains(ROOT)
    });

    let bases = nest.statements().flat_map(Statement::accesses).map(|access| access.address.base);
    let is_open =
        |&other: &Var| in_full && other != base && !nest.distinct.contains(&(other.min(base), other.max(base)));
    let others: Vec<_> = bases.unique().filter(is_open).map(|other| proof.span(other, None)).collect::<Option<_>>()?;
    let (span, used) = (proof.span(base, None)?, proof.span(base, clearing.flatten())?);
    Some(Coverage { span, used, others, is_uniform, premises: proof.finish()?, visits })
}

/// A use for a dry run. Fails if the loops around it differ from column to column.
fn visit(Use { statement, loops, access, index }: &Use, proof: &mut Proof) -> Option<Visit> {
    let (nest, symbols) = (proof.nest, &proof.nest.symbols);
    let is_common = |test: &Poly| {
        let varies = |symbol: &Symbol| matches!(symbol, Symbol::Data { .. } | Symbol::Loaded { .. });
        !symbols.loops(test).contains(ROOT) && !symbols.has(test, varies)
    };
    let (mut known, mut inner) = (nest.at(ROOT).predicate.tests.clone(), Vec::new());
    for &id in &loops[1..] {
        let own = nest.at(id);
        let entry =
            own.predicate.tests.iter().filter(|test| !known.contains(test) && !symbols.loops(test).contains(id));
        let entry = entry.cloned().chain([&own.last - &own.first]).collect_vec();
        (own.predicate.flags.is_empty() && entry.iter().chain([&own.first]).all(is_common)).then_some(())?;
        entry.iter().chain([&own.first, &own.last]).for_each(|form| _ = proof.result(form.clone()));
        known.extend(nest.bounds(id));
        known.extend(entry.clone());
        inner.push((id, entry));
    }
    let further = statement.predicate.tests.iter().filter(|test| !known.contains(test)).cloned();
    let (tests, others): (Vec<_>, Vec<_>) = further.partition(is_common);
    let (tests, index) = (tests.into_iter().map(|test| proof.result(test)).collect(), proof.result(index.clone()));
    let is_sure = others.is_empty() && statement.predicate.flags.is_empty();
    Some(Visit { loops: inner, tests, index, writes: access.write, is_sure })
}

/// Whether a dry run is hopeless: at an end of its loop, a read comes before all writes, and one may follow.
fn is_carried(nest: &Nest, uses: &[Use], at: usize, budget: &Budget) -> bool {
    let (read, symbols) = (&uses[at], &nest.symbols);
    let ends = match *read.loops {
        [_, .., id] => vec![&nest.at(id).first - symbols.counter(id), -&nest.at(id).last + symbols.counter(id)],
        _ => vec![Poly::ZERO],
    };
    let writes = || uses.iter().enumerate().filter(|(_, it)| it.access.write);
    // An accumulator shows that whatever its subscript is.
    let updates = |(_, write): (usize, &Use)| write.index == read.index && write.loops == read.loops;
    if writes().all(|(other, _)| other > at) && writes().any(updates) {
        return true;
    }
    ends.into_iter().any(|end| {
        let known = [&read.statement.predicate.tests[..], &[end]].concat();
        let misses = |tests: Vec<Poly>| is_in_one(nest, [&known[..], &tests].concat(), &[], budget);
        writes().all(|(other, write)| {
            other > at && write.loops[1..].iter().all(|id| !read.loops.contains(id))
                || writes_first(nest, write, read, other < at).is_some_and(misses)
        }) && !writes().all(|(_, write)| meeting(nest, write, read).is_none_or(|(tests, _)| misses(tests)))
    })
}

/// Tests on the iterations of a read under which a write goes to its element, and the write's counter then.
fn meeting(nest: &Nest, write: &Use, read: &Use) -> Option<(Vec<Poly>, Option<Poly>)> {
    let (symbols, predicate) = (&nest.symbols, &write.statement.predicate);
    (write.access.write && predicate.flags.is_empty() && write.access.bytes == read.access.bytes).then_some(())?;
    (symbols.is_affine(&read.index) && symbols.is_affine(&write.index)).then_some(())?;
    let gap = &read.index - &write.index;
    match *write.loops {
        [_] => Some(([&predicate.tests[..], &[-&gap, gap]].concat(), None)),
        [_, inner] => {
            let counter = symbols.counter(inner);
            let then = gap * Some(domain::slope(&write.index, counter)).filter(|slope| slope.abs() == 1)? + counter;
            Some((predicate.tests.iter().map(|test| symbols.substitute(test, counter, &then)).collect(), Some(then)))
        }
        _ => None,
    }
}

/// The same for a write that has been there before the read.
fn writes_first(nest: &Nest, write: &Use, read: &Use, is_ahead: bool) -> Option<Vec<Poly>> {
    let (mut tests, then) = meeting(nest, write, read)?;
    match then.filter(|_| read.loops.contains(&write.loops[1])) {
        Some(then) => tests.push(-then + nest.symbols.counter(write.loops[1]) - i128::from(!is_ahead)),
        None => is_ahead.then_some(())?,
    }
    Some(tests)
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
        prove(&sample.nest, work, false, None)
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
        let is_proved = |lag| recurrence(lag).map(|coverage| coverage.visits.is_none());
        assert_eq!([-1, 0, 1, 2].map(is_proved), [None, None, Some(true), Some(false)]);
    }

    #[test]
    fn a_later_loop_may_read_backwards_but_needs_a_dry_run_beyond() {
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
        assert!([1, -1].into_iter().all(|past| reversed(past).is_some_and(|coverage| coverage.visits.is_some())));
    }

    #[test]
    fn an_accumulator_with_a_stride_is_no_work_array() {
        let coverage = columns(|sample, sums, n| {
            let stride = Poly::from(sample.parameter());
            let at = sample.open(0, n) * &stride * 8;
            sample.load(sums, at.clone(), 8);
            sample.store(sums, at, 8);
            sample.close();
        });
        assert!(coverage.is_none());
    }

    #[test]
    fn a_write_to_every_other_element_needs_a_dry_run() {
        let coverage = columns(|sample, work, n| {
            let i = sample.open(0, &n);
            sample.store(work, i * 8, 4);
            sample.close();
            let k = sample.open(0, n);
            sample.load(work, k * 4, 4);
            sample.close();
        });
        assert!(coverage.is_some_and(|coverage| coverage.visits.is_some()));
    }
}
