"""The kernels, and the shapes that each of them can be run at."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
KERNELS = ROOT / "bench" / "kernels"
# The folder of each group of kernels.
GROUPS = {"orders": KERNELS, **{name: KERNELS / name for name in ("products", "chains", "harm")}}

# The most inner iterations that a kernel with three loops over its two sizes is asked for.
CUBIC_WORK = 512**3


class Shape(NamedTuple):
    rows: int
    cols: int

    @staticmethod
    def parse(text: str) -> "Shape":
        rows, cols = text.split("x")
        return Shape(int(rows), int(cols))

    def __str__(self) -> str:
        return f"{self.rows}x{self.cols}"


SQUARE = [Shape(side, side) for side in (4, 8, 16, 32, 64, 100, 256, 1000, 1024, 3500)]
SWEEP = [*SQUARE, Shape(50_000, 3), Shape(20_000, 16), Shape(16, 20_000)]


@dataclass(frozen=True)
class Kernel:
    path: Path
    group: str
    limits: frozenset[str]
    """The words after `limits:` in the file's opening comment."""

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def should_gain(self) -> bool:
        return not self.name.startswith("keep_")

    def has_twin(self, twin: str) -> bool:
        return f"by_{twin}" in self.path.read_text().lower()

    def takes(self, shape: Shape) -> bool:
        refused = {
            "fixed": True,
            "square": shape.rows != shape.cols,
            "cubic": shape.rows * shape.cols**2 > CUBIC_WORK,
        }
        return not any(refused[limit] for limit in self.limits)


def all_kernels() -> list[Kernel]:
    kernels = []
    for group, folder in GROUPS.items():
        for path in sorted(folder.iterdir()):
            if path.suffix in (".c", ".cpp", ".f90", ".rs"):
                _, _, limits = path.read_text().splitlines()[1].partition(" limits: ")
                kernels.append(Kernel(path, group, frozenset(limits.replace(",", " ").split())))
    return kernels
