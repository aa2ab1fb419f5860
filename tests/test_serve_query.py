"""`/query`, `/health` and `/metrics`."""

import http.client
import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pytest

from harness.api import Apis, constant
from harness.http_client import (ENDLESS_ROWS, ENDLESS_WORK, FORM, answer_of, call, connection_to, post_of,
                                 query, read_to_end, receive, sending)
from harness.paths import ROOT
from harness.process import run, weft
from harness.serving import Served, await_running, serve
from harness.sparql.web import closed_port

EXAMPLES = ROOT / "examples"
SOURCES = [f"--catalog={EXAMPLES / 'catalog.toml'}", f"--data={EXAMPLES / 'makers.ttl'}"]
SQL = (EXAMPLES / "revenue.sql").read_text()
SPARQL = (EXAMPLES / "makers.rq").read_text()
GRAPH = "CONSTRUCT WHERE { ?s <http://shop.example/founded> 1921 }"
ALGEBRA = "τ id (π id, city, opened (shop.stores))"
FAILS_LATE = "SELECT n, 1 / (300000 - n) FROM generate_series(1, 400000) n"


@pytest.fixture(scope="module")
def served() -> Iterator[Served]:
    with closed_port() as port, serve(*SOURCES, f"--attach=dead=postgresql://ada:hunter2@127.0.0.1:{port}/x") as server:
        yield server


@pytest.mark.parametrize("language, text, name, media_type", [
    ("sql", SQL, "json", "application/json"),
    ("sql", SQL, "ndjson", "application/x-ndjson"),
    ("sql", SQL, "csv", "text/csv"),
    ("sql", SQL, "tsv", "text/tab-separated-values"),
    ("sql", SQL, "table", "text/plain"),
    ("sql", SQL, "markdown", "text/markdown"),
    ("sql", "SELECT n FROM generate_series(1, 100000) n", "csv", "text/csv"),
    ("sql", "CREATE TABLE t AS SELECT 7 AS a; SELECT * FROM t; SELECT 8 AS b", "csv", "text/csv"),
    ("sparql", SPARQL, "sparql-json", "application/sparql-results+json"),
    ("sparql", SPARQL, "sparql-xml", "application/sparql-results+xml"),
    ("sparql", GRAPH, "turtle", "text/turtle"),
    ("sparql", GRAPH, "ntriples", "application/n-triples"),
    ("algebra", ALGEBRA, "json", "application/json"),
])
def test_a_result_is_what_the_command_prints(served: Served, language: str, text: str, name: str,
                                             media_type: str) -> None:
    printed = weft(text, *SOURCES, f"--lang={language}", f"--format={name}").checked()
    for answer in (query(served, text, {"lang": language, "format": name}),
                   query(served, text, {"lang": language}, Accept=f"{media_type}, */*;q=0.1")):
        assert (answer.text(), answer.type) == (printed, media_type)


def test_no_acceptable_format(served: Served) -> None:
    assert query(served, SQL, Accept="text/html").status == 406


def test_parquet(served: Served, tmp_path: Path) -> None:
    (tmp_path / "r.parquet").write_bytes(query(served, SQL, {"format": "parquet"}).body)
    assert weft("SELECT * FROM 'r.parquet'", cwd=tmp_path).rows() == weft(SQL, *SOURCES).rows()


def test_ways_to_send_a_query(served: Served) -> None:
    text = "SELECT 'a+b & 100%' AS t"
    form = urlencode({"format": "json", "query": text})
    with connection_to(served) as connection:
        connection.request("POST", "/query", iter([text[:9].encode(), text[9:].encode()]))
        chunked = answer_of(connection.getresponse())
    for answer in [call(served, f"/query?{form}"), call(served, "/query", form, Content_Type=FORM),
                   call(served, "/query", text, Content_Type=FORM), chunked,
                   call(served, "/query", json.dumps({"query": text}), Content_Type="application/json; charset=utf-8")]:
        assert answer.json() == [{"t": "a+b & 100%"}]


