"""Runs the queries of one seed in PostgreSQL and in each of Weft's modes, and shrinks one that differs."""

import os
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import psycopg

from harness import differential
from harness.generated.dice import Dice
from harness.generated.queries import Queries
from harness.generated.shrink import Case, shrink
from harness.generated.tables import Table, random_tables
from harness.generated.tree import Node
from harness.postgres import Database
from harness.process import Run, attach
from harness.script import run_each

MODES: list[list[str]] = [[], ["--no-optimize"], ["--join-method=hash"], ["--join-method=merge"],
                          ["--join-method=nested-loop"], ["--join-method=sweep"],
                          ["--no-pushdown", "--batch-rows=2", "--threads=3"],
                          ["--threads=1"]]
# Where the tables are, by seed, and how many queries a seed has. Each read of PostgreSQL costs a connection.
HOMES = ["memory", "SQLite", "memory", "PostgreSQL", "memory", "memory", "SQLite", "memory"]
QUERIES = {"memory": 200, "SQLite": 100, "PostgreSQL": 5}
MOST_ROWS = 1000
MOST_REFUSED = 20
# What Weft refuses by name. Such queries are counted apart.
UNSUPPORTED = ["a subquery that reads both sides of a FULL join"]


def has_rows(answer: str) -> bool:
    return answer.count("\n") > 1


def is_unsupported(run: Run) -> bool:
    return any(f"error[unsupported]: {what}" in run.err for what in UNSUPPORTED)


def fault(query: str, expected: str, run: Run) -> str | None:
    """The kind of failure, which shrinking has to keep."""
    if run.status != 0:
        code = re.search(r"error\[[\w-]+\]", run.err)
        return code[0] if code else f"exit status {run.status}"
    return None if differential.same_answer(query, run.out, expected) else "a wrong answer"


@dataclass
class Trial:
    """The same tables in PostgreSQL and where Weft reads them."""

    database: Database
    connection: psycopg.Connection[Any]
    home: str
    file: Path
    setup: str = ""

    def load(self, tables: Sequence[Table]) -> None:
        if (setup := "".join(map(str, tables))) == self.setup:
            return
        self.setup = setup
        statistics = "".join(f"ANALYZE {table.name};" for table in tables)
        self.connection.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {setup}{statistics}".encode())
        if self.home == "SQLite":
            self.file.unlink(missing_ok=True)
            with closing(sqlite3.connect(self.file)) as copy:
                copy.executescript(f"PRAGMA synchronous = OFF; {setup}")

    def expected(self, query: str) -> str | None:
        """Nothing if PostgreSQL refuses the query, or if it is not cheap after all."""
        try:
            answer = differential.reference(self.connection, query)
        except psycopg.Error:
            if self.connection.broken:
                raise
            return None
        return answer if answer.count("\n") <= MOST_ROWS else None

    def run(self, queries: Sequence[str], mode: list[str]) -> Iterator[Run]:
        if self.home == "memory":
            return run_each(self.setup, queries, mode)
        address = f"sqlite:{self.file}" if self.home == "SQLite" else self.database.url
        return run_each("", queries, attach(db=address) + mode)

    def explain(self, case: Case, mode: list[str], expected: str, run: Run) -> str:
        """A script that shows the failure, as small as it can be made."""
        kind = fault(str(case.query), expected, run)
        outcomes = {case: (expected, run)}

        def fails(candidate: Case) -> bool:
            self.load(candidate.tables)
            query = str(candidate.query)
            if (answer := self.expected(query)) is None:
                return False
            outcomes[candidate] = answer, next(self.run([query], mode))
            return fault(query, *outcomes[candidate]) == kind

        case = shrink(case, fails)
        expected, run = outcomes[case]
        return (f"-- {' '.join(['weft', *mode])} gives {kind}, with the tables in {self.home}\n{case}\n"
                f"Weft:\n{run.out}{run.err}\nPostgreSQL:\n{expected}")


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    failure: str = ""

    def compare(self, drawn: Sequence[tuple[Node, Run]], modes: Sequence[list[str]],
                run_all: Callable[[Sequence[str], list[str]], Iterator[Run]],
                differs: Callable[[str, Run, Run], str | None]) -> tuple[Node, list[str], Run, Run] | None:
        """Counts queries against their oracle's runs. Gives the shortest that differs, its mode, and both runs."""
        queries, failures = [str(tree) for tree, _ in drawn], []
        for (tree, oracle), query, *runs in zip(drawn, queries, *(run_all(queries, mode) for mode in modes),
                                                strict=True):
            failed = [(tree, mode, oracle, run) for mode, run in zip(modes, runs) if differs(query, oracle, run)]
            self.counts.update(compared=1, with_rows=has_rows(oracle.out), failed=bool(failed))
            failures += failed[:1]
        return min(failures, key=lambda failure: len(str(failure[0]))) if failures else None


@cache
def own_database(port: int) -> Database:
    """One for each process, since making one takes longer than many queries."""
    return Database(port).create(f"generated_{os.getpid()}")


def draw(dice: Dice, tables: Sequence[Table], trial: Trial, report: Report) -> Iterator[tuple[Node, str]]:
    """Queries and their answers. Most that give no rows are passed over."""
    generator = Queries(dice)
    while report.counts["refused"] < MOST_REFUSED:
        tree, may_be_empty = generator.statement(tables), dice.chance(0.3)
        if (answer := trial.expected(str(tree))) is None:
            report.counts["refused"] += 1
        elif has_rows(answer) or may_be_empty:
            yield tree, answer
    raise AssertionError(f"PostgreSQL refuses too many queries, such as {tree}")


def try_seed(port: int, seed: int) -> Report:
    dice, home, database = Dice(seed), HOMES[seed % len(HOMES)], own_database(port)
    tables, report = random_tables(dice), Report()
    with database.connect() as connection, tempfile.TemporaryDirectory() as folder:
        trial = Trial(database, connection, home, Path(folder, "copy.db"))
        trial.load(tables)
        connection.execute("SET statement_timeout = '1s'; SET join_collapse_limit = 1")  # planning is most of its time
        drawn = list(islice(draw(dice, tables, trial, report), QUERIES[home]))
        queries = [str(tree) for tree, _ in drawn]
        by_mode = [trial.run(queries, mode) for mode in MODES]
        failures = []
        for (tree, answer), query, *runs in zip(drawn, queries, *by_mode, strict=True):
            if is_unsupported(runs[0]):
                report.counts["unsupported"] += 1
                continue
            failed = [(tree, mode, answer, run) for mode, run in zip(MODES, runs) if fault(query, answer, run)]
            report.counts.update(compared=1, with_rows=has_rows(answer), failed=bool(failed))
            failures += failed[:1]
        if failures:
            tree, mode, answer, run = min(failures, key=lambda failure: len(str(failure[0])))
            report.failure = trial.explain(Case(tables, tree), mode, answer, run)
    return report
