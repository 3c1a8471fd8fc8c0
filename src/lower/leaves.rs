//! A leaf's statements in terms of the program's loops, with the traffic to and from buffers.

use super::{Context, Level, Lowering, only_if};
use crate::model::{
    Action, Array, Band, Block, Flag, Leaf, Node, Place, Poly, Predicate, Statement, ValueId, placed,
    remove_dead_statements_of,
};
use crate::solver::domain;

impl<'v> Lowering<'v> {
    pub(super) fn leaf(&mut self, leaf: &'v Leaf, context: &Context<'v>) -> Option<Vec<Node>> {
        let (symbols, shape) = (&self.nest.symbols, self.shape(leaf));
        // One run stands for all values of an open counter, and is due if one of those is.
        let asked = domain::project_exactly(symbols, &self.asked(leaf, context), shape.inverse.free)?;
        let when = self.unknown(asked, context);
        let context = &context.knowing(&super::tests(when.clone()));
        if !when.is_empty() && self.is_known(&Poly::from(-1), context) {
            return Some(Vec::new());
        }
        let masks = self.masks(leaf, context)?;
        let settled =
            Predicate { tests: self.groups[leaf.group].predicate().tests, flags: context.known.flags.clone() };
        let counters: Vec<_> = self.groups[leaf.group].loops.iter().map(|&id| symbols.counter(id)).collect();
        let values: Vec<_> =
            counters.iter().map(|&var| shape.inverse.value(var).map(|value| self.ground(&value, context))).collect();
        let value = |var| values[counters.iter().position(|&counter| counter == var)?].clone();

        let mut all = Vec::new();
        for import in leaf.imports(self.groups, symbols) {
            all.push(self.transfer(import, import, Action::Load(self.place(leaf, Array::Value(import), context)?)));
        }
        for (_, statement) in leaf.statements(self.groups) {
            let mut statement = Statement { predicate: statement.predicate.beyond(&settled), ..statement.clone() };
            statement.rewrite(symbols, &|operand| operand, &value);
            statement.predicate.tests.retain(|test| !self.is_known(test, context));
            if !self.settle_choice(&mut statement, context) {
                continue;
            }
            statement.predicate = super::tests(masks.clone()).and(&statement.predicate);
            if let Some(scalar) = statement.scalar() {
                *statement.place_mut()? = self.place(leaf, Array::Scalar(scalar), context)?;
            }
            if statement.polys().iter().chain(&statement.predicate.tests).any(Poly::is_lost) {
                return None;
            }
            self.push_without_branch(&mut all, statement);
        }
        for &export in &leaf.exports {
            let (place, value) = (self.place(leaf, Array::Value(export), context)?, self.new_value());
            let store = self.transfer(value, export, Action::Store(place, export));
            self.push_without_branch(&mut all, Statement { predicate: super::tests(masks.clone()), ..store });
        }
        remove_dead_statements_of(&mut all, self.nest);
        let block = (!all.is_empty()).then(|| Node::Block(Block { statements: all, ..Block::default() }));
        Some(only_if(when, block.into_iter().collect()))
    }

    /// Takes the side of a choice that the loops have settled. Returns false for a store that never runs.
    fn settle_choice(&self, statement: &mut Statement, context: &Context) -> bool {
        let fails = |when: &Predicate| when.tests.iter().any(|test| self.is_known(&(-test - 1), context));
        if let Action::Choose { when, yes, no } = &statement.action {
            if fails(when) {
                statement.action = Action::Copy(*no);
            } else if when.flags.is_empty() && when.tests.iter().all(|test| self.is_known(test, context)) {
                statement.action = Action::Copy(*yes);
            }
        }
        !statement.is_store() || !fails(&statement.predicate)
    }

    /// Storing the old value of a scalar back costs less than a branch, and vectorizes.
    fn push_without_branch(&mut self, all: &mut Vec<Statement>, mut statement: Statement) {
        match statement.action.clone() {
            Action::Store(place @ (Place::Slot(..) | Place::Scalar(_)), yes) if !statement.predicate.is_always() => {
                let (when, no, new) = (std::mem::take(&mut statement.predicate), self.new_value(), self.new_value());
                all.push(Statement { value: no, action: Action::Load(place.clone()), ..statement.clone() });
                all.push(Statement { value: new, action: Action::Choose { when, yes, no }, ..statement.clone() });
                all.push(Statement { action: Action::Store(place, new), ..statement });
            }
            _ => all.push(statement),
        }
    }

