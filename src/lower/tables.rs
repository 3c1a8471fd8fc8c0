//! Tests with entries of tables. A loop takes its bounds from an entry only where that is known to be in its table.
//! Elsewhere it runs to the table's least or greatest entry, and each statement makes the test for itself.

use super::{Context, Lowering};
use crate::model::{Leaf, Poly};

impl Lowering<'_> {
    /// Whether a form can be evaluated without a load outside a table.
    pub(super) fn is_at_hand(&self, form: &Poly, context: &Context) -> bool {
        let (nest, symbols) = (self.nest, &self.nest.symbols);
        symbols.entries(form).all(|entry| {
            let mut ranges = nest.tables.iter().filter_map(|&table| nest.within_table(entry, table));
            symbols.var_loops(entry).without(context.bound()).is_empty()
                && ranges.any(|tests| tests.iter().all(|test| self.is_known(test, context)))
        })
    }

    /// What a leaf's tests of entries ask of the loops.
    pub(super) fn asked_by_tables(&self, leaf: &Leaf, context: &Context) -> Vec<Poly> {
        let usable = |[exact, relaxed]: &[Poly; 2]| {
            let exact = self.ground(exact, context);
            if self.is_at_hand(&exact, context) { exact } else { self.ground(relaxed, context) }
        };
        self.shape(leaf).of_tables.iter().map(usable).collect()
    }

    /// Those of the tests that the loops leave open. Fails if the loops do not settle their variables.
    pub(super) fn masks(&self, leaf: &Leaf, context: &Context) -> Option<Vec<Poly>> {
        let tests =
            self.unknown(self.shape(leaf).of_tables.iter().map(|[exact, _]| self.ground(exact, context)), context);
        tests.iter().all(|test| self.nest.symbols.loops(test).without(context.bound()).is_empty()).then_some(tests)
    }
}
