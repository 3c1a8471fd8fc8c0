//! Walks a nest without its data, to find what it touches and whether it is defined for given parameters.
//!
//! Where a condition depends on data, both ways count, so the footprint covers whatever memory holds.

use crate::nests::model::{
    Access, Cmp, Expr, Language, Layout, Loop, Nest, Op, Order, Role, Stmt, Ty, Unary, Var, Wiring,
};
use std::ops::Range;

/// How far from an array's start an element may lie.
const REACH: i64 = 100_000;
/// The most rows in a table.
const ROWS: i64 = 1200;

/// The nest overflows, divides by zero, runs too long or reaches too far.
pub struct Unfit;

/// The elements touched in each row of one array. Only a table has several rows.
pub type Footprint = Vec<Range<i64>>;

/// `iterations` is how many loop iterations the run may take.
pub fn footprints(nest: &Nest, parameters: &[i64], iterations: u32) -> Result<Vec<Footprint>, Unfit> {
    let first = |&(var, role): &(Var, Role)| {
        (role.is_parameter() || role == Role::Index).then(|| var.ty.wrap(parameters[var.id].into()))
    };
    let values: Vec<Value> = nest.vars.iter().map(first).collect();
    let footprints = vec![Vec::new(); nest.arrays.len()];
    let mut walk = Walk {
        nest,
        held: values.clone(),
        values,
        sure: true,
        ahead: false,
        stopped: false,
        footprints,
        iterations,
        guess: Guess::Nothing,
        guessed: false,
    };
    walk.block(&nest.body)?;
    Ok(walk.footprints)
}

/// A number, or `None` if it depends on data.
type Value = Option<i128>;

/// What to take for the remainder of data by a known divisor.
#[derive(Clone, Copy, PartialEq)]
enum Guess {
    Nothing,
    Lowest,
    Highest,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Return,
}

struct Walk<'a> {
    nest: &'a Nest,
    values: Vec<Value>,
    /// The fields of the struct of sizes, by parameter.
    held: Vec<Value>,
    /// So far, the program has made every access that the walk has.
    sure: bool,
    /// Data may have ended a loop sooner than the walk did, so the program may miss a return that the walk meets.
    ahead: bool,
    /// A bounds check has failed for sure.
    stopped: bool,
    footprints: Vec<Footprint>,
    iterations: u32,
    guess: Guess,
    guessed: bool,
}