    /// A statement that moves the value `of` to or from its buffer.
    fn transfer(&self, value: ValueId, of: ValueId, action: Action) -> Statement {
        let like = self.nest.like(Array::Value(of));
        Statement { value, like, source: like, predicate: Predicate::default(), action }
    }

    /// Where the element of an array is that a leaf uses.
    fn place(&self, leaf: &Leaf, array: Array, context: &Context) -> Option<Place> {
        let (symbols, inverse) = (&self.nest.symbols, &self.shape(leaf).inverse);
        let &(buffer, id) = context.buffers.iter().rev().find(|(buffer, _)| buffer.array == array)?;
        let Some((&last, slower)) = buffer.axes.split_last() else { return Some(Place::Scalar(id)) };
        let offset = |axis| self.ground(&inverse.apply(symbols, &leaf.at[&axis]), context) - &context.level(axis).value;
        let (mut row, mut rows) = (Poly::ZERO, 1);
        for &axis in slower {
            let length = context.level(axis).band.step;
            (row, rows) = (row * length + offset(axis), rows * length);
        }
        let (column, width) = (offset(last), buffer.panel.unwrap_or(context.level(last).band.step));
        let panel = context
            .levels
            .iter()
            .find(|level| level.aligned_to == Some(last) && level.band.step == width && level.band.step > 1);
        let panel_start = match (buffer.panel, panel) {
            (None, _) => Poly::ZERO,
            (_, Some(panel)) => &panel.value - &context.level(last).value,
            _ => symbols.div(&column, &width.into()) * width,
        };
        let index = &panel_start * rows + row * width + (column - panel_start);
        (!index.is_lost()).then_some(Place::Slot(id, index))
    }

    /// A load of a value that a leaf further in imports, if the loops so far say where it is.
    pub(super) fn fetch_ahead(&self, leaf: &Leaf, value: ValueId, context: &Context) -> Option<Statement> {
        let place = self.place(leaf, Array::Value(value), context)?;
        let fetch = self.transfer(value, value, Action::Load(place));
        let is_settled = |index: &Poly| self.nest.symbols.loops(index).without(context.bound()).is_empty();
        let (buffer, _) = context.buffers.iter().find(|(buffer, _)| buffer.array == Array::Value(value))?;
        // Only the loop of an axis keeps the index inside the buffer.
        let is_walked = |axis: &crate::model::LoopId| {
            let walks = |band: &Band| {
                let is_alike = |other: &Leaf| other.at.get(&band.var) == other.at.get(axis);
                band.step == 1 && is_alike(leaf) && placed(&band.body).iter().all(|it| is_alike(it.leaf))
            };
            // A strip that is written out may reach beyond one that it does not divide.
            let is_within = |level: &Level| {
                let mut strips = std::iter::successors(level.aligned_to, |&var| context.level(var).aligned_to);
                level.aligned_to.is_none() || strips.any(|var| var == *axis)
            };
            context.levels.iter().any(|level| walks(level.band) && is_within(level))
        };
        (fetch.polys().iter().all(is_settled) && buffer.axes.iter().all(is_walked)).then_some(fetch)
    }

    /// The flags that all statements in a loop ask and that are settled ahead of it, with the loads of them.
    pub(super) fn flags_ahead(&self, band: &Band, context: &Context) -> (Vec<Statement>, Vec<Flag>) {
        let below = placed(&band.body);
        // What a leaf computes again from further out only serves its own statements, unless it is exported.
        let needed = |leaf: &Leaf, group: usize| group == leaf.group || !leaf.exports.is_empty();
        let predicates: Vec<_> = below
            .iter()
            .flat_map(|placed| placed.leaf.statements(self.groups).filter(|&(group, _)| needed(placed.leaf, group)))
            .map(|(_, one)| &one.predicate)
            .collect();
        let (mut setup, mut flags) = (Vec::new(), Vec::new());
        for flag in Predicate::common(predicates.into_iter()).beyond(&context.known).flags {
            if self.nest.statement(flag.0).is_some() {
                let fetches: Vec<_> = below
                    .iter()
                    .map(|placed| {
                        self.fetch_ahead(placed.leaf, flag.0, context)
                            .filter(|_| !placed.leaf.statements.contains(&flag.0))
                    })
                    .collect();
                let is_same = |other: &Option<Statement>| {
                    other.as_ref().map(|fetch| &fetch.action) == fetches[0].as_ref().map(|fetch| &fetch.action)
                };
                let Some(fetch) = fetches[0].clone().filter(|_| fetches.iter().all(is_same)) else { continue };
                setup.push(fetch);
            }
            flags.push(flag);
        }
        (setup, flags)
    }
}
