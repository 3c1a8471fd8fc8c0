"""Runs the builds of one kernel in turn, so that a slow spell of the machine hits them all."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import geometric_mean

from builds import BenchmarkError, Executable
from catalogue import Kernel, Shape

LONG_CALL = 0.02
# These would hold OpenBLAS to another processor's kernels.
OPENBLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
# OpenBLAS goes by the model number, and runs its SSE3 kernels on a processor that is newer than itself.
OPENBLAS_CORES = {"avx512vl": "SkylakeX", "avx2": "Haswell"}


@dataclass(frozen=True)
class Result:
    kernel: Kernel
    cpu: str
    shape: Shape | None
    """None stands for the kernel's own size."""
    executables: dict[str, Executable]
    seconds: dict[str, float]
    """For each build, the best time of one call; with several layouts, the geometric mean of their best times."""
    wrong: frozenset[str]
    """The builds whose checksum is not that of the plain build. OpenBLAS sums in its own order, and is let off."""

    def speedup(self, build: str, over: str = "plain") -> float:
        return self.seconds[over] / self.seconds[build]

    def cell(self, build: str) -> str:
        return f"{self.speedup(build):.2f}{'!' * (build in self.wrong)}" if build in self.seconds else ""

    def __str__(self) -> str:
        cells = "  ".join(f"{build} {self.cell(build):>6}" for build in self.seconds if build != "plain")
        return (
            f"{self.kernel.name:30} {self.cpu:8} {self.shape or ''!s:10}  plain {self.seconds['plain']:.2e} s  {cells}"
        )


@contextmanager
def one_processor() -> Iterator[None]:
    """Programs that start in turn would else alternate between processors, which need not be equally fast."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@cache
def openblas_core() -> dict[str, str]:
    """The setting that gives OpenBLAS the kernels for this processor's widest vectors."""
    flags = Path("/proc/cpuinfo").read_text().split()
    return next(({"OPENBLAS_CORETYPE": core} for flag, core in OPENBLAS_CORES.items() if flag in flags), {})


def run(program: Path, shape: Shape | None, budget: float) -> tuple[str, float]:
    """The checksum, and the best time of one call."""
    arguments = [str(program), *map(str, shape or ())]
    environment = {name: value for name, value in os.environ.items() if name not in OPENBLAS_OVERRIDES}
    environment |= {"KERNEL_SECONDS": str(budget), "OPENBLAS_NUM_THREADS": "1"} | openblas_core()
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchmarkError(f"{' '.join(arguments)} ended with status {done.returncode}\n{done.stderr}")
    seconds = next(line.split()[1] for line in done.stderr.splitlines() if line.startswith("seconds "))
    return done.stdout, max(float(seconds), 1e-10)


@one_processor()
def measure(
    kernel: Kernel, cpu: str, shape: Shape | None, executables: dict[str, Executable], rounds: int, budget: float
) -> Result:
    runs: dict[Path, list[tuple[str, float]]] = {}
    plain = executables["plain"].paths
    for _ in range(rounds):
        for layout in range(len(plain)):
            for executable in executables.values():
                runs.setdefault(executable.paths[layout], []).append(run(executable.paths[layout], shape, budget))
        # The large shapes take most of a sweep's time, and one of their calls outlasts most disturbances.
        if shape and runs[plain[0]][0][1] > LONG_CALL and len(runs[plain[0]]) * len(plain) >= rounds // 2:
            break
    expected = runs[plain[0]][0][0]
    wrong = frozenset(
        build
        for build, executable in executables.items()
        if build != "blas" and any(checksum != expected for path in executable.paths for checksum, _ in runs[path])
    )
    seconds = {
        build: geometric_mean(min(time for _, time in runs[path]) for path in executable.paths)
        for build, executable in executables.items()
    }
    return Result(kernel, cpu, shape, executables, seconds, wrong)
