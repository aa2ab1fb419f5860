"""A folder includes only folders on lower rows of the table in docs/architecture.md."""

import re
from fnmatch import fnmatch
from pathlib import Path

from harness.paths import ROOT

SOURCE = ROOT / "src"


def layer_table() -> list[list[str]]:
    rows = re.findall(r"^\| (`.*/`) \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    return [re.findall(r"`([^`]*)/`", row) for row in rows]


def row_of(folder: str, table: list[list[str]]) -> int:
    """A folder's own name counts before a pattern."""
    for matches in (str.__eq__, fnmatch):
        for number, patterns in enumerate(table):
            if any(matches(folder, pattern) for pattern in patterns):
                return number
    raise AssertionError(f"src/{folder} is not in the layer table")


def includes_of(path: Path) -> list[str]:
    return re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)


def test_includes_point_downward() -> None:
    table = layer_table()
    edges = {(str(path.parent.relative_to(SOURCE)), str(Path(include).parent))
             for path in SOURCE.rglob("*.?pp") for include in includes_of(path)}
    assert ("exec", "planner") in edges
    assert [(own, other) for own, other in sorted(edges)
            if other not in (own, "weft") and row_of(other, table) <= row_of(own, table)] == []


def test_public_headers_stand_alone() -> None:
    included = {include for path in (ROOT / "include").rglob("*.hpp") for include in includes_of(path)}
    assert included and all(include.startswith("weft/") for include in included)
