//! Can two accesses touch the same byte, in iterations that stand in a given relation?
//!
//! The answer is "no", "no, if the guard checks this", or "maybe".

use super::domain::{Constraints, Side};
use super::loads::Clobber;
use super::spans::{self, FamilyKey};
use super::subscripts::{Delineariser, Equation};
use super::{Conditions, Prover, Relation};
use crate::model::{
    Access, Check, LoopId, Nest, Poly, Reason, Refusal, Statement, Statistic, Test, Var, extend_unique, unique,
};
use itertools::iproduct;
use rustc_hash::FxHashMap as HashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// An access with the iterations in which it may run.
#[derive(Clone, Copy)]
pub struct Site<'s> {
    pub access: &'s Access,
    pub tests: &'s [Poly],
}

pub fn sites(statement: &Statement) -> impl Iterator<Item = Site<'_>> {
    statement.accesses().iter().map(|access| Site { access, tests: &statement.predicate.tests })
}

/// An argument about a pair of accesses, and what it takes for granted.
#[derive(Default)]
struct Proof<'a> {
    checks: Vec<Check>,
    rows: Vec<(FamilyKey, FamilyKey)>,
    /// What iterations that meet must satisfy; `None` if none do.
    meeting: Option<Constraints<'a>>,
    /// The relations tried so far, and whether no such iterations meet.
    excluded: RefCell<HashMap<Relation, bool>>,
}

/// The kinds of proof, cheapest for the guard first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Method {
    RunTimePitches,
    ConstantPitches,
    /// No entry of a table in the tests is negative.
    NaturalEntries,
    DisjointSubscripts,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Bases(Var, Var),
    Sites(usize, usize, Method),
}

/// What all the orders that are tried for a nest can share.
#[derive(Default)]
struct Memo<'a> {
    numbers: HashMap<(Poly, u32, Vec<Poly>), usize>,
    proofs: HashMap<(Subject, Vec<LoopId>), Option<Rc<Proof<'a>>>>,
}

#[derive(Clone)]
pub struct Oracle<'a> {
    nest: &'a Nest,
    /// Every access of the nest. Accesses that are added later must stay within these.
    sites: Vec<Site<'a>>,
    pub conditions: Conditions<'a>,
    typical: Prover<'a>,
    /// Loops by their likely strides, largest first, where run-time strides leave that open.
    pub order: Vec<LoopId>,
    memo: Rc<RefCell<Memo<'a>>>,
    no_wrap: HashMap<Var, Option<Vec<Check>>>,
    rows: Vec<(FamilyKey, FamilyKey)>,
}

impl<'a> Oracle<'a> {
    /// Fails if the nest may overwrite what the guard loads, or touch what a held-back store writes.
    pub fn new(nest: &'a Nest, conditions: Conditions<'a>) -> Result<Self, Refusal> {
        let own = nest.statements().flat_map(sites);
        let fixed = nest.invariant_loads.iter().map(|fixed| Site { access: &fixed.access, tests: &fixed.tests });
        let typical = conditions.typical(nest);
        let all = own.chain(fixed).collect();
        let (order, memo, no_wrap, rows) = Default::default();
        let mut oracle = Self { nest, sites: all, conditions, typical, order, memo, no_wrap, rows };
        let writes: Vec<_> = oracle.sites.iter().filter(|site| site.access.write).copied().collect();
        let mut clobbers = Vec::new();
        for (load, write) in iproduct!(&nest.invariant_loads, writes) {
            let proof = oracle
                .prove(Site { access: &load.access, tests: &load.tests }, write, &Relation::default())
                .ok_or(Refusal::Dependence { first: write.access.source, second: load.access.source })?;
            let (a, b) = (load.access.address.base, write.access.address.base);
            if !nest.distinct.contains(&(a.min(b), a.max(b))) {
                clobbers.push(Clobber { load, store: write, checks: proof.checks.clone() });
            }
        }
        oracle.conditions.settle(&clobbers)?;
        for &(store, id) in &nest.held_back {
            let store = nest.statements().filter(move |statement| statement.value == store).flat_map(sites);
            let inside = nest.groups.iter().filter(move |run| run.loops.contains(&id)).flat_map(|run| &run.statements);
            for (other, write) in iproduct!(inside.flat_map(sites), store.collect::<Vec<_>>()) {
                if !oracle.rule_out(other, write, &Relation::default()) {
                    return Err(Refusal::Dependence { first: write.access.source, second: other.access.source });
                }
            }
        }
        nest.unordered.iter().try_for_each(|id| oracle.show_independent(id))?;
        Ok(oracle)
    }

