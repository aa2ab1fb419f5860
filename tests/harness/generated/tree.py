"""SQL as a tree that knows its smaller forms.

Only children change when a tree shrinks. So what makes an answer unique or an expression safe, such as the keys that
break ties or the guard of a division, is written in the template.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from harness.generated.vocabulary import WIDE

# What may take the place of any node of a kind.
SIMPLEST = {
    "clause": [""],
    "boolean": ["true", "false"],
    "integer": ["0", "1", "NULL::integer"],
    "numeric": ["1.00", "NULL::numeric"],
    "text": ["'x'::text", "NULL::text"],
    "date": ["'2031-03-01'::date", "NULL::date"],
    **{kind: [f"'2031-03-01'::{kind}", f"NULL::{kind}"] for kind in ["timestamp", "timestamptz"]},
    **{kind: [f"1::{kind}", f"NULL::{kind}"] for kind in ["float8", WIDE]},
}


@dataclass(frozen=True)
class Node:
    """A format string and its arguments. A node can be replaced by one of the same kind, unless that is empty."""

    kind: str
    template: str
    children: tuple["Node", ...] = ()

    def __str__(self) -> str:
        return self.template.format(*self.children)

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def replacements(self) -> Iterator["Node"]:
        yield from map(fixed, SIMPLEST.get(self.kind, []))
        if self.kind not in ("", "clause"):
            yield from (other for other in self.descendants() if other.kind == self.kind)

    def smaller(self) -> Iterator["Node"]:
        """Each tree that is one step simpler, the larger steps first. It need not be valid SQL."""
        yield from self.replacements()
        for index, child in enumerate(self.children):
            for other in child.smaller():
                yield replace(self, children=(*self.children[:index], other, *self.children[index + 1:]))


class Series(Node):
    """Children with the template between them. All but one can be dropped."""

    def __str__(self) -> str:
        return self.template.join(map(str, self.children))

    def replacements(self) -> Iterator[Node]:
        for index in range(len(self.children)) if len(self.children) > 1 else []:
            yield replace(self, children=self.children[:index] + self.children[index + 1:])


def node(kind: str, template: str, *children: Node) -> Node:
    return Node(kind, template, children)


def fixed(text: str) -> Node:
    return Node("", text)


def series(separator: str, children: Iterable[Node]) -> Node:
    return Series("", separator, tuple(children))


def clause(keyword: str, separator: str, children: list[Node]) -> Node:
    """A list behind a keyword, or nothing if it is empty."""
    return node("clause", f" {keyword} {{}}", series(separator, children)) if children else fixed("")
