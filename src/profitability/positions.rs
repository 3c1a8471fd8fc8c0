//! Where each statement of a factorisation lies among its blocks: by the term that it has reached, and by the two
//! subscripts of the result that it works on.

use super::recipes::ScheduleBuilder;
use crate::model::{Address, Group, LoopId, Poly, Symbols};
use itertools::{Itertools, iproduct};

#[derive(Clone)]
pub struct Position {
    pub at: [Poly; 3],
    /// The group's loops that these are, if it is a product.
    pub loops: Option<[LoopId; 3]>,
    /// Whether it runs once its result has had all terms that come before it.
    pub finishes: bool,
}

/// The groups of a nest, as seen from the kernel of a [`ScheduleBuilder`].
pub struct Layout<'a> {
    pub builder: &'a ScheduleBuilder<'a>,
    /// With their scalars at home.
    pub groups: &'a [Group],
    /// Those that have leaves.
    pub shown: &'a [usize],
    /// The kernel's loops over the terms and the results.
    pub ids: [LoopId; 3],
}

impl Layout<'_> {
    pub fn position(&self, at: usize) -> Option<Position> {
        let (nest, loops) = (self.builder.nest, &self.groups[at].loops);
        let [terms, first, second] = self.ids;
        let [row, column] = self.subscripts(at).or_else(|| {
            // What an elimination works out for a whole row or column comes with the element on the diagonal.
            let other = loops.iter().copied().find(|id| !self.ids.contains(id));
            let own = |id: LoopId| [id, terms].into_iter().find(|id| loops.contains(id)).or(other);
            Some([self.counter(own(first)?), self.counter(own(second)?)])
        })?;
        let loop_of =
            |subscript: &Poly| loops.iter().copied().find(|&id| subscript.excess(&self.counter(id)).is_some());
        let placed = |term, loops, finishes| Position {
            at: [term, self.coordinate(first, &row), self.coordinate(second, &column)],
            loops,
            finishes,
        };
        if let Some(terms) = self.term_loop(at) {
            let own = loop_of(&row).zip(loop_of(&column)).map(|(first, second)| [terms, first, second]);
            return Some(placed(self.counter(terms), own.filter(|own| own.iter().all_unique()), false));
        } else if loops.contains(&terms) {
            return Some(placed(self.counter(terms), None, true));
        }
        // It stands behind the terms of its result, or else directly ahead of them.
        let beside = |other: &usize| {
            let terms = nest.at(self.term_loop(*other)?);
            let (own, around) = terms.path.split_last()?;
            (!loops.contains(own) && around.iter().all(|id| loops.contains(id))).then_some(terms)
        };
        let behind = |other: &usize| beside(other).map(|terms| placed(&terms.last + 1, None, true));
        let ahead = |other: &usize| beside(other).map(|terms| placed(terms.first.clone(), None, false));
        let mut earlier = self.shown.iter().rev().filter(|&&other| other < at);
        let later = self.shown.iter().find(|&&other| other > at);
        let near = earlier.next().and_then(behind).or_else(|| later.and_then(ahead));
        let without_terms = || Some(placed(nest.at(terms).first.as_constant()?.into(), None, false));
        near.or_else(|| earlier.find_map(behind)).or_else(without_terms)
    }

    /// In a back substitution, the subscript of the result that is finished first. Each term then takes one off the end.
    fn reversed_from(&self, id: LoopId) -> Option<Poly> {
        let (symbols, both) = (&self.builder.nest.symbols, self.counter(id) + self.counter(self.ids[0]));
        let tests = self.groups[self.builder.group].predicate().tests;
        tests.iter().map(|test| test + &both + 1).find(|end| symbols.loops(end).is_empty())
    }

    /// Results lie among the blocks in the order in which they are finished.
    fn coordinate(&self, id: LoopId, subscript: &Poly) -> Poly {
        self.reversed_from(id).map_or(subscript.clone(), |end| end - subscript)
    }

    fn counter(&self, id: LoopId) -> Poly {
        self.builder.nest.symbols.counter(id).into()
    }

    /// The element that a group writes. The store of a scalar into its home is only in the nest's own groups.
    fn result(&self, at: usize) -> Option<&Address> {
        let statements = self.groups[at].statements.iter().chain(&self.builder.nest.groups[at].statements);
        statements.flat_map(|one| one.accesses()).find(|access| access.write).map(|access| &access.address)
    }

    /// The values of the kernel's counters at which it writes the same element as a group.
    fn subscripts(&self, at: usize) -> Option<[Poly; 2]> {
        let (symbols, general, own) = (&self.builder.nest.symbols, self.result(self.builder.group)?, self.result(at)?);
        let shifted = near_counters(symbols, &self.groups[at].loops);
        let ends = self.ids[1..].iter().filter_map(|&id| self.reversed_from(id)).collect_vec();
        let reversed = iproduct!(ends, shifted.clone()).map(|(end, counter)| end - counter);
        // LLVM may have set the first row or column apart.
        let values = shifted.chain([Poly::ZERO]).chain(reversed).collect_vec();
        // The two factors may each have a matrix of their own.
        let mut results = self.shown.iter().filter_map(|&other| self.result(other));
        let is_matrix = results.any(|other| other.base == own.base && symbols.loops(&other.offset).len() == 2);
        let is_alike = |address: &Address| address == own || is_matrix && address.offset == own.offset;
        counters_for(symbols, general, [self.ids[1], self.ids[2]], &values, &is_alike)
    }

    /// The one loop of a group that leaves it at the same result.
    fn term_loop(&self, at: usize) -> Option<LoopId> {
        let loops = self.groups[at].loops.iter().copied();
        if at == self.builder.group {
            return Some(self.ids[0]);
        }
        self.subscripts(at)?;
        let moving = self.builder.nest.symbols.loops(&self.result(at)?.sum());
        loops.filter(|&id| !moving.contains(id)).exactly_one().ok()
    }
}

/// The counters of some loops, also one off, since the reader may have moved them by that.
pub fn near_counters<'s>(symbols: &'s Symbols, loops: &'s [LoopId]) -> impl Iterator<Item = Poly> + Clone + 's {
    iproduct!([0, -1, 1], loops).map(|(by, &id)| Poly::from(symbols.counter(id)) + by)
}

/// Two of the values, with which as the counters of two loops an address is the one that is wanted.
pub fn counters_for(
    symbols: &Symbols,
    address: &Address,
    loops: [LoopId; 2],
    values: &[Poly],
    is_wanted: &dyn Fn(&Address) -> bool,
) -> Option<[Poly; 2]> {
    let fits = |pair: &[&Poly; 2]| {
        let value = |var| Some(pair[loops.iter().position(|&id| symbols.counter(id) == var)?].clone());
        symbols.rewrite_address(address, &value).is_some_and(|address| is_wanted(&address))
    };
    iproduct!(values, values).map(<[_; 2]>::from).find(fits).map(|pair| pair.map(Poly::clone))
}
