"""Small random tables, full of NULLs and duplicates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from harness.generated.dice import Dice

# Few values, so that joins match. Every numeric has two decimals, so that equal values print alike.
VALUES = {
    "integer": ["0", "1", "2", "3", "1", "2", "-1"],
    "numeric": ["0.00", "1.00", "1.50", "2.00", "-0.25"],
    "text": ["''", "'x'", "'x'", "'X'", "'xy'", "'1'", "'longer than a view holds'"],
    "date": ["'2031-02-28'", "'2031-03-01'", "'2031-03-02'"],
    "boolean": ["true", "false"],
}
DECLARATIONS = {"integer": ["integer", "integer", "bigint"], "numeric": ["numeric(6, 2)"]}


def random_types(dice: Dice, count: int) -> list[str]:
    """The first is always an integer, so that any two relations can be joined."""
    return ["integer", *dice.choices(list(VALUES), [8, 2, 3, 1, 1], k=count - 1)]


def names(types: Sequence[str]) -> list[str]:
    """A column's name tells its type: i0, i1, n0, s0, d0, b0."""
    return [f"{'s' if kind == 'text' else kind[0]}{types[:index].count(kind)}" for index, kind in enumerate(types)]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    declaration: str


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        """Statements that PostgreSQL, SQLite and Weft all take."""
        parts = [f"{column.name} {column.declaration}" for column in self.columns]
        parts += [f"PRIMARY KEY ({', '.join(self.key)})"] if self.key else []
        rows = ", ".join(f"({', '.join(row)})" for row in self.rows)
        insert = f"INSERT INTO {self.name} VALUES {rows};\n" if rows else ""
        return f"CREATE TABLE {self.name} ({', '.join(parts)});\n{insert}"

    def smaller(self) -> Iterator["Table"]:
        for index in range(len(self.rows)):
            yield replace(self, rows=self.rows[:index] + self.rows[index + 1:])
        if self.key:
            yield replace(self, key=())
        for index, column in enumerate(self.columns):
            if column.name not in self.key and len(self.columns) > 1:
                yield replace(self, columns=self.columns[:index] + self.columns[index + 1:],
                              rows=tuple(row[:index] + row[index + 1:] for row in self.rows))


def random_table(dice: Dice, name: str, size: int) -> Table:
    types = random_types(dice, dice.randint(2, 5))
    key: list[int] = dice.choice([[], [], [0], dice.sample(range(len(types)), 2)])
    columns, domains = [], []
    for index, (column, kind) in enumerate(zip(names(types), types)):
        declaration = dice.choice(DECLARATIONS.get(kind, [kind]))
        domain = VALUES[kind] + ["5000000000"] * (declaration == "bigint") + ["4", "5"] * (key == [index])
        if index not in key and dice.chance(0.75):
            domain += ["NULL"] * (len(domain) // dice.pick(2, 3, 5) or 1)
        elif index not in key or dice.chance(0.5):
            declaration += " NOT NULL"
        columns.append(Column(column, kind, declaration))
        domains.append(domain)
    rows = [tuple(dice.choice(domain) for domain in domains) for _ in range(size)]
    if key:
        rows = list({tuple(row[index] for index in key): row for row in rows}.values())
    else:
        rows += dice.some(rows, 0, 2)
    return Table(name, tuple(columns), tuple(columns[index].name for index in key), tuple(rows))


def random_tables(dice: Dice) -> tuple[Table, ...]:
    sizes = [dice.randint(5, 8), dice.randint(3, 7), *dice.choices([0, 1, 3, 4, 5, 6, 7], k=dice.randrange(4))]
    return tuple(random_table(dice, f"t{index}", size) for index, size in enumerate(sizes))
