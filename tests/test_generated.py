"""Seeded random queries agree with PostgreSQL. WEFT_SEEDS=FIRST:END runs other seeds."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from harness import differential
from harness.postgres import Database
from harness.process import attach
from harness.queries import Generator

QUERIES_PER_SEED = 50


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("WEFT_SEEDS", "0:8").split(":"))))
def test_random_queries(server: Database, tmp_path: Path, seed: int) -> None:
    generator = Generator(seed)
    tables = generator.tables()
    database = server.create(f"generated_{seed}")
    database.execute(tables)
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        copy.executescript(tables)
    source = attach(db=database.url if seed % 4 == 0 else f"sqlite:{tmp_path / 'copy.db'}")

    compared = 0
    with database.connect() as connection:
        for _ in range(QUERIES_PER_SEED):
            query = generator.query()
            try:
                expected = differential.reference(connection, query)
            except psycopg.errors.FeatureNotSupported:  # it runs a FULL join only by hashing or merging
                continue
            differential.check(query, expected, source)
            compared += 1
    assert compared > QUERIES_PER_SEED * 0.8
