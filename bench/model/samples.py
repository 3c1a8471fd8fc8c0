"""Timings beside what the plugin counts for them today, as arrays."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from model import requests
from model.timings import ORIGINAL, Timed

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass
class Samples:
    """A run is the original or a candidate at one shape, and its parts are its leaves and its guard."""

    counts: Floats
    """By part and weight."""
    run_of_part: Indices
    seconds: Floats
    """By run, like the rest."""
    original: Indices
    """The run of the original at the same shape."""
    nest: Indices
    names: list[str]
    call: Indices

    @property
    def is_candidate(self) -> NDArray[np.bool_]:
        return np.asarray(self.original != np.arange(len(self.original)))

    @property
    def gains(self) -> Floats:
        return self.seconds[self.original] / self.seconds


def gather(plugin: Path, nests: list[Timed], folder: Path) -> Samples:
    """Leaves out the candidates that the plugin no longer has."""
    counts: list[list[float]] = []
    run_of_part: list[int] = []
    runs: list[tuple[float, int, int, str, int]] = []

    def build(at: int) -> tuple[str, list[str]]:
        return nests[at].language, nests[at].cpus

    for _, alike in itertools.groupby(sorted(range(len(nests)), key=build), key=build):
        numbers = list(alike)
        for number, counted in zip(numbers, requests.count(plugin, [nests[at] for at in numbers], folder), strict=True):
            seconds = nests[number].seconds
            for call in range(len(nests[number].calls)):
                original = len(runs)
                for each in counted:
                    if not (parts := each.counts[call]):
                        continue
                    assert (each.name == ORIGINAL) == (original == len(runs))
                    counts += parts
                    run_of_part += [len(runs)] * len(parts)
                    runs.append((seconds[each.name][call], original, number, each.name, call))
    times, originals, numbers_of_runs, names, calls = zip(*runs, strict=True)
    return Samples(
        np.array(counts),
        np.array(run_of_part),
        np.array(times),
        np.array(originals),
        np.array(numbers_of_runs),
        list(names),
        np.array(calls),
    )
