"""Reads files in the format of SQLite's sqllogictest, and runs them in Weft or PostgreSQL.

`python3 -m harness.sqllogictest FILE...` prints the records that PostgreSQL fails, as tests/sql/sqllogictest.toml.
"""

import hashlib
import json
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import psycopg

from harness import differential, postgres
from harness.process import Run
from harness.script import MOST_STATEMENTS, run_each

DIALECT = "postgresql"


@dataclass
class Record:
    line: int
    sql: str
    must_fail: bool = False
    types: str = ""  # a letter for each column of a query
    sort: str = "nosort"
    label: str = ""
    expected: Sequence[str] = ()


def parse(text: str) -> Iterator[Record]:
    """The records that are meant for PostgreSQL. A result's own form tells whether it is hashed."""
    numbered = ((number, line) for number, line in enumerate(text.splitlines(), 1) if not line.startswith("#"))
    for block in (list(lines) for is_text, lines in groupby(numbered, lambda pair: bool(pair[1].strip())) if is_text):
        applies = True
        while (words := block[0][1].split())[0] in ("skipif", "onlyif"):
            applies &= (words[1] == DIALECT) == (words[0] == "onlyif")
            block.pop(0)
        number, body = block[0][0], [line for _, line in block[1:]]
        match words if applies else []:
            case [] | ["hash-threshold", _]:
                pass
            case ["halt", *_]:
                return
            case ["statement", "ok" | "error" as outcome]:
                yield Record(number, "\n".join(body), must_fail=outcome == "error")
            case ["query", types, *options]:
                end = body.index("----") if "----" in body else len(body)
                sort, label, *_ = *(options or ["nosort"]), ""
                yield Record(number, "\n".join(body[:end]), False, types, sort, label, body[end + 1:])
            case _:
                raise ValueError(f"line {number}: unknown record {' '.join(words)}")


def csv_rows(text: str) -> list[list[str]]:
    """The rows below the header. Fields keep their quotes, which tell an empty string from NULL."""
    rows: list[list[str]] = [[]]
    for field, end in re.findall(r'((?:"[^"]*")+|[^,\n]*)([,\n])', text):
        rows[-1].append(field)
        if end == "\n":
            rows.append([])
    return rows[1:-1]


def render(field: str, letter: str) -> str:
    if not field:
        return "NULL"
    text = field[1:-1].replace('""', '"') if field.startswith('"') else field
    if letter == "T":
        return re.sub(rb"[^ -~]", b"@", text.encode()).decode() or "(empty)"
    digits = re.match(r"-?\d+(\.\d+)?(e[-+]?\d+)?", text)
    number = Decimal(digits[0] if digits else text == "t")
    return str(int(number)) if letter == "I" else f"{float(number):.3f}"


def values_of(record: Record, rows: list[list[str]]) -> list[str]:
    rendered = [list(map(render, row, record.types)) for row in rows]
    values = list(chain.from_iterable(sorted(rendered) if record.sort == "rowsort" else rendered))
    return sorted(values) if record.sort == "valuesort" else values


def digest(values: Sequence[str]) -> str:
    text = "".join(f"{value}\n" for value in values)
    return f"{len(values)} values hashing to {hashlib.md5(text.encode()).hexdigest()}"


def fault(record: Record, run: Run, labels: dict[str, str]) -> str | None:
    if run.status != 0:
        is_refusal = run.status == 1 and "internal error" not in run.err
        return None if record.must_fail and is_refusal else run.err.partition("\n")[0] or f"exit status {run.status}"
    if not record.types:
        return "no error" if record.must_fail else None
    rows = csv_rows(run.out)
    if any(len(row) != len(record.types) for row in rows):
        return "a wrong number of columns"
    values = values_of(record, rows)
    if list(record.expected) not in (values, [digest(values)]):
        return "a different result"
    if record.label and labels.setdefault(record.label, digest(values)) != digest(values):
        return "a result unlike that of its label"
    return None


def in_weft(records: Sequence[Record]) -> Iterator[Run]:
    """Tables live in memory, so each new process first repeats the statements that have succeeded."""
    setup = ""
    for is_query, group in groupby(records, lambda record: bool(record.types)):
        texts = [record.sql for record in group]
        if is_query:
            yield from run_each(setup, texts)
            continue
        while texts:
            for run in run_each(setup, texts[:MOST_STATEMENTS]):
                yield run
                text = texts.pop(0)
                if run.status != 0:
                    break
                setup += f"{text}\n;"


def in_postgres(database: postgres.Database, records: Iterable[Record]) -> Iterator[Run]:
    with database.connect() as connection:
        for record in records:
            try:
                if record.types:
                    yield Run(0, differential.reference(connection, record.sql), "", 0)
                else:
                    connection.execute(record.sql.encode())
                    yield Run(0, "", "", 0)
            except psycopg.Error as error:
                yield Run(1, "", str(error), 0)


def failures(records: Sequence[Record], engine: Callable[[Sequence[Record]], Iterable[Run]]) -> dict[int, str]:
    """The reason for each record that fails, by its line."""
    labels: dict[str, str] = {}
    return {record.line: reason for record, run in zip(records, engine(records), strict=True)
            if (reason := fault(record, run, labels))}


def main(paths: Iterable[Path]) -> None:
    print("# The lines of the sqllogictest records that PostgreSQL 15 itself fails, by file and reason.\n"
          "# Written by `python3 -m harness.sqllogictest FILE...`.")
    with postgres.server() as server:
        for path in paths:
            database, lines = server.create(path.stem), defaultdict(list)
            for line, reason in failures(list(parse(path.read_text())), partial(in_postgres, database)).items():
                lines[reason].append(line)
            if lines:
                print(f"\n[{path.stem}]")
            for reason in sorted(lines):
                print(textwrap.fill(f"{json.dumps(reason)} = {lines[reason]}", 120, subsequent_indent="  "))


if __name__ == "__main__":
    main(map(Path, sys.argv[1:]))
