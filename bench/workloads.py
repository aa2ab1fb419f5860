"""What is measured, and against whom."""

import shlex
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import attaching
import clients
import cluster
import events
import extended
import limits
import operational
import planning
import shards
from compare import Case, Contender, Sample, compare, program
from harness import postgres
from harness.paths import DUCKDB, WEFT
from harness.process import attach, measured
from harness.tpc import Benchmark
from harness.tpcds import Tpcds
from harness.tpch import TEN_PLACES, Tpch
from servers import POSTGRES, Servers


@dataclass
class Plan:
    scale: float
    queries: list[int]  # all, if empty
    runs: int
    seconds: int
    threads: int
    peers: set[str]
    stack: ExitStack  # stops the servers

    @cached_property
    def tpch(self) -> Tpch:
        return Tpch(self.scale)

    @cached_property
    def servers(self) -> Servers:
        return Servers(self.tpch, self.stack)

    @property
    def federated_options(self) -> list[str]:
        return [*self.servers.layout.sources, f"--threads={self.threads}"]

    def cases(self, benchmark: Benchmark) -> list[Case]:
        return [Case(f"q{number:02}", query, partial(benchmark.check, number))
                for number, query in benchmark.queries.items() if number in self.queries or not self.queries]


def startup(plan: Plan) -> None:
    def check(rows: list[list[str]]) -> None:
        if rows != [["1"]]:
            raise AssertionError(f"SELECT 1 gave {rows}")

    contenders = [program("Weft", [WEFT, "-c", "SELECT 1"])]
    contenders += [program("DuckDB", [DUCKDB, "-csv", "-c", "SELECT 1"])] * ("duckdb" in plan.peers)
    compare("Start-up", contenders, [Case("SELECT 1", "", check)], runs=max(plan.runs, 50))


def duckdb_on(plan: Plan, benchmark: Benchmark, reader: Callable[[str], str]) -> list[Contender]:
    """It gets a view for each table that a query names."""
    def views(query: str) -> str:
        statements = ["SET autoinstall_known_extensions = false", "SET autoload_known_extensions = false",
                      "SET default_null_order = 'nulls_last_on_asc_first_on_desc'", f"SET threads = {plan.threads}"]
        statements += [f"CREATE VIEW {table} AS FROM {reader(table)}" for table in benchmark.tables_in(query)]
        return "".join(f"{statement};\n" for statement in statements)

    return [program("DuckDB", [DUCKDB, "-csv", "-bail", "-nullvalue", ""], views)] * ("duckdb" in plan.peers)


def duckdb_on_csv(plan: Plan, benchmark: Benchmark) -> list[Contender]:
    """DuckDB is told every column's type, while Weft has to infer them."""
    return duckdb_on(plan, benchmark, lambda table: f"read_csv({benchmark.file_literal(table)}, header = true, "
                                                    f"auto_detect = false, columns = {benchmark.columns[table]})")


def weft_on_parquet(plan: Plan, benchmark: Benchmark, *options: str) -> Contender:
    return program(" ".join(["Weft", *options]),
                   [WEFT, *attach(files=benchmark.parquet), f"--threads={plan.threads}", *options])


def race_on_parquet(plan: Plan, title: str, benchmark: Benchmark) -> None:
    peers = duckdb_on(plan, benchmark, lambda table: benchmark.file_literal(table, "parquet"))
    compare(f"{title} from Parquet files", [weft_on_parquet(plan, benchmark), *peers], plan.cases(benchmark), plan.runs)


def tpch_from_parquet(plan: Plan) -> None:
    race_on_parquet(plan, "TPC-H", plan.tpch)


def tpcds_from_parquet(plan: Plan) -> None:
    race_on_parquet(plan, "TPC-DS", Tpcds(plan.scale))


def tpch_tenfold(plan: Plan) -> None:
    """Ten times the data, in all of memory and then in a gigabyte for each ten units of scale."""
    def total(benchmark: Tpch, scale: float, *options: str) -> float:
        contender = weft_on_parquet(plan, benchmark, *options)
        return sum(compare(f"TPC-H SF {scale:g} from Parquet files", [contender], plan.cases(benchmark), plan.runs)[0])

    tenfold = Tpch(10 * plan.scale)
    small, large = total(plan.tpch, plan.scale), total(tenfold, 10 * plan.scale)
    limited = total(tenfold, 10 * plan.scale, f"--memory-limit={plan.scale:g}GB")
    print(f"Ten times the data takes {large / small:.3g} times as long, and the limit {limited / large:.3g} times that")


def tpch_from_csv(plan: Plan) -> None:
    files = attach(files=plan.tpch.csv)
    contenders = [program("Weft", [WEFT, *files, f"--threads={plan.threads}"]), *duckdb_on_csv(plan, plan.tpch),
                  program("Weft, 1 thread", [WEFT, *files, "--threads=1"])]
    compare("TPC-H from CSV files", contenders, plan.cases(plan.tpch), plan.runs)


def tpch_in_algebra(plan: Plan) -> None:
    tpch = plan.tpch
    cases = [Case(f"q{number:02}", str(number), partial(tpch.check, number, tolerance=TEN_PLACES))
             for number in tpch.algebra]

    def contender(name: str, queries: dict[int, str], *options: str) -> Contender:
        run = program(name, [WEFT, *options, f"--threads={plan.threads}"]).run
        return Contender(name, lambda number: run(queries[int(number)]))

    def race(place: str, sources: list[str]) -> None:
        contenders = [contender("Algebra", tpch.algebra, *sources, "--lang=algebra"),
                      contender("SQL", tpch.queries, *sources)]
        compare(f"TPC-H in the algebra, from {place}", contenders, cases, plan.runs)

    race("CSV files", attach(files=tpch.csv))
    race("three servers", plan.servers.layout.sources)


