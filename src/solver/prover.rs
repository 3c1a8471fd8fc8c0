//! Reasons about polynomials: what follows from known facts, and how low one can get over a domain.

use super::domain::{self, Budget, Constraints};
use crate::model::{Interval, LoopSet, Poly, Statistic, Symbol, Symbols, Var, extend_unique};
use rustc_hash::FxHashMap as HashMap;
use std::cell::RefCell;

/// The minima and maxima that a bound may have for the sake of being sharp.
const MOST_CHOICES: usize = 4;

#[derive(Clone)]
pub struct Prover<'a> {
    pub symbols: &'a Symbols,
    pub budget: &'a Budget,
    /// Invariant forms that are not negative.
    facts: Vec<Poly>,
    ranges: HashMap<Var, Interval>,
    /// The ranges of variables under the facts, as far as they have been asked for.
    known_ranges: RefCell<HashMap<Var, Interval>>,
    /// The facts that were assumed to settle the sign of a stride. The guard must check them.
    pub guesses: Vec<Poly>,
    /// The entries of tables whose least and greatest value an answer may have.
    pub tables: &'a [Var],
    /// While facts about loads are withheld: the loads that are exempt, and those facts.
    withheld: Option<(Vec<Var>, Vec<Poly>)>,
}

impl<'a> Prover<'a> {
    pub fn new(symbols: &'a Symbols, budget: &'a Budget, facts: &[Poly]) -> Self {
        let mut prover = Self {
            symbols,
            budget,
            facts: Vec::new(),
            ranges: HashMap::default(),
            known_ranges: RefCell::default(),
            guesses: Vec::new(),
            tables: &[],
            withheld: None,
        };
        facts.iter().for_each(|fact| prover.assume(fact));
        prover
    }

    /// What is assumed, as forms that are not negative.
    pub fn facts(&self) -> &[Poly] {
        &self.facts
    }

    /// Sets aside what is assumed of all loads but these, since the guard can check that only once it has made them.
    pub fn withhold_loads(&mut self, exempt: Vec<Var>) {
        self.withheld = Some((exempt, Vec::new()));
    }

    pub fn release(&mut self) {
        self.withheld.take().into_iter().flat_map(|(_, facts)| facts).for_each(|fact| self.assume(&fact));
    }

    pub fn assume(&mut self, fact: &Poly) {
        for fact in self.symbols.conjuncts(fact).into_iter().filter(|fact| !fact.is_lost()) {
            if let Some((exempt, facts)) = &mut self.withheld
                && self.symbols.loads(&fact).iter().any(|load| !exempt.contains(load))
            {
                facts.push(fact);
                continue;
            }
            let constant = fact.constant_term();
            if let Some(var) = (&fact - constant).as_var() {
                self.ranges.insert(var, self.var_range(var).meet(Interval { low: -constant, ..Interval::ALL }));
            } else if let Some(var) = (-&fact + constant).as_var() {
                self.ranges.insert(var, self.var_range(var).meet(Interval { high: constant, ..Interval::ALL }));
            }
            self.known_ranges.get_mut().clear();
            extend_unique(&mut self.facts, [fact]);
        }
    }

    fn var_range(&self, var: Var) -> Interval {
        if let Some(&known) = self.known_ranges.borrow().get(&var) {
            return known;
        }
        let by_parts = Symbols::range_by(&self.symbols.get(var), |part| self.range(part));
        let range = self.ranges.get(&var).map_or(by_parts, |known| known.meet(by_parts));
        self.known_ranges.borrow_mut().insert(var, range);
        range
    }

    pub fn range(&self, poly: &Poly) -> Interval {
        Interval::of(poly, |var| self.var_range(var))
    }

