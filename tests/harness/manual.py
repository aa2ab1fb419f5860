"""Runs the blocks of a page of the manual in their order. A block's first line says what is done with it:

    sh                        each line is a command that must succeed. `weft serve` runs until the page ends
    console                   the same for each line after `$ `, and the lines below it are its output
    sql, sparql, relix        a script. If a block `csv` follows, that is its result
    pgsql                     statements for another PostgreSQL
    python, cpp               a program
    LANGUAGE NAME             a part of the project's file of that name, or else a file for the blocks below
    text, json, properties    nothing: it shows a format

In an output, `…` stands for any text. Hosts of `.example` and the default ports are replaced by those of test servers.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from harness import postgres
from harness.paths import ARROW_PYTHON, BUILD, CLIENTS_PYTHON, ROOT, WEFT
from harness.process import run
from harness.serving import serve
from harness.terminal import Shell

LANGUAGES = {"sql": "sql", "sparql": "sparql", "relix": "algebra"}
ONLY_SHOWN = {"text", "json", "properties", "csv"}


@dataclass
class Block:
    place: str
    language: str
    name: str
    text: str
    result: str | None


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    return [Block(f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}", found[1], found[2], found[3], found[4])
            for found in re.finditer(r"(?ms)^```(\w*) ?(\S*)\n(.*?)^```(?=\s+```csv\n(.*?)```|)", text)]


def commands_in(text: str) -> list[str]:
    """A command goes on after a backslash, and while a quote is open."""
    commands: list[str] = []
    command = ""
    for line in text.splitlines(keepends=True):
        command += line
        try:
            shlex.split(command, comments=True)
        except ValueError:
            continue
        if not line.endswith("\\\n"):
            commands.append(command)
            command = ""
    return commands


def matches(shown: str, output: str) -> bool:
    return bool(re.fullmatch(".*?".join(map(re.escape, shown.split("…"))), output, re.DOTALL))


class Reader(ExitStack):
    """Does what a page says, in a folder of its own."""

    def __init__(self, folder: Path, stand_ins: Mapping[str, str], options: Sequence[str],
                 other: postgres.Database) -> None:
        super().__init__()
        self.folder = folder
        self.stand_ins = dict(stand_ins)  # by patterns
        self.options = options  # for scripts
        self.other = other

    def local(self, text: str) -> str:
        for pattern, stand_in in self.stand_ins.items():
            text = re.sub(pattern, stand_in, text)
        assert not re.search(r"@[\w.-]+\.example|https://[\w.-]+\.example", text), f"a host has no stand-in: {text}"
        return text

    def read(self, block: Block) -> None:
        if block.name and (ROOT / block.name).exists():
            assert matches(f"…{block.text}…".replace("\n…\n", "…"), (ROOT / block.name).read_text()), block.place
        elif block.name:
            (self.folder / block.name).write_text(self.local(block.text))
        elif block.language in LANGUAGES:
            output = run(WEFT, f"--lang={LANGUAGES[block.language]}", *map(self.local, self.options),
                         stdin=self.local(block.text), cwd=self.folder).checked()
            assert matches(block.result or "…", output), f"{block.place}:\n{output}"
        elif block.language not in ONLY_SHOWN:
            getattr(self, f"read_{block.language}")(block)

    def execute(self, command: str) -> subprocess.CompletedProcess[str]:
        command = self.local(command)
        words = shlex.split(command.replace("\\\n", ""), comments=True)
        if words[1:2] == ["serve"]:
            served = self.enter_context(serve(*(word for word in words[2:] if word != "&"), cwd=self.folder))
            self.stand_ins |= {r"\b5454\b": str(served.pg_port), r"\b8484\b": str(served.http_port)}
            return subprocess.CompletedProcess(command, 0, "")
        return subprocess.run(["bash", "-eo", "pipefail", "-c", command], cwd=self.folder, text=True, timeout=900,
                              env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def read_sh(self, block: Block) -> None:
        for command in commands_in(block.text):
            result = self.execute(command)
            assert result.returncode == 0, f"{block.place}: {command}{result.stdout}"

    def read_console(self, block: Block) -> None:
        for part in re.split(r"(?m)^\$ ", block.text)[1:]:
            command = commands_in(part)[0]
            shown = part.removeprefix(command)
            if shown.startswith("sql> "):
                self.converse(command, shown)
                continue
            result = self.execute(command)
            assert matches(shown, result.stdout), f"{block.place}:\n{result.stdout}"
            assert (result.returncode != 0) == ("error[" in shown), block.place

    def converse(self, command: str, shown: str) -> None:
        typed = re.findall(r"(?m)^(?:sql|  -)> (.*)$", shown)
        with Shell(self.folder, *shlex.split(command)[1:]) as shell:
            assert shell.run("\n".join(typed)) == shown.splitlines()[len(typed):]

    def read_pgsql(self, block: Block) -> None:
        self.other.execute(self.local(block.text))

    def read_python(self, block: Block) -> None:
        output = run(CLIENTS_PYTHON, "-I", "-c", self.local(block.text), cwd=self.folder).checked()
        assert matches(block.result or "…", output), f"{block.place}:\n{output}"

    def read_cpp(self, block: Block) -> None:
        """One that needs Arrow is only compiled, since conda-forge's libraries clash with Debian's."""
        command: list[str | Path] = ["g++", "-std=c++20", f"-I{ROOT}/include", "-x", "c++", "-"]
        if "<arrow/" in block.text:
            run(*command, "-isystem", ARROW_PYTHON.parents[1] / "include", "-fsyntax-only", stdin=block.text).checked()
            return
        run(*command, f"-L{BUILD}", "-lweft", f"-Wl,-rpath,{BUILD}", stdin=block.text, cwd=self.folder).checked()
        assert run(self.folder / "a.out", cwd=self.folder).checked()
