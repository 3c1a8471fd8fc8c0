//! Expressions. Both operands of an operation have one type.

use super::Ty;

#[derive(Clone, Copy, PartialEq)]
pub struct Var {
    pub id: usize,
    pub ty: Ty,
}

#[derive(Clone, PartialEq)]
pub enum Expr {
    /// A floating-point constant counts in quarters, so that folding it rounds nothing.
    Const(Ty, i64),
    Var(Var),
    Load(Box<Access>),
    OddLoad(Manner, Box<Access>),
    /// Only on integers.
    Unary(Unary, Box<Expr>),
    Binary(Op, Ty, Box<[Expr; 2]>),
    Compare(Cmp, Box<[Expr; 2]>),
    /// Compares two cursors into one array.
    ComparePointers(Cmp, [Var; 2]),
    Select(Box<[Expr; 3]>),
    /// From floating point to an integer only where the value is sure to fit.
    Cast(Ty, Box<Expr>),
    /// The square root of the magnitude: a pure call.
    Root(Box<Expr>),
    /// Whether a function of the C library gives a positive result. The call may set `errno`. The exponent
    /// of `pow` is fixed, and that of the prelude's `varied_pow` follows from the base.
    Positive(&'static str, Box<Expr>),
}

/// A way to load or store an element that keeps the access in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Volatile,
    /// Only for integers, like all that follow.
    Atomic,
    /// A store is an atomic addition, and a load an atomic addition of zero.
    AtomicUpdate,
    /// Through a function that is known only to read, or only to write, what its argument points to.
    Call,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    /// Changes nothing, since the operand is never poison. Only in IR, like the next two.
    Freeze,
    /// Stores the operand in a local variable that lives only for this, and loads it back.
    Spill,
    /// The `freeze` of an overflow: any number, but the same one for every use.
    Arbitrary,
    /// A call that touches no memory and returns, but traps if the operand is zero.
    Reciprocal,
    /// A call that touches no memory, but is convergent.
    Convergent,
    /// The function of the maths library with this name, in the precision of its operand.
    Library(&'static str),
    /// A call through the one of the prelude's four pointers that a variable chooses. Two of the callees only compute,
    /// one calls the driver, and one is the driver's own. Only in C, C++ and Rust, on `u32` and `f64`.
    Callback(Var),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// Like `Add`, but overflow is undefined in C and IR, and may panic in Rust.
    ExactAdd,
    ExactSub,
    ExactMul,
    /// An addition of integers that returns from the kernel if it overflows. Only in C, C++ and Rust.
    CheckedAdd,
    /// A floating-point addition that may be reassociated. It only ever sees small whole numbers.
    LooseAdd,
    /// The same for a multiplication, which only ever sees factors of 1 and -1.
    LooseMul,
    /// `minnum` and `maxnum`, which may be reassociated and assume that there are no NaNs and no negative zeros.
    LooseMin,
    LooseMax,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shr,
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cmp {
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

#[derive(Clone, PartialEq)]
pub struct Access {
    pub array: usize,
    /// The type read or written, which in a flat unchecked array may differ from that of the elements.
    pub ty: Ty,
    /// The pointer that `index` counts from, in place of the array's start.
    pub cursor: Option<Var>,
    /// The first subscript of a grid or a table.
    pub row: Option<Expr>,
    pub index: Expr,
}

impl Access {
    pub fn subscripts_mut(&mut self) -> Vec<&mut Expr> {
        self.row.iter_mut().chain([&mut self.index]).collect()
    }

    pub fn load(self) -> Expr {
        Expr::Load(Box::new(self))
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Expr {
        Expr::Var(var)
    }
}

impl Expr {
    pub fn ty(&self) -> Ty {
        match self {
            Expr::Const(ty, _) | Expr::Cast(ty, _) | Expr::Binary(_, ty, _) => *ty,
            Expr::Var(var) => var.ty,
            Expr::Load(access) | Expr::OddLoad(_, access) => access.ty,
            Expr::Compare(..) | Expr::ComparePointers(..) | Expr::Positive(..) => Ty::Bool,
            Expr::Select(parts) => parts[1].ty(),
            Expr::Root(operand) | Expr::Unary(_, operand) => operand.ty(),
        }
    }

    /// Applies `op`, after casting `other` to this expression's type.
    pub fn op(self, op: Op, other: impl Into<Expr>) -> Expr {
        let other = other.into().cast(self.ty());
        Expr::Binary(op, other.ty(), Box::new([self, other]))
    }

    pub fn op_const(self, op: Op, value: i64) -> Expr {
        let other = Expr::Const(self.ty(), value);
        self.op(op, other)
    }

    pub fn compare(self, cmp: Cmp, other: impl Into<Expr>) -> Expr {
        let other = other.into().cast(self.ty());
        Expr::Compare(cmp, Box::new([self, other]))
    }

    pub fn compare_const(self, cmp: Cmp, value: i64) -> Expr {
        let other = Expr::Const(self.ty(), value);
        self.compare(cmp, other)
    }

    pub fn select(self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        Expr::Select(Box::new([self, then.into(), otherwise.into()]))
    }

    pub fn through(self, unary: Unary) -> Expr {
        Expr::Unary(unary, Box::new(self))
    }

    pub fn cast(self, ty: Ty) -> Expr {
        match self {
            _ if self.ty() == ty => self,
            Expr::Const(from, value) if !from.is_float() && !ty.is_float() => Expr::Const(ty, value),
            _ => Expr::Cast(ty, Box::new(self)),
        }
    }

    /// Visits the operands and then this expression.
    pub fn each(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.operands_mut().into_iter().for_each(|operand| operand.each(visit));
        visit(self);
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Expr::Const(..) | Expr::Var(_) | Expr::ComparePointers(..) => Vec::new(),
            Expr::Load(access) | Expr::OddLoad(_, access) => access.subscripts_mut(),
            Expr::Binary(_, _, operands) | Expr::Compare(_, operands) => operands.iter_mut().collect(),
            Expr::Select(parts) => parts.iter_mut().collect(),
            Expr::Cast(_, operand) | Expr::Root(operand) | Expr::Positive(_, operand) | Expr::Unary(_, operand) => {
                vec![operand]
            }
        }
    }
}