def tpcds_from_csv(plan: Plan) -> None:
    tpcds = Tpcds(plan.scale)
    contenders = [program("Weft", [WEFT, *tpcds.sources, f"--threads={plan.threads}"], tpcds.views),
                  *duckdb_on_csv(plan, tpcds)]
    compare("TPC-DS from CSV files", contenders, plan.cases(tpcds), plan.runs)


def nested_json(plan: Plan) -> None:
    file = events.Events(plan.scale)
    peers = [events.duckdb(plan.threads)] * ("duckdb" in plan.peers)
    for ours in [events.sql(plan.threads), events.algebra(file, plan.threads)]:
        compare(f"Two nested fields of {plan.scale:g} GB of NDJSON", [ours, *peers], [file.case], plan.runs)


def extended_algebra(plan: Plan) -> None:
    extended.measure(plan.scale, plan.threads, plan.runs)


def planning_time(plan: Plan) -> None:
    runs = max(plan.runs, 9)
    queries = {case.name: case.query for case in plan.cases(plan.tpch)}
    planning.print_times("Planning TPC-H over CSV files", queries, runs, options=attach(files=plan.tpch.csv))
    joins = {shape: planning.join(edges) for shape, edges in planning.SHAPES.items()}
    planning.print_times(f"Planning a join of {planning.TABLES} tables in memory", joins, runs, planning.tables())


def past_limits(plan: Plan) -> None:
    limits.print_refusals()


def attach_time(plan: Plan) -> None:
    attaching.print_times(max(plan.runs, 15))


def tpch_federated(plan: Plan) -> None:
    contenders = [program("Weft", [WEFT, *plan.federated_options]), *plan.servers.peers(plan.peers - {"fdw"})]
    compare("TPC-H on three servers", contenders, plan.cases(plan.tpch), plan.runs)


def tpch_sharded(plan: Plan) -> None:
    with plan.tpch.sharded(4, **POSTGRES) as catalog:
        options, cases = [*catalog, f"--threads={plan.threads}"], plan.cases(plan.tpch)
        contenders = [program("Weft", [WEFT, *options]), *plan.servers.peers(plan.peers & {"postgres"})]
        compare("TPC-H on four shards", contenders, cases, plan.runs)
        look_up = Case("one order", "SELECT * FROM orders, lineitem WHERE l_orderkey = o_orderkey AND o_orderkey = 7",
                       lambda _: None)
        shards.print_traffic([*cases, look_up], options)


def shard_latency(plan: Plan) -> None:
    shards.print_latency([int(plan.scale * rows) // 512 * 512 for rows in [64_000, 6_400_000]], max(plan.runs, 7))


def tpch_on_cluster(plan: Plan) -> None:
    if "trino" in plan.peers:
        cluster.race(plan.servers.layout, plan.federated_options, plan.cases(plan.tpch), plan.runs)


def operational_queries(plan: Plan) -> None:
    if not operational.FOLDER.is_dir():
        print("\nOperational queries are skipped: ../shared/bench/operational is absent")
        return
    runs = max(plan.runs, 5)
    cases = operational.cases(operational.unqualified(plan.servers.one_postgres))
    peers = [operational.unqualified(peer) for peer in plan.servers.peers(plan.peers)]
    ours = operational.weft_script(cases, plan.federated_options, runs)
    compare("Operational queries on three servers", [ours, *peers], cases, runs)
    operational.print_traffic(cases, plan.servers.layout, [f"--threads={plan.threads}"], runs)


def transfer(plan: Plan) -> None:
    def discarding(name: str, template: str, *command: str | Path) -> Contender:
        def run(table: str) -> Sample:
            result, megabytes = measured(*command, stdin=template.format(table), keep_output=False)
            return Sample(result.rows(), result.seconds, megabytes)

        return Contender(name, run)

    contenders = [discarding("Weft", "SELECT * FROM sales.{}", WEFT, "--format=csv", *plan.federated_options),
                  discarding("psql's COPY", "COPY {} TO STDOUT (FORMAT csv)", postgres.program("psql"), "--no-psqlrc",
                             "--set=ON_ERROR_STOP=1", plan.servers.layout.sales.url)]
    compare("A whole table as CSV to /dev/null", contenders, [Case("lineitem", "lineitem", lambda _: None)], plan.runs)


def many_clients(plan: Plan) -> None:
    if not operational.FOLDER.is_dir():
        print("\nMany clients are skipped: ../shared/bench/operational is absent")
        return
    cases = operational.cases(operational.unqualified(plan.servers.one_postgres))
    clients.under_load(cases, plan.federated_options, plan.servers.foreign if "fdw" in plan.peers else None,
                       plan.seconds)


def sending_to_psql(plan: Plan) -> None:
    clients.sending(plan.tpch.parquet / "lineitem.parquet",
                    plan.servers.layout.sales if "postgres" in plan.peers else None, plan.threads, plan.runs)


def serve(plan: Plan) -> None:
    print(f"\n{shlex.join(plan.servers.layout.sources)}\n\nThe servers run until this is interrupted.", flush=True)
    with suppress(KeyboardInterrupt):
        signal.pause()
