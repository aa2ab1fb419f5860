"""The 99 TPC-DS queries give the reference answers from CSV files."""

import pytest

from harness.paths import GENERATOR_PYTHON
from harness.process import weft
from harness.tpcds import Tpcds

pytestmark = pytest.mark.skipif(not GENERATOR_PYTHON.exists(), reason="TPC-DS: its generator needs micromamba")


@pytest.fixture(scope="module")
def tpcds() -> Tpcds:
    return Tpcds(0.1)


@pytest.mark.parametrize("number", range(1, 100))
def test_answer(tpcds: Tpcds, number: int) -> None:
    query = tpcds.queries[number]
    tpcds.check(number, weft(tpcds.views(query) + query, *tpcds.sources).rows())
