"""Real drivers run queries on `weft serve`, and get what PostgreSQL gives them."""

import datetime
import json
import uuid
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest
from psycopg.types.json import Jsonb

from harness import postgres
from harness.paths import NODE_POSTGRES, ROOT
from harness.process import attach, run
from harness.serving import Served, serve

VALUES = [True, 7, 2**40, 10**30, 0.1, Decimal("-1.50"), "é'; --", b"\0\xff", None, datetime.date(2030, 1, 2),
          datetime.time(3, 4, 5, 6), datetime.datetime(2030, 1, 2, 3, 4), datetime.timedelta(1, 2),
          datetime.datetime(2030, 1, 2, tzinfo=datetime.UTC), uuid.UUID(int=2**127), [1, None], [[0.5], [1.5]]]


@pytest.fixture
def served(database: postgres.Database) -> Iterator[Served]:
    database.execute("CREATE TABLE people (id integer PRIMARY KEY, name text);"
                     "INSERT INTO people VALUES (1, 'Ann'), (2, E'B\\to')")
    with serve(*attach(pg=database.url)) as running:
        yield running


@pytest.mark.parametrize("mark, binary", [("%t", False), ("%b", True)])
def test_psycopg_values(mark: str, binary: bool, served: Served) -> None:
    with served.connect() as connection:
        cursor = connection.execute("SELECT " + ", ".join([mark] * (len(VALUES) + 1)), [*VALUES, Jsonb({"a": [1]})],
                                    binary=binary)
        assert cursor.fetchall() == [(*VALUES, {"a": [1]})]


def test_psycopg_ways_to_read(served: Served) -> None:
    people = [(1, "Ann"), (2, "B\to")]
    with served.connect(autocommit=False) as connection:
        for _ in range(10):  # of which it prepares the later ones
            assert connection.execute("SELECT * FROM people WHERE id = %s", [2]).fetchall() == people[1:]
        with connection.cursor("named") as cursor:
            cursor.itersize = 1
            assert list(cursor.execute("SELECT * FROM people WHERE id > %s ORDER BY id", [0])) == people
        for form in ["text", "binary"]:
            with connection.cursor().copy(f"COPY (TABLE people ORDER BY id) TO STDOUT (FORMAT {form})") as copy:
                copy.set_types(["integer", "text"])
                assert list(copy.rows()) == people
        with connection.pipeline():
            cursors = [connection.execute("SELECT name FROM people WHERE id = %s", [n]) for n in [1, 2]]
        assert [cursor.fetchall() for cursor in cursors] == [[("Ann",)], [("B\to",)]]


def test_psycopg_fills_a_temporary_table(served: Served) -> None:
    with served.connect(autocommit=False) as connection:
        connection.execute("CREATE TEMP TABLE wanted (id integer)")
        connection.cursor().executemany("INSERT INTO wanted VALUES (%s)", [(n,) for n in range(2, 200)])
        with pytest.raises(psycopg.errors.DivisionByZero), connection.transaction():
            connection.execute("INSERT INTO wanted VALUES (1); SELECT 1 / 0")
        connection.commit()
        assert connection.execute("SELECT name FROM people JOIN wanted USING (id)").fetchall() == [("B\to",)]


def test_a_parameter_is_pushed_down_as_a_constant(served: Served) -> None:
    with served.connect() as connection:
        [(plan,)] = connection.execute("EXPLAIN (FORMAT json) SELECT name FROM people WHERE id = %b", [2])
    assert plan["plan"]["op"] == "Request" and '"id" = 2' in plan["plan"]["text"]


@pytest.mark.parametrize("protocol", ["simple", "extended", "prepared"])
def test_pgbench(protocol: str, served: Served, tmp_path: Path) -> None:
    (tmp_path / "script").write_text("\\set id random(1, 2)\nBEGIN;\n"
                                     "SELECT count(*) AS found FROM people WHERE id = :id \\gset\n"
                                     "SELECT 1 / :found;\nEND;\n")
    report = run(postgres.program("pgbench"), "--no-vacuum", f"--protocol={protocol}", "--client=8",
                 "--transactions=10", f"--file={tmp_path}/script", served.url).checked()
    assert "processed: 80/80" in report


def test_psql_copies_and_fetches(served: Served, tmp_path: Path) -> None:
    result = run(postgres.program("psql"), "--no-psqlrc", "--csv", "--set=FETCH_COUNT=1", served.url, cwd=tmp_path,
                 stdin="SELECT id FROM people ORDER BY 1;\n\\copy (TABLE people) TO 'people.parquet' (FORMAT parquet)\n"
                       "SELECT 1,\n  nmae FROM people;")
    assert result.out == "id\n1\n2\nCOPY 2\n"
    assert result.err.endswith(':   nmae FROM people;\n          ^\nHINT:  did you mean "name"?\n'), result.err
    with serve(*attach(files=tmp_path)) as other, other.connect() as connection:
        assert connection.execute("SELECT count(name) FROM people").fetchall() == [(2,)]


def test_node_postgres(served: Served, database: postgres.Database, monkeypatch: pytest.MonkeyPatch) -> None:
    if not NODE_POSTGRES.exists():
        pytest.skip("node-postgres is not installed")
    monkeypatch.setenv("NODE_PATH", str(NODE_POSTGRES))
    own, theirs = (json.loads(run("node", ROOT / "tests/harness/drivers/node_postgres.js", url).checked())
                   for url in [served.url, database.url])
    assert own == theirs and own["types"][0]["sum"] == 42
