#!/usr/bin/env python3
"""Measures a matrix product over its size, in GFLOP/s: plain, with the plugin, with Polly and by OpenBLAS.

See bench/README.md.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

import curves
from builds import CPUS, TITLES, BenchmarkError, compile_kernel
from catalogue import ROOT, Shape, all_kernels
from command import add_plugin_option, names_from, plugin_from, run_main
from page import check_regions, write_regions
from tables import markdown
from timing import one_processor, run

KERNEL = "product_of_arrays.c"
CHART = ROOT / "docs" / "products.svg"
BUILDS = ["plain", "plugin", "polly", "blas"]
SIDES = [16, 23, 32, 47, 64, 97, 128, 191, 256, 383, 512, 769, 1024]
FLAGS = {"default": "-O3", "native": "-O3 -march=native"}
# A build that would take longer for one product computes only its first rows. Each of them passes the whole of the
# second operand, so the rate hardly changes.
LONGEST_CALL_SECONDS = 0.25
RUN_SECONDS = 0.03


def sides(text: str) -> list[int]:
    values = sorted({int(part) for part in text.replace(",", " ").split()})
    if not values or values[0] < 1:
        raise argparse.ArgumentTypeError("a side is at least 1")
    return values


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add_plugin_option(parser)
    add("--sizes", type=sides, default=SIDES, help="the sides of the matrices, such as 16,100 (default: 16 to 1024)")
    add("--cpu", type=names_from(CPUS), default=CPUS, help=f"some of {','.join(CPUS)}")
    add("--rounds", type=int, default=3, help="how often each build runs; its best time counts (default: %(default)s)")
    add("--chart", type=Path, metavar="FILE", help="draw the chart into this SVG file")
    add("--write-docs", action="store_true", help="put the table into docs/performance.md, and redraw its chart")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not arguments.cpu:
        parser.error("these options leave nothing to run")
    return arguments


def gigaflop(shape: Shape) -> float:
    return 2e-9 * shape.rows * shape.cols**2


def measure(programs: dict[str, Path], side: int, rounds: int, expected: dict[str, float]) -> dict[str, float]:
    """The rate of each build. `expected` holds their rates at the last side."""
    shapes = {}
    for build in programs:
        affordable = LONGEST_CALL_SECONDS * expected.get(build, 1.0) / gigaflop(Shape(1, side))
        shapes[build] = Shape(min(side, math.ceil(affordable)) if build in ("plain", "polly") else side, side)
    best = dict.fromkeys(programs, math.inf)
    checksums = {}
    for _ in range(rounds):
        for build, program in programs.items():
            # A long call outlasts most disturbances, and the slow builds would take most of the time.
            if build not in checksums or best[build] < LONGEST_CALL_SECONDS / 2:
                checksums[build], seconds = run(program, shapes[build], RUN_SECONDS)
                best[build] = min(best[build], seconds)
    if run(programs["plugin"], shapes["plain"], 0)[0] != checksums["plain"]:
        raise BenchmarkError(f"the plugin changed the checksum of {KERNEL} at {shapes['plain']}")
    return {build: gigaflop(shapes[build]) / best[build] for build in programs}


def sweep(plugin: Path, cpu: str, arguments: argparse.Namespace) -> curves.Panel:
    kernel = next(kernel for kernel in all_kernels() if kernel.name == KERNEL)
    panel: curves.Panel = {}
    rates: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder, one_processor():
        programs = {build: compile_kernel(kernel, build, cpu, plugin, Path(folder), 1).paths[0] for build in BUILDS}
        for side in arguments.sizes:
            rates = panel[side] = measure(programs, side, arguments.rounds, rates)
            print(f"{cpu:8}{side:5}", *(f"{build} {rate:5.1f}" for build, rate in rates.items()), file=sys.stderr)
    return panel


def table(panels: dict[str, curves.Panel]) -> str:
    rows = [
        [f"`{flags}`", str(side), *(f"{rate:.1f}" for rate in rates.values()), f"{rates['plugin'] / rates['blas']:.2f}"]
        for flags, panel in panels.items()
        for side, rates in panel.items()
    ]
    return markdown(["Flags", "Side", *(TITLES[build] for build in BUILDS), "Plugin's share of OpenBLAS"], rows)


def main() -> int:
    arguments = parse_arguments()
    if arguments.write_docs:
        check_regions("product sizes")
    plugin = plugin_from(arguments)
    panels = {FLAGS[cpu]: sweep(plugin, cpu, arguments) for cpu in arguments.cpu}
    print(table(panels), end="")
    if arguments.chart:
        arguments.chart.write_text(curves.draw(panels))
    if arguments.write_docs:
        CHART.write_text(curves.draw(panels))
        write_regions({"product sizes": f"![GFLOP/s over the side of the matrices]({CHART.name})\n\n{table(panels)}"})
    return 0


if __name__ == "__main__":
    run_main(main)
