"""Finds the weights with which the model comes nearest to the timings."""

import numpy as np

from model.priors import PRIORS
from model.samples import Floats, Samples

WEIGHTS = [(feature, unit) for unit, features in PRIORS.items() for feature in features]
PRIOR = np.log([PRIORS[unit][feature] for feature, unit in WEIGHTS])
UNIT_OF_WEIGHT = np.array([[unit == own for own in PRIORS] for _, unit in WEIGHTS], dtype=float)
SERIAL = [unit in ("Stalls", "Serial") for unit in PRIORS]

# The gain that the model must show before a copy runs.
MARGIN = 1.2
# An error beyond this, as a logarithm, counts less, since it mostly has a cause that the model does not know.
OUTLIER = 0.25
# What counts beside the error of a gain: that error for a candidate that is rightly taken to lose, the error of the
# original's time, which keeps the weights in cycles, and a promised gain that is a loss.
HOPELESS, ABSOLUTE, HARM = 0.15, 0.1, 35.0
# What it costs that a weight is e times off its prior, or off the same count's weight on the other side.
STIFFNESS, LIKENESS = 4.0, 3.0
HERTZ = 4e9
STEPS = 14


def cycles(samples: Samples, weights: Floats) -> tuple[Floats, Floats]:
    """The cycles of each run as `Counts::cycles` has them, and the share of those that is due to each weight.

    The first row of `weights` is the original's, and the second a copy's.
    """
    terms = samples.counts * weights[samples.is_candidate[samples.run_of_part].astype(int)]
    busy = terms @ UNIT_OF_WEIGHT
    serial = busy[:, SERIAL].sum(axis=1)
    busy[:, SERIAL] = 0
    side_by_side = np.square(np.square(busy)).sum(axis=1) ** 0.25
    slopes = (busy / np.maximum(side_by_side, 1e-9)[:, None]) ** 3
    slopes[:, SERIAL] = 1
    firsts = np.flatnonzero(np.diff(samples.run_of_part, prepend=-1))
    due = np.add.reduceat(terms * (slopes @ UNIT_OF_WEIGHT.T), firsts)
    total = np.maximum(np.add.reduceat(serial + side_by_side, firsts), 1.0)
    return total, due / total[:, None]


def predicted_gains(samples: Samples, weights: Floats) -> Floats:
    total = cycles(samples, weights)[0]
    return total[samples.original] / total


def fit(samples: Samples, counts: Floats) -> Floats:
    """Reweighted Gauss-Newton steps on the logarithms of the weights. `counts` says how much each run does."""
    prior, measured, is_candidate = np.tile(PRIOR, 2), np.log(samples.gains), samples.is_candidate
    # A line that both fetch, or a call that both make, must cost both the same.
    is_shared = [unit in ("Memory", "Stalls") or feature.startswith("L1Streamed") for feature, unit in WEIGHTS]
    alike = np.kron([[1, -1], [-1, 1]], np.diag(np.where(is_shared, 1e6, LIKENESS)))
    logs = prior.copy()
    for _ in range(STEPS):
        total, shares = cycles(samples, np.exp(logs).reshape(2, -1))
        predicted = np.log(total[samples.original] / total)
        of_gain, of_time = np.hstack([shares[samples.original], -shares]), np.hstack([shares, 0 * shares])
        promise = np.maximum(predicted + np.log(MARGIN) / 2, 0)
        terms = [
            (
                of_gain,
                predicted - measured,
                is_candidate * np.where(np.maximum(predicted, measured) > -OUTLIER, 1, HOPELESS),
            ),
            (of_gain, promise, HARM * (promise > 0) * np.clip(-measured / OUTLIER - 0.1, 0, 1)),
            (of_time, np.log(total / (HERTZ * samples.seconds)), ABSOLUTE * ~is_candidate),
        ]
        normal, gradient = alike + STIFFNESS * np.eye(len(logs)), alike @ logs + STIFFNESS * (logs - prior)
        for slopes, errors, matters in terms:
            importance = counts * matters * np.minimum(1, OUTLIER / np.maximum(np.abs(errors), 1e-9))
            rows = importance > 0
            normal += slopes[rows].T @ (slopes[rows] * importance[rows, None])
            gradient += slopes.T @ (errors * importance)
        logs -= 0.6 * np.clip(np.linalg.solve(normal, gradient), -1, 1)
    return np.asarray(np.exp(logs).reshape(2, -1))
