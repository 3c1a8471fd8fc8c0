//! The copy to build: loops with bounds around straight-line statements, with every decision made.

use super::{Guard, LoopId, Poly, Predicate, Statement, Var};

/// How much of the copy's time a loop takes, which decides how much code it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heat {
    Hot,
    /// Worth vectorizing, but not unrolling: a jammed loop is as good as unrolled.
    Warm,
    /// As hot, but without vectors. It is unrolled as the original would be.
    Scalar,
    /// A few left-over iterations, and other loops that are to stay scalar.
    Cold,
    /// In the written order, where it must be as fast as the original. LLVM has a free hand.
    Written,
}

impl Heat {
    pub fn without_vectors(self) -> Self {
        match self {
            Self::Hot => Self::Scalar,
            Self::Warm => Self::Cold,
            other => other,
        }
    }
}

/// What is loaded of one row at once, ahead of a transposition. No shuffle is cheap across wider parts of a register.
pub const ROW_PIECE_BYTES: i128 = 16;

/// `for counter in (first..=last).step_by(step) { body }`, which runs at least once.
#[derive(Clone, Debug)]
pub struct CountedLoop {
    /// The loop whose source line it has.
    pub source: LoopId,
    pub keeps_pragmas: bool,
    pub var: LoopId,
    pub counter: Var,
    pub first: Poly,
    pub last: Poly,
    pub step: i128,
    /// Rows that an innermost loop uses in each iteration, to be loaded ahead of it.
    pub preloads: Vec<Var>,
    /// Loads whose lanes lie in different rows. The body loads `step` elements in a row from each on, and stores nothing.
    pub transposed: Vec<(Statement, Lanes)>,
    pub body: Vec<Node>,
    /// No iteration touches memory that another writes.
    pub parallel: bool,
    /// It is parallel, and most of its accesses go down through memory.
    pub runs_downwards: bool,
    pub heat: Heat,
}

impl CountedLoop {
    pub fn has_constant_length(&self) -> bool {
        (&self.last - &self.first).as_constant().is_some()
    }

    pub fn is_innermost(&self) -> bool {
        !self.body.iter().any(|node| node.has_loop(&|_| true))
    }

    /// Whether a loop of unknown length lies inside it, so that no unrolling can make it an innermost one.
    pub fn holds_loops(&self) -> bool {
        self.body.iter().any(|node| node.has_loop(&|inner| !inner.has_constant_length()))
    }
}

/// Each statement of a block runs for all lanes before the next one starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Lanes {
    /// Counts the lanes from zero.
    pub counter: Var,
    pub width: i128,
    /// The lanes in use: at least one, and at most all.
    pub count: Poly,
    /// Whether the first lane is the first iteration of its strip.
    pub is_aligned: bool,
}

/// Straight-line statements. Values pass from one block to another only through places.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub lanes: Option<Lanes>,
    pub statements: Vec<Statement>,
    /// Each of its stores stands for several to one element, which may differ in their type tags.
    pub writes_back: bool,
}

#[derive(Clone, Debug)]
pub enum Node {
    Block(Block),
    Loop(Box<CountedLoop>),
    /// Runs `yes` if `when` holds after `setup`, which loads its flags.
    If {
        setup: Vec<Statement>,
        when: Predicate,
        yes: Vec<Node>,
        no: Vec<Node>,
    },
    /// Chooses by the iterations of `census` in which `when` holds. The body of that loop loads the flags.
    Census {
        census: Box<CountedLoop>,
        when: Predicate,
        quorum: Quorum,
        yes: Vec<Node>,
        no: Vec<Node>,
    },
}

/// A run-time stride of at most so many bytes counts as the small one of its array.
pub const SMALL_STRIDE: i128 = 256;

/// A left-over loop that can be this long is worth the code of vectors.
pub const LONG_LOOP: i128 = 64;

/// Each buffer starts at a multiple of this.
pub const BUFFER_ALIGNMENT: u64 = 64;

/// How a census chooses between two ways through its loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quorum {
    /// `yes` runs if the condition holds in half of the iterations. Scattered ones lie in runs of at most
    /// [`SCATTERED_RUN`] on average.
    Half { is_scattered: bool },
    /// The loop is cut into parts, whose first and last iterations these variables take in turn. `yes` takes each run
    /// in which the condition holds that is the whole loop or has [`LEAST_RUN`] iterations, and `no` what lies between.
    Runs([LoopId; 2]),
}

/// A shorter run fills too few vectors.
pub const LEAST_RUN: i128 = 16;
/// Runs up to this length use memory worse than a whole strip under a mask does.
pub const SCATTERED_RUN: i128 = 64;

impl Node {
    pub fn has_statement(&self, test: &dyn Fn(&Statement) -> bool) -> bool {
        match self {
            Self::Block(block) => block.statements.iter().any(test),
            Self::Loop(inner) => inner.body.iter().any(|node| node.has_statement(test)),
            Self::If { yes, no, .. } | Self::Census { yes, no, .. } => {
                yes.iter().chain(no).any(|node| node.has_statement(test))
            }
        }
    }

    fn has_loop(&self, test: &dyn Fn(&CountedLoop) -> bool) -> bool {
        match self {
            Self::Block(_) => false,
            Self::Loop(inner) => test(inner) || inner.body.iter().any(|node| node.has_loop(test)),
            Self::If { yes, no, .. } => yes.iter().chain(no).any(|node| node.has_loop(test)),
            Self::Census { .. } => true,
        }
    }
}

/// The blocks that stand directly in a sequence.
pub fn blocks(nodes: &[Node]) -> impl Iterator<Item = &Block> {
    nodes.iter().filter_map(|node| if let Node::Block(block) = node { Some(block) } else { None })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Register,
    /// A register with a value for each lane.
    Vector,
    /// Slots that start at this byte of the scratch memory.
    Scratch(u64),
}

#[derive(Clone, Default)]
pub struct Program {
    pub guard: Guard,
    pub nodes: Vec<Node>,
    /// By the number that a [`super::Place`] has.
    pub storage: Vec<Storage>,
    pub scratch_bytes: u64,
    /// Pairs of base pointers through which the copy never touches the same byte, one of them writing.
    pub apart: Vec<(Var, Var)>,
    /// Whether it counts through loops that data lets the original skip. Such a program must not be built.
    pub does_skipped_work: bool,
}
