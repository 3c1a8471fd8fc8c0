//! Single loops and nests over pixels and samples: wide sums, channels, curves and pushes.
//!
//! Throughout, `j` is the column and `i` is the row.

use super::{Builder, Kind, products::Dimension, set};
use crate::nests::model::{Access, Cmp, Expr, Language, Op, Role, Stmt, Ty};

const BYTE: Ty = Ty::Unsigned(8);
const INT: Ty = Ty::Signed(32);

impl Builder {
    pub(super) fn samples(&mut self) -> Vec<Stmt> {
        (self.habits.fixed, self.habits.data) = (false, Ty::Float(self.dice.pick(&[32, 32, 64])));
        let has_vectors = matches!(self.nest.language, Language::Rust | Language::Cpp);
        let kinds: [(u32, Kind<Vec<Stmt>>); 4] = [
            (35, Self::wide_integers),
            (30, Self::pixel_words),
            (25, Self::curve),
            (if has_vectors { 35 } else { 0 }, Self::pushed_samples),
        ];
        self.dice.weighted(&kinds)(self)
    }

    /// An element of a new array of this type.
    pub(super) fn typed(&mut self, ty: Ty, written: bool, dimensions: &[Dimension]) -> Access {
        let access = self.tensor(written, dimensions, 0);
        self.nest.arrays[access.array].ty = ty;
        Access { ty, ..access }
    }

    /// The column alone in so many percent of the nests, and otherwise the row and the column.
    pub(super) fn plane(&mut self, single: u32) -> Vec<Dimension> {
        let [i, j] = self.grid();
        if self.dice.percent(single) { vec![(j, 0)] } else { vec![(i, 1), (j, 0)] }
    }

    /// Loops over a plane. So many percent of the nests walk down its columns.
    pub(super) fn sweep(&mut self, plane: &[Dimension], by_columns: u32, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut order = plane.to_vec();
        if !self.dice.percent(by_columns) {
            order.reverse();
        }
        order.into_iter().fold(body, |body, (counter, level)| vec![self.over(counter, level, body)])
    }

    /// A parameter that is mostly small, or at times a constant.
    fn magnitude(&mut self, ty: Ty) -> Expr {
        match self.dice.percent(80) {
            true => Expr::from(self.var(Ty::Signed(64), Role::Magnitude)).cast(ty),
            false => Expr::Const(ty, self.dice.pick(&[1, 3, 1000, 8_421_504, 8_421_505, (1 << 31) - 40, 1 << 32])),
        }
    }

    /// A sum, a counter or a product of 64 bits is converted to a float or divided. It may not fit 32 bits.
    fn wide_integers(&mut self) -> Vec<Stmt> {
        let is_signed = self.nest.language == Language::Fortran || self.dice.percent(60);
        let (wide, plane) = (if is_signed { Ty::Signed(64) } else { Ty::Unsigned(64) }, self.plane(40));
        let narrow = self.dice.weighted(&[(6, BYTE), (1, Ty::Signed(8)), (2, Ty::Signed(16)), (1, INT)]);
        let (sample, sum) = (self.typed(narrow, false, &plane).load(), self.var(wide, Role::Scalar));
        let mut term = match self.dice.below(8) {
            0 | 1 => Expr::from(self.dice.pick(&plane).0).cast(wide),
            2 => sample.clone().compare_const(Cmp::Gt, 1).cast(wide),
            3 => sample.clone().cast(wide).op_const(Op::Sub, 100),
            _ => sample.clone().cast(wide),
        };
        if self.dice.percent(60) {
            term = term.op(Op::Mul, self.magnitude(wide));
        }
        let start = if self.dice.percent(70) { self.magnitude(wide) } else { Expr::Const(wide, 0) };
        let is_running = plane.len() == 2 && self.dice.percent(70);
        let op = self.dice.weighted(&[(12, Op::Add), (2, Op::Sub), (1, Op::Xor), (1, Op::Max)]);
        let mut body = vec![Stmt::Assign(sum, if is_running { sum.into() } else { start.clone() }.op(op, term))];
        if is_running && self.dice.percent(20) {
            body = vec![Stmt::when(sample.clone().compare_const(Cmp::Ne, 2), body)];
        }
        let value = if self.dice.percent(60) {
            Expr::from(sum).cast(self.habits.data).op(Op::Add, sample.cast(self.habits.data))
        } else {
            let (op, divisor) = (self.dice.pick(&[Op::Div, Op::Div, Op::Rem]), self.magnitude(wide));
            let is_negative = is_signed && self.dice.percent(20);
            let divisor = if is_negative { divisor.op_const(Op::Min, -2) } else { divisor.op_const(Op::Max, 1) };
            Expr::from(sum).op(op, divisor).cast(self.dice.pick(&[wide, INT, Ty::Signed(16)]))
        };
        body.push(set(&self.typed(value.ty(), true, &plane), value));
        self.nest.results.extend(self.dice.percent(15).then_some(sum));
        if !is_running {
            return self.sweep(&plane, 50, body);
        }
        // In a near miss the sum goes on from column to column.
        let (first, mut column) = (Stmt::Assign(sum, start), vec![self.over(plane[0].0, 1, body)]);
        column.splice(0..0, self.dice.percent(90).then(|| first.clone()));
        column.extend(self.dice.percent(20).then(|| set(&self.typed(wide, true, &plane[1..]), sum)));
        vec![first, self.over(plane[1].0, 0, column)]
    }

