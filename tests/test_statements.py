"""Statements other than queries, parameters, and other engines' SQL."""

import json
import re
from pathlib import Path

import psycopg
import pytest

from harness import differential
from harness.paths import ROOT, WEFT
from harness.postgres import Database
from harness.process import attach, run, weft

EXAMPLES = attach(shop=f"sqlite:{ROOT}/examples/shop.db", files=ROOT / "examples")
SCRIPTS = (ROOT / "tests/sql/scripts.sql").read_text().strip().split("\n\n")[1:]


@pytest.mark.parametrize("script", SCRIPTS, ids=range(len(SCRIPTS)))
def test_script_does_what_postgres_does(server: Database, script: str) -> None:
    with server.create(f"script_{SCRIPTS.index(script)}").connect() as connection:
        if failure := re.search(r"-- ([a-z-]+)$", script):
            with pytest.raises(psycopg.Error):
                connection.execute(script)
            assert re.match(rf"error\[{failure[1]}\]: .*\n  query:1:\d+ \|", weft(script).err)
            return
        setup, query = script.removesuffix(";").rsplit(";", 1)
        connection.execute(setup)
        differential.check(script, differential.reference(connection, query), [])


@pytest.mark.parametrize("statement, name", [
    ("UPDATE stores SET id = 1", "UPDATE"),
    ("WITH t AS (SELECT 1) DELETE FROM stores", "DELETE"),
    ("BEGIN", "BEGIN"),
    ("ALTER TABLE stores ADD x integer", "ALTER TABLE"),
    ("CREATE OR REPLACE FUNCTION f() RETURNS integer RETURN 1", "CREATE OR REPLACE FUNCTION"),
    ("CREATE MATERIALIZED VIEW v AS SELECT 1", "MATERIALIZED VIEW"),
    ("DROP SCHEMA shop", "DROP SCHEMA"),
    ("INSERT INTO stores VALUES (9)", "changing shop.stores"),
    ("DROP TABLE IF EXISTS shop.stores", "changing shop.stores"),
    ("CREATE TABLE shop.t (a integer)", "creating anything in a source"),
    ("CREATE TABLE t (a integer CHECK (a > 0))", "CHECK"),
    ("CREATE TABLE t (a integer, FOREIGN KEY (a) REFERENCES u)", "REFERENCES"),
    ("CREATE TABLE t (a serial)", "SERIAL"),
    ("CREATE TABLE t (a date DEFAULT now())", "DEFAULT"),
    ("CREATE TABLE t (a integer); INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING", "ON CONFLICT"),
    ("CREATE TABLE t (a integer); INSERT INTO t VALUES (1) RETURNING a", "RETURNING"),
    ("COPY stores FROM 'x.csv'", "COPY FROM"),
    ("COPY stores TO PROGRAM 'true'", "PROGRAM"),
    ("COPY stores TO STDOUT (QUOTE '#')", "QUOTE"),
    ("EXPLAIN (BUFFERS) SELECT 1", "BUFFERS"),
    ("WITH RECURSIVE t(n) AS (SELECT 1 UNION SELECT n FROM t) CYCLE n SET c USING p TABLE t", "CYCLE"),
])
def test_refused_by_name(statement: str, name: str) -> None:
    assert re.match(rf"error\[unsupported\]: .*{name}.*\n  query:1:", weft(statement, *EXAMPLES).err)


@pytest.mark.parametrize("query, way", [
    ("SELECT * FROM stores QUALIFY row_number() OVER () = 1", "WHERE n = 1"),
    ("SELECT * FROM stores WHERE id > 1 QUALIFY (rank() OVER ()) = 1", "WHERE n = 1"),
    ("SELECT * EXCLUDE (id) FROM stores", "list the columns"),
    ("SELECT s.* EXCEPT (id) FROM stores s", "list the columns"),
    ("SELECT city, count(*) FROM stores GROUP BY ALL", "GROUP BY 1, 2"),
    ("SELECT city, count(*) FROM stores GROUP BY ALL ORDER BY 1;", "GROUP BY 1, 2"),
    ("SELECT `city` FROM stores", "double quotes"),
    ("SELECT TOP 3 city FROM stores", "LIMIT 10"),
    ("SELECT city FROM stores LIMIT 1, 2", "OFFSET"),
    ("SELECT ifnull(city, '') FROM stores", "coalesce"),
])
def test_foreign_form_is_shown_the_postgres_way(query: str, way: str) -> None:
    assert way in weft(query, *EXAMPLES).err.split("hint: ")[1]


def test_parameters_take_their_types_from_their_use_and_stay_text() -> None:
    hostile = "'; DROP TABLE stores; --"
    query = "SELECT id, $3, $2::date + 1 FROM stores WHERE id >= $1 AND city <> $3 ORDER BY id LIMIT $1"
    assert weft(query, *EXAMPLES, "--param", "2", "--param=2031-01-31", "--param", hostile).rows() == [
        [number, hostile, "2031-02-01"] for number in "23"]
    assert weft("SELECT $1 = '', $2 + 0, $3", "--param", "", "--param", "-1", "--param", "[a,b]").rows() == [
        ["t", "-1", "[a,b]"]]
    assert "$2 has no value" in weft("SELECT $1, $2", "--param=1").err
    assert "not a valid integer" in weft("SELECT 1 + $1", "--param=x").err


