"""Which members are asked, and how keys reach them: source selection, bind joins and fragment servers."""

from dataclasses import replace

import pytest

from harness.sparql import fragments, rdf
from harness.sparql.fragments import PAGE_TRIPLES, Fragments
from harness.sparql.members import Members, fetches, is_probe, moved, turtle
from harness.sparql.shop import (CATALOG, MAKER_LIST, MAKERS, NAMESPACE, OFFERS, PRODUCTS, REVIEW_SITE, VENDOR0,
                                 VENDOR1, described, product)
from harness.sparql.web import Front, Reply, Request, Service, refusal

OFFERS_OF_LIGHT = "SELECT * { ?p :weight 3 . ?o :product ?p ; :price ?price ; :shop ?s . ?s :city ?city }"


@pytest.fixture
def shop(members: Members) -> dict[str, Front]:
    parts = {"catalog": CATALOG, "vendor0": VENDOR0, "vendor1": VENDOR1, "reviews": REVIEW_SITE}
    return {name: members.endpoint(name, triples) for name, triples in parts.items()}


def test_each_member_is_probed_once_and_asked_only_for_what_it_has(members: Members, shop: dict[str, Front]) -> None:
    members.check("SELECT * { ?p :weight 4 ; :label ?label . ?r :about ?p ; :stars ?stars }")
    assert [sum(map(is_probe, front.requests)) for front in shop.values()] == [1, 1, 1, 1]
    assert [len(fetches(front)) for front in shop.values()] == [1, 0, 0, 1]


@pytest.mark.parametrize("condition, most", [("?weight > 0 && ?price < 5", 12), ("?weight < 1 && ?price > 5", 40)])
def test_join_starts_at_the_filter_that_leaves_fewer(members: Members, condition: str, most: int) -> None:
    heavy = [triple for n in range(PRODUCTS, 900) for triple in described(product(n), weight=n)]
    fronts = [members.endpoint("catalog", CATALOG + heavy), members.endpoint("vendor", VENDOR0)]
    members.check(f"SELECT * {{ ?p :weight ?weight . ?offer :product ?p ; :price ?price FILTER({condition}) }}")
    assert moved(*fronts) <= most and [sum(map(is_probe, front.requests)) for front in fronts] == [1, 1]


def test_members_are_probed_in_parallel(members: Members, shop: dict[str, Front]) -> None:
    def wait_for_the_others(request: Request) -> Reply | None:
        for _ in range(500):
            if all(front.requests for front in shop.values()) or shop["catalog"].stopped.wait(0.01):
                return None
        return refusal(400, "the others were not asked meanwhile")

    for front in shop.values():
        front.fault = wait_for_the_others
    members.check(OFFERS_OF_LIGHT)
    assert all(front.requests[0].succeeded for front in shop.values())


def test_join_that_cannot_cross_members_is_sent_whole(members: Members, shop: dict[str, Front]) -> None:
    rows = members.check(OFFERS_OF_LIGHT)
    assert len(fetches(shop["vendor0"])) == len(fetches(shop["vendor1"])) == 1
    assert moved(shop["vendor0"], shop["vendor1"]) == rows


def test_join_that_can_cross_members_does(members: Members) -> None:
    members.endpoint("left", turtle(":a :p :b . :b :q 1 . :c :q 2 ."))
    members.endpoint("right", turtle(":d :p :c . :e :p :f . :f :q 3 . :b :q 4 ."))
    assert members.check("SELECT * { ?x :p ?y . ?y :q ?n }") == 4


def test_path_crosses_members(members: Members) -> None:
    members.endpoint("left", turtle(":a :next :b . :c :next :d ."))
    members.endpoint("right", turtle(":b :next :c . :d :next :a ."))
    assert members.check("SELECT * { :a :next+ ?x }") == 4


def test_pattern_that_no_member_has_is_not_fetched(members: Members, shop: dict[str, Front]) -> None:
    assert members.run("SELECT * { ?p :weight ?w ; :absent ?x }").rows() == []
    assert not any(fetches(front) for front in shop.values())


