//! Builds guards and copies beside a nest, and attaches them as the last step. It decides nothing.
//!
//! ```text
//! preheader ─▶ guard ─holds─▶ copy ─────▶ exit
//!                └───fails──▶ original ───┘
//! ```
//!
//! Until they are attached, the new blocks are unreachable. So a failure half way leaves the nest as it was.

mod conditions;
pub mod dispatch;
pub mod divisions;
mod flow;
mod gathers;
mod guard;
mod harmless;
pub mod heap;
mod hints;
mod index;
pub mod lanes;
mod loops;
mod operands;
mod pragmas;
pub mod promises;
pub mod rows;
mod scratch;
mod spare_lanes;
mod starts;
mod statements;
mod steady;

pub use hints::{loop_location, mark_done, mark_loop_done, mark_rewritten};
pub use scratch::Scratch;

use crate::llvm::{Block, Builder, Location, Value};
use crate::model::{LoopId, Monomial, Nest, Poly, Program, ScalarId, ValueId, Var};
use crate::profitability::Vectors;
use crate::read::Origin;
use crate::schedule::Summary;
use rustc_hash::FxHashMap as HashMap;

/// One reading of a nest, and the copies that are planned for it.
pub struct Version {
    pub nest: Nest,
    pub origin: Origin,
    pub plans: Vec<Plan>,
}

/// One copy with its guard.
pub struct Plan {
    pub program: Program,
    /// The vectors that the guard must ask the processor for.
    pub wider: Option<Vectors>,
    /// The size of the vectors that it runs with.
    pub vector_bytes: i128,
    /// Whether it ends up in a function of its own.
    pub moves_out: bool,
    /// Whether its scratch memory comes from the heap.
    pub uses_heap: bool,
    pub summary: Summary,
    /// How many times faster than the original it is likely to be.
    pub gain: f64,
    /// The iterations that loops, alone or together, must have for it to run.
    pub least: Vec<(Vec<LoopId>, i128)>,
}

/// The values that can be used at the builder's position.
#[derive(Clone, Default)]
struct Scope {
    values: HashMap<ValueId, Value>,
    numbers: HashMap<Poly, Value>,
    pointers: HashMap<Var, Value>,
    /// In an innermost loop: where its accesses start, and the iterations so far.
    starts: Option<(Vec<starts::Start>, Value)>,
    /// In a branch with a division: zero, and all ones wherever the branch is not taken.
    skipped: Option<Value>,
    /// The terms that the guard has found to be far from overflow.
    modest: Vec<Monomial>,
}

struct Emitter<'a> {
    builder: &'a Builder,
    nest: &'a Nest,
    origin: &'a Origin,
    program: &'a Program,
    wider: Option<Vectors>,
    vector_bytes: i128,
    rows_test: rows::Test,
    scope: Scope,
    /// While the guard is built: where it fails to, and what it has established.
    checking: Option<guard::Checking<'a>>,
    /// While the copy is built: its first block, which takes all invariant computations, and those made so far.
    invariants: Option<(Block, HashMap<Poly, Value>)>,
    scalars: HashMap<ScalarId, Value>,
    buffer: Option<Value>,
    /// The latest one, unless a slot has been written since.
    last_load: Option<lanes::SlotLoad>,
    hints: hints::Hints,
}

/// What remains to be done to attach the copies of one nest.
pub struct Attachment {
    preheader: Block,
    header: Block,
    start: Block,
    fallback: Block,
    /// Phis of the exit, with the values that they get from each copy's last block.
    results: Vec<(Value, Value, Block)>,
    /// The last block of each copy, and the exit that it leads to.
    ends: Vec<(Block, Block)>,
}

