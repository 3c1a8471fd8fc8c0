"""Runs the builds of one kernel in turn, so that a slow spell of the machine hits them all."""

import os
import subprocess
from dataclasses import dataclass

from builds import BenchmarkError, Executable
from catalogue import Kernel, Shape


@dataclass(frozen=True)
class Result:
    kernel: Kernel
    cpu: str
    shape: Shape | None
    """None stands for the kernel's own size."""
    executables: dict[str, Executable]
    seconds: dict[str, float]
    """The best time of one call, for each build."""
    wrong: frozenset[str]
    """The builds whose checksum is not that of the plain build."""

    def speedup(self, build: str, over: str = "plain") -> float:
        return self.seconds[over] / self.seconds[build]

    def cell(self, build: str) -> str:
        return f"{self.speedup(build):.2f}{'!' * (build in self.wrong)}" if build in self.seconds else ""

    def __str__(self) -> str:
        cells = "  ".join(f"{build} {self.cell(build):>6}" for build in self.seconds if build != "plain")
        return (
            f"{self.kernel.name:24} {self.cpu:8} {self.shape or ''!s:10}  plain {self.seconds['plain']:.2e} s  {cells}"
        )


def run(executable: Executable, shape: Shape | None, budget: float) -> tuple[str, float]:
    """The checksum, and the best time of one call."""
    arguments = [str(executable.path), *map(str, shape or ())]
    environment = dict(os.environ, KERNEL_SECONDS=str(budget))
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchmarkError(f"{' '.join(arguments)} ended with status {done.returncode}\n{done.stderr}")
    seconds = next(line.split()[1] for line in done.stderr.splitlines() if line.startswith("seconds "))
    return done.stdout, max(float(seconds), 1e-10)


def measure(
    kernel: Kernel, cpu: str, shape: Shape | None, executables: dict[str, Executable], rounds: int, budget: float
) -> Result:
    runs: dict[str, list[tuple[str, float]]] = {build: [] for build in executables}
    for _ in range(rounds):
        for build, executable in executables.items():
            runs[build].append(run(executable, shape, budget))
        # The large shapes take most of a sweep's time, and one of their calls outlasts most disturbances.
        if shape and runs["plain"][0][1] > 4 * budget and len(runs["plain"]) >= rounds // 2:
            break
    expected = runs["plain"][0][0]
    wrong = frozenset(build for build in runs if any(checksum != expected for checksum, _ in runs[build]))
    seconds = {build: min(time for _, time in runs[build]) for build in runs}
    return Result(kernel, cpu, shape, executables, seconds, wrong)
