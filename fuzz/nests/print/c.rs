//! Prints a nest as C, and the body of one as C++.

use super::{c_helpers, comparison, cpp, indent, symbol, words};
use crate::nests::model::{
    Access, Compound, Expr, Language, Layout, Loop, MAX_ARRAYS, Manner, Nest, Op, Pragma, Role, SMALL_ARRAY, Spelling,
    Stmt, Ty, Unary, Var, Wiring,
};

pub fn kernel(nest: &Nest) -> String {
    let parameter = |id| parameter(nest, id);
    c_helpers::definitions(nest, parameter) + &function(nest, &format!("nest{}", nest.number), parameter)
}

pub fn function(nest: &Nest, symbol: &str, parameter: impl Fn(usize) -> String) -> String {
    let mut body = block(nest, &nest.body);
    for (slot, &var) in nest.results.iter().enumerate() {
        body += &format!("*({} *)(out + {slot}) = {};\n", name(var.ty), nest.name(var));
    }
    // The driver measures the frame in this call.
    body += &if is_recursive(nest) {
        let argument = |id: usize| if nest.arrays[id].local { format!(", unused{id}") } else { format!(", a{id}") };
        let arrays: String = (0..nest.arrays.len()).map(argument).collect();
        format!("if (descends()) observe({symbol}(values, out{arrays}));\n")
    } else {
        "descends();\n".into()
    };
    if let Some((ty, capacity)) = &nest.pushed {
        body = format!("Kept<{}> pushed;\npushed.reserve({});\n{body}", name(*ty), expr(nest, capacity));
    }
    for id in (0..nest.arrays.len()).filter(|&id| nest.arrays[id].local) {
        let zeros = if is_vector(nest, id) { String::new() } else { format!("memset(a{id}, 0, sizeof a{id});\n") };
        body = format!("{}\n{zeros}{body}", local_array(nest, id));
    }
    let used = words(&body);
    let mut head = String::new();
    for id in (0..nest.arrays.len()).filter(|id| used.contains(&*format!("len{id}"))) {
        head += &format!("size_t len{id} = values[{id}];\n");
    }
    for &(var, role) in nest.vars.iter().filter(|(var, _)| used.contains(&*nest.name(*var))) {
        let star = if role == Role::Cursor { "*" } else { "" };
        let first = if role.is_parameter() { format!("values[{}]", MAX_ARRAYS + var.id) } else { "{0}".into() };
        head += &format!("{} {star}{} = {first};\n", name(var.ty), nest.name(var));
    }
    let parameter = |id: usize| if nest.arrays[id].local { format!("void *unused{id}") } else { parameter(id) };
    let arrays: String = (0..nest.arrays.len()).map(|id| format!(", {}", parameter(id))).collect();
    let attributes =
        [(nest.style.compact, "__attribute__((minsize)) "), (nest.style.nonnull, "__attribute__((nonnull)) ")];
    let attribute: String = attributes.iter().filter(|attribute| attribute.0).map(|attribute| attribute.1).collect();
    format!(
        "{attribute}int {symbol}(const i64 *values, u64 *out{arrays}) {{\n{}}}\n",
        indent(&(head + &body + "return 0;"))
    )
}

fn is_recursive(nest: &Nest) -> bool {
    nest.language == Language::C && nest.style.accessors
}

fn is_vector(nest: &Nest, id: usize) -> bool {
    nest.language == Language::Cpp && cpp::is_container(nest, id)
}

fn local_array(nest: &Nest, id: usize) -> String {
    let ty = name(nest.arrays[id].ty);
    let length = if nest.arrays[id].is_small { SMALL_ARRAY.to_string() } else { format!("len{id} + 1") };
    if is_vector(nest, id) { format!("std::vector<{ty}> a{id}(len{id});") } else { format!("{ty} a{id}[{length}];") }
}

pub fn parameter(nest: &Nest, id: usize) -> String {
    let array = &nest.arrays[id];
    let ty = name(array.ty);
    let restrict = if nest.style.exclusive { "restrict " } else { "" };
    let pointer = format!("*{restrict}a{id}");
    match array.layout {
        Layout::Flat if nest.style.has_first_elements && !array.checked => format!("{ty} a{id}[{restrict}static 1]"),
        Layout::Flat => format!("{ty} {pointer}"),
        Layout::Grid(width) => format!("{ty} ({pointer})[{width}]"),
        Layout::Held | Layout::Table if array.checked => format!("row_{ty} {pointer}"),
        Layout::Held | Layout::Table => format!("{ty} *{pointer}"),
    }
}