    /// Counting each variable from its least value shows facts such as `n*m >= n` for `m >= 1`.
    fn is_plainly_true(&self, poly: &Poly) -> bool {
        let shift = |var: Var| Some(self.var_range(var).low).filter(|low| (1..1 << 20).contains(&low.abs()));
        let shifted = || poly.replace(|var| shift(var).map(|low| Poly::from(var) + low));
        let from_zero = |var: Var| self.var_range(var).plus(Interval::point(-shift(var).unwrap_or(0)));
        self.budget.spend(2 * poly.terms().len());
        self.range(poly).low >= 0 || poly.leading().0.vars().len() > 1 && Interval::of(&shifted(), from_zero).low >= 0
    }

    /// Whether `poly >= 0` is proved.
    pub fn holds(&self, poly: &Poly) -> bool {
        self.symbols.conjuncts(poly).iter().all(|poly| {
            let related = |fact: &&Poly| {
                fact.terms().iter().filter(|term| !term.0.vars().is_empty()).count() > 1
                    || fact.leading().0.vars().len() > 1
            };
            self.budget.spend(4).is_some()
                && (self.is_plainly_true(poly)
                    || self.facts.iter().filter(related).any(|fact| {
                        fact.terms().iter().any(|known| {
                            !known.0.vars().is_empty()
                                && poly.terms().iter().any(|term| term.0 == known.0 && (term.1 < 0) == (known.1 < 0))
                        }) && self.is_plainly_true(&(poly - fact))
                    })
                    || self.alternatives(poly).is_some_and(|either| either.iter().any(|one| self.holds(one))))
        })
    }

    pub fn refutes(&self, poly: &Poly) -> bool {
        self.holds(&(-poly - 1))
    }

    /// Two forms of which `poly` is the greater.
    pub fn alternatives(&self, poly: &Poly) -> Option<[Poly; 2]> {
        poly.terms().iter().find_map(|&(monomial, factor)| {
            let &[var] = monomial.vars() else { return None };
            match (&*self.symbols.get(var), factor > 0) {
                (Symbol::Max(a, b), true) | (Symbol::Min(a, b), false) => {
                    Some([a, b].map(|one| poly + (one - var) * factor))
                }
                _ => None,
            }
        })
    }

    /// The greater of the two if `greater`, else the lesser.
    pub fn pick(&self, a: Poly, b: Poly, greater: bool) -> Poly {
        if self.holds(&(&a - &b)) {
            if greater { a } else { b }
        } else if self.holds(&(&b - &a)) {
            if greater { b } else { a }
        } else {
            self.symbols.pick(a, b, greater)
        }
    }

    pub fn highest(&mut self, poly: &Poly, tests: &[Poly], keep: LoopSet) -> Option<Poly> {
        self.lowest(&-poly, tests, keep).map(|low| -low)
    }