def test_parameters_stay_values(served: Served) -> None:
    text, hostile = "SELECT $1::numeric + 1 AS n, $2 AS t, $3::int AS none", "'; DROP TABLE x; --"
    body = f'{{"query": "{text}", "param": [12345678901234567890.5, "{hostile}", null]}}'
    expected = [{"n": Decimal("12345678901234567891.5"), "t": hostile, "none": None}]
    assert call(served, "/query", body, Content_Type="application/json").json() == expected
    fields = urlencode({"param": ["12345678901234567890.5", hostile]}, doseq=True)
    assert call(served, f"/query?{fields}&param", text).json() == expected
    assert query(served, "π city (σ id = $n (shop.stores))", {"lang": "algebra", "$n": 1}).json() == [{"city": "Oslo"}]


def test_settings_and_tables_last_for_one_request(served: Served) -> None:
    clock = "SELECT timestamptz '2030-01-01 00:00Z' AS t"
    with connection_to(served) as connection:
        def ask(fields: str, text: str) -> Any:
            connection.request("POST", f"/query?{fields}", text)
            return json.loads(connection.getresponse().read())

        assert ask("timezone=Asia/Tokyo", f"CREATE TABLE t (a int); {clock}") == [{"t": "2030-01-01 09:00:00+09"}]
        port = connection.sock.getsockname()
        assert ask("", f"CREATE TABLE t (a int); {clock}") == [{"t": "2030-01-01 00:00:00+00"}]
        assert connection.sock.getsockname() == port


def leaves(node: Any) -> list[Any]:
    return [leaf for child in node["children"] for leaf in leaves(child)] or [node]


def test_plans(served: Served) -> None:
    planned = query(served, SQL, {"explain": "true", "disable-rule": ["JOIN-ORDER", "PROJ-005"]}).json()
    assert "rows" not in planned["plan"] and not {"JOIN-ORDER", "PROJ-005"} & set(planned["rules"])
    reads = leaves(call(served, "/query?analyze", SQL).json()["plan"])
    assert sorted(each.get("source") or each["from"] for each in reads) == ["files", "files", "shop"]
    assert all(0 <= each["start_ms"] < each["end_ms"] and each["runs"] == 1 for each in reads)
    tree = query(served, f"EXPLAIN {SQL}", {"format": "csv"})
    assert tree.type == "text/plain" and "└─ " in tree.text()


@pytest.mark.parametrize("language, text, code, place", [
    ("sql", "SELECT 'ø😀',\n  'ø😀', citty FROM shop.stores", "unknown-column", (2, 9, 2, 14)),
    ("sql", "SELECT 1 FROM FROM", "syntax", (1, 15, 1, 19)),
    ("sparql", "SELECT *\r\n{ ?s nope:p ?o }", "syntax", (2, 6, 2, 12)),
    ("algebra", "-- one\r\n-- two\r\nπ citty (shop.stores)", "unknown-column", (3, 3, 3, 8)),
])
def test_an_error_has_its_place(served: Served, language: str, text: str, code: str, place: tuple[int, ...]) -> None:
    answer = query(served, text, {"lang": language})
    assert (answer.refusal, answer.type) == ((400, code), "application/json")
    assert tuple(answer.error["place"].values()) == place
    assert f"query:{place[0]}:{place[1]} | " in answer.error["excerpt"]
    assert "citty" not in text or answer.error["hint"] == 'did you mean "city"?'


@pytest.mark.parametrize("target, body, status, code", [
    ("/query", "SELECT 1; SELECT 1 / 0", 400, "division-by-zero"),
    ("/query", "SELECT * FROM dead.t", 502, "connection"),
    ("/query?timeout=50ms", ENDLESS_WORK, 504, "timeout"),
    ("/query", f"SELECT * FROM '{EXAMPLES}/sales.csv'", 403, "forbidden"),
    ("/query?stats=x.json", "SELECT 1", 403, "forbidden"),
    ("/query?memory_limit=1000000GB", "SELECT 1", 403, "forbidden"),
    ("/query?colour=red", "SELECT 1", 400, "invalid-value"),
    ("/query?format=pdf", "SELECT 1", 400, "usage"),
    ("/query?query=SELECT+2", "SELECT 1", 400, "usage"),
    ("/query?query=SELECT+%27%ff%27", None, 400, "usage"),
    ("/query?param=%00", "SELECT $1", 400, "usage"),
    ("/query", None, 400, "usage"),
    ("/console/../../etc/passwd", None, 404, "usage"),
    ("/metrics", "", 405, "usage"),
])
def test_statuses(served: Served, target: str, body: str | None, status: int, code: str) -> None:
    answer = call(served, target, body)
    assert answer.refusal == (status, code) and b"hunter2" not in answer.body


