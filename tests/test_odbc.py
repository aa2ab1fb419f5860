"""ODBC as a source, through Debian's drivers for PostgreSQL and SQLite."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from harness.postgres import PASSWORD, Database
from harness.process import attach, weft
from harness.proxy import proxy


def test_types_read_as_they_do_natively(database: Database) -> None:
    database.execute("""
        CREATE TABLE t AS SELECT 1::smallint a, 5000000000 b, 1.50 c, 0.1::real d, 0.1::float8 e, true f, 'é🍵'::text g,
            'x '::char(4) h, repeat('é', 9000) i, '\\x00ff'::bytea j, date '2031-03-14' k, time '01:02:03' l,
            timestamp '2031-03-14 01:02:03.5' m, '123e4567-e89b-12d3-a456-426614174000'::uuid n, '::1'::inet o;
        INSERT INTO t DEFAULT VALUES""")
    sources = attach(any=database.odbc_address(), pg=database.url)
    assert weft("SELECT * FROM \"any\".t", *sources).checked() == weft("SELECT * FROM pg.t", *sources).checked()


@pytest.fixture(params=["postgres", "sqlite"])
def people(request: pytest.FixtureRequest, tmp_path: Path) -> list[str]:
    script = """CREATE TABLE people (id integer, name varchar(20) {}, born date);
                INSERT INTO people VALUES (1, 'ann', '2001-01-01'), (2, 'Ann', '2002-02-02'), (3, 'it''s', NULL)"""
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "people.db")) as lite:
            lite.executescript(script.format("COLLATE NOCASE"))
        return attach(db=f"odbc:Driver=SQLite3;Database={tmp_path}/people.db")
    database = request.getfixturevalue("database")
    database.execute(script.format(""))
    return attach(db=database.odbc_address())


@pytest.mark.parametrize("condition, ids, is_sent", [
    ("id > 1.5", [2, 3], True), ("id IN (1, 3)", [1, 3], True), ("born < '2002-01-01'", [1], True),
    ("name = 'ann'", [1], True), ("name = 'it''s'", [3], True), ("name < 'a'", [2], False), ("id % 2 = 0", [2], False),
])
def test_filters(people: list[str], condition: str, ids: list[int], is_sent: bool) -> None:
    query = f"SELECT id FROM db.people WHERE {condition} ORDER BY id"
    assert weft(query, *people).rows() == [[str(i)] for i in ids]
    assert ("WHERE" in weft(query, *people, "--explain").checked()) == is_sent


def test_native_query(people: list[str]) -> None:
    query = "SELECT q.name FROM query('db', 'SELECT id, name FROM people WHERE id > 2') q JOIN db.people USING (id)"
    assert weft(query, *people).rows() == [["it's"]]
    assert "not a query" in weft("SELECT * FROM query('db', 'DELETE FROM people')", *people).err


def test_faults_name_the_source_and_hide_the_password(database: Database) -> None:
    for url in [database.odbc_address(PASSWORD + "x"), f"odbc:Driver=Missing;Pwd={PASSWORD}"]:
        result = weft("SELECT * FROM db.t", *attach(db=url))
        assert result.status == 1 and 'cannot connect to source "db"' in result.err and PASSWORD not in result.err


def test_native_query_runs_read_only(database: Database) -> None:
    database.execute("CREATE SEQUENCE s")
    assert "read-only" in weft("SELECT * FROM query('db', $$SELECT nextval('s')$$)",
                               *attach(db=database.odbc_address())).err


@pytest.mark.parametrize("after, option", [(0, "--timeout=1s"), (300_000, "--source-timeout=1s")])
def test_driver_that_hangs_is_left_behind(database: Database, after: int, option: str) -> None:
    database.execute("CREATE VIEW v AS SELECT generate_series(1, 100000) AS n")
    with proxy(database.port, fault="stall", after=after) as link:
        result = weft("SELECT sum(n) FROM db.v", *attach(db=replace(database, port=link.port).odbc_address()), option)
    assert result.status == 1 and "error[timeout]" in result.err and 'source "db"' in result.err
