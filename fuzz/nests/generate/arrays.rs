//! Arrays and their subscripts.

use super::{Builder, FREE_ARRAYS};
use crate::nests::model::{Access, Array, Cmp, Expr, Family, Language, Layout, Op, Role, Spelling, Stmt, Ty, Var};

#[derive(Clone, Default)]
pub struct Shape {
    /// The level of loops that supplies each subscript. The last one runs along a row.
    levels: Vec<usize>,
    /// The extent of each subscript but the first.
    pitches: Vec<Expr>,
    offset: Option<Expr>,
    /// The run-time distance between neighbours in a row.
    stride: Option<Expr>,
    /// How many elements make one record, as in an array of structs.
    fields: i64,
}

impl Builder {
    /// An element to store to. No two iterations share it, unless that is a hazard or one loop accumulates into it.
    pub(super) fn destination(&mut self) -> Access {
        let depth = self.scope.coordinates.len();
        let fewest = if self.hazard(8) { 0 } else { depth - usize::from(depth > 1 && self.dice.percent(60)) };
        let array = self.array(true, fewest);
        let moved = self.dice.percent(12);
        self.access(array, moved)
    }

    /// An element to store to that only `rank` of the open loops choose, if there is room for another array.
    pub(super) fn shared_element(&mut self, rank: usize) -> Access {
        if self.shapes.len() + 2 >= FREE_ARRAYS {
            return self.destination();
        }
        let mut levels = self.levels(rank);
        while levels.len() > rank {
            levels.remove(self.dice.below(levels.len()));
        }
        let array = self.new_array(true, levels);
        self.access(array, false)
    }

    /// An element to load, mostly from an array that the nest only reads.
    pub(super) fn source(&mut self) -> Access {
        let written = self.dice.percent(6) || self.hazard(8);
        let array = self.array(written, 0);
        let moved = self.dice.percent(40);
        self.access(array, moved)
    }

    /// An element of `array`: the one at the current coordinates or, if `moved`, one nearby.
    pub(super) fn access(&mut self, array: usize, moved: bool) -> Access {
        let mut access = match self.scope.runners.iter().find(|runner| runner.0 == array).copied() {
            Some((_, runner)) => self.through(array, runner, moved),
            None => {
                let subscripts = self.subscripts(array, moved);
                self.element(array, subscripts)
            }
        };
        if self.is_raw(array) && !access.ty.is_float() && self.hazard(4) {
            access.ty = Ty::Unsigned(self.dice.pick(&[8, 16, 32, 64]));
        }
        access
    }

    /// A `memset` or a copy of a row, or of a few elements.
    pub(super) fn bulk(&mut self) -> Option<Stmt> {
        let depth = self.scope.coordinates.len();
        let to = self.array(true, depth);
        let from = self.array(false, 0);
        let count = match self.dice.below(3) {
            0 => self.size(self.shapes[to].levels.last().copied().unwrap_or(0)),
            _ => Expr::Const(self.habits.counter, self.shapes[to].fields + i64::from(self.hazard(20))),
        };
        let row_start = !matches!(count, Expr::Const(..)) && !self.hazard(20);
        let [to_start, from_start] = [to, from].map(|array| {
            let mut subscripts = self.subscripts(array, false);
            if let Some(last) = subscripts.last_mut().filter(|_| row_start) {
                *last = Expr::Const(self.habits.counter, 0);
            }
            self.element(array, subscripts)
        });
        let copies = to != from && self.is_raw(from) && to_start.ty == from_start.ty;
        self.is_raw(to).then_some(if copies {
            Stmt::Copy(to_start, from_start, count)
        } else {
            Stmt::Clear(to_start, count)
        })
    }