@pytest.mark.parametrize("options",
                         ["", "(FORMAT csv)", "CSV HEADER", "(FORMAT csv, DELIMITER '.', NULL 'x', HEADER on)",
                          "(DELIMITER ',', NULL '')"])
def test_copy_writes_what_postgres_writes(server: Database, options: str, tmp_path: Path) -> None:
    copy = r"""COPY (VALUES (1.5, E'a\tb,"c"\\\n'), (NULL, ''), (2.0, NULL), (0.1, 'x')) TO {} """ + options
    with server.connect() as connection, connection.cursor().copy(copy.format("STDOUT")) as rows:
        expected = b"".join(rows).decode()
    assert weft(copy.format("STDOUT")).checked() == expected
    assert weft(copy.format("'out'"), cwd=tmp_path).checked() == ""
    assert (tmp_path / "out").read_text() == expected


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "ndjson"])
def test_copy_follows_the_ending_and_reads_back(ending: str, tmp_path: Path) -> None:
    script = f"COPY stores (city, id) TO 'out.{ending}'; SELECT * FROM 'out.{ending}'"
    assert weft(script, *EXAMPLES, cwd=tmp_path).checked() == weft("SELECT city, id FROM stores", *EXAMPLES).checked()


def test_failed_copy_leaves_the_old_file(tmp_path: Path) -> None:
    (tmp_path / "out.csv").write_text("old")
    assert weft("COPY (SELECT 1 / (9999 - i) FROM generate_series(1, 9999) i) TO 'out.csv'", cwd=tmp_path).status == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_describe() -> None:
    assert weft("DESCRIBE shop.stores", *EXAMPLES).rows() == [
        ["id", "bigint", "NO"], ["city", "text", "NO"], ["country", "text", "NO"], ["opened", "date", "YES"]]
    assert weft("describe SELECT count(*) AS n, max(1.5) AS describe").rows() == [
        ["n", "bigint", "NO"], ["describe", "numeric(2,1)", "YES"]]
    assert ["day", "date", "YES"] in weft("SELECT; DESCRIBE 'examples/sales.csv'", cwd=ROOT).rows()


def test_tables_and_columns_of_every_source_are_listed(tmp_path: Path) -> None:
    assert weft("CREATE VIEW v AS SELECT 1; SHOW TABLES", *EXAMPLES).rows() == [
        ["shop", "stores"], ["files", "products"], ["files", "sales"], ["public", "v"]]
    (tmp_path / "bad.json").write_text("[{")
    (tmp_path / "good.csv").write_text("a,b\n1,x\n")
    listed = weft("SELECT table_name, column_name, data_type FROM information_schema.columns", *attach(f=tmp_path))
    assert listed.rows() == [["good", "a", "bigint"], ["good", "b", "text"]]
    assert "f.bad are left out" in listed.err


def test_local_name_hides_a_source_but_not_from_an_earlier_view() -> None:
    script = """CREATE VIEW v AS SELECT count(*) FROM stores; CREATE VIEW stores AS SELECT * FROM stores WHERE id = 1;
                SELECT (TABLE v), (SELECT count(*) FROM stores), (SELECT count(*) FROM shop.stores)"""
    assert weft(script, *EXAMPLES).rows() == [["5", "1", "5"]]


def test_set_lasts_until_reset() -> None:
    script = "SET format = ndjson; SET threads TO 1; SELECT 1 AS a; RESET format; SELECT 2 AS b"
    assert weft(script, "--format=tsv").checked() == '{"a":1}\nb\n2\n'
    endless = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT count(*) FROM t"
    assert weft(f"SET timeout = '100ms'; {endless}").err.startswith("error[timeout]")
    assert weft("SET memory_limit = '5MB'; CREATE TABLE t AS " + endless.replace("count(*)", "n")).err.startswith(
        "error[out-of-memory]")


def test_explain_changes_nothing_unless_it_analyzes() -> None:
    script = "CREATE TABLE t (a integer); EXPLAIN ({}, FORMAT json) INSERT INTO t VALUES (1); SELECT count(*) FROM t"
    for option, count in (("ANALYZE false", "0"), ("ANALYZE", "1")):
        plan, _, rows = weft(script.format(option)).checked().splitlines()
        assert ("rows" in json.loads(plan)["plan"], rows) == (count == "1", count)


def test_nested_views_are_bounded() -> None:
    deep = "(" * 2000 + "a" + " + 1)" * 2000
    script = "CREATE VIEW v0 AS SELECT 1 AS a;" + "".join(
        f"CREATE VIEW v{i + 1} AS SELECT {deep} AS a FROM v{i};" for i in range(5))
    assert run(WEFT, stdin=script).err.startswith("error[limit-exceeded]")