pub fn name(ty: Ty) -> String {
    match ty {
        Ty::Bool => "_Bool".into(),
        Ty::Signed(bits) => format!("i{bits}"),
        Ty::Unsigned(bits) => format!("u{bits}"),
        Ty::Float(bits) => format!("f{bits}"),
        Ty::Compound(Compound::Complex(bits)) => format!("c{bits}"),
        Ty::Compound(Compound::Floats(_, lanes) | Compound::Integers(_, lanes)) => {
            format!("{}x{lanes}", name(ty.part()))
        }
    }
}

fn block(nest: &Nest, stmts: &[Stmt]) -> String {
    stmts.iter().map(|stmt| statement(nest, stmt) + "\n").collect()
}

fn statement(nest: &Nest, stmt: &Stmt) -> String {
    let expr = |value: &Expr| expr(nest, value);
    let braced = |stmts: &[Stmt]| format!("{{\n{}}}", indent(&block(nest, stmts)));
    match stmt {
        Stmt::Assign(var, value) => format!("{} = {};", nest.name(*var), expr(value)),
        // The value comes first because C leaves open which of two checks in one assignment fails first.
        Stmt::Store(to, value) => {
            format!("{{ {} value = {}; {} = value; }}", name(to.ty), expr(value), place(nest, to))
        }
        Stmt::OddStore(manner, to, value) => {
            let (ty, place) = (name(to.ty), place(nest, to));
            let store = match manner {
                Manner::Volatile => format!("*(volatile any_{ty} *)&{place} = value"),
                Manner::Atomic => format!("__atomic_store_n(&{place}, value, __ATOMIC_RELAXED)"),
                Manner::AtomicUpdate => format!("__atomic_fetch_add(&{place}, value, __ATOMIC_RELAXED)"),
                Manner::Call => format!("set_{ty}(&{place}, value)"),
            };
            format!("{{ {ty} value = {}; {store}; }}", expr(value))
        }
        Stmt::StopIf(condition) => format!("stop_if({});", expr(condition)),
        Stmt::Assume(condition) => format!("if (!{}) __builtin_unreachable();", expr(condition)),
        Stmt::Fence => "__atomic_thread_fence(__ATOMIC_SEQ_CST);".into(),
        Stmt::If(condition, then, otherwise) if otherwise.is_empty() => {
            format!("if ({}) {}", expr(condition), braced(then))
        }
        Stmt::If(condition, then, otherwise) => {
            format!("if ({}) {} else {}", expr(condition), braced(then), braced(otherwise))
        }
        Stmt::Loop(inner) if inner.spelling == Spelling::Helper => c_helpers::call(nest, inner),
        Stmt::Loop(inner) => for_loop(nest, inner),
        Stmt::HiddenStore(to, value) => format!("put(&{}, {}, {});", place(nest, to), expr(value), to.ty.bytes()),
        Stmt::Restricted(to, from) => {
            format!("restricted_{}(&{}, &{});", name(to.ty), place(nest, to), place(nest, from))
        }
        Stmt::Break => "break;".into(),
        Stmt::Return => "return 1;".into(),
        Stmt::Stop(exit) => format!("stop({exit}, 0);"),
        Stmt::SetRow(to, array) => format!("a{}[{}] = a{array};", to.array, to.row.as_ref().map_or("0".into(), expr)),
        Stmt::Allocate(id) if nest.language == Language::C && nest.style.vectors => {
            let ty = name(nest.arrays[*id].ty);
            let call = match nest.arrays.len() % 2 {
                0 => format!("malloc((len{id} + 1) * sizeof({ty}))"),
                _ => format!("calloc(len{id} + 1, sizeof({ty}))"),
            };
            format!("__attribute__((cleanup(release))) {ty} *a{id} = __builtin_{call};")
        }
        Stmt::Allocate(id) if nest.language == Language::Cpp && !is_vector(nest, *id) => {
            let ty = name(nest.arrays[*id].ty);
            format!("std::unique_ptr<{ty}[]> own{id}(new {ty}[len{id} + 1]); {ty} *a{id} = own{id}.get();")
        }
        Stmt::Allocate(id) => local_array(nest, *id),
        Stmt::Push(value) => format!("pushed.push_back({});", expr(value)),
        Stmt::Observe(value) => format!("observe({});", expr(value)),
        Stmt::Point(cursor, to) => format!("{} = &{};", nest.name(*cursor), place(nest, to)),
        Stmt::Clear(to, count) => {
            format!("memset(&{}, 0, (size_t){} * {});", place(nest, to), expr(count), to.ty.bytes())
        }
        Stmt::Copy(to, from, count) => {
            let function = if nest.style.exclusive { "memcpy" } else { "memmove" };
            format!(
                "{function}(&{}, &{}, (size_t){} * {});",
                place(nest, to),
                place(nest, from),
                expr(count),
                to.ty.bytes()
            )
        }
    }
}

