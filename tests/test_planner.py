"""The physical plan: join methods, orderings, exchanges, keys and estimates."""

import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

from harness.plans import nodes
from harness.postgres import Database
from harness.process import attach, explained, weft

TABLES = """
CREATE TABLE small AS SELECT i % 10 AS k, i AS x FROM generate_series(1, 20) i;
CREATE TABLE other AS SELECT nullif(i % 15, 3) AS k, i AS y FROM generate_series(1, 60) i;
CREATE TABLE large AS SELECT i % 5000 AS k, i AS z FROM generate_series(1, 100000) i;
CREATE TABLE keyed (id integer PRIMARY KEY, name text);
INSERT INTO keyed SELECT i, 'n' || i % 7 FROM generate_series(1, 30) i;
CREATE VIEW sorted AS SELECT * FROM small ORDER BY k;
"""


def shape(node: Any) -> str:
    """Operators and their inputs, without those that only pass rows on."""
    inputs = ", ".join(map(shape, node["children"]))
    if node["op"] in ("Project", "Exchange"):
        return inputs
    return node["detail"] if node["op"] == "Scan" else f"{node['op']}({inputs})"


def plan(query: str, *options: str) -> Any:
    """The query's plan. Its rows are the same without any rule, and with plain nested loops."""
    plain = "--no-optimize", "--threads=1", "--join-method=" + ("hash" if "large" in query else "nested-loop")
    rows, expected = (weft(TABLES + query, *each).rows() for each in (options, plain))
    assert sorted(rows) == sorted(expected)
    return explained(TABLES + query, *options)[0]


@pytest.mark.parametrize("query, expected, rules", [
    ("SELECT * FROM small, other WHERE small.k = other.k", "HashJoin(small, other)", ["JOIN-001"]),
    ("SELECT * FROM small, other WHERE x > 1", "NestedLoopJoin(Filter(small), other)", ["JOIN-002"]),
    ("SELECT * FROM small JOIN other ON x < y WHERE y > 1", "NestedLoopJoin(small, Filter(other))", ["JOIN-002"]),
    ("SELECT * FROM (SELECT * FROM small, other o(j, y) WHERE x > 1) t WHERE k = j",
     "HashJoin(Filter(small), other)", ["JOIN-001", "JOIN-002"]),
    ("SELECT * FROM (SELECT x + 1 AS v FROM small WHERE k > 1 LIMIT 50) t, other WHERE v = y AND y > 2",
     "HashJoin(Filter(Limit(Filter(small))), Filter(other))", ["JOIN-001", "JOIN-002"]),
])
def test_selections_over_products(query: str, expected: str, rules: list[str]) -> None:
    found = plan(query)
    assert shape(found["plan"]) == expected
    assert [rule for rule in found["rules"] if rule.startswith("JOIN-00")] == rules


def test_selections_are_pushed_before_joins_are_formed_and_columns_pruned() -> None:
    rules = plan("SELECT x FROM (SELECT x, y + 0 AS v FROM small, other) t WHERE x = v")["rules"]
    assert rules.index("SEL-003") < rules.index("JOIN-001") < rules.index("PROJ-004")


