//! Prints expressions and addresses as LLVM IR.

use super::ir::Writer;
use crate::nests::model::{Access, Cmp, Expr, Layout, MAX_RESULTS, Op, Ty, Unary};

pub fn name(ty: Ty) -> String {
    match ty {
        Ty::Float(32) => "float".into(),
        Ty::Float(_) => "double".into(),
        _ => format!("i{}", ty.bits()),
    }
}

pub fn constant(ty: Ty, number: i64) -> String {
    match ty {
        Ty::Float(_) => format!("{:?}", number as f64 / 4.0),
        _ => Ty::Signed(ty.bits()).wrap(number.into()).to_string(),
    }
}

impl Writer<'_> {
    pub fn expr(&mut self, value: &Expr) -> String {
        let ty = value.ty();
        let instruction = match value {
            Expr::Const(_, number) => return constant(ty, *number),
            Expr::Var(var) => return self.here.values[var.id].clone(),
            Expr::Load(from) => return self.load(None, from),
            Expr::OddLoad(manner, from) => return self.load(Some(*manner), from),
            Expr::Unary(unary, operand) => {
                let operand = format!("{} {}", name(ty), self.expr(operand));
                match unary {
                    Unary::Freeze => format!("freeze {operand}"),
                    Unary::Spill => {
                        self.emit("call void @llvm.lifetime.start.p0(ptr %local)".into());
                        self.emit(format!("store {operand}, ptr %local"));
                        let loaded = self.define(format!("load {}, ptr %local", name(ty)));
                        self.emit("call void @llvm.lifetime.end.p0(ptr %local)".into());
                        return loaded;
                    }
                    Unary::Arbitrary => format!("freeze {} {}", name(ty), self.define(format!("shl nuw {operand}, 7"))),
                    Unary::Callback(_) => unreachable!("only source code has these"),
                    Unary::Library(function) => format!("call {} @{}({operand})", name(ty), super::in_c(function, ty)),
                    Unary::Reciprocal => format!("call i32 @reciprocal({operand})"),
                    Unary::Convergent => format!("call i32 @together({operand})"),
                }
            }
            Expr::Binary(Op::Add, Ty::Float(bits), operands)
                if self.nest.style.fuses && matches!(operands[1], Expr::Binary(Op::Mul, ..)) =>
            {
                let [term, Expr::Binary(_, _, factors)] = &**operands else { unreachable!("the guard matched") };
                let [term, left, right] = [term, &factors[0], &factors[1]].map(|operand| self.expr(operand));
                format!("call {0} @llvm.fmuladd.f{bits}({0} {left}, {0} {right}, {0} {term})", name(ty))
            }
            Expr::Binary(op, _, operands) => {
                let (left, right) = (self.expr(&operands[0]), self.expr(&operands[1]));
                self.binary(*op, ty, &left, &right)
            }
            Expr::Compare(cmp, operands) => {
                let ty = operands[0].ty();
                format!("{} {} {}, {}", predicate(*cmp, ty), name(ty), self.expr(&operands[0]), self.expr(&operands[1]))
            }
            Expr::ComparePointers(cmp, cursors) => {
                let [left, right] = cursors.map(|cursor| &self.here.values[cursor.id]);
                format!("{} ptr {left}, {right}", predicate(*cmp, self.nest.target.size_ty()))
            }
            Expr::Select(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                format!("select i1 {condition}, {0} {then}, {0} {otherwise}", name(ty))
            }
            Expr::Cast(_, operand) => {
                let value = self.expr(operand);
                return self.cast(value, operand.ty(), ty);
            }
            Expr::Positive(function, operand) => {
                let operand = self.expr(operand);
                let more = super::further_arguments(function, "double ");
                let result = self.define(format!("call double @{function}(double {operand}{more})"));
                format!("fcmp ogt double {result}, 0.0")
            }
            Expr::Root(operand) => {
                let call = |function: &str, value: &str| {
                    format!("call {0} @llvm.{function}.f{1}({0} {value})", name(ty), ty.bits())
                };
                let value = self.expr(operand);
                call("sqrt", &self.define(call("fabs", &value)))
            }
        };
        self.define(instruction)
    }

    pub fn cast(&mut self, value: String, from: Ty, to: Ty) -> String {
        let Some(cast) = cast(from, to) else { return value };
        self.define(format!("{cast} {} {value} to {}", name(from), name(to)))
    }

    pub fn address(&mut self, access: &Access) -> String {
        let id = access.array;
        let array = &self.nest.arrays[id];
        let (element, size) = (name(array.ty), name(self.nest.target.size_ty()));
        let mut base = access.cursor.map_or(format!("%a{id}"), |cursor| self.here.values[cursor.id].clone());
        let mut length = format!("%len{id}");
        if let Some(row) = &access.row {
            let row = self.subscript(row, array.checked.then_some(&length));
            let entry = match array.layout {
                Layout::Grid(width) => format!("[{width} x {element}]"),
                _ if array.checked => format!("{{ ptr, {size} }}"),
                _ => "ptr".into(),
            };
            base = self.define(format!("getelementptr inbounds {entry}, ptr {base}, {size} {row}"));
        }
        match array.layout {
            Layout::Flat => {}
            Layout::Grid(width) => length = width.to_string(),
            Layout::Held | Layout::Table => {
                let field = self.define(format!("getelementptr inbounds ptr, ptr {base}, {size} 1"));
                length = self.define(format!("load {size}, ptr {field}"));
                base = self.define(format!("load ptr, ptr {base}"));
            }
        }
        if self.nest.style.accessors && access.cursor.is_none() {
            return self.accessor(access, &base, &length);
        }
        let index = self.subscript(&access.index, array.checked.then_some(&length));
        // A cursor ends up a whole row past the array.
        let inbounds = if access.cursor.is_some() { "" } else { "inbounds " };
        self.define(format!("getelementptr {inbounds}{element}, ptr {base}, {size} {index}"))
    }

    fn subscript(&mut self, index: &Expr, length: Option<&String>) -> String {
        let size = self.nest.target.size_ty();
        let (index, size) = (self.expr(&index.clone().cast(size)), name(size));
        let Some(length) = length else { return index };
        let inside = self.define(format!("icmp ult {size} {index}, {length}"));
        let (pass, fail) = (self.fresh("inside"), self.fresh("outside"));
        self.emit(format!("br i1 {inside}, label %{pass}, label %{fail}"));
        self.open(&fail);
        if self.nest.style.check_returns {
            let to = self.define(format!("getelementptr i64, ptr %out, i32 {MAX_RESULTS}"));
            self.emit(format!("store {size} {index}, ptr {to}"));
            self.emit("ret i32 2".into());
        } else {
            self.emit(format!("call void @stop({size} {index}, {size} {length})"));
            self.emit("unreachable".into());
        }
        self.open(&pass);
        index
    }

    fn binary(&mut self, op: Op, ty: Ty, left: &str, right: &str) -> String {
        let (sign, no_wrap) = if ty.is_signed() { ("s", "nsw") } else { ("u", "nuw") };
        let float = if ty.is_float() { "f" } else { "" };
        let type_name = name(ty);
        let instruction = match op {
            Op::CheckedAdd => unreachable!("only source code has this"),
            Op::Add => format!("{float}add"),
            Op::Sub => format!("{float}sub"),
            Op::Mul => format!("{float}mul"),
            Op::ExactAdd => format!("add {no_wrap}"),
            Op::ExactSub => format!("sub {no_wrap}"),
            Op::ExactMul => format!("mul {no_wrap}"),
            Op::LooseAdd => "fadd reassoc nsz".into(),
            Op::LooseMul => "fmul reassoc".into(),
            Op::LooseMin | Op::LooseMax => {
                let function = format!("llvm.{}num.f{}", if op == Op::LooseMin { "min" } else { "max" }, ty.bits());
                return format!(
                    "call reassoc nnan nsz {type_name} @{function}({type_name} {left}, {type_name} {right})"
                );
            }
            Op::Div if ty.is_float() => "fdiv".into(),
            Op::Div => format!("{sign}div"),
            Op::Rem => format!("{sign}rem"),
            Op::And => "and".into(),
            Op::Or => "or".into(),
            Op::Xor => "xor".into(),
            Op::Shr => if ty.is_signed() { "ashr" } else { "lshr" }.into(),
            Op::Min | Op::Max if ty.is_float() => {
                let cmp = predicate(if op == Op::Min { Cmp::Lt } else { Cmp::Gt }, ty);
                let first = self.define(format!("{cmp} {type_name} {left}, {right}"));
                return format!("select i1 {first}, {type_name} {left}, {type_name} {right}");
            }
            Op::Min | Op::Max => {
                let function = if op == Op::Min { "min" } else { "max" };
                return format!(
                    "call {type_name} @llvm.{sign}{function}.{type_name}({type_name} {left}, {type_name} {right})"
                );
            }
        };
        format!("{instruction} {type_name} {left}, {right}")
    }
}

