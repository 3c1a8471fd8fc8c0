//! The compiler flags and plugin options of one batch.

use crate::nests::dice::Dice;
use crate::nests::model::Language;

#[derive(Clone)]
pub struct Settings {
    /// 2 or 3.
    pub level: i64,
    pub debug_info: bool,
    pub overflow_checks: bool,
    /// A Rust panic ends the program instead of unwinding.
    pub aborts: bool,
    /// Vectors have 32 bytes instead of 16. Never on a machine that could not run the result.
    pub avx2: bool,
    /// In IR, how many lanes the vectorizer must use, and how many vectors in each iteration.
    pub vectors: (u32, u32),
    /// In IR, passes that act on flags and metadata run after the plugin, so that a wrong one shows.
    pub follow_up: &'static str,
    /// In IR, passes that run before the plugin and give it other shapes of the same nests.
    pub lead_in: &'static str,
    /// In IR, the vectorizer may load every second element by loading them all.
    pub loads_gaps: bool,
    /// The options of the forced build, besides `force`, `verify` and `trace`.
    pub options: Vec<String>,
    /// The build without `force` gets those options too.
    pub tuned: bool,
}

impl Settings {
    pub fn new(dice: &mut Dice, language: Language) -> Settings {
        let strip =
            format!("strip={}", if dice.percent(75) { dice.range(1..=7) } else { dice.pick(&[8, 9, 16, 17, 32]) });
        let options = [(70, &*strip), (25, "no-jam"), (25, "no-tile"), (25, "no-hoist")];
        Settings {
            options: options.iter().filter(|option| dice.percent(option.0)).map(|option| option.1.into()).collect(),
            tuned: dice.percent(35),
            aborts: language == Language::Rust && dice.percent(25),
            avx2: dice.percent(35) && has_avx2(),
            vectors: dice.weighted(&[(4, (2, 1)), (2, (2, 2)), (3, (4, 1)), (1, (4, 2)), (1, (8, 1))]),
            loads_gaps: true,
            level: dice.range(2..=3),
            debug_info: language != Language::Ir && dice.percent(25),
            overflow_checks: language == Language::Rust && dice.percent(30),
            follow_up: dice.weighted(&[
                (80, ""),
                (8, ",instcombine<no-verify-fixpoint>,loop-mssa(licm),gvn,dse"),
                (12, ",early-cse,simplifycfg,loop-vectorize"),
            ]),
            lead_in: dice.weighted(&[
                (60, ""),
                (20, "early-cse,simplifycfg,loop-mssa(licm),"),
                // `indvars` crashes on some loops behind a computed `goto`, which `simplifycfg` makes a plain branch.
                (20, "simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,loop(indvars),"),
            ]),
        }
    }

    pub fn default_options(&self) -> String {
        self.options.iter().filter(|_| self.tuned).fold("verify;trace".into(), |all, option| all + ";" + option)
    }

    pub fn forced_options(&self) -> String {
        self.options.iter().fold("force;verify;trace".into(), |all, option| all + ";" + option)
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
