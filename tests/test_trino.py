"""Trino as a source: its types, its dialect, and its protocol.

WEFT_TRINO_SEEDS, as FIRST:END, runs other seeds of the random queries.
"""

import json
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from harness.differential import same_answer
from harness.paths import WEFT
from harness.plans import outcome_of
from harness.postgres import PASSWORD
from harness.process import attach, explained, weft
from harness.script import run_each
from harness.sparql.web import OTHER_HOST, Front, Reply, Request, closed_port, fetch, refusal, serving
from harness.trino import wait_until
from harness.trino_lab import Lab, token_for
from harness.trino_queries import failure_as_source

SEEDS = range(*map(int, os.environ.get("WEFT_TRINO_SEEDS", "0:1").split(":")))
ENDLESS = 'SELECT * FROM t."tpch.sf1000".lineitem'

# A value as Trino spells it, its type in Weft, and how that prints.
VALUES = [
    ("true", "boolean", "t"),
    ("TINYINT '-128'", "smallint", "-128"),
    ("-9223372036854775808", "bigint", "-9223372036854775808"),
    ("REAL '0.1'", "real", "0.1"),
    ("nan()", "double precision", "NaN"),
    ("-infinity()", "double precision", "-Infinity"),
    ("DOUBLE '4.9e-324'", "double precision", "5e-324"),
    (f"DECIMAL '-{'9' * 28}.{'0' * 9}1'", "numeric", f"-{'9' * 28}.{'0' * 9}1"),
    ("DECIMAL '0.00000000000000000010'", "numeric", "0.00000000000000000010"),
    ("'it''s \\ \"😀\" '", "text", "it's \\ \"😀\" "),
    ("CAST('ab' AS char(5))", "text", "ab"),
    ("X'00ff10'", "bytea", "\\x00ff10"),
    ("DATE '1582-10-10'", "date", "1582-10-10"),
    ("DATE '0044-03-15'", "date", "0044-03-15"),
    ("DATE '-0043-03-15'", "date", "0044-03-15 BC"),
    ("DATE '0000-02-29'", "date", "0001-02-29 BC"),
    ("DATE '12345-06-07'", "date", "12345-06-07"),
    ("TIME '23:59:59.999999'", "time without time zone", "23:59:59.999999"),
    ("TIME '01:02:03+04:00'", "text", "01:02:03+04:00"),
    ("TIMESTAMP '2031-03-09 02:30:00.000001'", "timestamp without time zone", "2031-03-09 02:30:00.000001"),
    ("TIMESTAMP '-0001-03-09 02:30:00'", "timestamp without time zone", "0002-03-09 02:30:00 BC"),
    # Both are 02:30 in Oslo.
    ("at_timezone(TIMESTAMP '2031-10-26 00:30:00 UTC', 'Europe/Oslo')", "timestamp with time zone",
     "2031-10-26 00:30:00+00"),
    ("at_timezone(TIMESTAMP '2031-10-26 01:30:00 UTC', 'Europe/Oslo')", "timestamp with time zone",
     "2031-10-26 01:30:00+00"),
    ("INTERVAL '-1 02:03:04.5' DAY TO SECOND", "interval", "-1 days -02:03:04.5"),
    ("INTERVAL '-1-6' YEAR TO MONTH", "interval", "-1 years -6 mons"),
    ("UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'", "uuid", "12151fd2-7586-11e9-8f9e-2a86e4085a59"),
    ("JSON '{\"a\": [1, null]}'", "json", '{"a":[1,null]}'),
    ("IPADDRESS '10.0.0.1'", "text", "10.0.0.1"),
]

HOSTILE = r"""
    CREATE TABLE memory.default.hostile AS SELECT * FROM (VALUES
      (1, 2147483647, 9223372036854775807, DECIMAL '0.50', nan(), 'x%', CAST('x' AS char(3)), DATE '2031-01-31'),
      (2, -2147483648, 9223372036854775807, -0.01, -0e0, 'x\', 'x ', DATE '0000-12-31'),
      (3, 0, -7, 99999999.99, 0e0, 'X_😀', '', DATE '2032-02-29'),
      (4, -7, 2, 3.00, infinity(), 'ｚ', 'x' || chr(9), NULL),
      (5, 7, NULL, 0.00, -1e300, '', NULL, DATE '2031-12-29'),
      (6, NULL, 0, NULL, NULL, NULL, 'X', DATE '2031-01-31'),
      (7, 7, 3, -12345.67, nan(), 'x' || chr(10) || 'y ', 'é', DATE '9999-12-31')) t(id, i, b, n, f, s, c, d)"""
