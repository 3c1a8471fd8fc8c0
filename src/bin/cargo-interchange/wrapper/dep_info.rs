//! The file in which rustc lists what a crate depends on. Cargo rebuilds the crate when any of that changes.

use anyhow::{Context, Result};
use std::{
    env,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

const VARIABLE: &str = "# env-dep:";

/// Whether the crate reads `variable`, with `env!` or `option_env!`.
pub fn mentions(dep_info: &Path, variable: &str) -> bool {
    let start = format!("{VARIABLE}{variable}=");
    fs::read_to_string(dep_info).is_ok_and(|text| text.lines().any(|line| line.starts_with(&start)))
}

/// The files that the crate was made from. Each has a rule of its own, `FILE:`.
pub fn files(dep_info: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(dep_info).unwrap_or_default();
    let rules = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.strip_suffix(':'));
    rules.map(|file| file.replace("\\ ", " ").into()).collect()
}

/// Lists `variables` with their present values, as if the crate had read them.
pub fn depend_on(dep_info: &Path, variables: &[&str]) -> Result<()> {
    let lines: String = variables.iter().map(|name| line(name, env::var(name).ok().as_deref())).collect();
    File::options()
        .append(true)
        .open(dep_info)
        .and_then(|mut file| write!(file, "\n{lines}"))
        .with_context(|| format!("cannot add to {}", dep_info.display()))
}

fn line(name: &str, value: Option<&str>) -> String {
    let escaped = value.map(|value| value.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r"));
    format!("{VARIABLE}{name}{}\n", escaped.map(|value| format!("={value}")).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::line;

    #[test]
    fn unset_empty_and_odd_values_stay_apart() {
        assert_eq!(line("A", None), "# env-dep:A\n");
        assert_eq!(line("A", Some("")), "# env-dep:A=\n");
        assert_eq!(line("A", Some("x\\\ny")), "# env-dep:A=x\\\\\\ny\n");
    }
}