    fn show_independent(&mut self, id: LoopId) -> Result<(), Refusal> {
        let (nest, counter) = (self.nest, Poly::from(self.nest.symbols.counter(id)));
        let around = nest.at(id).path.iter().copied().filter(|&other| other != id);
        let earlier = Relation::default().same(&nest.symbols, around).less(&counter, &counter);
        let inside = nest.groups.iter().filter(|group| group.loops.contains(&id)).flat_map(|group| &group.statements);
        if let Some(call) = inside.clone().find(|one| one.is_visible() && !one.is_store()) {
            return Err(Refusal::Call(call.source));
        }
        let all: Vec<_> = inside.flat_map(sites).collect();
        let mut pairs =
            iproduct!(all.iter().copied(), all.iter().copied()).filter(|(a, b)| a.access.write || b.access.write);
        let conflict = pairs.find(|&(a, b)| !self.rule_out(a, b, &earlier));
        conflict.map_or(Ok(()), |(a, b)| Err(Refusal::Dependence { first: a.access.source, second: b.access.source }))
    }

    /// Whether the accesses cannot conflict in such iterations, with more in the guard if need be.
    pub fn rule_out(&mut self, first: Site, second: Site, relation: &Relation) -> bool {
        !first.access.write && !second.access.write || self.prove(first, second, relation).is_some()
    }

