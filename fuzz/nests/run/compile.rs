//! Builds a file of kernels into a library or an object, with each language's compiler.

use super::{Settings, Variant};
use crate::nests::model::{Language, Target};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// How many seconds of its own work a compiler gets for one batch before it counts as hung.
const CPU_SECONDS: u32 = 120;
/// By itself, a forced width or a pragma would let the vectorizer reassociate floating-point sums.
const IN_ORDER: &str = "-hints-allow-reordering=false";
/// Sends these calls to the driver.
pub const WRAPPED: &str = "--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=aligned_alloc,\
    --wrap=posix_memalign,--wrap=mmap,--wrap=abort,--wrap=write";
/// These add a call to each basic block at the end of the pipeline, and a list of the blocks.
const CLANG_COUNTS: &str = "-fsanitize-coverage=bb,no-prune,trace-pc-guard,pc-table";
const RUSTC_COUNTS: &str = "-Cpasses=sancov-module -Cllvm-args='-sanitizer-coverage-level=2 \
    -sanitizer-coverage-prune-blocks=0 -sanitizer-coverage-trace-pc-guard -sanitizer-coverage-pc-table'";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    /// Without optimisation.
    Reference,
    /// Optimised without the plugin.
    Plain,
    Default,
    Forced,
    /// Forced, with a random schedule for each nest.
    Seeded,
}

