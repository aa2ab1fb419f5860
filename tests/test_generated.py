"""Seeded random queries agree with PostgreSQL in every mode, over several sources with --no-pushdown, and over sharded
tables with the whole ones.

WEFT_SEEDS, WEFT_FEDERATED_SEEDS, WEFT_MYSQL_SEEDS and WEFT_SHARDED_SEEDS, each as FIRST:END, run other seeds.
WEFT_FEDERATED_HOMES=pg,lite uses fewer homes.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial

import pytest

from harness import mariadb, postgres
from harness.generated.federated import try_federated_seed
from harness.generated.sharded import try_sharded_seed
from harness.generated.trial import MODES, Report, try_seed

SEEDS = range(*map(int, os.environ.get("WEFT_SEEDS", "0:16").split(":")))
FEDERATED_SEEDS = range(*map(int, os.environ.get("WEFT_FEDERATED_SEEDS", "0:16").split(":")))
MYSQL_SEEDS = range(*map(int, os.environ.get("WEFT_MYSQL_SEEDS", "0:7").split(":")))
SHARDED_SEEDS = range(*map(int, os.environ.get("WEFT_SHARDED_SEEDS", "0:18").split(":")))
FEDERATED_HOMES = os.environ.get("WEFT_FEDERATED_HOMES", "pg,my,lite").split(",")

Reports = dict[int, Future[Report]]


def run_ahead(request: pytest.FixtureRequest, task: Callable[[int], Report],
              summary: Callable[[Counter[str]], str]) -> Iterator[Reports]:
    """The seeds that are selected for a fixture run ahead of their tests, on every processor."""
    seeds = [item.callspec.params["seed"] for item in request.session.items if request.fixturename in item.fixturenames]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        futures = {seed: pool.submit(task, seed) for seed in seeds}
        yield futures
        pool.shutdown(cancel_futures=True)
    finished = [future.result() for future in futures.values() if not future.cancelled() and not future.exception()]
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print(f"\n{summary(sum((report.counts for report in finished), Counter()))}")


def outcome(total: Counter[str]) -> str:
    return (f"{total['with_rows']:,} gave rows, and {total['failed']:,} failed. "
            f"Weft refused {total['unsupported']:,} more by name")


@pytest.fixture(scope="module")
def reports(server: postgres.Database, request: pytest.FixtureRequest) -> Iterator[Reports]:
    yield from run_ahead(request, partial(try_seed, server.port), lambda total: (
        f"{total['compared']:,} random queries were compared in {len(MODES)} modes: {outcome(total)}, "
        f"and PostgreSQL {total['refused']:,}"))


@pytest.fixture(scope="module")
def federated_reports(server: postgres.Database, my_server: mariadb.Database,
                      request: pytest.FixtureRequest) -> Iterator[Reports]:
    yield from run_ahead(request, partial(try_federated_seed, server, my_server, FEDERATED_HOMES), lambda total: (
        f"{total['compared']:,} federated queries were compared with --no-pushdown: {outcome(total)}"))


@pytest.fixture(scope="module")
def mysql_reports(server: postgres.Database, mysql_server: mariadb.Database,
                  request: pytest.FixtureRequest) -> Iterator[Reports]:
    yield from run_ahead(request, partial(try_federated_seed, server, mysql_server, ["my"]), lambda total: (
        f"{total['compared']:,} queries to MySQL itself were compared with --no-pushdown: {outcome(total)}"))


@pytest.fixture(scope="module")
def sharded_reports(server: postgres.Database, my_server: mariadb.Database,
                    request: pytest.FixtureRequest) -> Iterator[Reports]:
    yield from run_ahead(request, partial(try_sharded_seed, server, my_server), lambda total: (
        f"{total['compared']:,} queries over shards were compared with the whole tables: {outcome(total)}"))


def check(report: Report) -> None:
    if report.failure:
        pytest.fail(f"{report.counts['failed']} failed. One of them, made small:\n\n{report.failure}", pytrace=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries(reports: Reports, seed: int) -> None:
    check(reports[seed].result())


@pytest.mark.parametrize("seed", FEDERATED_SEEDS)
def test_federated_queries(federated_reports: Reports, seed: int) -> None:
    check(federated_reports[seed].result())


@pytest.mark.parametrize("seed", MYSQL_SEEDS)
def test_queries_to_mysql(mysql_reports: Reports, seed: int) -> None:
    check(mysql_reports[seed].result())


@pytest.mark.parametrize("seed", SHARDED_SEEDS)
def test_sharded_queries(sharded_reports: Reports, seed: int) -> None:
    check(sharded_reports[seed].result())
