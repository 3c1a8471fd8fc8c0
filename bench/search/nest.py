"""A loop nest in no particular language.

Expressions are text. They may hold elements such as `a[i,j + 1]`, whose last subscript is the contiguous one, the
sizes `m`, `n` and `p`, and `min`, `max` and `sqrt`. A number with a point is a value, and one without is an index.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

SIZES = ("m", "n", "p")
BYTES = {"f64": 8, "f32": 4, "i32": 4, "i16": 2, "u8": 1}


@dataclass(frozen=True)
class Assign:
    target: str
    value: str


@dataclass(frozen=True)
class Let:
    """Declares a scalar, by default of the nest's own type."""

    name: str
    value: str
    type: str | None = None


@dataclass(frozen=True)
class If:
    condition: str
    body: list["Statement"]


@dataclass(frozen=True)
class Range:
    counter: str
    end: str
    start: str = "0"
    step: int = 1


@dataclass(frozen=True)
class Loop:
    range: Range
    body: list["Statement"]


Statement = Assign | Let | If | Loop


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    extents: tuple[str, ...]
    """Each a sum of sizes and numbers."""
    written: bool
    behind_pointers: bool
    is_mask: bool
    """Holds 1 to 100, evenly, and is compared as it is."""

    def lengths(self, sizes: Mapping[str, int]) -> list[int]:
        return [sum(sizes.get(term) or int(term) for term in extent.split(" + ")) for extent in self.extents]

    def bytes(self, sizes: Mapping[str, int]) -> int:
        return BYTES[self.type] * math.prod(self.lengths(sizes))


@dataclass
class Nest:
    number: int
    kind: str
    language: str
    type: str
    """The type that it computes in."""
    index: str
    """The type of counters and sizes in C."""
    restrict: bool
    arrays: list[Array] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    small: tuple[int, ...] = ()
    """If `p` is a width or a count that does not grow with the data, the values that it takes."""
    constant: int | None = None
    """The value of such a `p`, if the source states it."""
    work: str = "mn"
    """The sizes whose product is about the number of iterations."""
    density: float = 1.0
    """The share of the conditions on data that hold."""

    @property
    def symbol(self) -> str:
        return f"nest_{self.number}"


def loops(ranges: list[Range], *body: Statement) -> list[Statement]:
    """A perfect nest, outermost first."""
    statements = list(body)
    for each in reversed(ranges):
        statements = [Loop(each, statements)]
    return statements
