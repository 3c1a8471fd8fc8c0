//! Gives a scalar one slot for each iteration of a loop that was sunk past it.
//!
//! The slot is the element that the scalar ends up in, where nothing else touches that meanwhile. Otherwise
//! the loop is cut into strips, and the slots of one strip lie in a buffer on the stack.

use super::Draft;
use crate::legality::{Site, sites};
use crate::model::{
    Access, Action, Dim, LoopId, LoopSet, Place, Poly, Refusal, ScalarId, Slots, Statement, Symbol, ValueId, unique,
};
use crate::profitability::stride::Stride;
use std::cmp::Ordering;

/// Shorter strips than this are not worth it.
const SHORTEST_STRIP: i128 = 16;
const SLOT_ALIGNMENT: u64 = 64;

/// A run, and a statement in it.
type Position = (usize, usize);

impl Draft<'_> {
    fn at(&self, (run, index): Position) -> &Statement {
        &self.runs[run].statements[index]
    }

    fn positions(&self) -> impl Iterator<Item = Position> + '_ {
        self.runs.iter().enumerate().flat_map(|(at, run)| (0..run.statements.len()).map(move |index| (at, index)))
    }

    fn uses_of(&self, scalar: ScalarId) -> Vec<Position> {
        self.positions().filter(|&position| self.at(position).scalar() == Some(scalar)).collect()
    }

    /// Moves scalars that need slots into their destinations. Returns whether there were any.
    pub(super) fn use_destinations(&mut self) -> bool {
        let mut changed = false;
        for scalar in (0..self.scalars.len()).map(ScalarId) {
            let uses = self.uses_of(scalar);
            let (Some(first), Some(last)) = (uses.first(), uses.last()) else { continue };
            if self.interleaved(self.scalars[scalar.0].private_to, first.0, last.0).is_empty() {
                continue;
            }
            let stores: Vec<_> = self.positions().filter(|position| position > first).collect();
            let Some(home) = stores.into_iter().find_map(|store| self.destination(scalar, &uses, store)) else {
                continue;
            };
            for (run, index) in uses {
                let statement = &mut self.runs[run].statements[index];
                let write = statement.is_store();
                statement
                    .place_mut()
                    .into_iter()
                    .for_each(|place| *place = Place::Memory(Access { write, update: None, ..home.clone() }));
            }
            changed = true;
        }
        changed
    }

    /// The element that a store writes, if the scalar can live there without the program noticing.
    fn destination(&mut self, scalar: ScalarId, uses: &[Position], at: Position) -> Option<Access> {
        let (symbols, own) = (&self.nest.symbols, &self.scalars[scalar.0]);
        let (start, store) = (self.at(uses[0]), self.at(at));
        let Action::Store(Place::Memory(home), _) = &store.action else { return None };
        let depth = own.private_to.len();
        let is_dense = |&(run, _): &Position| {
            let innermost = self.schedule.loops(run).last().map(|&id| Stride::of(symbols, home, id));
            matches!(innermost, Some(Stride::Constant(bytes)) if bytes <= home.bytes.into())
        };
        let fits = home.bytes == self.nest.type_of(own.like).bytes
            && self.nest.type_of(store.like) == self.nest.type_of(own.like)
            && own.order_free_in.is_empty()
            && symbols.loops(&home.address.sum()) == own.private_to
            && !symbols.has_data(&home.address.sum())
            && uses.iter().all(is_dense);
        let starts_it =
            start.is_store() && self.runs[uses[0].0].loops.len() == depth && start.predicate.flags.is_empty();
        let overwrites_it = if self.runs[at.0].loops.len() == depth {
            at > uses[uses.len() - 1] && start.predicate.implies(&store.predicate)
        } else {
            self.mirrors(uses, at)
        };
        if !(fits
            && starts_it
            && overwrites_it
            && uses.iter().all(|&other| self.at(other).predicate.implies(&start.predicate)))
        {
            return None;
        }
        let same_iteration: Vec<_> = own.private_to.iter().map(|id| (id, Ordering::Equal)).collect();
        let meanwhile = self
            .positions()
            .filter(|&position| uses[0] < position && position < at.max(uses[uses.len() - 1]) && position != at);
        // The whole of a loop comes between, even the statements behind the scalar's last use in it.
        let rest_of_loops = self.positions().filter(|&(run, _)| {
            self.runs[run].loops.len() > depth
                && uses.iter().any(|used| self.runs[used.0].loops.get(depth) == self.runs[run].loops.get(depth))
        });
        let others: Vec<_> = meanwhile
            .chain(rest_of_loops)
            .filter(|&position| position != at)
            .map(|position| self.at(position).clone())
            .collect();
        let (home, tests) = (home.clone(), start.predicate.tests.clone());
        let mut oracle = self.oracle.clone();
        let undisturbed = others
            .iter()
            .flat_map(sites)
            .all(|other| oracle.rule_out(Site { access: &home, tests: &tests }, other, &same_iteration));
        undisturbed.then(|| self.oracle = oracle).map(|()| home)
    }

    /// Whether a store in the loop that carries a scalar writes each new value of it, as LLVM leaves `c[j] += ...`.
    fn mirrors(&self, uses: &[Position], at: Position) -> bool {
        let (&[start, read, update] | &[start, read, update, _]) = uses else { return false };
        let (Action::Store(_, stored), Action::Store(_, updated)) = (&self.at(at).action, &self.at(update).action)
        else {
            return false;
        };
        let loops = &self.runs[at.0].loops;
        let Some(carrier) = loops.last().map(|&id| self.nest.at(id)) else { return false };
        let own_bounds = |test: &Poly| self.nest.symbols.loops(test).contains(loops[loops.len() - 1]);
        let beyond = carrier.predicate.beyond(&self.at(start).predicate);
        stored == updated
            && (read.0, update.0) == (at.0, at.0)
            && read < at
            && !self.at(read).is_store()
            && uses.get(3).is_none_or(|&after| !self.at(after).is_store())
            && loops.len() == self.runs[start.0].loops.len() + 1
            && carrier.never_empty
            && beyond.flags.is_empty()
            && beyond.tests.iter().all(own_bounds)
            && carrier.predicate.implies(&self.at(at).predicate)
    }

    /// Finds the values that cross from one run to another, and cuts loops into strips until all slots fit.
    pub(super) fn cut_for_slots(&mut self) -> Result<(), Refusal> {
        let mut lives: Vec<_> = (0..self.scalars.len())
            .map(ScalarId)
            .filter_map(|scalar| {
                let uses = self.uses_of(scalar);
                Some((scalar, uses.first()?.0, uses.last()?.0))
            })
            .collect();
        let definitions = self.definitions();
        for run in (0..self.runs.len()).rev() {
            for value in
                unique(self.runs[run].statements.iter().flat_map(|statement| statement.uses(&self.nest.symbols)))
            {
                let Some((home, statement)) =
                    definitions.get(&value).filter(|(home, _)| *home != run && !self.carriers.contains_key(&value))
                else {
                    continue;
                };
                let scalar = self.new_scalar(statement.like, LoopSet::of(self.runs[*home].loops.clone()));
                self.carriers.insert(value, scalar);
                lives.push((scalar, *home, run));
            }
        }
        // A new strip loop can part runs that shared a loop, so start again after each.
        'cut: loop {
            self.slotted.clear();
            for &(scalar, first, last) in &lives {
                let no_room = Refusal::NoRoom(self.scalars[scalar.0].like);
                let loops = self.interleaved(self.scalars[scalar.0].private_to, first, last);
                let Some(id) = loops.iter().next() else { continue };
                if loops.len() > 1 {
                    return Err(no_room);
                } else if !self.schedule.strips.contains_key(&id) {
                    self.schedule.cut(id, self.options.stack.max(1).into(), self.first_change(id));
                    continue 'cut;
                } else if !self.schedule.shared(&self.runs, first, last).contains(&Dim::Strip(id)) {
                    return Err(no_room);
                }
                self.slotted.push((scalar, id));
            }
            return self.fit_buffer();
        }
    }

    /// The least depth at which the order of a run inside the loop differs from the written one.
    fn first_change(&self, id: LoopId) -> usize {
        let inside = self.runs.iter().zip(&self.schedule.orders).filter(|(run, _)| run.loops.contains(&id));
        let unchanged = inside.map(|(run, order)| {
            run.loops.iter().zip(order).take_while(|(own, dim)| **own != id && Dim::Counter(**own) == **dim).count()
        });
        unchanged.min().unwrap_or(0)
    }

    fn slot_bytes(&self, scalar: ScalarId) -> i128 {
        self.nest.type_of(self.scalars[scalar.0].like).bytes.into()
    }

    fn fit_buffer(&mut self) -> Result<(), Refusal> {
        let Some(&(scalar, _)) = self.slotted.first() else { return Ok(()) };
        let room = i128::from(self.options.stack)
            / self.slotted.iter().map(|&(scalar, _)| self.slot_bytes(scalar)).sum::<i128>().max(1);
        let whole_lines = if room >= SLOT_ALIGNMENT.into() {
            room - room % i128::from(SLOT_ALIGNMENT)
        } else {
            room - room % SHORTEST_STRIP
        };
        if whole_lines < SHORTEST_STRIP {
            return Err(Refusal::NoRoom(self.scalars[scalar.0].like));
        }
        for (_, id) in &self.slotted {
            self.schedule
                .strips
                .entry(*id)
                .and_modify(|length| *length = whole_lines.min(self.options.strip.unwrap_or(*length)));
        }
        Ok(())
    }

    pub(super) fn lay_out_slots(&self) -> (Vec<Slots>, u64) {
        let mut end = 0u64;
        let place = |&(scalar, id): &(ScalarId, LoopId)| {
            let offset = end;
            end = (end + (self.slot_bytes(scalar) * self.schedule.strips[&id]) as u64)
                .next_multiple_of(SHORTEST_STRIP as u64);
            Slots { scalar, offset }
        };
        (self.slotted.iter().map(place).collect(), end)
    }

    /// Where a scalar is in the current iteration.
    pub(super) fn place_of(&self, scalar: ScalarId) -> Place {
        let symbols = &self.nest.symbols;
        match self.slotted.iter().find(|(own, _)| *own == scalar) {
            Some(&(_, id)) => Place::Slot(scalar, Poly::from(symbols.counter(id)) - symbols.var(Symbol::Strip(id))),
            None => Place::Scalar(scalar),
        }
    }

    /// A statement that fetches a value which another run computed.
    pub(super) fn fetch(&self, value: ValueId) -> Option<Statement> {
        let scalar = *self.carriers.get(&value)?;
        let like = self.scalars[scalar.0].like;
        Some(Statement {
            value,
            like,
            source: like,
            predicate: Default::default(),
            action: Action::Load(self.place_of(scalar)),
        })
    }
}
