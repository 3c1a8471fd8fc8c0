//! Products of matrices and vectors, sums along rows, and convolutions.

use super::contraction::{Axis, Contraction};
use super::{Builder, Kind, set};
use crate::nests::model::{Access, Cmp, Expr, Layout, Op, Stmt, Ty, Var};

/// A counter, and the level whose size it runs over.
pub(super) type Dimension = (Var, usize);

impl Builder {
    pub(super) fn product(&mut self) -> Vec<Stmt> {
        if self.dice.percent(5) {
            return vec![self.gradients()];
        }
        let kinds: [(u32, Kind<Contraction>); 3] =
            [(66, Self::of_matrices), (16, Self::along_rows), (18, Self::convolution)];
        let whole = self.dice.weighted(&kinds)(self);
        self.contract(whole)
    }

    /// The element of a new array. Its last two dimensions are swapped with these odds.
    pub(super) fn tensor(&mut self, written: bool, dimensions: &[Dimension], transposed: u32) -> Access {
        let mut dimensions = dimensions.to_vec();
        if let [.., row, column] = &mut dimensions[..]
            && self.dice.percent(transposed)
        {
            std::mem::swap(row, column);
        }
        let (counters, levels): (Vec<Var>, Vec<usize>) = dimensions.into_iter().unzip();
        let array = self.new_array(written, levels);
        self.at(array, &counters)
    }

    /// How two operands make a term, and how terms are folded.
    fn semiring(&mut self, left: Expr, right: Expr) -> (Expr, Op) {
        let difference = left.clone().op(Op::Sub, right.clone());
        match self.dice.below(100) {
            0..8 => (left.op(Op::Mul, right), Op::Sub),
            8..16 => (self.coefficient().op(Op::Mul, left).op(Op::Mul, right), Op::Add),
            16..24 => (left.op(Op::Add, right), Op::Min),
            24..27 => (left.op(Op::Min, right), Op::Max),
            27..35 => (difference.clone().op(Op::Mul, difference), Op::Add),
            35..38 => (self.quotient(left, right), Op::Add),
            38..44 if left.ty().is_float() => (self.guarded_quotient(left, right), Op::Add),
            38..44 => (left.op(Op::And, right), Op::Xor),
            44..50 if !left.ty().is_float() => (Self::truncated_quotient(left, right), Op::Add),
            _ => (left.op(Op::Mul, right), Op::Add),
        }
    }

    fn of_matrices(&mut self) -> Contraction {
        let is_batched = self.dice.percent(12);
        self.measure(3 + usize::from(is_batched));
        let [i, j, k, b] = self.counters();
        let (is_gram, is_triangle, in_place) = (self.dice.percent(12), self.dice.percent(18), self.hazard(12));
        let mut pair = self.dice.pick(&[[j, i], [j, i], [k, i], [k, j]]);
        // Counters that subscript the same dimension, or bound each other, run over the same size.
        let level = |counter: Var, usual: usize| {
            let is_tied = is_gram && counter == j || is_triangle && (pair.contains(&counter) || pair == [k, j]);
            (counter, if is_tied || in_place { 0 } else { usual })
        };
        let (rows, columns, terms) = ((i, 0), level(j, 1), level(k, 2));
        let batch = Vec::from_iter(is_batched.then_some((b, 3)));
        let result = self.tensor(true, &[&batch[..], &[rows, columns]].concat(), 15);
        let mut left = self.tensor(false, &[&batch[..], &[rows, terms]].concat(), 30);
        let shared = if self.dice.percent(50) { &batch[..] } else { &[] };
        let mut right = self.tensor(false, &[shared, &[terms, columns]].concat(), 40);
        if is_gram {
            right = renamed(&left, (i, j));
        }
        if in_place {
            let operand = if self.dice.percent(50) { (&mut left, (j, k)) } else { (&mut right, (i, k)) };
            *operand.0 = renamed(&result, operand.1);
        }
        let (a, c) = (self.data(&left), self.data(&right));
        let (term, mut fold) = self.semiring(a.clone(), c.clone());
        let mut results = vec![(result.clone(), term)];
        let is_flat = |access: &Access| self.nest.arrays[access.array].layout == Layout::Flat;
        if [&result, &left, &right].into_iter().all(is_flat) && self.dice.percent(10) {
            let [result, left, right] = [result, left, right].map(complex);
            let product = |from: usize, by: usize| self.data(&left[from]).op(Op::Mul, self.data(&right[by]));
            let terms = [product(0, 0).op(Op::Sub, product(1, 1)), product(0, 1).op(Op::Add, product(1, 0))];
            (results, fold) = (result.into_iter().zip(terms).collect(), Op::Add);
        }
        let dimensions = batch.into_iter().chain([rows, columns, terms]);
        let axes = dimensions.map(|(counter, level)| self.axis(counter, level, counter == k)).collect();
        self.dice.shuffle(&mut pair);
        let triangle = is_triangle.then(|| (pair[0], pair[1], self.dice.range(0..=1)));
        let (counter, level) = self.dice.pick(&[rows, columns]);
        let condition = self.dice.percent(6).then(|| self.dice.pick(&[a, c]).compare_const(Cmp::Ne, 0));
        Contraction { axes, triangle, results, fold, bias: self.operand_at(&[level], &[counter]), condition }
    }

