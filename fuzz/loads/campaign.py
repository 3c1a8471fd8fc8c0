"""Tests nests in batches, and traces each failure to one kernel."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from builds import Builder, PluginError, Settings, execute
from kernels import write_file, write_kernel

# Nests that share their settings and one start of the compiler.
BATCH_SIZE = 50


@dataclass(frozen=True)
class Failure:
    # One nest, unless the compiler fails only on several together.
    numbers: range
    settings: Settings
    difference: str


@dataclass
class Report:
    nests: int = 0
    nests_in_copy: int = 0
    runs: int = 0
    runs_in_copy: int = 0
    # Nests that differ without the plugin too, as when their stores break the rules of aliasing.
    set_aside: int = 0
    failures: list[Failure] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        self.nests += other.nests
        self.nests_in_copy += other.nests_in_copy
        self.runs += other.runs
        self.runs_in_copy += other.runs_in_copy
        self.set_aside += other.set_aside
        self.failures += other.failures

    def __str__(self) -> str:
        return (
            f"nests: {self.nests}\n"
            f"nests whose copy ran: {self.nests_in_copy}\n"
            f"nests that differ without the plugin: {self.set_aside}\n"
            f"runs: {self.runs}\n"
            f"runs that took the copy: {self.runs_in_copy}\n"
            f"failures: {len(self.failures)}"
        )


@dataclass(frozen=True)
class Campaign:
    """A nest, its settings and its inputs depend only on the seed and the nest's number."""

    seed: int
    builder: Builder
    keep_files: bool

    def run(self, numbers: range, jobs: int) -> Iterator[Report]:
        """Yields the report of each batch in order."""
        groups = (list(group) for _, group in groupby(numbers, lambda number: number // BATCH_SIZE))
        with ThreadPoolExecutor(jobs) as pool:
            yield from pool.map(self.test, (range(group[0], group[-1] + 1) for group in groups))

    def test(self, numbers: range) -> Report:
        settings = Settings.of_batch(self.seed, numbers.start // BATCH_SIZE)
        folder = self.builder.folder / f"nests-{numbers[0]}-{numbers[-1]}"
        folder.mkdir(exist_ok=True)
        (folder / "kernels.c").write_text(write_file({number: write_kernel(self.seed, number) for number in numbers}))
        try:
            return self.compare(numbers, settings, folder)
        except PluginError as error:
            return self.narrow(Failure(numbers, settings, str(error)))
        finally:
            if not self.keep_files:
                shutil.rmtree(folder)

    def narrow(self, failure: Failure) -> Report:
        """Tests both halves of a batch that the compiler failed on."""
        numbers, middle = failure.numbers, len(failure.numbers) // 2
        if not middle:
            return Report(nests=1, failures=[failure])
        report = self.test(numbers[:middle])
        report.add(self.test(numbers[middle:]))
        report.failures = report.failures or [failure]
        return report

    def compare(self, numbers: range, settings: Settings, folder: Path) -> Report:
        self.builder.reference(settings, folder)
        differences, report = self.run_program(self.builder.with_plugin(settings, folder))
        excused = self.run_program(self.builder.without_plugin(settings, folder))[0] if differences else {}
        report.nests = len(numbers)
        for number, difference in differences.items():
            if number in excused:
                report.set_aside += 1
            else:
                report.failures.append(Failure(range(number, number + 1), settings, difference))
        return report

    def run_program(self, program: Path) -> tuple[dict[int, str], Report]:
        """What differed in each nest that failed, and the driver's counts."""
        *paragraphs, counts = execute([str(program), str(self.seed)], program.parent).split("\n\n")
        parts = (paragraph.removeprefix("nest ").split(": ", 1) for paragraph in paragraphs)
        nests_in_copy, runs, runs_in_copy = map(int, counts.split())
        report = Report(nests_in_copy=nests_in_copy, runs=runs, runs_in_copy=runs_in_copy)
        return {int(number): difference for number, difference in parts}, report
