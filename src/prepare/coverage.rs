//! Shows that each iteration of a loop writes every element of an array before it reads it.
//!
//! The proof is made on the model, so it holds where the model's assumptions do. Those come back as forms in the
//! nest's parameters, for the caller to test when the program runs. Parameters are tested to be modest first, so that
//! no form overflows.

use crate::model::{Access, Interval, LoopId, LoopSet, Nest, Poly, Reason, Statement, Symbol, Var, extend_unique};
use crate::solver::Prover;
use crate::solver::domain::{self, Budget, Constraints};
use itertools::Itertools;

/// No size or bound of a nest with a work array is further from zero.
pub const MODEST: i128 = 1 << 20;
/// The writes that are tried together. The work grows as a power of it.
const MOST_WRITES: usize = 4;
const ROOT: LoopId = LoopId(0);

pub struct Coverage {
    /// The offsets of the first byte that is touched, and of the first behind all that are.
    pub start: Poly,
    pub end: Poly,
    /// Whether every iteration writes the same elements.
    pub is_uniform: bool,
    /// Forms that must not be negative.
    pub conditions: Vec<Poly>,
}

struct Use<'a> {
    statement: &'a Statement,
    loops: &'a [LoopId],
    access: &'a Access,
    /// In elements.
    index: Poly,
}

pub fn prove(nest: &Nest, base: Var) -> Option<Coverage> {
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
        if assumption.reason != Reason::Bounds && (!is_of_access || is_ours(assumption.source)) {
            let lowest = prover.lowest(&assumption.condition, &assumption.predicate.tests, LoopSet::NONE)?;
            prover.assume(&lowest);
            conditions.push(lowest);
        }
    }
    for (at, read) in uses.iter().enumerate().filter(|(_, it)| !it.access.write) {
        let writes = uses.iter().enumerate().filter_map(|(other, write)| writes_first(nest, write, read, other < at));
        let writes: Vec<_> = writes.take(MOST_WRITES).collect();
        let facts = prover.facts().iter().filter(|fact| fact.constant_term().abs() < MODEST);
        let known: Vec<_> = facts.chain(&read.statement.predicate.tests).cloned().collect();
        is_in_one(nest, known, &writes, &budget).then_some(())?;
    }

    let mut spans = Vec::new();
    for Use { statement, access, .. } in &uses {
        let (offset, tests) = (&access.address.offset, &statement.predicate.tests);
        let end = prover.highest(offset, tests, LoopSet::NONE)? + i128::from(access.bytes);
        spans.push((prover.lowest(offset, tests, LoopSet::NONE)?, end));
    }
    let (start, end) = spans.into_iter().reduce(|a, b| (prover.pick(a.0, b.0, false), prover.pick(a.1, b.1, true)))?;
    extend_unique(&mut conditions, prover.guesses);
    let is_uniform = uses.iter().filter(|it| it.access.write).all(|write| {
        let inner = write.statement.predicate.beyond(&nest.at(ROOT).predicate);
        inner.flags.is_empty() && !domain::counters(symbols, &inner.tests).contains(ROOT)
    });

    let range = |poly: &Poly| modest_range(nest, poly);
    let conditions = conditions.into_iter().unique().collect_vec();
    let can_compute =
        |poly: &Poly| range(poly).is_some_and(|range| range.low >= 0 || range.within(Interval::signed(64)));
    let fits = |poly: &Poly| range(poly).is_some_and(|range| range.within(Interval::signed(62)));
    (conditions.iter().all(can_compute) && fits(&start) && fits(&end)).then_some(Coverage {
        start,
        end,
        is_uniform,
        conditions,
    })
}

/// The range of a form whose parameters are modest, if it is made of parameters alone and its parts fit 64 bits.
pub fn modest_range(nest: &Nest, poly: &Poly) -> Option<Interval> {
    let symbols = &nest.symbols;
    let of_var = |var: Var| match &*symbols.get(var) {
        Symbol::Parameter { .. } => Some(Interval::new(-MODEST, MODEST)),
        symbol @ (Symbol::Min(a, b) | Symbol::Max(a, b)) => {
            let fitting = |side: &Poly| modest_range(nest, side).filter(|range| range.within(Interval::signed(64)));
            let (first, second) = fitting(a).zip(fitting(b))?;
            Some(crate::model::Symbols::range_by(symbol, |side| if side == a { first } else { second }))
        }
        _ => None,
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
