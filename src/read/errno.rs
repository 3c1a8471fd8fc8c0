//! Maths calls that may set `errno`, and whether the nest could see that.

use super::reader::Reader;
use crate::llvm::{Function, Opcode, Value};
use crate::model::{
    Access, Action, Assumption, Effect, Group, InvariantLoad, LoopSet, Poly, Predicate, Reason, Refusal, Statement, Var,
};

const ERRNO_BYTES: u32 = 4;

/// A function that only drafts call. It calls its last argument with the others, and returns the result with the code
/// that this would have left in `errno`.
pub const TAKES_CODE: &str = "loop_interchange.with_errno";

pub fn takes_code(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name() == TAKES_CODE)
}

/// A number for the one code that a function of the C library can leave in `errno`, if there is only one.
pub fn code(name: &str) -> Option<u8> {
    const DOMAIN_ERRORS: [&str; 7] = ["sqrt", "sin", "cos", "tan", "asin", "acos", "fmod"];
    const RANGE_ERRORS: [&str; 12] =
        ["exp", "exp2", "exp10", "expm1", "cosh", "sinh", "tanh", "asinh", "atan", "erf", "erfc", "hypot"];
    let is = |stem: &&str| matches!(name.strip_prefix(stem), Some("" | "f" | "l"));
    [&DOMAIN_ERRORS[..], &RANGE_ERRORS].iter().position(|family| family.iter().any(is)).map(|code| code as u8)
}

/// Whether an access is too wide for `errno`, or goes to a member of a struct. Only some embedded libraries show it as one.
pub fn is_no_errno(access: Value, function: Function) -> bool {
    access.opcode() == Some(Opcode::Load) && function.store_size(access.ty()) > ERRNO_BYTES.into()
        || function.member_offset(access).is_some() && function.triple().contains("-linux")
}

impl Reader<'_> {
    /// `errno` is one `int` of its own. A pointer that alias analysis cannot tell from it must reach more than that.
    pub(super) fn check_errno(&mut self) {
        let calls =
            self.nest.statements().filter(|statement| matches!(statement.action, Action::Compute(_, Effect::Errno(_))));
        let calls: Vec<_> = calls.map(|call| call.source).collect();
        for access in self.accesses().filter(|access| access.bytes <= ERRNO_BYTES).cloned().collect::<Vec<_>>() {
            let (base, instruction) = (access.address.base, self.origin.value(access.source));
            let Some(&call) = calls.iter().find(|&&call| self.host.may_write_at(self.origin.value(call), instruction))
            else {
                continue;
            };
            let is_beyond = |other: &Access| {
                other
                    .address
                    .offset
                    .as_constant()
                    .is_some_and(|offset| offset + i128::from(other.bytes) > ERRNO_BYTES.into())
            };
            // How far the nest gets may rest on a load that the guard makes, and then proves nothing about that load.
            let steers = self.nest.invariant_loads.iter().any(|invariant| invariant.access == access);
            let vouches = |invariant: &InvariantLoad| {
                invariant.access.address.base == base
                    && is_beyond(&invariant.access)
                    && (!steers || invariant.position.is_none())
            };
            let pointer = self.pointer_of(base).filter(|&pointer| !self.root.defines(pointer));
            let is_large = pointer.is_some_and(|it| self.host.dereferenceable_bytes(it) > ERRNO_BYTES.into());
            let is_apart = is_large || is_beyond(&access) || is_no_errno(instruction, self.host.function);
            if is_apart || self.nest.invariant_loads.iter().any(vouches) {
                continue;
            }
            let mut groups = self.nest.groups.iter().filter(|_| !steers);
            match groups
                .find_map(|group| group.statements.iter().find_map(|statement| self.reach(group, statement, base)))
            {
                Some(reach) => {
                    let (condition, predicate) = (reach - i128::from(ERRNO_BYTES), Default::default());
                    self.nest.assumptions.push(Assumption {
                        condition,
                        predicate,
                        reason: Reason::Overlap,
                        source: call,
                        steers: false,
                        position: u32::MAX,
                    });
                }
                None => self.refuse(Refusal::Errno(call)),
            }
        }
    }

    /// If all calls set the code that a square root does, it makes no difference when.
    pub(super) fn defer_roots(&mut self) {
        let is_alike =
            |one: &Statement| !matches!(one.action, Action::Compute(_, Effect::Errno(own)) if own != code("sqrt"));
        if !self.nest.statements().all(is_alike) || !super::has_exact_vectors(self.host.function) {
            return;
        }
        for statement in self.nest.groups.iter_mut().flat_map(|group| &mut group.statements) {
            if let Action::Compute(_, effect @ Effect::Errno(_)) = &mut statement.action
                && super::is_root(self.origin.value(statement.source))
            {
                *effect = Effect::Root;
            }
        }
    }

    /// How far apart two addresses are that a statement is sure to touch through a base pointer.
    fn reach(&self, group: &Group, statement: &Statement, base: Var) -> Option<Poly> {
        let symbols = &self.nest.symbols;
        let access = statement.accesses().iter().find(|access| access.address.base == base)?;
        let tests = group.loops.iter().flat_map(|&id| self.nest.bounds(id)).collect();
        let bounds = Predicate { tests, flags: Vec::new() };
        let always = bounds.implies(&statement.predicate) && group.loops.iter().all(|&id| self.nest.at(id).never_empty);
        group.loops.iter().filter(|&&id| always && !symbols.var_loops(base).contains(id)).find_map(|&id| {
            let inner = LoopSet::of(group.loops.iter().copied().filter(|&other| other > id));
            let (slope, rest) = self.nest.at_first(&access.address.offset, inner).linear_in(symbols.counter(id))?;
            let reach = (&self.nest.at(id).last - &self.nest.at(id).first) * &slope * slope.leading().1.signum();
            let is_listed = |var: &Var| self.nest.invariant_loads.iter().any(|invariant| invariant.var == *var);
            (!reach.is_zero()
                && symbols.loads(&reach).iter().all(is_listed)
                && symbols.loops(&reach) == LoopSet::NONE
                && !symbols.loops(&rest).contains(id))
            .then_some(reach)
        })
    }
}
