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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Target {
    /// The 64-bit machine that runs the tests.
    Host,
    I686,
    Aarch64,
    /// With NEON and hardware floating point.
    Armv7,
}

impl Target {
    pub fn name(self) -> &'static str {
        match self {
            Target::Host => "host",
            Target::I686 => "i686",
            Target::Aarch64 => "aarch64",
            Target::Armv7 => "armv7",
        }
    }

    pub fn clang_flags(self) -> &'static str {
        match self {
            Target::Host => "",
            // The x87 unit would round differently in registers and in memory.
            Target::I686 => "-m32 -msse2 -mfpmath=sse",
            // Here LLVM's choice of what to fuse varies with unrolling and vectorizing.
            Target::Aarch64 => "--target=aarch64-linux-gnu -ffp-contract=off",
            Target::Armv7 => "--target=armv7a-linux-gnueabihf -mfpu=neon -ffp-contract=off",
        }
    }

    /// The program that runs this target's code, unless the machine does.
    pub fn emulator(self) -> Option<&'static str> {
        match self {
            Target::Host | Target::I686 => None,
            Target::Aarch64 => Some("qemu-aarch64"),
            Target::Armv7 => Some("qemu-arm"),
        }
    }

    pub fn pointer_bits(self) -> u32 {
        match self {
            Target::Host | Target::Aarch64 => 64,
            Target::I686 | Target::Armv7 => 32,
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
    /// Only in C and C++.
    Compound(Compound),
}

/// A type with several parts, by the bits of each and how many lanes there are.
#[derive(Clone, Copy, PartialEq)]
pub enum Compound {
    Complex(u32),
    Floats(u32, u32),
    Integers(u32, u32),
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::Bool => 1,
            Ty::Signed(bits) | Ty::Unsigned(bits) | Ty::Float(bits) => bits,
            Ty::Compound(Compound::Complex(bits)) => 2 * bits,
            Ty::Compound(Compound::Floats(bits, lanes) | Compound::Integers(bits, lanes)) => bits * lanes,
        }
    }

    /// The type of each part. Any other type is its own only part.
    pub fn part(self) -> Ty {
        match self {
            Ty::Compound(Compound::Complex(bits) | Compound::Floats(bits, _)) => Ty::Float(bits),
            Ty::Compound(Compound::Integers(bits, _)) => Ty::Unsigned(bits),
            _ => self,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Ty::Bool | Ty::Signed(_) | Ty::Unsigned(_))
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
