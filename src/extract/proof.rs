//! Proofs about a loop that a rewrite makes on its model, and the tests that make them hold when the program runs.
//!
//! The model is right where its assumptions are. Those become forms in the nest's parameters. Parameters are tested to
//! be modest first, so that no form overflows.

use super::arrays::is_access;
use super::counting::{number, widened};
use crate::llvm::{Block, Builder, IntPredicate, Opcode, Value};
use crate::model::{Assumption, Interval, LoopId, LoopSet, Nest, Poly, Symbol, Symbols, ValueId, Var, unique};
use crate::read::Reading;
use crate::solver::Prover;
use crate::solver::domain::Budget;
use itertools::{Itertools, izip};

/// How far from zero a parameter may be that is multiplied by another, and one that is not, such as a length.
pub const MODEST_FACTOR: i128 = 1 << 20;
const MODEST_TERM: i128 = 1 << 40;

/// The offsets of the first byte that is touched behind a base pointer, and of the first behind all that are.
#[derive(Clone, PartialEq)]
pub struct Span {
    pub base: Var,
    pub start: Poly,
    pub end: Poly,
}

pub struct Proof<'a> {
    pub nest: &'a Nest,
    pub prover: Prover<'a>,
    conditions: Vec<Poly>,
    /// What the caller is going to compute.
    results: Vec<Poly>,
}

/// What a finished proof takes for granted.
pub struct Premises {
    /// Forms that must not be negative.
    conditions: Vec<Poly>,
    /// Differences of two parameters that must be zero. Such parameters may be addresses, which have no limit.
    equalities: Vec<Poly>,
    /// The parameters of the conditions and of the results, each with how far from zero it may be.
    limits: Vec<(Var, i128)>,
}

impl<'a> Proof<'a> {
    /// Starts from the chosen assumptions of the model, unless one of them cannot be tested ahead of the loop.
    pub fn new(nest: &'a Nest, budget: &'a Budget, is_needed: impl Fn(&Assumption) -> bool) -> Option<Self> {
        nest.operands.is_none().then_some(())?;
        let prover = Prover::new(&nest.symbols, budget, &[]);
        let mut proof = Self { nest, prover, conditions: Vec::new(), results: Vec::new() };
        for assumption in nest.assumptions.iter().filter(|assumption| is_needed(assumption)) {
            let lowest = proof.prover.lowest(&assumption.condition, &assumption.predicate.tests, LoopSet::NONE)?;
            proof.require(lowest)?;
        }
        Some(proof)
    }

    /// Fails if the form is sure to be negative.
    pub fn require(&mut self, condition: Poly) -> Option<()> {
        (!self.prover.refutes(&condition)).then(|| {
            self.prover.assume(&condition);
            self.conditions.push(condition);
        })
    }

    /// Says that the caller is going to compute a form.
    pub fn result(&mut self, form: Poly) -> Poly {
        self.results.push(form.clone());
        form
    }

    /// That of all statements but one.
    pub fn span(&mut self, base: Var, without: Option<ValueId>) -> Option<Span> {
        let (prover, mut hull): (_, Option<(Poly, Poly)>) = (&mut self.prover, None);
        for statement in self.nest.statements().filter(|statement| Some(statement.source) != without) {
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
        hull.map(|(start, end)| Span { base, start: self.result(start), end: self.result(end) })
    }

    /// How many values a loop's counter takes at most, in all its runs together.
    pub fn extent(&mut self, id: LoopId) -> Option<Poly> {
        let (counter, tests) = (self.nest.symbols.counter(id).into(), &self.nest.at(id).predicate.tests);
        let low = self.prover.lowest(&counter, tests, LoopSet::NONE)?;
        let high = self.prover.highest(&counter, tests, LoopSet::NONE)?;
        Some(self.result(high - low + 1))
    }

    /// Fails unless all forms are made of parameters and counters, and are sure to fit a register.
    pub fn finish(self) -> Option<Premises> {
        let Self { nest, prover, mut conditions, results } = self;
        conditions.extend(prover.guesses);
        let is_difference = |form: &Poly| {
            let is_parameter = |var| matches!(*nest.symbols.get(var), Symbol::Parameter { .. });
            let pair = form.vars().collect_tuple().filter(|&(a, b)| is_parameter(a) && is_parameter(b));
            pair.is_some_and(|(a, b)| [form.clone(), -form].contains(&(Poly::from(a) - b)))
        };
        let equalities = conditions.iter().filter(|form| is_difference(form) && conditions.contains(&-*form));
        let equalities = unique(equalities.cloned());
        conditions.retain(|condition| !equalities.contains(condition));
        let limits = limits(&nest.symbols, [&conditions[..], &results].concat());
        let range = |poly: &Poly| modest_range(nest, poly, &limits);
        conditions.iter().all(|condition| nest.symbols.loops(condition).is_empty()).then_some(())?;
        conditions.retain(|condition| range(condition).is_none_or(|range| range.low < 0));
        let fits = |poly: &Poly| range(poly).is_some_and(|range| range.within(Interval::signed(62)));
        conditions.iter().chain(&results).all(fits).then(|| Premises {
            conditions: unique(conditions),
            equalities,
            limits,
        })
    }
}

fn limits(symbols: &Symbols, mut forms: Vec<Poly>) -> Vec<(Var, i128)> {
    let parts = unique(forms.iter().flat_map(|form| symbols.parts(form)));
    for &part in &parts {
        if let Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) = &*symbols.get(part) {
            forms.extend([a.clone(), b.clone()]);
        }
    }
    let products = forms.iter().map(|form| form.partition(|monomial, _| monomial.vars().len() > 1).0);
    let mut factors = products.flat_map(|products| products.vars().collect_vec()).collect_vec();
    // Not through a division: a length that is divided into rows is no smaller for that.
    for &part in parts.iter().rev() {
        if let (Symbol::Min(a, b) | Symbol::Max(a, b), true) = (&*symbols.get(part), factors.contains(&part)) {
            factors.extend(a.vars().chain(b.vars()));
        }
    }
    let parameters = parts.into_iter().filter(|&var| matches!(*symbols.get(var), Symbol::Parameter { .. }));
    parameters.map(|var| (var, if factors.contains(&var) { MODEST_FACTOR } else { MODEST_TERM })).collect()
}

