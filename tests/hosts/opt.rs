//! The pass in `opt`, alone and inside the default pipelines.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::common::{Build, in_repository, plugin, read_remarks, succeed, tool};
use crate::{assert_takes_both_copies, source};

/// A folder with `input.ll` in it.
struct Module(TempDir);

impl Module {
    fn from(build: Build) -> Self {
        let folder = TempDir::new().unwrap();
        fs::copy(build.flags(["-S", "-emit-llvm"]).compile().path(), folder.path().join("input.ll")).unwrap();
        Self(folder)
    }

    /// At `-O1` loops have their usual form, and are neither unrolled nor vectorized.
    fn simplified(source: PathBuf) -> Self {
        Self::from(Build::new(source).level(1))
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// Replaces the module with the result of a pipeline, and returns its text.
    fn optimize(&self, passes: &str, options: &str) -> String {
        let mut opt = tool("opt-22");
        opt.current_dir(self.path()).env("LOOP_INTERCHANGE", options).arg("-load-pass-plugin").arg(plugin());
        opt.args(["-S", "input.ll", "-pass-remarks-output=remarks.yaml", "-pass-remarks-filter=loop-interchange"]);
        let text = succeed(opt.arg(format!("-passes={passes}"))).stdout;
        fs::write(self.path().join("input.ll"), &text).unwrap();
        text
    }

    /// How many nests the last pipeline changed.
    fn changed(&self) -> usize {
        read_remarks(self.path()).iter().filter(|remark| remark.interchanged()).count()
    }

    #[track_caller]
    fn assert_adds(&self) {
        assert_takes_both_copies("add.c", &Build::new(self.path().join("input.ll")).level(0).compile().path());
    }
}

#[test]
fn alone() {
    let module = Module::simplified(source("add.c"));
    module.optimize("interchange", "trace");
    module.assert_adds();
}

#[test]
fn with_options_as_parameters() {
    let module = Module::simplified(source("add.c"));
    module.optimize("function(interchange<trace;verify>)", "");
    module.assert_adds();
}

#[test]
fn parameters_add_to_the_variable() {
    let module = Module::simplified(source("add.c"));
    module.optimize("interchange<verify>", "skip=kernel");
    assert_eq!(module.changed(), 0);
    module.optimize("interchange<only=kernel>", "trace");
    module.assert_adds();
}

#[test]
fn inside_the_default_pipelines() {
    for pipeline in ["default<O2>", "default<O3>"] {
        let module = Module::from(Build::new(source("add.c")).flags(["-Xclang", "-disable-llvm-passes"]));
        module.optimize(pipeline, "trace");
        module.assert_adds();
    }
}

#[test]
fn a_second_run_changes_nothing() {
    let forms = |name| in_repository("tests/forms/programs").join(name);
    for source in [source("add.c"), forms("c_imperfect.c"), forms("c_rows.c")] {
        for options in ["", "force"] {
            let module = Module::simplified(source.clone());
            module.optimize("interchange", options);
            assert!(module.changed() > 0, "nothing changed in {}", source.display());
            // Reading the text back puts the lists of predecessors into their final order.
            let once = module.optimize("verify", "");
            let twice = module.optimize("interchange", options);
            assert_eq!(module.changed(), 0, "{} with `{options}`", source.display());
            assert!(once == twice, "the second run with `{options}` changed {}", source.display());
        }
    }
}
