"""Runs the random queries of one seed by way of Trino, and without pushdown, and shrinks one that differs."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from harness.generated.dice import Dice
from harness.generated.federated import Federation, difference, draw
from harness.generated.homes import placed_tables
from harness.generated.queries import Queries
from harness.generated.shrink import Case
from harness.generated.trial import Report
from harness.generated.vocabulary import hostile
from harness.process import Run
from harness.script import run_each
from harness.trino_lab import Lab

LAYOUTS = ["pg my", "pg", "my pg", "my"]
ZONES = ["UTC", "UTC", "America/New_York"]
QUERIES = 40


class InTrino(Federation):
    """The tables are copied from PostgreSQL into Trino's memory, and are read there."""

    lab: Lab

    def refill(self, home: str, script: str) -> None:
        # The connector passes over a numeric that has no precision.
        super().refill(home, re.sub(r" numeric(?!\()", " numeric(12, 2)", script))
        for table in re.findall(r"CREATE TABLE (\w+)", script):
            self.lab.cluster.execute(f"DROP TABLE IF EXISTS memory.default.{table}")
            self.lab.cluster.execute(f"CREATE TABLE memory.default.{table} AS SELECT * FROM pg.public.{table}")

    def run(self, queries: Sequence[str], mode: list[str]) -> Iterator[Run]:
        return run_each("", queries, [f"--attach=pg={self.lab.cluster.url}/memory/default", f"--timezone={self.zone}",
                                      *mode])


def failure_of(federation: Federation, homes: Sequence[str], seed: int, mode: list[str]) -> str | None:
    dice = Dice(seed)
    vocabulary = hostile(dice)
    tables = placed_tables(dice, vocabulary, homes, is_padded=False)
    federation.load(tables)
    drawn = list(islice(draw(Queries(dice, vocabulary), tables, federation, Report()), QUERIES))
    runs = federation.run([str(tree) for tree, _ in drawn], mode)
    failures = [(tree, oracle, run) for (tree, oracle), run in zip(drawn, runs, strict=True)
                if difference(str(tree), oracle, run)]
    if not failures:
        return None
    tree, oracle, run = min(failures, key=lambda failure: len(str(failure[0])))
    return federation.explain(Case(tables, tree), mode, oracle, run)


def failure_on_cluster(lab: Lab, seed: int) -> str | None:
    """With every other seed, the databases are asked only for scans, so that the cluster does all the work."""
    federation = Federation(lab.pg, lab.my, Path(), ZONES[seed % len(ZONES)])
    mode = [f"--cluster={lab.cluster.url}", *["--no-pushdown"] * (seed % 2)]
    return failure_of(federation, LAYOUTS[seed // 2 % len(LAYOUTS)].split(), seed, mode)


def failure_as_source(lab: Lab, seed: int) -> str | None:
    federation = InTrino(lab.pg, lab.my, Path(), ZONES[seed % len(ZONES)])
    federation.lab = lab
    return failure_of(federation, ["pg"], seed, ["--disable-rule=PLAN-COST"])