    /// A form that is never above `poly` in the domain, and that varies with the loops in `keep` at most.
    ///
    /// Variables go one at a time: `poly` is linear in each, so it is lowest at one of the variable's bounds.
    pub fn lowest(&mut self, poly: &Poly, tests: &[Poly], keep: LoopSet) -> Option<Poly> {
        let symbols = self.symbols;
        self.budget.spend(20).filter(|()| !poly.is_lost())?;
        let must_go = |&var: &Var| !symbols.var_loops(var).without(keep).is_empty() || symbols.has_data(&var.into());
        let parts: Vec<_> = symbols.parts(poly).into_iter().filter(must_go).collect();
        let edge =
            parts.iter().find_map(|&var| Some((var, symbols.edge_test(var).filter(|it| symbols.is_affine(it))?)));
        let turn = edge.as_ref().map(|it| it.0).or_else(|| parts.iter().copied().find(|&it| self.mirror(it).is_some()));
        // The cases of a row and those of a column need not be multiplied.
        if let Some((tied, rest)) = turn.map(|var| self.tied_to(var, poly, tests))
            && !symbols.loops(&rest).is_empty()
        {
            return Some(self.lowest(&tied, tests, keep)? + self.lowest(&rest, tests, keep)?)
                .filter(|it| !it.is_lost());
        } else if let Some(edge) = edge {
            return self.lowest_by_cases(edge, poly, tests, keep);
        }
        if let Some(var) =
            poly.vars().filter(must_go).filter(|&var| !matches!(*symbols.get(var), Symbol::Counter(_))).max()
        {
            return self.lowest_without(var, poly, tests, keep);
        }
        let Some(id) = symbols.loops(poly).without(keep).iter().next_back() else { return Some(poly.clone()) };
        let deeper = LoopSet::of(domain::counters(symbols, tests).without(keep).iter().filter(|&other| other > id));
        let mut tests = domain::project(symbols, tests, deeper);
        let entries = domain::entries_of(symbols, &tests, LoopSet::of([id]));
        if !entries.is_empty() {
            tests = domain::without_entries(symbols, &tests, entries);
        }
        let counter = symbols.counter(id);
        let (slope, rest) = poly.linear_in(counter)?;
        let (lower, upper) = domain::bounds(symbols, &tests, counter);
        // No guess at the sign would hold for long, and the lesser of both ends needs none.
        if slope.vars().any(|var| symbols.directions.contains(&var)) {
            let tests = domain::project(symbols, &tests, LoopSet::of([id]));
            let [a, b] =
                [lower.first()?, upper.first()?].map(|bound| self.lowest(&(&rest + &slope * bound), &tests, keep));
            return Some(self.pick(a?, b?, false)).filter(|answer| !answer.is_lost());
        }
        let rising = self.is_rising(&slope, &tests)?;
        let tests = domain::project(symbols, &tests, LoopSet::of([id]));
        // Each bound gives a valid answer, and the greatest answer is the sharpest.
        let answers: Vec<_> = if rising { lower } else { upper }
            .iter()
            .filter_map(|bound| self.lowest(&(&rest + &slope * bound), &tests, keep))
            .collect();
        answers.into_iter().reduce(|a, b| self.pick(a, b, true)).filter(|answer| !answer.is_lost())
    }

    /// Where a minimum or a maximum turns round, if its sides mirror each other.
    fn mirror(&self, var: Var) -> Option<Poly> {
        let ([a, b], is_maximum) = self.symbols.clamp(var)?;
        let sum = a + b + i128::from(is_maximum);
        self.symbols.loops(&sum).is_empty().then(|| self.symbols.div(&sum, &2.into()))
    }

    /// The terms whose counters a chain of terms and tests leads to from a variable, and the others.
    fn tied_to(&self, var: Var, poly: &Poly, tests: &[Poly]) -> (Poly, Poly) {
        let symbols = self.symbols;
        let of_term = |vars: &[Var]| vars.iter().fold(LoopSet::NONE, |all, &var| all | symbols.var_loops(var));
        let terms = poly.terms().iter().map(|term| of_term(term.0.vars()));
        let links: Vec<_> = terms.chain(tests.iter().map(|test| symbols.loops(test))).collect();
        let meets = |a: LoopSet, b: LoopSet| a.without(b) != a;
        let grow = |tied: LoopSet| links.iter().filter(|&&link| meets(link, tied)).fold(tied, |all, &link| all | link);
        let tied = symbols.loops(poly).iter().fold(symbols.var_loops(var), |tied, _| grow(tied));
        poly.partition(|monomial, _| meets(of_term(monomial.vars()), tied))
    }

    /// Inside an edge and beyond it, its test bounds the counters.
    fn lowest_by_cases(
        &mut self,
        (edge, test): (Var, Poly),
        poly: &Poly,
        tests: &[Poly],
        keep: LoopSet,
    ) -> Option<Poly> {
        let mut answers = Vec::new();
        for (value, known) in [(0, test.clone()), (1, -test - 1)] {
            let tests = [tests, &[known.tightened()]].concat();
            if !Constraints::of(self.symbols, &tests).prove_empty(self.budget) {
                answers.push(self.lowest(&self.symbols.substitute(poly, edge, &value.into()), &tests, keep)?);
            }
        }
        // In an empty domain any answer is right.
        let least = answers.into_iter().reduce(|a, b| self.pick(a, b, false));
        Some(least.unwrap_or(Poly::ZERO)).filter(|answer| !answer.is_lost())
    }

