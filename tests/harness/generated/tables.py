"""Small random tables, full of NULLs and duplicates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from harness.generated.dice import Dice
from harness.generated.vocabulary import PLAIN, names

DECLARATIONS = {"integer": ["integer", "integer", "bigint"], "numeric": ["numeric(6, 2)"]}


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

    @property
    def reference(self) -> str:
        """Its name in a query."""
        return self.name

    def definition(self) -> str:
        parts = [f"{column.name} {column.declaration}" for column in self.columns]
        parts += [f"PRIMARY KEY ({', '.join(self.key)})"] if self.key else []
        return f"CREATE TABLE {self.name} ({', '.join(parts)});"

    def __str__(self) -> str:
        """Statements that PostgreSQL, SQLite and Weft all take."""
        rows = ", ".join(f"({', '.join(row)})" for row in self.rows)
        insert = f"INSERT INTO {self.name} VALUES {rows};\n" if rows else ""
        return f"{self.definition()}\n{insert}"

    def needed(self) -> set[str]:
        """The columns that its definition cannot do without."""
        return set(self.key)

    def smaller(self) -> Iterator["Table"]:
        for index in range(len(self.rows)):
            yield replace(self, rows=self.rows[:index] + self.rows[index + 1:])
        if self.key:
            yield replace(self, key=())
        for index, column in enumerate(self.columns):
            if column.name not in self.needed() and len(self.columns) > 1:
                yield replace(self, columns=self.columns[:index] + self.columns[index + 1:],
                              rows=tuple(row[:index] + row[index + 1:] for row in self.rows))


def random_table(dice: Dice, name: str, size: int) -> Table:
    types = PLAIN.types(dice, dice.randint(2, 5))
    key: list[int] = dice.choice([[], [], [0], dice.sample(range(len(types)), 2)])
    columns, domains = [], []
    for index, (column, kind) in enumerate(zip(names(types), types)):
        declaration = dice.choice(DECLARATIONS.get(kind, [kind]))
        domain = PLAIN.values[kind] + ["5000000000"] * (declaration == "bigint") + ["4", "5"] * (key == [index])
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


def random_sizes(dice: Dice) -> list[int]:
    return [dice.randint(5, 8), dice.randint(3, 7), *dice.choices([0, 1, 3, 4, 5, 6, 7], k=dice.randrange(4))]


def random_tables(dice: Dice) -> tuple[Table, ...]:
    return tuple(random_table(dice, f"t{index}", size) for index, size in enumerate(random_sizes(dice)))
