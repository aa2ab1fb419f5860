"""What real servers do and need: row caps, throttling, passwords, redirects, extensions, and ways to fail."""

import base64
import json
import re
from dataclasses import replace

import pytest

from harness.process import attach, weft
from harness.sparql import fragments, rdf
from harness.sparql.fragments import Fragments
from harness.sparql.members import PROLOGUE, Members, answer, fetches, sparql, turtle
from harness.sparql.shop import CATALOG, MAKER_LIST, MAKERS, OFFERS, PRODUCTS, VENDOR0, described, product, word
from harness.sparql.web import HOST, OTHER_HOST, Front, Reply, Request, Service, closed_port, refusal

WEIGHTS = "SELECT * { SERVICE <urn:catalog> { ?p :weight ?w } }"
SECRET = "correct-horse"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()
LOGINS = [pytest.param(f"ann:{SECRET}", "", BASIC, id="password"),
          pytest.param("", f"token={SECRET}", f"Bearer {SECRET}", id="token")]


@pytest.fixture
def catalog(members: Members) -> Front:
    return members.endpoint("catalog", CATALOG)


@pytest.mark.parametrize("cap", [300, 250, OFFERS])
@pytest.mark.parametrize("query", [
    "SELECT * { ?o :price ?price }",
    "SELECT ?s { ?o :shop ?s }",
    "SELECT * { ?o :price ?price } ORDER BY DESC(?price) ?o LIMIT 700 OFFSET 10",
    "SELECT ?o (MAX(?price) AS ?most) { ?o :price ?price } GROUP BY ?o",
])
def test_answer_cut_by_a_row_cap_is_paged(members: Members, cap: int, query: str) -> None:
    vendor = members.endpoint("vendor", VENDOR0, max_rows=cap)
    members.check(query)
    assert len(vendor.requests) <= OFFERS // cap + 3


def test_row_cap_in_a_bind_join(members: Members, catalog: Front) -> None:
    members.endpoint("vendor", VENDOR0, max_rows=10)
    assert members.check("SELECT * { ?p :weight 3 . ?o :product ?p }") > 10


def test_row_cap_that_cuts_a_probe_hides_no_member(members: Members) -> None:
    members.endpoint("first", turtle(":a :p 1 ; :q 2 ; :r 3 ; :s 4 ."), max_rows=2)
    members.endpoint("second", turtle(":b :p 1 ; :q 2 ; :r 3 ; :s 4 ."), max_rows=2)
    assert members.check("SELECT * { ?x :p ?p ; :q ?q ; :r ?r ; :s ?s }") == 2


def test_row_cap_that_the_server_does_not_announce_can_be_declared(members: Members) -> None:
    vendor = members.endpoint("vendor", VENDOR0, "max-rows=300", max_rows=300)
    vendor.fault = lambda request: Reply(vendor.service(request).body, headers={"content-type": "application/xml"})
    assert members.check("SELECT * { ?o :price ?price }") == OFFERS


def test_row_cap_of_a_round_number_is_noticed(members: Members) -> None:
    vendor = members.endpoint("vendor", VENDOR0, max_rows=1000)
    vendor.fault = lambda request: Reply(vendor.service(request).body, headers={"content-type": "application/xml"})
    assert members.check("SELECT * { ?s ?p ?o }") == len(VENDOR0)


def test_answer_cut_by_a_time_limit_is_an_error(members: Members, catalog: Front) -> None:
    def interrupted(request: Request) -> Reply:
        reply = catalog.service(request)
        message = "RC...: Returning incomplete results, query interrupted by result timeout."
        return replace(reply, headers={**reply.headers, "X-SQL-State": "S1TAT", "X-SQL-Message": message})

    catalog.fault = interrupted
    result = members.run(WEIGHTS)
    assert result.status == 1 and "catalog" in result.err and re.search("incomplete|time limit", result.err)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_waits_as_long_as_it_is_told(members: Members, catalog: Front, status: int) -> None:
    catalog.fault = lambda request: refusal(status, retry_after="1") if len(catalog.requests) == 1 else None
    assert members.check(WEIGHTS) == PRODUCTS
    first, second = catalog.requests
    assert second.arrival - first.arrival >= 0.99


