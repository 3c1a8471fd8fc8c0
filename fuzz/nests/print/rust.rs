//! Prints a nest as Rust. Checked arrays of an exclusive nest are slices, and all others are raw pointers.

use super::{comparison, indent, rust_iterators, symbol, words};
use crate::nests::model::{
    Access, Cmp, Expr, Family, Layout, Loop, MAX_ARRAYS, Manner, Nest, Op, Order, Role, Spelling, Stmt, Ty, Unary, Var,
};

pub fn kernel(nest: &Nest) -> String {
    let number = nest.number;
    let mut body = block(nest, &nest.body);
    for (slot, &var) in nest.results.iter().enumerate() {
        body += &format!("*out.add({slot}).cast() = {};\n", nest.name(var));
    }
    // The driver measures the frame in this call.
    body += "descends();\n";
    if let Some((ty, capacity)) = &nest.pushed {
        let vector = format!("Vec::<{}>::with_capacity({} as usize)", name(*ty), expr(nest, capacity));
        body = match nest.style.vectors {
            true => format!("let mut pushed = {vector};\n{body}Kept(pushed);\n"),
            false => format!("let mut kept = Kept({vector});\nlet pushed = &mut kept.0;\n{body}"),
        };
    }
    for id in (0..nest.arrays.len()).filter(|&id| nest.arrays[id].local) {
        body = format!("{}\n{body}", local_array(nest, id));
    }
    let used = words(&body);
    let mut head = String::from(if nest.style.cleanup { "let _cleanup = Cleanup;\n" } else { "" });
    let needed: Vec<String> = (0..nest.arrays.len()).filter_map(|id| Some(nest.name(variant(nest, id)?))).collect();
    let (mut parameters, mut arguments) = (String::new(), String::new());
    let mut pass = |name: &str, ty: &str, argument: &str| {
        if used.contains(name) || needed.iter().any(|needed| needed == name) {
            parameters += &format!("{name}: {ty}, ");
            arguments += &format!("{argument}, ");
        }
    };
    for id in 0..nest.arrays.len() {
        let (ty, argument) = array_parameter(nest, id);
        match variant(nest, id).filter(|_| used.contains(&*format!("source{id}"))) {
            Some(present) => {
                let (element, present) = (name(nest.arrays[id].ty), nest.name(present));
                pass(
                    &format!("source{id}"),
                    &format!("(*const Row<{element}>, usize)"),
                    &format!("(a{id}.cast(), *values.add({id}) as _)"),
                );
                head += &format!("let source{id} = Source::new({present} != 0, source{id});\n");
            }
            None => pass(&format!("a{id}"), &ty, &argument),
        }
        pass(&format!("len{id}"), "usize", &format!("*values.add({id}) as _"));
    }
    for &(var, role) in &nest.vars {
        let (var_name, ty) = (nest.name(var), name(var.ty));
        if role.is_parameter() {
            pass(&var_name, &ty, &format!("*values.add({}) as _", MAX_ARRAYS + var.id));
        } else if used.contains(&*var_name) {
            let pointer = if role == Role::Cursor { "*mut " } else { "" };
            head += &format!("let mut {var_name}: {pointer}{ty} = std::mem::zeroed();\n");
        }
    }
    let pointers: String = (0..nest.arrays.len()).map(|id| format!(", a{id}: *mut u8")).collect();
    format!(
        "#[no_mangle]\n#[inline(never)]\n\
         pub unsafe fn nest{number}_body({parameters}out: *mut u64) -> i32 {{\n{}}}\n\n\
         #[no_mangle]\n\
         pub unsafe extern \"C\" fn nest{number}(values: *const i64, out: *mut u64{pointers}) -> i32 {{\n    \
         catch(&|| nest{number}_body({arguments}out))\n}}\n",
        indent(&(head + &body + "0")),
    )
}

