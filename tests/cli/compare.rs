//! `compare`.

use crate::project::{KERNEL, MAIN, Project, Run};
use serde_json::json;

/// Promises that two slices are apart and passes the same memory twice, so the new order changes the result.
/// The nest is at line 3 of `dep`.
const BROKEN_PROMISE: &str = "#[inline(never)]
pub fn shift(to: &mut [u64], from: &[u64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            to[i * cols + j] = from[i * cols + j] + 1;
        }
    }
}
";

#[test]
fn equal_programs_get_a_speed_up_with_its_spread() {
    let app = Project::app();
    let echo = "fn main() { work(); let name = std::env::args().next().unwrap();
        assert_eq!(std::io::read_to_string(std::io::stdin()).unwrap().len(), 200_000); println!(\"{name}\") }";
    app.write("src/main.rs", format!("{KERNEL}{}{echo}", MAIN.replace("main", "work")));
    let piped = |flags: &str| {
        app.command("sh")
            .arg("-c")
            .arg(format!("head -c 200000 /dev/zero | cargo interchange compare {flags}"))
            .succeeds()
    };
    piped("").says("Speed-up ").says("x (from ").says("5 pairs").says("Same exit code and").never_says("warning");
    let result = &piped("--runs 2 --message-format json").never_says("Compiling").messages("comparison")[0];
    assert_eq!([&result["result"], &result["speed"]["runs"]], [&json!("same"), &json!(2)]);
    let [min, median, max] = ["min", "median", "max"].map(|key| result["speed"]["speedup"][key].as_f64().unwrap());
    assert!(0.0 < min && min <= median && median <= max);
    app.interchange("compare --runs 1").exits_with(2).says("--runs");
}

#[test]
fn a_planted_difference_is_traced_to_its_nest() {
    let project = Project::app_with_dependency("");
    let harmless: String = (0..4)
        .map(|n| KERNEL.replace("kernel", &format!("k{n}")).replace("j as u64", &format!("j as u64 + {n}")))
        .collect();
    project.write("dep/src/lib.rs", format!("{BROKEN_PROMISE}{harmless}"));
    let main = "fn main() {
        let (rows, cols) = std::hint::black_box((100, 200));
        let mut cells = vec![1; (rows + 1) * cols];
        for work in [dep::k0, dep::k1, dep::k2, dep::k3, kernel] { work(&mut cells, rows, cols) }
        let from = unsafe { std::slice::from_raw_parts(cells.as_ptr().add(cols - 1), rows * cols) };
        dep::shift(&mut cells, std::hint::black_box(from), rows, cols);
        println!(\"process {}\", std::process::id());
        let sum = cells.iter().sum::<u64>();
        match std::env::args().nth(1) {
            Some(_) if cells[1] != cells[cols] + 1 => std::process::abort(),
            Some(_) => {}
            None => println!(\"sum {sum}\"),
        }
    }";
    project.write("app/src/main.rs", format!("{KERNEL}{main}"));
    let compare =
        |flags: &str| project.interchange(&format!("compare --manifest-path app/Cargo.toml {flags}")).exits_with(1);
    let printed = compare("").says("Different standard output, line 2").says("without the plugin: sum ");
    printed.says("dep/src/lib.rs:3 in `dep::shift`").says("first in line 1").never_says("Speed-up");

    let result = &compare("--message-format json crash").messages("comparison")[0];
    assert!(result["difference"]["with_plugin"].as_str().unwrap().contains("SIGABRT"), "{result}");
    assert_eq!([&result["cause"]["kind"], &result["cause"]["function"]], ["nest", "dep::shift"]);
}

#[test]
fn no_nest_is_blamed_for_what_differs_by_itself() {
    let app = Project::app();
    let main = "fn main() { work(); match std::env::args().nth(1) {
        Some(_) => println!(\"at {:?}\", std::env::current_exe()),
        None => println!(\"{}\", std::process::id()),
    } }";
    app.write("src/main.rs", format!("{KERNEL}{}{main}", MAIN.replace("main", "work")));
    let varies = app.interchange("compare").succeeds().says("Varies even without the plugin").never_says("Same");
    varies.says("1 of 2 lines could be compared").says("Speed-up");
    app.interchange("compare -- path").exits_with(1).says("Cause no reordered nest").says("--ignore");
    app.interchange("compare --ignore Ok( -- path").succeeds().says("Same");
}
