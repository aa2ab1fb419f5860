"""As-of, sweep and similarity joins give what a test of every pair does, on random rows."""

import operator
import random
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from itertools import product
from typing import Any

import pytest

from harness import postgres
from harness.algebra import Row, algebra, answers, table
from harness.plans import nodes
from harness.process import explained, weft

SEEDS = pytest.mark.parametrize("seed", range(8))
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Each keeps the order of the whole numbers.
KINDS: list[tuple[str, Callable[[int], Any]]] = [
    ("NUMBER", lambda n: n - 20), ("NUMBER", lambda n: Decimal(n - 20) / 8), ("STRING", lambda n: f"t{n:03}"),
    ("DATE", lambda n: date(1999, 12, 1) + timedelta(n))]
ALLEN: dict[tuple[str, str], Callable[..., bool]] = {
    ("INTERSECTS", "INTERSECTS"): lambda s, e, t, f: s < f and t < e,
    ("PRECEDES", "PRECEDED_BY"): lambda s, e, t, f: e < t,
    ("MEETS", "MET_BY"): lambda s, e, t, f: e == t,
    ("OVERLAPS", "OVERLAPPED_BY"): lambda s, e, t, f: s < t < e < f,
    ("STARTS", "STARTED_BY"): lambda s, e, t, f: s == t and e < f,
    ("DURING", "CONTAINS"): lambda s, e, t, f: t < s and e < f,
    ("FINISHES", "FINISHED_BY"): lambda s, e, t, f: e == f and t < s,
    ("EQUALS", "EQUALS"): lambda s, e, t, f: s == t and e == f,
}


def sides(seed: int, first: Callable[[random.Random], Any] | None = None) -> tuple[str, list[Row], list[Row]]:
    """Two tables of an id and two values, with repeats and NULLs."""
    chance = random.Random(seed)
    kind, make = KINDS[seed % len(KINDS)]

    def maybe(value: Any) -> Any:
        return None if chance.random() < 0.08 else value

    def rows() -> list[Row]:
        return [(i, maybe(first(chance) if first else make(chance.randrange(40))), maybe(make(chance.randrange(40))))
                for i in range(chance.choice([3, 90, 150]))]

    left, right = rows(), rows()
    types = {"x": "NUMBER" if first else kind, "y": kind}
    return table("L", "id x y", left, **types) + table("R", "id x y", right, **types), left, right


def operators_of(script: str, *options: str) -> set[str]:
    return {node["op"] for node in nodes(explained(script, *options)[-1]["plan"])}


@SEEDS
def test_as_of_join(seed: int) -> None:
    tables, left, right = sides(seed, lambda chance: chance.randrange(4))
    forms = list(product(COMPARISONS, ["FIRST", "LAST"], [True, False], ["", "INNER"]))
    queries = [f"π L.id, R.id → found (L ASOF {inner} {'L.x = R.x ∧' * has_key} L.y {sign} R.y TIES({ties}) R)"
               for sign, ties, has_key, inner in forms]
    for (sign, ties, has_key, inner), rows in zip(forms, answers(tables, queries, f"--batch-rows={7 + 99 * seed}")):
        wanted = []
        for own, key, time in left:
            matches = [row for row in right if None not in (time, row[2]) and COMPARISONS[sign](time, row[2])
                       and (not has_key or key is not None and key == row[1])]
            nearest = (max if ">" in sign else min)(matches[::-1 if ties == "LAST" else 1], key=lambda row: row[2],
                                                    default=(None,))
            wanted += [(own, nearest[0])] * bool(matches or not inner)
        assert Counter(rows) == Counter(wanted), (sign, ties, has_key, inner)


@SEEDS
def test_interval_join(seed: int) -> None:
    tables, left, right = sides(seed)
    pairs = [(a, b) for a, b in product(left, right) if None not in a + b]
    queries = [f"π L.id, R.id → other (L IJOIN {name} (L.x, L.y, R.x, R.y) R)" for names in ALLEN for name in names]
    found = iter(answers(tables, queries, "--join-method=sweep", f"--batch-rows={16 + 99 * seed}"))
    for names, holds in ALLEN.items():
        assert sorted(next(found)) == [(a[0], b[0]) for a, b in pairs if holds(*a[1:], *b[1:])], names[0]
        assert sorted(next(found)) == [(a[0], b[0]) for a, b in pairs if holds(*b[1:], *a[1:])], names[1]


def sql_tables(chance: random.Random) -> str:
    kind = chance.choice(["integer", "numeric", "double precision", "text"])

    def value() -> str:
        return chance.choice([*(f"'{n}'" for n in range(10, 30)), "NULL", "'NaN'" if " " in kind else "'0'"])

    return "".join(f"CREATE TABLE {name} (id integer, k integer, x {kind}, y {kind}); INSERT INTO {name} VALUES "
                   + ", ".join(f"({i}, {chance.choice([1, 2, 'NULL'])}, {value()}, {value()})" for i in range(60)) + ";"
                   for name in "lr")


