//! Value types, source languages and targets.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, ValueEnum)]
pub enum Language {
    Ir,
    C,
    Cpp,
    Fortran,
    Rust,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Language::Ir => "ir",
            Language::C => "c",
            Language::Cpp => "cpp",
            Language::Fortran => "fortran",
            Language::Rust => "rust",
        }
    }

    /// What starts a comment.
    pub fn comment(self) -> &'static str {
        match self {
            Language::Ir => ";",
            Language::Fortran => "!",
            Language::C | Language::Cpp | Language::Rust => "//",
        }
    }

    /// Whether a counted loop reads its bounds once, and ends where its counter would overflow.
    pub fn has_ranges(self) -> bool {
        matches!(self, Language::Fortran | Language::Rust)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Target {
    /// The 64-bit machine that runs the tests.
    Host,
    I686,
}

impl Target {
    pub fn pointer_bits(self) -> u32 {
        match self {
            Target::Host => 64,
            Target::I686 => 32,
        }
    }

    pub fn size_ty(self) -> Ty {
        Ty::Unsigned(self.pointer_bits())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ty {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::Bool => 1,
            Ty::Signed(bits) | Ty::Unsigned(bits) | Ty::Float(bits) => bits,
        }
    }

    pub fn bytes(self) -> i64 {
        i64::from(self.bits() / 8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float(_))
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Ty::Signed(_))
    }

    pub fn lowest(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    pub fn highest(self) -> i128 {
        self.lowest() + (1 << self.bits()) - 1
    }

    /// The value of this integer type that has the low bits of `value`.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 64 - self.bits();
        if self.is_signed() {
            ((value as i64) << spare >> spare).into()
        } else {
            ((value as u64) << spare >> spare).into()
        }
    }
}
