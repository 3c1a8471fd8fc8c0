//! Finishes a nest: drops what the copy does not need, and lists what the guard must know.

use super::context::EarlierLoad;
use super::control::is_dead_end;
use super::{Reader, Wish};
use crate::llvm::{Block, Opcode, Value};
use crate::model::{
    Access, Action, CellId, Fixed, Limit, LoopId, Place, Poly, Predicate, Refusal, Run, Statement, Symbol, Var,
    remove_dead_statements, unique,
};
use itertools::Itertools;
use std::iter::successors;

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
        remove_dead_statements(
            &mut self.nest.runs,
            &[&self.nest.results[..], &self.watched].concat(),
            &self.nest.symbols,
        );
        for (cell, id) in self.scalars.phi_cells.clone() {
            self.shorten_life(cell, id);
        }
        self.nest.runs.retain(|run| !run.statements.is_empty());
        self.nest.runs.dedup_by(|next, kept| {
            next.loops == kept.loops && {
                kept.statements.append(&mut next.statements);
                true
            }
        });
        let live: std::collections::HashSet<_> = self.nest.statements().map(|statement| statement.value).collect();
        for Wish { mut demand, throughout, .. } in
            self.wishes.drain(..).filter(|wish| wish.owner.is_none_or(|owner| live.contains(&owner)))
        {
            if let Some(id) = throughout {
                demand.predicate = self.nest.at(id).predicate.clone();
            }
            self.nest.demands.push(demand);
        }
        if let Err(refusal) = Limit::Accesses.allows(self.nest.statements().flat_map(Statement::accesses).count()) {
            self.refuse(refusal);
        }
        if self.obstacle.is_none() {
            self.list_fixed_loads(&loads);
            self.check_errno();
            self.find_distinct_objects();
            self.gather_facts();
        }
    }

    /// The value of the program that a base pointer stands for.
    fn pointer_of(&self, base: Var) -> Option<Value> {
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
            let markers: Vec<_> = self.lifetimes.iter().filter(|(own, ..)| *own == slot).collect();
            let balanced =
                markers.chunks(2).all(|pair| matches!(pair, [(_, true, start), (_, false, end)] if start == end));
            if !balanced
                || slot.opcode() != Some(Opcode::Alloca)
                || !self.is_only_written(slot)
                || self.obstacle.is_some()
            {
                self.refuse_if(true, Refusal::Instruction, slot);
                return;
            }
            let mut runs = std::mem::take(&mut self.nest.runs);
            let scratch = |access: &Access| access.write && self.pointer_of(access.address.base) == Some(slot);
            runs.iter_mut()
                .for_each(|run| run.statements.retain(|statement| !statement.accesses().iter().any(scratch)));
            self.nest.runs = runs;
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
        for statement in self.nest.runs.iter_mut().flat_map(|run| &mut run.statements) {
            statement.rename_operands(&|value| sources.get(&value).copied().unwrap_or(value));
            if let Action::Copy(value) = statement.action {
                sources.insert(statement.value, value);
            }
        }
    }

    /// Reads a phi's cell as late as can be and writes it as early, which leaves the other runs free of it.
    fn shorten_life(&mut self, cell: CellId, id: LoopId) {
        let (symbols, runs) = (&self.nest.symbols, &mut self.nest.runs);
        let own: Vec<_> = (0..runs.len()).filter(|&run| runs[run].loops.last() == Some(&id)).collect();
        let find = |runs: &[Run], run: usize, store: bool| {
            runs[run]
                .statements
                .iter()
                .position(|statement| statement.cell() == Some(cell) && statement.is_store() == store)
        };
        let &[first, .., last] = &own[..] else { return };
        let Some(store) = find(runs, last, true).map(|at| runs[last].statements.remove(at)) else { return };
        let mut home = first;
        if let Some(at) = find(runs, first, false) {
            let value = runs[first].statements[at].value;
            let user = (first..=last)
                .find(|&run| runs[run].statements.iter().any(|statement| statement.uses(symbols).contains(&value)));
            home = own.iter().copied().rfind(|&run| run <= user.unwrap_or(first)).unwrap_or(first);
            let load = runs[first].statements.remove(at);
            runs[home].statements.insert(0, load);
        }
        let operands = store.uses(symbols);
        let ready = own
            .iter()
            .copied()
            .rfind(|&run| runs[run].statements.iter().any(|statement| operands.contains(&statement.value)));
        runs[ready.unwrap_or(first).max(home)].statements.push(store);
    }

    /// Lists the loads behind the polynomials, each with a place where the original is sure to make it.
    fn list_fixed_loads(&mut self, loads: &[Statement]) {
        let nest = &self.nest;
        let in_statements = nest.statements().flat_map(|statement| {
            statement.accesses().iter().map(|access| (access.address.sum(), &statement.predicate))
        });
        let in_demands = nest.demands.iter().map(|demand| (demand.condition.clone(), &demand.predicate));
        let in_bounds = nest
            .statements()
            .flat_map(|statement| statement.predicate.tests.iter().map(|test| (test.clone(), &statement.predicate)));
        let in_choices = nest
            .statements()
            .flat_map(|statement| statement.polys().into_iter().map(|poly| (poly, &statement.predicate)));
        let of_demands = nest
            .demands
            .iter()
            .flat_map(|demand| demand.predicate.tests.iter().map(|test| (test.clone(), &demand.predicate)));
        let is_load = |var: &Var| nest.symbols.load_of(*var).is_some();
        let all = in_statements.chain(in_demands).chain(in_bounds).chain(in_choices).chain(of_demands);
        let uses = all.flat_map(|(poly, predicate)| {
            nest.symbols.parts_and_bounds(&poly).into_iter().filter(is_load).map(move |var| (var, predicate.clone()))
        });
        for (var, predicate) in uses.unique().collect::<Vec<_>>() {
            match self.fixed(var, predicate, loads) {
                Ok(fixed) if self.nest.fixed.iter().any(|other| other.var == var && other.tests == fixed.tests) => {}
                Ok(fixed) => self.nest.fixed.push(fixed),
                Err(refusal) => self.refuse(refusal),
            }
        }
    }

    fn fixed(&self, var: Var, used: Predicate, loads: &[Statement]) -> Result<Fixed, Refusal> {
        let symbols = &self.nest.symbols;
        let (Symbol::Loaded { address, bits, .. }, Some(source)) = (&*symbols.get(var), symbols.load_of(var)) else {
            unreachable!("not a load")
        };
        let access = Access { address: address.clone(), bytes: bits.div_ceil(8), write: false, update: None, source };
        let known_bytes = self
            .pointer_of(address.base)
            .filter(|_| symbols.load_of(address.base).is_none())
            .map_or(0, |base| self.host.dereferenceable_bytes(base));
        let touched = |earlier: &EarlierLoad| {
            earlier.address == *address && self.host.function.store_size(earlier.load.ty()) >= access.bytes.into()
        };
        if self.earlier_loads.iter().any(touched)
            || address
                .offset
                .as_constant()
                .is_some_and(|offset| offset >= 0 && offset + i128::from(access.bytes) <= known_bytes.into())
        {
            return Ok(Fixed { var, access, tests: Vec::new(), position: None, first_seen: 0 });
        }
        let covers = |load: &&Statement| {
            let everywhere = !symbols.varies(var) || used.implies(&load.predicate);
            load.accesses()[0].same_bytes(&access)
                && (load.predicate.flags.is_empty() || self.is_slice_element(self.origin.value(load.source)))
                && everywhere
        };
        let (tests, load): (Vec<Poly>, _) = match loads.iter().find(covers) {
            Some(load) if !symbols.varies(var) => (load.predicate.tests.clone(), load.value),
            Some(load) => (used.tests, load.value),
            None if used.flags.is_empty() && symbols.varies(var) => (used.tests, source),
            None => return Err(Refusal::UnsafeLoad(source)),
        };
        let position = self.nest.positions.get(&load).copied().ok_or(Refusal::UnsafeLoad(source))?;
        let first = loads.iter().find(|load| load.accesses()[0].same_bytes(&access));
        let first_seen = first.and_then(|load| self.nest.positions.get(&load.value)).map_or(position, |&first| first);
        Ok(Fixed { var, access, tests, position: Some(position), first_seen })
    }

    /// Whether a load reads an element of a Rust slice behind its bounds check. The guard makes that check for every
    /// row, and then the element is there to be read, whatever else the load depends on.
    fn is_slice_element(&self, load: Value) -> bool {
        let steps = successors(Some(load.operand(0)), |pointer| pointer.is_gep().then(|| pointer.operand(0)));
        let indices: Vec<_> = steps
            .take_while(|pointer| pointer.is_gep())
            .flat_map(|gep| gep.operands().skip(1))
            .filter(|index| !index.is_constant())
            .collect();
        let (&[index], Some(block)) = (&indices[..], load.block()) else { return false };
        let panics = |to: Block| {
            to.instructions()
                .filter_map(Value::callee)
                .any(|callee| callee.name().contains("9panicking18panic_bounds_check"))
        };
        self.host.dominators(block).take(2).filter(|&check| self.root.contains(check)).any(|check| {
            let tests_index = check
                .condition()
                .is_some_and(|test| test.opcode() == Some(Opcode::ICmp) && test.operands().any(|side| side == index));
            let exits = check.successors().into_iter().filter(|&to| !self.root.contains(to));
            tests_index
                && exits
                    .flat_map(|to| successors(Some(to), |to| to.successors().into_iter().exactly_one().ok()).take(4))
                    .any(panics)
        })
    }

    /// The accesses of the statements and of the guard.
    pub(super) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.nest.statements().flat_map(Statement::accesses).chain(self.nest.fixed.iter().map(|fixed| &fixed.access))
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
