//! The copy to build, with every decision made.

use super::{Guard, LoopId, Poly, Predicate, ScalarId, Schedule, Statement, Var};

/// How much of the copy's time a loop takes, which decides how much code it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heat {
    Hot,
    /// Worth vectorizing, but not unrolling: a jammed loop is as good as unrolled.
    Warm,
    /// Left-over iterations, and loops that run once for many runs of a hot one.
    Cold,
}

/// `for counter in (first..=last).step_by(step) { body }`
#[derive(Clone, Debug)]
pub struct CountedLoop {
    /// The loop whose source line it has.
    pub source: LoopId,
    pub keeps_pragmas: bool,
    pub counter: Var,
    pub first: Poly,
    pub last: Poly,
    pub step: i128,
    pub may_be_empty: bool,
    /// Loaded ahead of an innermost loop that runs at all.
    pub preloads: Vec<Var>,
    /// Run ahead of and behind an innermost loop that runs at all. They share their values with its body.
    pub before: Vec<Statement>,
    pub after: Vec<Statement>,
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

    /// Whether a loop of unknown length lies inside it, so that no unrolling can make it an innermost one.
    pub fn holds_loops(&self) -> bool {
        self.body.iter().any(Node::has_open_loop)
    }
}

#[derive(Clone, Debug)]
pub enum Node {
    Statements(Vec<Statement>),
    Loop(Box<CountedLoop>),
    /// Runs `body` if `when` holds after `setup`, which loads its flags.
    If {
        setup: Vec<Statement>,
        when: Predicate,
        body: Vec<Node>,
    },
    /// Runs `dense` if `when` holds in enough iterations of `census`, whose body loads its flags, else `sparse`.
    Either {
        census: Box<CountedLoop>,
        when: Predicate,
        one_in: i128,
        dense: Vec<Node>,
        sparse: Vec<Node>,
    },
}

impl Node {
    fn has_open_loop(&self) -> bool {
        match self {
            Self::Statements(_) => false,
            Self::Loop(own) => !own.has_constant_length() || own.holds_loops(),
            Self::If { body, .. } => body.iter().any(Self::has_open_loop),
            Self::Either { .. } => true,
        }
    }
}

/// A scalar's part of the stack buffer.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    pub scalar: ScalarId,
    pub offset: u64,
}

pub struct Plan {
    pub schedule: Schedule,
    pub guard: Guard,
    pub nodes: Vec<Node>,
    pub slots: Vec<Slots>,
    pub buffer_bytes: u64,
    /// Pairs of base pointers through which the copy never touches the same byte, one of them writing.
    pub apart: Vec<(Var, Var)>,
    pub distributed: bool,
    pub tiled: bool,
    pub jammed: bool,
}
