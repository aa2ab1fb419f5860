"""The 22 TPC-H queries give the reference answers wherever the tables are, and cost the same in any order of FROM."""

from collections.abc import Iterator

import pytest

from harness.paths import GENERATOR_PYTHON
from harness.plans import outcome_of
from harness.process import attach, explained, weft
from harness.shuffle import shuffle_from_lists
from harness.tpch import TEN_PLACES, Tpch

pytestmark = pytest.mark.skipif(not GENERATOR_PYTHON.exists(), reason="TPC-H: its generator needs micromamba")


@pytest.fixture(scope="module")
def tpch() -> Tpch:
    return Tpch(0.01)


@pytest.fixture(scope="module")
def four_shards(tpch: Tpch) -> Iterator[list[str]]:
    with tpch.sharded(4) as options:
        yield options


@pytest.fixture(scope="module", params=["csv", "sqlite", "federated", "three-servers", "sharded"])
def sources(request: pytest.FixtureRequest, tpch: Tpch,
            tmp_path_factory: pytest.TempPathFactory) -> Iterator[list[str]]:
    if request.param == "csv":
        yield attach(files=tpch.csv)
    elif request.param == "sqlite":
        path = tmp_path_factory.mktemp("tpch") / "tpch.db"
        tpch.load_sqlite(path)
        yield attach(lite=f"sqlite:{path}")
    elif request.param == "federated":
        with tpch.federated() as options:
            yield options
    elif request.param == "sharded":
        yield request.getfixturevalue("four_shards")
    else:
        with tpch.three_servers() as layout:
            yield layout.sources


@pytest.mark.parametrize("number", range(1, 23))
def test_answer(tpch: Tpch, sources: list[str], number: int) -> None:
    for options in [[], ["--no-pushdown", "--threads=3", "--batch-rows=100"]]:
        tpch.check(number, weft(tpch.queries[number], *sources, *options).rows())


@pytest.mark.parametrize("number", [1, 3, 5, 18])
def test_answer_in_the_algebra(tpch: Tpch, sources: list[str], number: int) -> None:
    tpch.check(number, weft(tpch.algebra[number], *sources, "--lang=algebra").rows(), TEN_PLACES)


@pytest.mark.parametrize("number", range(1, 23))
def test_cost_does_not_depend_on_the_order_of_from(tpch: Tpch, sources: list[str], number: int) -> None:
    query = tpch.queries[number]
    shuffles = sorted({shuffle_from_lists(query, seed) for seed in range(20)})
    written, *others = (plan["cost"] for plan in explained("".join([query, *shuffles]), *sources))
    for shuffle, cost in zip(shuffles, others, strict=True):
        assert cost == pytest.approx(written, rel=1e-6), shuffle


@pytest.mark.parametrize("number", [1, 3, 4, 5, 6, 7, 8, 12, 14, 19])
def test_shards_do_all_but_the_last_step(tpch: Tpch, four_shards: list[str], number: int) -> None:
    requests = outcome_of(tpch.queries[number], *four_shards).requests
    assert [request["source"] for request in requests] == ["s0", "s1", "s2", "s3"]
    assert sum(request["rows"] for request in requests) <= 40


def test_shuffles_reach_into_subqueries() -> None:
    query = "SELECT f(x, y), z FROM a, (SELECT 1 FROM b, c WHERE p) d (m, n) ORDER BY 1, 2"
    assert {"".join(shuffle_from_lists(query, seed).split()) for seed in range(20)} == {
        f"SELECTf(x,y),zFROM{outer.format(f'(SELECT1FROM{inner}WHEREp)d(m,n)')}ORDERBY1,2"
        for outer in ["a,{}", "{},a"] for inner in ["b,c", "c,b"]}
