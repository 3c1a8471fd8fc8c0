//! Lists the loads behind the polynomials, each with the iterations in which the original is sure to make it.

use super::reader::{EarlierLoad, Pending, Reader};
use crate::llvm::Function;
use crate::model::{
    Access, Address, Assumption, InvariantLoad, LoopSet, Poly, Predicate, Reason, Refusal, Statement, Symbol, ValueId,
    Var, unique,
};
use crate::solver::domain::{self, Budget};
use itertools::Itertools;

/// Fields closer than this share a page for nearly all addresses of their struct.
pub const NEAR_FIELDS: i128 = 256;

/// Whether a sanitizer would report a load that the program does not make, although its memory is there.
pub fn is_watched(function: Function) -> bool {
    ["thread", "address", "hwaddress", "memtag"].iter().any(|name| function.has_attribute(&format!("sanitize_{name}")))
}

/// The size of a page, where a function can read all of one or nothing. ARM's memory tags guard less than that.
pub fn page_bytes(function: Function) -> Option<i64> {
    (function.triple().starts_with("x86_64") && !is_watched(function)).then_some(4096)
}

impl Reader<'_> {
    /// Takes all loads of the nest, dead ones too, and what their addresses need.
    pub(super) fn list_fixed_loads(&mut self, loads: &[Statement], mut wishes: Vec<Pending>) {
        let (mut uses, mut read) = (self.find_tables(loads), 0);
        if self.obstacle.is_some() {
            return;
        }
        uses.extend(self.loads_in_statements());
        while !uses.is_empty() || read < self.nest.assumptions.len() {
            let assumptions = &self.nest.assumptions[std::mem::replace(&mut read, self.nest.assumptions.len())..];
            uses.extend(self.loads_in(
                assumptions.iter().map(|assumption| (vec![assumption.condition.clone()], &assumption.predicate)),
            ));
            for (var, predicate) in uses.drain(..).unique() {
                let (fixed, load) = match self.fixed(var, predicate, loads) {
                    Ok(found) => found,
                    Err(refusal) => return self.refuse(refusal),
                };
                // The guard loads where the polynomial points, so it must know first that the original does too.
                for mut wish in wishes.extract_if(.., |wish| load.is_some() && wish.owner == load) {
                    (wish.assumption.steers, wish.assumption.position) = (true, wish.assumption.position - 1);
                    self.grant(wish);
                }
                if !self.nest.invariant_loads.iter().any(|other| other.var == var && other.tests == fixed.tests) {
                    self.nest.invariant_loads.push(fixed);
                }
            }
        }
    }

    fn loads_in_statements(&self) -> Vec<(Var, Predicate)> {
        self.loads_in(self.nest.statements().map(|statement| {
            let addresses = statement.accesses().iter().map(|access| access.address.sum());
            (addresses.chain(statement.polys()).collect(), &statement.predicate)
        }))
    }

    /// The loads in forms and in the predicates under which they are used, each with that predicate.
    fn loads_in<'p>(&self, uses: impl Iterator<Item = (Vec<Poly>, &'p Predicate)>) -> Vec<(Var, Predicate)> {
        let (symbols, mut found) = (&self.nest.symbols, Vec::new());
        for (predicate, group) in &uses.chunk_by(|&(_, predicate)| predicate) {
            let polys = group.flat_map(|(polys, _)| polys).chain(predicate.tests.iter().cloned());
            let parts = polys.flat_map(|poly| symbols.parts_and_bounds(&poly));
            let loads = unique(parts.filter(|&var| symbols.load_of(var).is_some()));
            let mut predicate = predicate.clone();
            predicate.tests.retain(|test| !symbols.has_entries(test));
            found.extend(loads.into_iter().map(|var| (var, predicate.clone())));
        }
        found
    }

    /// With the load of the nest that vouches for it, if it needs one.
    fn fixed(
        &mut self,
        var: Var,
        used: Predicate,
        loads: &[Statement],
    ) -> Result<(InvariantLoad, Option<ValueId>), Refusal> {
        let symbols = &self.nest.symbols;
        let (Symbol::Loaded { address, bits, .. }, Some(source)) = (&*symbols.get(var), symbols.load_of(var)) else {
            unreachable!("not a load")
        };
        let access = Access {
            address: address.clone(),
            bytes: bits.div_ceil(8),
            write: false,
            update: None,
            if_changed: false,
            source,
        };
        if self.is_readable(address, access.bytes) {
            return Ok((InvariantLoad { var, access, tests: Vec::new(), position: None, first_seen: 0 }, None));
        }
        let varies = symbols.varies(var);
        let mut same = loads.iter().filter(|load| load.accesses()[0].same_bytes(&access));
        let first = same.clone().next();
        let load = same
            .find(|load| {
                load.predicate.flags.is_empty()
                    && (!varies || self.follows(&used.tests, &self.without_ragged_bounds(load)))
            })
            .or_else(|| loads.iter().find(|load| self.runs_one_ahead(load, &access, &used.tests, loads)));
        let Some(load) = load else {
            let found = match first {
                _ if varies => None,
                Some(first) => self.beside_a_sure_load(var, first, loads),
                None => self.first_of_table(var, &access, loads),
            };
            return found.map(|(fixed, load)| (fixed, Some(load))).ok_or(Refusal::UnsafeLoad(source));
        };
        let position_of = |load: &Statement| self.nest.positions.get(&load.value).copied();
        let position = position_of(load).ok_or(Refusal::UnsafeLoad(source))?;
        let first_seen = first.and_then(position_of).map_or(position, |first| first.min(position));
        let tests = if varies { self.beside_remainders(used.tests, load) } else { self.without_ragged_bounds(load) };
        Ok((InvariantLoad { var, access, tests, position: Some(position), first_seen }, Some(load.value)))
    }

    /// The tests of a use without those of the loops for left-over iterations, if the load is made even where those are empty.
    fn beside_remainders(&self, used: Vec<Poly>, load: &Statement) -> Vec<Poly> {
        let (nest, mut wider) = (&self.nest, used.clone());
        wider.retain(|test| {
            !nest.remainders.iter().any(|id| nest.at(id).predicate.tests.contains(test))
                || load.predicate.tests.contains(test)
        });
        if wider != used && self.follows(&wider, &self.without_ragged_bounds(load)) { wider } else { used }
    }

    /// The entry that a walk through a table starts with.
    fn first_of_table(&self, var: Var, access: &Access, loads: &[Statement]) -> Option<(InvariantLoad, ValueId)> {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let load = loads.iter().find(|load| load.value == access.source && load.predicate.flags.is_empty())?;
        let entry = load.accesses()[0].address.sum();
        let id = symbols.loops(&entry).iter().exactly_one().ok()?;
        (nest.at_first(&entry, LoopSet::of([id])) == access.address.sum()).then_some(())?;
        let tests = [&load.predicate.tests[..], &[&nest.at(id).first - symbols.counter(id)]].concat();
        let position = *nest.positions.get(&load.value)?;
        let fixed =
            InvariantLoad { var, access: access.clone(), tests, position: Some(position), first_seen: position };
        Some((fixed, load.value))
    }

    /// A field that the nest loads only under a condition on data. The guard may load it if it lies in the same page as
    /// a field that the original is sure to load.
    fn beside_a_sure_load(
        &mut self,
        var: Var,
        load: &Statement,
        loads: &[Statement],
    ) -> Option<(InvariantLoad, ValueId)> {
        let (nest, access, page) = (&self.nest, &load.accesses()[0], page_bytes(self.host.function)?);
        let ahead = self.earlier_loads.iter().map(|earlier| (&earlier.address, &[][..], 0));
        let inside = loads.iter().filter(|other| other.predicate.flags.is_empty()).filter_map(|other| {
            Some((&other.accesses()[0].address, &other.predicate.tests[..], *nest.positions.get(&other.value)?))
        });
        let fields = ahead.chain(inside).filter_map(|it| Some((it.0.beyond(&access.address)?, it.1, it.2)));
        let first_seen = *nest.positions.get(&load.value)?;
        let near = fields.filter(|&(gap, _, position)| gap.abs() < NEAR_FIELDS && position < first_seen);
        let (gap, tests, _) = near.min_by_key(|field| field.0.abs())?;
        let ends = [gap.min(0), gap.max(i128::from(access.bytes) - 1)];
        let [low, high] = ends.map(|end| nest.symbols.div(&(access.address.sum() + end), &i128::from(page).into()));
        let (tests, source, position) = (tests.to_vec(), load.value, Some(first_seen));
        self.nest.assumptions.push(Assumption {
            condition: low - high,
            predicate: Predicate { tests: tests.clone(), flags: Vec::new() },
            reason: Reason::IndexWrap,
            source,
            steers: true,
            position: first_seen - 1,
        });
        Some((InvariantLoad { var, access: access.clone(), tests, position, first_seen }, source))
    }

    /// Whether memory can be read as soon as the nest is reached.
    fn is_readable(&self, address: &Address, bytes: u32) -> bool {
        let known_bytes = self
            .pointer_of(address.base)
            .filter(|_| self.nest.symbols.load_of(address.base).is_none() && !is_watched(self.host.function))
            .map_or(0, |base| self.host.dereferenceable_bytes(base));
        let is_known = |offset: i128| offset >= 0 && offset + i128::from(bytes) <= known_bytes.into();
        let touched = |earlier: &EarlierLoad| {
            earlier.address == *address && self.host.function.store_size(earlier.load.ty()) >= bytes.into()
        };
        self.earlier_loads.iter().any(touched) || address.offset.as_constant().is_some_and(is_known)
    }

    fn follows(&self, known: &[Poly], tests: &[Poly]) -> bool {
        let budget = Budget::default();
        tests.iter().all(|test| domain::implies(&self.nest.symbols, known, test, &budget))
    }

    /// Whether each iteration's entry of a table was loaded in the iteration before, and the first one ahead of the loop.
    pub(super) fn runs_one_ahead(&self, load: &Statement, entry: &Access, used: &[Poly], loads: &[Statement]) -> bool {
        let symbols = &self.nest.symbols;
        let Ok(id) = symbols.loops(&entry.address.sum()).iter().exactly_one() else { return false };
        let (counter, first) = (symbols.counter(id), &self.nest.at(id).first);
        let at = |address: &Address, count: &Poly| Address {
            base: address.base,
            offset: symbols.substitute(&address.offset, counter, count),
        };
        let (before, own) = (Poly::from(counter) - 1, &load.accesses()[0]);
        let tests: Vec<_> =
            load.predicate.tests.iter().map(|test| symbols.substitute(test, counter, &before)).collect();
        let start = Access { address: at(&entry.address, first), ..entry.clone() };
        let loads_start = |other: &Statement| {
            other.accesses()[0].same_bytes(&start)
                && other.predicate.flags.is_empty()
                && !domain::counters(symbols, &other.predicate.tests).contains(id)
                && self.nest.positions.get(&other.value) < self.nest.positions.get(&load.value)
                && self.follows(used, &other.predicate.tests)
        };
        (at(&own.address, &before), own.bytes) == (entry.address.clone(), entry.bytes)
            && load.predicate.flags.is_empty()
            && (self.is_readable(&start.address, start.bytes) || loads.iter().any(loads_start))
            && self.follows(&[used, &[&before - first]].concat(), &tests)
    }
}
