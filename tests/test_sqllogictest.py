"""Weft passes each record in ../shared/suites/sqllogictest, if that folder exists, unless PostgreSQL fails it too."""

import tomllib
from functools import partial
from pathlib import Path

import pytest

from harness.paths import SHARED
from harness.postgres import Database
from harness.sqllogictest import failures, in_postgres, in_weft, parse

FILES = [pytest.param(path, id=path.stem) for path in sorted(SHARED.glob("suites/sqllogictest/*.test"))]
ABSENT = pytest.param(None, id="all", marks=pytest.mark.skip(reason="sqllogictest: ../shared/suites is absent"))
POSTGRES_FAILS = tomllib.loads((Path(__file__).parent / "sql/sqllogictest.toml").read_text())


@pytest.mark.outside_data
@pytest.mark.parametrize("path", FILES or [ABSENT])
def test_file(database: Database, path: Path) -> None:
    records = list(parse(path.read_text()))
    excused = {line: reason for reason, lines in POSTGRES_FAILS.get(path.stem, {}).items() for line in lines}
    if excused:
        needed = [record for record in records if not record.types or record.line in excused]
        assert failures(needed, partial(in_postgres, database)) == excused

    failed = failures(records, in_weft)
    unexcused = [f"{path.name}:{record.line}: {failed[record.line]}\n{record.sql}" for record in records
                 if record.line in failed and record.line not in excused]
    if unexcused:
        pytest.fail("\n\n".join([f"{len(unexcused)} of {len(records)} records failed", *unexcused[:20]]), pytrace=False)


SAMPLE = """\
statement ok
CREATE TABLE t (a integer)

statement error
INSERT INTO nowhere VALUES (1)

statement ok
INSERT INTO t VALUES (10), (9), (NULL)

# Rows sort as text.
query I rowsort same
SELECT a FROM t
----
10
9
NULL

query I nosort
SELEC 1
----
1

query IRTTI nosort
SELECT -2.7, 2 / 3.0, '', 'é,"', true
----
-2
0.667
(empty)
@@,"
1

skipif postgresql # a comment
query I nosort
SELECT 1
----
2

query II valuesort
SELECT 2, 1
----
2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0

query I nosort
SELECT 1 / (a - 9) FROM t
----

onlyif postgresql
query I nosort
SELECT 1
----
2

query I rowsort same
SELECT a FROM t WHERE a = 9
----
9

statement error
SELECT 1

halt

statement ok
SELEC
"""


@pytest.mark.parametrize("engine", ["weft", "postgres"])
def test_runner_tells_right_from_wrong(database: Database, engine: str) -> None:
    records = list(parse(SAMPLE))
    failed = failures(records, in_weft if engine == "weft" else partial(in_postgres, database))
    assert [record.sql for record in records if record.line in failed] == [
        "SELEC 1", "SELECT 1 / (a - 9) FROM t", "SELECT 1", "SELECT a FROM t WHERE a = 9", "SELECT 1"]