/// Builds the guards and copies of a nest. With a `trace` label, each way through says that it was taken.
pub fn build(builder: &Builder, versions: &[Version], rows_test: rows::Test, trace: Option<&str>) -> Attachment {
    let root = versions[0].origin.loops[0];
    let (preheader, header) = (root.preheader().expect("normal form"), root.header());
    let location = hints::loop_location(builder.function, root);
    let start = builder.new_block(c"interchange.guard");
    let (mut next, mut results, mut ends) = (start, Vec::new(), Vec::new());
    for (version, plan) in versions.iter().flat_map(|version| version.plans.iter().map(move |plan| (version, plan))) {
        let Version { nest, origin, .. } = version;
        let budget = Default::default();
        let (scope, checking, invariants, scalars, buffer, hints) = Default::default();
        let (program, wider) = (&plan.program, plan.wider);
        let mut emitter = Emitter {
            builder,
            nest,
            origin,
            program,
            wider,
            vector_bytes: plan.vector_bytes,
            rows_test,
            scope,
            checking,
            invariants,
            scalars,
            buffer,
            last_load: None,
            hints,
        };
        builder.move_to(next);
        builder.set_location(location);
        next = builder.new_block(c"interchange.original");
        emitter.guard(next, &budget);
        let bytes = emitter.program.scratch_bytes;
        let heap = (bytes > 0 && plan.uses_heap).then(|| Scratch::in_lines(builder, bytes, next));
        trace.inspect(|label| say(builder, label, "reordered"));
        let end = plan.moves_out.then(|| dispatch::begin(builder, wider));
        let stack = (bytes > 0 && !plan.uses_heap).then(|| Scratch::on_stack(builder, emitter.constant(bytes.into())));
        emitter.buffer = heap.as_ref().or(stack.as_ref()).map(|scratch| scratch.memory);
        emitter.copy(location);
        stack.inspect(|stack| stack.release(builder));
        end.into_iter().for_each(|end| end());
        heap.inspect(|heap| heap.release(builder));
        results.extend(origin.results.iter().map(|&(phi, value)| (phi, emitter.value(value), builder.block())));
        ends.push((builder.block(), origin.counted_exits[0].1));
    }
    builder.move_to(next);
    trace.inspect(|label| say(builder, label, "original"));
    Attachment { preheader, header, start, fallback: next, results, ends }
}

impl Attachment {
    pub fn attach(self, builder: &Builder, versions: &[Version]) {
        versions[0].origin.loops.iter().for_each(|&own| hints::mark_done(builder.function, own));
        for (from, to) in self.ends.into_iter().chain([(self.fallback, self.header)]) {
            builder.move_to(from);
            builder.jump(to);
        }
        self.results.into_iter().for_each(|(phi, value, from)| phi.add_incoming(value, from));
        self.header.rename_predecessor(self.preheader, self.fallback);
        self.preheader.redirect(self.start);
    }
}

/// Removes originals that need no guard and whatever a failure left behind, and turns variables into registers.
pub fn finish(builder: &Builder) {
    for block in builder.function.blocks().filter(|block| block.end().is_none()) {
        builder.move_to(block);
        builder.unreachable();
    }
    builder.function.remove_unreachable_blocks();
    builder.function.promote(builder.take_variables());
}

/// Writes a line to standard error.
pub fn say(builder: &Builder, label: &str, way: &str) {
    let function = builder.function;
    let (int, size) = (function.int_type(32), function.int_type(function.pointer_bits()));
    let ty = size.function(&[int, function.pointer_type(), size]);
    let write = function.sibling("write").unwrap_or_else(|| function.declare("write", ty));
    let line = format!("loop-interchange: {label}: {way}\n");
    builder.call(ty, write.as_value(), &[int.int(2), builder.text(&line), size.int(line.len() as i64)]);
    promises::withdraw(function);
}

impl Emitter<'_> {
    fn copy(&mut self, location: Option<Location>) {
        let builder = self.builder;
        self.declare_scopes();
        let (entry, first) = (builder.block(), builder.new_block(c"interchange.copy"));
        self.invariants = Some((entry, self.scope.numbers.clone()));
        builder.move_to(first);
        self.nodes(&self.program.nodes);
        let last = builder.block();
        builder.set_location(location);
        builder.move_to(entry);
        builder.jump(first);
        builder.move_to(last);
    }

    /// Runs `work`, whose values will not be usable afterwards.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.scope.clone();
        let result = work(self);
        self.scope = saved;
        result
    }

    fn value(&self, id: ValueId) -> Value {
        self.scope.values.get(&id).copied().unwrap_or_else(|| {
            let outside = self.origin.value(id);
            assert!(!self.origin.loops[0].defines(outside), "a value of the nest is used before it is computed");
            outside
        })
    }
}