@pytest.mark.parametrize("second", ["endpoint", "brtpf", "file"])
def test_triple_in_two_members_counts_once(members: Members, second: str) -> None:
    members.endpoint("first", turtle(":a :p 1 ; :q 5 . :b :p 1 ."))
    getattr(members, second)("second", turtle(":a :p 1 ; :q 5 . :c :p 1 ."))
    assert members.run("SELECT ?n { ?x :p ?n }").rows() == [["1"]] * 3
    assert members.run("SELECT (COUNT(*) AS ?count) (SUM(?n) AS ?sum) { ?x :p ?n }").rows() == [["3", "3"]]
    assert members.run("SELECT ?n ?m { ?x :p ?n ; :q ?m }").rows() == [["1", "5"]]


@pytest.mark.parametrize("kind", ["endpoint", "file"])
@pytest.mark.parametrize("query, expected", [
    ("SELECT ?n ?m { ?x :p ?n ; :q ?m }", [["1", "2"], ["3", "4"]]),
    ("SELECT ?n ?m { ?x :p ?n OPTIONAL { ?x :q ?m } }", [["1", "2"], ["3", "4"], ["5", ""]]),
    ("SELECT ?n { ?x :p ?n FILTER NOT EXISTS { ?x :q ?m } }", [["5"]]),
    ("SELECT (COUNT(DISTINCT ?x) AS ?count) { ?x :p ?n }", [["3"]]),
])
def test_blank_nodes_join_within_their_member(members: Members, kind: str, query: str,
                                              expected: list[list[str]]) -> None:
    getattr(members, kind)("first", turtle("_:x :p 1 ; :q 2 ."))
    getattr(members, kind)("second", turtle("_:x :p 3 ; :q 4 . _:y :p 5 ."))
    assert sorted(members.run(query).rows()) == expected


@pytest.mark.parametrize("fault", ["error", "nonsense", "silence"])
def test_failed_probe_means_unknown(members: Members, shop: dict[str, Front], fault: str) -> None:
    def fail(request: Request) -> Reply | None:
        if is_probe(request) and fault == "silence":
            shop["vendor1"].stopped.wait()
        return (refusal(500) if fault == "error" else Reply(b"<html>")) if is_probe(request) else None

    shop["vendor1"].fault = fail
    members.check(OFFERS_OF_LIGHT, *(["--source-timeout=2s"] if fault == "silence" else []))
    assert moved(shop["vendor1"]) > 0


def test_stored_summary_prunes_a_static_member(members: Members) -> None:
    fronts = [members.endpoint(name, triples, "static")
              for name, triples in [("catalog", CATALOG), ("vendor", VENDOR0), ("reviews", REVIEW_SITE)]]
    for _ in range(2):
        members.check(OFFERS_OF_LIGHT, f"--stats={members.folder}/stats.json")
    assert [len(front.requests) for front in fronts] == [1, 1, 0]


def test_stored_summary_does_not_prune_a_member_that_may_change(members: Members, shop: dict[str, Front]) -> None:
    stats = f"--stats={members.folder}/stats.json"
    before = members.check(OFFERS_OF_LIGHT, stats)
    grown = REVIEW_SITE + turtle(":offer :product product:3 ; :price 1 ; :shop <http://vendor0.example/shop/1> .")
    shop["reviews"].service = members.virtuoso.endpoint(grown)
    members.files["reviews"].write_text(rdf.ntriples(grown))
    assert members.check(OFFERS_OF_LIGHT, stats) == before + 1