    /// Walks an array along the innermost open loop with a pointer or a second index.
    /// Returns the statement that goes before that loop and the one that ends its body.
    pub(super) fn runner(&mut self) -> Option<(Stmt, Stmt)> {
        let level = self.scope.coordinates.len() - 1;
        let written = self.dice.percent(50);
        let array = self.array(written, level + 1);
        let shape = self.shapes[array].clone();
        let axis = shape.levels.iter().position(|&used| used == level)?;
        if self.nest.arrays[array].layout != Layout::Flat || shape.levels.iter().any(|&used| used > level) {
            return None;
        }
        let ty = self.habits.subscript;
        let mut step = shape.pitches[axis..]
            .iter()
            .map(|pitch| pitch.clone().cast(ty))
            .fold(Expr::Const(ty, shape.fields), |step, pitch| self.mul(pitch, step));
        if self.hazard(10) {
            step = self.scope.coordinates[0].clone().cast(ty);
        }
        let at = |used: &usize| if *used == level { Expr::Const(ty, 0) } else { self.scope.coordinates[*used].clone() };
        let start = self.element(array, shape.levels.iter().map(at).collect());
        let (var, statements) = if self.is_raw(array) && self.dice.percent(70) {
            let cursor = self.var(start.ty, Role::Cursor);
            let next = Access { cursor: Some(cursor), index: step, ..start.clone() };
            (cursor, (Stmt::Point(cursor, start), Stmt::Point(cursor, next)))
        } else {
            let index = self.var(ty, Role::Index);
            (index, (Stmt::Assign(index, start.index), Stmt::Assign(index, self.add(index.into(), step))))
        };
        let (mut setup, advance) = statements;
        if self.hazard(15) {
            // The starting point differs from one run of the loop to the next.
            let mut other = setup.clone();
            other.exprs_mut().into_iter().for_each(|index| *index = self.shift(index.clone(), 1));
            let inner = self.scope.coordinates.pop();
            setup = Stmt::If(self.affine_condition(), vec![setup], vec![other]);
            self.scope.coordinates.extend(inner);
        }
        self.scope.runners.push((array, var));
        Some((setup, advance))
    }

    /// In a nest that keeps its sizes in a struct, turns a parameter into a load of it.
    pub(super) fn reloaded(&mut self, value: Expr) -> Expr {
        let Expr::Var(var) = value else { return value };
        let existing = self.nest.arrays.iter().position(|array| !array.holds.is_empty());
        if !self.habits.reloads || existing.is_none() && self.nest.arrays.len() >= FREE_ARRAYS {
            return value;
        }
        let ty = if self.nest.style.stores_are_small { self.habits.data } else { self.habits.counter };
        let array = existing.unwrap_or_else(|| {
            self.nest.arrays.push(Array::new(ty, Layout::Flat, false, false));
            self.shapes.push(Shape::default());
            self.shapes.len() - 1
        });
        let holds = &mut self.nest.arrays[array].holds;
        if !holds.contains(&var) {
            holds.push(var);
        }
        let field = holds.iter().take_while(|held| **held != var).count() as i64;
        Access { array, ty, cursor: None, row: None, index: Expr::Const(Ty::Signed(32), field) }.load().cast(var.ty)
    }

    /// A store that changes one of the sizes in the nest's struct.
    pub(super) fn resize(&mut self) -> Option<Stmt> {
        let array = self.nest.arrays.iter().position(|array| !array.holds.is_empty())?;
        let Array { ty, ref holds, .. } = self.nest.arrays[array];
        let field = Expr::Const(Ty::Signed(32), self.dice.below(holds.len()) as i64);
        self.nest.arrays[array].written = true;
        let to = Access { array, ty, cursor: None, row: None, index: field };
        let size = self.coordinate().op_const(Op::And, 3).op_const(Op::Add, 2).cast(ty);
        Some(if self.dice.percent(60) { Stmt::HiddenStore(to, size) } else { Stmt::Store(to, size) })
    }

    /// A step from one element to another whose `restrict` says nothing about other iterations.
    pub(super) fn restricted(&mut self) -> Option<Stmt> {
        let array = self.array(true, self.scope.coordinates.len());
        let here = self.subscripts(array, false);
        let steps = [self.dice.range(-1..=1), self.dice.pick(&[-1, 1])]
            .map(|by| if self.nest.style.margin > 0 { by } else { by.abs() });
        let there = here
            .iter()
            .zip(steps.into_iter().cycle())
            .map(|(subscript, by)| self.shift(subscript.clone(), by))
            .collect();
        let (to, from) = (self.element(array, here), self.element(array, there));
        (self.is_raw(array) && to != from).then_some(Stmt::Restricted(to, from))
    }

    /// An element of a new array that is only read, and that the innermost loops subscript across its rows.
    pub(super) fn across_rows(&mut self, row: impl FnOnce(&mut Builder, Expr) -> Expr) -> Option<Access> {
        let depth = self.scope.coordinates.len();
        if depth < 2 || self.shapes.len() + 2 >= FREE_ARRAYS {
            return None;
        }
        let levels = vec![depth - 1, self.dice.below(depth - 1)];
        let [inner, outer] = [0, 1].map(|axis| self.scope.coordinates[levels[axis]].clone());
        let array = self.new_array(false, levels);
        let row = row(self, inner);
        Some(self.element(array, vec![row, outer]))
    }

