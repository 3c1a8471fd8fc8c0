"""The ways to compile a kernel."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from catalogue import Kernel

TITLES = {
    "plain": "Plain",
    "plugin": "Plugin",
    "hand": "By hand",
    "llvm": "LLVM's pass",
    "polly": "Polly",
    "gcc": "GCC",
    "blas": "OpenBLAS",
}
BUILDS = list(TITLES)
CPUS = ["default", "native"]
# Functions start at multiples of 16 bytes, so these are all the places that one can have in a cache line.
SHIFTS = [0, 16, 32, 48]

LLVM_COMPILERS = {".c": ["clang-22"], ".cpp": ["clang++-22"], ".f90": ["flang-22", "-cpp"]}
GNU_COMPILERS = {".c": ["gcc"], ".cpp": ["g++"], ".f90": ["gfortran", "-cpp"]}


class BenchmarkError(Exception):
    """A failure that is shown without a traceback."""


@dataclass(frozen=True)
class Executable:
    paths: list[Path]
    """The same program with its code at different places in a cache line."""
    compile_seconds: float
    """Processor time to compile and link the whole program."""
    kernel_bytes: int


def takes(build: str, kernel: Kernel) -> bool:
    if build in ("hand", "blas"):
        return kernel.has_twin(build)
    return kernel.path.suffix != ".rs" or build not in ("polly", "gcc")


def command(kernel: Kernel, build: str, cpu: str, plugin: Path) -> list[str]:
    suffix = kernel.path.suffix
    if suffix == ".rs":
        compiler = ["rustc", str(kernel.path), "--edition=2021", "-Copt-level=3"]
        native = "-Ctarget-cpu=native"
        flags = {
            "plugin": [f"-Zllvm-plugins={plugin}"],
            "hand": ["--cfg=by_hand"],
            "blas": ["--cfg=by_blas", "-lopenblas"],
            "llvm": ["-Cllvm-args=-enable-loopinterchange", "-Cllvm-args=-cache-line-size=64"],
        }
    else:
        compiler = [*(GNU_COMPILERS if build == "gcc" else LLVM_COMPILERS)[suffix], str(kernel.path), "-O3", "-lm"]
        native = "-march=native"
        flags = {
            "plugin": [f"-fpass-plugin={plugin}"],
            "hand": ["-DBY_HAND"],
            "blas": ["-DBY_BLAS", "-lopenblas"],
            "llvm": ["-floop-interchange", "-mllvm", "-cache-line-size=64"],
            "polly": ["-mllvm", "-polly"],
        }
    return [*compiler, *flags.get(build, []), *([native] if cpu == "native" else [])]


def compile_kernel(kernel: Kernel, build: str, cpu: str, plugin: Path, parent: Path, layouts: int) -> Executable:
    # Fortran compilers write module files, so builds cannot share a folder.
    folder = parent / f"{build}-{cpu}"
    folder.mkdir()
    compiler, *arguments = command(kernel, build, cpu, plugin)
    paths, seconds = [], []
    for shift in SHIFTS[:layouts]:
        (folder / "padding.s").write_text(f'.section .text.padding,"axR"\n.balign 64\n.skip {64 + shift}\n')
        run(["as", "--noexecstack", "padding.s", "-o", "padding.o"], folder)
        padding = "-Zpre-link-arg=padding.o" if compiler == "rustc" else "padding.o"
        paths.append(folder / f"program-{shift}")
        seconds.append(run([compiler, padding, *arguments, "-o", str(paths[-1])], folder))
    return Executable(paths, min(seconds), kernel_bytes(paths[0]))


def run(arguments: list[str], folder: Path) -> float:
    """Runs a tool, and returns its processor time."""
    if not shutil.which(arguments[0]):
        raise BenchmarkError(f"{arguments[0]} is not installed; --peers chooses the builds to compare with")
    with subprocess.Popen(arguments, cwd=folder, env=dict(os.environ, RUSTC_BOOTSTRAP="1")) as tool:
        _, status, usage = os.wait4(tool.pid, 0)
    if status:
        raise BenchmarkError(f"this command failed: {' '.join(arguments)}")
    return usage.ru_utime + usage.ru_stime


def kernel_bytes(program: Path) -> int:
    """The size of the function `kernel`, with any parts that the compiler split off or cloned."""
    listing = subprocess.run(
        ["nm", "--format=posix", "--defined-only", program], check=True, capture_output=True, text=True
    )
    symbols = [line.split() for line in listing.stdout.splitlines()]
    return sum(int(row[3], 16) for row in symbols if len(row) == 4 and row[1] in "Tt" and is_kernel(row[0]))


def is_kernel(symbol: str) -> bool:
    mangled = ("_Z6kernel", "_QMcomputePkernel", "__compute_MOD_kernel")
    return symbol.split(".")[0] == "kernel" or symbol.startswith(mangled)
