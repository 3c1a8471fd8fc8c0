//! Each statement with an effect runs once for each of its iterations, and every statement has its operands.

use crate::model::{
    Action, Ancestor, Array, Effect, Group, Leaf, LoopId, Mode, Nest, Placed, Poly, Schedule, Statement, Tree, ValueId,
    bands,
};
use crate::solver::domain::{Budget, Constraints, Side};
use itertools::Itertools;
use std::collections::BTreeMap;

struct Placement<'s> {
    nest: &'s Nest,
    groups: &'s [Group],
    budget: &'s Budget,
}

type Functions = BTreeMap<LoopId, Poly>;

pub fn check(nest: &Nest, groups: &[Group], schedule: &Schedule, leaves: &[Placed], budget: &Budget) -> Option<()> {
    let placement = Placement { nest, groups, budget };
    for (at, group) in groups.iter().enumerate() {
        for statement in group.statements.iter().filter(|statement| statement.runs_once(nest)) {
            let runs_it = |leaf: &Leaf| leaf.statements.contains(&statement.value);
            placement.only_leaf(&schedule.nodes, &mut Vec::new(), at, &runs_it)??;
        }
    }
    leaves
        .iter()
        .all(|placed| placement.is_well_formed(placed) && placement.has_operands(placed, schedule))
        .then_some(())
}

/// Forms that are not negative where each strip that is meant to hold a whole loop does so. Fails unless all leaves in
/// such a strip cut that same loop into strips for the first time, and its bounds are invariant.
pub fn whole_strips(nest: &Nest, leaves: &[Placed]) -> Option<Vec<Poly>> {
    let (symbols, mut conditions) = (&nest.symbols, Vec::new());
    for placed in leaves {
        for (depth, band) in placed.bands().enumerate().filter(|(_, band)| band.is_whole) {
            let (source, at) = (nest.at(band.source), &placed.leaf.at);
            let is_first =
                placed.bands().take(depth).all(|outer| !symbols.loops(&at[&outer.var]).contains(band.source));
            let is_invariant = [&source.first, &source.last].iter().all(|end| symbols.loops(end).is_empty());
            (is_first && is_invariant && band.is_rolled() && at[&band.var] == symbols.counter(band.source).into())
                .then_some(())?;
            conditions.push(&source.first - &source.last + (band.step - 1));
        }
    }
    Some(crate::model::unique(conditions))
}

