"""The types, values and operations that tables and queries are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harness.generated.dice import Dice


@dataclass(frozen=True)
class Vocabulary:
    """The fields of a template name the types of its arguments. T is that of the result, and in a test any one type."""

    weights: Mapping[str, float]
    values: Mapping[str, list[str]]
    operations: Mapping[str, list[str]]
    tests: list[str]

    def types(self, dice: Dice, count: int) -> list[str]:
        """The first is always an integer, so that any two relations can be joined."""
        return ["integer", *dice.choices(list(self.weights), list(self.weights.values()), k=count - 1)]


PLAIN = Vocabulary(
    weights={"integer": 8, "numeric": 2, "text": 3, "date": 1, "boolean": 1},
    # Few values, so that joins match. Every numeric has two decimals, so that equal values print alike.
    values={
        "integer": ["0", "1", "2", "3", "1", "2", "-1"],
        "numeric": ["0.00", "1.00", "1.50", "2.00", "-0.25"],
        "text": ["''", "'x'", "'x'", "'X'", "'xy'", "'1'", "'longer than a view holds'"],
        "date": ["'2031-02-28'", "'2031-03-01'", "'2031-03-02'"],
        "boolean": ["true", "false"],
    },
    operations={
        "integer": ["({T} + {T})", "({T} - {T})", "({T} + 1)", "({T} * 2)", "({T} % 2)", "abs({T})", "length({text})",
                    "({date} - {date})", "(6 / nullif({T}, 0))"],
        "numeric": ["({T} + {T})", "({T} - {integer})", "({T} * 2)", "({integer} + 0.50)"],
        "text": ["lower({T})", "({T} || {T})", "left({T}, 1)", "({integer})::text"],
        "date": ["({T} + 1)", "({T} - 1)"],
    },
    tests=["({T} IS NULL)", "({T} IS NOT NULL)", "({T} IS NOT NULL)", "({T} IS DISTINCT FROM {T})",
           "({T} IS NOT DISTINCT FROM {T})", "({T} BETWEEN {T} AND {T})", "({T} NOT BETWEEN {T} AND {T})",
           "({T} IN ({T}, {T}, {T}))", "({T} NOT IN ({T}, {T}))", "({text} LIKE 'x%')", "({text} NOT LIKE '_')",
           "({integer} <= {numeric})"])

WIDE = "numeric(20)"  # holds an unsigned bigint, and has no decimals
LETTERS = {"text": "s", "timestamptz": "z", WIDE: "u"}

# The texts of a family are equal, or sort otherwise, under some collation, or else break careless quoting.
TEXT_FAMILIES = [["", " "], ["e", "é", "É"], ["é", "e\u0301", "f"], ["ß", "ss", "s"], ["x\\", "x\\y", "x\\\\y"],
                 ["x'y", 'x"y', "x`,y"], ["x%", "x_", "xy"], ["😀", "😁", "ｚ"], ["1", "1 ", "01"], ["x\t", "x  "],
                 ["€", "ÿ", "Z"], ["?", "$1", "NULL"], ["longer than a view holds", "Longer than a view holds"]]
# Around midnight in the servers' zone and in UTC, and where New York's clocks skip an hour or repeat one.
MOMENTS = [["2031-02-28 18:30:00", "2031-03-01 05:30:00"], ["2031-02-28 23:59:59.999999", "2031-03-01 00:00:00.5"],
           ["2031-03-09 02:30:00", "2031-03-09 03:30:00", "2031-03-09 07:30:00"],
           ["2031-11-02 01:30:00", "2031-11-02 05:30:00", "2031-11-02 06:30:00"]]
PATTERNS = ["x", "x_", "X%", "% ", "%e%", "x\\%", "x\\_", "%\\\\%", "_", "%''%"]
# Doubles stay exact, so that no sum depends on its order, and none becomes -0.
HOSTILE_OPERATIONS = {
    "integer": ["({T} / 2)", "strpos({text}, {text})", "extract(hour FROM {timestamptz})::integer",
                "extract(day FROM {timestamp})::integer", "extract(year FROM {date})::integer",
                "({numeric})::integer", "({float8})::bigint"],
    "numeric": ["round({T} * 0.25, 2)", "abs({T})"],
    "text": ["upper({T})", "rtrim({T})", "substr({T}, 2)", "replace({T}, 'x', 'e')", "concat({T}, {T})",
             "({date})::text"],
    "date": ["({timestamp})::date", "({timestamptz})::date"],
    "float8": ["({T} + {T})", "({T} - {integer})", "({T} * 2)", "abs({T})", "({numeric})::float8"],
    "timestamp": ["({T} + interval '1 day')", "date_trunc('day', {T})", "({timestamptz})::timestamp",
                  "({date})::timestamp"],
    "timestamptz": ["({T} + interval '1 day')", "({T} - interval '1 hour')", "date_trunc('day', {T})",
                    "({timestamp})::timestamptz", "({timestamp} AT TIME ZONE 'UTC')"],
    WIDE: ["({T} - {T})", "({T} + 1)", "({T} - {integer})"],
}
MIXED_TESTS = ["({timestamptz} = {timestamp})", "({timestamptz} >= {date})", "({timestamp} <= {date})",
               "({float8} = {numeric})", "({float8} > {integer})", f"({{{WIDE}}} = {{integer}})",
               "({text} ILIKE 'x%')", "starts_with({text}, {text})"]


def names(types: Sequence[str]) -> list[str]:
    """A column's name tells its type: i0, i1, n0, s0, d0, b0."""
    return [f"{LETTERS.get(kind, kind[0])}{types[:index].count(kind)}" for index, kind in enumerate(types)]


def literals(*texts: str) -> list[str]:
    return ["'" + text.replace("'", "''") + "'" for text in texts]


def hostile(dice: Dice) -> Vocabulary:
    """What databases disagree about. Each has only a few families of values, so that joins still match."""
    texts = [text for family in dice.some(TEXT_FAMILIES, 1, 3) for text in family]
    moments = literals("2031-03-01 00:00:00", *(moment for family in dice.some(MOMENTS, 1, 2) for moment in family))
    return Vocabulary(
        weights={**PLAIN.weights, "integer": 6, "text": 8, "float8": 1, "timestamp": 1.5, "timestamptz": 1.5, WIDE: 1},
        values={**PLAIN.values, "text": literals("x", "x", "X", "x ", *texts),
                "float8": literals("0", "1", "1.5", "2.5", "-0.25", "16777217"),
                "timestamp": moments, "timestamptz": moments,
                WIDE: literals("0", "1", "2", str(2**63), str(2**64 - 2), str(2**64 - 1))},
        operations={kind: PLAIN.operations.get(kind, []) + more for kind, more in HOSTILE_OPERATIONS.items()},
        tests=[*PLAIN.tests, *dice.some(MIXED_TESTS, 3, 3),
               *(f"({{text}} {dice.pick('', 'NOT ')}LIKE '{pattern}')" for pattern in dice.some(PATTERNS, 3, 3))])
