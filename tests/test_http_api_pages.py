"""Pages of web APIs, and of files on the web."""

import json

import pytest

from harness.api import ITEMS, MODES, Apis, as_json, constant, linked, paged
from harness.sparql.web import Reply, Request, Service, refusal

ALL = [str(item["id"]) for item in ITEMS]
IDS = "SELECT id FROM api"
SIZE = 'paginate.limit = { query = "size", default = 10 }\n'
BY_OFFSET = SIZE + 'paginate.offset = "offset"'
BY_PAGE = SIZE + 'paginate.page = "page"'
BY_CURSOR = 'extract = "$.rows"\npaginate = { cursor = "after", next = "$.next" }'
BY_ADDRESS = 'extract = "$.rows"\npaginate.next = "$.url"'


def with_cursor(request: Request) -> Reply:
    end = int(request.parameters.get("after", "0").split("&")[0]) + 10
    signs = {"next": f"{end}&= +", "url": f"items?after={end}"} if end < len(ITEMS) else {"next": None}
    return as_json({"rows": ITEMS[end - 10:end], **signs})


WAYS = [pytest.param(paged(ITEMS), BY_OFFSET, id="offset"), pytest.param(paged(ITEMS), BY_PAGE, id="page"),
        pytest.param(with_cursor, BY_CURSOR, id="cursor"), pytest.param(with_cursor, BY_ADDRESS, id="address"),
        pytest.param(linked, "", id="link")]


@pytest.mark.parametrize("service, fields", WAYS)
@pytest.mark.parametrize("columns", ["id", "*"])
def test_pages_to_the_end(apis: Apis, service: Service, fields: str, columns: str) -> None:
    front = apis.add(service, fields)
    assert [row.split(",")[0] for row in apis.rows(f"SELECT {columns} FROM api")] == ALL and len(front.requests) == 3


@pytest.mark.parametrize("service, fields", WAYS)
@pytest.mark.parametrize("query, expected, most", [
    (IDS + " LIMIT 4", ALL[:4], 1), ("SELECT * FROM api LIMIT 10", ALL[:10], 1),
    (IDS + " LIMIT 3 OFFSET 9", ALL[9:12], 2)])
def test_stops_at_a_limit(apis: Apis, service: Service, fields: str, query: str, expected: list[str],
                          most: int) -> None:
    front = apis.add(service, fields)
    assert [row.split(",")[0] for row in apis.rows(query)] == expected and len(front.requests) == most


def test_a_limit_above_a_filter_stops_an_endless_api(apis: Apis) -> None:
    front = apis.add(lambda request: as_json([{"id": int(request.parameters["page"])}]), 'paginate.page = "page"')
    front.delay = 0.02
    assert apis.rows(IDS + " WHERE id > 2 LIMIT 2") == ["3", "4"] and len(front.requests) < 25


@pytest.mark.parametrize("fields", [BY_OFFSET, BY_PAGE])
@pytest.mark.parametrize("most", [1, 5, 7])
def test_a_server_that_clamps_the_size(apis: Apis, fields: str, most: int) -> None:
    apis.add(paged(ITEMS, most), fields)
    assert apis.rows(IDS) == ALL and apis.rows(IDS + " LIMIT 12") == ALL[:12]


def test_a_first_page_of_zero(apis: Apis) -> None:
    front = apis.add(lambda request: as_json(ITEMS[int(request.parameters["p"]) * 20:][:20]),
                     'paginate = { page = { query = "p", default = 0 }, per = { query = "per", default = 20 } }')
    assert apis.rows(IDS) == ALL and front.requests[0].parameters == {"p": "0", "per": "20"}


def test_a_server_that_ignores_paging(apis: Apis) -> None:
    front = apis.add(constant(ITEMS), BY_OFFSET)
    result = apis.run(IDS)
    assert [row[0] for row in result.rows()] == ALL and 'ignore "offset"' in result.err
    front.service = constant(ITEMS[:10])
    assert "page 2" in apis.failure("SELECT count(*) FROM api")


@pytest.mark.parametrize("items, ends", [(7, True), (10, False)])
def test_404_ends_the_pages_only_after_a_short_one(apis: Apis, items: int, ends: bool) -> None:
    apis.add(lambda request: as_json(ITEMS[:items]) if request.parameters["page"] == "1" else refusal(404), BY_PAGE)
    assert (apis.run(IDS).status == 0) == ends


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("tail, size, rows", [(" LIMIT 12", "12", 12), (" LIMIT 99", "20", 20),
                                              (" WHERE id > 8 LIMIT 5", "10", 2)])
def test_a_size_alone_is_one_request(apis: Apis, mode: list[str], tail: str, size: str, rows: int) -> None:
    front = apis.add(paged(ITEMS), SIZE.replace("10", "10, max = 20"))
    result = apis.run(IDS + tail, *mode)
    assert len(result.rows()) == rows and [request.parameters for request in front.requests] == [{"size": size}]
    assert ("there may be more rows" in result.err) == (tail != " LIMIT 12")


def test_graphql_cursors_go_into_the_body(apis: Apis) -> None:
    def serve(request: Request) -> Reply:
        variables = json.loads(request.body)["variables"]
        end = int(variables.get("after", 0)) + variables["first"]
        assert variables["shop"] == 'a"b'
        return as_json({"data": {"pets": {"nodes": ITEMS[end - 10:end], "end": str(end), "more": end < len(ITEMS)}}})
    front = apis.add(serve, """method = "POST"
        body = '{"query": "query Pets { ... }", "variables": {"first": 1}}'
        extract = "$.data.pets.nodes"
        schema = { id = "integer", shop = { type = "text", body = "$.variables.shop" } }
        [sources.api.paginate]
        limit = { body = "$.variables.first", default = 10 }
        cursor = { body = "$.variables.after" }
        next = "$.data.pets.end"
        more = "$.data.pets.more" """)
    assert apis.rows(IDS + """ WHERE shop = 'a"b'""") == ALL and len(front.requests) == 3


