"""Runs a program, and measures it."""

import csv
import io
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from harness.paths import WEFT

csv.field_size_limit(1 << 30)


@dataclass
class Run:
    status: int
    out: str
    err: str
    seconds: float

    def checked(self) -> str:
        if self.status != 0:
            raise AssertionError(f"exit status {self.status}: {self.err}")
        return self.out

    def rows(self) -> list[list[str]]:
        """CSV output, without its header."""
        return [row or [""] for row in csv.reader(io.StringIO(self.checked(), newline=""))][1:]

    def json(self) -> Any:
        return json.loads(self.checked(), parse_float=Decimal)


def run(*command: str | Path, stdin: str = "", cwd: Path | None = None, timeout: float = 120,
        errors: str = "strict") -> Run:
    start = time.perf_counter()
    result = subprocess.run(command, input=stdin.encode(), capture_output=True, cwd=cwd, timeout=timeout)
    return Run(result.returncode, result.stdout.decode(errors=errors), result.stderr.decode(),
               time.perf_counter() - start)


def weft(query: str, *options: str | Path, cwd: Path | None = None) -> Run:
    return run(WEFT, *options, stdin=query, cwd=cwd)


def explained(script: str, *options: str | Path) -> list[Any]:
    """The plan of each query."""
    return [json.loads(line) for line in weft(script, "--explain", "--format=json", *options).checked().splitlines()]


def attach(**sources: str | Path) -> list[str]:
    return [f"--attach={name}={address}" for name, address in sources.items()]


def measured(*command: str | Path, stdin: str = "", keep_output: bool = True) -> tuple[Run, float]:
    """A run, and its peak resident memory in MB. GNU time stands between, as a child inherits its parent's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        result = subprocess.run(["/usr/bin/time", "--quiet", "--format=%M", "--output", report.name, *command],
                                input=stdin, text=True, stderr=subprocess.PIPE,
                                stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return Run(result.returncode, result.stdout or "", result.stderr, seconds), int(report.read()) * 1024 / 1e6
