//! Moves that change which statements a leaf holds.

use super::Target;
use crate::model::{
    Array, Band, Buffer, Group, Leaf, LoopId, LoopSet, Mode, Nest, Place, Schedule, Statement, Tree, ValueId, placed,
    visit, visit_leaves,
};
use itertools::Itertools;

/// The most statements that computing one value again may cost.
const MOST_RECOMPUTED: usize = 4;

/// The loops that choose the element of a load or store.
pub fn place_loops(nest: &Nest, statement: &Statement) -> Option<LoopSet> {
    Some(match statement.place()? {
        Place::Memory(access) => {
            nest.symbols.loops(&access.address.offset) | nest.symbols.var_loops(access.address.base)
        }
        Place::Scalar(scalar) | Place::Slot(scalar, _) => nest.scalars[scalar.0].private_to,
    })
}

impl Leaf {
    /// The given statements, and those of the leaf that they need.
    pub fn slice(&self, nest: &Nest, roots: impl IntoIterator<Item = ValueId>) -> Vec<ValueId> {
        let mut needed: Vec<_> = roots.into_iter().collect();
        for (_, statement) in self.statements(&nest.groups).collect_vec().into_iter().rev() {
            if needed.contains(&statement.value) {
                needed.extend(statement.uses(&nest.symbols));
            }
        }
        self.statements.iter().copied().filter(|value| needed.contains(value)).collect()
    }

    /// One leaf for each stretch of its stores, each with the statements that it needs.
    pub fn split(&self, nest: &Nest, stores: usize) -> Vec<Tree> {
        let effects = self.statements(&nest.groups).filter(|(_, statement)| statement.runs_once(nest));
        let effects = effects.map(|(_, statement)| statement.value).collect_vec();
        let (first, second) = effects.split_at(stores.min(effects.len()));
        let part =
            |roots: &[ValueId]| Tree::Leaf(Self { statements: self.slice(nest, roots.to_vec()), ..self.clone() });
        [first, second].into_iter().filter(|roots| !roots.is_empty()).map(part).collect()
    }

    /// The statements of the leaf whose values are the same in all iterations of a loop, given that memory is.
    pub fn invariants(&self, nest: &Nest, id: LoopId) -> Vec<ValueId> {
        let (symbols, mut found) = (&nest.symbols, Vec::new());
        let domain = nest.groups[self.group].predicate();
        for (_, statement) in self.statements(&nest.groups) {
            let is_outside = |value: &ValueId| nest.statement(*value).is_none();
            let counter = symbols.counter(id);
            if statement.is_repeatable()
                && domain.implies(&statement.predicate)
                && statement.polys().iter().all(|poly| !symbols.parts(poly).contains(&counter))
                && statement.uses(symbols).iter().all(|value| found.contains(value) || is_outside(value))
            {
                found.push(statement.value);
            }
        }
        found
    }
}

impl Band {
    /// Distributes a loop around one leaf into a loop for each stage. A statement without a stage runs in all that need it.
    pub fn in_stages(
        self,
        nest: &Nest,
        stage_of: &dyn Fn(ValueId) -> Option<usize>,
        is_scalar: &dyn Fn(usize) -> bool,
    ) -> Option<Vec<Tree>> {
        let [Tree::Leaf(leaf)] = &self.body[..] else { return None };
        let stage = |stage: usize| {
            let is_at_hand = |value: &ValueId| stage_of(*value).is_none_or(|own| own == stage);
            let at_hand =
                Leaf { statements: leaf.statements.iter().copied().filter(is_at_hand).collect(), ..leaf.clone() };
            let own = at_hand.statements.iter().copied().filter(|&value| stage_of(value).is_some());
            let body = vec![Tree::Leaf(Leaf { statements: at_hand.slice(nest, own), ..leaf.clone() })];
            Tree::Loop(Self { mode: if is_scalar(stage) { Mode::Scalar } else { self.mode }, ..self.around(body) })
        };
        Some(leaf.statements.iter().filter_map(|&value| stage_of(value)).sorted().dedup().map(stage).collect())
    }
}

