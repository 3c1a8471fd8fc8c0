//! Prints a nest as Fortran. Unsigned integers keep their bits in signed ones.
//!
//! The generator gives Fortran no pointers, bounds checks or odd instructions.

use super::{indent, symbol, words};
use crate::nests::model::{Access, Cmp, Expr, Layout, Loop, MAX_ARRAYS, Nest, Op, Order, Role, Stmt, Ty, Unary};

pub fn kernel(nest: &Nest) -> String {
    let printer = Printer { nest, pitches: (0..nest.arrays.len()).map(|id| pitch(nest, id)).collect() };
    let mut body = printer.block(&nest.body);
    for (slot, &var) in nest.results.iter().enumerate() {
        let wide = if var.ty.is_float() { Ty::Float(64) } else { Ty::Signed(64) };
        let value = printer.expr(&Expr::from(var).cast(wide));
        body += &match wide {
            Ty::Float(_) => format!("call put_real(out({slot}), {value})\n"),
            _ => format!("out({slot}) = {value}\n"),
        };
    }
    // The driver measures the frame in this call.
    body += "status = descends()\n";
    // The body gets its parameters by reference, as a Fortran procedure usually does.
    let (mut names, mut arguments, mut scalars, mut locals) = <(String, String, String, String)>::default();
    let used = words(&body);
    for &(var, role) in &nest.vars {
        let var_name = nest.name(var);
        if role.is_parameter() {
            names += &format!(", {var_name}");
            arguments += &format!(", {}", value_of(var.id, var.ty));
            scalars += &format!("{}, intent(in) :: {var_name}\n", name(var.ty));
        } else if used.contains(&*var_name) {
            scalars += &format!("{} :: {var_name}\n", name(var.ty));
            locals += &format!("{var_name} = {}\n", printer.expr(&Expr::Const(var.ty, 0)));
        }
    }
    let (mut pointers, mut outside, mut inside) = <(String, String, String)>::default();
    for (id, array) in nest.arrays.iter().enumerate() {
        let (shape, argument) = printer.shape(id);
        if array.local {
            pointers += &format!(", len{id}");
            arguments += &format!(", values({id})");
            outside += &format!("integer(8) :: len{id}\n");
            inside += &format!("integer(8), intent(in) :: len{id}\n{} :: a{id}(0:len{id})\n", name(array.ty));
            inside += &format!("integer(8) :: place{id}\n");
            locals += &format!("do place{id} = 0, len{id}\n    a{id}(place{id}) = 0\nend do\n");
            continue;
        }
        pointers += &format!(", a{id}");
        arguments += &format!(", {argument}");
        outside += &format!("{}, target :: a{id}(0:*)\n", name(array.ty));
        inside += &format!("{} :: a{id}({shape})\n", name(array.ty));
    }
    let mut views = String::new();
    for (id, pitch) in printer.pitches.iter().enumerate().filter(|_| nest.style.vectors) {
        let Some(pitch) = pitch else { continue };
        let pitch = if let Expr::Var(var) = pitch { value_of(var.id, var.ty) } else { printer.expr(pitch) };
        outside += &format!("{}, pointer :: view{id}(:, :)\n", name(nest.arrays[id].ty));
        // Flang would list every subscript of a section with constant bounds.
        outside += &format!("integer(8) :: last{id}\n");
        views += &format!("last{id} = {EXTENT} * {pitch}\nview{id}(1:{pitch}, 1:{EXTENT}) => a{id}(0:last{id})\n");
    }
    let (number, out) = (nest.number, "integer(8) :: out(0:*)\n");
    format!(
        "module kernel{number}\nuse driver\ncontains\n\
         integer(4) function nest{number}_body(out{names}{pointers}) result(status)\n{}end function\n\n\
         integer(4) function nest{number}(values, out{pointers}) bind(c)\n{}end function\nend module\n",
        indent(&format!("{out}{scalars}{inside}{locals}status = 1\n{body}")),
        indent(&format!(
            "integer(8) :: values(0:*)\n{out}{outside}{views}!dir$ noinline\n\
             nest{number} = nest{number}_body(out{arguments})"
        )),
    )
}

/// More columns than any input has.
const EXTENT: &str = "100000_8";

fn value_of(id: usize, ty: Ty) -> String {
    format!("int(values({}), {})", MAX_ARRAYS + id, ty.bytes())
}

