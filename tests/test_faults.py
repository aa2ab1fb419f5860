"""Servers that die, stall or drop a connection, and how many connections Weft takes."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import pymysql
import pytest

from harness import mariadb, postgres
from harness.paths import WEFT
from harness.postgres import PASSWORD
from harness.process import attach, weft
from harness.proxy import Fault, proxy


@dataclass
class Server:
    """With a view `stream` that has no end, a view `slow` that gives nothing for long, and a table `small`."""

    database: postgres.Database | mariadb.Database
    others: str  # the other sessions in the database
    is_running: str
    kill: str

    def count_running(self) -> int:
        return len(self.database.execute(f"{self.others} AND {self.is_running}"))

    def kill_sessions(self) -> None:
        """Also the one in which Weft may try again."""
        def are_gone() -> bool:
            time.sleep(0.2)
            sessions = self.database.execute(self.others)
            for session, in sessions:
                with suppress(pymysql.OperationalError):  # it has just ended
                    self.database.execute(self.kill.format(session))
            return not sessions

        wait_until(are_gone)


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def in_postgres(database: postgres.Database) -> Server:
    database.execute("""CREATE VIEW stream AS SELECT generate_series(1, 100000000000) AS n;
                        CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(1000); CREATE TABLE small AS SELECT 1 AS n""")
    return Server(database, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND "
                  "application_name = 'weft'", "query LIKE '%COPY (%' AND state = 'active'",
                  "SELECT pg_terminate_backend({})")


def in_mariadb(database: mariadb.Database) -> Server:
    database.execute("""CREATE VIEW stream AS SELECT seq AS n FROM seq_1_to_100000000000;
                        CREATE VIEW slow AS SELECT sleep(1000) AS n FROM seq_1_to_2;
                        CREATE TABLE small AS SELECT 1 AS n""")
    return Server(database, "SELECT id FROM information_schema.processlist WHERE db = database() AND "
                  "id <> connection_id()", "command = 'Execute'", "KILL {}")


@pytest.fixture(params=["postgres", "mariadb"])
def one(request: pytest.FixtureRequest) -> Server:
    if request.param == "postgres":
        return in_postgres(request.getfixturevalue("database"))
    return in_mariadb(request.getfixturevalue("my_database"))


@pytest.fixture
def bystander(server: postgres.Database) -> Server:
    return in_postgres(server.create(f"bystander_{os.urandom(6).hex()}"))


def start(query: str, *options: str) -> subprocess.Popen:
    return subprocess.Popen([WEFT, *options, "-c", query], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def check_failure(status: int, err: str) -> None:
    assert status == 1 and 'source "db"' in err and PASSWORD not in err and ": \n" not in err


# The stream is read while the other server is at work.
BOTH = "SELECT sum(n) FROM (SELECT random() + n FROM db.stream UNION ALL SELECT n FROM other.slow) t(n)"


@pytest.mark.parametrize("view", ["stream", "slow"])
@pytest.mark.parametrize("reason", [signal.SIGINT, signal.SIGPIPE])
def test_stopping_cancels_the_remote_query(one: Server, view: str, reason: signal.Signals) -> None:
    with start(f"SELECT * FROM {view}", *attach(db=one.database.url)) as process:
        wait_until(lambda: one.count_running() == 1)
        process.stdout.close() if reason == signal.SIGPIPE else process.send_signal(reason)
        assert process.wait(30) == 128 + reason
    wait_until(lambda: one.count_running() == 0)


def test_session_killed_in_mid_result(one: Server, bystander: Server) -> None:
    with start(BOTH, *attach(db=one.database.url, other=bystander.database.url)) as process:
        wait_until(lambda: one.count_running() == bystander.count_running() == 1)
        one.kill_sessions()
        out, err = process.communicate(timeout=30)
    check_failure(process.returncode, err)
    assert out == ""
    wait_until(lambda: bystander.count_running() == 0)


def test_lost_request_is_noticed_before_its_turn(one: Server, bystander: Server) -> None:
    query = "SELECT n FROM other.slow UNION ALL SELECT n FROM db.slow"
    with start(query, *attach(db=one.database.url, other=bystander.database.url)) as process:
        wait_until(lambda: one.count_running() == bystander.count_running() == 1)
        one.kill_sessions()
        _, err = process.communicate(timeout=30)
    check_failure(process.returncode, err)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_server_lost_in_mid_result(bystander: Server, ending: signal.Signals) -> None:
    with mariadb.server() as database:
        doomed = in_mariadb(database)
        with start(BOTH, *attach(db=database.url, other=bystander.database.url)) as process:
            wait_until(lambda: doomed.count_running() == bystander.count_running() == 1)
            os.kill(database.pid, ending)
            _, err = process.communicate(timeout=60)
    check_failure(process.returncode, err)
    wait_until(lambda: bystander.count_running() == 0)


@pytest.mark.parametrize("fault", ["drop", "stall"])
def test_connection_breaks_in_mid_result(one: Server, bystander: Server, fault: Fault) -> None:
    with proxy(one.database.port, fault=fault, after=500_000) as link:
        result = weft(BOTH, *attach(db=replace(one.database, port=link.port).url, other=bystander.database.url))
    check_failure(result.status, result.err)
    assert link.faults == 1  # some rows were used, so the request was not made again
    wait_until(lambda: one.count_running() == bystander.count_running() == 0)


@pytest.mark.parametrize("option", ["--timeout=500ms", "--source-timeout=500ms"])
def test_time_limits(one: Server, option: str) -> None:
    result = weft("SELECT * FROM slow", *attach(db=one.database.url), option)
    check_failure(result.status, result.err)
    assert "error[timeout]" in result.err
    wait_until(lambda: one.count_running() == 0)


def test_server_that_never_greets(one: Server) -> None:
    with proxy(one.database.port, fault="stall") as link:
        url = replace(one.database, port=link.port).url
        result = weft("SELECT * FROM db.small", *attach(db=f"{url}?connect_timeout=1"))
    check_failure(result.status, result.err)
    assert "no answer within 1 s" in result.err


def test_pooled_connection_that_died_is_replaced(one: Server) -> None:
    """The second statement fills the pipe, and so holds the script up."""
    script = "SELECT * FROM db.small; SELECT repeat('x', 1000000); SELECT n + 1 AS after FROM db.small"
    with start(script, *attach(db=one.database.url)) as process:
        assert process.stdout.read(4) == "n\n1\n"
        one.kill_sessions()
        assert process.stdout.read().endswith("after\n2\n") and process.wait(30) == 0


@pytest.mark.parametrize("most", [1, 3])
def test_connections_are_capped_and_kept(one: Server, most: int) -> None:
    query = " UNION ALL ".join(["SELECT n + random() * 0 FROM db.small"] * 12) + ";"
    with proxy(one.database.port, round_trip=0.02) as link:
        url = replace(one.database, port=link.port).url
        result = weft(query * 2, *attach(db=url), f"--max-connections={most}", "--disable-rule=SHARE-001")
    assert result.rows().count(["1"]) == 24 and link.connections == most