fn local_array(nest: &Nest, id: usize) -> String {
    let view = if is_slice(nest, id) { "as_mut_slice" } else { "as_mut_ptr" };
    format!("let mut work = vec![0{}; len{id}];\nlet a{id} = work.{view}();", name(nest.arrays[id].ty))
}

/// The parameter that says whether an enum holds this table.
fn variant(nest: &Nest, id: usize) -> Option<Var> {
    nest.arrays[id].variant.filter(|_| is_slice(nest, id) && nest.arrays[id].layout == Layout::Table)
}

/// A condition, which is a pattern if it asks for the variant of an enum.
fn condition(nest: &Nest, test: &Expr) -> String {
    let asks = |present: Var| *test == Expr::from(present).compare_const(Cmp::Ne, 0);
    match (0..nest.arrays.len()).find(|&id| variant(nest, id).is_some_and(asks)) {
        Some(id) => format!("let Source::Rows(a{id}) = &source{id}"),
        None => expr(nest, test),
    }
}

pub fn is_slice(nest: &Nest, id: usize) -> bool {
    nest.style.exclusive && nest.arrays[id].checked
}

/// The type of an array parameter, and the argument for it.
fn array_parameter(nest: &Nest, id: usize) -> (String, String) {
    let array = &nest.arrays[id];
    let ty = name(array.ty);
    let (borrow, from_raw) = if array.written { ("&mut ", "from_raw_parts_mut") } else { ("&", "from_raw_parts") };
    if nest.style.vectors && is_slice(nest, id) {
        match array.layout {
            Layout::Held => return (format!("{borrow}Vec<{ty}>"), format!("&mut vectors(a{id}.cast(), 1).0[0]")),
            Layout::Table => {
                // Behind a reference to the outer vector, its pointer and length are in memory too.
                let rows = if id.is_multiple_of(2) { format!("Vec<Vec<{ty}>>") } else { format!("[Vec<{ty}>]") };
                return (format!("{borrow}{rows}"), format!("&mut vectors(a{id}.cast(), *values.add({id}) as _).0"));
            }
            Layout::Flat | Layout::Grid(_) => {}
        }
    }
    let element = match array.layout {
        Layout::Flat => ty,
        Layout::Grid(width) => format!("[{ty}; {width}]"),
        _ if is_slice(nest, id) => format!("{borrow}[{ty}]"),
        _ if array.checked => format!("Row<{ty}>"),
        _ => format!("*mut {ty}"),
    };
    match array.layout {
        _ if !is_slice(nest, id) => (format!("*mut {element}"), format!("a{id}.cast()")),
        Layout::Held => (format!("{borrow}{element}"), format!("{borrow}*a{id}.cast()")),
        _ => (format!("{borrow}[{element}]"), format!("std::slice::{from_raw}(a{id}.cast(), *values.add({id}) as _)")),
    }
}

fn name(ty: Ty) -> String {
    match ty {
        Ty::Bool => "bool".into(),
        Ty::Unsigned(64) => "usize".into(),
        Ty::Signed(bits) => format!("i{bits}"),
        Ty::Unsigned(bits) => format!("u{bits}"),
        Ty::Float(bits) => format!("f{bits}"),
        Ty::Compound(_) => unreachable!("only C and C++ have these"),
    }
}

fn block(nest: &Nest, stmts: &[Stmt]) -> String {
    stmts.iter().map(|stmt| statement(nest, stmt) + "\n").collect()
}

fn braced(nest: &Nest, stmts: &[Stmt]) -> String {
    format!("{{\n{}}}", indent(&block(nest, stmts)))
}

