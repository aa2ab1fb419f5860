"""A source of every kind with the same items in it, and faults to put in the way of a query to it."""

import gzip
import json
import math
import random
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import openpyxl

from harness.paths import WEFT
from harness.postgres import PASSWORD
from harness.process import Run, run
from harness.proxy import Fault, Proxy, proxy
from harness.sparql import rdf

ITEMS = [{"id": n, "name": f"item {n * 7919 % 10007}", "shelf": n % 7} for n in range(1, 1201)]
CREATE = "CREATE TABLE items (id integer PRIMARY KEY, name varchar(20), shelf integer)"
INSERT = "INSERT INTO items VALUES " + ", ".join("({id}, '{name}', {shelf})".format(**item) for item in ITEMS)
CSV = ("id,name,shelf\n" + "".join("{id},{name},{shelf}\n".format(**item) for item in ITEMS)).encode()
TRIPLES = [(rdf.iri(f"urn:item:{item['id']}"), rdf.iri(f"urn:{key}"),
            rdf.literal(str(value), "" if key == "name" else rdf.XSD + "integer"))
           for item in ITEMS[:300] for key, value in item.items()]
IN_SPARQL = """(SELECT * FROM sparql('SELECT ?id ?name ?shelf
                                      { [] <urn:id> ?id ; <urn:name> ?name ; <urn:shelf> ?shelf }')
                AS s(id bigint, name text, shelf bigint))"""

QUERIES = [
    "SELECT id, name, shelf FROM {} t ORDER BY id",
    "SELECT shelf, count(*), max(name) FROM {} t WHERE id > 10 GROUP BY shelf ORDER BY shelf",
    "SELECT id, name FROM generate_series(5, 200, 5) wanted JOIN {} t ON id = wanted ORDER BY id",
]
PATIENCE = ["--source-timeout=2s"]


@dataclass
class Server:
    port: int
    catalog: Callable[[int], str]  # for the port at which it is to be found
    table: str = "src.items"


def at_address(address: Callable[[int], str]) -> Callable[[int], str]:
    return lambda port: f'[sources]\nsrc = "{address(port)}"'


def write_files(folder: Path) -> None:
    (folder / "items.csv.gz").write_bytes(gzip.compress(CSV))
    (folder / "items.json").write_text(json.dumps(ITEMS))
    (folder / "items.trig").write_text(f"{{ {rdf.ntriples(TRIPLES)} }}")
    run(WEFT, "-c", "SELECT * FROM 'items.json'", "--output=items.parquet", cwd=folder).checked()
    with closing(sqlite3.connect(folder / "items.db")) as database:
        database.executescript(f"{CREATE}; {INSERT}")
    book = openpyxl.Workbook()
    for row in [ITEMS[0], *(item.values() for item in ITEMS)]:
        book.active.append(list(row))
    book.save(folder / "items.xlsx")


def somewhere(dice: random.Random, size: int) -> int:
    """Half the time at any byte alike, and else more likely near either end, where the protocol or the format is."""
    near_end = int(math.exp(dice.uniform(0, math.log(size)))) - 1
    return dice.choice([near_end, size - 1 - near_end, dice.randrange(size), dice.randrange(size)])


def fault_in(result: Run, expected: str | None) -> str:
    """Empty for the right answer or a clear error. Without `expected`, any answer is right."""
    if result.status == 0:
        return "" if expected in (None, result.out) else f"a wrong answer: {result.out[-300:]}"
    errors = re.sub(r"(?m)^warning: .*\n", "", result.err)
    is_clear = re.match(r"error\[[a-z-]+\]: ", errors) and "internal error" not in errors and PASSWORD not in errors
    return "" if result.status == 1 and is_clear else f"status {result.status}: {result.err[-1000:]}"


@contextmanager
def behind_proxy(server: Server, folder: Path) -> Iterator[tuple[Proxy, Path]]:
    """With a catalog file that leads through it."""
    with proxy(server.port) as link:
        catalog = folder / f"{link.port}.toml"
        catalog.write_text(server.catalog(link.port))
        yield link, catalog


def set_fault(link: Proxy, dice: random.Random, size: int) -> str:
    link.faults, link.after = 0, somewhere(dice, size)
    link.fault, link.most_faults = dice.choice(get_args(Fault)), dice.choice([1, 1, math.inf])
    return f"{link.fault} after {link.after} bytes, up to {link.most_faults} times"


def damaged(content: bytes, dice: random.Random) -> tuple[str, bytes]:
    at, kind = somewhere(dice, len(content)), dice.choice(["cut", "noise", "zeros", "bit"])
    flipped = bytes([content[at] ^ 1 << at % 8])
    patch = {"cut": b"", "noise": dice.randbytes(16), "zeros": bytes(512), "bit": flipped}[kind]
    changed = content[:at] + (patch + content[at + len(patch):] if patch else b"")
    return f"{kind} at byte {at}", changed[:len(content)]
