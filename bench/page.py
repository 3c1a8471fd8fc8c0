"""Fills the regions of docs/performance.md that stand between `<!-- NAME: start -->` and `<!-- NAME: end -->`."""

from builds import BenchmarkError
from catalogue import ROOT

PAGE = ROOT / "docs" / "performance.md"


def replaced(page: str, name: str, text: str) -> str:
    before, start, rest = page.partition(f"<!-- {name}: start -->\n")
    _, end, after = rest.partition(f"<!-- {name}: end -->")
    if not end:
        raise BenchmarkError(f"{PAGE} has no region marked `<!-- {name}: start -->` and `<!-- {name}: end -->`")
    return before + start + text + end + after


def check_regions(*names: str) -> None:
    """Fails before a long measurement, if it would fail after it."""
    for name in names:
        replaced(PAGE.read_text(), name, "")


def write_regions(regions: dict[str, str]) -> None:
    page = PAGE.read_text()
    for name, text in regions.items():
        page = replaced(page, name, text)
    PAGE.write_text(page)
