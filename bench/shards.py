"""Sharded tables: what TPC-H moves, and what many shards cost when each is far away."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from compare import Case, Contender, Rows, Sample, compare, print_row, program
from harness import postgres
from harness.paths import WEFT
from harness.plans import outcome_of
from harness.process import weft
from harness.proxy import proxy
from harness.shards import write_catalog

FEW, MANY = 4, 64
ROUND_TRIP = 0.020
AGGREGATE = "SELECT kind, count(*), sum(amount) FROM payments GROUP BY kind ORDER BY kind"
KINDS = 8


def print_traffic(cases: Sequence[Case], options: Sequence[str]) -> None:
    print("\nWhat the shards send\n")
    print_row(["query", "shards asked", "requests", "rows"])
    print_row(["--:"] * 4)
    for case in cases:
        outcome = outcome_of(case.query, *options)
        made = [request for request in outcome.requests if request["requests"] > 0]
        print_row([case.name, str(len({request["source"] for request in made})), str(len(made)), f"{outcome.moved:,}"])


def payments(server: postgres.Database, port: int, shards: int, rows: int, folder: Path) -> str:
    """A database for each shard, reached through the port. Gives the option that loads their catalog."""
    sources = {}
    for shard in range(shards):
        database = server.create(f"shard_{shard}_of_{shards}_with_{rows}", "STRATEGY file_copy")
        database.execute(f"""CREATE TABLE payments AS SELECT i AS id, i / {shards} % {KINDS} AS kind,
                             1.25::numeric(8, 2) AS amount FROM generate_series({shard}, {rows - 1}, {shards}) i""")
        database.execute("VACUUM ANALYZE payments")
        sources[f"s{shard}"] = replace(database, port=port).url
    table = {"shards": [f"{source}.payments" for source in sources], "distribution": "hash", "keys": ["id"],
             "function": "modulo"}
    return write_catalog(folder / f"{shards}.toml", sources, {"payments": table})


def connected(name: str, catalog: str) -> Contender:
    """The time of a second statement, which finds the connections open."""
    def run(query: str) -> Sample:
        result = weft(f"{query}; {query}", catalog, "--timing")
        return Sample(result.rows()[:KINDS], float(result.err.split()[-2]))

    return Contender(name, run)


def print_latency(sizes: Sequence[int], runs: int) -> None:
    with (postgres.server(max_connections=str(4 * MANY), autovacuum="off") as server,
          proxy(server.port, ROUND_TRIP) as link, tempfile.TemporaryDirectory() as folder):
        for rows in sizes:
            def check(answer: Rows, each: int = rows // KINDS) -> None:
                if answer != [[str(kind), str(each), f"{1.25 * each:.2f}"] for kind in range(KINDS)]:
                    raise AssertionError(f"it gave {answer}")

            catalogs = {f"{shards} shards": payments(server, link.port, shards, rows, Path(folder))
                        for shards in [MANY, FEW]}
            title = f"An aggregate of {rows:,} rows, with {ROUND_TRIP * 1000:g} ms for each round trip"
            cases = [Case("aggregate", AGGREGATE, check)]
            processes = [program(name, [WEFT, catalog]) for name, catalog in catalogs.items()]
            compare(f"{title}, in a new process", processes, cases, runs)
            compare(f"{title}, once connected", [connected(*each) for each in catalogs.items()], cases, runs)
