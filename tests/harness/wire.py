"""PostgreSQL's protocol, a message at a time."""

import os
import socket
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import psycopg

Reply = tuple[str, bytes]


def message(kind: str, *parts: bytes | str) -> bytes:
    """A part that is text ends with a zero byte."""
    body = b"".join(part.encode() + b"\0" if isinstance(part, str) else part for part in parts)
    return kind.encode() + struct.pack("!I", len(body) + 4) + body


def counted(code: str, numbers: Sequence[int]) -> bytes:
    return struct.pack(f"!H{len(numbers)}{code}", len(numbers), *numbers)


def opening(version: int = 3 << 16, **parameters: str) -> bytes:
    pairs = {"user": "reader", **parameters}.items()
    return message("", struct.pack("!I", version), *(text for pair in pairs for text in pair), "")


def query(text: str) -> bytes:
    return message("Q", text)


def parse(text: str, name: str = "", types: Sequence[int] = ()) -> bytes:
    return message("P", name, text, counted("I", types))


def bind(*values: bytes | None, statement: str = "", portal: str = "", formats: Sequence[int] = (),
         results: Sequence[int] = ()) -> bytes:
    fields = [struct.pack("!i", -1) if value is None else struct.pack("!i", len(value)) + value for value in values]
    return message("B", portal, statement, counted("H", formats), struct.pack("!H", len(fields)), *fields,
                   counted("H", results))


def describe(what: str, name: str = "") -> bytes:
    return message("D", what.encode(), name)


def execute(portal: str = "", rows: int = 0) -> bytes:
    return message("E", portal, struct.pack("!I", rows))


def close(what: str, name: str = "") -> bytes:
    return message("C", what.encode(), name)


SYNC = message("S")
FLUSH = message("H")
ASK_FOR_TLS = struct.pack("!IHH", 8, 1234, 5679)


def fields_of(report: bytes) -> dict[str, str]:
    """Of an error or a warning."""
    return {field[:1].decode(): field[1:].decode() for field in report.split(b"\0") if field}


class Wire:
    def __init__(self, link: socket.socket) -> None:
        link.settimeout(60)
        self.link = link
        self.reader = link.makefile("rb")

    def send(self, *messages: bytes) -> None:
        self.link.sendall(b"".join(messages))

    def receive(self) -> Reply | None:
        """None once the server has closed the connection."""
        try:
            head = self.reader.read(5)
        except ConnectionResetError:
            return None
        return (head[:1].decode(), self.reader.read(struct.unpack("!I", head[1:])[0] - 4)) if head else None

    def until(self, kind: str = "Z") -> list[Reply]:
        """Or until the end."""
        replies: list[Reply] = []
        while (not replies or replies[-1][0] != kind) and (reply := self.receive()):
            replies.append(reply)
        return replies

    def ask(self, *messages: bytes) -> list[Reply]:
        self.send(*messages)
        return self.until()


@contextmanager
def connected(port: int) -> Iterator[Wire]:
    """Before the first message."""
    with socket.create_connection(("127.0.0.1", port)) as link:
        wire = Wire(link)
        with wire.reader:
            yield wire


@contextmanager
def logged_in(url: str) -> Iterator[Wire]:
    """libpq does the login, and lends its socket."""
    with psycopg.connect(url, sslmode="disable", autocommit=True, options="-c timezone=UTC") as connection:
        with socket.socket(fileno=os.dup(connection.pgconn.socket)) as link:
            wire = Wire(link)
            with wire.reader:
                yield wire
