//! One description of a loop nest, from which every language is printed.

mod expr;
mod operators;
mod stmt;
mod types;

pub use expr::{Access, Cmp, Expr, Manner, Op, Unary, Var};
pub use stmt::{Loop, Order, Pragma, Spelling, Stmt, Wiring};
pub use types::{Compound, Language, Target, Ty};

pub const SMALL_ARRAY: i64 = 32;
/// How many pointers a kernel can take. Their lengths come first in the kernel's list of values.
pub const MAX_ARRAYS: usize = 14;
/// How many scalars a kernel can hand back. One more slot follows, for an index that failed its check.
pub const MAX_RESULTS: usize = 15;

#[derive(Clone)]
pub struct Nest {
    /// The kernel is called `nest` and this number.
    pub number: u64,
    pub language: Language,
    pub target: Target,
    pub family: Family,
    pub style: Style,
    /// One size for each level of loops, where it is a constant.
    pub sizes: Vec<Option<i64>>,
    pub vars: Vec<(Var, Role)>,
    pub arrays: Vec<Array>,
    pub body: Vec<Stmt>,
    pub results: Vec<Var>,
    /// The elements and the first capacity of the vector that the nest pushes onto, in Rust and C++.
    pub pushed: Option<(Ty, Expr)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, clap::ValueEnum)]
pub enum Family {
    /// Loops, statements and subscripts that are drawn one by one.
    Free,
    /// Bounds, flags, indices and rows are loaded and may be overwritten. What the nest does not read is unreadable.
    Steered,
    /// Products of matrices and vectors, sums along rows, and convolutions.
    Product,
    /// Factorisations and triangular solves.
    Solver,
    Stencil,
    /// Loops side by side.
    Siblings,
    /// Walks down columns with one twist: a push, a flat counter, a maximum, a work array and the like.
    Columns,
    /// Data may skip nearly all of the work: flags around loops, zero factors, an early overflow.
    Sparse,
    /// Bounds, conditions and steps are entries of tables.
    Ragged,
    /// Helpers, one cursor for two counters, pivot rows, views, sliding windows, channels and all pairs.
    Idioms,
    /// Slow values that ignore a loop, flags that come in runs, and sums that leave out terms.
    Invariants,
    /// Single loops and nests with sums of 64 bits, channels of a pixel, calls that follow from a byte, or pushes.
    Samples,
    /// Filters, stencils and scatters whose neighbours are mirrored, wrap round or are clamped.
    Borders,
    /// Inner loops beside histograms, appends, exits on data, polls and calls through pointers.
    Regions,
    /// Windows at irregular positions, packed triangles, last values, and loops that are unrolled by hand.
    Positions,
    /// Complex numbers and vectors as elements, in C and C++.
    Compound,
}

impl Family {
    /// Whether all bounds and subscripts are affine.
    pub fn is_regular(self) -> bool {
        use Family::*;
        !matches!(self, Free | Steered | Columns | Ragged | Idioms | Borders | Regions | Positions)
    }

