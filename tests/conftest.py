import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from harness import mariadb, mongodb, mysql, postgres, s3, trino_lab
from harness.api import Apis
from harness.installing import is_sanitized
from harness.paths import MONGOD, MYSQLD, ROOT, SEAWEEDFS, TRINO
from harness.sparql import virtuoso as virtuoso_server
from harness.sparql.fragments import ldf_server
from harness.sparql.members import Members
from harness.sparql.shop import MAKER_LIST
from harness.sparql.web import HOST, OTHER_HOST, Service, closed_port


@pytest.fixture(scope="session")
def server() -> Iterator[postgres.Database]:
    """Its defaults differ from Weft's on purpose."""
    with postgres.server(timezone="Asia/Kolkata", datestyle="ISO, DMY") as database:
        yield database


@pytest.fixture
def database(server: postgres.Database) -> postgres.Database:
    """An empty database that sorts text by the rules of English."""
    return server.create(f"test_{os.urandom(6).hex()}", "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")


@pytest.fixture(scope="session")
def my_server() -> Iterator[mariadb.Database]:
    """Its defaults differ from Weft's on purpose."""
    with mariadb.server(collation_server="utf8mb4_general_ci", default_time_zone="+05:30") as database:
        yield database


@pytest.fixture
def my_database(my_server: mariadb.Database) -> mariadb.Database:
    """An empty database that compares text without regard to case, accents and trailing spaces."""
    return my_server.create(f"test_{os.urandom(6).hex()}")


@pytest.fixture(scope="session")
def mysql_server() -> Iterator[mariadb.Database]:
    if not MYSQLD.exists():
        pytest.skip("MySQL is not installed")
    with mysql.server(default_time_zone="+05:30") as database:
        yield database


@pytest.fixture(scope="session")
def running_store() -> Iterator[s3.Store]:
    if not SEAWEEDFS.exists():
        pytest.skip("seaweedfs is not installed")
    with s3.server() as store:
        store.add("plain.csv", b"n\n7\n")
        yield store


@pytest.fixture(scope="session")
def mongo_server() -> Iterator[mongodb.Database]:
    if not MONGOD.exists():
        pytest.skip("mongod is not installed")
    with mongodb.server() as database:
        yield database


@pytest.fixture
def mongo_database(mongo_server: mongodb.Database) -> mongodb.Database:
    """An empty database."""
    return mongo_server.create(f"test_{os.urandom(6).hex()}")


@pytest.fixture(scope="session")
def lab() -> Iterator[trino_lab.Lab]:
    if not TRINO.exists():
        pytest.skip("Trino is not installed")
    with trino_lab.started() as running:
        yield running


@pytest.fixture(scope="session")
def virtuoso() -> Iterator[virtuoso_server.Virtuoso]:
    with virtuoso_server.server() as running:
        yield running


@pytest.fixture(scope="module")
def loopback_only() -> Iterator[None]:
    """Queries may name public hosts. Requests for those go to a proxy that is not there."""
    with closed_port() as port, pytest.MonkeyPatch.context() as patch:
        for name, value in [*((f"{scheme}_proxy", f"http://{HOST}:{port}") for scheme in ["http", "https", "all"]),
                            ("no_proxy", f"{HOST},{OTHER_HOST}")]:
            patch.setenv(name, value)
            patch.setenv(name.upper(), value)
        yield


@pytest.fixture
def apis(loopback_only: None, tmp_path: Path) -> Iterator[Apis]:
    """A catalog that has no API yet."""
    with Apis(tmp_path) as catalog:
        yield catalog


@pytest.fixture(scope="session")
def makers_in_ldf() -> Iterator[Service]:
    with ldf_server(MAKER_LIST) as service:
        yield service


@pytest.fixture
def members(virtuoso: virtuoso_server.Virtuoso, loopback_only: None, tmp_path: Path) -> Iterator[Members]:
    """A federation that has no member yet."""
    with Members(virtuoso, tmp_path) as federation:
        yield federation


@pytest.fixture(scope="session", autouse=True)
def findings(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """Where the sanitizers write. On standard error, a finding could pass for the failure that a test expects."""
    folder = tmp_path_factory.mktemp("findings")
    with pytest.MonkeyPatch.context() as patch:
        common = f"log_path={folder}/report:allocator_may_return_null=1"
        patch.setenv("ASAN_OPTIONS", common, prepend=":")
        patch.setenv("UBSAN_OPTIONS", f"{common}:print_stacktrace=1")
        patch.setenv("LSAN_OPTIONS", f"suppressions={ROOT}/tests/sanitizers/leaks.txt:print_suppressions=0")
        patch.setenv("TSAN_OPTIONS", ":".join([
            common, f"suppressions={ROOT}/tests/sanitizers/races.txt", "atexit_sleep_ms=0",
            "report_thread_leaks=0",  # a program that is stuck ends without joining them
            # It takes a loaded library's thread-local block for glibc 2.19's if that lies 16 bytes into a page, and
            # then clears a random range or dies.
            "intercept_tls_get_addr=0"]), prepend=":")
        yield folder
    report_findings(folder)


def report_findings(folder: Path) -> None:
    reports = ""
    for path in folder.iterdir():
        reports += path.read_text(errors="replace")
        path.unlink()
    if re.search(r"ERROR: \w+Sanitizer|WARNING: ThreadSanitizer|runtime error", reports):
        pytest.fail(reports[:20_000], pytrace=False)


@pytest.fixture(autouse=True)
def without_findings(findings: Path, request: pytest.FixtureRequest) -> Iterator[None]:
    if request.node.get_closest_marker("unsanitized") and is_sanitized():
        pytest.skip("it needs the memory, the descriptors or the libraries of a plain build")
    yield
    report_findings(findings)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Iterator[None]:
    """CI has every tool, so a skip there is a fault. Only test data from outside the project may be absent."""
    outcome: Any = yield
    report = outcome.get_result()
    if report.skipped and os.environ.get("CI") == "true" and not item.get_closest_marker("outside_data"):
        report.outcome = "failed"
        report.longrepr = f"skipped under CI=true: {report.longrepr[2]}"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "outside_data: reads files that are not part of the project")
    config.addinivalue_line("markers", "unsanitized: cannot run under a sanitizer")
