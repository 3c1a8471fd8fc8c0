"""The kinds of nest that people write. Each function draws one of its kind."""

from collections.abc import Callable

from search.author import Author
from search.nest import Assign, If, Let, Nest, Range, Statement, loops

ROWS, COLS, TERMS = Range("i", "m"), Range("j", "n"), Range("k", "p")


def grid(author: Author, rows: Range = ROWS, cols: Range = COLS) -> list[Range]:
    """Mostly by columns, since more of those nests change."""
    return [cols, rows] if author.chance(0.7) else [rows, cols]


def elementwise(author: Author) -> list[Statement]:
    out, a = author.output("out", "m", "n")("i", "j"), author.input("a", "m", "n")("i", "j")
    extents, subscripts = author.random.choice([("mn", "ij"), ("mn", "ij"), ("m", "i"), ("n", "j")])
    value = author.formula(a, author.input("b", *extents)(*subscripts))
    body = [Assign(out, author.pick(value, f"{out} + {value}"))]
    if author.chance(0.2):
        body.append(Assign(author.output("other", "m", "n")("i", "j"), f"2.0 * {a}"))
    return loops(grid(author, cols=Range("j", "n", step=2 if author.chance(0.1) else 1)), *body)


def transpose(author: Author) -> list[Statement]:
    out = author.output("out", "n", "m")(author.pick("j", "j", "n - 1 - j"), "i")
    value = author.input("a", "m", "n")("i", "j")
    if author.chance(0.4):
        value = author.formula(value, author.input("b", "m", "n", transposed=author.chance(0.5))("i", "j"))
    return loops(author.shuffled(ROWS, COLS), Assign(out, value))


def sums(author: Author) -> list[Statement]:
    transposed = author.chance(0.4)
    a, out = author.input("a", "m", "n", transposed=transposed)("i", "j"), author.output("out", "n")("j")
    if author.chance(0.2):
        return loops([COLS], Let("top", "0.0"), *loops([ROWS], Assign("top", f"max(top, {a})")), Assign(out, "top"))
    if author.chance(0.4):
        term = author.formula(a, author.input("b", "m", "n", transposed=transposed)("i", "j"))
    else:
        term = author.pick(a, f"{a} * {a}")
    return author.reduction([COLS], [ROWS], out, term)


def two_passes(author: Author) -> list[Statement]:
    """A sum over a row or column, and a second pass that uses it."""
    author.needs_fractions()
    transposed = author.chance(0.5)
    a = author.input("a", "m", "n", transposed=transposed)("i", "j")
    first = [Let("sum", "0.0"), *loops([ROWS], Assign("sum", f"sum + {a}"))]
    if author.chance(0.5):
        out = author.output("out", "m", "n", transposed=transposed)("i", "j")
        return loops([COLS], *first, *loops([ROWS], Assign(out, author.pick(f"{a} / sum", f"{a} - 0.01 * sum"))))
    squares = loops([ROWS], Let("off", f"{a} - 0.01 * sum"), Assign("spread", "spread + off * off"))
    return loops([COLS], *first, Let("spread", "0.0"), *squares, Assign(author.output("out", "n")("j"), "sqrt(spread)"))


def recurrence(author: Author) -> list[Statement]:
    author.needs_fractions()
    transposed = author.chance(0.5)
    out = author.output("out", "m", "n", transposed=transposed)
    a = author.input("a", "m", "n", transposed=transposed)("i", "j")
    step = author.pick("{0} + {1}", "0.5 * {0} + {1}", "{1} / (2.0 + {0})", "sqrt({0} + {1})", "min({0}, 9.0) + {1}")
    if author.chance(0.35):
        inner = loops([ROWS], Assign("last", step.format("last", a)), Assign(out("i", "j"), "last"))
        return loops([COLS], Let("last", "0.0"), *inner)
    ranges = author.shuffled(Range("i", "m", start="1"), COLS)
    return loops(ranges, Assign(out("i", "j"), step.format(out("i - 1", "j"), a)))


