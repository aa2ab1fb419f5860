"""Every function, operator and cast of the three languages gives a value or an error for the edges of each type. Under
`./dev sanitize` this finds arithmetic that overflows. WEFT_EXTREME_CALLS sets the number of calls for each."""

import os
import random
from collections.abc import Callable, Iterator

import psycopg
import pytest

from harness.process import weft
from harness.serving import Served, serve
from harness.sparql.rdf import XSD

CALLS = int(os.environ.get("WEFT_EXTREME_CALLS", "3"))
WHOLE = ["0", "1", "-1", "2", "64", "1000", "2147483647", "-2147483648"]
LONG = [*WHOLE, "9223372036854775807", "-9223372036854775808"]
EXACT = [*LONG, "0.5", "-1.5", "9" * 38, "-" + "9" * 38, "0." + "0" * 37 + "1"]
TEXTS = ["", " ", "a", "é🍵", "%", "(", "day", "year", "epoch", "UTC", "Europe/Oslo", "YYYY J", "999D99", "{}", "1"]
VALUES = {
    "smallint": ["0", "-1", "32767", "-32768"], "integer": WHOLE, "bigint": LONG,
    "numeric": [*EXACT, "NaN", "Infinity"], "real": ["0", "-0", "3.4e38", "1e-45", "NaN"],
    "double precision": [*LONG, "1.7e308", "5e-324", "NaN", "-Infinity"],
    "text": TEXTS, "bytea": ["", "\\xff00"], "boolean": ["t"],
    "date": ["4713-01-01 BC", "5874897-12-31", "2031-02-28", "infinity", "-infinity"], "time": ["00:00", "24:00"],
    **dict.fromkeys(["timestamp without time zone", "timestamp with time zone"],
                    ["4713-01-01 BC", "294276-12-31 23:59:59", "2031-03-30 02:30", "infinity", "-infinity"]),
    "interval": ["0", "1 us", "-1 mon", "178956970 years", "-2147483648 days", "2562047788 hours", "-2562047788 hours"],
    **dict.fromkeys(["json", "jsonb"], ["null", "[]", '{"a": [1e400]}', '"a"', "-0"]),
    "integer[]": ["{}", "{NULL}", "{2147483647,-2147483648}"], "text[]": ["{}", "{a,NULL}", "{-2147483648}"],
}
IN_ALGEBRA = [*EXACT, *(f'"{text}"' for text in TEXTS), "NULL", "[]", "[1, NULL]", "DATE '0001-01-01'",
              "DATE '9999-12-31'", "TIMESTAMP '9999-12-31T23:59:59Z'", "TIMESTAMPTZ '0001-01-01T00:00+18:00'",
              "DURATION 'P178956970Y'", "DURATION '-PT2562047788H'", "TIME '23:59:59'"]
IN_SPARQL = [*EXACT, "1.7e308", *(f'"{text}"' for text in TEXTS), '"a"@en', "<urn:a>", '"NaN"^^xsd:double',
             *(f'"{year}-12-31T24:00:00{zone}"^^xsd:dateTime'
               for year in ["-4713", "294276"] for zone in ["", "-14:00"])]
SPARQL_FUNCTIONS = {1: "ABS CEIL FLOOR ROUND YEAR SECONDS TIMEZONE TZ IRI UCASE "
                       "xsd:integer xsd:decimal xsd:float xsd:dateTime",
                    2: "SUBSTR STRDT STRLANG REGEX STRBEFORE", 3: "SUBSTR REPLACE"}
OPERATORS = "+ - * / % ^ << >> || < -> #> @> ~ ~~".split()


@pytest.fixture(scope="module")
def served() -> Iterator[Served]:
    with serve("--quiet", "--timeout=2s", "--memory-limit=200MB", "--threads=1") as running:
        yield running


def literal(dice: random.Random, kind: str) -> str:
    if kind not in VALUES or dice.random() < 0.2:
        kind = dice.choice(list(VALUES))
    return f"'{dice.choice(VALUES[kind])}'::{kind}"


def sql_calls(dice: random.Random) -> Iterator[str]:
    functions = weft("""SELECT proname, ARRAY(SELECT format_type(type, NULL) FROM unnest(proargtypes) type) AS types
                        FROM pg_proc WHERE pronargs > 0 AND prokind <> 'w' AND proname !~ '^pg_|^has_'
                        ORDER BY 1""", "--format=json").json()
    for _ in range(CALLS):
        for function in functions:
            arguments = ", ".join(literal(dice, kind) for kind in function["types"])
            yield f'SELECT "{function["proname"]}"({arguments}) LIMIT 3'
        for kind in VALUES:
            others = [kind, "interval", "bigint", "double precision"]
            yield from (f"SELECT {literal(dice, kind)} {operator} {literal(dice, dice.choice(others))}"
                        for operator in OPERATORS)
            yield from (f"SELECT ({literal(dice, kind)})::{other}" for other in VALUES)


def algebra_calls(dice: random.Random) -> Iterator[str]:
    for name, least, most in weft("π name, arity, max_arity (relix.functions);", "--lang=algebra").rows() * CALLS:
        count = dice.randint(int(least), min(max(int(most or 0), int(least)), int(least) + 2))
        yield f"SELECT * FROM algebra($$π {name}({', '.join(dice.choices(IN_ALGEBRA, k=count))}) → v (UNIT)$$)"


def sparql_calls(dice: random.Random) -> Iterator[str]:
    for _ in range(CALLS * 4):
        values = [f"{name}({', '.join(dice.choices(IN_SPARQL, k=count))})"
                  for count, names in SPARQL_FUNCTIONS.items() for name in names.split()]
        values += [f"{dice.choice(IN_SPARQL)} {operator} {dice.choice(IN_SPARQL)}" for operator in "+-*/<="]
        yield from (f"SELECT * FROM sparql($$PREFIX xsd: <{XSD}> SELECT ({value} AS ?v) {{}}$$)" for value in values)


@pytest.mark.parametrize("calls", [sql_calls, algebra_calls, sparql_calls])
def test_value_or_error(served: Served, calls: Callable[[random.Random], Iterator[str]]) -> None:
    answered = 0
    with served.connect() as connection:
        for query in calls(random.Random(CALLS)):
            try:
                connection.execute(query.encode())
                answered += 1
            except psycopg.Error as failure:
                assert failure.sqlstate not in (None, "XX000"), f"{query}: {failure}"
    assert answered > 20 * CALLS
