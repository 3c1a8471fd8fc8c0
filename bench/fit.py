#!/usr/bin/env python3
"""Fits the weights of the cost model to the timings of all processors, and says how well it does on nests left out.

See bench/README.md.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

from builds import BenchmarkError
from catalogue import ROOT
from command import add_plugin_option, plugin_from, run_main
from model import fitting, timings
from model.samples import Floats, Samples, gather
from tables import markdown

WEIGHTS_FILE = ROOT / "src" / "profitability" / "weights.rs"
FOLDS = 4
# A choice is good if it is within this factor of the best candidate.
NEAR_BEST = 1.15
SLOWER = 0.9


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_plugin_option(parser)
    parser.add_argument("files", nargs="*", type=Path, help="timings (default: all in bench/timings)")
    parser.add_argument("--write", action="store_true", help=f"put the weights into {WEIGHTS_FILE.relative_to(ROOT)}")
    return parser.parse_args()


def held_out_gains(samples: Samples) -> Floats:
    """The gain of each run by weights that were fitted without its nest."""
    gains = np.zeros(len(samples.seconds))
    for fold in range(FOLDS):
        is_held_out = samples.nest % FOLDS == fold
        weights = fitting.fit(samples, 1.0 - is_held_out)
        gains[is_held_out] = fitting.predicted_gains(samples, weights)[is_held_out]
    return gains


def report(samples: Samples, predicted: Floats) -> str:
    errors = np.log(predicted / samples.gains)[samples.is_candidate]
    hoped = np.where(samples.is_candidate & (predicted < fitting.MARGIN), 0, predicted)
    shapes = np.split(np.arange(len(hoped)), np.flatnonzero(~samples.is_candidate)[1:])
    chosen, best = np.array(
        [(samples.gains[runs[hoped[runs].argmax()]], samples.gains[runs].max()) for runs in shapes]
    ).T
    figures = {
        "Nests": f"{len(set(samples.nest))}",
        "Timed runs": f"{len(predicted)}",
        "Median error of a gain": f"{np.expm1(np.median(np.abs(errors))):.0%}",
        f"Choices below {SLOWER}": f"{np.mean(chosen < SLOWER):.1%}",
        f"Choices within {NEAR_BEST - 1:.0%} of the best": f"{np.mean(chosen * NEAR_BEST >= best):.0%}",
        "Mean gain of the choices": f"{np.exp(np.log(chosen).mean()):.2f}",
        "Mean gain of the best": f"{np.exp(np.log(best).mean()):.2f}",
    }
    return markdown(["On nests left out of the fit", ""], [list(row) for row in figures.items()])


def write(weights: Floats) -> None:
    rounded = [", ".join(str(float(f"{weight:.3g}")) for weight in pair) for pair in weights.T]
    rows = [
        f"    ({feature}, {unit}, {pair}),\n" for (feature, unit), pair in zip(fitting.WEIGHTS, rounded, strict=True)
    ]
    head = WEIGHTS_FILE.read_text().partition("= &[\n")[0]
    head = re.sub(r"(MARGIN: f64 = )[\d.]+", rf"\g<1>{fitting.MARGIN}", head)
    WEIGHTS_FILE.write_text(f"{head}= &[\n{''.join(rows)}];\n")


def main() -> int:
    arguments = parse_arguments()
    if re.findall(r"^    \((\w+), (\w+),", WEIGHTS_FILE.read_text(), re.MULTILINE) != fitting.WEIGHTS:
        write(np.exp([fitting.PRIOR] * 2))
        raise BenchmarkError(
            f"the priors name other counts, so {WEIGHTS_FILE} now has those; build the plugin and run again"
        )
    nests = [nest for file in arguments.files or sorted(timings.FOLDER.glob("*.gz")) for nest in timings.read(file)]
    with tempfile.TemporaryDirectory() as folder:
        samples = gather(plugin_from(arguments), nests, Path(folder))
    sys.stdout.write(report(samples, held_out_gains(samples)))
    if arguments.write:
        write(fitting.fit(samples, np.ones(len(samples.seconds))))
    return 0


if __name__ == "__main__":
    run_main(main)
