"""TPC-H: its data in files and databases, its queries, and the check of an answer."""

import csv
import json
import math
import shutil
import sqlite3
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harness import postgres
from harness.paths import CACHE, GENERATOR_PYTHON
from harness.process import attach

# The primary key of each table, and then its foreign keys.
KEYS = {
    "region": ["r_regionkey"],
    "nation": ["n_nationkey", "n_regionkey"],
    "customer": ["c_custkey", "c_nationkey"],
    "supplier": ["s_suppkey", "s_nationkey"],
    "part": ["p_partkey"],
    "partsupp": ["ps_partkey, ps_suppkey", "ps_suppkey"],
    "orders": ["o_orderkey", "o_custkey"],
    "lineitem": ["l_orderkey, l_linenumber", "l_partkey, l_suppkey", "l_suppkey"],
}


def same_value(got: str, expected: str) -> bool:
    """The reference gives averages and ratios as floats. All else is exact."""
    try:
        return math.isclose(float(got), float(expected), rel_tol=1e-13)
    except ValueError:
        return got.strip() == expected.strip()


class Tpch:
    def __init__(self, scale: float) -> None:
        """Generates the data, unless an earlier run has left it in the cache."""
        folder = CACHE / f"tpch-sf{scale:g}"
        if not (folder / "workload.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "csv").mkdir(parents=True)
            subprocess.run([GENERATOR_PYTHON, "-I", Path(__file__).with_name("tpch_generator.py"), str(scale), folder],
                           check=True)
        workload = json.loads((folder / "workload.json").read_text())
        self.csv = folder / "csv"
        self.columns: dict[str, dict[str, str]] = workload["columns"]
        self.queries: dict[int, str] = dict(enumerate(workload["queries"], 1))
        self._answers: dict[int, str] = dict(enumerate(workload["answers"], 1))

    def check(self, number: int, rows: list[list[str]]) -> None:
        expected = [line.split("|") for line in self._answers[number].split("\n")[1:-1]]
        if len(rows) != len(expected):
            raise AssertionError(f"query {number} gave {len(rows)} rows, not {len(expected)}")
        for got, want in zip(rows, expected):
            if len(got) != len(want) or not all(map(same_value, got, want)):
                raise AssertionError(f"query {number} gave {got}, not {want}")

    def _definition(self, table: str) -> str:
        columns = ", ".join(f"{name} {kind} NOT NULL" for name, kind in self.columns[table].items())
        return f"CREATE TABLE {table} ({columns})"

    def load_postgres(self, database: postgres.Database, tables: Iterable[str]) -> None:
        for table in tables:
            primary, *foreign = KEYS[table]
            database.execute(self._definition(table))
            database.load_csv(table, self.csv / f"{table}.csv")
            database.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({primary})")
            for key in foreign:
                database.execute(f"CREATE INDEX ON {table} ({key})")
        database.execute("VACUUM ANALYZE")

    def load_sqlite(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as database, database:
            for table, columns in self.columns.items():
                database.execute(self._definition(table))
                with (self.csv / f"{table}.csv").open(newline="") as file:
                    rows = csv.reader(file)
                    next(rows)
                    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)

    @contextmanager
    def federated(self, **settings: str) -> Iterator[list[str]]:
        """Spreads the tables over two PostgreSQL servers and CSV files. Gives the options that attach them."""
        with postgres.server(**settings) as sales, postgres.server(**settings) as supply:
            self.load_postgres(sales, ["orders", "lineitem"])
            self.load_postgres(supply, ["part", "partsupp", "supplier"])
            files = {table: self.csv / f"{table}.csv" for table in ["customer", "nation", "region"]}
            yield attach(sales=sales.url, supply=supply.url, **files)
