"""TPC-H: its data in files and databases, its queries, and the check of an answer."""

import csv
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harness import postgres
from harness.process import attach
from harness.tpc import Benchmark, same_row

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


class Tpch(Benchmark):
    def __init__(self, scale: float) -> None:
        super().__init__("tpch", scale)

    def check(self, number: int, rows: list[list[str]]) -> None:
        expected = [line.split("|") for line in self._answers[number].split("\n")[1:-1]]
        if len(rows) != len(expected):
            raise AssertionError(f"query {number} gave {len(rows)} rows, not {len(expected)}")
        for got, want in zip(rows, expected):
            if not same_row(got, want, tolerance=1e-13):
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
