"""Talks to the HTTP port of `weft serve`, politely or byte by byte."""

import http.client
import json
import socket
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from harness.serving import HOST, Served

FORM = "application/x-www-form-urlencoded"
ENDLESS_ROWS = "SELECT n FROM generate_series(1, 1000000000000) n"
ENDLESS_WORK = "SELECT count(*) FROM generate_series(1, 1000000000000) n WHERE n % 7 = 9"


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def type(self) -> str:
        return self.headers.get_content_type()

    def text(self) -> str:
        if self.status != 200:
            raise AssertionError(f"status {self.status}: {self.body!r}")
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.text(), parse_float=Decimal)

    @property
    def error(self) -> Any:
        return json.loads(self.body)["error"]

    @property
    def refusal(self) -> tuple[int, str]:
        return self.status, self.error["code"]


def answer_of(response: http.client.HTTPResponse) -> Answer:
    return Answer(response.status, response.headers, response.read())


def connection_to(server: Served) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection(HOST, server.http_port, timeout=60))


def call(server: Served, target: str, body: str | bytes | None = None, method: str = "", **headers: str) -> Answer:
    """A GET, or with a body a POST. In a header's name, `_` stands for `-`."""
    with connection_to(server) as connection:
        connection.request(method or ("GET" if body is None else "POST"), target,
                           body.encode() if isinstance(body, str) else body,
                           {name.replace("_", "-"): value for name, value in headers.items()})
        return answer_of(connection.getresponse())


def query(server: Served, text: str, fields: Mapping[str, Any] | None = None, **headers: str) -> Answer:
    return call(server, f"/query?{urlencode(fields or {}, doseq=True)}", text, **headers)


def post_of(text: str, version: str = "1.1") -> bytes:
    head = f"POST /query?format=csv HTTP/{version}\r\nHost: {HOST}\r\nContent-Length: {len(text)}"
    return f"{head}\r\n\r\n{text}".encode()


@contextmanager
def sending(server: Served, data: bytes = b"") -> Iterator[socket.socket]:
    with socket.create_connection((HOST, server.http_port), timeout=20) as connection:
        connection.sendall(data)
        yield connection


def receive(connection: socket.socket) -> Answer:
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return answer_of(response)


def read_to_end(connection: socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))
