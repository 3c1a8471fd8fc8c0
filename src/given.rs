//! The options that the user has given: in the variable, and in the flags from pkg-config.
//!
//! Caches see a compiler's arguments and not the variable. A plugin can add no argument that every host takes, so the
//! flags carry the options in one of LLVM's own that does nothing: `--filter-print-funcs=loop-interchange:OPTIONS:end`.

use crate::options::VARIABLE;
use std::sync::LazyLock;
use std::{env, fs};

const START: &str = "--filter-print-funcs=loop-interchange:";
/// What `launch` adds, which stands for the variable's value.
const KEY: &str = "--filter-print-funcs=key-";

pub static OPTIONS: LazyLock<String> = LazyLock::new(|| {
    let variable = env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
    let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let expanded = |word: String| word.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()).unwrap_or(word);
    let line = arguments.map(expanded).collect::<Vec<_>>().join("\n");
    let Some(flagged) = in_flags(&line) else { return variable };
    // ccache sets this for the compiler that it runs. It would keep the object for builds with other options.
    if !variable.is_empty() && env::var_os("CCACHE_DISABLE").is_some() && !line.contains(KEY) {
        eprintln!(
            "warning: loop-interchange ignores {VARIABLE} here, since ccache cannot see it; \
             pass `--define-variable=options=OPTIONS` to pkg-config, or compile through `loop-interchange launch`"
        );
        return flagged;
    }
    format!("{flagged};{variable}")
});

fn in_flags(line: &str) -> Option<String> {
    let flag = line.rsplit_once(START)?.1.split_whitespace().next()?;
    // pkg-config escapes each `;`, and a shell that substitutes its output leaves the backslash.
    Some(flag.rsplit_once(":end")?.0.replace('\\', ""))
}

#[cfg(test)]
mod tests {
    use super::in_flags;

    #[test]
    fn options_are_found_among_other_arguments() {
        let found = |flag: &str| in_flags(&format!("clang\n-mllvm=--filter-print-funcs={flag}\na:end.c"));
        assert_eq!(found(r"loop-interchange:only=a::end\;trace:end").unwrap(), "only=a::end;trace");
        assert_eq!(found("loop-interchange::end").unwrap(), "");
        assert_eq!(found("main"), None);
    }
}
