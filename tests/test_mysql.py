"""MySQL and MariaDB as a source: types, names and addresses."""

import os
from dataclasses import replace
from decimal import Decimal
from typing import Any

import pytest

from harness.mariadb import Database
from harness.postgres import PASSWORD, free_port
from harness.process import attach, weft
from harness.proxy import proxy

# A declaration, a value in MariaDB's spelling, the type in Weft, and the value in its JSON.
TYPES: list[tuple[str, str, str, Any]] = [
    ("tinyint", "-128", "smallint", -128),
    ("tinyint unsigned", "255", "smallint", 255),
    ("boolean", "2", "smallint", 2),
    ("smallint unsigned", "65535", "integer", 65535),
    ("mediumint", "-8388608", "integer", -8388608),
    ("int unsigned zerofill", "4294967295", "bigint", 4294967295),
    ("bigint", "-9223372036854775808", "bigint", -2 ** 63),
    ("bigint unsigned", "18446744073709551615", "numeric(20,0)", 2 ** 64 - 1),
    ("decimal(10, 3)", "-1.5", "numeric(10,3)", Decimal("-1.5")),
    ("decimal(65, 2)", "12.25", "numeric", Decimal("12.25")),
    ("float", "0.1", "real", Decimal("0.1")),
    ("double", "1e300", "double precision", Decimal("1e300")),
    ("bit(9)", "b'100000001'", "bigint", 257),
    ("bit(64)", "~0", "numeric(20,0)", 2 ** 64 - 1),
    ("year", "2031", "smallint", 2031),
    ("date", "'1000-01-01'", "date", "1000-01-01"),
    ("datetime(6)", "'9999-12-31 23:59:59.999999'", "timestamp", "9999-12-31 23:59:59.999999"),
    ("timestamp(3)", "'2031-03-14 01:02:03.5'", "timestamptz", "2031-03-14 01:02:03.5+00"),
    ("time(2)", "'-838:59:58.25'", "interval", "-838:59:58.25"),
    ("char(5)", "'ab '", "text", "ab"),
    ("varchar(5) CHARACTER SET latin1", "'é€ '", "text", "é€ "),
    ("varchar(5) CHARACTER SET utf16", "'🍵'", "text", "🍵"),
    ("longtext", "repeat('é', 70000)", "text", "é" * 70000),
    ("enum('b', 'a')", "'a'", "text", "a"),
    ("set('b', 'a')", "'a,b'", "text", "b,a"),
    ("binary(3)", "x'ff00'", "bytea", "\\xff0000"),
    ("blob", "''", "bytea", "\\x"),
    ("json", """'{"a": [1]}'""", "json", {"a": [1]}),
    ("uuid", "'123e4567-e89b-12d3-a456-426614174000'", "uuid", "123e4567-e89b-12d3-a456-426614174000"),
    ("inet6", "'::1'", "text", "::1"),
    ("point", "point(1, 2)", "text", "POINT(1 2)"),
]


@pytest.fixture(params=["my_server", "mysql_server"])
def either(request: pytest.FixtureRequest) -> Database:
    """An empty database of MariaDB, and one of MySQL."""
    return request.getfixturevalue(request.param).create(f"test_{os.urandom(6).hex()}")


def test_every_type(either: Database) -> None:
    types = [each for each in TYPES if either.is_mariadb or each[0] not in ("uuid", "inet6")]
    columns = ", ".join(f"c{i} {declared} NULL" for i, (declared, *_) in enumerate(types))
    values = ", ".join(value for _, value, *_ in types)
    either.execute(f"CREATE TABLE t ({columns}); INSERT INTO t VALUES ({values}); INSERT INTO t VALUES ()")
    my = attach(my=either.url)
    assert [row[1] for row in weft("DESCRIBE my.t", *my).rows()] == [name for _, _, name, _ in types]
    full, empty = weft("SELECT * FROM my.t", *my, "--format=json").json()
    assert list(full.values()) == [value for *_, value in types] and set(empty.values()) == {None}

    comparable = [f"c{i}" for i, (_, _, name, _) in enumerate(types) if name != "json"]
    script = "".join(f"SELECT {c}, count(*) FROM my.t GROUP BY 1 ORDER BY 1 NULLS FIRST;"
                     f"SELECT count(*) FROM my.t a JOIN my.t b USING ({c});" for c in comparable)
    assert weft(script, *my).checked() == weft(script, *my, "--no-pushdown").checked()


