//! Makes a random nest.
//!
//! Most choices keep the nest legal to reorder. The near misses go through `Builder::hazard`, whose odds are set once
//! for each nest, so that there are clean nests, nests with one flaw, and nests with many.

mod arrays;
mod loops;
mod obstacles;
mod regular;
mod scalars;
mod statements;
mod steered;
mod totals;
mod values;
mod wiring;

use super::dice::Dice;
use super::model::{Expr, Family, Language, MAX_ARRAYS, Nest, Op, Role, Spelling, Stmt, Style, Target, Ty, Unary, Var};

pub fn nest(mut dice: Dice, number: u64, language: Language, target: Target, family: Option<Family>) -> Nest {
    let steered = match language {
        Language::Ir | Language::C => 17,
        Language::Cpp | Language::Rust => 5,
        Language::Fortran => 0,
    };
    let family = family.unwrap_or(dice.weighted(&[
        (if language == Language::Ir { 42 } else { 30 }, Family::Free),
        (steered, Family::Steered),
        (18, Family::Product),
        (6, Family::Solver),
        (7, Family::Stencil),
        (7, Family::Siblings),
        (if language == Language::Ir { 8 } else { 20 }, Family::Columns),
        (if language == Language::Ir { 1 } else { 10 }, Family::Sparse),
        (if language == Language::Ir { 8 } else { 15 }, Family::Ragged),
        (if language == Language::Ir { 6 } else { 15 }, Family::Idioms),
        (if language == Language::Ir { 5 } else { 12 }, Family::Invariants),
        (if language == Language::Ir { 5 } else { 15 }, Family::Samples),
        (if language == Language::Ir { 5 } else { 12 }, Family::Borders),
        (if language == Language::Ir { 5 } else { 12 }, Family::Regions),
        (if language == Language::Ir { 5 } else { 12 }, Family::Positions),
        (if Family::Compound.exists_in(language) { 10 } else { 0 }, Family::Compound),
    ]));
    loop {
        let mut builder = Builder::new(dice.split(), language, target, family);
        match family {
            Family::Free => builder.free(),
            Family::Steered => steered::write(&mut builder),
            _ => builder.regular(),
        }
        if builder.nest.arrays.len() <= MAX_ARRAYS
            && (family != Family::Compound || regular::is_well_typed(&mut builder.nest))
        {
            return Nest { number, ..builder.nest };
        }
    }
}

/// How many arrays a free nest has at most. With few of them, statements meet in the same ones.
const FREE_ARRAYS: usize = 8;

/// What stays the same throughout a nest, as it does in code that one person wrote.
#[derive(Clone, Copy)]
struct Habits {
    /// Scales the odds of every near miss.
    risk: u32,
    data: Ty,
    counter: Ty,
    /// The type in which subscripts are computed.
    subscript: Ty,
    /// Index arithmetic wraps instead of being exact.
    wraps: bool,
    checked: bool,
    imperfect: bool,
    /// Bounds may depend on outer counters.
    slanted: bool,
    /// Pointers and sizes sit in structs.
    reloads: bool,
    tables: bool,
    /// Counters, sizes and data pass through `freeze` at times.
    freezes: bool,
    pragmas: bool,
    /// Sizes are constants and arrays are apart, so the copy needs no guard and replaces the original.
    fixed: bool,
    /// Rust keeps rows in one variant of an enum.
    enums: bool,
    spelling: Spelling,
}

