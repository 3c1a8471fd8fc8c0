//! The move *buffer*: a place for each scalar and for each value that passes between leaves, and registers for the
//! elements that a loop keeps using.

use super::place_loops;
use crate::model::{
    Action, Ancestor, Array, BUFFER_ALIGNMENT, Band, Buffer, Leaf, LoopId, LoopSet, Mode, Nest, Place, ScalarId,
    Schedule, Tree, ValueId, extend_unique, placed, placed_among, unique, visit, visit_leaves,
};
use itertools::Itertools;
use num_integer::Integer;
use std::cell::OnceCell;

/// An array needs one slot for each iteration of a loop of the nest, and no strip bounds their number.
#[derive(Clone, Copy, Debug)]
pub struct Missing {
    pub array: Array,
    pub strip_of: LoopId,
}

struct Placer<'a> {
    nest: &'a Nest,
    array: Array,
    /// The statements that load or store it, or have it as an operand.
    users: &'a [ValueId],
    subscripts: LoopSet,
}

/// The bytes of the schedule's buffers that have more than one slot, and the strips that they depend on.
pub fn buffer_bytes(nest: &Nest, schedule: &Schedule) -> (i128, Vec<LoopId>) {
    let (mut seen, mut bytes, mut strips): (Vec<&Buffer>, _, _) = (Vec::new(), 0, Vec::new());
    for placed in schedule.leaves() {
        for ancestor in &placed.path {
            let &Ancestor::Buffer(buffer) = ancestor else { continue };
            if !buffer.axes.is_empty() && !seen.iter().any(|other| std::ptr::eq(*other, buffer)) {
                let slots: i128 =
                    placed.bands().filter(|band| buffer.axes.contains(&band.var)).map(|band| band.step).product();
                let own = slots * i128::from(nest.type_of(nest.like(buffer.array)).bytes);
                bytes += Integer::next_multiple_of(&own, &BUFFER_ALIGNMENT.into());
                extend_unique(&mut strips, buffer.axes.iter().copied());
                seen.push(buffer);
            }
        }
    }
    (bytes, strips)
}

impl Schedule {
    /// Lets a scalar live in the element that it ends up in.
    pub fn home(mut self, scalar: ScalarId, store: ValueId) -> Self {
        extend_unique(&mut self.homes, [(scalar, store)]);
        self
    }

    /// Gives each array that has none the smallest buffer that will do, as deep in the tree as it can be.
    pub fn buffer(mut self, nest: &Nest) -> Result<Self, Missing> {
        let (groups, symbols) = (&self.groups(nest), &nest.symbols);
        let leaves = self.leaves();
        let lacking = leaves.iter().flat_map(|placed| {
            placed.leaf.arrays(groups, symbols).into_iter().filter(|&array| placed.buffer(array).is_none())
        });
        let lacking = unique(lacking);
        let mut users = vec![Vec::new(); lacking.len()];
        for statement in groups.iter().flat_map(|group| &group.statements).filter(|_| !lacking.is_empty()) {
            let used =
                statement.uses(symbols).into_iter().map(Array::Value).chain(statement.scalar().map(Array::Scalar));
            let places = used.filter_map(|array| lacking.iter().position(|&other| other == array));
            places.for_each(|at| users[at].push(statement.value));
        }
        for (array, users) in lacking.into_iter().zip(&users) {
            let subscripts = match array {
                Array::Scalar(scalar) => nest.scalars[scalar.0].private_to,
                Array::Value(value) => {
                    let home = groups.iter().position(|group| group.statements.iter().any(|one| one.value == value));
                    visit_leaves(&mut self.nodes, |leaf| {
                        if Some(leaf.group) == home && leaf.statements.contains(&value) {
                            leaf.exports.push(value);
                        }
                    });
                    LoopSet::of(home.into_iter().flat_map(|home| groups[home].loops.clone()))
                }
            };
            Placer { nest, array, users, subscripts }.place(&mut self.nodes, &mut Vec::new())?;
        }
        Ok(self)
    }

    /// Whether an innermost loop keeps in a register an element of memory that it writes.
    pub fn holds_stores(&self, nest: &Nest) -> bool {
        let writes = |&value: &_| nest.statement(value).is_some_and(|it| it.is_store() && !it.accesses().is_empty());
        self.leaves().iter().filter_map(|placed| placed.bands().next_back()).any(|band| band.held.iter().any(writes))
    }

