"""The sizes at which a nest is timed: for each level of the memory, and skinny."""

import bisect
import math
import random
from dataclasses import dataclass

from search.nest import SIZES, Nest

KIB, MIB = 1 << 10, 1 << 20
# Bytes of all arrays together, from which one is drawn. These suit most x86 processors.
FOOTPRINTS = {"L1": (6 * KIB, 24 * KIB), "L2": (80 * KIB, 400 * KIB), "memory": (32 * MIB, 40 * MIB)}
SKINNY_FOOTPRINT = (32 * KIB, 4 * MIB)
FIT_FOOTPRINTS = {"tiny": (64, KIB), "small": (KIB, 6 * KIB), "L3": (MIB, 8 * MIB)}
SMALL_SKINNY_FOOTPRINT = (256, 32 * KIB)
SKINNY_SIDES = (1, 2, 3, 4, 5, 6, 8, 12, 16, 27)
# One call of the plain build should take tens of milliseconds at most.
MOST_ITERATIONS = 20_000_000
MOST_ELEMENTS = 6_000_000
# Longer sums could overflow an `int`.
LONGEST_SIDE = 100_000


@dataclass(frozen=True)
class Shape:
    name: str
    sizes: dict[str, int]

    def __str__(self) -> str:
        return f"{self.name} ({' '.join(f'{size}={value}' for size, value in self.sizes.items())})"


def fit(nest: Nest, fixed: dict[str, int], free: list[str], footprint: float, draw: random.Random) -> dict[str, int]:
    """Grows the free sizes together until the arrays have this footprint, or the work gets too long."""
    proportions = {size: draw.uniform(0.75, 1) for size in free}

    def sizes_at(side: int) -> dict[str, int]:
        return fixed | {size: max(2, round(side * share)) for size, share in proportions.items()}

    def too_large(side: int) -> bool:
        sizes = sizes_at(side)
        return (
            sum(array.bytes(sizes) for array in nest.arrays) > footprint
            or max(math.prod(array.lengths(sizes)) for array in nest.arrays) > MOST_ELEMENTS
            or math.prod(sizes[size] for size in nest.work) > MOST_ITERATIONS
        )

    sizes = sizes_at(bisect.bisect(range(LONGEST_SIDE), False, key=too_large))
    if draw.random() < 0.15:
        # Rows of such a length compete for the same sets of the cache.
        sizes |= {size: 1 << (sizes[size].bit_length() - 1) for size in free}
    return dict(sorted(sizes.items()))


def shapes(nest: Nest, seed: int, for_fit: bool = False) -> list[Shape]:
    """The fit also gets tiny shapes, one for the last cache, and a second skinny one for each size."""
    draw = random.Random(f"shapes {seed}:{nest.number}")
    growing = [size for size in SIZES if size in nest.work and not (size == "p" and nest.small)]

    def shape(name: str, bounds: tuple[int, int], skinny: str | None = None) -> Shape:
        fixed = {"p": nest.constant or draw.choice(nest.small)} if nest.small else {}
        if skinny:
            fixed[skinny] = draw.choice(SKINNY_SIDES)
        footprint = math.exp(draw.uniform(*map(math.log, bounds)))
        return Shape(name, fit(nest, fixed, [size for size in growing if size != skinny], footprint, draw))

    found = [shape(name, bounds) for name, bounds in FOOTPRINTS.items()]
    if len(growing) > 1:
        found += [shape("skinny", SKINNY_FOOTPRINT, size) for size in growing]
    if for_fit:
        found += [shape(name, bounds) for name, bounds in FIT_FOOTPRINTS.items()]
        found += [shape("skinny", SMALL_SKINNY_FOOTPRINT, size) for size in growing if len(growing) > 1]
    return found
