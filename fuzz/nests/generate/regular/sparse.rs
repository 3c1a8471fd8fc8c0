//! Nests that do little of the work that their bounds suggest, if the data says so.
//!
//! Their inputs include vast ones, in which every array that is only read is nearly all zeros, or overflows at once.

use super::{Builder, Kind, set};
use crate::nests::model::{Cmp, Expr, Language, Op, Spelling, Stmt, Ty};

impl Builder {
    pub(super) fn sparse(&mut self) -> Vec<Stmt> {
        self.habits.fixed = false;
        let can_check = matches!(self.nest.language, Language::C | Language::Cpp | Language::Rust);
        let kinds: [(u32, Kind<Vec<Stmt>>); 4] = [
            (30, Self::chosen_columns),
            (30, Self::zero_factors),
            (if can_check { 25 } else { 0 }, Self::early_overflow),
            (15, Self::partly_used_work_array),
        ];
        self.dice.weighted(&kinds)(self)
    }

    /// A flag for each column says whether to walk down it.
    fn chosen_columns(&mut self) -> Vec<Stmt> {
        let ([i, j], [tap]) = (self.grid(), self.counters());
        let (flag, to) = (self.operand_at(&[0], &[j]), self.cell(true, i, j));
        let mut body = if self.dice.percent(50) {
            let (weight, taps) = (self.operand_at(&[0], &[tap]), self.dice.range(1..=3));
            let (update, taps) = (set(&to, self.mix(self.data(&to), weight)), self.knob(taps));
            vec![self.between(tap, self.index(0), taps, vec![update])]
        } else {
            let change = if self.dice.percent(50) { flag.clone() } else { self.operand_at(&[1, 0], &[i, j]) };
            vec![set(&to, self.mix(self.data(&to), change))]
        };
        body = vec![self.over(i, 1, body)];
        vec![self.over(j, 0, vec![Stmt::when(flag.compare_const(Cmp::Ne, 0), body)])]
    }

    /// A product that passes over a zero factor, and so over a whole row or column of the other operand.
    fn zero_factors(&mut self) -> Vec<Stmt> {
        self.measure(3);
        let ([i, j, k], factor) = (self.counters(), self.scalar());
        let left = self.tensor(false, &[(i, 0), (k, 2)], 25);
        let right = self.tensor(false, &[(k, 2), (j, 1)], 25);
        let result = self.tensor(true, &[(i, 0), (j, 1)], 25);
        let update = set(&result, self.data(&result).op(Op::Add, Expr::from(factor).op(Op::Mul, self.data(&right))));
        let row = self.over(j, 1, vec![update]);
        let mut body = vec![
            Stmt::Assign(factor, self.data(&left)),
            Stmt::when(Expr::from(factor).compare_const(Cmp::Ne, 0), vec![row]),
        ];
        for (counter, level) in self.dice.pick(&[[(k, 2), (i, 0)], [(k, 2), (i, 0)], [(i, 0), (k, 2)]]) {
            body = vec![self.over(counter, level, body)];
        }
        body
    }

    /// The sum of each column, until one overflows.
    fn early_overflow(&mut self) -> Vec<Stmt> {
        self.habits.data = self.dice.pick(&[Ty::Signed(32), Ty::Signed(32), Ty::Unsigned(32), Ty::Signed(64)]);
        // A closure could not return from the kernel.
        self.habits.spelling = Spelling::For;
        self.nest.style.overflows = true;
        self.nest.style.exclusive |= self.dice.percent(60);
        let ([i, j], sum) = (self.grid(), self.scalar());
        let (element, out) = (self.operand_at(&[1, 0], &[i, j]), self.new_array(true, vec![0]));
        let column = self.over(i, 1, vec![Stmt::Assign(sum, Expr::from(sum).op(Op::CheckedAdd, element))]);
        let body = vec![Stmt::Assign(sum, Expr::Const(sum.ty, 0)), column, set(&self.at(out, &[j]), sum)];
        vec![self.over(j, 0, body)]
    }

    /// Each column fills the start of a long work array. Then it loads all of it, but only an `if` on the start uses
    /// what was loaded. The `if` has two arms, so that LLVM leaves the load outside.
    fn partly_used_work_array(&mut self) -> Vec<Stmt> {
        // Fortran has no unsigned numbers.
        self.habits.data = if self.nest.language == Language::Fortran { Ty::Signed(32) } else { Ty::Unsigned(32) };
        let ([i, j], sum, element, work) = (self.grid(), self.scalar(), self.scalar(), self.work(90));
        let source = self.operand_at(&[1, 0], &[i, j]).op_const(Op::Div, 3);
        let fill = set(&self.in_work(work, i), source);
        let arms = [[Op::Xor, Op::Add, Op::Xor, Op::Add, Op::Xor], [Op::Add, Op::Xor, Op::Sub, Op::Xor, Op::Or]];
        let [odd, even] = arms.map(|ops| {
            let stir = |op| Expr::from(element).op(op, Expr::from(element).op_const(Op::Shr, self.dice.range(2..=11)));
            ops.map(stir).map(|value| Stmt::Assign(element, value)).to_vec()
        });
        let used = vec![
            Stmt::If(Expr::from(element).op_const(Op::And, 1).compare_const(Cmp::Ne, 0), odd, even),
            Stmt::Assign(sum, Expr::from(sum).op(Op::Add, element)),
        ];
        let step = vec![
            Stmt::Assign(element, self.in_work(work, i).load()),
            Stmt::when(Expr::from(i).compare(Cmp::Lt, self.size(1)), used),
        ];
        let (out, length) = (self.new_array(true, vec![0]), self.dice.pick(&[1024, 4096]));
        let body = vec![
            self.over(i, 1, vec![fill]),
            Stmt::Assign(sum, Expr::Const(sum.ty, 0)),
            self.upwards(i, self.index(0), self.index(length), step).into(),
            set(&self.at(out, &[j]), sum),
        ];
        vec![self.over(j, 0, body)]
    }
}
