"""Writes catalogs of sharded tables."""

import json
from collections.abc import Mapping
from pathlib import Path

Section = Mapping[str, object]


def entries(section: Section) -> str:
    """JSON's texts, numbers and lists are TOML's too."""
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in section.items())


def catalog_text(sources: Section, tables: Mapping[str, Section]) -> str:
    return f"[sources]\n{entries(sources)}" + "".join(f"[tables.{name}]\n{entries(table)}"
                                                      for name, table in tables.items())


def write_catalog(path: Path, sources: Section, tables: Mapping[str, Section]) -> str:
    """Gives the option that loads it."""
    path.write_text(catalog_text(sources, tables))
    return f"--catalog={path}"
