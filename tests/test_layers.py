"""A folder includes only folders on lower rows of the table in docs/architecture.md."""

import re
from collections import defaultdict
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


def folder_edges() -> set[tuple[str, str]]:
    return {(str(path.parent.relative_to(SOURCE)), str(Path(include).parent))
            for path in SOURCE.rglob("*.?pp") for include in includes_of(path)}


def test_stages_meet_only_through_plans_and_the_source_interface() -> None:
    apart = {"frontend*": ["optimizer", "planner", "exec"], "sources*": ["optimizer", "planner", "exec"],
             "exec": ["formats*"]}
    assert [(own, other) for own, other in folder_edges() for folders, others in apart.items()
            if fnmatch(own, folders) and any(fnmatch(other, each) for each in others)] == []


def test_includes_point_downward() -> None:
    table, edges = layer_table(), folder_edges()
    assert ("exec", "planner") in edges
    assert [(own, other) for own, other in sorted(edges)
            if other not in (own, "weft") and row_of(other, table) <= row_of(own, table)] == []


def test_public_headers_stand_alone() -> None:
    included = {include for path in (ROOT / "include").rglob("*.hpp") for include in includes_of(path)}
    assert included and all(include.startswith("weft/") for include in included)


def test_no_two_types_share_a_name() -> None:
    """The linker would take the functions of one for the other's, without a word."""
    files = defaultdict(set)
    for path in (ROOT / "src").rglob("*.[ch]pp"):
        text = re.sub(r"(?ms)^namespace \{$.*?^\}  // namespace$", "", path.read_text())
        for namespace, body in re.findall(r"(?ms)^namespace ([\w:]+) \{$(.*?)^\}  // namespace \1$", text):
            for name in re.findall(r"(?m)^(?:struct|class|enum class) (\w+)(?: final)?(?: : .*)? \{", body):
                files[f"{namespace}::{name}"].add(path.name)
    assert "weft::Plan" in files and {name: paths for name, paths in files.items() if len(paths) > 1} == {}
