"""The extended operators over databases and files: what is pushed, and what WHY names."""

import gzip
import random
from collections import Counter
from pathlib import Path

import pytest

from harness import postgres
from harness.algebra import Row, algebra, answers, table
from harness.paths import ROOT
from harness.plans import outcome_of
from harness.process import attach, weft

DATA = Path(__file__).parent / "algebra/data"


@pytest.fixture(scope="module")
def readings(server: postgres.Database) -> list[str]:
    database = server.create("readings")
    database.execute("""CREATE TABLE readings (id integer PRIMARY KEY, meter integer, at timestamptz, kwh integer);
                        INSERT INTO readings SELECT n, n % 20, timestamptz '2031-01-01 0:0Z' + n * n * interval '1 ms',
                                                    nullif(n * 7 % 11, 3) FROM generate_series(2000, 1, -1) n;
                        ANALYZE readings""")
    return [*attach(pg=database.url), "--lang=algebra"]


@pytest.mark.parametrize("query", [
    "σ s > 20 (ROLLING SUM(kwh) OVER 3 ROWS SORT id PER meter AS s (pg.readings))",
    "σ r = 1 (WINDOW RANK() SORT kwh PER meter AS r (pg.readings))",
    "σ kwh = 0 (π id, kwh, before (WINDOW LAG(kwh) SORT id PER kwh AS before (pg.readings)))",
    "TOP 2 id DESC PER meter (pg.readings)",
    "∀ meter : id > 10 (pg.readings)",
    "σ meter = 3 (SESSIONIZE at GAP DURATION 'PT1M' PER meter AS visit (pg.readings))",
    "γ MAX(visit) → visits (SESSIONIZE id GAP 1 PER kwh AS visit (pg.readings))",
    "DOWNSAMPLE at BY '10m' USING SUM (pg.readings)",
])
def test_database_computes_it(readings: list[str], query: str) -> None:
    rows = weft(query, *readings).rows()
    assert rows and sorted(rows) == sorted(weft(query, *readings, "--no-pushdown").rows())
    assert outcome_of(query, *readings).moved == len(rows)


@pytest.mark.parametrize("query", ["SAMPLE 0.01 SEED 3 (pg.readings)", "SAMPLE 9 ROWS SEED 3 (π kwh (pg.readings))",
                                   "λ 9 (ROLL SEED 3 (pg.readings))", "ω (σ id < 4 (pg.readings))"])
def test_answer_does_not_depend_on_the_plan(readings: list[str], query: str) -> None:
    rows = sorted(weft(query, *readings).rows())
    assert rows and rows == sorted(weft(query, *readings, "--no-pushdown", "--no-optimize", "--batch-rows=7").rows())


@pytest.mark.parametrize("query", ["γ STDDEV(id) → s, VAR_POP(id) → v (shop.stores)",
                                   "π id, v (ROLLING VARIANCE(id) OVER 2 ROWS SORT id AS v (shop.stores))"])
def test_deviations_in_sqlite(query: str) -> None:
    shop = attach(shop=f"sqlite:{ROOT}/examples/shop.db")
    assert algebra(query, *shop).rows() == algebra(query, *shop, "--no-pushdown").rows() != []


def test_lineage_across_sources(readings: list[str], tmp_path: Path) -> None:
    (tmp_path / "meters.csv").write_text("meter,street\n4,Elm\n5,Oak\n")
    script = f'source Meters from csv("{tmp_path}/meters.csv") {{}}; ω (π street (σ id = 25 (pg.readings ⋈ Meters)))'
    [row] = weft(script, *readings, "--format=json").json()
    [derivation] = row["provenance"]
    assert row["street"] == "Oak"
    named = [(each["relation"], each["ordinal"], each["columns"]["meter"]) for each in derivation["variables"]]
    assert named == [("Meters", 2, 5), ("pg.readings", 25, 5)]


@pytest.mark.parametrize("seed", range(4))
def test_sessions_trees_and_pivots_of_random_rows(seed: int) -> None:
    chance = random.Random(seed)
    rows = [(i, chance.randrange(-3, i) if i else None, chance.randrange(3), chance.randrange(200)) for i in range(80)]

    def visit(row: Row) -> int:
        times = sorted(time for _, _, key, time in rows if key == row[2] and time <= row[3])
        return 1 + sum(b - a > 6 for a, b in zip(times, times[1:]))

    def children(parent: int) -> list[object]:
        return [{"id": own, "up": up, "kids": children(own)} for own, up, *_ in rows if up == parent]

    cells = {(time % 5, key): own for own, _, key, time in rows}
    sessions, trees, pivoted = answers(table("R", "id up k t", rows), [
        "SESSIONIZE t GAP 6 PER k AS visit (R)", "TREE id BY up AS kids (π id, up (R))",
        "π g, `0`, `1`, `2` (PIVOT id BY k PER g (π id, k, t % 5 → g (R)))"], "--batch-rows=9")
    assert Counter(sessions) == Counter((*row, visit(row)) for row in rows)
    assert trees == [(own, up, children(own)) for own, up, *_ in rows if up is None or up < 0]
    assert sorted(pivoted) == [(g, *(cells.get((g, key)) for key in range(3))) for g in range(5)]


def test_deep_tree_is_refused() -> None:
    result = algebra('source N from generator { name: "Range", lo: "1", hi: "100000" };'
                     "TREE n BY up AS kids (π n, n - 1 → up (N))")
    assert result.status == 4 and "levels deep" in result.err


@pytest.mark.parametrize("operator", [
    "WINDOW RANK() SORT n AS r", "TOP 1 n", "∀ n : n > 0", "SESSIONIZE n GAP 1 AS s", "PIVOT n BY m", "SHUFFLE", "ω",
    "TREE n BY m AS kids", "CLOSURE n, m", "CLUSTER n, m AS c", "TRACE n, m VIA w MINIMIZE AS p", "COVER 1",
    "OPTIMIZE MAXIMIZE SUM(n) SUBJECT TO SUM(m) <= 1", "SOLVE n = m PER w", "π 1 → t (UNIT) ASOF t >= n"])
def test_blocking_operator_over_an_endless_input(operator: str) -> None:
    result = algebra(f'source N from generator {{ name: "Naturals" }}; {operator} (π n, n → m, n → w (N))',
                     "--timeout=20s")
    assert result.status == 3 and "unbounded" in result.err


def test_logs_and_family_trees_in_sql(tmp_path: Path) -> None:
    with gzip.open(tmp_path / "access.log.gz", "wb") as packed:
        packed.write((DATA / "access.log").read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert weft(f"SELECT status, bytes FROM read_log('{tmp_path}/access.log.gz', format => 'combined')").rows() == [
        ["200", "512"], ["404", ""]]
    (tmp_path / "old.ged").write_bytes((DATA / "family.ged").read_text().replace("\n", "\r").encode("utf-16"))
    assert weft(f"SELECT name, (birth).date FROM read_gedcom('{tmp_path}/old.ged') LIMIT 1").rows() == [
        ["Åse Berg", "1900-01-02"]]
    failure = weft(f"SELECT * FROM read_gedcom('{DATA}/access.log')")
    assert failure.status == 1 and "is not GEDCOM" in failure.err
