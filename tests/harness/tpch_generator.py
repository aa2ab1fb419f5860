"""Writes TPC-H's tables, queries and answers into a folder. It runs in the Python that has DuckDB 0.10.3."""

import json
import sys
from pathlib import Path

import duckdb


def main(scale: float, folder: Path) -> None:
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    db.execute(f"CALL dbgen(sf = {scale})")
    columns = {}
    for (table,) in db.execute("SHOW TABLES").fetchall():
        db.table(table).write_csv(str(folder / "csv" / f"{table}.csv"), header=True)
        columns[table] = {row[0]: row[1] for row in db.execute(f"DESCRIBE {table}").fetchall()}
    queries = db.execute("SELECT query FROM tpch_queries() ORDER BY query_nr").fetchall()
    answers = db.execute("SELECT answer FROM tpch_answers() WHERE scale_factor = ? ORDER BY query_nr",
                         [scale]).fetchall()
    (folder / "workload.json").write_text(
        json.dumps({"columns": columns, "queries": [row[0] for row in queries],
                    "answers": [row[0] for row in answers]}))


if __name__ == "__main__":
    main(float(sys.argv[1]), Path(sys.argv[2]))
