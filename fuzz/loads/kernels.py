"""Writes random C nests whose bounds, flags, indices and row pointers are loaded. kernel.h has their vocabulary."""

import textwrap
from collections.abc import Mapping
from random import Random

import hazards

COUNTERS = "ijk"


def write_kernel(seed: int, number: int) -> str:
    return Writer(Random(f"nest {seed} {number}")).function(number)


def write_file(kernels: Mapping[int, str]) -> str:
    entries = "".join(f"{{{number}, NAME({number})}}, " for number in kernels)
    return "\n".join(
        ['#include "kernel.h"\n', *kernels.values(), f"const Kernel NAME(kernels)[] = {{{entries}{{0}}}};\n"]
    )


def block(head: str, statements: list[str]) -> str:
    body = textwrap.indent("\n".join(statements), "  ")
    return f"{head} {{\n{body}\n}}"


class Writer:
    """Writes one kernel. A `scope` holds the counters of the enclosing loops, outermost first."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.exits = 0
        self.depth = random.choice([2, 2, 2, 3])
        # Tables that share a counter meet in the same iterations, where the order of their loads matters.
        self.table_counter = random.choice("ijj" + "k" * (self.depth - 2))
        self.hazard = hazards.draw(random, *COUNTERS[self.depth - 2 : self.depth]) if self.chance(0.3) else None
        # Much else around a hazard would make the plugin refuse the nest.
        clutter = 0.4 if self.hazard else 1.0
        self.loaded_share = clutter * random.choice([0.25, 0.4, 0.6])
        self.triangular_share = clutter * random.choice([0, 0, 0.3, 0.7])
        self.density = clutter * random.choice([0.25, 0.35, 0.45])
        self.walks = self.chance(clutter * 0.3)
        self.reloads = self.chance(clutter * 0.3)
        self.wraps = self.chance(clutter * 0.2)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def table_index(self, scope: str) -> str:
        v = self.table_counter if self.table_counter in scope and self.chance(0.6) else self.pick(*scope)
        return self.pick(
            *[v] * 10, f"{v} + 1", f"{v} - 1", f"5 - {v}", f"{v} + GET(*shift)", f"2 * {v}", f"{v} / 2", "0"
        )

    def size(self) -> str:
        if self.chance(self.loaded_share):
            return self.pick(*["GET(*size0)", "GET(*size1)"] * 2, "GET(*AT(*size_ref))", "GET(size0[GET(*shift)])")
        return self.pick("n", "n", "m", "m", "l", "4")

    def condition(self, scope: str) -> str:
        v, w = self.pick(*scope), self.pick(*scope)
        choices = [f"{v} > 0", f"{v} > 1", f"{v} < 2", f"{v} == 0", f"{v} == 2", f"{v} & 1", "value"]
        choices += [f"{v} < l", f"{v} >= value", f"{v} + 1 < n", f"{v} + {w} < m", f"{v} + {w} >= l"]
        choices += [f"{v} < {self.size()}", f"{v} >= {self.size()}"]
        choices += ["GET(*flag1) == 0", f"AT(b[{v}]) > 1", f"AT(b[{v}]) > 3"]
        if len(scope) > 1:
            v, w = scope[0], scope[-1]
            choices += 2 * [f"{v} < {w}", f"{v} >= {w}", f"{v} != {w}", f"2 * {v} <= {w}", f"{v} >= 2 * {w}"]
        return self.pick(*choices)

    def exit_condition(self, scope: str) -> str:
        v, w, index = self.pick(*scope), self.pick(*scope), self.table_index(scope)
        in_tables = [f"GET(limits[{self.table_index(scope)}])", f"GET(vectors[{self.table_index(scope)}].length)"]
        limit = self.pick("limit", "limit", "GET(*limit0)", "GET(*limit1)", "GET(matrix->length)", *in_tables)
        if self.reloads and self.chance(0.5):
            return self.pick(f"{v} >= current", f"(Data){v} >= (Data)current", f"{v} + {w} >= current")
        if self.walks and self.chance(0.5):
            return self.pick(f"position >= {limit}", f"position + {v} >= {limit}", f"(Data)position >= (Data){limit}")
        return self.pick(
            *[f"{v} >= {limit}"] * 4,
            *[f"(Data){v} >= (Data){limit}"] * 3,
            f"{v} * width + {w} >= {limit}",
            f"{v} + {w} >= {limit}",
            f"{v} == {limit}",
            "GET(*flag0) > 0",
            "GET(*flag0)",
            "GET(*flag1)",
            f"GET(flags[{index}]) > 0",
            f"GET(flags[{index}])",
            f"GET(indices[{index}]) >= {limit}",
            f"GET(*shift) + {v} >= {limit}",
            f"GET(*AT(cells[{index}])) > 4",
            f"!AT(rows0[{index}])",
            f"GET(limits[GET(*shift)]) <= {v}",
        )

    def exit(self, scope: str) -> str:
        self.exits += 1
        return f"if ({self.exit_condition(scope)}) stop({self.exits});"

    def element(self, scope: str, array: str) -> str:
        """Mostly has the innermost counter choose the row, so that the nest is worth reordering."""
        row, column = (scope[-1], self.pick(*scope[:-1])) if self.chance(0.85) else self.random.sample(scope, 2)
        if not self.chance(self.loaded_share + 0.1):
            return f"AT({array}[{row} * {self.pick('width', 'width', '16')} + {column}])"
        rows = "rows0" if array == "a" else "rows1"
        return self.pick(
            *[f"AT(AT({rows}[{row}])[{column}])"] * 3,
            f"AT(AT({rows}[{self.table_index(row)}])[{column}])",
            f"AT(AT({rows}[{row}])[{column} + GET(*shift)])",
            f"AT(AT(vectors[{row}].data)[{column}])",
            f"AT(AT(matrix->data)[{row} * width + {column}])",
            f"AT({array}[{row} * GET(*stride) + {column}])",
            f"AT({array}[{row} * width + {column} + GET(*shift)])",
            f"AT({array}[GET(indices[{row}]) * 16 + {column}])",
            f"AT({array}[{row} * width + GET(indices[{column}])])",
            f"AT({array}[{row} * 16 + {column} + GET(indices[GET(*shift)])])",
        )

    def work(self, scope: str, total: str) -> str:
        target, source = self.element(scope, "a"), self.element(scope, "b")
        return self.pick(
            f"{target} += {source};",
            f"{target} = value;",
            f"{target} += 1;",
            *[f"{total} += {source};"] * 2,
            f"AT(c[{scope[-1]}]) += {source};",
        )

    def store(self, scope: str) -> str:
        """A store that may change a bound, a flag, an index or a row pointer."""
        v = self.pick(*scope)
        value = self.pick("value", "value", "0", "1", "7", v)
        table, near = ("indices", "+ 1") if self.chance(0.4) else ("limits", "- 1")
        return self.pick(
            f"AT(*out0) = {value};",
            f"AT(out0[{v}]) = {value};",
            f"AT(out0[{scope[-1]} * 8 + {scope[0]}]) = {value};",
            f"AT(out1[{v}]) = {value};",
            f"AT(out1[{v} + GET(*shift)]) = {value};",
            f"AT(out1[{v}]) = GET(out1[{v}]) + 1;",
            f"AT(row_out[{v}]) = spare;",
            f"AT({table}[{v} {self.pick(near, '+ 8', '+ l')}]) = {value};",
            f"AT(AT(rows1[{v}])[0]) = {value};",
            f"AT(AT(cells[{v}])[0]) = {value};",
        )

    def perhaps_conditional(self, statement: str, scope: str, probability: float) -> str:
        return block(f"if ({self.condition(scope)})", [statement]) if self.chance(probability) else statement

    def exits_and_stores(self, scope: str, density: float) -> list[str]:
        statements = []
        while self.chance(density):
            statement = self.exit(scope) if self.chance(0.65) else self.store(scope)
            statements.append(self.perhaps_conditional(statement, scope, 0.25))
        return statements

    def updates(self, scope: str) -> list[str]:
        """Changes to the two variables that exits look at."""
        v, statements = scope[-1], []
        if self.walks and self.chance(0.5):
            steps = ["+= GET(*shift)", "+= GET(*stride)", "+= width", "= GET(*shift)", f"= GET(indices[{v} + 1])"]
            statements.append(f"position {self.pick(*steps)};")
        if self.reloads and self.chance(0.6):
            condition = self.pick("", f"if (AT(b[{v}]) > 2) ", f"if ({self.condition(scope)}) ")
            statements.append(f"{condition}current = {self.pick(*['GET(*limit0)'] * 2, 'GET(*limit1)', 'limit')};")
        return statements

    def inner_loops(self, scope: str, total: str) -> list[str]:
        own_total = f"sum_{scope[-1]}" if self.chance(0.15) else None
        loops = [self.perhaps_conditional(self.loop(scope, own_total or total), scope, 0.12)]
        if self.chance(0.12):
            loops.append(self.loop(scope, total))
        return [f"Data {own_total} = 0;", *loops, f"AT(c[{scope[-1]}]) = {own_total};"] if own_total else loops

    def body(self, scope: str, total: str) -> list[str]:
        if len(scope) < self.depth:
            core = self.inner_loops(scope, total)
        else:
            core = [self.perhaps_conditional(self.work(scope, total), scope, 0.2)]
        if self.hazard and len(scope) >= self.depth - 1:
            core = self.hazard.around(core, innermost=len(scope) == self.depth)
        body = self.exits_and_stores(scope, self.density) + core + self.exits_and_stores(scope, 0.7 * self.density)
        for update in self.updates(scope):
            body.insert(self.random.randint(0, len(body)), update)
        if self.wraps and self.chance(0.5):
            body.insert(0, f"AT(out0[{hazards.wrapping_index(self.random, scope[-1])}]) = 7;")
        return body

    def bounds(self, scope: str) -> tuple[str, str]:
        loaded_starts = ["GET(*shift)"] if self.chance(self.loaded_share) else []
        start, end = self.pick(*["0"] * 6, "1", "value", *loaded_starts), self.size()
        if not scope or not self.chance(self.triangular_share):
            return start, end
        v = self.pick(*scope)
        starts = [v, f"{v} + 1", f"2 * {v}", f"l - {v}"]
        ends = [v, f"{v} + 1", f"{end} - {v}", f"2 * {v}", f"{v} / 2", f"({v} < l ? {v} : l)"]
        return self.random.choice([(v, f"{v} + 2"), *((s, end) for s in starts), *((start, e) for e in ends)])

    def loop(self, scope: str, total: str) -> str:
        v = COUNTERS[len(scope)]
        start, end = self.bounds(scope)
        body = self.body(scope + v, total)
        form = self.random.random()
        if form < 0.6:
            head = f"{start}; {v} < {end}; {v}{' += 2' if self.chance(0.05) else '++'}"
        elif form < 0.68:
            head = f"{end} - 1; {v} >= {start}; {v}--"
        elif form < 0.72:
            head = f"{start}; {v} != {end}; {v}++"
        else:
            head = f"{start};; {v}++"
            place = self.random.randint(1, len(body)) if self.chance(0.6) else len(body)
            body.insert(place, f"if ({v}{self.pick('', ' + 1')} >= {end}) break;")
        return block(f"for (Int {v} = {head})", ["TICK;", *body])

    def function(self, number: int) -> str:
        current = "GET(*limit0)" if self.reloads and self.chance(0.5) else "limit"
        body = ["Data sum = 0;", f"Int position = value, current = {current};"]
        if self.chance(1 / 3):
            # A load before the nest shows that an address is readable, but not that it keeps its value.
            early = ["sum = GET(*shift); AT(*out0) = value;", "sum = GET(*limit0);", "sum = GET(limits[0]);"]
            body.append(self.pick("if (GET(*size0) < 1) return 0;", *early))
        body += [self.loop("", "sum"), "return sum;"]
        return block(f"__attribute__((noinline)) Data NAME({number})(PARAMETERS)", body) + "\n"
