"""Talks to driver.c, which lives through the whole search, so that its data is made once."""

import math
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from builds import BenchmarkError, run
from search.nest import SIZES, Nest
from search.shapes import Shape


class Crash(Exception):
    """A nest ended the driver."""


@dataclass(frozen=True)
class Timing:
    shape: Shape
    plain: float
    plugin: float
    same_result: bool

    @property
    def speedup(self) -> float:
        return self.plain / self.plugin

    def best(self, other: "Timing") -> "Timing":
        plain, plugin = min(self.plain, other.plain), min(self.plugin, other.plugin)
        return Timing(self.shape, plain, plugin, self.same_result and other.same_result)


class Driver:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.process: subprocess.Popen[str] | None = None
        self.loaded: tuple[str, str] | None = None
        run(["clang-22", "-O2", str(Path(__file__).with_name("driver.c")), "-o", "driver", "-ldl", "-lm"], folder)

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = self.loaded = None

    def time(self, libraries: tuple[str, str], nest: Nest, shape: Shape, rounds: int) -> Timing:
        """`libraries` names the plain and the plugin's build, within the folder."""
        (plain, plugin), same_result = self.time_all(libraries, [nest.symbol] * 2, nest, shape, rounds)
        return Timing(shape, plain, plugin, same_result)

    def time_all(
        self, libraries: tuple[str, str], symbols: list[str], nest: Nest, shape: Shape, rounds: int
    ) -> tuple[list[float], bool]:
        """The seconds of each symbol, of which the first is the plain build's, and whether all results are the same."""
        self.process = self.process or subprocess.Popen(
            [self.folder / "driver"], cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert self.process.stdin and self.process.stdout
        words: list[object] = [] if libraries == self.loaded else ["load", *(f"./{name}" for name in libraries)]
        self.loaded = libraries
        words += [len(symbols), *symbols, rounds, *(shape.sizes.get(size, 1) for size in SIZES), len(nest.arrays)]
        for array in nest.arrays:
            *rows, cols = array.lengths(shape.sizes)
            table = array.behind_pointers * (2 if nest.language == "rust" else 1)
            words += [array.type, math.prod(rows), cols, int(array.written), table]
        print(*words, file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline().split():
            return [float(seconds) for seconds in answer[:-1]], answer[-1] == "1"
        status = self.process.wait()
        self.close()
        if status >= 0:
            raise BenchmarkError(f"the driver failed on {nest.symbol} at {shape}")
        raise Crash(f"{signal.Signals(-status).name} at {shape}")