fn statement(nest: &Nest, stmt: &Stmt) -> String {
    let expr = |value: &Expr| expr(nest, value);
    let pointer = |to: &Access| format!("(&raw mut {})", place(nest, to));
    match stmt {
        Stmt::Assign(var, value) => format!("{} = {};", nest.name(*var), expr(value)),
        Stmt::Store(to, value) if to.ty != nest.arrays[to.array].ty => {
            format!("{}.cast::<{}>().write_unaligned({});", pointer(to), name(to.ty), expr(value))
        }
        Stmt::Store(to, value) => format!("{} = {};", place(nest, to), expr(value)),
        Stmt::OddStore(manner, to, value) => {
            let (pointer, value) = (pointer(to), expr(value));
            match manner {
                Manner::Volatile => format!("{pointer}.write_volatile({value});"),
                Manner::Atomic => format!("{}.store({value}, Relaxed);", atomic(to.ty, &pointer)),
                Manner::AtomicUpdate => format!("{}.fetch_add({value}, Relaxed);", atomic(to.ty, &pointer)),
                Manner::Call => format!("set({pointer}, {value});"),
            }
        }
        Stmt::StopIf(condition) => format!("stop_if({});", expr(condition)),
        Stmt::Assume(condition) => format!("std::hint::assert_unchecked({});", expr(condition)),
        Stmt::Fence => "fence(SeqCst);".into(),
        Stmt::If(test, then, otherwise) if otherwise.is_empty() => {
            format!("if {} {}", condition(nest, test), braced(nest, then))
        }
        Stmt::If(test, then, otherwise) => {
            format!("if {} {} else {}", condition(nest, test), braced(nest, then), braced(nest, otherwise))
        }
        Stmt::Loop(inner) if inner.spelling == Spelling::Helper => {
            let (walk, scalar) = (range_loop(nest, inner), inner.scalar().map(|var| nest.name(var)));
            match scalar {
                Some(it) => {
                    format!("{it} = helper(|| {{\n{}}});", indent(&format!("let mut {it} = {it};\n{walk}\n{it}")))
                }
                None => format!("helper(|| {walk});"),
            }
        }
        Stmt::Loop(inner) if inner.is_range() => range_loop(nest, inner),
        Stmt::Loop(inner) => {
            let mut body = inner.body.clone();
            body.insert(if inner.steps_first() { 0 } else { body.len() }, Stmt::Assign(inner.counter, inner.next()));
            format!(
                "{} = {};\nwhile {} {}",
                nest.name(inner.counter),
                expr(&inner.first()),
                expr(&inner.test()),
                braced(nest, &body)
            )
        }
        Stmt::HiddenStore(to, value) => {
            format!("put({}.cast(), {} as u64, {});", pointer(to), expr(value), to.ty.bytes())
        }
        Stmt::Restricted(to, from) => format!("restricted(&mut {}, &{});", place(nest, to), place(nest, from)),
        Stmt::Break => "break;".into(),
        Stmt::Return => "return 1;".into(),
        Stmt::Stop(exit) => format!("panic!(\"exit {exit}\");"),
        Stmt::SetRow(to, array) => {
            format!("*a{}.offset({} as isize) = a{array};", to.array, to.row.as_ref().map_or("0".into(), expr))
        }
        Stmt::Allocate(id) => local_array(nest, *id),
        Stmt::Push(value) => format!("pushed.push({});", expr(value)),
        Stmt::Observe(value) => format!("observe({} as u64);", expr(value)),
        Stmt::Point(cursor, to) => format!("{} = {};", nest.name(*cursor), pointer(to)),
        // No unreadable page follows a vector, so an input that makes it too short must panic.
        Stmt::Clear(to, count) if nest.arrays[to.array].local && is_slice(nest, to.array) => {
            format!(
                "a{}[{} as usize..][..{} as usize].fill(Default::default());",
                to.array,
                expr(&to.index),
                expr(count)
            )
        }
        Stmt::Clear(to, count) => format!("{}.write_bytes(0, {} as usize);", pointer(to), expr(count)),
        Stmt::Copy(to, from, count) => {
            let method = if nest.style.exclusive { "copy_from_nonoverlapping" } else { "copy_from" };
            format!("{}.{method}({}, {} as usize);", pointer(to), pointer(from), expr(count))
        }
    }
}

