#!/usr/bin/env python3
"""Times the kernels built with the plugin, beside their hand-reordered twins and other optimizers.

Figures are speed-ups over plain -O3 of the same LLVM compiler. See bench/README.md.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chart
import tables
from builds import BUILDS, CPUS, SHIFTS, BenchmarkError, Executable, compile_kernel, takes
from catalogue import GROUPS, ROOT, SWEEP, Kernel, Shape, all_kernels
from command import add_plugin_option, names_from, plugin_from, run_main
from page import write_regions
from timing import Result, measure

CHART = ROOT / "docs" / "speedup.svg"


def shapes(text: str) -> list[Shape]:
    return [Shape.parse(part) for part in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kernels", nargs="*", metavar="KERNEL", help="a part of a kernel's file name, in any group")
    add("--group", type=names_from(list(GROUPS)), help=f"some of {','.join(GROUPS)} (default: orders)")
    add("--sweep", action="store_true", help="run many shapes and both kinds of CPU flags, beside the twins only")
    add("--sizes", type=shapes, help="the shapes to run, such as 16x16,1000x3 (default: each kernel's own)")
    add("--peers", type=names_from(BUILDS[2:]), help=f"some of {','.join(BUILDS[2:])}")
    add("--cpu", type=names_from(CPUS), help=f"some of {','.join(CPUS)}")
    add("--rounds", type=int, help="how often each build runs; its best time counts (default: 3, in a sweep 6)")
    add("--seconds", type=float, help="how long one run repeats its kernel (default: 0.1, in a sweep 0.001)")
    add("--layouts", type=int, choices=range(1, len(SHIFTS) + 1), help="code placements to average (in a sweep: 4)")
    add_plugin_option(parser)
    add("--write-docs", action="store_true", help="put the tables into docs/performance.md, and redraw the chart")
    arguments = parser.parse_args()
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.write_docs and (arguments.kernels or arguments.sizes):
        parser.error("--write-docs needs all kernels of a group at their usual sizes")
    arguments.group = arguments.group or (list(GROUPS) if arguments.kernels else ["orders"])
    if arguments.write_docs and arguments.sweep and arguments.group != ["orders"]:
        parser.error("the documentation has a sweep of the group `orders` only")
    defaults = (
        {"sizes": SWEEP, "peers": ["hand"], "cpu": CPUS, "rounds": 6, "seconds": 0.001, "layouts": len(SHIFTS)}
        if arguments.sweep
        else {"sizes": [None], "peers": BUILDS[2:], "cpu": CPUS[:1], "rounds": 3, "seconds": 0.1, "layouts": 1}
    )
    for name, value in defaults.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)
    return arguments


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


def regions_of(group: str, results: list[Result], own_sizes: bool) -> dict[str, str]:
    """A group's tables, by the names of their regions in docs/performance.md."""
    if not own_sizes:
        return {"sweep" if group == "orders" else f"{group} sweep": tables.sweep(results)}
    if group == "orders":
        return {"speed": tables.speed_by_cpu(results), "cost": tables.cost(results)}
    return {group: tables.speed_by_cpu(results)}


def main() -> int:
    arguments = parse_arguments()
    kernels = [kernel for kernel in all_kernels() if kernel.group in arguments.group]
    if arguments.kernels:
        kernels = [kernel for kernel in kernels if any(part in kernel.name for part in arguments.kernels)]
    plugin = plugin_from(arguments)
    results = run_all(kernels, plugin, arguments)
    if not results:
        raise BenchmarkError("no kernel has such a name and takes such a shape")

    own_sizes = arguments.sizes == [None]
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.kernel.group, []).append(result)
    regions: dict[str, str] = {}
    for group, members in groups.items():
        regions |= regions_of(group, members, own_sizes)
    print("\n".join(regions.values()), end="")
    if wrong := [result for result in results if "plugin" in result.wrong]:
        raise BenchmarkError("the plugin changed a checksum:\n" + "\n".join(map(str, wrong)))
    if arguments.write_docs:
        write_regions(regions)
        if own_sizes and "orders" in groups:
            CHART.write_text(chart.draw([result for result in groups["orders"] if result.cpu == arguments.cpu[0]]))
    return 0


if __name__ == "__main__":
    run_main(main)
