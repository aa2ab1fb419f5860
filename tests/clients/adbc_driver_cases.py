"""Queries, parameters, ingestion, transactions, metadata and failures."""

import ctypes
import gc
import itertools
import tempfile
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import adbc_driver_manager as manager
import pandas as pd
import pyarrow as pa
from adbc_driver_manager import dbapi

from adbc_case import DRIVER, EXAMPLES, POSTGRES, SOURCES, Case

ENDLESS = "SELECT i FROM generate_series(1, 1000000000000) i"


class Queries(Case):
    options = SOURCES

    def test_joins_sources_with_a_pyarrow_table(self) -> None:
        self.cursor.adbc_ingest("wanted", pa.table({"sku": ["MUG-4", "KETTLE-1"], "times": [2, 3]}))
        rows = self.rows("""
            SELECT sku, k.units * w.times, k.weight, (SELECT count(*) > 0 FROM shop.stores)
            FROM pg.stock k JOIN wanted w USING (sku) JOIN files.products p USING (sku) ORDER BY sku""")
        self.assertEqual(rows, [("KETTLE-1", 12, Decimal("1.25"), True), ("MUG-4", 18, None, True)])

    def test_options_of_the_database(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            catalog = Path(folder, "catalog.toml")
            catalog.write_text('[sources]\nhome = "${HOME_ADDRESS}"\n')
            self.cursor = self.cursor_of(self.connect({
                "weft.catalog": f"{catalog}\n{EXAMPLES}/catalog.toml", "weft.define.HOME_ADDRESS": str(EXAMPLES),
                "uri": POSTGRES, "weft.set.timezone": "Asia/Tokyo", "weft.data": f"{EXAMPLES}/makers.ttl",
                "weft.graph.urn:g": f"{EXAMPLES}/makers.ttl"}, conn_kwargs={"weft.attach.own": str(EXAMPLES)}))
        rows = self.rows("""
            SELECT (SELECT count(*) FROM main.stock), (SELECT count(*) FROM best_city),
              (SELECT count(*) FROM home.products) = (SELECT count(*) FROM own.products),
              timestamptz '2031-01-01Z'::text,
              (SELECT count(*) FROM sparql('SELECT * { ?s ?p 1852 GRAPH <urn:g> { ?s ?p ?o } }'))""")
        self.assertEqual(rows, [(2, 1, True, "2031-01-01 09:00:00+09", 1)])

    def test_wrong_options(self) -> None:
        for options, message in [({"weft.colour": "red"}, 'no option "weft.colour"'),
                                 ({"weft.set.threads": "many"}, "threads"),
                                 ({"weft.federation": "/nowhere.ttl"}, "nowhere.ttl")]:
            with self.subTest(message), self.fails(message):
                self.connect(options)

    def test_each_statement_has_its_language(self) -> None:
        other = self.cursor_of(self.connection)
        other.adbc_statement.set_options(**{"weft.lang": "algebra"})
        other.execute("query { π units (σ sku = $wanted (pg.stock)) };", pa.record_batch({"wanted": ["MUG-4"]}))
        self.assertEqual(self.rows("SELECT 1"), [(1,)])
        self.assertEqual(other.fetchall(), [(9,)])
        other.adbc_statement.set_options(**{"weft.lang": "sparql"})
        self.assertEqual(other.adbc_execute_schema("SELECT ?a ?b {}").names, ["a", "b"])

    def test_a_script_gives_its_last_result(self) -> None:
        self.assertEqual(self.rows("CREATE TABLE t (a int); INSERT INTO t VALUES (7); SELECT 1; TABLE t"), [(7,)])
        self.assertEqual(self.table("INSERT INTO t VALUES (8), (9)").num_columns, 0)
        self.assertEqual(self.cursor.rowcount, 2)
        self.assertEqual(self.table("").num_rows, 0)
        self.assertEqual(self.table("SELECT a FROM t WHERE false").schema.names, ["a"])
        self.assertEqual(self.table("EXPLAIN INSERT INTO t SELECT * FROM t").schema.names, ["QUERY PLAN"])

    def test_settings_last_as_long_as_in_postgresql(self) -> None:
        self.assertEqual(self.rows("SET LOCAL timezone = 'Asia/Tokyo'; SHOW timezone"), [("Asia/Tokyo",)])
        self.assertEqual(self.rows("SHOW timezone"), [("UTC",)])
        self.assertEqual(self.rows("SELECT set_config('timezone', 'Europe/Oslo', false)"), [("Europe/Oslo",)])
        self.assertEqual(self.rows("SHOW timezone"), [("Europe/Oslo",)])

    def test_parameters(self) -> None:
        self.assertEqual(self.rows("SELECT $1 + 1, $2::date + 1, $3, $4 IS NULL, $5[2], left('abc', $1)",
                                   (2, "2031-01-01", Decimal("1.50"), None, [1.5, 2.5])),
                         [(3, date(2031, 1, 2), Decimal("1.50"), True, 2.5, "ab")])
        query = "SELECT units FROM pg.stock WHERE sku = $1"
        self.assertEqual(self.rows(query, ["x' OR '' = '"]), [])
        self.assertEqual(self.rows(query, pa.table({"1": ["MUG-4", None, "KETTLE-1"]})), [(9,), (4,)])
        self.assertEqual(self.table(query, pa.table({"1": pa.array([], pa.string())})).schema.names, ["units"])
        self.assertEqual(self.cursor.adbc_prepare("SELECT $3 FROM pg.stock WHERE units = $1").types[:2],
                         [pa.int32(), pa.null()])
        with self.fails(r"\$1 has no value"):
            self.rows(query)

    def test_many_rows_of_parameters(self) -> None:
        self.cursor.execute("CREATE TABLE t (a int, b text)")
        self.cursor.executemany("INSERT INTO t VALUES ($1, $2)", [(1, "x"), (2, None)])
        self.assertEqual(self.cursor.rowcount, 2)
        self.cursor.executemany("INSERT INTO t VALUES ($1, $2)", [])
        self.assertEqual(self.rows("TABLE t"), [(1, "x"), (2, None)])

    def test_results_stream_side_by_side(self) -> None:
        self.cursor.execute(ENDLESS)
        other = self.cursor_of(self.connection)
        other.execute(ENDLESS)
        self.assertEqual([(self.cursor.fetchone(), other.fetchone()) for _ in range(3000)][-1], ((3000,), (3000,)))

    def test_connections_run_at_once(self) -> None:
        def work(number: int) -> Any:
            with self.connection.adbc_clone() as connection, connection.cursor() as cursor:
                cursor.adbc_ingest("own", pa.table({"n": [number]}))
                cursor.execute("SELECT sum(n * units) FROM own, pg.stock")
                return cursor.fetchone()[0]

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(12))), [13 * number for number in range(12)])

    def test_results_outlive_their_handles(self) -> None:
        for order in itertools.permutations(range(2)):
            database = manager.AdbcDatabase(driver=DRIVER)
            connection = manager.AdbcConnection(database)
            statement = manager.AdbcStatement(connection)
            statement.set_sql_query(
                "CREATE TABLE t AS SELECT repeat('x', 20) || i AS v FROM generate_series(0, 8999) i; TABLE t")
            handle = statement.execute_query()[0]
            reader = pa.RecordBatchReader._import_from_c(handle.address)
            batches = []
            steps = [lambda: (batches.extend(reader), reader.close()),
                     lambda: (statement.close(), connection.close(), database.close())]
            for step in order:
                steps[step]()
            gc.collect()
            self.assertEqual(pa.Table.from_batches(batches)["v"].to_pylist(), [f"{'x' * 20}{i}" for i in range(9000)])

    def test_pandas(self) -> None:
        frame = pd.DataFrame({"n": [1, 2], "x": [0.5, None], "s": ["a", None], "c": pd.Categorical(["u", "v"]),
                              "at": pd.to_datetime(["2031-01-01 10:00:00.5", None])})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ResourceWarning)  # pandas leaves its cursors open
            for mode in ["fail", "replace", "append"]:
                self.assertEqual(frame.to_sql("frame", self.connection, index=False, if_exists=mode), 2)
            read = pd.read_sql("SELECT * FROM frame", self.connection)
        wanted = pd.concat([frame, frame], ignore_index=True).astype({"c": object, "at": "datetime64[us]"})
        pd.testing.assert_frame_equal(read, wanted)


