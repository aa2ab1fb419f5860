"""Weft under --cluster, beside the same cluster given the SQL, and beside Weft alone."""

from collections.abc import Sequence

import trino
from compare import Case, compare, program
from harness.paths import WEFT
from harness.tpch import ThreeServers

WORKERS = 2


def race(layout: ThreeServers, options: Sequence[str], cases: Sequence[Case], runs: int) -> None:
    with trino.server(layout, WORKERS) as server:
        contenders = [program("Weft --cluster", [WEFT, *options, f"--cluster={server.cluster.url}"]), server.contender,
                      program("Weft alone", [WEFT, *options])]
        compare(f"TPC-H on three servers, with {WORKERS} Trino workers", contenders, cases, runs)
