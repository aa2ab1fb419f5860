"""What is sent to databases: merged requests, passed keys and native queries. Each answer is checked without them."""

import sqlite3
from contextlib import closing

import pytest

from harness import mariadb, postgres
from harness.plans import Outcome, outcome_of
from harness.process import attach, weft

HOMES = ["pg", "my", "lite"]
TABLES = """
    CREATE TABLE digits (d integer); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
    CREATE TABLE n AS SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS i FROM digits a, digits b, digits c, digits e;
    CREATE TABLE customers (id integer PRIMARY KEY, city varchar(10), tier integer);
    INSERT INTO customers SELECT i, CASE i % 3 WHEN 0 THEN 'oslo' WHEN 1 THEN 'Oslo' END, i % 100 FROM n WHERE i < 1000;
    CREATE TABLE orders (id integer PRIMARY KEY, customer integer, tier integer, total decimal(8, 2));
    INSERT INTO orders SELECT i, nullif(i % 1100, 5), i % 100, i % 77 + 0.25 FROM n;
    CREATE INDEX by_customer ON orders (customer);
    CREATE TABLE items (id integer PRIMARY KEY, of_order integer NOT NULL, quantity integer);
    INSERT INTO items SELECT i, i - i % 2, i % 7 FROM n;
    CREATE INDEX by_order ON items (of_order);
    CREATE TABLE words (id integer, word varchar(10));
    INSERT INTO words VALUES (0, 'Kilo'), (1, 'KILO'), (2, 'item'), (3, 'gram'), (4, 'mile'), (5, NULL),
                             (6, '\u212ailo'), (7, '\u0131tem'), (8, 'År');
    """


