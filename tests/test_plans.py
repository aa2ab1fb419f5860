"""What the optimizer does, as --explain shows it."""

import re
from typing import Any

import pytest

from harness.paths import ROOT
from harness.plans import nodes
from harness.process import attach, weft

EXAMPLES = attach(shop=f"sqlite:{ROOT}/examples/shop.db", files=ROOT / "examples")

# For each rule, a query that it fires on.
RULES = {
    "INLINE-001": "WITH t AS (SELECT * FROM stores) SELECT id FROM t",
    "EXPR-001": "SELECT id FROM stores WHERE id > 1 + 1",
    "EXPR-002": "SELECT city || ',' || ' ' FROM stores",
    "EXPR-003": "SELECT id + 0, 0.00 + id FROM stores",
    "EXPR-004": "SELECT id / 1, 1.0 * id FROM stores",
    "EXPR-005": "SELECT id * 0, 0.0 * id FROM stores",
    "EXPR-006": "SELECT -(-price) FROM products",
    "EXPR-007": "SELECT id + 1 + 2, 2 * price * 0.5, price - 3 + 1.25 FROM stores, products",
    "EXPR-008": "SELECT upper(upper(city)) FROM stores",
    "EXPR-009": "SELECT sku FROM sales WHERE day < timestamp '2031-03-05'",
    "PRED-001": "SELECT id FROM stores WHERE id = 1 OR false",
    "PRED-002": "SELECT id FROM stores WHERE NOT NOT id = 1",
    "PRED-003": "SELECT id FROM stores WHERE 2 < id",
    "PRED-004": "SELECT id FROM stores WHERE id > 3 AND id < 2.5",
    "PRED-005": "SELECT id FROM stores WHERE id >= 2 AND id > 1 AND id > 2",
    "PRED-006": "SELECT id FROM stores WHERE id > 1 AND id > 1",
    "PRED-007": "SELECT sku FROM sales WHERE (store = 1 AND quantity = 2) OR (store = 1 AND quantity = 6)",
    "PRED-008": "SELECT sku FROM sales, stores WHERE (store = 1 AND id = 2) OR (store = 2 AND id = 1)",
    "SEL-002": "SELECT * FROM (SELECT * FROM stores WHERE id > 1) t WHERE id < 4",
    "SEL-003": "SELECT * FROM (SELECT lower(city) AS c FROM stores) t WHERE c = 'oslo'",
    "SEL-005": "SELECT sku FROM sales LEFT JOIN stores ON id = store WHERE quantity > 5",
    "SEL-006": "SELECT * FROM (SELECT id FROM stores UNION ALL SELECT store FROM sales) t WHERE id = 1",
    "SEL-007": "SELECT store, count(*) FROM sales GROUP BY store HAVING store = 1",
    "SEL-008": "SELECT * FROM (SELECT * FROM stores ORDER BY city) t WHERE id > 3",
    "SEL-009": "SELECT * FROM (SELECT id FROM stores EXCEPT SELECT quantity FROM sales) t WHERE id > 1",
    "SEL-010": "SELECT * FROM sales WHERE store = 1 UNION SELECT * FROM sales WHERE quantity > 5",
    "NEST-001": "SELECT store, unnest(s) FROM (SELECT store, array_agg(sku) AS s FROM sales GROUP BY store) t",
    "SHARE-002": "WITH t AS (SELECT store, sku, sum(quantity) AS n FROM sales GROUP BY 1, 2) "
                 "SELECT sku, a.n, b.n FROM t a JOIN t b USING (sku) WHERE a.store = 1 AND b.store = 2",
    "SEL-011": "SELECT sku FROM sales JOIN stores ON id = store WHERE quantity * 2 > 10",
    "NEST-002": "SELECT * FROM (SELECT id FROM stores INTERSECT ALL SELECT store FROM sales) t WHERE id > 1",
    "WINDOW-001": "SELECT * FROM (SELECT store, sum(quantity) OVER (PARTITION BY store) FROM sales) t WHERE store = 1",
    "TOPK-001": "SELECT * FROM (SELECT DISTINCT ON (store) * FROM sales ORDER BY store, day) t WHERE store = 1",
    "EQ-001": "SELECT sku FROM sales JOIN stores ON id = store WHERE store > 1",
    "JOIN-001": "SELECT sku FROM sales, stores WHERE id = store",
    "JOIN-002": "SELECT sku FROM sales, stores WHERE id = store AND city = 'Oslo'",
    "JOIN-004": "SELECT sku FROM sales LEFT JOIN stores ON id = store WHERE city = 'Oslo'",
    "JOIN-005": "SELECT sku FROM sales LEFT JOIN stores ON id = store",
    "JOIN-006": "SELECT id FROM stores LEFT JOIN sales ON id = store AND quantity > 5 WHERE store IS NULL",
    "PROD-001": "SELECT id FROM stores, (SELECT) t",
    "SET-001": "SELECT store FROM sales INTERSECT SELECT store FROM sales",
    "SET-002": "SELECT store FROM sales EXCEPT SELECT store FROM sales WHERE store = 1",
    "SET-004": "SELECT id FROM stores UNION SELECT quantity FROM sales",
    "SET-005": "SELECT id, sku FROM stores, sales UNION SELECT id, name FROM stores, products",
    "EMPTY-001": "SELECT id FROM stores WHERE false",
    "EMPTY-002": "SELECT id FROM stores JOIN (SELECT * FROM sales WHERE false) s ON id = store",
    "EMPTY-003": "SELECT store FROM sales WHERE false UNION ALL SELECT id FROM stores",
    "SUBQ-001": "SELECT id FROM stores WHERE EXISTS (SELECT FROM sales WHERE store = id)",
    "SUBQ-002": "SELECT id FROM stores WHERE NOT EXISTS (SELECT FROM sales WHERE store = id AND quantity > 5)",
    "SUBQ-003": "SELECT id FROM stores WHERE id IN (SELECT store FROM sales WHERE quantity > 5)",
    "SUBQ-004": "SELECT id FROM stores WHERE city NOT IN (SELECT country FROM stores)",
    "SUBQ-005": "SELECT id, (SELECT count(*) FROM sales WHERE store = id) FROM stores",
    "SUBQ-006": "SELECT id FROM stores WHERE EXISTS (SELECT FROM sales WHERE store > id)",
    "PROJ-002": "WITH t AS (SELECT city FROM stores) SELECT lower(city) FROM t",
    "PROJ-004": "SELECT id FROM stores",
    "PROJ-005": "SELECT p.maker.country FROM products p",
    "DIST-001": "SELECT DISTINCT id, city FROM stores",
    "DIST-002": "SELECT store, min(quantity) FROM (SELECT DISTINCT * FROM sales) t GROUP BY store",
    "AGG-001": "SELECT store, sum(n), max(n), count(n), count(*) FROM "
               "(SELECT store, sum(nullif(quantity, 2)) AS n FROM sales GROUP BY store) t GROUP BY store",
    "AGG-002": "SELECT id, city, count(*) FROM stores JOIN sales ON id = store GROUP BY id, city",
    "AGG-003": "SELECT city, sum(s.quantity), avg(s.quantity), count(*) FROM stores LEFT JOIN "
               "(SELECT s.* FROM sales s, sales t, sales v) s ON id = store GROUP BY city",
    "AGG-004": "SELECT count(city), count(opened), count(city) FILTER (WHERE id > 2) FROM stores",
    "SHARE-001": "SELECT * FROM (SELECT max(day) FROM sales) a, (SELECT max(day) FROM sales) b",
    "SORT-001": "SELECT * FROM (SELECT * FROM sales ORDER BY sku, day) t ORDER BY sku",
    "LIM-001": "SELECT upper(sku) FROM sales LIMIT 2",
    "LIM-003": "SELECT id FROM stores ORDER BY city LIMIT 2",
    "LIM-004": "SELECT id FROM stores UNION ALL SELECT quantity FROM sales ORDER BY 1 DESC LIMIT 2",
    "LIM-005": "SELECT id, sku FROM stores LEFT JOIN sales ON id = store ORDER BY id DESC LIMIT 1",
    "JOIN-ORDER": "SELECT name, city FROM products p, stores, sales s WHERE s.sku = p.sku AND store = id",
    "MERGE-REQ": "SELECT id FROM stores WHERE city = 'Oslo'",
    "FIX-001": "WITH RECURSIVE r (id, n) AS (SELECT id, 1 FROM stores UNION SELECT id, n + 1 FROM r WHERE n < 3) "
               "SELECT * FROM r WHERE id = 2",
    "SUBQ-007": "SELECT id, s.day FROM stores, LATERAL "
                "(SELECT day FROM sales WHERE store = id AND day > opened ORDER BY day LIMIT 1) s",
    "PLAN-COST": "SELECT id FROM stores WHERE id IN (SELECT s.store FROM sales s, sales t, sales v)",
}


