//! The options, in the one syntax of `interchange<a;b=1>` and `LOOP_INTERCHANGE='a;b=1'`.

use crate::requests::Requests;
use anyhow::{Context, Result, bail, ensure};
use std::rc::Rc;

pub const VARIABLE: &str = "LOOP_INTERCHANGE";

const KNOWN: &str = "force, dry-run, only=NAME, skip=NAME, limit=N, verify, trace, profile, no-tile, no-jam, no-hoist, no-dispatch, no-widen, stack=BYTES, strip=N, seed=N, measure=FILE, print, fail-on-purpose";

/// A thread of 16 KiB, the least that glibc allows, has room for this beside its own frames.
const DEFAULT_STACK: u64 = 4 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub force: bool,
    pub dry_run: bool,
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub limit: Option<usize>,
    pub verify: bool,
    pub trace: bool,
    pub profile: bool,
    pub tile: bool,
    pub jam: bool,
    pub hoist: bool,
    pub dispatch: bool,
    pub widen: bool,
    pub print: bool,
    /// Makes `force` pick its schedules at random.
    pub seed: Option<u64>,
    /// The most bytes of stack that a copy or the row test takes for buffers.
    pub stack: u64,
    pub strip: Option<i128>,
    /// What the benchmark that the cost model is fitted to asks for.
    pub measure: Option<Rc<Requests>>,
    /// Panics after a copy is built and before it is attached, to show that a bug leaves the nest as it was.
    pub fail_on_purpose: bool,
    /// Not for users: the function is optimised for size.
    pub small_code: bool,
    /// Not for users: whether loops may be rewritten in drafts.
    pub drafts: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (force, dry_run, only, skip, limit, verify, trace, strip, fail_on_purpose, small_code) = Default::default();
        Self {
            force,
            dry_run,
            only,
            skip,
            limit,
            verify,
            trace,
            profile: false,
            tile: true,
            jam: true,
            hoist: true,
            dispatch: true,
            widen: true,
            print: false,
            seed: None,
            measure: None,
            stack: DEFAULT_STACK,
            strip,
            fail_on_purpose,
            small_code,
            drafts: true,
        }
    }
}

impl Options {
    /// Adds the options in `text` to these.
    pub fn with(mut self, text: &str) -> Result<Self> {
        for option in text.split(';').map(str::trim).filter(|option| !option.is_empty()) {
            let number = |value: &str| value.parse::<u32>().with_context(|| format!("`{option}` needs a whole number"));
            match option.split_once('=').map_or((option, None), |(name, value)| (name.trim(), Some(value.trim()))) {
                ("force", None) => self.force = true,
                ("dry-run", None) => self.dry_run = true,
                ("verify", None) => self.verify = true,
                ("trace", None) => self.trace = true,
                ("profile", None) => self.profile = true,
                ("no-tile", None) => self.tile = false,
                ("no-jam", None) => self.jam = false,
                ("no-hoist", None) => self.hoist = false,
                ("no-dispatch", None) => self.dispatch = false,
                ("no-widen", None) => self.widen = false,
                ("print", None) => self.print = true,
                ("fail-on-purpose", None) => self.fail_on_purpose = true,
                ("only" | "skip" | "limit" | "seed" | "stack" | "strip", Some("")) => {}
                ("only", Some(names)) => self.only.extend(names.split(',').map(str::to_owned)),
                ("skip", Some(names)) => self.skip.extend(names.split(',').map(str::to_owned)),
                ("limit", Some(value)) => self.limit = Some(number(value)? as usize),
                ("seed", Some(value)) => (self.force, self.seed) = (true, Some(number(value)?.into())),
                ("measure", Some(path)) => self.measure = Some(Requests::read(path).context(option.to_owned())?.into()),
                ("stack", Some(value)) => self.stack = number(value)?.into(),
                ("strip", Some(value)) => {
                    ensure!(number(value)? > 0, "`{option}` needs a length of at least 1");
                    self.strip = Some(number(value)?.into());
                }
                _ => bail!("unknown option `{option}`; the options are {KNOWN}"),
            }
        }
        Ok(self)
    }

    /// Whether a copy runs at all sizes, whatever it gains.
    pub fn ignores_sizes(&self) -> bool {
        self.force || self.measure.is_some()
    }

    /// Whether the function with this symbol may be changed.
    pub fn selects(&self, symbol: &str) -> bool {
        (self.only.is_empty() || self.only.iter().any(|name| is_named(symbol, name.trim()))) && !self.skips(symbol)
    }

    pub fn skips(&self, symbol: &str) -> bool {
        self.skip.iter().any(|name| is_named(symbol, name.trim()))
    }
}

/// Whether a name is the symbol itself, or consecutive parts of the path that a compiler mangled into it.
fn is_named(symbol: &str, name: &str) -> bool {
    let spelled = |part: &str| format!("{}{part}", part.len());
    let mangled = symbol.starts_with("_Z") || symbol.starts_with("_R");
    let fortran =
        symbol.strip_suffix('_') == Some(name) || symbol.starts_with("_Q") && symbol.ends_with(&format!("P{name}"));
    // LLVM numbers the copies that it makes of a function after a dot.
    symbol.split('.').next() == Some(name)
        || symbol == name
        || fortran
        || mangled && symbol.contains(&name.split("::").map(spelled).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Options> {
        Options::default().with(text)
    }

    #[test]
    fn nothing_means_the_defaults() {
        assert_eq!(parse(" ; limit= ").unwrap(), Options::default());
    }

    #[test]
    fn an_unknown_option_lists_the_known_ones() {
        let message = parse("force;fast").unwrap_err().to_string();
        assert!(message.contains("`fast`") && message.contains("dry-run"), "{message}");
    }

    #[test]
    fn numbers_are_checked() {
        assert!(["limit=-1", "limit=many", "strip=0", "stack=4k", "limit"].iter().all(|text| parse(text).is_err()));
    }

    #[test]
    fn names_match_whole_parts_of_a_symbol() {
        let options = parse("only=blur;only=image::scale").unwrap();
        let selected = ["blur", "blur.llvm.7", "blur_", "_QMworkPblur", "_Z4blurPfi", "_ZN5image5scale17h01E"];
        assert!(selected.iter().all(|symbol| options.selects(symbol)));
        assert!(!["blurry", "_Z6blurryv", "_ZN5audio5scaleE"].iter().any(|symbol| options.selects(symbol)));
    }
}
