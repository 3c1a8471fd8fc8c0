#!/usr/bin/env python3
"""Times the kernels built with the plugin, beside their hand-reordered twins and other optimizers.

Figures are speed-ups over plain -O3 of the same LLVM compiler. See bench/README.md.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chart
import tables
from builds import BUILDS, CPUS, SHIFTS, BenchmarkError, Executable, compile_kernel, takes
from catalogue import ROOT, SWEEP, Kernel, Shape, all_kernels
from timing import Result, measure

PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "speedup.svg"


def names_from(known: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(known)}")
        return names

    return parse


def shapes(text: str) -> list[Shape]:
    return [Shape.parse(part) for part in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kernels", nargs="*", metavar="KERNEL", help="a part of a kernel's file name (default: all kernels)")
    add("--sweep", action="store_true", help="run many shapes and both kinds of CPU flags, beside the twins only")
    add("--sizes", type=shapes, help="the shapes to run, such as 16x16,1000x3 (default: each kernel's own)")
    add("--peers", type=names_from(BUILDS[2:]), help=f"some of {','.join(BUILDS[2:])}")
    add("--cpu", type=names_from(CPUS), help=f"some of {','.join(CPUS)}")
    add("--rounds", type=int, help="how often each build runs; its best time counts (default: 3, in a sweep 6)")
    add("--seconds", type=float, help="how long one run repeats its kernel (default: 0.1, in a sweep 0.001)")
    add("--layouts", type=int, choices=range(1, len(SHIFTS) + 1), help="code placements to average (in a sweep: 4)")
    add("--plugin", type=Path, help="the plugin to load (default: build it)")
    add("--write-docs", action="store_true", help="put the tables into docs/performance.md, and redraw the chart")
    arguments = parser.parse_args()
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.write_docs and (arguments.kernels or arguments.sizes):
        parser.error("--write-docs needs all kernels at their usual sizes")
    defaults = (
        {"sizes": SWEEP, "peers": ["hand"], "cpu": CPUS, "rounds": 6, "seconds": 0.001, "layouts": len(SHIFTS)}
        if arguments.sweep
        else {"sizes": [None], "peers": BUILDS[2:], "cpu": CPUS[:1], "rounds": 3, "seconds": 0.1, "layouts": 1}
    )
    for name, value in defaults.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)
    return arguments


def build_plugin() -> Path:
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    if subprocess.run(["cargo", "build", "--release", "--lib"], cwd=ROOT, check=False).returncode:
        raise BenchmarkError("cannot build the plugin with `cargo build --release --lib`")
    return target / "release" / "libloop_interchange.so"


def run_all(kernels: list[Kernel], plugin: Path, arguments: argparse.Namespace) -> list[Result]:
    """Compiles on all cores, but never while something is being timed."""
    results = []
    for kernel in kernels:
        sizes = [shape for shape in arguments.sizes if shape is None or kernel.takes(shape)]
        builds = [build for build in ["plain", "plugin", *arguments.peers] if takes(build, kernel)]
        if not sizes:
            continue
        with tempfile.TemporaryDirectory() as folder:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                jobs = {
                    cpu: {
                        build: pool.submit(compile_kernel, kernel, build, cpu, plugin, Path(folder), arguments.layouts)
                        for build in builds
                    }
                    for cpu in arguments.cpu
                }
            for cpu in arguments.cpu:
                executables: dict[str, Executable] = {build: job.result() for build, job in jobs[cpu].items()}
                for shape in sizes:
                    results.append(measure(kernel, cpu, shape, executables, arguments.rounds, arguments.seconds))
                    print(results[-1], file=sys.stderr, flush=True)
    return results


def write_regions(regions: dict[str, str]) -> None:
    """Replaces what stands between `<!-- NAME: start -->` and `<!-- NAME: end -->`."""
    page = PAGE.read_text()
    for name, text in regions.items():
        before, start, rest = page.partition(f"<!-- {name}: start -->\n")
        _, end, after = rest.partition(f"<!-- {name}: end -->")
        if not end:
            raise BenchmarkError(f"{PAGE} has no region marked `<!-- {name}: start -->` and `<!-- {name}: end -->`")
        page = before + start + text + end + after
    PAGE.write_text(page)


def main() -> int:
    arguments = parse_arguments()
    kernels = all_kernels()
    if arguments.kernels:
        kernels = [kernel for kernel in kernels if any(part in kernel.name for part in arguments.kernels)]
    plugin = arguments.plugin.resolve() if arguments.plugin else build_plugin()
    results = run_all(kernels, plugin, arguments)
    if not results:
        raise BenchmarkError("no kernel has such a name and takes such a shape")

    own_sizes = arguments.sizes == [None]
    regions = (
        {"speed": tables.speed(results), "cost": tables.cost(results)}
        if own_sizes
        else {"sweep": tables.sweep(results)}
    )
    print("\n".join(regions.values()), end="")
    if wrong := [result for result in results if "plugin" in result.wrong]:
        raise BenchmarkError("the plugin changed a checksum:\n" + "\n".join(map(str, wrong)))
    if arguments.write_docs:
        write_regions(regions)
        if own_sizes:
            CHART.write_text(chart.draw([result for result in results if result.cpu == arguments.cpu[0]]))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchmarkError, OSError) as error:
        sys.exit(f"error: {error}")
