//! Works a schedule out into a [`Plan`]: where scalars live, the bounds of each loop, and what its body does.

mod innermost;
mod recompute;
mod storage;
mod tree;

use crate::legality::{Conditions, Oracle, check_order};
use crate::model::{
    Dim, Group, Guard, LoopId, LoopSet, Nest, Plan, Refusal, Scalar, ScalarId, Schedule, Statement, ValueId,
    remove_dead_statements, unique,
};
use crate::options::Options;
use crate::profitability::Target;
use rustc_hash::FxHashMap as HashMap;
use std::collections::BTreeMap;

/// The nest's statements on their way into a new order.
#[derive(Clone)]
pub struct Draft<'a> {
    nest: &'a Nest,
    runs: Vec<Group>,
    scalars: Vec<Scalar>,
    schedule: Schedule,
    oracle: Oracle<'a>,
    target: Target,
    options: &'a Options,
    next_value: u32,
    /// The scalar that takes a value to other runs.
    carriers: BTreeMap<ValueId, ScalarId>,
    /// The scalars that have a slot for each iteration in a strip of a loop.
    slotted: Vec<(ScalarId, LoopId)>,
    jammed: bool,
}

/// Checks a schedule, and finds room for the scalars that it keeps alive for longer.
pub fn draft<'a>(
    nest: &'a Nest,
    schedule: Schedule,
    oracle: Oracle<'a>,
    target: Target,
    options: &'a Options,
) -> Result<Draft<'a>, Refusal> {
    let mut draft = Draft {
        nest,
        runs: nest.groups.clone(),
        scalars: nest.scalars.clone(),
        schedule,
        oracle,
        target,
        options,
        next_value: nest.types.len() as u32,
        carriers: BTreeMap::new(),
        slotted: Vec::new(),
        jammed: false,
    };
    draft.check()?;
    draft.recompute_cheap_values();
    remove_dead_statements(&mut draft.runs, &nest.results, &nest.symbols);
    let mut in_place = draft.clone();
    if in_place.use_destinations() && in_place.cut_for_slots().and_then(|()| in_place.check()).is_ok() {
        return Ok(in_place);
    }
    draft.cut_for_slots()?;
    draft.check()?;
    Ok(draft)
}

impl<'a> Draft<'a> {
    /// The plan, whose guard is still to be made from the conditions.
    pub fn finish(mut self) -> Result<(Plan, Conditions<'a>), Refusal> {
        let (slots, buffer_bytes) = self.lay_out_slots();
        let nodes = self.tree().ok_or(Refusal::NeverPasses)?;
        let symbols = &self.nest.symbols;
        let loads = self.nest.invariant_loads.iter().map(|fixed| fixed.var).filter(|&var| !symbols.varies(var));
        let plan = Plan {
            guard: Guard { steps: Vec::new(), loads: unique(loads) },
            distributed: self.is_distributed(),
            apart: self.oracle.bases_apart(),
            schedule: self.schedule,
            nodes,
            slots,
            buffer_bytes,
            tiled: false,
            jammed: self.jammed,
        };
        Ok((plan, self.oracle.into_conditions().ok_or(Refusal::NeverPasses)?))
    }

    fn check(&mut self) -> Result<(), Refusal> {
        check_order(&self.runs, &self.scalars, &self.schedule, &mut self.oracle)
    }

    fn fresh_value(&mut self) -> ValueId {
        self.next_value += 1;
        ValueId(self.next_value - 1)
    }

    fn new_scalar(&mut self, like: ValueId, private_to: LoopSet) -> ScalarId {
        self.scalars.push(Scalar { private_to, order_free_in: LoopSet::NONE, like });
        ScalarId(self.scalars.len() - 1)
    }

    /// The run and statement that define each value.
    fn definitions(&self) -> HashMap<ValueId, (usize, Statement)> {
        let of_run = |(at, run): (usize, &Group)| {
            run.statements.iter().map(|statement| (statement.value, (at, statement.clone()))).collect::<Vec<_>>()
        };
        self.runs.iter().enumerate().flat_map(of_run).collect()
    }

    /// Of the loops around a scalar, those whose iterations overlap in time between two runs.
    fn interleaved(&self, around: LoopSet, first: usize, last: usize) -> LoopSet {
        let shared = self.schedule.shared(&self.runs, first, last);
        LoopSet::of(around.iter().filter(|&id| !shared.contains(&Dim::Counter(id))))
    }

    fn filled_runs(&self) -> Vec<usize> {
        (0..self.runs.len()).filter(|&run| !self.runs[run].statements.is_empty()).collect()
    }

    fn is_distributed(&self) -> bool {
        self.filled_runs().windows(2).any(|pair| {
            let common = self.runs[pair[0]].loops.iter().copied().filter(|id| self.runs[pair[1]].loops.contains(id));
            !self.interleaved(LoopSet::of(common), pair[0], pair[1]).is_empty()
        })
    }
}
