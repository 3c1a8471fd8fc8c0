"""What the search found: distributions as Markdown, and single nests in full."""

from collections.abc import Callable, Sequence
from statistics import geometric_mean

from search import languages
from search.trial import Outcome
from tables import markdown

SLOWER, MUCH_SLOWER = 0.9, 0.75
QUANTILES = {"Lowest": 0.0, "1%": 0.01, "10%": 0.1, "Median": 0.5, "90%": 0.9}


def row(title: str, nests: Sequence[Sequence[float]]) -> list[str]:
    """Each nest comes with its speed-ups, and all columns but the last count its worst."""
    worst = sorted(map(min, nests))
    below = [sum(speedup < limit for speedup in worst) for limit in (SLOWER, MUCH_SLOWER)]
    return [
        title,
        str(len(worst)),
        *(f"{count} ({count / len(worst):.1%})" for count in below),
        *(f"{worst[int(share * len(worst))]:.2f}" for share in QUANTILES.values()),
        f"{geometric_mean(speedup for speedups in nests for speedup in speedups):.2f}",
    ]


def rows(outcomes: Sequence[Outcome], title: Callable[[Outcome, str], str]) -> list[list[str]]:
    """One row for each title that a nest and the name of a shape give."""
    groups: dict[str, dict[int, list[float]]] = {}
    for outcome in outcomes:
        for timing in outcome.timings:
            group = groups.setdefault(title(outcome, timing.shape.name), {})
            group.setdefault(outcome.nest.number, []).append(timing.speedup)
    return [row(name, list(group.values())) for name, group in sorted(groups.items())]


def table(title: str, body: list[list[str]]) -> str:
    return markdown([title, "Nests", f"Below {SLOWER}", f"Below {MUCH_SLOWER}", *QUANTILES, "Mean of all shapes"], body)


def distribution(outcomes: Sequence[Outcome]) -> str:
    return table(
        "Worst shape of each nest",
        rows(outcomes, lambda _, __: "**All**")
        + rows(outcomes, lambda outcome, _: f"CPU flags: {outcome.cpu}")
        + rows(outcomes, lambda outcome, _: f"Language: {outcome.nest.language}")
        + rows(outcomes, lambda _, shape: f"Size: {shape}"),
    )


def by_kind(outcomes: Sequence[Outcome]) -> str:
    return table("Kind", rows(outcomes, lambda outcome, _: outcome.nest.kind))


def headline(outcome: Outcome) -> str:
    nest = outcome.nest
    finding = f"FAULT: {outcome.fault}" if outcome.fault else f"{outcome.worst.speedup:.2f} at {outcome.worst.shape}"
    return f"nest {nest.number} ({nest.kind}, {nest.language}, {outcome.cpu}): {finding}"


def details(outcome: Outcome, command: str) -> str:
    """`command` starts the search with the same plugin and seed."""
    nest = outcome.nest
    lines = [headline(outcome), languages.source(nest).rstrip(), f"  remark: {outcome.remark}"]
    lines += [f"  {each.speedup:6.2f}  plain {each.plain:.2e} s  {each.shape}" for each in outcome.timings]
    lines.append(f"  replay: {command} --replay {nest.number} --language {nest.language} --cpu {outcome.cpu}")
    return "\n".join(lines) + "\n"


def record(outcome: Outcome) -> dict[str, object]:
    nest = outcome.nest
    return {
        "nest": nest.number,
        "kind": nest.kind,
        "language": nest.language,
        "cpu": outcome.cpu,
        "source": languages.source(nest),
        "remark": outcome.remark,
        "fault": outcome.fault,
        "timings": [
            {"shape": each.shape.name, **each.shape.sizes, "plain": each.plain, "plugin": each.plugin}
            for each in outcome.timings
        ],
    }
