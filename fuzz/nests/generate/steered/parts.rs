//! The arrays, conditions and statements of a steered nest.

use super::{Names, Writer};
use crate::nests::model::{Access, Array, Cmp, Control, Expr, Layout, Op, Stmt, Ty, Var};

/// An array of a steered nest, which is made when it is first used.
#[derive(Clone, Copy, PartialEq)]
pub enum Object {
    Target,
    Source,
    Results,
    Size(usize),
    /// A size behind a second pointer.
    FarSize,
    Limit(usize),
    Flag(usize),
    Shift,
    Pitch,
    Indices,
    Limits,
    Flags,
    Biased,
    /// An array whose purpose is to lie on one of the above.
    Out(usize),
    TargetRows,
    SourceRows,
    /// A table of pointers to single integers.
    Cells,
    /// An array behind a second pointer.
    Matrix,
    /// A table that is only written, and the row that it gets.
    RowsOut,
    Spare,
}

impl Object {
    fn array(self, ty: Ty) -> Array {
        let layout = match self {
            Object::FarSize | Object::Matrix => Layout::Held,
            Object::TargetRows | Object::SourceRows | Object::Cells | Object::RowsOut => Layout::Table,
            _ => Layout::Flat,
        };
        let control = match self {
            Object::Size(_) | Object::FarSize => Control::Size,
            Object::Limit(_) | Object::Limits => Control::Limit,
            Object::Flag(_) | Object::Flags => Control::Flag,
            Object::Pitch => Control::Pitch,
            Object::Indices => Control::Index,
            Object::Biased => Control::Biased,
            _ => Control::Small,
        };
        Array { control: Some(control), ..Array::new(ty, layout, false, false) }
    }
}

