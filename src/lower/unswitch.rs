//! Takes a condition that all iterations share out of an innermost loop. No pass of LLVM does so behind this one.

use super::Lowering;
use crate::model::{
    Action, Block, CountedLoop, Flag, Heat, Node, Place, Predicate, Statement, ValueId, remove_dead_statements_of,
};
use itertools::Itertools;

impl Lowering<'_> {
    /// The loop once for each value of its one shared flag, behind a test of it. It must run at least once.
    /// With several flags, one loop is for the case that all let their statements run, and one for all other cases.
    pub(super) fn unswitched(&self, frame: &CountedLoop) -> Option<Node> {
        let [Node::Block(block @ Block { lanes: None, .. })] = &frame.body[..] else { return None };
        let shared = (frame.parallel && frame.heat == Heat::Hot).then(|| self.shared_values(frame, block))?;
        let branching = block.statements.iter().filter(|statement| !statement.is_speculatable());
        let flags = branching.flat_map(|statement| &statement.predicate.flags).filter(|flag| shared.contains(&flag.0));
        let flags = flags.copied().unique_by(|flag| flag.0).collect_vec();
        // A flag that only counts behind others may be poison without them.
        let is_first = |flag: &Flag| {
            let mut branching = block.statements.iter().filter(|one| !one.is_speculatable());
            branching.any(|one| {
                one.predicate.tests.is_empty() && one.predicate.flags.first().is_some_and(|first| first.0 == flag.0)
            })
        };
        (!flags.is_empty() && flags.iter().all(is_first)).then_some(())?;

        let (setup, rest): (Vec<_>, Vec<_>) =
            block.statements.iter().cloned().partition(|one| shared.contains(&one.value));
        let (taken, otherwise) = match flags[..] {
            [Flag(only, _)] => (vec![Flag(only, true)], vec![Flag(only, false)]),
            _ => (flags, Vec::new()),
        };
        let [yes, no] = [&taken, &otherwise].map(|known| {
            let statements = known.iter().fold(rest.clone(), |all, &flag| self.knowing_flag(&all, flag));
            let is_idle = statements.is_empty();
            let body = vec![Node::Block(Block { statements, ..block.clone() })];
            let side = CountedLoop { body, ..frame.clone() };
            if is_idle {
                Vec::new()
            } else {
                self.without_clamps(&side).unwrap_or_else(|| vec![Node::Loop(Box::new(side))])
            }
        });
        Some(Node::If { setup, when: Predicate { tests: Vec::new(), flags: taken }, yes, no })
    }

    /// The values that each iteration computes alike before it has any effect. The checker has shown that no other
    /// iteration writes what they load.
    fn shared_values(&self, frame: &CountedLoop, block: &Block) -> Vec<ValueId> {
        let (symbols, mut shared) = (&self.nest.symbols, Vec::new());
        let is_outside = |value: &ValueId| block.statements.iter().all(|other| other.value != *value);
        for statement in block.statements.iter().take_while(|statement| !statement.runs_once(self.nest)) {
            let is_held = matches!(statement.action, Action::Load(Place::Scalar(_)))
                && !block.statements.iter().any(|other| other.is_store() && other.scalar() == statement.scalar());
            if (statement.is_repeatable() || is_held)
                && statement.predicate.is_always()
                && statement.polys().iter().all(|poly| !symbols.loops(poly).contains(frame.var))
                && statement.uses(symbols).iter().all(|value| shared.contains(value) || is_outside(value))
            {
                shared.push(statement.value);
            }
        }
        shared
    }

    fn knowing_flag(&self, all: &[Statement], flag: Flag) -> Vec<Statement> {
        let (known, opposite) = (Predicate { tests: Vec::new(), flags: vec![flag] }, Flag(flag.0, !flag.1));
        let runs = |statement: &&Statement| !statement.is_store() || !statement.predicate.flags.contains(&opposite);
        let settle = |statement: &Statement| {
            let action = match &statement.action {
                Action::Choose { when, no, .. } if when.flags.contains(&opposite) => Action::Copy(*no),
                Action::Choose { when, yes, .. } if known.implies(when) => Action::Copy(*yes),
                action => action.clone(),
            };
            Statement { predicate: statement.predicate.beyond(&known), action, ..statement.clone() }
        };
        let mut statements = all.iter().filter(runs).map(settle).collect_vec();
        remove_dead_statements_of(&mut statements, self.nest);
        if only_stores_back(&statements) { Vec::new() } else { statements }
    }
}

/// Whether the statements load one element and store it again as it is.
fn only_stores_back(statements: &[Statement]) -> bool {
    let [first, between @ .., last] = statements else { return false };
    let is_same = match (&first.action, &last.action) {
        (Action::Load(Place::Memory(from)), Action::Store(Place::Memory(to), _)) => from.same_bytes(to),
        (Action::Load(from), Action::Store(to, _)) => from == to,
        _ => false,
    };
    let passes_on = |(earlier, later): (&Statement, &Statement)| matches!(later.action, Action::Copy(value) | Action::Store(_, value) if value == earlier.value);
    is_same && !between.iter().any(Statement::is_store) && statements.iter().tuple_windows().all(passes_on)
}
