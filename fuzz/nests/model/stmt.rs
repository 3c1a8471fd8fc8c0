//! Statements and loops.

use super::{Access, Cmp, Expr, Manner, Op, Ty, Var};

#[derive(Clone)]
pub enum Stmt {
    Assign(Var, Expr),
    Store(Access, Expr),
    OddStore(Manner, Access, Expr),
    /// A store of an integer that the driver makes, out of the compiler's sight.
    HiddenStore(Access, Expr),
    /// Sets the first element from the second, through pointers that are `restrict` for this one statement.
    Restricted(Access, Access),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Box<Loop>),
    Break,
    Return,
    /// Hands a value to the driver, which notices the order of such calls.
    Observe(Expr),
    /// A call that touches none of the kernel's memory, and does not return if the condition holds.
    StopIf(Expr),
    Fence,
    /// Promises that a condition holds, which does not depend on data.
    Assume(Expr),
    /// Points a cursor at an element.
    Point(Var, Access),
    /// `memset` of a number of elements to zero.
    Clear(Access, Expr),
    /// `memmove` of a number of elements to the first place from the second; `memcpy` in an exclusive nest.
    Copy(Access, Access, Expr),
}

#[derive(Clone)]
pub struct Loop {
    pub counter: Var,
    pub start: Expr,
    pub end: Expr,
    pub step: Expr,
    pub order: Order,
    /// The counter may wrap around.
    pub wraps: bool,
    /// The second half of a compound exit test.
    pub also: Option<Expr>,
    /// A comparison of cursors that takes the place of the counter's test.
    pub pointer_test: Option<Expr>,
    pub spelling: Spelling,
    pub wiring: Wiring,
    pub pragma: Option<Pragma>,
    pub body: Vec<Stmt>,
}

/// The edges into and out of a loop. Rust has only the first two kinds.
#[derive(Clone, PartialEq)]
pub enum Wiring {
    Plain,
    /// There is no exit test, so no input may reach the loop.
    Endless,
    /// If the condition and the first test hold, a jump leads straight into the body: an irreducible cycle.
    SideEntry(Expr),
    /// An `asm goto` falls into the loop.
    AsmGoto,
    /// A computed `goto` enters the loop, on an edge that cannot be split. Clang 22's own loop passes crash on some
    /// such loops, so this is only in IR, like the next two.
    ComputedGoto,
    /// Two cases of a `switch` enter the loop.
    TwoEntries,
    TwoBackEdges,
}

/// A hint that changes no result. Rust has none.
#[derive(Clone, Copy)]
pub enum Pragma {
    Unroll(u32),
    NoUnroll,
    Vectorize(u32),
    NoVectors,
    Interleave(u32),
    /// Only in IR, like the next.
    MustProgress,
    OnlyForced,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Upwards while `counter < end`.
    Below,
    /// Upwards while `counter <= end`.
    Through,
    /// Upwards while `counter != end`.
    Until,
    /// Downwards from `end - 1` to `start`.
    Down,
}

/// Ways to write one loop. Each language takes the nearest that it has.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// `for`, which is rotated in IR.
    For,
    /// Tested at the top.
    While,
    /// `sum`, `fold` or `for_each` in Rust.
    Closure,
}

impl Loop {
    /// An unsigned counter cannot go below zero, so it steps down after the test instead of before it.
    pub fn steps_first(&self) -> bool {
        self.order == Order::Down && !self.counter.ty.is_signed()
    }

    pub fn first(&self) -> Expr {
        match self.order {
            Order::Down if self.steps_first() => self.end.clone(),
            Order::Down => self.end.clone().op_const(self.subtraction(), 1),
            _ => self.start.clone(),
        }
    }

    pub fn test(&self) -> Expr {
        if self.wiring == Wiring::Endless {
            return Expr::Const(Ty::Bool, 1);
        }
        let (cmp, limit) = match self.order {
            Order::Below => (Cmp::Lt, &self.end),
            Order::Through => (Cmp::Le, &self.end),
            Order::Until => (Cmp::Ne, &self.end),
            Order::Down if self.steps_first() => (Cmp::Gt, &self.start),
            Order::Down => (Cmp::Ge, &self.start),
        };
        let test = self.pointer_test.clone().unwrap_or_else(|| Expr::from(self.counter).compare(cmp, limit.clone()));
        self.also.iter().fold(test, |test, also| test.op(Op::And, also.clone()))
    }

    pub fn next(&self) -> Expr {
        let addition = if self.wraps { Op::Add } else { Op::ExactAdd };
        let op = if self.order == Order::Down { self.subtraction() } else { addition };
        Expr::from(self.counter).op(op, self.step.clone())
    }

    /// Whether Rust writes this loop over a range, which ends where the counter would overflow.
    pub fn is_range(&self) -> bool {
        let counted = self.also.is_none() && self.pointer_test.is_none() && self.wiring == Wiring::Plain;
        counted && self.spelling != Spelling::While && self.order != Order::Until
    }

    fn subtraction(&self) -> Op {
        if self.wraps { Op::Sub } else { Op::ExactSub }
    }
}

impl Stmt {
    pub fn when(condition: Expr, then: Vec<Stmt>) -> Stmt {
        Stmt::If(condition, then, Vec::new())
    }

    /// Whether `found` holds for this statement or one inside it.
    pub fn any(&self, found: &impl Fn(&Stmt) -> bool) -> bool {
        found(self)
            || match self {
                Stmt::If(_, then, otherwise) => then.iter().chain(otherwise).any(|stmt| stmt.any(found)),
                Stmt::Loop(inner) => inner.body.iter().any(|stmt| stmt.any(found)),
                _ => false,
            }
    }

    pub fn jumps(&self) -> bool {
        self.any(&|stmt| matches!(stmt, Stmt::Break | Stmt::Return))
    }

    pub fn assigns(&self, var: Var) -> bool {
        self.any(&|stmt| matches!(stmt, Stmt::Assign(to, _) | Stmt::Point(to, _) if *to == var))
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Loop(inner) => vec![&mut inner.body],
            _ => Vec::new(),
        }
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Stmt::Assign(_, value)
            | Stmt::Observe(value)
            | Stmt::StopIf(value)
            | Stmt::Assume(value)
            | Stmt::If(value, ..) => vec![value],
            Stmt::Store(to, value)
            | Stmt::OddStore(_, to, value)
            | Stmt::HiddenStore(to, value)
            | Stmt::Clear(to, value) => to.subscripts_mut().into_iter().chain([value]).collect(),
            Stmt::Loop(inner) => {
                let Loop { start, end, step, also, .. } = &mut **inner;
                [start, end, step].into_iter().chain(also).collect()
            }
            Stmt::Point(_, to) => to.subscripts_mut(),
            Stmt::Copy(to, from, count) => vec![&mut to.index, &mut from.index, count],
            Stmt::Restricted(to, from) => vec![&mut to.index, &mut from.index],
            Stmt::Break | Stmt::Return | Stmt::Fence => Vec::new(),
        }
    }
}
