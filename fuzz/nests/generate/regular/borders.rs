//! Filters, stencils and scatters whose neighbours are mirrored, wrap round or are clamped at the border of an array.

use super::{Builder, products::Dimension, set};
use crate::nests::model::{Access, Cmp, Expr, Op, Role, Stmt, Ty};

/// How an index beyond an end of its row is brought back.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// For each end, 1 if the outermost element is repeated, and 0 if it is the axis.
    Mirror([i64; 2]),
    Wrap,
    Clamp,
}

/// How a rule is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `at < 0 ? -at : at >= n ? 2 * n - 2 - at : at`
    Nested,
    /// `if (at < 0) at = -at; if (at >= n) at = 2 * n - 2 - at;`
    Successive,
    /// `x == 0 ? n - 1 : x - 1`, which is a near miss for a neighbour that is further away.
    Equality,
    /// With `%`, `min` and `max`.
    Arithmetic,
}

/// The treatment of both ends of one dimension.
#[derive(Clone)]
struct Border {
    rule: Rule,
    form: Form,
    /// In the type in which indices are computed.
    length: Expr,
}

/// The distance to a neighbour is the first less the second, so that an unsigned type can hold both.
type Offset = [Expr; 2];

impl Builder {
    pub(super) fn borders(&mut self) -> Vec<Stmt> {
        let plane = self.plane(15);
        // The plugin takes a short constant period for that of a pattern.
        if self.nest.sizes[0].is_some() && self.dice.percent(60) {
            self.nest.sizes[0] = Some(self.dice.range(63..=72));
        }
        let is_in_place = self.dice.percent(15);
        let source = self.tensor(is_in_place, &plane, 0);
        let target = if is_in_place { source.clone() } else { self.tensor(true, &plane, 0) };
        // A scatter stores to the neighbours, and a gather loads from them.
        let scatters = self.dice.percent(25);
        let (centre, array) = if scatters { (source, target.array) } else { (target, source.array) };
        let sum = self.scalar();
        let step = |builder: &mut Builder, neighbour: Access, weight: Expr| match scatters {
            true => {
                let share = builder.data(&centre).op(Op::Mul, weight);
                let adds = builder.dice.percent(80);
                set(&neighbour, if adds { builder.data(&neighbour).op(Op::Add, share) } else { share })
            }
            false => Stmt::Assign(sum, Expr::from(sum).op(Op::Add, builder.data(&neighbour).op(Op::Mul, weight))),
        };
        let is_filter = self.dice.percent(55);
        let mut body = if is_filter { self.tap_loops(array, &plane, step) } else { self.points(array, &plane, step) };
        if !scatters {
            body.insert(0, Stmt::Assign(sum, Expr::Const(sum.ty, 0)));
            body.push(set(&centre, sum));
        }
        self.sweep(&plane, if is_filter { 35 } else { 60 }, body)
    }

    /// Loops over the taps of a filter along rows, down columns or both. In a near miss they outreach a short row.
    fn tap_loops(
        &mut self,
        array: usize,
        plane: &[Dimension],
        step: impl Fn(&mut Builder, Access, Expr) -> Stmt,
    ) -> Vec<Stmt> {
        let axes =
            if self.dice.percent(25) { Vec::from_iter(0..plane.len()) } else { vec![self.dice.below(plane.len())] };
        let reach = if axes.len() > 1 { self.dice.range(1..=2) } else { self.dice.pick(&[1, 1, 2, 2, 3, 4, 9]) };
        let radius = if self.dice.percent(70) { self.knob(reach) } else { self.index(reach) };
        let mut subscripts = Vec::from_iter(plane.iter().map(|&(counter, _)| Expr::from(counter)));
        let (mut weight, mut loops) = (None, Vec::new());
        for axis in axes {
            let ([tap], zero) = (self.counters(), self.index(0));
            let (start, end, offset) = match self.dice.below(10) {
                0 => (zero.clone(), radius.clone() + 1, [tap.into(), zero]),
                1 => (zero.clone(), radius.clone() + 1, [zero, tap.into()]),
                2 => (zero, radius.clone() * 2 + 1, [radius.clone(), tap.into()]),
                3..7 if tap.ty.is_signed() => (zero.clone() - radius.clone(), radius.clone() + 1, [tap.into(), zero]),
                _ => (zero, radius.clone() * 2 + 1, [tap.into(), radius.clone()]),
            };
            let border = self.border(plane[axis].1, reach == 1);
            subscripts[axis] = self.neighbour(&border, plane[axis], offset);
            if self.dice.percent(70) {
                let weights = self.new_array(false, vec![0]);
                let own = self.element(weights, vec![less(tap.into(), start.clone())]);
                weight = weight.into_iter().chain([self.data(&own)]).reduce(|all, one| all.op(Op::Mul, one));
            }
            loops.push((tap, start, end, std::mem::take(&mut self.scope.ahead)));
        }
        let (neighbour, weight) = (self.element(array, subscripts), weight.unwrap_or_else(|| self.coefficient()));
        let innermost = vec![step(self, neighbour, weight)];
        loops.into_iter().rfold(innermost, |body, (tap, start, end, indices)| {
            vec![self.between(tap, start, end, [indices, body].concat())]
        })
    }

