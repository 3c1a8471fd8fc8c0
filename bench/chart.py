"""Draws the speed-ups as SVG: one line for each kernel, on a logarithmic axis."""

import math
from collections.abc import Sequence
from html import escape

from builds import TITLES
from tables import compared
from timing import Result

WIDTH, LEFT, RIGHT, TOP, LINE = 860, 190, 70, 78, 20

# The colours stay apart for colour-blind readers, and each peer has its own shape as well.
BAR = "#56b4e9"
MARKS = {
    "hand": '<path d="M0 -8V8" stroke="#000" stroke-width="2.5"',
    "llvm": '<circle r="3.5" fill="#d55e00"',
    "polly": '<path d="M0 -4.5L4.5 0L0 4.5L-4.5 0Z" fill="#007a58"',
    "gcc": '<path d="M0 -4.5L4.5 3.5H-4.5Z" fill="#8e3f8e"',
}


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" {attributes}>{escape(words)}</text>'


def mark(build: str, x: float, y: float) -> str:
    return f'{MARKS[build]} transform="translate({x:.1f} {y:.1f})"/>'


def bar(start: float, end: float, y: float) -> str:
    return f'<rect x="{min(start, end):.1f}" y="{y - 6:.1f}" width="{abs(end - start):.1f}" height="12" fill="{BAR}"/>'


def legend(peers: Sequence[str]) -> list[str]:
    parts = [bar(LEFT, LEFT + 20, 42), text(LEFT + 26, 42, TITLES["plugin"])]
    for place, build in enumerate(peers, start=1):
        parts += [mark(build, LEFT + 110 * place, 42), text(LEFT + 110 * place + 10, 42, TITLES[build])]
    return parts


def draw(results: Sequence[Result]) -> str:
    lines = {result.kernel.name: {build: result.speedup(build) for build in result.seconds} for result in results}
    return draw_lines(lines, [build for build in compared(results) if build in MARKS])


def draw_lines(lines: dict[str, dict[str, float]], peers: Sequence[str]) -> str:
    """Each line has a name, and the speed-up of each build."""
    powers = [0.0, *(math.log2(speedup) for speedups in lines.values() for speedup in speedups.values())]
    low, high = math.floor(min(powers)), max(math.ceil(max(powers)), 1)
    bottom = TOP + LINE * len(lines)

    def x_of(speedup: float) -> float:
        return LEFT + (math.log2(speedup) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    title = "Speed-up over plain -O3"
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 8}" width="{WIDTH}" '
            'font-family="sans-serif" font-size="12" role="img">'
        ),
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(LEFT, 18, title, 'font-size="15" font-weight="bold"'),
        *legend(peers),
    ]
    for power in range(low, high + 1):
        x = x_of(2.0**power)
        parts.append(f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{"#ddd" if power else "#555"}"/>')
        parts.append(text(x, TOP - 13, f"{2.0**power:g}x", 'text-anchor="middle"'))
    for place, (name, speedups) in enumerate(sorted(lines.items(), key=lambda line: -line[1]["plugin"])):
        y = TOP + LINE * (place + 0.5)
        parts.append(text(LEFT - 10, y, name, 'text-anchor="end"'))
        parts.append(bar(x_of(1), x_of(speedups["plugin"]), y))
        parts += [mark(build, x_of(speedups[build]), y) for build in peers if build in speedups]
        parts.append(text(WIDTH - 14, y, f"{speedups['plugin']:.1f}x", 'text-anchor="end"'))
    return "\n".join([*parts, "</svg>\n"])
