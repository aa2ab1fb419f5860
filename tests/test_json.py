"""JSON and NDJSON files."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from harness.process import Run, weft

RECORDS = [{"id": 1, "tags": ["a"], "size": {"kg": 2}}, {"size": None, "id": 9007199254740993, "note": "é ] } \" 🍵\\"}]
ROWS = [{"id": 1, "tags": ["a"], "size": {"kg": 2}, "note": None}, {**RECORDS[1], "tags": None}]


def query(folder: Path, content: str, sql: str = "SELECT * FROM 'a.json'") -> Run:
    (folder / "a.json").write_bytes(content.encode())
    return weft(sql, "--format=json", "--threads=3", cwd=folder)


LAYOUTS = {
    "array": json.dumps,
    "indented": lambda records: "\ufeff" + json.dumps(records, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
    "lines": lambda records: "\n\n".join(map(json.dumps, records)),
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
