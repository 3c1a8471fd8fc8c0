//! Works a verified schedule out into a [`Program`]: the bounds of each loop, and the place of each value.
//!
//! It decides nothing, and is right for any tree. A statement keeps each test that the loops around it do not settle,
//! and a request that cannot be met, such as a vector around a branch, falls back on a plain loop or on memory.

mod bounds;
mod census;
mod clamps;
mod leaves;
mod loops;
mod registers;
mod skipping;
mod strides;
mod tables;
#[cfg(test)]
mod tests;
mod transposing;
mod unswitch;

use crate::legality::Verified;
use crate::model::{
    BUFFER_ALIGNMENT, Band, Buffer, Group, Inverse, Leaf, LoopId, LoopSet, Nest, Node, Placed, Poly, Predicate,
    Program, ScalarId, Storage, Tree, ValueId,
};
use crate::solver::domain::{self, Budget};

/// A leaf's iterations in terms of the variables of its loops.
struct Shape<'v> {
    leaf: &'v Leaf,
    inverse: Inverse,
    /// What its group asks, and that its functions have the values of the loops that are no strips.
    tests: Vec<Poly>,
    /// What its group asks of the entries of tables, each test also in its relaxed form.
    of_tables: Vec<[Poly; 2]>,
}

struct Lowering<'v> {
    nest: &'v Nest,
    groups: &'v [Group],
    budget: &'v Budget,
    shapes: Vec<Shape<'v>>,
    storage: Vec<Storage>,
    /// The scratch memory that the nodes lowered last take.
    scratch_bytes: u64,
    next_value: u32,
    does_skipped_work: bool,
    /// Whether loops are prepared for the vectorizer.
    is_final: bool,
    /// Variables for the ends of a run.
    spare: Option<[LoopId; 2]>,
}

/// An enclosing loop.
#[derive(Clone)]
struct Level<'v> {
    band: &'v Band,
    /// Its variable's value, in terms of the loops of the program.
    value: Poly,
    /// The strip at whose start its own strips start.
    aligned_to: Option<LoopId>,
}

/// What holds at a place in the tree.
#[derive(Clone, Default)]
struct Context<'v> {
    levels: Vec<Level<'v>>,
    buffers: Vec<(&'v Buffer, ScalarId)>,
    known: Predicate,
    mostly: Vec<census::Census>,
    /// A variable that keeps between two others, which a census sets.
    part: Option<(LoopId, [LoopId; 2])>,
    heat: Option<crate::model::Heat>,
}

impl<'v> Context<'v> {
    fn bound(&self) -> LoopSet {
        LoopSet::of(self.levels.iter().map(|level| level.band.var).chain(self.part.into_iter().flat_map(|it| it.1)))
    }

    fn level(&self, var: LoopId) -> &Level<'v> {
        self.levels.iter().find(|level| level.band.var == var).expect("an enclosing loop")
    }

    fn knowing(&self, more: &Predicate) -> Self {
        Self { known: self.known.and(more), ..self.clone() }
    }
}

fn tests(tests: Vec<Poly>) -> Predicate {
    Predicate { tests, flags: Vec::new() }
}

/// Fails only if the bounds of a loop are too large to work out.
pub fn program(verified: &Verified, budget: &Budget) -> Option<Program> {
    lowered(verified, budget, true)
}

/// The same with one loop for each of the schedule, for a copy that is to be read again.
pub fn plain_program(verified: &Verified, budget: &Budget) -> Option<Program> {
    lowered(verified, budget, false)
}

fn lowered(verified: &Verified, budget: &Budget, is_final: bool) -> Option<Program> {
    let (nest, groups, schedule) = (verified.nest(), verified.groups(), verified.schedule());
    let shape = |placed: &Placed<'_>| {
        let inverse = placed.inverse(nest)?;
        let asked = groups[placed.leaf.group].predicate().tests;
        let (ragged, asked): (Vec<_>, Vec<_>) = asked.into_iter().partition(|test| nest.symbols.has_entries(test));
        let both = |test: &Poly| [test, &nest.symbols.relaxed(test)].map(|it| inverse.apply(&nest.symbols, it));
        let of_tables: Vec<_> = ragged.iter().map(both).collect();
        let mut tests: Vec<_> = asked.iter().map(|test| inverse.apply(&nest.symbols, test)).collect();
        tests.extend(inverse.equations.iter().flat_map(|zero| [-zero, zero.clone()]));
        let is_plain = tests.iter().all(|test| nest.symbols.is_affine(test))
            && of_tables.iter().flatten().all(|test| nest.symbols.is_linear(test));
        is_plain.then_some((inverse, tests, of_tables))
    };
    let leaves = schedule.leaves();
    let shapes = leaves.iter().map(|placed| {
        shape(placed).map(|(inverse, tests, of_tables)| Shape { leaf: placed.leaf, inverse, tests, of_tables })
    });
    let (shapes, next_value) = (shapes.collect::<Option<_>>()?, nest.types.len() as u32);
    let mut lowering = Lowering {
        nest,
        groups,
        budget,
        shapes,
        storage: Vec::new(),
        scratch_bytes: 0,
        next_value,
        does_skipped_work: false,
        is_final,
        spare: schedule.fresh(),
    };
    let is_linear = |fact: &&Poly| fact.leading().0.vars().len() == 1 && fact.constant_term().abs() < crate::model::FAR;
    let known = tests(verified.facts().iter().filter(is_linear).cloned().collect());
    let nodes = lowering.nodes(&schedule.nodes, &Context { known, ..Context::default() })?;
    let Lowering { storage, scratch_bytes, does_skipped_work, .. } = lowering;
    Some(Program {
        guard: verified.guard().clone(),
        nodes,
        storage,
        scratch_bytes,
        apart: verified.apart().to_vec(),
        does_skipped_work,
    })
}

