"""Times contenders in turn on the same queries, and prints the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from harness.process import measured


@dataclass
class Contender:
    """A program that reads a query from standard input and prints CSV. Each run is a new process."""

    name: str
    command: Sequence[str | Path]
    preamble: Callable[[str], str] = lambda query: ""


@dataclass
class Case:
    name: str
    query: str
    check: Callable[[list[list[str]]], None]


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(f"{cell:>16}" for cell in cells) + " |", flush=True)


def compare(title: str, contenders: Sequence[Contender], cases: Sequence[Case], runs: int) -> None:
    """The first contender is the one that the ratios are about. An untimed run of each comes first."""
    print(f"\n{title}: seconds (peak MB), the median of {runs}\n")
    print_row(["query", *(contender.name for contender in contenders)])
    print_row(["--:"] * (1 + len(contenders)))
    columns: list[list[tuple[float, float]]] = [[] for _ in contenders]
    for case in cases:
        samples: list[list[tuple[float, float]]] = [[] for _ in contenders]
        for _ in range(1 + runs):
            for contender, sample in zip(contenders, samples):
                run, megabytes = measured(*contender.command, stdin=contender.preamble(case.query) + case.query)
                case.check(run.rows())
                sample.append((run.seconds, megabytes))
        for column, sample in zip(columns, samples):
            column.append((median(seconds for seconds, _ in sample[1:]), max(megabytes for _, megabytes in sample)))
        print_row([case.name, *(f"{column[-1][0]:.3f} ({column[-1][1]:.0f})" for column in columns)])

    totals = [sum(seconds for seconds, _ in column) for column in columns]
    means = [geometric_mean(seconds for seconds, _ in column) for column in columns]
    peaks = [max(megabytes for _, megabytes in column) for column in columns]
    if len(cases) > 1:
        print_row(["total", *(f"{total:.3f} ({peak:.0f})" for total, peak in zip(totals, peaks))])
        print_row(["geometric mean", *(f"{mean:.3f}" for mean in means)])
    print()
    for contender, total, mean in list(zip(contenders, totals, means))[1:]:
        print(f"{contenders[0].name} / {contender.name}: {totals[0] / total:.2f} in total, "
              f"{means[0] / mean:.2f} by the geometric mean")
