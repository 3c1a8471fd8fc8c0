//! Entries of tables in the bounds, tests and subscripts of random nests, and values for them.

use super::random::Random;
use crate::model::sample::{Sample, Values};
use crate::model::{LoopId, Poly, Symbol};

impl Random {
    pub fn with_tables(seed: u64) -> Self {
        let mut random = Self::new(seed);
        random.tables = vec![random.sample.pointer(), random.sample.pointer()];
        random
    }

    /// An open loop that may walk a table, in so many of a hundred cases.
    fn walker(&mut self, percent: u8) -> Option<LoopId> {
        (!self.tables.is_empty() && self.rng.u8(..100) < percent).then_some(())?;
        let nest = &self.sample.nest;
        let is_side = |test: &Poly| nest.symbols.is_affine(test) && nest.symbols.loops(test).len() <= 1;
        let loops = self.sample.loops().iter().copied().filter(|&id| nest.at(id).predicate.tests.iter().all(is_side));
        self.rng.choice(loops.collect::<Vec<_>>())
    }

    /// The entry of the first table is `ahead` elements on. That of the second lies in a struct, and goes backwards.
    fn entry_of(&mut self, id: LoopId, table: usize, ahead: i128) -> Poly {
        let index = Poly::from(self.sample.nest.symbols.counter(id)) + ahead;
        self.sample.entry(self.tables[table], id, index * [4, -12][table]).into()
    }

    pub fn entry(&mut self, percent: u8) -> Option<Poly> {
        let (id, table) = (self.walker(percent)?, usize::from(self.rng.u8(..4) == 0));
        Some(self.entry_of(id, table, 0))
    }

    /// The first and last count of a loop, if entries are to give them.
    pub fn ragged_bounds(&mut self) -> Option<(Poly, Poly)> {
        let id = self.walker(60)?;
        let (entry, size) = (self.entry_of(id, 0, 0), Poly::from(self.sizes[self.rng.usize(..2)]));
        let outer = self.rng.choice(self.counters())?;
        Some(match self.rng.u8(..12) {
            0 => (entry, self.entry_of(id, 0, 1) - 1),
            1 => (self.entry_of(id, 1, 0), entry),
            2 => (entry, size),
            3 => (0.into(), size - entry),
            4 => (outer, entry),
            5 => (0.into(), entry * 2 - 3),
            6 => (0.into(), entry + self.entry(100)? - 3),
            _ => (self.rng.i128(0..2).into(), entry - 1),
        })
    }

    /// A condition that compares an entry with a counter, as in `x + dx[t] < n`.
    pub fn test_of_entry(&mut self) -> Option<Poly> {
        let (entry, counter) = (self.entry(40)?, self.rng.choice(self.counters())?);
        let test = match self.rng.u8(..6) {
            0 => Poly::from(self.sizes[self.rng.usize(..2)]) - counter - entry,
            1 => counter + entry - 4,
            2 => entry - counter * 2,
            3 => counter + entry - self.entry(100)?,
            _ => counter - entry,
        };
        Some(test + self.rng.i128(-1..2))
    }

    /// At times adds an entry to one of the subscripts, or takes one from it.
    pub fn move_by_entry(&mut self, subscripts: &mut [Poly]) {
        if let Some(entry) = self.entry(15) {
            let subscript = &mut subscripts[self.rng.usize(..subscripts.len())];
            *subscript = &*subscript + entry * [1, -1][self.rng.usize(..2)];
        }
    }

    /// Adds places for the tables, which may lie in an array, and the entries that the nest loads. It adds no others.
    pub fn with_entries(&mut self, mut values: Values) -> Values {
        let Self { rng, sample, .. } = self;
        for (&table, far) in self.tables.iter().zip([1 << 22, 1 << 23]) {
            values.insert(table, if rng.u8(..8) == 0 { (1 << 20) + 4 * rng.i128(-12..40) } else { far });
        }
        for &entry in &sample.nest.tables {
            let (kind, mut sum) = (rng.u8(..8), 0);
            for at in sample.iterations(&sample.nest.at(sample.nest.loop_of_entry(entry)).path, &values) {
                sum += rng.i128(0..3);
                let value = match kind {
                    0 => rng.i128(-3..6),
                    1 if rng.u8(..4) == 0 => 12,
                    1 => rng.i128(0..2),
                    2 => sum,
                    3 => 4,
                    4 => rng.i128(0..8),
                    _ => rng.i128(1..7),
                };
                values.entry(sample.cell(entry, &at)).or_insert(value);
            }
        }
        values
    }
}

/// The addresses of the entries among some values.
pub fn entry_bytes(sample: &Sample, values: &Values) -> impl Iterator<Item = i128> {
    let start = |&var| match &*sample.nest.symbols.get(var) {
        Symbol::Loaded { address, .. } => Some(sample.evaluate(&address.sum(), values)),
        _ => None,
    };
    values.keys().filter_map(start).flat_map(|start| start..start + 4)
}
