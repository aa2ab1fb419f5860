"""PgBouncer on loopback, which hands one session of a server from client to client after each transaction."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness.daemon import running
from harness.postgres import PASSWORD, USER, Database, free_port


@contextmanager
def pooled(database: Database) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="weft-pgbouncer-") as name:
        folder, port = Path(name), free_port()
        (folder / "pool.ini").write_text("\n".join([
            "[databases]", f"* = host=127.0.0.1 port={database.port} user=postgres password={PASSWORD}",
            "[pgbouncer]", "listen_addr = 127.0.0.1", f"listen_port = {port}", "unix_socket_dir =", "auth_type = any",
            "pool_mode = transaction", "default_pool_size = 1", "ignore_startup_parameters = options", ""]))
        if USER:
            shutil.chown(folder, USER)
        with running([shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", "pool.ini"], folder,
                     lambda: b"process up" in (folder / "log").read_bytes(), USER):
            yield replace(database, port=port)
