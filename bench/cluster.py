"""Weft under --cluster, beside the same cluster given the SQL, and beside Weft alone."""

from collections.abc import Sequence
from decimal import Decimal

import trino
from compare import Case, Rows, compare, program
from harness.paths import WEFT
from harness.tpch import ThreeServers

WORKERS = 2


def race(layout: ThreeServers, options: Sequence[str], cases: Sequence[Case], runs: int) -> None:
    with trino.server(layout, WORKERS) as server:
        contenders = [program("Weft --cluster", [WEFT, *options, f"--cluster={server.cluster.url}"]), server.contender,
                      program("Weft alone", [WEFT, *options])]
        compare(f"TPC-H on three servers, with {WORKERS} Trino workers", contenders, cases, runs)
        print_rates(layout, options, server.cluster.url, runs)


def print_rates(layout: ThreeServers, options: Sequence[str], url: str, runs: int) -> None:
    """Without pushdown, every row of both tables leaves its database."""
    [(lines, quantity)] = layout.sales.execute("SELECT count(*), sum(l_quantity) FROM lineitem")
    [(parts,)] = layout.supply.execute("SELECT count(*) FROM part")

    def check(rows: Rows) -> None:
        if (totals := [sum(map(Decimal, column)) for column in zip(*rows)]) != [lines, quantity]:
            raise AssertionError(f"the groups add up to {totals}")

    query = "SELECT count(*), sum(l_quantity) FROM lineitem JOIN part ON p_partkey = l_partkey GROUP BY p_brand"
    contenders = [program("Weft --cluster", [WEFT, *options, "--no-pushdown", f"--cluster={url}"]),
                  program("Weft alone", [WEFT, *options, "--no-pushdown"])]
    times = compare("A join of whole tables", contenders, [Case("lineitem, part", query, check)], runs)
    for contender, [seconds] in zip(contenders, times):
        print(f"{contender.name}: {(lines + parts) / seconds:,.0f} rows a second")
