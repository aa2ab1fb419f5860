"""What the HTTP port refuses, and how it ends."""

import base64
import http.client
import select
import signal
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from harness.api import as_json
from harness.http_client import (ENDLESS_ROWS, ENDLESS_WORK, answer_of, call, post_of, query, read_to_end, receive,
                                 sending)
from harness.serving import HOST, Served, await_running, certificate, eventually, serve
from harness.sparql.web import Reply, Request, serving

ONE = "/query?query=SELECT+1"
FRIEND = "https://friend.example"
START = f"POST /query HTTP/1.1\r\nHost: {HOST}\r\n".encode()
CHUNKED = START + b"Transfer-Encoding: chunked\r\n\r\n"


@pytest.fixture(scope="module")
def served() -> Iterator[Served]:
    with serve(f"--allow-origin={FRIEND}", "--allow-host=Weft.example", "--max-message=100KB") as server:
        yield server


def basic(pair: str) -> str:
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


def test_the_token() -> None:
    with serve(f"--allow-origin={FRIEND}", environment={"WEFT_PASSWORD": "open:sesame"}) as server:
        for target in [ONE, "/sparql", "/metrics", "/console/sources", "/console/tables", "/console/columns"]:
            for wrong in ["", "Bearer", "Bearer open", "open:sesame", "Basic !", basic("open:sesame"), basic("ada")]:
                assert call(server, target, Authorization=wrong).refusal == (401, "forbidden")
            for right in ["Bearer open:sesame", "bearer  open:sesame", basic("ada:open:sesame")]:
                assert call(server, target, Authorization=right).status == 200
        assert {call(server, target, "SELECT 1").status for target in ["/console/run", "/console/download"]} == {401}
        assert [call(server, target).status for target in ["/health", "/", "/console/main.js"]] == [200, 200, 200]
        assert call(server, ONE, method="OPTIONS", Origin=FRIEND).status == 204
        challenges = call(server, "/sparql").headers.get_all("WWW-Authenticate")
        assert [each.split()[0] for each in challenges] == ["Basic", "Bearer"]
        with sending(server, START + b"Content-Length: 1000\r\n\r\n") as connection:
            assert receive(connection).status == 401  # without waiting for the body
        assert [line["user"] for line in server.log() if line["status"] == "ok"] == ["", "", "ada"]
        assert "sesame" not in server.log_file.read_text()


def test_tls(tmp_path: Path) -> None:
    chain, key = certificate(tmp_path)
    with serve(f"--tls-cert={chain}", f"--tls-key={key}") as server:
        with pytest.raises(ConnectionError):
            call(server, "/health")
        context = ssl.create_default_context(cafile=chain)
        with closing(http.client.HTTPSConnection(HOST, server.http_port, context=context)) as connection:
            for rows in [1, 500_000]:
                connection.request("POST", "/query?format=csv", f"SELECT generate_series(1, {rows}) -- {'.' * rows}")
                assert answer_of(connection.getresponse()).text().split()[-1] == str(rows)
            for scheme, status in [("https", 200), ("http", 403)]:
                connection.request("GET", ONE, headers={"Origin": f"{scheme}://{HOST}:{server.http_port}"})
                assert answer_of(connection.getresponse()).status == status


@pytest.mark.parametrize("host, status", [
    ("localhost", 200), ("LocalHost:1", 200), ("[::1]:8484", 200), ("weft.example:443", 200),
    ("evil.example", 403), ("localhost.evil.example", 403), ("127.0.0.1.evil.example:80", 403), ("192.0.2.1", 403),
    ("localhost:80@evil.example", 403), ("localhost:>", 403), ("localhost, evil.example", 403),
])
def test_hosts(served: Served, host: str, status: int) -> None:
    assert [call(served, target, Host=host).status for target in [ONE, "/", "/health"]] == [status] * 3


def test_the_host_of_an_absolute_address_counts(served: Served) -> None:
    assert call(served, f"http://evil.example{ONE}", Host="localhost").status == 403


@pytest.mark.parametrize("origin", ["https://evil.example", "null", "http://friend.example", f"{FRIEND}.evil.example",
                                    f"http://{HOST}:1"])