    /// Whether the array may be reached through other types and other pointers.
    fn is_raw(&self, array: usize) -> bool {
        let array = &self.nest.arrays[array];
        let has_pointers = self.nest.language != Language::Fortran;
        has_pointers && array.layout == Layout::Flat && !array.checked && !self.nest.style.stores_are_small
    }

    /// An old or a new array that the open loops can subscript, with at least `fewest` subscripts if possible.
    fn array(&mut self, written: bool, fewest: usize) -> usize {
        let depth = self.scope.coordinates.len();
        let of_kind = |id: &usize| {
            let array = &self.nest.arrays[*id];
            array.written == written && array.holds.is_empty() && array.variant.is_none()
        };
        let kind: Vec<usize> = (0..self.shapes.len()).filter(of_kind).collect();
        let fits = |id: &usize| {
            let levels = &self.shapes[*id].levels;
            levels.len() >= fewest && levels.iter().all(|&level| level < depth)
        };
        let fitting: Vec<usize> = kind.iter().copied().filter(fits).collect();
        // The last two places are kept free, so that there is always an array of each kind.
        let full = self.shapes.len() + 2 >= FREE_ARRAYS && !kind.is_empty();
        match self.dice.pick_any(&fitting) {
            // An array made for an outer statement does not vary with the inner loops, and LLVM would delete those.
            Some(array)
                if full || self.dice.percent(if self.shapes[array].levels.len() < depth.min(2) { 20 } else { 60 }) =>
            {
                array
            }
            None if full => self.dice.pick(&kind),
            _ => {
                let levels = self.levels(fewest);
                self.new_array(written, levels)
            }
        }
    }

    pub(super) fn new_array(&mut self, written: bool, levels: Vec<usize>) -> usize {
        let layout = match levels.len() {
            2 if self.habits.tables && self.dice.percent(75) => Layout::Table,
            _ if self.habits.reloads && self.dice.percent(70) => Layout::Held,
            2 if self.dice.percent(12) => Layout::Grid(self.constant_pitch(levels[1])),
            _ => Layout::Flat,
        };
        let mut shape = Shape { fields: 1, ..Shape::default() };
        if matches!(layout, Layout::Flat | Layout::Held) {
            shape.pitches = levels.iter().skip(1).map(|&level| self.pitch(level)).collect();
            shape.fields = self.dice.weighted(&[(92, 1), (3, 2), (5, 3)]);
            shape.stride = (!self.habits.fixed && self.dice.percent(4)).then(|| self.knob(1));
            if let [Expr::Var(pitch)] = shape.pitches[..]
                && self.dice.percent(25)
            {
                shape.offset = Some(self.var(self.habits.subscript, Role::Offset(levels[0], pitch.id)).into());
            }
        }
        let other = self.dice.pick(&[Ty::Unsigned(8), Ty::Signed(16), Ty::Unsigned(32)]);
        let ty = if self.dice.percent(if written { 5 } else { 12 }) { other } else { self.habits.data };
        let checked = self.habits.checked && (self.habits.spelling == Spelling::Iterators || self.dice.percent(92));
        self.nest.arrays.push(Array::new(ty, layout, checked, written));
        self.shapes.push(Shape { levels, ..shape });
        self.shapes.len() - 1
    }

    /// Which loops subscript a new array. Mostly an outer one runs along the rows, so that reordering pays.
    fn levels(&mut self, fewest: usize) -> Vec<usize> {
        let depth = self.scope.coordinates.len();
        let rank = self.dice.weighted(&[(2, 0), (10, 1), (58, 2), (30, 3)]).max(fewest).min(depth);
        let mut levels: Vec<usize> = (0..depth).collect();
        self.dice.shuffle(&mut levels);
        levels.truncate(rank);
        if self.dice.percent(75) {
            levels.sort_by(|a, b| b.cmp(a));
        }
        levels
    }

    fn pitch(&mut self, level: usize) -> Expr {
        match self.dice.below(if self.habits.fixed { 4 } else { 10 }) {
            0..4 => self.size(level),
            4..8 => self.var(self.habits.subscript, Role::Pitch(level)).into(),
            _ => Expr::Const(self.habits.subscript, self.constant_pitch(level)),
        }
    }

    fn constant_pitch(&mut self, level: usize) -> i64 {
        let roomy = match self.nest.family {
            Family::Sparse | Family::Regions | Family::Positions => 512,
            family if self.nest.sizes.len() == 2 || family.is_regular() => self.dice.pick(&[80, 128]),
            _ => 32,
        };
        if self.hazard(12) { self.dice.range(1..=9) } else { self.nest.sizes[level].unwrap_or(roomy) }
    }