/// The body of the node that holds a buffer.
fn body_of<'s>(nodes: &'s [Tree], path: &[Ancestor<'s>]) -> Option<&'s [Tree]> {
    let Some((last, outer)) = path.split_last() else { return Some(nodes) };
    body_of(nodes, outer)?.iter().find_map(|node| match (node, *last) {
        (Tree::Loop(band), Ancestor::Loop(other)) if std::ptr::eq(band, other) => Some(&band.body[..]),
        (Tree::Buffer(buffer, body), Ancestor::Buffer(other)) if std::ptr::eq(buffer, other) => Some(&body[..]),
        (Tree::Choice(choice), Ancestor::Choice(other, side)) if std::ptr::eq(choice, other) => {
            Some(if side { &choice.yes[..] } else { &choice.no[..] })
        }
        _ => None,
    })
}

impl<'s> Placement<'s> {
    /// The functions of the enclosing loops in the one leaf of a group that passes the test, or none if no leaf does.
    ///
    /// Fails if several do in one pass, or if the sides of a choice do not agree.
    fn only_leaf(
        &self,
        nodes: &'s [Tree],
        path: &mut Vec<Ancestor<'s>>,
        group: usize,
        test: &dyn Fn(&Leaf) -> bool,
    ) -> Option<Option<Functions>> {
        let mut found = Vec::new();
        for node in nodes.iter().filter(|node| node.holds(test)) {
            let mut below = |ancestor, body| {
                path.push(ancestor);
                let functions = self.only_leaf(body, path, group, test);
                path.pop();
                functions
            };
            let mut functions = match node {
                Tree::Leaf(leaf) => (leaf.group == group).then(|| leaf.at.clone())?,
                Tree::Loop(band) => below(Ancestor::Loop(band), &band.body)??,
                Tree::Buffer(buffer, body) => below(Ancestor::Buffer(buffer), body)??,
                Tree::Choice(choice) => {
                    let no = below(Ancestor::Choice(choice, false), &choice.no)??;
                    let agrees = match below(Ancestor::Choice(choice, true), &choice.yes)? {
                        Some(yes) => yes == no,
                        None => self.never_runs(group, &no, path, choice.when.tests()),
                    };
                    agrees.then_some(no)?
                }
            };
            functions.retain(|var, _| bands(path).any(|band| band.var == *var));
            found.push(functions);
        }
        found.into_iter().at_most_one().ok()
    }

    /// Whether a group has no iteration in those passes through the loops in which the tests hold.
    fn never_runs(&self, group: usize, functions: &Functions, path: &[Ancestor], tests: &[Poly]) -> bool {
        let symbols = &self.nest.symbols;
        let mut constraints = Constraints::of(symbols, &[tests, &self.groups[group].predicate().tests].concat());
        for band in bands(path) {
            let Some(offset) = functions.get(&band.var).map(|at| at - symbols.counter(band.var)) else { return false };
            constraints.require(&(-&offset + (band.step - 1)), Side::First);
            constraints.require(&offset, Side::First);
        }
        constraints.prove_empty(self.budget)
    }

    fn is_well_formed(&self, placed: &Placed) -> bool {
        let (leaf, symbols, loops) = (placed.leaf, &self.nest.symbols, &self.groups[placed.leaf.group].loops);
        let speaks_of = |form: &Poly, allowed: &dyn Fn(LoopId) -> bool| {
            symbols.is_linear(form) && symbols.is_small(form) && symbols.loops(form).iter().all(allowed)
        };
        let fits = |(depth, ancestor): (usize, &Ancestor)| match ancestor {
            Ancestor::Loop(band) => {
                let is_last = band.step == 1 && depth + 1 == placed.path.len();
                band.var.is_variable()
                    && band.step >= 1
                    && (band.mode != Mode::Vector || is_last)
                    && leaf.at.get(&band.var).is_some_and(|function| {
                        symbols.is_affine(function) && speaks_of(function, &|id| loops.contains(&id))
                    })
            }
            Ancestor::Choice(choice, _) => {
                let is_bound = |id| bands(&placed.path[..depth]).any(|band| band.var == id);
                choice.when.tests().iter().all(|test| speaks_of(test, &is_bound))
            }
            Ancestor::Buffer(buffer) => placed.buffer(buffer.array).is_some_and(|(nearest, _)| nearest == depth),
        };
        // The code behind the nest takes its values from the last leaves.
        let is_reached =
            !loops.is_empty() || placed.path.iter().all(|ancestor| matches!(ancestor, Ancestor::Buffer(_)));
        if !(is_reached && placed.path.iter().enumerate().all(fits) && placed.bands().map(|band| band.var).all_unique())
        {
            return false;
        }
        let Some(inverse) = placed.inverse(self.nest) else { return false };
        // Where the loops leave a counter open, one run stands for all its values, so nothing may tell them apart.
        let domain = self.groups[leaf.group].predicate();
        let is_blind = |statement: &Statement| {
            let forms = statement.polys().into_iter().chain(statement.predicate.beyond(&domain).tests);
            let mut parts = forms.flat_map(|form| symbols.parts(&inverse.apply(symbols, &form)));
            (!statement.runs_once(self.nest)
                || statement.is_idempotent() && !self.nest.results.contains(&statement.value))
                && statement.scalar().is_none()
                && parts.all(|var| inverse.free.iter().all(|id| var != symbols.counter(id)))
        };
        let is_at_home = |(group, statement): (usize, &Statement)| {
            (group == leaf.group || loops.starts_with(&self.groups[group].loops) && statement.is_repeatable())
                && (inverse.free.is_empty() || is_blind(statement))
        };
        leaf.statements(self.groups).all(is_at_home)
            && leaf.exports.iter().all(|value| leaf.statements.contains(value))
            && (inverse.free.is_empty() || leaf.imports(self.groups, symbols).is_empty())
    }

    /// Whether a value may reach a use in its own iteration through a buffer. A product must stay with the sum that it
    /// is fused with. An update whose runs may change places must stay in one piece.
    fn may_be_parted(&self, statement: &Statement, group: usize) -> bool {
        let (nest, mut needed) = (self.nest, vec![statement.value]);
        let commutes = |one: &Statement| {
            one.accesses().iter().any(|access| access.update.is_some())
                || one.scalar().is_some_and(|scalar| !nest.scalars[scalar.0].order_free_in.is_empty())
        };
        for earlier in self.groups[group].statements.iter().rev() {
            if needed.contains(&earlier.value) {
                needed.extend(earlier.uses(&nest.symbols));
            }
        }
        !matches!(statement.action, Action::Compute(_, Effect::None { may_fuse: true, .. }))
            && !needed.into_iter().filter_map(|value| nest.statement(value)).any(commutes)
    }

    /// Whether each value that a leaf does not compute comes from exactly one leaf under the same buffer.
    fn has_operands(&self, placed: &Placed<'s>, schedule: &'s Schedule) -> bool {
        let leaf = placed.leaf;
        let is_supplied = |value: ValueId| {
            let mut all = self.groups.iter().enumerate();
            let (home, statement) =
                all.find_map(|(at, group)| Some((at, group.statements.iter().find(|one| one.value == value)?)))?;
            let (depth, _) = placed.buffer(Array::Value(value))?;
            let mut path = placed.path[..=depth].to_vec();
            let (body, exports) = (body_of(&schedule.nodes, &path)?, |leaf: &Leaf| leaf.exports.contains(&value));
            let from_home = (home != leaf.group && self.groups[leaf.group].loops.starts_with(&self.groups[home].loops))
                .then_some(home);
            let mut senders = from_home.into_iter().chain(self.may_be_parted(statement, home).then_some(leaf.group));
            senders.find_map(|group| self.only_leaf(body, &mut path, group, &exports)?)
        };
        leaf.imports(self.groups, &self.nest.symbols).into_iter().all(|value| is_supplied(value).is_some())
    }
}
