"""A MariaDB server of one's own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pymysql
from pymysql.constants import CLIENT

from harness.daemon import running
from harness.postgres import PASSWORD, free_port

ACCOUNTS = "".join(f"GRANT ALL ON *.* TO weft@'{host}' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
                   for host in ["127.0.0.1", "localhost"])
NO_SYNC = ["--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--skip-innodb-doublewrite",
           "--debug-no-sync"]


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


@dataclass(frozen=True)
class Database:
    port: int
    name: str = "weft"
    pid: int = 0  # of the server
    socket: str = ""
    is_mariadb: bool = True

    @property
    def url(self) -> str:
        return f"mysql://weft:{PASSWORD}@127.0.0.1:{self.port}/{self.name}"

    def connect(self) -> Any:
        return pymysql.connect(host="127.0.0.1", port=self.port, user="weft", password=PASSWORD, database=self.name,
                               charset="utf8mb4", autocommit=True, local_infile=True,
                               client_flag=CLIENT.MULTI_STATEMENTS, init_command="SET time_zone = '+00:00'")

    def execute(self, statements: str) -> list[Any]:
        """The rows of the last statement."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statements.strip() or "DO 0")
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
            return list(rows)

    def create(self, name: str, options: str = "") -> "Database":
        """Another database on the same server."""
        self.execute(f"CREATE DATABASE {quoted(name)} {options}")
        return replace(self, name=name)

    def load_csv(self, table: str, path: Path) -> None:
        """The file has a header. An empty field is not NULL."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(f"LOAD DATA LOCAL INFILE {connection.escape(str(path))} INTO TABLE {quoted(table)} "
                           "CHARACTER SET utf8mb4 FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' ESCAPED BY '' "
                           "IGNORE 1 LINES")


@contextmanager
def server(**settings: str) -> Iterator[Database]:
    # The server runs as root only if it is told to.
    user = ["--user=root"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(prefix="weft-mariadb-") as name:
        folder, port = Path(name), free_port()
        common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", *user, *NO_SYNC]
        subprocess.run(["mariadb-install-db", *common, "--skip-test-db", "--skip-name-resolve"], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        (folder / "init.sql").write_text(f"{ACCOUNTS}CREATE DATABASE weft;\n")
        settings = {"port": str(port), "bind_address": "127.0.0.1", "socket": f"{folder}/socket",
                    "init_file": f"{folder}/init.sql", "skip_name_resolve": "1", "character_set_server": "utf8mb4",
                    **settings}
        command = [shutil.which("mariadbd") or "/usr/sbin/mariadbd", *common,
                   *(f"--{name}={value}" for name, value in settings.items())]
        with running(command, folder, lambda: b"ready for connections" in (folder / "log").read_bytes()) as pid:
            yield Database(port, pid=pid, socket=settings["socket"])
