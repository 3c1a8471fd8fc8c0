//! `launch`: runs clang or flang with the plugin, in a way that caches notice.
//!
//! ccache and lld's ThinLTO cache skip the compiler's passes on a hit, and know nothing of `LOOP_INTERCHANGE`. So the
//! plugin and its options have to show on the command line, as they are at the time of the build.

use crate::{
    plugin::{self, Plugin},
    shell,
};
use anyhow::{Context, Result};
use clap::Args;
use std::{
    env,
    ffi::OsString,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, ExitCode},
};

const SOURCES: &str = "c cc cp cpp cxx c++ cppm i ii m mm f for ftn fpp f77 f90 f95 f03 f08 f18 ll bc";

#[derive(Args)]
pub struct Options {
    /// The compiler, perhaps behind ccache, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (program, words) = options.command.split_first().expect("a required argument");
    let plugin = Plugin::unpack()?.path;
    let settings = (plugin.file_name(), env::var_os(plugin::OPTIONS).unwrap_or_default());
    let key = plugin::cache_key(format!("{settings:?}").as_ref());
    let line = CommandLine(words.iter().map(|word| word.to_string_lossy().into_owned()).collect());
    if let Some(warning) = line.warning() {
        shell::warning(warning);
    }
    let error = Command::new(program).args(words).args(line.additions(&plugin, &key)).exec();
    Err(error).with_context(|| format!("cannot run `{}`", program.display()))
}

/// The arguments of a compiler's driver.
struct CommandLine(Vec<String>);

impl CommandLine {
    fn has(&self, names: &[&str]) -> bool {
        self.0.iter().any(|word| names.contains(&word.as_str()))
    }

    fn last(&self, starts: &[&str]) -> Option<&str> {
        self.0.iter().map(String::as_str).rfind(|word| starts.iter().any(|start| word.starts_with(start)))
    }

    fn has_file(&self, extensions: &str) -> bool {
        let mut kinds =
            self.0.iter().filter(|word| !word.starts_with('-')).filter_map(|word| Path::new(word).extension());
        kinds.any(|kind| extensions.split(' ').any(|known| kind.eq_ignore_ascii_case(known)))
    }

    fn makes_no_code(&self) -> bool {
        self.has(&["-E", "-M", "-MM", "-fsyntax-only", "--version", "-dumpversion", "-dumpmachine"])
            || self.has(&["-c"]) && self.has_file("s")
    }

    /// A project that mixes compilers may link with one that knows no plugin.
    fn compiles(&self) -> bool {
        !self.links() || self.has_file(SOURCES) || self.last(&["-x"]).is_some()
    }

    fn links(&self) -> bool {
        !self.makes_no_code() && !self.has(&["-c", "-S"])
    }

    fn linker(&self) -> Option<&str> {
        self.last(&["--ld-path="]).or(self.last(&["-fuse-ld="]))
    }

    fn has_thin_lto(&self) -> bool {
        self.last(&["-flto=", "-fno-lto"]) == Some("-flto=thin")
    }

    fn uses_lld(&self) -> bool {
        let is_lld = |flag: &str| flag.rsplit(['=', '/']).next().is_some_and(|name| name.contains("lld"));
        self.linker().map_or(self.has_thin_lto(), is_lld)
    }

    /// What the command line lacks. A plugin that is loaded twice would run twice.
    fn additions(&self, plugin: &Path, key: &str) -> Vec<OsString> {
        let loading = |flag: &str| {
            let is_ours = |word: &String| word.contains(flag) && word.contains(plugin::NAME);
            (!self.0.iter().any(is_ours)).then(|| OsString::from_iter([flag.as_ref(), plugin.as_os_str()]))
        };
        if self.makes_no_code() {
            return Vec::new();
        }
        let mut added = Vec::from_iter(loading("-fpass-plugin=").filter(|_| self.compiles()));
        if !self.links() {
            added.extend(["-mllvm".into(), key.into()]);
        } else if self.uses_lld() {
            added.extend(self.linker().is_none().then(|| "-fuse-ld=lld".into()));
            let for_lld = loading("--load-pass-plugin=").into_iter().chain([format!("--mllvm={key}").into()]);
            added.extend(for_lld.flat_map(|flag| ["-Xlinker".into(), flag]));
        }
        added
    }

    /// `-O0` and `-g` are taken for a debug build, and a response file may hold anything.
    fn warning(&self) -> Option<&'static str> {
        if self.links() && self.has_thin_lto() && !self.uses_lld() {
            Some(
                "ThinLTO leaves loops to the linker and only lld can load the plugin, so no loop nest is interchanged\n\
                 help: link with `-fuse-ld=lld`",
            )
        } else if self.has(&["-c"]) && !self.makes_no_code() && self.last(&["-O", "-g", "@"]).is_none() {
            Some(
                "this file is not optimised, so no loop nest is interchanged\n\
                 help: pass `-O2`; in CMake, set CMAKE_BUILD_TYPE to Release",
            )
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> CommandLine {
        CommandLine(text.split(' ').map(str::to_owned).collect())
    }

    fn added(text: &str) -> String {
        line(text).additions(Path::new("P"), "K").join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn each_step_gets_only_the_flags_that_it_uses() {
        assert_eq!(added("-O2 -c a.c"), "-fpass-plugin=P -mllvm K");
        assert_eq!(added("-O2 -c a.c -fpass-plugin=/lib/libloop_interchange.so"), "-mllvm K");
        assert_eq!(added("-O2 a.c -flto=thin -fno-lto"), "-fpass-plugin=P");
        let for_lld = "-Xlinker --load-pass-plugin=P -Xlinker --mllvm=K";
        assert_eq!(added("a.o -flto=thin"), format!("-fuse-ld=lld {for_lld}"));
        assert_eq!(added("a.F90 --ld-path=/bin/ld.lld-22"), format!("-fpass-plugin=P {for_lld}"));
        assert_eq!([added("-E a.c"), added("-c a.S"), added("--version"), added("a.o b.o")], [""; 4]);
    }

    #[test]
    fn a_debug_build_gets_no_warning() {
        assert!(["-c -g a.c", "-c -O0 a.c", "a.o", "-c a.s"].iter().all(|text| line(text).warning().is_none()));
        assert!(["-c a.c", "a.o -flto=thin -fuse-ld=gold"].iter().all(|text| line(text).warning().is_some()));
    }
}
