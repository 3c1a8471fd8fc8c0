//! Cargo's arguments, understood just well enough to find a few and pass on the rest unchanged.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
};

/// The options of `cargo build`, `run`, `test` and `bench` whose value may be the next word.
const LONG_WITH_VALUE: [&str; 17] = [
    "--artifact-dir",
    "--bench",
    "--bin",
    "--color",
    "--config",
    "--example",
    "--exclude",
    "--features",
    "--jobs",
    "--lockfile-path",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--target-dir",
    "--test",
];
/// The same of our own subcommands.
const OWN_WITH_VALUE: [&str; 4] = ["--host", "--ignore", "--runs", "--top"];
const SHORT_WITH_VALUE: &[u8] = b"FZjmp";

/// An option with its value, a cluster of short options, or a free word.
pub struct Argument {
    words: Vec<OsString>,
}

impl Argument {
    pub fn is_free(&self) -> bool {
        !self.first().starts_with(b"-")
    }

    /// Whether this is the option `name`, given as `--long` or `-s`.
    pub fn is(&self, name: &str) -> bool {
        match name.as_bytes() {
            [b'-', letter] => self.short_options().contains(letter),
            long => self.first().strip_prefix(long).is_some_and(|rest| matches!(rest, [] | [b'=', ..])),
        }
    }

    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    fn first(&self) -> &[u8] {
        self.words[0].as_bytes()
    }

    /// The letters of `-rqpNAME`, up to the one that takes a value.
    fn short_options(&self) -> &[u8] {
        let Some(letters) = self.first().strip_prefix(b"-").filter(|rest| !rest.starts_with(b"-")) else { return &[] };
        letters.split_inclusive(|letter| SHORT_WITH_VALUE.contains(letter)).next().unwrap_or_default()
    }

    fn wants_next_word(&self) -> bool {
        let letters = self.short_options();
        LONG_WITH_VALUE.iter().chain(&OWN_WITH_VALUE).any(|name| name.as_bytes() == self.first())
            || (letters.len() + 1 == self.first().len() && letters.last().is_some_and(|l| SHORT_WITH_VALUE.contains(l)))
    }

    /// Takes `-m PATH` out of a cluster as `--manifest-path PATH`, which every release of Cargo knows.
    fn with_long_manifest_path(self) -> Vec<Self> {
        let Some((b'm', flags)) = self.short_options().split_last() else { return vec![self] };
        let attached = &self.first()[flags.len() + 2..];
        let attached = Some(attached.strip_prefix(b"=").unwrap_or(attached)).filter(|path| !path.is_empty());
        let path = attached.map(OsStr::from_bytes).or(self.words.get(1).map(OsString::as_os_str));
        let long = ["--manifest-path".into()].into_iter().chain(path.map(OsStr::to_owned)).collect();
        let others = (!flags.is_empty()).then(|| vec![OsStr::from_bytes(&self.first()[..=flags.len()]).to_owned()]);
        others.into_iter().chain([long]).map(|words| Self { words }).collect()
    }

    fn long_value(&self) -> Option<&OsStr> {
        let attached = || self.first().splitn(2, |byte| *byte == b'=').nth(1).map(OsStr::from_bytes);
        self.words.get(1).map(OsString::as_os_str).or_else(attached)
    }
}

pub struct CargoArgs {
    arguments: Vec<Argument>,
    /// What belongs to the user's program.
    tail: Vec<OsString>,
}

impl CargoArgs {
    pub fn new(words: &[OsString]) -> Self {
        let (ours, tail) = words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        let mut words = ours.iter().cloned().peekable();
        let mut arguments = Vec::new();
        while let Some(word) = words.next() {
            let mut argument = Argument { words: vec![word] };
            if argument.wants_next_word() {
                argument.words.extend(words.next_if(|next| !is_option(next)));
            }
            arguments.push(argument);
        }
        Self { arguments, tail: tail.to_vec() }
    }

    /// Spells out `-m`. That comes after [`Self::ending_at_free_word`], since the program may have a `-m` of its own.
    pub fn spelled_out(self) -> Self {
        Self { arguments: self.arguments.into_iter().flat_map(Argument::with_long_manifest_path).collect(), ..self }
    }

