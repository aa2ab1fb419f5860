"""What keeps a server safe, as a client of PostgreSQL's protocol meets it."""

import os
import signal
import socket
import struct
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from psycopg import errors

from harness import postgres, wire
from harness.api import constant
from harness.paths import ROOT, WEFT
from harness.process import attach, run
from harness.serving import HOST, Served, await_running, certificate, eventually, serve
from harness.sparql.web import refusal, serving

ENDLESS = "SELECT count(*) FROM generate_series(1, 1000000) a, generate_series(1, 1000000) b WHERE a + b < 0"
WIDE = "SELECT n, repeat('x', 1000) FROM generate_series(1, 1000000) n"
SECRET = "tr0ub4dor"


def last_words(link: wire.Wire) -> dict[str, str]:
    """The error with which the server ends the connection."""
    kind, body = link.until("none")[-1]
    assert kind == "E" and wire.fields_of(body)["S"] == "FATAL"
    return wire.fields_of(body)


def works(served: Served, **options: str) -> bool:
    with served.connect(**options) as connection:
        return connection.execute("SELECT 1").fetchall() == [(1,)]


def test_listens_on_loopback_only() -> None:
    with serve() as served:
        sockets = Path(f"/proc/{served.process.pid}/net/tcp").read_text()
        for port in [served.pg_port, served.http_port]:
            assert f"0100007F:{port:04X} 00000000:0000 0A" in sockets


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_other_address_needs_a_password(host: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("WEFT_PASSWORD", "")
    refused = run(WEFT, "serve", "--pg-port=0", f"--host={host}")
    assert refused.status == 2 and "needs a password" in refused.err and "listening" not in refused.err


@pytest.mark.parametrize("options, cause", [
    (["--tls-cert=absent.pem"], "cannot use absent.pem as the TLS certificate"), (["--tls-key=k"], "needs --tls-cert"),
    (["--password-file=/dev/null"], "has no password"), (["--allow=all"], "--allow takes files or urls"),
    (["--pg-port=65536"], "from 1 to 65535")])
def test_bad_option_stops_the_start(options: list[str], cause: str) -> None:
    refused = run(WEFT, "serve", "--pg-port=0", *options)
    assert refused.status == 2 and cause in refused.err


def test_taken_port_stops_the_start() -> None:
    with serve() as served:
        refused = run(WEFT, "serve", f"--pg-port={served.pg_port}")
    assert refused.status == 1 and f"cannot listen on port {served.pg_port}" in refused.err


@pytest.mark.parametrize("password", [SECRET, "Ⅸ pa\u0308ss, =word"])
def test_password(password: str, tmp_path: Path) -> None:
    (tmp_path / "password").write_text(password + "\r\n")
    with serve(f"--password-file={tmp_path}/password") as served:
        assert works(served, password=password)
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            served.connect(password=password + "x")
        with wire.connected(served.pg_port) as link:
            link.send(wire.opening(), wire.query("SELECT 1"))
            assert link.receive() == ("R", struct.pack("!I", 10) + b"SCRAM-SHA-256\0\0")
            assert last_words(link)["M"] == "the client must log in first"
        assert [each["status"] for each in served.log()] == ["ok", "forbidden", "bad-data"]
        assert password not in served.log_file.read_text()


def test_tls(tmp_path: Path) -> None:
    chain, key = certificate(tmp_path)
    with serve(f"--tls-cert={chain}", f"--tls-key={key}", environment={"WEFT_PASSWORD": SECRET}) as served:
        for binding in ["require", "disable"]:
            with served.connect(password=SECRET, sslmode="verify-full", sslrootcert=chain,
                                channel_binding=binding) as connection:
                assert connection.pgconn.ssl_in_use
                assert len(connection.execute(WIDE + " LIMIT 20000").fetchall()) == 20000
                assert connection.execute("SELECT length(%s)", ["x" * 3_000_000]).fetchall() == [(3_000_000,)]
        with pytest.raises(psycopg.OperationalError, match="speaks only TLS"):
            served.connect(password=SECRET, sslmode="disable")
        with wire.connected(served.pg_port) as link:
            link.send(wire.ASK_FOR_TLS, wire.opening())
            assert "in the clear" in last_words(link)["M"]


@pytest.fixture
def reachable(tmp_path: Path, loopback_only: None) -> Iterator[dict[str, str]]:
    """What a client might name, of which the server has attached only the first."""
    (tmp_path / "open").mkdir()
    (tmp_path / "open/shown.csv").write_text("a\n1\n")
    (tmp_path / "hidden.csv").write_text("a\n2\n")
    (tmp_path / "hidden.ttl").write_text("<a:s> <a:p> 2 .")
    with serving(constant({"head": {"vars": []}, "results": {"bindings": [{}]}})) as front:
        yield {"open": f"{tmp_path}/open", "folder": str(tmp_path), "url": front.url}


@pytest.mark.parametrize("permission, statement", [
    ("files", "SELECT * FROM '{folder}/hidden.csv'"),
    ("files", "SELECT * FROM read_csv(ARRAY['{open}/shown.csv', '{folder}/*.csv'])"),
    ("files", "CREATE VIEW v AS SELECT * FROM '{folder}/hidden.csv'"),
    ("files", "EXPLAIN SELECT * FROM '{folder}/hidden.csv'"),
    ("files", "CREATE OR REPLACE VIEW inner_view AS SELECT * FROM '{folder}/hidden.csv'"),
    ("files", "SELECT * FROM sparql('SELECT * FROM <file://{folder}/hidden.ttl> {{ ?s ?p ?o }}')"),
    ("urls", "SELECT * FROM read_json('{url}/x.json')"),
    ("urls", "SELECT * FROM sparql('SELECT * {{ SERVICE SILENT <{url}> {{ ?s ?p ?o }} }}')"),
    ("native-queries", "SELECT * FROM query('shop', 'SELECT 1')"),
    ("write-files", "COPY (SELECT 1) TO '{folder}/written.csv'"),
])
def test_only_attached_sources_are_reached(permission: str, statement: str, reachable: dict[str, str]) -> None:
    options = [*attach(files=reachable["open"], shop=f"sqlite:{ROOT}/examples/shop.db"),
               "-c", f"CREATE VIEW inner_view AS SELECT * FROM '{reachable['folder']}/hidden.csv';"
                     "CREATE VIEW outer_view AS SELECT * FROM inner_view"]
    others = ",".join({"files", "urls", "native-queries", "environment", "write-files"} - {permission})
    with serve(*options, f"--allow={others}") as served, served.connect() as connection:
        assert connection.execute("SELECT a FROM files.shown UNION ALL TABLE outer_view").fetchall() == [(1,), (2,)]
        with pytest.raises(errors.InsufficientPrivilege, match=f"--allow {permission}"):
            connection.execute(statement.format(**reachable))
    assert not Path(reachable["folder"], "written.csv").exists()
    with serve(*options, f"--allow={permission}") as served, served.connect() as connection:
        assert connection.execute(statement.format(**reachable)).statusmessage


@pytest.mark.parametrize("table", ['files."../hidden"', 'files."..".hidden', 'files."../hidden.csv"',
                                   'files."{folder}/hidden"', '"{folder}/hidden.csv"'])
def test_a_name_does_not_leave_its_folder(table: str, reachable: dict[str, str]) -> None:
    with serve(*attach(files=reachable["open"])) as served, served.connect() as connection:
        with pytest.raises(errors.UndefinedTable):
            connection.execute("TABLE " + table.format(**reachable))


@pytest.mark.parametrize("permission, script", [
    ("files", 'import "{folder}/more.relix"; query Extra;'),
    ("files", 'source S from csv("{folder}/hidden.csv") {{}}; query S;'),
    ("files", 'source S from database {{ url: "jdbc:sqlite:{root}/examples/shop.db", table: "stores" }}; query S;'),
    ("urls", 'source S from json("{url}/x.json"); query S;'),
    ("urls", 'source S from http {{ url: "{url}/x" }}; query S;'),
    ("environment", 'source S from http {{ url: "{url}/${{PLACE}}" }}; query S;'),
    ("environment", 'source S from csv("{folder}/${{PLACE}}.csv") {{}}; query S;'),
])
def test_the_algebra_is_confined_too(permission: str, script: str, reachable: dict[str, str], tmp_path: Path) -> None:
    (tmp_path / "more.relix").write_text('source Extra from csv("hidden.csv") {};')
    (tmp_path / "catalog.relix").write_text('source Declared from csv("${PLACE}.csv") {};')
    script = script.format(root=ROOT, **reachable)
    everything = {"files", "urls", "native-queries", "environment", "write-files"}
    for granted, status in [(everything - {permission}, 403), (everything, 200)]:
        with serve(f"--catalog={tmp_path}/catalog.relix", f"--allow={','.join(granted)}",
                   environment={"PLACE": "hidden"}) as served:
            assert served.post("query Declared;", lang="algebra", format="csv") == (200, "a\n2\n")
            answered, body = served.post(script, lang="algebra")
            assert answered == status and (status == 200 or f"--allow {permission}" in body), body


@pytest.mark.parametrize("setting", ["timeout = '2h'", "timeout = 'off'", "memory_limit = '1TB'", "threads = 64",
                                     "stats = 'written'", "cluster = 'trino://127.0.0.1:1'", "max_connections = 900"])
def test_a_client_cannot_loosen_a_limit(setting: str) -> None:
    with serve() as served, served.connect() as connection:
        connection.execute("SET timeout = '1min'; SET memory_limit = '10MB'; RESET ALL")
        with pytest.raises(errors.InsufficientPrivilege):
            connection.execute(f"SET {setting}")
        with pytest.raises(psycopg.OperationalError, match="operator|raise"):
            served.connect(options="-c " + setting.replace(" ", "").replace("'", ""))


def test_a_source_is_only_read(database: postgres.Database) -> None:
    database.execute("CREATE TABLE t AS SELECT 1 AS a")
    with serve(*attach(pg=database.url)) as served, served.connect() as connection:
        for statement in ["INSERT INTO pg.t VALUES (2)", "UPDATE pg.t SET a = 2", "DELETE FROM t", "TRUNCATE t",
                          "DROP TABLE pg.t", "CREATE TABLE pg.u (a integer)", "COPY t FROM STDIN", "CREATE ROLE r"]:
            with pytest.raises(errors.ReadOnlySqlTransaction):
                connection.execute(statement)
    assert database.execute("TABLE t") == [(1,)]


def test_too_many_clients() -> None:
    with serve("--max-clients=2", "--timeout=1min") as served, served.connect() as first, ThreadPoolExecutor() as pool:
        with served.connect():
            with pytest.raises(psycopg.OperationalError, match="too many clients"):
                served.connect()
            running = pool.submit(first.execute, ENDLESS)
            await_running(served)
            first.cancel()
            assert isinstance(running.exception(), errors.QueryCanceled)
        eventually(lambda: served.metric('weft_clients{protocol="postgres"}') == 1)
        assert works(served)


@pytest.mark.parametrize("is_logged_in, sent, cause", [
    (False, b"GET / HTTP/1.1\r\n\r\n", "longer than the limit"),
    (False, struct.pack("!I", 3), "shorter than its own length"),
    (False, wire.opening(2 << 16), "speaks version 3"),
    (False, wire.opening()[:-1] + b"x", "ends too soon"),
    (False, wire.opening(options="-x"), "is not of the form"),
    (True, b"Q" + struct.pack("!I", 2**31), "longer than the limit of 1000"),
    (True, wire.query(" " * 1000), "longer than the limit of 1000"),
    (True, b"?", "no message of type 63"),
    (True, wire.message("Q", b"SELECT 1"), "ends too soon"),
    (True, wire.message("S", b"more"), "bytes after its end"),
    (True, wire.message("B", "", "", b"\0\0\0\1\x7f\xff\xff\xff"), "ends too soon"),
    (True, wire.bind(b"1", formats=[7]), "no format 7"),
    (True, wire.describe("?"), "only a statement or a portal"),
])
def test_bad_message_ends_only_its_connection(is_logged_in: bool, sent: bytes, cause: str) -> None:
    with serve("--max-message=1kB") as served, served.connect() as bystander, wire.connected(served.pg_port) as link:
        if is_logged_in:
            link.ask(wire.opening())
        link.send(sent)
        words = last_words(link)
        assert words["C"] == "08P01" and cause in words["M"]
        assert bystander.execute("SELECT 1").fetchall() == [(1,)]


@pytest.mark.parametrize("sent", [b"", wire.opening()[:9], wire.opening() + wire.query("SELECT 1")[:9]])
def test_client_that_stalls_within_a_message_is_dropped(sent: bytes) -> None:
    with serve("--client-timeout=200ms") as served, served.connect() as idle, wire.connected(served.pg_port) as link:
        link.send(sent)
        assert "D" not in [kind for kind, _ in link.until("none")]
        assert idle.execute("SELECT 1").fetchall() == [(1,)]


def test_what_a_client_keeps_is_limited() -> None:
    with serve() as served, served.connect() as connection:
        with pytest.raises(errors.ProgramLimitExceeded, match="unfinished cursors"):
            connection.execute("".join(f"DECLARE c{n} CURSOR FOR SELECT generate_series(1, 50000);" for n in range(70)))
        with pytest.raises(errors.ProgramLimitExceeded, match="prepared statements"):
            for n in range(9):
                connection.execute(f"PREPARE p{n} AS SELECT '{'x' * (1 << 20)}'")
        with pytest.raises(errors.ProgramLimitExceeded, match="savepoints"):
            connection.execute("BEGIN;" + "SAVEPOINT s;" * 1001)


def test_queries_wait_for_a_turn() -> None:
    with serve("--max-queries=1", "--timeout=1min") as served, served.connect() as first, \
            served.connect() as second, ThreadPoolExecutor() as pool:
        running = pool.submit(first.execute, ENDLESS)
        await_running(served)
        for is_cancelled in [True, False]:
            waiting = pool.submit(second.execute, "SELECT 1")
            eventually(lambda: served.metric("weft_queries_waiting") == 1)
            (second if is_cancelled else first).cancel()
            assert isinstance(waiting.exception(), errors.QueryCanceled) == is_cancelled
        assert isinstance(running.exception(), errors.QueryCanceled)


@pytest.mark.parametrize("limit, runaway, failure", [
    ("--timeout=1s", ENDLESS, errors.QueryCanceled),
    ("--memory-limit=20MB", "SELECT length(string_agg(repeat('x', 99), '')) FROM generate_series(1, 9000000)",
     errors.OutOfMemory),
    ("--max-processed-rows=100000", "SELECT count(*) FROM (WITH RECURSIVE r (n) AS (VALUES (1) UNION ALL "
                                    "SELECT n FROM r, (VALUES (1), (2)) two) TABLE r) x", errors.ProgramLimitExceeded)])
def test_runaway_is_stopped_while_others_go_on(limit: str, runaway: str, failure: type[Exception]) -> None:
    with serve(limit) as served, served.connect() as connection, ThreadPoolExecutor() as pool:
        running = pool.submit(connection.execute, runaway)
        while not running.done():
            assert works(served)
        assert isinstance(running.exception(), failure)
        assert connection.execute("SELECT 1").fetchall() == [(1,)]


@pytest.mark.parametrize("query", [
    "SELECT replace(repeat('a', 1000000), 'a', repeat('b', 1000000))", "SELECT repeat('a', 1000000000)",
    "SELECT regexp_replace(repeat('a', 1000000), 'a', repeat('b', 1000000), 'g')", "SELECT format('%1000000000s', 1)",
    pytest.param("SELECT 1 IN (" + "1, " * 300_000 + "1)", id="long text")])
def test_scratch_space_keeps_to_the_limit(query: str) -> None:
    with serve("--memory-limit=30MB") as served, served.connect() as connection:
        with pytest.raises(errors.OutOfMemory):
            connection.execute(query)
        assert served.has_stayed_under(200)


@pytest.mark.parametrize("value", ["repeat('x', 300000)", "ARRAY[repeat('x', 300000)]"])
def test_long_values_go_out_a_few_at_a_time(value: str) -> None:
    with serve("--threads=2") as served, served.connect() as connection:
        assert sum(1 for _ in connection.cursor().stream(f"SELECT {value} FROM generate_series(1, 1000)")) == 1000
        assert served.has_stayed_under(200)


def test_search_for_a_long_text_does_not_hold_a_thread() -> None:
    """By trying each place in turn, it would take an hour."""
    with serve() as served, served.connect() as connection:
        text, part = "repeat('a', 20000000) || 'b'", "repeat('a', 10000000) || 'b'"
        found = f"SELECT strpos({text}, {part}), {text} LIKE '%' || {part} || '%', split_part({text}, {part}, 2)"
        assert connection.execute(found).fetchall() == [(10000001, True, "")]


def test_clients_share_the_total_memory() -> None:
    fill = "CREATE TABLE t AS SELECT n FROM generate_series(1, 500000) n"
    with serve("--total-memory=40MB", "--memory-limit=30MB") as served:
        with ExitStack() as stack, pytest.raises(errors.OutOfMemory, match="all queries together"):
            for _ in range(12):
                stack.enter_context(served.connect()).execute(fill)
        eventually(lambda: served.metric("weft_memory_used_bytes") == 0)
        with served.connect() as connection:
            assert connection.execute(fill).rowcount == 500000


def test_cancel_needs_the_secret() -> None:
    with serve() as served, wire.connected(served.pg_port) as link:
        process_id, secret = struct.unpack("!II", dict(link.ask(wire.opening()))["K"])
        link.send(wire.query(ENDLESS))
        for key, still_running in [(secret ^ 1, 1), (secret, 0)]:
            await_running(served)
            with wire.connected(served.pg_port) as other:
                other.send(struct.pack("!IHHII", 16, 1234, 5678, process_id, key))
                assert other.receive() is None
            await_running(served, still_running)
        assert [kind for kind, _ in link.until()] == ["E", "Z"]


def test_query_ends_when_its_client_goes() -> None:
    with serve() as served:
        with wire.connected(served.pg_port) as link:
            link.send(wire.opening(), wire.query(ENDLESS))
            await_running(served)
        eventually(served.log)
        assert [each["status"] for each in served.log()] == ["output-closed"]


def test_slow_clients_hold_back_only_their_own_queries(database: postgres.Database) -> None:
    """They take every turn, and as many connections to the source as any one client may have."""
    database.execute(f"CREATE VIEW wide AS {WIDE}; CREATE TABLE t AS SELECT 1 AS a")
    with serve(*attach(pg=database.url), "--max-queries=1", "--max-connections=1") as served, ExitStack() as stack:
        for messages in [[wire.query("TABLE wide")], [wire.query("BEGIN; DECLARE c CURSOR FOR TABLE wide")]]:
            link = stack.enter_context(wire.logged_in(served.url))
            link.send(*messages)
            assert link.receive()
        assert stack.enter_context(served.connect()).execute("TABLE t").fetchall() == [(1,)]
        assert served.metric("weft_queries_running") == 2 and served.has_stayed_under(200)


@pytest.mark.parametrize("limit, status", [("--client-timeout=300ms", "output-closed"), ("--timeout=500ms", "timeout")])
def test_result_that_is_not_taken_is_given_up(limit: str, status: str) -> None:
    with serve(limit) as served, wire.connected(served.pg_port) as link:
        link.ask(wire.opening())
        link.send(wire.query(WIDE))
        eventually(served.log)
        assert served.log()[0]["status"] == status
        kinds = {kind for kind, _ in link.until()}
        assert kinds == ({"T", "D", "E", "Z"} if status == "timeout" else {"T", "D"})


def test_sigterm_drains() -> None:
    with serve("--drain-time=1min") as served, wire.connected(served.pg_port) as idle, \
            served.connect(autocommit=False) as reading, reading.cursor("named") as cursor:
        idle.ask(wire.opening())
        assert cursor.execute("SELECT generate_series(1, 100000)").fetchone() == (1,)
        served.process.send_signal(signal.SIGTERM)
        assert last_words(idle)["C"] == "57P01"
        with pytest.raises(psycopg.OperationalError, match="shutting down"):
            served.connect()
        assert len(cursor.fetchall()) == 99999
        cursor.close()
        reading.commit()
        assert served.process.wait(30) == 0


@pytest.mark.parametrize("drain_time, signals", [("200ms", 1), ("1min", 2)])
def test_draining_has_an_end(drain_time: str, signals: int) -> None:
    with serve(f"--drain-time={drain_time}") as served, wire.connected(served.pg_port) as busy, \
            wire.connected(served.pg_port) as slow, socket.create_connection((HOST, served.pg_port)):
        busy.send(wire.opening(), wire.query(ENDLESS))
        slow.send(wire.opening(), wire.query(WIDE))
        await_running(served, 2)
        for ending in [signal.SIGTERM, signal.SIGINT][:signals]:
            served.process.send_signal(ending)
        assert last_words(busy)["C"] == "57P01"
        assert served.process.wait(30) == 0


def test_one_line_for_each_query(loopback_only: None) -> None:
    with serve() as served, served.connect() as connection:
        connection.execute("SELECT 1;\nSELECT '\n{\"status\": \"forged\"}' FROM generate_series(1, 3)")
        connection.execute("SELECT %s", [SECRET])
        with connection.transaction(), connection.cursor("named") as cursor:
            assert len(list(cursor.execute("SELECT generate_series(1, 1000)"))) == 1000
        for wrong in ["SELEC", f"SELECT * FROM 'https://me:{SECRET}@{HOST}:1/x.csv?key={SECRET}'"]:
            with pytest.raises(psycopg.Error):
                connection.execute(wrong)
        lines = served.log()
        assert [(each["status"], each["rows"]) for each in lines] == [
            ("ok", 1), ("ok", 3), ("ok", 1), ("ok", 1000), ("syntax", 0), ("forbidden", 0)]
        assert lines[0]["query"] == "SELECT 1" and lines[0]["user"] == "reader" and lines[0]["client"].startswith(HOST)
        assert SECRET not in served.log_file.read_text()


def test_keys_of_the_operator_stay_hidden(tmp_path: Path, loopback_only: None) -> None:
    with serving(lambda request: refusal(400, f"no {request.target}")) as site:
        view = f"SELECT * FROM read_json('{site.url}?key=s3kr3t')"
        (tmp_path / "catalog.toml").write_text(f'[views]\nitems = "{view}"\n')
        with serve(f"--catalog={tmp_path}/catalog.toml", f"--attach=member=sparql+{site.url}?apikey=s3kr3t") as served:
            replies = [served.post("SELECT * FROM items"), served.post("SELECT * { ?s ?p ?o }", lang="sparql"),
                       served.post("SELECT definition FROM pg_views WHERE viewname = 'items'"),
                       served.post('connection c from jdbc { url: "x", password: "s3kr3t" }; c.t', lang="algebra")]
            assert all("key=***" in text for _, text in replies[:3])
            assert "s3kr3t" not in str(replies) + served.log_file.read_text()


def test_many_addresses_in_one_word() -> None:
    """Hiding their passwords for the log must not take time in the square of their number."""
    with serve() as served, served.connect() as connection:
        text = "a://b:c," * 500_000
        assert connection.execute(f"SELECT length('{text}')".encode()).fetchall() == [(len(text),)]


def test_server_outlives_its_log() -> None:
    process = subprocess.Popen([WEFT, "serve", "--pg-port=0"], stderr=subprocess.PIPE)
    try:
        assert process.stderr
        with process.stderr:
            port = int(process.stderr.readline().rsplit(b":", 1)[1])
        assert works(Served(process, Path(os.devnull), port, 0))
    finally:
        process.terminate()
    assert process.wait(30) == 0
