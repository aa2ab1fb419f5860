"""SQLite as a source."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness.process import attach, weft


def source(folder: Path, setup: str) -> list[str]:
    with closing(sqlite3.connect(folder / "a.db")) as database:
        database.executescript(setup)
    return attach(lite=f"sqlite:{folder / 'a.db'}")


@pytest.mark.parametrize("declared, stored, read", [
    ("INTEGER", ["-9223372036854775808", "'7'"], ["-9223372036854775808", "7"]),
    ("DECIMAL(10, 2)", ["7", "7.5", "0.1 + 0.2"], ["7.00", "7.50", "0.30"]),
    ("NUMERIC", ["7", "7.125"], ["7", "7.125"]),
    ("REAL", ["1", "1e999"], ["1", "Infinity"]),
    ("BOOLEAN", ["0", "1", "'true'"], ["f", "t", "t"]),
    ("DATE", ["'2031-03-04'", "'2031-03-04 00:00:00'"], ["2031-03-04", "2031-03-04"]),
    ("DATETIME", ["'2031-03-04T05:06:07+02:00'"], ["2031-03-04 03:06:07"]),
    ("DATETIME", ["1700000000"], ["1700000000"]),
    ("BLOB", ["x'00ff'"], ["\\x00ff"]),
    ("", ["1", "2.5"], ["1", "2.5"]),
    ("", ["1", "'a'"], ["1", "a"]),
])
def test_types(tmp_path: Path, declared: str, stored: list[str], read: list[str]) -> None:
    lite = source(tmp_path, f"CREATE TABLE t (v {declared}); INSERT INTO t VALUES ({'), ('.join(stored)})")
    assert weft("SELECT v FROM t", *lite).rows() == [[value] for value in read]


@pytest.mark.parametrize("declared, stored", [("INTEGER", "'many'"), ("INTEGER", "1.5"), ("DECIMAL(5, 1)", "1.25"),
                                              ("DATE", "'soon'"), ("TEXT", "x'00'"), ("BOOLEAN", "2")])
def test_misfit_names_the_column(tmp_path: Path, declared: str, stored: str) -> None:
    lite = source(tmp_path, f"CREATE TABLE t (id INTEGER, amount {declared}); INSERT INTO t VALUES (1, {stored})")
    assert weft("SELECT id FROM t", *lite).rows() == [["1"]]
    for query in ["SELECT amount FROM t", "SELECT id FROM t WHERE amount IS NOT NULL"]:
        result = weft(query, *lite)
        assert result.status == 1 and 'column "amount" of lite.t' in result.err


@pytest.mark.parametrize("condition, ids", [
    ("s = 'a'", [1]), ("s < 'a'", [2]), ("s IN ('A', 'it''s')", [2, 4]), ("s LIKE 'a%'", [1, 3]), ("r = 'a'", [1, 2]),
    ("id > 2.5", [3, 4]), ("id = 1 OR s IS NULL", [1]),
])
def test_filters_ignore_sqlite_collations(tmp_path: Path, condition: str, ids: list[int]) -> None:
    lite = source(tmp_path, """
        CREATE TABLE "a ""b" (id INTEGER PRIMARY KEY, s TEXT COLLATE NOCASE, r TEXT COLLATE RTRIM);
        INSERT INTO "a ""b" VALUES (1, 'a', 'a'), (2, 'A', 'a'), (3, 'a ', 'a '), (4, 'it''s', NULL)""")
    for options in [[], ["--no-pushdown"]]:
        result = weft(f'SELECT id FROM lite."a ""b" WHERE {condition} ORDER BY id', *lite, *options)
        assert result.rows() == [[str(i)] for i in ids]


def test_views_and_generated_columns(tmp_path: Path) -> None:
    lite = source(tmp_path, """
        CREATE TABLE T (a INTEGER PRIMARY KEY, b INTEGER AS (a * 2)) WITHOUT ROWID; INSERT INTO T VALUES (1), (2);
        CREATE VIEW v AS SELECT sum(b) AS total FROM t""")
    assert weft("SELECT b + total FROM lite.main.t, v WHERE a = 2", *lite).rows() == [["10"]]


def test_timeout_interrupts_sqlite(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE VIEW v AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                            "SELECT max(i) FROM n")
    assert "error[timeout]" in weft("SELECT * FROM v", *lite, "--timeout=200ms").err


def test_bad_files(tmp_path: Path) -> None:
    lite = attach(lite=f"sqlite:{tmp_path / 'a.db'}")
    assert "a.db) failed: unable to open" in weft("SELECT * FROM lite.t", *lite).err
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "a.db").write_text("just some text, and more than a header's worth of it" * 10)
    assert "not a database" in weft("SELECT * FROM lite.t", *lite).err


def test_deep_condition_stays_in_weft(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE TABLE t (v INTEGER); INSERT INTO t VALUES (1), (2)")
    condition = "v = 1"
    for level in range(100):
        condition = f"(v > -{level} AND (v < -{level} OR {condition}))"
    assert weft(f"SELECT v FROM t WHERE {condition}", *lite).rows() == [["1"]]


def test_long_union_reads_one_table_at_a_time(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE TABLE t (v INTEGER); INSERT INTO t VALUES (1), (2)")
    assert weft(f"SELECT sum(v) FROM ({' UNION ALL '.join(['TABLE t'] * 1000)}) u", *lite).rows() == [["3000"]]


def test_equal_decimals_of_different_scales_join(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE TABLE t (k int, pay decimal(9, 2)); INSERT INTO t VALUES (1, 10), (1, 10), (2, 7)")
    assert weft("SELECT count(*) FROM t WHERE pay IN (SELECT avg(pay) FROM t GROUP BY k)", *lite).rows() == [["3"]]


def test_text_keeps_its_order_beside_a_comparison_of_decimals(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE TABLE t (s text, i int); INSERT INTO t VALUES ('a', 1), ('b', 2)")
    chosen = "CASE WHEN i > 0.5 THEN s END"
    query = f"SELECT min({chosen}), max({chosen}), count(*) FILTER (WHERE {chosen} = 'b') FROM t"
    assert weft(query, *lite).rows() == [["a", "b", "1"]]


def test_filter_does_not_pass_over_a_value_that_does_not_fit(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE TABLE t (i integer); INSERT INTO t VALUES (1), ('')")
    assert 'column "i" of lite.t' in weft("SELECT count(*) FROM t WHERE i = 1", *lite).err


def test_broken_view_hides_no_other_columns(tmp_path: Path) -> None:
    lite = source(tmp_path, "CREATE TABLE t (a int); CREATE VIEW broken AS SELECT * FROM gone")
    result = weft("SELECT column_name FROM information_schema.columns", *lite)
    assert result.rows() == [["a"]] and "lite.broken" in result.err


@pytest.mark.parametrize("page", [512, 4096])
def test_file_that_is_cut_off_within_a_page(tmp_path: Path, page: int) -> None:
    lite = source(tmp_path, f"PRAGMA page_size = {page}; CREATE TABLE t (n int); INSERT INTO t VALUES (77)")
    whole = (tmp_path / "a.db").read_bytes()
    for content in [whole, whole + b"more"]:
        (tmp_path / "a.db").write_bytes(content)
        assert weft("SELECT n FROM lite.t", *lite).rows() == [["77"]]
    (tmp_path / "a.db").write_bytes(whole[:-1])
    assert "is cut off" in weft("SELECT n FROM lite.t", *lite).err
