//! Makes a random nest.
//!
//! Most choices keep the nest legal to reorder. The near misses go through `Builder::hazard`, whose odds are set once
//! for each nest, so that there are clean nests, nests with one flaw, and nests with many.

mod arrays;
mod loops;
mod obstacles;
mod scalars;
mod statements;
mod totals;
mod values;
mod wiring;

use super::dice::Dice;
use super::model::{Expr, Language, Nest, Op, Role, Spelling, Style, Target, Ty, Unary, Var};

pub fn nest(mut dice: Dice, language: Language, target: Target) -> Nest {
    let mut habits = Habits::new(&mut dice, language, target);
    let style = Style {
        exclusive: dice.percent(if language == Language::Rust { 70 } else { 30 }),
        check_returns: dice.percent(40),
        stores_are_small: habits.reloads && !habits.data.is_float() && dice.percent(60),
        vectors: dice.percent(60),
        cleanup: dice.percent(25),
        compact: habits.risk > 0 && dice.percent(2),
        margin: dice.weighted(&[(70, 0), (24, 1), (6, 2)]),
    };
    // Nothing checks what the nest computes from sizes that it has overwritten, so that must not be able to overflow.
    habits.wraps |= style.stores_are_small && !habits.counter.is_signed() && language != Language::Rust;
    let depth = dice.weighted(&[(72, 2), (25, 3), (3, 4)]);
    let largest = [66, 20, 7][depth - 2];
    let constant = dice.weighted(&[(93, 4), (7, 100)]);
    let sizes = (0..depth)
        .map(|_| dice.percent(constant).then(|| 2 * style.margin + dice.range(largest / 4..=largest)))
        .collect();
    let (vars, arrays, body, results) = Default::default();
    let nest = Nest { language, target, style, sizes, vars, arrays, body, results };
    let mut builder = Builder { dice, habits, nest, shapes: Vec::new(), scope: Scope { depth, ..Scope::default() } };
    for level in 0..depth {
        builder.var(habits.counter, Role::Size(level));
    }
    builder.nest.body = builder.block();
    builder.nest
}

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
    spelling: Spelling,
}

impl Habits {
    fn new(dice: &mut Dice, language: Language, target: Target) -> Habits {
        use Ty::{Float, Signed, Unsigned};
        let rust = language == Language::Rust;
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
        let wide = if counter.is_signed() { offset } else { size };
        let subscript =
            dice.weighted(&[(if counter.bits() < 32 { 0 } else { 60 }, counter), (40, wide), (3 * risk, narrow)]);
        let integer =
            dice.pick(&[Unsigned(8), Signed(16), Signed(32), Unsigned(32), Unsigned(32), Signed(64), size, size]);
        Habits {
            risk,
            data: dice.weighted(&[(25, Float(64)), (15, Float(32)), (60, integer)]),
            counter,
            subscript,
            wraps: subscript.bits() < 32 || dice.percent(if counter.is_signed() || rust { 12 } else { 65 }),
            checked: dice.percent(if rust { 85 } else { 30 }),
            imperfect: dice.percent(55),
            slanted: dice.percent(22),
            reloads: dice.percent(14),
            tables: dice.percent(if rust { 28 } else { 14 }),
            freezes: language == Language::Ir && dice.percent(10),
            pragmas: !rust && dice.percent(12),
            spelling: dice.weighted(&[
                (55, Spelling::For),
                (if rust { 8 } else { 40 }, Spelling::While),
                (15, Spelling::Closure),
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