    fn subscripts(&mut self, array: usize, moved: bool) -> Vec<Expr> {
        let mut levels = self.shapes[array].levels.clone();
        let written = self.nest.arrays[array].written;
        let strays = |builder: &mut Builder| builder.hazard(3) || !written && builder.dice.percent(3);
        if strays(self) {
            levels.reverse();
        }
        let margin = self.nest.style.margin;
        let mut odd = strays(self).then(|| self.dice.below(levels.len().max(1)));
        let mut subscripts = Vec::new();
        for (axis, level) in levels.into_iter().enumerate() {
            let mut subscript =
                self.scope.coordinates.get(level).cloned().unwrap_or(Expr::Const(self.habits.counter, margin));
            if odd.take_if(|odd| *odd == axis).is_some() {
                subscript = self.odd_subscript(subscript, level);
            } else if moved {
                let by = self.dice.range(-margin..=margin) + i64::from(self.hazard(15));
                subscript = self.shift(subscript, by);
            }
            subscripts.push(subscript);
        }
        subscripts
    }

    fn odd_subscript(&mut self, plain: Expr, level: usize) -> Expr {
        let size = self.size(level);
        let last = self.shift(size.clone(), -1);
        let other = self.coordinate();
        match self.dice.below(13) {
            0 => other,
            1 => self.add(plain, other),
            2 => self.sub(last, plain),
            3 => self.scale(plain, 2),
            4 => plain.op_const(
                self.dice.pick(&[Op::Div, Op::Rem, Op::Shr, Op::And, Op::Xor, Op::Or]),
                self.dice.range(1..=3),
            ),
            5 => self.shift(plain, 1).op(Op::Rem, size),
            6 => self.shift(plain, 1).op(Op::Min, last),
            7 => self.shift(plain.op_const(Op::Max, 1), -1),
            8 => self.mul(plain, other),
            9 => {
                let distance = self.knob(1);
                self.add(plain, distance)
            }
            11 => plain.op(self.dice.pick(&[Op::Div, Op::Rem]), self.knob(2)),
            10 => Expr::Const(plain.ty(), self.dice.range(0..=2)),
            _ => self.data_below(size),
        }
    }

    /// A number below `limit` that depends on data.
    pub(super) fn data_below(&mut self, limit: Expr) -> Expr {
        let ty = limit.ty();
        let array = self.array(false, 0);
        let data = self.access(array, false).load();
        let data = if data.ty().is_float() { data.compare_const(Cmp::Gt, 0) } else { data };
        data.cast(Ty::Unsigned(32)).op(Op::Rem, limit.op_const(Op::Max, 1)).cast(ty)
    }

    pub(super) fn element(&mut self, array: usize, subscripts: Vec<Expr>) -> Access {
        let Array { ty, layout, .. } = self.nest.arrays[array];
        let shape = self.shapes[array].clone();
        let wide = self.habits.subscript;
        let mut subscripts: Vec<Expr> = subscripts.into_iter().map(|subscript| subscript.cast(wide)).collect();
        let row = matches!(layout, Layout::Grid(_) | Layout::Table).then(|| subscripts.remove(0));
        if let (Some(stride), Some(last)) = (shape.stride, subscripts.last_mut()) {
            *last = self.mul(last.clone(), stride);
        }
        let mut subscripts = subscripts.into_iter();
        let mut index = subscripts.next().unwrap_or(Expr::Const(wide, 0));
        for (subscript, pitch) in subscripts.zip(shape.pitches) {
            let pitch = self.reloaded(pitch);
            index = self.add(self.mul(index, pitch), subscript);
        }
        if let Some(offset) = shape.offset {
            index = self.add(offset, index);
        }
        let field = self.dice.range(0..=shape.fields - 1);
        Access { array, ty, cursor: None, row, index: self.shift(self.scale(index, shape.fields), field) }
    }

    fn through(&mut self, array: usize, runner: Var, moved: bool) -> Access {
        let ty = self.nest.arrays[array].ty;
        let by = i64::from(moved && self.hazard(30));
        match self.nest.vars[runner.id].1 {
            Role::Cursor => {
                Access { array, ty, cursor: Some(runner), row: None, index: Expr::Const(Ty::Signed(32), by) }
            }
            _ => Access { array, ty, cursor: None, row: None, index: self.shift(runner.into(), by) },
        }
    }
}