impl Build {
    pub fn name(self) -> &'static str {
        match self {
            Build::Reference => "reference",
            Build::Plain => "plain",
            Build::Default => "default",
            Build::Forced => "forced",
            Build::Seeded => "seeded",
        }
    }

    pub fn records(self) -> String {
        format!("{}.yaml", self.name())
    }

    pub fn object(self) -> String {
        format!("{}.o", self.name())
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
            Language::Cpp => "nests.cpp",
            Language::Fortran => "nests.f90",
            Language::Rust => "nests.rs",
        }
    }

    /// Whether a build ends in an object that is linked into the driver, and not in a shared library.
    pub fn links_statically(&self) -> bool {
        self.settings.variant == Variant::Static || self.target.emulator().is_some()
    }

    /// The back end at -O0 gives every value of IR a place in the frame, and so do the calls that count work.
    pub fn measures_stack(&self) -> bool {
        self.language != Language::Ir && self.settings.variant != Variant::Counted
    }

    pub fn sets_errno(&self) -> bool {
        self.settings.variant != Variant::VectorMaths
    }

    /// The shell commands that build the library or the object.
    pub fn script(&self, build: Build) -> String {
        let options = self.settings.plugin_options(build);
        let variable = options.as_ref().map_or(String::new(), |options| format!("LOOP_INTERCHANGE='{options}' "));
        let level = if build == Build::Reference { 0 } else { self.settings.level };
        let commands = match self.language {
            Language::Ir => self.opt(build, options.is_some()),
            Language::C | Language::Cpp | Language::Fortran => self.clang(build, level, options.is_some()),
            Language::Rust => self.rustc(build, level, options.is_some()),
        };
        variable + &commands
    }

    /// Builds the library in `folder`. Returns what the compiler said, if it failed or warned.
    pub fn complaint(&self, build: Build, folder: &Path) -> Result<Option<String>> {
        let script = format!("ulimit -c 0; ulimit -t {CPU_SECONDS}; {}", self.script(build));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .current_dir(folder)
            .env("PLUGIN", &self.plugin)
            .env("LOOP_INTERCHANGE_RECORDS", folder.join(build.records()))
            .env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = shell.env_remove("LOOP_INTERCHANGE").output().context("cannot start a shell")?;
        let said = String::from_utf8_lossy(&output.stderr);
        // A panic inside the plugin ends in a warning, and the build goes on.
        let warns = said.contains("warning") || said.contains("panicked");
        Ok((!output.status.success() || warns).then(|| format!("{}\n{said}", output.status)))
    }

    fn opt(&self, build: Build, plugin: bool) -> String {
        let triple = if self.target == Target::I686 { "i686-linux-gnu" } else { "x86_64-linux-gnu" };
        let machine = format!("-mtriple={triple} -mcpu={}", self.settings.cpu);
        let selector = if self.settings.fast_selector { "" } else { " -fast-isel=false" };
        let object = build.object();
        let llc =
            format!("llc-22 {machine} -O0{selector} -disable-verify -relocation-model=pic -filetype=obj -o {object}");
        if build == Build::Reference {
            return format!("{llc} nests.ll && {}", link(build));
        }
        let (lanes, count) = self.settings.vectors;
        let vectors = format!("-force-vector-width={lanes} -force-vector-interleave={count} {IN_ORDER}");
        let (load, pass) =
            if plugin { (" -load-pass-plugin=\"$PLUGIN\"", "interchange") } else { ("", "no-op-function") };
        let passes = format!("{}{pass}{}", self.settings.lead_in, self.settings.follow_up);
        format!(
            "opt-22 {machine} {vectors}{load} -passes='{passes}' nests.ll -o nests.bc && {llc} nests.bc && {}",
            link(build)
        )
    }

    fn clang(&self, build: Build, level: i64, plugin: bool) -> String {
        // With exceptions, `stop` may unwind, so stores through `restrict` pointers must be done by then.
        let flags = "-fexceptions -fno-crash-diagnostics -Wno-everything -Wbackend-plugin";
        let compiler = match self.language {
            // Where a sum has two products, contraction leaves open which one is fused.
            Language::Fortran => "flang-22 -w -ffp-contract=off".into(),
            Language::Cpp => format!("clang++-22 -std=c++20 {flags}"),
            _ => format!("clang-22 {flags}"),
        };
        let (Settings { cpu, variant, .. }, source) = (&self.settings, self.source_name());
        let mut command = format!("{compiler} -O{level} -mllvm {IN_ORDER} -c {source} -o {}", build.object());
        let is_shared = !self.links_statically();
        for (wanted, flags) in [
            (self.target.emulator().is_none(), &*format!("-march={cpu}")),
            (self.target != Target::Host, self.target.clang_flags()),
            (is_shared, "-fPIC"),
            (is_shared && self.target == Target::Host && self.language == Language::C, "-fopenmp"),
            (*variant == Variant::Counted && build != Build::Reference, CLANG_COUNTS),
            (*variant == Variant::VectorMaths, "-fno-math-errno -fveclib=libmvec"),
            (*variant == Variant::Ipra, "-mllvm -enable-ipra"),
            (*variant == Variant::Uninlined, "-mllvm -inline-threshold=-100000"),
            (self.settings.debug_info && plugin, "-g"),
            (plugin, "-fpass-plugin=\"$PLUGIN\""),
        ] {
            if wanted {
                command = command + " " + flags;
            }
        }
        if is_shared { format!("{command} && {}", link(build)) } else { command }
    }

    fn rustc(&self, build: Build, level: i64, plugin: bool) -> String {
        let mut rustc = format!(
            "RUSTC_BOOTSTRAP=1 rustc --edition=2021 --crate-type=cdylib -Copt-level={level} -Ccodegen-units=1 \
             -Ctarget-cpu={} -Cstrip=debuginfo -Cdebug-assertions=no -Coverflow-checks={} nests.rs -o {} \
             -Clink-arg=-Wl,{WRAPPED}",
            self.settings.cpu,
            self.settings.overflow_checks,
            build.library(),
        );
        for (wanted, flags) in [
            (self.settings.variant == Variant::Counted && build != Build::Reference, RUSTC_COUNTS),
            (self.settings.aborts, "-Cpanic=abort"),
            (self.settings.debug_info && plugin, "-Cdebuginfo=2"),
            (plugin, "-Zllvm-plugins=\"$PLUGIN\""),
        ] {
            if wanted {
                rustc = rustc + " " + flags;
            }
        }
        rustc
    }
}

fn link(build: Build) -> String {
    let (wrapped, object) = (WRAPPED.replace(',', " "), build.object());
    format!("ld.lld-22 -shared --eh-frame-hdr --threads=1 {wrapped} {object} -o {}", build.library())
}