@pytest.mark.parametrize("declared", ["date", "datetime"])
def test_dates_that_do_not_exist_are_null(either: Database, declared: str) -> None:
    either.execute(f"""
        SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE t (d {declared} NOT NULL);
        INSERT INTO t VALUES ('0000-00-00'), ('2031-00-01'), ('2031-02-30'), ('0000-01-01'), ('2031-02-28')""")
    my = attach(my=either.url)
    script = """SELECT count(d), min(d)::date, max(d)::date FROM t; SELECT count(*) FROM t WHERE d IS NULL;
                SELECT count(*) FROM t WHERE d < '2032-01-01'"""
    assert weft(script, *my).rows()[::2] == [["1", "2031-02-28", "2031-02-28"], ["4"], ["1"]]
    assert weft(script, *my, "--no-pushdown").out == weft(script, *my).out
    assert 'column "d" of my.t holds a date that does not exist' in weft("SELECT d FROM t", *my).err


def test_timestamps_compare_with_any_instant(either: Database) -> None:
    either.execute("CREATE TABLE t (at timestamp NULL, KEY (at)); INSERT INTO t VALUES ('2031-01-01'), (NULL)")
    query = "SELECT count(*) FROM t WHERE at > '1900-01-01' AND at < '2999-01-01' AND at <> 'infinity'"
    assert weft(query, *attach(my=either.url)).rows() == [["1"]]


def test_names(either: Database) -> None:
    other = either.create(either.name + "_other")
    either.execute("CREATE TABLE Mixed AS SELECT 1 AS V; CREATE VIEW `a``'\\b` AS SELECT 2 AS `c``d`")
    other.execute("CREATE TABLE far AS SELECT 3 AS v")
    my = attach(my=either.url)
    query = f"""SELECT mixed.v, x."c`d", far.v FROM my.mixed, my."a`'\\b" x, my.{other.name}.far"""
    assert weft(query, *my).rows() == [["1", "2", "3"]]
    assert 'did you mean "Mixed"' in weft("SELECT 1 FROM my.mixd", *my).err
    assert "error[unknown-table]" in weft('SELECT 1 FROM my."🍵"', *my).err


def test_text_equality_can_use_the_index(my_database: Database) -> None:
    my_database.execute("""CREATE TABLE t (s varchar(20), KEY (s));
                           INSERT INTO t SELECT concat('k', seq) FROM seq_1_to_5000;
                           INSERT INTO t VALUES ('K7'), ('k7 ')""")
    query, my = "SELECT s FROM t WHERE s = 'k7'", attach(my=my_database.url)
    assert weft(query, *my).rows() == [["k7"]]
    request = weft(query, *my, "--explain", "--format=json").json()["plan"]["text"]
    assert my_database.execute(f"EXPLAIN {request}")[0][3] == "ref"


def test_connection_faults_hide_the_password(my_server: Database) -> None:
    urls = {
        "Can't connect": Database(free_port()).url,
        "Access denied": my_server.url.replace(PASSWORD, PASSWORD + "x"),
        "Unknown database": my_server.url + "x",
        "write a % as %25": my_server.url.replace(PASSWORD, PASSWORD + "%zz"),
        "write @ as %40": my_server.url.replace(PASSWORD, "a/" + PASSWORD),
        "its options are": f"{my_server.url}?{PASSWORD}=1",
    }
    for words, url in urls.items():
        result = weft("SELECT * FROM my.t", *attach(my=url))
        assert result.status != 0 and words in result.err and '"my"' in result.err and PASSWORD not in result.err


