"""An HTTP server on loopback that records each request, and lets a test put a fault in place of the reply."""

import gzip
import http.client
import json
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HOST = "127.0.0.1"
OTHER_HOST = "127.0.0.2"
RESULTS_JSON = "application/sparql-results+json"
HOP_HEADERS = {"connection", "content-length", "date", "keep-alive", "server", "transfer-encoding"}


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": RESULTS_JSON})
    lost_bytes: int = 0  # announced, but the connection closes before them


@dataclass
class Request:
    target: str
    parameters: dict[str, str]  # from the address and from a form
    headers: dict[str, str]  # with names in lower case
    connection: int
    method: str = "GET"
    body: str = ""
    arrival: float = field(default_factory=time.monotonic)
    reply: Reply = field(default_factory=Reply)

    @property
    def query(self) -> str:
        return self.parameters.get("query", "")

    @property
    def rows(self) -> int:
        """How many an endpoint sent."""
        if not self.succeeded or self.reply.body.lstrip().startswith(b"<"):
            return self.reply.body.count(b"<result>")
        return len(json.loads(self.reply.body).get("results", {}).get("bindings", []))

    @property
    def succeeded(self) -> bool:
        return self.reply.status == 200


Service = Callable[[Request], Reply]
Fault = Callable[[Request], Reply | None]  # None lets the service answer


@dataclass
class Front:
    """Its settings may be changed while it runs."""

    url: str
    service: Service
    fault: Fault = lambda request: None
    delay: float = 0  # seconds before each reply
    compresses: bool = False
    requests: list[Request] = field(default_factory=list)
    open: int = 0
    peak: int = 0  # requests at once
    stopped: threading.Event = field(default_factory=threading.Event)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def answer(self, request: Request) -> Reply:
        with self.lock:
            self.requests.append(request)
            self.open += 1
            self.peak = max(self.peak, self.open)
        try:
            self.stopped.wait(self.delay)
            request.reply = refusal(503) if self.stopped.is_set() else self.fault(request) or self.service(request)
            return request.reply
        finally:
            with self.lock:
                self.open -= 1


def refusal(status: int, text: str = "refused", **headers: str) -> Reply:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(text.encode(), status, {"content-type": "text/plain", **named})


def fetch(port: int, target: str, headers: Mapping[str, str], body: str | None = None) -> Reply:
    with closing(http.client.HTTPConnection(HOST, port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", target, body, headers)
        response = connection.getresponse()
        kept = {name.lower(): value for name, value in response.getheaders() if name.lower() not in HOP_HEADERS}
        return Reply(response.read(), response.status, kept)


def is_answering(port: int, target: str) -> bool:
    with suppress(OSError, http.client.HTTPException):
        return fetch(port, target, {"Accept": "text/turtle"}).status == 200
    return False


@contextmanager
def serving(service: Service, path: str = "/sparql", host: str = HOST) -> Iterator[Front]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):  # the client has what it needs, or has given up
                super().handle()

        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            is_query = self.headers.get_content_type() == "application/sparql-query"
            parameters = parse_qsl(urlsplit(self.path).query) + ([("query", body)] if is_query else parse_qsl(body))
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply = front.answer(Request(self.path, dict(parameters), headers, self.client_address[1],
                                         self.command, body))
            self.send_response(reply.status)
            content = reply.body
            if front.compresses and "gzip" in headers.get("accept-encoding", ""):
                content = gzip.compress(content)
                self.send_header("Content-Encoding", "gzip")
            for name, value in {**reply.headers, "content-length": str(len(content) + reply.lost_bytes)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
            self.close_connection |= reply.lost_bytes > 0

        do_POST = do_QUERY = do_DELETE = do_GET

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def server_bind(self) -> None:
            self.socket.bind(self.server_address)  # without asking a resolver for the host's name

    def accept() -> None:
        while not front.stopped.is_set():
            server.handle_request()

    with Server((host, 0), Handler) as server:
        front = Front(f"http://{host}:{server.socket.getsockname()[1]}{path}", service)
        thread = threading.Thread(target=accept)
        thread.start()
        try:
            yield front
        finally:
            front.stopped.set()
            server.socket.shutdown(socket.SHUT_RDWR)
            thread.join()


@contextmanager
def closed_port() -> Iterator[int]:
    """It refuses connections, and no other program can take it meanwhile."""
    with socket.socket() as holder:
        holder.bind((HOST, 0))
        yield holder.getsockname()[1]
