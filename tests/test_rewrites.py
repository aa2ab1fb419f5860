"""The edges of the rewrites: where each may fire, where it must not, and that the answer is the same."""

import itertools
from typing import Any

import pytest

from harness.plans import nodes
from harness.process import weft
from test_plans import EXAMPLES, explain

# NULLs, duplicates, NaN, both zeros, and two spellings of one number.
ROWS = """(VALUES (1, 1, 1.0::numeric, 0::float8, 1.50::numeric(4,2)), (1, 1, 1.00, '-0', 1.50),
                  (1, 3, 2, 'NaN', 'NaN'), (2, NULL, 'NaN', 1.5, NULL), (3, 2, NULL, NULL, -2),
                  (4, 5, 0.5, 'Infinity', 0)) r(k, a, n, f, d)"""

# A rule, whether it fires, and a query in which `R` stands for the rows above.
EDGES = [
    ("EXPR-002", True, "SELECT 'a' || 'b' || nullif(k, 1)::text || 'c' || 'd' FROM R"),
    ("EXPR-003", True, "SELECT n + 0, d - 0.000, 0 + a FROM R"),
    ("EXPR-003", False, "SELECT n + 0.000, f + 0, 0 - a FROM R"),
    ("EXPR-004", True, "SELECT n * 1, f * 1, f / 1, d * 1.0, a * 1::bigint FROM R"),
    ("EXPR-004", False, "SELECT n * 1.0, n / 1, d / 1, 1 / k FROM R"),
    ("EXPR-005", True, "SELECT a * 0 FROM R WHERE a > 1"),
    ("EXPR-005", False, "SELECT a * 0 FROM R"),
    ("EXPR-005", False, "SELECT n * 0, d * 0, f * 0 FROM R WHERE (n, d, f) IS NOT NULL"),
    ("EXPR-005", False, "SELECT id * 0 FROM R LEFT JOIN stores ON id = a + 2"),
    ("EXPR-006", True, "SELECT -(-n), -(-f), -(-d) FROM R"),
    ("EXPR-007", True, "SELECT a - 1 - 2, 2 * (a * 3), d + 1 - 1, d * -2 * 0.25 FROM R"),
    ("EXPR-007", False, "SELECT f + 0.1 + 0.2, (a + 1) * 2, 5 - a + 1, a - 2147483647 + 1, a * 0 * 5 FROM R"),
    ("EXPR-008", True, "SELECT abs(abs(n)), round(round(n, 1), 1), floor(floor(f)), ltrim(ltrim(' a' || k)) FROM R"),
    ("EXPR-008", False, "SELECT round(round(n, 1), 0), abs(floor(f)), reverse(reverse('ab' || k)) FROM R"),
    ("PRED-004", True, "SELECT k FROM R WHERE a = 1 AND a = 2"),
    ("PRED-004", True, "SELECT k FROM R WHERE f > 'NaN' AND f < 1"),
    ("PRED-004", True, "SELECT k, id FROM R LEFT JOIN stores ON a >= 2 AND a < 2"),
    ("PRED-004", False, "SELECT k FROM R WHERE a >= 2 AND a <= 2.0 AND k > 2"),
    ("PRED-004", False, "SELECT k FROM R WHERE NOT (a > 3 AND a < 2)"),
    ("PRED-004", False, "SELECT a > 3 AND a < 2 FROM R"),
    ("PRED-005", True, "SELECT k FROM R WHERE a >= 1 AND a = 1 AND a <= 1"),
    ("PRED-005", True, "SELECT k, NOT (a < 3 AND a <= 3 AND a < 4.5) FROM R"),
    ("PRED-005", True, "SELECT k FROM R WHERE k > 1 AND 6 / (k - 1) > 0 AND k > 2"),
    ("PRED-005", False, "SELECT k > 1 AND 6 / (k - 1) > 0 AND k > 2 FROM R"),
    ("PRED-006", True, "SELECT a > 1 OR k = 2 OR a > 1 FROM R"),
    ("PRED-006", False, "SELECT k FROM R WHERE random() < 2 AND random() < 2"),
    ("SEL-008", True, "SELECT * FROM (SELECT DISTINCT a FROM R) t WHERE a > 1"),
    ("SEL-010", True, "SELECT k FROM R WHERE a = 1 UNION SELECT k FROM R WHERE a = 2"),
    ("SEL-010", False, "SELECT k FROM R WHERE a = 1 INTERSECT SELECT k FROM R WHERE a = 3"),
    ("SEL-010", False, "SELECT k FROM R WHERE a > 1 AND 6 / (a - 1) > 0 UNION SELECT k FROM R WHERE a = 1"),
    ("SEL-010", False, "SELECT k FROM R, stores WHERE id = k UNION SELECT k FROM R, stores WHERE id = a"),
    ("SET-001", True, "SELECT k FROM R UNION SELECT DISTINCT k FROM R EXCEPT SELECT k FROM R"),
    ("SET-001", False, "SELECT k, a FROM R EXCEPT SELECT a, k FROM R"),
    ("SET-001", False, "SELECT k FROM R INTERSECT ALL SELECT k FROM R"),
    ("SET-001", False, "SELECT k FROM R WHERE random() < 2 EXCEPT SELECT k FROM R WHERE random() < 2"),
    ("SET-001", False, "SELECT (SELECT count(*) FROM (SELECT k EXCEPT SELECT a) t) FROM R"),
    ("SET-002", False, "SELECT k FROM R EXCEPT SELECT k FROM R WHERE a = 1"),
    ("SET-002", False, "SELECT n FROM R EXCEPT SELECT n FROM R WHERE n::text = '1.0'"),
    ("SET-005", True, "SELECT city, k + 1 FROM stores, R UNION SELECT name, k + 1 FROM products, R"),
    ("SET-005", False, "SELECT k, id FROM R, stores UNION SELECT store, k FROM R, sales"),
    ("EMPTY-002", True, "SELECT k FROM R INTERSECT SELECT id FROM stores WHERE false"),
    ("EMPTY-002", True, "SELECT count(*) FROM (SELECT k FROM R WHERE false GROUP BY k) t"),
    ("EMPTY-002", True, "SELECT k, id FROM R FULL JOIN (SELECT id FROM stores WHERE false) s ON id = k"),
    ("EMPTY-002", True, "SELECT k FROM R WHERE k NOT IN (SELECT id FROM stores WHERE false)"),
    ("EMPTY-003", True, "SELECT k FROM R EXCEPT SELECT id FROM stores WHERE false"),
    ("DIST-002", True, "SELECT max(k + a) FROM (SELECT DISTINCT k, a FROM R) t"),
    ("DIST-002", False, "SELECT min(a), count(a) FROM (SELECT DISTINCT k, a FROM R) t"),
    ("DIST-002", False, "SELECT max(k) FROM (SELECT DISTINCT k FROM R ORDER BY k LIMIT 2) t"),
    ("DIST-002", False, "SELECT max(n::text) FROM (SELECT DISTINCT n FROM R WHERE n = 1) t"),
    ("AGG-001", True, "SELECT sum(s), count(*) FROM (SELECT sum(d) AS s FROM R WHERE k > 9) t"),
    ("AGG-001", False, "SELECT k, sum(c) FROM (SELECT k, a, count(*) AS c FROM R GROUP BY k, a) t GROUP BY k"),
    ("AGG-001", False, "SELECT count(*) FROM (SELECT sum(a) FROM R HAVING sum(a) < 0) t"),
    ("NEST-001", True, "SELECT k, unnest(array_agg(a) FILTER (WHERE k > 1)) FROM R GROUP BY k"),
    ("NEST-001", False, "SELECT count(*), unnest(array_agg(a)) FROM R GROUP BY k"),
    ("NEST-001", False, "SELECT k, unnest(array_agg(DISTINCT a)) FROM R GROUP BY k"),
    ("NEST-001", False, "SELECT n, unnest(array_agg(k)) FROM R GROUP BY n"),
    ("NEST-001", False, "SELECT l, unnest(l) FROM (SELECT array_agg(k) AS l FROM R) t"),
]

