"""PostgreSQL as a source: names, types, pushdown, streaming and addresses."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from harness.pgbouncer import pooled
from harness.postgres import PASSWORD, Database, free_port
from harness.process import attach, weft
from harness.proxy import proxy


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
    ("SELECT id FROM t WHERE s = 'it''s' AND id > 1.5", """t1."id" FROM {} WHERE t1."s" = 'it''s' AND t1."id" > 1.5"""),
    ("SELECT id FROM t WHERE s < 'a' LIMIT 3", """t1."id" FROM {} WHERE (t1."s" COLLATE "C") < 'a' LIMIT 3"""),
    ("SELECT id FROM t WHERE initcap(s) = 'A' AND id < 9 LIMIT 3", 't1."id", t1."s" FROM {} WHERE t1."id" < 9'),
    ("SELECT count(*) FROM t", "count(*) FROM {}"),
])
def test_request(database: Database, query: str, sent: str) -> None:
    database.execute("CREATE TABLE t (id integer, s text, unread bytea)")
    sent = sent.format('"public"."t" t1')
    assert f"Request pg: SELECT {sent}  (" in weft(query, *attach(pg=database.url), "--explain").checked()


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


def test_rows_stream_within_a_small_budget(database: Database) -> None:
    database.execute("CREATE VIEW stream AS SELECT generate_series(1, 100000000000) AS n")
    result = weft("SELECT sum(n) FROM (SELECT n FROM stream LIMIT 2000000) t", *attach(pg=database.url),
                  "--no-pushdown", "--memory-limit=4MB", "--threads=2")
    assert result.rows() == [["2000001000000"]]


def test_large_table_is_read_in_ranges_from_one_snapshot(database: Database) -> None:
    """Each row fills a page. Meanwhile, a writer moves an amount between the first range and the last."""
    database.execute("""
        CREATE UNLOGGED TABLE t (id integer PRIMARY KEY, amount integer, filler text) WITH (fillfactor = 10);
        INSERT INTO t SELECT i, 0, repeat('x', 500) FROM generate_series(1, 13000) i; ANALYZE t""")
    is_done = threading.Event()

    def write() -> None:
        with database.connect() as connection:
            while not is_done.wait(0.005):
                connection.execute("UPDATE t SET amount = amount + sign(id - 2) WHERE id IN (1, 13000)")

    with proxy(database.port, round_trip=0.02) as link, ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        result = weft("SELECT count(*), count(DISTINCT id), sum(amount) FROM t",
                      *attach(pg=replace(database, port=link.port).url), "--no-pushdown", "--threads=2")
        is_done.set()
        writer.result()
    assert result.rows() == [["13000", "13000", "0"]] and link.peak == 2


def test_many_groups_come_from_the_index_without_a_lasting_setting(database: Database) -> None:
    database.execute("""
        CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 300000) AS k; CREATE INDEX ON t (k); ANALYZE t;
        CREATE VIEW hashes AS SELECT current_setting('enable_hashagg') AS setting""")
    script = """SELECT setting || max FROM hashes, (SELECT max(n) FROM (SELECT count(*) n FROM t GROUP BY k) g) m;
                SELECT setting FROM hashes"""
    assert weft(script, *attach(pg=database.url), "--max-connections=1").rows()[::2] == [["off1"], ["on"]]


def test_types_that_weft_lacks_read_as_they_print(database: Database) -> None:
    database.execute("""
        CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN small AS numeric(4, 1); CREATE DOMAIN smaller AS small;
        CREATE TYPE pair AS (a integer, b text);
        CREATE TABLE t AS SELECT 'sad'::mood a, '{glad}'::mood[] b, 1.5::smaller c, (1, 'x y')::pair d, '::1'::inet e,
            '{10.0.0.1}'::inet[] f, '[1,3)'::int4range g, '(1,2)'::point h, B'101' i, '12:00+02'::timetz j,
            '<a/>'::xml k, 'infinity'::date l, '-infinity'::timestamp m, 'NaN'::numeric n,
            '{{1,NULL}}'::integer[] o""")
    with database.connect() as connection, connection.cursor().copy("COPY t TO STDOUT (FORMAT csv, HEADER)") as copy:
        printed = b"".join(copy).decode()
    assert weft("SELECT * FROM t", *attach(pg=database.url)).checked() == printed


def test_user_without_access_to_statistics(database: Database) -> None:
    database.execute(f"""CREATE ROLE {database.name} LOGIN PASSWORD '{PASSWORD}'; CREATE TABLE t AS SELECT 1 AS v;
                         GRANT SELECT ON t TO public; REVOKE SELECT ON pg_stats FROM public""")
    url = database.url.replace("//postgres:", f"//{database.name}:")
    assert weft("SELECT v FROM t", *attach(pg=url)).rows() == [["1"]]


def test_native_query_commits_nothing(database: Database) -> None:
    """Before version 16, a read-only transaction can make a large object."""
    weft("SELECT * FROM query('pg', 'SELECT lo_create(0)')", *attach(pg=database.url))
    assert database.execute("SELECT count(*) FROM pg_largeobject_metadata") == [(0,)]


def test_other_clients_of_a_pooler_notice_nothing(database: Database) -> None:
    database.execute("CREATE TABLE t AS SELECT 1 AS n; CREATE SEQUENCE s; CREATE VIEW v AS SELECT nextval('s')")
    settings = "SELECT name, setting FROM pg_settings WHERE name <> 'application_name' ORDER BY 1"
    with pooled(database) as pool:
        before, pg = pool.execute(settings), attach(pg=pool.url)
        assert weft("SELECT * FROM t, query('pg', 'SELECT 2') q", *pg).rows() == [["1", "2"]]
        assert "read-only" in weft("SELECT * FROM v", *pg).err
        assert pool.execute(settings) == before
        pool.execute("INSERT INTO t VALUES (2)")


def test_right_to_some_columns_of_a_large_table(database: Database) -> None:
    user = f"{database.name}_reader"
    database.execute(f"""CREATE TABLE t (a int, b text) WITH (fillfactor = 10);
                         INSERT INTO t SELECT n, repeat('x', 800) FROM generate_series(1, 9000) n; ANALYZE t;
                         CREATE USER {user} PASSWORD '{PASSWORD}'; GRANT SELECT (a) ON t TO {user}""")
    pg = attach(pg=database.url.replace("postgres:", f"{user}:"))
    assert len(weft("SELECT a FROM t", *pg, "--threads=2").rows()) == 9000


def test_join_wider_than_a_select_list(database: Database) -> None:
    for name in "ab":
        database.execute(f"CREATE TABLE {name} AS SELECT 1 AS id, {', '.join(f'{n} AS {name}{n}' for n in range(900))}")
    rows = weft("SELECT * FROM a JOIN b USING (id)", *attach(pg=database.url)).rows()
    assert rows == [["1"] + 2 * [str(n) for n in range(900)]]