/// `depth` loops in the form that OpenMP asks for.
fn canonical_loops(nest: &Nest, inner: &Loop, depth: usize) -> String {
    let body = match &inner.body[..] {
        [Stmt::Loop(nested)] if depth > 1 => canonical_loops(nest, nested, depth - 1),
        body => block(nest, body),
    };
    let (ty, counter) = (name(inner.counter.ty), nest.name(inner.counter));
    let (start, end) = (expr(nest, &inner.start), expr(nest, &inner.end));
    format!("for ({ty} {counter} = {start}; {counter} < {end}; {counter}++) {{\n{}}}\n", indent(&body))
}

pub fn for_loop(nest: &Nest, inner: &Loop) -> String {
    if let Some(Pragma::Parallel(depth, reduced)) = inner.pragma {
        let depth = if matches!(inner.body[..], [Stmt::Loop(_)]) { depth } else { 1 };
        let reduction =
            |(var, op): (Var, Op)| format!(" reduction({} : {})", symbol(op).unwrap_or("max"), nest.name(var));
        let clauses = format!("num_threads(1) collapse({depth}){}", reduced.map_or(String::new(), reduction));
        return format!("#pragma omp parallel for {clauses}\n{}", canonical_loops(nest, inner, depth.max(2)));
    }
    let (counter, test) = (nest.name(inner.counter), expr(nest, &inner.test()));
    let label = format!("label_{counter}");
    let (jump, inside, after) = match &inner.wiring {
        Wiring::SideEntry(condition) => {
            (format!("if ({test} && {}) goto {label};\n", expr(nest, condition)), format!("{label}:;\n"), String::new())
        }
        Wiring::AsmGoto => (format!("__asm__ goto(\"\" :::: {label});\n"), String::new(), format!("\n{label}:;")),
        _ => Default::default(),
    };
    let step = format!("{counter} = {}", expr(nest, &inner.next()));
    let (early, late) = if inner.steps_first() { (step + ";\n", String::new()) } else { (String::new(), step) };
    format!(
        "{counter} = {};\n{jump}{}for (; {test}; {late}) {{\n{}}}{after}",
        expr(nest, &inner.first()),
        inner.pragma.and_then(pragma).map_or(String::new(), |hint| format!("#pragma clang loop {hint}\n")),
        indent(&(inside + &early + &block(nest, &inner.body))),
    )
}

fn pragma(pragma: Pragma) -> Option<String> {
    Some(match pragma {
        Pragma::Unroll(count) => format!("unroll_count({count})"),
        Pragma::NoUnroll => "unroll(disable)".into(),
        Pragma::Vectorize(lanes) => format!("vectorize_width({lanes})"),
        Pragma::NoVectors => "vectorize(disable)".into(),
        Pragma::Interleave(count) => format!("interleave_count({count})"),
        Pragma::MustProgress | Pragma::OnlyForced | Pragma::Parallel(..) => return None,
    })
}

fn place(nest: &Nest, access: &Access) -> String {
    let id = access.array;
    let array = &nest.arrays[id];
    if is_vector(nest, id) {
        return cpp::element(nest, access, |index| expr(nest, index));
    }
    let check = match nest.style.check_returns {
        _ if is_recursive(nest) => "or_report",
        true => "OR_RETURN",
        false => "or_stop",
    };
    let subscript = |index: &Expr, length: &str| match array.checked {
        true => format!("[{check}({}, {length})]", expr(nest, index)),
        false => format!("[{}]", expr(nest, index)),
    };
    let length = format!("len{id}");
    let base = access.cursor.map_or(format!("a{id}"), |cursor| nest.name(cursor));
    let row = access.row.as_ref().map_or("[0]".into(), |row| subscript(row, &length));
    let element = match array.layout {
        Layout::Flat => base + &subscript(&access.index, &length),
        Layout::Grid(width) => base + &row + &subscript(&access.index, &width.to_string()),
        _ if array.checked => {
            format!("(*({{ __auto_type row = &{base}{row}; &row->data{}; }}))", subscript(&access.index, "row->length"))
        }
        _ => base + &row + &subscript(&access.index, ""),
    };
    if access.ty == array.ty { element } else { format!("(*(any_{} *)&{element})", name(access.ty)) }
}

