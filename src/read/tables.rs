//! Finds the tables whose entries stand in bounds and conditions; see [`crate::model::Statistic`].

use super::reader::Reader;
use crate::model::{Access, LoopId, LoopSet, Poly, Predicate, Refusal, Statement, Symbol, Var, unique};
use itertools::Itertools;

impl Reader<'_> {
    /// Whether a form may be a test: it is affine, but for entries of tables if the reading takes those.
    pub(super) fn may_be_test(&self, form: &Poly) -> bool {
        let symbols = &self.nest.symbols;
        if self.guesses.no_tables { symbols.is_affine(form) } else { symbols.is_linear(form) }
    }

    /// Whether a test of entries tells more than a flag. Between loops, it must be the one that skips a loop without
    /// iterations. In an innermost loop, it must bound another counter than those that walk the tables.
    pub(super) fn is_worth_a_test(&mut self, id: LoopId, test: &Poly) -> bool {
        let counts = self.inner_counts(id);
        let symbols = &self.nest.symbols;
        let walked = symbols.entries(test).fold(LoopSet::NONE, |all, entry| all | symbols.var_loops(entry));
        walked.is_empty()
            || counts.iter().any(|count| [count - 1, -count].iter().any(|it| it.tightened() == *test))
            || counts.is_empty() && !symbols.loops(test).without(walked).is_empty()
    }

    /// The trip counts of the loops directly inside one.
    pub(super) fn inner_counts(&mut self, id: LoopId) -> Vec<Poly> {
        let inner = self.shapes[id.index()].order.iter().filter_map(|&block| self.inner_loop(id, block)).collect_vec();
        inner.into_iter().filter_map(|inner| self.trips(inner)).map(|trips| trips.last - trips.first + 1).collect()
    }

    /// Lists the tables, and returns for each the iterations in which the original loads all its entries.
    pub(super) fn find_tables(&mut self, loads: &[Statement]) -> Vec<(Var, Predicate)> {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let assumed = nest.assumptions.iter().flat_map(|assumption| &assumption.predicate.tests);
        let tests = nest.statements().flat_map(Statement::tests).chain(assumed);
        let walk = |entry: Var| {
            let (Symbol::Loaded { address, .. }, id) = (&*symbols.get(entry), nest.loop_of_entry(entry)) else {
                return None;
            };
            let (bounds, (stride, start)) = (nest.bounds(id), address.offset.linear_in(symbols.counter(id))?);
            let is_side = |test: &Poly| {
                let loops = symbols.loops(test);
                symbols.is_affine(test) && loops.len() <= 1 && (!loops.contains(id) || bounds.contains(test))
            };
            (stride.as_constant().is_some() && symbols.loops(&start).is_empty() && bounds.iter().all(is_side))
                .then_some(())?;
            let is_full = |load: &&Statement| {
                let access = Access { address: address.clone(), ..load.accesses()[0].clone() };
                (load.accesses()[0] == access || self.runs_one_ahead(load, &access, &load.predicate.tests, loads))
                    && load.predicate.flags.is_empty()
                    && load.predicate.tests.iter().all(is_side)
            };
            Some(loads.iter().find(is_full)?.predicate.clone())
        };
        let entries = unique(tests.flat_map(|test| symbols.entries(test)));
        let walks = entries.iter().map(|&entry| Ok((entry, walk(entry).ok_or(entry)?))).collect();
        match walks {
            Ok(walks) => {
                self.nest.tables = entries;
                walks
            }
            Err(entry) => {
                self.nest.tables = vec![entry];
                self.refuse(Refusal::UnsafeLoad(self.nest.symbols.load_of(entry).expect("a load")));
                Vec::new()
            }
        }
    }

    /// The tests of a load without the bounds of ragged loops that never are empty and that do not move it.
    pub(super) fn without_ragged_bounds(&self, load: &Statement) -> Vec<Poly> {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let (mut tests, moving) = (load.predicate.tests.clone(), symbols.loops(&load.accesses()[0].address.sum()));
        let ragged =
            (0..nest.loops.len()).map(|at| LoopId(at as u8)).filter(|&id| symbols.has_entries(&nest.at(id).last));
        for id in ragged.rev().filter(|&id| nest.at(id).never_empty && !moving.contains(id)) {
            let bounds = nest.bounds(id);
            if tests.iter().all(|test| bounds.contains(test) || !symbols.loops(test).contains(id)) {
                tests.retain(|test| !symbols.loops(test).contains(id));
            }
        }
        tests
    }
}