/// The range of a form whose parameters keep their limits, if it is made of them and of counters, and its parts fit 64 bits.
fn modest_range(nest: &Nest, poly: &Poly, limits: &[(Var, i128)]) -> Option<Interval> {
    let of_var = |var: Var| match &*nest.symbols.get(var) {
        &Symbol::Counter(id) => {
            let [first, last] = [&nest.at(id).first, &nest.at(id).last].map(|end| modest_range(nest, end, limits));
            first.zip(last).map(|(first, last)| Interval::new(first.low, last.high.max(first.low)))
        }
        symbol @ (Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b)) => {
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

/// Whether the model has every load and every side exit. What a loop does ahead of its first test, it does once more.
pub fn is_complete(Reading { nest, origin, .. }: &Reading) -> bool {
    izip!(&nest.loops, &origin.loops, &origin.counted_exits).all(|(counted, natural, &(exiting, _))| {
        counted.never_empty || exiting == natural.header() && !exiting.instructions().any(is_access)
    })
}

/// The value of the program that a base pointer is, if it comes from outside the nest.
pub fn parameter(var: Var, reading: &Reading) -> Option<Value> {
    match *reading.nest.symbols.get(var) {
        Symbol::Parameter { value, .. } => Some(reading.origin.value(value)),
        _ => None,
    }
}

/// Builds tests ahead of a loop.
pub struct Tests<'a> {
    pub reading: &'a Reading,
    pub builder: &'a Builder,
    pub failure: Block,
}

impl Tests<'_> {
    /// The operands must not be poison.
    pub fn require(&self, predicate: IntPredicate, a: Value, b: Value) {
        let next = self.builder.new_block(c"interchange.test");
        self.builder.branch(self.builder.compare(predicate, a, b), next, self.failure);
        self.builder.move_to(next);
    }

    pub fn require_all(&self, premises: &Premises) {
        for &(var, limit) in &premises.limits {
            self.require(IntPredicate::ULE, self.number(&(Poly::from(var) + limit)), self.number(&(2 * limit).into()));
        }
        for difference in &premises.equalities {
            self.require(IntPredicate::EQ, self.number(difference), self.number(&Poly::ZERO));
        }
        for condition in &premises.conditions {
            self.require(IntPredicate::SGE, self.number(condition), self.number(&Poly::ZERO));
        }
    }

    /// The addresses at which a span starts and ends.
    pub fn ends(&self, span: &Span) -> [Value; 2] {
        [&span.start, &span.end].map(|offset| self.number(&(offset + span.base)))
    }

    /// Each starts at least its own length in front of the other, round the circle of addresses.
    pub fn require_apart(&self, a: [Value; 2], b: [Value; 2]) {
        let (builder, function) = (self.builder, self.builder.function);
        for ([start, end], [other, _]) in [(a, b), (b, a)] {
            let distance = builder.binary(Opcode::Sub, other, start);
            let distance = widened(builder.resize(distance, function.int_type(function.pointer_bits())), builder);
            self.require(IntPredicate::UGE, distance, builder.binary(Opcode::Sub, end, start));
        }
    }

    /// A form of parameters, modulo `2^64`.
    pub fn number(&self, poly: &Poly) -> Value {
        self.number_at(poly, &[])
    }

    /// The same for one with counters.
    pub fn number_at(&self, poly: &Poly, counters: &[(Var, Value)]) -> Value {
        let of = |part: &Poly| self.number_at(part, counters);
        let (builder, word) = (self.builder, self.builder.function.int_type(64));
        let factor = |&var| match &*self.reading.nest.symbols.get(var) {
            Symbol::Parameter { value, .. } => builder.resize(number(self.reading.origin.value(*value), builder), word),
            Symbol::Min(a, b) => builder.intrinsic("smin", &[word], &[a, b].map(of)),
            Symbol::Max(a, b) => builder.intrinsic("smax", &[word], &[a, b].map(of)),
            Symbol::Div(a, b) => {
                // Rounding down is rounding the complement of a negative number towards zero.
                let (a, b) = (of(a), builder.intrinsic("smax", &[word], &[of(b), word.int(1)]));
                let sign = builder.binary(Opcode::AShr, a, word.int(63));
                builder.binary(Opcode::Xor, builder.binary(Opcode::UDiv, builder.binary(Opcode::Xor, a, sign), b), sign)
            }
            _ => counters.iter().find(|known| known.0 == var).expect("a parameter or a counter").1,
        };
        poly.terms().iter().fold(word.zero(), |sum, (monomial, scale)| {
            let factors = monomial.vars().iter().map(factor);
            let term = factors.fold(word.int(*scale as i64), |a, b| builder.binary(Opcode::Mul, b, a));
            builder.binary(Opcode::Add, term, sum)
        })
    }
}
