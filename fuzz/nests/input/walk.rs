//! Walks a nest without its data, to find what it touches and whether it is defined for given parameters.
//!
//! Where a condition depends on data, both ways count, so the footprint covers whatever memory holds. Only a steered
//! nest has its data at hand, and is run exactly. A ragged nest has the entries of its tables.

use super::arithmetic::{apply, holds};
use super::contents::{Cell, Contents};
use super::entries::Tables;
use crate::nests::model::{
    Access, Expr, Family, Language, Layout, Loop, Nest, Op, Order, Role, SMALL_ARRAY, Stmt, Ty, Unary, Var, Wiring,
};
use std::ops::Range;

/// How far from an array's start an element may lie.
pub const REACH: i64 = 100_000;
/// The same in a sparse nest, whose inputs may be vast.
const VAST_REACH: i64 = 260_000;
/// The most rows in a table.
const ROWS: i64 = 1200;

/// The nest overflows, divides by zero, runs too long or reaches too far.
pub struct Unfit;

/// The elements touched in each row of one array. Only a table has several rows.
pub type Footprint = Vec<Range<i64>>;

/// A walk that skims takes this many iterations at each end of a loop. In a triangle, the outermost may be empty.
const ENDS: i128 = 2;

/// `iterations` is how many loop iterations the run may take. A walk that `skims` leaves out the middle of each loop,
/// which is right for affine bounds and subscripts.
pub fn footprints(
    nest: &Nest,
    parameters: &[i64],
    tables: &Tables,
    iterations: u32,
    skims: bool,
) -> Result<Vec<Footprint>, Unfit> {
    let mut walk = Walk { tables: tables.clone(), skims, ..Walk::new(nest, parameters, iterations, None) };
    walk.block(&nest.body)?;
    for rows in walk.footprints.iter_mut().filter(|_| skims) {
        let touched = rows.iter().filter(|row| !row.is_empty()).cloned();
        let widest = touched.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        rows.fill(widest);
    }
    Ok(walk.footprints)
}

/// Runs a steered nest on `contents`, which records what it touches.
pub fn run(nest: &Nest, parameters: &[i64], iterations: u32, contents: &mut Contents) -> Result<(), Unfit> {
    Walk::new(nest, parameters, iterations, Some(contents)).block(&nest.body).map(drop)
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
    tables: Tables,
    /// So far, the program has made every access that the walk has.
    sure: bool,
    /// Data may have ended a loop sooner than the walk did, so the program may miss a return that the walk meets.
    ahead: bool,
    /// A bounds check has failed for sure.
    stopped: bool,
    footprints: Vec<Footprint>,
    contents: Option<&'a mut Contents>,
    iterations: u32,
    skims: bool,
    /// How many iterations of the program the current one of the walk stands for.
    weight: u32,
    guess: Guess,
    guessed: bool,
}

impl<'a> Walk<'a> {
    fn new(nest: &'a Nest, parameters: &[i64], iterations: u32, contents: Option<&'a mut Contents>) -> Self {
        let first = |&(var, role): &(Var, Role)| {
            let is_known = role.is_parameter() || role == Role::Index || contents.is_some();
            is_known.then(|| var.ty.wrap(parameters[var.id].into()))
        };
        let values: Vec<Value> = nest.vars.iter().map(first).collect();
        Walk {
            nest,
            held: values.clone(),
            values,
            tables: Tables::default(),
            sure: true,
            ahead: false,
            stopped: false,
            footprints: vec![Vec::new(); nest.arrays.len()],
            contents,
            iterations,
            skims: false,
            weight: 1,
            guess: Guess::Nothing,
            guessed: false,
        }
    }

