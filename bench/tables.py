"""Results as Markdown tables."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean, median

from builds import BUILDS, TITLES
from timing import Result


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---" if column < text_columns else "--:" for column in range(len(head))]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])


def compared(results: Sequence[Result]) -> list[str]:
    """The builds that ran, apart from the plain one."""
    return [build for build in BUILDS[1:] if any(build in result.seconds for result in results)]


def label(result: Result) -> str:
    return f"`{result.kernel.name}`" + (" (native)" if result.cpu == "native" else "")


def mean(ratios: Iterable[float]) -> str:
    values = list(ratios)
    return f"{geometric_mean(values):.2f}" if values else ""


def speed(results: Sequence[Result]) -> str:
    """Each kernel at its own size."""
    builds = compared(results)
    head = ["Kernel", "Plain, ms", *(TITLES[build] for build in builds)]
    rows = [[label(result), f"{result.seconds['plain'] * 1e3:.3g}", *map(result.cell, builds)] for result in results]
    gaining = [result for result in results if result.kernel.should_gain]
    # Polly and GCC do not compile Rust, so only the second mean compares all columns on the same kernels.
    not_rust = [result for result in gaining if result.kernel.path.suffix != ".rs"]
    means = {"Geometric mean without `keep_*`": gaining, "The same for C, C++ and Fortran": not_rust} if gaining else {}
    for title, group in means.items():
        complete = [build for build in builds if all(build in result.seconds for result in group)]
        cells = [mean(result.speedup(build) for result in group if build in complete) for build in builds]
        rows.append([f"**{title}**", "", *cells])
    if "blas" in builds:
        head.append("Plugin's share of OpenBLAS")
        for row, group in zip(rows, [*([result] for result in results), *means.values()], strict=True):
            row.append(mean(result.speedup("plugin", over="blas") for result in group if "blas" in result.seconds))
    return markdown(head, rows)


def speed_by_cpu(results: Sequence[Result]) -> str:
    cpus = dict.fromkeys(result.cpu for result in results)
    return "\n".join(speed([result for result in results if result.cpu == cpu]) for cpu in cpus)


def cost(results: Sequence[Result]) -> str:
    """What the plugin adds to compile time and to the size of the kernel function."""
    builds = [(result.executables["plain"], result.executables["plugin"]) for result in results]
    ratios = {
        "Compile time": [plugin.compile_seconds / plain.compile_seconds for plain, plugin in builds],
        "Code": [plugin.kernel_bytes / plain.kernel_bytes for plain, plugin in builds],
    }
    rows = [[name, *(f"{pick(each):.1f}" for pick in (min, median, max))] for name, each in ratios.items()]
    return markdown(["With the plugin, over without", "Least", "Median", "Most"], rows)


def sweep(results: Sequence[Result]) -> str:
    """One row for each shape: the mean over the kernels that should gain, and the worst of all kernels."""
    builds = compared(results)
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in sorted(results, key=lambda result: result.cpu):
        groups.setdefault((result.cpu, str(result.shape)), []).append(result)
    rows = []
    for (cpu, shape), group in groups.items():
        gaining = [result for result in group if result.kernel.should_gain]
        means = [mean(result.speedup(build) for result in gaining if build in result.seconds) for build in builds]
        worst = min(group, key=lambda result: result.speedup("plugin"))
        rows.append([cpu, shape, str(len(group)), *means, f"{worst.cell('plugin')} `{worst.kernel.name}`"])
    head = ["CPU flags", "Rows x columns", "Kernels", *(TITLES[build] for build in builds), "Plugin's lowest"]
    return markdown(head, rows, text_columns=2)
