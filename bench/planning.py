"""How long Weft takes to optimize and plan, by its own clock, once it knows the tables."""

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from statistics import median

from compare import print_row
from harness.process import explained

TABLES = 64
SHAPES = {
    "chain": list(pairwise(range(TABLES))),
    "star": [(0, point) for point in range(1, TABLES)],
    "cycle": list(pairwise([*range(TABLES), 0])),
    "clique": list(combinations(range(TABLES), 2)),
}


def tables() -> str:
    """They differ in size, and each has a column for each other, so that no condition implies another."""
    columns = ", ".join(f"c{other} integer" for other in range(TABLES))
    script = ""
    for table in range(TABLES):
        rows = (", ".join(str(row % (5 + other)) for other in range(TABLES)) for row in range(10 + table * 37 % 90))
        script += f"CREATE TABLE t{table} ({columns}); INSERT INTO t{table} VALUES ({'), ('.join(rows)});\n"
    return script


def join(edges: Iterable[tuple[int, int]]) -> str:
    conditions = " AND ".join(f"t{a}.c{b} = t{b}.c{a}" for a, b in edges)
    return f"SELECT count(*) FROM {', '.join(f't{table}' for table in range(TABLES))} WHERE {conditions};\n"


def print_times(title: str, queries: dict[str, str], runs: int, setup: str = "", options: Sequence[str] = ()) -> None:
    print(f"\n{title}: milliseconds, the median of {runs}\n")
    print_row(["query", "planning"])
    print_row(["--:"] * 2)
    for name, query in queries.items():
        times = [explained(setup + query, *options)[-1]["planning_ms"] for _ in range(runs)]
        print_row([name, f"{median(times):.2f}"])
