"""What an expression or a FROM clause may refer to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from harness.generated.tree import Node, node
from harness.generated.vocabulary import names

DEPTH = 3


@dataclass(frozen=True)
class Relation:
    """A table, the name of a WITH query, or a subquery in brackets."""

    source: Node
    types: Sequence[str]

    def columns(self, alias: str) -> tuple[Node, ...]:
        return tuple(node(kind, f"{alias}.{name}") for kind, name in zip(self.types, names(self.types)))


@dataclass(frozen=True)
class Scope:
    """Each value is a node whose kind is its type."""

    relations: tuple[Relation, ...]
    depth: int = DEPTH  # how many more levels of subqueries are allowed
    columns: tuple[Node, ...] = ()
    computed: tuple[Node, ...] = ()  # aggregates and the like, which a subquery cannot see
    outer: tuple[Node, ...] = ()

    @property
    def own(self) -> tuple[Node, ...]:
        return self.columns + self.computed

    def over(self, columns: Iterable[Node], computed: Iterable[Node] = ()) -> "Scope":
        return replace(self, columns=tuple(columns), computed=tuple(computed))

    def inside(self) -> "Scope":
        """The scope that a subquery starts with."""
        return Scope(self.relations, self.depth - 1, outer=self.outer + self.columns)

    def flat(self) -> "Scope":
        """Without subqueries."""
        return replace(self, depth=0)

    def closed(self) -> "Scope":
        """Without correlation."""
        return replace(self, outer=())


def of_type(values: Iterable[Node], kind: str) -> list[Node]:
    return [value for value in values if value.kind == kind]
