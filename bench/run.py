"""Runs Weft and its peers side by side, checks every answer, and prints times, peak memory and ratios."""

import argparse
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack

import workloads
from harness.paths import DUCKDB, GENERATOR_PYTHON, TRINO

PEERS = ["duckdb", "postgres", "fdw", "trino"]
# Each with the peers that it can run beside.
WORKLOADS: dict[str, tuple[Callable[[workloads.Plan], None], set[str]]] = {
    "startup": (workloads.startup, {"duckdb"}),
    "parquet": (workloads.tpch_from_parquet, {"duckdb"}),
    "tpcds-parquet": (workloads.tpcds_from_parquet, {"duckdb"}),
    "tenfold": (workloads.tpch_tenfold, set()),
    "csv": (workloads.tpch_from_csv, {"duckdb"}),
    "algebra": (workloads.tpch_in_algebra, set()),
    "extended": (workloads.extended_algebra, {"duckdb"}),
    "tpcds": (workloads.tpcds_from_csv, {"duckdb"}),
    "ndjson": (workloads.nested_json, {"duckdb"}),
    "planning": (workloads.planning_time, set()),
    "limits": (workloads.past_limits, set()),
    "attach": (workloads.attach_time, set()),
    "transfer": (workloads.transfer, set()),
    "federated": (workloads.tpch_federated, {"postgres", "trino"}),
    "sharded": (workloads.tpch_sharded, {"postgres"}),
    "shard-latency": (workloads.shard_latency, set()),
    "cluster": (workloads.tpch_on_cluster, {"trino"}),
    "operational": (workloads.operational_queries, {"postgres", "fdw", "trino"}),
    "clients": (workloads.many_clients, {"fdw"}),
    "sending": (workloads.sending_to_psql, {"postgres"}),
    "serve": (workloads.serve, set()),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD",
                        help=f"any of {', '.join(WORKLOADS)}; by default all but serve, which only keeps the three "
                             "TPC-H servers running until it is interrupted")
    parser.add_argument("--scale", type=float, choices=[0.01, 0.1, 1], default=1,
                        help="of TPC-H and TPC-DS, and the gigabytes of NDJSON")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each query, of which the median counts")
    parser.add_argument("--seconds", type=int, default=300, help="for which the many clients run")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--queries", type=int, nargs="+", default=[], metavar="N",
                        help="of TPC-H and TPC-DS; by default all")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, metavar="PEER",
                        help=f"any of {', '.join(PEERS)}, or none; by default all")
    parser.add_argument("--list-peers", action="store_true", help="print the peers that would run, and stop")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {unknown.pop()}")
    chosen = [WORKLOADS[name] for name in arguments.workloads or [name for name in WORKLOADS if name != "serve"]]
    peers = {peer for _, possible in chosen for peer in possible if peer in arguments.peers}
    if arguments.list_peers:
        print(*sorted(peers), sep="\n")
        return
    tools = [GENERATOR_PYTHON, *(path for peer, path in [("duckdb", DUCKDB), ("trino", TRINO)] if peer in peers)]
    if not all(tool.exists() for tool in tools):
        parser.error("DuckDB, Trino and the TPC generator come from conda-forge: install micromamba")

    for ending in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:  # each has to stop the servers too
        signal.signal(ending, signal.default_int_handler)
    print(f"SF {arguments.scale:g}, {arguments.threads} threads on {len(os.sched_getaffinity(0))} processors")
    with ExitStack() as stack:
        plan = workloads.Plan(arguments.scale, arguments.queries, arguments.runs, arguments.seconds, arguments.threads,
                              peers, stack)
        for workload, _ in chosen:
            workload(plan)


if __name__ == "__main__":
    main()