impl Habits {
    fn new(dice: &mut Dice, language: Language, target: Target) -> Habits {
        use Ty::{Float, Signed, Unsigned};
        let (rust, fortran) = (language == Language::Rust, language == Language::Fortran);
        // Rust nests are few, and their bounds checks alone send many runs to the original.
        let risk = dice.weighted(&[(if rust { 210 } else { 95 }, 0), (36, 1), (9, 3)]);
        let (size, offset) = (target.size_ty(), Signed(target.pointer_bits()));
        let narrow = dice.pick(&[Unsigned(8), Signed(8), Unsigned(16), Signed(16)]);
        let counter = dice.weighted(&[
            (if rust { 220 } else { 28 }, size),
            (22, offset),
            (4, Signed(64)),
            (30, Signed(32)),
            (10, Unsigned(32)),
            (7, narrow),
        ]);
        let counter = if fortran { dice.pick(&[Signed(32), Signed(32), Signed(64)]) } else { counter };
        let narrow = if fortran { Signed(16) } else { narrow };
        let wide = if counter.is_signed() { offset } else { size };
        let subscript =
            dice.weighted(&[(if counter.bits() < 32 { 0 } else { 60 }, counter), (40, wide), (3 * risk, narrow)]);
        let integer =
            dice.pick(&[Unsigned(8), Signed(16), Signed(32), Unsigned(32), Unsigned(32), Signed(64), size, size]);
        let integer = if fortran { Signed(integer.bits()) } else { integer };
        let fixed = dice.percent(7);
        let enums = rust && !fixed && dice.percent(20);
        let checked = enums || !fixed && !fortran && dice.percent(if rust { 85 } else { 30 });
        Habits {
            risk,
            fixed,
            enums,
            data: dice.weighted(&[(25, Float(64)), (15, Float(32)), (60, integer)]),
            counter,
            subscript,
            wraps: subscript.bits() < 32 || !fortran && dice.percent(if counter.is_signed() || rust { 12 } else { 65 }),
            checked,
            imperfect: dice.percent(55),
            slanted: dice.percent(22),
            reloads: !fixed && !fortran && dice.percent(14),
            tables: enums || !fixed && !fortran && dice.percent(if rust { 20 } else { 14 }),
            freezes: language == Language::Ir && dice.percent(10),
            pragmas: !language.has_ranges() && dice.percent(12),
            spelling: dice.weighted(&[
                (55, Spelling::For),
                (if language.has_ranges() { 8 } else { 40 }, Spelling::While),
                (15, Spelling::Closure),
                (if rust && checked && !enums { 60 } else { 0 }, Spelling::Iterators),
            ]),
        }
    }
}

/// What the statement being made can refer to.
#[derive(Clone, Default)]
struct Scope {
    /// How many loops will surround the innermost statements.
    depth: usize,
    /// The position along each enclosing loop, outermost first.
    coordinates: Vec<Expr>,
    /// Scalars that the innermost body has to update.
    carried: Vec<scalars::Carried>,
    /// Scalars that any value may use.
    readable: Vec<Var>,
    /// Arrays that are reached through a running pointer or index.
    runners: Vec<(usize, Var)>,
    /// Assignments that must go ahead of the statement.
    ahead: Vec<Stmt>,
}

struct Builder {
    dice: Dice,
    habits: Habits,
    nest: Nest,
    /// How each array of the nest is subscripted.
    shapes: Vec<arrays::Shape>,
    scope: Scope,
}

impl Builder {
    fn new(mut dice: Dice, language: Language, target: Target, family: Family) -> Builder {
        let mut habits = Habits::new(&mut dice, language, target);
        let exclusive =
            habits.fixed || habits.enums || habits.spelling == Spelling::Iterators || language == Language::Fortran;
        let style = Style {
            exclusive: exclusive || dice.percent(if language == Language::Rust { 60 } else { 26 }),
            check_returns: dice.percent(40),
            stores_are_small: habits.reloads && !habits.data.is_float() && dice.percent(60),
            vectors: dice.percent(60),
            cleanup: dice.percent(25),
            compact: habits.risk > 0 && dice.percent(2),
            fuses: dice.percent(50),
            accessors: dice.percent(if language == Language::C { 15 } else { 5 }),
            // A steered nest gets dangling pointers for the arrays that it does not touch.
            has_first_elements: language == Language::C && family != Family::Steered && dice.percent(25),
            nonnull: language == Language::C && dice.percent(20),
            overflows: false,
            only_compares: false,
            margin: dice.weighted(&[(70, 0), (24, 1), (6, 2)]),
        };
        // Nothing checks what the nest computes from sizes that it has overwritten, so that must not overflow.
        habits.wraps |= style.stores_are_small && !habits.counter.is_signed() && language != Language::Rust;
        let (sizes, vars, arrays, body, results, pushed) = Default::default();
        let nest = Nest { number: 0, language, target, family, style, sizes, vars, arrays, body, results, pushed };
        Builder { dice, habits, nest, shapes: Vec::new(), scope: Scope::default() }
    }

