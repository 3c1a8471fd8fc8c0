#!/usr/bin/env python3
"""Checks on random C nests that the plugin's guards load nothing that the original would not.

A traced build of each nest shows what it touches on an input. The memory around that is then made unreadable, and the
plugin's build must end in the same way and leave the same memory.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from builds import HERE, Builder, CommandError
from campaign import Campaign, Failure, Report
from kernels import write_kernel

ROOT = HERE.parent.parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--nests", type=int, default=1000, help="how many nests to test (default: 1000)")
    add("--seed", type=int, default=1, help="chooses the nests, their flags and their inputs (default: 1)")
    add("--first", type=int, default=0, help="the number of the first nest (default: 0)")
    add("--jobs", type=int, default=os.cpu_count() or 1, help="how many batches run at once (default: one per core)")
    add(
        "--plugin",
        type=Path,
        default=os.environ.get("LOOP_INTERCHANGE_PLUGIN"),
        help="the plugin to load (default: $LOOP_INTERCHANGE_PLUGIN, or else build it)",
    )
    add("--keep", type=Path, metavar="FOLDER", help="leave the sources and programs in this folder")
    arguments = parser.parse_args()
    for name, least in {"nests": 1, "jobs": 1, "seed": 0, "first": 0}.items():
        if getattr(arguments, name) < least:
            parser.error(f"--{name} must be at least {least}")
    if arguments.plugin and not arguments.plugin.is_file():
        parser.error(f"there is no plugin at {arguments.plugin}")
    return arguments


def build_plugin() -> Path:
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    if subprocess.run(["cargo", "build", "--release", "--lib"], cwd=ROOT, check=False).returncode:
        raise CommandError("cannot build the plugin with `cargo build --release --lib`")
    return target / "release" / "libloop_interchange.so"


def describe(failure: Failure, seed: int, plugin: Path) -> str:
    numbers = failure.numbers
    replay = [sys.argv[0], "--seed", seed, "--first", numbers.start, "--nests", len(numbers), "--plugin", plugin]
    kernels = "".join(write_kernel(seed, number) for number in numbers)
    return (
        f"nest {', '.join(map(str, numbers))} failed: {failure.difference}\n{kernels}"
        f"compiled with: {failure.settings}\n"
        f"replay with: {shlex.join(map(str, replay))}\n"
    )


def main() -> int:
    arguments = parse_arguments()
    plugin = arguments.plugin.resolve() if arguments.plugin else build_plugin()
    numbers = range(arguments.first, arguments.first + arguments.nests)
    total = Report()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        campaign = Campaign(arguments.seed, Builder(plugin, folder), keep_files=arguments.keep is not None)
        for report in campaign.run(numbers, arguments.jobs):
            total.add(report)
            for failure in report.failures:
                print(describe(failure, arguments.seed, plugin), flush=True)
    print(total)
    return 1 if total.failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (CommandError, OSError) as error:
        sys.exit(f"error: {error}")
