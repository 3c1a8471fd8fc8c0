//! What the dependences say of each loop: whether its iterations are independent, and what it may hold in registers.

use super::Relation;
use super::order::{Dependences, Item, Proofs, writes};
use crate::model::{
    Access, Ancestor, Array, Band, Mode, Place, Poly, Refusal, Schedule, Statement, Tree, ValueId, bands, visit,
};
use itertools::{Itertools, iproduct};

/// An item and its leaf.
type Use<'i> = (usize, &'i Item);

/// A loop with its place in the paths of the leaves below it.
#[derive(Clone, Copy)]
struct Level<'s> {
    band: &'s Band,
    depth: usize,
}

impl<'s> Dependences<'s, '_> {
    /// The schedule with its verdicts, and without the registers that it may not have. Fails for a vector whose lanes
    /// depend on each other. `lanes` says what may be spent to show that a plain loop is independent, or may hold an element.
    pub fn with_verdicts(&mut self, schedule: &Schedule, lanes: Proofs) -> Result<Schedule, Refusal> {
        let (items, mut levels) = (std::mem::take(&mut self.items), Vec::<(Level, Vec<Use>)>::new());
        for (leaf, placed) in self.leaves.iter().enumerate() {
            for (depth, &ancestor) in placed.path.iter().enumerate() {
                let Ancestor::Loop(band) = ancestor else { continue };
                let at = levels.iter().position(|(level, _)| std::ptr::eq(level.band, band)).unwrap_or_else(|| {
                    levels.push((Level { band, depth }, Vec::new()));
                    levels.len() - 1
                });
                levels[at].1.extend(items[leaf].iter().map(|item| (leaf, item)));
            }
        }
        for (level, uses) in levels.iter().filter(|(level, _)| level.band.mode == Mode::Vector) {
            (!self.carries_value(level.band)).then_some(()).ok_or(Refusal::NotProfitable)?;
            for (&x, &y) in iproduct!(uses, uses) {
                if !self.is_not_carried(*level, x, y, Proofs::AtAnyPrice) {
                    return Err(Refusal::Dependence { first: x.1.statement.source, second: y.1.statement.source });
                }
            }
        }
        let held = levels.iter().map(|(level, uses)| (level.band, self.may_hold(*level, uses, lanes))).collect_vec();
        let independent =
            levels.iter().map(|(level, uses)| self.is_independent(*level, uses, &held, lanes)).collect_vec();

        // Both walks meet the loops that have a leaf in the same order.
        let (mut judged, mut verdicts) = (schedule.clone(), held.into_iter().zip(independent));
        visit(&mut judged.nodes, &mut |node| {
            if let (true, Tree::Loop(band)) = (node.holds(&|_| true), node) {
                ((_, band.held), band.independent) = verdicts.next().expect("a verdict for each loop");
            }
        });
        Ok(judged)
    }

    /// Whether a leaf in a loop takes a value from the buffer of one that may have made it in another iteration.
    fn carries_value(&self, band: &Band) -> bool {
        let inside = self.leaves.iter().filter(|placed| placed.bands().any(|other| std::ptr::eq(other, band)));
        let inside = inside.map(|placed| placed.leaf).collect_vec();
        iproduct!(&inside, &inside).any(|(maker, user)| {
            !maker.exports.is_empty()
                && maker.at[&band.var] != user.at[&band.var]
                && user.imports(self.groups, &self.nest.symbols).iter().any(|value| maker.exports.contains(value))
        })
    }

    /// Both run in one pass through their first `depth` ancestors.
    fn together(&self, x: Use, y: Use, depth: usize) -> Relation {
        let (first, second) = (&self.leaves[x.0], &self.leaves[y.0]);
        let inside =
            |relation: Relation, &ancestor| relation.inside(&self.nest.symbols, ancestor, [first.leaf, second.leaf]);
        first.path[..depth].iter().fold(Relation::default(), inside)
    }

    /// Whether no run of `x` meets a run of `y` in a later iteration of the loop.
    fn is_not_carried(&mut self, level: Level, x: Use, y: Use, proofs: Proofs) -> bool {
        let [first, second] = [x, y].map(|(leaf, _)| &self.leaves[leaf].leaf.at[&level.band.var]);
        !writes(&x.1.statement) && !writes(&y.1.statement) || {
            let relation = self.together(x, y, level.depth).less(first, second);
            self.never_meet(&x.1.statement, &y.1.statement, &relation, proofs)
        }
    }

    /// Those of the accesses that a loop asks to hold whose elements are reached through their one address alone.
    ///
    /// Slots are left to the lowering, which sees all that touches them.
    fn may_hold(&mut self, level: Level, uses: &[Use], proofs: Proofs) -> Vec<ValueId> {
        let (mut held, symbols) = (level.band.held.clone(), &self.nest.symbols);
        // A register is loaded ahead of the loop, and stored behind it.
        if uses.iter().any(|(_, item)| item.statement.is_exit()) {
            let is_early = |one: &Statement| one.accesses().iter().any(|it| !self.nest.readable.contains(&it.source));
            held.retain(|&value| !self.nest.statement(value).is_some_and(is_early));
        }
        let mut is_disturbed = |x: Use, y: Use, held: &[ValueId]| {
            let (first, second) = (&x.1.statement, &y.1.statement);
            let Some(Place::Memory(access)) = first.place().filter(|_| writes(first) || writes(second)) else {
                return false;
            };
            let (placed, relation) = (&self.leaves[x.0], self.together(x, y, level.depth));
            let is_twin = held.contains(&second.value)
                && matches!(second.place(), Some(Place::Memory(other)) if other.same_bytes(access))
                && self.nest.type_of(first.like) == self.nest.type_of(second.like)
                && (x.0 == y.0 || placed.excludes(&self.leaves[y.0]));
            if !is_twin {
                // Updates of two arrays may change places without a test of overlap, so none has been asked for yet.
                let is_rival = |other: &Access| other.update.is_some() && other.address.base != access.address.base;
                let pays = access.update.is_some() && second.accesses().iter().any(is_rival);
                return !self.never_meet(first, second, &relation, if pays { Proofs::AtAnyPrice } else { proofs });
            }
            // Under a skew, two vectors could overlap in part.
            let is_skewed = placed.bands().any(|band| symbols.loops(&placed.leaf.at[&band.var]).len() > 1);
            let counters =
                symbols.loops(&access.address.sum()).iter().map(|id| Poly::from(symbols.counter(id))).collect_vec();
            is_skewed && placed.bands().any(|band| band.mode == Mode::Vector)
                || symbols.has_data(&access.address.sum())
                || counters.iter().any(|counter| {
                    let apart = [relation.clone().less(counter, counter), relation.clone().greater(counter, counter)];
                    !apart.iter().all(|relation| self.never_meet(first, second, relation, Proofs::Free))
                })
        };
        while let Some((_, item)) = uses
            .iter()
            .find(|&&x| held.contains(&x.1.statement.value) && uses.iter().any(|&y| is_disturbed(x, y, &held)))
        {
            held.retain(|&value| value != item.statement.value);
        }
        held
    }

    /// Whether LLVM's vectorizer may take the accesses that an innermost loop leaves in memory to have no order.
    ///
    /// It does so even within an iteration when it groups accesses with gaps, so only a walk without gaps may touch what
    /// another has just stored. The exits of such a loop are tested behind it.
    fn is_independent(&mut self, level: Level, uses: &[Use], held: &[(&Band, Vec<ValueId>)], proofs: Proofs) -> bool {
        let holds = |band: &Band, (_, item): Use| {
            held.iter().any(|(other, values)| std::ptr::eq(*other, band) && values.contains(&item.statement.value))
        };
        let leaves = self.leaves;
        let is_register = |(leaf, item): Use| {
            let buffer = item.statement.scalar().and_then(|scalar| leaves[leaf].buffer(Array::Scalar(scalar)));
            buffer.is_some_and(|(_, buffer)| buffer.axes.is_empty()) || holds(level.band, (leaf, item))
        };
        let is_innermost = |&(leaf, _): &Use| {
            let below = &leaves[leaf].path[level.depth + 1..];
            bands(below).all(|band| !band.is_rolled()) || matches!(below[0], Ancestor::Choice(_, false))
        };
        if level.band.mode != Mode::Serial
            || level.band.step != 1
            || !uses.iter().all(is_innermost)
            || self.carries_value(level.band)
        {
            return false;
        }
        let symbols = &self.nest.symbols;
        let is_dense = |(leaf, item): Use| {
            let Some((Place::Memory(access), inverse)) = item.statement.place().zip(leaves[leaf].inverse(self.nest))
            else {
                return false;
            };
            let step = inverse.apply(symbols, &access.address.sum()).linear_in(symbols.counter(level.band.var));
            step.is_some_and(|(step, rest)| {
                step.as_constant().map(i128::abs) == Some(access.bytes.into())
                    && !symbols.loops(&rest).contains(level.band.var)
            }) && !item.statement.has_data(symbols)
        };
        let in_memory = uses.iter().copied().filter(|&one| !is_register(one)).collect_vec();
        iproduct!(in_memory.clone(), in_memory).all(|(x, y)| {
            let (first, second) = (&leaves[x.0], &leaves[y.0]);
            if x.1.statement.place().is_none() && !x.1.statement.is_exit() || !self.is_not_carried(level, x, y, proofs)
            {
                return false;
            }
            // The rolled side of a choice never becomes a loop for the vectorizer.
            let is_rolled = |leaf: usize| bands(&leaves[leaf].path[level.depth + 1..]).any(Band::is_rolled);
            if !writes(&x.1.statement) || first.excludes(second) || is_rolled(x.0) || is_rolled(y.0) {
                return true;
            }
            let shared = first.shared(second);
            for (depth, &ancestor) in shared.iter().enumerate().skip(level.depth + 1) {
                match ancestor {
                    Ancestor::Loop(band) if holds(band, x) && holds(band, y) => return true,
                    Ancestor::Loop(band) if !self.is_not_carried(Level { band, depth }, x, y, Proofs::Free) => {
                        return false;
                    }
                    _ => {}
                }
            }
            (x.0, x.1.position) >= (y.0, y.1.position) || is_dense(x) && is_dense(y) || {
                let relation = self.together(x, y, shared.len());
                self.never_meet(&x.1.statement, &y.1.statement, &relation, Proofs::Free)
            }
        })
    }
}
