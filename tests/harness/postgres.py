"""A PostgreSQL server of one's own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from harness.daemon import running

PASSWORD = "correct-horse"
USER = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else name


@dataclass(frozen=True)
class Database:
    port: int
    name: str = "postgres"
    pid: int = 0  # of the postmaster; each connection has a process of its own

    @property
    def url(self) -> str:
        return f"postgresql://postgres:{PASSWORD}@127.0.0.1:{self.port}/{self.name}"

    def odbc_address(self, password: str = PASSWORD) -> str:
        return (f"odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={self.port};Database={self.name};"
                f"Uid=postgres;Pwd={password}")

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, autocommit=True, options="-c timezone=UTC", client_encoding="UTF8")

    def execute(self, statements: str) -> list[Any]:
        with self.connect() as connection:
            cursor = connection.execute(statements.encode())
            return cursor.fetchall() if cursor.description else []

    def create(self, name: str, options: str = "", template: str = "template0") -> "Database":
        """Another database on the same server."""
        statement = sql.SQL("CREATE DATABASE {} TEMPLATE {} " + options)
        with self.connect() as connection:
            connection.execute(statement.format(sql.Identifier(name), sql.Identifier(template)))
        return replace(self, name=name)

    def load_csv(self, table: str, path: Path, definition: str = "") -> None:
        """With the statement that creates the table, the rows are written frozen, which leaves little to VACUUM."""
        statement = sql.SQL("COPY {} FROM STDIN (FORMAT csv, HEADER, FREEZE {})")
        with self.connect() as connection, connection.transaction(), path.open("rb") as file:
            connection.execute(definition.encode())
            with connection.cursor().copy(statement.format(sql.Identifier(table), bool(definition))) as copy:
                while chunk := file.read(1 << 20):
                    copy.write(chunk)


@contextmanager
def server(**settings: str) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="weft-postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if USER:
            shutil.chown(folder, USER)
            shutil.chown(f"{folder}/password", USER)
        subprocess.run([program("initdb"), "-D", "data", "--username=postgres", "--auth=scram-sha-256",
                        "--pwfile=password", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"],
                       user=USER, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        port = free_port()
        settings = {"port": str(port), "listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off",
                    "jit": "off", **settings}
        with open(f"{folder}/data/postgresql.conf", "a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

        def is_ready() -> bool:
            status = Path(folder, "data/postmaster.pid")
            return status.exists() and "ready" in status.read_text().split()

        with running([program("postgres"), "-D", "data"], Path(folder), is_ready, USER, signal.SIGQUIT) as pid:
            yield Database(port, pid=pid)
