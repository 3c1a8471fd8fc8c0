//! The x87 unit, whose registers are more precise than memory. Its results depend on which values pass through memory.

use super::reader::Reader;
use crate::model::{Action, Group, LoopSet, Place, Refusal, Statement};

impl Reader<'_> {
    /// Allows only floating-point work that each iteration starts from memory and ends there, in any order.
    pub(super) fn check_precision(&mut self) {
        let triple = self.host.function.triple();
        let is_x86 = ["i386", "i486", "i586", "i686"].iter().any(|name| triple.starts_with(name));
        if !is_x86 || self.host.target().vector_bits > 0 {
            return;
        }
        self.origin.has_excess_precision = true;
        let lasting = self.nest.groups.iter().find_map(|group| {
            let mut floats =
                group.statements.iter().filter(|statement| self.origin.value(statement.like).ty().is_float());
            floats.find(|statement| self.may_outlast_iteration(group, statement))
        });
        if let Some(statement) = lasting {
            self.refuse(Refusal::ExcessPrecision(statement.source));
        }
    }

    fn may_outlast_iteration(&self, group: &Group, statement: &Statement) -> bool {
        let symbols = &self.nest.symbols;
        match &statement.action {
            Action::Load(Place::Memory(_)) => false,
            Action::Store(Place::Memory(store), _) => {
                let mut loads = self.nest.statements().flat_map(Statement::accesses).filter(|access| !access.write);
                symbols.loops(&store.address.sum()) != LoopSet::of(group.loops.iter().copied())
                    || loads.any(|load| load.address.base == store.address.base && !load.same_bytes(store))
            }
            _ => statement.scalar().is_some() || !self.nest.is_leaf(group),
        }
    }
}
