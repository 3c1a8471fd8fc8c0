//! Reads each loop as one counted exit plus side exits, around a body without cycles.

use super::instructions::{Kind, classify};
use super::reader::Reader;
use super::regular::cold_blocks;
use super::shape::Shape;
use super::survey;
use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::model::{LoopId, LoopSet, Refusal, unique};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// How many blocks behind an exit are searched for a way to return.
const LOOK_AHEAD: usize = 48;

/// Whether every path from a block soon ends in a panic, a throw or an abort, without entering the loop.
pub fn is_dead_end(start: Block, natural: Loop) -> bool {
    let mut seen = vec![start];
    let mut next = 0;
    while let Some(&block) = seen.get(next) {
        if seen.len() > LOOK_AHEAD || natural.contains(block) || block.terminator().opcode() == Some(Opcode::Return) {
            return false;
        }
        crate::model::extend_unique(&mut seen, block.successors());
        next += 1;
    }
    true
}

/// The edge by which a loop is taken to end. `parent` is the loop around it, if the nest has that too.
pub fn counted_exit(natural: Loop, host: &Host, parent: Option<Loop>) -> Option<(Block, Block)> {
    let latch = natural.latch()?;
    let can_count = |&(from, to): &(Block, Block)| {
        host.loop_of(from) == Some(natural)
            && host.dominates(from, latch)
            && from.successors().len() == 2
            && (parent.is_none() || host.loop_of(to) == parent)
    };
    let exits = natural.exits().into_iter().filter(can_count);
    exits.min_by_key(|&(from, to)| (parent.is_none() && is_dead_end(to, natural), from != latch))
}