    /// Fortran's arguments may not overlap, and it has no tables of pointers.
    pub fn exists_in(self, language: Language) -> bool {
        match self {
            Family::Steered => language != Language::Fortran,
            Family::Compound => matches!(language, Language::C | Language::Cpp),
            _ => true,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Pointers are `restrict`, `noalias` or Rust references, so what is written overlaps nothing else.
    pub exclusive: bool,
    /// A failed bounds check returns from the kernel instead of calling a function that does not return.
    pub check_returns: bool,
    /// Every stored value lies in `2..6`, so the nest survives overwriting its own sizes.
    pub stores_are_small: bool,
    /// Arrays are vectors in Rust and C++, and have an assumed shape in Fortran.
    pub vectors: bool,
    /// A Rust kernel has something to drop when it unwinds.
    pub cleanup: bool,
    /// The kernel is optimised for size, except in Rust.
    pub compact: bool,
    /// In IR, a product and the sum beside it are one `fmuladd`, as C makes them.
    pub fuses: bool,
    /// In IR, small functions that are not inlined check subscripts and find elements. In C, the kernel is
    /// recursive, and the function that checks subscripts has too large a frame for LLVM to inline it there.
    pub accessors: bool,
    /// In C, flat arrays are declared `[static 1]`, which promises that element 0 is there.
    pub has_first_elements: bool,
    /// In C, the kernel says that its pointers are not null.
    pub nonnull: bool,
    /// An overflow ends the nest.
    pub overflows: bool,
    /// Data is only compared and copied, so it may hold NaNs.
    pub only_compares: bool,
    /// Loops keep this far from both ends of a row, which leaves room for neighbours.
    pub margin: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The size of the loops at this level.
    Size(usize),
    /// The distance between rows that the loops at this level run along.
    Pitch(usize),
    /// Where row 0 starts, for an array whose rows belong to the first level and have the pitch with the second id.
    Offset(usize, usize),
    /// Where the counters of this level start, which may be the edge of their type.
    Origin(usize),
    /// Any other parameter, with its usual value.
    Knob(i64),
    /// A start, factor or divisor of 64 bits, with which results may or may not fit 32.
    Magnitude,
    /// A parameter of a steered nest.
    Control(Control),
    /// A counter, or another integer that does not depend on data.
    Index,
    /// A pointer into an array. The variable has the type of the elements.
    Cursor,
    Scalar,
}

/// What an integer that steers a nest stands for, which says what values it gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Size,
    /// Mostly beyond the reach of every loop.
    Limit,
    /// Mostly zero.
    Flag,
    Small,
    Pitch,
    /// Mostly its own subscript.
    Index,
    Bias,
    /// Its own subscript less the bias, in 32 bits.
    Biased,
}

/// What the entries of a table mostly are.
#[derive(Clone, Copy, PartialEq)]
pub enum Entries {
    /// From zero to the size of this level.
    Lengths(usize),
    /// Running sums of short lengths.
    Starts(usize),
    /// Small numbers of either sign.
    Offsets,
    /// Small numbers from zero on.
    Steps,
}

impl Role {
    pub fn is_parameter(self) -> bool {
        !matches!(self, Role::Index | Role::Cursor | Role::Scalar)
    }
}

#[derive(Clone)]
pub struct Array {
    pub ty: Ty,
    pub layout: Layout,
    /// Each subscript is compared with a length first.
    pub checked: bool,
    pub written: bool,
    /// Parameters whose values are the elements: the array stands for a struct of sizes.
    pub holds: Vec<Var>,
    /// The elements steer the nest, so the input says what they are.
    pub control: Option<Control>,
    /// The array is a table in a ragged nest.
    pub entries: Option<Entries>,
    /// The array exists only where this parameter is not zero. In Rust it is one variant of an enum.
    pub variant: Option<Var>,
    /// The kernel makes this flat array itself, full of zeros.
    pub local: bool,
    /// Such an array has at most [`SMALL_ARRAY`] elements, and C and C++ give it that size.
    pub is_small: bool,
    /// The elements are flags, which mostly come in runs.
    pub has_runs: bool,
}

impl Array {
    pub fn new(ty: Ty, layout: Layout, checked: bool, written: bool) -> Array {
        let (holds, control, entries, variant) = Default::default();
        Array {
            ty,
            layout,
            checked,
            written,
            holds,
            control,
            entries,
            variant,
            local: false,
            is_small: false,
            has_runs: false,
        }
    }

    /// Whether the walk needs to know its elements.
    pub fn steers(&self) -> bool {
        !self.holds.is_empty() || self.entries.is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Flat,
    /// Rows of a constant width, as in `T a[][N]`.
    Grid(i64),
    /// A struct with a pointer, and a length if checked, which each access loads anew.
    Held,
    /// A table of such structs, one for each row.
    Table,
}

impl Nest {
    pub fn has_tables(&self) -> bool {
        self.arrays.iter().any(|array| array.layout == Layout::Table)
    }

    /// The parameter that an element of a struct of sizes starts out with.
    pub fn field(&self, access: &Access) -> Option<Var> {
        let Expr::Const(_, field) = access.index else { return None };
        self.arrays[access.array].holds.get(field as usize).copied()
    }

    pub fn name(&self, var: Var) -> String {
        let stem = match self.vars[var.id].1 {
            Role::Size(_) => "n",
            Role::Pitch(_) => "pitch",
            Role::Offset(..) => "offset",
            Role::Origin(_) => "origin",
            Role::Knob(_) | Role::Magnitude | Role::Control(_) => "k",
            Role::Index => "j",
            Role::Cursor => "p",
            Role::Scalar => "s",
        };
        format!("{stem}{}", var.id)
    }
}