def stencil(author: Author) -> list[Statement]:
    author.needs_fractions()
    out = author.output("out", "m + 2", "n + 2")
    in_place = author.chance(0.4)
    a = out if in_place else author.output("a", "m + 2", "n + 2")
    cross = [("i - 1", "j"), ("i", "j - 1"), ("i", "j + 1"), ("i + 1", "j")]
    box = [(i, j) for i in ("i - 1", "i", "i + 1") for j in ("j - 1", "j", "j + 1")]
    points = author.random.choice([cross, cross, box, cross[:2], cross[::3]])
    ranges = grid(author, Range("i", "m + 1", start="1"), Range("j", "n + 1", start="1"))
    sweep = loops(ranges, Assign(out("i", "j"), f"{1 / len(points):.3f} * ({' + '.join(a(*at) for at in points)})"))
    if author.chance(0.6):
        return sweep
    author.small(2, 4)
    author.nest.work = "mnp"
    copy_back = [] if in_place else loops(ranges, Assign(a("i", "j"), out("i", "j")))
    return loops([Range("t", "p")], *sweep, *copy_back)


def product(author: Author) -> list[Statement]:
    author.nest.work = "mnp"
    if author.chance(0.1):
        author.small(3, 4, 8)
    out = author.output("out", "m", "n", transposed=author.chance(0.2))("i", "j")
    a = author.input("a", "m", "p", transposed=author.chance(0.3))("i", "k")
    b = author.input("b", "p", "n", transposed=author.chance(0.4))("k", "j")
    if author.chance(0.1):
        return loops(author.shuffled(ROWS, COLS, TERMS), Assign(out, f"min({out}, {a} + {b})"))
    if author.chance(0.2):
        update = loops([COLS], Assign(out, f"{out} + factor * {b}"))
        return loops(author.shuffled(ROWS, TERMS), Let("factor", f"2.0 * {a}"), *update)
    term = author.formula(a, b) if author.chance(0.25) else f"{a} * {b}"
    return author.reduction(author.shuffled(ROWS, COLS), [TERMS], out, term)


def batch(author: Author) -> list[Statement]:
    """Many small products."""
    author.small(2, 3, 4, 8, 16)
    author.nest.work = "mnpp"
    out, b = author.output("out", "m", "p", "n")("i", "l", "j"), author.input("b", "m", "p", "n")("i", "k", "j")
    a = author.input("a", "m", "p", "p")("i", "l", "k") if author.chance(0.5) else author.input("a", "p", "p")("l", "k")
    return author.reduction([ROWS, *author.shuffled(Range("l", "p"), COLS)], [TERMS], out, f"{a} * {b}")


def matvec(author: Author) -> list[Statement]:
    transposed = author.chance(0.5)
    x, y = author.input("x", "n")("j"), author.output("y", "m")("i")
    if author.chance(0.15):
        a = author.output("a", "m", "n", transposed=transposed)("i", "j")
        return loops(author.shuffled(ROWS, COLS), Assign(a, f"{a} + {y} * {x}"))
    a = author.input("a", "m", "n", transposed=transposed)("i", "j")
    if author.chance(0.3):
        u, v = author.input("u", "m")("i"), author.output("v", "n")("j")
        return loops([ROWS, COLS], Assign(y, f"{y} + {a} * {x}"), Assign(v, f"{v} + {a} * {u}"))
    if author.chance(0.25):
        b, z = author.input("b", "m", "n", transposed=transposed)("i", "j"), author.output("z", "m")("i")
        terms = loops([COLS], Assign("one", f"one + {a} * {x}"), Assign("two", f"two + {b} * {x}"))
        return loops([ROWS], Let("one", "0.0"), Let("two", "0.0"), *terms, Assign(y, "one"), Assign(z, "two"))
    return author.reduction([ROWS], [COLS], y, f"{a} * {x}")


def filters(author: Author) -> list[Statement]:
    out, a = author.output("out", "m", "n")("i", "j"), author.input("a", "m + p", "n + p")
    ranges = author.shuffled(ROWS, COLS)
    if author.chance(0.35):
        author.small(2, 3, 5)
        author.nest.work = "mnpp"
        term = f"{a('i + k', 'j + l')} * {author.input('w', 'p', 'p')('k', 'l')}"
        return author.reduction(ranges, [TERMS, Range("l", "p")], out, term)
    author.small(2, 3, 5, 9, 15)
    author.nest.work = "mnp"
    term = author.pick(a("i + k", "j"), a("i", "j + k"))
    if author.chance(0.8):
        term += f" * {author.input('w', 'p')('k')}"
    return author.reduction(ranges, [TERMS], out, term)


