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
    /// A call that does not return, with the number of this exit.
    Stop(i64),
    /// Makes the row of an access to a table the flat array with this id.
    SetRow(Access, usize),
    /// Hands a value to the driver, which notices the order of such calls.
    Observe(Expr),
    /// A call that touches none of the kernel's memory, and does not return if the condition holds.
    StopIf(Expr),
    /// Appends to the nest's vector, which the driver observes at the end.
    Push(Expr),
    /// Makes a local array anew until the end of the block, where it may hold anything. Only in C, C++ and Rust.
    Allocate(usize),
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
    /// There is no exit test. Unless the body breaks, no input may reach the loop.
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
    /// A computed `goto` with no other target enters the loop.
    Jump,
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
    /// OpenMP's `parallel for` with one thread, over this many loops, with a variable that it reduces. Only in C, on a
    /// loop that counts up by one.
    Parallel(usize, Option<(Var, Op)>),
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
    /// Rust walks the slices with iterators. Those may end the loop early, so all arrays must be slices.
    Iterators,
    /// In C, C++ and Rust, a function of its own holds the loop. It assigns one scalar at most, and does not jump.
    Helper,
}

impl Loop {
    /// `for (counter = start; counter < end; counter++)`.
    pub fn counted(counter: Var, start: Expr, end: Expr, body: Vec<Stmt>) -> Loop {
        Loop {
            counter,
            start,
            end,
            step: Expr::Const(counter.ty, 1),
            order: Order::Below,
            wraps: false,
            also: None,
            pointer_test: None,
            spelling: Spelling::For,
            wiring: Wiring::Plain,
            pragma: None,
            body,
        }
    }

    pub fn stores(&self) -> bool {
        self.body.iter().any(|stmt| stmt.any(&|stmt| matches!(stmt, Stmt::Store(..))))
    }

    /// The scalar that the body assigns, if it does.
    pub fn scalar(&self) -> Option<Var> {
        self.body.iter().find_map(|stmt| if let Stmt::Assign(var, _) = stmt { Some(*var) } else { None })
    }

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

    /// What the counter is compared with, and how.
    pub fn limit(&self) -> (Cmp, &Expr) {
        match self.order {
            Order::Below => (Cmp::Lt, &self.end),
            Order::Through => (Cmp::Le, &self.end),
            Order::Until => (Cmp::Ne, &self.end),
            Order::Down if self.steps_first() => (Cmp::Gt, &self.start),
            Order::Down => (Cmp::Ge, &self.start),
        }
    }

    pub fn test(&self) -> Expr {
        if self.wiring == Wiring::Endless {
            return Expr::Const(Ty::Bool, 1);
        }
        let (cmp, limit) = self.limit();
        let test = self.pointer_test.clone().unwrap_or_else(|| Expr::from(self.counter).compare(cmp, limit.clone()));
        self.also.iter().fold(test, |test, also| test.op(Op::And, also.clone()))
    }

    pub fn next(&self) -> Expr {
        Expr::from(self.counter).op(self.stepping(), self.step.clone())
    }

    pub fn stepping(&self) -> Op {
        let addition = if self.wraps { Op::Add } else { Op::ExactAdd };
        if self.order == Order::Down { self.subtraction() } else { addition }
    }

    /// Whether a language that has ranges writes this loop over one.
    pub fn is_range(&self) -> bool {
        let counted = self.also.is_none() && self.pointer_test.is_none() && self.wiring == Wiring::Plain;
        counted && self.spelling != Spelling::While && self.order != Order::Until
    }

    fn subtraction(&self) -> Op {
        if self.wraps { Op::Sub } else { Op::ExactSub }
    }
}

impl From<Loop> for Stmt {
    fn from(inner: Loop) -> Stmt {
        Stmt::Loop(Box::new(inner))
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
            | Stmt::Push(value)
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
            Stmt::Point(_, to) | Stmt::SetRow(to, _) => to.subscripts_mut(),
            Stmt::Copy(to, from, count) => vec![&mut to.index, &mut from.index, count],
            Stmt::Restricted(to, from) => vec![&mut to.index, &mut from.index],
            Stmt::Break | Stmt::Return | Stmt::Stop(_) | Stmt::Allocate(_) | Stmt::Fence => Vec::new(),
        }
    }

    /// Visits every expression in this statement and those inside it, operands first.
    pub fn each_expr(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.exprs_mut().into_iter().for_each(|expr| expr.each(visit));
        self.blocks_mut().into_iter().flatten().for_each(|stmt| stmt.each_expr(visit));
    }

    /// Visits every access in this statement and those inside it.
    pub fn each_access(&mut self, visit: &mut impl FnMut(&mut Access)) {
        for expr in self.exprs_mut() {
            expr.each(&mut |expr| {
                if let Expr::Load(from) | Expr::OddLoad(_, from) = expr {
                    visit(from);
                }
            });
        }
        match self {
            Stmt::Store(to, _)
            | Stmt::OddStore(_, to, _)
            | Stmt::HiddenStore(to, _)
            | Stmt::Clear(to, _)
            | Stmt::Point(_, to)
            | Stmt::SetRow(to, _) => visit(to),
            Stmt::Copy(to, from, _) | Stmt::Restricted(to, from) => [to, from].into_iter().for_each(visit),
            _ => self.blocks_mut().into_iter().flatten().for_each(|stmt| stmt.each_access(visit)),
        }
    }
}
