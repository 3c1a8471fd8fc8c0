//! Panics on data, which no guard can rule out. Each becomes a statement, and a copy that meets one hands back.
//!
//! Such a copy computes ahead of the panic. It may raise floating-point flags there, which Rust leaves unspecified, so
//! the exits of other languages stay obstacles. It may load ahead only what is sure to be there.

use super::control::is_dead_end;
use super::reader::{Reader, Spot};
use crate::llvm::{Block, Loop, Opcode, Value};
use crate::model::{
    Access, Action, Address, Assumption, FAR, Flag, LoopSet, Nest, Poly, Reason, Statement, Symbol, Var, extend_unique,
};
use crate::symbols::source_name;
use itertools::Itertools;

/// The attribute of a draft whose loop is cut so short that all its loads stay in pages which the original has read.
pub const STAYS_IN_PAGES: &str = "loop-interchange-stays-in-pages";

const PANICS: [&str; 4] = ["core::panicking::", "core::option::", "core::result::", "core::slice::index::"];
const SLICE_PANICS: [&str; 2] = ["core::panicking::panic_bounds_check", "core::slice::index::"];
/// How many blocks may lie between an exit and its panic.
const MOST_BLOCKS: usize = 4;

fn calls_one_of(exit: Block, starts: &[&str]) -> bool {
    let blocks = std::iter::successors(Some(exit), |block| block.successors().into_iter().exactly_one().ok());
    let mut callees = blocks.take(MOST_BLOCKS).flat_map(Block::instructions).filter_map(Value::callee);
    callees.any(|callee| starts.iter().any(|start| source_name(&callee.name()).starts_with(start)))
}

/// Whether an exit of a loop is a two-way branch to one of Rust's panics.
pub fn is_panic((from, to): (Block, Block), natural: Loop) -> bool {
    from.terminator().opcode() == Some(Opcode::Br) && is_dead_end(to, natural) && calls_one_of(to, &PANICS)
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
            let is_readable = self.host.function.has_attribute(STAYS_IN_PAGES)
                || is_ahead && self.is_loaded_at_once(&statement, around_exits)
                || self.lies_in_slice(&statement, access);
            extend_unique(
                &mut readable,
                (is_readable && !statement.has_data(&self.nest.symbols)).then_some(access.source),
            );
        }
        self.nest.readable.extend(readable);
    }

    /// Whether the first iteration of some loops makes all the loads that a statement ever does.
    fn is_loaded_at_once(&self, load: &Statement, loops: LoopSet) -> bool {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let is_bound = |test: &Poly| {
            let Ok(id) = symbols.loops(test).iter().exactly_one() else { return false };
            let (own, counter) = (nest.at(id), symbols.counter(id));
            [-&own.first + counter, &own.last - counter].iter().any(|bound| symbols.conjuncts(bound).contains(test))
        };
        let stands_still = |form: &Poly| symbols.loops(form).without(loops) == symbols.loops(form);
        load.predicate.flags.is_empty()
            && stands_still(&load.accesses()[0].address.sum())
            && load.predicate.tests.iter().all(|test| stands_still(test) || is_bound(test))
    }

    /// Whether the guard keeps a load inside a slice, by ruling out the bounds check of that very slice.
    fn lies_in_slice(&mut self, load: &Statement, access: &Access) -> bool {
        let is_slice_check = |check: &&Assumption| {
            let exits = self.origin.value(check.source).block().into_iter().flat_map(Block::successors);
            check.reason == Reason::Bounds
                && check.predicate.tests.iter().all(|test| load.predicate.tests.contains(test))
                && exits.filter(|&to| !self.root.contains(to)).any(|to| calls_one_of(to, &SLICE_PANICS))
        };
        let checks = self.nest.assumptions.iter().filter(is_slice_check).map(|it| it.condition.clone()).collect_vec();
        let end = &access.address.offset + i128::from(access.bytes);
        checks.into_iter().any(|margin| {
            let lengths = margin.vars().filter(|&length| self.is_slice(access.address.base, length)).collect_vec();
            lengths.into_iter().any(|length| {
                // The check keeps this many elements within the length.
                let count = Poly::from(length) - &margin;
                let size = end.leading().1.checked_div(count.leading().1).filter(|&size| size > 0);
                size.is_some_and(|size| (count * size - &end).as_constant().is_some_and(|spare| spare >= 0))
            })
        })
    }

    /// Whether a pointer and a length are the halves of a reference to a slice, or the fields of a `Vec`.
    fn is_slice(&mut self, base: Var, length: Var) -> bool {
        let (Some(pointer), Some(count)) = (self.value_of(base), self.value_of(length)) else { return false };
        let function = self.host.function;
        if let Some(at) = function.parameters().position(|parameter| parameter == pointer) {
            return function.parameters().nth(at + 1) == Some(count)
                && ["noalias", "nonnull"].iter().all(|name| function.parameter_has_attribute(at, name));
        }
        let mut field = |load: Value| -> Option<Address> {
            (load.opcode() == Some(Opcode::Load)).then(|| self.sym(load.operand(0)).address())?
        };
        let gap = field(count).zip(field(pointer)).and_then(|(count, pointer)| count.beyond(&pointer));
        gap == Some((function.pointer_bits() / 8).into()) && function.metadata(pointer, "nonnull").is_some()
    }

    fn value_of(&self, var: Var) -> Option<Value> {
        let is_plain = matches!(*self.nest.symbols.get(var), Symbol::Parameter { .. } | Symbol::Loaded { .. });
        self.pointer_of(var).filter(|_| is_plain)
    }
}
