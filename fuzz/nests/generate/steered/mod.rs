//! Nests that load their bounds, flags, indices and rows, leave early, and overwrite what they load.
//!
//! They test what the guard may load. All their arrays hold integers of the counters' type, so that any may lie on any
//! other. A `scope` holds the counters of the enclosing loops, outermost first.

mod hazards;
mod parts;

use super::Builder;
use crate::nests::model::{Cmp, Control, Expr, Loop, Op, Order, Role, Spelling, Stmt, Style, Ty, Var, Wiring};
use hazards::Hazard;
use parts::Object;

pub fn write(builder: &mut Builder) {
    let bits = builder.dice.pick(&[32, builder.nest.target.pointer_bits()]);
    let ty = builder.dice.pick(&[Ty::Signed(bits), Ty::Signed(bits), Ty::Unsigned(bits)]);
    builder.habits.wraps = builder.dice.percent(if ty.is_signed() { 50 } else { 90 });
    builder.nest.style = Style::default();
    let mut parameter = |control| builder.var(ty, Role::Control(control));
    let [n, m, l] = [Control::Size; 3].map(&mut parameter);
    let [width, limit, value, bias] = [Control::Pitch, Control::Limit, Control::Small, Control::Bias].map(parameter);
    let [position, current] = [(); 2].map(|()| builder.var(ty, Role::Index));
    let dice = &mut builder.dice;
    let (depth, hazardous) = (dice.pick(&[2, 2, 2, 3]), dice.percent(40));
    // Much else around a hazard would make the plugin refuse the nest.
    let clutter = |percent: u32| if hazardous { percent * 2 / 5 } else { percent };
    let odds = Odds {
        loaded: clutter(dice.pick(&[25, 40, 60])),
        triangular: clutter(dice.pick(&[0, 0, 30, 70])),
        obstacles: clutter(dice.pick(&[25, 35, 45])),
        walks: dice.percent(clutter(30)),
        reloads: dice.percent(clutter(30)),
        wrapped_stores: dice.percent(clutter(20)),
    };
    let table_level = dice.pick(&[0, 1, 1, depth - 1]);
    let names = Names { n, m, l, width, limit, value, bias, position, current };
    let objects = Vec::new();
    Writer { builder, ty, names, odds, depth, table_level, hazardous, hazard: Hazard::default(), objects, exits: 0 }
        .kernel();
}

/// The parameters, and the two variables that exits look at.
#[derive(Clone, Copy)]
struct Names {
    n: Var,
    m: Var,
    l: Var,
    width: Var,
    limit: Var,
    value: Var,
    bias: Var,
    position: Var,
    current: Var,
}

/// What one nest is given to. Numbers are percentages.
#[derive(Clone, Copy)]
struct Odds {
    loaded: u32,
    triangular: u32,
    obstacles: u32,
    /// `position` moves.
    walks: bool,
    /// `current` is loaded again.
    reloads: bool,
    wrapped_stores: bool,
}

struct Writer<'a> {
    builder: &'a mut Builder,
    ty: Ty,
    names: Names,
    odds: Odds,
    depth: usize,
    /// Tables that share a counter meet in the same iterations, where the order of their loads matters.
    table_level: usize,
    hazardous: bool,
    /// What goes around the innermost loop that is being written.
    hazard: Hazard,
    /// What each array of the nest is.
    objects: Vec<Object>,
    exits: i64,
}

