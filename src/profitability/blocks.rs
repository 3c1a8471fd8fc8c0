//! Factorisations and triangular solves: products whose operands are their own earlier results.
//!
//! The whole nest is cut into blocks by the element that each statement writes and by the term that it has reached. A
//! block whose terms all come before its results is a plain product. Any other runs as written.

use super::products::Product;
use super::recipes::Kitchen;
use crate::model::{
    Address, Array, Band, Buffer, Choice, Condition, Group, Leaf, LoopId, LoopSet, Poly, ScalarId, Schedule, Tree,
    unique, visit_leaves,
};
use crate::schedule::{Tile, pack};
use crate::solver::domain::slope;
use itertools::{Itertools, iproduct};

/// The side of a block. Those on the diagonal are slow, and smaller ones pack more often. Each tile's sides divide it.
const SIDE: i128 = 48;
/// The same along a loop that the terms do not depend on.
const FREE_SIDE: i128 = 192;

/// Where a group's iterations lie among the blocks: the term, and the two subscripts of the result.
#[derive(Clone)]
struct Position {
    at: [Poly; 3],
    /// The group's loops that these are, if it is a product.
    loops: Option<[LoopId; 3]>,
    /// Whether it runs once its result has had all terms that come before it.
    finishes: bool,
}

impl Kitchen<'_> {
    /// Whether the bounds tie the terms to a result, and the group reads other elements of the array that it writes.
    pub fn is_solve(&self, terms: LoopId) -> bool {
        let (nest, group) = (self.nest, &self.nest.groups[self.group]);
        let is_tied = |test: &Poly| nest.symbols.loops(test).len() == 2 && slope(test, nest.symbols.counter(terms)) < 0;
        let written = nest.statements().flat_map(|one| one.accesses()).filter(|access| access.write);
        let mut operands = group.statements.iter().flat_map(|one| one.accesses());
        let bases = written.map(|access| access.address.base).collect_vec();
        group.loops.len() == 3
            && group.predicate().tests.iter().any(is_tied)
            && operands.any(|access| {
                bases.contains(&access.address.base) && nest.symbols.loops(&access.address.offset).contains(terms)
            })
    }

    pub fn block_solve(&self, mut schedule: Schedule, product: &Product) -> Option<Schedule> {
        let (nest, symbols) = (self.nest, &self.nest.symbols);
        for scalar in (0..nest.scalars.len()).map(ScalarId) {
            if let Some(store) = Schedule::possible_home(nest, scalar) {
                schedule = schedule.home(scalar, store);
            }
        }
        let (groups, leaves) = (schedule.groups(nest), schedule.leaves());
        let (&first, &second) = self.loops().iter().filter(|&&id| id != product.terms).collect_tuple()?;
        let (ids, shown) = ([product.terms, first, second], unique(leaves.iter().map(|placed| placed.leaf.group)));
        let positions =
            shown.iter().map(|&group| self.position(&groups, &shown, group, ids)).collect::<Option<Vec<_>>>()?;
        let position =
            |group: usize| &positions[shown.iter().position(|&other| other == group).expect("a leaf's group")];
        let kernels = shown.iter().filter_map(|&group| Some((group, position(group).loops?))).collect_vec();

        let [blocks @ .., tall, panel, vector] = schedule.fresh::<6>()?;
        // The bounds that keep the terms ahead of a side's results, each as the least gap between the two.
        let gaps = |side: usize| {
            let of_kernel = |&(group, loops): &(usize, [LoopId; 3])| {
                let gap = Poly::from(symbols.counter(loops[side])) - symbols.counter(loops[0]);
                groups[group].predicate().tests.into_iter().filter_map(move |test| (&gap - test).as_constant())
            };
            kernels.iter().flat_map(of_kernel).max()
        };
        let sides = [0, 1, 2]
            .map(|side| self.strip.unwrap_or(if side == 0 || gaps(side).is_some() { SIDE } else { FREE_SIDE }));
        let last_term = Poly::from(symbols.counter(blocks[0])) + (sides[0] - 1);
        let behind_terms = |side: usize| Some(-&last_term + symbols.counter(blocks[side]) - gaps(side)?);
        let tests = [1, 2].into_iter().filter_map(behind_terms).collect();

        let Schedule { nodes: mut no, homes } = schedule;
        visit_leaves(&mut no, |leaf| leaf.at.extend(blocks.into_iter().zip(position(leaf.group).at.clone())));
        let only = |keeps: &dyn Fn(&Leaf) -> bool| Schedule { nodes: no.clone(), homes: Vec::new() }.only(keeps);
        let mut yes = only(&|leaf| position(leaf.group).loops.is_none() && !position(leaf.group).finishes).nodes;
        let along = 1 + usize::from(product.along == second);
        for &(group, loops) in &kernels {
            let own = Product { across: loops[3 - along], along: loops[along], terms: loops[0], ..product.clone() };
            let (kitchen, strips) = (Kitchen { group, ..*self }, [blocks[0], blocks[along]]);
            yes.extend(kitchen.block(only(&|leaf| leaf.group == group), &own, strips, [tall, panel, vector])?);
        }
        let choice = vec![Tree::Choice(Choice { when: Condition::Blocks(tests), yes, no })];
        let around = |body, side: usize| Band { step: sides[side], ..Band::new(blocks[side], ids[side], body) }.into();
        Some(Schedule { nodes: (0..3).rev().fold(choice, around), homes })
    }

    /// One block of the product, which packs the operand that lies along the vectors.
    fn block(
        &self,
        schedule: Schedule,
        product: &Product,
        strips: [LoopId; 2],
        vars: [LoopId; 3],
    ) -> Option<Vec<Tree>> {
        let (&Product { across, along, terms, tile, .. }, target) = (product, &|leaf: &Leaf| self.is_kernel(leaf));
        let schedule = schedule.arrange(target, &[across, along, terms].map(|id| self.var(id)))?;
        let kernel = schedule.leaves().first()?.leaf.clone();
        let values = self.operands(&kernel, across, along);
        let loops = if self.is_dense(&kernel, &values, along) { [terms, along] } else { [along, terms] };
        let loops = loops.map(|id| Band::new(self.var(id), id, Vec::new()));
        let panel = Some(tile.vectors * tile.lanes);
        let layout = Buffer { array: Array::Value(*values.first()?), axes: strips.to_vec(), panel };
        let nodes = pack(self.nest, schedule.nodes, target, &values, &layout, &loops)?;
        let outer =
            LoopSet::of(kernel.at.keys().copied().filter(|var| self.loops().iter().all(|&id| self.var(id) != *var)));
        let (packs, schedule) = (&|leaf: &Leaf| leaf.exports == values, Schedule { nodes, homes: Vec::new() });
        let schedule = self.tile_within(outer, schedule, packs, along, vars, Tile { rows: 1, ..tile })?;
        Some(self.tile_within(outer, schedule, target, across, vars, tile)?.nodes)
    }

    /// `ids` are the kernel's loops over the terms and the results, and `shown` the groups that have leaves.
    fn position(&self, groups: &[Group], shown: &[usize], at: usize, ids: [LoopId; 3]) -> Option<Position> {
        let (nest, symbols, group) = (self.nest, &self.nest.symbols, &groups[at]);
        // The store of a scalar into its home is gone from `groups`.
        let result = |at: usize| -> Option<Address> {
            let mut accesses = [&groups[at], &nest.groups[at]]
                .into_iter()
                .flat_map(|group| &group.statements)
                .flat_map(|one| one.accesses());
            accesses.find(|access| access.write).map(|access| access.address.clone())
        };
        let (general, own) = (result(self.group)?, result(at)?);
        let counter = |id: LoopId| Poly::from(symbols.counter(id));
        // The reader may have moved a loop's counter by one.
        let shifted = iproduct!([0, -1, 1], &group.loops).map(|(by, &id)| (id, counter(id) + by)).collect_vec();
        let ((first, row), (second, column)) = iproduct!(&shifted, &shifted).find(|((_, row), (_, column))| {
            let pairs = [(ids[1], row), (ids[2], column)];
            let value = |var| pairs.iter().find(|(old, _)| symbols.counter(*old) == var).map(|&(_, new)| new.clone());
            symbols.rewrite_address(&general, &value).as_ref() == Some(&own)
        })?;
        let term_loop = |at: usize| {
            let moving = symbols.loops(&result(at)?.sum());
            groups[at].loops.iter().copied().filter(|&id| !moving.contains(id)).exactly_one().ok()
        };
        let placed = |term, loops, finishes| Position { at: [term, row.clone(), column.clone()], loops, finishes };
        if let Some(terms) = term_loop(at) {
            let is_product = first != second && (row, column) == (&counter(*first), &counter(*second));
            return Some(placed(counter(terms), is_product.then_some([terms, *first, *second]), false));
        } else if group.loops.contains(&ids[0]) {
            return Some(placed(counter(ids[0]), None, true));
        }
        // It stands directly behind the terms of its result, or else ahead of them.
        let beside = |other: Option<&usize>| {
            let terms = nest.at(term_loop(*other?)?);
            terms.path.iter().rev().skip(1).all(|id| group.loops.contains(id)).then_some(terms)
        };
        let (earlier, later) = (shown.iter().rfind(|&&other| other < at), shown.iter().find(|&&other| other > at));
        let behind = beside(earlier).map(|terms| placed(&terms.last + 1, None, true));
        behind.or_else(|| beside(later).map(|terms| placed(terms.first.clone(), None, false)))
    }
}
