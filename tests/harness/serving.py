"""Runs `weft serve` on free ports of loopback."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psycopg

from harness.installing import is_sanitized
from harness.paths import WEFT

HOST = "127.0.0.1"


@dataclass
class Served:
    process: subprocess.Popen[bytes]
    log_file: Path
    pg_port: int
    http_port: int

    @property
    def url(self) -> str:
        return f"postgresql://reader@{HOST}:{self.pg_port}/weft"

    @property
    def http(self) -> str:
        return f"http://{HOST}:{self.http_port}"

    def connect(self, autocommit: bool = True, **options: Any) -> psycopg.Connection[tuple[Any, ...]]:
        return psycopg.connect(self.url, autocommit=autocommit, **options)

    def post(self, query: str, **parameters: str) -> tuple[int, str]:
        """The status and the body of the reply to a query over HTTP."""
        with closing(HTTPConnection(HOST, self.http_port, timeout=60)) as connection:
            connection.request("POST", f"/query?{urlencode(parameters)}", query.encode())
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def metric(self, name: str) -> float:
        with closing(HTTPConnection(HOST, self.http_port, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        return float(dict(line.rsplit(" ", 1) for line in lines)[name])

    def log(self) -> list[dict[str, Any]]:
        """The record of each query so far."""
        return [json.loads(line) for line in self.log_file.read_text().splitlines() if line.startswith("{")]

    def megabytes(self, field: str = "VmRSS") -> float:
        """Its resident memory, or with VmHWM the most that it has had."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"^{field}:\s*(\d+)", status, re.MULTILINE)[0]) * 1024 / 1e6

    def has_stayed_under(self, megabytes: float) -> bool:
        """A sanitizer's own memory would hide that of the program."""
        return self.megabytes("VmHWM") < megabytes or is_sanitized()


def eventually(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        if time.monotonic() > deadline:
            raise AssertionError("it did not come to pass")
        time.sleep(0.01)


def await_running(served: Served, count: int = 1) -> None:
    eventually(lambda: served.metric("weft_queries_running") == count)


def certificate(folder: Path) -> tuple[Path, Path]:
    """One for loopback that vouches for itself, and its key."""
    chain, key = folder / "certificate.pem", folder / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=weft", "-addext",
                    f"subjectAltName=IP:{HOST}", "-keyout", key, "-out", chain], check=True, capture_output=True)
    return chain, key


def ports_in(log: str) -> dict[str, int]:
    return {scheme.removesuffix("s"): int(port) for scheme, port in re.findall(r"listening on (\w+)://.*:(\d+)\n", log)}


@contextmanager
def serve(*options: str | Path, cwd: Path | None = None, environment: Mapping[str, str] | None = None,
          program: Path = WEFT) -> Iterator[Served]:
    """Unless the block ends the server itself, it must still be running after it, and exit cleanly on SIGTERM."""
    with tempfile.NamedTemporaryFile() as output:
        log = Path(output.name)
        process = subprocess.Popen([program, "serve", "--pg-port=0", "--http-port=0", "--drain-time=2s", *options],
                                   cwd=cwd, env={**os.environ, **(environment or {})}, stdin=subprocess.DEVNULL,
                                   stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + 60
            while not (ports := ports_in(log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the server did not start:\n{log.read_text()}")
                time.sleep(0.005)
            yield Served(process, log, ports.get("postgresql", 0), ports.get("http", 0))
            process.send_signal(signal.SIGTERM)
            if process.wait(30) != 0:
                raise AssertionError(f"the server ended with {process.returncode}:\n{log.read_text()[-4000:]}")
        finally:
            process.kill()
            process.wait()
