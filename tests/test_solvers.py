"""OPTIMIZE, COVER and SOLVE against a search of all candidates, and their failures."""

import random
from decimal import Decimal
from itertools import chain, combinations
from pathlib import Path

import pytest

from harness.algebra import Row, algebra, answers, table
from harness.paths import WEFT
from harness.process import run

SEEDS = pytest.mark.parametrize("seed", range(8))


def subsets(rows: list[Row]) -> list[tuple[Row, ...]]:
    """The smaller come first, and then those with earlier rows."""
    return list(chain.from_iterable(combinations(rows, size) for size in range(len(rows) + 1)))


@SEEDS
def test_best_subset(seed: int) -> None:
    chance = random.Random(seed)
    unit = Decimal(10) ** chance.choice([-6, -1, 0, 5])
    rows = [(i, i % 4, chance.randint(-2, 5) * unit, chance.randint(-1, 4) * unit, chance.randrange(3))
            for i in range(36)]
    limit, count = chance.randint(0, 8) * unit, chance.randint(0, 6)
    goals = {"MAXIMIZE": max, "MINIMIZE": min}
    queries = [f"π id (OPTIMIZE {goal} SUM(v) SUBJECT TO SUM(w) <= {limit:f} AND SUM(c) = {count} PER g (R))"
               for goal in goals]
    declared = table("R", "id g v w c", [(i, g, f"{v:f}", f"{w:f}", c) for i, g, v, w, c in rows])
    for pick, found in zip(goals.values(), answers(declared, queries)):
        wanted = []
        for group in range(4):
            feasible = [each for each in subsets(rows[group::4])
                        if sum(row[3] for row in each) <= limit and sum(row[4] for row in each) == count]
            wanted += [row[:1] for row in pick(feasible, key=lambda each: sum(row[2] for row in each), default=())]
        assert found == sorted(wanted)


def test_sum_that_misses_its_limit_by_less_than_a_float_tells() -> None:
    declared = table("R", "id v w", [(1, 5, "0.50000000000000001"), (2, 5, "0.5"), (3, 1, "0.4")])
    assert answers(declared, ["π id (OPTIMIZE MAXIMIZE SUM(v) SUBJECT TO SUM(w) <= 1 (R))"]) == [[(1,), (3,)]]


@SEEDS
def test_best_shares(seed: int) -> None:
    rows = list(enumerate(random.Random(seed).sample(range(-50, 50), 9)))
    [found] = answers(table("R", "id v", rows),
                      ["OPTIMIZE ALLOCATE (0.05, 0.3) MAXIMIZE SUM(v) SUBJECT TO SUM(1) = 1 -> share (R)"])
    assert [row[:2] for row in found] == rows
    assert [str(row[2]) for row in sorted(found, key=lambda row: -row[1])] == ["0.3", "0.3", "0.1", *["0.05"] * 6]


@SEEDS
def test_covers(seed: int) -> None:
    chance = random.Random(seed)
    rows = [tuple(chance.choice([0, 1, None] if column else [0, 1]) for column in range(4)) for _ in range(12)]
    strength = 1 + seed % 2

    def shown(some: tuple[Row, ...] | list[Row]) -> set[Row]:
        return {each for row in some for each in combinations(enumerate(row), strength)}

    greedy: list[Row] = []
    while shown(greedy) != shown(rows):
        greedy.append(max(rows, key=lambda row: len(shown([*greedy, row]))))
    quick, exact = answers(table("R", "a b c d", rows), [f"COVER {strength} (R)", f"COVER EXACT {strength} (R)"])
    assert quick == greedy and shown(exact) == shown(rows)
    assert len(exact) == next(len(each) for each in subsets(rows) if shown(each) == shown(rows))


@SEEDS
def test_equations_give_back_what_was_blanked(seed: int) -> None:
    chance = random.Random(seed)
    whole = [(x, y, z, x + 2 * y - z, 3 * x - y + z / 4)
             for x, y, z in ([Decimal(chance.randint(-999, 999)) / 8 for _ in range(3)] for _ in range(30))]
    blanked = [tuple(None if i in blanks else value for i, value in enumerate(row))
               for row in whole for blanks in [chance.sample(range(5), 2)]]
    query = "SOLVE { s = x + 2 * y - z, t = 3 * x - y + z / 4 } (R)"
    assert answers(table("R", "x y z s t", blanked), [query]) == [whole]


def hard_program() -> str:
    """A market split, after Cornuéjols and Dawande. It is easy to meet, and the best is very hard to prove."""
    chance = random.Random(1)
    rows = [tuple(chance.randrange(100) for _ in range(6)) for _ in range(50)]
    limits = " AND ".join(f"SUM({name}) <= {sum(row[i] for row in rows) // 2}" for i, name in enumerate("abcdef"))
    return table("R", "a b c d e f", rows) + f"OPTIMIZE MAXIMIZE SUM(a + b + c + d + e + f) SUBJECT TO {limits} (R)"


def test_timeout_gives_no_merely_feasible_answer() -> None:
    result = algebra(hard_program(), "--timeout=1500ms", "--no-header")
    assert (result.status, result.out) == (4, "") and "timeout" in result.err and result.seconds < 30


@pytest.mark.parametrize("query", ["OPTIMIZE MAXIMIZE SUM(a) SUBJECT TO SUM(a) <= 1 (R)", "COVER EXACT 1 (R)"])
def test_missing_solver_fails_the_plan(tmp_path: Path, query: str) -> None:
    (tmp_path / "libCbcSolver.so.3").write_text("no library")
    command = ["env", f"LD_LIBRARY_PATH={tmp_path}", str(WEFT), "--lang=algebra"]
    result = run(*command, "--explain", stdin=table("R", "a", [(1,)]) + query)
    assert result.status == 5 and "needs a solver" in result.err and "coinor-libcbc3" in result.err
    assert run(*command, stdin=table("R", "a", [(1,)]) + "COVER 1 (R)").rows() == [["1"]]