    /// Two products that share their loops and an operand, but not the loop over their terms.
    fn gradients(&mut self) -> Stmt {
        self.measure(3);
        let mut order = self.counters::<3>();
        let [i, j, k] = order;
        let shape = |first: Dimension, second: Dimension| [first, second];
        let [slopes, inputs, weights] = [shape((i, 0), (j, 1)), shape((i, 0), (k, 2)), shape((j, 1), (k, 2))];
        let slope = self.tensor(false, &slopes, 20);
        let [first, second] = [inputs, weights].map(|dimensions| self.tensor(true, &dimensions, 20));
        let mut body = Vec::new();
        for (to, other, dimensions) in [(&first, &second, weights), (&second, &first, inputs)] {
            let operand = if self.hazard(15) { other.clone() } else { self.tensor(false, &dimensions, 20) };
            body.push(set(to, self.data(to).op(Op::Add, self.data(&slope).op(Op::Mul, self.data(&operand)))));
        }
        self.dice.shuffle(&mut order);
        for counter in order {
            let level = [i, j, k].iter().position(|&other| other == counter).expect("one of the three");
            body = vec![self.over(counter, level, body)];
        }
        body.remove(0)
    }

    /// A sum of each row, or a matrix times a vector. At times two share their loops.
    fn along_rows(&mut self) -> Contraction {
        self.measure(2);
        let [i, k] = self.counters();
        let is_triangle = self.dice.percent(15);
        let (rows, terms) = ((i, 0), (k, usize::from(!is_triangle)));
        let matrix = self.tensor(false, &[rows, terms], 25);
        let element = self.data(&matrix);
        let vector = match self.dice.below(4) {
            0 => element.clone(),
            1 => self.operand_at(&[0], &[i]),
            _ => self.operand_at(&[terms.1], &[k]),
        };
        let (term, fold) = self.semiring(element.clone(), vector);
        let mut results = Vec::new();
        for term in self.dice.pick(&[vec![term.clone()], vec![element.clone()], vec![term, element.clone()]]) {
            results.push((self.tensor(true, &[rows], 0), term));
        }
        let axes = vec![self.axis(i, 0, false), self.axis(k, terms.1, true)];
        let triangle = is_triangle.then(|| self.dice.pick(&[(k, i, 0), (k, i, 1), (i, k, 0), (i, k, 1)]));
        let condition = self.dice.percent(10).then(|| element.compare_const(Cmp::Gt, 0));
        Contraction { axes, triangle, results, fold, bias: self.operand_at(&[0], &[i]), condition }
    }