fn expr(nest: &Nest, value: &Expr) -> String {
    let ty = value.ty();
    let expr = |operand: &Expr| expr(nest, operand);
    match value {
        Expr::Const(Ty::Float(bits), quarters) => {
            format!("({:?}{})", *quarters as f64 / 4.0, if *bits == 32 { "f" } else { "" })
        }
        Expr::Const(Ty::Compound(_), number) => splat(ty, &number.to_string()),
        Expr::Cast(Ty::Compound(_), operand) => splat(ty, &expr(operand)),
        Expr::Const(Ty::Signed(32), number @ 0..) => number.to_string(),
        Expr::Const(_, number) => format!("({}){number}", name(ty)),
        Expr::Var(var) => nest.name(*var),
        Expr::Load(access) => place(nest, access),
        Expr::OddLoad(manner, from) => {
            let (type_name, place) = (name(ty), place(nest, from));
            match manner {
                Manner::Volatile => format!("(*(volatile any_{type_name} *)&{place})"),
                Manner::Atomic => format!("__atomic_load_n(&{place}, __ATOMIC_RELAXED)"),
                Manner::AtomicUpdate => format!("__atomic_fetch_add(&{place}, 0, __ATOMIC_RELAXED)"),
                Manner::Call => format!("({type_name})get(&{place}, {})", ty.bytes()),
            }
        }
        Expr::Unary(Unary::Library(function), operand) => {
            format!("__builtin_{}({})", super::in_c(function, ty), expr(operand))
        }
        Expr::Unary(Unary::Callback(chooser), operand) => {
            format!("callbacks_{}[{} & 3]({})", name(ty), nest.name(*chooser), expr(operand))
        }
        Expr::Unary(Unary::Reciprocal, operand) => format!("reciprocal({})", expr(operand)),
        Expr::Unary(Unary::Convergent, operand) => format!("together({})", expr(operand)),
        Expr::Unary(Unary::Freeze | Unary::Spill | Unary::Arbitrary, _) => unreachable!("only IR has these"),
        Expr::Binary(op, _, operands) => binary(*op, ty, &expr(&operands[0]), &expr(&operands[1])),
        Expr::Compare(cmp, operands) => format!("({} {} {})", expr(&operands[0]), comparison(*cmp), expr(&operands[1])),
        Expr::ComparePointers(cmp, [left, right]) => {
            format!("({} {} {})", nest.name(*left), comparison(*cmp), nest.name(*right))
        }
        Expr::Select(parts) => format!("({} ? {} : {})", expr(&parts[0]), expr(&parts[1]), expr(&parts[2])),
        Expr::Cast(_, operand) => format!("({}){}", name(ty), expr(operand)),
        Expr::Positive(function, operand) => {
            format!("({function}({}{}) > 0)", expr(operand), super::further_arguments(function, ""))
        }
        Expr::Root(operand) => format!("root_{}({})", name(ty), expr(operand)),
    }
}

/// A vector with this number in each lane, or a complex number with this real part.
fn splat(ty: Ty, number: &str) -> String {
    format!("(({}){{0}} + ({}){number})", name(ty), name(ty.part()))
}

fn binary(op: Op, ty: Ty, left: &str, right: &str) -> String {
    let promoted = ty.bits() < 32;
    match (op, symbol(op)) {
        (Op::CheckedAdd, _) => format!("ADD_OR_RETURN({}, {left}, {right})", name(ty)),
        (Op::LooseAdd, _) => format!("loose_add({left}, {right})"),
        (Op::LooseMul, _) => format!("loose_mul({left}, {right})"),
        (Op::LooseMin, _) => format!("loose_min({left}, {right})"),
        (Op::LooseMax, _) => format!("loose_max({left}, {right})"),
        (_, None) => format!("{}_{}({left}, {right})", if op == Op::Min { "min" } else { "max" }, name(ty)),
        (_, Some(symbol)) if ty == Ty::Bool => format!("({left} {symbol}{symbol} {right})"),
        (Op::Add | Op::Sub | Op::Mul, Some(symbol)) if ty.is_signed() || promoted => {
            format!("({})((u{}){left} {symbol} {right})", name(ty), ty.bits().max(32))
        }
        (_, Some(symbol)) if promoted => format!("({})({left} {symbol} {right})", name(ty)),
        (_, Some(symbol)) => format!("({left} {symbol} {right})"),
    }
}
