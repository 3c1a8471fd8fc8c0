//! Finishes a nest: drops what the copy does not need, and lists what the guard must know.

use super::control::is_dead_end;
use super::reader::{Pending, Reader, Spot};
use super::sym::Sym;
use crate::llvm::{Opcode, Value};
use crate::model::{
    Access, Action, Address, Assumption, CLAMP_BITS, Group, Interval, Limit, LoopId, Place, Reason, Refusal, ScalarId,
    Statement, Symbol, Var, extend_unique, remove_dead_statements, unique,
};
use itertools::Itertools;

impl Reader<'_> {
    pub(super) fn tidy(&mut self) {
        self.drop_scratch_stores();
        let loads: Vec<_> = self
            .nest
            .statements()
            .filter(|statement| matches!(statement.action, Action::Load(Place::Memory(_))))
            .cloned()
            .collect();
        self.skip_copies();
        self.has_restored_loads = self.guesses.restored_loads && self.obstacle.is_none() && self.restore_loads();
        // Only now: behind an empty loop, a scalar holds no element of that loop.
        self.lead_through_empty_loops();
        self.skip_copies();
        self.drop_dead_statements();
        for (scalar, id) in self.scalars.phi_scalars.clone() {
            self.shorten_life(scalar, id);
        }
        if self.merge_nested_scalars() {
            self.drop_dead_statements();
        }
        self.nest.merge_groups();
        if !self.guesses.every_load && self.skip_idle_updates() {
            self.skip_copies();
            self.drop_dead_statements();
        }
        let live: std::collections::HashSet<_> = self.nest.statements().map(|statement| statement.value).collect();
        let pending = std::mem::take(&mut self.pending);
        for entry in pending.iter().filter(|entry| entry.owner.is_none_or(|owner| live.contains(&owner))) {
            self.grant(entry.clone());
        }
        if let Err(refusal) = Limit::Accesses.allows(self.nest.statements().flat_map(Statement::accesses).count()) {
            self.refuse(refusal);
        }
        if self.obstacle.is_none() {
            self.load_on_diagonals();
            self.bound_operands();
            self.list_fixed_loads(&loads, pending);
            self.check_errno();
            self.expose_results();
            self.check_operands();
            self.check_precision();
            self.check_denormals();
            self.check_contraction();
            self.find_distinct_objects();
            self.trace_loaded_bases();
            self.gather_facts();
            self.find_earlier_sizes();
            self.check_running_ahead();
            self.find_readable_loads();
            self.check_dropped_loads(&loads);
            self.defer_roots();
        }
    }

    pub(super) fn drop_dead_statements(&mut self) {
        let needed = [&self.nest.results[..], &self.watched].concat();
        remove_dead_statements(&mut self.nest.groups, &needed, &self.nest.symbols);
    }

    pub(super) fn grant(&mut self, Pending { mut assumption, throughout, .. }: Pending) {
        if let Some(id) = throughout {
            assumption.predicate = self.nest.at(id).predicate.clone();
        }
        self.nest.assumptions.push(assumption);
    }

    /// The copy computes in 64 bits that wrap. A sum may do that on its way, but not what is compared or divided.
    fn bound_operands(&mut self) {
        let (symbols, mut assumptions) = (&self.nest.symbols, Vec::new());
        let in_addresses = self.accesses().flat_map(|access| symbols.parts(&access.address.offset));
        let clamps = in_addresses.filter(|&var| symbols.clamp(var).is_some()).collect_vec();
        for (predicate, group) in &self.nest.statements().chunk_by(|statement| &statement.predicate) {
            let mut group = group.peekable();
            let tests = group.peek().map(|first| (predicate.tests.clone(), first.source));
            let uses = tests.into_iter().chain(group.map(|statement| (statement.polys(), statement.source)));
            let parts = uses.flat_map(|(polys, source)| {
                polys.into_iter().flat_map(|poly| symbols.parts(&poly)).map(move |var| (var, source))
            });
            for (var, source) in parts.unique_by(|&(var, _)| var) {
                let (Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b)) = &*symbols.get(var) else { continue };
                let range = Interval::signed(if clamps.contains(&var) { CLAMP_BITS } else { 64 });
                for assumption in [a, b].into_iter().flat_map(|side| self.within(Sym::of(side.clone()), range).assumed)
                {
                    let (condition, predicate, reason) = (assumption.condition, predicate.clone(), Reason::IndexWrap);
                    assumptions.push(Assumption {
                        condition,
                        predicate,
                        reason,
                        source,
                        steers: false,
                        position: u32::MAX,
                    });
                }
            }
        }
        // A step inside a clamp is a filter's, which a convolution turns round.
        let sides = clamps.iter().filter_map(|&var| symbols.clamp(var)).flat_map(|(sides, _)| sides);
        let steps = sides.flat_map(|side| symbols.split_varying(&symbols.interior(&side)).0.vars().collect_vec());
        let steps = steps.filter(|&var| !symbols.varies(var)).collect_vec();
        extend_unique(&mut self.nest.symbols.directions, steps);
        self.nest.assumptions.extend(assumptions);
    }

    /// The value of the program that a base pointer stands for.
    pub(super) fn pointer_of(&self, base: Var) -> Option<Value> {
        match *self.nest.symbols.get(base) {
            Symbol::Parameter { value, .. } | Symbol::Data { value, .. } => Some(value),
            _ => self.nest.symbols.load_of(base),
        }
        .map(|value| self.origin.value(value))
    }

    /// A stack slot that lives within one iteration and is only written there, such as an argument of a panic
    /// message, matters to the side exits alone.
    fn drop_scratch_stores(&mut self) {
        for slot in unique(self.lifetimes.iter().map(|(slot, ..)| *slot)) {
            let markers: Vec<_> = self.lifetimes.iter().filter(|(marked, ..)| *marked == slot).collect();
            let balanced =
                markers.chunks(2).all(|pair| matches!(pair, [(_, true, start), (_, false, end)] if start == end));
            let is_scoped = balanced && slot.opcode() == Some(Opcode::Alloca) && self.obstacle.is_none();
            if !is_scoped || !self.is_only_written(slot) {
                self.refuse_if(!is_scoped || !self.guesses.keeps_slots, Refusal::Instruction, slot);
                continue;
            }
            let mut groups = std::mem::take(&mut self.nest.groups);
            let scratch = |access: &Access| access.write && self.pointer_of(access.address.base) == Some(slot);
            groups
                .iter_mut()
                .for_each(|group| group.statements.retain(|statement| !statement.accesses().iter().any(scratch)));
            self.nest.groups = groups;
        }
    }

    fn is_only_written(&self, pointer: Value) -> bool {
        pointer.is_constant()
            || pointer.users().all(|user| match user.opcode() {
                Some(Opcode::GetElementPtr) => self.is_only_written(user),
                // Anything else outside the nest could hand the address back in.
                _ if user.block().is_some_and(|block| is_dead_end(block, self.root)) => true,
                Some(Opcode::Load) => !self.root.defines(user),
                Some(Opcode::Store) => user.operand(0) != pointer,
                _ => {
                    matches!(user.intrinsic(), Some("lifetime.start" | "lifetime.end" | "memset"))
                        || user.intrinsic() == Some("memcpy") && user.operand(1) != pointer
                }
            })
    }

    /// Lets statements use what a copy copies, so that equal values have one name.
    fn skip_copies(&mut self) {
        let mut sources = std::collections::HashMap::new();
        for statement in self.nest.groups.iter_mut().flat_map(|group| &mut group.statements) {
            statement.rename_operands(&|value| sources.get(&value).copied().unwrap_or(value));
            if let Action::Copy(value) = statement.action {
                sources.insert(statement.value, value);
            }
        }
    }

    /// Reads a phi's scalar as late as can be and writes it as early, which leaves the other groups free of it.
    fn shorten_life(&mut self, scalar: ScalarId, id: LoopId) {
        let (symbols, groups) = (&self.nest.symbols, &mut self.nest.groups);
        let direct: Vec<_> = (0..groups.len()).filter(|&group| groups[group].loops.last() == Some(&id)).collect();
        let find = |groups: &[Group], group: usize, store: bool| {
            groups[group]
                .statements
                .iter()
                .position(|statement| statement.scalar() == Some(scalar) && statement.is_store() == store)
        };
        let &[first, .., last] = &direct[..] else { return };
        let Some(store) = find(groups, last, true).map(|at| groups[last].statements.remove(at)) else { return };
        let mut home = first;
        if let Some(at) = find(groups, first, false) {
            let value = groups[first].statements[at].value;
            let user = (first..=last).find(|&group| {
                groups[group].statements.iter().any(|statement| statement.uses(symbols).contains(&value))
            });
            home = direct.iter().copied().rfind(|&group| group <= user.unwrap_or(first)).unwrap_or(first);
            let load = groups[first].statements.remove(at);
            groups[home].statements.insert(0, load);
        }
        let operands = store.uses(symbols);
        let ready = direct
            .iter()
            .copied()
            .rfind(|&group| groups[group].statements.iter().any(|statement| operands.contains(&statement.value)));
        groups[ready.unwrap_or(first).max(home)].statements.push(store);
    }

    /// The accesses of the statements and of the guard.
    pub(super) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.nest
            .statements()
            .flat_map(Statement::accesses)
            .chain(self.nest.invariant_loads.iter().map(|invariant| &invariant.access))
    }

    /// LLVM loads a row that all iterations share, such as that of a pivot, ahead of the nest.
    fn trace_loaded_bases(&mut self) {
        let bases = unique(self.accesses().map(|access| access.address.base));
        if !bases.iter().any(|&base| self.nest.symbols.varies(base)) {
            return;
        }
        for &base in &bases {
            let is_parameter = matches!(*self.nest.symbols.get(base), Symbol::Parameter { .. });
            let load = self.pointer_of(base).filter(|it| is_parameter && it.opcode() == Some(Opcode::Load));
            let Some((load, from)) = load.map(|load| (load, self.sym(load.operand(0)))) else { continue };
            let symbols = &self.nest.symbols;
            let is_table = |address: &Address| {
                let leads_to_rows =
                    |symbol: &Symbol| matches!(symbol, Symbol::Loaded { address: own, .. } if own.base == address.base);
                bases.iter().any(|&base| symbols.varies(base) && leads_to_rows(&symbols.get(base)))
            };
            if let Some(address) = from.address().filter(is_table) {
                self.nest.loaded_from.insert(base, address);
                self.assume(&from.assumed, &Spot::default(), Reason::IndexWrap, load, None);
                std::mem::take(&mut self.pending).into_iter().for_each(|entry| self.grant(entry));
            }
        }
    }

    /// Asks alias analysis about whole objects only. What it says of two accesses may hold within one iteration alone.
    fn find_distinct_objects(&mut self) {
        let bases = |write: bool| {
            unique(self.accesses().filter(|access| access.write || !write).map(|access| access.address.base))
        };
        let pairs: Vec<_> = itertools::iproduct!(bases(true), bases(false)).collect();
        for (a, b) in pairs {
            let Some((x, y)) = self.pointer_of(a).zip(self.pointer_of(b)) else { continue };
            if (!self.root.defines(x) || !self.root.defines(y)) && self.host.distinct_objects(x, y) {
                self.nest.distinct.insert((a.min(b), a.max(b)));
            }
        }
    }
}
