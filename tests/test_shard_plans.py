"""What shards are asked. Each answer is checked against PostgreSQL, which has the whole tables."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import differential, postgres
from harness.plans import Outcome, nodes, outcome_of
from harness.process import weft
from harness.shards import write_catalog

HOMES = ["a", "b", "c"]
WHOLE = """
    CREATE TABLE customers AS SELECT i AS id, 'city ' || i % 7 AS city, i % 5 AS region
        FROM generate_series(-30, 569) i;
    CREATE TABLE orders AS SELECT i AS id, nullif(i % 620 - 30, 3) AS customer, i % 11 AS clerk,
        (i * 37 % 1000 / 4.0)::numeric(8, 2) AS total, date '2031-01-01' + i % 90 AS day
        FROM generate_series(1, 6000) i;
    CREATE TABLE regions AS SELECT i AS id, 'region ' || i AS name FROM generate_series(0, 5) i;
    CREATE TABLE vips AS SELECT * FROM (VALUES (6, 'gold'), (9, 'gold'), (12, 'silver')) v(customer, tier);
    CREATE VIEW by_day AS TABLE orders; CREATE VIEW by_pair AS TABLE orders; CREATE VIEW dealt AS TABLE orders;
    CREATE VIEW hashed_orders AS TABLE orders; CREATE VIEW hashed_customers AS TABLE customers;
    CREATE VIEW strangers AS TABLE customers"""
MODULO = {"distribution": "hash", "function": "modulo"}
# For each table, the shard of a row, and its layout.
TABLES: dict[str, tuple[str, dict[str, object]]] = {
    "customers": ("(id + 30) % 3", {**MODULO, "keys": ["id"]}),
    "orders": ("coalesce((customer + 30) % 3, 1)", {**MODULO, "keys": ["customer"]}),
    "regions": ("{shard}", {"distribution": "broadcast"}),
    "by_day": ("extract(month FROM day) - 1",
               {"distribution": "range", "keys": ["day"], "bounds": ["2031-02-01", "2031-03-01"]}),
    "by_pair": ("((clerk, id) >= (4, 3000))::int + (clerk >= 8)::int",
                {"distribution": "range", "keys": ["clerk", "id"], "bounds": [[4, 3000], [8, 0]]}),
    "dealt": ("id % 3", {"distribution": "round_robin"}),
    "hashed_orders": ("coalesce(abs(hashint4(customer)) % 3, 0)",
                      {"distribution": "hash", "keys": ["customer"], "colocate": "customer"}),
    "hashed_customers": ("abs(hashint4(id)) % 3", {"distribution": "hash", "keys": ["id"], "colocate": "customer",
                                                   "shards": [f"{home}.hashed_customers" for home in "cab"]}),
    "strangers": ("abs(hashint4(id + 1)) % 3", {"distribution": "hash", "keys": ["id"], "colocate": "another"}),
}


@dataclass
class Shop:
    whole: postgres.Database
    catalog: str

    def run(self, query: str, *options: str) -> Outcome:
        with self.whole.connect() as connection:
            differential.check(query, differential.reference(connection, query), [self.catalog, *options])
        return outcome_of(query, self.catalog, "--threads=2", *options)


@pytest.fixture(scope="module")
def shop(server: postgres.Database, tmp_path_factory: pytest.TempPathFactory) -> Shop:
    folder, whole = tmp_path_factory.mktemp("shards"), server.create("whole_shop")
    whole.execute(WHOLE)
    (folder / "vips.csv").write_text("customer,tier\n6,gold\n9,gold\n12,silver\n")
    sources = {"files": str(folder)}
    for shard, home in enumerate(HOMES):
        database = server.create(f"shop_{home}")
        database.execute("CREATE SCHEMA whole; SET search_path = whole;" + WHOLE + "".join(
            f"; CREATE TABLE public.{name} AS SELECT * FROM {name} WHERE {place.format(shard=shard)} = {shard}"
            f"; ALTER TABLE public.{name} ADD PRIMARY KEY (id)" for name, (place, _) in TABLES.items()
        ) + "; DROP SCHEMA whole CASCADE; ANALYZE")
        sources[home] = database.url
    tables = {name: {"shards": [f"{home}.{name}" for home in HOMES], **layout} for name, (_, layout) in TABLES.items()}
    return Shop(whole, write_catalog(folder / "catalog.toml", sources, tables))


def asked(outcome: Outcome) -> str:
    return "".join(sorted(request["source"] for request in outcome.requests if request["requests"] > 0))


def ops(outcome: Outcome) -> list[str]:
    """What Weft itself does with the rows."""
    return [node["op"] for node in nodes(outcome.plan) if node["op"] not in ("Request", "Shards", "Project")]


def exchanges(outcome: Outcome) -> list[str]:
    return [node["distribution"] for node in nodes(outcome.plan, "Exchange")]


def test_layout_is_as_declared(shop: Shop) -> None:
    assert weft("", "check-layout", shop.catalog).checked() == "table,shard,fault\n"


@pytest.mark.parametrize("table, condition, shards", [
    ("orders", "customer = 7", "b"),
    ("orders", "customer = -7", "c"),
    ("orders", "7.0 = customer AND total > 1", "b"),
    ("orders", "customer IN (3, 5, 6, NULL)", "ac"),
    ("orders", "customer = 1 OR (customer = 2 AND clerk > 3)", "bc"),
    ("orders", "customer IS NOT DISTINCT FROM 6", "a"),
    ("orders", "customer = 1 OR clerk = 2", "abc"),
    ("orders", "customer IS NULL", "abc"),
    ("orders", "customer <> 7", "abc"),
    ("orders", "customer NOT IN (7, 8)", "abc"),
    ("orders", "customer + 1 = 7", "abc"),
    ("orders", "customer < 7", "abc"),
    ("hashed_orders", "customer = 7", "abc"),
    ("by_day", "day = '2031-02-01'", "b"),
    ("by_day", "day < '2031-02-01'", "a"),
    ("by_day", "day <= '2031-02-01'", "ab"),
    ("by_day", "day > '2031-02-10'", "bc"),
    ("by_day", "day >= timestamp '2031-03-01'", "c"),
    ("by_day", "day >= timestamp '2031-02-01 10:00'", "bc"),
    ("by_day", "day < timestamp '2031-02-01 00:00:01'", "ab"),
    ("by_day", "day > timestamptz '2031-03-02 10:00Z' - interval '1 day'", "c"),
    ("by_pair", "clerk > 8.5", "c"),
    ("by_day", "day BETWEEN '2031-02-03' AND '2031-02-28'", "b"),
    ("by_day", "day < '2031-01-05' OR day > '2031-03-05'", "ac"),
    ("by_pair", "clerk = 5", "b"),
    ("by_pair", "clerk = 4", "ab"),
    ("by_pair", "clerk = 4 AND id = 3007", "b"),
    ("by_pair", "clerk = 4 AND id < 3000", "a"),
    ("by_pair", "clerk < 4", "a"),
    ("by_pair", "clerk > 8", "c"),
    ("by_pair", "id < 100", "abc"),
    ("regions", "id > 1", "a"),
])
def test_filter_picks_its_shards(shop: Shop, table: str, condition: str, shards: str) -> None:
    outcome = shop.run(f"SELECT id FROM {table} WHERE {condition}")
    assert "".join(request["source"] for request in outcome.requests) == shards
    assert ops(outcome) == []


def test_each_shard_gets_only_its_own_keys(shop: Shop) -> None:
    listed = shop.run("SELECT id FROM orders WHERE customer IN (300, 301, 303, NULL)").requests
    assert [request["text"].split(" IN ")[1] for request in listed] == ["(300, 303)", "(301)"]
    sent = shop.run("SELECT word, count(*) FROM orders LEFT JOIN (VALUES (3, 'x'), (4, 'y'), (NULL, 'z')) v(n, word) "
                    "ON n = customer GROUP BY word").requests
    assert [[word for word in "xyz" if f"'{word}'" in request["text"]] for request in sent] == [["x"], ["y"], []]


def test_one_shard_gets_the_whole_query(shop: Shop) -> None:
    outcome = shop.run("SELECT name, sum(total) FROM orders o JOIN customers c ON c.id = customer "
                       "JOIN regions r ON r.id = region WHERE c.id = 8 GROUP BY name ORDER BY 2 LIMIT 1")
    assert (asked(outcome), ops(outcome)) == ("c", [])


def test_passed_keys_pick_their_shards(shop: Shop) -> None:
    outcome = shop.run("SELECT tier, total FROM vips JOIN orders USING (customer)")
    assert asked(outcome) == "a" and outcome.moved == 30
    outcome = shop.run("SELECT c.city FROM (VALUES (1), (4), (5)) v(id) LEFT JOIN customers c USING (id)")
    assert [request["keys"] for request in outcome.requests] == [0, 2, 1]
    assert asked(shop.run("SELECT n, n IN (SELECT customer FROM orders) FROM (VALUES (1), (1000)) v(n)")) == "abc"


def test_range_of_very_many_passed_keys_picks_shards(shop: Shop) -> None:
    keys = "generate_series(9, 250000 + (0 * random())::int)"  # whose length no estimate knows
    assert asked(shop.run(f"SELECT id FROM by_pair JOIN {keys} n ON clerk = n")) == "c"


@pytest.mark.parametrize("query", [
    "SELECT city, total FROM customers c JOIN orders ON customer = c.id WHERE clerk = 1",
    "SELECT city, total FROM hashed_customers c JOIN hashed_orders ON customer = c.id WHERE clerk = 1",
    "SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON customer = c.id AND total > 240",
    "SELECT c.id, o.id FROM customers c FULL JOIN orders o ON customer = c.id",
    "SELECT id FROM customers c WHERE EXISTS (SELECT FROM orders WHERE customer = c.id AND total > 240)",
    "SELECT id FROM customers c WHERE NOT EXISTS (SELECT FROM orders WHERE customer = c.id AND total > 200)",
    "SELECT a.id, b.id FROM by_day a JOIN by_day b ON a.day = b.day AND a.total = b.total AND a.id < b.id",
    "SELECT c.id, name FROM customers c JOIN regions r ON r.id = region",
    "SELECT o.id, name FROM dealt o LEFT JOIN regions r ON r.id = clerk",
    "SELECT id FROM dealt WHERE clerk NOT IN (SELECT id FROM regions)",
    "SELECT name FROM regions r WHERE EXISTS (SELECT FROM hashed_orders WHERE customer = r.id)",
    "SELECT customer, count(DISTINCT clerk), avg(total) FROM orders GROUP BY customer HAVING sum(total) > 1300",
    "SELECT day, clerk, count(*) FROM by_day GROUP BY day, clerk",
    "SELECT c.id, city, sum(total) FROM customers c JOIN orders ON customer = c.id GROUP BY c.id, city",
    "SELECT id, rank() OVER (PARTITION BY customer ORDER BY total) FROM orders",
    "SELECT id, (SELECT max(total) FROM orders WHERE customer = c.id) FROM customers c",
])
def test_runs_whole_on_each_shard(shop: Shop, query: str) -> None:
    outcome = shop.run(query)
    assert (asked(outcome), ops(outcome)) == ("abc", [])
    assert "SHARD-002" not in shop.run(query, "--disable-rule=SHARD-002").rules


@pytest.mark.parametrize("query", [
    "SELECT c.id, total FROM customers c JOIN orders ON clerk = c.id",  # not on the keys
    "SELECT c.id, total FROM customers c JOIN hashed_orders ON customer = c.id",  # by another function
    "SELECT c.id, total FROM strangers c JOIN hashed_orders ON customer = c.id",  # in another group
    "SELECT c.id, total FROM customers c JOIN dealt o ON o.id = c.id",
    "SELECT name, c.id FROM regions r LEFT JOIN customers c ON region = r.id",  # the broadcast side is preserved
    "SELECT name, c.id FROM regions r FULL JOIN customers c ON region = r.id",
    "SELECT id, id IN (SELECT customer FROM orders) FROM customers",  # one shard's NULL counts for all
    "SELECT a.id, b.id FROM orders a JOIN orders b ON a.customer IS NOT DISTINCT FROM b.customer WHERE a.id < 40",
])
def test_join_that_is_not_colocated_has_an_exchange(shop: Shop, query: str) -> None:
    outcome = shop.run(query)
    assert any("Join" in op for op in ops(outcome)) and exchanges(outcome)


@pytest.mark.parametrize("query, moved, expected", [
    ("SELECT count(*), sum(total), avg(total), min(day), bool_or(clerk = 3) FROM orders", 3, ["singleton"]),
    ("SELECT count(*), max(total) FROM orders WHERE total < 0", 3, ["singleton"]),
    ("SELECT clerk, avg(id) FILTER (WHERE total > 100) FROM orders GROUP BY clerk", 33, ["hash[orders.clerk]"]),
    ("SELECT DISTINCT clerk FROM orders", 33, ["hash[orders.clerk]"]),
    ("SELECT count(DISTINCT customer), sum(DISTINCT customer) FROM orders", 3, ["singleton"]),
    ("SELECT count(DISTINCT clerk), count(DISTINCT clerk % 2), sum(total) FROM orders", 33, ["singleton"]),
    ("SELECT name, sum(total) FROM orders JOIN customers c ON c.id = customer JOIN regions r ON r.id = region "
     "GROUP BY name", 15, ["hash[r.name]"]),
])
def test_aggregate_runs_in_two_phases(shop: Shop, query: str, moved: int, expected: list[str]) -> None:
    outcome = shop.run(query)
    assert (outcome.moved, exchanges(outcome)) == (moved, expected) and "SHARD-003" in outcome.rules
    assert shop.run(query, "--disable-rule=SHARD-003").moved != moved


def test_rows_hashed_on_some_grouping_keys_need_no_exchange(shop: Shop) -> None:
    query = "SELECT customer, clerk, count(*) FROM orders GROUP BY customer, clerk"
    outcome = shop.run(query, "--disable-rule=SHARD-002")
    assert [(node["op"], node["distribution"]) for node in nodes(outcome.plan, "Aggregate", "Exchange", "Shards")] == [
        ("Aggregate", "hash[orders.customer]"), ("Shards", "hash[orders.customer]")]
    again = f"SELECT customer, max(count), count(*) FROM ({query}) t GROUP BY customer"
    assert not exchanges(shop.run(again, "--disable-rule=SHARD-002", "--disable-rule=SHARD-003"))


@pytest.mark.parametrize("query, distribution", [
    ("SELECT customer AS c FROM orders", "hash[c]"),
    ("SELECT id FROM orders", "any"),
    ("SELECT id, clerk FROM by_pair", "range[by_pair.clerk, by_pair.id]"),
    ("SELECT id FROM dealt", "round_robin"),
    ("SELECT id FROM regions", "broadcast"),
    ("SELECT count(*) FROM orders", "singleton"),
])
@pytest.mark.parametrize("threads", ["--threads=1", "--threads=2"])
def test_plan_shows_the_distribution(shop: Shop, query: str, distribution: str, threads: str) -> None:
    assert shop.run(query, threads).plan["distribution"].replace("orders.customer", "c") == distribution


def test_tree_shows_each_distribution(shop: Shop) -> None:
    lines = weft("SELECT * FROM orders", shop.catalog, "--explain", "--threads=1").checked().splitlines()
    assert lines[0] == "Shards orders, 3 of 3  (~6000 rows, hash[orders.customer])"
    assert all(line.endswith("rows, singleton)") for line in lines[1:4])


@pytest.mark.parametrize("query, most", [
    ("SELECT id, total FROM orders ORDER BY total DESC, id LIMIT 5", 15),
    ("SELECT id FROM orders ORDER BY customer NULLS FIRST, id LIMIT 5 OFFSET 7", 36),
    ("SELECT customer, sum(total) FROM orders GROUP BY customer ORDER BY 2 DESC, 1 LIMIT 3", 9),
    ("SELECT city, id FROM customers ORDER BY city DESC, id", 600),
    ("SELECT id, day FROM dealt ORDER BY day, id DESC", 6000),
])
def test_sorted_streams_are_merged(shop: Shop, query: str, most: int) -> None:
    outcome = shop.run(query)
    assert outcome.moved <= most and not {"Sort", "TopN"} & set(ops(outcome))
    assert all("ORDER BY" in request["text"] for request in outcome.requests)
    assert {"Sort", "TopN"} & set(ops(shop.run(query, "--disable-rule=SHARD-004")))


def test_limit_is_cut_on_each_shard(shop: Shop) -> None:
    assert shop.run("SELECT count(*) FROM (SELECT id FROM orders LIMIT 4) t").moved <= 12
    assert shop.run("SELECT DISTINCT ON (clerk) clerk, id FROM orders ORDER BY clerk, total, id").moved == 33


@pytest.mark.parametrize("query, shards, moved", [
    ("SELECT tier, sum(total) FROM vips JOIN dealt USING (customer) GROUP BY tier", "abc", 6),
    ("SELECT tier, sum(total) FROM vips JOIN orders USING (customer) GROUP BY tier", "a", 2),
    ("SELECT tier, count(*) FROM dealt LEFT JOIN vips USING (customer) GROUP BY tier", "abc", 9),
    ("SELECT id, word FROM dealt JOIN (VALUES (1, 'it''s'), (2, NULL)) v(clerk, word) USING (clerk) "
     "ORDER BY total, id LIMIT 2", "abc", 6),
])
def test_small_side_is_sent_as_values(shop: Shop, query: str, shards: str, moved: int) -> None:
    outcome = shop.run(query)
    assert (asked(outcome), outcome.moved) == (shards, moved)
    assert all("VALUES" in request["text"] for request in outcome.requests)
    assert shop.run(query, "--disable-rule=SHARD-005").moved > moved


def test_only_distinct_keys_come_for_a_test_of_existence(shop: Shop) -> None:
    assert shop.run("SELECT id FROM regions r WHERE NOT EXISTS (SELECT FROM orders WHERE clerk = r.id + 8)").moved < 40


def test_no_pushdown_asks_every_shard_for_a_plain_scan(shop: Shop) -> None:
    outcome = shop.run("SELECT count(*) FROM orders WHERE customer = 7", "--no-pushdown")
    assert (asked(outcome), outcome.moved) == ("abc", 6000)


def test_algebra_uses_the_layout(shop: Shop) -> None:
    query = "query { π id (σ customer = 7 (orders)) };"
    assert asked(outcome_of(query, shop.catalog, "--lang=algebra")) == "b"


def test_observed_counts_are_used(shop: Shop, tmp_path: Path) -> None:
    query, stats = "SELECT id FROM orders WHERE id % 100 + clerk = 50", f"--stats={tmp_path}/stats.json"
    first, second = (outcome_of(query, shop.catalog, stats).plan for _ in range(2))
    assert first["estimate"] != first["rows"] == second["estimate"]
