"""A server of MySQL itself, on loopback. Its databases are used as MariaDB's are."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.daemon import running
from harness.mariadb import Database
from harness.paths import MYSQLD
from harness.postgres import PASSWORD, free_port

SETUP = f"""CREATE USER weft@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
GRANT ALL ON *.* TO weft@'127.0.0.1' WITH GRANT OPTION;
CREATE DATABASE weft;
"""


@contextmanager
def server(**settings: str) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="weft-mysql-") as name:
        folder, port = Path(name), free_port()
        command = [str(MYSQLD), "--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--skip-log-bin",
                   "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--innodb-doublewrite=OFF",
                   *(["--user=root"] if os.geteuid() == 0 else [])]
        subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
        (folder / "init.sql").write_text(SETUP)
        settings = {"port": str(port), "bind_address": "127.0.0.1", "socket": f"{folder}/socket", "mysqlx": "OFF",
                    "init_file": f"{folder}/init.sql", "skip_name_resolve": "1", "local_infile": "1", **settings}
        with running([*command, *(f"--{name}={value}" for name, value in settings.items())], folder,
                     lambda: b"ready for connections" in (folder / "log").read_bytes()) as pid:
            yield Database(port, pid=pid, socket=settings["socket"], is_mariadb=False)
