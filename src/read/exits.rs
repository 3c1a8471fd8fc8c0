//! Panics on data, which no guard can rule out. Each becomes a statement, and a copy that meets one hands back.
//!
//! Such a copy computes ahead of the panic. It may raise floating-point flags there, which Rust leaves unspecified, so
//! the exits of other languages stay obstacles. It may load ahead only what is sure to be there.

use super::control::is_dead_end;
use super::instructions::{Kind, classify};
use super::reader::{Reader, Spot};
use crate::llvm::{Block, Loop, Opcode, Value};
use crate::model::{Action, Assumption, FAR, Flag, LoopSet, Nest, Poly, Reason, Refusal, Statement, Var};
use crate::symbols::source_name;
use itertools::Itertools;

/// The attribute of a draft whose loop is cut so short that all its loads stay in pages which the original has read.
pub const STAYS_IN_PAGES: &str = "loop-interchange-stays-in-pages";

const PANICS: [&str; 4] = ["core::panicking::", "core::option::", "core::result::", "core::slice::index::"];
/// How many blocks may lie between an exit and its panic.
const MOST_BLOCKS: usize = 4;
const MOST_LINKS: usize = 6;

/// Whether an exit of a loop is a two-way branch to one of Rust's panics.
pub fn is_panic((from, to): (Block, Block), natural: Loop) -> bool {
    let blocks = std::iter::successors(Some(to), |block| block.successors().into_iter().exactly_one().ok());
    let mut callees = blocks.take(MOST_BLOCKS).flat_map(Block::instructions).filter_map(Value::callee);
    from.terminator().opcode() == Some(Opcode::Br)
        && is_dead_end(to, natural)
        && callees.any(|callee| PANICS.iter().any(|start| source_name(&callee.name()).starts_with(start)))
}

/// Whether nothing comes of a value, as of a load that a draft has replaced.
fn is_unused(value: Value, links: usize) -> bool {
    value.users().all(|user| links > 0 && matches!(classify(user), Kind::Compute) && is_unused(user, links - 1))
}

/// Whether a condition can fail for some value of the data, whatever the sizes are.
fn is_hopeless(nest: &Nest, condition: &Poly) -> bool {
    let (symbols, range) = (&nest.symbols, nest.symbols.range(condition));
    let is_data = |var: Var| symbols.has_data(&var.into());
    let of_data = condition.partition(|monomial, _| monomial.vars().iter().any(|&var| is_data(var))).0;
    symbols.has_data(condition)
        && (range.low < 0 && condition.vars().all(is_data) || symbols.range(&of_data).low < -FAR)
}

/// The branches of a nest that depend on data which only its type bounds.
pub fn on_data(nest: &Nest) -> impl Iterator<Item = &Assumption> {
    nest.assumptions.iter().filter(|it| it.reason == Reason::Bounds && is_hopeless(nest, &it.condition))
}

impl Reader<'_> {
    /// Adds the statement for a side exit, if it is a panic on data and the reading is one past those.
    pub(super) fn speculate(&mut self, from: Block, to: Block, spot: &Spot) -> Option<()> {
        (self.guesses.past_panics && !self.root.contains(to) && is_panic((from, to), self.root)).then_some(())?;
        let parts = self.edge(from, to).negated().conjuncts();
        parts.iter().any(|part| is_hopeless(&self.nest, &part.as_sym(&self.nest.symbols).poly)).then_some(())?;
        let (condition, branch) = (from.condition()?, from.terminator());
        let (flag, value) = (Flag(self.id(condition), from.successors()[0] == to), self.id(branch));
        self.push(value, condition, branch, spot, Action::Exit(flag));
        self.position += 1;
        self.nest.positions.insert(value, self.position);
        Some(())
    }

    pub(super) fn find_readable_loads(&mut self) {
        let groups = self.nest.groups.iter().filter(|group| group.statements.iter().any(Statement::is_exit));
        let Some(around_exits) = groups.map(|group| LoopSet::of(group.loops.clone())).reduce(|a, b| a | b) else {
            return;
        };
        let (mut readable, mut is_ahead) = (Vec::new(), true);
        for statement in self.nest.statements().cloned().collect_vec() {
            is_ahead &= !statement.is_exit();
            let (Action::Load(_), [access]) = (&statement.action, statement.accesses()) else { continue };
            let is_readable = !statement.has_data(&self.nest.symbols)
                && (self.host.function.has_attribute(STAYS_IN_PAGES)
                    || is_ahead && self.is_loaded_at_once(&statement, around_exits)
                    || self.keep_in_slice(&statement).is_some());
            readable.extend(is_readable.then_some(access.source));
        }
        self.nest.readable.extend(readable);
    }

    /// Refuses a nest that has dropped a load which only its panics use, if a store may change what that finds. The
    /// original would load it again after the copy has given up.
    pub(super) fn check_dropped_loads(&mut self, loads: &[Statement]) {
        let nest = &self.nest;
        let kept = nest.statements().flat_map(|one| one.accesses().iter().map(|it| (it, &one.predicate.tests)));
        let (stores, kept): (Vec<_>, Vec<_>) = kept.partition(|(access, _)| access.write);
        let is_seen = |load: &Statement| {
            let (access, base) = (&load.accesses()[0], load.accesses()[0].address.base);
            let is_invariant = nest.symbols.loops(&access.address.sum()).is_empty();
            let mut all = kept.iter().copied().chain(nest.invariant_loads.iter().map(|it| (&it.access, &it.tests)));
            let is_apart = |other: Var| nest.distinct.contains(&(base.min(other), base.max(other)));
            all.any(|(other, tests)| {
                other.same_bytes(access) && (is_invariant || tests.iter().all(|it| load.predicate.tests.contains(it)))
            }) || stores.iter().all(|(store, _)| is_apart(store.address.base))
                || is_unused(self.origin.value(load.source), MOST_LINKS)
        };
        let exit = nest.statements().find(|statement| statement.is_exit()).filter(|_| !loads.iter().all(is_seen));
        exit.map(|exit| exit.source).inspect(|&source| self.refuse(Refusal::Exit(source)));
    }
}