# Each becomes one request that does all the work.
PUSHED = [
    *(f"SELECT id FROM hostile WHERE {test}" for test in [
        "f > 1", "NOT (f <= 0)", "f = 0", "f <> 0", "f = 'NaN'", "f < 'NaN'", "f >= f", "f IN (0, 'NaN')",
        "f IS DISTINCT FROM 'NaN'", "f + 1 > 1", "n::float8 = 0.5", "c = 'x'", "c = 'x '", "c > 'x'", "length(c) = 1",
        "c || '.' = 'x.'", "s > 'ｚ'", r"s LIKE 'x\%'", r"s LIKE '%\\'", "s LIKE 'X__'", "s LIKE 'x_y%'",
        "substr(s, 3, 1) = '😀'", "rtrim(s) <> s", "strpos(s, '') = 1", "i / 2 = -3", "i % 2 = -1", "n::integer = 1",
        "n::text = '-0.01'", "i <> 0 AND 14 / i = 2", "extract(year FROM d) = -1", "extract(week FROM d) = 1",
        "d + interval '1 month' = '2031-02-28'", "d - '2031-01-01'::date = 30", "n / 3 > 0.1666666666666666666",
        "n / 3 * 3 <> n"]),
    "SELECT count(*), count(DISTINCT f), min(f), max(f), sum(b), sum(DISTINCT b), sum(n), min(s), max(c) FROM hostile",
    "SELECT count(*) FROM hostile GROUP BY f",
    "SELECT id FROM hostile ORDER BY f DESC, id DESC",
    "SELECT id FROM hostile ORDER BY n / 7, id",
    "SELECT id FROM hostile ORDER BY s NULLS FIRST LIMIT 3 OFFSET 2",
    "SELECT id FROM (SELECT * FROM hostile ORDER BY i DESC, id OFFSET 4) last ORDER BY id",
    "SELECT a.id, b.id FROM hostile a JOIN hostile b USING (f)",
    "SELECT a.id, b.id FROM hostile a JOIN hostile b ON a.s IS NOT DISTINCT FROM b.c",
    "SELECT a.id FROM hostile a JOIN hostile b ON a.id = b.i WHERE 14 / a.i = 2",
    "SELECT id, rank() OVER (ORDER BY f), lag(s) OVER (ORDER BY id), sum(b) OVER (PARTITION BY d) FROM hostile",
    "SELECT sum(CASE WHEN id < 3 THEN n ELSE 0 END), max(n / 3), sum(n / 3 - 0.001) FROM hostile WHERE id <> 2",
]
# Trino would compute these in another way.
KEPT = ["SELECT id FROM hostile WHERE substr(s, -1) = '%'", "SELECT id FROM hostile WHERE replace(s, '', '-') = s",
        r"SELECT id FROM hostile WHERE s LIKE '\x%'", "SELECT id FROM hostile WHERE greatest(i, b) > 0",
        "SELECT avg(n), avg(i), avg(b) FROM hostile", "SELECT id FROM hostile ORDER BY id LIMIT 3000000000"]
FAULTS = [("i + 1 > 0", "overflow"), ("i / -1 > 0", "overflow"), ("b + b > 0", "overflow"), ("f * f > 0", "overflow"),
          ("n::numeric(3, 1) > 0", "overflow"), ("7 / i > 0", "division-by-zero"), ("1 / f > 0", "division-by-zero"),
          ("1 / n > 0", "division-by-zero")]


@pytest.fixture(scope="module")
def memory(lab: Lab) -> list[str]:
    lab.cluster.execute("DROP TABLE IF EXISTS memory.default.hostile")
    lab.cluster.execute(HOSTILE)
    return attach(t=f"{lab.cluster.url}/memory/default")