    /// Asks each loop to keep in registers the elements that neither it nor a loop inside it moves on from.
    pub fn hold(mut self, nest: &Nest) -> Self {
        let groups = self.groups(nest);
        visit(&mut self.nodes, &mut |node| {
            let Tree::Loop(band) = node else { return };
            let mut held = Vec::new();
            for placed in placed(&band.body).iter().filter(|_| band.step == 1 && band.mode != Mode::Vector) {
                let moving = placed.bands().filter(|inner| inner.is_rolled()).map(|inner| inner.var).chain([band.var]);
                let moving = LoopSet::of(moving.filter_map(|var| placed.leaf.walks(&nest.symbols, var)));
                let stands_still = |loops: LoopSet| loops.without(moving) == loops;
                let statements = placed.leaf.statements(&groups).map(|(_, statement)| statement);
                let still = statements.filter(|statement| place_loops(nest, statement).is_some_and(stands_still));
                extend_unique(&mut held, still.map(|statement| statement.value));
            }
            band.held = held;
        });
        self
    }

    /// The stores that could be the home of a scalar, going by its type and by the loops that choose their element.
    pub fn possible_home(nest: &Nest, scalar: ScalarId) -> Option<ValueId> {
        let model = &nest.scalars[scalar.0];
        let later = nest.statements().skip_while(|statement| statement.scalar() != Some(scalar));
        let stores = later.filter(|store| {
            matches!(store.action, Action::Store(Place::Memory(_), _))
                && nest.type_of(store.like) == nest.type_of(model.like)
                && place_loops(nest, store) == Some(model.private_to)
        });
        // A store of the scalar itself is the likeliest to be free for it.
        let is_copy = |stored: ValueId| {
            nest.statements().any(|other| {
                other.scalar() == Some(scalar)
                    && (other.value == stored || matches!(other.action, Action::Store(_, value) if value == stored))
            })
        };
        let stores = stores.collect_vec();
        let copy = stores.iter().find(|store| matches!(store.action, Action::Store(_, stored) if is_copy(stored)));
        copy.or(stores.first()).map(|store| store.value).filter(|_| model.order_free_in.is_empty())
    }
}

impl Placer<'_> {
    fn uses(&self, leaf: &Leaf) -> bool {
        match self.array {
            Array::Value(value) if leaf.statements.contains(&value) => leaf.exports.contains(&value),
            _ => self.users.iter().any(|user| leaf.statements.contains(user)),
        }
    }

    /// Whether all uses of one element fall into one iteration of a loop.
    fn is_private_to(&self, band: &Band) -> bool {
        let first = OnceCell::new();
        let differs = |leaf: &Leaf| {
            self.uses(leaf) && leaf.at.get(&band.var).is_none_or(|own| own != first.get_or_init(|| own.clone()))
        };
        !band.body.iter().any(|node| node.holds(&differs))
            && first.get().is_some_and(|function| self.nest.symbols.loops(function).without(self.subscripts).is_empty())
    }

    /// `around` holds the variable and the step of each enclosing loop.
    fn place(&self, nodes: &mut Vec<Tree>, around: &mut Vec<(LoopId, i128)>) -> Result<(), Missing> {
        let mut users = nodes.iter().positions(|node| node.holds(&|leaf| self.uses(leaf)));
        let Some(first) = users.next() else { return Ok(()) };
        let last = users.next_back().unwrap_or(first);
        match &mut nodes[first] {
            Tree::Loop(band) if first == last && band.mode != Mode::Vector && self.is_private_to(band) => {
                around.push((band.var, band.step));
                let outcome = self.place(&mut band.body, around);
                around.pop();
                return outcome;
            }
            node @ (Tree::Buffer(..) | Tree::Choice(_)) if first == last => {
                return node.bodies_mut().into_iter().try_for_each(|body| self.place(body, around));
            }
            _ => {}
        }
        let body = nodes.drain(first..=last).collect_vec();
        let axes = self.axes(&body, around)?;
        nodes.insert(first, Tree::Buffer(Buffer { array: self.array, axes, panel: None }, body));
        Ok(())
    }

    /// A strip for each subscript that the enclosing loops leave open, in the order of the loops that walk them.
    fn axes(&self, body: &[Tree], around: &[(LoopId, i128)]) -> Result<Vec<LoopId>, Missing> {
        let symbols = &self.nest.symbols;
        let below = placed_among(body, &|leaf| self.uses(leaf));
        let user = below.iter().rev().max_by_key(|placed| placed.bands().count()).expect("a leaf that uses the array");
        let fixed = user.leaf.inverse(self.nest, around.iter().filter(|(_, step)| *step == 1).map(|(var, _)| *var));
        let walks =
            |var: LoopId, id: LoopId| user.leaf.at.get(&var).is_some_and(|at| symbols.loops(at) == LoopSet::of([id]));
        let open = self.subscripts.iter().filter(|&id| fixed.as_ref().is_none_or(|fixed| !fixed.settles(symbols, id)));
        let open = open.sorted_by_key(|&id| user.bands().positions(|band| walks(band.var, id)).last());
        let strip = |id: LoopId| {
            let found = around.iter().rev().find(|&&(var, _)| walks(var, id)).map(|&(var, _)| var);
            found.ok_or(Missing { array: self.array, strip_of: id })
        };
        open.map(strip).collect()
    }
}