    /// A filter along rows or over a plane, at times with channels.
    fn convolution(&mut self) -> Contraction {
        let (is_plane, has_channels, is_padded) = (self.dice.percent(55), self.dice.percent(35), self.dice.percent(40));
        self.measure(if has_channels { 4 } else { 2 });
        let [y, x, r, s, to, from] = self.counters();
        let taps = self.dice.pick(&[2, 3, 3, 5, 9]);
        let taps = if self.dice.percent(50) { self.knob(taps) } else { self.index(taps) };
        let stride = if !is_padded && self.dice.percent(12) { 2 } else { 1 };
        let (mut axes, mut windows, mut subscripts, mut tests) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (counter, level, tap) in [(y, 0, is_plane.then_some(r)), (x, 1, Some(s))] {
            let mut axis = self.axis(counter, level, false);
            let mut subscript = Expr::from(counter);
            if let Some(tap) = tap {
                subscript = self.scale(subscript, stride) + tap;
                if is_padded {
                    let margin = if self.dice.percent(50) { self.knob(1) } else { self.index(1) };
                    let unsigned = |number: &Expr| number.clone().cast(Ty::Unsigned(number.ty().bits()));
                    if self.dice.percent(50) {
                        tests.push(subscript.clone().compare(Cmp::Ge, margin.clone()));
                        tests.push(subscript.clone().compare(Cmp::Lt, axis.end.clone() + margin.clone()));
                    } else {
                        let inside = unsigned(&subscript).op(Op::Sub, unsigned(&margin));
                        tests.push(inside.compare(Cmp::Lt, unsigned(&axis.end)));
                    }
                    subscript = subscript - margin;
                } else {
                    axis.end = axis.end + 1 - taps.clone();
                }
                if stride > 1 {
                    axis.end = axis.end.op_const(Op::Div, stride);
                }
                windows.push(Axis { counter: tap, start: self.index(0), end: taps.clone(), folds: true });
            }
            axes.push(axis);
            subscripts.push(subscript);
        }
        let [outputs, inputs] = [(to, 2), (from, 3)].map(|channel| Vec::from_iter(has_channels.then_some(channel)));
        let result = self.tensor(true, &[&outputs[..], &[(y, 0), (x, 1)]].concat(), 0);
        let mut position = self.index(0);
        if has_channels {
            position = to * self.size(3) + from;
            axes.insert(0, self.axis(to, 2, false));
            axes.push(self.axis(from, 3, true));
            subscripts.insert(0, from.into());
        }
        let position = windows.iter().fold(position, |position, tap| position * taps.clone() + tap.counter);
        let weights = self.new_array(false, vec![0]);
        let weight = self.element(weights, vec![position]);
        let levels = inputs.iter().map(|channel| channel.1).chain([0, 1]).collect();
        let image = if self.hazard(12) { result.array } else { self.new_array(false, levels) };
        let pixel = self.element(image, subscripts);
        let (term, fold) = self.semiring(self.data(&weight), self.data(&pixel));
        axes.extend(windows);
        let condition = tests.into_iter().reduce(|all, test| all.op(Op::And, test));
        Contraction { axes, triangle: None, results: vec![(result, term)], fold, bias: self.coefficient(), condition }
    }
}

/// The same access with another counter.
fn renamed(access: &Access, (old, new): (Var, Var)) -> Access {
    let mut access = access.clone();
    for subscript in access.subscripts_mut() {
        subscript.each(&mut |expr| {
            if *expr == Expr::Var(old) {
                *expr = new.into();
            }
        });
    }
    access
}

/// The real and the imaginary part, in an array of pairs.
fn complex(access: Access) -> [Access; 2] {
    let real = access.index.clone() * 2;
    [real.clone(), real + 1].map(|index| Access { index, ..access.clone() })
}
