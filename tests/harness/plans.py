"""Reads the plans that Weft prints."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.process import weft


def nodes(node: Any, *ops: str) -> Iterator[Any]:
    """All at and below it, or those of these operators."""
    if not ops or node["op"] in ops:
        yield node
    for child in node["children"]:
        yield from nodes(child, *ops)


@dataclass
class Outcome:
    """A plan with what a run measured."""

    plan: Any
    rules: list[str]

    @property
    def requests(self) -> list[Any]:
        return list(nodes(self.plan, "Request"))

    @property
    def moved(self) -> int:
        return sum(request.get("rows", 0) for request in self.requests)


def outcome_of(query: str, *options: str) -> Outcome:
    plan = weft(query, *options, "--analyze", "--format=json").json()
    return Outcome(plan["plan"], plan["rules"])
