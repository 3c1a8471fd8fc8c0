#!/usr/bin/env python3
"""Searches for nests that the plugin makes slower, among nests generated as people write them.

Figures are speed-ups over plain -O3 of the same compiler. See bench/README.md.
"""

import argparse
import itertools
import json
import random
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from builds import BenchmarkError
from command import add_plugin_option, names_from, plugin_from, run_main
from page import check_regions, write_regions
from search import languages, report
from search.kinds import KINDS, generate
from search.nest import Nest
from search.trial import CPUS, Bench, Outcome
from timing import one_processor

# Enough to spread the compiler's start over, and few enough that a short search meets all CPU flags.
NESTS_IN_A_FILE = 42
# The files take these in turn. Their number has no factor in common with that of the CPU flags.
LANGUAGE_TURNS = ["c", "c", "rust", "c", "c", "fortran", "c", "rust", "c", "c"]
# A search ends after this many files in a row without a changed nest.
BARREN_FILES = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add_plugin_option(parser)
    add("--seed", type=int, default=random.randrange(10**6), help="chooses the nests (default: a fresh one)")
    add("--nests", type=int, default=2000, help="stop after this many changed nests (default: %(default)s)")
    add("--seconds", type=float, default=float("inf"), help="start no further file after this time")
    add("--kind", type=names_from(KINDS), default=KINDS, help=f"some of {','.join(KINDS)}")
    add("--language", type=names_from(list(languages.WRITERS)), help=f"some of {','.join(languages.WRITERS)}")
    add("--cpu", type=names_from(list(CPUS)), default=list(CPUS), help=f"some of {','.join(CPUS)}")
    add("--worst", type=int, default=10, help="how many slow nests to show in full (default: %(default)s)")
    add("--replay", type=int, metavar="NEST", help="run only the nest of this number, and show it in full")
    add("--keep", type=Path, metavar="FOLDER", help="leave the sources and the libraries there")
    add("--log", type=Path, metavar="FILE", help="write each changed nest and its times as a line of JSON")
    add("--write-docs", action="store_true", help="put the distribution into docs/performance.md")
    arguments = parser.parse_args()
    if not arguments.kind or not arguments.cpu or arguments.nests < 1:
        parser.error("these options leave no nest to run")
    if arguments.write_docs and (arguments.kind != KINDS or arguments.language or arguments.replay is not None):
        parser.error("--write-docs needs all kinds and languages")
    arguments.language = arguments.language or LANGUAGE_TURNS
    return arguments


def files(arguments: argparse.Namespace) -> Iterator[tuple[list[Nest], str]]:
    """The nests of each file, and its CPU flags."""
    if arguments.replay is not None:
        yield [generate(arguments.seed, arguments.replay, arguments.language[0])], arguments.cpu[0]
        return
    numbers = itertools.count()
    for language, cpu in zip(itertools.cycle(arguments.language), itertools.cycle(arguments.cpu), strict=False):
        nests = (generate(arguments.seed, number, language) for number in numbers)
        wanted = (nest for nest in nests if nest.kind in arguments.kind)
        yield list(itertools.islice(wanted, min(NESTS_IN_A_FILE, 2 * arguments.nests))), cpu


def search(bench: Bench, arguments: argparse.Namespace) -> Iterator[Outcome]:
    start, generated, changed, slower, barren = time.monotonic(), 0, 0, 0, 0
    for nests, cpu in files(arguments):
        if not generated:
            bench.check_plugin(nests[0])
        generated += len(nests)
        barren += 1
        for outcome in bench.run(nests, cpu):
            changed, barren = changed + 1, 0
            if outcome.fault or outcome.worst.speedup < report.SLOWER:
                slower += 1
                print(f"  {report.headline(outcome)}", file=sys.stderr)
            yield outcome
        seconds = time.monotonic() - start
        print(f"{seconds:.0f} s: {generated} nests, {changed} changed, {slower} slower or faulty", file=sys.stderr)
        if changed >= arguments.nests or seconds >= arguments.seconds or barren == BARREN_FILES:
            return


def collect(plugin: Path, arguments: argparse.Namespace) -> list[Outcome]:
    outcomes = []
    with ExitStack() as stack:
        folder = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        log = stack.enter_context(arguments.log.open("w")) if arguments.log else None
        stack.enter_context(one_processor())
        bench = Bench(plugin, arguments.seed, folder.resolve())
        stack.enter_context(closing(bench.driver))
        try:
            for outcome in search(bench, arguments):
                outcomes.append(outcome)
                if log:
                    print(json.dumps(report.record(outcome)), file=log, flush=True)
        except KeyboardInterrupt:
            print("interrupted; these are the results so far", file=sys.stderr)
    return outcomes


def main() -> int:
    arguments = parse_arguments()
    if arguments.write_docs:
        check_regions("slowdowns")
    plugin = plugin_from(arguments)
    print(f"seed {arguments.seed}", file=sys.stderr)
    outcomes = collect(plugin, arguments)
    if not outcomes:
        raise BenchmarkError("the plugin changed no nest")

    faulty = [outcome for outcome in outcomes if outcome.fault]
    timed = sorted((outcome for outcome in outcomes if not outcome.fault), key=lambda outcome: outcome.worst.speedup)
    slower = [outcome for outcome in timed if outcome.worst.speedup < report.SLOWER]
    command = shlex.join([sys.argv[0], "--plugin", str(plugin), "--seed", str(arguments.seed)])
    for outcome in outcomes if arguments.replay is not None else slower[: arguments.worst] + faulty:
        print(report.details(outcome, command))
    if arguments.replay is None:
        print(report.by_kind(timed), report.distribution(timed), sep="\n", end="")
    if faulty:
        raise BenchmarkError(f"faults in the nests {', '.join(str(outcome.nest.number) for outcome in faulty)}")
    if arguments.write_docs:
        write_regions({"slowdowns": f"With `--seed {arguments.seed}`:\n\n{report.distribution(timed)}"})
    return 0


if __name__ == "__main__":
    run_main(main)