def test_the_times_of_requests_are_those_of_their_replies(apis: Apis) -> None:
    """One that starts early and is answered at once ends before a slow one, though its rows are read after that's."""
    slow, quick = apis.serve(constant([{"a": 1}])), apis.serve(constant([{"a": 2}]))
    slow.delay = 0.3
    script = "".join(f'source {name} from http {{ url: "{front.url}", schema: {{ a: NUMBER }} }};'
                     for name, front in [("Slow", slow), ("Quick", quick)]) + "query { Slow ⊎ Quick };"
    first, second = leaves(weft(script, "--lang=algebra", "--analyze", "--format=json").json()["plan"])
    assert first["end_ms"] - first["start_ms"] >= 300 and second["start_ms"] <= second["end_ms"] < first["end_ms"]


def test_a_warning_is_a_header(served: Served) -> None:
    answer = query(served, "SELECT (<http://x.example/f>(1) AS ?x) {}", {"lang": "sparql"})
    assert answer.json() == [{"x": None}] and "x.example/f" in answer.headers["Weft-Warning"]


def test_a_failure_in_mid_stream_is_one_for_the_client(served: Served) -> None:
    with pytest.raises(http.client.IncompleteRead) as caught:
        query(served, FAILS_LATE, {"format": "csv"})
    lines = caught.value.partial.splitlines()
    assert lines[1] == b"1,0" and json.loads(lines[-1])["error"]["code"] == "division-by-zero"
    with sending(served, post_of(FAILS_LATE, "1.0")) as connection, pytest.raises(ConnectionResetError):
        read_to_end(connection)
    for version in ["--http1.0", "--http1.1"]:
        curl = ["curl", "--silent", "--noproxy", "*", version, f"{served.http}/query?format=csv", "--data"]
        assert run(*curl, FAILS_LATE).status != 0
        assert len(run(*curl, FAILS_LATE.replace("300000", "0")).rows()) == 400000


def test_first_rows_come_while_the_script_runs(served: Served) -> None:
    with sending(served, post_of(f"SELECT 'first' AS a; {ENDLESS_WORK}")) as connection:
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            assert response.read(8) == b"a\nfirst\n"
    await_running(served, 0)


@pytest.mark.parametrize("text", [ENDLESS_ROWS, ENDLESS_WORK])
def test_a_client_that_leaves_cancels_its_query(served: Served, text: str) -> None:
    with sending(served, post_of(text)):
        await_running(served, 1)
    await_running(served, 0)
    assert (served.log()[-1]["query"], served.log()[-1]["status"]) == (text, "output-closed")


def test_pipelining_continue_and_head(served: Served) -> None:
    last = b"HEAD /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    with sending(served, post_of("SELECT 1 AS a") + post_of("SELECT 2 AS b") + last) as connection:
        replies = read_to_end(connection).split(b"HTTP/1.1 200 OK")[1:]
    assert [reply.split(b"\r\n\r\n")[1] for reply in replies] == [b"a\n1\n", b"b\n2\n", b""]
    head, body = post_of("SELECT 3 AS c").split(b"\r\n\r\n")
    with sending(served, head + b"\r\nExpect: 100-continue\r\n\r\n") as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert receive(connection).text() == "c\n3\n"


def test_each_query_is_one_line_of_the_log_and_counts_in_the_metrics() -> None:
    with serve() as server:
        assert call(server, "/health").text() == "ok\n"
        query(server, "SELECT 1\nUNION SELECT 2")
        query(server, "SELECT x")
        call(server, "/sparql?query=ASK%7B%7D")
        assert [(line["protocol"], line["status"], line["rows"]) for line in server.log()] == [
            ("http", "ok", 2), ("http", "unknown-column", 0), ("http", "ok", 1)]
        assert server.metric('weft_queries_total{protocol="http",status="ok"}') == 2
