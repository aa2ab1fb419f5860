"""Reading Parquet, as several programs write it."""

import csv
import json
import platform
import random
import struct
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from harness.parquet import duckdb, with_pyarrow
from harness.paths import ROOT, SHARED, WEFT
from harness.process import run, weft

SUITE = SHARED / "suites/parquet"
LAYOUTS = ["usual", "plain", "indexed", "second_version", "outgrown_dictionary", "deltas", "streams",
           "integer_decimals"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("arrow")
    with_pyarrow(ROOT / "tests/harness/arrow_generator.py", folder)
    return folder


@pytest.fixture(scope="module")
def expected(folder: Path) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads((folder / "expected.json").read_text(), parse_float=Decimal)
    return [{**row, **{name: row[name] and Decimal(row[name]) for name in ["price", "wide"]}} for row in rows]


@pytest.mark.parametrize("options", [[], ["--batch-rows=7"]])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_type_in_every_layout(folder: Path, expected: list[Any], layout: str, options: list[str]) -> None:
    assert weft(f"SELECT * FROM '{layout}.parquet'", "--format=json", *options, cwd=folder).json() == expected


def test_timestamps_of_96_bits(folder: Path, expected: list[Any]) -> None:
    rows = weft("SELECT nanos FROM read_parquet('julian.int96')", "--format=json", cwd=folder).json()
    assert rows == [{"nanos": row["nanos"]} for row in expected]


CONDITIONS = [
    "id = 5003", "id BETWEEN 4990 AND 7100", "id IN (0, 11999, 6500)", "id % 1000 = 1", "few = 3 AND flag",
    "few IS NULL AND id > 5900", "day IS NOT NULL AND id BETWEEN 5990 AND 7010", "day = '1970-01-15'",
    "millis < '1969-12-02'", "zoned >= '1970-03-01 12:00+02'", "sorted = 'key 0071 with a long ending'",
    "sorted > 'key 011'", "word LIKE '%😀é%' AND tiny < 0", "real > 2999", "real = 'NaN'", "real <> 1",
    "u32 > 4290000000", "u64 > 18400000000000000000", "price < -9990000", "wide > 99900000000000000000000",
    "few = 11 OR id = 3", "(maker).name = ''", "few = tiny", "raw < '\\x01'", "id < 0",
    "id IN (SELECT 97 * n FROM generate_series(1, 9) n)",
    "sorted IN (SELECT 'key 000' || n || ' with a long ending' FROM generate_series(2, 3) n)",
]


@pytest.fixture(scope="module")
def answers(folder: Path) -> str:
    """From a copy in memory, which knows nothing of pages and their statistics."""
    queries = "".join(f"SELECT * FROM t WHERE {condition} ORDER BY id;\n" for condition in CONDITIONS)
    return weft("CREATE TABLE t AS SELECT * FROM 'plain.parquet';\n" + queries, "--no-optimize", cwd=folder).checked()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_skipping_keeps_the_answer(folder: Path, answers: str, layout: str) -> None:
    queries = "".join(f"SELECT * FROM '{layout}.parquet' WHERE {condition} ORDER BY id;\n" for condition in CONDITIONS)
    assert weft(queries, cwd=folder).checked().splitlines() == answers.splitlines()


@pytest.mark.unsanitized
@pytest.mark.skipif(platform.machine() != "x86_64", reason="QEMU cannot run this build")
def test_processor_without_extensions(folder: Path, tmp_path: Path) -> None:
    script = f"""COPY (SELECT id, word, few FROM 'deltas.parquet') TO '{tmp_path}/a.csv';
                 SELECT a.few, count(*), max(b.word), sum(price) FROM 'usual.parquet' a
                 JOIN '{tmp_path}/a.csv' b USING (id) WHERE day > '1970-01-01' AND b.few < 7 GROUP BY 1 ORDER BY 1"""
    oldest = run("qemu-x86_64", "-cpu", "qemu64,-sse3", WEFT, stdin=script, cwd=folder)
    assert len(oldest.rows()) == 7 and oldest.out == weft(script, cwd=folder).out


def test_fields_are_read_apart(folder: Path, expected: list[Any]) -> None:
    rows = weft("SELECT t.maker.name, t.maker.codes FROM 'indexed.parquet' t", "--format=json", cwd=folder).json()
    assert rows == [row["maker"] or {"name": None, "codes": None} for row in expected]


def test_skipped_row_groups_are_not_read(tmp_path: Path) -> None:
    duckdb("COPY (SELECT range AS id FROM range(30000)) TO 'a.parquet' (ROW_GROUP_SIZE 10240)", tmp_path)
    start = duckdb("SELECT max(data_page_offset) AS at FROM parquet_metadata('a.parquet')", tmp_path)[0]["at"]
    content = bytearray((tmp_path / "a.parquet").read_bytes())
    content[start:start + 40] = b"\xff" * 40
    (tmp_path / "a.parquet").write_bytes(content)
    assert weft("SELECT sum(id) FROM 'a.parquet' WHERE id < 4", cwd=tmp_path).rows() == [["6"]]
    join = "SELECT count(*) FROM 'a.parquet' JOIN generate_series(1, 5) n ON n = id"
    assert weft(join, cwd=tmp_path).rows() == [["5"]]
    assert 'a.parquet, row group 3, column "id"' in weft("SELECT sum(id) FROM 'a.parquet'", cwd=tmp_path).err


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_types_that_duckdb_writes(tmp_path: Path, version: str) -> None:
    duckdb(f"""COPY (SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid AS u, INTERVAL '14 months 3 days 1.5 s' AS i,
                     '{{"a": [1]}}'::json AS j, 'b'::enum('a', 'b') AS e, 'infinity'::date AS d, 255::utinyint AS t,
                     MAP {{1: 'x'}} AS m, [1, 2]::int[2] AS a, NULL AS n, '23:59:59.000001'::time AS c)
               TO 'a.parquet' (PARQUET_VERSION {version})""", tmp_path)
    assert weft("SELECT * FROM 'a.parquet'", "--format=json", cwd=tmp_path).json() == [{
        "u": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "i": "1 year 2 mons 3 days 00:00:01.5", "j": {"a": [1]}, "e": "b",
        "d": "infinity", "t": 255, "m": [{"key": 1, "value": "x"}], "a": [1, 2], "n": None, "c": "23:59:59.000001"}]


@pytest.mark.outside_data
@pytest.mark.parametrize("name", sorted(path.stem for path in SUITE.glob("*.parquet")) or ["none"])
def test_files_of_other_writers(tmp_path: Path, name: str) -> None:
    if not SUITE.is_dir():
        pytest.skip("../shared/suites/parquet is absent")
    path = SUITE / f"{name}.parquet"
    if (listed := SUITE / f"{name}_expect.csv").exists():
        assert weft(f"SELECT * FROM '{path}'").rows() == list(csv.reader(listed.read_text().splitlines()))[1:]
        return
    weft(f"COPY (SELECT * FROM '{path}') TO 'copy.parquet'", cwd=tmp_path).checked()

    def entries(value: Any) -> Any:
        """DuckDB has maps, for which Weft has lists of their entries."""
        if isinstance(value, list) and all(isinstance(item, dict) and [*item] == ["key", "value"] for item in value):
            return {str(item["key"]).lower(): entries(item["value"]) for item in value} or []
        if isinstance(value, dict):
            return {key.lower(): entries(item) for key, item in value.items()} or []
        return [*map(entries, value)] if isinstance(value, list) else value

    def rows(file: str | Path) -> list[Any]:
        found = duckdb(f"SELECT to_json(t)::text AS row FROM '{file}' t", tmp_path)
        return [entries(json.loads(row["row"], parse_constant=str)) for row in found]

    assert rows("copy.parquet") == rows(path)


def small_file(folder: Path) -> bytes:
    duckdb("""COPY (SELECT range AS id, 'word ' || range % 7 AS word, [range, NULL] AS list FROM range(300))
              TO 'a.parquet' (COMPRESSION uncompressed)""", folder)
    return (folder / "a.parquet").read_bytes()


@pytest.mark.parametrize("damage, words", [
    (lambda content: b"", "it is empty"),
    (lambda content: b"id,word\n1,and some more\n", "not a Parquet file"),
    (lambda content: content[:-20], "cut off"),
    (lambda content: content[:900] + content[1000:], "damaged"),
    (lambda content: content[:-8] + struct.pack("<I", 2**31) + b"PAR1", "outside the file"),
    (lambda content: content[:-4] + b"PARE", "encrypted"),
    (lambda content: content[:4] + bytes.fromhex("1500 15feffffff0f 1510 2c 1502 1500 1506 1506 0000") + content[25:],
     "claims to hold 2147483647"),
])
def test_damage_names_the_file(tmp_path: Path, damage: Any, words: str) -> None:
    (tmp_path / "a.parquet").write_bytes(damage(small_file(tmp_path)))
    result = weft("SELECT * FROM 'a.parquet'", "--memory-limit=50MB", cwd=tmp_path)
    assert (result.status, result.out) == (1, "") and "a.parquet" in result.err and words in result.err


def test_changed_bytes_give_rows_or_an_error(tmp_path: Path) -> None:
    content, chance = small_file(tmp_path), random.Random(1)
    for _ in range(150):
        changed = bytearray(content)
        changed[chance.choice([chance.randrange(len(content)), -chance.randrange(1, 400)])] = chance.randrange(256)
        (tmp_path / "a.parquet").write_bytes(changed)
        result = weft("SELECT * FROM 'a.parquet'", cwd=tmp_path)
        assert result.status == 0 or (result.status == 1 and "a.parquet" in result.err), result.err


def test_checksums_are_checked(folder: Path, tmp_path: Path) -> None:
    content = bytearray((folder / "indexed.parquet").read_bytes())
    content[200] ^= 1
    (tmp_path / "a.parquet").write_bytes(content)
    assert "checksum" in weft("SELECT sum(id) FROM 'a.parquet'", cwd=tmp_path).err