fn atomic(ty: Ty, pointer: &str) -> String {
    let name = name(ty);
    format!("Atomic{}{}::from_ptr({pointer})", name[..1].to_uppercase(), &name[1..])
}

fn range_loop(nest: &Nest, inner: &Loop) -> String {
    let counter = nest.name(inner.counter);
    let dots = if inner.order == Order::Through { "..=" } else { ".." };
    let mut range = format!("({}{dots}{})", expr(nest, &inner.start), expr(nest, &inner.end));
    if inner.order == Order::Down {
        range += ".rev()";
    }
    if !matches!(inner.step, Expr::Const(_, 1)) {
        range += &format!(".step_by({} as usize)", expr(nest, &inner.step));
    }
    let (counter, range, body) = match rust_iterators::rewrite(nest, inner, &range) {
        Some(rewritten) => rewritten,
        None => (counter, range, inner.body.clone()),
    };
    if let [start @ .., Stmt::Push(value)] = &body[..]
        && inner.spelling == Spelling::Closure
        && !start.iter().any(|stmt| stmt.any(&|stmt| matches!(stmt, Stmt::Push(_))))
    {
        let closure = indent(&(block(nest, start) + &expr(nest, value)));
        return format!("pushed.append(&mut {range}.map(|{counter}| {{\n{closure}}}).collect());");
    }
    let is_closure = inner.spelling == Spelling::Closure
        || inner.spelling == Spelling::Iterators && inner.counter.id.is_multiple_of(3);
    // LLVM may make two loops of one with `continue`.
    if let [Stmt::If(test, then, otherwise)] = &body[..]
        && nest.family == Family::Invariants
        && !is_closure
    {
        let skip = format!("if !{} {{\n{}}}\n", expr(nest, test), indent(&(block(nest, otherwise) + "continue;")));
        return format!("for {counter} in {range} {{\n{}}}", indent(&(skip + &block(nest, then))));
    }
    if !is_closure || body.iter().any(Stmt::jumps) {
        return format!("for {counter} in {range} {}", braced(nest, &body));
    }
    match &body[..] {
        [Stmt::Assign(var, Expr::Binary(Op::Add, _, terms))] if var.ty.is_float() && terms[0] == Expr::Var(*var) => {
            format!(
                "{} += {range}.map(|{counter}| {}).sum::<{}>();",
                nest.name(*var),
                expr(nest, &terms[1]),
                name(var.ty)
            )
        }
        [Stmt::Assign(var, value)] => {
            format!("{0} = {range}.fold({0}, |{0}, {counter}| {1});", nest.name(*var), expr(nest, value))
        }
        body => format!("{range}.for_each(|{counter}| {});", braced(nest, body)),
    }
}

fn place(nest: &Nest, access: &Access) -> String {
    let id = access.array;
    let array = &nest.arrays[id];
    if is_slice(nest, id) && access.cursor.is_some() {
        // An iterator's item has taken the array's name.
        return format!("(*a{id})");
    }
    let base = access.cursor.map_or(format!("a{id}"), |cursor| nest.name(cursor));
    let subscript = |index: &Expr| expr(nest, &index.clone().cast(Ty::Unsigned(64)));
    let (row, index) = (access.row.as_ref().map(subscript), subscript(&access.index));
    if is_slice(nest, id) {
        return row.into_iter().chain([index]).fold(base, |place, index| format!("{place}[{index}]"));
    }
    let step = |index: &str| match array.checked {
        true => format!("add(check({index}, len{id}))"),
        false => format!("offset({index} as isize)"),
    };
    let row = format!("(*{base}.{})", row.map_or("add(0)".into(), |row| step(&row)));
    match array.layout {
        Layout::Flat => format!("(*{base}.{})", step(&index)),
        Layout::Grid(_) => format!("{row}[{index}]"),
        _ if array.checked => format!("(*{row}.at({index}))"),
        _ => format!("(*{row}.{})", step(&index)),
    }
}

