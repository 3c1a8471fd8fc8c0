#!/usr/bin/env python3
"""Times whole programs on unchanged libraries, without and with the plugin.

See bench/README.md.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import chart
from builds import BenchmarkError
from catalogue import ROOT
from command import names_from, run_main
from page import check_regions, write_regions
from tables import markdown, mean
from timing import one_processor

SOURCES = ROOT / "bench" / "programs"
PROGRAMS = ["pictures", "numbers", "cimg", "jama", "stb"]
CHART = ROOT / "docs" / "programs.svg"
ONE_THREAD = {"RAYON_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Built:
    path: Path
    seconds: float


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", type=names_from(PROGRAMS), default=PROGRAMS, help=f"some of {','.join(PROGRAMS)}")
    add("--release", type=Path, metavar="FOLDER", help="holds the plugin and the command (default: build them)")
    add("--work", type=Path, default=ROOT / "target/programs", metavar="FOLDER", help="keeps the builds")
    add("--rounds", type=int, default=3, help="how often each build runs; its best time counts (default: %(default)s)")
    add("--write-docs", action="store_true", help="put the tables into docs/performance.md, and redraw its chart")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not arguments.programs:
        parser.error("these options leave nothing to run")
    return arguments


def processor_seconds(command: Sequence[str | Path], folder: Path, environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    if subprocess.run(command, cwd=folder, env=os.environ | environment, check=False).returncode:
        raise BenchmarkError(f"`{' '.join(map(str, command))}` failed in {folder}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def build_crate(name: str, release: Path, work: Path) -> list[Built]:
    """A `Cargo.toml` with a binary in the repository would make `cargo install --git` ask which one is meant."""
    project = work / name
    shutil.copy2(project / "manifest.toml", project / "Cargo.toml")
    target = work / "target"
    environment = {"PATH": f"{release}{os.pathsep}{os.environ['PATH']}", "CARGO_TARGET_DIR": str(target)}
    return [
        Built(target / folder / name, processor_seconds([*cargo, "build", "--release", "-q"], project, environment))
        for cargo, folder in [(["cargo"], "release"), (["cargo", "interchange"], "interchange/release")]
    ]


def build_file(name: str, release: Path, work: Path) -> list[Built]:
    source = work / f"{name}.cpp"
    flags = " ".join(re.findall(r"^// flags: (.*)", source.read_text(), re.MULTILINE)).split()
    builds = {work / f"{name}.plain": [], work / f"{name}.plugin": [f"-fpass-plugin={release}/libloop_interchange.so"]}
    return [
        Built(path, processor_seconds(["clang++-22", "-O3", "-w", source, "-o", path, *flags, *more], work, {}))
        for path, more in builds.items()
    ]


def speed_up(builds: Sequence[Built], workload: str, rounds: int) -> float:
    def run(build: Built) -> subprocess.CompletedProcess[str]:
        command = [str(build.path), workload]
        return subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True, check=False)

    with one_processor():
        runs = [[run(build) for build in builds] for _ in range(rounds)]
    if any(one.returncode or one.stdout != runs[0][0].stdout for pair in runs for one in pair):
        raise BenchmarkError(f"the workload {workload} failed, or the plugin changed its checksum")
    plain, plugin = (min(float(one.stderr.split()[-1]) for one in side) for side in zip(*runs, strict=True))
    return plain / plugin


def table(gains: dict[str, dict[str, float]]) -> str:
    rows = [
        [f"`{name}`", ", ".join(f"{workload} {gain:.2f}" for workload, gain in own.items()), mean(own.values())]
        for name, own in gains.items()
    ]
    every = [gain for own in gains.values() for gain in own.values()]
    rows.append([f"**All {len(every)} workloads**", "", mean(every)])
    return markdown(["Program", "Speed-up of each workload", "Geometric mean"], rows, text_columns=2)


def main() -> int:
    arguments = parse_arguments()
    if arguments.write_docs:
        check_regions("programs")
    if not arguments.release:
        processor_seconds(["cargo", "build", "--release"], ROOT, {})
    release = (arguments.release or ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release").resolve(
        strict=True
    )
    work = arguments.work.resolve()
    shutil.copytree(SOURCES, work, dirs_exist_ok=True)
    built = {
        name: (build_crate if (work / name).is_dir() else build_file)(name, release, work)
        for name in arguments.programs
    }
    gains: dict[str, dict[str, float]] = {name: {} for name in built}
    for name, builds in built.items():
        print(
            f"{name}: built in {builds[0].seconds:.1f} s, with the plugin in {builds[1].seconds:.1f} s", file=sys.stderr
        )
        for workload in subprocess.run([builds[0].path], capture_output=True, text=True, check=False).stdout.split():
            gains[name][workload] = speed_up(builds, workload, arguments.rounds)
            print(f"{name:10}{workload:20}{gains[name][workload]:6.2f}", file=sys.stderr)
    print(table(gains), end="")
    if arguments.write_docs:
        lines = {
            f"{name} {workload}": {"plugin": gain} for name, own in gains.items() for workload, gain in own.items()
        }
        CHART.write_text(chart.draw_lines(lines, peers=[]))
        write_regions({"programs": f"![Speed-up of each workload]({CHART.name})\n\n{table(gains)}"})
    return 0


if __name__ == "__main__":
    run_main(main)
