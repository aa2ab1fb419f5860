"""Comunica as a peer: one resident process that has run a query before any is timed."""

import json
import select
import subprocess
from contextlib import suppress
from pathlib import Path

from harness.paths import CACHE, NODE
from sparql_lab import ENDPOINTS, FRAGMENTS, TIME_OUT, Outcome, query_file

PACKAGE = CACHE / "comunica/node_modules/@comunica/query-sparql"
# It is told each member's type, as Weft is.
SOURCES = [*({"type": "sparql", "value": address} for address in ENDPOINTS.values()),
           {"type": "qpf", "value": FRAGMENTS}]
HEAP_MB = 8192


def version() -> str:
    return str(json.loads((PACKAGE / "package.json").read_text())["version"])


class Comunica:
    """A query that does not finish takes the process with it, since nothing else stops its requests."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def warm_up(self, form: str) -> None:
        """Starts the process, unless it runs."""
        if self.process:
            return
        command: list[str | Path] = [NODE, f"--max-old-space-size={HEAP_MB}", Path(__file__).with_suffix(".cjs"),
                                     PACKAGE]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not (outcome := self.run("q01", form)).is_right:
            raise RuntimeError(f"Comunica did not warm up: {outcome.problem or 'it timed out'}")

    def run(self, name: str, form: str) -> Outcome:
        assert self.process and self.process.stdin and self.process.stdout
        job = {"query": query_file(name, form).read_text(), "sources": SOURCES if form == "plain" else []}
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
        if not select.select([self.process.stdout], [], [], TIME_OUT)[0]:
            self.close()
            return Outcome(TIME_OUT)
        reply = json.loads(self.process.stdout.readline() or '{"error": "the process ended"}')
        if "error" in reply:
            self.close()
            return Outcome(0, problem=reply["error"])
        return Outcome(reply["seconds"], reply["answer"])

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None
