//! Reads a phi that always equals an element of an array as the load that it stands for.
//!
//! LLVM hands what one iteration loads or stores to the next in a register, as in `a[j] = a[j - 1] + a[j + 1]`. Such a
//! scalar ties the iterations of its loop into one piece, which the load does not.
//!
//! The proof is an induction. The phi's first value is in the first element when the loop starts, and its next value is
//! in the next element when an iteration ends.

use super::reader::Reader;
use crate::model::{Access, Action, LoopId, Place, Poly, Predicate, ScalarId, Statement, ValueId};

impl Reader<'_> {
    /// Returns whether there was such a phi.
    pub(super) fn restore_loads(&mut self) -> bool {
        let (mut restored, mut waiting) = (false, self.scalars.phi_scalars.clone());
        // A phi that gets its next value from another has to wait for that one.
        while let Some(at) = (0..waiting.len()).find(|&at| self.restore(waiting[at].0, waiting[at].1).is_some()) {
            waiting.remove(at);
            restored = true;
        }
        restored
    }

    fn restore(&mut self, scalar: ScalarId, id: LoopId) -> Option<()> {
        let (nest, counted) = (&self.nest, self.nest.at(id));
        let body = nest.groups.iter().position(|group| group.loops.last() == Some(&id))?;
        (counted.never_empty && self.origin.loops[id.index()].children().is_empty()).then_some(())?;
        let holders = |group: usize| {
            let statements = &nest.groups[group].statements;
            let stored = statements.iter().find_map(|statement| match statement.action {
                Action::Store(Place::Scalar(it), value) if it == scalar => Some(value),
                _ => None,
            });
            stored.map(|value| self.holders(value, statements, &counted.predicate)).unwrap_or_default()
        };
        let (counter, firsts) = (nest.symbols.counter(id), holders(body - 1));
        let at = |access: &Access, iteration: &Poly| {
            let mut load = Access { write: false, update: None, ..access.clone() };
            load.address.offset = nest.symbols.substitute(&access.address.offset, counter, iteration);
            load
        };
        let is_plain = |next: &Access| {
            let parts = nest.symbols.parts(&next.address.sum());
            !nest.symbols.has_data(&next.address.sum())
                && parts.into_iter().all(|var| var == counter || !nest.symbols.var_loops(var).contains(id))
        };
        let (next, first) = holders(body).into_iter().filter(is_plain).find_map(|next| {
            let start = at(&next, &(&counted.first - 1));
            let first = firsts.iter().find(|first| first.same_bytes(&start) && self.promises_as_much(first, &next));
            Some((next, first?))
        })?;
        let (inside, behind) = (at(&next, &(Poly::from(counter) - 1)), at(&next, &counted.last));
        let sources = [next.source, first.source];

        for (group, access) in [(body, inside), (body + 1, behind)] {
            let mut has_written = false;
            for statement in &mut self.nest.groups[group].statements {
                has_written |= statement.is_visible();
                if !has_written && statement.action == Action::Load(Place::Scalar(scalar)) {
                    statement.action = Action::Load(Place::Memory(access.clone()));
                }
            }
        }
        // The new loads lean on the addresses of the old ones, which may be dead now.
        self.pending.iter_mut().for_each(|pending| _ = pending.owner.take_if(|owner| sources.contains(owner)));
        Some(())
    }

    /// The elements that hold a value at the end of some statements, whenever the predicate holds.
    fn holders(&self, value: ValueId, statements: &[Statement], predicate: &Predicate) -> Vec<Access> {
        let mut holders: Vec<Access> = Vec::new();
        for statement in statements {
            for write in statement.accesses().iter().filter(|access| access.write) {
                holders.retain(|holder| self.are_apart(holder, write));
            }
            match &statement.action {
                _ if !predicate.implies(&statement.predicate) => {}
                Action::Load(Place::Memory(access)) if statement.value == value => holders.push(access.clone()),
                Action::Store(Place::Memory(access), stored) if *stored == value => holders.push(access.clone()),
                _ => {}
            }
        }
        holders
    }

    fn are_apart(&self, a: &Access, b: &Access) -> bool {
        if a.address.base != b.address.base {
            let pointers = self.pointer_of(a.address.base).zip(self.pointer_of(b.address.base));
            return pointers.is_some_and(|(x, y)| {
                !(self.root.defines(x) && self.root.defines(y)) && self.host.distinct_objects(x, y)
            });
        }
        let gap = (&b.address.offset - &a.address.offset).wrapped(self.nest.pointer_bits).as_constant();
        gap.is_some_and(|gap| gap >= a.bytes.into() || -gap >= b.bytes.into())
    }

    /// The new load takes its alignment and its type tag from `next`, also for the element of `first`.
    fn promises_as_much(&self, first: &Access, next: &Access) -> bool {
        let [first, next] = [first, next].map(|access| self.origin.value(access.source));
        let tag = |access| self.host.function.metadata(access, "tbaa");
        first.alignment() >= next.alignment() && (tag(next).is_none() || tag(first) == tag(next))
    }
}