def native(query: str) -> str:
    return f"query('t', $q${query}$q$)"


def test_types(memory: list[str]) -> None:
    columns = ", ".join(f"{value} AS c{number}" for number, (value, _, _) in enumerate(VALUES))
    table = native(f"SELECT {columns} UNION ALL SELECT {', '.join(['NULL'] * len(VALUES))} ORDER BY 1")
    assert weft(f"SELECT * FROM {table}", *memory).rows() == [[text for _, _, text in VALUES], [""] * len(VALUES)]
    types = ", ".join(f"pg_typeof(c{number})" for number in range(len(VALUES)))
    assert weft(f"SELECT {types} FROM {table} LIMIT 1", *memory).rows() == [[kind for _, kind, _ in VALUES]]


def test_nested_types(memory: list[str]) -> None:
    late = "at_timezone(TIMESTAMP '2031-10-26 01:30:00 UTC', 'Europe/Oslo')"
    table = native(f"""SELECT ARRAY[ARRAY[1.50, NULL], NULL, ARRAY[]] AS a,
        MAP(ARRAY[X'01'], ARRAY[ARRAY[{late}]]) AS m,
        CAST(ROW('x', {late}) AS ROW("a b" char(2), z timestamp with time zone)) AS r, ROW(1, NULL) AS anonymous,
        CAST(NULL AS ROW(z timestamp with time zone)) AS absent""")
    assert weft(f"SELECT * FROM {table}", *memory, "--format=json").json() == [{
        "a": [[1.5, None], None, []], "m": [{"key": "\\x01", "value": ["2031-10-26 01:30:00+00"]}],
        "r": {"a b": "x", "z": "2031-10-26 01:30:00+00"}, "anonymous": {"f1": 1, "f2": None}, "absent": None}]


def test_a_value_that_weft_cannot_hold(memory: list[str]) -> None:
    table = native("SELECT TIMESTAMP '2031-12-31 23:59:59.999999999' AS t, DATE '-9999-01-01' AS d")
    fine = weft(f"SELECT t FROM {table}", *memory)
    assert fine.rows() == [["2031-12-31 23:59:59.999999"]] and 'column "t" of t.query is cut' in fine.err
    early = weft(f"SELECT d FROM {table}", *memory)
    assert early.status == 1 and 'column "d" of t.query is "-9999-01-01"' in early.err


@pytest.mark.parametrize("path, name", [
    ("/tpch/tiny", "NATION"), ("/tpch/sf1", "t.tiny.nation"), ("/memory", 't."tpch.tiny".nation'),
    ("/crm", "t.nation"), ("", "t.tiny.nation")])
def test_names(lab: Lab, path: str, name: str) -> None:
    assert weft(f"SELECT count(*) FROM {name}", *attach(t=lab.cluster.url + path)).rows() == [["25"]]


@pytest.mark.parametrize("path, name, words", [
    ("/tpch/tiny", "t.nations", 'did you mean "nation"'), ("/tpch", "t.nation", "it could be tpch.sf1.nation or"),
    ("/tpch", "t.\"it's\".nation", "unknown-table"), ("/nowhere/tiny", "t.nation", "'nowhere'")])
def test_unknown_names(lab: Lab, path: str, name: str, words: str) -> None:
    assert words in weft(f"SELECT * FROM {name}", *attach(t=lab.cluster.url + path)).err


def test_native_queries_keep_their_order_and_only_read(lab: Lab, memory: list[str]) -> None:
    keys = weft(f"SELECT k FROM {native('SELECT orderkey k, 1 FROM tpch.tiny.orders ORDER BY 1 DESC; ')}", *memory)
    assert len(keys.rows()) == 15_000 and keys.rows() == sorted(keys.rows(), key=lambda row: -int(row[0]))
    assert "Weft only reads" in weft(f"SELECT * FROM {native('DROP TABLE hostile')}", *memory).err
    assert lab.cluster.execute("SELECT count(*) FROM memory.default.hostile") == [[7]]