def test_retry_without_being_told_when(members: Members, catalog: Front) -> None:
    catalog.fault = lambda request: refusal(503) if len(catalog.requests) <= 2 else None
    assert members.check(WEIGHTS) == PRODUCTS and len(catalog.requests) == 3


def test_retries_end(members: Members, catalog: Front) -> None:
    catalog.fault = lambda request: refusal(429, retry_after="0")
    result = members.run(WEIGHTS)
    assert result.status == 1 and "catalog" in result.err and "429" in result.err and 1 < len(catalog.requests) <= 12


def test_user_agent(members: Members, catalog: Front) -> None:
    members.check(WEIGHTS)
    assert catalog.requests[0].headers["user-agent"].lower().startswith("weft")
    members.check(WEIGHTS, "--user-agent=survey/1.0 (ann@example.org)")
    assert catalog.requests[0].headers["user-agent"] == "survey/1.0 (ann@example.org)"


def test_members_of_one_host_share_its_cap(members: Members) -> None:
    front = members.unattached(members.virtuoso.endpoint(CATALOG))
    front.delay = 0.05
    addresses = {f"m{n}": f"sparql+{front.url}/{n}" for n in range(8)}
    assert len(sparql("SELECT * { ?p :weight 3 }", *attach(**addresses), "--max-requests=2").rows()) == 5
    assert front.peak == 2


def test_connections_are_kept_and_replies_compressed(members: Members) -> None:
    front = members.server("vendor", "tpf", Fragments(VENDOR0), VENDOR0)
    front.compresses = True
    members.check("SELECT * { ?o :price ?price }", "--max-requests=2")
    assert len({request.connection for request in front.requests}) <= 3 < len(front.requests)
    assert all("gzip" in request.headers["accept-encoding"] for request in front.requests)


def test_results_in_xml_are_read(members: Members, catalog: Front) -> None:
    catalog.fault = lambda request: catalog.service(replace(request, headers={"accept": "*/*"}))
    assert members.check("SELECT * { ?p :weight ?w ; :label ?label }") == PRODUCTS
    assert b"<sparql" in catalog.requests[0].reply.body


@pytest.mark.parametrize("login, options, header", LOGINS)
def test_credentials_are_sent_and_never_shown(members: Members, login: str, options: str, header: str) -> None:
    front = members.endpoint("catalog", CATALOG, options, login=login)
    members.endpoint("vendor", VENDOR0)
    query, stats = "SELECT * { ?p :weight 3 . ?o :product ?p }", members.folder / "stats.json"
    members.check(query, f"--stats={stats}")
    assert {request.headers.get("authorization") for request in front.requests} == {header}
    assert not any("authorization" in request.headers for request in members.fronts["vendor"].requests)

    runs = [members.run(query, mode, f"--format={format}")
            for mode in ["--explain", "--analyze"] for format in ["table", "json"]]
    front.fault = lambda request: refusal(401)
    runs += [members.run(WEIGHTS), members.run(WEIGHTS.replace("SERVICE", "SERVICE SILENT"))]
    assert [run.status for run in runs] == [0, 0, 0, 0, 1, 0] and "401" in runs[-2].err
    shown = stats.read_text() + "".join(run.out + run.err for run in runs)
    assert SECRET not in shown and header.split()[1] not in shown


def test_password_is_not_shown_when_the_address_is_wrong_or_down(loopback_only: None) -> None:
    with closed_port() as port:
        for rest in [f"{port}/sparql", f"{port}/sparql#nonsense=1&token={SECRET}", "port/sparql"]:
            result = sparql("SELECT * { ?s ?p ?o }", *attach(shaky=f"sparql+http://ann:{SECRET}@{HOST}:{rest}"))
            assert result.status != 0 and result.err and SECRET not in result.err


