"""What is measured, and against whom."""

from dataclasses import dataclass
from functools import cached_property, partial

import planning
from compare import Case, Contender, compare
from harness import postgres
from harness.paths import DUCKDB, WEFT
from harness.process import attach, measured
from harness.tpc import Benchmark
from harness.tpcds import Tpcds
from harness.tpch import KEYS, Tpch

SERVER_SETTINGS = {"shared_buffers": "2GB", "effective_cache_size": "8GB", "work_mem": "128MB",
                   "random_page_cost": "1.1", "max_parallel_workers_per_gather": "1", "maintenance_work_mem": "512MB",
                   "max_wal_size": "4GB"}


@dataclass
class Plan:
    scale: float
    queries: list[int]  # all, if empty
    runs: int
    threads: int

    @cached_property
    def tpch(self) -> Tpch:
        return Tpch(self.scale)

    def cases(self, benchmark: Benchmark) -> list[Case]:
        return [Case(f"q{number:02}", query, partial(benchmark.check, number))
                for number, query in benchmark.queries.items() if number in self.queries or not self.queries]


def startup(plan: Plan) -> None:
    def check(rows: list[list[str]]) -> None:
        if rows != [["1"]]:
            raise AssertionError(f"SELECT 1 gave {rows}")

    contenders = [Contender("Weft", [WEFT, "-c", "SELECT 1"]), Contender("DuckDB", [DUCKDB, "-csv", "-c", "SELECT 1"])]
    compare("Start-up", contenders, [Case("SELECT 1", "", check)], runs=max(plan.runs, 50))


def duckdb_on_csv(plan: Plan, benchmark: Benchmark) -> Contender:
    """DuckDB is told every column's type, while Weft has to infer them."""
    def views(query: str) -> str:
        statements = ["SET autoinstall_known_extensions = false", "SET autoload_known_extensions = false",
                      "SET default_null_order = 'nulls_last_on_asc_first_on_desc'", f"SET threads = {plan.threads}"]
        for table in benchmark.tables_in(query):
            statements.append(f"CREATE VIEW {table} AS FROM read_csv({benchmark.file_literal(table)}, header = true, "
                              f"auto_detect = false, columns = {benchmark.columns[table]})")
        return "".join(f"{statement};\n" for statement in statements)

    return Contender("DuckDB", [DUCKDB, "-csv", "-bail", "-nullvalue", ""], views)


def tpch_from_csv(plan: Plan) -> None:
    files = attach(files=plan.tpch.csv)
    contenders = [Contender("Weft", [WEFT, *files, f"--threads={plan.threads}"]), duckdb_on_csv(plan, plan.tpch),
                  Contender("Weft, 1 thread", [WEFT, *files, "--threads=1"])]
    compare("TPC-H from CSV files", contenders, plan.cases(plan.tpch), plan.runs)


def tpcds_from_csv(plan: Plan) -> None:
    tpcds = Tpcds(plan.scale)
    contenders = [Contender("Weft", [WEFT, *tpcds.sources, f"--threads={plan.threads}"], tpcds.views),
                  duckdb_on_csv(plan, tpcds)]
    compare("TPC-DS from CSV files", contenders, plan.cases(tpcds), plan.runs)


def planning_time(plan: Plan) -> None:
    runs = max(plan.runs, 9)
    queries = {case.name: case.query for case in plan.cases(plan.tpch)}
    planning.print_times("Planning TPC-H over CSV files", queries, runs, options=attach(files=plan.tpch.csv))
    joins = {shape: planning.join(edges) for shape, edges in planning.SHAPES.items()}
    planning.print_times(f"Planning a join of {planning.TABLES} tables in memory", joins, runs, planning.tables())


def tpch_federated(plan: Plan) -> None:
    with plan.tpch.federated(**SERVER_SETTINGS) as sources, postgres.server(**SERVER_SETTINGS) as single:
        plan.tpch.load_postgres(single, KEYS)
        psql = [postgres.program("psql"), "--no-psqlrc", "--csv", "--set=ON_ERROR_STOP=1"]
        weft = [str(WEFT), *sources, f"--threads={plan.threads}"]
        contenders = [Contender("Weft", weft), Contender("one PostgreSQL", [*psql, single.url])]
        compare("TPC-H from two PostgreSQL servers and CSV files", contenders, plan.cases(plan.tpch), plan.runs)

        print("\nSELECT * FROM lineitem, as CSV to /dev/null\n")
        ours, our_peak = measured(*weft, stdin="SELECT * FROM lineitem", keep_output=False)
        theirs, their_peak = measured(*psql, single.url, stdin="COPY lineitem TO STDOUT (FORMAT csv)",
                                      keep_output=False)
        ours.checked()
        theirs.checked()
        print(f"Weft {ours.seconds:.2f} s ({our_peak:.0f} MB), "
              f"psql's COPY {theirs.seconds:.2f} s ({their_peak:.0f} MB): {ours.seconds / theirs.seconds:.2f}")
