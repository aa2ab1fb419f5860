"""Random ways to spread small tables over databases and files."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from harness.generated.dice import Dice
from harness.generated.tables import Column, Table, random_tables
from harness.generated.vocabulary import PLAIN

# A source's name starts with its kind. One that stands twice has two shards.
CLUSTERS = ["lite0 lite1", "pg0 pg1", "lite0 lite1 lite2", "pg0 my0 lite0 csv0", "pg0 pg1 pg0", "my0 lite0",
            "csv0 csv1 lite0", "lite0 pg0 lite1 lite2", "lite0 lite0"]


def unquoted(literal: str) -> str:
    return literal.strip("'")


def sort_key(column: Column, literal: str) -> tuple[bool, Decimal, str]:
    """NULL comes last."""
    is_number = column.type in ("integer", "numeric") and literal != "NULL"
    return literal == "NULL", Decimal(literal if is_number else 0), "" if is_number else unquoted(literal)


@dataclass(frozen=True)
class SpreadTable(Table):
    """As text, it is the whole table. Without homes it stays in memory."""

    distribution: str = "random"
    homes: tuple[str, ...] = ()
    shard_keys: tuple[str, ...] = ()
    function: str = ""  # modulo, bounds, or none that Weft knows
    bounds: tuple[tuple[str, ...], ...] = ()
    group: str = ""
    is_reversed: bool = False  # in the catalog's list
    salt: int = 0

    def needed(self) -> set[str]:
        return super().needed() | set(self.shard_keys)

    def shard_of(self, number: int, row: Sequence[str]) -> int:
        values = {column.name: (column, value) for column, value in zip(self.columns, row)}
        columns, keys = zip(*(values[key] for key in self.shard_keys)) if self.shard_keys else ((), ())
        if self.distribution == "round_robin":
            return number % len(self.homes)
        if self.function == "modulo" and keys[0] != "NULL":
            return int(keys[0]) % len(self.homes)
        if self.function == "bounds" and keys[0] != "NULL":
            bounds = [list(map(sort_key, columns, bound)) for bound in self.bounds]
            return bisect_right(bounds, list(map(sort_key, columns, keys))[:len(bounds[0])])
        salt = self.group if self.group and "NULL" not in keys else self.salt
        return zlib.crc32(f"{salt} {keys or (number, row)}".encode()) % len(self.homes)

    def shards(self) -> Iterator[tuple[str, Table]]:
        """Each with its home."""
        for shard, home in enumerate(self.homes):
            rows = (row for number, row in enumerate(self.rows)
                    if self.distribution == "broadcast" or self.shard_of(number, row) == shard)
            yield home, Table(f"{self.name}_{shard}", self.columns, self.key, tuple(rows))

    def section(self) -> dict[str, object]:
        shards = [f"{home}.{table.name}" for home, table in self.shards()]
        section = {"shards": shards[::-1] if self.is_reversed else shards, "distribution": self.distribution,
                   "keys": self.shard_keys, "colocate": self.group, "function": "modulo" * (self.function == "modulo"),
                   "bounds": [list(map(unquoted, bound)) for bound in self.bounds]}
        return {name: value for name, value in section.items() if value}


def keyed(dice: Dice, table: SpreadTable, model: SpreadTable | None) -> SpreadTable:
    """Hashed or ranged, and like the model if there is one."""
    names = [column.name for column in table.columns]
    if model and set(model.shard_keys) <= set(names):
        may_reverse = not model.function and len(set(model.homes)) == len(model.homes)
        return replace(table, distribution=model.distribution, shard_keys=model.shard_keys, function=model.function,
                       bounds=model.bounds, group=model.group, is_reversed=may_reverse and dice.chance(0.3))
    keys = tuple(dice.pick(["i0"], ["i0"], dice.some(names, 1, 1), dice.some(names, 1, 2)))
    table = replace(table, shard_keys=keys, group=f"group_{table.name}" * dice.chance(0.7))
    if dice.chance(0.6):
        is_modulo = len(keys) == 1 and keys[0].startswith("i") and dice.chance(0.6)
        return replace(table, distribution="hash", function="modulo" * is_modulo)
    columns = [table.columns[names.index(key)] for key in keys[:dice.randint(1, len(keys))]]
    bounds = [tuple(dice.choice(PLAIN.values[column.type]) for column in columns) for _ in table.homes[1:]]
    bounds.sort(key=lambda bound: list(map(sort_key, columns, bound)))
    return replace(table, distribution="range", function="bounds" * bool(bounds), bounds=tuple(bounds))


def spread_tables(dice: Dice, cluster: Sequence[str]) -> tuple[SpreadTable, ...]:
    """Most share the cluster, and the first one's layout."""
    tables: list[SpreadTable] = []
    for whole in random_tables(dice):
        homes = tuple(cluster if not tables or dice.chance(0.85) else [*dice.some(cluster, 0, 2), "lite0"])
        if any(column.type == "boolean" for column in whole.columns):  # which MariaDB lacks
            homes = tuple(home.replace("my0", "lite2") for home in homes)
        if any(set(row) == {"NULL"} for row in whole.rows):  # which in CSV is an empty row, and so none
            homes = tuple(home.replace("csv", "lite_for_") for home in homes)
        table = SpreadTable(whole.name, whole.columns, whole.key, whole.rows, homes=homes, salt=dice.randrange(1000))
        model = tables[0] if tables and tables[0].homes == homes else None
        tables.append(dice.make(
            (8, lambda: keyed(dice, table, model)),
            (1, lambda: keyed(dice, table, None)),
            (4 * bool(tables), lambda: replace(table, distribution="broadcast")),
            (1, lambda: replace(table, distribution=dice.pick("random", "round_robin"))),
            (2 * bool(tables), lambda: replace(table, homes=()))))
    return tuple(tables)