impl Writer<'_> {
    fn chance(&mut self, percent: u32) -> bool {
        self.builder.dice.percent(percent)
    }

    fn below(&mut self, count: usize) -> usize {
        self.builder.dice.below(count)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.builder.dice.pick(choices)
    }

    fn number(&self, number: i64) -> Expr {
        Expr::Const(self.ty, number)
    }

    fn kernel(&mut self) {
        let Names { limit, value, position, current, .. } = self.names;
        let sum = self.builder.var(self.ty, Role::Scalar);
        let first = if self.odds.reloads && self.chance(50) { self.only(Object::Limit(0)) } else { limit.into() };
        let mut body = vec![Stmt::Assign(position, value.into()), Stmt::Assign(current, first)];
        // A load before the nest shows that an address is readable, but not that it keeps its value.
        body.extend(match self.below(12) {
            0 => vec![Stmt::when(self.only(Object::Size(0)).compare_const(Cmp::Lt, 1), vec![Stmt::Return])],
            1 => vec![Stmt::Assign(sum, self.only(Object::Shift)), self.put(Object::Out(0), self.number(0), value)],
            2 => vec![Stmt::Assign(sum, self.only(Object::Limit(0)))],
            3 => vec![Stmt::Assign(sum, self.only(Object::Limits))],
            _ => Vec::new(),
        });
        let counter = self.builder.var(self.ty, Role::Index);
        body.push(self.repeat(&[counter], sum));
        self.builder.nest.body = body;
        self.builder.nest.results.push(sum);
        self.builder.finish();
    }

    /// The loop of the last counter in `scope`.
    fn repeat(&mut self, scope: &[Var], total: Var) -> Stmt {
        let (&counter, outside) = scope.split_last().expect("a loop has a counter");
        let (start, end) = self.bounds(outside);
        let mut made = Loop::counted(counter, start, end, self.body(scope, total));
        made.wraps = self.builder.habits.wraps;
        made.spelling = self.pick(&[Spelling::For, Spelling::For, Spelling::While]);
        if let Some(range) = self.hazard.range.clone().filter(|_| scope.len() == self.depth) {
            (made.start, made.end, made.order) = range;
            return made.into();
        }
        match self.below(100) {
            0..57 => {}
            57..60 => made.step = self.number(2),
            60..68 => made.order = Order::Down,
            68..72 => made.order = Order::Until,
            _ => {
                let next = if self.chance(50) { counter + 1 } else { counter.into() };
                let end = std::mem::replace(&mut made.end, self.number(0));
                let place = if self.chance(60) { 1 + self.below(made.body.len()) } else { made.body.len() };
                made.body.insert(place, Stmt::when(next.compare(Cmp::Ge, end), vec![Stmt::Break]));
                made.wiring = Wiring::Endless;
            }
        }
        made.into()
    }

    fn bounds(&mut self, outside: &[Var]) -> (Expr, Expr) {
        let Names { l, value, .. } = self.names;
        let start = match self.below(9) {
            0 => self.number(1),
            1 => value.into(),
            2 if self.chance(self.odds.loaded) => self.only(Object::Shift),
            _ => self.number(0),
        };
        let end = self.size();
        if outside.is_empty() || !self.chance(self.odds.triangular) {
            return (start, end);
        }
        let v = self.pick(outside);
        match self.below(11) {
            0 => (v.into(), v + 2),
            1..5 => (self.pick(&[v.into(), v + 1, v * 2, l - v]), end),
            _ => {
                let (half, clamped) = (Expr::from(v).op_const(Op::Div, 2), Expr::from(v).op(Op::Min, l));
                (start, self.pick(&[v.into(), v + 1, end - v, v * 2, half, clamped]))
            }
        }
    }

    fn body(&mut self, scope: &[Var], total: Var) -> Vec<Stmt> {
        let mut body = self.exits_and_stores(scope, self.odds.obstacles);
        if scope.len() < self.depth {
            body.extend(self.inner_loops(scope, total));
        } else {
            let work = self.work(scope, total);
            let work = self.perhaps_conditional(work, scope, 20);
            body.extend([&self.hazard.before_work[..], &[work], &self.hazard.after_work].concat());
        }
        body.extend(self.exits_and_stores(scope, self.odds.obstacles * 7 / 10));
        for update in self.updates(scope) {
            body.insert(self.below(body.len() + 1), update);
        }
        if self.odds.wrapped_stores && self.chance(50) {
            let index = self.wrapping_index(scope[scope.len() - 1]);
            body.insert(0, self.put(Object::Out(0), index, self.number(7)));
        }
        body
    }

    fn inner_loops(&mut self, scope: &[Var], total: Var) -> Vec<Stmt> {
        let (outer, inner) = (scope[scope.len() - 1], self.builder.var(self.ty, Role::Index));
        let inside = [scope, &[inner]].concat();
        let hazard = if self.hazardous && inside.len() == self.depth {
            self.draw_hazard(outer, inner)
        } else {
            Hazard::default()
        };
        self.hazard = hazard.clone();
        let subtotal = self.chance(15).then(|| self.builder.var(self.ty, Role::Scalar));
        let first = self.repeat(&inside, subtotal.unwrap_or(total));
        let mut block = hazard.before_loop;
        block.extend(subtotal.map(|subtotal| Stmt::Assign(subtotal, self.number(0))));
        block.push(self.perhaps_conditional(first, scope, 12));
        if self.chance(12) {
            block.push(self.repeat(&inside, total));
        }
        block.extend(subtotal.map(|subtotal| self.put(Object::Results, outer, subtotal)));
        block.extend(hazard.after_loop);
        block
    }

    fn perhaps_conditional(&mut self, stmt: Stmt, scope: &[Var], percent: u32) -> Stmt {
        if self.chance(percent) { Stmt::when(self.condition(scope), vec![stmt]) } else { stmt }
    }

    fn exits_and_stores(&mut self, scope: &[Var], percent: u32) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        while self.chance(percent) {
            let stmt = if self.chance(65) {
                let condition = self.exit_condition(scope);
                self.exit(condition)
            } else {
                self.store(scope)
            };
            stmts.push(self.perhaps_conditional(stmt, scope, 25));
        }
        stmts
    }

    fn exit(&mut self, condition: Expr) -> Stmt {
        self.exits += 1;
        Stmt::when(condition, vec![Stmt::Stop(self.exits)])
    }

    /// Changes to the two variables that exits look at.
    fn updates(&mut self, scope: &[Var]) -> Vec<Stmt> {
        let Names { width, limit, position, current, .. } = self.names;
        let (v, mut stmts) = (scope[scope.len() - 1], Vec::new());
        if self.odds.walks && self.chance(50) {
            let next = match self.below(5) {
                0 => position + self.only(Object::Shift),
                1 => position + self.only(Object::Pitch),
                2 => position + width,
                3 => self.only(Object::Shift),
                _ => self.get(Object::Indices, v + 1),
            };
            stmts.push(Stmt::Assign(position, next));
        }
        if self.odds.reloads && self.chance(60) {
            let which = self.pick(&[0, 0, 1]);
            let next = if self.chance(75) { self.only(Object::Limit(which)) } else { limit.into() };
            let reload = Stmt::Assign(current, next);
            stmts.push(match self.below(3) {
                0 => reload,
                1 => Stmt::when(self.get(Object::Source, v).compare_const(Cmp::Gt, 2), vec![reload]),
                _ => Stmt::when(self.condition(scope), vec![reload]),
            });
        }
        stmts
    }
}
