"""A schema that looks the same in PostgreSQL and through Weft, and sources that tell when they are asked."""

import sqlite3
from contextlib import closing
from pathlib import Path

from harness.paths import ROOT
from harness.postgres import Database
from harness.process import attach

QUERIES = ROOT / "tests/sql/catalog"


def create_shop(server: Database, name: str) -> Database:
    """Attached as `shop`, it shows the tables of its own schema `shop`."""
    database = server.create(name)
    database.execute((QUERIES / "schema.sql").read_text() + f"ALTER DATABASE {name} SET search_path = shop")
    return database


def faulty_sources(folder: Path, closed_port: int) -> list[str]:
    """Weft warns whenever it lists `down`, or looks up `lite.broken` or `files.bad`."""
    with closing(sqlite3.connect(folder / "lite.db")) as lite:
        lite.executescript("""CREATE TABLE stock (item INTEGER PRIMARY KEY, count INTEGER NOT NULL);
                              INSERT INTO stock VALUES (1, 5), (3, 0); CREATE TABLE twice (a TEXT);
                              CREATE VIEW broken AS SELECT * FROM gone""")
    (folder / "files").mkdir()
    for name, text in {"bad.json": "[{", "returns.csv": "order_id,why\n1,late\n", "twice.csv": "b\n1\n"}.items():
        (folder / "files" / name).write_text(text)
    return attach(lite=f"sqlite:{folder}/lite.db", files=folder / "files",
                  down=f"postgresql://nobody@127.0.0.1:{closed_port}/nothing")