impl Schedule {
    /// Computes cheap values of the given loops again where they are used, which spares them a buffer.
    pub fn recompute(mut self, nest: &Nest, loops: LoopSet) -> Self {
        // Flags keep their one name, by which statements with the same predicate are recognised.
        let flags = nest.statements().flat_map(|statement| &statement.predicate.flags).map(|flag| flag.0).collect_vec();
        let is_inside = |value: ValueId| {
            let holds = |group: &&Group| group.statements.iter().any(|statement| statement.value == value);
            nest.groups.iter().find(holds).is_some_and(|group| group.loops.iter().any(|&id| loops.contains(id)))
        };
        visit_leaves(&mut self.nodes, |leaf| {
            for value in leaf.imports(&nest.groups, &nest.symbols).into_iter().filter(|&value| is_inside(value)) {
                let (mut wanted, mut next) = (vec![value], 0);
                while let Some(statement) = wanted.get(next).and_then(|&value| nest.statement(value)) {
                    if !statement.is_repeatable() || flags.contains(&statement.value) || next == MOST_RECOMPUTED {
                        break;
                    }
                    let operands = statement.uses(&nest.symbols).into_iter();
                    let missing = |value: &ValueId| {
                        is_inside(*value) && !leaf.statements.contains(value) && !flags.contains(value)
                    };
                    crate::model::extend_unique(&mut wanted, operands.filter(missing));
                    next += 1;
                }
                if next == wanted.len() {
                    wanted.append(&mut leaf.statements);
                    leaf.statements =
                        nest.statements().map(|one| one.value).filter(|value| wanted.contains(value)).collect();
                }
            }
        });
        self.without_dead_statements(nest)
    }

    /// Drops the statements that nothing needs, and the leaves and loops that are empty then.
    fn without_dead_statements(mut self, nest: &Nest) -> Self {
        let mut imported = Vec::new();
        let mut live = Vec::new();
        for placed in self.leaves().iter().rev() {
            let leaf = placed.leaf;
            let roots = leaf.statements(&nest.groups).filter(|(group, statement)| {
                statement.runs_once(nest)
                    || leaf.exports.contains(&statement.value)
                    || *group == leaf.group && imported.contains(&statement.value)
            });
            let kept =
                Leaf { statements: leaf.slice(nest, roots.map(|(_, one)| one.value).collect_vec()), ..leaf.clone() };
            imported.extend(kept.imports(&nest.groups, &nest.symbols));
            live.push(kept.statements);
        }
        visit_leaves(&mut self.nodes, |leaf| leaf.statements = live.pop().unwrap_or_default());
        self.only(&|leaf| !leaf.statements.is_empty())
    }

    /// Takes all leaves but the target out of the loop `var` around it. Returns them too, in copies of their loops.
    pub fn set_apart(self, target: Target, var: LoopId) -> Option<(Self, Vec<Tree>)> {
        let mut others = Vec::new();
        let alone = self.apply(target, var, |band| {
            let all = Self { nodes: band.into(), homes: Vec::new() };
            others = all.clone().only(&|leaf| !target(leaf)).nodes;
            Some(all.only(target).nodes)
        })?;
        Some((alone, others))
    }

    /// Puts nodes just ahead of the loop `var` around the target.
    pub fn put_ahead(self, target: Target, var: LoopId, nodes: Vec<Tree>) -> Option<Self> {
        self.apply(target, var, |band| Some([nodes, band.into()].concat()))
    }

    /// Drops the other leaves, and the loops that are empty then.
    pub fn only(mut self, keeps: Target) -> Self {
        let is_alive = |node: &Tree| node.holds(keeps);
        self.nodes.retain(is_alive);
        visit(&mut self.nodes, &mut |node| node.bodies_mut().into_iter().for_each(|body| body.retain(is_alive)));
        self
    }
}

/// Computes values of the target once for a whole block, into a buffer in front of `body`, which then reads them.
///
/// `loops` are the loops that fill the buffer, outermost first, each with the variable of the target that it follows.
pub fn pack(
    nest: &Nest,
    mut body: Vec<Tree>,
    target: Target,
    values: &[ValueId],
    layout: &Buffer,
    loops: &[Band],
) -> Option<Vec<Tree>> {
    let below = placed(&body);
    let user = below.iter().find(|placed| target(placed.leaf))?;
    let mut filler =
        Leaf { statements: user.leaf.slice(nest, values.to_vec()), exports: values.to_vec(), ..user.leaf.clone() };
    filler.at.retain(|var, _| user.bands().all(|band| band.var != *var) || loops.iter().any(|band| band.var == *var));
    let moved =
        filler.statements(&nest.groups).filter(|(_, it)| it.runs_once(nest)).map(|(_, it)| it.value).collect_vec();
    visit_leaves(&mut body, |leaf| {
        if target(leaf) {
            leaf.statements.retain(|value| !values.contains(value) && !moved.contains(value));
            let effects = leaf.statements(&nest.groups).filter(|(_, statement)| statement.runs_once(nest));
            leaf.statements = leaf.slice(nest, effects.map(|(_, statement)| statement.value).collect_vec());
        }
    });
    let fill = loops.iter().rev().fold(vec![Tree::Leaf(filler)], |body, band| band.around(body).into());
    let buffered = |body, &value| vec![Tree::Buffer(Buffer { array: Array::Value(value), ..layout.clone() }, body)];
    Some(values.iter().fold([fill, body].concat(), buffered))
}
