"""Catalog files: sources, views, secrets from the environment, and what is wrong with one."""

from pathlib import Path

import pytest

from harness.paths import ROOT
from harness.postgres import Database
from harness.process import weft


def catalog(folder: Path, text: str) -> str:
    (folder / "weft.toml").write_text(text)
    return f"--catalog={folder}/weft.toml"


def test_version_one_opens_whole() -> None:
    """Its paths are relative to itself. Later releases must keep reading this file."""
    option = f"--catalog={ROOT}/examples/catalog.toml"
    through_view = weft("SELECT * FROM best_city", option, cwd=Path("/")).rows()
    assert through_view == weft("SELECT * FROM revenue ORDER BY revenue DESC LIMIT 1", option).rows() != []
    listing = "SELECT column_name FROM information_schema.columns WHERE table_name = 'best_city'"
    assert weft(listing, option).rows() == [["city"], ["revenue"]]


def test_secret_from_the_environment(database: Database, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    secret = "p@ss/w%rd?&#"
    database.execute(f"CREATE ROLE {database.name} LOGIN SUPERUSER PASSWORD '{secret}'; CREATE TABLE t AS SELECT 1 v")
    option = catalog(tmp_path, f"""
        [sources]
        pg = "postgresql://{database.name}:${{SECRET}}@127.0.0.1:{database.port}/{database.name}"
        unused = "mysql://nobody@127.0.0.1:1/none"
        """)
    assert "needs the environment variable SECRET" in weft("SELECT 1", option).err
    monkeypatch.setenv("SECRET", secret)
    assert weft("SELECT v FROM pg.t", option).rows() == [["1"]]


def test_views_that_read_each_other(tmp_path: Path) -> None:
    option = catalog(tmp_path, '[views]\na = "SELECT * FROM b"\nb = "SELECT * FROM a"\nc = "SELECT 1"')
    assert weft("SELECT * FROM c", option).rows() == [["1"]]
    result = weft("SELECT * FROM a", option)
    assert result.status == 1 and "itself" in result.err


@pytest.mark.parametrize("text, words", [
    ('[sources]\npg = postgresql://u:hunter2@host/db', "weft.toml:2:6"),
    ('[sources]\npg = "postgresql://u:hunter2@host/db', "weft.toml:2:"),
    ('[sources]\npg = "oracle://u:hunter2@host/db"', "weft.toml:2"),
    ('[sources]\npg = 1', "must be a text"),
    ('[source]\npg = "a.csv"', '"source" is not known'),
    ('sources = 1', "must be a section"),
    ('version = 2', "reads only version 1"),
    ('[views]\nv = "SELEC 1"', 'in "v"'),
    ('[views]\nv = "SELECT 1; SELECT 2"', 'in "v"'),
    ('[sources]\npg = "sqlite:${OPEN"', "without its }"),
])
def test_bad_catalog(tmp_path: Path, text: str, words: str) -> None:
    result = weft("SELECT 1", catalog(tmp_path, text))
    assert result.status == 2 and words in result.err and "hunter2" not in result.err


def test_missing_catalog(tmp_path: Path) -> None:
    result = weft("SELECT 1", f"--catalog={tmp_path}/none.toml")
    assert result.status != 0 and "none.toml" in result.err