@pytest.mark.parametrize("fields", [BY_CURSOR, BY_ADDRESS, 'extract = "$.rows"'])
def test_loops(apis: Apis, fields: str) -> None:
    def serve(request: Request) -> Reply:
        after = (int(request.parameters.get("after", 0)) + 1) % 3
        return as_json({"rows": ITEMS, "next": after, "url": f"?after={after}"}, link=f"<?after={after}>; rel=next")
    apis.add(serve, fields)
    message = apis.failure("SELECT count(*) FROM api")
    assert 'source "api", page 4' in message and "in a loop" in message


def test_a_key_that_only_a_later_page_has(apis: Apis) -> None:
    apis.add(paged([*ITEMS, {"late": True}]), BY_OFFSET)
    rows = apis.rows("SELECT * FROM api")
    assert (rows[0], rows[-1], len(rows)) == ("1,item 1,", ",,true", 26)


@pytest.mark.parametrize("table", ["read_json('{}/items')", "'{}/items.json?x=1'"])
def test_json_by_address(apis: Apis, table: str) -> None:
    front = apis.serve(linked)
    assert apis.rows(f"SELECT * FROM {table.format(front.url)}") == [f"{n},item {n}" for n in ALL]
    assert len(front.requests) == 3


@pytest.mark.parametrize("body, options, rows", [
    (b'{"rows": [{"id": 1}, {"id": 2}]}', ", records => 'rows'", 2), (b'{"id": 1}\r\n\r\n{"id": 2}', "", 2),
    (b'\xef\xbb\xbf{"id":\n1}', "", 1), (b"[]", "", 0), (b"[[1, 2]]", "", 1)])
def test_shapes_of_json_by_address(apis: Apis, body: bytes, options: str, rows: int) -> None:
    front = apis.serve(lambda request: Reply(body))
    assert apis.rows(f"SELECT count(*) FROM read_json('{front.url}'{options})") == [str(rows)]


def test_csv_by_address(apis: Apis) -> None:
    front = apis.serve(lambda request: Reply(b"id,n\r\n2,b") if request.parameters
                       else Reply(b"id,n\r\n1,a", 200, {"link": "<?p=2>; rel=next"}))
    assert apis.rows(f"SELECT id + 1, n FROM '{front.url}/x.csv'") == ["2,a", "3,b"]


@pytest.mark.parametrize("reply, complaint", [
    (refusal(400, "key=seahorse-key"), "status 400"), (Reply(b"{oops"), "not JSON"), (Reply(b"{}\n{oops"), "not JSON"),
    (Reply(b"<p>", 200, {"content-type": "text/html"}), "not with JSON"), (as_json(ITEMS * 9), "longer than"),
    (as_json([], link="<?from=10>; rel=next"), "in a loop")])
def test_faults_by_address(apis: Apis, reply: Reply, complaint: str) -> None:
    front = apis.serve(linked)
    front.fault = lambda request: reply if "from" in request.parameters else None
    message = apis.failure(f"SELECT * FROM read_json('{front.url}/items?key=seahorse-key')", "--max-reply=2kB")
    assert f'source "{front.url}/items", page 2' in message and complaint in message and "seahorse" not in message


def test_next_page_as_an_object(apis: Apis) -> None:
    def serve(request: Request) -> Reply:
        page = json.loads(with_cursor(request).body)
        return as_json({**page, "url": {"href": page.get("url")}})

    front = apis.add(serve, BY_ADDRESS)
    assert apis.rows(IDS) == ALL
    front.service = constant({"rows": ITEMS, "url": {"page": 2}})
    assert "is no address" in apis.failure(IDS)


@pytest.mark.parametrize("by_url", [False, True])
def test_link_that_every_page_has(apis: Apis, by_url: bool) -> None:
    def serve(request: Request, says_so: bool = True) -> Reply:
        start = int(request.parameters.get("from", 0))
        sign = f'; results="{json.dumps(start + 10 < len(ITEMS))}"' * says_so
        return as_json(ITEMS[start:start + 10], link=f'<?from={start + 10}>; rel="next"{sign}')

    front = apis.add(serve)
    query = f"SELECT id FROM read_json('{front.url}')" if by_url else IDS
    assert apis.rows(query) == ALL
    front.service = lambda request: serve(request, False)
    assert "1000 empty pages" in apis.failure(query.replace("id", "count(id)", 1))


def test_rate_limit_with_status_403(apis: Apis) -> None:
    front = apis.add(linked)
    front.fault = lambda request: refusal(403, retry_after="0") if len(front.requests) == 2 else None
    assert apis.rows(IDS) == ALL
    front.fault = lambda request: refusal(403, "name your program")
    assert "status 403: name your program" in apis.failure(IDS)


def test_last_letter_of_a_charset_with_accents(apis: Apis) -> None:
    front = apis.serve(lambda request: Reply(b"name\nHoa", headers={"content-type": "text/csv; charset=windows-1258"}))
    assert apis.rows(f"SELECT name FROM read_csv('{front.url}')") == ["Hoa"]