@pytest.mark.parametrize("query, expected", [
    ("SELECT * FROM sorted JOIN other ON sorted.k = other.k", "MergeJoin(Sort(small), Sort(other))"),
    ("SELECT * FROM other NATURAL JOIN sorted", "MergeJoin(Sort(other), Sort(small))"),
    ("SELECT * FROM sorted WHERE k IN (SELECT k FROM other)", "MergeJoin(Sort(small), Sort(other))"),
    ("SELECT * FROM sorted s WHERE NOT EXISTS (SELECT FROM other WHERE k = s.k AND y > x)",
     "MergeJoin(Sort(small), Sort(other))"),
    ("SELECT * FROM generate_series(1, 9) k JOIN sorted USING (k)", "MergeJoin(Series(Values()), Sort(small))"),
    ("SELECT * FROM (SELECT * FROM small ORDER BY x, k) s JOIN other o ON s.k = o.k AND x = y",
     "MergeJoin(Sort(small), Sort(other))"),
    ("SELECT * FROM sorted JOIN other USING (k) ORDER BY other.k", "MergeJoin(Sort(small), Sort(other))"),
    ("SELECT * FROM sorted s JOIN other o ON s.k = o.k WHERE EXISTS (SELECT FROM keyed WHERE id = o.k + 0 * x)",
     "HashJoin(MergeJoin(Sort(small), Sort(other)), keyed)"),
    ("SELECT * FROM sorted LEFT JOIN other USING (k)", "HashJoin(Sort(small), other)"),
    ("SELECT * FROM (SELECT * FROM small ORDER BY k DESC) s JOIN other USING (k)", "HashJoin(Sort(small), other)"),
    ("SELECT * FROM sorted s JOIN other o ON s.k = o.k AND x = y", "HashJoin(Sort(small), other)"),
    ("SELECT * FROM sorted JOIN other ON sorted.k < other.k", "NestedLoopJoin(Sort(small), other)"),
])
def test_join_method(query: str, expected: str) -> None:
    assert shape(plan(query)["plan"]) == expected


def test_second_merge_join_needs_no_sort_of_the_first() -> None:
    root = plan("SELECT * FROM sorted s JOIN other o ON s.k = o.k JOIN keyed ON id = o.k",
                "--disable-rule=JOIN-ORDER")["plan"]
    assert shape(root) == "MergeJoin(MergeJoin(Sort(small), Sort(other)), Sort(keyed))"
    assert (root["build"], root["ordering"]) == ("right", ["small.k"])


@pytest.mark.parametrize("method, op",
                         [("hash", "HashJoin"), ("merge", "MergeJoin"), ("nested-loop", "NestedLoopJoin")])
def test_forced_join_method(method: str, op: str) -> None:
    for left in ("small", "sorted"):
        assert shape(plan(f"SELECT * FROM {left} JOIN other USING (k)",
                          f"--join-method={method}")["plan"]).startswith(op)


@pytest.mark.parametrize("join, build", [
    ("small JOIN other USING (k)", "small"), ("other JOIN small USING (k)", "small"),
    ("small FULL JOIN other USING (k)", "small"), ("small CROSS JOIN other", "small"),
    ("small LEFT JOIN other USING (k)", "other"), ("other RIGHT JOIN small USING (k)", "other"),
    ("small WHERE k IN (SELECT k FROM other)", "other"),
    ("small s WHERE NOT EXISTS (SELECT FROM other WHERE k = s.k)", "other"),
])
def test_build_side(join: str, build: str) -> None:
    (node,) = nodes(plan(f"SELECT * FROM {join}")["plan"], "HashJoin", "NestedLoopJoin")
    assert shape(node["children"][node["build"] == "right"]) == build


@pytest.mark.parametrize("query, default, cheaper", [
    ("SELECT * FROM sorted JOIN large USING (k)", ("MergeJoin", "right"), ("HashJoin", "left")),
    ("SELECT * FROM small WHERE x IN (SELECT k FROM large)", ("HashJoin", "right"), ("HashJoin", "left")),
])
def test_cost_overrules_the_default_and_says_so(query: str, default: tuple[str, str], cheaper: tuple[str, str]) -> None:
    for options, expected in (((), cheaper), (("--disable-rule=PLAN-COST",), default)):
        found = plan(query, *options)
        (join,) = nodes(found["plan"], "HashJoin", "MergeJoin")
        assert (join["op"], join["build"]) == expected
        assert ("PLAN-COST" in join["detail"]) == ("PLAN-COST" in found["rules"]) == (expected == cheaper)


