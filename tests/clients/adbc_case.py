"""What the cases of the ADBC driver share."""

import os
import unittest
from pathlib import Path
from typing import Any

import pyarrow as pa
from adbc_driver_manager import dbapi

DRIVER = os.environ["WEFT_DRIVER"]
POSTGRES = os.environ["WEFT_POSTGRES"]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SOURCES = {"weft.attach.shop": f"sqlite:{EXAMPLES}/shop.db", "weft.attach.files": str(EXAMPLES),
           "weft.attach.pg": POSTGRES}


class Case(unittest.TestCase):
    options: dict[str, str] = {}

    def setUp(self) -> None:
        self.connection = self.connect(self.options)
        self.cursor = self.cursor_of(self.connection)

    def connect(self, options: dict[str, str], **more: Any) -> dbapi.Connection:
        connection = dbapi.connect(driver=DRIVER, db_kwargs=options, **more)
        self.addCleanup(connection.close)
        return connection

    def cursor_of(self, connection: dbapi.Connection) -> dbapi.Cursor:
        cursor = connection.cursor()
        self.addCleanup(cursor.close)
        return cursor

    def table(self, query: str, parameters: Any = None) -> pa.Table:
        self.cursor.execute(query, parameters)
        table = self.cursor.fetch_arrow_table()
        table.validate(full=True)
        return table

    def rows(self, query: str, parameters: Any = None) -> list[tuple[Any, ...]]:
        return list(zip(*(column.to_pylist() for column in self.table(query, parameters).columns)))

    def fails(self, pattern: str, kind: type[Exception] = dbapi.Error) -> Any:
        return self.assertRaisesRegex(kind, pattern)
