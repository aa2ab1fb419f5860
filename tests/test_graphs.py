"""The graph operators against their definitions on random graphs, and what they ask of a database."""

import random
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

import pytest

from harness import postgres
from harness.algebra import Row, algebra, answers, table
from harness.plans import outcome_of
from harness.process import attach, weft

SEEDS = pytest.mark.parametrize("seed", range(12))
FILTERS = {"1 = 1": lambda a, b: True, "a = 1": lambda a, b: a == 1, "b = 2": lambda a, b: b == 2,
           "a = 0 ∧ b = 3": lambda a, b: (a, b) == (0, 3), "a < 3 ∧ b IN {1, 4}": lambda a, b: a < 3 and b in (1, 4)}


def graph(seed: int) -> tuple[str, list[Row]]:
    """Its table, and the edges that count. Some have loops, repeats and negative weights."""
    chance = random.Random(seed)
    ends = [*range(7), None]
    rows = [(chance.choice(ends), chance.choice(ends), Decimal(chance.randint(-6 * (seed % 2), 20)) / 4)
            for _ in range(chance.randint(4, 18))]
    return table("E", "a b w", rows), [row for row in rows if None not in row]


def both_ways(edges: list[Row]) -> list[Row]:
    return edges + [(b, a, w) for a, b, w in edges]


def distances(edges: list[Row]) -> dict[Row, int]:
    found: dict[Row, int] = {}
    pairs = {(a, b) for a, b, _ in edges}
    for hops in range(1, 9):
        found = dict.fromkeys(pairs, hops) | found
        pairs = {(start, b) for start, end in pairs for a, b, _ in edges if a == end}
    return found


def routes(edges: list[Row], route: Row, total: Decimal = Decimal(0)) -> Iterator[tuple[Row, Decimal]]:
    for a, b, weight in edges:
        if a == route[-1] and b not in route:
            yield (*route, b), total + weight
            yield from routes(edges, (*route, b), total + weight)


@SEEDS
@pytest.mark.parametrize("ends", ["a, b", "a ↔ b"])
def test_closures_and_paths(seed: int, ends: str) -> None:
    declared, edges = graph(seed)
    hops = distances(edges if "," in ends else both_ways(edges))
    wanted: dict[str, set[Row]] = {
        f"CLOSURE {ends} (E)": set(hops),
        f"RCLOSURE {ends} (E)": set(hops) | {(node, node) for edge in edges for node in edge[:2]},
        f"PATH {ends} HOPS 2 TO 3 AS d (E)": {(*pair, count) for pair, count in hops.items() if count in (2, 3)}}
    cases = list(product(wanted, FILTERS))
    for (query, test), rows in zip(cases, answers(declared, [f"σ {test} ({query})" for query, test in cases])):
        assert sorted(rows) == sorted(row for row in wanted[query] if FILTERS[test](*row[:2])), (query, test)


@SEEDS
@pytest.mark.parametrize("ends", ["a, b", "a ↔ b"])
def test_best_routes(seed: int, ends: str) -> None:
    declared, edges = graph(seed)
    every = {each for start in range(7) for each in routes(edges if "," in ends else both_ways(edges), (start,))}
    cases = list(product(["MINIMIZE", "MAXIMIZE"], FILTERS))
    queries = [f"σ {test} (TRACE {ends} VIA w {goal} AS route (E))" for goal, test in cases]
    for (goal, test), rows in zip(cases, answers(declared, queries)):
        from_worst = sorted(every, key=lambda each: each[1], reverse=goal == "MINIMIZE")
        best = {(route[0], route[-1]): total for route, total in from_worst if FILTERS[test](route[0], route[-1])}
        assert sorted(row[:3] for row in rows) == sorted((*pair, total) for pair, total in best.items()), (goal, test)
        assert all((tuple(route), total) in every and (route[0], route[-1]) == (a, b) for a, b, total, route in rows)


@SEEDS
def test_components(seed: int) -> None:
    chance = random.Random(seed)
    edges = [(chance.randrange(14), chance.randrange(14), 0) for _ in range(7)]
    connected = distances(both_ways(edges))
    least = {a: min(b for start, b in connected if start == a) for a, _ in connected}
    [rows] = answers(table("E", "a b w", edges), ["CLUSTER a, b AS c (E)"])
    assert sorted(rows) == sorted((node, sorted(set(least.values())).index(least[node]) + 1) for node in least)


