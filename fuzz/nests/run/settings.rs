//! The compiler flags and plugin options of one batch.

use super::Build;
use crate::nests::dice::Dice;
use crate::nests::model::{Language, Target};

/// A way to build a batch that can show faults of its own.
#[derive(Clone, Copy, PartialEq, Debug, clap::ValueEnum)]
pub enum Variant {
    Usual,
    /// Each build counts the code that it executes. In C, C++ and Rust.
    Counted,
    /// The program is linked statically. Only in C, like the next three.
    Static,
    /// Maths calls set no `errno`, and have vector forms in libmvec.
    VectorMaths,
    /// Callers keep values in any register that the callee is seen to leave alone.
    Ipra,
    /// LLVM inlines nothing, so helpers and accessors are left to the plugin.
    Uninlined,
}

impl Variant {
    /// Those that take turns. The length of each list shares no factor with those of processors and builds.
    pub fn turns(language: Language, target: Target) -> &'static [Variant] {
        use Variant::{Counted, Ipra, Static, Uninlined, Usual, VectorMaths};
        match (language, target) {
            (Language::C, Target::Host) => &[Counted, Usual, Static, VectorMaths, Counted, Ipra, Uninlined],
            (Language::Cpp | Language::Rust, _) => &[Usual, Counted],
            _ => &[Usual],
        }
    }
}

#[derive(Clone)]
pub struct Settings {
    pub variant: Variant,
    /// The builds with the plugin.
    pub builds: Vec<Build>,
    /// The seed from which the plugin draws schedules.
    pub schedules: i64,
    /// 2 or 3.
    pub level: i64,
    pub debug_info: bool,
    pub overflow_checks: bool,
    /// A Rust panic ends the program instead of unwinding.
    pub aborts: bool,
    /// The x86 processor to build for. This machine can run the result.
    pub cpu: &'static str,
    /// In IR, how many lanes the vectorizer must use, and how many vectors in each iteration. Two floats would
    /// leave lanes of a register over, in which the back end raises flags for any program.
    pub vectors: (u32, u32),
    /// In IR, passes that act on flags and metadata run after the plugin, so that a wrong one shows.
    pub follow_up: &'static str,
    /// In IR, passes that run before the plugin and give it other shapes of the same nests.
    pub lead_in: &'static str,
    /// In IR, the back end selects instructions as it does by default at -O0.
    pub fast_selector: bool,
    /// The options of the forced builds, besides `force`, `verify` and `trace`.
    pub options: Vec<String>,
    /// The build without `force` gets those options too.
    pub tuned: bool,
}

impl Settings {
    /// Processors and builds take turns, so that a few batches cover them all.
    pub fn new(dice: &mut Dice, language: Language, variant: Variant, turn: u64) -> Settings {
        let strip =
            format!("strip={}", if dice.percent(75) { dice.range(1..=7) } else { dice.pick(&[8, 9, 16, 17, 32]) });
        let options = [(70, &*strip), (25, "no-jam"), (25, "no-tile"), (25, "no-hoist")];
        let cpu = ["x86-64-v3", "x86-64", "native", "x86-64", "x86-64-v3"][turn as usize % 5];
        let forced = [Build::Seeded, Build::Forced, Build::Seeded][turn as usize % 3];
        // Nests in IR are cheap and many, so only some get the build with default options, which changes the least.
        let has_default = language != Language::Ir || turn.is_multiple_of(8);
        Settings {
            variant,
            builds: has_default.then_some(Build::Default).into_iter().chain([forced]).collect(),
            schedules: dice.range(1..=1_000_000),
            options: options.iter().filter(|option| dice.percent(option.0)).map(|option| option.1.into()).collect(),
            // A tuned build may well be slow.
            tuned: dice.percent(35) && variant != Variant::Counted,
            aborts: language == Language::Rust && dice.percent(25),
            cpu: if cpu == "x86-64-v3" && !has_avx2() { "x86-64" } else { cpu },
            vectors: dice.weighted(&[(6, (4, 1)), (3, (4, 2)), (2, (8, 1))]),
            fast_selector: true,
            level: dice.range(2..=3),
            debug_info: language != Language::Ir && dice.percent(25),
            overflow_checks: language == Language::Rust && dice.percent(30),
            follow_up: dice.weighted(&[
                (74, ""),
                (8, ",instcombine<no-verify-fixpoint>,loop-mssa(licm),gvn,dse"),
                (18, ",early-cse,simplifycfg,loop-vectorize"),
            ]),
            lead_in: dice.weighted(&[
                (60, ""),
                (20, "early-cse,simplifycfg,loop-mssa(licm),"),
                // `indvars` crashes on some loops behind a computed `goto`, which `simplifycfg` makes a plain branch.
                (20, "simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,loop(indvars),"),
            ]),
        }
    }

    /// The value of `LOOP_INTERCHANGE`, for a build with the plugin.
    pub fn plugin_options(&self, build: Build) -> Option<String> {
        let force = match build {
            Build::Reference | Build::Plain => return None,
            Build::Default => String::new(),
            Build::Forced => "force;".into(),
            Build::Seeded => format!("seed={};", self.schedules),
        };
        let tuning = self.options.iter().filter(|_| self.tuned || build != Build::Default);
        Some(tuning.fold(force + "verify;trace", |all, option| all + ";" + option))
    }
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
}

#[cfg(not(target_arch = "x86_64"))]
fn has_avx2() -> bool {
    false
}
