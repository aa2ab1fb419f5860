"""Each of Weft's types to Arrow and back, and each of Arrow's into Weft."""

import math
import random
import tempfile
import uuid
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from adbc_driver_manager import dbapi

from adbc_case import Case

NUMERIC = pa.decimal256(76, 46)
INTERVAL = pa.month_day_nano_interval()
UUID = uuid.UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")
LONG = "a text that is too long to be inline: æøå😀"
PAIRS = pa.list_(pa.struct([("key", pa.string()), ("value", pa.int32())]))

# SQL, and the type and the value that it gives.
RESULTS: list[tuple[str, Any, Any]] = [
    ("true", pa.bool_(), True),
    ("(-32768)::smallint", pa.int16(), -32768),
    ("2147483647", pa.int32(), 2147483647),
    ("'-9223372036854775808'::bigint", pa.int64(), -2**63),
    ("(-12.34)::numeric(4, 2)", pa.decimal128(4, 2), Decimal("-12.34")),
    (f"'-{'9' * 38}'::numeric(38, 0)", pa.decimal128(38, 0), Decimal("-" + "9" * 38)),
    ("'-1.50'::numeric", NUMERIC, Decimal("-1.5")),
    (f"'{'9' * 30}.{'9' * 8}'::numeric", NUMERIC, Decimal(f"{'9' * 30}.{'9' * 8}")),
    ("'1e-46'::numeric", NUMERIC, Decimal("1e-46")),
    ("0.5::real", pa.float32(), 0.5),
    ("'-Infinity'::float8", pa.float64(), -math.inf),
    ("''", pa.string(), ""),
    (f"'{LONG}'", pa.string(), LONG),
    (r"'\x00ff'::bytea", pa.binary(), b"\x00\xff"),
    ("date '1969-12-31'", pa.date32(), date(1969, 12, 31)),
    ("time '23:59:59.999999'", pa.time64("us"), time(23, 59, 59, 999999)),
    ("timestamp '0001-01-01 00:00:00.000001'", pa.timestamp("us"), datetime(1, 1, 1, 0, 0, 0, 1)),
    ("timestamptz '2031-05-09 07:15+02'", pa.timestamp("us", "UTC"), datetime(2031, 5, 9, 5, 15, tzinfo=timezone.utc)),
    ("interval '-1 year 2 days 3 microseconds'", INTERVAL, (-12, 2, 3000)),
    (f"'{UUID}'::uuid", pa.uuid(), UUID),
    ("""'{"b":  1, "a": 2}'::json""", pa.json_(), '{"b":  1, "a": 2}'),
    ("""'{"b":  1, "a": 2}'::jsonb""", pa.json_(), '{"a": 2, "b": 1}'),
    ("ARRAY[[1, NULL], [3, 4]]", pa.list_(pa.list_(pa.int32())), [[1, None], [3, 4]]),
    ("ARRAY[0.5::numeric, NULL]", pa.list_(NUMERIC), [Decimal("0.5"), None]),
    ("ROW(1, ARRAY['x'])", pa.struct([("f1", pa.int32()), ("f2", pa.list_(pa.string()))]), {"f1": 1, "f2": ["x"]}),
]

# An array, and the type that it comes back in, to which pyarrow's own cast must agree.
WIDENED: list[tuple[Any, list[Any], Any]] = [
    (pa.null(), [None], pa.string()),
    (pa.bool_(), [True, False, True], pa.bool_()),
    (pa.int8(), [-128, 127], pa.int16()),
    (pa.uint8(), [255], pa.int16()),
    (pa.uint16(), [65535], pa.int32()),
    (pa.uint32(), [2**32 - 1], pa.int64()),
    (pa.uint64(), [2**64 - 1], pa.decimal128(20, 0)),
    (pa.float16(), [np.float16(-1.5), np.float16(6e-8), np.float16("inf")], pa.float32()),
    (pa.decimal32(9, 2), [Decimal("-9999999.99")], pa.decimal128(9, 2)),
    (pa.decimal64(18, 0), [Decimal(10**18 - 1)], pa.decimal128(18, 0)),
    (pa.decimal256(20, 3), [Decimal("-1.125")], pa.decimal128(20, 3)),
    (pa.decimal256(60, 40), [Decimal("-123456.5"), Decimal(0), Decimal("1e-40")], NUMERIC),
    (pa.decimal128(3, -2), [Decimal("-1.2e3")], NUMERIC),
    *((kind, ["", "twelve bytes", "thirteen byte", LONG], pa.string())
      for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, [b"", b"\xff" * 40], pa.binary()) for kind in (pa.large_binary(), pa.binary_view())),
    (pa.binary(16), [b"\xfe" * 16], pa.binary()),
    (pa.date64(), [date(1900, 2, 28)], pa.date32()),
    *((kind, [time(23, 59, 58)], pa.time64("us")) for kind in (pa.time32("s"), pa.time32("ms"), pa.time64("ns"))),
    *((pa.timestamp(unit), [datetime(1969, 12, 31, 23, 59, 59)], pa.timestamp("us")) for unit in ("s", "ms", "ns")),
    (pa.timestamp("ms", "Asia/Tokyo"), [datetime(2031, 1, 1, tzinfo=timezone.utc)], pa.timestamp("us", "UTC")),
    (pa.large_list(pa.string()), [[], [LONG, None]], pa.list_(pa.string())),
    (pa.list_(pa.int8(), 2), [[1, None], [3, 4]], pa.list_(pa.int16())),
    (pa.struct([("a", pa.list_(pa.uint8()))]), [{"a": None}, {"a": [1]}], pa.struct([("a", pa.list_(pa.int16()))])),
    (pa.dictionary(pa.int8(), pa.string()), [LONG, "b", LONG], pa.string()),
]


