"""Draws GFLOP/s over size as SVG: a curve for each build, and a panel for each set of flags."""

import math

from builds import TITLES
from chart import text

Panel = dict[int, dict[str, float]]
"""For each side of the matrices, the rate of each build."""

PANEL_WIDTH, GAP, LEFT, RIGHT, TOP, BOTTOM, HEIGHT = 380, 36, 44, 22, 92, 332, 378
MOST_GRID_LINES = 6
# The colours stay apart for colour-blind readers, and the dashes differ as well.
STROKES = {
    "plugin": 'stroke="#0072b2" stroke-width="3"',
    "blas": 'stroke="#000" stroke-width="1.5" stroke-dasharray="6 3"',
    "polly": 'stroke="#007a58" stroke-width="1.5" stroke-dasharray="2 2"',
    "plain": 'stroke="#d55e00" stroke-width="1.5"',
}


def legend() -> list[str]:
    parts = []
    for place, (build, stroke) in enumerate(STROKES.items()):
        x = LEFT + 120 * place
        parts += [f'<path d="M{x} 44h26" {stroke}/>', text(x + 32, 44, TITLES[build])]
    return parts


def grid_lines(highest: float) -> range:
    steps = (factor * 10**power for power in range(4) for factor in (1, 2, 5))
    step = next(step for step in steps if step * MOST_GRID_LINES >= highest)
    return range(0, math.ceil(highest) + step, step)


def draw_panel(title: str, panel: Panel, left: int, grid: range) -> list[str]:
    low = math.floor(math.log2(min(panel)))
    high = max(math.ceil(math.log2(max(panel))), low + 1)

    def x_of(side: int) -> float:
        return left + (math.log2(side) - low) / (high - low) * PANEL_WIDTH

    def y_of(rate: float) -> float:
        return BOTTOM - rate / grid[-1] * (BOTTOM - TOP)

    parts = [text(left, TOP - 16, title, 'font-family="monospace" font-weight="bold"')]
    for rate in grid:
        parts.append(f'<path d="M{left} {y_of(rate):.1f}h{PANEL_WIDTH}" stroke="{"#ddd" if rate else "#555"}"/>')
        parts.append(text(left - 6, y_of(rate), str(rate), 'text-anchor="end"'))
    for side in (1 << power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x_of(side):.1f} {BOTTOM}v4" stroke="#555"/>')
        parts.append(text(x_of(side), BOTTOM + 14, str(side), 'text-anchor="middle"'))
    parts.append(text(left + PANEL_WIDTH / 2, BOTTOM + 32, "Side of the matrices", 'text-anchor="middle"'))
    for build, stroke in reversed(STROKES.items()):
        points = " ".join(f"{x_of(side):.1f},{y_of(rates[build]):.1f}" for side, rates in panel.items())
        parts.append(f'<polyline points="{points}" fill="none" stroke-linejoin="round" {stroke}/>')
    return parts


def draw(panels: dict[str, Panel]) -> str:
    grid = grid_lines(max(rate for panel in panels.values() for rates in panel.values() for rate in rates.values()))
    width = LEFT + len(panels) * (PANEL_WIDTH + GAP) - GAP + RIGHT
    title = "A product as three plain loops, in GFLOP/s"
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {HEIGHT}" width="{width}" '
            'font-family="sans-serif" font-size="12" role="img">'
        ),
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(LEFT, 18, title, 'font-size="15" font-weight="bold"'),
        *legend(),
    ]
    for place, (flags, panel) in enumerate(panels.items()):
        parts += draw_panel(flags, panel, LEFT + place * (PANEL_WIDTH + GAP), grid)
    return "\n".join([*parts, "</svg>\n"])
