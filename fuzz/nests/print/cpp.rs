//! Prints a nest as C++: the body is that of C, but arrays are containers, whose checks throw.

use super::{c, c_helpers};
use crate::nests::model::{Access, Expr, Layout, Nest, Role, Stmt};

pub fn kernel(nest: &Nest) -> String {
    let number = nest.number;
    let ids = 0..nest.arrays.len();
    let parameter = |id| match container(nest, id) {
        Some((ty, _)) => format!("{ty} a{id}"),
        None => c::parameter(nest, id),
    };
    let argument = |id| format!(", {}", container(nest, id).map_or(format!("Any{{a{id}}}"), |container| container.1));
    let pointers: String = ids.clone().map(|id| format!(", void *a{id}")).collect();
    format!(
        "{}extern \"C\" __attribute__((noinline)) {}\n\
         extern \"C\" __attribute__((optnone)) int nest{number}(const i64 *values, u64 *out{pointers}) try {{\n    \
         return nest{number}_body(values, out{});\n}} catch (const std::exception &error) {{\n    \
         return caught(error);\n}}\n",
        c_helpers::definitions(nest, parameter),
        c::function(nest, &format!("nest{number}_body"), parameter),
        ids.map(argument).collect::<String>(),
    )
}

/// Arrays that are reached through other pointers or types stay as they are in C.
pub fn is_container(nest: &Nest, id: usize) -> bool {
    let array = &nest.arrays[id];
    let is_bulk = |stmt: &Stmt| matches!(stmt, Stmt::Clear(..) | Stmt::Copy(..));
    let has_pointers =
        || nest.vars.iter().any(|var| var.1 == Role::Cursor) || nest.body.iter().any(|stmt| stmt.any(&is_bulk));
    nest.style.vectors
        && array.holds.is_empty()
        && !matches!(array.layout, Layout::Grid(_))
        && (array.checked || array.layout != Layout::Flat || !has_pointers())
}

/// The type of a parameter that is a container, and the argument for it.
fn container(nest: &Nest, id: usize) -> Option<(String, String)> {
    let array = &nest.arrays[id];
    let ty = c::name(array.ty);
    let constant = if array.written { "" } else { "const " };
    let rows = format!("Rows<{ty}>(a{id}, values[{id}], {})", array.checked);
    (is_container(nest, id) && !array.local).then(|| match array.layout {
        Layout::Table => (format!("{constant}std::vector<std::vector<{ty}>> &"), format!("{rows}.all()")),
        Layout::Held => (format!("{constant}std::vector<{ty}> &"), format!("{rows}.all()[0]")),
        _ if array.checked || id.is_multiple_of(2) => {
            (format!("{constant}std::vector<{ty}> &"), format!("Vector<{ty}>(a{id}, values[{id}]).get()"))
        }
        _ => (format!("std::span<{ty}>"), format!("std::span<{ty}>(Any{{a{id}}}.as<{ty}>(), values[{id}])")),
    })
}

pub fn element(nest: &Nest, access: &Access, expr: impl Fn(&Expr) -> String) -> String {
    let array = &nest.arrays[access.array];
    let subscript = |index| if array.checked { format!(".at({})", expr(index)) } else { format!("[{}]", expr(index)) };
    let element =
        format!("a{}{}", access.array, access.row.iter().chain([&access.index]).map(subscript).collect::<String>());
    if access.ty == array.ty { element } else { format!("(*(any_{} *)&{element})", c::name(access.ty)) }
}