fn predicate(cmp: Cmp, ty: Ty) -> String {
    let relation = match cmp {
        Cmp::Lt => "lt",
        Cmp::Le => "le",
        Cmp::Gt => "gt",
        Cmp::Ge => "ge",
        Cmp::Eq => "eq",
        Cmp::Ne => "ne",
    };
    match ty {
        Ty::Float(_) => format!("fcmp o{relation}"),
        _ if matches!(cmp, Cmp::Eq | Cmp::Ne) => format!("icmp {relation}"),
        Ty::Signed(_) => format!("icmp s{relation}"),
        _ => format!("icmp u{relation}"),
    }
}

fn cast(from: Ty, to: Ty) -> Option<&'static str> {
    Some(match (from, to) {
        (Ty::Float(from), Ty::Float(to)) if from < to => "fpext",
        (Ty::Float(_), Ty::Float(_)) => "fptrunc",
        (Ty::Float(_), Ty::Unsigned(_)) => "fptoui",
        (Ty::Float(_), _) => "fptosi",
        (Ty::Signed(_), Ty::Float(_)) => "sitofp",
        (_, Ty::Float(_)) => "uitofp",
        _ if from.bits() == to.bits() => return None,
        _ if from.bits() > to.bits() => "trunc",
        (Ty::Signed(_), _) => "sext",
        _ => "zext",
    })
}
