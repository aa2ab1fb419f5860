"""Inputs of any size, for the limits on queries, files and replies that docs/limits.md states."""

import re
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.paths import WEFT
from harness.process import Run
from harness.sparql.web import Reply, serving

MIB = 1 << 20
CAP = ["prlimit", f"--as={10 ** 9}"]


@dataclass
class Input:
    """A script, and the file or the reply that it calls DATA."""

    script: str
    language: str = "sql"
    file: str = ""
    content: bytes = b""
    served_as: str = ""  # the media type


@dataclass
class Limit:
    name: str  # as the page has it
    most: int  # that is tried, which for some is less than the limit, so that it fits 1 GB
    make: Callable[[int], Input]
    past: int = 0  # the first size that is refused, where that is not one more

    @property
    def too_much(self) -> int:
        return self.past or self.most + 1

    @staticmethod
    def is_refusal(result: Run) -> bool:
        says_why = re.match(r"error\[(limit-exceeded|bad-data)\].*(more than|longer than|too deeply|does not end)",
                            result.err)
        return result.status in (1, 3, 4) and result.out == "" and bool(says_why)


def each(pattern: str, count: int, separator: str = ", ") -> str:
    return separator.join(pattern.replace("#", str(n)) for n in range(count))


def sparql(text: str) -> Input:
    return Input(text, "sparql")


def algebra(text: str) -> Input:
    return Input(text, "algebra")


def counted(file: str, content: bytes, served_as: str = "") -> Input:
    return Input("SELECT count(a) FROM 'DATA'", "sql", file, content, served_as)


def triples(file: str, content: str) -> Input:
    return Input("ASK FROM <DATA> { ?s ?p ?o }", "sparql", file, content.encode())


def zstd(content: bytes) -> bytes:
    return subprocess.check_output(["zstd"], input=content)


def workbook(spaces: int) -> bytes:
    with tempfile.SpooledTemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as book:
            book.writestr("xl/workbook.xml", "<workbook><sheet name='a' id='1'/></workbook>")
            book.writestr("xl/_rels/workbook.xml.rels", "<r><Relationship Id='1' Type='worksheet' Target='a'/></r>")
            book.writestr("xl/a", "<worksheet><sheetData><row><c t='str'><v>a</v></c></row>"
                          f"<row><c><v>1</v></c></row>{' ' * spaces}</sheetData></worksheet>")
        file.seek(0)
        return file.read()


RDF_XML = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='urn:'>{}</r:RDF>"
ROW = '{"head": {"vars": ["o"]}, "results": {"bindings": [{"o": {"type": "literal", "value": "%s"}}]}}'