def test_foreign_origins(served: Served, origin: str) -> None:
    logged = len(served.log())
    for answer in [query(served, "SELECT 1", Origin=origin), call(served, ONE, method="OPTIONS", Origin=origin)]:
        assert answer.refusal == (403, "forbidden") and "Access-Control-Allow-Origin" not in answer.headers
    assert [(line["status"], line["query"]) for line in served.log()[logged:]] == [("forbidden", "")] * 2


def test_own_and_allowed_origins(served: Served) -> None:
    assert query(served, "SELECT 1", Origin=served.http).status == 200
    preflight = call(served, "/sparql", method="OPTIONS", Origin=FRIEND, Access_Control_Request_Method="POST")
    assert preflight.status == 204 and "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    for text, status in [("SELECT 1", 200), ("SELECT x", 400)]:
        answer = query(served, text, Origin=FRIEND, Sec_Fetch_Site="cross-site")
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, FRIEND)


@pytest.mark.parametrize("target, site, destination, status", [
    (ONE, "cross-site", "image", 403), (ONE, "same-site", "script", 403), (ONE, "cross-site", "document", 403),
    ("/", "cross-site", "iframe", 403), ("/", "cross-site", "document", 200),
    (ONE, "none", "document", 200), (ONE, "same-origin", "empty", 200),
])
def test_requests_without_an_origin(served: Served, target: str, site: str, destination: str, status: int) -> None:
    answer = call(served, target, Sec_Fetch_Site=site, Sec_Fetch_Dest=destination)
    assert (answer.status, answer.headers["X-Content-Type-Options"]) == (status, "nosniff")
    policy = answer.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