    /// Two to four channels, which mostly fill a word, are mixed as floats. In a near miss one is left out, is stored
    /// only at times, or comes from the next pixel, or the pixels overlap or have gaps.
    fn pixel_words(&mut self) -> Vec<Stmt> {
        let (real, plane) = (self.habits.data, self.plane(65));
        let part = self.dice.pick(&[BYTE, BYTE, BYTE, Ty::Signed(16), Ty::Unsigned(16)]);
        (self.habits.data, self.habits.subscript) = (part, self.habits.counter);
        let count = if self.dice.percent(75) { 4 / part.bytes() } else { self.dice.range(2..=4) };
        let is_in_place = self.dice.percent(45);
        let source = self.flat(is_in_place);
        let target = if is_in_place { source } else { self.flat(true) };
        let pixel = match plane[..] {
            [(i, _), (j, _)] if self.dice.percent(50) => i * self.size(0) + j,
            [(i, _), (j, _)] => i * self.var(i.ty, Role::Pitch(0)) + j,
            _ => plane[0].0.into(),
        };
        let stride = count + self.dice.weighted(&[(18, 0), (1, -1), (1, 1)]);
        // In Fortran the channel becomes a subscript of its own, and a constant one must be within its bounds.
        let place = |channel: i64| (pixel.clone() + channel / stride) * stride + channel % stride;
        let share = self.knob(3).op_const(Op::And, 3).cast(real);
        let (mut channels, mut loads, mut stores) = (Vec::from_iter(0..count), Vec::new(), Vec::new());
        if self.dice.percent(40) {
            self.dice.shuffle(&mut channels);
        }
        let (mut values, are_held) = (Vec::new(), self.dice.percent(70));
        for &channel in &channels[usize::from(self.dice.percent(15))..] {
            let from = place(channel + if self.dice.percent(4) { count } else { 0 });
            let (value, held) = (self.in_work(source, from).load().cast(real), self.var(real, Role::Scalar));
            loads.extend(are_held.then(|| Stmt::Assign(held, value.clone())));
            values.push(if are_held { held.into() } else { value });
        }
        channels.rotate_left(self.dice.below(2));
        for (at, &channel) in channels[usize::from(self.dice.percent(15))..].iter().enumerate() {
            let (own, other) = (values[at % values.len()].clone(), self.dice.pick(&values));
            let mixed = own.op(Op::Mul, share.clone()).op(Op::Add, other.clone()).op_const(Op::Div, 13);
            let value = match self.nest.language != Language::Fortran && self.dice.percent(40) {
                true => mixed.op_const(Op::Max, 0).op_const(Op::Min, 4 * part.highest() as i64).cast(part),
                false => mixed.cast(INT).cast(part),
            };
            let store = set(&self.in_work(target, place(channel)), value);
            let is_rare = self.dice.percent(4);
            stores.push(if is_rare { Stmt::when(other.compare_const(Cmp::Gt, 6), vec![store]) } else { store });
        }
        self.sweep(&plane, 30, [loads, stores].concat())
    }