    /// Reads the arguments as `cargo run` does, which gives the program everything from the first free word on.
    pub fn ending_at_free_word(mut self) -> Self {
        if let Some(first) = self.arguments.iter().position(Argument::is_free) {
            self.tail.splice(..0, self.arguments.drain(first..).flat_map(|argument| argument.words));
        }
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.is(name))
    }

    /// `--release`, unless a profile is chosen.
    pub fn default_profile(&self) -> &'static [&'static str] {
        if ["--release", "-r", "--profile"].iter().any(|name| self.has(name)) { &[] } else { &["--release"] }
    }

    /// The name of the folder that the chosen profile, or else `default`, builds in.
    pub fn profile_folder(&self, default: &str) -> String {
        let named = self.values("--profile").last().map(OsStr::to_string_lossy);
        let is_release = self.has("--release") || self.has("-r");
        match named.as_deref().unwrap_or(if is_release { "release" } else { default }) {
            "dev" | "test" => "debug".to_owned(),
            "bench" => "release".to_owned(),
            // Cargo rejects other characters.
            name => name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_"),
        }
    }

    /// The values of a long option, in order.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a OsStr> {
        self.arguments.iter().filter(move |argument| argument.is(name)).filter_map(Argument::long_value)
    }

    /// Removes the arguments that `wanted` picks, and returns their words.
    pub fn extract(&mut self, wanted: impl Fn(&Argument) -> bool) -> Vec<OsString> {
        self.arguments.extract_if(.., |argument| wanted(argument)).flat_map(|argument| argument.words).collect()
    }

    /// The words of the arguments that `wanted` picks.
    pub fn words(&self, wanted: impl Fn(&Argument) -> bool) -> impl Iterator<Item = &OsString> {
        self.arguments.iter().filter(move |argument| wanted(argument)).flat_map(Argument::words)
    }

    /// The arguments that mean something only to Cargo, as text.
    pub fn for_a_build(&self) -> String {
        let words = self.words(|argument| !["--color", "--quiet", "-q"].iter().any(|name| argument.is(name)));
        words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
    }

    pub fn tail(&self) -> &[OsString] {
        &self.tail
    }
}

/// A negative number, as in `--jobs -1`, is a value.
fn is_option(word: &OsStr) -> bool {
    matches!(word.as_bytes(), [b'-', next, ..] if !next.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CargoArgs {
        CargoArgs::new(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn values_are_found_in_both_spellings() {
        let arguments = parse("--config a=1 --target x --config=b=2 --target-dir y");
        assert_eq!(arguments.values("--config").collect::<Vec<_>>(), ["a=1", "b=2"]);
        assert_eq!(arguments.values("--target").collect::<Vec<_>>(), ["x"]);
    }

    #[test]
    fn a_cluster_ends_at_the_letter_that_takes_a_value() {
        assert!(parse("-qr").has("-r"));
        assert!(!parse("-pcore").has("-r"));
        assert!(!parse("--frozen").has("-r"));
    }

    #[test]
    fn the_value_of_an_option_is_not_a_free_word() {
        assert_eq!(parse("-rp one a.yaml -Ftwo b.yaml --jobs -1").extract(Argument::is_free), ["a.yaml", "b.yaml"]);
    }

    #[test]
    fn the_manifest_is_found_in_every_short_spelling() {
        for line in ["-r -m a/b", "-rm a/b", "-rma/b", "-r -m=a/b"] {
            let arguments = parse(line).spelled_out();
            assert_eq!(arguments.words(|_| true).collect::<Vec<_>>(), ["-r", "--manifest-path", "a/b"], "{line}");
        }
        assert!(!parse("-pmath").spelled_out().has("--manifest-path"));
    }

    #[test]
    fn the_arguments_of_the_program_are_not_read() {
        assert!(!parse("-- --target-dir x").has("--target-dir"));
        let run = parse("--bin tool input --target-dir x -- y").ending_at_free_word();
        assert_eq!(run.tail(), ["input", "--target-dir", "x", "--", "y"]);
    }
}