@pytest.mark.parametrize("query, expected", [
    ("SELECT * FROM sorted WHERE x > 1 ORDER BY k", "Sort(Filter(small))"),
    ("SELECT * FROM sorted ORDER BY k LIMIT 4", "Limit(Sort(small))"),
    ("SELECT * FROM sorted ORDER BY k, x", "Sort(Sort(small))"),
    ("SELECT * FROM (SELECT * FROM other ORDER BY k) t ORDER BY k NULLS FIRST", "Sort(Sort(other))"),
    ("SELECT * FROM small WHERE k = 3 ORDER BY k", "Filter(small)"),
    ("SELECT * FROM (SELECT * FROM keyed ORDER BY id) t ORDER BY id, name DESC", "Sort(keyed)"),
    ("SELECT max(x) FROM small ORDER BY 1", "Aggregate(small)"),
    ("SELECT k, rank() OVER (PARTITION BY k ORDER BY x), sum(x) OVER (PARTITION BY k) FROM small ORDER BY k, x",
     "Window(Window(Sort(small)))"),
    ("SELECT DISTINCT id, name FROM keyed", "keyed"),
    ("SELECT DISTINCT name FROM keyed", "Distinct(keyed)"),
    ("SELECT DISTINCT k, count(*) FROM small GROUP BY k", "Aggregate(small)"),
    ("SELECT DISTINCT a.id FROM keyed a JOIN keyed b ON b.id = length(a.name)", "HashJoin(keyed, keyed)"),
    ("SELECT DISTINCT id FROM keyed JOIN small ON id = k", "Distinct(HashJoin(keyed, small))"),
    ("SELECT x FROM small LEFT JOIN keyed ON id = k", "small"),
    ("WITH t AS (SELECT * FROM sorted) SELECT * FROM t", "Sort(small)"),
])
def test_nothing_needless_is_done(query: str, expected: str) -> None:
    assert shape(plan(query)["plan"]) == expected


def test_key_that_others_settle_is_not_grouped_by() -> None:
    (node,) = nodes(plan("SELECT name, id, count(*) FROM keyed JOIN small ON id = k GROUP BY 1, 2")["plan"],
                    "Aggregate")
    assert node["detail"].endswith(" by keyed.id")


def test_every_node_has_its_schema() -> None:
    root = plan("SELECT name, avg(x) FROM keyed JOIN small ON id = k GROUP BY 1")["plan"]
    assert root["schema"] == [{"name": "keyed.name", "type": "text"}, {"name": "avg", "type": "numeric"}]
    assert all(node["schema"] for node in nodes(root))


@pytest.mark.parametrize("query, exchanges", [
    ("SELECT * FROM large WHERE k < 2", []),
    ("SELECT count(*) FROM large", ["singleton"]),
    ("SELECT k FROM large GROUP BY k ORDER BY k LIMIT 3", ["singleton", "hash[large.k]"]),
    ("SELECT k, i, sum(n) FROM (SELECT k, count(*) n FROM large GROUP BY k) t CROSS JOIN unnest(ARRAY[1, 2, 2]) i "
     "GROUP BY k, i", ["hash[large.k]"]),
    ("SELECT j, count(*) FROM (SELECT k, z % 2 j FROM large GROUP BY 1, 2) t GROUP BY j",
     ["hash[j]", "hash[large.k, j]"]),
])
def test_exchange_only_where_required(query: str, exchanges: list[str]) -> None:
    assert [node["distribution"] for node in nodes(plan(query, "--threads=4")["plan"], "Exchange")] == exchanges
    assert {node["distribution"] for node in nodes(plan(query, "--threads=1")["plan"])} == {"singleton"}


def test_unknown_estimate_is_not_zero(tmp_path: Path) -> None:
    with sqlite3.connect(tmp_path / "db") as connection:
        connection.executescript("CREATE TABLE t (a integer); CREATE VIEW v AS SELECT * FROM t")
    options = attach(db=f"sqlite:{tmp_path}/db")
    root = explained("SELECT a, count(*) FROM v GROUP BY a", *options)[0]["plan"]
    assert [node["estimate"] for node in nodes(root)] == [None] * len(list(nodes(root)))
    assert "(? rows)" in weft("EXPLAIN TABLE v", *options).checked()


SKEWED = """CREATE TABLE t (id integer PRIMARY KEY, kind text NOT NULL, n integer, code integer NOT NULL UNIQUE,
  loose integer UNIQUE);
INSERT INTO t WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 20000)
SELECT i, CASE WHEN i % 10 > 0 THEN 'common' ELSE 'k' || i % 1000 END, CASE WHEN i % 4 > 0 THEN i END, -i, NULL FROM s;
ANALYZE"""


