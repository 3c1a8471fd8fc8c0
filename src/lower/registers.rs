//! Puts slots and elements in registers, where the code shows which one each access means.

use super::{Context, Lowering};
use crate::model::{
    Action, Band, Block, Heat, Lanes, LoopSet, Node, Place, Poly, ScalarId, Statement, Storage, ValueType, Var,
};

/// What accesses to one element, or to one vector of them, have in common.
#[derive(Clone, PartialEq)]
struct Key {
    array: Array,
    offset: Poly,
    /// Reads of one address may differ in their type.
    ty: ValueType,
    /// Only if the offset varies with them.
    lanes: Option<Lanes>,
}

#[derive(Clone, Copy, PartialEq)]
enum Array {
    Memory(Var),
    Slots(ScalarId),
}

/// Visits each load and store, with its lanes and with whether each pass through the nodes runs it.
fn accesses(nodes: &mut [Node], is_certain: bool, work: &mut dyn FnMut(&mut Statement, Option<&Lanes>, bool)) {
    for node in nodes {
        match node {
            Node::Block(Block { lanes, statements, .. }) => {
                for statement in statements.iter_mut().filter(|statement| statement.place().is_some()) {
                    work(statement, lanes.as_ref(), is_certain && statement.predicate.is_always());
                }
            }
            Node::Loop(inner) => accesses(&mut inner.body, is_certain, work),
            Node::If { setup, yes, no, .. } => {
                setup.iter_mut().for_each(|statement| work(statement, None, false));
                [yes, no].into_iter().for_each(|side| accesses(side, false, work));
            }
            Node::Census { census, yes, no, .. } => {
                [&mut census.body, yes, no].into_iter().for_each(|part| accesses(part, false, work));
            }
        }
    }
}

