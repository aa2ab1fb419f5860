"""Writes rows as tables of the algebra, and reads back what queries over them give."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from harness.process import Run, weft

Row = tuple[Any, ...]


def algebra(script: str, *options: str | Path) -> Run:
    return weft(script, "--lang=algebra", *options)


def table(name: str, heading: str, rows: Iterable[Row], **types: str) -> str:
    """A column is a NUMBER unless it is given another type."""
    columns = heading.split()
    lines = ["| " + " | ".join("" if cell is None else str(cell) for cell in row) + " |" for row in [columns, *rows]]
    schema = ", ".join(f"{column}: {types.get(column, 'NUMBER')}" for column in columns)
    return f"{name} := [\n" + "\n".join(lines) + f"\n] schema {{ {schema} }};\n"


def answers(declarations: str, queries: Sequence[str], *options: str) -> list[list[Row]]:
    """The rows of each query, from one run."""
    script = declarations + "".join(f"q{i} := {{ {query} }}; query q{i};\n" for i, query in enumerate(queries))
    rows = defaultdict(list)
    for line in algebra(script, "--all", "--format=ndjson", *options).checked().splitlines():
        name, *values = json.loads(line, parse_float=Decimal).values()
        rows[name].append(tuple(values))
    return [rows[f"q{i}"] for i in range(len(queries))]