@pytest.mark.parametrize("pattern", [
    "?p :weight 3 . ?o :product ?p",
    "?o :product ?p . ?p :weight 3",
    "?p :weight 39 OPTIONAL { ?o :product ?p }",
    "?p :weight 39 FILTER NOT EXISTS { ?o :product ?p }",
    "SERVICE <urn:catalog> { ?p :weight 3 } SERVICE <urn:vendor> { ?o :product ?p }",
    "VALUES ?p { product:3 product:4 product:3 } SERVICE <urn:vendor> { ?o :product ?p }",
])
def test_few_keys_are_sent(members: Members, pattern: str) -> None:
    members.endpoint("catalog", CATALOG)
    vendor = members.endpoint("vendor", VENDOR0)
    members.check(f"SELECT * {{ {pattern} }}")
    request, = fetches(vendor)
    assert "VALUES" in request.query and request.rows <= 30


def test_small_pattern_is_fetched_rather_than_given_many_keys(members: Members) -> None:
    members.file("vendor", VENDOR0)
    members.endpoint("catalog", CATALOG)
    notes = members.endpoint("notes", turtle("<http://vendor0.example/offer/1> :note 'last one' ."))
    members.check("SELECT * { ?o :price ?price OPTIONAL { ?o :note ?note } }")
    request, = fetches(notes)
    assert request.query.count("/offer/") <= 1


def test_row_without_a_key_matches_every_row(members: Members) -> None:
    members.endpoint("vendor", VENDOR0)
    query = "SELECT * { VALUES ?p { product:3 UNDEF } SERVICE <urn:vendor> { ?o :product ?p } }"
    assert members.check(query) > OFFERS


def test_blank_node_is_not_sent_as_a_key(members: Members) -> None:
    members.file("wishes", turtle(":ann :wants [], product:3 ."))
    vendor = members.endpoint("vendor", VENDOR0)
    members.check("SELECT * { :ann :wants ?p . ?o :product ?p }")
    assert fetches(vendor) and not any("_:" in request.query for request in vendor.requests)


def keyed_join(members: Members, keys: int) -> tuple[Front, str]:
    """A member that cannot be fetched whole, and a query that needs so many keys sent to it."""
    members.file("wishes", [triple for n in range(keys) for triple in described(product(n), wanted=n)])
    return (members.endpoint("vendor", VENDOR0, "needs-bindings"),
            "SELECT * { ?p :wanted ?n SERVICE <urn:vendor> { ?o :product ?p } }")


def test_more_keys_than_virtuoso_takes_at_once(members: Members) -> None:
    vendor, query = keyed_join(members, 5000)
    assert members.check(query) == OFFERS == moved(vendor)
    assert 2 <= len(vendor.requests) <= 60


@pytest.mark.parametrize("status", [400, 413, 414])
def test_batches_shrink_to_what_the_member_accepts(members: Members, status: int) -> None:
    vendor, query = keyed_join(members, PRODUCTS)
    vendor.fault = lambda request: refusal(status) if request.query.count("/product/") > 20 else None
    assert members.check(query) == OFFERS == moved(vendor)
    assert len(vendor.requests) <= 40


def test_refusal_of_the_smallest_batch_is_an_error(members: Members) -> None:
    vendor, query = keyed_join(members, PRODUCTS)
    vendor.fault = lambda request: refusal(400, "no such function")
    result = members.run(query)
    assert result.status == 1 and "vendor" in result.err and "no such function" in result.err
    assert len(vendor.requests) < PRODUCTS


@pytest.mark.parametrize("most", [1, 3])
def test_batches_run_in_parallel_up_to_the_cap(members: Members, most: int) -> None:
    vendor, query = keyed_join(members, PRODUCTS)
    vendor.fault = lambda request: refusal(413) if request.query.count("/product/") > 40 else None
    vendor.delay = 0.05
    members.check(query, f"--max-requests={most}")
    assert min(most, 2) <= vendor.peak <= most


def test_tpf_pages_are_followed(members: Members, makers_in_ldf: Service) -> None:
    front = members.server("makers", "tpf", makers_in_ldf, MAKER_LIST)
    assert members.check("SELECT * { ?m :name ?name }") == MAKERS
    assert 3 <= len(front.requests) <= 5


