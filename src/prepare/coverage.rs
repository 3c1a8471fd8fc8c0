//! Shows that each iteration of a loop writes every element of an array before it reads it.
//!
//! The proof is made on the model, so it holds where the model's assumptions do. Those come back as forms in the
//! nest's parameters, for the caller to test when the program runs. Parameters are tested to be modest first, so that
//! no form overflows.

use crate::model::{
    Access, Interval, LoopId, LoopSet, Nest, Poly, Reason, Statement, Symbol, Symbols, Var, extend_unique, unique,
};
use crate::solver::Prover;
use crate::solver::domain::{self, Budget, Constraints};
use itertools::Itertools;

/// How far from zero a parameter may be that is multiplied by another, and one that is not, such as a length.
const MODEST_FACTOR: i128 = 1 << 20;
const MODEST_TERM: i128 = 1 << 40;
/// The writes that are tried together. The work grows as a power of it.
const MOST_WRITES: usize = 4;
const ROOT: LoopId = LoopId(0);

/// The offsets of the first byte that is touched behind a base pointer, and of the first behind all that are.
pub struct Span {
    pub base: Var,
    pub start: Poly,
    pub end: Poly,
}

pub struct Coverage {
    pub span: Span,
    /// What else the nest touches, if it was asked for.
    pub others: Vec<Span>,
    /// Whether every iteration writes the same elements.
    pub is_uniform: bool,
    /// Forms that must not be negative.
    pub conditions: Vec<Poly>,
    /// The parameters of all these forms, each with how far from zero it may be.
    pub limits: Vec<(Var, i128)>,
}

struct Use<'a> {
    statement: &'a Statement,
    loops: &'a [LoopId],
    access: &'a Access,
    /// In elements.
    index: Poly,
}

/// With `in_full`, the conditions also rule out all side exits, and the spans of the other operands are worked out.
pub fn prove(nest: &Nest, base: Var, in_full: bool) -> Option<Coverage> {
    let (symbols, budget) = (&nest.symbols, Budget::default());
    // A loop that tests first may load once more than the model says.
    nest.loops.iter().all(|counted| counted.never_empty).then_some(())?;
    let statements = nest.groups.iter().flat_map(|group| group.statements.iter().map(|it| (it, &group.loops[..])));
    let mut uses = Vec::new();
    for (statement, loops) in statements {
        for access in statement.accesses().iter().filter(|access| access.address.base == base) {
            let index = access.address.offset.exact_div(access.bytes.into())?;
            (symbols.is_affine(&index) && !symbols.loops(&index).contains(ROOT) && !loops.is_empty()).then_some(())?;
            uses.push(Use { statement, loops, access, index });
        }
    }
    let is_ours = |source| uses.iter().any(|it| it.access.source == source);
    let (mut prover, mut conditions) = (Prover::new(symbols, &budget, &[]), Vec::new());
    for assumption in &nest.assumptions {
        // A side exit only cuts an iteration short, and where other accesses go is not our concern.
        let is_of_access = !assumption.steers && nest.positions.contains_key(&assumption.source);
        if in_full || assumption.reason != Reason::Bounds && (!is_of_access || is_ours(assumption.source)) {
            let lowest = prover.lowest(&assumption.condition, &assumption.predicate.tests, LoopSet::NONE)?;
            prover.assume(&lowest);
            conditions.push(lowest);
        }
    }
    for (at, read) in uses.iter().enumerate().filter(|(_, it)| !it.access.write) {
        let writes = uses.iter().enumerate().filter_map(|(other, write)| writes_first(nest, write, read, other < at));
        let writes: Vec<_> = writes.take(MOST_WRITES).collect();
        let facts = prover.facts().iter().filter(|fact| fact.constant_term().abs() < MODEST_FACTOR);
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
    let others: Vec<_> =
        bases.unique().filter(is_open).map(|other| span(nest, other, &mut prover)).collect::<Option<_>>()?;
    let span = span(nest, base, &mut prover)?;
    extend_unique(&mut conditions, prover.guesses);
    let ends = || others.iter().chain([&span]).flat_map(|span| [span.start.clone(), span.end.clone()]);
    let limits = limits(nest, conditions.iter().cloned().chain(ends()).collect());
    let range = |poly: &Poly| modest_range(nest, poly, &limits);
    conditions.retain(|condition| range(condition).is_none_or(|range| range.low < 0));
    let fits = |poly: &Poly| range(poly).is_some_and(|range| range.within(Interval::signed(62)));
    let can_compute = conditions.iter().all(fits) && ends().all(|end| fits(&end));
    can_compute.then(|| Coverage { span, others, is_uniform, conditions: unique(conditions), limits })
}

fn span(nest: &Nest, base: Var, prover: &mut Prover) -> Option<Span> {
    let mut hull: Option<(Poly, Poly)> = None;
    for statement in nest.statements() {
        for access in statement.accesses().iter().filter(|access| access.address.base == base) {
            let (offset, tests) = (&access.address.offset, &statement.predicate.tests);
            let start = prover.lowest(offset, tests, LoopSet::NONE)?;
            let end = prover.highest(offset, tests, LoopSet::NONE)? + i128::from(access.bytes);
            hull = Some(match hull {
                Some((low, high)) => (prover.pick(low, start, false), prover.pick(high, end, true)),
                None => (start, end),
            });
        }
    }
    let (start, end) = hull.filter(|_| matches!(*nest.symbols.get(base), Symbol::Parameter { .. }))?;
    Some(Span { base, start, end })
}

fn limits(nest: &Nest, mut forms: Vec<Poly>) -> Vec<(Var, i128)> {
    let symbols = &nest.symbols;

    let parts = unique(forms.iter().flat_map(|form| symbols.parts(form)));
    for &part in &parts {
        if let Symbol::Min(a, b) | Symbol::Max(a, b) = &*symbols.get(part) {
            forms.extend([a.clone(), b.clone()]);
        }
    }
    let products = forms.iter().map(|form| form.partition(|monomial, _| monomial.vars().len() > 1).0);
    let factors = products.flat_map(|products| symbols.parts(&products)).collect_vec();
    let parameters = parts.into_iter().filter(|&var| matches!(*symbols.get(var), Symbol::Parameter { .. }));
    parameters.map(|var| (var, if factors.contains(&var) { MODEST_FACTOR } else { MODEST_TERM })).collect()
}

/// The range of a form whose parameters keep their limits, if it is made of them alone and its parts fit 64 bits.
fn modest_range(nest: &Nest, poly: &Poly, limits: &[(Var, i128)]) -> Option<Interval> {
    let of_var = |var: Var| match &*nest.symbols.get(var) {
        symbol @ (Symbol::Min(a, b) | Symbol::Max(a, b)) => {
            let fitting = |side| modest_range(nest, side, limits).filter(|range| range.within(Interval::signed(64)));
            let (first, second) = fitting(a).zip(fitting(b))?;
            Some(Symbols::range_by(symbol, |side| if side == a { first } else { second }))
        }
        _ => limits.iter().find(|known| known.0 == var).map(|&(_, limit)| Interval::new(-limit, limit)),
    };
    let ranges: Vec<_> = poly.vars().map(|var| Some((var, of_var(var)?))).collect::<Option<_>>()?;
    let range = |var: Var| ranges.iter().find(|known| known.0 == var).map_or(Interval::ALL, |known| known.1);
    (!poly.is_lost()).then(|| Interval::of(poly, range))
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
        prove(&sample.nest, work, false)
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