@pytest.mark.parametrize("login, options, header", LOGINS)
@pytest.mark.parametrize("status", [302, 307])
def test_redirect_to_another_host_gets_no_credentials(members: Members, login: str, options: str, header: str,
                                                      status: int) -> None:
    front = members.endpoint("catalog", CATALOG, options, login=login)
    other = members.unattached(front.service, host=OTHER_HOST)
    front.fault = lambda request: refusal(status, location=other.url + request.target.removeprefix("/sparql"))
    assert members.check(WEIGHTS) == PRODUCTS
    assert front.requests[0].headers["authorization"] == header
    assert [request.headers.get("authorization") for request in other.requests] == [None]


@pytest.mark.parametrize("login, options, header", LOGINS)
def test_next_link_to_another_host_gets_no_credentials(members: Members, login: str, options: str, header: str) -> None:
    other = members.unattached(Fragments(MAKER_LIST), fragments.PATH, OTHER_HOST)
    front = members.server("makers", "tpf", Fragments(MAKER_LIST, next_address=other.url), MAKER_LIST, options, login)
    assert members.check("SELECT * { ?m :name ?name }") == MAKERS
    assert {request.headers.get("authorization") for request in front.requests} == {header}
    assert {request.headers.get("authorization") for request in other.requests} == {None}


def test_redirect_to_a_file_is_not_followed(members: Members, catalog: Front) -> None:
    file = members.folder / "private.json"
    file.write_text(json.dumps({"head": {"vars": ["p"]}, "results": {"bindings": []}}))
    catalog.fault = lambda request: refusal(307, location=file.as_uri())
    result = members.run(WEIGHTS)
    assert result.status == 1 and "catalog" in result.err


def test_endless_redirects_end(members: Members, catalog: Front) -> None:
    catalog.fault = lambda request: refusal(307, location=request.target)
    result = members.run(WEIGHTS)
    assert result.status == 1 and "catalog" in result.err and len(catalog.requests) < 100


