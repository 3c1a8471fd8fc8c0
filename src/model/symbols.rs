//! What the variables of polynomials stand for.
//!
//! Minimum, maximum and division are variables too. So `min(a, b) >= 0` says "both", `max(a, b) >= 0`
//! says "either", and one type serves for subscripts, bounds and conditions.

use super::{Address, FAR, Interval, LoopId, LoopSet, Poly, ValueId, Var, extend_unique};
use rustc_hash::FxHashMap as HashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// Counts a loop's iterations upwards, in steps of one.
    Counter(LoopId),
    /// A value from outside the nest.
    Parameter {
        value: ValueId,
        range: Interval,
    },
    /// What memory holds at an address that the nest never writes.
    Loaded {
        address: Address,
        bits: u32,
        pointer: bool,
        /// A comparison of that with a value from outside the nest. With one, the symbol is its outcome: one or zero.
        test: Option<ValueId>,
    },
    /// A value that the nest computes and of which only bounds are known. `trend` is what it roughly follows.
    Data {
        value: ValueId,
        loops: LoopSet,
        low: Poly,
        high: Poly,
        trend: Option<Poly>,
    },
    /// Something about all entries of a table, which the guard works out.
    Statistic(Var, super::Statistic),
    /// Stands in for a phi while its step is sought.
    Unknown(ValueId, LoopSet),
    Min(Poly, Poly),
    Max(Poly, Poly),
    /// Rounds down. A divisor below one counts as one.
    Div(Poly, Poly),
}

/// Symbols share parts but are walked as trees, so their size is capped.
const MOST_PARTS: usize = 200;

/// Both sides of a [`Symbols::clamp`] in an address fit so many bits. A sum over the most clamps then fits 64.
pub const CLAMP_BITS: u32 = 56;
pub const MOST_CLAMPS: usize = 32;

/// The largest factor of a counter in a bound, so that combined bounds stay far from overflow.
const STEEPEST: i128 = 1 << 8;

#[derive(Clone, PartialEq)]
struct Entry {
    symbol: Rc<Symbol>,
    loops: LoopSet,
    range: Interval,
    load: Option<ValueId>,
    /// The symbols in it, counted as a tree.
    size: usize,
    /// Whether it or one of its parts is data, and whether one is a load. Most are neither, and need no walk.
    has_data: bool,
    has_load: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Symbols {
    entries: RefCell<Vec<Entry>>,
    known: RefCell<HashMap<Rc<Symbol>, Var>>,
    /// The counters again, which are asked for most.
    counters: RefCell<Vec<Option<Var>>>,
    /// Parameters that are as likely negative as positive, such as the direction of a walk.
    pub directions: Vec<Var>,
}

impl Symbols {
    /// Work stops well before the table of variables is full.
    pub fn is_crowded(&self) -> bool {
        self.entries.borrow().len() > 20_000
    }

    /// Takes the symbols that an equal table has gained since.
    pub fn catch_up_with(&self, other: &Self) {
        self.entries.replace(other.entries.borrow().clone());
        self.known.replace(other.known.borrow().clone());
        self.counters.replace(other.counters.borrow().clone());
    }

