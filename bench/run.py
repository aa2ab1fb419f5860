"""Runs Weft and its peers side by side, checks every answer, and prints times, peak memory and ratios."""

import argparse
import os
from collections.abc import Callable

import workloads
from harness.paths import DUCKDB, GENERATOR_PYTHON

WORKLOADS: dict[str, Callable[[workloads.Plan], None]] = {
    "startup": workloads.startup,
    "csv": workloads.tpch_from_csv,
    "federated": workloads.tpch_federated,
    "tpcds": workloads.tpcds_from_csv,
    "planning": workloads.planning_time,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD",
                        help=f"any of {', '.join(WORKLOADS)}; by default all")
    parser.add_argument("--scale", type=float, choices=[0.01, 0.1, 1], default=1, help="of TPC-H and TPC-DS")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each query, of which the median counts")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--queries", type=int, nargs="+", default=[], metavar="N", help="by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {unknown.pop()}")
    if not DUCKDB.exists() or not GENERATOR_PYTHON.exists():
        parser.error("DuckDB and the TPC generator come from conda-forge: install micromamba")

    plan = workloads.Plan(arguments.scale, arguments.queries, arguments.runs, arguments.threads)
    print(f"SF {arguments.scale:g}, {arguments.threads} threads on {len(os.sched_getaffinity(0))} processors")
    for name in arguments.workloads or WORKLOADS:
        WORKLOADS[name](plan)


if __name__ == "__main__":
    main()