@SEEDS
def test_range_conditions_in_sql(database: postgres.Database, seed: int) -> None:
    chance = random.Random(seed)
    tables = sql_tables(chance)

    def sign() -> str:
        return chance.choice(list(COMPARISONS))

    queries = []
    for form in ["SELECT l.id, r.id FROM l JOIN r ON {}", "SELECT l.id, r.id FROM l LEFT JOIN r ON {}",
                 "SELECT l.id, r.id FROM l RIGHT JOIN r ON {}",
                 "SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k AND {}",
                 "SELECT id, 0 FROM l WHERE EXISTS (SELECT FROM r WHERE {})",
                 "SELECT id, 0 FROM l WHERE NOT EXISTS (SELECT FROM r WHERE {})",
                 "SELECT id, EXISTS (SELECT FROM r WHERE {})::integer FROM l"] * 3:
        terms = [f"l.{chance.choice('xy')} {sign()} r.{chance.choice('xy')}" for _ in range(chance.randint(1, 3))]
        queries.append(form.format(" AND ".join(terms + chance.sample(["l.k = r.k", "l.id % 3 <> r.k", "l.k = 1"], 1))))
    queries += [f"SELECT id, (SELECT coalesce(r.k, 0) + l.id FROM r WHERE r.x {sign()} l.x ORDER BY r.x {order}, r.id "
                "LIMIT 1) FROM l" for order in ["ASC", "DESC"]]
    for join in ["JOIN", "LEFT JOIN"] * 3:
        queries.append(f"SELECT l.id, n.id FROM l {join} LATERAL (SELECT r.id FROM r WHERE r.x {sign()} l.x "
                       f"{chance.choice(['', 'AND r.k = l.k', 'AND r.y < l.y', 'AND r.id <> l.id'])} "
                       f"ORDER BY r.x {chance.choice(['ASC', 'DESC'])}, r.id DESC LIMIT 1) n ON true")
    whole = " UNION ALL ".join(f"SELECT {i}, * FROM ({query}) q (a, b)" for i, query in enumerate(queries))
    database.execute(tables)
    wanted = Counter(tuple("" if value is None else str(value) for value in row) for row in database.execute(whole))
    assert Counter(map(tuple, weft(tables + whole, "--join-method=sweep", "--batch-rows=13").rows())) == wanted
    assert "SweepJoin" in operators_of(tables + queries[0], "--join-method=sweep")
    assert all("SUBQ-007" in plan["rules"] for plan in explained(tables + ";".join(queries[-8:])))


@pytest.mark.parametrize("condition", ["a.n BETWEEN b.n AND b.n + 1", "a.n < b.n + 2 AND b.n < a.n + 2",
                                       "a.n % 2 = b.n % 2 AND a.n >= b.n AND a.n - 4 < b.n"])
def test_planner_sweeps_large_inputs(condition: str) -> None:
    query = f"SELECT count(*) FROM generate_series(1, 5000) a (n) JOIN generate_series(1, 5000) b (n) ON {condition}"
    assert "SweepJoin" in operators_of(query)
    assert weft(query).rows() == weft(query, "--join-method=nested-loop").rows()


@pytest.mark.parametrize("test", [
    *(f"Levenshtein(L.x, R.x) {limit}" for limit in ["= 0", "<= 1", "< 3", "<= 9"]),
    *(f"{measure}(R.x, L.x) {limit}" for measure in ["EditSimilarity", "JaroWinkler", "Trigram"]
      for limit in ["> 0", ">= 0.4", ">= 0.75", "> 0.9", "= 1"])])
def test_similarity_join(test: str) -> None:
    chance = random.Random(test)
    stems = ["".join(chance.choices("abcdeÅé日 ", k=chance.randint(1, 14))) for _ in range(40)]

    def word() -> str | None:
        letters = list(chance.choice(stems))
        for _ in range(chance.randrange(3)):
            place = chance.randrange(len(letters) + 1)
            letters[place:place + chance.randrange(2)] = chance.choices("abZ", k=chance.randrange(2))
        return "".join(letters).strip() or None

    tables = "".join(table(name, "id x", [(i, word()) for i in range(130)], x="STRING") for name in "LR")
    queries = [f"π L.id, R.id → other (L ⨝ {test} R)", f"π L.id, R.id → other (L ⟕ {test} R)", f"L ▷ {test} R"]
    assert "SimilarityJoin" in operators_of(tables + queries[0], "--lang=algebra")
    found = answers(tables, queries)
    assert found[0] and list(map(Counter, found)) == list(map(Counter, answers(tables, queries, "--no-optimize")))


def test_as_of_join_larger_than_memory() -> None:
    script = ('source N from generator { name: "Range", lo: "1", hi: "400000" };'
              "γ COUNT(*) → rows, SUM(n - t) → lag (π n, n % 1000 → k (N) ASOF INNER k = j ∧ n >= t "
              "π n → t, n % 1000 → j (σ n % 2000 < 1000 (N)))")
    assert algebra(script, "--memory-limit=8MB", "--threads=2").rows() == algebra(script).rows() == [
        ["399999", "199999000"]]
