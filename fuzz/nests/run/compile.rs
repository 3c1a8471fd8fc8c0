//! Builds a file of kernels into a library, with each language's compiler.

use super::Settings;
use crate::nests::model::{Language, Target};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// How many seconds of its own work a compiler gets for one batch before it counts as hung.
const CPU_SECONDS: u32 = 120;
/// By itself, a forced width or a pragma would let the vectorizer reassociate floating-point sums.
const IN_ORDER: &str = "-hints-allow-reordering=false";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Without optimisation.
    Reference,
    /// Optimised without the plugin, to tell its faults from those of the compiler or the generator.
    Plain,
    Default,
    Forced,
}

impl Build {
    pub fn name(self) -> &'static str {
        match self {
            Build::Reference => "reference",
            Build::Plain => "plain",
            Build::Default => "default",
            Build::Forced => "forced",
        }
    }

    pub fn library(self) -> String {
        format!("./{}.so", self.name())
    }
}

#[derive(Clone)]
pub struct Compiler {
    pub language: Language,
    pub target: Target,
    pub plugin: PathBuf,
    pub settings: Settings,
}

impl Compiler {
    pub fn source_name(&self) -> &'static str {
        match self.language {
            Language::Ir => "nests.ll",
            Language::C => "nests.c",
            Language::Rust => "nests.rs",
        }
    }

    /// The shell commands that build the library. A forced build also leaves its remarks in the folder `remarks`.
    pub fn script(&self, build: Build) -> String {
        let options = match build {
            Build::Reference | Build::Plain => None,
            Build::Default => Some(self.settings.default_options()),
            Build::Forced => Some(self.settings.forced_options()),
        };
        let variable = options.as_ref().map_or(String::new(), |options| format!("LOOP_INTERCHANGE='{options}' "));
        let level = if build == Build::Reference { 0 } else { self.settings.level };
        let commands = match self.language {
            Language::Ir => self.opt(build, options.is_some()),
            Language::C => self.clang(build, level, options.is_some()),
            Language::Rust => self.rustc(build, level, options.is_some()),
        };
        variable + &commands
    }

    /// Builds the library in `folder`. Returns what the compiler said, if it failed or warned.
    pub fn complaint(&self, build: Build, folder: &Path) -> Result<Option<String>> {
        let script = format!("ulimit -c 0; ulimit -t {CPU_SECONDS}; mkdir -p remarks; {}", self.script(build));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .current_dir(folder)
            .env("PLUGIN", &self.plugin)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = shell.env_remove("LOOP_INTERCHANGE").output().context("cannot start a shell")?;
        let said = String::from_utf8_lossy(&output.stderr);
        // A panic inside the plugin ends in a warning, and the build goes on.
        let warns = said.contains("warning") || said.contains("panicked");
        Ok((!output.status.success() || warns).then(|| format!("{}\n{said}", output.status)))
    }

    fn opt(&self, build: Build, plugin: bool) -> String {
        let triple = if self.target == Target::I686 { "i686-linux-gnu" } else { "x86_64-linux-gnu" };
        let machine = format!("-mtriple={triple} -mattr=+{}", if self.settings.avx2 { "avx2" } else { "sse2" });
        // With AVX and without optimisation, LLVM 22 selects between two floats by loading a whole vector.
        let llc =
            format!("llc-22 -mtriple={triple} -mattr=+sse2,-avx -O0 -relocation-model=pic -filetype=obj -o nests.o");
        let link = format!("ld.lld-22 -shared --threads=1 nests.o -o {}", build.library());
        if build == Build::Reference {
            return format!("{llc} nests.ll && {link}");
        }
        let (lanes, count) = self.settings.vectors;
        let vectors = format!("-force-vector-width={lanes} -force-vector-interleave={count} {IN_ORDER}");
        let mut opt = format!("opt-22 {machine} {vectors} nests.ll -o nests.bc");
        if !self.settings.loads_gaps {
            opt += " -enable-interleaved-mem-accesses=false";
        }
        let (load, pass) =
            if plugin { (" -load-pass-plugin=\"$PLUGIN\"", "interchange") } else { ("", "no-op-function") };
        opt += &format!("{load} -passes='{}{pass}{}'", self.settings.lead_in, self.settings.follow_up);
        if build == Build::Forced {
            opt += " -pass-remarks-output=remarks/nests.yaml -pass-remarks-filter=loop-interchange";
        }
        format!("{opt} && {llc} -disable-verify nests.bc && {link}")
    }

    fn clang(&self, build: Build, level: i64, plugin: bool) -> String {
        // With exceptions, `stop` may unwind, so stores through `restrict` pointers must be done by then.
        let mut clang = format!(
            "clang-22 -O{level} -fPIC -fexceptions -fno-crash-diagnostics -Wno-everything -Wbackend-plugin \
             -mllvm {IN_ORDER} -c nests.c"
        );
        for (wanted, flags) in [
            (self.target == Target::I686, I686_FLAGS),
            (self.settings.avx2, "-mavx2"),
            (self.settings.debug_info && plugin, "-g"),
            (plugin, "-fpass-plugin=\"$PLUGIN\""),
            (
                build == Build::Forced,
                "-foptimization-record-file=remarks/nests.yaml -foptimization-record-passes=loop-interchange",
            ),
        ] {
            if wanted {
                clang = clang + " " + flags;
            }
        }
        format!("{clang} && ld.lld-22 -shared --threads=1 nests.o -o {}", build.library())
    }

    fn rustc(&self, build: Build, level: i64, plugin: bool) -> String {
        let mut rustc = format!(
            "RUSTC_BOOTSTRAP=1 rustc --edition=2021 --crate-type=cdylib -Copt-level={level} -Ccodegen-units=1 \
             -Cdebug-assertions=no -Coverflow-checks={} nests.rs -o {}",
            self.settings.overflow_checks,
            build.library(),
        );
        for (wanted, flags) in [
            (self.settings.aborts, "-Cpanic=abort"),
            (self.settings.avx2, "-Ctarget-feature=+avx2"),
            (self.settings.debug_info && plugin, "-Cdebuginfo=2"),
            (plugin, "-Zllvm-plugins=\"$PLUGIN\""),
            (build == Build::Forced && !self.settings.debug_info, "-Cdebuginfo=1"),
            (build == Build::Forced, "-Cremark=loop-interchange -Zremark-dir=remarks"),
        ] {
            if wanted {
                rustc = rustc + " " + flags;
            }
        }
        rustc
    }
}

/// The x87 unit would round differently in registers and in memory.
pub const I686_FLAGS: &str = "-m32 -msse2 -mfpmath=sse";
