"""Reads the files of queries under tests/sql and tests/algebra."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

MARK = re.compile(r"--(>|json|error|fails|warns|ordered)(?: (.*))?$")


def sql_queries(*paths: Path) -> Iterator[tuple[str, str]]:
    """Each after its place. A query ends with the line that ends in a semicolon."""
    for path in paths:
        text = path.read_text()
        for match in re.finditer(r"^(?!--|$)(?s:.*?)(?=;$)", text, re.MULTILINE):
            yield f"{path.name}:{text.count(chr(10), 0, match.start()) + 1}", match[0]


@dataclass
class AlgebraCase:
    place: str
    query: str
    declarations: list[str]
    expected: dict[str, list[str]] = field(default_factory=dict)

    @property
    def script(self) -> str:
        return "\n".join([*self.declarations, self.query])


def algebra_cases(path: Path) -> list[AlgebraCase]:
    """test_algebra.py has the format."""
    cases: list[AlgebraCase] = []
    declarations: list[str] = []
    is_in_case = False
    for number, line in enumerate(path.read_text().splitlines()):
        mark = MARK.match(line)
        if not mark:
            declarations.append(line)
        elif not is_in_case:
            cases.append(AlgebraCase(f"{path.stem}:{number}", declarations.pop(), declarations))
        if mark:
            cases[-1].expected.setdefault(mark[1], []).append(mark[2] or "")
        is_in_case = bool(mark)
    return cases
