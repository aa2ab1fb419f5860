"""Random values and conditions. None can fail, and none depends on rounding or on the order of rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from string import Formatter

from harness.generated.dice import Dice
from harness.generated.scope import Scope, of_type
from harness.generated.tree import Node, fixed, node
from harness.generated.vocabulary import Vocabulary

# Templates, as in a vocabulary, for every type.
GENERIC = ["coalesce({T}, {T})", "coalesce({T}, {T})", "nullif({T}, {T})", "greatest({T}, {T})",
           "CASE WHEN {boolean} THEN {T} END", "CASE WHEN {boolean} THEN {T} ELSE {T} END"]
# The second argument is a column that makes the operation fail for some rows, were it not for the guard.
GUARDED = [("integer", "CASE WHEN {1} <> 0 THEN {0} / {1} END"),
           ("integer", "CASE WHEN {1} = 0 THEN 0 ELSE {0} % {1} END"),
           ("text", "CASE WHEN {1} = '1' THEN {1}::integer ELSE {0} END")]
LOGIC = ["({T} OR {T})", "({T} OR {T})", "({T} OR {T})", "({T} AND {T})", "(NOT {T})", "({T} IS NOT TRUE)",
         "({T} IS NOT FALSE)", "({T} IS UNKNOWN)", "coalesce({T}, true)"]


class Expressions(ABC):
    """`size` bounds the nesting of an expression, and `budget` the number of SELECTs in a statement."""

    def __init__(self, dice: Dice, vocabulary: Vocabulary) -> None:
        self.dice = dice
        self.vocabulary = vocabulary
        self.budget = 0

    @abstractmethod
    def query(self, scope: Scope, types: Sequence[str]) -> Node:
        """Any query with columns of these types."""

    @abstractmethod
    def single_row(self, scope: Scope, kind: str) -> Node:
        """A query with one column and at most one row."""

    def can_nest(self, scope: Scope) -> bool:
        return scope.depth > 0 and self.budget > 0

    def some_types(self, least: int, most: int) -> list[str]:
        return self.vocabulary.types(self.dice, self.dice.randint(least, most))

    def any_type(self, scope: Scope) -> str:
        return self.dice.choice(scope.own).kind if scope.own else "integer"

    def comparison(self) -> str:
        return self.dice.pick("=", "<>", "<>", "<", "<=", "<=", ">", ">=", ">=")

    def constant(self, kind: str) -> Node:
        text = "NULL" if self.dice.chance(0.08) else self.dice.choice(self.vocabulary.values[kind])
        return node(kind, f"{text}::{kind}" if text == "NULL" or text.startswith("'") else text)

    def leaf(self, scope: Scope, kind: str) -> Node:
        values = of_type(scope.outer if scope.outer and self.dice.chance(0.25) else scope.own, kind)
        return self.dice.choice(values) if values and self.dice.chance(0.85) else self.constant(kind)

    def filled(self, kind: str, template: str, scope: Scope, size: int, generic: str = "") -> Node:
        """The template with a random value for each field."""
        parts = list(Formatter().parse(template))
        types = [(generic or kind) if field == "T" else field for _, field, _, _ in parts if field]
        values: list[Node] = []
        for each in types:
            value = self.value(scope, each, size - 1)
            values.append(self.value(scope, each, size - 1) if value in values else value)  # x < x says little
        return node(kind, "".join(text + "{}" * bool(field) for text, field, _, _ in parts), *values)

    def value(self, scope: Scope, kind: str, size: int = 2) -> Node:
        if kind == "boolean":
            return self.condition(scope, size)
        if size <= 0 or self.dice.chance(0.65):
            return self.leaf(scope, kind)
        templates = GENERIC + self.vocabulary.operations[kind]
        return self.dice.make(
            (6, lambda: self.filled(kind, self.dice.choice(templates), scope, size)),
            (1 * (kind == "integer"), lambda: self.guarded(scope, size)),
            (4 * self.can_nest(scope), lambda: self.scalar(scope, kind)))

    def guarded(self, scope: Scope, size: int) -> Node:
        kind, template = self.dice.choice(GUARDED)
        risky = self.dice.choice(of_type(scope.own + scope.outer, kind) or [node(kind, f"NULL::{kind}")])
        return node("integer", template, self.value(scope, "integer", size - 1), risky)

    def scalar(self, scope: Scope, kind: str) -> Node:
        template = self.dice.pick("({0})", "({0})", "({0})", "({0})", "CASE WHEN ({0}) IS NOT NULL THEN ({0}) END")
        return node(kind, template, self.single_row(scope.inside(), kind))

    def condition(self, scope: Scope, size: int = 2) -> Node:
        kind = self.any_type(scope)
        if kind == "boolean" and (size <= 0 or self.dice.chance(0.5)):
            return self.leaf(scope, kind)
        return self.dice.make(
            (5, lambda: self.filled("boolean", f"({{T}} {self.comparison()} {{T}})", scope, size, kind)),
            (3, lambda: self.filled("boolean", self.dice.choice(self.vocabulary.tests), scope, size, kind)),
            (2 * (size > 0), lambda: self.filled("boolean", self.dice.choice(LOGIC), scope, size)),
            (12 * (size > 0 and self.can_nest(scope)), lambda: self.quantified(scope)))

    def quantified(self, scope: Scope) -> Node:
        negation = self.dice.pick("", "NOT ")
        test, width = self.dice.pick(("EXISTS", 0), ("EXISTS", 0), ("IN", 1), ("IN", 1), ("IN", 2), ("ANY", 1),
                                     ("ALL", 1))
        types = [self.any_type(scope) for _ in range(width)]
        rows = self.query(scope.inside(), types or ["integer"])
        if test == "EXISTS":
            return node("boolean", f"({negation}EXISTS ({{}}))", rows)
        left = node("", "({}, {})" if width == 2 else "{}", *(self.value(scope, kind, 0) for kind in types))
        operator = fixed(f"{negation}IN" if test == "IN" else f"{self.comparison()} {test}")
        return node("boolean", "({} {} ({}))", left, operator, rows)

    def direction(self) -> str:
        return self.dice.pick("", "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
