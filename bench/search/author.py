"""The habits of one imagined programmer, which cut across the kinds of nest: types, layouts and ways to sum."""

import random
from collections.abc import Callable
from dataclasses import replace

from search.nest import Array, Assign, Let, Nest, Range, Statement, loops

Element = Callable[..., str]
"""Gives the text of an array's element from its subscripts."""


class Author:
    def __init__(self, seed: int, number: int, kind: str, language: str) -> None:
        self.random = random.Random(f"{seed}:{number}")
        self.nest = Nest(
            number,
            kind,
            language,
            type=self.pick("f64", "f64", "f64", "f32", "f32", "f32", "i32"),
            index=self.pick("int", "int", "long", "size_t"),
            restrict=self.chance(0.35),
        )
        self.mixes_types = self.chance(0.2)
        self.uses_row_pointers = self.chance(0.15) and language != "fortran"

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def shuffled(self, *ranges: Range) -> list[Range]:
        return self.random.sample(ranges, len(ranges))

    def needs_fractions(self) -> None:
        """Comes before the first array."""
        if self.nest.type == "i32":
            self.nest.type = "f64"

    def small(self, *values: int) -> None:
        """Makes `p` one of these values, at run time or in the source."""
        self.nest.small = values
        if self.chance(0.3):
            self.nest.constant = self.random.choice(values)

    def input(self, name: str, *extents: str, transposed: bool = False) -> Element:
        narrower = {"f64": ("f32", "i32", "u8"), "f32": ("u8", "i16"), "i32": ("u8", "i16")}[self.nest.type]
        mixed = self.mixes_types and self.chance(0.7)
        return self.array(name, self.pick(*narrower) if mixed else self.nest.type, extents, transposed, written=False)

    def output(self, name: str, *extents: str, transposed: bool = False) -> Element:
        # A conversion from a fraction to a narrow integer could overflow, which C leaves undefined.
        narrower = {"f64": "f32", "f32": "f32", "i32": "i16"}[self.nest.type]
        mixed = self.mixes_types and self.chance(0.3)
        return self.array(name, narrower if mixed else self.nest.type, extents, transposed, written=True)

    def mask(self, *extents: str) -> Element:
        element = self.array("mask", "u8", extents, transposed=False, written=False)
        self.nest.arrays[-1] = replace(self.nest.arrays[-1], is_mask=True)
        return element

    def array(self, name: str, type: str, extents: tuple[str, ...], transposed: bool, written: bool) -> Element:
        order = -1 if transposed else 1
        behind_pointers = self.uses_row_pointers and len(extents) == 2
        self.nest.arrays.append(Array(name, type, extents[::order], written, behind_pointers, is_mask=False))
        return lambda *subscripts: f"{name}[{','.join(subscripts[::order])}]"

    def formula(self, x: str, y: str) -> str:
        """Some function of two values, which are positive."""
        cheap = [f"{x} + {y}", f"{x} * {y}", f"2.0 * {x} + {y}", f"max({x}, {y})", f"({x} - {y}) * ({x} - {y})"]
        dear = [f"{x} / {y}", f"sqrt({x} * {x} + {y} * {y})", f"{x} / sqrt({y} + 1.0)"]
        dear += [f"((0.1 * {x} + 0.2) * {x} + 0.3) * {x} + {y}"]
        if self.nest.type != "i32" and self.chance(0.15):
            return f"0.5 * ({self.formula(x, y)}) + {self.formula(y, x)}"
        if self.chance(0.3):
            return dear[0] if self.nest.type == "i32" else self.pick(*dear)
        return self.pick(*cheap)

    def reduction(self, outer: list[Range], inner: list[Range], target: str, term: str) -> list[Statement]:
        """Sums `term` into `target`: in a scalar, in place after clearing it, or in place in any loop order."""
        style = self.pick("scalar", "scalar", "cleared", "any order")
        counters = {each.counter for each in outer}
        rectangular = not any(counters & set(each.start + each.end) for each in [*outer, *inner])
        if style == "any order":
            ranges = self.shuffled(*outer, *inner) if rectangular else [*outer, *inner]
            return loops(ranges, Assign(target, f"{target} + {term}"))
        if style == "cleared":
            return loops(outer, Assign(target, "0.0"), *loops(inner, Assign(target, f"{target} + {term}")))
        extended = self.nest.language == "c" and self.nest.type != "i32" and self.chance(0.1)
        return loops(
            outer,
            Let("sum", "0.0", self.pick("f80", "f64") if extended else None),
            *loops(inner, Assign("sum", f"sum + {term}")),
            Assign(target, self.pick("sum", "sum", f"{target} + sum", f"2.0 * sum + 0.5 * {target}")),
        )
