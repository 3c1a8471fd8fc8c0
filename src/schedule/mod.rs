//! The moves: small pure functions from schedule to schedule. None of them needs to be legal, since the checker judges
//! the finished tree.

mod buffers;
mod compound;
mod moves;
pub mod random;
mod statements;
mod summary;
#[cfg(test)]
mod tests;

pub use buffers::{Missing, buffer_bytes};
pub use compound::{Tile, keep_scalar};
pub use statements::{pack, place_loops};
pub use summary::Summary;

use crate::model::{Band, Leaf, LoopId, Mode, Nest, Poly, Schedule, Tree};

/// Picks the leaves that a move is about.
pub type Target<'t> = &'t dyn Fn(&Leaf) -> bool;

/// Variables below this number stand for the depths of the written loops.
const FIRST_STRIP: usize = crate::model::Limit::Depth.most();
const VARIABLES: usize = 32;

impl Schedule {
    pub fn as_written(nest: &Nest) -> Self {
        fn level(nest: &Nest, groups: &[usize], depth: usize) -> Vec<Tree> {
            let loop_of = |&group: &usize| nest.groups[group].loops.get(depth).copied();
            let tree = |groups: &[usize]| match loop_of(&groups[0]) {
                Some(source) => Tree::Loop(Band::new(LoopId::variable(depth), source, level(nest, groups, depth + 1))),
                None => {
                    let group = &nest.groups[groups[0]];
                    let function = |(depth, &id)| (LoopId::variable(depth), Poly::from(nest.symbols.counter(id)));
                    Tree::Leaf(Leaf {
                        group: groups[0],
                        statements: group.statements.iter().map(|statement| statement.value).collect(),
                        exports: Vec::new(),
                        at: group.loops.iter().enumerate().map(function).collect(),
                    })
                }
            };
            groups.chunk_by(|a, b| loop_of(a).is_some() && loop_of(a) == loop_of(b)).map(tree).collect()
        }
        let groups: Vec<_> = (0..nest.groups.len()).filter(|&at| !nest.groups[at].statements.is_empty()).collect();
        Self { nodes: level(nest, &groups, 0), homes: Vec::new() }
    }

    /// Variables that no loop has yet.
    pub fn fresh<const N: usize>(&self) -> Option<[LoopId; N]> {
        let leaves = self.leaves();
        let last = leaves.iter().filter_map(|placed| placed.leaf.at.keys().next_back()).max();
        let first = last.map_or(0, |last| last.index() + 1 - LoopId::variable(0).index()).max(FIRST_STRIP);
        (first + N <= VARIABLES).then(|| std::array::from_fn(|at| LoopId::variable(first + at)))
    }

    /// Replaces the loop `var` around the target by what a move makes of it.
    pub fn apply(
        mut self,
        target: Target,
        var: LoopId,
        change: impl FnOnce(Band) -> Option<Vec<Tree>>,
    ) -> Option<Self> {
        let mut nodes = &mut self.nodes;
        loop {
            let at = nodes.iter().position(|node| node.holds(target))?;
            if matches!(&nodes[at], Tree::Loop(band) if band.var == var) {
                let Tree::Loop(band) = nodes.remove(at) else { return None };
                nodes.splice(at..at, change(band)?);
                return Some(self);
            }
            nodes = nodes[at].bodies_mut().into_iter().next()?;
        }
    }
}

impl Band {
    pub fn new(var: LoopId, source: LoopId, body: Vec<Tree>) -> Self {
        Self { var, source, step: 1, mode: Mode::Serial, held: Vec::new(), independent: false, is_whole: false, body }
    }

    /// The same loop around another body.
    fn around(&self, body: Vec<Tree>) -> Self {
        Self { step: self.step, mode: self.mode, ..Self::new(self.var, self.source, body) }
    }
}

impl From<Band> for Vec<Tree> {
    fn from(band: Band) -> Self {
        vec![Tree::Loop(band)]
    }
}
