"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"  # test data that is not part of the project
BUILD = Path(os.environ.get("WEFT_BUILD", ROOT / "build/release"))
WEFT = BUILD / "weft"
LIBRARY = BUILD / "libweft.so"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weft"
GENERATOR_PYTHON = CACHE / "tpch/bin/python"
DUCKDB = CACHE / "duckdb/bin/duckdb"
ARROW_PYTHON = CACHE / "arrow/bin/python"
CLIENTS_PYTHON = CACHE / "clients/bin/python"
SEAWEEDFS = CACHE / "seaweedfs/bin/weed"
MONGOD = CACHE / "mongodb/bin/mongod"
MYSQLD = CACHE / "mysql/bin/mysqld"
TRINO = CACHE / "trino"
NODE_POSTGRES = CACHE / "node-postgres/node_modules"
NODE = CACHE / "node/bin/node"
COMUNICA = CACHE / "comunica/node_modules/.bin/comunica-sparql"
LDF_MODULES = CACHE / "ldf/node_modules"
