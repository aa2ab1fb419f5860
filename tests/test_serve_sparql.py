"""The SPARQL protocol at `/sparql`."""

import json
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import pytest

from harness.http_client import FORM, Answer, call
from harness.paths import COMUNICA, NODE, ROOT
from harness.process import run, weft
from harness.serving import Served, serve
from harness.sparql.web import RESULTS_JSON, Reply, serving

DATA = f"--data={ROOT / 'examples/makers.ttl'}"
MAKERS = (ROOT / "examples/makers.rq").read_text()
MAKER_ROWS = [["Tetsubin", "1852", "2"], ["Stahlwerk", "1921", "1"], ["Olaria", "1987", "1"]]
SELECT, ASK, CONSTRUCT = "SELECT * { ?s ?p 1921 }", "ASK { ?s ?p 1921 }", "CONSTRUCT WHERE { ?s ?p 1921 }"
RESULTS_XML = "application/sparql-results+xml"
DIRECT = "application/sparql-query"

pytestmark = pytest.mark.usefixtures("loopback_only")


@pytest.fixture(scope="module")
def served(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    folder = tmp_path_factory.mktemp("graphs")
    for name in "abc":
        (folder / f"{name}.nt").write_text(f'<urn:s> <urn:in> "{name}" .\n')
    with serve(DATA, *(f"--graph=urn:{name}={folder}/{name}.nt" for name in "abc")) as server:
        yield server


def get(server: Served, text: str, *fields: tuple[str, str], **headers: str) -> Answer:
    return call(server, f"/sparql?{urlencode([('query', text), *fields])}", **headers)


def values(answer: Answer) -> list[str]:
    return sorted(term["value"] for row in answer.json()["results"]["bindings"] for term in row.values())


def test_the_three_ways_to_ask(served: Served) -> None:
    long = f"{MAKERS} # {'padding ' * 50_000}"
    for answer in [get(served, MAKERS), call(served, "/sparql", urlencode({"query": long}), Content_Type=FORM),
                   call(served, "/sparql", long, Content_Type=f"{DIRECT}; charset=UTF-8")]:
        assert answer.text() == weft(MAKERS, DATA, "--lang=sparql", "--format=sparql-json").checked()


@pytest.mark.parametrize("text, accept, media_type, name", [
    (SELECT, "*/*", RESULTS_JSON, "sparql-json"),
    (SELECT, f"{RESULTS_JSON};q=0.5, {RESULTS_XML}", RESULTS_XML, "sparql-xml"),
    (SELECT, f"*/*, {RESULTS_JSON};q=0", RESULTS_XML, "sparql-xml"),
    (SELECT, "text/turtle, Text/CSV; charset=utf-8; q=.2", "text/csv", "csv"),
    (SELECT, "text/*, text/csv;q=0.9", "text/tab-separated-values", "tsv"),
    (SELECT, "application/json", "application/json", "sparql-json"),
    (ASK, "", RESULTS_JSON, "sparql-json"),
    (ASK, RESULTS_XML, RESULTS_XML, "sparql-xml"),
    (CONSTRUCT, "*/*", "text/turtle", "turtle"),
    (CONSTRUCT, f"{RESULTS_JSON}, application/n-triples;q=0.1", "application/n-triples", "ntriples"),
    ("DESCRIBE <http://shop.example/mug>", "application/n-quads", "application/n-quads", "ntriples"),
])
def test_content_negotiation(served: Served, text: str, accept: str, media_type: str, name: str) -> None:
    answer = get(served, text, Accept=accept)
    assert (answer.type, answer.text()) == (media_type, weft(text, DATA, "--lang=sparql", f"--format={name}").checked())


@pytest.mark.parametrize("text, accept", [(SELECT, "text/turtle"), (CONSTRUCT, RESULTS_JSON), (ASK, "*/*;q=0")])
def test_no_type_is_acceptable(served: Served, text: str, accept: str) -> None:
    answer = get(served, text, Accept=accept)
    assert answer.status == 406 and ("text/turtle" if text == CONSTRUCT else RESULTS_JSON) in answer.error["hint"]


@pytest.mark.parametrize("own, default, named, expected", [
    ("", "ab", "", ["a", "b"]),
    ("", "", "bc", ["b", "c", "urn:b", "urn:c"]),
    ("FROM <urn:a> FROM NAMED <urn:b>", "", "", ["a", "b", "urn:b"]),
    ("FROM <urn:a> FROM NAMED <urn:b>", "c", "", ["c"]),
    ("FROM <urn:a>", "b", "c", ["b", "c", "urn:c"]),
])
def test_the_requests_dataset_takes_the_place_of_the_querys(served: Served, own: str, default: str, named: str,
                                                            expected: list[str]) -> None:
    where = "WHERE { { ?s <urn:in> ?o } UNION { GRAPH ?g { ?s <urn:in> ?o } } }"
    graphs = [*(("default-graph-uri", f"urn:{name}") for name in default),
              *(("named-graph-uri", f"urn:{name}") for name in named)]
    select = f"SELECT ?o ?g {own} {where}"
    assert values(get(served, select, *graphs)) == expected
    assert values(call(served, f"/sparql?{urlencode(graphs)}", select, Content_Type=DIRECT)) == expected
    triples = get(served, f"CONSTRUCT {{ ?s ?s ?o }} {own} {where}", *graphs).text()
    assert sorted(triples.split('"')[1::2]) == [each for each in expected if len(each) == 1]


def test_a_query_that_is_passed_on_whole_has_the_requests_dataset() -> None:
    empty = json.dumps({"head": {"vars": ["s"]}, "results": {"bindings": []}}).encode()
    with serving(lambda _: Reply(empty)) as member, serve(f"--attach=m=sparql+{member.url}") as server:
        text = "SELECT ?s FROM <urn:own> { ?s ?p ?o FILTER(<urn:extension>(?o)) }"
        assert values(get(server, text, ("default-graph-uri", "urn:given"))) == []
        assert "FROM <urn:given>" in member.requests[-1].query and "urn:own" not in member.requests[-1].query


@pytest.mark.parametrize("fields, body, media_type, status, code", [
    ({"query": "SELECT {"}, None, "", 400, "syntax"),
    ({"query": [ASK, ASK]}, None, "", 400, "usage"),
    ({"query": ASK, "default-graph-uri": "urn:a> FROM <urn:b"}, None, "", 400, "usage"),
    ({"query": ASK, "default-graph-uri": "urn:none"}, None, "", 400, "unknown-table"),
    ({"query": ASK, "default-graph-uri": (ROOT / "examples/makers.ttl").as_uri()}, None, "", 403, "forbidden"),
    ({"query": "ASK { SERVICE <http://127.0.0.1:1/> { ?s ?p ?o } }"}, None, "", 403, "forbidden"),
    ({"query": "CLEAR ALL"}, None, "", 400, "unsupported"),
    ({}, "update=CLEAR+ALL", FORM, 400, "unsupported"),
    ({}, "CLEAR ALL", "application/sparql-update", 400, "unsupported"),
    ({}, "", FORM, 400, "usage"),
    ({}, ASK, "text/plain", 415, "unsupported"),
    ({}, ASK.encode("utf-16"), f"{DIRECT}; charset=UTF-16", 400, "usage"),
])
def test_refusals(served: Served, fields: dict[str, str], body: str | bytes | None, media_type: str, status: int,
                  code: str) -> None:
    answer = call(served, f"/sparql?{urlencode(fields, doseq=True)}", body, Content_Type=media_type)
    assert answer.refusal == (status, code)


def test_relative_iris_start_from_the_endpoint(served: Served) -> None:
    answer = get(served, "SELECT (<here> AS ?a) (IRI('') AS ?b) {}")
    assert values(answer) == [f"{served.http}/here", f"{served.http}/sparql"]


def test_the_service_description(served: Served, tmp_path: Path) -> None:
    answer = call(served, "/sparql")
    (tmp_path / "service.ttl").write_text(answer.text())
    text = """PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
              SELECT ?at { [] a sd:Service; sd:endpoint ?at; sd:supportedLanguage sd:SPARQL11Query;
                              sd:resultFormat <http://www.w3.org/ns/formats/SPARQL_Results_JSON> }"""
    assert answer.type == "text/turtle"
    assert weft(text, "--lang=sparql", f"--data={tmp_path}/service.ttl").rows() == [[f"{served.http}/sparql"]]


@pytest.mark.parametrize("address", ["sparql+http://{}/sparql#token=sesame", "sparql+http://ada:sesame@{}/sparql"])
def test_weft_as_a_member(address: str) -> None:
    with serve(DATA, environment={"WEFT_PASSWORD": "sesame"}) as server:
        member = f"--attach=m={address.format(server.http.removeprefix('http://'))}"
        for options in [[], ["--no-pushdown"]]:
            assert weft(MAKERS, "--lang=sparql", member, *options).rows() == MAKER_ROWS


@pytest.mark.skipif(not COMUNICA.exists(), reason="Comunica is not installed")
def test_comunica(served: Served) -> None:
    def ask(text: str, media_type: str) -> str:
        return run(NODE, COMUNICA, f"{served.http}/sparql", "-q", text, "-t", media_type).checked()

    assert [line.split(",") for line in ask(MAKERS, "text/csv").splitlines()[1:]] == MAKER_ROWS
    assert ask(CONSTRUCT, "application/n-triples") == get(served, CONSTRUCT, Accept="application/n-triples").text()