    /// The element that an access of a steered nest means, and that nest's memory.
    fn cell(&mut self, access: &Access) -> Result<(Cell, &mut Contents), Unfit> {
        let (row, index) = self.position(access, Guess::Nothing)?;
        let is_near = (-ROWS..ROWS).contains(&row) && (-REACH..REACH).contains(&index);
        let contents = self.contents.as_deref_mut().filter(|_| is_near).ok_or(Unfit)?;
        Ok((Cell { array: access.array, row, index }, contents))
    }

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
                let is_followed = self.nest.vars[var.id].1 == Role::Index || self.contents.is_some();
                self.values[var.id] = self.value(value)?.filter(|_| is_followed);
            }
            Stmt::Store(to, value) if self.contents.is_some() => {
                let value = self.known(value, Guess::Nothing)?;
                let (cell, contents) = self.cell(to)?;
                contents.store(cell, value);
            }
            Stmt::SetRow(to, array) => {
                let (cell, contents) = self.cell(to)?;
                contents.set_row(cell, *array);
            }
            Stmt::Store(to, value) | Stmt::OddStore(_, to, value) | Stmt::HiddenStore(to, value) => {
                let value = self.value(value)?;
                self.touch(to, 1)?;
                if let Some(var) = self.nest.field(to) {
                    self.held[var.id] = value;
                } else if let Some(entry) = self.entry(to)? {
                    *entry = value.ok_or(Unfit)? as i64;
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
            Stmt::Return | Stmt::Stop(_) if !self.ahead => return Ok(Flow::Return),
            Stmt::Observe(value) | Stmt::Push(value) => drop(self.value(value)?),
            Stmt::StopIf(condition) if self.value(condition)? == Some(1) && !self.ahead => return Ok(Flow::Return),
            Stmt::Assume(condition) if self.value(condition)? != Some(1) => return Err(Unfit),
            Stmt::Return | Stmt::Stop(_) | Stmt::StopIf(_) | Stmt::Assume(_) | Stmt::Allocate(_) | Stmt::Fence => {}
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
        let counter = inner.counter.id;
        let is_range = self.nest.language.has_ranges() && inner.is_range();
        self.values[counter] = Some(self.known(&inner.first(), Guess::Highest)?);
        match &inner.wiring {
            Wiring::Endless if self.contents.is_none() => return Err(Unfit),
            Wiring::SideEntry(condition) => drop(self.value(condition)?),
            _ => {}
        }
        let limit = is_range.then(|| self.known(inner.limit().1, Guess::Highest)).transpose()?;
        let (outside, (skipped, jump)) = (self.weight, self.middle(inner)?);
        self.weight = u32::try_from(i128::from(outside) * (skipped + 2 * ENDS) / (2 * ENDS)).map_err(|_| Unfit)?;
        let mut done = 0;
        while self.goes_on(inner, limit)? {
            self.iterations = self.iterations.checked_sub(self.weight).ok_or(Unfit)?;
            done += 1;
            if done == ENDS + 1 {
                self.values[counter] = self.values[counter].map(|value| value + jump);
            }
            if inner.steps_first() {
                self.step(inner)?;
            }
            match self.block(&inner.body)? {
                Flow::Next => {}
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
            }
            if !inner.steps_first() {
                let before = self.values[counter];
                self.step(inner)?;
                if is_range && (self.values[counter] < before) != (inner.order == Order::Down) {
                    break;
                }
            }
        }
        self.weight = outside;
        Ok(Flow::Next)
    }

    /// How many iterations of a loop that is about to start are left out, and how far they take the counter.
    fn middle(&mut self, inner: &Loop) -> Result<(i128, i128), Unfit> {
        if !self.skims {
            return Ok((0, 0));
        }
        let step = self.known(&inner.step, Guess::Nothing)?.max(1) * if inner.order == Order::Down { -1 } else { 1 };
        let distance = self.known(inner.limit().1, Guess::Nothing)? - self.values[inner.counter.id].ok_or(Unfit)?;
        let skipped = (distance / step - 2 * ENDS).max(0);
        Ok((skipped, skipped * step))
    }

    /// The loop's test, with a `limit` that is read only once.
    fn goes_on(&mut self, inner: &Loop, limit: Option<i128>) -> Result<bool, Unfit> {
        if inner.also.is_some() || inner.pointer_test.is_some() || inner.wiring == Wiring::Endless {
            return Ok(self.known(&inner.test(), Guess::Highest)? != 0);
        }
        let (cmp, written) = inner.limit();
        let limit = limit.map_or_else(|| self.known(written, Guess::Highest), Ok)?;
        Ok(holds(cmp, self.values[inner.counter.id].ok_or(Unfit)?, inner.counter.ty.wrap(limit)))
    }

    fn step(&mut self, inner: &Loop) -> Result<(), Unfit> {
        let (Var { id, ty }, step) = (inner.counter, self.value(&inner.step)?);
        // Fortran divides by the step, and has no rule for a counter that wraps.
        let is_strict = self.nest.language == Language::Fortran && inner.is_range();
        if is_strict && (step <= Some(0) || self.values[id] > step.map(|step| ty.highest() - step)) {
            return Err(Unfit);
        }
        self.values[id] = self.binary(inner.stepping(), ty, self.values[id], step)?;
        Ok(())
    }

    /// The element that an access means, if it lies in a table.
    fn entry(&mut self, access: &Access) -> Result<Option<&mut i64>, Unfit> {
        let index = self.nest.arrays[access.array].entries.map(|_| self.position(access, Guess::Nothing));
        Ok(index.transpose()?.map(|(_, index)| self.tables.get_mut(access.array, index)))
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
        let reach = if self.nest.family == Family::Sparse { VAST_REACH } else { REACH };
        let may_go_back = !array.checked && !array.local && (access.index.ty().is_signed() || access.cursor.is_some());
        let (row, index, inside) = match array.layout {
            Layout::Grid(width) => {
                let may_leave_row = self.nest.language == Language::Ir && !array.checked;
                let start = row.clamp(-reach, reach) * width;
                (0, start.saturating_add(index), row >= 0 && (may_leave_row || (0..width).contains(&index)))
            }
            _ => (row, index, (0..ROWS).contains(&row) && (index >= 0 || may_go_back)),
        };
        if array.is_small && index > SMALL_ARRAY - count {
            return Err(Unfit);
        } else if !inside || !(-reach..reach).contains(&index) {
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
            Expr::Const(ty, number) => ty.is_integer().then(|| ty.wrap((*number).into())),
            Expr::Var(var) => self.values[var.id],
            Expr::Load(access) if self.contents.is_some() => {
                let (cell, contents) = self.cell(access)?;
                Some(access.ty.wrap(contents.load(cell)))
            }
            Expr::Load(access) | Expr::OddLoad(_, access) => {
                let guessed = self.guessed;
                self.touch(access, 1)?;
                self.guessed = guessed;
                let entry = self.entry(access)?.map(|entry| i128::from(*entry));
                self.nest.field(access).and_then(|var| self.held[var.id]).or(entry).map(|value| access.ty.wrap(value))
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
            Expr::Cast(ty, operand) => self.value(operand)?.filter(|_| ty.is_integer()).map(|value| ty.wrap(value)),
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
        let exact = apply(op, left, right);
        let wrapped = ty.wrap(exact);
        let may_wrap = rust || matches!(op, Op::Add | Op::Sub | Op::Mul);
        if wrapped == exact || may_wrap { Ok(Some(wrapped)) } else { Err(Unfit) }
    }
}
