"""The 22 TPC-H queries give the reference answers, wherever the tables are."""

from collections.abc import Iterator

import pytest

from harness.paths import GENERATOR_PYTHON
from harness.process import attach, weft
from harness.tpch import Tpch

pytestmark = pytest.mark.skipif(not GENERATOR_PYTHON.exists(), reason="TPC-H: its generator needs micromamba")


@pytest.fixture(scope="module")
def tpch() -> Tpch:
    return Tpch(0.01)


@pytest.fixture(scope="module", params=["csv", "sqlite", "federated"])
def sources(request: pytest.FixtureRequest, tpch: Tpch,
            tmp_path_factory: pytest.TempPathFactory) -> Iterator[list[str]]:
    if request.param == "csv":
        yield attach(files=tpch.csv)
    elif request.param == "sqlite":
        path = tmp_path_factory.mktemp("tpch") / "tpch.db"
        tpch.load_sqlite(path)
        yield attach(lite=f"sqlite:{path}")
    else:
        with tpch.federated() as options:
            yield options


@pytest.mark.parametrize("number", range(1, 23))
def test_answer(tpch: Tpch, sources: list[str], number: int) -> None:
    for options in [[], ["--no-pushdown", "--threads=3", "--batch-rows=100"]]:
        tpch.check(number, weft(tpch.queries[number], *sources, *options).rows())
