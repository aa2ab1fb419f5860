"""`weft serve` answers the messages of PostgreSQL's protocol as PostgreSQL does."""

import random
import struct
from collections.abc import Iterator
from typing import Any

import pytest

from harness import postgres, wire
from harness.serving import Served, serve
from harness.wire import FLUSH, SYNC, Reply, bind, close, describe, execute, parse, query

TEN = "SELECT n, 'row ' || n AS label FROM generate_series(1, 10) n"
MANY = "SELECT n FROM generate_series(1, 5000) n"


def queries(*texts: str) -> list[bytes]:
    return [query(text) for text in texts]


def run(text: str, *values: bytes | None, types: tuple[int, ...] = (), **options: Any) -> list[bytes]:
    return [parse(text, types=types), bind(*values, **options), describe("P"), execute(), SYNC]


def inferred(text: str) -> list[bytes]:
    return [parse(text), describe("S"), SYNC]


CONVERSATIONS = {
    "one query": queries(TEN),
    "no rows": queries("SELECT 1 AS a WHERE false"),
    "empty": queries("", " ; ", "-- nothing") + run(""),
    "several statements": queries("SELECT 1; SELECT 2, 3;; VALUES ('a')"),
    "an error ends a script": queries("SELECT 1; SELECT 1 / 0; SELECT 3"),
    "a syntax error comes first": queries("SELECT 1; SELEC 2", "SELECT 'é', FROM"),
    "kinds of error": queries("SELECT * FROM absent", "SELECT absent", "SELECT absent(1)", "SELECT 'é', 'x'::integer",
                              "SELECT 1::absent", "SELECT 2147483647 + 1", "SELECT (VALUES (1), (2))",
                              "SELECT true + 1", "SELECT a FROM (VALUES (1)) x (a), (VALUES (2)) y (a)",
                              "SELECT a, count(*) FROM (VALUES (1)) x (a)", "SELECT true::date", "SET absent = 1"),
    "temporary objects": queries("CREATE TEMP TABLE t (a integer PRIMARY KEY, b varchar(2) NOT NULL)",
                                 "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "INSERT INTO t VALUES (1, 'a')",
                                 "INSERT INTO t VALUES (3, NULL)", "INSERT INTO t VALUES (3, 'long')",
                                 "CREATE TEMP TABLE t (a integer)", "CREATE TEMP TABLE u AS SELECT a FROM t",
                                 "CREATE TEMP VIEW v AS SELECT a FROM u", "CREATE INDEX ON t (b)", "TABLE v",
                                 "DROP VIEW v", "DROP TABLE u", "DISCARD TEMP", "TABLE t"),
    "transactions": queries("BEGIN", "BEGIN", "SELECT 1", "COMMIT", "COMMIT", "ROLLBACK",
                            "START TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
                            "SHOW transaction_isolation", "COMMIT AND CHAIN", "ABORT", "SHOW transaction_isolation",
                            "BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; SHOW transaction_isolation; END",
                            "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                            "SHOW transaction_isolation", "UNLISTEN *"),
    "a failed transaction": queries("BEGIN", "SELECT 1 / 0", "SELECT 1", "") + run("SELECT 1") + queries("COMMIT", TEN),
    "rollback": queries("CREATE TEMP TABLE t (a integer); INSERT INTO t VALUES (1)", "BEGIN",
                        "SET timezone = 'Asia/Tokyo'",
                        "INSERT INTO t VALUES (2)", "CREATE UNIQUE INDEX i ON t (a)", "CREATE TEMP TABLE u (b text)",
                        "ROLLBACK", "INSERT INTO t VALUES (1)", "TABLE t", "TABLE u", "SHOW timezone",
                        "INSERT INTO t VALUES (3); DROP TABLE t; SELECT 1 / 0", "TABLE t"),
    "savepoints": queries("SAVEPOINT a", "BEGIN", "CREATE TEMP TABLE t AS SELECT 1 AS a", "SAVEPOINT a",
                          "INSERT INTO t VALUES (2)", "SAVEPOINT b", "SELECT 1 / 0", "RELEASE b", "ROLLBACK TO b",
                          "TABLE t", "ROLLBACK TO a", "TABLE t", "RELEASE b", "ROLLBACK TO a", "RELEASE a", "COMMIT",
                          "TABLE t"),
    "local settings": queries("BEGIN", "SET LOCAL timezone = 'Asia/Tokyo'", "SELECT '2030-01-01 00:00Z'::timestamptz",
                              "COMMIT", "SELECT '2030-01-01 00:00Z'::timestamptz", "SET application_name = 'a'",
                              "RESET application_name"),
    "cursors": queries(f"DECLARE c CURSOR FOR {TEN}", "BEGIN", f"DECLARE c NO SCROLL CURSOR FOR {TEN}",
                       f"DECLARE d BINARY CURSOR FOR {MANY}", "FETCH c", "FETCH 2 FROM d", "MOVE 3 IN c",
                       "FETCH FORWARD 2 c", "MOVE 4990 d", "FETCH ALL d", "FETCH ALL c", "FETCH c", "CLOSE c",
                       "FETCH c", "ROLLBACK", "FETCH d", "CLOSE ALL"),
    "held cursors": queries(f"DECLARE c CURSOR WITH HOLD FOR {TEN}", "FETCH 2 c",
                            f"DECLARE c CURSOR WITH HOLD FOR {TEN}",
                            f"BEGIN; DECLARE d CURSOR WITH HOLD FOR {TEN}; ROLLBACK", "FETCH d", "FETCH c",
                            "DISCARD ALL", "FETCH c", "BEGIN; DECLARE e CURSOR FOR SELECT 'é', absent"),
    "a cursor does not see later rows": queries("BEGIN; CREATE TEMP TABLE t AS " + MANY, "DECLARE c CURSOR FOR TABLE t",
                                                "INSERT INTO t VALUES (0)", "MOVE ALL c", "SELECT count(*) FROM t"),
    "a cursor with values": queries("BEGIN") + run("DECLARE c CURSOR FOR SELECT generate_series(1, $1::integer)", b"5")
    + run("FETCH 2 c", results=[1]) + inferred("FETCH 2 c") + queries("FETCH 9 c"),
    "PREPARE": queries("PREPARE p (integer, numeric(4, 1)) AS SELECT $1 + 1, $2 > 0, DATE '2030-01-01' < $3",
                       "EXECUTE p (1 + (2), 2.25, '2031-01-01')", "EXECUTE p (1)", "PREPARE p AS SELECT 1",
                       "PREPARE q AS " + TEN, "EXECUTE q", "DEALLOCATE p", "EXECUTE p (1, 2, NULL)", "DEALLOCATE p")
    + run("EXECUTE q") + [bind(statement="q"), execute(), SYNC] + queries("DEALLOCATE ALL", "EXECUTE q"),
    "COPY": queries(f"COPY ({TEN}) TO STDOUT",
                    "COPY (SELECT E'a\\n\"b', NULL UNION ALL SELECT '', 'c') TO STDOUT CSV HEADER",
                    f"COPY ({MANY}) TO STDOUT (FORMAT binary)", "COPY (SELECT 1 WHERE false) TO STDOUT BINARY",
                    "COPY (SELECT 1 WHERE false) TO STDOUT") + run(f"COPY ({TEN}) TO STDOUT"),
    "extended": run(TEN) + run(TEN, results=[1]) + run(TEN, results=[1, 0]) + run("SET application_name = 'b'")
    + [parse(TEN), bind(), execute(), SYNC],
    "described ahead": [parse(TEN, "s"), describe("S", "s"), bind(statement="s", results=[1]), describe("P"), FLUSH,
                        execute(), SYNC] + inferred("BEGIN") + inferred("CREATE TEMP TABLE t (a integer)")
    + queries("TABLE t"),
    "row limits": [parse(TEN), bind(portal="p"), describe("P", "p"), execute("p", 4), execute("p", 6), execute("p", 1),
                   execute("p"), SYNC, execute("p"), SYNC, parse(MANY), bind(), execute(rows=3000), execute(), SYNC],
    "portals side by side": queries("BEGIN") + [
        parse(TEN, "s"), bind(statement="s", portal="a"), bind(statement="s", portal="b"), execute("a", 2), SYNC,
        execute("b", 3), execute("a", 2), describe("P", "a"), close("P", "a"), close("S", "s"), close("S", "absent"),
        SYNC] + queries("FETCH 2 b", "COMMIT"),
    "a limit on what is no query": [parse("BEGIN"), bind(), execute(rows=1), SYNC,
                                    parse("SELECT set_config('application_name', 'c', false)"), bind(),
                                    execute(rows=1), SYNC] + queries("SHOW application_name"),
    "an error skips to Sync": [parse("SELEC"), bind(), execute(), SYNC,
                               parse("SELECT 1 / n FROM generate_series(0, 1) n"), bind(), execute(),
                               parse(TEN), SYNC, bind(statement="absent"), SYNC,
                               parse("SELECT 1; SELECT 2"), SYNC, parse(TEN, "s"), parse(TEN, "s"), SYNC,
                               bind(b"1", statement="s"), SYNC, describe("P", "absent"), SYNC],
    "parameters": run("SELECT $1 + 1, $2 || '!', $3 IS NULL, n FROM generate_series(1, 9) n WHERE n = ANY ($4) "
                      "LIMIT $5", b"41", "é'); --".encode(), None, b"{2,3,4}", b"2", types=(0, 0, 23))
    + run("SELECT $1 + 1", struct.pack("!i", 41), formats=[1]) + run("SELECT $1", b"x", types=(23,))
    + run("SELECT $1", b"{{1,2},{3,4}}", types=(1007,)),
    "types of parameters": inferred("SELECT $1, $2::integer, DATE '2030-01-01' < $3, upper($4), NOT $5 LIMIT $6")
    + inferred("SELECT n FROM generate_series(1, 9) n WHERE n = $1 AND n IN ($2, $3) AND n = ANY ($4)")
    + inferred("SELECT x FROM (VALUES (1.5, 2.5::float8)) v (x, y) WHERE x > $1 AND y BETWEEN $2 AND $3"),
    "a changed result": queries("CREATE TEMP TABLE t (a integer)") + [parse("TABLE t", "s"), describe("S", "s"), SYNC]
    + queries("DROP TABLE t; CREATE TEMP TABLE t (a text)") + [bind(statement="s"), execute(), SYNC],
}

VALUES = [
    "true", "(-2)::int2", "2147483647", "(-9223372036854775807)::int8", "1.5::real", "'-Infinity'::float8",
    "1e-300::float8",
    *(f"'{number}'::numeric" for number in ["0", "0.000", "-1", "10000", "0.0001", "0.00001", "123456.789", "-1e20",
                                            "1e-30", "9" * 38, "0." + "9" * 38, "NaN", "Infinity", "-Infinity"]),
    "12.5::numeric(9, 3)", "'é😀'::text", "''::text", "'\\x00ff'::bytea", "DATE '1999-12-31'", "DATE 'infinity'",
    "DATE '-infinity'", "TIME '24:00'", "TIMESTAMP '1969-07-20 20:17:40.5'", "TIMESTAMPTZ '2030-06-01 12:00+02'",
    "TIMESTAMP '-infinity'", "INTERVAL '-1 year 2 days 3.5 seconds'", "'f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid",
    "'{\"a\":  [1]}'::json", "'{\"a\":  [1]}'::jsonb", "ARRAY[1, NULL, 3]", "ARRAY[['a', 'b'], ['c d', NULL]]",
    "'{}'::date[]", "ARRAY[1.5, 2]::numeric[]", "NULL::integer",
]


@pytest.fixture(scope="module")
def served() -> Iterator[Served]:
    with serve() as running:
        yield running


def gist(reply: Reply) -> Any:
    """Without the wording of a failure, and without the table that a column comes from."""
    kind, body = reply
    if kind in "EN":
        fields = wire.fields_of(body)
        return kind, fields["C"], fields.get("P") if fields["C"] in ["42601", "42703"] else None
    if kind != "T":
        return reply
    columns, body = [], body[2:]
    while body:
        name, body = body.split(b"\0", 1)
        columns.append((name, *struct.unpack("!6xIh4xh", body[:18])))
        body = body[18:]
    return kind, columns


def answers(url: str, messages: list[bytes]) -> list[list[Any]]:
    """An answer that ends in an error has no more than that, since it may be found at any step."""
    with wire.logged_in(url) as link:
        link.send(*messages)
        rounds = [[gist(reply) for reply in link.until()] for each in messages if each[:1] in b"QS"]
    return [[each for each in replies if each[0] in "CEZ"] if any(each[0] == "E" for each in replies) else replies
            for replies in rounds]


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_conversation(name: str, served: Served, server: postgres.Database) -> None:
    pairs = zip(answers(served.url, CONVERSATIONS[name]), answers(server.url, CONVERSATIONS[name]), strict=True)
    assert [(number, own, theirs) for number, (own, theirs) in enumerate(pairs) if own != theirs] == []


@pytest.mark.parametrize("value", VALUES)
@pytest.mark.parametrize("form", [0, 1], ids=["text", "binary"])
def test_value_goes_out_and_comes_back(value: str, form: int, served: Served, server: postgres.Database) -> None:
    selection = run(f"SELECT {value} AS v", results=[form])
    [expected] = answers(server.url, selection)
    [(_, type_oid, *_)], field = expected[2][1], expected[3][1][2:]
    sent = None if field == b"\xff" * 4 else field[4:]
    echo = run("SELECT $1 AS v", sent, types=(type_oid,), formats=[form], results=[form])
    assert answers(served.url, selection + echo) == [expected, expected]


@pytest.mark.parametrize("type_oid, value", [
    (23, b"\0\0"), (25, b"\xff"), (25, b"a\0b"), (114, b"{"), (3802, b"\1[1"), (1082, struct.pack("!i", -2**31 + 5)),
    (1083, struct.pack("!q", -1)), (1114, struct.pack("!q", 2**63 - 5)), (600, b"\0" * 16),
    (1007, struct.pack("!7i", 2, 0, 23, 2**31 - 1, 1, 0, 1)), (1700, struct.pack("!5h", 1, 32767, 0, 0, 1))])
def test_bad_binary_value_names_its_parameter(type_oid: int, value: bytes, served: Served) -> None:
    with wire.logged_in(served.url) as link:
        replies = link.ask(*run("SELECT $1", value, types=(type_oid,), formats=[1]))
    assert [kind for kind, _ in replies] == ["1", "E", "Z"]
    assert wire.fields_of(replies[1][1])["M"].startswith("the parameter $1: ")


def test_lists_of_unequal_length_have_no_binary_form(served: Served) -> None:
    with wire.logged_in(served.url) as link:
        ragged = "SELECT array_agg(a) FROM (VALUES (ARRAY[1]), (ARRAY[2, 3])) v (a)"
        assert gist(link.ask(*run(ragged, results=[1]))[-2]) == ("E", "0A000", None)


def test_plan_is_rows(served: Served) -> None:
    with served.connect() as connection:
        cursor = connection.execute(f"EXPLAIN {TEN} ORDER BY label")
        assert cursor.description and cursor.description[0].name == "QUERY PLAN"
        assert [line for line, in cursor if "Sort" in line] and cursor.statusmessage == "EXPLAIN"
        [(plan,)] = connection.execute(f"EXPLAIN (ANALYZE, FORMAT json) {TEN}")
        assert plan["plan"]["rows"] == 10


def test_later_version_is_declined(served: Served) -> None:
    with wire.connected(served.pg_port) as link:
        replies = link.ask(wire.opening((3 << 16) + 2, **{"_pq_.fast": "on"}))
    assert replies[0] == ("v", struct.pack("!II", 3 << 16, 1) + b"_pq_.fast\0") and replies[-1] == ("Z", b"I")


def test_damaged_conversations_end_only_their_own_connection(served: Served) -> None:
    chance = random.Random(1)
    with served.connect() as bystander:
        for _ in range(300):
            messages = chance.choice(list(CONVERSATIONS.values()))
            damaged = bytearray(b"".join(chance.sample(messages, len(messages)) if chance.random() < 0.5 else messages))
            for _ in range(chance.randrange(3)):
                damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 127, 255, chance.randrange(256)])
            with wire.connected(served.pg_port) as link:
                link.send(wire.opening(), bytes(damaged))
                link.link.shutdown(1)
                replies = link.until("none")
            assert "XX000" not in [wire.fields_of(body)["C"] for kind, body in replies if kind == "E"]
        assert bystander.execute("SELECT 1").fetchall() == [(1,)]
