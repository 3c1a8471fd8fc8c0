//! Prints loops as functions of their own, in C and C++. Each gets the variables and arrays that it names.

use super::{c, indent, words};
use crate::nests::model::{Loop, Nest, Spelling, Stmt};

/// The helpers of a nest. `array` declares an array as a parameter.
pub fn definitions(nest: &Nest, array: impl Fn(usize) -> String + Copy) -> String {
    fn helpers(block: &[Stmt]) -> Vec<&Loop> {
        let inside = |stmt| match stmt {
            &Stmt::Loop(ref inner) if inner.spelling == Spelling::Helper => vec![&**inner],
            Stmt::Loop(inner) => helpers(&inner.body),
            Stmt::If(_, then, otherwise) => [helpers(then), helpers(otherwise)].concat(),
            _ => Vec::new(),
        };
        block.iter().flat_map(inside).collect()
    }
    let mut all: Vec<_> = helpers(&nest.body).into_iter().map(|inner| definition(nest, inner, array)).collect();
    all.dedup();
    all.concat()
}

pub fn call(nest: &Nest, inner: &Loop) -> String {
    let arguments: Vec<_> = parameters(nest, inner, |_| String::new()).into_iter().map(|(name, _)| name).collect();
    let assignment = inner.scalar().map_or(String::new(), |var| nest.name(var) + " = ");
    format!("{assignment}{}({});", symbol(nest, inner), arguments.join(", "))
}

/// The plugin may look into a `noinline` function only if that stores nothing.
fn definition(nest: &Nest, inner: &Loop, array: impl Fn(usize) -> String) -> String {
    let parameters: Vec<_> = parameters(nest, inner, array).into_iter().map(|(_, declared)| declared).collect();
    let (ty, result) = inner.scalar().map_or(("void".into(), String::new()), |var| (c::name(var.ty), nest.name(var)));
    format!(
        "{}static {ty} {}({}) {{\n{}}}\n",
        if inner.stores() { "" } else { "__attribute__((noinline)) " },
        symbol(nest, inner),
        parameters.join(", "),
        indent(&format!("{}\nreturn {result};", c::for_loop(nest, inner))),
    )
}

/// Equal loops share a helper.
fn symbol(nest: &Nest, inner: &Loop) -> String {
    let digest = c::for_loop(nest, inner).bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31) ^ u32::from(byte));
    format!("helper{}_{digest:08x}", nest.number)
}

/// The name and the declaration of each.
fn parameters(nest: &Nest, inner: &Loop, array: impl Fn(usize) -> String) -> Vec<(String, String)> {
    let text = c::for_loop(nest, inner);
    let declared = |ty: &str, name: String| (name.clone(), format!("{ty} {name}"));
    let arrays =
        (0..nest.arrays.len()).flat_map(|id| [(format!("a{id}"), array(id)), declared("size_t", format!("len{id}"))]);
    let vars = nest.vars.iter().map(|&(var, _)| declared(&c::name(var.ty), nest.name(var)));
    let used = words(&text);
    arrays.chain(vars).filter(|(name, _)| used.contains(&**name)).collect()
}
