"""Each query under sql/ prints just what PostgreSQL prints. Those in sql/errors.sql fail in both."""

import re
from pathlib import Path

import psycopg
import pytest

from harness import differential
from harness.cases import sql_queries
from harness.postgres import Database
from harness.process import attach, weft

FOLDER = Path(__file__).with_name("sql")


def queries(*paths: Path) -> list:
    return [pytest.param(query, id=place) for place, query in sql_queries(*paths)]


@pytest.fixture(scope="module")
def shop(server: Database) -> Database:
    database = server.create("shop")
    database.execute((FOLDER / "schema.sql").read_text())
    return database


@pytest.mark.parametrize("query", queries(*sorted(FOLDER.glob("queries/*.sql"))))
def test_agrees_with_postgres(shop: Database, query: str) -> None:
    with shop.connect() as connection:
        connection.execute("SET datestyle = 'ISO, MDY'")
        expected = differential.reference(connection, query)
    differential.check(query, expected, attach(pg=shop.url))


@pytest.mark.parametrize("case", queries(FOLDER / "errors.sql"))
def test_fails_like_postgres(shop: Database, case: str) -> None:
    code, query = case.split(": ", 1)
    with pytest.raises(psycopg.Error):
        shop.execute(query)
    for mode in differential.MODES:
        run = weft(query, *attach(pg=shop.url), *mode)
        assert run.status == 1
        assert run.err.startswith(f"error[{code}]: ")
        assert re.search(r"query:\d+:\d+ \|", run.err)
