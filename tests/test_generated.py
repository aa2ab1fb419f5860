"""Seeded random queries agree with PostgreSQL in every mode. WEFT_SEEDS=FIRST:END runs other seeds."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor

import pytest

from harness.generated.trial import MODES, Report, try_seed
from harness.postgres import Database

SEEDS = range(*map(int, os.environ.get("WEFT_SEEDS", "0:16").split(":")))


@pytest.fixture(scope="module")
def reports(server: Database, request: pytest.FixtureRequest) -> Iterator[dict[int, Future[Report]]]:
    """The selected seeds run ahead of their tests, on every processor."""
    seeds = [item.callspec.params["seed"] for item in request.session.items if "reports" in item.fixturenames]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        futures = {seed: pool.submit(try_seed, server.port, seed) for seed in seeds}
        yield futures
        pool.shutdown(cancel_futures=True)
    finished = [future.result() for future in futures.values() if not future.cancelled() and not future.exception()]
    total = sum((report.counts for report in finished), Counter())
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print(f"\n{total['compared']:,} random queries were compared in {len(MODES)} modes: "
              f"{total['with_rows']:,} gave rows, and {total['failed']:,} failed. "
              f"Weft refused {total['unsupported']:,} more by name, and PostgreSQL {total['refused']:,}")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries(reports: dict[int, Future[Report]], seed: int) -> None:
    report = reports[seed].result()
    if report.failure:
        pytest.fail(f"{report.counts['failed']} failed. One of them, made small:\n\n{report.failure}", pytrace=False)