class Failures(Case):
    def test_status_and_sqlstate(self) -> None:
        self.cursor.execute("CREATE TABLE t (a int PRIMARY KEY); INSERT INTO t VALUES (1)")
        for query, status, sqlstate in [
                ("SELEC 1", "INVALID_ARGUMENT", "42601"), ("TABLE nowhere", "NOT_FOUND", "42P01"),
                ("SELECT 1 / (a - 1) FROM t", "INVALID_DATA", "22012"),
                ("INSERT INTO t VALUES (1)", "INTEGRITY", "23505"),
                ("CREATE TABLE t (a int)", "ALREADY_EXISTS", "42P07"), ("DELETE FROM t", "NOT_IMPLEMENTED", "0A000"),
                ("SELECT * FROM 'nowhere.csv'", "IO", "58030"),
                (f"SET timeout = '50ms'; SELECT count(*) FROM ({ENDLESS}) e", "TIMEOUT", "57014")]:
            with self.subTest(query), self.assertRaises(dbapi.Error) as caught:
                self.cursor.execute(query)
            self.assertEqual((caught.exception.status_code.name, caught.exception.sqlstate), (status, sqlstate))

    def test_failure_in_mid_stream(self) -> None:
        self.cursor.execute("SELECT 1 / (500000 - i) FROM generate_series(1, 1000000) i")
        self.assertEqual(self.cursor.fetchone(), (0,))
        for _ in range(2):
            with self.fails("division by zero", dbapi.DataError) as caught:
                self.cursor.fetch_arrow_table()
            self.assertEqual(caught.exception.sqlstate, "22012")
        self.assertEqual(self.rows("SELECT 1"), [(1,)])

    def test_cancel_before_the_first_rows(self) -> None:
        for cancel in [self.cursor.adbc_cancel, self.connection.adbc_cancel]:
            ended = threading.Event()
            thread = threading.Thread(target=lambda: [cancel() for _ in iter(lambda: ended.wait(0.01), True)])
            thread.start()
            try:
                with self.fails("CANCELLED"):
                    self.cursor.execute(f"SELECT count(*) FROM ({ENDLESS}) e")
            finally:
                ended.set()
                thread.join()

    def test_cancel_ends_only_its_own_stream(self) -> None:
        other = self.cursor_of(self.connection)
        other.execute("SELECT * FROM generate_series(1, 100000)")
        self.cursor.execute(ENDLESS)
        self.cursor.adbc_cancel()
        with self.fails("CANCELLED"):
            self.cursor.fetch_arrow_table()
        self.assertEqual(other.fetch_arrow_table().num_rows, 100000)

    def test_no_password_is_shown(self) -> None:
        self.cursor = self.cursor_of(self.connect({"uri": POSTGRES.replace("@", "-wrong@")}))
        with self.fails("IO") as caught:
            self.rows("TABLE main.stock")
        self.assertNotIn("-wrong", str(caught.exception))

    def test_calls_out_of_turn(self) -> None:
        with self.fails("INVALID_STATE.*no query"):
            self.cursor.adbc_statement.execute_update()
        with self.fails("Substrait", dbapi.NotSupportedError):
            self.cursor.execute(b"plan")
        with self.fails("INVALID_STATE.*autocommit"):
            self.connect({}, autocommit=True).adbc_connection.commit()

    def test_warnings_can_be_read(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "t.csv").write_text("item,n\na,1\nb,2\nc,4\nTotal,7\n")
            self.rows(f"SELECT * FROM '{folder}/t.csv'")
        self.assertIn("otal", self.cursor.adbc_statement.get_option("weft.warnings"))

    def test_the_first_version_writes_no_further_than_its_table(self) -> None:
        initialize = ctypes.CDLL(DRIVER).AdbcDriverInit
        table = (ctypes.c_void_p * 64)()
        for version, status, functions in [(999, 2, 0), (1_000_000, 0, 27), (1_001_000, 0, 56)]:
            self.assertEqual(initialize(version, table, None), status)
            self.assertEqual([bool(each) for each in table[2:]], [True] * functions + [False] * (62 - functions))