def test_pushdown_keeps_the_answer(memory: list[str]) -> None:
    queries = PUSHED + KEPT
    oracles = run_each("CREATE TABLE hostile AS SELECT * FROM t.hostile;", queries, [*memory, "--no-pushdown"])
    runs = zip(queries, run_each("", queries, memory), oracles,
               explained(";".join(queries), *memory), strict=True)
    for query, pushed, oracle, plan in runs:
        assert same_answer(query, pushed.checked(), oracle.checked()), f"{query}\n{pushed.out}\n{oracle.out}"
        assert (plan["plan"]["op"] == "Request") == (query in PUSHED), query


def test_faults_are_those_of_weft(memory: list[str]) -> None:
    queries = [f"SELECT count(*) FROM hostile WHERE {test}" for test, _ in FAULTS]
    for (test, kind), run in zip(FAULTS, run_each("", queries, memory)):
        assert f'error[{kind}]: source "t" failed' in run.err, test


def test_quotients_have_the_digits_of_weft(lab: Lab) -> None:
    """Their scale depends on the first digits of both operands."""
    quotients = ["(custkey - 700) / (orderkey * 0.001)", "0.0001 / orderkey",
                 "orderkey * 10000.0 / -custkey", "shippriority / 3.000"]
    query = f"SELECT * FROM (SELECT orderkey, {', '.join(quotients)} FROM orders) q ORDER BY 2, 1 LIMIT 5000"
    source = attach(t=f"{lab.cluster.url}/tpch/tiny")
    assert weft(query, *source, "--explain").out.startswith("Request")
    pushed = weft(query, *source)
    assert (pushed.checked(), pushed.err) == (weft(query, *source, "--no-pushdown").checked(), "")


def test_a_number_too_long_for_trino_is_computed_in_weft(memory: list[str]) -> None:
    query = "SELECT sum(n / 3000000000) FROM hostile"
    pushed = weft(query, *memory)
    assert pushed.rows() == weft(query, *memory, "--no-pushdown").rows() and "takes that work on itself" in pushed.err


def test_a_looser_collation_behind_a_connector(lab: Lab) -> None:
    lab.clear()
    lab.my.execute("CREATE TABLE w (s varchar(9)); INSERT INTO w VALUES ('a'), ('A'), ('a '), ('á'), ('B'), ('b')")
    lab.pg.execute("CREATE TABLE w (s text); INSERT INTO w VALUES ('a'), ('A'), ('a '), ('á'), ('B'), ('b')")
    queries = [*(f"SELECT s FROM w WHERE {test}" for test in ["s = 'a'", "s <> 'a'", "s > 'B'", "s LIKE 'a%'"]),
               "SELECT s, count(*) FROM w GROUP BY s", "SELECT min(s), count(DISTINCT s) FROM w",
               "SELECT s FROM w ORDER BY s LIMIT 2", "SELECT count(*) FROM w a JOIN w b USING (s)"]
    for path in [f"my/{lab.my.name}", f"as_mysql/{lab.my.name}", "pg/public"]:
        runs = run_each("", queries, attach(t=f"{lab.cluster.url}/{path}"))
        for query, pushed, oracle in zip(queries, runs, run_each("", queries, attach(t=lab.pg.url))):
            assert same_answer(query, pushed.checked(), oracle.checked()), f"{path}: {query}\n{pushed.out}"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries(lab: Lab, seed: int) -> None:
    if failure := failure_as_source(lab, seed):
        pytest.fail(failure, pytrace=False)


def test_statistics_and_passed_keys(lab: Lab) -> None:
    source = attach(t=f"{lab.cluster.url}/tpch/tiny")
    assert outcome_of("SELECT count(*) FROM orders", *source).moved == 1
    assert weft("SELECT * FROM orders", *source, "--explain", "--format=json").json()["plan"]["estimate"] == 15_000
    assert outcome_of("SELECT clerk FROM (VALUES (1), (7), (8)) v(orderkey) JOIN orders USING (orderkey)",
                      *source).moved == 2


