"""Compares Weft with PostgreSQL on one query, as text, in each way that Weft can be told to run it."""

import re
from typing import Any

import psycopg

from harness.process import weft

MODES: list[list[str]] = [[], ["--no-pushdown", "--batch-rows=2", "--threads=3"],
                          ["--no-optimize", "--batch-rows=3", "--threads=1"]]


def reference(connection: psycopg.Connection[Any], query: str) -> str:
    with connection.cursor().copy(f"COPY ({query}\n) TO STDOUT (FORMAT csv, HEADER)".encode()) as copy:
        return b"".join(copy).decode()


def is_ordered(query: str) -> bool:
    """Whether there is an ORDER BY outside all brackets. Such a query must leave no tie open."""
    while (flatter := re.sub(r"\([^()]*\)", "", query)) != query:
        query = flatter
    return "ORDER BY" in query


def unordered(text: str) -> list[str]:
    header, *rows = text.split("\n")
    return [header, *sorted(rows)]


def same_answer(query: str, got: str, expected: str) -> bool:
    if got == expected:
        return True
    return not is_ordered(query) and unordered(got) == unordered(expected)


def check(query: str, expected: str, options: list[str]) -> None:
    for mode in MODES:
        run = weft(query, *options, *mode)
        if run.status != 0 or not same_answer(query, run.out, expected):
            raise AssertionError(f"{query}\nWeft {' '.join(mode)} (status {run.status}):\n{run.out}{run.err}"
                                 f"PostgreSQL:\n{expected}")