BY_CONSTRUCTION = ["SEL-001", "SEL-004", "PROJ-001", "PROJ-003", "NEST-003", "LIM-002", "SET-003", "LATERAL-001",
                   "RENAME-001", "RENAME-002", "RENAME-003", "RENAME-004"]


def written_out(query: str) -> str:
    return query.replace("FROM R", f"FROM {ROWS}").replace(", R", f", {ROWS}")


def assert_same_without_rules(query: str) -> None:
    assert sorted(weft(query, *EXAMPLES).rows()) == sorted(weft(query, *EXAMPLES, "--no-optimize").rows())


def operators(plan: Any) -> list[str]:
    return [node["op"] for node in nodes(plan["plan"]) if node["op"] != "Exchange"]


@pytest.mark.parametrize("code, fires, query", EDGES)
def test_edge(code: str, fires: bool, query: str) -> None:
    assert (code in explain(written_out(query))["rules"]) == fires
    assert_same_without_rules(written_out(query))


@pytest.mark.parametrize("operation", ["UNION", "INTERSECT", "EXCEPT"])
def test_selections_of_one_relation_read_it_once(operation: str) -> None:
    for left, right in itertools.product(["true", "a > 1", "k < 4 AND a > 1"], ["true", "a > 1", "k < 3"]):
        query = written_out(f"SELECT k, a FROM R WHERE {left} {operation} SELECT k, a FROM R WHERE {right}")
        assert "UnionAll" not in operators(explain(query))
        assert_same_without_rules(query)


@pytest.mark.parametrize("value", ["-(-(k - 2147483647 - 2))", "k + 2147483647 + -1", "k + 2147483640 + 7",
                                   "(k + 2147483647) + 1::bigint", "6 / (k - 1) * 0"])
def test_identities_keep_errors(value: str) -> None:
    optimized, plain = (weft(written_out(f"SELECT {value} FROM R"), *options) for options in ([], ["--no-optimize"]))
    assert optimized.status != 0 and optimized.err.split(":")[0] == plain.err.split(":")[0]


def test_contradiction_reads_no_table() -> None:
    query = "SELECT city, count(*) FROM stores JOIN sales ON id = store WHERE id > 3 AND store < 2 GROUP BY city"
    assert operators(explain(query)) == ["Values"]


def test_rules_that_hold_by_construction_can_be_named() -> None:
    assert weft("SELECT 1", *(f"--disable-rule={code}" for code in BY_CONSTRUCTION)).rows() == [["1"]]
