"""PostgreSQL's catalog, its types and functions, and its run-time parameters, without a server."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest
from test_sql import queries

from harness import differential
from harness.browsing import QUERIES, create_shop, faulty_sources
from harness.postgres import Database
from harness.process import attach, weft
from harness.sparql.web import closed_port


@pytest.fixture(scope="module")
def shop(server: Database) -> Database:
    """It has the name that Weft gives its own database, and its own user."""
    server.execute("CREATE ROLE weft SUPERUSER")
    return create_shop(server, "weft")


@pytest.fixture(scope="module")
def faulty(tmp_path_factory: pytest.TempPathFactory) -> Iterator[list[str]]:
    with closed_port() as port:
        yield faulty_sources(tmp_path_factory.mktemp("faulty"), port)


@pytest.mark.parametrize("query", queries(QUERIES / "types.sql", QUERIES / "tools.sql"))
def test_agrees_with_postgres(shop: Database, query: str) -> None:
    with shop.connect() as connection:
        connection.execute("SET SESSION AUTHORIZATION weft")
        expected = differential.reference(connection, query)
    differential.check(f"SET search_path = shop; {query}", expected, attach(shop=shop.url))


def test_tables_have_the_columns_of_postgres(shop: Database) -> None:
    query = """SELECT relname, string_agg(attname, ' ' ORDER BY attnum) FROM pg_class
               JOIN pg_attribute ON attrelid = oid WHERE relnamespace = 11 AND attnum > 0 GROUP BY 1"""
    ours = {tuple(row) for row in weft(query).rows()}
    assert len(ours) > 60 and ours <= set(shop.execute(query))


def test_every_table_of_the_catalog_can_be_read(shop: Database) -> None:
    names = weft("SELECT oid::regclass FROM pg_class").rows()
    script = "CREATE VIEW v AS SELECT 1;" + "".join(f"TABLE {name};" for name, in names)
    assert weft(script, *attach(shop=shop.url)).checked().count("orders_pkey") == 7


@pytest.mark.parametrize("query, rows, left_out", [
    ("SELECT count(*) > 50 FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid WHERE relkind IS NULL", [["t"]], []),
    ("SELECT 'int4'::regtype, 'pg_class'::regclass, current_schema, 'down'::regnamespace",
     [["integer", "pg_class", "public", "down"]], []),
    ("SELECT (SELECT count(*) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE reltype = t.oid) "
     "FROM pg_type t WHERE oid = 23", [["0"]], []),
    ("WITH t AS (TABLE pg_type) SELECT count(*) FROM t, t u LEFT JOIN pg_class ON reltype = u.oid WHERE t.oid = u.oid "
     "AND t.oid = u.typarray", [["0"]], []),
    ("SELECT schema_name FROM information_schema.schemata", [["lite"], ["files"], ["down"], ["public"]], []),
    ("SELECT count(*) FROM information_schema.tables", [["6"]], ["down"]),
    ("SELECT count(*) FROM pg_class WHERE relkind = 'r' AND oid > 20000 AND pg_table_is_visible(oid)",
     [["4"]], ["down"]),
    ("SELECT count(*) FROM pg_class WHERE relname ~ '^stock'", [["2"]], ["down"]),
    ("SELECT column_name FROM information_schema.columns WHERE table_schema = 'files' AND table_name = 'twice'",
     [["b"]], []),
    ("SELECT attname FROM pg_attribute WHERE attrelid = 'lite.twice'::regclass", [["a"]], []),
    ("SELECT attname FROM pg_namespace n, pg_class c, pg_attribute a, pg_type t WHERE n.oid = relnamespace AND "
     "c.oid = attrelid AND t.oid = atttypid AND nspname LIKE 'lite' AND relname LIKE 'tw%'", [["a"]], []),
    ("SELECT attname FROM pg_class c LEFT JOIN pg_attribute ON c.oid = attrelid WHERE relname = 'returns' "
     "ORDER BY attnum", [["order_id"], ["why"]], ["down"]),
    ("SELECT conname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid "
     "JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'lite' AND relname = 'stock'", [["stock_pkey"]], []),
    ("SELECT count(*) FROM information_schema.columns", [["6"]], ["down", "files.bad", "lite.broken"]),
])
def test_asks_only_for_what_the_query_needs(faulty: list[str], query: str, rows: list[list[str]],
                                            left_out: list[str]) -> None:
    result = weft(query, *faulty)
    assert (result.rows(), sorted(re.findall(r"of (\S+) are left out", result.err))) == (rows, left_out)
    assert weft(query, *faulty, "--no-optimize").rows() == rows


def test_each_listed_table_is_read_by_its_listed_name(database: Database, tmp_path: Path) -> None:
    database.execute("""CREATE SCHEMA other; CREATE SCHEMA "a.b"; CREATE TABLE other.t AS SELECT 1 v;
                        CREATE TABLE "a.b"."c.d" AS SELECT 2 v; CREATE TABLE "x.y" AS SELECT 3 v""")
    (tmp_path / "2031.03.csv").write_text("v\n4\n")
    sources = attach(pg=database.url, files=tmp_path)
    names = weft("SELECT format('%I.%I', table_schema, table_name) FROM information_schema.columns", *sources).rows()
    assert names == [['pg."a.b.c.d"'], ['pg."other.t"'], ['pg."x.y"'], ['files."2031.03"']]
    for prefix in ["", "weft."]:
        query = " UNION ALL ".join(f"SELECT v, '{prefix}{name}'::regclass > 0 FROM {prefix}{name}" for name, in names)
        assert sorted(weft(query, *sources).rows()) == [[v, "t"] for v in "1234"]


def test_oids_outlast_other_tables(database: Database) -> None:
    def oids() -> dict[str, int]:
        rows = weft("SELECT relname, oid FROM pg_class", *attach(pg=database.url)).rows()
        return {name: int(oid) for name, oid in rows}

    database.execute("CREATE TABLE m (id integer PRIMARY KEY)")
    before = oids()
    database.execute("".join(f"CREATE TABLE a{i} (id integer PRIMARY KEY);" for i in range(120)))
    after = oids()
    assert before.items() <= after.items()
    assert len(set(after.values())) == len(before) + 240 and max(after.values()) < 2**31


@pytest.mark.parametrize("setup, column, visible", [
    ("SET search_path = lite, files", "a", "lite"),
    ("SET search_path = nowhere, public, FILES, lite", "b", "files"),
    ("SELECT set_config('search_path', '\"files\"', false)", "b", "files"),
    ("SET search_path = lite; CREATE TABLE twice (c integer)", "c", "public"),
    ("SET SCHEMA 'lite'; CREATE VIEW v AS TABLE twice; SET SCHEMA 'files'; CREATE TABLE twice AS TABLE v",
     "a", "public"),
])
def test_search_path_steers_bare_names(faulty: list[str], setup: str, column: str, visible: str) -> None:
    script = f"""{setup}; SELECT * FROM twice LIMIT 0;
                 SELECT relnamespace::regnamespace AS s FROM pg_class
                 WHERE relname = 'twice' AND pg_table_is_visible(oid)"""
    assert weft(script, *faulty).checked().splitlines()[-3:] == [column, "s", visible]


def test_views_of_a_catalog_file_follow_their_sources_and_not_the_search_path(tmp_path: Path) -> None:
    for folder, name, text in [("a", "t", "x\n1\n"), ("b", "u", "y\n2\n"), ("b", "v", "z\n3\n")]:
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / f"{name}.csv").write_text(text)
    (tmp_path / "c.toml").write_text('[sources]\na = "a"\nb = "b"\n[views]\nv = "SELECT * FROM t"\nbad = "TABLE gone"')
    script = """SELECT attname, pg_get_viewdef(attrelid) FROM pg_attribute
                WHERE attrelid IN ('v'::regclass, 'bad'::regclass);
                SET search_path = b; TABLE v; TABLE public.v; SET search_path = public, b; TABLE v"""
    result = weft(script, f"--catalog={tmp_path}/c.toml")
    assert result.rows() == [["x", " SELECT * FROM t;"], ["z"], ["3"], ["x"], ["1"], ["x"], ["1"]]
    assert "public.bad are left out" in result.err


@pytest.mark.parametrize("script, shown", [
    ("SET application_name = 'a b'; SHOW APPLICATION_NAME", "a b"),
    ("SET DateStyle TO iso, mdy; SHOW datestyle", "ISO, MDY"),
    ("SET NAMES 'utf-8'; SHOW client_encoding", "UTF8"),
    ("SET search_path = a, \"B c\", ''; SHOW search_path", 'a, "B c", ""'),
    ("SET statement_timeout = 1500; SHOW timeout", "1.5s"),
    ("SET statement_timeout = '1h'; SHOW statement_timeout", "1min"),
    ("SET timeout = '2s'; SET statement_timeout = 0; SHOW statement_timeout", "1min"),
    ("SET TIME ZONE 'europe/oslo'; SELECT current_setting('TimeZone')", "Europe/Oslo"),
    ("SET work_mem = '1GB'; SET LOCAL work_mem = 2048; SHOW work_mem", "2MB"),
    ("SET work_mem = '1GB'; SET LOCAL work_mem TO DEFAULT; SHOW work_mem", "4MB"),
    ("SET app.tenant = 7; RESET ALL; SELECT current_setting('app.tenant') = ''", "t"),
    ("SET ROLE weft; RESET ROLE; SET SESSION AUTHORIZATION DEFAULT; SHOW SESSION AUTHORIZATION", "weft"),
    ("SHOW TRANSACTION ISOLATION LEVEL", "read committed"),
    ("SELECT set_config(name, '3', false) FROM pg_settings WHERE name = 'threads'; SHOW threads", "3"),
    ("DESCRIBE SELECT set_config('jit', 'on', false); EXPLAIN SELECT set_config('jit', 'on', false); SHOW jit", "off"),
])
def test_settings(script: str, shown: str) -> None:
    assert weft(script, "--timeout=60s").rows()[-1] == [shown]


def test_sleep_ends_at_the_timeout() -> None:
    assert weft("SET statement_timeout = 20; SELECT pg_sleep(1000)").err.startswith("error[timeout]")


def test_each_setting_takes_the_value_that_it_shows() -> None:
    query = "SELECT count(set_config(name, setting, false)) FROM pg_settings WHERE context = 'user' AND setting <> ''"
    settable = int(weft(query).rows()[0][0])
    assert 70 < settable < len(weft("SHOW ALL").rows())


@pytest.mark.parametrize("statement, message", [
    ("SET DateStyle = German", "DateStyle takes only ISO, MDY"),
    ("SET client_encoding = LATIN1", "client_encoding takes only UTF8"),
    ("SELECT set_config('IntervalStyle', 'iso_8601', false)", "IntervalStyle takes only postgres"),
    ("SET standard_conforming_strings = off", "takes only on"),
    ("SET server_version = 9", "server_version cannot be changed"),
    ("SET statement_timeout = -1", "takes a number of ms"),
    ("SET ROLE postgres", "only the role of its user"),
    ("SELECT set_config('search_path', 'a b', false)", "names with commas"),
    ("SHOW work_men", "there is no setting"),
    ("SELECT current_setting('app.none')", "there is no setting"),
    ("SELECT count(set_config('a.n' || n, '', false)) FROM generate_series(1, 2000) n", "at most 1000 settings"),
    ("SELECT 'nothing'::regclass", 'there is no table "nothing"'),
    ("SELECT name::regtype FROM (VALUES ('int4'), ('nothing')) v(name)", 'there is no type "nothing"'),
    ("SELECT has_table_privilege('nothing', 'select')", 'there is no table "nothing"'),
    ("SELECT format_type(true, 1)", "there is no function format_type(boolean, integer)"),
    ("TABLE pg_catalog.pg_clas", 'did you mean "pg_class"'),
])
def test_refusals(statement: str, message: str) -> None:
    result = weft(statement)
    assert result.status == 1 and message in result.err
