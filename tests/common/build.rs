//! Compiles one source file into a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Output, Remark, execute, plugin, read_remarks, succeed, tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    Fortran,
    Rust,
    Ir,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "c" => Some(Self::C),
            "cpp" => Some(Self::Cpp),
            "f90" => Some(Self::Fortran),
            "rs" => Some(Self::Rust),
            "ll" => Some(Self::Ir),
            _ => None,
        }
    }

    /// The compiler, and the flags that every build passes to it. Line tables give remarks their locations.
    fn compiler(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::C => ("clang-22", &["-gline-tables-only"]),
            Self::Cpp => ("clang++-22", &["-gline-tables-only", "-std=c++20"]),
            Self::Fortran => ("flang-22", &["-gline-tables-only", "-cpp"]),
            // With more units the pass runs in rustc's ThinLTO stage, which drops all remarks.
            Self::Rust => {
                ("rustc", &["-Cdebuginfo=1", "-Ccodegen-units=1", "--edition=2021", "-Cdebug-assertions=off"])
            }
            Self::Ir => ("clang-22", &["-Wno-override-module"]),
        }
    }
}

/// How to compile a program, as in `Build::new(path).level(3).plugin("force;trace").compile()`.
#[derive(Clone, Debug)]
pub struct Build {
    source: PathBuf,
    level: char,
    options: Option<String>,
    flags: Vec<OsString>,
}

impl Build {
    /// A build at `-O2` without the plugin.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), level: '2', options: None, flags: Vec::new() }
    }

    /// Sets the optimization level: 0 to 3, `'s'` or `'z'`.
    pub fn level(mut self, level: impl ToString) -> Self {
        self.level = level.to_string().parse().expect("a level is one character");
        self
    }

    /// Loads the plugin, with these options in `LOOP_INTERCHANGE`.
    pub fn plugin(mut self, options: &str) -> Self {
        self.options = Some(options.to_owned());
        self
    }

    /// Adds compiler flags, which override the usual ones.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// The compiler's command line. It writes the program and its records into `folder`.
    pub fn command(&self, folder: &Path) -> Command {
        let language = Language::of(&self.source).expect("a source file in a known language");
        let (compiler, usual) = language.compiler();
        let mut command = tool(compiler);
        command.current_dir(folder).arg(&self.source).args(["-o", "program"]).args(usual);
        if language == Language::Rust {
            command.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Copt-level={}", self.level));
        } else {
            command.arg(format!("-O{}", self.level)).arg("-lm");
        }
        if let Some(options) = &self.options {
            command.env("LOOP_INTERCHANGE", options).args(plugin_flags(language));
        }
        command.args(&self.flags);
        command
    }

    /// Compiles, and fails the test if the compiler fails or the plugin reports a fault of its own.
    #[track_caller]
    pub fn compile(&self) -> Program {
        let folder = TempDir::new().unwrap();
        let mut command = self.command(folder.path());
        let diagnostics = succeed(&mut command).stderr;
        let faulty = |line: &str| line.contains("panicked at") || line.contains("warning") && line.contains("report");
        assert!(!diagnostics.lines().any(faulty), "{command:?}\n{diagnostics}");
        Program { remarks: read_remarks(folder.path()), diagnostics, command: format!("{command:?}"), folder }
    }
}

/// The flags that load the plugin and record its remarks in the current folder.
fn plugin_flags(language: Language) -> [String; 3] {
    let plugin = plugin().display();
    match language {
        Language::Rust => {
            [format!("-Zllvm-plugins={plugin}"), "-Cremark=loop-interchange".into(), "-Zremark-dir=.".into()]
        }
        _ => [
            format!("-fpass-plugin={plugin}"),
            "-foptimization-record-passes=loop-interchange".into(),
            "-foptimization-record-file=remarks.yaml".into(),
        ],
    }
}

/// A compiled program. Its files are deleted with it.
#[derive(Debug)]
pub struct Program {
    pub remarks: Vec<Remark>,
    /// What the compiler printed.
    pub diagnostics: String,
    /// The compiler's command line, for the messages of failed tests.
    pub command: String,
    folder: TempDir,
}

impl Program {
    /// The compiler's output: an executable, unless a flag asked for something else.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        execute(tool(self.path()).args(arguments))
    }

    /// The remarks about the functions whose mangled names hold `part`.
    pub fn remarks_in(&self, part: &str) -> Vec<&Remark> {
        self.remarks.iter().filter(|remark| remark.function.contains(part)).collect()
    }

    /// Whether a nest was changed in a function whose mangled name holds `part`.
    pub fn interchanged(&self, part: &str) -> bool {
        self.remarks_in(part).iter().any(|remark| remark.interchanged())
    }

    /// The command and all remarks, for the messages of failed tests.
    pub fn report(&self) -> String {
        self.remarks.iter().fold(self.command.clone(), |report, remark| format!("{report}\n{remark}"))
    }
}