@pytest.mark.parametrize("setup, query, expected", [
    ("""CREATE TABLE t (id int, s varchar(9)); INSERT INTO t VALUES (1, 'a'), (2, 'A'), (3, 'a ');
        CREATE TABLE u (s varchar(9)); INSERT INTO u VALUES ('a')""",
     "SELECT id FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.s = t.s) ORDER BY id", ["2", "3"]),
    ("CREATE TABLE t (id int, x double); INSERT INTO t VALUES (1, 1e20), (2, 1), (3, 1)",
     "SELECT sum(x) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t ORDER BY id DESC LIMIT 1", ["2"]),
    ("CREATE TABLE t (s varchar(9) COLLATE utf8mb4_nopad_bin, KEY (s)); INSERT INTO t VALUES ('ab'), ('a😀'), ('b')",
     "SELECT count(*) FROM t WHERE s LIKE 'a%'", ["2"]),
    ("CREATE TABLE t (s char(4) COLLATE utf8mb4_nopad_bin, KEY (s)); INSERT INTO t VALUES ('a'), ('a\\t')",
     "SELECT count(*) FROM t WHERE s > 'a'", ["1"]),
    ("CREATE VIEW t AS SELECT seq AS id, CAST(seq AS SIGNED) / 7 AS r FROM seq_1_to_3",
     "SELECT id FROM t WHERE r = 0.2857", ["2"]),
    ("CREATE TABLE t (i bigint, d date); INSERT INTO t VALUES (NULL, '2031-01-01'), (NULL, '2031-01-01')",
     "SELECT count(*) FROM t a LEFT JOIN LATERAL (SELECT a.i FROM t WHERE d IS NOT DISTINCT FROM a.d) b ON a.i = b.i",
     ["2"]),
    ("CREATE TABLE t (i int)", "SELECT coalesce(sum(NULL::integer), 1) FROM t UNION SELECT i FROM t", ["1"]),
], ids=["subquery cache", "moving sum", "prefix in an index", "padding", "hidden digits", "NULL key", "typed NULL"])
def test_shortcuts_of_the_server_change_no_answer(my_database: Database, setup: str, query: str,
                                                  expected: list[str]) -> None:
    my_database.execute(setup)
    for options in [[], ["--no-pushdown"]]:
        assert weft(query, *attach(my=my_database.url), *options).rows() == [[value] for value in expected]


@pytest.mark.parametrize("declared, value", [("double", "1e308"), ("decimal(38)", "9" * 38)])
def test_sum_overflows_in_either_place(either: Database, declared: str, value: str) -> None:
    either.execute(f"CREATE TABLE t (x {declared}); INSERT INTO t VALUES ({value}), ({value})")
    for options in [[], ["--no-pushdown"]]:
        assert "error[overflow]" in weft("SELECT sum(x) FROM t", *attach(my=either.url), *options).err


def test_sample_spans_the_widest_keys(my_database: Database) -> None:
    my_database.execute(f"""CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t SELECT seq FROM seq_1_to_3000;
                            INSERT INTO t VALUES ({-2 ** 63}), ({2 ** 63 - 1}); ANALYZE TABLE t""")
    assert "Request my" in weft("SELECT * FROM t WHERE id < 9", *attach(my=my_database.url), "--explain").checked()


@pytest.mark.parametrize("setup, query, expected", [
    ("""CREATE TABLE a (i int); INSERT INTO a VALUES (NULL);
        CREATE TABLE b (t int, j smallint); INSERT INTO b VALUES (1, 0); ANALYZE TABLE a, b""",
     "SELECT 0 FROM a WHERE i NOT IN (SELECT count(*) FROM b WHERE j = i GROUP BY t)", ["0"]),
    ("CREATE TABLE t (k int, j json); INSERT INTO t VALUES (2, json_array(repeat('x', 400000))), (1, '[]')",
     "SELECT length(j::text) FROM (SELECT * FROM t ORDER BY k LIMIT 5) s", ["2", "400004"]),
    ("CREATE TABLE t (i int, s varchar(9) CHARACTER SET latin1); INSERT INTO t VALUES (1, 'x'), (2, 'É')",
     "SELECT min(s) FROM t GROUP BY i ORDER BY 1", ["x", "É"]),
    ("CREATE TABLE t (s varchar(9) COLLATE utf8mb4_bin); INSERT INTO t VALUES ('a')",
     "SELECT count(*) FROM t WHERE s = NULL::text OR s IN ('b', NULL)", ["0"]),
], ids=["correlated IN", "long value in a sort", "least of another charset", "NULL beside a collation"])
def test_what_mysql_does_otherwise(either: Database, setup: str, query: str, expected: list[str]) -> None:
    either.execute(setup)
    for options in [[], ["--disable-rule=PLAN-COST"], ["--no-pushdown"]]:
        assert weft(query, *attach(my=either.url), *options).rows() == [[value] for value in expected]


def test_catalog_that_breaks_off_anywhere(my_database: Database) -> None:
    my_database.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
    with proxy(my_database.port, fault="drop") as link:
        for link.after in range(100, 1500, 23):
            result = weft("SELECT * FROM my.t", *attach(my=replace(my_database, port=link.port).url))
            assert (result.status, result.out) == (0, "id\n1\n") or result.err.startswith("error[connection]")