def explain(query: str, *options: str) -> Any:
    return weft(query, *EXAMPLES, "--explain", "--format=json", *options).json()


@pytest.mark.parametrize("code", RULES)
def test_rule_fires_and_keeps_the_answer(code: str) -> None:
    query = RULES[code]
    assert code in explain(query)["rules"]
    assert code not in explain(query, "--disable-rule", code)["rules"]
    assert sorted(weft(query, *EXAMPLES).rows()) == sorted(weft(query, *EXAMPLES, "--disable-rule", code).rows())


def test_manual_lists_the_rules() -> None:
    defined = re.findall(r'"([A-Z]+-\w+)"', (ROOT / "src/optimizer/rules.hpp").read_text())
    documented = re.findall(r"^\| `([A-Z]+-\w+)`", (ROOT / "docs/plans.md").read_text(), re.MULTILINE)
    # Those that need the algebra or a server are in test_algebra_rewrites, test_federation and test_shard_plans.
    elsewhere = ["GEN-001", "LIM-006", "PASS-KEYS", *(f"SHARD-00{number}" for number in range(1, 6)), "SESSION-001",
                 "DOWNSAMPLE-001", "OPTIMIZE-001", "CLOSURE-001", "PATH-001", "TRACE-001", "FIX-002"]
    assert documented == defined and set(defined) == {*RULES, *elsewhere}


def test_joins_avoid_a_product() -> None:
    joins = [node for node in nodes(explain(RULES["JOIN-ORDER"])["plan"]) if "Join" in node["op"]]
    assert [join["op"] for join in joins] == ["HashJoin", "HashJoin"]
    assert all(join["build"] in ("left", "right") and join["estimate"] == 11 for join in joins)


def test_no_optimize_fires_no_rule() -> None:
    assert explain(RULES["JOIN-ORDER"], "--no-optimize")["rules"] == []


def test_request_shows_what_is_pushed() -> None:
    def request(*options: str) -> tuple[str, str]:
        plan = explain("SELECT city FROM stores WHERE id > 2", *options)["plan"]
        (node,) = (node for node in nodes(plan) if node["op"] == "Request")
        return node["source"], node["text"]

    exact = '(t1."id" > 2) AND (weft_read(t1."id", 0) > 2)'
    assert request() == ("shop", f'SELECT t1."city" FROM "stores" t1 WHERE {exact}')
    assert request("--no-pushdown") == ("shop", 'SELECT t1."id", t1."city" FROM "stores" t1')