impl Reader<'_> {
    pub(super) fn find_shapes(&mut self) -> Result<(), Refusal> {
        let cold = if self.guesses.no_cold_paths { cold_blocks(self.root) } else { HashSet::default() };
        // Around nests that can be read on their own, a guess that fails would cost them their copies.
        let is_around_nests = |block: &Block| self.host.loop_of(*block).is_some_and(|around| survey::depth(around) > 2);
        // Nor is a path cold that only an empty vector avoids, such as its allocation.
        let is_for_all_but_empty = |block: &Block| {
            block.predecessors().any(|from| {
                !cold.contains(&from)
                    && from.condition().is_some_and(|test| self.is_test_for_empty(test))
                    && from.successors()[1] == *block
            })
        };
        if self.origin.loops.iter().any(|natural| cold.contains(&natural.header()))
            || cold.iter().any(is_around_nests)
            || cold.iter().any(is_for_all_but_empty)
        {
            return Err(Refusal::Unexplained);
        }
        if !cold.is_empty() {
            self.skip_paths_of_nan(&cold);
        }
        for &to in &cold {
            self.dead_edges.extend(to.predecessors().map(|from| (from, to)));
        }
        for (at, natural) in self.origin.loops.clone().into_iter().enumerate() {
            let shape = self.shape(LoopId(at as u8), natural, &cold)?;
            self.dead_edges.extend(natural.exits().into_iter().filter(|&edge| edge != (shape.exiting, shape.exit)));
            self.shapes.push(shape);
        }
        self.origin.counted_exits = self.shapes.iter().map(|shape| (shape.exiting, shape.exit)).collect();
        let ids = (0..self.shapes.len()).map(|at| LoopId(at as u8));
        for id in ids.clone() {
            self.sort_body(id)?;
        }
        self.list_earlier_loads();
        for id in ids {
            self.check_counts_inside(id)?;
            self.assume_invariant_branches(id)?;
        }
        Ok(())
    }

    fn shape(&mut self, id: LoopId, natural: Loop, cold: &HashSet<Block>) -> Result<Shape, Refusal> {
        let header = natural.header();
        let odd = natural
            .blocks()
            .into_iter()
            .filter(|block| !cold.contains(block))
            .map(Block::terminator)
            .find(|end| !matches!(end.opcode(), Some(Opcode::Br | Opcode::Switch)));
        if let Some(end) = odd {
            return Err(if end.opcode() == Some(Opcode::Invoke) {
                Refusal::Call(self.id(end))
            } else {
                Refusal::ControlFlow(self.id(end))
            });
        }
        if natural.exits().is_empty() {
            return Err(Refusal::NoExit);
        }
        // The edge of an indirect branch cannot be pointed at a guard.
        let preheader = natural.preheader().filter(|block| block.terminator().opcode() == Some(Opcode::Br));
        let normal = preheader.zip(natural.latch()).filter(|_| natural.has_dedicated_exits());
        let (preheader, latch) = normal.ok_or_else(|| Refusal::ControlFlow(self.id(header.terminator())))?;
        let parent = self.origin.loops.iter().position(|&other| Some(other) == natural.parent());
        let counted = counted_exit(natural, self.host, parent.and(natural.parent()));
        let (exiting, exit) = counted.ok_or_else(|| Refusal::UnknownTripCount(self.id(latch.terminator())))?;
        let path = parent.iter().flat_map(|&parent| self.shapes[parent].path.clone()).chain([id]).collect();
        let is_head = |&block: &Block| block == exiting || !self.host.dominates(exiting, block);
        let works = |block: Block| {
            self.host.loop_of(block) != Some(natural)
                || block
                    .instructions()
                    .map(classify)
                    .any(|kind| kind.has_effect() || matches!(kind, Kind::Lifetime { .. }))
        };
        let computed = |value: Value| {
            natural.defines(value) && (value.opcode() != Some(Opcode::Phi) || value.block() != Some(header))
        };
        let tests_first = exiting != latch
            && !natural.blocks().into_iter().filter(is_head).any(works)
            && !exit.phis().any(|phi| computed(phi.incoming_from(exiting)));
        Ok(Shape { path, header, preheader, latch, exiting, exit, tests_first, order: Vec::new() })
    }

    /// The inner loop that a block of a body stands for.
    pub(super) fn inner_loop(&self, id: LoopId, block: Block) -> Option<LoopId> {
        self.scope_of(block).filter(|&scope| scope != id)
    }

    /// Where an iteration can go next.
    pub(super) fn next_blocks(&self, id: LoopId, block: Block) -> Vec<Block> {
        let shape = &self.shapes[id.index()];
        if let Some(inner) = self.inner_loop(id, block) {
            return vec![self.shapes[inner.index()].exit];
        }
        let stays = |&to: &Block| to != shape.header && to != shape.exit && !self.dead_edges.contains(&(block, to));
        unique(block.successors().into_iter().filter(stays))
    }

    /// The blocks that an iteration can reach from `start`, that one included, without passing `barrier`.
    pub(super) fn reachable(&self, id: LoopId, start: Block, barrier: Option<Block>) -> HashSet<Block> {
        let (mut seen, mut work) = (HashSet::default(), vec![start]);
        while let Some(block) = work.pop() {
            if Some(block) != barrier && seen.insert(block) {
                work.extend(self.next_blocks(id, block));
            }
        }
        seen
    }

    fn sort_body(&mut self, id: LoopId) -> Result<(), Refusal> {
        let Shape { header, latch, .. } = self.shapes[id.index()];
        let (live, mut waiting) = (self.reachable(id, header, None), HashMap::<Block, usize>::default());
        for next in live.iter().flat_map(|&block| self.next_blocks(id, block)) {
            *waiting.entry(next).or_default() += 1;
        }
        let (mut order, mut ready) = (Vec::new(), vec![header]);
        while let Some(block) = ready.pop() {
            order.push(block);
            let next = self.next_blocks(id, block);
            if next.is_empty() != (block == latch) {
                return Err(Refusal::ControlFlow(self.id(block.terminator())));
            }
            for next in next.into_iter().rev() {
                waiting.entry(next).and_modify(|count| *count -= 1);
                ready.extend((waiting[&next] == 0).then_some(next));
            }
        }
        if order.len() < live.len() {
            return Err(Refusal::Irreducible);
        }
        for block in self.origin.loops[id.index()].blocks() {
            let inner = self
                .scope_of(block)
                .and_then(|scope| self.shapes[scope.index()].path.get(self.shapes[id.index()].path.len()));
            if !live.contains(&inner.map_or(block, |inner| self.shapes[inner.index()].header)) {
                self.dead_edges.extend(block.successors().into_iter().map(|to| (block, to)));
            }
        }
        self.shapes[id.index()].order = order;
        Ok(())
    }

    /// Of two ways with the same loops behind them, the one that the guesses choose.
    fn guessed_way(&mut self, id: LoopId, block: Block, next: &[Block]) -> Option<Block> {
        if block.condition().is_some_and(|test| self.is_ruled_out(test)) {
            return Some(next[1]);
        }
        let behind: Vec<_> =
            self.guesses.one_layout.then(|| next.iter().map(|&to| self.reachable(id, to, None)))?.collect();
        let merge = *self.shapes[id.index()].order.iter().find(|to| behind.iter().all(|blocks| blocks.contains(to)))?;
        self.way_of_layout(block, next, merge)
    }

    /// Where a branch that is the same in all iterations skips a loop or chooses between loops, the copy is made
    /// for one outcome, and the guard checks it. With whole rows, so it is for any such branch on counters.
    fn assume_invariant_branches(&mut self, id: LoopId) -> Result<(), Refusal> {
        for block in self.shapes[id.index()].order.clone() {
            let next = self.next_blocks(id, block);
            if next.len() < 2 || !self.shapes[id.index()].order.contains(&block) {
                continue;
            }
            let loops_behind = |&start: &Block| {
                self.reachable(id, start, None)
                    .into_iter()
                    .filter(|&block| self.inner_loop(id, block).is_some())
                    .collect()
            };
            let loops: Vec<HashSet<Block>> = next.iter().map(loops_behind).collect();
            let richest: Vec<_> = (0..next.len())
                .filter(|&at| !loops.iter().any(|other| other.len() > loops[at].len() && other.is_superset(&loops[at])))
                .collect();
            let tied = richest.iter().any(|&at| richest.iter().any(|&other| other != at && loops[other] == loops[at]));
            let taken = if tied {
                let Some(taken) = self.guessed_way(id, block, &next) else { continue };
                taken
            } else if self.edge(block, next[0]).is_invariant(&self.nest.symbols) {
                let is_option = self.is_option(id, block, &loops);
                let remainder = self.skipped_remainder(id, block, &loops);
                self.remainder_tests.extend(remainder.map(|_| block));
                self.nest.remainders = self.nest.remainders | LoopSet::of(remainder);
                if remainder.is_some() || is_option && self.guesses.general {
                    self.memory.forget();
                    continue;
                }
                self.has_general_form |= is_option;
                self.has_versions |= richest.len() > self.version + 1;
                next[richest[self.version.min(richest.len() - 1)]]
            } else if self.tests_a_length(block, next[0]) && self.takes_rows_as_whole() {
                let size = |header: &Block| self.host.loop_of(*header).map_or(0, |inner| inner.tree().len());
                next[richest.iter().copied().max_by_key(|&at| loops[at].iter().map(size).sum::<usize>()).unwrap_or(0)]
            } else {
                continue;
            };
            self.dead_edges.extend(next.into_iter().filter(|&to| to != taken).map(|to| (block, to)));
            self.sort_body(id)?;
            self.memory.forget();
        }
        Ok(())
    }
}