    /// The points of a stencil, written out. In a near miss data decides whether one of them lies at the end.
    fn points(
        &mut self,
        array: usize,
        plane: &[Dimension],
        step: impl Fn(&mut Builder, Access, Expr) -> Stmt,
    ) -> Vec<Stmt> {
        let (reach, mut body) = (self.dice.pick(&[1, 1, 1, 2, 3]), Vec::new());
        let borders = Vec::from_iter(plane.iter().map(|&(_, level)| self.border(level, reach == 1)));
        for _ in 0..self.dice.range(1..=5) {
            let (along, is_diagonal) = (self.dice.below(plane.len()), self.dice.percent(25));
            let mut subscripts = Vec::from_iter(plane.iter().map(|&(counter, _)| Expr::from(counter)));
            for axis in (0..plane.len()).filter(|&axis| axis == along || is_diagonal) {
                let by = self.dice.range(1..=reach) * self.dice.pick(&[1, -1]);
                let offset = [by, -by].map(|part| self.index(part.max(0)));
                subscripts[axis] = self.neighbour(&borders[axis], plane[axis], offset);
            }
            if self.dice.percent(3) {
                // The walk tries both values of a remainder of data.
                let flag = self.typed(Ty::Unsigned(8), false, plane).load().cast(Ty::Signed(32)).op_const(Op::Rem, 2);
                let last = less(borders[along].length.clone(), self.index(1));
                subscripts[along] = flag.compare_const(Cmp::Ne, 0).select(last, subscripts[along].clone());
            }
            let (neighbour, weight) = (self.element(array, subscripts), self.coefficient());
            let stmt = step(self, neighbour, weight);
            self.append(&mut body, stmt);
        }
        body
    }

    /// In a near miss the length is not that of the row. `is_adjacent` says that no neighbour is over one step away.
    fn border(&mut self, level: usize, is_adjacent: bool) -> Border {
        let mirror = Rule::Mirror(self.dice.pick(&[[0, 0], [0, 0], [1, 1], [1, 1], [0, 1], [1, 0]]));
        let rule = self.dice.weighted(&[(40, mirror), (45, Rule::Wrap), (15, Rule::Clamp)]);
        let form = self.dice.weighted(&[
            (25, Form::Nested),
            (25, Form::Successive),
            (if is_adjacent { 30 } else { 2 }, Form::Equality),
            (if rule == Rule::Wrap { 50 } else { 15 }, Form::Arithmetic),
        ]);
        let length = match self.dice.below(50) {
            0 => self.size(level) - 1,
            1 => self.size(level) + 1,
            2 => self.size(1 - level),
            3 => self.knob(5),
            _ => self.extent(level),
        };
        let ty = if self.dice.percent(50) { Ty::Signed(length.ty().bits()) } else { length.ty() };
        Border { rule, form, length: length.cast(ty) }
    }