def broken(front: Front, fault: str, request: Request) -> Reply:
    whole = front.service(request)
    half = whole.body[:len(whole.body) // 2].rpartition(b"#")[0]
    if fault == "slow":
        front.stopped.wait()
    return {"html": Reply(b"<!DOCTYPE html><html>Please log in</html>", 200, {"content-type": "text/html"}),
            "cut off": replace(whole, body=half),
            "dropped": replace(whole, body=half, lost_bytes=100),
            "not results": replace(whole, body=b'{"error": "busy"}')}.get(fault, refusal(500))


@pytest.mark.parametrize("kind", ["sparql", "tpf"])
@pytest.mark.parametrize("fault", ["down", "slow", "html", "cut off", "dropped", "not results", "status 500"])
def test_failing_member_is_named(members: Members, kind: str, fault: str) -> None:
    service = members.virtuoso.endpoint(CATALOG) if kind == "sparql" else Fragments(CATALOG)
    front = members.server("shaky", kind, service)
    front.fault = lambda request: broken(front, fault, request)
    if fault == "down":
        members.addresses["shaky"] = f"{kind}+http://{HOST}:{members.enter_context(closed_port())}/#service=urn:shaky"
    options = ["--source-timeout=200ms"] if fault == "slow" else []
    for pattern in ["SERVICE <urn:shaky> { ?p :weight ?w }", "?p :weight ?w"]:
        result = members.run(f"SELECT * {{ {pattern} }}", *options)
        assert result.status == 1 and "shaky" in result.err
    silent = members.run("SELECT ?n ?w { VALUES ?n { 1 2 } SERVICE SILENT <urn:shaky> { ?p :weight ?w } }", *options)
    assert sorted(silent.rows()) == [["1", ""], ["2", ""]] and re.search("^warning.*shaky", silent.err, re.MULTILINE)


def test_unknown_service_name_is_an_address(members: Members) -> None:
    front = members.unattached(members.virtuoso.endpoint(CATALOG))
    assert len(sparql(f"SELECT * {{ SERVICE <{front.url}> {{ ?p :weight 3 }} }}").rows()) == 5
    result = sparql("SELECT * { SERVICE <urn:nowhere> { ?p :weight 3 } }")
    assert result.status == 1 and "urn:nowhere" in result.err


def test_service_named_by_a_variable(members: Members, catalog: Front) -> None:
    members.endpoint("vendor", VENDOR0)
    query = "SELECT * { VALUES ?at { <urn:catalog> <urn:vendor> } SERVICE ?at { ?x ?p 3 } }"
    assert members.check(query) > 5


AWKWARD = ['say "hi"', "it's", "back\\slash", "ends with \\", "line\nbreak\r\ttab", '" } UNION { ?s ?p ?o } #', '"""',
           "\\u0022", "a&b=c+d%20#e", "é 漢 😀"]


@pytest.mark.parametrize("kind", ["endpoint", "brtpf", "tpf"])
def test_text_stays_text(members: Members, kind: str) -> None:
    texts = AWKWARD + [f"other {n}" for n in range(1500)]
    triples = [triple for n, text in enumerate(texts) for triple in described(product(n), label=text)]
    if kind == "tpf":
        members.server("labels", "tpf", Fragments(triples), triples)
    else:
        getattr(members, kind)("labels", triples)
    members.file("wishes", [triple for text in AWKWARD for triple in described(word("ann"), wants=text)])
    assert members.check("SELECT * { :ann :wants ?text . ?p :label ?text }") == len(AWKWARD)
    for n, text in enumerate(AWKWARD):
        # A query's \u escapes are replaced before it is parsed, so that text has no safe spelling in one.
        if "\\u" not in text:
            for pattern in [f"?p :label {rdf.literal(text)}", f"?p :label ?l FILTER(?l = {rdf.literal(text)})"]:
                assert members.run(f"SELECT ?p {{ {pattern} }}").rows() == [[product(n).value]], pattern


def echo(request: Request) -> Reply:
    """One row, which binds each variable that the request names."""
    names = sorted(set(re.findall(r"\?(\w+)", request.query)))
    row = {name: {"type": "literal", "value": "computed"} for name in names}
    return Reply(json.dumps({"head": {"vars": names}, "results": {"bindings": [row]}}).encode())


WIKIDATA = """PREFIX wikibase: <http://wikiba.se/ontology#> PREFIX bd: <http://www.bigdata.com/rdf#>
              PREFIX hint: <http://www.bigdata.com/queryHints#> """


@pytest.mark.parametrize("form", ["{}", "SERVICE <urn:wiki> {{ {} }}"], ids=["only member", "SERVICE"])
@pytest.mark.parametrize("pattern, kept", [
    ("?x :p ?y SERVICE wikibase:label { bd:serviceParam wikibase:language 'en' }",
     r"SERVICE\s*(wikibase:|<http://wikiba.se/ontology#)label.*serviceParam"),
    ("hint:Query hint:optimizer 'None' . ?x :p ?xLabel", r"Query.*optimizer.*None.*xLabel"),
    ("?x :p ?xLabel . ?xLabel bif:contains 'oslo'", r"bif:contains"),
    ("?x :p ?xLabel FILTER(<http://functions.example/near>(?xLabel, 3))", r"functions\.example/near"),
    ("?x :p ?y BIND(<http://functions.example/shout>(?y) AS ?xLabel)", r"functions\.example/shout"),
    ("?x wdt:P31 ?xLabel", r"wdt:P31|<http://www.wikidata.org/prop/direct/P31>"),
], ids=["label service", "hint", "bif", "function in FILTER", "function in BIND", "declared prefix"])
def test_extensions_reach_the_member(members: Members, form: str, pattern: str, kept: str) -> None:
    front = members.server("wiki", "sparql", echo, options="prefix.wdt=http://www.wikidata.org/prop/direct/")
    assert members.run(f"{WIKIDATA} SELECT ?x ?xLabel {{ {form.format(pattern)} }}").rows() == [["computed"] * 2]
    request, = front.requests
    assert re.search(kept, request.query, re.DOTALL)


def test_virtuoso_runs_its_own_function(members: Members, catalog: Front) -> None:
    query = "SELECT ?n { SERVICE <urn:catalog> { product:17 :label ?label BIND(bif:length(?label) AS ?n) } }"
    assert members.run(query).rows() == [["10"]]


def test_service_block_is_not_split(members: Members, catalog: Front) -> None:
    members.endpoint("vendor", VENDOR0)
    members.check("SELECT * { SERVICE <urn:catalog> { ?p :weight 3 . ?c :title ?title } "
                  "SERVICE <urn:vendor> { ?o :product ?p } }")
    assert fetches(catalog) and all("weight" in each.query and "title" in each.query for each in catalog.requests)


def only_with_bindings(service: Service, nothing: Service) -> Service:
    return lambda request: (service if "/product/" in request.query else nothing)(request)


@pytest.mark.parametrize("pattern", ["?p :wanted ?n SERVICE <urn:scales> { ?p :weight ?w }",
                                     "SERVICE <urn:scales> { ?p :weight ?w } ?p :wanted ?n",
                                     "?p :wanted ?n OPTIONAL { SERVICE <urn:scales> { ?p :weight ?w } }"])
def test_member_that_needs_bindings_gets_them(members: Members, pattern: str) -> None:
    service = only_with_bindings(members.virtuoso.endpoint(CATALOG), members.virtuoso.endpoint([]))
    front = members.server("scales", "sparql", service, CATALOG, "needs-bindings")
    members.file("wishes", [triple for n in range(PRODUCTS) for triple in described(product(n), wanted=n)])
    assert members.check(f"SELECT * {{ {pattern} }}") == PRODUCTS
    assert all("VALUES" in request.query for request in fetches(front) if "weight" in request.query)


def test_terms_come_back_as_they_are_stored(members: Members) -> None:
    triples = turtle(':a :p "chat"@fr, "chat", "x"^^:kind, :b, -7, "2024-02-29"^^xsd:date, "" .')
    front = members.unattached(members.virtuoso.endpoint(triples))
    found = answer("SELECT * { ?s ?p ?o }", *attach(terms=f"sparql+{front.url}"))
    assert not rdf.difference(found, rdf.as_table(triples))


def test_cache_keeps_only_whole_replies(members: Members, catalog: Front) -> None:
    query = f"SELECT count(*) FROM sparql($$ {PROLOGUE} {WEIGHTS.replace('SERVICE', 'SERVICE SILENT')} $$);"
    catalog.fault = lambda request: Reply(b'{"results": {"bindings": [') if len(fetches(catalog)) == 1 else None
    out = weft(query * 3, "--cache=1h", *attach(**members.addresses)).checked()
    assert out.split()[-1] == out.split()[-3] != "1" and len(fetches(catalog)) == 2


@pytest.mark.parametrize("reply", [
    refusal(503, "Query timed out"),
    Reply(b'{"results": {"bindings": [\n##  Query cancelled due to timeout during execution   ##\n'),
    Reply(b"<sparql xmlns='http://www.w3.org/2005/sparql-results#'><results><resuSPARQL-QUERY: queryStr=SELECT * {}\n"
          b"java.util.concurrent.TimeoutException", headers={"content-type": "application/sparql-results+xml"}),
], ids=["before the rows", "Fuseki", "Blazegraph"])
def test_query_that_ran_out_of_time_is_not_sent_again(members: Members, catalog: Front, reply: Reply) -> None:
    catalog.fault = lambda request: reply
    result = members.run(WEIGHTS)
    assert result.status == 1 and re.search("timed out|its time ran out", result.err) and len(catalog.requests) == 1
