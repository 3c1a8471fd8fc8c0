//! Builds the guards and copies of a nest apart from the user's function, and attaches them as the last step. It decides
//! nothing.
//!
//! ```text
//! preheader ─▶ size test ─▶ call: guard ─holds─▶ copy ─────▶ exit
//!                  └────────────────┴────fails─▶ original ───┘
//! ```

mod attach;
mod census;
pub mod clearances;
pub mod clones;
mod conditions;
pub mod conversions;
mod copies;
pub mod dispatch;
pub mod divisions;
pub mod errno;
mod escapes;
mod exits;
pub mod float_status;
pub mod flow;
mod fragment;
mod gathers;
mod guard;
mod harmless;
mod hints;
mod index;
mod inherit;
pub mod lanes;
pub mod lookups;
mod loops;
pub mod masked_stores;
mod operands;
pub mod pool;
mod pragmas;
pub mod promises;
pub mod quotients;
mod roots;
pub mod rows;
mod sharing;
mod size_test;
mod spare_lanes;
mod stack;
mod starts;
mod statements;
mod steady;
mod transposed;
pub mod unpredictable;
mod ways;
mod words;

pub use attach::{Built, Detached, Frame, HandBack, SPECIALISED, Wait, erase_unused_helpers, finish, verify};
pub use fragment::HOLDS_COPIES;
pub use harmless::may_raise_flag;
pub use hints::{keep_scalar, loop_location, mark_helper_loop};
pub use ways::Ways;

use crate::llvm::{Block, Builder, Function, Location, Value};
use crate::model::{Monomial, Nest, Poly, Program, Reason, ScalarId, ValueId, Var};
use crate::profitability::{Vectors, Worth};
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
#[derive(Clone)]
pub struct Plan {
    pub program: Program,
    /// The vectors that the guard must ask the processor for.
    pub wider: Option<Vectors>,
    /// The size of the vectors that it runs with.
    pub vector_bytes: i128,
    /// Whether its buffers come from the pool.
    pub uses_pool: bool,
    /// Whether it is for a single loop, which keeps its order.
    pub only_widens: bool,
    /// Whether that loop only keeps more in registers.
    pub stays_scalar: bool,
    pub summary: Summary,
    pub worth: Worth,
}

/// What the options and the pipeline ask of the copies of one nest.
pub struct Setting {
    pub rows_test: rows::Test,
    /// Whether the pipeline lets a function pass add functions. If not, the copies stay in the user's.
    pub outlines: bool,
    /// Whether equal copies may become one function, which has the source lines of the first.
    pub shares: bool,
    /// Whether the pass comes by the copies once more, so that they get no hints for LLVM.
    pub is_planned_again: bool,
    /// With this label, each way through the nest says that it was taken.
    pub trace: Option<String>,
    pub ways: Option<Ways>,
}

impl Setting {
    /// The last step for a new function, which may be dead afterwards.
    fn share(&self, function: Function) {
        self.shares.then(|| sharing::share(function));
    }

    /// Goes on only if a check holds, as it does in `odds` of `odds + 1` cases.
    fn require(&self, builder: &Builder, holds: Value, failure: Block, odds: i64, reason: Reason) {
        let failure = self.ways.as_ref().map_or(failure, |ways| ways.noting_failure(builder, reason, failure));
        flow::require(builder, holds, failure, odds);
    }
}

/// The values that can be used at the builder's position.
#[derive(Clone, Default)]
struct Scope {
    values: HashMap<ValueId, Value>,
    numbers: HashMap<Poly, Value>,
    pointers: HashMap<Var, Value>,
    /// In an innermost loop: where its accesses start, and the iterations so far.
    starts: Option<(Vec<starts::Start>, Value)>,
    /// The same for its buffers.
    slot_starts: Option<(Vec<starts::SlotStart>, Value)>,
    columns: Vec<transposed::Column>,
    /// The counter of a loop that LLVM is to vectorize.
    in_lanes: Option<Var>,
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
    wants_fma: bool,
    vector_bytes: i128,
    setting: &'a Setting,
    scope: Scope,
    /// While the guard is built: where it fails to, and what it has established.
    checking: Option<guard::Checking<'a>>,
    /// While the copy is built: its first block, which takes all invariant computations, and those made so far.
    invariants: Option<(Block, HashMap<Poly, Value>)>,
    scalars: HashMap<ScalarId, Value>,
    /// By the divisor, and whether it has a sign.
    reciprocals: HashMap<(Value, bool), quotients::Reciprocal>,
    buffer: Option<Value>,
    /// The latest one, unless a slot has been written since.
    last_load: Option<lanes::SlotLoad>,
    /// Those of the block that is being emitted.
    words: Vec<words::Word>,
    hints: hints::Hints,
    /// In a parallel loop: a variable that says whether an iteration has met an exit.
    pending_exit: Option<Value>,
    /// Where the copy goes once it has met one.
    given_up: Option<Block>,
    /// A variable that says whether a square root was out of range, and the call of one.
    failed_root: Option<(Value, Value)>,
}

impl<'a> Emitter<'a> {
    fn new(builder: &'a Builder, version: &'a Version, plan: &'a Plan, setting: &'a Setting) -> Self {
        Self {
            builder,
            nest: &version.nest,
            origin: &version.origin,
            program: &plan.program,
            wider: plan.wider,
            wants_fma: plan.wider.is_some() && dispatch::wants_fma(builder.function, &version.origin),
            vector_bytes: plan.vector_bytes,
            setting,
            scope: Scope::default(),
            checking: None,
            invariants: None,
            scalars: HashMap::default(),
            reciprocals: HashMap::default(),
            buffer: None,
            last_load: None,
            words: Vec::new(),
            hints: hints::Hints::default(),
            pending_exit: None,
            given_up: None,
            failed_root: None,
        }
    }

    fn copy(&mut self, location: Option<Location>) {
        let builder = self.builder;
        self.declare_scopes();
        let (entry, first) = (builder.block(), builder.new_block(c"interchange.copy"));
        self.invariants = Some((entry, self.scope.numbers.clone()));
        builder.move_to(first);
        self.nodes(&self.program.nodes);
        self.report_failed_root();
        let last = builder.block();
        builder.set_location(location);
        builder.move_to(entry);
        builder.jump(first);
        builder.move_to(last);
    }

    /// Builds in the copy's first block, in front of its loops.
    fn in_front<T>(&self, build: impl FnOnce(&Builder) -> T) -> T {
        let (builder, here) = (self.builder, self.builder.block());
        builder.move_to(self.invariants.as_ref().expect("a copy").0);
        let built = build(builder);
        builder.move_to(here);
        built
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
