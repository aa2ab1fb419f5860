"""A failing random query is made small. Stand-ins decide what fails."""

import re
from collections.abc import Iterator
from pathlib import Path

import psycopg
import pytest

from harness import differential, mariadb
from harness.generated.dice import Dice
from harness.generated.federated import Federation
from harness.generated.homes import HOMES, placed_tables
from harness.generated.queries import Queries
from harness.generated.shrink import Case, shrink
from harness.generated.tables import random_tables
from harness.generated.tree import clause, fixed, node
from harness.generated.vocabulary import hostile
from harness.postgres import Database


def cases(seed: int) -> Iterator[Case]:
    dice = Dice(seed)
    tables, generator = random_tables(dice), Queries(dice)
    while True:
        yield Case(tables, generator.statement(tables))


def test_a_seed_gives_the_same_case() -> None:
    assert str(next(cases(1))) == str(next(cases(1))) != str(next(cases(2)))


def test_a_guard_shrinks_with_what_it_guards() -> None:
    divisor = node("integer", "({} + {})", node("integer", "a"), node("integer", "b"))
    guarded = node("integer", "CASE WHEN {0} <> 0 THEN 1 / {0} END", divisor)
    query = node("", "SELECT {}{}", guarded, clause("WHERE", " AND ", [fixed("x"), fixed("y"), fixed("z")]))
    small = shrink(Case((), query), lambda case: bool(re.search(r"/.*b.*y", str(case))))
    assert str(small) == "SELECT CASE WHEN b <> 0 THEN 1 / b END WHERE y;\n"


@pytest.mark.parametrize("feature", ["FULL JOIN", "EXISTS", "EXCLUDE TIES", "ROLLUP", "INTERSECT"])
def test_only_the_cause_remains(database: Database, feature: str) -> None:
    """The pretended fault shows in each valid query that has the feature and gives a row."""
    def fails(case: Case) -> bool:
        if feature not in str(case.query):
            return False
        try:
            with connection.transaction(force_rollback=True):
                connection.execute("".join(map(str, case.tables)).encode())
                return differential.reference(connection, str(case.query)).count("\n") > 1
        except psycopg.Error:
            return False

    with database.connect() as connection:
        large = next(case for case in cases(0) if len(str(case.query)) > 800 and fails(case))
        small = shrink(large, fails)
        assert fails(small) and not any(map(fails, small.smaller()))
    assert len(str(small.query)) < 300 and sum(len(table.rows) for table in small.tables) <= 2, str(small)


def test_placed_tables_load_at_each_step(database: Database, my_database: mariadb.Database, tmp_path: Path) -> None:
    """The pretended fault needs a table in each home."""
    def fails(case: Case) -> bool:
        federation.load(case.tables)
        return len(federation.scripts) == len(HOMES)

    dice, federation = Dice(0), Federation(database, my_database, tmp_path / "lite.db", "UTC")
    tables = placed_tables(dice, hostile(dice), list(HOMES), is_padded=True)
    small = shrink(Case(tables, fixed("SELECT 1")), fails)
    assert [len(table.columns) for table in small.tables] == [1, 1, 1]
    assert "INSERT" not in str(small) and "INDEX" not in str(small)
