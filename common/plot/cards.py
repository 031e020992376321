"""The header's float sum over several runs of the benchmark, on each kind of H100.

A small size's time moves from one run to the next by more than the spread within a run shows.
"""

from collections.abc import Iterable, Mapping, Sequence
from statistics import geometric_mean, median

from plot.runs import power_of_two
from plot.summit import Result
from plot.tables import markdown

Sweep = Mapping[str, dict[str, float]]  # Microseconds, by size and then by entrant.
LARGE_SIZES = (1 << 28, 1 << 30)


def median_and_range(ratios: Iterable[float]) -> str:
    ordered = sorted(ratios)
    return f"{median(ordered):.3f}× ({ordered[0]:.3f} to {ordered[-1]:.3f})"


def column(sweeps: Sequence[Sweep]) -> dict[str, str]:
    runs = [{int(n): Result(times, spread=0) for n, times in sweep.items()} for sweep in sweeps]
    cells = {
        "Runs": str(len(runs)),
        "Geometric mean": median_and_range(
            geometric_mean(each.vs_cub for each in run.values()) for run in runs
        ),
        "Worst size": median_and_range(min(each.vs_cub for each in run.values()) for run in runs),
    }
    for n in LARGE_SIZES:
        size = power_of_two(n)
        cells[size] = median_and_range(run[n].vs_cub for run in runs)
        cells[f"{size}: `read` itself"] = median_and_range(
            run[n].vs_cub / run[n].share for run in runs
        )
    return cells


def table(cards: Mapping[str, Sequence[Sweep]]) -> str:
    """`cards` has each kind's runs, by the version of its VBIOS."""
    columns = [column(sweeps) for sweeps in cards.values()]
    header = ["Float sum against CUB, cold", *(f"VBIOS {version}" for version in cards)]
    return markdown(header, [[title, *(each[title] for each in columns)] for title in columns[0]])