impl<'v> Lowering<'v> {
    fn nodes(&mut self, trees: &'v [Tree], context: &Context<'v>) -> Option<Vec<Node>> {
        let mut nodes = Vec::new();
        for tree in trees.iter().filter(|tree| tree.holds(&|_| true)) {
            nodes.extend(match tree {
                Tree::Leaf(leaf) => self.leaf(leaf, context)?,
                Tree::Loop(band) => self.band(band, context)?,
                Tree::Choice(choice) => self.choice(choice, context)?,
                Tree::Buffer(buffer, body) => self.buffered(buffer, body, context)?,
            });
        }
        Some(nodes)
    }

    /// A buffer whose every slot is known by number becomes registers. Any other lies behind those inside it.
    fn buffered(&mut self, buffer: &'v Buffer, body: &'v [Tree], context: &Context<'v>) -> Option<Vec<Node>> {
        let (id, mut inside) = (self.new_place(), context.clone());
        inside.buffers.push((buffer, id));
        let beside = std::mem::take(&mut self.scratch_bytes);
        let mut nodes = self.nodes(body, &inside)?;
        if !buffer.axes.is_empty() && !self.keep_slots_in_registers(&mut nodes, id, context.bound()) {
            let slots: i128 = buffer.axes.iter().map(|&axis| context.level(axis).band.step).product();
            let bytes = u64::try_from(slots).ok()? * u64::from(self.nest.type_of(self.nest.like(buffer.array)).bytes);
            let start = self.scratch_bytes.next_multiple_of(BUFFER_ALIGNMENT);
            (self.storage[id.0], self.scratch_bytes) = (Storage::Scratch(start), start + bytes);
        }
        self.scratch_bytes = self.scratch_bytes.max(beside);
        Some(nodes)
    }

    fn shape(&self, leaf: &Leaf) -> &Shape<'v> {
        self.shapes.iter().find(|shape| std::ptr::eq(shape.leaf, leaf)).expect("a leaf of the schedule")
    }

    /// A form in the schedule's variables, in terms of the program's.
    fn ground(&self, form: &Poly, context: &Context) -> Poly {
        let symbols = &self.nest.symbols;
        let replaced = context.levels.iter().map(|level| (symbols.counter(level.band.var), &level.value));
        let replaced: Vec<_> = replaced.filter(|(var, value)| value.as_var() != Some(*var)).collect();
        if replaced.is_empty() {
            return form.clone();
        }
        symbols
            .rewrite(form, &|var| replaced.iter().find(|(other, _)| *other == var).map(|(_, value)| (*value).clone()))
    }

    fn is_known(&self, test: &Poly, context: &Context) -> bool {
        domain::implies(&self.nest.symbols, &context.known.tests, test, self.budget)
    }

    fn unknown(&self, all: impl IntoIterator<Item = Poly>, context: &Context) -> Vec<Poly> {
        crate::model::unique(all).into_iter().filter(|test| !self.is_known(test, context)).collect()
    }

    fn new_place(&mut self) -> ScalarId {
        self.storage.push(Storage::Register);
        ScalarId(self.storage.len() - 1)
    }

    fn new_value(&mut self) -> ValueId {
        self.next_value += 1;
        ValueId(self.next_value - 1)
    }
}

/// Runs the nodes if the tests hold.
fn only_if(when: Vec<Poly>, yes: Vec<Node>) -> Vec<Node> {
    if when.is_empty() || yes.is_empty() {
        yes
    } else {
        vec![Node::If { setup: Vec::new(), when: tests(when), yes, no: Vec::new() }]
    }
}
