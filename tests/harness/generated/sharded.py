"""Runs the queries of one seed over sharded tables and over the whole ones, and shrinks one that differs."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path

from harness import mariadb, postgres
from harness.generated.dice import Dice
from harness.generated.layouts import CLUSTERS, SpreadTable, spread_tables, unquoted
from harness.generated.queries import Queries
from harness.generated.shrink import Case, shrink
from harness.generated.tables import Table
from harness.generated.tree import Node
from harness.generated.trial import MOST_ROWS, Report, fault, has_rows
from harness.process import Run, weft
from harness.script import run_each
from harness.shards import write_catalog

# A seed runs in the first, and in one of the others.
MODES: list[list[str]] = [[], ["--disable-rule=PLAN-COST", "--batch-rows=2", "--threads=3"],
                          ["--disable-rule=SHARD-002", "--threads=3"], ["--no-pushdown"], ["--threads=1"]]
QUERIES = 100


@cache
def own_database(server: postgres.Database | mariadb.Database, home: str) -> postgres.Database | mariadb.Database:
    """One for each process, since making one takes longer than many queries."""
    return server.create(f"{home}_{os.getpid()}")


def csv_text(table: Table) -> str:
    def cell(literal: str) -> str:
        return "" if literal == "NULL" else f'"{unquoted(literal)}"' if literal == "''" else unquoted(literal)

    lines = [[column.name for column in table.columns], *(list(map(cell, row)) for row in table.rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def for_mariadb(table: Table) -> Table:
    """A text in its key needs a length, and must tell letter cases apart."""
    return replace(table, columns=tuple(
        replace(column, declaration=column.declaration.replace("text", "varchar(30) COLLATE utf8mb4_bin"))
        if column.name in table.key else column for column in table.columns))


@dataclass
class Cluster:
    """The shards in their homes, and Weft over them."""

    pg: postgres.Database
    my: mariadb.Database
    folder: Path
    tables: Sequence[SpreadTable] = ()
    held: dict[str, tuple[list[Table], str]] = field(default_factory=dict)  # by home, with its address

    @property
    def catalog(self) -> Path:
        return self.folder / "catalog.toml"

    def load(self, tables: Sequence[Table]) -> None:
        self.tables = [table for table in tables if isinstance(table, SpreadTable)]
        homes: dict[str, list[Table]] = {}
        for home, shard in (pair for table in self.tables for pair in table.shards()):
            homes.setdefault(home, []).append(shard)
        for home, shards in homes.items():
            if home not in self.held or self.held[home][0] != shards:
                self.held[home] = shards, self.refill(home, shards)
        write_catalog(self.catalog, {home: self.held[home][1] for home in homes},
                      {table.name: table.section() for table in self.tables if table.homes})

    def refill(self, home: str, shards: Sequence[Table]) -> str:
        script = "".join(str(for_mariadb(shard) if home.startswith("my") else shard) for shard in shards)
        path = self.folder / home
        if home.startswith("csv"):
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            for shard in shards:
                (path / f"{shard.name}.csv").write_text(csv_text(shard))
            return str(path)
        if home.startswith("lite"):
            path.unlink(missing_ok=True)
            with closing(sqlite3.connect(path)) as file:
                file.executescript(f"PRAGMA synchronous = OFF; {script}")
            return f"sqlite:{path}"
        database = own_database(self.pg if home.startswith("pg") else self.my, home)
        name = database.name
        database.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {script}" if home.startswith("pg") else
                         f"DROP DATABASE {name}; CREATE DATABASE {name}; USE {name}; {script}")
        return database.url

    def whole(self, queries: Sequence[str]) -> Iterator[Run]:
        return run_each("".join(map(str, self.tables)), queries)

    def sharded(self, queries: Sequence[str], mode: list[str]) -> Iterator[Run]:
        setup = "".join(str(table) for table in self.tables if not table.homes)
        return run_each(setup, queries, [f"--catalog={self.catalog}", *mode])

    def explain(self, case: Case, mode: list[str], oracle: Run, run: Run) -> str:
        """A script that shows the failure, as small as it can be made."""
        kind = fault(str(case.query), oracle.out, run)
        outcomes = {case: (oracle, run)}

        def fails(candidate: Case) -> bool:
            self.load(candidate.tables)
            query = str(candidate.query)
            if (expected := next(self.whole([query]))).status != 0:
                return False
            outcomes[candidate] = expected, next(self.sharded([query], mode))
            return fault(query, expected.out, outcomes[candidate][1]) == kind

        case = shrink(case, fails)
        self.load(case.tables)
        oracle, run = outcomes[case]
        plan = next(self.sharded([str(case.query)], [*mode, "--explain"])).out
        return (f"-- {' '.join(['weft', *mode])} gives {kind}\n{self.catalog.read_text()}{case}\n{plan}\n"
                f"Sharded:\n{run.out}{run.err}\nWhole:\n{oracle.out}")


def draw(generator: Queries, cluster: Cluster) -> Iterator[tuple[Node, Run]]:
    """Queries and their answers. Most that give no rows are passed over."""
    while True:
        batch = [generator.statement(cluster.tables) for _ in range(QUERIES)]
        for tree, oracle in zip(batch, cluster.whole(list(map(str, batch))), strict=True):
            is_wanted = generator.dice.chance(0.3) or has_rows(oracle.out)
            if oracle.status == 0 and is_wanted and oracle.out.count("\n") <= MOST_ROWS:
                yield tree, oracle


def try_sharded_seed(pg: postgres.Database, my: mariadb.Database, seed: int) -> Report:
    dice, report = Dice(seed), Report()
    tables = spread_tables(dice, CLUSTERS[seed % len(CLUSTERS)].split())
    modes = [MODES[0], MODES[1 + seed % (len(MODES) - 1)]]
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(pg, my, Path(folder))
        cluster.load(tables)
        if (check := weft("", "check-layout", f"--catalog={cluster.catalog}")).status != 0:
            report.failure = f"The check of a right layout fails:\n{cluster.catalog.read_text()}{check.out}{check.err}"
            return report
        drawn = list(islice(draw(Queries(dice), cluster), QUERIES))
        if failure := report.compare(drawn, modes, cluster.sharded,
                                     lambda query, oracle, run: fault(query, oracle.out, run)):
            tree, mode, oracle, run = failure
            report.failure = cluster.explain(Case(tables, tree), mode, oracle, run)
    return report