def test_search_of_every_route_has_a_bound() -> None:
    script = ('source N from generator { name: "Range", lo: "1", hi: "30" };'
              "TRACE n, m VIA w MAXIMIZE AS route (N × π n → m, 1 → w (N))")
    assert "timeout" in algebra(script, "--timeout=300ms").err
    assert "every route has to be tried" in algebra(script).err


@pytest.fixture(scope="module")
def forest(server: postgres.Database) -> list[str]:
    """A million edges of one tree, in which the children of n are 2n and 2n + 1."""
    database = server.create("forest")
    database.execute("CREATE TABLE edges AS SELECT n / 2 AS a, n AS b, n % 3 AS w FROM generate_series(2, 1000001) n;"
                     "CREATE INDEX ON edges (a); CREATE INDEX ON edges (b); ANALYZE edges")
    return attach(pg=database.url)


BELOW = 2 ** 11 - 2  # the edges below the node 600


@pytest.mark.parametrize("language, query, rows, edges", [
    ("algebra", "σ a = 600 (CLOSURE a, b (pg.edges))", BELOW, BELOW),
    ("algebra", "σ b = 600 (CLOSURE a, b (pg.edges))", 9, 9),
    ("algebra", "σ a = 600 (PATH a, b HOPS 3 AS d (pg.edges))", 14, 14),
    ("algebra", "σ a = 600 (TRACE a, b VIA w MINIMIZE AS route (pg.edges))", BELOW, BELOW),
    ("algebra", "σ a = 600 (RCLOSURE a, b (pg.edges))", BELOW + 1, BELOW + 2),
    ("algebra", "π 600 → start (UNIT) ⨝ start = a (CLOSURE a, b (pg.edges))", BELOW, BELOW),
    ("algebra", "σ a = 600 (FIX R (π a, b (pg.edges), π R.a, edges.b (R ⨝ R.b = edges.a pg.edges)))", BELOW, BELOW),
    ("sql", "WITH RECURSIVE r (n) AS (VALUES (600) UNION SELECT b FROM r JOIN pg.edges ON a = n) SELECT * FROM r",
     BELOW + 1, BELOW),
])
def test_only_the_edges_that_are_reached_move(forest: list[str], language: str, query: str, rows: int,
                                              edges: int) -> None:
    outcome = outcome_of(query, *forest, f"--lang={language}")
    assert (outcome.plan["rows"], outcome.moved) == (rows, edges)


def test_search_that_reaches_everything(forest: list[str]) -> None:
    query = "γ COUNT(*) → n, SUM(b) → total (σ a = 1 (CLOSURE a, b (pg.edges)))"
    assert algebra(query, *forest).rows() == [["1000000", str(1000001 * 1000002 // 2 - 1)]]


def test_long_chain_is_not_a_request_for_each_edge(database: postgres.Database) -> None:
    database.execute("CREATE TABLE chain AS SELECT n AS a, n + 1 AS b FROM generate_series(1, 3000) n; ANALYZE chain")
    outcome = outcome_of("σ a = 1 (CLOSURE a, b (pg.chain))", *attach(pg=database.url), "--lang=algebra")
    assert outcome.plan["rows"] == 3000 and sum(request["requests"] for request in outcome.requests) < 100


@pytest.mark.parametrize("option, words", [("--max-fixpoint-rounds=50", "more rounds"), ("--timeout=300ms", "timeout"),
                                           ("--memory-limit=8MB", "memory limit")])
def test_recursion_that_does_not_end(option: str, words: str) -> None:
    script = ('source N from generator { name: "Range", lo: "1", hi: "500" };'
              "γ COUNT(*) → rows (FIX R (N, π n + 500 (R)))")
    result = algebra(script, option)
    assert result.status == 4 and words in result.err


def test_operators_in_sql() -> None:
    script = """CREATE TABLE roads (a text, b text); INSERT INTO roads VALUES ('p', 'q'), ('q', 'r'), ('x', 'y');
                SELECT b, hops FROM algebra('PATH a, b HOPS 5 AS hops (roads)') p WHERE a = 'p' ORDER BY 2"""
    assert weft(script).rows() == [["q", "1"], ["r", "2"]]
    assert "CLOSURE-001" in weft(script.replace("PATH a, b HOPS 5 AS hops", "CLOSURE a, b").replace(", hops", ", a"),
                                 "--explain").checked()
    failure = weft(script.replace("a, b HOPS", "a, c HOPS"))
    assert failure.status == 1 and 'no column "c"' in failure.err
