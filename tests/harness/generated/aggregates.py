"""Random aggregates, groupings and window functions."""

from collections.abc import Sequence
from dataclasses import replace

from harness.generated.expressions import Expressions
from harness.generated.scope import Scope, of_type
from harness.generated.tree import Node, clause, fixed, node, series
from harness.generated.vocabulary import WIDE

# For each type of result: a function, the type of its argument (any, if empty), and what restores the type or scale.
AGGREGATES = {
    "integer": [("count", "*", "{}"), ("count", "*", "{}"), ("count", "", "{}"), ("sum", "integer", "({})::bigint"),
                ("sum", "integer", "({})::bigint"), ("min", "integer", "{}"), ("max", "integer", "{}")],
    "numeric": [("sum", "numeric", "{}"), ("max", "numeric", "{}"), ("avg", "numeric", "round({}, 2)"),
                ("avg", "integer", "round({}, 2)")],
    "text": [("min", "text", "{}"), ("max", "text", "{}")],
    "date": [("min", "date", "{}"), ("max", "date", "{}")],
    "boolean": [("bool_and", "boolean", "{}"), ("bool_or", "boolean", "{}")],
    **{kind: [("min", kind, "{}"), ("max", kind, "{}")] for kind in ["timestamp", "timestamptz"]},
    **{kind: [("sum", kind, "{}"), ("min", kind, "{}"), ("max", kind, "{}")] for kind in ["float8", WIDE]},
}
RANGE_OFFSETS = {"integer": ["0", "1", "2"], "numeric": ["0.50", "1"], "date": ["interval '1 day'"]}
BY_POSITION = ["lag({0})", "lead({0})", "lag({0}, 2)", "lead({0}, 1, {0})", "lag({0}, -1)", "first_value({0})",
               "last_value({0})", "nth_value({0}, 2)"]


