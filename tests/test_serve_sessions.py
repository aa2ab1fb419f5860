"""What the clients of one server have to themselves, and what they share."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import psycopg
import pytest
from psycopg import errors

from harness import mariadb, mongodb, postgres
from harness.api import Apis, by_id
from harness.paths import ROOT
from harness.process import attach, weft
from harness.proxy import proxy
from harness.serving import serve


def rows(connection: psycopg.Connection[Any], query: str, **options: Any) -> list[tuple[Any, ...]]:
    return connection.execute(query, **options).fetchall()


def test_settings_and_objects_are_a_clients_own() -> None:
    script = "CREATE TABLE common AS SELECT 1 AS a; CREATE VIEW total AS SELECT sum(a) FROM common"
    with serve("-c", script, "--timezone=Europe/Oslo") as served, served.connect() as first, served.connect() as second:
        first.execute("SET timezone = 'Asia/Tokyo'; CREATE TABLE own (a text); INSERT INTO common VALUES (2)")
        noon = "SELECT '2030-01-01 12:00Z'::timestamptz::text, * FROM total"
        assert rows(first, noon) == [("2030-01-01 21:00:00+09", 3)]
        assert rows(second, noon) == [("2030-01-01 13:00:00+01", 1)]
        with pytest.raises(errors.UndefinedTable):
            second.execute("TABLE own")
        first.execute("DROP TABLE common CASCADE")
        first.execute("DISCARD ALL")
        assert rows(first, noon) == rows(second, noon)


def test_connections_and_statistics_are_shared(database: postgres.Database) -> None:
    database.execute("CREATE TABLE t AS SELECT n, md5(n::text) FROM generate_series(1, 5000) n; ANALYZE t")
    with proxy(database.port) as between, serve(*attach(pg=replace(database, port=between.port).url)) as served:
        received = []
        for _ in range(3):
            between.from_server = 0
            with served.connect() as connection:
                assert rows(connection, "SELECT count(*) FROM t WHERE n < 10") == [(9,)]
            received.append(between.from_server)
        assert between.connections == 1
        assert received[1] == received[2] < received[0] / 4


@pytest.mark.parametrize("prepare", [False, True])
def test_changed_table_is_noticed(prepare: bool, database: postgres.Database, my_database: mariadb.Database,
                                  tmp_path: Path) -> None:
    with serve(*attach(pg=database.url, my=my_database.url, files=tmp_path)) as served, served.connect() as connection:
        for change, file, expected in [
                ("CREATE TABLE t AS SELECT 1 AS a", "a\n1\n", (1,)),
                ("ALTER TABLE t ADD COLUMN b text DEFAULT 'x'", "a,b\n1,x\n", (1, "x")),
                ("ALTER TABLE t DROP COLUMN a", "b\nx\n", ("x",)),
                ("DROP TABLE t; CREATE TABLE t AS SELECT 7 AS b", "b\n7\n", (7,))]:
            for statement in change.split(";"):
                database.execute(statement)
                my_database.execute(statement)
            (tmp_path / "t.csv").write_text(file)
            for source in ["pg", "my", "files"]:
                assert rows(connection, f"TABLE {source}.t", prepare=prepare) == [expected]


def test_dropped_key_is_no_longer_relied_on(database: postgres.Database) -> None:
    database.execute("CREATE TABLE t (a integer PRIMARY KEY); INSERT INTO t VALUES (1); ANALYZE t")
    with serve(*attach(pg=database.url)) as served, served.connect() as connection:
        assert rows(connection, "SELECT DISTINCT a FROM t") == [(1,)]
        database.execute("ALTER TABLE t DROP CONSTRAINT t_pkey; INSERT INTO t VALUES (1)")
        assert rows(connection, "SELECT DISTINCT a FROM t") == [(1,)]


@pytest.mark.parametrize("in_parts", [False, True])
def test_a_wrong_guess_does_not_reach_the_client(in_parts: bool, tmp_path: Path) -> None:
    (tmp_path / "late.csv").write_text("a\n" + "1\n" * 3_000_000 + "x\n")
    with serve(*attach(files=tmp_path)) as served, served.connect(autocommit=False) as connection:
        with connection.cursor("named") if in_parts else connection.cursor() as cursor:
            assert cursor.execute("SELECT DISTINCT a FROM late ORDER BY a").fetchall() == [("1",), ("x",)]


def test_warning_and_late_failure_reach_the_client(tmp_path: Path) -> None:
    (tmp_path / "docs.ndjson").write_text('{"a": 1}\n')
    with serve(*attach(files=tmp_path)) as served, served.connect() as connection:
        warnings: list[str | None] = []
        connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
        assert rows(connection, "SELECT b FROM docs") == [(None,)]
        assert warnings == ["b is NULL, since no record of docs has it"]
        seen = 0
        with pytest.raises(errors.DivisionByZero):
            for _ in connection.cursor().stream("SELECT 1 / (100000 - n) FROM generate_series(1, 100000) n"):
                seen += 1
        assert seen > 0


def test_many_clients_over_every_kind_of_source(database: postgres.Database, my_database: mariadb.Database,
                                                mongo_database: mongodb.Database, apis: Apis) -> None:
    """Each gets what one program alone gets."""
    database.execute("CREATE TABLE orders AS SELECT n AS id, n % 50 AS item FROM generate_series(1, 20000) n")
    my_database.execute("CREATE TABLE stock AS SELECT seq AS item, seq * 2 AS count FROM seq_1_to_3000")
    mongo_database.insert("notes", [{"item": n, "text": f"note {n}"} for n in range(50)])
    apis.add(by_id, 'schema = { id = { type = "bigint", path = "id" }, name = "text" }', "/{id}", "items")
    options = [f"--catalog={apis.catalog}", f"--data={ROOT}/examples/makers.ttl", "--max-connections=2",
               *attach(pg=database.url, my=my_database.url, mongo=mongo_database.url, files=ROOT / "examples",
                       shop=f"sqlite:{ROOT}/examples/shop.db")]
    queries = [
        "SELECT item, count(*), max(count) FROM orders JOIN stock USING (item) WHERE id % {0} = 0 "
        "GROUP BY 1 ORDER BY 1",
        "SELECT text, name FROM notes JOIN items ON id = item::bigint WHERE item = {0}",
        "SELECT count(*) + {0} FROM sparql('SELECT * {{ ?s ?p ?o }}'), files.sales, shop.stores"]
    texts = [query.format(n) for query in queries for n in range(1, 5)]
    expected = [weft(text, *options).rows() for text in texts]
    with serve(*options) as served:
        def answers(start: int) -> list[Any]:
            with served.connect() as connection:
                found = {n % len(texts): rows(connection, texts[n % len(texts)]) for n in range(start, start + 24)}
                return [[[str(value) for value in row] for row in found[n]] for n in range(len(texts))]

        with ThreadPoolExecutor(12) as pool:
            assert list(pool.map(answers, range(12))) == [expected] * 12
