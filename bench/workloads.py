"""What is measured, and against whom."""

import re
from dataclasses import dataclass
from functools import partial

from compare import Case, Contender, compare
from harness import postgres
from harness.paths import DUCKDB, WEFT
from harness.process import attach, measured
from harness.tpch import KEYS, Tpch

SERVER_SETTINGS = {"shared_buffers": "2GB", "effective_cache_size": "8GB", "work_mem": "128MB",
                   "random_page_cost": "1.1", "max_parallel_workers_per_gather": "1", "maintenance_work_mem": "512MB",
                   "max_wal_size": "4GB"}


@dataclass
class Plan:
    tpch: Tpch
    queries: list[int]
    runs: int
    threads: int

    def cases(self) -> list[Case]:
        return [Case(f"q{number:02}", self.tpch.queries[number], partial(self.tpch.check, number))
                for number in self.queries]


def startup(plan: Plan) -> None:
    def check(rows: list[list[str]]) -> None:
        if rows != [["1"]]:
            raise AssertionError(f"SELECT 1 gave {rows}")

    contenders = [Contender("Weft", [WEFT, "-c", "SELECT 1"]), Contender("DuckDB", [DUCKDB, "-csv", "-c", "SELECT 1"])]
    compare("Start-up", contenders, [Case("SELECT 1", "", check)], runs=max(plan.runs, 50))


def duckdb_on_csv(plan: Plan) -> Contender:
    """DuckDB is told every column's type, while Weft has to infer them."""
    def views(query: str) -> str:
        statements = ["SET autoinstall_known_extensions = false", "SET autoload_known_extensions = false",
                      f"SET threads = {plan.threads}"]
        for table, columns in plan.tpch.columns.items():
            if re.search(rf"\b{table}\b", query):
                path = str(plan.tpch.csv / f"{table}.csv").replace("'", "''")
                statements.append(f"CREATE VIEW {table} AS FROM read_csv('{path}', header = true, auto_detect = false, "
                                  f"columns = {columns})")
        return "".join(f"{statement};\n" for statement in statements)

    return Contender("DuckDB", [DUCKDB, "-csv", "-bail", "-nullvalue", ""], views)


def tpch_from_csv(plan: Plan) -> None:
    files = attach(files=plan.tpch.csv)
    contenders = [Contender("Weft", [WEFT, *files, f"--threads={plan.threads}"]), duckdb_on_csv(plan),
                  Contender("Weft, 1 thread", [WEFT, *files, "--threads=1"])]
    compare("TPC-H from CSV files", contenders, plan.cases(), plan.runs)


def tpch_federated(plan: Plan) -> None:
    with plan.tpch.federated(**SERVER_SETTINGS) as sources, postgres.server(**SERVER_SETTINGS) as single:
        plan.tpch.load_postgres(single, KEYS)
        psql = [postgres.program("psql"), "--no-psqlrc", "--csv", "--set=ON_ERROR_STOP=1"]
        weft = [str(WEFT), *sources, f"--threads={plan.threads}"]
        contenders = [Contender("Weft", weft), Contender("one PostgreSQL", [*psql, single.url])]
        compare("TPC-H from two PostgreSQL servers and CSV files", contenders, plan.cases(), plan.runs)

        print("\nSELECT * FROM lineitem, as CSV to /dev/null\n")
        ours, our_peak = measured(*weft, stdin="SELECT * FROM lineitem", keep_output=False)
        theirs, their_peak = measured(*psql, single.url, stdin="COPY lineitem TO STDOUT (FORMAT csv)",
                                      keep_output=False)
        ours.checked()
        theirs.checked()
        print(f"Weft {ours.seconds:.2f} s ({our_peak:.0f} MB), "
              f"psql's COPY {theirs.seconds:.2f} s ({their_peak:.0f} MB): {ours.seconds / theirs.seconds:.2f}")