class Aggregates(Expressions):
    def aggregate(self, scope: Scope, kind: str, over: str = "") -> Node:
        """It reads no outer column alone, which would make it an aggregate of the outer query."""
        function, takes, wrapper = self.dice.choice(AGGREGATES[kind])
        own = scope.closed() if self.dice.chance(0.1) else scope.closed().flat()
        argument = fixed("*") if takes == "*" else self.value(own, takes or self.any_type(own), 1)
        local, outer = of_type(scope.columns, takes), of_type(scope.outer, takes)
        if local and outer and self.dice.chance(0.2):
            argument = node(takes, "coalesce({}, {})", self.dice.choice(local), self.dice.choice(outer))
        distinct = node("clause", "DISTINCT " if takes != "*" and not over and self.dice.chance(0.2) else "")
        tests = [self.condition(own.over(own.columns), 0)] if self.dice.chance(0.2) else []
        only = node("clause", " FILTER (WHERE {})" * len(tests), *tests)
        return node(kind, wrapper.format(f"{function}({{}}{{}}){{}}{over}"), distinct, argument, only)

    def grouping(self, scope: Scope, types: Sequence[str], has_sets: bool) -> tuple[Node, Scope]:
        """A GROUP BY clause, and the scope above it."""
        keys = self.dice.some(scope.columns, 1 if has_sets else self.dice.pick(0, 1, 1), 3)
        texts = [fixed(str(key)) for key in keys]
        computed = [self.aggregate(scope, kind) for kind in [*types, "integer"]]
        if has_sets:
            computed.append(node("integer", f"GROUPING({', '.join(map(str, self.dice.some(keys, 1, 3)))})"))
            return clause("GROUP BY", ", ", self.grouping_sets(texts)), scope.over(keys, computed)
        if self.dice.chance(0.1):
            parity = f"({self.dice.choice(of_type(scope.columns, 'integer'))} % 2)"
            texts.append(fixed(parity))
            computed.append(node("integer", parity))
        return clause("GROUP BY", ", ", texts), scope.over(keys, computed)

    def grouping_sets(self, keys: list[Node]) -> list[Node]:
        plain = self.dice.randrange(len(keys)) if self.dice.chance(0.3) else 0
        form = self.dice.pick("ROLLUP", "CUBE", "GROUPING SETS")
        items = keys[plain:]
        if form == "GROUPING SETS":
            sets = [items, *(self.dice.some(keys, 0, 2) for _ in range(self.dice.randint(1, 2)))]
            items = [node("", "({})", series(", ", each)) for each in self.dice.sample(sets, len(sets))]
        return [*keys[:plain], node("", f"{form} ({{}})", series(", ", items))]

    def windows(self, scope: Scope, types: Sequence[str]) -> tuple[Scope, list[Node]]:
        """A window function for each type, and the scope for what is selected beside them.

        Functions that see the order of peers share one window. Its keys are all that the select list can read, so its
        peers cannot be told apart.
        """
        columns = self.dice.some(scope.columns, 1, 3)
        computed = [node(value.kind, str(value)) for value in self.dice.some(scope.computed, 1, 2)]
        scope = scope.over(columns, computed)
        total = self.window(scope.own, ["ROWS", "ROWS", "RANGE", "GROUPS"])

        def call(kind: str) -> Node:
            partial = self.window(self.dice.some(scope.own, 0, 2), ["RANGE", "GROUPS"])
            return self.dice.make(
                (2, lambda: self.aggregate(scope.flat(), kind, total)),
                (3, lambda: self.aggregate(scope.flat(), kind, partial)),
                (3, lambda: node(kind, self.dice.choice(BY_POSITION) + total, self.leaf(scope, kind))),
                (2 * (kind == "integer"), lambda: node(kind, self.dice.pick("row_number()", "ntile(3)") + total)),
                (2 * (kind == "integer"), lambda: node(kind, self.dice.pick("rank()", "dense_rank()") + partial)),
                (2 * (kind == "numeric"), lambda: node(
                    kind, f"round(({self.dice.pick('percent_rank', 'cume_dist')}(){partial})::numeric, 2)")))

        def shielded(value: Node) -> Node:
            """PostgreSQL 15 loses rows where it stops a window early: for a comparison with an outer column, and for a
            count that it takes to be constant or to grow, as one with an exclusion or of ROWS without an order."""
            is_exposed = scope.outer or "EXCLUDE" in str(value) or ("ROWS" in total and "ORDER BY" not in total)
            if is_exposed and value.kind == "integer":
                return replace(value, template=f"({value.template} + 0)")
            return value

        return scope, [shielded(call(kind)) for kind in types]

    def window(self, values: Sequence[Node], units: list[str]) -> str:
        keys = self.dice.sample(values, len(values))
        split = self.dice.randint(0, len(keys)) if self.dice.chance(0.3) else self.dice.randrange(len(keys) or 1)
        partition, order = keys[:split], keys[split:]
        parts = [f"PARTITION BY {', '.join(map(str, partition))}"] if partition else []
        if order:
            parts.append("ORDER BY " + ", ".join(f"{key}{self.direction()}" for key in order))
        unit = self.dice.choice(units)
        if self.dice.chance(0.65) and (order or unit != "GROUPS"):
            in_range = RANGE_OFFSETS.get(order[0].kind, []) if len(order) == 1 else []
            parts.append(self.frame(unit, in_range if unit == "RANGE" else ["0", "1", "1", "2"]))
        return f" OVER ({' '.join(parts)})"

    def frame(self, unit: str, offsets: list[str]) -> str:
        bounds = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING", "UNBOUNDED FOLLOWING"]
        bounds = bounds if offsets else bounds[::2]
        first = self.dice.randrange(len(bounds) - 1)
        last = self.dice.randrange(max(first, 1), len(bounds))
        start, end = (bounds[index].format(self.dice.choice(offsets or [""])) for index in [first, last])
        # In ROWS without ties, PostgreSQL's nth_value takes the current row to be in the frame.
        ties = "" if unit == "ROWS" and ("FOLLOWING" in start or "PRECEDING" in end) else " EXCLUDE TIES"
        exclusion = self.dice.pick("", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", ties)
        return f"{unit} BETWEEN {start} AND {end}{exclusion}"
