"""Runs Weft on a pseudo-terminal, and shows its screen as a user sees it."""

import os
import re
import signal
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import pexpect
import pyte

from harness.paths import WEFT

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
BACKSPACE = "\x7f"
PROMPT = re.compile(r"(sql|sparql|algebra)>")
MARKS_PASTES = 2004 << 5  # as pyte numbers a private mode


def control(letter: str) -> str:
    return chr(ord(letter.upper()) - ord("@"))


def pasted(text: str) -> str:
    """As a terminal sends it to a program that has asked for marks."""
    return "\x1b[200~" + text.replace("\n", "\r") + "\x1b[201~"


class Terminal:
    """`home` is both the home folder and the working one. The locale is C."""

    def __init__(self, home: Path, *command: str | Path, columns: int = 80, rows: int = 200,
                 **environment: str) -> None:
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.received = b""
        personal = ("XDG_STATE_HOME", "WEFT_HISTORY", "VISUAL", "EDITOR", "EDITRC", "COLUMNS", "LINES")
        inherited = {name: value for name, value in os.environ.items() if name not in personal}
        self.process = pexpect.spawn(str(command[0]), [str(word) for word in command[1:]], cwd=home,
                                     dimensions=(rows, columns), preexec_fn=self._heed_keys,
                                     env=inherited | {"HOME": str(home), "TERM": "xterm", "LC_ALL": "C"} | environment)
        self.process.delaybeforesend = None
        self.process.ptyproc.delayafterclose = 0.01

    @staticmethod
    def _heed_keys() -> None:
        """A runner in the background may have been told to ignore these."""
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.close(force=True)

    def row(self, number: int) -> str:
        cells = self.screen.buffer[number]
        return "".join(cells[column].data for column in range(max(cells, default=-1) + 1)).rstrip()

    def lines(self) -> list[str]:
        """Down to the last that has text or the cursor."""
        rows = [self.row(number) for number in range(self.screen.lines)]
        while len(rows) > self.screen.cursor.y + 1 and not rows[-1]:
            rows.pop()
        return rows

    def line(self) -> str:
        """The one that has the cursor."""
        return self.row(self.screen.cursor.y)

    def modes(self) -> int:
        """The local ones, such as `termios.ECHO`."""
        return int(termios.tcgetattr(self.process.child_fd)[3])

    def _receive(self, seconds: float) -> None:
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            piece = self.process.read_nonblocking(1 << 16, seconds)
            self.received += piece
            self._show(piece)

    def _show(self, piece: bytes) -> None:
        self.stream.feed(piece)

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 30
        while not condition():
            if time.monotonic() > deadline:
                raise AssertionError("waited in vain at:\n" + "\n".join(self.lines()))
            self._receive(0.02)

    def see(self, text: str) -> None:
        self.wait(lambda: text in "\n".join(self.lines()))

    def see_last(self, *lines: str) -> None:
        self.wait(lambda: self.lines()[-len(lines):] == list(lines))

    def press(self, keys: str) -> None:
        """It reads between the pieces, so that a long text and its echo do not block each other."""
        data = keys.encode()
        for start in range(0, len(data), 512):
            if start > 0:
                self._receive(0.02)
            self.process.send(data[start:start + 512])

    def resize(self, columns: int) -> None:
        self.screen.resize(self.screen.lines, columns)
        self.process.setwinsize(self.screen.lines, columns)

    def status(self) -> int:
        """Waits for the end."""
        self.wait(self.process.eof)
        self.process.wait()
        return int(self.process.exitstatus)


class Shell(Terminal):
    """It asks for marks around pastes just while it reads, which tells its input from its output."""

    def __init__(self, home: Path, *options: str | Path, columns: int = 80, rows: int = 200,
                 **environment: str) -> None:
        super().__init__(home, WEFT, *options, columns=columns, rows=rows, **environment)
        self.is_reading = False
        self.inputs = 0
        self.first_row = 0  # of the last output
        self.wait(self.is_at_prompt)

    def _show(self, piece: bytes) -> None:
        for part in re.split(rb"(?<=[hl])", piece):
            self.stream.feed(part)
            is_reading = MARKS_PASTES in self.screen.mode
            if self.is_reading and not is_reading:
                self.inputs += 1
                self.first_row = self.screen.cursor.y
            self.is_reading = is_reading

    def is_at_prompt(self) -> bool:
        return self.is_reading and bool(PROMPT.fullmatch(self.line()))

    def clear(self) -> None:
        self.press(control("l"))
        self.wait(lambda: self.is_at_prompt() and self.screen.cursor.y == 0)

    def finish(self, keys: str, inputs: int = 1) -> list[str]:
        """Presses keys that end so many inputs, and returns what the last has printed."""
        wanted = self.inputs + inputs
        self.press(keys)
        self.wait(lambda: self.inputs >= wanted and self.is_at_prompt())
        return self.lines()[self.first_row:-1]

    def run(self, text: str) -> list[str]:
        """Pastes the text on an empty screen, and enters it."""
        self.clear()
        return self.finish(pasted(text) + "\r")

    def cells(self, text: str) -> list[list[str]]:
        """The rows of the tables that it prints, without their headers."""
        return cells_in(self.run(text))


def cells_in(lines: list[str]) -> list[list[str]]:
    return [[cell.strip() for cell in line.strip("│").split("│")]
            for above, line in zip(["", *lines], lines) if line.startswith("│") and not above.startswith("┌")]
