"""Asks the plugin, by its option `measure`, what it counts for each candidate of a nest, or to build some."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from builds import BenchmarkError
from model.timings import Timed
from search import languages
from search.trial import PLACEMENTS, command

STOP_AT_IR = {"c": ["-S", "-emit-llvm", "-w"], "fortran": ["-S", "-emit-llvm", "-w"], "rust": ["--emit=llvm-ir"]}


@dataclass
class Counted:
    name: str
    counts: list[list[list[float]] | None]
    """For each call that the model covers, and each part of the schedule, the count that each weight applies to."""


def compile_with(plugin: Path, like: Timed, sources: list[str], requests: object, output: Path, *flags: str) -> str:
    """Returns what the compiler says."""
    writer, listed = languages.WRITERS[like.language], output.with_name("requests.json")
    source = output.with_suffix(writer.suffix)
    source.write_text("\n".join([writer.prelude, *sources]))
    listed.write_text(json.dumps(requests))
    done = subprocess.run(
        [*command(like.language, like.cpus, plugin, PLACEMENTS[0]), *flags, source.name, "-o", output.name],
        cwd=output.parent,
        env=dict(os.environ, RUSTC_BOOTSTRAP="1", LOOP_INTERCHANGE=f"measure={listed.name}"),
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode or "panicked at" in done.stderr:
        raise BenchmarkError(f"the compiler says: {done.stderr[-2000:]}")
    return done.stderr


def count(plugin: Path, nests: Sequence[Timed], folder: Path) -> list[list[Counted]]:
    """For nests of one language and processor: the original and the candidates of each, unless it has none."""
    sources, symbols = zip(*(nest.renamed(f"nest_{at}") for at, nest in enumerate(nests)), strict=True)
    requests = {
        symbol: {"count": {"calls": nest.calls, "names": list(nest.seconds)}}
        for symbol, nest in zip(symbols, nests, strict=True)
    }
    said = compile_with(
        plugin, nests[0], list(sources), requests, folder / "counted.ll", *STOP_AT_IR[nests[0].language]
    )
    answers = [json.loads(line) for line in said.splitlines() if line.startswith("{")]
    found = {answer["symbol"]: [Counted(**each) for each in answer["candidates"]] for answer in answers}
    return [found.get(symbol, []) for symbol in symbols]


def build(plugin: Path, nests: Sequence[Timed], library: Path) -> list[list[str]]:
    """Builds the original and each candidate that a nest names as a function of its own, and returns their symbols."""
    symbols = [[f"{nest.symbol}_{at}" for at in range(len(nest.seconds))] for nest in nests]
    sources, requests = [], {}
    for nest, own in zip(nests, symbols, strict=True):
        for name, symbol in zip(nest.seconds, own, strict=True):
            source, holder = nest.renamed(symbol)
            sources.append(source)
            requests[holder] = {"build": name}
    compile_with(plugin, nests[0], sources, requests, library)
    return symbols