fn name(ty: Ty) -> String {
    match ty {
        Ty::Bool => "logical".into(),
        Ty::Float(_) => format!("real({})", ty.bytes()),
        _ => format!("integer({})", ty.bytes()),
    }
}

/// The row, the pitch and the column of a subscript that has those.
fn split(index: &Expr) -> Option<[&Expr; 3]> {
    let Expr::Binary(Op::ExactAdd, _, terms) = index else { return None };
    let [Expr::Binary(Op::ExactMul, _, factors), column] = &**terms else { return None };
    let pitch = if let Expr::Cast(Ty::Signed(64), narrow) = &factors[1] { narrow } else { &factors[1] };
    Some([&factors[0], pitch, column])
}

/// The first extent of an array that can be declared with two dimensions.
fn pitch(nest: &Nest, id: usize) -> Option<Expr> {
    if let Layout::Grid(width) = nest.arrays[id].layout {
        return Some(Expr::Const(Ty::Signed(32), width));
    }
    let mut pitches = Vec::new();
    for stmt in &mut nest.body.clone() {
        stmt.each_access(&mut |access| {
            pitches.extend((access.array == id).then(|| split(&access.index).map(|parts| parts[1].clone())));
        });
    }
    let is_fixed = |pitch: &Expr| match pitch {
        Expr::Var(var) => matches!(nest.vars[var.id].1, Role::Size(_) | Role::Pitch(_)),
        other => matches!(other, Expr::Const(..)),
    };
    pitches.first()?.clone().filter(|pitch| is_fixed(pitch) && pitches.iter().all(|other| *other == pitches[0]))
}

struct Printer<'a> {
    nest: &'a Nest,
    pitches: Vec<Option<Expr>>,
}

impl Printer<'_> {
    /// How the body declares an array, and the argument for it.
    fn shape(&self, id: usize) -> (String, String) {
        match &self.pitches[id] {
            None => ("0:*".into(), format!("a{id}")),
            Some(_) if self.nest.style.vectors => ("0:, 0:".into(), format!("view{id}")),
            Some(pitch) => (format!("0:{} - 1, 0:*", self.expr(pitch)), format!("a{id}")),
        }
    }

    fn block(&self, stmts: &[Stmt]) -> String {
        stmts.iter().map(|stmt| self.statement(stmt) + "\n").collect()
    }

    fn statement(&self, stmt: &Stmt) -> String {
        let body = |stmts: &[Stmt]| indent(&self.block(stmts));
        match stmt {
            Stmt::Assign(var, value) => format!("{} = {}", self.nest.name(*var), self.expr(value)),
            Stmt::Store(to, value) => format!("{} = {}", self.place(to), self.expr(value)),
            Stmt::If(condition, then, otherwise) => {
                let otherwise = if otherwise.is_empty() { String::new() } else { format!("else\n{}", body(otherwise)) };
                format!("if ({}) then\n{}{otherwise}end if", self.expr(condition), body(then))
            }
            Stmt::Loop(inner) => self.do_loop(inner),
            Stmt::Break => "exit".into(),
            Stmt::Return => "return".into(),
            Stmt::Observe(value) => format!("call observe({})", self.expr(value)),
            Stmt::StopIf(condition) => format!("call stop_if(merge(1, 0, {}))", self.expr(condition)),
            Stmt::Assume(_) => "continue".into(),
            _ => unreachable!("Fortran has no such statement"),
        }
    }

    fn do_loop(&self, inner: &Loop) -> String {
        let (counter, first) = (self.nest.name(inner.counter), self.expr(&inner.first()));
        let body = indent(&self.block(&inner.body));
        if !inner.is_range() {
            let (test, next) = (self.expr(&inner.test()), self.expr(&inner.next()));
            return format!("{counter} = {first}\ndo while ({test})\n{body}    {counter} = {next}\nend do");
        }
        let last = match inner.order {
            Order::Below => self.expr(&(inner.end.clone() - 1)),
            _ => self.expr(inner.limit().1),
        };
        let step = match inner.step {
            _ if inner.order == Order::Down => ", -1".into(),
            Expr::Const(_, 1) => String::new(),
            _ => format!(", {}", self.expr(&inner.step)),
        };
        format!("do {counter} = {first}, {last}{step}\n{body}end do")
    }

    fn place(&self, access: &Access) -> String {
        let id = access.array;
        let [row, column] = match (&access.row, split(&access.index).filter(|_| self.pitches[id].is_some())) {
            (Some(row), _) => [row, &access.index],
            (None, Some([row, _, column])) => [row, column],
            (None, None) => return format!("a{id}({})", self.expr(&access.index)),
        };
        format!("a{id}({}, {})", self.expr(column), self.expr(row))
    }

    fn expr(&self, value: &Expr) -> String {
        let (ty, kind) = (value.ty(), value.ty().bytes());
        match value {
            Expr::Const(Ty::Bool, number) => if *number == 0 { ".false." } else { ".true." }.into(),
            Expr::Const(Ty::Float(_), quarters) => format!("({:?}_{kind})", *quarters as f64 / 4.0),
            Expr::Const(_, number) => match Ty::Signed(ty.bits()).wrap((*number).into()) {
                number @ 0.. => format!("{number}_{kind}"),
                number => format!("({}_{kind} - 1_{kind})", number + 1),
            },
            Expr::Var(var) => self.nest.name(*var),
            Expr::Load(access) => self.place(access),
            Expr::Unary(Unary::Reciprocal, operand) => format!("reciprocal({})", self.expr(operand)),
            Expr::Unary(Unary::Library(function), operand) => format!("{function}({})", self.expr(operand)),
            Expr::Binary(op, _, operands) => binary(*op, ty, &self.expr(&operands[0]), &self.expr(&operands[1])),
            Expr::Compare(cmp, operands) => {
                compare(*cmp, operands[0].ty(), &self.expr(&operands[0]), &self.expr(&operands[1]))
            }
            Expr::Select(parts) => {
                format!("merge({}, {}, {})", self.expr(&parts[1]), self.expr(&parts[2]), self.expr(&parts[0]))
            }
            Expr::Cast(_, operand) => {
                let number = match operand.ty() {
                    Ty::Bool => format!("merge(1, 0, {})", self.expr(operand)),
                    from if ty.is_float() || ty.bits() > from.bits() => magnitude(from, &self.expr(operand)),
                    _ => self.expr(operand),
                };
                format!("{}({number}, {kind})", if ty.is_float() { "real" } else { "int" })
            }
            Expr::Root(operand) => format!("sqrt(abs({}))", self.expr(operand)),
            _ => unreachable!("Fortran has no such expression"),
        }
    }
}