    /// Finds a proof, and adds to the guard what it takes for granted.
    fn prove(&mut self, first: Site, second: Site, relation: &Relation) -> Option<Rc<Proof<'a>>> {
        let proof = self.find_proof(first, second, relation, |_, _| true)?;
        extend_unique(&mut self.conditions.checks, proof.checks.iter().cloned());
        extend_unique(&mut self.rows, proof.rows.iter().copied());
        Some(proof)
    }

    /// Like [`Self::rule_out`], with the guard as it is.
    pub fn is_ruled_out(&mut self, first: Site, second: Site, relation: &Relation) -> bool {
        !first.access.write && !second.access.write
            || self.find_proof(first, second, relation, Self::is_granted).is_some()
    }

    /// The pairs of base pointers that the guard or their origin keeps apart.
    pub fn bases_apart(&self) -> Vec<(Var, Var)> {
        let bases = unique(self.sites.iter().map(|site| site.access.address.base));
        let checked = |a, b| {
            self.memo
                .borrow()
                .proofs
                .get(&(Subject::Bases(a, b), Vec::new()))
                .and_then(Option::as_ref)
                .is_some_and(|proof| self.is_granted(proof))
        };
        let pairs = bases.iter().flat_map(|&a| bases.iter().map(move |&b| (a, b)));
        pairs.filter(|&(a, b)| a < b && (self.nest.distinct.contains(&(a, b)) || checked(a, b))).collect()
    }

    /// Everything that the answers so far depend on.
    pub fn into_conditions(mut self) -> Option<Conditions<'a>> {
        let keys = unique(self.rows.iter().flat_map(|&(a, b)| [a, b]));
        // The run-time test has one bit for each family.
        (keys.len() < 64).then_some(())?;
        let families = keys.iter().map(|&key| spans::family(self.nest, &mut self.conditions.prover, &self.sites, key));
        self.conditions.families = families.collect::<Option<_>>()?;
        for family in self.conditions.families.iter().filter(|_| self.nest.pointer_bits < 64) {
            self.conditions.checks.extend(spans::no_wrap(&family.start, &family.end, &None, self.nest.pointer_bits));
        }
        let number = |key| keys.iter().position(|&other| other == key);
        self.conditions.family_pairs =
            self.rows.iter().map(|&(a, b)| number(a).zip(number(b))).collect::<Option<_>>()?;
        Some(self.conditions)
    }

    fn is_granted(&self, proof: &Proof) -> bool {
        let granted = |check: &Check| {
            self.conditions.checks.contains(check)
                || matches!(&check.test, Test::NotNegative(poly) if self.conditions.prover.holds(poly))
        };
        proof.checks.iter().all(granted) && proof.rows.iter().all(|pair| self.rows.contains(pair))
    }

    fn find_proof(
        &mut self,
        first: Site,
        second: Site,
        relation: &Relation,
        usable: fn(&Self, &Proof) -> bool,
    ) -> Option<Rc<Proof<'a>>> {
        self.conditions.prover.budget.spend(5)?;
        let (a, b) = (first.access.address.base, second.access.address.base);
        let subjects = if a == b || spans::rows_of_one_table(self.nest, &self.conditions.prover, [a, b]).is_some() {
            let (a, b) = (self.number(first), self.number(second));
            let natural = (!self.conditions.prover.tables.is_empty()).then_some(Method::NaturalEntries);
            let methods = [Method::RunTimePitches, Method::ConstantPitches].into_iter().chain(natural);
            methods.chain([Method::DisjointSubscripts]).map(|method| Subject::Sites(a, b, method)).collect()
        } else {
            vec![Subject::Bases(a.min(b), a.max(b))]
        };
        subjects.into_iter().find_map(|subject| {
            let key = (subject, if matches!(subject, Subject::Sites(..)) { self.order.clone() } else { Vec::new() });
            let known = self.memo.borrow().proofs.get(&key).cloned();
            let proof = known.unwrap_or_else(|| {
                let proof = match subject {
                    Subject::Bases(a, b) => self.prove_bases(a, b),
                    Subject::Sites(.., method) => self.prove_sites(first, second, method),
                };
                // Another order may use the proof, and must then check the signs that were assumed here.
                let guesses = self.conditions.guesses();
                let proof = proof
                    .map(|proof| Rc::new(Proof { checks: guesses.into_iter().chain(proof.checks).collect(), ..proof }));
                self.memo.borrow_mut().proofs.insert(key, proof.clone());
                proof
            });
            proof.filter(|proof| usable(self, proof) && self.excludes(proof, relation))
        })
    }

    fn number(&mut self, site: Site) -> usize {
        let numbers = &mut self.memo.borrow_mut().numbers;
        let next = numbers.len();
        *numbers.entry((site.access.address.sum(), site.access.bytes, site.tests.to_vec())).or_insert(next)
    }

    fn excludes(&self, proof: &Proof, relation: &Relation) -> bool {
        let Some(meeting) = &proof.meeting else { return true };
        if let Some(&known) = proof.excluded.borrow().get(relation) {
            return known;
        }
        let mut meeting = meeting.clone();
        relation.add_to(&mut meeting);
        let excluded = meeting.prove_empty(self.conditions.prover.budget);
        proof.excluded.borrow_mut().insert(relation.clone(), excluded);
        excluded
    }

    fn prove_bases(&mut self, a: Var, b: Var) -> Option<Proof<'a>> {
        let mut proof = Proof::default();
        let prover = &mut self.conditions.prover;
        if self.nest.distinct.contains(&(a, b)) {
            return Some(proof);
        }
        match spans::row_of(prover, a).zip(spans::row_of(prover, b)) {
            Some(((a, _), (b, _))) => proof.rows.push((a, b)),
            None => proof.checks = spans::apart(prover, &self.sites, [a, b], self.nest.pointer_bits)?,
        }
        Some(proof)
    }

    fn no_wrap(&mut self, base: Var) -> Option<Vec<Check>> {
        let checks = || {
            let spans = spans::spans(&mut self.conditions.prover, &self.sites, base)?;
            Some(
                spans
                    .iter()
                    .flat_map(|(scan, span)| spans::no_wrap(&span.start, &span.end, scan, self.nest.pointer_bits))
                    .collect(),
            )
        };
        self.no_wrap.entry(base).or_insert_with(checks).clone()
    }

    fn prove_sites(&mut self, first: Site, second: Site, method: Method) -> Option<Proof<'a>> {
        let symbols = &self.nest.symbols;
        let (a, b) = (&first.access.address, &second.access.address);
        // Where one access is made wherever the other is, only a nest that does nothing would pass such a test.
        let covers = |wide: Site, narrow: Site| wide.tests.iter().all(|test| narrow.tests.contains(test));
        if method == Method::DisjointSubscripts && a == b && (covers(first, second) || covers(second, first)) {
            return None;
        }
        let mut proof = Proof::default();
        let mut equations = vec![Equation::new(
            symbols,
            &a.offset,
            &b.offset,
            1 - i128::from(first.access.bytes),
            i128::from(second.access.bytes) - 1,
        )];
        match spans::rows_of_one_table(self.nest, &self.conditions.prover, [a.base, b.base]) {
            Some((family, [a, b])) => {
                proof.rows.push((family, family));
                equations.push(Equation::new(symbols, &a, &b, 0, 0));
            }
            None if symbols.varies(a.base) => return None,
            None => proof.checks = self.no_wrap(a.base)?,
        }
        let mut delineariser = Delineariser {
            prover: &mut self.conditions.prover,
            typical: &self.typical,
            tests: [first.tests, second.tests],
            order: &self.order,
            constants: method != Method::RunTimePitches,
            conditions: Vec::new(),
        };
        let equations: Vec<_> = equations.into_iter().flat_map(|equation| delineariser.split(equation)).collect();
        let check = |test, reason| Check { test: Test::NotNegative(test), scan: None, reason };
        if method == Method::DisjointSubscripts {
            let mut ways = Vec::new();
            for equation in &equations {
                let Some((low, high)) = delineariser.reach(equation) else { continue };
                ways.extend(
                    [low - (equation.high + 1), -high + (equation.low - 1)]
                        .into_iter()
                        .filter(|way| delineariser.is_plausible(way)),
                );
            }
            proof.checks.push(check(ways.into_iter().reduce(|a, b| symbols.max(a, b))?, Reason::Overlap));
        } else {
            let mut meeting = Constraints::of(symbols, first.tests);
            second.tests.iter().for_each(|test| meeting.require(test, Side::Second));
            for equation in &equations {
                let (first, second) = (&equation.first + &equation.rest, &equation.second);
                meeting.relate(&(&first - equation.low), &-second, false);
                meeting.relate(&(-first + equation.high), second, false);
            }
            let sides = [(first, Side::First), (second, Side::Second)];
            for (site, side) in sides.into_iter().filter(|_| method == Method::NaturalEntries) {
                for entry in site.tests.iter().flat_map(|test| symbols.entries(test)) {
                    meeting.require(&entry.into(), side);
                    proof.checks.push(check(symbols.statistic(entry, Statistic::Least).into(), Reason::Overlap));
                }
            }
            proof.meeting = Some(meeting);
        }
        proof.checks.extend(delineariser.conditions.into_iter().map(|condition| check(condition, Reason::RowPitch)));
        Some(proof)
    }
}
