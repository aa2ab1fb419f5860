"""A schema that looks the same in PostgreSQL and through Weft, which has it as a source of that name."""

from harness.paths import ROOT
from harness.postgres import Database

QUERIES = ROOT / "tests/sql/catalog"


def create_shop(server: Database, name: str) -> Database:
    database = server.create(name)
    database.execute((QUERIES / "schema.sql").read_text() + f"ALTER DATABASE {name} SET search_path = shop")
    return database
