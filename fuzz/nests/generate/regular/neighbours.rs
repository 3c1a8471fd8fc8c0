//! Loops that are in order but hard to vectorize: windows cut at the borders, the channels of a pixel, and all pairs.

use super::{Builder, set};
use crate::nests::model::{Access, Cmp, Expr, Language, Loop, Op, Order, Role, Stmt, Ty};

impl Builder {
    /// Each element gets the sum of those within a radius. In a near miss that happens in place, or the window moves
    /// twice as fast at one end.
    pub(super) fn sliding_window(&mut self) -> Vec<Stmt> {
        let ([line, x], [at], sum) = (self.grid(), self.counters(), self.scalar());
        let reach = self.dice.range(0..=5);
        let radius = if self.dice.percent(70) { self.knob(reach) } else { self.index(reach) };
        let start = match x.ty.is_signed() && self.dice.percent(70) {
            true => (x - radius.clone()).op_const(Op::Max, 0),
            false => Expr::from(x).op(Op::Max, radius.clone()) - radius.clone(),
        };
        let far = if self.hazard(20) { x * 2 } else { x.into() };
        let (end, order) = match self.dice.below(5) {
            0 => (far + 1, Order::Below),
            1 | 2 => ((far + radius.clone()).op(Op::Min, self.size(0) - 1), Order::Through),
            _ => (
                (far + radius.clone() + 1).op(Op::Min, self.size(0)),
                self.dice.pick(&[Order::Below, Order::Below, Order::Down]),
            ),
        };
        let (is_in_place, is_turned) = (self.dice.percent(12), self.dice.percent(25));
        let levels = if is_turned { vec![0, 1] } else { vec![1, 0] };
        let place = |x| if is_turned { [x, line] } else { [line, x] };
        let signal = self.new_array(is_in_place, levels.clone());
        let out = if is_in_place { signal } else { self.new_array(true, levels) };
        let mut term = self.read(signal, &place(at));
        if self.dice.percent(60) {
            let weights = self.new_array(false, vec![0]);
            let tap = self.dice.pick(&[at + radius.clone() - x, x + radius - at, at.into()]);
            let weight = self.element(weights, vec![tap]);
            term = term.op(Op::Mul, self.data(&weight));
        }
        let (count, to) = (self.var(Ty::Signed(32), Role::Scalar), self.at(out, &place(x)));
        let step = vec![
            Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term)),
            Stmt::Assign(count, Expr::from(count).op_const(Op::Add, 1)),
        ];
        let result =
            if self.dice.percent(25) { self.quotient(sum.into(), Expr::from(count).cast(sum.ty)) } else { sum.into() };
        let mut body = [sum, count].map(|var| Stmt::Assign(var, Expr::Const(var.ty, 0))).to_vec();
        body.extend([Loop { order, ..self.upwards(at, start, end, step) }.into(), set(&to, result)]);
        let row = self.over(x, 0, body);
        vec![self.over(line, 1, vec![row])]
    }

    /// The pixels of a row and their channels lie side by side. In a near miss a pixel has a gap, a statement tells the
    /// two counters apart, or a result is the operand of a later one.
    pub(super) fn channels(&mut self) -> Vec<Stmt> {
        self.measure(3);
        let ([x, y, c, tap], sum, count) = (self.counters(), self.scalar(), self.dice.range(1..=4));
        let channels = if self.dice.percent(75) { self.knob(count) } else { self.index(count) };
        let is_in_place = self.dice.percent(20);
        let picture = self.flat(is_in_place);
        let out = if is_in_place { picture } else { self.flat(true) };
        let width = self.size(0) + self.dice.pick(&[0, 0, 2]);
        let [from, to] = [picture, out].map(|array| {
            let pixel = if self.dice.percent(8) { channels.clone() + 1 } else { channels.clone() };
            let (row, first) = (y * width.clone(), self.in_work(array, self.index(0)));
            move |column: Expr| Access { index: (row.clone() + column) * pixel.clone() + c, ..first.clone() }
        });
        let mut body = match self.dice.percent(50) {
            true => vec![Stmt::Assign(sum, self.mix(from(x.into()).load(), from(x + 1).load()))],
            false => {
                let term = from(x + tap).load().op(Op::Mul, self.operand_at(&[2], &[tap]));
                let taps = self.over(tap, 2, vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, term))]);
                vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), taps]
            }
        };
        let store = set(&to(x + self.dice.pick(&[0, 0, 1, 2])), sum);
        body.push(match self.dice.below(15) {
            0 => Stmt::when(Expr::from(c).compare_const(Cmp::Ne, 1), vec![store]),
            1 => Stmt::when((x * channels.clone() + c).compare_const(Cmp::Gt, 4), vec![store]),
            2 => set(&to(x.into()), Expr::from(sum).op(Op::Add, self.operand_at(&[2], &[c]))),
            3 => set(&to(x.into()), Expr::from(sum).op(Op::Add, x * channels.clone() + c)),
            _ => store,
        });
        self.nest.results.extend(self.dice.percent(15).then_some(sum));
        let pixel = self.between(c, self.index(0), channels, body);
        let row = self.over(x, 0, vec![pixel]);
        vec![self.over(y, 1, vec![row])]
    }

    /// An array has a sum for each channel, and the taps lie outside the loop over those. In a near miss a pixel reads what
    /// an earlier one has left, or the sum of another channel.
    pub(super) fn sums_of_channels(&mut self) -> Vec<Stmt> {
        self.measure(3);
        let ([x, y, tap], [first, c, last], count) = (self.counters(), self.counters(), self.dice.range(1..=6));
        let (channels, width) = (self.knob(count), self.size(0));
        let is_in_place = self.dice.percent(10);
        let (picture, work) = (self.flat(is_in_place), self.work(85));
        let out = if is_in_place { picture } else { self.flat(true) };
        self.nest.arrays[work].is_small = true;
        let (has_array, border) = (self.dice.percent(85), self.dice.below(4));
        let sample = |builder: &Builder, array, column: Expr, channel| {
            builder.in_work(array, (y * width.clone() + column) * channels.clone() + channel)
        };
        let sum = |builder: &Builder, channel: Expr| match has_array {
            true => builder.in_work(work, channel),
            false => sample(builder, out, x.into(), channel),
        };
        let start = if self.dice.percent(70) { Expr::Const(self.habits.data, 0) } else { self.coefficient() };
        let (is_partial, is_rare, is_crossed) = (self.hazard(10), self.hazard(15), self.hazard(10));
        let end = if is_partial { channels.clone().op_const(Op::Min, 2) } else { channels.clone() };
        let mut clear = self.between(first, self.index(0), end, vec![set(&sum(self, first.into()), start)]);
        if is_rare {
            let test = self.dice.pick(&[Expr::from(x), y.into(), x + y]).op_const(Op::And, 2);
            clear = Stmt::when(test.compare_const(Cmp::Eq, 0), vec![clear]);
        }
        let column = if border == 0 { (x + tap).op(Op::Min, width.clone() - 1) } else { x + tap };
        let term = sample(self, picture, column, c.into()).load().op(Op::Mul, self.operand_at(&[2], &[tap]));
        let add = set(&sum(self, c.into()), sum(self, c.into()).load().op(Op::Add, term));
        let mut step = self.between(c, self.index(0), channels.clone(), vec![add]);
        if border == 1 {
            step = Stmt::when((x + tap).compare(Cmp::Lt, width.clone()), vec![step]);
        }
        let mut result = sum(self, if is_crossed { channels.clone() - 1 - last } else { last.into() }).load();
        if self.dice.percent(50) {
            result = result.op(Op::Mul, self.coefficient());
        }
        let store = set(&sample(self, out, x.into(), last.into()), result);
        let mut pixel = vec![clear, self.over(tap, 2, vec![step])];
        let has_vectors = !matches!(self.nest.language, Language::Ir | Language::Fortran);
        if has_vectors && self.nest.arrays[work].local && !is_partial && !is_rare && self.dice.percent(60) {
            pixel.insert(0, Stmt::Allocate(work));
        }
        pixel.push(self.between(last, self.index(0), channels, vec![store]));
        let row = self.over(x, 0, pixel);
        let mut block = vec![self.over(y, 1, vec![row])];
        if self.hazard(20) {
            let left = self.scalar();
            self.nest.results.push(left);
            block.push(Stmt::Assign(left, self.in_work(work, self.index(0)).load()));
        }
        block
    }

    /// Each body feels all others but itself. In a near miss the pairs form a triangle or a rectangle, or a body moves.
    pub(super) fn all_pairs(&mut self) -> Vec<Stmt> {
        // An element of 32 bits might be `errno` itself.
        let sets_errno = !self.nest.language.has_ranges() && self.dice.percent(35);
        self.habits.data = if sets_errno { Ty::Signed(64) } else { self.habits.data };
        let ([j, i], sum, moves) = (self.grid(), self.scalar(), self.dice.percent(12));
        let places = self.new_array(moves, vec![0]);
        let gap = self.read(places, &[j]).op(Op::Sub, self.read(places, &[i]));
        let matrix = self.dice.percent(45).then(|| self.new_array(false, vec![0, 0]));
        let mass = match matrix {
            Some(matrix) => self.read(matrix, &[i, j]),
            None => self.operand_at(&[0], &[j]),
        };
        let mut pull = self.quotient(mass, gap.clone());
        if sets_errno {
            let square =
                gap.op_const(Op::And, self.dice.pick(&[3, 255, 4095])).op_const(Op::Sub, 1).cast(Ty::Float(64));
            pull = pull.op(Op::Add, Expr::Positive("sqrt", Box::new(square)));
        }
        let mut step = vec![Stmt::Assign(sum, Expr::from(sum).op(Op::Add, pull))];
        step.extend(self.dice.percent(15).then(|| set(&self.cell(true, j, i), sum)));
        let other = self.dice.pick(&[i.into(), i.into(), i.into(), i + 1, i * 2]);
        let step = vec![Stmt::when(Expr::from(j).compare(Cmp::Ne, other), step)];
        let end = self.dice.weighted(&[(6, self.size(0)), (3, self.size(1)), (1, i + 1)]);
        let others = self.between(j, self.index(0), end, step);
        let out = if moves { places } else { self.new_array(true, vec![0]) };
        let mut body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), others];
        // Jacobi's method loads the element that the loop skips. A near miss loads the one before, or not for each row.
        if let Some(matrix) = matrix {
            let column = self.dice.weighted(&[(8, i.into()), (1, Expr::from(i).op_const(Op::Max, 1) - 1)]);
            let diagonal = self.element(matrix, vec![i.into(), column]);
            let scaled = Stmt::Assign(sum, self.quotient(sum.into(), self.data(&diagonal)));
            let is_early = (i + 1).compare(Cmp::Lt, self.size(0));
            body.push(if self.dice.percent(15) { Stmt::when(is_early, vec![scaled]) } else { scaled });
        }
        body.push(set(&self.at(out, &[i]), sum));
        vec![self.over(i, 0, body)]
    }
}
