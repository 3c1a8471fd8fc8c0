//! A short seeded campaign of nests whose unread memory is unreadable. `fuzz/loads/run.py` runs longer ones.

mod common;

use common::{in_repository, plugin, succeed, tool};

/// The number on the report's line `NAME: NUMBER`.
fn count(report: &str, name: &str) -> u64 {
    let number = report.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok());
    number.unwrap_or_else(|| panic!("no count of {name} in\n{report}"))
}

/// No nest may fail, and enough nests and runs must be reordered for that to mean something.
#[test]
fn guards_load_only_what_the_original_loads() {
    let mut campaign = tool(in_repository("fuzz/loads/run.py"));
    let report = succeed(campaign.args(["--nests", "600", "--seed", "1", "--plugin"]).arg(plugin())).stdout;
    println!("{report}");
    let percent = |part, whole| 100 * count(&report, part) / count(&report, whole);
    assert!(percent("nests whose copy ran", "nests") >= 25, "too few nests ran their reordered copy");
    assert!(percent("runs that took the copy", "runs") >= 15, "too few runs took the reordered copy");
    assert!(percent("nests that differ without the plugin", "nests") < 2, "too many nests were set aside");
}