pub fn expr(nest: &Nest, value: &Expr) -> String {
    let ty = value.ty();
    let expr = |operand: &Expr| expr(nest, operand);
    match value {
        Expr::Const(Ty::Bool, number) => (*number != 0).to_string(),
        Expr::Const(_, number) => {
            let digits = if ty.is_float() {
                format!("{:?}", *number as f64 / 4.0)
            } else {
                ty.wrap((*number).into()).to_string()
            };
            if digits.starts_with('-') { format!("({digits}{})", name(ty)) } else { digits + &name(ty) }
        }
        Expr::Var(var) => nest.name(*var),
        Expr::Load(access) if ty == nest.arrays[access.array].ty => place(nest, access),
        Expr::Load(access) => format!("(&raw const {}).cast::<{}>().read_unaligned()", place(nest, access), name(ty)),
        Expr::OddLoad(manner, from) => {
            let pointer = format!("(&raw mut {})", place(nest, from));
            match manner {
                Manner::Volatile => format!("{pointer}.read_volatile()"),
                Manner::Atomic => format!("{}.load(Relaxed)", atomic(ty, &pointer)),
                Manner::AtomicUpdate => format!("{}.fetch_add(0, Relaxed)", atomic(ty, &pointer)),
                Manner::Call => format!("get({pointer})"),
            }
        }
        Expr::Unary(Unary::Library("log"), operand) => format!("{}.ln()", expr(operand)),
        Expr::Unary(Unary::Library(function), operand) => format!("{}.{function}()", expr(operand)),
        Expr::Unary(Unary::Callback(chooser), operand) => {
            format!("callbacks_{}[{} as usize & 3]({})", name(ty), nest.name(*chooser), expr(operand))
        }
        Expr::Unary(Unary::Reciprocal, operand) => format!("reciprocal({})", expr(operand)),
        Expr::Unary(..) => unreachable!("only IR and C have these"),
        Expr::Binary(op, _, operands) => {
            let (left, right) = (expr(&operands[0]), expr(&operands[1]));
            match (op, symbol(*op)) {
                (Op::Add, _) if !ty.is_float() => format!("{left}.wrapping_add({right})"),
                (Op::Sub, _) if !ty.is_float() => format!("{left}.wrapping_sub({right})"),
                (Op::Mul, _) if !ty.is_float() => format!("{left}.wrapping_mul({right})"),
                (Op::CheckedAdd, _) => format!("add_or_return!({left}, {right})"),
                (_, Some(symbol)) => format!("({left} {symbol} {right})"),
                (Op::LooseMin, _) => format!("{left}.min({right})"),
                (Op::LooseMax, _) => format!("{left}.max({right})"),
                // `f64::min` may return either of two zeros.
                (_, None) if ty.is_float() => {
                    format!("{}({left}, {right})", if *op == Op::Min { "lesser" } else { "greater" })
                }
                (_, None) => format!("{left}.{}({right})", if *op == Op::Min { "min" } else { "max" }),
            }
        }
        Expr::Compare(cmp, operands) => format!("({} {} {})", expr(&operands[0]), comparison(*cmp), expr(&operands[1])),
        Expr::ComparePointers(cmp, [left, right]) => {
            format!("({} {} {})", nest.name(*left), comparison(*cmp), nest.name(*right))
        }
        Expr::Select(parts) => {
            format!("(if {} {{ {} }} else {{ {} }})", expr(&parts[0]), expr(&parts[1]), expr(&parts[2]))
        }
        Expr::Cast(_, operand) if operand.ty() == Ty::Bool => format!("({} as u8 as {})", expr(operand), name(ty)),
        Expr::Cast(_, operand) => format!("({} as {})", expr(operand), name(ty)),
        Expr::Positive(..) => unreachable!("Rust makes no promise about errno"),
        Expr::Root(operand) => format!("{}.abs().sqrt()", expr(operand)),
    }
}