    pub fn var(&self, symbol: Symbol) -> Var {
        if let Some(&var) = self.known.borrow().get(&symbol) {
            return var;
        }
        let loops = match &symbol {
            Symbol::Counter(id) => LoopSet::of([*id]),
            Symbol::Parameter { .. } | Symbol::Statistic(..) => LoopSet::NONE,
            Symbol::Loaded { address, .. } => self.loops(&address.sum()),
            Symbol::Data { loops, .. } | Symbol::Unknown(_, loops) => *loops,
            Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) => self.loops(a) | self.loops(b),
        };
        let range = Self::range_by(&symbol, |poly| self.range(poly));
        let size = 1 + match &symbol {
            Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) | Symbol::Data { low: a, high: b, .. } => {
                self.size(a) + self.size(b)
            }
            Symbol::Loaded { address, .. } => self.size(&address.sum()),
            _ => 0,
        };
        let (has_data, has_load) = match &symbol {
            Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) => {
                (self.has_data(a) || self.has_data(b), self.has_load(a) || self.has_load(b))
            }
            Symbol::Loaded { address, .. } => (self.has_data(&address.sum()), true),
            Symbol::Data { .. } => (true, false),
            _ => (false, false),
        };
        let symbol = Rc::new(symbol);
        let mut entries = self.entries.borrow_mut();
        let var = Var(entries.len().try_into().expect("a table that is not crowded"));
        entries.push(Entry { symbol: symbol.clone(), loops, range, load: None, size, has_data, has_load });
        self.known.borrow_mut().insert(symbol, var);
        var
    }

    fn size(&self, poly: &Poly) -> usize {
        poly.vars().map(|var| self.entries.borrow()[usize::from(var.0)].size).sum()
    }

    /// Whether two polynomials cannot be the parts of a new symbol.
    pub fn are_unwieldy(&self, a: &Poly, b: &Poly) -> bool {
        a.is_lost() || b.is_lost() || self.is_crowded() || self.size(a) + self.size(b) > MOST_PARTS
    }

    /// The range of a symbol, given the ranges of its parts.
    pub fn range_by(symbol: &Symbol, range: impl Fn(&Poly) -> Interval) -> Interval {
        match symbol {
            Symbol::Counter(_) | Symbol::Unknown(..) => Interval::ALL,
            Symbol::Parameter { range, .. } => *range,
            Symbol::Statistic(..) => Interval::signed(64),
            Symbol::Loaded { test: Some(_), .. } => Interval::new(0, 1),
            Symbol::Loaded { bits, pointer: true, .. } if *bits < 64 => Interval::unsigned(*bits),
            Symbol::Loaded { bits, .. } => Interval::signed(*bits),
            Symbol::Data { low, high, .. } => Interval::new(range(low).low, range(high).high),
            Symbol::Min(a, b) | Symbol::Max(a, b) => {
                let (a, b) = (range(a), range(b));
                let pick = if matches!(symbol, Symbol::Min(..)) { i128::min } else { i128::max };
                Interval::new(pick(a.low, b.low), pick(a.high, b.high))
            }
            Symbol::Div(a, b) => match (range(a), b.as_constant()) {
                (a, Some(b)) if a.within(Interval::signed(100)) => {
                    Interval::new(a.low.div_euclid(b), a.high.div_euclid(b))
                }
                (a, _) => Interval::new(a.low.min(0), a.high.max(0)),
            },
        }
    }

    pub fn get(&self, var: Var) -> Rc<Symbol> {
        self.entries.borrow()[usize::from(var.0)].symbol.clone()
    }

    pub fn counter(&self, id: LoopId) -> Var {
        let mut counters = self.counters.borrow_mut();
        counters.len().le(&id.index()).then(|| counters.resize(id.index() + 1, None));
        *counters[id.index()].get_or_insert_with(|| self.var(Symbol::Counter(id)))
    }

    /// A [`Symbol::Loaded`], which remembers the first load that it was made for.
    pub fn loaded(&self, address: Address, bits: u32, pointer: bool, load: ValueId) -> Var {
        self.with_load(Symbol::Loaded { address, bits, pointer, test: None }, load)
    }

    /// The outcome of a comparison with what memory holds.
    pub fn tested(&self, address: Address, bits: u32, test: ValueId, load: ValueId) -> Var {
        self.with_load(Symbol::Loaded { address, bits, pointer: false, test: Some(test) }, load)
    }

    fn with_load(&self, symbol: Symbol, load: ValueId) -> Var {
        let var = self.var(symbol);
        self.entries.borrow_mut()[usize::from(var.0)].load.get_or_insert(load);
        var
    }

    pub fn load_of(&self, var: Var) -> Option<ValueId> {
        self.entries.borrow()[usize::from(var.0)].load
    }

    pub fn var_loops(&self, var: Var) -> LoopSet {
        self.entries.borrow()[usize::from(var.0)].loops
    }

    pub fn varies(&self, var: Var) -> bool {
        !self.var_loops(var).is_empty()
    }

    /// The loops whose iterations can change the polynomial.
    pub fn loops(&self, poly: &Poly) -> LoopSet {
        poly.vars().fold(LoopSet::NONE, |set, var| set | self.var_loops(var))
    }

    /// The terms that vary in the nest, and the others.
    pub fn split_varying(&self, poly: &Poly) -> (Poly, Poly) {
        poly.partition(|monomial, _| monomial.vars().iter().any(|&var| self.varies(var)))
    }

    /// Whether the polynomial is a sum of counters times constants and of something invariant.
    pub fn is_affine(&self, poly: &Poly) -> bool {
        self.is_sum_of(poly, |var| matches!(*self.get(var), Symbol::Counter(_)))
    }

    /// The same with entries of tables beside the counters.
    pub fn is_linear(&self, poly: &Poly) -> bool {
        self.is_sum_of(poly, |var| matches!(*self.get(var), Symbol::Counter(_)) || self.is_entry(var))
    }

    fn is_sum_of(&self, poly: &Poly, is_term: impl Fn(Var) -> bool) -> bool {
        let counter = |vars: &[Var]| matches!(vars, [var] if is_term(*var));
        let mut varying = poly.terms().iter().filter(|term| term.0.vars().iter().any(|&var| self.varies(var)));
        !poly.is_lost() && varying.all(|term| counter(term.0.vars()) && term.1.abs() <= STEEPEST)
    }

    /// Whether every coefficient, inside its symbols too, fits 64 bits.
    pub fn is_small(&self, poly: &Poly) -> bool {
        let small = |poly: &Poly| !poly.is_lost() && poly.terms().iter().all(|term| i64::try_from(term.1).is_ok());
        small(poly) && !self.has(poly, |symbol| matches!(symbol, Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) if !small(a) || !small(b)))
    }

    /// The sides of a minimum or a maximum that holds an index in, and whether it is a maximum.
    pub fn clamp(&self, var: Var) -> Option<([Poly; 2], bool)> {
        let symbol = self.get(var);
        let (Symbol::Min(a, b) | Symbol::Max(a, b)) = &*symbol else { return None };
        let is_near = [a, b].iter().all(|side| side.constant_term().abs() < FAR);
        (is_near && self.varies(var) && !self.has_data(&var.into()))
            .then(|| ([a.clone(), b.clone()], matches!(*symbol, Symbol::Max(..))))
    }

    /// One where a test is negative, and else zero. An index is in the interior of its array where its edges are zero.
    pub fn edge(&self, test: &Poly) -> Poly {
        self.min(self.max(-test, Poly::ZERO), 1.into())
    }

    /// The test of an [`Self::edge`] that varies.
    pub fn edge_test(&self, var: Var) -> Option<Poly> {
        let beside = |var: Var, limit: i128, greater: bool| {
            let (sides, _) = self.clamp(var).filter(|&(_, is_maximum)| is_maximum == greater)?;
            sides.contains(&limit.into()).then(|| sides.into_iter().find(|side| side.as_constant().is_none()))?
        };
        Some(-beside(beside(var, 1, false)?.as_var()?, 0, true)?)
    }

    /// What a form comes to where all its edges are zero.
    pub fn interior(&self, poly: &Poly) -> Poly {
        self.rewrite(poly, &|var| self.edge_test(var).map(|_| Poly::ZERO))
    }

    pub fn var_range(&self, var: Var) -> Interval {
        self.entries.borrow()[usize::from(var.0)].range
    }

    pub fn range(&self, poly: &Poly) -> Interval {
        Interval::of(poly, |var| self.var_range(var))
    }

    pub fn min(&self, a: Poly, b: Poly) -> Poly {
        self.pick(a, b, false)
    }

    pub fn max(&self, a: Poly, b: Poly) -> Poly {
        self.pick(a, b, true)
    }

    /// The greater of the two if `greater`, else the lesser.
    pub fn pick(&self, a: Poly, b: Poly, greater: bool) -> Poly {
        let gap = self.range(&(&a - &b));
        if self.are_unwieldy(&a, &b) {
            Poly::LOST
        } else if gap.low >= 0 || gap.high <= 0 {
            if (gap.low >= 0) == greater { a } else { b }
        } else {
            let (a, b) = if a < b { (a, b) } else { (b, a) };
            // The end of a type's range stays outside, where the guard need not compute with it.
            let far = [a.constant_term(), b.constant_term()].into_iter().min_by_key(|constant| constant.abs());
            let far = far.filter(|constant| constant.abs() >= FAR).unwrap_or(0);
            let (a, b) = (a - far, b - far);
            Poly::from(self.var(if greater { Symbol::Max(a, b) } else { Symbol::Min(a, b) })) + far
        }
    }

    /// `dividend / divisor`, rounded down.
    pub fn div(&self, dividend: &Poly, divisor: &Poly) -> Poly {
        if self.are_unwieldy(dividend, divisor) {
            return Poly::LOST;
        }
        let Some(constant) = divisor.as_constant().map(|constant| constant.max(1)) else {
            return self.var(Symbol::Div(dividend.clone(), divisor.clone())).into();
        };
        let (whole, rest) = dividend.partition(|_, factor| factor % constant == 0);
        let rest = match rest.as_constant() {
            Some(rest) => rest.div_euclid(constant).into(),
            None => Poly::from(self.var(Symbol::Div(rest, constant.into()))),
        };
        whole.map(|_, factor| factor / constant) + rest
    }

    /// Replaces a variable everywhere but in the bounds of data.
    pub fn substitute(&self, poly: &Poly, old: Var, new: &Poly) -> Poly {
        self.rewrite(poly, &|var| (var == old).then(|| new.clone()))
    }

    /// Replaces variables, inside other symbols too.
    pub fn rewrite(&self, poly: &Poly, value: &dyn Fn(Var) -> Option<Poly>) -> Poly {
        poly.replace(|var| {
            value(var).or_else(|| match &*self.get(var) {
                Symbol::Counter(_) | Symbol::Parameter { .. } => None,
                _ if !self.parts(&var.into()).into_iter().any(|part| value(part).is_some()) => None,
                Symbol::Min(a, b) => Some(self.min(self.rewrite(a, value), self.rewrite(b, value))),
                Symbol::Max(a, b) => Some(self.max(self.rewrite(a, value), self.rewrite(b, value))),
                Symbol::Div(a, b) => Some(self.div(&self.rewrite(a, value), &self.rewrite(b, value))),
                &Symbol::Loaded { ref address, bits, pointer, test } => {
                    Some(match (self.rewrite_address(address, value), self.load_of(var)) {
                        (Some(address), Some(load)) => {
                            self.with_load(Symbol::Loaded { address, bits, pointer, test }, load).into()
                        }
                        _ => Poly::LOST,
                    })
                }
                _ => None,
            })
        })
    }

    pub fn rewrite_address(&self, address: &Address, value: &dyn Fn(Var) -> Option<Poly>) -> Option<Address> {
        let offset = self.rewrite(&address.offset, value);
        Some(Address {
            base: self.rewrite(&address.base.into(), value).as_var().filter(|_| !offset.is_lost())?,
            offset,
        })
    }

    /// Every variable that the polynomial's value is made from, each after its own parts.
    pub fn parts(&self, poly: &Poly) -> Vec<Var> {
        let mut found = Vec::new();
        self.collect(poly, false, &mut found);
        found
    }

    /// Like [`Self::parts`], with those that only the bounds of data mention.
    pub fn parts_and_bounds(&self, poly: &Poly) -> Vec<Var> {
        let mut found = Vec::new();
        self.collect(poly, true, &mut found);
        found
    }

    fn collect(&self, poly: &Poly, bounds: bool, found: &mut Vec<Var>) {
        for var in poly.vars() {
            if found.contains(&var) {
                continue;
            }
            match &*self.get(var) {
                Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) => {
                    [a, b].into_iter().for_each(|part| self.collect(part, bounds, found))
                }
                Symbol::Data { low, high, .. } if bounds => {
                    [low, high].into_iter().for_each(|part| self.collect(part, bounds, found))
                }
                Symbol::Loaded { address, .. } => self.collect(&address.sum(), bounds, found),
                _ => {}
            }
            extend_unique(found, [var]);
        }
    }

    pub fn has(&self, poly: &Poly, test: impl Fn(&Symbol) -> bool) -> bool {
        self.has_by(poly, &test)
    }

    fn has_by(&self, poly: &Poly, test: &dyn Fn(&Symbol) -> bool) -> bool {
        poly.vars().map(|var| self.get(var)).any(|symbol| {
            test(&symbol)
                || match &*symbol {
                    Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) => {
                        self.has_by(a, test) || self.has_by(b, test)
                    }
                    Symbol::Loaded { address, .. } => {
                        self.has_by(&address.base.into(), test) || self.has_by(&address.offset, test)
                    }
                    _ => false,
                }
        })
    }

    pub fn has_data(&self, poly: &Poly) -> bool {
        poly.vars().any(|var| self.entries.borrow()[usize::from(var.0)].has_data)
    }

    fn has_load(&self, poly: &Poly) -> bool {
        poly.vars().any(|var| self.entries.borrow()[usize::from(var.0)].has_load)
    }

    /// The loads among the polynomial's parts.
    pub fn loads(&self, poly: &Poly) -> Vec<Var> {
        let parts = if self.has_load(poly) { self.parts(poly) } else { Vec::new() };
        parts.into_iter().filter(|&var| self.load_of(var).is_some()).collect()
    }
}
