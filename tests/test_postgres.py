"""PostgreSQL as a source: names, pushdown, streaming, and faults."""

import signal
import socket
import subprocess
import time

import pytest

from harness.paths import WEFT
from harness.postgres import PASSWORD, Database, free_port
from harness.process import attach, weft

STREAM = "CREATE VIEW stream AS SELECT generate_series(1, 100000000000) AS n"
STALLED = "CREATE VIEW stream AS SELECT 1 AS n FROM pg_sleep(1000)"
COPIES = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'COPY%' AND state = 'active'"


def wait_for_copies(database: Database, count: int) -> None:
    deadline = time.monotonic() + 30
    while database.execute(f"SELECT count(*) {COPIES}") != [(count,)]:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(database: Database, query: str) -> subprocess.Popen:
    return subprocess.Popen([WEFT, *attach(pg=database.url), "-c", query], stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, text=True)


def test_names(database: Database) -> None:
    database.execute("""
        CREATE SCHEMA a; CREATE SCHEMA b;
        CREATE TABLE t AS SELECT 1 AS v; CREATE TABLE a.t AS SELECT 2 AS v; CREATE TABLE a."Mixed" AS SELECT 3 AS "V";
        CREATE TABLE a.twice (); CREATE TABLE b.twice ()""")
    pg = attach(pg=database.url)
    assert weft('SELECT t.v, x.v, y.v, mixed.v FROM t, pg.a.t x, A.T y, pg.mixed', *pg).rows() == [["1", "2", "2", "3"]]
    assert "a.twice or b.twice" in weft("SELECT 1 FROM pg.twice", *pg).err
    assert "error[unknown-table]" in weft('SELECT 1 FROM pg."mixed"', *pg).err
    assert "pg.t or two.t" in weft("SELECT 1 FROM t", *pg, *attach(two=database.url)).err


@pytest.mark.parametrize("query, sent", [
    ("SELECT id FROM t WHERE s = 'it''s' AND id > 1.5",
     """SELECT "id" FROM "public"."t" WHERE "s" = 'it''s' AND "id" > 1.5"""),
    ("SELECT id FROM t WHERE s < 'a' LIMIT 3", """SELECT "id" FROM "public"."t" WHERE "s" COLLATE "C" < 'a' LIMIT 3"""),
    ("SELECT id FROM t WHERE upper(s) = 'A' AND id < 9 LIMIT 3", 'SELECT "id", "s" FROM "public"."t" WHERE "id" < 9'),
    ("SELECT count(*) FROM t", 'SELECT NULL FROM "public"."t"'),
])
def test_request(database: Database, query: str, sent: str) -> None:
    database.execute("CREATE TABLE t (id integer, s text, unread bytea)")
    assert f"Request pg: {sent}  (" in weft(query, *attach(pg=database.url), "--explain").checked()


@pytest.mark.parametrize("condition, ids", [
    ("s < 'a'", [2]), ("s > padded", [3]), ("loose = 'a'", [1]), ("loose LIKE 'a'", [1]), ("loose <> s", [3]),
    ("padded = 'a'", [1]), ("padded = 'a '", []), ("padded LIKE '%a'", [1]), ("address = '10.0.0.0/8'", [2]),
])
def test_filters_ignore_the_servers_collations(database: Database, condition: str, ids: list[int]) -> None:
    database.execute("""
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE TABLE t (id integer, s text, loose text COLLATE loose, padded char(4), address cidr);
        INSERT INTO t VALUES (1, 'a', 'a', 'a', NULL), (2, 'B', 'B', 'b', '10.0.0.0/8'), (3, 'a', 'A', 'B', NULL)""")
    for options in [[], ["--no-pushdown"]]:
        result = weft(f"SELECT id FROM t WHERE {condition}", *attach(pg=database.url), *options)
        assert result.rows() == [[str(i)] for i in ids]


def test_database_in_another_encoding(server: Database) -> None:
    database = server.create("windows", "ENCODING 'WIN1252' LOCALE 'C'")
    database.execute("CREATE TABLE t AS SELECT unnest(ARRAY['€', 'é']) AS s")
    assert weft("SELECT s FROM t WHERE s > 'é' AND s <> '🍵'", *attach(pg=database.url)).rows() == [["€"]]


def test_number_that_weft_cannot_hold(database: Database) -> None:
    database.execute("CREATE TABLE t AS SELECT 1e40 AS v")
    result = weft("SELECT v FROM t", *attach(pg=database.url))
    assert result.status == 1 and 'column "v" of pg.t overflows the 38 digits' in result.err


@pytest.mark.parametrize("odd", ["[0:1]={1,2}", "{{1},{2}}"])
def test_irregular_arrays_read_as_text(database: Database, odd: str) -> None:
    database.execute(f"CREATE TABLE t (v integer[]); INSERT INTO t VALUES ('{{3}}'), ('{odd}')")
    assert weft("SELECT v FROM t", *attach(pg=database.url), "--format=json").json() == [{"v": "{3}"}, {"v": odd}]


def test_session_is_read_only(database: Database) -> None:
    database.execute("CREATE SEQUENCE s; CREATE VIEW v AS SELECT nextval('s')")
    result = weft("SELECT * FROM v", *attach(pg=database.url))
    assert result.status == 1 and 'source "pg" failed' in result.err and "read-only" in result.err


def test_connection_faults_hide_the_password(server: Database) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        urls = {
            "Connection refused": Database(free_port()).url,
            "password authentication failed": server.url.replace(PASSWORD, PASSWORD + "x"),
            "no answer within 1 s": Database(silent.getsockname()[1]).url + "?connect_timeout=1",
            "not a valid": server.url.replace(PASSWORD, PASSWORD + "%zz"),
            "ambiguous": server.url.replace(PASSWORD, "a@" + PASSWORD),
            "unknown kind of address": server.url.replace("postgresql", "oracle"),
        }
        for words, url in urls.items():
            result = weft("SELECT * FROM pg.t", *attach(pg=url))
            assert result.status != 0 and words in result.err and '"pg"' in result.err and PASSWORD not in result.err
    assert PASSWORD not in weft("", server.url).err


def test_unused_source_is_not_contacted() -> None:
    assert weft("SELECT 1", *attach(pg=Database(free_port()).url)).rows() == [["1"]]


@pytest.mark.parametrize("view", [STREAM, STALLED], ids=["streaming", "stalled"])
@pytest.mark.parametrize("reason", [signal.SIGINT, signal.SIGPIPE])
def test_stopping_cancels_the_remote_query(database: Database, view: str, reason: signal.Signals) -> None:
    database.execute(view)
    with start(database, "SELECT * FROM stream") as process:
        wait_for_copies(database, 1)
        process.stdout.close() if reason == signal.SIGPIPE else process.send_signal(reason)
        assert process.wait(30) == 128 + reason
    wait_for_copies(database, 0)


def test_rows_stream_within_a_small_budget(database: Database) -> None:
    database.execute(STREAM)
    result = weft("SELECT sum(n) FROM (SELECT n FROM stream LIMIT 2000000) t", *attach(pg=database.url),
                  "--no-pushdown", "--memory-limit=4MB", "--threads=2")
    assert result.rows() == [["2000001000000"]]
    wait_for_copies(database, 0)


def test_server_lost_in_mid_result(database: Database) -> None:
    database.execute(STREAM)
    with start(database, "SELECT count(*) FROM stream") as process:
        wait_for_copies(database, 1)
        database.execute(f"SELECT pg_terminate_backend(pid) {COPIES}")
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (1, "") and 'source "pg"' in err
