//! A product may skip the terms whose factor is zero: `if b[k] != 0 { c += b[k] * a[k] }`. Where no factor is, it is a
//! plain product. So one copy does without the test, and the guard looks at the factors first.

use super::Reading;
use crate::llvm::Opcode;
use crate::model::{Action, Flag, Group, LoopId, Operands, Place, Statement, ValueId, unique};
use itertools::Itertools;

/// In a shallower nest, to look at the factors takes about as long as to use them.
const LEAST_DEPTH: usize = 3;

impl Reading {
    /// Whether [`Self::without_zeros`] would give another nest.
    pub fn skips_zeros(&self) -> bool {
        self.factors().is_some()
    }

    /// The nest where each factor that it tests is a normal number. The processor may read a denormal as zero.
    pub fn without_zeros(mut self) -> Option<Self> {
        let (flags, operands) = self.factors()?;
        for statement in self.nest.groups.iter_mut().flat_map(|group| &mut group.statements) {
            statement.predicate.flags.retain(|flag| !flags.contains(flag));
        }
        (self.nest.operands, self.is_for_tiles) = (Some(operands), true);
        Some(self)
    }

    /// The tests for zero that skip a whole innermost loop, with what they test.
    fn factors(&self) -> Option<(Vec<Flag>, Operands)> {
        let nest = &self.nest;
        // The guard would load ahead of its look at the factors what the original may skip.
        let has_tables = nest.invariant_loads.iter().any(|load| nest.symbols.varies(load.var));
        let is_plain = self.obstacle.is_none() && nest.operands.is_none() && !has_tables;
        (is_plain && nest.loops.iter().all(|own| own.never_empty)).then_some(())?;
        let kernels = nest.groups.iter().filter(|group| group.loops.len() >= LEAST_DEPTH && nest.is_leaf(group));
        let skips = |group: &Group| {
            let (flags, inner) = (group.predicate().flags, *group.loops.last()?);
            let flag = flags.into_iter().filter(|flag| nest.statement(flag.0).is_some()).exactly_one().ok()?;
            Some((flag, self.tested(flag, inner)?))
        };
        let (flags, values): (Vec<_>, Vec<_>) = kernels.filter_map(skips).unzip();
        let source = nest.statement(flags.first()?.0)?.source;
        Some((flags, Operands { values: unique(values), exponent: None, source }))
    }

    /// The load of a float ahead of a loop, if the flag holds wherever that gives a normal number.
    fn tested(&self, Flag(test, wanted): Flag, inner: LoopId) -> Option<ValueId> {
        let nest = &self.nest;
        let Statement { action: Action::Compute(operands, _), source, .. } = nest.statement(test)? else { return None };
        let comparison = Some(self.origin.value(*source)).filter(|it| it.opcode() == Some(Opcode::FCmp))?;
        let (relation, zero, load) = (comparison.relation()?, comparison.operand(1), nest.statement(operands[0])?);
        let Action::Load(Place::Memory(access)) = &load.action else { return None };
        (zero == zero.ty().zero()
            && matches!(zero.ty().float_bits(), Some(32 | 64))
            && !zero.ty().is_vector()
            && [relation.less, relation.greater, !relation.equal] == [wanted; 3]
            && load.predicate.flags.is_empty()
            && !load.has_data(&nest.symbols)
            && !nest.symbols.loops(&access.address.sum()).contains(inner))
        .then_some(load.value)
    }
}