    /// The argument of a call follows from a byte, or from the difference of two. In a near miss it has a second
    /// source, or too many values.
    fn curve(&mut self) -> Vec<Stmt> {
        let (real, plane, mut body) = (self.habits.data, self.plane(60), Vec::new());
        let ty = self.dice.weighted(&[(15, BYTE), (4, Ty::Signed(8)), (1, Ty::Signed(16))]);
        let is_in_place = self.dice.percent(15);
        let from = self.typed(ty, is_in_place, &plane);
        let (byte, other) = (from.clone().load().cast(INT), self.typed(BYTE, false, &plane).load().cast(INT));
        let mut result = None;
        for _ in 0..self.dice.pick(&[1, 1, 1, 2]) {
            let key = match self.dice.below(12) {
                0..3 => byte.clone().op(Op::Sub, other.clone()),
                3 => byte.clone().op(Op::Add, other.clone()),
                4 => byte.clone().op_const(Op::Mul, 2).op(Op::Sub, other.clone()),
                5 => byte.clone().op_const(Op::And, 15),
                _ => byte.clone().op_const(Op::Sub, self.dice.pick(&[0, 1, 3])),
            };
            let scale = match self.dice.below(10) {
                0 => Expr::from(plane[0].0).op_const(Op::And, 7).cast(real),
                1..5 => self.knob(3).op_const(Op::And, 7).cast(real),
                _ => Expr::Const(real, 3),
            };
            let argument = key.cast(real).op(Op::Mul, scale).op_const(Op::Div, self.dice.pick(&[64, 1020]));
            let call = self.maths(argument);
            result = Some(result.map_or(call.clone(), |earlier: Expr| earlier.op(Op::Add, call)));
        }
        let (result, sum) = (result.expect("there is a call"), self.scalar());
        let used = if is_in_place {
            set(&from, result.op_const(Op::Mul, 400).cast(INT))
        } else if self.dice.percent(30) {
            self.nest.results.push(sum);
            Stmt::Assign(sum, Expr::from(sum).op(Op::Add, result))
        } else {
            set(&self.typed(real, true, &plane), result)
        };
        self.append(&mut body, used);
        if self.dice.percent(15) {
            body = vec![Stmt::when(other.compare_const(Cmp::Gt, 1), body)];
        }
        self.sweep(&plane, 15, body)
    }

    /// The innermost loop pushes onto a vector, which may have to grow. In a near miss it does so only at times.
    fn pushed_samples(&mut self) -> Vec<Stmt> {
        self.habits.data = self.dice.pick(&[self.habits.data, self.habits.data, INT, BYTE]);
        let (ty, plane) = (self.habits.data, self.plane(55));
        let [n, m] = [0, 1].map(|level| self.size(level).op_const(Op::And, 2047));
        let capacity = self.dice.pick(&[self.index(0), self.index(33), n.clone(), n.clone() * m]);
        self.nest.pushed = Some((ty, capacity.op_const(Op::And, 8191)));
        let [left, right] = [(); 2].map(|()| self.typed(ty, false, &plane).load());
        let (value, column) = (self.mix(left.clone(), right), plane[plane.len() - 1].0);
        let mut body = match self.dice.below(10) {
            0 => vec![Stmt::when(left.compare_const(Cmp::Gt, 0), vec![Stmt::Push(value)])],
            1 => vec![Stmt::Push(value), Stmt::Push(left)],
            2 => vec![set(&self.typed(ty, true, &plane), left), Stmt::Push(value)],
            3..6 => {
                vec![Stmt::Push(value.op(Op::Mul, self.quotient(Expr::Const(ty, 100), Expr::from(column).cast(ty))))]
            }
            _ => vec![Stmt::Push(value)],
        };
        body = self.sweep(&plane, 30, body);
        body.splice(0..0, self.dice.percent(25).then_some(Stmt::Push(Expr::Const(ty, 5))));
        body
    }
}
