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
}
BUILDS = list(TITLES)
CPUS = ["default", "native"]

LLVM_COMPILERS = {".c": ["clang-22"], ".cpp": ["clang++-22"], ".f90": ["flang-22", "-cpp"]}
GNU_COMPILERS = {".c": ["gcc"], ".cpp": ["g++"], ".f90": ["gfortran", "-cpp"]}


class BenchmarkError(Exception):
    """A failure that is shown without a traceback."""


@dataclass(frozen=True)
class Executable:
    path: Path
    compile_seconds: float
    """Processor time to compile and link the whole program."""
    kernel_bytes: int


def takes(build: str, kernel: Kernel) -> bool:
    return kernel.path.suffix != ".rs" or build not in ("polly", "gcc")


def command(kernel: Kernel, build: str, cpu: str, plugin: Path) -> list[str]:
    suffix = kernel.path.suffix
    if suffix == ".rs":
        compiler = ["rustc", str(kernel.path), "--edition=2021", "-Copt-level=3"]
        native = "-Ctarget-cpu=native"
        flags = {
            "plugin": [f"-Zllvm-plugins={plugin}"],
            "hand": ["--cfg=by_hand"],
            "llvm": ["-Cllvm-args=-enable-loopinterchange", "-Cllvm-args=-cache-line-size=64"],
        }
    else:
        compiler = [*(GNU_COMPILERS if build == "gcc" else LLVM_COMPILERS)[suffix], str(kernel.path), "-O3", "-lm"]
        native = "-march=native"
        flags = {
            "plugin": [f"-fpass-plugin={plugin}"],
            "hand": ["-DBY_HAND"],
            "llvm": ["-floop-interchange", "-mllvm", "-cache-line-size=64"],
            "polly": ["-mllvm", "-polly"],
        }
    return [*compiler, *flags.get(build, []), *([native] if cpu == "native" else []), "-o", "program"]


def compile_kernel(kernel: Kernel, build: str, cpu: str, plugin: Path, parent: Path) -> Executable:
    # Fortran compilers write module files, so builds cannot share a folder.
    folder = parent / f"{build}-{cpu}"
    folder.mkdir()
    arguments = command(kernel, build, cpu, plugin)
    if not shutil.which(arguments[0]):
        raise BenchmarkError(f"{arguments[0]} is not installed; --peers chooses the builds to compare with")
    environment = dict(os.environ, RUSTC_BOOTSTRAP="1")
    with subprocess.Popen(arguments, cwd=folder, env=environment) as compiler:
        _, status, usage = os.wait4(compiler.pid, 0)
    if status:
        raise BenchmarkError(f"this command failed: {' '.join(arguments)}")
    return Executable(folder / "program", usage.ru_utime + usage.ru_stime, kernel_bytes(folder / "program"))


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
