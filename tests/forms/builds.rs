//! The builds of one test program. They are made once, for all of its functions.

use std::path::Path;
use std::process::Command;

use crate::common::{Build, Language, Program, file_name, flags_in, in_repository, succeed};

pub struct Builds {
    pub plain: Program,
    /// With the default options, at `-O2` and at `-O3`.
    pub levels: [Level; 2],
    /// With no size tests and with short strips, so that small inputs also reach all of the new code.
    pub forced: Program,
}

pub struct Level {
    pub name: &'static str,
    pub program: Program,
    /// False where the host drops remarks, so that only the trace shows what happened.
    pub has_remarks: bool,
}

impl Builds {
    pub fn of(source: &Path, flag: Option<String>) -> Self {
        let mut build = Build::new(source).flags(flags_in(source)).flags(flag);
        if file_name(source) == "rust_crates.rs" {
            build = build.flags(library_flags());
        }
        let rust = Language::of(source) == Some(Language::Rust);
        // Two spellings that compile to the same code must keep a function each, to have a remark each.
        build = build.flags(rust.then_some("-Zmerge-functions=disabled"));
        // Cargo's release profile is level 3 with 16 units, which is another pipeline than that of one unit.
        let release = build.clone().level(3).flags(rust.then_some("-Ccodegen-units=16"));
        Self {
            plain: build.compile(),
            levels: [
                Level { name: "-O2", program: build.clone().plugin("trace").compile(), has_remarks: true },
                Level { name: "-O3", program: release.plugin("trace").compile(), has_remarks: !rust },
            ],
            forced: build.level(3).plugin("force;verify;trace;strip=3").compile(),
        }
    }
}

/// Builds `ndarray`, `nalgebra`, `image` and `rayon`, and returns the flags with which rustc finds them.
fn library_flags() -> [String; 2] {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crates");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
    succeed(cargo.current_dir(in_repository("tests/forms/programs/crates")));
    let target = target.display();
    [format!("--extern=crates={target}/release/libcrates.rlib"), format!("-Ldependency={target}/release/deps")]
}