def with_nulls(values: list[Any], kind: Any) -> pa.Array:
    """More rows than one batch has, at an offset that is no multiple of 8."""
    return pa.array(random.Random(1).choices([*values, None], k=2500), kind).slice(3)


class Types(Case):
    def round_trip(self, array: Any) -> Any:
        self.cursor.adbc_ingest("t", pa.table({"v": array}), "replace")
        return self.table("SELECT v FROM t")["v"].combine_chunks()

    def test_results_and_their_way_back(self) -> None:
        for sql, kind, value in RESULTS:
            with self.subTest(sql):
                query = f"SELECT CASE WHEN i = 1 THEN {sql} END AS v FROM generate_series(1, 2) i"
                table = self.table(query)
                self.assertEqual((table["v"].type, table["v"].to_pylist()), (kind, [value, None]))
                self.assertEqual(self.cursor.adbc_execute_schema(query), table.schema)
                self.cursor.adbc_ingest("t", table, "replace")
                self.assertEqual(self.table("SELECT * FROM t"), table)
                self.assertEqual(self.rows("SELECT pg_typeof(v)::text FROM t"),
                                 self.rows(f"SELECT pg_typeof(v)::text FROM ({query}) q"))

    def test_other_types_widen(self) -> None:
        for kind, values, wanted in WIDENED:
            with self.subTest(str(kind)):
                array = with_nulls(values, kind)
                self.assertEqual(self.round_trip(array), array.cast(wanted))

    def test_types_that_change_their_form(self) -> None:
        for array, wanted in [
            *((pa.array([timedelta(days=-2, seconds=1), None], pa.duration(unit)),
               pa.array([(0, 0, -172_799 * 10**9), None], INTERVAL)) for unit in ("s", "ms", "us", "ns")),
            (pa.array([[("a", 1), ("b", None)], None, []], pa.map_(pa.string(), pa.int32())),
             pa.array([[{"key": "a", "value": 1}, {"key": "b", "value": None}], None, []], PAIRS)),
            *((kind.from_arrays([2, 0, 1], [1, 3, 0], pa.array([1, 2, 3])), pa.array([[3], [1, 2, 3], []]))
              for kind in (pa.ListViewArray, pa.LargeListViewArray)),
            (pa.array([Decimal(12)], pa.decimal128(2, 0)).view(pa.decimal128(2, 5)),
             pa.array([Decimal("0.00012")], NUMERIC)),
            (pa.RunEndEncodedArray.from_arrays([2, 3, 6], ["a", None, "c"]).slice(1, 4),
             pa.array(["a", None, "c", "c"])),
            (pa.DictionaryArray.from_arrays(pa.array([1, None, 0], pa.uint64()), pa.array([0, None, 7]).slice(1)),
             pa.array([7, None, None])),
        ]:
            with self.subTest(str(array.type)):
                self.assertEqual(self.round_trip(array), wanted)

    def test_what_lies_under_a_null_is_not_looked_at(self) -> None:
        broken = pa.array([b"\xff", b"fine"]).view(pa.string())
        mask = pa.array([True, False])
        self.assertEqual(self.round_trip(pa.StructArray.from_arrays([broken], ["s"], mask=mask)).to_pylist(),
                         [None, {"s": "fine"}])
        self.assertEqual(self.rows("SELECT (v).s FROM t"), [(None,), ("fine",)])
        self.assertEqual(self.round_trip(pa.ListArray.from_arrays([0, 1, 2], broken, mask=mask)).to_pylist(),
                         [None, ["fine"]])

    def test_values_that_weft_cannot_hold(self) -> None:
        for array, message in [
            (pa.array([b"a\xff"]).view(pa.string()), "not valid UTF-8"),
            (pa.array([1001], pa.timestamp("ns")), "has nanoseconds"),
            (pa.array([(0, 0, 1)], INTERVAL), "has nanoseconds"),
            (pa.array([2**62], pa.timestamp("s")), "out of range for the type timestamp"),
            (pa.array([2**62], pa.duration("s")), "out of range for the type interval"),
            (pa.array([-2**31], pa.date32()), "out of range for the type date"),
            (pa.array([1]).view(pa.date64()), "time of day"),
            (pa.array([-1]).view(pa.time64("us")), "out of range for the type time"),
            (pa.array([Decimal("1" * 39)], pa.decimal256(39, 0)), "out of range for the type numeric"),
            (pa.array([Decimal(100)], pa.decimal128(3, 0)).view(pa.decimal128(2, 0)), r"numeric\(2,0\)"),
            (pa.array(["{"], pa.json_()), "no value of the type json"),
            (pa.DictionaryArray.from_arrays([2], ["a"], safe=False), "past its end"),
            (pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]), "is a union"),
        ]:
            with self.subTest(message), self.fails(f'Arrow column "v".*{message}'):
                self.cursor.adbc_ingest("t", pa.table({"v": array}))

    def test_values_that_arrow_cannot_hold(self) -> None:
        for sql in ["'NaN'::numeric", "'NaN'::numeric(5, 1)", "'NaN'::numeric(30, 1)", "'Infinity'::numeric",
                    "'1e30'::numeric", "'1e-47'::numeric", "'infinity'::date", "'-infinity'::date", "time '24:00'",
                    "'-infinity'::timestamp", "timestamp '294276-12-31'", "interval '2562048 hours'",
                    "ARRAY['infinity'::timestamptz]"]:
            with self.subTest(sql), self.fails('column "v" holds .*\n.*cast', dbapi.DataError):
                self.table(f"SELECT {sql} AS v")

    def test_other_forms_of_numeric(self) -> None:
        query = "SELECT unnest(ARRAY['1.50', 'NaN', '-Infinity', '1e-50']::numeric[]) AS v"
        texts = self.table(f"SET arrow_numeric = 'text'; {query}")
        self.assertEqual(texts["v"].to_pylist(), ["1.50", "NaN", "-Infinity", f"0.{'0' * 49}1"])
        self.cursor.adbc_ingest("t", texts)
        self.assertEqual(self.rows("SELECT v + v FROM t LIMIT 2"), [("3.00",), ("NaN",)])
        doubles = self.rows(f"SET arrow_numeric = 'double'; {query}")
        self.assertEqual(str(doubles), "[(1.5,), (nan,), (-inf,), (1e-50,)]")

    def test_types_of_the_algebra(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "t.json").write_text('[{"v": 1.5}, {"v": "a"}, {"v": {"b": [true, null]}}, {}]')
            self.cursor.adbc_statement.set_options(**{"weft.lang": "algebra"})
            table = self.table(f"""source T from json("{folder}/t.json");
                                   query {{ π v, to_timestamptz('2031-05-09T07:15:00+02:00') → at (T) }};""")
        self.assertEqual(table.schema.types, [pa.json_(), pa.string()])
        self.assertEqual(table.to_pydict(), {"v": ["1.5", '"a"', '{"b":[true,null]}', None],
                                             "at": ["2031-05-09T07:15:00+02:00"] * 4})
        self.cursor.adbc_statement.set_options(**{"weft.lang": "sql"})
        self.cursor.adbc_ingest("t", table)
        self.assertTrue(self.table("SELECT * FROM t").equals(table, check_metadata=True))

    def test_rdf_terms(self) -> None:
        xsd, rdf = "http://www.w3.org/2001/XMLSchema#", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        self.cursor.adbc_statement.set_options(**{"weft.lang": "sparql"})
        table = self.table('SELECT ?v { VALUES ?v { <urn:a> "tea"@en 01 "x" UNDEF } }')
        self.assertEqual([term and tuple(term.values()) for term in table["v"].to_pylist()], [
            ("uri", "urn:a", None, None), ("literal", "tea", rdf + "langString", "en"),
            ("literal", "01", xsd + "integer", None), ("literal", "x", xsd + "string", None), None])
        self.cursor.adbc_statement.set_options(**{"weft.lang": "sql"})
        self.cursor.adbc_ingest("t", table)
        self.assertEqual(self.table("SELECT * FROM t"), table)
        self.assertEqual(self.rows("SELECT DISTINCT pg_typeof(v)::text FROM t"), [("RDF term",)])