impl Writer<'_> {
    fn at(&mut self, object: Object, index: impl Into<Expr>) -> Access {
        let array = self.objects.iter().position(|known| *known == object).unwrap_or_else(|| {
            self.objects.push(object);
            self.builder.nest.arrays.push(object.array(self.ty));
            self.objects.len() - 1
        });
        Access { array, ty: self.ty, cursor: None, row: None, index: index.into() }
    }

    fn in_row(&mut self, object: Object, row: impl Into<Expr>, index: impl Into<Expr>) -> Access {
        Access { row: Some(row.into()), ..self.at(object, index) }
    }

    pub(super) fn get(&mut self, object: Object, index: impl Into<Expr>) -> Expr {
        self.at(object, index).load()
    }

    pub(super) fn only(&mut self, object: Object) -> Expr {
        self.get(object, self.number(0))
    }

    fn write(&mut self, to: Access, value: impl Into<Expr>) -> Stmt {
        self.builder.nest.arrays[to.array].written = true;
        Stmt::Store(to, value.into())
    }

    pub(super) fn put(&mut self, object: Object, index: impl Into<Expr>, value: impl Into<Expr>) -> Stmt {
        let to = self.at(object, index);
        self.write(to, value)
    }

    fn increase(&mut self, to: Access, by: Expr) -> Stmt {
        self.write(to.clone(), to.load().op(Op::Add, by))
    }

    fn table_index(&mut self, scope: &[Var]) -> Expr {
        let v = scope.get(self.table_level).copied().filter(|_| self.chance(60)).unwrap_or_else(|| self.pick(scope));
        match self.below(17) {
            0 => v + self.only(Object::Shift),
            1..7 => {
                let half = Expr::from(v).op_const(Op::Div, 2);
                self.pick(&[v + 1, v - 1, self.number(5) - v, v * 2, half, self.number(0)])
            }
            _ => v.into(),
        }
    }

    fn in_table(&mut self, object: Object, scope: &[Var]) -> Expr {
        let index = self.table_index(scope);
        self.get(object, index)
    }

    /// A small index that is the 32-bit sum of large parts.
    pub(super) fn wrapping_index(&mut self, counter: Var) -> Expr {
        let Names { value, bias, .. } = self.names;
        let (left, right) = match self.chance(50) {
            true => (self.get(Object::Biased, counter), bias.into()),
            false => (self.get(Object::Indices, counter) - 1, value + 1),
        };
        left.cast(Ty::Unsigned(32)).op(Op::Add, right)
    }

    pub(super) fn size(&mut self) -> Expr {
        let Names { n, m, l, .. } = self.names;
        if !self.chance(self.odds.loaded) {
            return self.pick(&[n.into(), n.into(), m.into(), m.into(), l.into(), self.number(4)]);
        }
        match self.below(6) {
            0 => self.only(Object::FarSize),
            1 => {
                let shift = self.only(Object::Shift);
                self.get(Object::Size(0), shift)
            }
            which => self.only(Object::Size(which % 2)),
        }
    }

    pub(super) fn condition(&mut self, scope: &[Var]) -> Expr {
        let Names { n, m, l, value, .. } = self.names;
        let (v, w) = (self.pick(scope), self.pick(scope));
        let (outer, inner) = (scope[0], scope[scope.len() - 1]);
        let (left, cmp, right) = match self.below(if scope.len() > 1 { 26 } else { 16 }) {
            0..5 => {
                let (cmp, bound) = self.pick(&[(Cmp::Gt, 0), (Cmp::Gt, 1), (Cmp::Lt, 2), (Cmp::Eq, 0), (Cmp::Eq, 2)]);
                (v.into(), cmp, self.number(bound))
            }
            5 => (Expr::from(v).op_const(Op::And, 1), Cmp::Ne, self.number(0)),
            6 => (value.into(), Cmp::Ne, self.number(0)),
            7 => self.pick(&[(v.into(), Cmp::Lt, l.into()), (v.into(), Cmp::Ge, value.into())]),
            8 => (v + 1, Cmp::Lt, n.into()),
            9 | 10 => self.pick(&[(v + w, Cmp::Lt, m.into()), (v + w, Cmp::Ge, l.into())]),
            11 | 12 => (v.into(), self.pick(&[Cmp::Lt, Cmp::Ge]), self.size()),
            13 => (self.only(Object::Flag(1)), Cmp::Eq, self.number(0)),
            14 => (self.get(Object::Source, v), Cmp::Gt, self.number(1)),
            15 => (self.get(Object::Source, v), Cmp::Gt, self.number(3)),
            16..22 => (outer.into(), self.pick(&[Cmp::Lt, Cmp::Ge, Cmp::Ne]), inner.into()),
            _ => self.pick(&[(outer * 2, Cmp::Le, inner.into()), (outer.into(), Cmp::Ge, inner * 2)]),
        };
        left.compare(cmp, right)
    }

    fn limit(&mut self, scope: &[Var]) -> Expr {
        match self.below(7) {
            0 | 1 => self.names.limit.into(),
            which @ 2..5 => self.only(Object::Limit(which % 2)),
            _ => self.in_table(Object::Limits, scope),
        }
    }

    /// Whether `value` has reached `limit`, at times by an unsigned comparison, as in a bounds check.
    fn reaches(&mut self, value: Expr, limit: Expr) -> Expr {
        let ty = if self.chance(40) { Ty::Unsigned(self.ty.bits()) } else { self.ty };
        value.cast(ty).compare(Cmp::Ge, limit)
    }

    pub(super) fn is_set(&mut self, flag: Expr) -> Expr {
        flag.compare_const(self.pick(&[Cmp::Gt, Cmp::Ne]), 0)
    }

    pub(super) fn exit_condition(&mut self, scope: &[Var]) -> Expr {
        let Names { width, position, current, .. } = self.names;
        let (v, w) = (self.pick(scope), self.pick(scope));
        if self.odds.reloads && self.chance(50) {
            let value = self.pick(&[v.into(), v.into(), v + w]);
            return self.reaches(value, current.into());
        }
        let value = match self.below(19) {
            _ if self.odds.walks && self.chance(50) => self.pick(&[position.into(), position.into(), position + v]),
            0..7 => v.into(),
            7 => v * width + w,
            8 => v + w,
            9 => self.in_table(Object::Indices, scope),
            10 => self.only(Object::Shift) + v,
            11 => return Expr::from(v).compare(Cmp::Eq, self.limit(scope)),
            12 => {
                let row = self.table_index(scope);
                return self.in_row(Object::Cells, row, self.number(0)).load().compare_const(Cmp::Gt, 3);
            }
            13 => {
                let shift = self.only(Object::Shift);
                return self.get(Object::Limits, shift).compare(Cmp::Le, v);
            }
            which => {
                let flag =
                    if which < 17 { self.only(Object::Flag(which % 2)) } else { self.in_table(Object::Flags, scope) };
                return self.is_set(flag);
            }
        };
        let limit = self.limit(scope);
        self.reaches(value, limit)
    }

    /// Mostly has the innermost counter choose the row, so that the nest is worth reordering.
    fn element(&mut self, scope: &[Var], flat: Object, rows: Object) -> Access {
        let width = self.names.width;
        let (mut row, mut column) = (scope[scope.len() - 1], self.pick(&scope[..scope.len() - 1]));
        if self.chance(15) {
            (row, column) = (column, row);
        }
        if !self.chance(self.odds.loaded + 10) {
            let start = self.pick(&[row * width, row * width, row * 16]);
            return self.at(flat, start + column);
        }
        let index = match self.below(12) {
            0..4 => return self.in_row(rows, row, column),
            4 => {
                let row = self.table_index(&[row]);
                return self.in_row(rows, row, column);
            }
            5 => {
                let index = column + self.only(Object::Shift);
                return self.in_row(rows, row, index);
            }
            6 => return self.at(Object::Matrix, row * width + column),
            7 => row * self.only(Object::Pitch) + column,
            8 => row * width + column + self.only(Object::Shift),
            9 => self.get(Object::Indices, row) * 16 + column,
            10 => row * width + self.get(Object::Indices, column),
            _ => {
                let shift = self.only(Object::Shift);
                row * 16 + column + self.get(Object::Indices, shift)
            }
        };
        self.at(flat, index)
    }

    pub(super) fn work(&mut self, scope: &[Var], total: Var) -> Stmt {
        let target = |writer: &mut Self| writer.element(scope, Object::Target, Object::TargetRows);
        let source = |writer: &mut Self| writer.element(scope, Object::Source, Object::SourceRows).load();
        let (to, by) = match self.below(6) {
            0 => (target(self), source(self)),
            1 => (target(self), self.number(1)),
            2 => (self.at(Object::Results, scope[scope.len() - 1]), source(self)),
            3 => {
                let to = target(self);
                return self.write(to, self.names.value);
            }
            _ => return Stmt::Assign(total, Expr::from(total).op(Op::Add, source(self))),
        };
        self.increase(to, by)
    }

    /// A store that may change a bound, a flag, an index or a row pointer.
    pub(super) fn store(&mut self, scope: &[Var]) -> Stmt {
        let Names { l, value, .. } = self.names;
        let (v, zero) = (self.pick(scope), self.number(0));
        let value = self.pick(&[value.into(), value.into(), zero.clone(), self.number(1), self.number(7), v.into()]);
        let to = match self.below(10) {
            0 => self.at(Object::Out(0), zero),
            which @ (1 | 2) => self.at(Object::Out(which % 2), v),
            3 => self.at(Object::Out(0), scope[scope.len() - 1] * 8 + scope[0]),
            4 => {
                let index = v + self.only(Object::Shift);
                self.at(Object::Out(1), index)
            }
            5 => {
                let to = self.at(Object::Out(1), v);
                return self.increase(to, self.number(1));
            }
            6 => {
                return Stmt::SetRow(self.in_row(Object::RowsOut, v, zero.clone()), self.at(Object::Spare, zero).array);
            }
            7 => {
                let (table, near) = if self.chance(40) { (Object::Indices, v + 1) } else { (Object::Limits, v - 1) };
                let index = self.pick(&[near, v + 8, v + l]);
                self.at(table, index)
            }
            8 => self.in_row(Object::SourceRows, v, zero),
            _ => self.in_row(Object::Cells, v, zero),
        };
        self.write(to, value)
    }
}
