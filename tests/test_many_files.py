"""Patterns, folders and partitions as one table; compressed files; standard input."""

import gzip
import subprocess
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from harness.parquet import duckdb
from harness.paths import WEFT
from harness.process import Run, attach, run, weft


def lay_out(folder: Path, files: dict[str, Any]) -> None:
    """The content of a Parquet file may be given as a query."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".parquet") and isinstance(content, str):
            weft(content, "--output", path).checked()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def query(folder: Path, sql: str, *options: str) -> Run:
    return weft(sql, "--format=json", *options, cwd=folder)


def zstd(content: bytes) -> bytes:
    return subprocess.check_output(["zstd", "--stdout"], input=content)


TREE = {"d/a1.csv": "n\n1\n", "d/a2.CSV.gz": gzip.compress(b"n\n2\n"), "d/b[1].csv": "n\n3\n", "d/e/a3.csv": "n\n4\n",
        "d/.hidden.csv": "n\n8\n", "d/_temporary/x.csv": "n\n9\n", "d/_SUCCESS": "", "d/empty.csv": ""}


@pytest.mark.parametrize("table, numbers", [
    ("'d'", [1, 2, 3, 4]), ("'d/'", [1, 2, 3, 4]), ("'d/*.csv'", [1, 3]), ("'d/a?.*'", [1, 2]),
    ("'d/**/a*.csv'", [1, 4]), ("'d/a[13].csv'", [1]), ("'d/b[1].csv'", [3]), ("'*/e/*'", [4]),
    ("read_csv(ARRAY['d/e', 'd/a1.csv'])", [4, 1]),
])
def test_what_a_path_names(tmp_path: Path, table: str, numbers: list[int]) -> None:
    lay_out(tmp_path, TREE)
    assert [row["n"] for row in query(tmp_path, f"SELECT * FROM {table}").json()] == numbers


@pytest.mark.parametrize("files, table, words", [
    ({"d/a.csv": "n\n1\n"}, "'d/*.json'", "no file matches d/*.json"),
    ({"d/notes.txt": "x"}, "'d'", "has no data files"),
    ({"d/a.csv": "n\n1\n", "d/b.json": "[1]"}, "'d'", "different formats"),
    ({"d/a.csv": "n,m\n1,2\n", "d/b.csv": "n,m\n1,2\n3\n"}, "'d'", "d/b.csv, line 3"),
    ({"d/a.csv": "filename\n1\n"}, "read_csv('d', filename => true)", "another name"),
    ({"d/a.parquet": "SELECT 1", "d/_delta_log/0.json": "{}"}, "'d'", "Delta Lake"),
    ({"d/k=1/a.parquet": "SELECT 1", "d/_delta_log/0.json": "{}"}, "'d/k=1/*.parquet'", "Delta Lake"),
    ({"d/data/a.parquet": "SELECT 1", "d/metadata/v1.metadata.json": "{}"}, "'d/**/*.parquet'", "Iceberg"),
    ({"d/data/a.parquet": "SELECT 1", "d/metadata/v1.metadata.json": "{}"}, "'d/data'", "Iceberg"),
])
def test_refusals(tmp_path: Path, files: dict[str, Any], table: str, words: str) -> None:
    lay_out(tmp_path, files)
    result = query(tmp_path, f"SELECT * FROM {table}")
    assert (result.status, result.out) == (1, "") and words in result.err


@pytest.mark.parametrize("files, rows", [
    ({"a.csv": "id,v\n1,2\n", "b.csv": "V;extra;ID\n2,5;x;3\n"}, [[1, 2, None], [3, Decimal("2.5"), "x"]]),
    ({"a.csv": "v\n1.50\n", "b.csv": "v\nn/a\n"}, [["1.50"], ["n/a"]]),
    ({"a.csv": "k,v\n1,\n", "b.csv": "k,v\n2,7\n"}, [[1, None], [2, 7]]),
    ({"a.parquet": "SELECT 1 AS a, date '2031-01-02' AS b", "b.parquet": "SELECT timestamp '2031-01-02 03:04' AS b"},
     [[1, "2031-01-02 00:00:00"], [None, "2031-01-02 03:04:00"]]),
    ({"a.json": '{"s": {"x": 1}}', "b.json": '{"s": {"y": [2]}}'}, [[{"x": 1, "y": None}], [{"x": None, "y": [2]}]]),
])
def test_columns_are_matched_by_name(tmp_path: Path, files: dict[str, Any], rows: list[Any]) -> None:
    lay_out(tmp_path, files)
    assert [list(row.values()) for row in query(tmp_path, "SELECT * FROM '*'").json()] == rows


@pytest.mark.parametrize("threads", [1, 4])
def test_one_odd_file_among_many(tmp_path: Path, threads: int) -> None:
    lay_out(tmp_path, {f"{i:03}.csv": "n,v\n" + f"{i},1\n" * (40_000 if i == 9 else 2) for i in range(60)})
    lay_out(tmp_path, {"042.csv": "n,late,v\n42,x,0.5\n"})
    option = f"--threads={threads}"
    assert query(tmp_path, "SELECT min(v) FROM '*.csv'", option).json() == [{"min": Decimal("0.5")}]
    assert query(tmp_path, "SELECT max(late) FROM '*.csv'", option).json() == [{"max": "x"}]
    assert list(query(tmp_path, "SELECT * FROM '*.csv' LIMIT 1", option).json()[0]) == ["n", "v", "late"]
    numbers = [row["n"] for row in query(tmp_path, "SELECT n FROM '*.csv'", option).json()]
    assert numbers == sorted(numbers) and len(numbers) == 40_117


def test_partitions_as_duckdb_writes_them(tmp_path: Path) -> None:
    duckdb("""COPY (SELECT range AS n, 2030 + range % 3 AS year, ['a/b c', NULL][1 + range % 2] AS kind,
                           DATE '2031-01-02' AS day FROM range(6))
              TO 'd' (FORMAT parquet, PARTITION_BY (year, kind, day))""", tmp_path)
    sql = "SELECT n, year + 1 AS next, kind, day + 1 AS after FROM 'd' WHERE n < 2 ORDER BY n"
    assert query(tmp_path, sql).json() == [{"n": 0, "next": 2031, "kind": "a/b c", "after": "2031-01-03"},
                                           {"n": 1, "next": 2032, "kind": None, "after": "2031-01-03"}]
    for source in [attach(d=tmp_path / "d"), attach(lake=tmp_path), attach(d=tmp_path / "d/*/*/*/*.parquet")]:
        assert weft("SELECT count(*) FROM d WHERE kind IS NULL", *source).rows() == [["3"]]
    assert weft("SELECT table_name FROM information_schema.tables", *attach(lake=tmp_path)).rows() == [["d"]]


@pytest.mark.parametrize("count", [3, 40])
@pytest.mark.parametrize("condition", ["month = 2", "month IN (2, 99)", "month * 2 = 4", "month = 2 OR month > 99",
                                       "month IN (SELECT n FROM generate_series(2, 2) n)"])
def test_pruned_partitions_are_not_read(tmp_path: Path, count: int, condition: str) -> None:
    lay_out(tmp_path, {f"d/month={i:02}/a.parquet": b"damaged" for i in range(1, count + 1)})
    lay_out(tmp_path, {"d/month=02/a.parquet": "SELECT 'x' AS v FROM generate_series(1, 5000)"})
    assert query(tmp_path, f"SELECT * FROM 'd' WHERE {condition}").json() == [{"v": "x", "month": 2}] * 5000
    assert "d/month=01/a.parquet" in query(tmp_path, "SELECT count(*) FROM 'd'").err


def test_path_as_a_column(tmp_path: Path) -> None:
    lay_out(tmp_path, {"k=007/a.csv": "n\n1\n", "k=8/b.csv": "n\n2\n"})
    assert query(tmp_path, "SELECT * FROM read_csv('*/*.csv', filename => true)").json() == [
        {"n": 1, "k": "007", "filename": "k=007/a.csv"}, {"n": 2, "k": "8", "filename": "k=8/b.csv"}]
    sql = "SELECT * FROM read_csv('*/*.csv', filename => 'f', hive_partitioning => false) WHERE f LIKE '%b.csv'"
    assert query(tmp_path, sql).json() == [{"n": 2, "f": "k=8/b.csv"}]


@pytest.mark.parametrize("ending, pack", [("gz", gzip.compress), ("zst", zstd)])
def test_compressed_text(tmp_path: Path, ending: str, pack: Any) -> None:
    rows = pack(b"n\n" + b"".join(b"%d\n" % n for n in range(200_000)))
    lay_out(tmp_path, {f"a.csv.{ending}": rows + pack(b"5\n"), f"b.ndjson.{ending}": pack(b'{"n": 1}\n'),
                       f"cut.csv.{ending}": rows[:-9], f"bomb.csv.{ending}": zstd(b"n\n" + b"\n" * (400 << 20))})
    assert weft("SELECT sum(a.n) FROM a, b", *attach(f=tmp_path)).rows() == [[str(sum(range(200_000)) + 5)]]
    assert f"cut.csv.{ending} is cut off" in weft("SELECT count(*) FROM cut", *attach(f=tmp_path)).err
    assert "grows more than 1100 times" in weft("SELECT count(*) FROM bomb", *attach(f=tmp_path)).err


def test_standard_input(tmp_path: Path) -> None:
    twice = "SELECT a.n + b.n FROM read_csv('-') a, read_csv('/dev/stdin') b"
    assert run(WEFT, "-c", twice, stdin="n\n2\n").rows() == [["4"]]
    assert "standard input, line 3" in run(WEFT, "-c", twice, stdin="n,m\n1,2\n3\n").err
    pipes = f"""'{WEFT}' --format=parquet -c 'SELECT 1 AS n' |
                '{WEFT}' -c "SELECT * FROM read_parquet('-'), read_json('/dev/fd/7')" 7< <(echo '{{"m": 2}}' | gzip)"""
    assert run("bash", "-c", pipes).rows() == [["1", "2"]]