impl Lowering<'_> {
    fn key(&self, statement: &Statement, lanes: Option<&Lanes>) -> Option<Key> {
        let (array, offset) = match statement.place()? {
            Place::Memory(access) => (Array::Memory(access.address.base), access.address.sum()),
            Place::Slot(id, index) => (Array::Slots(*id), index.clone()),
            Place::Scalar(_) => return None,
        };
        let lanes = lanes.filter(|lanes| self.nest.symbols.parts(&offset).contains(&lanes.counter)).cloned();
        Some(Key { array, offset, ty: self.nest.type_of(statement.like), lanes })
    }

    /// Whether only its lanes and the loops in `bound` choose the elements of a key.
    fn stands_still(&self, key: &Key, bound: LoopSet) -> bool {
        let symbols = &self.nest.symbols;
        let lane = key.lanes.as_ref().map_or(LoopSet::NONE, |lanes| symbols.var_loops(lanes.counter));
        symbols.loops(&key.offset).without(bound | lane).is_empty()
            && !symbols.has_data(&key.offset)
            && key.lanes.iter().all(|lanes| symbols.loops(&lanes.count).without(bound).is_empty())
    }

    /// Whether two keys of one buffer plainly mean the same slots, or none in common.
    fn are_alike_or_apart(a: &Key, b: &Key) -> bool {
        let is_dense =
            |lanes: &Lanes| a.offset.linear_in(lanes.counter).is_some_and(|(slope, _)| slope.as_constant() == Some(1));
        let width = a.lanes.as_ref().map_or(1, |lanes| lanes.width);
        (a.ty, &a.lanes) == (b.ty, &b.lanes)
            && a.lanes.iter().all(is_dense)
            && (&a.offset - &b.offset).as_constant().is_some_and(|gap| gap == 0 || gap.abs() >= width)
    }

    /// Whether two keys of memory may share elements without being the same. The checker has shown that only the same
    /// iterations meet, but two vectors may have just some of those in common.
    fn may_overlap(a: &Key, b: &Key) -> bool {
        let Some((x, y)) = a.lanes.as_ref().zip(b.lanes.as_ref()) else { return false };
        a != b && (a.offset == b.offset || !x.is_aligned || !y.is_aligned)
    }

    /// Gives each key a register, and points the accesses that `takes` picks at those.
    fn redirect(&mut self, nodes: &mut [Node], keys: &[Key], takes: &dyn Fn(&Statement) -> bool) -> Vec<Place> {
        let register = |key: &Key| {
            let id = self.new_place();
            self.storage[id.0] = if key.lanes.is_some() { Storage::Vector } else { Storage::Register };
            Place::Scalar(id)
        };
        let registers: Vec<_> = keys.iter().map(register).collect();
        accesses(nodes, true, &mut |statement, lanes, _| {
            let at = self.key(statement, lanes).and_then(|key| keys.iter().position(|other| *other == key));
            if let Some(at) = at.filter(|_| takes(statement)) {
                *statement.place_mut().expect("an access") = registers[at].clone();
            }
        });
        registers
    }

    /// Returns whether the whole buffer now lives in registers.
    pub(super) fn keep_slots_in_registers(&mut self, nodes: &mut [Node], id: ScalarId, bound: LoopSet) -> bool {
        let mut keys = Vec::new();
        accesses(nodes, true, &mut |statement, lanes, _| {
            crate::model::extend_unique(
                &mut keys,
                self.key(statement, lanes).filter(|key| key.array == Array::Slots(id)),
            );
        });
        let fits = |a: &Key| self.stands_still(a, bound) && keys.iter().all(|b| Self::are_alike_or_apart(a, b));
        keys.iter().all(fits) && {
            self.redirect(nodes, &keys, &|_| true);
            true
        }
    }

    /// Keeps in registers what a loop holds. Returns what runs ahead of the loop and behind it, and whether all that the
    /// loop was to hold is in registers.
    pub(super) fn hold(&mut self, band: &Band, nodes: &mut [Node], context: &Context) -> (Vec<Node>, Vec<Node>, bool) {
        // What the user's loop has in a register, a loop in the written order must not load from a buffer each time.
        let (bound, is_written) = (context.bound(), context.heat == Some(Heat::Written));
        if band.held.is_empty() && !is_written {
            return (Vec::new(), Vec::new(), true);
        }
        // The checker vouches for memory that is held. Of a buffer, all accesses must be in sight.
        let takes = |statement: &Statement| band.held.contains(&statement.value) || statement.scalar().is_some();
        let mut found: Vec<(Key, Statement, bool)> = Vec::new();
        accesses(nodes, true, &mut |statement, lanes, is_certain| {
            if let Some(key) = self.key(statement, lanes).filter(|_| takes(statement)) {
                found.push((key, statement.clone(), is_certain));
            }
        });
        let is_fit = |(key, statement, is_certain): &(Key, Statement, bool)| {
            let family = || found.iter().filter(|(other, ..)| other.array == key.array);
            *is_certain
                && self.stands_still(key, bound)
                && family().all(|(other, ..)| match key.array {
                    Array::Memory(_) => !statement.is_store() || !Self::may_overlap(key, other),
                    Array::Slots(_) => Self::are_alike_or_apart(key, other),
                })
        };
        let unfit: Vec<_> = found.iter().filter(|one| !is_fit(one)).map(|(key, ..)| key.array).collect();
        let asked: Vec<_> = found.iter().filter(|(_, statement, _)| band.held.contains(&statement.value)).collect();
        let is_complete = asked.iter().all(|(key, ..)| !unfit.contains(&key.array));
        let is_read =
            |key: &Key| found.iter().all(|(other, statement, _)| other.array != key.array || !statement.is_store());
        let is_asked =
            |key: &Key| asked.iter().any(|(other, ..)| other.array == key.array) || is_written && is_read(key);
        let keys = crate::model::unique(
            found.iter().map(|(key, ..)| key.clone()).filter(|key| is_asked(key) && !unfit.contains(&key.array)),
        );

        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (key, register) in keys.iter().zip(self.redirect(nodes, &keys, &takes)) {
            let mut all = found.iter().filter(|(other, ..)| other == key).map(|(_, statement, _)| statement);
            let block =
                |statements, writes_back| Node::Block(Block { lanes: key.lanes.clone(), statements, writes_back });
            if let Some(load) = all.clone().next().filter(|first| !first.is_store()) {
                let keep = Statement {
                    value: self.new_value(),
                    action: Action::Store(register.clone(), load.value),
                    ..load.clone()
                };
                before.push(block(vec![load.clone(), keep], false));
            }
            if let Some(store) = all.find(|statement| statement.is_store()) {
                let (value, place) = (self.new_value(), store.place().expect("a store").clone());
                let load = Statement { value, action: Action::Load(register), ..store.clone() };
                after.push(block(vec![load, Statement { action: Action::Store(place, value), ..store.clone() }], true));
            }
        }
        (before, after, is_complete)
    }
}