MALFORMED = {
    "no HTTP": (bytes(range(256)), 400),
    "another version": (b"GET / HTTP/2.0\r\nHost: localhost\r\n\r\n", 400),
    "no version": (b"GET /\r\n\r\n", 400),
    "no host": (b"GET / HTTP/1.1\r\n\r\n", 400),
    "a tunnel": (b"CONNECT localhost:1 HTTP/1.1\r\nHost: localhost\r\n\r\n", 400),
    "a space before the colon": (START + b"Content-Length : 8\r\n\r\nSELECT 1", 400),
    "a zero in a header": (START + b"Accept: \0\r\n\r\n", 400),
    "a bare carriage return": (START + b"A: a\rXContent-Length: 8\r\n\r\nSELECT 1", 400),
    "a negative length": (START + b"Content-Length: -1\r\n\r\n", 400),
    "a length past 64 bits": (START + b"Content-Length: 99999999999999999999999\r\n\r\n", 400),
    "two lengths": (START + b"Content-Length: 8\r\nContent-Length: 9\r\n\r\nSELECT 12", 400),
    "a length and chunks": (START + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
    "an unknown coding": (START + b"Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", 400),
    "a chunk without a size": (CHUNKED + b"xyz\r\n", 400),
    "a chunk longer than its size": (CHUNKED + b"8\r\nSELECT 1230\r\n\r\n", 400),
    "a compressed body": (START + b"Content-Encoding: gzip\r\nContent-Length: 1\r\n\r\nx", 415),
    "a long address": (b"GET /" + b"a" * 200_000, 414),
    "a long header": (START + b"A: " + b"a" * 200_000, 431),
    "many headers": (START + b"A: a\r\n" * 50_000, 431),
    "many trailers": (CHUNKED + b"0\r\n" + b"A: a\r\n" * 50_000, 431),
    "a long extension of a chunk": (CHUNKED + b"1;" + b"a" * 200_000, 431),
    "a long body, announced": (START + b"Content-Length: 1000000000000\r\n\r\n", 413),
    "a long body, sent": (post_of("SELECT 1" + " " * 5_000_000), 413),
    "a long body in chunks": (CHUNKED + (b"400\r\n" + b" " * 1024 + b"\r\n") * 200, 413),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_bad_request_ends_only_its_own_connection(served: Served, name: str) -> None:
    data, status = MALFORMED[name]
    with sending(served) as bystander, sending(served, data) as connection:
        answer = receive(connection)
        assert (answer.status, answer.headers["Connection"], read_to_end(connection)) == (status, "close", b"")
        bystander.sendall(post_of("SELECT 1 AS a"))
        assert receive(bystander).text() == "a\n1\n"


def test_a_request_may_come_a_byte_at_a_time(served: Served) -> None:
    with sending(served) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        head = START + b"X:\r\nAccept: text/csv \r\nTransfer-Encoding: chunked\r\n\r\n"
        for byte in head + b"8\r\nSELECT 1\r\n0\r\nA: b\r\n\r\n":
            connection.sendall(bytes([byte]))
            select.select([connection], [], [], 0.001)
        assert receive(connection).text() == "?column?\n1\n"


def test_a_body_that_ends_too_soon_is_not_run(served: Served) -> None:
    with sending(served, post_of("SELECT 12345")[:-2]) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert read_to_end(connection) == b""
    assert all("123" not in line["query"] for line in served.log())


def test_the_number_of_connections() -> None:
    with serve("--max-clients=2") as server:
        with sending(server) as first, sending(server):
            assert call(server, ONE).refusal == (503, "limit-exceeded")
            first.sendall(post_of("SELECT 1"))
            assert receive(first).status == 200
        eventually(lambda: call(server, ONE).status == 200)


def test_the_client_timeout() -> None:
    with serve("--client-timeout=300ms") as server:
        with sending(server) as silent:
            assert read_to_end(silent) == b""
        for start in [START + b"A: ", START + b"Content-Length: 100000\r\n\r\n"]:
            with sending(server, start) as trickling:
                with pytest.raises(ConnectionError):
                    for _ in range(3000):
                        trickling.sendall(b"a")
                        time.sleep(0.02)
        with sending(server, post_of(ENDLESS_ROWS)) as deaf:
            eventually(lambda: [line["status"] for line in server.log() if line["query"]] == ["output-closed"])
            assert not read_to_end(deaf).endswith(b"\r\n0\r\n\r\n")


def test_a_slow_reader_holds_back_only_its_own_query() -> None:
    with serve("--max-queries=1", "--threads=1") as server, ExitStack() as stack:
        for count in range(1, 4):
            stack.enter_context(sending(server, post_of(ENDLESS_ROWS)))
            await_running(server, count)
        assert query(server, "SELECT 1 AS a").json() == [{"a": 1}]
        assert server.metric("weft_queries_running") == 3 and server.has_stayed_under(500)


def is_refused(server: Served) -> bool:
    with suppress(ConnectionError):
        return call(server, ONE).status == 503
    return True


def test_sigterm_lets_a_query_finish_and_takes_no_new_one(tmp_path: Path) -> None:
    may_answer = threading.Event()

    def held(_: Request) -> Reply:
        may_answer.wait(60)
        return as_json([{"a": 1}])

    with serving(held, "/rows") as api, ExitStack() as stack:
        stack.callback(may_answer.set)
        (tmp_path / "api.relix").write_text(f'source Api from http {{ url: "{api.url}", schema: {{ a: NUMBER }} }};')
        server = stack.enter_context(serve(f"--catalog={tmp_path}/api.relix", "--drain-time=60s",
                                           environment={"no_proxy": HOST}))
        with (sending(server) as idle, sending(server, post_of("SELECT 2")[:-1]) as late,
              sending(server, post_of("SELECT * FROM api")) as busy):
            eventually(lambda: api.requests)
            server.process.send_signal(signal.SIGTERM)
            assert read_to_end(idle) == b"" and is_refused(server)
            late.sendall(b"2")
            assert receive(late).refusal == (503, "cancelled")
            may_answer.set()
            answer = receive(busy)
            assert (answer.text(), answer.headers["Connection"]) == ("a\n1\n", "close")
        assert server.process.wait(30) == 0


def test_what_outlasts_the_drain_time_fails() -> None:
    with serve("--drain-time=100ms") as server:
        with sending(server, post_of(ENDLESS_WORK)) as working, sending(server, post_of(ENDLESS_ROWS)) as streaming:
            await_running(server, 2)
            server.process.send_signal(signal.SIGTERM)
            assert receive(working).refusal == (503, "cancelled") and server.process.wait(30) == 0
            with pytest.raises(http.client.IncompleteRead):
                receive(streaming)
