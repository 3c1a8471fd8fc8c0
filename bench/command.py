"""What the benchmark's commands share on their command lines."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from builds import BenchmarkError
from catalogue import ROOT


def names_from(known: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.replace(",", " ").lower().split()
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(known)}")
        return names

    return parse


def add_plugin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plugin", type=Path, metavar="FILE", help="the plugin to load (default: build it)")


def plugin_from(arguments: argparse.Namespace) -> Path:
    if arguments.plugin:
        return Path(arguments.plugin).resolve(strict=True)
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    if subprocess.run(["cargo", "build", "--release", "--lib"], cwd=ROOT, check=False).returncode:
        raise BenchmarkError("cannot build the plugin with `cargo build --release --lib`")
    return target / "release" / "libloop_interchange.so"


def run_main(main: Callable[[], int]) -> None:
    try:
        sys.exit(main())
    except (BenchmarkError, OSError) as error:
        sys.exit(f"error: {error}")