@pytest.mark.parametrize("pattern", [
    "?s ?p ?o",
    "?m :founded 1907",
    '?m :name "Maker 7" ; :country ?country',
    "<http://makers.example/7> ?p ?o",
    "?m :founded ?year FILTER(?year > 1947) OPTIONAL { ?m :country 'NO' ; :name ?name }",
    "{ ?m :founded 1907 } UNION { ?m :founded 1908 } MINUS { ?m :country 'NO' }",
])
@pytest.mark.parametrize("server", ["ldf", "trig", "turtle"])
def test_fragments_give_data_and_no_metadata(members: Members, makers_in_ldf: Service, server: str,
                                             pattern: str) -> None:
    service = makers_in_ldf if server == "ldf" else Fragments(MAKER_LIST, has_graphs=server == "trig")
    members.server("makers", "brtpf" if server == "trig" else "tpf", service, MAKER_LIST)
    assert members.check(f"SELECT * {{ {pattern} }}") <= len(MAKER_LIST)


def test_variable_twice_in_a_fragment_pattern(members: Members) -> None:
    members.brtpf("links", turtle(":a :p :a, :b . :b :p :a ."))
    assert members.check("SELECT * { ?x :p ?x }") == 1


def test_limit_stops_the_paging(members: Members) -> None:
    front = members.server("vendor", "tpf", Fragments(VENDOR0), VENDOR0)
    assert len(members.run("SELECT * { ?s ?p ?o } LIMIT 3").rows()) == 3
    assert len(front.requests) < len(VENDOR0) / PAGE_TRIPLES / 2


def test_tpf_is_asked_key_by_key_only_where_that_takes_fewer_requests(members: Members) -> None:
    members.endpoint("catalog", CATALOG)
    front = members.server("vendor", "tpf", Fragments(VENDOR0), VENDOR0)
    members.check("SELECT * { ?p :label 'Product 3' . ?o :product ?p }")
    assert len(front.requests) <= 4 and not any("values" in request.parameters for request in front.requests)
    members.check("SELECT * { ?p :label ?label . ?o :product ?p }")
    assert len(front.requests) <= OFFERS / PAGE_TRIPLES + 3


def test_brtpf_gets_bindings(members: Members) -> None:
    members.endpoint("catalog", CATALOG)
    front = members.brtpf("vendor", VENDOR0)
    members.check("SELECT * { ?p :weight 3 . ?o :product ?p }")
    request, = [request for request in front.requests if "values" in request.parameters]
    assert len(fragments.bindings(request)) == 5 and len(front.requests) <= 4


def test_server_that_ignores_the_bindings_still_gives_the_answer(members: Members, makers_in_ldf: Service) -> None:
    members.endpoint("catalog", CATALOG)
    members.server("makers", "brtpf", makers_in_ldf, MAKER_LIST)
    assert members.check("SELECT * { ?p :colour 'red' ; :maker ?m . ?m :name ?name }") == PRODUCTS / 4


@pytest.mark.parametrize("place", ["/sparql", "/.well-known/void"])
def test_published_count_stands_in_for_one_that_the_probe_cut_short(members: Members, place: str) -> None:
    def huge(request: Request) -> Reply | None:
        if request.query:
            reply = catalog.service(request)
            return replace(reply, body=reply.body.replace(f">{PRODUCTS}<".encode(), b">100000<"))
        if request.target != place:
            return refusal(404)
        void = "http://rdfs.org/ns/void#"
        text = f"[] <{void}propertyPartition> [ <{void}property> <{NAMESPACE}weight> ; <{void}triples> 7654321 ] ."
        return Reply(text.encode(), headers={"content-type": "text/turtle"})

    catalog = members.endpoint("catalog", CATALOG)
    catalog.fault = huge
    members.endpoint("vendor", VENDOR0)
    assert "~7654321 rows" in members.run("SELECT * { ?p :weight ?w }", "--explain").checked()
