"""As-of and interval joins, sessions and reachability from Parquet files, beside DuckDB and at two sizes."""

from dataclasses import dataclass
from pathlib import Path

from compare import Case, Contender, Rows, compare, program
from harness.paths import CACHE, DUCKDB, WEFT
from harness.process import attach, run

# The values are hashes of a row's number, so the rows are in no order. Whatever `million` is, each row of a join has
# about one match, a visit has about three events, and nearly every node is reached.
START = "TIMESTAMP '2031-01-01'"
SECOND = "1000000::BIGINT"
TABLES = {
    "trades": f"SELECT mix(i, 1) % 1000 AS symbol, {START} + to_microseconds(mix(i, 2) % ({{million}} * {SECOND})) AS t"
              " FROM range(10 * {million}) r(i)",
    "quotes": f"SELECT i % 1000 AS symbol, {START} + to_microseconds(i * 7919 % {{million}} * {SECOND}) AS t,"
              " mix(i, 3) % 10000 AS price FROM range({million}) r(i)",
    **{name: f"SELECT i AS id, {START} + to_seconds(mix(i, {seed}) % (100 * {{million}})) AS s,"
             f" s + to_seconds(1 + mix(i, 1{seed}) % 100) AS e FROM range({{million}}) r(i)"
       for name, seed in [("stays", 4), ("alarms", 5)]},
    "clicks": f"SELECT mix(i, 6) % ({{million}} // 10) AS visitor, {START} + to_seconds(mix(i, 7) % 160000) AS t"
              " FROM range(10 * {million}) r(i)",
    "edges": "SELECT mix(i, 8) % {million} AS a, mix(i, 9) % {million} AS b FROM range(5 * {million}) r(i)",
}


@dataclass
class Job:
    algebra: str
    sql: str  # for DuckDB


JOBS = {
    "as-of join": Job(
        "γ COUNT(price) → n, SUM(price) → total "
        "(trades ASOF trades.symbol = quotes.symbol ∧ trades.t >= quotes.t quotes)",
        "SELECT count(price), sum(price) FROM trades ASOF LEFT JOIN quotes USING (symbol, t)"),
    "interval join": Job(
        "γ COUNT(*) → n, SUM(stays.id + alarms.id) → total "
        "(stays IJOIN INTERSECTS (stays.s, stays.e, alarms.s, alarms.e) alarms)",
        "SELECT count(*), sum(a.id + b.id) FROM stays a JOIN alarms b ON a.s < b.e AND b.s < a.e"),
    "sessions": Job(
        "γ COUNT(*) → n, SUM(visit) → total (SESSIONIZE t GAP DURATION 'PT30M' PER visitor AS visit (clicks))",
        "SELECT count(*), sum(visit) FROM (SELECT 1 + count(pause) OVER (PARTITION BY visitor ORDER BY t) AS visit "
        "FROM (SELECT *, nullif(t - lag(t) OVER (PARTITION BY visitor ORDER BY t) > INTERVAL 30 MINUTE, false) "
        "AS pause FROM clicks))"),
    "reachability": Job(
        "γ COUNT(*) → n, SUM(b) → total (σ a = 1 (CLOSURE a, b (edges)))",
        "WITH RECURSIVE r (n) AS (SELECT b FROM edges WHERE a = 1 UNION SELECT b FROM r JOIN edges ON a = n) "
        "SELECT count(*), sum(n) FROM r"),
}


def generated(million: int) -> Path:
    folder = CACHE / f"extended-{million}"
    if not folder.exists():
        draft = folder.with_suffix(".part")
        draft.mkdir(parents=True, exist_ok=True)
        for name, query in TABLES.items():
            run(DUCKDB, "-bail", stdin="CREATE MACRO mix(i, salt) AS (hash(i * 100 + salt) >> 1)::BIGINT;"
                f"COPY ({query.format(million=million)}) TO '{draft / name}.parquet';").checked()
        draft.rename(folder)
    return folder


def times_at(million: int, threads: int, runs: int) -> list[float]:
    """Weft's. Every answer has to be the one that DuckDB gives."""
    folder = generated(million)
    views = "".join(f"CREATE VIEW {name} AS FROM '{folder / name}.parquet';\n" for name in TABLES)
    ours = program("Weft", [WEFT, *attach(files=folder), "--lang=algebra", f"--threads={threads}"])
    theirs = program("DuckDB", [DUCKDB, "-csv", "-bail"], lambda _: f"SET threads = {threads};\n{views}")

    def case(name: str) -> Case:
        seen: list[Rows] = []

        def check(rows: Rows) -> None:
            seen.append(rows)
            if rows != seen[0]:
                raise AssertionError(f"the answers differ: {seen[0]} and {rows}")

        return Case(name, name, check)

    contenders = [Contender(ours.name, lambda name: ours.run(JOBS[name].algebra)),
                  Contender(theirs.name, lambda name: theirs.run(JOBS[name].sql))]
    return compare(f"The extended algebra, with {million:,} quotes", contenders, list(map(case, JOBS)), runs)[0]


def measure(scale: float, threads: int, runs: int) -> None:
    tenth, whole = (times_at(round(scale * million), threads, runs) for million in [100_000, 1_000_000])
    print("Ten times the data takes", ", ".join(f"{large / small:.3g} times as long for {name}"
                                                for name, small, large in zip(JOBS, tenth, whole)))