def test_passwords_and_tokens(lab: Lab) -> None:
    def count(user: str, options: str) -> str:
        source = f"trino://{user}@127.0.0.1:{lab.tls_port}/tpch/tiny?{options}"
        run = weft("SELECT count(*) FROM region", *attach(t=source))
        assert PASSWORD not in run.err and "mistaken" not in run.err
        return run.out + run.err

    trusted = f"ca-file={lab.certificate}"
    assert count(f"ada:{PASSWORD}", trusted) == count("ada", f"{trusted}&token={token_for('ada')}") == "count\n5\n"
    assert 'source "t": it answered with status 401' in count("ada:mistaken", trusted)
    assert "status 401" in count("ada", f"{trusted}&token=mistaken")
    assert "certificate" in count(f"ada:{PASSWORD}", "")
    assert "only over TLS" in count(f"ada:{PASSWORD}", "tls=false")


@pytest.mark.parametrize("url, hint", [
    ("trino://", "it needs a host"), ("trino://ada:sec/ret@127.0.0.1", "write / as %2F"),
    ("trino://ada:123?ret@127.0.0.1", "? as %3F"), ("trino://127.0.0.1/a/b/c", "/CATALOG/SCHEMA"),
    ("trino://127.0.0.1?secret=1", "its options are"), ("trino://127.0.0.1?tls=perhaps", "true or false")])
def test_bad_addresses(url: str, hint: str) -> None:
    run = weft("SELECT 1", *attach(t=url))
    assert run.status == 2 and hint in run.err and "ret" not in run.err


def test_a_user_name_stays_one_header() -> None:
    with closed_port() as port:
        run = weft("SELECT * FROM t.x", *attach(t=f"trino://a%0D%0AX-Trino-Role%3Ab@127.0.0.1:{port}/c/s"))
    assert "has a line break" in run.err


@contextmanager
def in_front_of(lab: Lab) -> Iterator[tuple[Front, list[str]]]:
    def forward(request: Request) -> Reply:
        return fetch(lab.cluster.port, request.target, request.headers, request.body or None)

    with serving(forward, "") as front:
        yield front, attach(t=f"trino://{urlsplit(front.url).netloc}/tpch/tiny")


def test_a_busy_coordinator_is_asked_again(lab: Lab) -> None:
    statuses = [502, 503, 504]
    with in_front_of(lab) as (front, source):
        front.fault = lambda request: refusal(statuses.pop()) if statuses and "executing" in request.target else None
        assert len(weft("SELECT orderkey FROM orders", *source).rows()) == 15_000 and not statuses


@pytest.mark.parametrize("page, words", [
    ({"nextUri": f"http://{OTHER_HOST}:1/v1/statement/x"}, "go on at another address"),
    ({"id": None}, "not in Trino's protocol"), ({"columns": [{"name": "x"}]}, "describes a column"),
    ({"data": [[1]]}, "fewer columns")])
def test_broken_pages(lab: Lab, page: dict[str, object], words: str) -> None:
    broken = Reply(json.dumps({"id": "x", "stats": {}, **page}).encode())
    with in_front_of(lab) as (front, source):
        front.fault = lambda request: broken if '"orderkey"' in request.body else None
        run = weft("SELECT orderkey FROM orders", *source)
    assert run.status == 1 and 'source "t"' in run.err and words in run.err


@pytest.mark.parametrize("ending", ["interrupt", "timeout", "limit", "error"])
def test_a_query_that_is_no_longer_wanted_is_cancelled(lab: Lab, ending: str) -> None:
    url, queries = lab.as_new_user()
    clauses = {"limit": " WHERE md5(comment) > '' LIMIT 1", "error": " WHERE comment::date > 'epoch'"}
    query = ENDLESS + clauses.get(ending, "")
    command = [str(WEFT), *attach(t=url), "-c", query, *["--timeout=3s"] * (ending == "timeout")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        if ending == "interrupt":
            assert process.stdout and process.stdout.read(1)
            process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == {"interrupt": 130, "limit": 0}.get(ending, 1)
    wait_until(lambda: queries()[-1]["state"] == "FAILED")
    assert queries()[-1]["errorCode"]["name"] == "USER_CANCELED"
