"""Random tables in PostgreSQL, MariaDB and SQLite, with the column types and collations that each has of its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from harness.generated.dice import Dice
from harness.generated.tables import Column, Table, random_sizes
from harness.generated.vocabulary import WIDE, Vocabulary, names

PADDING = 300  # rows, enough for Weft to pass keys to a request


@dataclass(frozen=True)
class Home:
    """A kind of source. Rows whose keys are equal under its collations are left out as they are inserted."""

    name: str
    declarations: Mapping[str, list[str]]
    preamble: str
    insert: str
    analyze: str


POSTGRES = Home(
    "pg",
    {"integer": ["integer", "integer", "bigint", "smallint"], "numeric": ["numeric(6, 2)", "numeric"],
     "text": ["text", "text", "varchar(30)", "char(3)", 'text COLLATE "C"', "text COLLATE blind",
              "varchar(30) COLLATE blind"],
     "date": ["date"], "boolean": ["boolean"], "float8": ["double precision"], "timestamp": ["timestamp"],
     "timestamptz": ["timestamptz"], WIDE: [WIDE]},
    "SET timezone = 'UTC'; "
    "CREATE COLLATION IF NOT EXISTS blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);",
    "INSERT INTO {} VALUES {} ON CONFLICT DO NOTHING;", "ANALYZE {};")
MARIADB = Home(
    "my",
    {"integer": ["int", "int", "bigint", "smallint", "int unsigned", "smallint unsigned"], "numeric": ["decimal(6, 2)"],
     "text": ["varchar(30)", "varchar(30)", "char(3)", "text", "varchar(30) COLLATE utf8mb4_bin",
              "varchar(30) COLLATE utf8mb4_nopad_bin", "varchar(30) COLLATE utf8mb4_unicode_ci",
              "varchar(30) CHARACTER SET latin1"],
     "date": ["date"], "float8": ["double"], "timestamp": ["datetime(6)"], "timestamptz": ["timestamp(6)"],
     WIDE: ["bigint unsigned", "bigint unsigned", "decimal(20)"]},
    "SET time_zone = '+00:00', sql_mode = 'NO_BACKSLASH_ESCAPES';",
    "INSERT IGNORE INTO {} VALUES {};", "ANALYZE TABLE {} PERSISTENT FOR ALL;")
SQLITE = Home(
    "lite",
    {"integer": ["integer", "bigint"], "numeric": ["decimal(6, 2)"],
     "text": ["text", "varchar(30)", "text COLLATE NOCASE", "text COLLATE RTRIM"],
     "date": ["date"], "boolean": ["boolean"], "float8": ["double"], "timestamp": ["timestamp", "datetime"]},
    "PRAGMA synchronous = OFF;", "INSERT OR IGNORE INTO {} VALUES {};", "ANALYZE {};")
HOMES = {home.name: home for home in [POSTGRES, MARIADB, SQLITE]}


def filler(kind: str, number: int) -> str:
    """A value that no other row has, but for booleans."""
    day = f"'{date(2020, 1, 1) + timedelta(number)}"
    return {"numeric": f"{100 + number}.25", "text": f"'{number:03}'", "boolean": ["false", "true"][number % 2],
            "date": f"{day}'", "timestamp": f"{day} 12:00:00'", "timestamptz": f"{day} 12:00:00'",
            }.get(kind, str(100 + number))


@dataclass(frozen=True)
class PlacedTable(Table):
    home: str
    indexes: tuple[tuple[str, ...], ...]
    padding: int
    is_analyzed: bool

    @property
    def reference(self) -> str:
        return f"{self.home}.{self.name}"

    def __str__(self) -> str:
        """Statements for its home."""
        home = HOMES[self.home]
        padding = (tuple(filler(column.type, number) for column in self.columns) for number in range(self.padding))
        rows = ", ".join(f"({', '.join(row)})" for row in [*self.rows, *padding])
        lines = [f"-- in {self.home}", home.preamble, self.definition()]
        lines += [f"CREATE INDEX {self.name}_{number} ON {self.name} ({', '.join(index)});"
                  for number, index in enumerate(self.indexes)]
        lines += [home.insert.format(self.name, rows)] * bool(rows)
        lines += [home.analyze.format(self.name)] * self.is_analyzed
        return "".join(f"{line}\n" for line in lines)

    def needed(self) -> set[str]:
        return super().needed().union(*self.indexes)

    def smaller(self) -> Iterator[Table]:
        if self.padding:
            yield replace(self, padding=0)
        for number in range(len(self.indexes)):
            yield replace(self, indexes=self.indexes[:number] + self.indexes[number + 1:])
        yield from super().smaller()


def domain(dice: Dice, vocabulary: Vocabulary, home: Home, kind: str, declaration: str) -> list[str]:
    """The values that such a column can hold."""
    values = list(vocabulary.values[kind])
    if declaration == "char(3)":
        values = [value for value in values if len(value) <= len("'xyz'")]
    if "latin1" in declaration:
        values = [value for value in values if len(value.encode("cp1252", "ignore")) == len(value)]
    if "unsigned" in declaration:
        values = [value for value in values if not value.startswith("-")]
    values += {"bigint": ["5000000000"], "int unsigned": ["4000000000"]}.get(declaration, [])
    if home is MARIADB and kind in ("date", "timestamp", "timestamptz") and dice.chance(0.5):
        values += ["'0000-00-00'"] + ["'2031-03-00'"] * (kind != "timestamptz")
    if home is SQLITE and kind == "timestamp":
        values += [value.replace(" ", "T") for value in dice.some(values, 0, 2)]
    return values


def placed_table(dice: Dice, vocabulary: Vocabulary, home: Home, name: str, size: int, padding: int) -> PlacedTable:
    types = [kind if kind in home.declarations else "text" for kind in vocabulary.types(dice, dice.randint(3, 6))]
    declarations = [dice.choice(home.declarations[kind]) for kind in types]
    indexable = [column for column, declaration in zip(names(types), declarations)
                 if home is not MARIADB or declaration != "text"]
    key: list[str] = dice.choice([[], [], indexable[:1], dice.some(indexable, 1, 2)])
    columns, domains = [], []
    for column, kind, declaration in zip(names(types), types, declarations):
        values = domain(dice, vocabulary, home, kind, declaration)
        if column not in key and dice.chance(0.75):
            values += ["NULL"] * (len(values) // dice.pick(2, 3, 5) or 1)
        else:
            declaration += " NOT NULL"
        columns.append(Column(column, kind, declaration))
        domains.append(values)
    rows = [tuple(dice.choice(values) for values in domains) for _ in range(size)]
    indexes = tuple(tuple(dice.some(indexable, 1, 2)) for _ in range(dice.randrange(3)))
    return PlacedTable(name, tuple(columns), tuple(key), tuple(rows + dice.some(rows, 0, 2)), home.name, indexes,
                       padding, is_analyzed=dice.chance(0.8) or padding > 0)


def placed_tables(dice: Dice, vocabulary: Vocabulary, homes: Sequence[str], is_padded: bool) -> tuple[PlacedTable, ...]:
    """They take the homes in turn. Only the first can be padded."""
    return tuple(placed_table(dice, vocabulary, HOMES[homes[index % len(homes)]], f"t{index}", size,
                              PADDING if is_padded and index == 0 else 0)
                 for index, size in enumerate(random_sizes(dice)))
