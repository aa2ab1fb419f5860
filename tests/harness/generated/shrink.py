"""Makes a failing case small."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from harness.generated.tables import Table
from harness.generated.tree import Node


@dataclass(frozen=True)
class Case:
    tables: tuple[Table, ...]
    query: Node

    def __str__(self) -> str:
        return f"{''.join(map(str, self.tables))}{self.query};\n"

    def smaller(self) -> Iterator["Case"]:
        subqueries = [part for part in self.query.descendants() if part.kind.startswith("query")]
        for query in subqueries:
            yield replace(self, query=query)
        for query in self.query.smaller():
            yield replace(self, query=query)
        for index, table in enumerate(self.tables):
            before, after = self.tables[:index], self.tables[index + 1:]
            yield replace(self, tables=before + after)
            for other in table.smaller():
                yield replace(self, tables=(*before, other, *after))


def shrink(case: Case, fails: Callable[[Case], bool], seconds: float = 30) -> Case:
    """A case that still fails, and of which no smaller form does, unless time runs out.

    After a step the search goes on from the same place, since what came before has just been refused.
    """
    deadline = time.monotonic() + seconds
    start = 0
    while True:
        for index, candidate in islice(enumerate(case.smaller()), start, None):
            if time.monotonic() > deadline:
                return case
            if fails(candidate):
                case, start = candidate, index
                break
        else:
            if start == 0:
                return case
            start = 0
