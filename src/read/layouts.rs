//! Matrices whose layout a flag chooses at run time.
//!
//! One version of the nest is read with all such flags set, and one with none. As in `regular`, the choice is an
//! assumption that travels with the address, or an edge that the guard rules out.

use super::formula::Formula;
use super::reader::Reader;
use super::sym::Sym;
use crate::llvm::{Block, Opcode, Value};
use crate::model::{Symbol, extend_unique};

/// How many operations a flag or an index is followed through.
const MOST_LINKS: usize = 3;

/// Unswitching freezes what it branches on. With several codegen units, rustc has unswitched before this pass runs.
fn is_only_tested(value: Value, links: usize) -> bool {
    let tests = |user: Value| user.ty().int_bits() == Some(1);
    // LLVM merges the loads of one flag that several branches make.
    let passes_on = |user: Value| links > 0 && matches!(user.opcode(), Some(Opcode::Freeze | Opcode::Phi));
    value.users().all(|user| tests(user) || passes_on(user) && is_only_tested(user, links - 1))
}

fn is_index(value: Value, links: usize) -> bool {
    let scales = |user: Value| links > 0 && matches!(user.opcode(), Some(Opcode::Mul | Opcode::Shl | Opcode::Add));
    let indexes = |user: Value| user.is_gep() || user.opcode() == Some(Opcode::SExt);
    value.ty().is_pointer() || value.users().any(|user| indexes(user) || scales(user) && is_index(user, links - 1))
}

impl Reader<'_> {
    /// Whether an address rests on a choice that could not be followed.
    pub(super) fn has_chosen_address(&self) -> bool {
        let is_choice = |symbol: &Symbol| match symbol {
            Symbol::Data { value, .. } => {
                let value = self.origin.value(*value);
                let is_merge = || self.shapes.iter().all(|shape| value.block() != Some(shape.header));
                value.opcode() == Some(Opcode::Select) || value.opcode() == Some(Opcode::Phi) && is_merge()
            }
            _ => false,
        };
        self.accesses().any(|access| self.nest.symbols.has(&access.address.sum(), is_choice))
    }

    /// Whether a load is only tested, so that the guard may make it however narrow it is.
    pub(super) fn is_flag(&self, load: Value) -> bool {
        (self.guesses.one_layout || self.decides_exit(load)) && is_only_tested(load, MOST_LINKS)
    }

    /// Whether a field such as `is_valid` has a side exit to itself.
    fn decides_exit(&self, load: Value) -> bool {
        let leaves = |branch: Value| {
            let from = branch.block().filter(|from| from.terminator() == branch);
            from.is_some_and(|from| from.successors().into_iter().any(|to| !self.root.contains(to)))
        };
        !self.root.defines(load.operand(0).gep_chain().last().unwrap_or(load))
            && load
                .operand(0)
                .gep_chain()
                .all(|it| !self.root.defines(it) || it.operands().skip(1).all(Value::is_constant))
            && load.users().flat_map(Value::users).any(leaves)
    }

    /// The lowest bit of a flag in memory.
    pub(super) fn flag_bit(&mut self, flag: Value) -> Option<Formula> {
        let source = |it: &Value| matches!(it.opcode(), Some(Opcode::Freeze | Opcode::Phi)).then(|| it.operand(0));
        let load = std::iter::successors(Some(flag), source).take(MOST_LINKS + 1).last()?;
        let flag = (load.opcode() == Some(Opcode::Load) && self.is_flag(load)).then(|| self.sym(flag))?;
        let (number, symbols) = (flag.poly.clone(), &self.nest.symbols);
        symbols.loops(&number).is_empty().then(|| Formula::NotZero(flag.assuming(-&number + 1).assuming(number)))
    }

    /// What this version takes an invariant condition to be. Two spellings of one test get the same answer.
    fn outcome(&mut self, condition: &Formula) -> Option<bool> {
        (self.guesses.one_layout && condition.is_invariant(&self.nest.symbols)).then_some(())?;
        let says_set = match condition {
            Formula::NotNegative(test) => test.poly.leading().1 > 0,
            Formula::NotZero(_) => true,
            Formula::Zero(_) => false,
            Formula::All(_) | Formula::Any(_) => return None,
        };
        self.has_versions |= self.version == 0;
        Some(says_set == (self.version == 0))
    }

    /// The side of a select that this version takes.
    pub(super) fn laid_out(&mut self, select: Value, condition: &Formula) -> Option<Sym> {
        let first = self.outcome(condition)?;
        let mut chosen = self.sym(select.operand(if first { 1 } else { 2 }));
        let test = condition.clone().holds_if(first).as_sym(&self.nest.symbols);
        extend_unique(&mut chosen.assumed, test.assumed);
        Some(chosen.assuming(test.poly))
    }

    /// The way that this version takes from a branch whose two ways work out an index or an address.
    pub(super) fn way_of_layout(&mut self, block: Block, next: &[Block], merge: Block) -> Option<Block> {
        let [first, second] = *next else { return None };
        merge.phis().any(|phi| is_index(phi, MOST_LINKS)).then_some(())?;
        let condition = self.edge(block, first);
        Some(if self.outcome(&condition)? { first } else { second })
    }
}
