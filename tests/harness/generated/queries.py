"""Random queries that are cheap, cannot fail, and have exactly one right answer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from harness.generated.aggregates import Aggregates
from harness.generated.joins import Joins
from harness.generated.scope import DEPTH, Relation, Scope, of_type
from harness.generated.tables import Table
from harness.generated.tree import Node, clause, fixed, node, series
from harness.generated.vocabulary import names


def query_node(types: Sequence[str], template: str, *children: Node) -> Node:
    return node(f"query of {' '.join(types)}", template, *children)


def select_list(values: Sequence[Node]) -> Node:
    aliases = names([value.kind for value in values])
    return series(", ", (node("", f"{{}} AS {alias}", value) for value, alias in zip(values, aliases)))


class Queries(Joins, Aggregates):
    def statement(self, tables: Sequence[Table]) -> Node:
        self.numbers = count(1)
        self.budget = self.dice.pick(1, 2, 3, 3, 4, 4, 5, 7)
        relations = [Relation(node("relation", table.reference), [column.type for column in table.columns])
                     for table in tables for _ in range(3 if table.rows else 1)]
        return self.query(Scope(tuple(relations)), self.some_types(1, 4))

    def query(self, scope: Scope, types: Sequence[str]) -> Node:
        if not self.can_nest(scope) or self.dice.chance(0.8 if scope.depth == DEPTH else 0.95):
            return self.body(scope, types)
        if self.dice.chance(0.25):
            return self.body(self.favouring(scope, self.subquery(scope)), types)  # to be written out several times
        keyword, definitions = "WITH", []
        for _ in range(self.dice.pick(1, 1, 2)):
            name = f"w{next(self.numbers)}"
            if self.dice.chance(0.3):
                keyword, relation = "WITH RECURSIVE", self.recursion(scope.closed().flat(), name)
            else:
                relation = self.subquery(scope)
            definitions.append(node("", f"{name} AS {{}}", replace(relation.source, kind="")))
            scope = self.favouring(scope, Relation(node("relation", name), relation.types))
        return query_node(types, "{}{}", node("clause", f"{keyword} {{}} ", series(", ", definitions)),
                          self.body(scope, types))

    def favouring(self, scope: Scope, relation: Relation) -> Scope:
        """The scope in which most reads are of this relation, and the budget for some."""
        self.budget = max(self.budget, 2)
        return replace(scope, relations=scope.relations + (relation,) * len(scope.relations))

    def recursion(self, scope: Scope, name: str) -> Relation:
        """It ends because it counts its steps, or because UNION meets only a few different rows."""
        types = ["integer", "integer"]
        start, joined = self.from_item(scope, 0), self.from_item(scope, 0)
        previous = self.aliased(Relation(fixed(name), types))
        steps, carried = previous.columns
        both = scope.over(previous.columns + joined.columns)
        union, step, bound = self.dice.pick(("UNION ALL", f"{steps} + 1", f"{steps} < {self.dice.randint(1, 3)}"),
                                            ("UNION", f"{steps} + 1", f"{steps} < 4"),
                                            ("UNION", f"({steps} + 1) % 2", "true"))
        sources = self.dice.pick("{3} JOIN {4}", "{4} JOIN {3}", "{3} LEFT JOIN {4}")
        template = (f"(SELECT 0 AS i0, ({{0}})::bigint AS i1 FROM {{1}} {union} "
                    f"SELECT {step}, ({{2}} % 4)::bigint FROM {sources} ON {{5}} WHERE {bound}{{6}})")
        return Relation(node("", template, self.value(scope.over(start.columns), "integer"), start.tree,
                             self.value(both, "integer"), previous.tree, joined.tree,
                             self.equality((carried,), joined.columns),
                             clause("AND", "", [self.condition(both, 1)][:self.dice.chance(0.3)])), types)

    def body(self, scope: Scope, types: Sequence[str]) -> Node:
        nests = self.can_nest(scope)
        return self.dice.make(
            (16, lambda: self.ordered(self.select(scope, types), types)),
            (2 * nests, lambda: self.ordered(self.set_operation(scope, types), types)),
            (1 * nests, lambda: self.filtered_windows(scope, types)),
            (1, lambda: self.distinct_on(scope, types)))

    def order(self, positions: Sequence[int]) -> str:
        return " ORDER BY " + ", ".join(f"{position + 1}{self.direction()}" for position in positions)

    def ordered(self, query: Node, types: Sequence[str]) -> Node:
        """At times sorted, always by every column, and then at times cut short."""
        if self.dice.chance(0.75):
            return query
        order = self.order(self.dice.sample(range(len(types)), len(types)))
        limit = self.dice.pick("", "", "", " LIMIT 1", " LIMIT 3", " LIMIT 5", " LIMIT 2 OFFSET 1", " OFFSET 1")
        limit = " LIMIT 0" if self.dice.chance(0.02) else limit
        return query_node(types, "{}{}", query, node("clause", order + "{}", node("clause", limit)))

    def set_operation(self, scope: Scope, types: Sequence[str]) -> Node:
        operation = self.dice.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + self.dice.pick("", " ALL")
        left, right = (self.query(scope.inside(), types) for _ in range(2))
        return query_node(types, f"({{}}) {operation} ({{}})", left, right)

    def source(self, scope: Scope) -> tuple[Node, Scope]:
        """FROM and WHERE, and the scope above them."""
        self.budget -= 1
        found, terms = self.from_list(scope)
        scope = scope.over(found.columns)
        if of_type(scope.outer, "integer") and self.dice.chance(0.6):
            operator = self.dice.pick("=", "=", "=", self.comparison(), "IS NOT DISTINCT FROM")
            terms.append(node("boolean", f"{{}} {operator} {{}}", *self.pair(scope.columns, scope.outer)))
        terms += [self.condition(scope) for _ in range(self.dice.pick(0, 0, 0, 1, 1, 1, 1, 2))]
        return node("", " FROM {}{}", found.tree, clause("WHERE", " AND ", terms)), scope

    def fenced_source(self, scope: Scope) -> tuple[Node, Scope]:
        """PostgreSQL 15 believes that what is equal below grouping sets is equal above, unless OFFSET hides it."""
        types = self.some_types(2, 4)
        found = self.aliased(Relation(node("", "({} OFFSET 0)", self.select(scope.inside(), types)), types))
        return node("", " FROM {}", replace(found.tree, kind="")), scope.over(found.columns)

    def projection(self, scope: Scope, types: Sequence[str], windowed: bool = False) -> Node:
        """All that follows SELECT and DISTINCT. If it is windowed, its first column is a window function."""
        has_sets = self.dice.chance(0.06)
        source, scope = self.fenced_source(scope) if has_sets else self.source(scope)
        grouping = having = fixed("")
        if has_sets or self.dice.chance(0.2):
            grouping, scope = self.grouping(scope, types, has_sets)
            having = clause("HAVING", " AND ", [self.condition(scope)] if self.dice.chance(0.3) else [])
        values: list[Node] = []
        if windowed or self.dice.chance(0.08):
            scope, values = self.windows(scope, types[:self.dice.randint(1, len(types))])
        values += [self.value(scope, kind) for kind in types[len(values):]]
        return node("", "{}{}{}{}", select_list(values), source, grouping, having)

    def select(self, scope: Scope, types: Sequence[str]) -> Node:
        distinct = node("clause", "DISTINCT " if self.dice.chance(0.15) else "")
        return query_node(types, "SELECT {}{}", distinct, self.projection(scope, types))

    def distinct_on(self, scope: Scope, types: Sequence[str]) -> Node:
        positions = self.dice.sample(range(len(types)), len(types))
        keys = ", ".join(str(position + 1) for position in positions[:self.dice.pick(1, 1, 2)])
        return query_node(types, f"SELECT DISTINCT ON ({keys}) {{}}{self.order(positions)}",
                          self.projection(scope, types))

    def filtered_windows(self, scope: Scope, types: Sequence[str]) -> Node:
        inner = ["integer", *types]
        rows = query_node(inner, "SELECT {}", self.projection(scope.inside(), inner, windowed=True))
        found = self.aliased(Relation(node("relation", "({})", rows), inner))
        scope = scope.over(found.columns)
        test = self.dice.make(
            (1, lambda: node("boolean", self.dice.pick("{} = 1", "{} <= 2", "{} < 3", "{} > 1"), found.columns[0])),
            (1, lambda: self.condition(scope, 1)))
        return query_node(types, "SELECT {} FROM {} WHERE {}", select_list([self.leaf(scope, kind) for kind in types]),
                          found.tree, test)

    def single_row(self, scope: Scope, kind: str) -> Node:
        source, scope = self.source(scope)
        if self.dice.chance(0.3):
            return node("", f"SELECT {{}}{{}}{self.order([0])} LIMIT 1", self.value(scope, kind, 1), source)
        having = [self.condition(scope.over([], [self.aggregate(scope, "integer")]), 0)][:self.dice.chance(0.1)]
        total = replace(self.aggregate(scope, kind), kind="")  # it has to stay an aggregate
        return node("", "SELECT {}{}{}", total, source, clause("HAVING", "", having))
