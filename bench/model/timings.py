"""The timings of candidates, as they are kept in `bench/timings`: one file for each processor, one line for each nest."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypedDict

FOLDER = Path(__file__).parent.parent / "timings"
ORIGINAL = "original"


class Call(TypedDict):
    """See `src/requests.rs`."""

    sizes: list[int]
    is_dense: bool
    density: float


@dataclass
class Timed:
    kind: str
    language: str
    cpus: list[str]
    symbol: str
    source: str
    calls: list[Call]
    seconds: dict[str, list[float]]
    """For the original and each candidate, by name, the time of each call."""

    def renamed(self, symbol: str) -> tuple[str, str]:
        """The source under another name, and the symbol of the function that holds the nest."""
        return self.source.replace(self.symbol, symbol), symbol + "_body" * (self.language == "rust")


def append(file: Path, nests: Iterable[Timed]) -> None:
    with gzip.open(file, "at") as out:
        out.writelines(json.dumps(asdict(nest), separators=(",", ":")) + "\n" for nest in nests)


def read(file: Path) -> list[Timed]:
    with gzip.open(file, "rt") as lines:
        return [Timed(**json.loads(line)) for line in lines]