    /// The minima and maxima in a form.
    fn intricacy(&self, poly: &Poly) -> usize {
        let is_choice = |var: &Var| matches!(*self.symbols.get(*var), Symbol::Min(..) | Symbol::Max(..));
        self.symbols.parts(poly).into_iter().filter(is_choice).count()
    }

    fn lowest_without(&mut self, var: Var, poly: &Poly, tests: &[Poly], keep: LoopSet) -> Option<Poly> {
        let (slope, rest) = poly.linear_in(var)?;
        let rising = self.is_rising(&slope, tests)?;
        let symbol = self.symbols.get(var);
        let bound = match &*symbol {
            Symbol::Min(a, b) | Symbol::Max(a, b) => {
                let greater = matches!(*symbol, Symbol::Max(..)) == rising;
                let turn = self
                    .mirror(var)
                    .filter(|_| greater)
                    .and_then(|it| self.lowest(&(&rest + &slope * &it), tests, keep));
                let answer = match [a, b].map(|one| self.lowest(&(&rest + &slope * one), tests, keep)) {
                    // Either is a valid answer, and an intricate one would soon outgrow what a guard can compute.
                    [Some(a), Some(b)] if greater && self.intricacy(&a).max(self.intricacy(&b)) > MOST_CHOICES => {
                        [a, b].into_iter().min_by_key(|answer| self.intricacy(answer))
                    }
                    [Some(a), Some(b)] => Some(self.pick(a, b, greater)).filter(|answer| !answer.is_lost()),
                    [a, b] => a.or(b).filter(|_| greater),
                };
                return turn.into_iter().chain(answer).reduce(|a, b| self.pick(a, b, true)).filter(|it| !it.is_lost());
            }
            Symbol::Data { low, high, .. } => if rising { low } else { high }.clone(),
            Symbol::Div(dividend, divisor) if self.symbols.loops(divisor).is_empty() => {
                let end =
                    if rising { self.lowest(dividend, tests, keep) } else { self.highest(dividend, tests, keep) }?;
                self.symbols.div(&end, divisor)
            }
            Symbol::Loaded { .. } if self.symbols.is_entry(var) => {
                let (lower, upper) = domain::bounds(self.symbols, tests, var);
                let (bounds, end) = if rising { (lower, Statistic::Least) } else { (upper, Statistic::Greatest) };
                let end = self.tables.contains(&var).then(|| self.symbols.statistic(var, end).into());
                let tests = domain::without_entries(self.symbols, tests, vec![var]);
                let answers =
                    bounds.iter().chain(&end).filter_map(|it| self.lowest(&(&rest + &slope * it), &tests, keep));
                let answers: Vec<_> = answers.collect();
                return answers.into_iter().reduce(|a, b| self.pick(a, b, true)).filter(|answer| !answer.is_lost());
            }
            _ => return None,
        };
        self.lowest(&(rest + slope * bound), tests, keep)
    }

    /// Whether a slope is never negative rather than never positive. Where that is open, the likelier sign is
    /// assumed, with sizes and strides taken to be positive.
    fn is_rising(&mut self, slope: &Poly, tests: &[Poly]) -> Option<bool> {
        if let Some(constant) = slope.as_constant() {
            return Some(constant >= 0);
        }
        let claims = [true, false]
            .map(|rising| (rising, self.lowest(&if rising { slope.clone() } else { -slope }, tests, LoopSet::NONE)));
        let claims: Vec<_> = claims.into_iter().filter_map(|(rising, claim)| Some((rising, claim?))).collect();
        if let Some((rising, _)) = claims.iter().find(|(_, claim)| self.holds(claim)) {
            return Some(*rising);
        }
        let (rising, guess) = claims
            .into_iter()
            .filter(|(_, claim)| !self.refutes(claim))
            .min_by_key(|(_, claim)| claim.leading().1 < 0)?;
        self.assume(&guess);
        self.guesses.push(guess);
        Some(rising)
    }
}
