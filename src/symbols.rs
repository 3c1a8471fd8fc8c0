//! A function's name as its author wrote it. The plugin and the command each include this file.

use cpp_demangle::{DemangleOptions, Symbol};

pub fn source_name(symbol: &str) -> String {
    if let Ok(path) = rustc_demangle::try_demangle(symbol) {
        // The older mangling of Rust is also that of C++ variables, so this comes first.
        return without_turbofish(&format!("{path:#}"));
    }
    let cpp = || {
        let symbol = Symbol::new(symbol.split('.').next().filter(|symbol| symbol.starts_with("_Z"))?).ok()?;
        symbol.demangle_with_options(&DemangleOptions::new().no_params().no_return_type()).ok()
    };
    // flang writes `_QMmodulePprocedure`, with all names in lower case.
    let fortran = || Some(symbol.strip_prefix("_Q")?.rsplit_once('P')?.1.to_owned());
    cpp().or_else(fortran).unwrap_or_else(|| symbol.to_owned())
}

/// Drops each `::<...>`, which can be longer than a screen is wide.
fn without_turbofish(path: &str) -> String {
    let Some((before, rest)) = path.split_once("::<").filter(|(_, rest)| !rest.starts_with("impl ")) else {
        return path.to_owned();
    };
    let (rest, mut depth) = (rest.replace("->", "→"), 1);
    let closes = |c: char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0
    };
    format!("{before}{}", without_turbofish(rest.split_once(closes).map_or("", |(_, after)| after)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gets_its_own_spelling() {
        let symbols = ["_ZN1a1f17h0123456789abcdefE", "_ZN5image4blurEPfi.1", "_QMworkPblur", "f"];
        assert_eq!(symbols.map(source_name), ["a::f", "image::blur", "blur", "f"]);
        assert_eq!(without_turbofish("a::f::<b::C<fn() -> u8>>::{closure#0}"), "a::f::{closure#0}");
    }
}
