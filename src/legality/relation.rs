//! Integer relations between an iteration of one statement and an iteration of another.

use crate::model::{Ancestor, Band, Group, Leaf, LoopId, Poly, Symbols};
use crate::solver::domain::Constraints;
use std::cmp::Ordering;

/// In each part, a form in the first iteration and one in the second add up to at least zero, or to zero.
///
/// A variable of the schedule is the same in both, and always stands on the first side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Relation(Vec<(Poly, Poly, bool)>);

impl Relation {
    fn and(mut self, first: Poly, second: Poly, equal: bool) -> Self {
        crate::model::extend_unique(&mut self.0, [(first, second, equal)]);
        self
    }

    pub fn equal(self, first: &Poly, second: &Poly) -> Self {
        self.and(first.clone(), -second, true)
    }

    pub fn less(self, first: &Poly, second: &Poly) -> Self {
        self.and(-first - 1, second.clone(), false)
    }

    pub fn greater(self, first: &Poly, second: &Poly) -> Self {
        self.and(first - 1, -second, false)
    }

    pub fn both(self, other: &Self) -> Self {
        other.0.iter().cloned().fold(self, |all, (first, second, equal)| all.and(first, second, equal))
    }

    /// The counters of these loops agree.
    pub fn same(self, symbols: &Symbols, loops: impl IntoIterator<Item = LoopId>) -> Self {
        loops
            .into_iter()
            .map(|id| Poly::from(symbols.counter(id)))
            .fold(self, |all, counter| all.equal(&counter, &counter))
    }

    /// The ways in which the nest runs an iteration of one group before one of another. `text` breaks a tie.
    pub fn as_written(symbols: &Symbols, [first, second]: [&Group; 2], text: Ordering) -> Vec<Self> {
        let common: Vec<_> = first.loops.iter().copied().filter(|id| second.loops.contains(id)).collect();
        let same = |depth: usize| Self::default().same(symbols, common[..depth].iter().copied());
        let earlier = (0..common.len()).map(|depth| {
            let counter = Poly::from(symbols.counter(common[depth]));
            same(depth).less(&counter, &counter)
        });
        earlier.chain(text.is_lt().then(|| same(common.len()))).collect()
    }

    /// Both run in one pass through a node. Where a strip starts is left open, so that it holds for any start.
    pub fn inside(self, symbols: &Symbols, ancestor: Ancestor, leaves: [&Leaf; 2]) -> Self {
        match ancestor {
            Ancestor::Loop(&Band { var, step, .. }) => {
                let ([first, second], start) = (leaves.map(|leaf| &leaf.at[&var]), Poly::from(symbols.counter(var)));
                if step == 1 {
                    return self.equal(first, second).and(first - start, Poly::ZERO, true);
                }
                let end = &start + (step - 1);
                self.and(first - &start, Poly::ZERO, false)
                    .and(&end - first, Poly::ZERO, false)
                    .and(-start, second.clone(), false)
                    .and(end, -second, false)
            }
            Ancestor::Choice(choice, true) => {
                choice.when.tests().iter().fold(self, |all, test| all.and(test.clone(), Poly::ZERO, false))
            }
            _ => self,
        }
    }

    /// Whether two parts say opposite things of the same forms.
    pub fn is_contradictory(&self) -> bool {
        let clash = |a: &(Poly, Poly, bool), b: &(Poly, Poly, bool)| {
            let is_negative = |join: fn(&Poly, &Poly) -> Option<i128>| {
                join(&b.0, &a.0).is_some_and(|first| join(&b.1, &a.1).is_some_and(|second| first + second < 0))
            };
            is_negative(Poly::constant_sum) || a.2 && is_negative(Poly::excess)
        };
        self.0.iter().any(|a| self.0.iter().any(|b| !b.2 && clash(a, b)))
    }

    pub fn add_to(&self, constraints: &mut Constraints) {
        self.0.iter().for_each(|(first, second, equal)| constraints.relate(first, second, *equal));
    }
}
