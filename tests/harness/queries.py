"""Random tables, and random queries over them that cannot fail and leave nothing open."""

import random
from collections.abc import Callable
from dataclasses import dataclass

TABLES = ["t0", "t1", "t2", "t3"]


@dataclass
class Scope:
    numbers: list[str]
    texts: list[str]

    def __add__(self, other: "Scope") -> "Scope":
        return Scope(self.numbers + other.numbers, self.texts + other.texts)


class Generator:
    """Every table and subquery has the columns a and b, which are integers, and s, which is text."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.aliases = 0

    def tables(self) -> str:
        statements = []
        for table, rows in zip(TABLES, [7, 5, 9, 0]):
            statements.append(f"CREATE TABLE {table} (a integer, b integer NOT NULL, s text)")
            for _ in range(rows):
                values = (self.word("NULL", "NULL", "0", "1", "2", "3"), self.digit(),
                          self.word("NULL", "''", "'x'", "'X'", "'xy'"))
                statements.append(f"INSERT INTO {table} VALUES ({', '.join(values)})")
        return ";\n".join(statements)

    def query(self) -> str:
        self.aliases = 0
        query = self.relation(Scope([], []), self.random.randint(1, 3))
        if self.random.random() < 0.2:
            name = self.word(*TABLES)
            return f"WITH {name} AS ({self.relation(Scope([], []), 1)}) SELECT * FROM ({query}) q"
        return query

    def word(self, *words: str) -> str:
        return self.random.choice(words)

    def digit(self) -> str:
        return str(self.random.randint(0, 3))

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.random.choice(makers)()

    def comparison(self) -> str:
        return self.word("=", "=", "=", "<>", "<", "<=", ">", ">=")

    def number(self, scope: Scope, depth: int) -> str:
        def part() -> str:
            return self.number(scope, depth - 1)

        if depth <= 0 or self.random.random() < 0.6:
            return self.word(*scope.numbers) if scope.numbers and self.random.random() < 0.85 else self.digit()
        return self.one_of(
            lambda: f"({part()} {self.word('+', '-')} {part()})",
            lambda: f"(6 / nullif({part()}, 0))",
            lambda: f"coalesce({part()}, {part()})",
            lambda: f"CASE WHEN {self.condition(scope, depth - 1)} THEN {part()} {self.word('', 'ELSE 1')} END",
            lambda: f"(SELECT {self.word('min(a)', 'max(b)', 'count(*)', 'count(a)', 'sum(a)')} "
                    f"FROM {self.derived(scope, depth)})",
            lambda: f"(SELECT a FROM {self.derived(scope, depth)} ORDER BY a {self.word('', 'DESC')} LIMIT 1)")

    def text(self, scope: Scope) -> str:
        constants = ["'x'::text", "''::text"]
        plain = self.word(*(scope.texts if scope.texts and self.random.random() < 0.8 else constants))
        return self.word(plain, plain, plain, f"lower({plain})", f"coalesce({plain}, 'xy')")

    def condition(self, scope: Scope, depth: int) -> str:
        def value() -> str:
            return self.number(scope, depth - 1)

        def rows(columns: str) -> str:
            return f"(SELECT {columns} FROM {self.derived(scope, depth)})"

        negation = self.word("", "NOT ")
        if depth <= 0 or self.random.random() < 0.4:
            return self.one_of(
                lambda: f"{value()} {self.comparison()} {value()}",
                lambda: f"{value()} {self.comparison()} {value()}",
                lambda: f"{self.text(scope)} {self.comparison()} {self.text(scope)}",
                lambda: f"{self.text(scope)} {negation}LIKE 'x%'",
                lambda: f"{value()} IS {negation}NULL",
                lambda: f"{value()} IS {negation}DISTINCT FROM {value()}",
                lambda: f"{value()} {negation}BETWEEN {value()} AND {value()}",
                lambda: f"{value()} {negation}IN ({self.digit()}, {self.word('2', 'NULL')})")
        return self.one_of(
            lambda: f"{negation}({self.condition(scope, depth - 1)} AND {self.condition(scope, depth - 1)})",
            lambda: f"{negation}({self.condition(scope, depth - 1)} OR {self.condition(scope, depth - 1)})",
            lambda: f"({self.condition(scope, depth)}) IS {negation}{self.word('TRUE', 'FALSE', 'UNKNOWN')}",
            lambda: f"{negation}EXISTS ({self.relation(scope, depth - 1)})",
            lambda: f"{value()} {negation}IN {rows(self.word('a', 'b'))}",
            lambda: f"({value()}, {self.text(scope)}) {negation}IN {rows('a, s')}",
            lambda: f"{value()} {self.comparison()} {self.word('ANY', 'ALL')} {rows('a')}")

    def alias(self) -> tuple[str, Scope]:
        self.aliases += 1
        name = f"r{self.aliases}"
        return name, Scope([f"{name}.a", f"{name}.b"], [f"{name}.s"])

    def derived(self, outer: Scope, depth: int) -> str:
        return f"({self.relation(outer, depth - 1)}) {self.alias()[0]}"

    def from_item(self, outer: Scope, depth: int, joins: int) -> tuple[str, Scope]:
        if joins == 0:
            name, scope = self.alias()
            is_table = depth <= 0 or self.random.random() < 0.7
            table = self.word(*TABLES[:3] * 4, TABLES[3]) if is_table else f"({self.relation(outer, depth - 1)})"
            return f"{table} {name}", scope
        on_left = self.random.randrange(joins)
        left, left_scope = self.from_item(outer, depth, on_left)
        kind = self.word("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL")
        if kind in ("INNER", "LEFT") and depth > 0 and self.random.random() < 0.15:
            name, right_scope = self.alias()
            right = f"LATERAL ({self.relation(outer + left_scope, depth - 1)}) {name}"
        else:
            right, right_scope = self.from_item(outer, depth, joins - 1 - on_left)
        both = left_scope + right_scope
        key = f"{self.word(*left_scope.numbers)} = {self.word(*right_scope.numbers)}"
        more = self.condition(both + outer, 0 if kind == "FULL" else depth - 1)
        on = self.word(key, key, f"{key} AND {more}", key if kind == "FULL" else more)
        return f"({left} {kind} JOIN {right} ON {on})", both

    def relation(self, outer: Scope, depth: int) -> str:
        if depth > 0 and self.random.random() < 0.15:
            operation = self.word("UNION", "INTERSECT", "EXCEPT") + self.word("", " ALL")
            return f"({self.relation(outer, depth - 1)}) {operation} ({self.relation(outer, depth - 1)})"
        tables, own = self.from_item(outer, depth, self.random.choice([0, 0, 1, 1, 2, 3][:3 + depth]))
        scope = own + own + outer
        conditions = [self.condition(scope, depth) for _ in range(self.random.choice([0, 1, 1, 2]))]
        if outer.numbers and self.random.random() < 0.5:
            conditions.append(f"{self.word(*own.numbers)} = {self.word(*outer.numbers)}")
        body = f"FROM {tables}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")
        if self.random.random() < 0.25:
            query = self.grouped(body, own, outer, depth)
        else:
            query = (f"SELECT {self.word('', '', '', 'DISTINCT ')}{self.number(scope, depth)} AS a, "
                     f"{self.number(scope, 0)} AS b, {self.text(scope)} AS s {body}")
        if self.random.random() < 0.15:
            query += f" ORDER BY 1 {self.word('', 'DESC', 'NULLS FIRST')}, 2, 3"
            query += f" LIMIT {self.digit()} OFFSET {self.word('0', '1')}"
        return query

    def grouped(self, body: str, own: Scope, outer: Scope, depth: int) -> str:
        def aggregate() -> str:
            column = self.word(*own.numbers)
            call = self.word("count(*)", f"count(DISTINCT {column})", f"sum({column})", f"min({column})")
            return call + self.word("", "", "", f" FILTER (WHERE {column} > 1)")

        keys = self.random.sample(own.numbers, self.random.randint(0, 2))
        having = f" HAVING {self.condition(Scope([*keys, aggregate()], []), 0)}" if self.random.random() < 0.3 else ""
        first = self.number(Scope(keys, []) + outer, depth)
        return (f"SELECT {first} AS a, ({aggregate()})::integer AS b, max({self.word(*own.texts)}) AS s {body}"
                + (f" GROUP BY {', '.join(keys)}" if keys else "") + having)