class Ingestion(Case):
    def test_modes(self) -> None:
        one = pa.table({"a": [1]})
        with self.fails("NOT_FOUND"):
            self.cursor.adbc_ingest("t", one, "append")
        for mode, count in [("create_append", 1), ("create_append", 2), ("append", 3), ("replace", 1)]:
            self.assertEqual(self.cursor.adbc_ingest("t", one, mode), 1)
            self.assertEqual(self.rows("SELECT count(*) FROM t"), [(count,)])
        with self.fails("ALREADY_EXISTS"):
            self.cursor.adbc_ingest("t", one.to_batches()[0])
        with self.fails("only reads its sources"):
            self.cursor.adbc_ingest("t", one, db_schema_name="pg")
        with self.fails("two Arrow columns"):
            self.cursor.adbc_ingest("u", pa.table([[1], [2]], ["a", "a"]))

    def test_appending_is_an_insert_by_name(self) -> None:
        self.cursor.execute('''CREATE TABLE "a ""t" (id int PRIMARY KEY, "x"" y" text, day date, n int DEFAULT 5)''')
        self.cursor.adbc_ingest('a "t', pa.table({'x" y': ["v"], "day": [None], "id": [1]}), "append")
        for rows, message in [({"id": [2, 1]}, "INTEGRITY"), ({"id": [2**40]}, "out of range"),
                              ({"id": ["x"]}, "is integer"), ({"other": [1]}, 'no column "other"')]:
            with self.subTest(message), self.fails(message):
                self.cursor.adbc_ingest('a "t', pa.table(rows), "append")
        self.assertEqual(self.rows('TABLE "a ""t"'), [(1, "v", None, 5)])
        self.assertEqual(self.rows("SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'"),
                         [('a "t',)])

    def test_a_stream_that_fails_changes_nothing(self) -> None:
        def batches() -> Any:
            yield pa.record_batch({"a": [2]})
            raise RuntimeError("the tape tore")

        self.cursor.adbc_ingest("t", pa.table({"a": [1]}))
        for mode in ["append", "replace"]:
            with self.fails("the tape tore"):
                self.cursor.adbc_ingest("t", pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches()),
                                        mode)
        self.assertEqual(self.rows("TABLE t"), [(1,)])

    def test_the_memory_limit_holds(self) -> None:
        self.cursor.execute("SET memory_limit = '4MB'")
        with self.fails("memory limit"):
            self.cursor.adbc_ingest("t", pa.table({"a": range(1_000_000)}))

    def test_transactions(self) -> None:
        self.cursor.adbc_ingest("kept", pa.table({"a": [1]}))
        self.connection.commit()
        self.cursor.adbc_ingest("kept", pa.table({"a": [2]}), "append")
        self.cursor.execute("CREATE TABLE undone (a int); DROP TABLE kept")
        self.connection.rollback()
        self.assertEqual(self.rows("TABLE kept"), [(1,)])
        with self.fails("NOT_FOUND"):
            self.rows("TABLE undone")


