#!/usr/bin/env python3
"""Times the candidates of generated nests beside the original at many shapes, and adds that to the timings for the fit.

See bench/README.md.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from builds import BenchmarkError
from command import add_plugin_option, names_from, plugin_from, run_main
from model import requests, timings
from model.requests import Counted
from model.timings import Call, Timed
from search import languages
from search.driver import Driver
from search.kinds import KINDS, TURNS, generate
from search.nest import SIZES, Nest
from search.shapes import Shape, shapes

LANGUAGE_TURNS = ["c", "rust", "c", "fortran", "c", "rust", "c"]
ROUNDS = 4


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add_plugin_option(parser)
    add("--seed", type=int, default=random.randrange(10**6), help="chooses the nests (default: a fresh one)")
    add("--nests", type=int, default=500, help="stop after this many nests with candidates (default: %(default)s)")
    add("--most", type=int, default=15, choices=range(1, 16), metavar="N", help="candidates of a nest, up to 15")
    add("--kind", type=names_from(KINDS), default=KINDS, help=f"some of {','.join(KINDS)}")
    add("--output", type=Path, metavar="FILE", help="the file to add to (default: this processor's in bench/timings)")
    return parser.parse_args()


def processor() -> str:
    said = subprocess.run(["clang-22", "-march=native", "-###", "-xc", "-"], capture_output=True, text=True, check=True)
    return str(re.findall(r'"-target-cpu" "([^"]+)"', said.stderr)[0])


def call(nest: Nest, shape: Shape) -> Call:
    is_dense = not any(" + " in extent for array in nest.arrays for extent in array.extents)
    return Call(sizes=[shape.sizes.get(size, 1) for size in SIZES], is_dense=is_dense, density=nest.density)


def chosen(counted: list[Counted], most: int, draw: random.Random) -> list[str]:
    """The original, the candidate that the model ranks first for each width of vectors, and then any others."""
    original, *candidates = (each.name for each in counted)
    firsts = [next(alike) for _, alike in itertools.groupby(candidates, key=lambda name: name.partition("@")[2])]
    others = [name for name in candidates if name not in firsts]
    return [original, *firsts, *draw.sample(others, len(others))][: most + 1]


def time_file(
    plugin: Path, nests: list[Nest], cpus: list[str], arguments: argparse.Namespace, driver: Driver
) -> list[Timed]:
    drafts = []
    for nest in nests:
        own = shapes(nest, arguments.seed, for_fit=True)
        source = languages.source(nest) + languages.WRITERS[nest.language](nest).entry()
        calls = [call(nest, shape) for shape in own]
        drafts.append((nest, own, Timed(nest.kind, nest.language, cpus, nest.symbol, source, calls, {})))
    draw = random.Random(arguments.seed)
    counts = requests.count(plugin, [it[2] for it in drafts], driver.folder)
    for (*_, timed), counted in zip(drafts, counts, strict=True):
        timed.seconds = {name: [] for name in chosen(counted, arguments.most, draw)} if counted else {}
    drafts = [draft for draft in drafts if draft[2].seconds]
    library = f"candidates_{nests[0].number}.so"
    symbols = requests.build(plugin, [it[2] for it in drafts], driver.folder / library) if drafts else []
    for (nest, own, timed), names in zip(drafts, symbols, strict=True):
        for shape in own:
            seconds, are_equal = driver.time_all((library, library), names, nest, shape, ROUNDS)
            if not are_equal:
                raise BenchmarkError(f"the checksums of {list(timed.seconds)} differ at {shape} for\n{timed.source}")
            for column, value in zip(timed.seconds.values(), seconds, strict=True):
                column.append(float(f"{value:.3g}"))
    return [timed for *_, timed in drafts]


def main() -> int:
    arguments = parse_arguments()
    plugin, native, start, done = plugin_from(arguments), processor(), time.monotonic(), 0
    output = arguments.output or timings.FOLDER / f"{native}.jsonl.gz"
    # Most programs are built for the baseline.
    cpu_turns: list[list[str]] = [[], [native], [], ["x86-64-v3"], []]
    numbers = itertools.count()
    with tempfile.TemporaryDirectory() as folder, closing(Driver(Path(folder))) as driver:
        for language, cpus in zip(itertools.cycle(LANGUAGE_TURNS), itertools.cycle(cpu_turns), strict=False):
            nests = (generate(arguments.seed, number, language) for number in numbers)
            wanted = itertools.islice(
                (nest for nest in nests if nest.kind in arguments.kind), min(len(TURNS), arguments.nests)
            )
            timed = time_file(plugin, list(wanted), cpus, arguments, driver)
            timings.append(output, timed)
            done += len(timed)
            print(f"{time.monotonic() - start:.0f} s: {done} nests", file=sys.stderr)
            if done >= arguments.nests:
                break
    return 0


if __name__ == "__main__":
    run_main(main)