def triangle(author: Author) -> list[Statement]:
    author.nest.work = "nn"
    outer = Range("i", "n")
    inner = author.random.choice([Range("j", "i"), Range("j", "i + 1"), Range("j", "n", start="i")])
    transposed = author.chance(0.6)
    form = author.pick("vector", "elements", "mirror", "gram")
    if form == "vector":
        term = f"{author.input('a', 'n', 'n', transposed=transposed)('i', 'j')} * {author.input('x', 'n')('j')}"
        return author.reduction([outer], [inner], author.output("y", "n")("i"), term)
    out = author.output("out", "n", "n", transposed=transposed)
    if form == "mirror":
        return loops([outer, inner], Assign(out("i", "j"), out("j", "i")))
    if form == "gram":
        author.nest.work = "nnp"
        a = author.input("a", "n", "p", transposed=author.chance(0.5))
        return author.reduction([outer, inner], [TERMS], out("i", "j"), f"{a('i', 'k')} * {a('j', 'k')}")
    a = author.input("a", "n", "n", transposed=transposed)
    update = Assign(out("i", "j"), author.formula(out("i", "j"), a("i", "j")))
    if author.chance(0.4):
        return loops([outer, COLS], If("j <= i", [update]))
    return loops([outer, inner], update)


def solve(author: Author) -> list[Statement]:
    """Substitution and elimination. The small factor stands in for a dominant diagonal."""
    author.needs_fractions()
    transposed = author.chance(0.5)
    form = author.pick("vector", "matrix", "elimination")
    if form == "elimination":
        author.nest.work = "nnn"
        a = author.output("a", "n", "n", transposed=transposed)
        rest = [Range("k", "n"), Range("i", "n", start="k + 1"), Range("j", "n", start="k + 1")]
        return loops(rest, Assign(a("i", "j"), f"{a('i', 'j')} - 0.0001 * {a('i', 'k')} * {a('k', 'j')}"))
    a = author.input("a", "n", "n", transposed=transposed)
    if form == "vector":
        author.nest.work = "nn"
        ranges, x = [Range("i", "n")], author.output("x", "n")
        unknown, known = x("i"), x("k")
    else:
        author.nest.work = "nnm"
        ranges, x = author.shuffled(Range("i", "n"), Range("j", "m")), author.output("x", "n", "m")
        unknown, known = x("i", "j"), x("k", "j")
    dot = loops([Range("k", "i")], Assign("sum", f"sum + {a('i', 'k')} * {known}"))
    return loops(ranges, Let("sum", "0.0"), *dot, Assign(unknown, f"({unknown} - 0.00001 * sum) / {a('i', 'i')}"))


def band(author: Author) -> list[Statement]:
    author.small(1, 2, 5, 20)
    author.nest.work = "np"
    term = f"{author.input('a', 'n', 'n', transposed=author.chance(0.7))('i', 'j')} * {author.input('x', 'n')('j')}"
    inner = Range("j", "min(i + p + 1, n)", start="max(i, p) - p")
    return author.reduction([Range("i", "n")], [inner], author.output("y", "n")("i"), term)


def condition(author: Author) -> list[Statement]:
    """Work on the elements, rows or columns that a mask selects."""
    outer, inner = grid(author)
    a = author.input("a", "m", "n")("i", "j")
    tested = author.random.choice([[outer], [outer], [inner], [ROWS, COLS]])
    mask = author.mask(*(each.end for each in tested))(*(each.counter for each in tested))
    percent = author.random.choice([1, 3, 15, 33, 50, 90, 100])
    test, author.nest.density = f"{mask} <= {percent}", percent / 100
    before: list[Statement] = []
    after: list[Statement] = []
    if author.chance(0.5):
        before, after = [Let("sum", "0.0")], [Assign(author.output("out", outer.end)(outer.counter), "sum")]
        work = Assign("sum", f"sum + {a}")
    else:
        out = author.output("out", "m", "n")("i", "j")
        work = Assign(out, author.formula(out, a))
    if tested == [outer]:
        return loops([outer], If(test, [*before, *loops([inner], work), *after]))
    return loops([outer], *before, *loops([inner], If(test, [work])), *after)


