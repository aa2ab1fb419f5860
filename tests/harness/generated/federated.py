"""Runs the queries of one seed over several sources, with and without pushdown, and shrinks one that differs."""

import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from harness import mariadb, postgres
from harness.generated.dice import Dice
from harness.generated.homes import HOMES, PlacedTable, placed_tables
from harness.generated.queries import Queries
from harness.generated.shrink import Case, shrink
from harness.generated.tables import Table
from harness.generated.tree import Node
from harness.generated.trial import MOST_ROWS, Report, fault, has_rows, is_unsupported
from harness.generated.vocabulary import hostile
from harness.process import Run, attach
from harness.script import run_each

ORACLE = ["--no-pushdown"]
MODES: list[list[str]] = [[], ["--disable-rule=PLAN-COST"]]
# By seed, the homes that its tables take in turn, and whether the first table is padded. The lengths are coprime.
LAYOUTS = ["pg", "my pg lite", "my", "pg my", "lite", "lite my pg", "my pg", "pg lite my"]
PADDED = [False, True, True, False, False]
ZONES = ["UTC", "America/New_York", "America/New_York", "Asia/Kolkata", "Pacific/Auckland"]
QUERIES = 200
BATCH = 100


@dataclass
class Federation:
    """Tables in their homes, and Weft over them."""

    pg: postgres.Database
    my: mariadb.Database
    lite: Path
    zone: str
    scripts: dict[str, str] = field(default_factory=dict)

    def load(self, tables: Sequence[Table]) -> None:
        scripts = {home: "".join(str(table) for table in tables if table.reference.startswith(f"{home}."))
                   for home in HOMES}
        for home, script in scripts.items():
            if script and script != self.scripts.get(home):
                self.refill(home, script)
        self.scripts = {home: script for home, script in scripts.items() if script}

    def refill(self, home: str, script: str) -> None:
        if home == "pg":
            self.pg.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public;\n{script}")
        elif home == "my":
            name = self.my.name
            if not self.my.is_mariadb:
                script = script.replace("utf8mb4_nopad_bin", "utf8mb4_0900_bin").replace(" PERSISTENT FOR ALL", "")
            self.my.execute(f"DROP DATABASE {name}; CREATE DATABASE {name}; USE {name};\n{script}")
        else:
            self.lite.unlink(missing_ok=True)
            with closing(sqlite3.connect(self.lite)) as database:
                database.executescript(script)

    def run(self, queries: Sequence[str], mode: list[str]) -> Iterator[Run]:
        addresses = {"pg": self.pg.url, "my": self.my.url, "lite": f"sqlite:{self.lite}"}
        sources = attach(**{home: addresses[home] for home in self.scripts})
        return run_each("", queries, [*sources, f"--timezone={self.zone}", *mode])

    def explain(self, case: Case, mode: list[str], oracle: Run, run: Run) -> str:
        """A script that shows the failure, as small as it can be made."""
        kind = difference(str(case.query), oracle, run)
        outcomes = {case: (oracle, run)}

        def fails(candidate: Case) -> bool:
            self.load(candidate.tables)
            query = str(candidate.query)
            expected = next(self.run([query], ORACLE))
            outcomes[candidate] = expected, next(self.run([query], mode)) if expected.status == 0 else expected
            return difference(query, *outcomes[candidate]) == kind

        case = shrink(case, fails)
        oracle, run = outcomes[case]
        return (f"-- {' '.join(['weft', f'--timezone={self.zone}', *mode])} gives {kind}\n{case}\n"
                f"Weft:\n{run.out}{run.err}\nWith --no-pushdown:\n{oracle.out}{oracle.err}")


def difference(query: str, oracle: Run, run: Run) -> str | None:
    """No query should fail, so an error of the oracle is a fault too."""
    if oracle.status != 0:
        first_error = re.search(r"error\[.*", oracle.err)
        return f"no answer to compare with: {first_error[0] if first_error else f'exit status {oracle.status}'}"
    return fault(query, oracle.out, run)


@cache
def own_databases(pg: postgres.Database, my: mariadb.Database) -> tuple[postgres.Database, mariadb.Database]:
    """A pair for each process, since making them takes longer than many queries."""
    name = f"federated_{os.getpid()}"
    return pg.create(name, "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"), my.create(name)


def suits_padding(query: str, padded: PlacedTable) -> bool:
    """Whether the query reads that table, and too seldom to multiply its rows by themselves more than once."""
    reads, all_reads = query.count(padded.reference), len(re.findall(r"\.t\d r\d", query))
    if re.search(r"\bw\d+ r\d", query):  # a WITH query can be read many times
        return reads == 1 and len(re.findall(r"\bw\d+ r\d", query)) <= 2 and all_reads <= 3
    return reads == 1 or (reads == 2 and all_reads <= 3)


def draw(generator: Queries, tables: Sequence[PlacedTable], federation: Federation,
         report: Report) -> Iterator[tuple[Node, Run]]:
    """Queries and the oracle's answers. Most that give no rows are passed over."""
    def trees() -> Iterator[Node]:
        while True:
            tree = generator.statement(tables)
            if not tables[0].padding or suits_padding(str(tree), tables[0]):
                yield tree

    while True:
        batch = list(islice(trees(), BATCH))
        for tree, oracle in zip(batch, federation.run(list(map(str, batch)), ORACLE), strict=True):
            is_wanted = generator.dice.chance(0.3) or has_rows(oracle.out)
            if is_unsupported(oracle):
                report.counts["unsupported"] += 1
            elif "error[overflow]" in oracle.err:  # the widest values do not fit every cast
                continue
            elif oracle.status != 0 or (is_wanted and oracle.out.count("\n") <= MOST_ROWS):
                yield tree, oracle


def try_federated_seed(pg: postgres.Database, my: mariadb.Database, homes: Sequence[str], seed: int) -> Report:
    """Only these homes are used."""
    dice, report = Dice(seed), Report()
    vocabulary = hostile(dice)
    layout = [home for home in LAYOUTS[seed % len(LAYOUTS)].split() if home in homes] or homes
    tables = placed_tables(dice, vocabulary, layout, PADDED[seed % len(PADDED)])
    with tempfile.TemporaryDirectory() as folder:
        federation = Federation(*own_databases(pg, my), Path(folder, "lite.db"), dice.choice(ZONES))
        federation.load(tables)
        drawn = list(islice(draw(Queries(dice, vocabulary), tables, federation, report), QUERIES))
        if failure := report.compare(drawn, MODES, federation.run, difference):
            tree, mode, oracle, run = failure
            report.failure = federation.explain(Case(tables, tree), mode, oracle, run)
    return report
