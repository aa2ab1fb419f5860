"""JSON and NDJSON files."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from harness.process import Run, attach, weft

RECORDS = [{"id": 1, "tags": ["a"], "size": {"kg": 2}}, {"size": None, "id": 9007199254740993, "note": "é ] } \" 🍵\\"}]
ROWS = [{"id": 1, "tags": ["a"], "size": {"kg": 2}, "note": None}, {**RECORDS[1], "tags": None}]


def query(folder: Path, content: str, sql: str = "SELECT * FROM 'a.json'") -> Run:
    (folder / "a.json").write_bytes(content.encode())
    return weft(sql, "--format=json", "--threads=3", cwd=folder)


LAYOUTS = {
    "array": json.dumps,
    "indented": lambda records: "\ufeff" + json.dumps(records, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
    "lines": lambda records: "\n\n".join(map(json.dumps, records)),
    "lines from Windows": lambda records: "\ufeff" + "".join(json.dumps(record) + " \r\n" for record in records),
    "lines from an old Mac": lambda records: "\r".join(map(json.dumps, records)),
    "indented objects": lambda records: "".join(json.dumps(record, indent=1) for record in records),
}


@pytest.mark.parametrize("copies", [1, 10_000])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(tmp_path: Path, layout: str, copies: int) -> None:
    assert query(tmp_path, LAYOUTS[layout](RECORDS * copies)).json() == ROWS * copies


@pytest.mark.parametrize("content, values", [
    ('[{"v": 1}, {"v": 0.10000000000000000001}]', [1, Decimal("0.10000000000000000001")]),
    ('[{"v": 1}, {"v": "1"}, {"v": [true]}, {}]', [1, "1", [True], None]),
    ('[{"v": [[1], [], null]}, {"v": []}]', [[[1], [], None], []]),
    ('[{"v": {}}]', [{}]),
    ('{"v": 1, "v": 2}', [2]),
    ('[1, null, 3]', [1, None, 3]),
    ('[1]\n[2, 3]', [[1], [2, 3]]),
    ('[]', []),
])
def test_values(tmp_path: Path, content: str, values: list[object]) -> None:
    assert [value for row in query(tmp_path, content).json() for value in row.values()] == values


def test_empty_file_is_not_an_empty_table(tmp_path: Path) -> None:
    assert "a.json is empty" in query(tmp_path, "\n").err


def test_key_in_the_last_record_is_a_column(tmp_path: Path) -> None:
    content = '{"a": 1}\n' * 100_000 + '{"b": 2}'
    assert query(tmp_path, content, "SELECT sum(a) AS a, sum(b) AS b FROM 'a.json'").json() == [{"a": 100_000, "b": 2}]


def long_file(early: str, late: str) -> str:
    """Its last record lies past the sample."""
    return f'{{"v": {early}, "padding": "{"x" * 2000}"}}\n' * 1100 + late


@pytest.mark.parametrize("early, late, selected", [
    ("1", '{"v": 2.5}', "v / 2"),
    ("1", '{"v": 2.5}', "1 / (v / 2)"),
    ("1", '{"v": 1e2}', "v"),
    ("1", '{"v": 123456789012345678901}', "v"),
    ("1", '{"v": "1"}', "v"),
    ("1.5", '{"v": 1.25}', "v"),
    ("1.50", '{"v": 2}', "v"),
    ("1e2", '{"v": 0.12345678901234567890123}', "v"),
    ("null", '{"v": 1}', "v + 1"),
    ("null", '{"v": true}', "v"),
    ("null", '{"v": "x"}', "v"),
    ("[]", '{"v": [1.5]}', "v"),
    ("{}", '{"v": {"b": 1}}', "v"),
    ('{"a": 1}', '{"v": {"b": 1}}', "v"),
    ('{"a": 1}', '{"v": {"b": 1}}', "t.v.b"),
    ('{"a": "x"}', '{"v": 7}', "t.v.a"),
    ('{"A": 1}', '{"v": {"a": 2}}', "t.v.a"),
    ('[{"a": 1}]', '{"v": [{"a": 0.5}]}', "(v[1]).a"),
    ("1", '{"w": 2}', "w"),
    ("1", '{"V": 2}', '"V"'),
])
def test_sample_does_not_change_the_answer(tmp_path: Path, early: str, late: str, selected: str) -> None:
    """`*` makes Weft look at every record first."""
    sql = f"SELECT DISTINCT ({selected})::text AS x FROM {{}} t ORDER BY 1"
    sampled = query(tmp_path, long_file(early, late), sql.format("'a.json'"))
    assert sampled.json() == weft(sql.format("(SELECT * FROM 'a.json')"), "--format=json", cwd=tmp_path).json()


def test_late_values_are_printed_as_written(tmp_path: Path) -> None:
    rows = query(tmp_path, long_file("1.5", '{"v": 1.25} {"v": 2}'), "SELECT v::text FROM 'a.json'").json()
    assert [row["v"] for row in rows[-3:]] == ["1.5", "1.25", "2"]


def test_type_is_that_of_the_whole_file(tmp_path: Path) -> None:
    sql = "SELECT DISTINCT pg_typeof(v) AS type FROM 'a.json'"
    assert query(tmp_path, long_file("1", '{"v": "x"}'), sql).json() == [{"type": "jsonb"}]


def test_catalog_lists_late_columns(tmp_path: Path) -> None:
    (tmp_path / "a.json").write_text(long_file("1", '{"v": 0.5, "w": true}'))
    listed = weft("SELECT column_name, data_type FROM information_schema.columns", *attach(files=tmp_path))
    assert listed.rows() == [["v", "numeric"], ["padding", "text"], ["w", "boolean"]]


def test_name_that_no_record_has(tmp_path: Path) -> None:
    result = query(tmp_path, '{"city": "Oslo"}', "SELECT cty FROM 'a.json'")
    assert result.json() == [{"cty": None}] and "cty" in result.err


def test_long_record(tmp_path: Path) -> None:
    content = json.dumps({"rows": ["x" * 100] * 30_000})
    assert query(tmp_path, content, "SELECT cardinality(rows) AS n FROM 'a.json'").json() == [{"n": 30_000}]


@pytest.mark.parametrize("content, selected, values", [
    ('{"a": {"b": 1}} {"a": {"b": "x"}} {"a": 3} {"a": {"b": null}} {}', "d.a.b", [1, "x", None, None, None]),
    ('{"A": 1, "a": {"b": 2, "B": 3}} {"\\u0061": {"b": 4}}', "d.a.b", [2, 4]),
    ('{"a": 1, "a": {"b": [2, {"c": 0.5}]}}', "d.a", [{"b": [2, {"c": Decimal("0.5")}]}]),
    ('[1, [2], null, {"value": 3}, {"x": 4}]', "d.value", [1, [2], None, 3, None]),
    ("[]", "d.a", []),
])
def test_documents(tmp_path: Path, content: str, selected: str, values: list[object]) -> None:
    sql = f"SELECT {selected} AS v FROM read_json('a.json', documents => true) d"
    assert query(tmp_path, content, sql).json() == [{"v": value} for value in values]
    assert weft(sql, "--format=json", "--disable-rule=PROJ-005", cwd=tmp_path).json() == [{"v": v} for v in values]


@pytest.mark.parametrize("content, values", [
    ('{"A": {"Ø": 1}} {"a": {"ø": "x"}} {"b": 1}', [1, "x", None]),
    ('{"A": {"ø": 1}, "a": {"Ø": 2, "ø": 3}} {"a": null, "A": {"ø": 4}}', [3, None]),
])
@pytest.mark.parametrize("options", [[], ["--disable-rule=PROJ-005"]])
def test_algebra_prefers_a_key_as_it_is_spelled(tmp_path: Path, content: str, values: list[object],
                                                options: list[str]) -> None:
    (tmp_path / "a.json").write_bytes(content.encode())
    script = 'source D from json("a.json"); query { π a.ø → v (D) };'
    assert weft(script, "--lang=algebra", "--format=json", *options, cwd=tmp_path).json() == [{"v": v} for v in values]


def pages(rows: int) -> str:
    first = {"rows": [{"n": -1, "s": "}" * 100}] * rows}
    second = {"rows": [{"n": n, "s": '"' * 50} for n in range(rows)], "last": {"n": 7}}
    return json.dumps({"rows": "]", "pages": [first, second, None]}, indent=1)


@pytest.mark.parametrize("documents", ["false", "true"])
@pytest.mark.parametrize("rows", [0, 3, 12_000])
def test_records_within_a_document(tmp_path: Path, rows: int, documents: str) -> None:
    def read(path: str) -> str:
        return f"SELECT n FROM read_json('a.json', records => '{path}', documents => {documents})"

    assert query(tmp_path, pages(rows), read("pages[1].rows")).json() == [{"n": n} for n in range(rows)]
    assert query(tmp_path, pages(rows), read("$.pages[1].last")).json() == [{"n": 7}]


@pytest.mark.parametrize("content, path, words", [
    (pages(1), "pages[3].rows", "nothing at $.pages[3].rows"),
    (pages(1), "pages.rows", "nothing at $.pages.rows"),
    (pages(1), "rows", "line 2: the records at $.rows must be an array or an object"),
    (pages(1), "pages[*].rows", "takes a path"),
    ('{"a": [],\n"b": [tru]}', "a", "line 2: invalid JSON"),
    ('{"a": [{},\n{} {}]}', "a", "line 2: invalid JSON"),
    ('{"a": []\n"b": 1}', "a", "line 2: invalid JSON"),
    ('{"a": []}\n{"a": []}', "a", "line 2: invalid JSON"),
    ('{"a": [],\n"b": [1', "a", "cut off"),
    ('{"b": ' + "[" * 1000, "a", "deep"),
], ids=lambda value: value[:20])
def test_records_that_cannot_be_found(tmp_path: Path, content: str, path: str, words: str) -> None:
    result = query(tmp_path, content, f"SELECT count(*) FROM read_json('a.json', records => '{path}')")
    assert result.status != 0 and result.out == "" and words in result.err


def test_reaching_into_values(tmp_path: Path) -> None:
    content = '{"orders": [{"to": {"City": "Oslo"}, "x": 1}, {"to": {"City": "Lund"}, "x": {"y": 2}}]}'
    sql = "SELECT o.to.city, (o).to ->> 'City' AS same, o.x.y, orders[1].x FROM 'a.json', unnest(orders) o"
    assert query(tmp_path, content, sql).json() == [{"city": "Oslo", "same": "Oslo", "y": None, "x": 1},
                                                    {"city": "Lund", "same": "Lund", "y": 2, "x": 1}]


@pytest.mark.parametrize("content, words", [
    ('[{"a": 1},\n{"a": 2', "cut off"),
    ('[{"a": 1},\n{"a": 2}', "cut off"),
    ('[{"a": 1},\n{"a": 2},', "cut off"),
    ('{"a": 1}\n{"a": "x', "cut off"),
    ('[{"a": 1}\n{"a": 2}]', "comma is missing"),
    ('[{"a": 1},\n]', "invalid JSON"),
    ('[{"a": 1}]\nx', "follows the end"),
    ('{"a": 1}\n{"a": tru}', "invalid JSON"),
    ('{"a": 1}\n{"a": 1, "b": 01}', "invalid JSON"),
    pytest.param('{"a": 1}\n' + '{"a":' * 100_000 + "1" + "}" * 100_000, "deep", id="deep"),
])
def test_damage_names_its_line(tmp_path: Path, content: str, words: str) -> None:
    result = query(tmp_path, content)
    assert (result.status, result.out) == (1, "")
    assert words in result.err and "a.json:2:" in result.err


@pytest.mark.parametrize("table", ["'a.json'", "read_json('a.json', documents => true)"])
@pytest.mark.parametrize("damage", ["[1 2]", '{"a" 1}', '{"a": 1,}', "[1}", "nul", "1.", '"\\x"', '"a": 1', "[[1]"])
def test_damage_that_the_query_does_not_use_is_found(tmp_path: Path, table: str, damage: str) -> None:
    content = long_file("1", f'{{"other": {damage}, "v": 1}}\n{{"v": 1}}')
    result = query(tmp_path, content, f"SELECT count(v) FROM {table}")
    assert (result.status, result.out) == (1, "")
    assert "line 1101: invalid JSON" in result.err


def test_functions_on_json_take_objects_and_arrays(tmp_path: Path) -> None:
    (tmp_path / "a.json").write_text('{"rates": {"USD": 1.08, "NOK": 11}, "days": [3, 4]}')
    query = """SELECT e.key, e.value, rates['USD'], json_array_length(days), jsonb_typeof(rates)
               FROM 'a.json', json_each_text(rates) e"""
    assert weft(query, cwd=tmp_path).rows() == [["USD", "1.08", "1.08", "2", "object"],
                                                ["NOK", "11", "1.08", "2", "object"]]