def tiled(author: Author) -> list[Statement]:
    side = author.random.choice([8, 16, 32, 64])
    if author.chance(0.4):
        author.nest.work = "mnp"
        ranges, out = author.shuffled(ROWS, COLS, TERMS), author.output("out", "m", "n")("i", "j")
        value = f"{out} + {author.input('a', 'm', 'p')('i', 'k')} * {author.input('b', 'p', 'n')('k', 'j')}"
    else:
        ranges = author.shuffled(ROWS, COLS)
        out = author.output("out", "m", "n", transposed=author.chance(0.7))("i", "j")
        value = author.input("a", "m", "n")("i", "j")
    tiles = [Range(f"{each.counter}0", each.end, step=side) for each in ranges]
    points = [Range(tile.counter[0], f"min({tile.counter} + {side}, {tile.end})", tile.counter) for tile in tiles]
    return loops([*tiles, *points], Assign(out, value))


def volume(author: Author) -> list[Statement]:
    author.nest.work = "mnp"
    if author.chance(0.25):
        author.small(3, 4)
    ranges = author.shuffled(ROWS, COLS, TERMS)
    form = author.pick("elements", "permutation", "sum", "stencil")
    if form == "stencil":
        a = author.input("a", "m + 1", "n + 1", "p + 1")
        value = f"{a('i + 1', 'j', 'k')} + {a('i', 'j + 1', 'k')} + {a('i', 'j', 'k + 1')} - 3.0 * {a(*'ijk')}"
        return loops(ranges, Assign(author.output("out", *"mnp")(*"ijk"), value))
    value = author.input("a", *"mnp")(*"ijk")
    axes = {"elements": [ROWS, COLS, TERMS], "permutation": author.shuffled(*ranges), "sum": ranges[:2]}[form]
    out = author.output("out", *(each.end for each in axes))(*(each.counter for each in axes))
    if form == "sum":
        return author.reduction(ranges[:2], ranges[2:], out, value)
    return loops(ranges, Assign(out, author.formula(out, value) if form == "elements" else value))


def channels(author: Author) -> list[Statement]:
    """Interleaved samples, or a few passes over each row."""
    author.small(1, 2, 3, 4, 6, 8)
    if author.chance(0.3):
        author.needs_fractions()
        author.nest.work = "mnp"
        out = author.output("out", "m", "n")
        smooth = Assign(out("i", "j"), f"{out('i', 'j')} + 0.5 * {out('i', 'j - 1')}")
        return loops([ROWS, TERMS, Range("j", "n", start="1")], smooth)
    author.nest.work = "np"
    mixed, a = author.output("out", "n", "p")("j", "k"), author.input("a", "n", "p")("j", "k")
    weight = author.input("w", "n")("j") if author.chance(0.5) else author.input("w", "p")("k")
    return loops(author.shuffled(COLS, TERMS), Assign(mixed, f"0.5 * {mixed} + {author.formula(a, weight)}"))


def line(author: Author) -> list[Statement]:
    """A single loop."""
    author.nest.work = "n"
    out, a, b = author.output("out", "n")("j"), author.input("a", "n + n + 2"), author.input("b", "n")("j")
    value = author.formula(author.pick(a("j"), a("j"), f"({a('j')} + {a('j + 2')})", a("2 * j")), b)
    if author.chance(0.6):
        return loops([COLS], Assign(out, author.pick(value, f"{out} + {value}")))
    work = loops([COLS], Let("new", value), Assign(out, "new"), Assign("sum", "sum + new * new"))
    return [Let("sum", "0.0"), *work, Assign(author.output("total", "1")("0"), "sum")]


# The nests take these in turn, so a kind that is listed twice is twice as common.
TURNS: list[Callable[[Author], list[Statement]]] = [
    *(elementwise, transpose, sums, product, two_passes, recurrence, stencil, condition, batch, matvec),
    *(filters, triangle, solve, band, tiled, volume, elementwise, sums, product, condition, matvec),
    *(channels, line),
]
KINDS = sorted({kind.__name__ for kind in TURNS})


def generate(seed: int, number: int, language: str) -> Nest:
    kind = TURNS[number % len(TURNS)]
    author = Author(seed, number, kind.__name__, language)
    author.nest.body = kind(author)
    return author.nest