    /// The index of a neighbour. In a near miss a test or a result is off by one, which may leave the array.
    fn neighbour(&mut self, border: &Border, (counter, _): Dimension, offset: Offset) -> Expr {
        let (n, ty) = (border.length.clone(), border.length.ty());
        let (x, [forwards, back]) = (Expr::from(counter).cast(ty), offset.map(|part| part.cast(ty)));
        let (zero, one) = (Expr::Const(ty, 0), Expr::Const(ty, 1));
        let (far, last) = (plus(x.clone(), forwards.clone()), less(n.clone(), one.clone()));
        let at = less(far.clone(), back.clone());
        let [early, late, low, high] = [(); 4].map(|()| self.dice.weighted(&[(98, 0), (1, 1), (1, -1)]));
        let before = match border.rule {
            Rule::Mirror([repeats, _]) => less(less(back.clone(), far.clone()), Expr::Const(ty, repeats)),
            Rule::Wrap => less(far.clone() + n.clone(), back.clone()),
            Rule::Clamp => zero.clone(),
        };
        let (before, start) = (self.shift(before, low), self.shift(zero.clone(), early));
        let after = |builder: &Builder, at: Expr| {
            let index = match border.rule {
                Rule::Mirror([_, repeats]) => less(less(n.clone() * 2, Expr::Const(ty, 2 - repeats)), at),
                Rule::Wrap => less(at, n.clone()),
                Rule::Clamp => last.clone(),
            };
            builder.shift(index, high)
        };
        let end = self.shift(n.clone(), late);
        // An end that no neighbour can pass is mostly not tested.
        let may_precede = back != zero || !matches!(forwards, Expr::Const(..)) && counter.ty.is_signed();
        let (has_start, has_end) = (may_precede || self.dice.percent(15), forwards != zero || self.dice.percent(15));
        let is_before = match border.form {
            Form::Equality if forwards == zero && back == one => x.clone().compare(Cmp::Eq, start),
            Form::Equality => (far.clone() + 1).compare(Cmp::Eq, plus(back.clone(), start)),
            _ if ty.is_signed() => at.clone().compare(Cmp::Lt, start),
            _ => far.clone().compare(Cmp::Lt, plus(back.clone(), start)),
        };
        match border.form {
            Form::Arithmetic if border.rule == Rule::Wrap => match self.dice.below(10) {
                0 | 1 if ty.is_signed() => (at.op(Op::Rem, n.clone()) + n.clone()).op(Op::Rem, end),
                2 => at.op(Op::Rem, end),
                _ => if has_start { before } else { at }.op(Op::Rem, end),
            },
            Form::Arithmetic => {
                let mut index = match (has_start, ty.is_signed(), border.rule) {
                    (false, ..) => at,
                    (_, true, _) => at.op(Op::Max, before),
                    (.., Rule::Clamp) => less(far.op(Op::Max, back.clone()), back),
                    _ => at.op(Op::Min, before),
                };
                if has_end {
                    index = index.clone().op(Op::Min, after(self, index));
                }
                index
            }
            Form::Successive => {
                let index = self.var(ty, Role::Index);
                let turned = Stmt::Assign(index, after(self, index.into()));
                let ahead = &mut self.scope.ahead;
                ahead.push(Stmt::Assign(index, at));
                ahead.extend(has_start.then(|| Stmt::when(is_before, vec![Stmt::Assign(index, before)])));
                ahead.extend(has_end.then(|| Stmt::when(Expr::from(index).compare(Cmp::Ge, end), vec![turned])));
                index.into()
            }
            Form::Nested | Form::Equality => {
                let is_after = match border.form {
                    Form::Nested => at.clone().compare(Cmp::Ge, end),
                    _ if forwards == one && back == zero && self.dice.percent(60) => x.compare(Cmp::Eq, less(end, one)),
                    _ => at.clone().compare(Cmp::Eq, end),
                };
                let rest = if has_end { is_after.select(after(self, at.clone()), at) } else { at };
                if has_start { is_before.select(before, rest) } else { rest }
            }
        }
    }
}

fn plus(left: Expr, right: Expr) -> Expr {
    if matches!(right, Expr::Const(_, 0)) { left } else { left + right }
}

/// An unsigned difference wraps, since both sides of a choice must be defined.
fn less(left: Expr, right: Expr) -> Expr {
    let op = if left.ty().is_signed() { Op::ExactSub } else { Op::Sub };
    if matches!(right, Expr::Const(_, 0)) { left } else { left.op(op, right) }
}