@pytest.fixture(scope="module")
def sources(server: postgres.Database, my_server: mariadb.Database,
            tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    """Each has the same tables."""
    pg, my = server.create("federation", "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"), my_server.create("federation")
    lite = tmp_path_factory.mktemp("shop") / "shop.db"
    pg.execute(TABLES + "ANALYZE")
    my.execute(TABLES + "ANALYZE TABLE customers, orders, items")
    with closing(sqlite3.connect(lite)) as database:
        database.executescript(TABLES + "ANALYZE")
    return attach(pg=pg.url, my=my.url, lite=f"sqlite:{lite}")


def analyzed(query: str, sources: list[str]) -> Outcome:
    pushed, plain = (weft(query, *sources, *options).rows() for options in [[], ["--no-pushdown"]])
    assert pushed and (pushed == plain if "ORDER BY" in query.rsplit(")")[-1] else sorted(pushed) == sorted(plain))
    return outcome_of(query, *sources)


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("query", [
    "SELECT city, total FROM db.customers c JOIN db.orders o ON o.customer = c.id WHERE c.city = 'Oslo' AND o.id < 9",
    "SELECT c.id, o.id FROM db.customers c LEFT JOIN db.orders o ON o.customer = c.id AND o.total > 70 WHERE c.id < 9",
    "SELECT id FROM db.customers c WHERE EXISTS (SELECT FROM db.orders WHERE customer = c.id AND total > 76)",
    "SELECT id FROM db.customers c WHERE NOT EXISTS (SELECT FROM db.orders WHERE customer = c.id)",
    "SELECT city, count(*), sum(tier), avg(tier), max(city) FROM db.customers GROUP BY city HAVING count(*) > 1",
    "SELECT DISTINCT city FROM db.customers",
    "SELECT city FROM db.customers WHERE id < 5 UNION SELECT city FROM db.customers WHERE tier = 7",
    "SELECT tier FROM db.customers INTERSECT SELECT quantity FROM db.items",
    "SELECT id, rank() OVER (PARTITION BY city ORDER BY tier DESC) FROM db.customers WHERE id < 20",
    "SELECT id, city FROM db.customers ORDER BY city NULLS FIRST, id DESC LIMIT 5 OFFSET 330",
    "SELECT sum(id) FROM (SELECT id FROM db.customers ORDER BY tier DESC, id LIMIT 5) t",
    "SELECT o.id FROM (SELECT id FROM db.customers ORDER BY id DESC LIMIT 2) c JOIN db.orders o ON o.customer = c.id",
    "SELECT DISTINCT ON (city) id FROM db.customers ORDER BY city, id",
    "SELECT id FROM db.customers WHERE city LIKE 'o%' AND id < 9",
])
def test_one_source_gets_one_request(sources: list[str], home: str, query: str) -> None:
    query = query.replace("db.", f"{home}.")
    outcome = analyzed(query, sources)
    assert len(outcome.requests) == 1 and outcome.moved == len(weft(query, *sources).rows())


@pytest.mark.parametrize("query", [
    "SELECT count(*) FROM pg.orders a JOIN pg.orders b ON b.id = a.id + 1",
    "SELECT count(b.id) FROM pg.orders a LEFT JOIN pg.orders b ON b.id - 1 = a.id * 2",
    "SELECT count(*) FROM pg.orders a WHERE NOT EXISTS (SELECT FROM pg.orders b WHERE b.id = a.id + 1)",
])
def test_key_that_can_fail_is_still_a_key(sources: list[str], query: str) -> None:
    request, = analyzed(query, sources).requests
    assert request["rows"] == 1 and "1 = 1" not in request["text"]


def test_product_is_not_merged(sources: list[str]) -> None:
    outcome = analyzed("SELECT * FROM pg.digits a, pg.customers b WHERE b.id < 3", sources)
    assert outcome.moved == 13 and "every pair" in str(outcome.requests)
    assert len(analyzed("SELECT * FROM pg.digits a, (SELECT max(id) FROM pg.customers) b", sources).requests) == 1


def test_join_that_multiplies_rows_is_not_merged(sources: list[str]) -> None:
    outcome = analyzed("SELECT a.id, b.id FROM pg.customers a JOIN pg.orders b USING (tier)", sources)
    assert "PLAN-COST" in outcome.rules and outcome.moved == 11_000


@pytest.mark.parametrize("home", ["my", "lite"])
def test_subquery_that_would_scan_for_each_row_is_not_merged(sources: list[str], home: str) -> None:
    outcome = analyzed(f"""SELECT count(*) FROM {home}.orders o WHERE NOT EXISTS (
                             SELECT FROM {home}.n WHERE i = o.tier AND i < 20)""", sources)
    assert len(outcome.requests) == 2 and "each row with each" in str(outcome.requests)


def test_tables_of_one_source_merge_across_another(sources: list[str]) -> None:
    outcome = analyzed("""SELECT c.city, i.quantity FROM pg.orders o JOIN my.customers c ON c.id = o.customer
                          JOIN pg.items i ON i.of_order = o.id""", sources)
    assert sorted(request["source"] for request in outcome.requests) == ["my", "pg"]


@pytest.mark.parametrize("home", HOMES)
def test_partial_aggregate_below_a_join(sources: list[str], home: str) -> None:
    outcome = analyzed(f"""SELECT g % 3, sum(total), avg(total), count(*) FROM {home}.orders
                           JOIN generate_series(0, 99) g ON g = tier GROUP BY 1""", sources)
    assert outcome.moved == 100


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("sets", ["ROLLUP (tier)", "CUBE (tier, tier < 50)", "GROUPING SETS (tier, tier < 50)"])
def test_partial_aggregate_below_grouping_sets(sources: list[str], home: str, sets: str) -> None:
    query = f"SELECT tier, sum(total), avg(total), count(*), min(customer) FROM {home}.orders GROUP BY {sets}"
    assert analyzed(query, sources).moved == 100


@pytest.mark.parametrize("column, moved", [("tier", 100), ("id", 10_000)])
def test_partial_aggregate_below_a_key_that_stays_in_weft(sources: list[str], column: str, moved: int) -> None:
    outcome = analyzed(f"SELECT to_hex({column} / 7), sum(total), avg(total), sum(id * 2) FROM pg.orders GROUP BY 1",
                       sources)
    assert outcome.moved == moved and ("AGG-003" in outcome.rules) == (moved == 100)


@pytest.mark.parametrize("condition, moved", [
    ("to_hex(tier) LIKE '%a'", 100), ("to_hex(tier) LIKE '%a' AND id IS NOT NULL", 100),
    ("to_hex(id) LIKE '%a'", 10_000),
])
def test_partial_aggregate_below_a_filter_that_stays_in_weft(sources: list[str], condition: str, moved: int) -> None:
    query = f"SELECT sum(total), count(*), max(customer) FROM pg.orders WHERE {condition}"
    assert analyzed(query, sources).moved == moved


@pytest.mark.parametrize("rows", ["pg.orders", "(SELECT * FROM pg.orders UNION ALL SELECT * FROM my.orders) t"])
def test_constant_key_makes_no_group_of_no_rows(sources: list[str], rows: str) -> None:
    query = f"SELECT ARRAY[1], count(*) FROM {rows} WHERE abs(total) < total GROUP BY 1"
    assert weft(query, *sources).rows() == []


def test_partial_sum_leaves_out_what_a_filter_drops(server: postgres.Database) -> None:
    database = server.create("sentinels")
    database.execute("""CREATE TABLE t AS SELECT i % 10 AS kind, CASE i % 10 WHEN 9 THEN 1e308 ELSE 1 END::float8 AS x
                        FROM generate_series(1, 10000) i; ANALYZE""")
    assert weft("SELECT sum(x) FROM t WHERE to_hex(kind) <> '9'", *attach(pg=database.url)).rows() == [["9000"]]


def test_constant_is_not_recased_by_the_database(server: postgres.Database) -> None:
    database = server.create("turkish", "LOCALE_PROVIDER icu ICU_LOCALE 'tr-TR'")
    database.execute("CREATE TABLE t AS SELECT 'ITEM' AS word")
    query = "SELECT word FROM t WHERE lower(word) = lower('ITEM')"
    assert weft(query, *attach(pg=database.url), "--disable-rule=EXPR-001").rows() == [["ITEM"]]


@pytest.mark.parametrize("home", ["pg", "my"])
@pytest.mark.parametrize("condition, moved", [
    ("word ILIKE 'k%'", 2), ("lower(word) = 'kilo'", 2), ("upper(word) IN ('ITEM', 'ÅR')", 1),
    ("word NOT ILIKE '%L%'", 2), ("lower(word) = 'år' OR id = 0", 1), ("lower(word) IS NULL", 1),
])
def test_letter_case_is_left_to_the_database_within_ascii(sources: list[str], home: str, condition: str,
                                                          moved: int) -> None:
    """The Kelvin sign's small letter is `k`, and the capital of the dotless i is `I`."""
    assert analyzed(f"SELECT id FROM {home}.words WHERE {condition}", sources).moved == moved + 3


@pytest.mark.parametrize("near, far", [("pg", "my"), ("my", "lite"), ("lite", "pg")])
@pytest.mark.parametrize("query, most", [
    ("SELECT o.id FROM near.customers c JOIN far.orders o ON o.customer = c.id WHERE c.tier = 7", 110),
    ("SELECT o.id FROM near.customers c JOIN far.orders o ON o.id = c.id + 1 WHERE c.tier = 7", 20),
    ("SELECT o.id FROM near.customers c LEFT JOIN far.orders o ON o.customer = c.id WHERE c.tier = 5", 110),
    ("SELECT id FROM near.customers WHERE tier = 5 AND id IN (SELECT customer FROM far.orders)", 110),
    ("SELECT id FROM near.customers c WHERE tier = 5 AND NOT EXISTS (SELECT FROM far.orders WHERE customer = c.id)",
     110),
    ("SELECT c.id FROM near.customers c LEFT JOIN far.orders o ON customer = c.id WHERE c.tier = 5 AND o.id IS NULL",
     20),
    ("SELECT id, id NOT IN (SELECT customer FROM far.orders) FROM near.customers WHERE tier = 5", 120),
    ("SELECT o.id FROM near.customers c JOIN far.orders o ON (customer, o.tier) = (c.id, c.tier) WHERE c.id < 4", 44),
    ("""SELECT i.id FROM near.customers c JOIN far.orders o ON o.customer = c.id JOIN near.items i ON i.of_order = o.id
        WHERE c.tier = 8""", 310),
    ("""SELECT s FROM near.customers c JOIN (SELECT customer, sum(total) s FROM far.orders GROUP BY 1) o
        ON o.customer = c.id WHERE c.tier = 7""", 20),
])
def test_keys_shrink_the_other_requests(sources: list[str], near: str, far: str, query: str, most: int) -> None:
    outcome = analyzed(query.replace("near.", f"{near}.").replace("far.", f"{far}."), sources)
    assert "PASS-KEYS" in outcome.rules and outcome.moved <= most


@pytest.mark.parametrize("home", HOMES)
def test_existence_needs_no_duplicates(sources: list[str], home: str) -> None:
    query = f"SELECT g, g IN (SELECT quantity FROM {home}.items) FROM generate_series(3, 9999) g"
    assert analyzed(query, sources).moved <= 7


@pytest.mark.parametrize("home", HOMES)
def test_real_key_count_picks_the_method(sources: list[str], home: str) -> None:
    """Nothing tells the planner how many rows pass this filter."""
    query = f"""SELECT o.total FROM generate_series(0, 9999) g JOIN {home}.orders o ON o.id = g
                WHERE g + 0 = least(g, {{}})"""
    few, many = (analyzed(query.format(last), sources).requests[0] for last in [9, 8999])
    assert (few["keys"], few["rows"]) == (10, 10) and (many.get("keys", 0), many["rows"]) == (0, 9000)


@pytest.mark.parametrize("condition, is_enough", [
    ("true", True), ("c.city = 'Oslo'", True), ("c.tier + c.id > 198", False),
])
def test_first_rows_of_a_join(sources: list[str], condition: str, is_enough: bool) -> None:
    outcome = analyzed(f"""SELECT o.id, c.city FROM pg.orders o JOIN my.customers c ON c.id = o.customer
                           WHERE {condition} ORDER BY o.id DESC LIMIT 5""", sources)
    assert "LIM-006" in outcome.rules and (outcome.moved < 400) == is_enough


@pytest.mark.parametrize("home, native", [
    ("pg", "SELECT id, city ~* '^O' AS is_oslo FROM customers WHERE id < 2 -- the end"),
    ("my", "SELECT id, `city` = \"OSLO\" AS is_oslo FROM customers WHERE id < 2;"),
    ("lite", "SELECT id, city LIKE 'O%' AS is_oslo FROM [customers] WHERE id < 2"),
])
def test_native_query(sources: list[str], home: str, native: str) -> None:
    query = f"""SELECT count(*), min(is_oslo::integer) FROM query('{home}', $${native}$$) q
                JOIN pg.orders ON customer = q.id"""
    assert weft(query, *sources).rows() == [["20", "1"]]


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("native", [
    "DELETE FROM digits", "DELETE FROM digits RETURNING d", "SELECT 1; DELETE FROM digits", "DROP TABLE digits",
    "WITH gone AS (DELETE FROM digits RETURNING d) SELECT * FROM gone", "SELECT 1) q; DELETE FROM digits; SELECT (1",
])
def test_native_query_cannot_write(sources: list[str], home: str, native: str) -> None:
    result = weft(f"SELECT * FROM query('{home}', '{native}')", *sources)
    assert result.status == 1 and f'"{home}"' in result.err
    assert weft(f"SELECT count(*) FROM {home}.digits", *sources).rows() == [["10"]]
