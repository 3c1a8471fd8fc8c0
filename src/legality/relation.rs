//! Integer relations between an iteration of one statement and an iteration of another.

use crate::model::{Ancestor, Band, Group, Leaf, LoopId, Poly, Symbols, extend_unique};
use crate::solver::domain::Constraints;
use std::cmp::Ordering;

/// In each part, a form in the first iteration and one in the second add up to at least zero, or to zero.
///
/// A variable of the schedule is the same in both, and always stands on the first side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Relation {
    parts: Vec<Part>,
    is_contradictory: bool,
}

type Part = (Poly, Poly, bool);

/// Whether the second part is an inequality that says the opposite of the first.
fn clashes(a: &Part, b: &Part) -> bool {
    let is_negative = |join: fn(&Poly, &Poly) -> Option<i128>| {
        join(&b.0, &a.0).is_some_and(|first| join(&b.1, &a.1).is_some_and(|second| first + second < 0))
    };
    !b.2 && (is_negative(Poly::constant_sum) || a.2 && is_negative(Poly::excess))
}

impl Relation {
    fn and(mut self, first: Poly, second: Poly, equal: bool) -> Self {
        let part = (first, second, equal);
        self.is_contradictory |= self.opposes(&part) || clashes(&part, &part);
        extend_unique(&mut self.parts, [part]);
        self
    }

    fn opposes(&self, part: &Part) -> bool {
        self.parts.iter().any(|own| clashes(own, part) || clashes(part, own))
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

    /// Fails if that is contradictory.
    pub fn both(&self, other: &Self) -> Option<Self> {
        let is_empty = self.is_contradictory || other.is_contradictory || self.parts.iter().any(|it| other.opposes(it));
        let more = other.parts.iter().filter(|part| !self.parts.contains(part));
        (!is_empty).then(|| Self { parts: self.parts.iter().chain(more).cloned().collect(), is_contradictory: false })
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
        self.is_contradictory
    }

    pub fn add_to(&self, constraints: &mut Constraints) {
        self.parts.iter().for_each(|(first, second, equal)| constraints.relate(first, second, *equal));
    }
}