LIMITS = [
    Limit("A script in SQL", 16 * MIB, lambda n: Input("SELECT 1".ljust(n))),
    Limit("Nesting in SQL", 4990, lambda n: Input(f"SELECT {'(' * n}1{')' * n}"), 5001),
    Limit("Nesting in SQL", 4990, lambda n: Input("SELECT 1" + "+1" * n), 5001),
    Limit("Nesting in SQL", 4990, lambda n: Input("SELECT 1" + " UNION ALL SELECT 1" * n), 5001),
    Limit("Tables in one `FROM`", 256, lambda n: Input("SELECT 1 FROM " + each("(SELECT 1) t#", n))),
    Limit("Nesting in SQL", 1, lambda n: Input("SELECT " + "(" * n + "1)"), 15 * MIB),
    Limit("Subqueries in a statement", 2000, lambda n: Input(f"SELECT 1 IN ({each('(SELECT #)', n)})"), 50_001),
    Limit("Columns of a select list", 16_384, lambda n: Input("SELECT " + each("#", n))),
    Limit("Grouping sets", 12, lambda n: Input(f"SELECT 1 FROM (VALUES (1)) t(a) GROUP BY CUBE ({each('a + #', n)})")),
    Limit("A query in SPARQL", 64 * MIB, lambda n: sparql("ASK {}".ljust(n))),
    Limit("Nesting in SPARQL", 990, lambda n: sparql(f"ASK {'{' * n}{'}' * n}"), 1001),
    Limit("Nesting in SPARQL", 490, lambda n: sparql(f"ASK {{ FILTER {'(' * n}1{')' * n} }}"), 1001),
    Limit("Nesting in SPARQL", 1, lambda n: sparql("ASK " + "{" * n + "}"), 60 * MIB),
    Limit("Triples in a basic graph pattern", 1000, lambda n: sparql(f"ASK {{ {each('?s <urn:#> ?o#', n, ' . ')} }}")),
    Limit("A script in the algebra", 32 * MIB, lambda n: algebra("query { UNIT };".ljust(n)), 256 * MIB + 1),
    Limit("Nesting in the algebra", 240, lambda n: algebra(f"{'(' * n}UNIT{')' * n};"), 255),
    Limit("Nesting in the algebra", 1, lambda n: algebra("(" * n + "UNIT);"), 60 * MIB),
    Limit("A chain of operators", 4990, lambda n: algebra("UNIT" + " ∪ UNIT" * n + ";"), 5001),
    Limit("Relations in one join", 256, lambda n: algebra(each("(π 1 → c# (UNIT))", n, " × ") + ";")),
    Limit("A query with its views and functions spelled out", 10, lambda n: algebra(
        "V0 := { UNIT };" + "".join(f"V{i + 1} := {{ V{i} ∪ V{i} }};" for i in range(n)) + f"query V{n};"), 40),
    Limit("A row of CSV", 60 * MIB, lambda n: counted("a.csv", b"a\nx\n" + b"x" * n + b"\n"), 66 * MIB),
    Limit("A row of CSV", 1, lambda n: counted("a.csv", b"a" * n + b"\n1\n"), 66 * MIB),
    Limit("Columns of a file", 16_384,
          lambda n: counted("a.csv", f"a,{each('c#', n - 1, ',')}\n{each('#', n, ',')}\n".encode())),
    Limit("Columns of a file", 16_384, lambda n: counted("a.json", b'{"a": 1, %s}' % each('"c#": 1', n - 1).encode())),
    Limit("A record of JSON", 60 * MIB, lambda n: counted("a.json", b'{"a": "' + b"x" * n + b'"}'), 80 * MIB),
    Limit("Nesting of JSON", 490, lambda n: counted("a.json", b'{"a": ' + b"[" * n + b"]" * n + b"}"), 501),
    Limit("Nesting of Turtle", 500, lambda n: triples("a.ttl", f"<urn:a> {'<urn:p> [' * n}{']' * n} ."), 100_000),
    Limit("Nesting of RDF/XML", 4990, lambda n: triples("a.rdf", RDF_XML.format("<a><p>" * n + "</p></a>" * n)), 5001),
    Limit("A compressed file, unpacked", 20,
          lambda n: counted("a.csv.zst", zstd(b"a\n") + zstd(b"1\n" * (MIB // 2)) * n), 100_000),
    Limit("A workbook, unpacked", MIB, lambda n: counted("a.xlsx", workbook(n)), 400 * MIB),
    Limit("A reply that is read whole", 60 * MIB,
          lambda n: counted("a.json", b'[{"a": 1}]'.ljust(n), "application/json"), 256 * MIB + 1),
    Limit("A row of a SPARQL result", 30 * MIB, lambda n: Input(
        "ASK { SERVICE <DATA> { ?s ?p ?o } FILTER(STRLEN(?o) > 1) }", "sparql", "sparql", (ROW % ("x" * n)).encode(),
        "application/sparql-results+json"), 66 * MIB),
]


@contextmanager
def command_for(given: Input, folder: Path) -> Iterator[list[str | Path]]:
    with ExitStack() as stack:
        address = f"{'file://' if given.language == 'sparql' else ''}{folder / given.file}"
        if given.served_as:
            reply = Reply(given.content, headers={"content-type": given.served_as})
            address = stack.enter_context(serving(lambda request: reply, f"/{given.file}")).url
        elif given.file:
            (folder / given.file).write_bytes(given.content)
        (folder / "script").write_text(given.script.replace("DATA", address))
        yield [WEFT, f"--lang={given.language}", folder / "script"]
