"""The federation cases in ../shared/cases, where that folder exists. Its README gives their format."""

import json
import math
import sqlite3
import tomllib
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from harness.paths import SHARED
from harness.process import attach, weft

FOLDER = SHARED / "cases"
ABSENT = pytest.param(None, id="all", marks=pytest.mark.skip(reason="federation cases: ../shared/cases is absent"))


def cases() -> list:
    return [pytest.param(tomllib.loads(path.read_text()), id=path.stem) for path in sorted(FOLDER.glob("*/*.toml"))]


def set_up(source: str, statements: str, request: pytest.FixtureRequest, folder: Path) -> str:
    """The address of a fresh database."""
    if source == "lite":
        with closing(sqlite3.connect(folder / "lite.db")) as lite:
            lite.executescript(statements)
        return "sqlite:lite.db"
    database = request.getfixturevalue({"pg": "database", "my": "my_database"}[source])
    database.execute(statements)
    return database.url


def matches(got: Any, expected: str) -> bool:
    if got is None or isinstance(got, (bool, str)):
        return expected == {None: "\\N", True: "t", False: "f"}.get(got, got)
    if isinstance(got, (list, dict)):
        return got == json.loads(expected, parse_float=Decimal)
    if expected == "\\N":
        return False
    return got == Decimal(expected) or (got % 1 != 0 and math.isclose(got, Decimal(expected), rel_tol=1e-9))


@pytest.mark.outside_data
@pytest.mark.parametrize("case", cases() or [ABSENT])
def test_case(case: dict[str, Any], request: pytest.FixtureRequest, tmp_path: Path) -> None:
    sources = {name: set_up(name, statements, request, tmp_path) for name, statements in case.get("setup", {}).items()}
    for name, content in case.get("files", {}).items():
        (tmp_path / name).write_bytes(content.encode())

    for options in [[], ["--no-pushdown"]]:
        result = weft(case["query"], *attach(**sources), "--format=json", *options, cwd=tmp_path)
        if "error" in case:
            assert result.status != 0 and case["error"].lower() in result.err.lower()
            continue
        rows = [list(row.values()) for row in result.json()]
        assert len(rows) == len(case["rows"])
        for expected in case["rows"]:
            found = [row for row in (rows[:1] if case["ordered"] else rows) if all(map(matches, row, expected))]
            assert found, f"{expected} is not among {rows}"
            rows.remove(found[0])
