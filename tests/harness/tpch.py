"""TPC-H: its data in files and databases, its queries, and the check of an answer."""

import csv
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import mariadb, postgres
from harness.process import attach
from harness.shards import write_catalog
from harness.tpc import Benchmark, same_row

ALGEBRA = Path(__file__).parent.parent / "algebra/tpch"
TEN_PLACES = 1e-8  # the algebra's means, as a share of the smallest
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
HOMES = {"sales": ["lineitem", "orders"], "supply": ["partsupp", "part", "supplier"],
         "crm": ["customer", "nation", "region"]}
SHARD_KEYS = {"orders": "o_orderkey", "lineitem": "l_orderkey"}  # each is its table's first column
# MariaDB needs the length of each varchar.
LENGTHS = {"c_name": 25, "c_address": 40, "c_phone": 15, "c_mktsegment": 10, "c_comment": 117, "n_name": 25,
           "n_comment": 152, "r_name": 25, "r_comment": 152}


@dataclass
class ThreeServers:
    sales: postgres.Database
    supply: postgres.Database
    crm: mariadb.Database

    @property
    def sources(self) -> list[str]:
        return attach(sales=self.sales.url, supply=self.supply.url, crm=self.crm.url)


class Tpch(Benchmark):
    def __init__(self, scale: float) -> None:
        super().__init__("tpch", scale)

    @property
    def algebra(self) -> dict[int, str]:
        """Some of the queries in the algebra."""
        return {int(path.stem[1:]): path.read_text() for path in sorted(ALGEBRA.glob("q*.relix"))}

    def check(self, number: int, rows: list[list[str]], tolerance: float = 1e-13) -> None:
        expected = [line.split("|") for line in self._answers[number].split("\n")[1:-1]]
        if len(rows) != len(expected):
            raise AssertionError(f"query {number} gave {len(rows)} rows, not {len(expected)}")
        for got, want in zip(rows, expected):
            if not same_row(got, want, tolerance):
                raise AssertionError(f"query {number} gave {got}, not {want}")

    def _definition(self, table: str) -> str:
        columns = ", ".join(f"{name} {kind} NOT NULL" for name, kind in self.columns[table].items())
        return f"CREATE TABLE {table} ({columns})"

    def load_postgres(self, database: postgres.Database, tables: Sequence[str], folder: Path | None = None) -> None:
        """The folder has files to load in place of the whole tables."""
        def load(table: str) -> None:
            primary, *foreign = KEYS[table]
            database.load_csv(table, (folder or self.csv) / f"{table}.csv", self._definition(table))
            database.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({primary})")
            for key in foreign:
                database.execute(f"CREATE INDEX ON {table} ({key})")
            database.execute(f"VACUUM ANALYZE {table}")

        with ThreadPoolExecutor() as pool:
            list(pool.map(load, tables))

    def load_mariadb(self, database: mariadb.Database, tables: Sequence[str]) -> None:
        for table in tables:
            primary, *foreign = KEYS[table]
            parts = [f"{name} {kind}{f'({LENGTHS[name]})' if name in LENGTHS else ''} NOT NULL"
                     for name, kind in self.columns[table].items()]
            parts += [f"PRIMARY KEY ({primary})", *(f"INDEX ({key})" for key in foreign)]
            database.execute(f"CREATE TABLE {table} ({', '.join(parts)})")
            database.load_csv(table, self.csv / f"{table}.csv")
            database.execute(f"ANALYZE TABLE {table} PERSISTENT FOR ALL")

    def load_sqlite(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as database, database:
            for table, columns in self.columns.items():
                database.execute(self._definition(table))
                with (self.csv / f"{table}.csv").open(newline="") as file:
                    rows = csv.reader(file)
                    next(rows)
                    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)

    @contextmanager
    def federated(self) -> Iterator[list[str]]:
        """Spreads the tables over two PostgreSQL servers and CSV files. Gives the options that attach them."""
        with postgres.server() as sales, postgres.server() as supply:
            self.load_postgres(sales, HOMES["sales"])
            self.load_postgres(supply, HOMES["supply"])
            files = {table: self.csv / f"{table}.csv" for table in HOMES["crm"]}
            yield attach(sales=sales.url, supply=supply.url, **files)

    @contextmanager
    def three_servers(self, **settings: Mapping[str, str]) -> Iterator[ThreeServers]:
        """Spreads the tables over two PostgreSQL servers and MariaDB. The settings are by source."""
        with (postgres.server(**settings.get("sales", {})) as first,
              postgres.server(**settings.get("supply", {})) as second,
              mariadb.server(collation_server="utf8mb4_bin", **settings.get("crm", {})) as third):
            layout = ThreeServers(first.create("sales", "LOCALE 'C'"), second.create("supply", "LOCALE 'C'"),
                                  third.create("crm"))
            with ThreadPoolExecutor() as pool:
                for loading in [pool.submit(self.load_postgres, layout.sales, HOMES["sales"]),
                                pool.submit(self.load_postgres, layout.supply, HOMES["supply"]),
                                pool.submit(self.load_mariadb, layout.crm, HOMES["crm"])]:
                    loading.result()
            yield layout

    def write_shard(self, folder: Path, shard: int, count: int) -> None:
        for table in SHARD_KEYS:
            with (self.csv / f"{table}.csv").open("rb") as whole, (folder / f"{table}.csv").open("wb") as part:
                part.write(next(whole))
                part.writelines(line for line in whole if int(line[:line.index(b",")]) % count == shard)

    @contextmanager
    def sharded(self, count: int, **settings: str) -> Iterator[list[str]]:
        """Hashes orders and their lines over so many PostgreSQL servers, and copies the other tables to each."""
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            sources = {}
            for shard in range(count):
                database = stack.enter_context(postgres.server(**settings)).create("tpch", "LOCALE 'C'")
                self.write_shard(folder, shard, count)
                self.load_postgres(database, list(SHARD_KEYS), folder)
                self.load_postgres(database, [table for table in KEYS if table not in SHARD_KEYS])
                sources[f"s{shard}"] = database.url
            tables: dict[str, dict[str, object]] = {
                table: {"shards": [f"{source}.{table}" for source in sources], "distribution": "broadcast"}
                for table in KEYS}
            for table, key in SHARD_KEYS.items():
                tables[table] |= {"distribution": "hash", "keys": [key], "colocate": "order", "function": "modulo"}
            yield [write_catalog(folder / "catalog.toml", sources, tables)]
