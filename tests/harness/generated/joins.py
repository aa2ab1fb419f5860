"""Random FROM clauses."""

from dataclasses import dataclass
from itertools import count

from harness.generated.dice import Dice
from harness.generated.expressions import Expressions
from harness.generated.scope import DEPTH, Relation, Scope, of_type
from harness.generated.tree import Node, fixed, node, series
from harness.generated.vocabulary import PLAIN, Vocabulary

TABLE_ROWS = 5
MOST_ROWS = 60  # a join that could give more is made an equality


@dataclass
class From:
    tree: Node
    columns: tuple[Node, ...]
    rows: float  # a rough guess


class Joins(Expressions):
    def __init__(self, dice: Dice, vocabulary: Vocabulary = PLAIN) -> None:
        super().__init__(dice, vocabulary)
        self.numbers = count(1)

    def subquery(self, scope: Scope) -> Relation:
        types = self.some_types(1, 3)
        return Relation(node("relation", "({})", self.query(scope.inside(), types)), types)

    def aliased(self, relation: Relation, prefix: str = "") -> From:
        alias = f"r{next(self.numbers)}"
        return From(node("from", f"{{}}{{}} {alias}", node("clause", prefix), relation.source),
                    relation.columns(alias), TABLE_ROWS)

    def from_item(self, scope: Scope, joins: int) -> From:
        """The scope's own columns are those that LATERAL may read."""
        if joins > 0:
            return self.join(scope, joins)
        if self.can_nest(scope) and scope.columns and self.dice.chance(0.2):
            return self.aliased(self.subquery(scope), "LATERAL ")
        if self.can_nest(scope) and self.dice.chance(0.25):
            return self.aliased(self.subquery(scope.over([])))
        return self.aliased(self.dice.choice(scope.relations))

    def join(self, scope: Scope, joins: int) -> From:
        kind = self.dice.pick("JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
        on_left = self.dice.pick(joins - 1, self.dice.randrange(joins))
        left = self.from_item(scope, on_left)
        lateral = scope.columns + (left.columns if kind in ("JOIN", "LEFT JOIN") else ())
        right = self.from_item(scope.over(lateral), joins - 1 - on_left)
        columns, product = left.columns + right.columns, left.rows * right.rows
        if kind == "JOIN" and product <= MOST_ROWS and self.dice.chance(0.15):
            return From(node("from", "({} CROSS JOIN {})", left.tree, right.tree), columns, product)

        # PostgreSQL runs a FULL join only on an equality.
        is_equality = kind == "FULL JOIN" or product > MOST_ROWS or self.dice.chance(0.65)
        terms = [self.equality(left.columns, right.columns)] if is_equality else []
        while not terms or self.dice.chance(0.25):
            terms.append(self.join_condition(scope, left.columns, right.columns))
        tree = node("from", "({} {} {} ON {})", left.tree, fixed(kind), right.tree, series(" AND ", terms))
        return From(tree, columns, max(product / (TABLE_ROWS if is_equality else 2), TABLE_ROWS))

    def pair(self, left: tuple[Node, ...], right: tuple[Node, ...]) -> tuple[Node, Node]:
        """Columns of one type."""
        first = self.dice.choice([column for column in left if of_type(right, column.kind)])
        return first, self.dice.choice(of_type(right, first.kind))

    def equality(self, left: tuple[Node, ...], right: tuple[Node, ...]) -> Node:
        """At times a key reads two tables, or is not NULL where its columns are."""
        def key(column: Node, side: tuple[Node, ...]) -> Node:
            if self.dice.chance(0.85):
                return column
            other = self.dice.pick(self.dice.choice(of_type(side, column.kind)), self.constant(column.kind))
            template = self.dice.pick("coalesce({}, {})", "({} + {})" if column.kind == "integer" else "least({}, {})")
            return node(column.kind, template, column, other)

        return node("boolean", "{} = {}", *map(key, self.pair(left, right), [left, right]))

    def join_condition(self, scope: Scope, left: tuple[Node, ...], right: tuple[Node, ...]) -> Node:
        def between(operator: str) -> Node:
            return node("boolean", f"({{}} {operator} {{}})", *self.pair(left, right))

        return self.dice.make(
            (3, lambda: between(self.comparison())),
            (2, lambda: between("IS NOT DISTINCT FROM")),
            (1, lambda: self.equality(left, right)),
            (1, lambda: node("boolean", "({} OR {})", self.equality(left, right), self.equality(left, right))),
            (3, lambda: self.condition(scope.over(left + right))),
            (2, lambda: self.condition(scope.over(self.dice.pick(left, right)), 1)),
            (1, lambda: node("boolean", self.dice.pick("true", "true", "true", "false", "NULL::boolean"))))

    def from_list(self, scope: Scope) -> tuple[From, list[Node]]:
        """What follows FROM, and the conditions that join the items of a list."""
        counts = [0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6] if scope.depth == DEPTH else [0, 0, 0, 0, 0, 0, 1, 1, 2]
        joins = self.dice.choice(counts) if self.budget > 0 else 0
        if joins == 0 or self.dice.chance(0.85):
            found, terms = self.from_item(scope, joins), []
        else:
            left = self.from_item(scope, joins - 1)
            right = self.from_item(scope.over(left.columns), 0)
            found = From(node("from", "{}, {}", left.tree, right.tree), left.columns + right.columns, left.rows)
            terms = [self.equality(left.columns, right.columns)]
        return found, terms