impl Walk<'_> {
    fn block(&mut self, stmts: &[Stmt]) -> Result<Flow, Unfit> {
        for stmt in stmts {
            let flow = self.statement(stmt)?;
            if self.stopped {
                return Ok(Flow::Return);
            } else if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<Flow, Unfit> {
        match stmt {
            Stmt::Assign(var, value) => {
                self.values[var.id] = self.value(value)?.filter(|_| self.nest.vars[var.id].1 == Role::Index);
            }
            Stmt::Store(to, value) | Stmt::OddStore(_, to, value) | Stmt::HiddenStore(to, value) => {
                let value = self.value(value)?;
                self.touch(to, 1)?;
                if let Some(var) = self.field(to) {
                    self.held[var.id] = value;
                }
            }
            Stmt::Restricted(to, from) => {
                if self.position(to, Guess::Nothing)? == self.position(from, Guess::Nothing)? {
                    return Err(Unfit);
                }
                self.touch(to, 1)?;
                self.touch(from, 1)?;
            }
            Stmt::If(condition, then, otherwise) => match self.value(condition)? {
                Some(0) => return self.block(otherwise),
                Some(_) => return self.block(then),
                None => {
                    self.sure = false;
                    let flows = [self.block(then)?, self.block(otherwise)?];
                    self.ahead |= flows.contains(&Flow::Break);
                }
            },
            Stmt::Loop(inner) => return self.repeat(inner),
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Return if !self.ahead => return Ok(Flow::Return),
            Stmt::Observe(value) => drop(self.value(value)?),
            Stmt::StopIf(condition) if self.value(condition)? == Some(1) && !self.ahead => return Ok(Flow::Return),
            Stmt::Assume(condition) if self.value(condition)? != Some(1) => return Err(Unfit),
            Stmt::Return | Stmt::StopIf(_) | Stmt::Assume(_) | Stmt::Fence => {}
            Stmt::Point(cursor, to) => self.values[cursor.id] = Some(self.position(to, Guess::Nothing)?.1.into()),
            Stmt::Clear(to, count) => self.touch_many(to, count)?,
            Stmt::Copy(to, from, count) => {
                self.touch_many(to, count)?;
                self.touch_many(from, count)?;
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, inner: &Loop) -> Result<Flow, Unfit> {
        let (test, next) = (inner.test(), inner.next());
        let counter = inner.counter.id;
        let stops_at_edge = self.nest.language == Language::Rust && inner.is_range();
        self.values[counter] = Some(self.known(&inner.first(), Guess::Highest)?);
        match &inner.wiring {
            Wiring::Endless => return Err(Unfit),
            Wiring::SideEntry(condition) => drop(self.value(condition)?),
            _ => {}
        }
        while self.known(&test, Guess::Highest)? != 0 {
            self.iterations = self.iterations.checked_sub(1).ok_or(Unfit)?;
            if inner.steps_first() {
                self.values[counter] = self.value(&next)?;
            }
            match self.block(&inner.body)? {
                Flow::Next => {}
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
            }
            if !inner.steps_first() {
                let (before, after) = (self.values[counter], self.value(&next)?);
                self.values[counter] = after;
                if stops_at_edge && (after < before) != (inner.order == Order::Down) {
                    break;
                }
            }
        }
        Ok(Flow::Next)
    }

    /// The parameter that an element of a struct of sizes starts out with.
    fn field(&self, access: &Access) -> Option<Var> {
        let Expr::Const(_, field) = access.index else { return None };
        self.nest.arrays[access.array].holds.get(field as usize).copied()
    }

    fn touch_many(&mut self, access: &Access, count: &Expr) -> Result<(), Unfit> {
        let count = i64::try_from(self.known(count, Guess::Nothing)?).map_err(|_| Unfit)?;
        if (0..REACH).contains(&count) { self.touch(access, count) } else { Err(Unfit) }
    }

    fn touch(&mut self, access: &Access, count: i64) -> Result<(), Unfit> {
        let array = &self.nest.arrays[access.array];
        let count = if access.ty == array.ty { count } else { count * (access.ty.bytes() / array.ty.bytes()).max(1) };
        self.guessed = false;
        let lowest = self.position(access, Guess::Lowest)?;
        if self.guessed {
            let highest = self.position(access, Guess::Highest)?;
            for row in lowest.0.max(0)..=highest.0.min(ROWS) {
                self.record(access, (row, highest.1), count)?;
            }
        }
        self.record(access, lowest, count)
    }

    fn record(&mut self, access: &Access, (row, index): (i64, i64), count: i64) -> Result<(), Unfit> {
        let array = &self.nest.arrays[access.array];
        let may_go_back = !array.checked && (access.index.ty().is_signed() || access.cursor.is_some());
        let (row, index, inside) = match array.layout {
            Layout::Grid(width) => {
                let may_leave_row = self.nest.language == Language::Ir && !array.checked;
                let start = row.clamp(-REACH, REACH) * width;
                (0, start.saturating_add(index), row >= 0 && (may_leave_row || (0..width).contains(&index)))
            }
            _ => (row, index, (0..ROWS).contains(&row) && (index >= 0 || may_go_back)),
        };
        if !inside || !(-REACH..REACH).contains(&index) {
            self.stopped |= self.sure;
            return if array.checked { Ok(()) } else { Err(Unfit) };
        }
        let footprint = &mut self.footprints[access.array];
        if footprint.len() <= row as usize {
            footprint.resize(row as usize + 1, 0..0);
        }
        let span = &mut footprint[row as usize];
        *span = if span.is_empty() { index..index + count } else { span.start.min(index)..span.end.max(index + count) };
        Ok(())
    }

    /// The row, and the distance in elements from its start.
    fn position(&mut self, access: &Access, guess: Guess) -> Result<(i64, i64), Unfit> {
        let subscript = |number: i128| i64::try_from(number).unwrap_or(i64::MAX);
        let row = access.row.as_ref().map_or(Ok(0), |row| self.known(row, guess))?;
        let start = access.cursor.map_or(Some(0), |cursor| self.values[cursor.id]).ok_or(Unfit)?;
        Ok((subscript(row), subscript(start + self.known(&access.index, guess)?)))
    }

    fn known(&mut self, expr: &Expr, guess: Guess) -> Result<i128, Unfit> {
        let outer = std::mem::replace(&mut self.guess, guess);
        let value = self.value(expr);
        self.guess = outer;
        value?.ok_or(Unfit)
    }

    // Walking costs about as much as compiling, and half of all operands are variables.
    #[inline(always)]
    fn value(&mut self, expr: &Expr) -> Result<Value, Unfit> {
        if let Expr::Var(var) = expr { Ok(self.values[var.id]) } else { self.compute(expr) }
    }

    fn compute(&mut self, expr: &Expr) -> Result<Value, Unfit> {
        Ok(match expr {
            Expr::Const(ty, number) => (!ty.is_float()).then(|| ty.wrap((*number).into())),
            Expr::Var(var) => self.values[var.id],
            Expr::Load(access) | Expr::OddLoad(_, access) => {
                let guessed = self.guessed;
                self.touch(access, 1)?;
                self.guessed = guessed;
                self.field(access).and_then(|var| self.held[var.id]).map(|value| access.ty.wrap(value))
            }
            Expr::Binary(op, ty, operands) => {
                self.sure &= *ty != Ty::Bool;
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                self.binary(*op, *ty, left, right)?
            }
            Expr::Compare(cmp, operands) => {
                let both = self.value(&operands[0])?.zip(self.value(&operands[1])?);
                both.map(|(left, right)| holds(*cmp, left, right).into())
            }
            Expr::ComparePointers(cmp, cursors) => {
                // Farther out, a pointer would leave the driver's mapping.
                let [left, right] = cursors.map(|cursor| self.values[cursor.id].filter(|at| at.abs() < REACH.into()));
                Some(holds(*cmp, left.ok_or(Unfit)?, right.ok_or(Unfit)?).into())
            }
            Expr::Select(parts) => {
                self.sure = false;
                let (condition, then, otherwise) =
                    (self.value(&parts[0])?, self.value(&parts[1])?, self.value(&parts[2])?);
                condition.and_then(|condition| if condition != 0 { then } else { otherwise })
            }
            Expr::Cast(ty, operand) => self.value(operand)?.filter(|_| !ty.is_float()).map(|value| ty.wrap(value)),
            Expr::Unary(Unary::Freeze, operand) => self.value(operand)?,
            Expr::Root(operand) | Expr::Positive(_, operand) | Expr::Unary(_, operand) => {
                self.value(operand).map(|_| None)?
            }
        })
    }

    fn binary(&mut self, op: Op, ty: Ty, left: Value, right: Value) -> Result<Value, Unfit> {
        let rust = self.nest.language == Language::Rust;
        let (left, right) = match (op, left, right) {
            (Op::Div | Op::Rem, _, Some(0)) => return if rust { Ok(None) } else { Err(Unfit) },
            (Op::Rem, None, Some(divisor)) if self.guess != Guess::Nothing => {
                (self.guessed, self.sure, self.ahead) = (true, false, true);
                return Ok(Some(if self.guess == Guess::Highest { divisor - 1 } else { 0 }));
            }
            (_, Some(left), Some(right)) => (left, right),
            _ => return Ok(None),
        };
        let exact = match op {
            Op::Add | Op::ExactAdd | Op::LooseAdd => left + right,
            Op::Sub | Op::ExactSub => left - right,
            Op::Mul | Op::ExactMul | Op::LooseMul => left.wrapping_mul(right),
            Op::Div => left / right,
            Op::Rem => left % right,
            Op::And => left & right,
            Op::Or => left | right,
            Op::Xor => left ^ right,
            Op::Shr => left >> (right & 63),
            Op::Min | Op::LooseMin => left.min(right),
            Op::Max | Op::LooseMax => left.max(right),
        };
        let wrapped = ty.wrap(exact);
        let may_wrap = rust || matches!(op, Op::Add | Op::Sub | Op::Mul);
        if wrapped == exact || may_wrap { Ok(Some(wrapped)) } else { Err(Unfit) }
    }
}

fn holds(cmp: Cmp, left: i128, right: i128) -> bool {
    match cmp {
        Cmp::Lt => left < right,
        Cmp::Le => left <= right,
        Cmp::Gt => left > right,
        Cmp::Ge => left >= right,
        Cmp::Eq => left == right,
        Cmp::Ne => left != right,
    }
}