    /// Gives the nest a size for each of `depth` levels of loops.
    fn measure(&mut self, depth: usize) {
        let largest = if self.nest.family.is_regular() { [40, 36, 12] } else { [66, 20, 7] }[depth - 2];
        let constant = if self.habits.fixed { 100 } else { 4 };
        for level in 0..depth {
            let size = 2 * self.nest.style.margin + self.dice.range(largest / 4..=largest);
            self.nest.sizes.push(self.dice.percent(constant).then_some(size));
            self.var(self.habits.counter, Role::Size(level));
        }
    }

    fn free(&mut self) {
        self.scope.depth = self.dice.weighted(&[(72, 2), (25, 3), (3, 4)]);
        self.measure(self.scope.depth);
        self.nest.body = self.block();
    }

    /// Makes all index arithmetic wrap, if that is the habit.
    fn finish(&mut self) {
        let mut wrap = |expr: &mut Expr| match expr {
            Expr::Binary(op @ Op::ExactAdd, ..) => *op = Op::Add,
            Expr::Binary(op @ Op::ExactSub, ..) => *op = Op::Sub,
            Expr::Binary(op @ Op::ExactMul, ..) => *op = Op::Mul,
            _ => {}
        };
        if self.habits.wraps {
            self.nest.body.iter_mut().for_each(|stmt| stmt.each_expr(&mut wrap));
        }
    }

    fn hazard(&mut self, percent: u32) -> bool {
        self.dice.percent(percent * self.habits.risk)
    }

    fn var(&mut self, ty: Ty, role: Role) -> Var {
        let var = Var { id: self.nest.vars.len(), ty };
        self.nest.vars.push((var, role));
        var
    }

    fn knob(&mut self, usual: i64) -> Expr {
        self.var(self.habits.counter, Role::Knob(usual)).into()
    }

    /// The size of a level, as a parameter or a constant.
    fn size(&self, level: usize) -> Expr {
        let ty = self.habits.counter;
        self.nest.sizes[level].map_or(Var { id: level, ty }.into(), |size| Expr::Const(ty, size))
    }

    fn frozen_at_times(&mut self, value: Expr) -> Expr {
        let freeze = self.habits.freezes && !value.ty().is_float() && self.dice.percent(30);
        if freeze { value.through(Unary::Freeze) } else { value }
    }

    fn coordinate(&mut self) -> Expr {
        self.dice.pick_any(&self.scope.coordinates).unwrap_or(Expr::Const(self.habits.counter, 1))
    }

    fn add(&self, left: Expr, right: Expr) -> Expr {
        left.op(if self.habits.wraps { Op::Add } else { Op::ExactAdd }, right)
    }

    fn sub(&self, left: Expr, right: Expr) -> Expr {
        left.op(if self.habits.wraps { Op::Sub } else { Op::ExactSub }, right)
    }

    fn mul(&self, left: Expr, right: Expr) -> Expr {
        left.op(if self.habits.wraps { Op::Mul } else { Op::ExactMul }, right)
    }

    fn shift(&self, index: Expr, by: i64) -> Expr {
        let distance = Expr::Const(index.ty(), by.abs());
        match by {
            0 => index,
            1.. => self.add(index, distance),
            _ => self.sub(index, distance),
        }
    }

    fn scale(&self, index: Expr, by: i64) -> Expr {
        let factor = Expr::Const(index.ty(), by);
        if by == 1 { index } else { self.mul(index, factor) }
    }
}
