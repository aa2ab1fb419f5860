"""Web APIs on loopback, and a catalog file that declares them."""

import json
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from harness.paths import WEFT
from harness.process import Run, run
from harness.sparql.web import HOST, Front, Reply, Request, Service, refusal, serving

ITEMS = [{"id": n, "name": f"item {n}"} for n in range(1, 26)]
# Each must give the same rows, from the same requests.
MODES = [[], ["--no-pushdown"], ["--no-optimize"], ["--join-method=nested-loop"], ["--join-method=merge"],
         ["--batch-rows=1", "--threads=1"]]


def as_json(value: Any, **headers: str) -> Reply:
    return Reply(json.dumps(value).encode(), 200, {"content-type": "application/json", **headers})


def constant(value: Any) -> Service:
    return lambda request: as_json(value)


def segments(request: Request) -> list[str]:
    return [unquote(segment) for segment in urlsplit(request.target).path.split("/")[1:]]


def by_ranges(content: bytes, version: str = "1") -> Service:
    def serve(request: Request) -> Reply:
        headers = {"accept-ranges": "bytes", "etag": version}
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("range", ""))
        if not asked:
            return Reply(content, 200, headers)
        first, last = int(asked[1]), min(int(asked[2]), len(content) - 1)
        return Reply(content[first:last + 1], 206, {**headers, "content-range": f"bytes {first}-{last}/{len(content)}"})
    return serve


def by_id(request: Request) -> Reply:
    """The items from 1 to 100,000, by the last segment of the path. The parent of each has half its id."""
    key = segments(request)[-1]
    if not key.isdigit() or not 1 <= int(key) <= 100_000:
        return refusal(404)
    return as_json({"name": f"item {key}", "parent": int(key) // 2 or None})


def paged(items: Sequence[Any], most: int = 1000) -> Service:
    """It takes `size`, which it clamps to `most`, and `offset` or `page`."""
    def serve(request: Request) -> Reply:
        size = min(int(request.parameters.get("size", 10)), most)
        start = int(request.parameters.get("offset", 0)) + (int(request.parameters.get("page", 1)) - 1) * size
        return as_json(items[start:start + size])
    return serve


def linked(request: Request) -> Reply:
    """ITEMS in tens, with a `Link` header."""
    start = int(request.parameters.get("from", 0))
    links = ['</first?a=1,2>; title="a, b; rel=next"; rel="first"']
    links += [f'<?from={start + 10}>; REL="last next"'] if start + 10 < len(ITEMS) else []
    return as_json(ITEMS[start:start + 10], link=", ".join(links))


class Apis(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.catalog = folder / "catalog.toml"
        self.catalog.write_text("")

    def serve(self, service: Service, host: str = HOST) -> Front:
        return self.enter_context(serving(service, "", host))

    def declare(self, name: str, url: str, fields: str = "") -> None:
        """`fields` is TOML."""
        self.catalog.write_text(f'{self.catalog.read_text()}[sources.{name}]\nurl = "{url}"\n{fields}\n')

    def add(self, service: Service, fields: str = "", path: str = "/items", name: str = "api") -> Front:
        front = self.serve(service)
        self.declare(name, front.url + path, fields)
        return front

    def run(self, query: str, *options: str) -> Run:
        return run(WEFT, "--catalog", self.catalog, *options, stdin=query, timeout=30)

    def rows(self, query: str, *options: str) -> list[str]:
        """Each with commas between its values."""
        return [",".join(row) for row in self.run(query, *options).rows()]

    def failure(self, query: str, *options: str) -> str:
        result = self.run(query, *options)
        assert result.status > 0 and result.out == ""
        return result.err