/// The number that a value stands for, in a wider kind if it is unsigned.
fn magnitude(ty: Ty, value: &str) -> String {
    match ty {
        Ty::Unsigned(bits) => format!("iand(int({value}, {kind}), maskr({bits}, {kind}))", kind = 2 * ty.bytes()),
        _ => value.into(),
    }
}

fn compare(cmp: Cmp, ty: Ty, left: &str, right: &str) -> String {
    let relation = if cmp == Cmp::Ne { "/=" } else { super::comparison(cmp) };
    format!("({} {relation} {})", magnitude(ty, left), magnitude(ty, right))
}

fn binary(op: Op, ty: Ty, left: &str, right: &str) -> String {
    let call = |function: &str| format!("{function}({left}, {right})");
    let (wide_left, wide_right, kind) = (magnitude(ty, left), magnitude(ty, right), ty.bytes());
    match op {
        Op::And if ty == Ty::Bool => format!("({left} .and. {right})"),
        Op::Or if ty == Ty::Bool => format!("({left} .or. {right})"),
        Op::And => call("iand"),
        Op::Or => call("ior"),
        Op::Xor => call("ieor"),
        Op::Shr => call(if ty.is_signed() { "shifta" } else { "shiftr" }),
        Op::Div if !ty.is_float() => format!("int({wide_left} / {wide_right}, {kind})"),
        Op::Rem => format!("int(mod({wide_left}, {wide_right}), {kind})"),
        Op::Min | Op::LooseMin if ty.is_float() => call("min"),
        Op::Max | Op::LooseMax if ty.is_float() => call("max"),
        Op::Min => format!("int(min({wide_left}, {wide_right}), {kind})"),
        Op::Max => format!("int(max({wide_left}, {wide_right}), {kind})"),
        _ => format!("({left} {} {right})", symbol(op).expect("the others have an operator")),
    }
}
