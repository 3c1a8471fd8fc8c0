"""Builds a file of nests with and without the plugin, and times those that it changes."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from builds import BenchmarkError
from search import languages
from search.driver import Crash, Driver, Timing
from search.nest import Nest
from search.shapes import shapes

CPUS = {"default": [], "v3": ["x86-64-v3"], "native": ["native"]}
# A short loop's time depends by a fifth on where it lies in a cache line, and on the padding in front of it.
# Skylake also decodes a loop anew in each pass if a branch in it crosses a multiple of 32 bytes.
PLACEMENTS = [
    ["-align-all-functions=6", "-x86-experimental-pref-innermost-loop-alignment=6"],
    ["-align-all-functions=6", "-x86-branches-within-32B-boundaries"],
    ["-align-all-functions=6", "-align-all-nofallthru-blocks=5", "-x86-branches-within-32B-boundaries"],
    ["-align-all-functions=6", "-align-all-nofallthru-blocks=6", "-x86-experimental-pref-innermost-loop-alignment=5"],
    ["-align-all-functions=6"],
    ["-align-all-functions=6", "-align-all-nofallthru-blocks=6"],
]
# A speed-up below this is measured again in the next placement, while it stays there. Each build keeps its best time.
SUSPECT = 0.93
FIRST_ROUNDS, LATER_ROUNDS = 4, 8
# No file of nests takes this long unless the plugin hangs.
COMPILE_SECONDS = 120


@dataclass
class Outcome:
    """A nest that the plugin changed, or failed on."""

    nest: Nest
    cpu: str
    remark: str = ""
    timings: list[Timing] = field(default_factory=list)
    fault: str | None = None

    @property
    def worst(self) -> Timing:
        return min(self.timings, key=lambda timing: timing.speedup)


def command(language: str, cpus: list[str], plugin: Path | None, placement: list[str]) -> list[str]:
    """`cpus` names the processor to build for, if any."""
    if language == "rust":
        flags = ["--edition=2021", "--crate-type=cdylib", "-Copt-level=3", "-Ccodegen-units=1", "-Awarnings"]
        flags += [f"-Ctarget-cpu={name}" for name in cpus] + [f"-Cllvm-args={option}" for option in placement]
        return ["rustc", *flags, *([f"-Zllvm-plugins={plugin}"] if plugin else [])]
    flags = ["-O3", "-fPIC", "-shared", "-fuse-ld=lld", "-lm", *(f"-march={name}" for name in cpus)]
    flags += [word for option in placement for word in ("-mllvm", option)]
    # Under flang's default, the plain build fuses in some iterations and not in others, so no checksum is the right one.
    compiler = ["clang-22"] if language == "c" else ["flang-22", "-ffp-contract=off"]
    return [*compiler, *flags, *([f"-fpass-plugin={plugin}"] if plugin else [])]


def passed_remarks(records: str) -> dict[int, str]:
    """The text of the remarks on changed nests, by the nest's number."""
    remarks: dict[int, list[str]] = {}
    for record in records.split("--- !")[1:]:
        head, _, arguments = record.partition("\nArgs:")
        if head.startswith("Passed") and (function := re.search(r"Function: .*nest_(\d+)", head)):
            message = "".join(re.findall(r'- String: "(.*)"', arguments))
            remarks.setdefault(int(function[1]), []).append(message)
    return {number: "; ".join(texts) for number, texts in remarks.items()}


class Bench:
    def __init__(self, plugin: Path, seed: int, folder: Path) -> None:
        self.plugin, self.seed, self.folder = plugin, seed, folder
        self.driver = Driver(folder)

    def build(self, nests: list[Nest], cpu: str, plugin: Path | None, placement: int = 0) -> tuple[str, str | None]:
        """The library's name, and what went wrong if anything did."""
        language = nests[0].language
        stem = f"{'plugin' if plugin else 'plain'}_{nests[0].number}_{len(nests)}_{placement}"
        source = self.folder / (stem + languages.WRITERS[language].suffix)
        source.write_text(languages.file(nests))
        records = self.folder / "remarks.yaml"
        records.write_text("")
        try:
            done = subprocess.run(
                [*command(language, CPUS[cpu], plugin, PLACEMENTS[placement]), source.name, "-o", f"{stem}.so"],
                cwd=self.folder,
                env=dict(os.environ, RUSTC_BOOTSTRAP="1", LOOP_INTERCHANGE_RECORDS=str(records)),
                capture_output=True,
                text=True,
                errors="replace",
                timeout=COMPILE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return stem, f"the compiler did not end within {COMPILE_SECONDS} s"
        # After a panic the plugin leaves the nest alone, and asks for a report in a warning.
        failed = done.returncode or re.search(r"panicked at|warning.*report", done.stderr)
        return f"{stem}.so", "the compiler says: " + "\n".join(done.stderr.splitlines()[:8]) if failed else None

    def check_plugin(self, nest: Nest) -> None:
        """Else a plugin that does not load, or a mistyped option, would count as a fault of every nest."""
        _, fault = self.build([Nest(0, nest.kind, nest.language, nest.type, nest.index, False)], "default", self.plugin)
        if fault:
            raise BenchmarkError(f"cannot compile with {self.plugin}; {fault}")

    def run(self, nests: list[Nest], cpu: str) -> Iterator[Outcome]:
        changed, fault = self.build(nests, cpu, self.plugin)
        if fault and len(nests) == 1:
            yield Outcome(nests[0], cpu, fault=fault)
        elif fault:
            yield from self.run(nests[: len(nests) // 2], cpu)
            yield from self.run(nests[len(nests) // 2 :], cpu)
        else:
            remarks = passed_remarks((self.folder / "remarks.yaml").read_text())
            outcomes = [Outcome(nest, cpu, remarks[nest.number]) for nest in nests if nest.number in remarks]
            # A rerun comes after the other nests, so that one slow spell of the machine does not hit both.
            suspects = outcomes
            for placement in range(len(PLACEMENTS)):
                if suspects:
                    plain = self.rebuild(suspects, None, placement)
                    libraries = plain, self.rebuild(suspects, self.plugin, placement) if placement else changed
                    for outcome in suspects:
                        self.measure(outcome, libraries, LATER_ROUNDS if placement else FIRST_ROUNDS)
                suspects = [outcome for outcome in suspects if not outcome.fault and outcome.worst.speedup < SUSPECT]
            yield from outcomes

    def rebuild(self, outcomes: list[Outcome], plugin: Path | None, placement: int) -> str:
        library, fault = self.build([outcome.nest for outcome in outcomes], outcomes[0].cpu, plugin, placement)
        if fault:
            raise BenchmarkError(f"a second build failed; {fault}")
        return library

    def measure(self, outcome: Outcome, libraries: tuple[str, str], rounds: int) -> None:
        """Times a new nest in all its shapes, and a known one in those that are suspect."""
        nest = outcome.nest
        try:
            outcome.timings = [
                timing.best(self.driver.time(libraries, nest, timing.shape, rounds))
                if timing.speedup < SUSPECT
                else timing
                for timing in outcome.timings
            ] or [self.driver.time(libraries, nest, shape, rounds) for shape in shapes(nest, self.seed)]
        except Crash as crash:
            outcome.fault = str(crash)
        if wrong := [timing for timing in outcome.timings if not timing.same_result]:
            outcome.fault = f"the checksums differ at {wrong[0].shape}"
