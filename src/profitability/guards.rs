//! Counts what the guard of a copy does. The checker has not made it yet, so this goes by the nest.

use super::features::{Counts, Feature::*};
use super::sizes::Scenario;
use super::steps::Setting;
use crate::model::{Ancestor, LoopSet, Placed, Statement, unique};
use itertools::Itertools;

/// The guard tests each position that an inspector has noted for wrapping at both ends, and for overlap.
const TESTS_OF_AN_ENTRY: f64 = 3.0;

pub struct GuardModel {
    fixed: Counts,
    /// For each table of rows: the loops that walk it, and whether the rows are written.
    tables: Vec<(LoopSet, bool)>,
    /// See [`super::Target::inspection`].
    inspection: f64,
}

impl GuardModel {
    pub fn new(setting: &Setting, leaves: &[Placed]) -> Self {
        let (nest, mut fixed) = (setting.nest, Counts::default());
        let accesses = || nest.statements().flat_map(Statement::accesses);
        let is_written = |base| accesses().any(|access| access.write && access.address.base == base);
        let bases = unique(accesses().map(|access| access.address.base));
        let bases = bases.into_iter().map(|base| (base, is_written(base))).collect_vec();
        let may_overlap = |[a, b]: &[&(_, bool); 2]| {
            (a.1 || b.1) && !nest.distinct.contains(&(a.0, b.0)) && !nest.distinct.contains(&(b.0, a.0))
        };
        let overlaps = bases.iter().array_combinations().filter(may_overlap).count();
        let mut buffers = leaves.iter().flat_map(|placed| &placed.path);
        let packs = buffers.any(|it| match it {
            Ancestor::Buffer(buffer) => buffer.panel.is_some(),
            Ancestor::Loop(band) => band.is_whole,
            Ancestor::Choice(..) => false,
        });
        fixed.add(Guards, 1.0);
        fixed.add(GuardTests, (nest.assumptions.len() + 2 * overlaps) as f64);
        fixed.add(Dispatches, f64::from(setting.vectors != setting.target.vectors));
        fixed.add(PoolClaims, f64::from(packs || setting.target.has_claimed));
        let tables = bases.iter().map(|&(base, written)| (nest.symbols.var_loops(base), written));
        Self {
            fixed,
            tables: tables.filter(|(loops, _)| !loops.is_empty()).collect(),
            inspection: setting.target.inspection,
        }
    }

    pub fn counts(&self, scenario: &Scenario) -> Counts {
        let (mut counts, iterations) = (self.fixed, scenario.trips[0]);
        if self.inspection > 0.0 {
            counts.add(Instructions, self.inspection * iterations);
            counts.add(Rows, TESTS_OF_AN_ENTRY * iterations);
        }
        for &(loops, written) in &self.tables {
            let rows = loops.iter().map(|id| scenario.trips[id.index()]).sum();
            counts.add(Rows, rows);
            counts.add(WrittenRows, if written { rows } else { 0.0 });
        }
        counts
    }
}
