"""Real clients browse `weft serve`. Where its one source has the same schema, they see what they see in PostgreSQL."""

import json
import os
import pty
import select
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from harness import mariadb, postgres
from harness.browsing import create_shop, faulty_sources
from harness.paths import CLIENTS_PYTHON, ROOT
from harness.process import Run, attach, run
from harness.serving import HOST, Served, serve
from harness.sparql.web import closed_port

CLIENTS = ROOT / "tests/harness/clients"


@pytest.fixture(scope="module")
def shop(server: postgres.Database) -> postgres.Database:
    return create_shop(server, "browsed")


@pytest.fixture(scope="module")
def both(shop: postgres.Database) -> Iterator[list[postgres.Database]]:
    """Weft, and then PostgreSQL, with one user and one database name."""
    with serve(*attach(shop=shop.url)) as served:
        yield [postgres.Database(served.pg_port, shop.name), shop]


@pytest.fixture(scope="module")
def mixed(shop: postgres.Database, my_server: mariadb.Database,
          tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    people = my_server.create("browsed")
    people.execute("""CREATE TABLE people (id int unsigned PRIMARY KEY, name varchar(9) NOT NULL, credit decimal(6,2));
                      INSERT INTO people VALUES (1, 'Ann', 2.5), (3, 'Bo', NULL)""")
    with closed_port() as port, serve(*attach(shop=shop.url, my=people.url), "-c", "CREATE VIEW big AS SELECT 1 AS one",
                                      *faulty_sources(tmp_path_factory.mktemp("mixed"), port)) as served:
        yield served


def psql(url: str, *commands: str) -> Run:
    return run(postgres.program("psql"), "--no-psqlrc", "--quiet", "--no-align", "--set=ON_ERROR_STOP=1", url,
               *(f"--command={command}" for command in commands))


@pytest.mark.parametrize("command", [
    r"\dn shop", r"\dt", r"\dt shop.*", r"\d", r"\d orders", r"\d+ lines", r'\d shop."Odd ""one"',
    r"\d browsed.shop.lines",
    r"\d lines_pkey", r"\di", r"\dv", r"\dm", r"\ds", r"\dE", r"\df", r"\da", r"\dT", r"\dD", r"\dp", r"\ddp", r"\des",
    r"\dy", r"\dRp", r"\dX", r"\dP", r"\do", r"\dd", r"\dD+", r"\dx nothing", r"\db pg_default", r"\dconfig work_mem"])
def test_psql_prints_the_same(both: list[postgres.Database], command: str) -> None:
    ours, theirs = (psql(each.url, "SET search_path = shop", command) for each in both)
    assert (ours.checked(), ours.err) == (theirs.checked(), theirs.err)


@pytest.mark.parametrize("command, lines, left_out", [
    (r"\dn", ["down|reader", "files|reader", "lite|reader", "my|reader", "public|reader", "shop|reader"], []),
    (r"\dt my.*", ["my|people|table|reader"], []),
    (r"\dt", ["files|returns|table|reader", "lite|stock|table|reader", "shop|orders|table|reader"], ["down"]),
    (r"\dt+ *.twice", ["files|twice|table|reader|permanent|heap||", "lite|twice|table|reader|permanent|heap||"],
     ["down"]),
    (r"\d people", ['Table "my.people"', "id|bigint||not null|", "credit|numeric(6,2)|||"], ["down"]),
    (r"\d lite.stock", ["count|bigint||not null|", '    "stock_pkey" PRIMARY KEY, btree (item)'], ["down"]),
    (r"\d+ files.returns", ["why|text||||extended|||"], []),
    (r"\d+ public.big", ["one|integer||||plain|", " SELECT 1 AS one;"], []),
    (r"\dv", ["public|big|view|reader"], []),
    (r"\di my.*", ["my|people_pkey|index|reader|people"], ["down"]),
    (r"\df lower", ["pg_catalog|lower|text|text|func"], []),
    (r"\l", ["weft|reader|UTF8|C|C.UTF-8||libc|"], []),
    (r"\du", ["reader||{}"], []),
])
def test_psql_browses_every_source(mixed: Served, command: str, lines: list[str], left_out: list[str]) -> None:
    result = psql(mixed.url, command)
    assert set(lines) <= set(result.checked().splitlines())
    assert {line.split(" are left out")[0].split()[-1] for line in result.err.splitlines()} <= set(left_out)


def test_psql_completes_names(mixed: Served) -> None:
    typed = ["\\d peo\t", "SELECT why FROM fil\tret\t;", "SELECT * FROM lite.stock WHERE ite\t= 3;",
             "SHOW standard_c\t;", "\\df quote_id\t", "\\dT timestampt\t", "\\q"]
    keyboard, terminal = pty.openpty()
    options = ["--no-psqlrc", "--no-align", "--pset=pager=off", "--set=HISTFILE=/dev/null", mixed.url]
    with subprocess.Popen([postgres.program("psql"), *options], stdin=terminal, stdout=terminal,
                          stderr=terminal) as shell:
        screen = b""
        for count, line in enumerate(typed):
            while screen.count(b"weft=> ") <= count:
                assert select.select([keyboard], [], [], 60)[0], screen
                screen += os.read(keyboard, 4096)
            os.write(keyboard, f"{line}\n".encode())
    os.close(keyboard)
    os.close(terminal)
    assert shell.returncode == 0
    for shown in [b"credit|numeric(6,2)", b"\nlate\r", b"\n3|0\r", b"\non\r", b"|quote_ident|",
                  b"|timestamp with time zone|"]:
        assert shown in screen


def test_changes_in_a_source_show_in_the_next_statement(database: postgres.Database) -> None:
    query = "SELECT table_name, column_name FROM information_schema.columns"
    with serve(*attach(pg=database.url)) as served, served.connect() as connection:
        assert connection.execute(query).fetchall() == []
        database.execute("CREATE TABLE t (a integer)")
        connection.execute("CREATE VIEW v AS TABLE t")
        database.execute("ALTER TABLE t ADD b text")
        assert connection.execute(query).fetchall() == [("t", "a"), ("t", "b"), ("v", "a"), ("v", "b")]


def test_catalog_and_protocol_describe_columns_alike(mixed: Served) -> None:
    with mixed.connect() as connection:
        tables = connection.execute("""
            SELECT attrelid::regclass, array_agg(atttypid ORDER BY attnum), array_agg(atttypmod ORDER BY attnum)
            FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE relkind <> 'i' GROUP BY 1""").fetchall()
        schemas = dict(connection.execute("SELECT oid::regclass, relnamespace::regnamespace FROM pg_class").fetchall())
        for name, types, modifiers in tables:
            table = name if name.startswith(schemas[name] + ".") else f"{schemas[name]}.{name}"
            result = connection.execute(f"SELECT * FROM {table} LIMIT 0".encode()).pgresult
            assert result
            assert [(result.ftype(i), result.fmod(i)) for i in range(result.nfields)] == [*zip(types, modifiers)]
    assert {"people", "stock", "returns", "orders", "big", "pg_index"} <= schemas.keys()


def seen_by(*command: str | Path) -> dict[str, Any]:
    return dict(json.loads(run(*command).checked()))


needs_clients = pytest.mark.skipif(not CLIENTS_PYTHON.exists(), reason="the Python clients are not installed")


@needs_clients
def test_pandas_reads_a_table_of_each_source(mixed: Served) -> None:
    tables = ["my.people", "lite.stock", "files.returns"]
    assert seen_by(CLIENTS_PYTHON, CLIENTS / "reflection.py", mixed.url, *tables) == {
        "my.people": [["id"], "id,name,credit\n1,Ann,2.5\n3,Bo,\n"],
        "lite.stock": [["item"], "item,count\n1,5\n3,0\n"],
        "files.returns": [[], "order_id,why\n1,late\n"]}


@needs_clients
def test_sqlalchemy_pandas_and_asyncpg_see_the_same(both: list[postgres.Database]) -> None:
    ours, theirs = (seen_by(CLIENTS_PYTHON, CLIENTS / "reflection.py", each.url) for each in both)
    assert ours == theirs and ours["psycopg"]["all"] == ['shop.Odd "one', "shop.lines", "shop.orders"]


def test_jdbc_sees_the_same(both: list[postgres.Database]) -> None:
    login = ["postgres", postgres.PASSWORD]
    ours, theirs = (seen_by(sys.executable, CLIENTS / "jdbc.py", str(each.port), each.name, *login) for each in both)
    assert ours == theirs and len(ours["columns"]) == 20


def test_odbc_sees_the_same(both: list[postgres.Database]) -> None:
    """In isql, `help` calls SQLTables, and with a name SQLColumns. The last columns are numbers of the server's own."""
    def session(database: postgres.Database) -> list[list[str]]:
        address = (f"Driver=PostgreSQL Unicode;Server={HOST};Port={database.port};Database={database.name};"
                   f"Uid=postgres;Pwd={postgres.PASSWORD};ConnSettings=SET search_path = shop")
        script = "help\nhelp orders\nSELECT id, total FROM orders ORDER BY 1\n"
        lines = run("isql", "-b", "-d|", "-k", address, stdin=script).checked().splitlines()
        return [line.split("|")[:18] for line in lines]

    ours, theirs = map(session, both)
    assert ours == theirs and ["1", "10.50"] in ours
    assert ["browsed", "shop", "orders", "total"] in [row[:4] for row in ours]


def test_postgres_fdw_imports_and_queries(mixed: Served, database: postgres.Database) -> None:
    database.execute(f"""
        CREATE EXTENSION postgres_fdw;
        CREATE SERVER weft FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '{HOST}', port '{mixed.pg_port}', fetch_size '2');
        CREATE USER MAPPING FOR postgres SERVER weft;
        IMPORT FOREIGN SCHEMA shop FROM SERVER weft INTO public; IMPORT FOREIGN SCHEMA my FROM SERVER weft INTO public;
        IMPORT FOREIGN SCHEMA lite LIMIT TO (stock) FROM SERVER weft INTO public;
        IMPORT FOREIGN SCHEMA files EXCEPT (bad) FROM SERVER weft INTO public""")
    assert database.execute("""
        SELECT name, total::text, tags, count, why, (SELECT sum(weight) FROM lines WHERE order_id = o.id)
        FROM orders o JOIN people USING (id) JOIN stock ON item = id LEFT JOIN returns ON order_id = id
        WHERE code <> 'b' AND placed > '2031-01-01' AND id = ANY ('{1,2,3}') ORDER BY id""") == [
        ("Ann", "10.50", ["x", "y"], 5, "late", 1.75), ("Bo", "7.25", [], 0, None, None)]
    assert database.execute("SELECT count(*), max(credit)::text FROM people") == [(2, "2.50")]
    database.execute("ANALYZE lines")
    assert database.execute("SELECT reltuples FROM pg_class WHERE relname = 'lines'") == [(3,)]