class Metadata(Case):
    options = SOURCES

    def schemas(self, **filters: Any) -> Any:
        table = self.connection.adbc_get_objects(**filters).read_all()
        table.validate(full=True)
        return {schema["db_schema_name"]: schema["db_schema_tables"]
                for catalog in table.to_pylist() for schema in catalog["catalog_db_schemas"] or []}

    def test_info(self) -> None:
        info = self.connection.adbc_get_info()
        self.assertEqual((info["vendor_name"], info["driver_adbc_version"], info[3]), ("Weft", 1_001_000, True))
        self.assertIn(info["vendor_version"], self.rows("SELECT version()")[0][0])
        self.assertEqual(self.connection.adbc_get_table_types(), ["TABLE", "VIEW"])
        self.assertEqual((self.connection.adbc_current_catalog, self.connection.adbc_current_db_schema),
                         ("weft", "public"))

    def test_objects(self) -> None:
        self.cursor.execute("CREATE VIEW heavy AS SELECT sku FROM pg.stock")
        self.assertEqual(self.schemas(depth="catalogs"), {})
        self.assertEqual(self.schemas(catalog_filter="other"), {})
        self.assertEqual(self.schemas(depth="db_schemas", db_schema_filter="s_o%"), {"shop": None})
        views = self.schemas(depth="tables", table_name_filter="h%")
        self.assertEqual((views["pg"], views["public"]), ([], [
            {"table_name": "heavy", "table_type": "VIEW", "table_columns": None, "table_constraints": None}]))
        [stock] = self.schemas(db_schema_filter="pg", table_name_filter="stock", column_name_filter="%t%")["pg"]
        self.assertEqual([(column["column_name"], column["ordinal_position"], column["xdbc_type_name"],
                           column["xdbc_nullable"]) for column in stock["table_columns"]],
                         [("units", 2, "integer", 0), ("weight", 3, "numeric", 1)])
        self.assertEqual([(key["constraint_type"], key["constraint_column_names"])
                          for key in stock["table_constraints"]], [("PRIMARY KEY", ["sku"])])

    def test_each_listed_table_has_a_schema(self) -> None:
        for schema, tables in self.schemas().items():
            for table in tables:
                with self.subTest(f"{schema}.{table['table_name']}"):
                    found = self.connection.adbc_get_table_schema(table["table_name"], db_schema_filter=schema)
                    self.assertEqual(found.names, [column["column_name"] for column in table["table_columns"]])
        self.assertEqual(self.connection.adbc_get_table_schema("stock").types,
                         [pa.string(), pa.int32(), pa.decimal128(6, 2)])
        with self.fails("NOT_FOUND"):
            self.connection.adbc_get_table_schema("stock; SELECT 1")

    def test_types_of_tables_for_a_caller_of_the_first_version(self) -> None:
        """Python's driver manager does not pass this filter on."""
        table, database, connection, stream = ((ctypes.c_void_p * size)() for size in (29, 2, 2, 5))
        ctypes.CDLL(DRIVER).AdbcWeftInit(1_000_000, table, None)

        def call(position: int, *arguments: Any) -> None:
            self.assertEqual(ctypes.CFUNCTYPE(ctypes.c_uint8)(table[position])(*arguments, None), 0)

        new_database, set_option, open_database, close_database = 4, 5, 3, 6
        new_connection, open_connection, get_objects, close_connection = 13, 12, 9, 16
        call(new_database, database)
        call(set_option, database, b"weft.catalog", bytes(EXAMPLES / "catalog.toml"))
        call(open_database, database)
        call(new_connection, connection)
        call(open_connection, connection, database)
        call(close_database, database)
        call(get_objects, connection, 3, None, None, None, (ctypes.c_char_p * 2)(b"VIEW", None), None, stream)
        call(close_connection, connection)
        [catalog] = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all().to_pylist()
        self.assertEqual([table["table_name"] for schema in catalog["catalog_db_schemas"]
                          for table in schema["db_schema_tables"]], ["best_city", "revenue"])