@pytest.fixture(scope="module", params=["postgres", "sqlite", "csv"])
def skewed(request: pytest.FixtureRequest, server: Database, tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    folder = tmp_path_factory.mktemp("skewed")
    if request.param == "postgres":
        database = server.create("skewed")
        database.execute(SKEWED)
        return attach(db=database.url)
    with sqlite3.connect(folder / "db") as connection:
        connection.executescript(SKEWED)
    source = attach(db=f"sqlite:{folder}/db")
    weft("COPY t TO 't.csv'", *source, cwd=folder).checked()
    return source if request.param == "sqlite" else attach(db=folder)


@pytest.mark.parametrize("clause", ["", "WHERE kind = 'common'", "WHERE kind <> 'common'", "WHERE n IS NULL",
                                    "WHERE n > 15000", "WHERE id BETWEEN 3000 AND 9000", "GROUP BY id"])
def test_estimate_follows_what_the_source_knows(skewed: list[str], clause: str) -> None:
    root = weft(f"SELECT id FROM t {clause}", *skewed, "--analyze", "--format=json").json()["plan"]
    assert 0.6 < root["estimate"] / root["rows"] < 1.6


def test_unique_index_is_a_key_only_without_nulls(skewed: list[str]) -> None:
    def groups(column: str) -> bool:
        return "Distinct" in shape(explained(f"SELECT DISTINCT {column} FROM t", *skewed, "--no-pushdown")[0]["plan"])

    is_file = "://" not in skewed[0] and "sqlite:" not in skewed[0]
    assert [groups(column) for column in ("id", "code", "loose")] == [is_file, is_file, True]


def test_one_instant_for_a_run_and_its_requests(server: Database) -> None:
    database = server.create("instants")
    database.execute("CREATE TABLE t AS SELECT i, timestamptz '2001-01-01' AS at FROM generate_series(1, 5000) i")
    query = "SELECT i FROM t WHERE at < now() AND (at + i * interval '1 s')::text <> now()::text;"
    first, second = (next(nodes(each["plan"], "Filter")) for each in explained(query * 2, *attach(db=database.url)))
    instant = first["children"][0]["text"].split("'")[1]
    assert instant in first["detail"] and instant not in second["detail"]
    script = """CREATE VIEW v AS SELECT now() AS at; CREATE TABLE c AS TABLE v;
                SELECT v.at = now(), c.at < now() FROM v, c"""
    assert weft(script).rows() == [["t", "t"]]


def test_random_is_neither_folded_nor_duplicated() -> None:
    script = """CREATE VIEW v AS SELECT i, random() AS r FROM generate_series(1, 2000) i;
                SELECT count(DISTINCT r) > 500, bool_and(r < 0.5 AND twice = r + r),
                       (SELECT sum(r) FROM v) <> (SELECT sum(r) FROM v)
                FROM (SELECT r, r + r AS twice FROM v) t WHERE r < 0.5"""
    assert weft(script).rows() == [["t", "t", "t"]]


def test_analyze_shows_rows_requests_and_what_was_not_pushed(skewed: list[str]) -> None:
    query = "SELECT count(*) FROM t WHERE id <= 100 AND (kind = 'common' OR random() < 0)"
    root = weft(query, *skewed, "--analyze", "--format=json").json()["plan"]
    assert [node["rows"] for node in nodes(root, "Aggregate", "Filter")] == [1, 90]
    assert all(node["ms"] > 0 for node in nodes(root))
    for request in nodes(root, "Request"):
        assert (request["rows"], request["requests"]) == (100, 1) and 500 < request["bytes"] < 5000
        assert request["not_pushed"] == ["t.kind = 'common' OR random() < 0: it can give another value each time"]
        assert "not pushed: t.kind" in weft(f"EXPLAIN {query}", *skewed).checked()


def test_dot_is_read_by_graphviz() -> None:
    query = TABLES + r"""SELECT * FROM keyed JOIN small ON id = k WHERE name <> 'a"\l&<}'"""
    dot = weft(query, "--analyze", "--format=dot").checked()
    drawn = json.loads(subprocess.run(["dot", "-Tjson"], input=dot, text=True, capture_output=True, check=True).stdout)
    texts = [step.get("text", "") for box in drawn["objects"] for step in box["_ldraw_"]]
    assert len(drawn["objects"]) == len(drawn["edges"]) + 1 == 4
    assert r"""keyed.name <> 'a"\l&<}'""" in texts


class TestStats:
    # The estimates cannot know that the keys of a and b match only once, and that those of b and c all do.
    SCRIPT = """
    CREATE TABLE a AS SELECT i % 20 + 19 AS p FROM generate_series(1, 4000) i WHERE i % 20 > 0 OR i = 20;
    CREATE TABLE b AS SELECT i % 20 AS p, i % 1000 AS q FROM generate_series(1, 3000) i;
    CREATE TABLE c AS SELECT i % 1000 AS q FROM generate_series(1, 50000) i;
    SELECT a.p, c.q FROM a, b, c WHERE a.p = b.p AND b.q = c.q"""

    def joins(self, *options: str | Path) -> list[Any]:
        return list(nodes(weft(self.SCRIPT, "--analyze", "--format=json", *options).json()["plan"], "HashJoin"))

    def test_second_run_has_a_better_plan(self, tmp_path: Path) -> None:
        first, second = (self.joins("--stats", tmp_path / "stats") for _ in range(2))
        assert first[0]["estimate"] > 100 * first[0]["rows"]
        assert second[0]["estimate"] == second[0]["rows"] == first[0]["rows"]
        assert 10 * sum(join["rows"] for join in second) < sum(join["rows"] for join in first)

    @pytest.mark.parametrize("early", ["SELECT * FROM ({}) t LIMIT 5", "SELECT 1 / (k - 4000) FROM ({}) t"])
    def test_run_that_stops_early_records_no_count(self, early: str, tmp_path: Path) -> None:
        query = "SELECT k FROM large WHERE k IN (SELECT z % 7000 FROM large)"
        stats = "--stats", tmp_path / "stats"
        before = explained(TABLES + query)[0]["plan"]["estimate"]
        weft(TABLES + early.format(query), *stats)
        assert explained(TABLES + query, *stats)[0]["plan"]["estimate"] == before

    @pytest.mark.parametrize("content", [b"\xff\x00", b'{"format": "weft-stats", "version": 1, "counts": {"1',
                                         b'{"format": "weft-stats", "version": 2, "counts": {}}', b"[1, 2]",
                                         b'{"format": "weft-stats", "version": 1, "counts": {"x": 1}}'])
    def test_damaged_or_newer_file_is_left_alone(self, content: bytes, tmp_path: Path) -> None:
        (tmp_path / "stats").write_bytes(content)
        result = weft("SELECT 1; SELECT 1", "--stats", tmp_path / "stats")
        assert result.rows()[0] == ["1"] and result.err.count("warning: the stats file") == 1
        assert (tmp_path / "stats").read_bytes() == content

    def test_version_one_is_read_and_kept(self, tmp_path: Path) -> None:
        (tmp_path / "stats").write_text('{"format": "weft-stats", "version": 1, '
                                        '"counts": {"00000000000000ab": {"rows": 7, "run": 3}}}')
        assert weft("SELECT 1", "--stats", tmp_path / "stats").err == ""
        assert json.loads((tmp_path / "stats").read_text())["counts"]["00000000000000ab"] == {"rows": 7, "run": 3}

    def test_processes_at_once_lose_nothing(self, tmp_path: Path) -> None:
        stats = "--stats", tmp_path / "stats"
        queries = [f"SELECT DISTINCT i % {n} FROM generate_series(1, 1000) i;" for n in range(101, 117)]
        with ThreadPoolExecutor(len(queries)) as pool:
            assert {result.err for result in pool.map(lambda query: weft(query, *stats), queries)} == {""}
        assert [each["plan"]["estimate"] for each in explained("".join(queries), *stats)] == list(range(101, 117))
        assert [path.name for path in tmp_path.iterdir()] == ["stats"]
