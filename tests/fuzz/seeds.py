"""Writes the inputs that a fuzz target starts from, most of them from the tests' own queries and files.

usage: seeds.py TARGET FOLDER
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from harness.cases import algebra_cases, sql_queries
from harness.paths import ROOT, SHARED

W3C = SHARED / "suites/w3c-sparql11"


def texts(*patterns: str, folder: Path = ROOT) -> list[str]:
    return [path.read_text() for pattern in patterns for path in sorted(folder.glob(pattern))]


def sql() -> list[str]:
    return [query for _, query in sql_queries(*ROOT.glob("tests/sql/queries/*.sql"), ROOT / "tests/sql/scripts.sql")]


def algebra() -> Iterator[str]:
    """Each with only the declarations that it names, so that most changes hit the query."""
    for path in ROOT.glob("tests/algebra/*.relix"):
        for case in algebra_cases(path):
            script = case.query
            for declaration in reversed("\n".join(case.declarations).split(";\n")):
                if (name := re.search(r"(\w+) *(:=|\()", declaration)) and re.search(rf"\b{name[1]}\b", script):
                    script = f"{declaration.rstrip(';')};\n{script}"
            yield script


def queries() -> list[list[str]]:
    return [sql(), texts("examples/*.rq") + texts("**/*.rq", folder=W3C), list(algebra())]


SHEET = ("<worksheet><sheetData><row r='1'><c r='A1' t='s'><v>0</v></c><c r='B1' t='inlineStr'><is><t>at</t></is></c>"
         "</row><row r='2'><c r='A2' t='b'><v>1</v></c><c r='B2' s='1'><f>A1</f><v>47000.5</v></c><c t='e'><v>#N/A</v>"
         "</c></row></sheetData></worksheet>\0<sst><si><r><t>a_x000D_b</t></r></si></sst>\0<styleSheet><numFmts>"
         "<numFmt numFmtId='164' formatCode='[h]:mm;\"d\"yy'/></numFmts><cellXfs><xf numFmtId='14'/>"
         "<xf numFmtId='164'/></cellXfs></styleSheet>")
FRAGMENT = """PREFIX h: <http://www.w3.org/ns/hydra/core#> PREFIX r: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
<a> <b> ("c"@en 1.5e0 [ <d> true ]) . <#meta> { <> h:totalItems 7 ; h:next <?page=2> . <#all> h:search
[ h:template "/data{?s,p,o}" ; h:mapping [ h:variable "s" ; h:property r:subject ] ] }"""
RDF_XML = """<!DOCTYPE r [<!ENTITY e "http://e.example/">]><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns="&e;" xml:base="&e;"><T r:ID="a" n="1"><p r:parseType="Collection"><r:Description r:nodeID="b"/></p>
<r:li r:datatype="&e;t" r:ID="c">2</r:li><q r:parseType="Literal"><b x="y">z</b></q><s r:parseType="Resource">
<t xml:lang="no" r:resource="#a"/></s></T></r:RDF>"""
JSON_SOLUTIONS = """{"head": {"vars": ["a"]}, "results": {"bindings": [{"a": {"type": "literal", "value": "x\\u00e9",
"xml:lang": "en"}, "b": {"type": "bnode", "value": "1"}}, {"a": {"type": "uri", "value": "a:b"}}]}}"""
XML_SOLUTIONS = """<sparql xmlns="http://www.w3.org/2005/sparql-results#"><head/><results><result><binding name="a">
<literal datatype="http://www.w3.org/2001/XMLSchema#date">2031-05-09Z</literal></binding></result></results></sparql>"""


def files() -> list[list[str]]:
    json = [*texts("examples/*.json", "tests/algebra/data/*.json"), '{"a": [1, 2.5e3, {"b": null}]}\n{"a": "\\n"}\n']
    logs = [f"{form}\0{text}" for text in texts("tests/algebra/data/*.log")
            for form in ["combined", '%h %l %u %t "%r" %>s %b "%{Referer}i" %D', "$remote_addr [$time_local] $status"]]
    trees = [f"{kind}\0{text}" for text in texts("tests/algebra/data/*.ged") for kind in ["individuals", "families"]]
    return [json, json, ['a[1].b\0{"c": "]", "a": [0, {"b": [{"d": 1}]}]}'], logs, trees, [SHEET],
            [*texts("examples/*.ttl"), FRAGMENT], [RDF_XML], [JSON_SOLUTIONS], [XML_SOLUTIONS]]


def phrases() -> list[list[str]]:
    literals = sorted({literal for query in sql() for literal in re.findall(r"'([^']{1,60})'", query)})
    pairs = [f"{pattern}\0{subject}" for query in sql()
             for subject, pattern in re.findall(r"'?([^'(]*)'?(?:::\w+)?(?:,| ~\*?) '([^']*)'", query)]
    return [
        literals, [*literals, "P1Y2M3DT4H5M6.5S", "2031-05-09T07:15:00.5+02:00"], pairs, pairs, pairs,
        ["$.a['b'][0][*]\0{}", '$..a[?(@.b > 1 && !(@.c == "x"))][1:-1:2, 0]\0{"a": [{"b": 2, "c": [1]}, [3, 4]]}'],
        ["http://a.example/{x}{/y}{?z,w}{&v}\0a b"],
        ["mysql://u:p%40@[::1]:3306/db?ssl-mode=required&connect_timeout=3\0../x", "trino://u@h:8080/c/s?ssl=true\0a",
         "jdbc:postgresql://h/db?user=u&password=p\0b", "http://u:p@h/a/b?token=12345678#f\0?c", "odbc:Pwd={a;b};\0"],
        ['</a?b=1,2>; title="x, y"; rel="last next", <c>\0', "application/json; charset=\"ISO-8859-1\"\0é"],
        ["text/*;q=0.5, application/json\0query=a+b%20c&x", '*/*\0{"query": "a", "param": [1, null]}'],
        [*texts("examples/*.sql", "examples/*.rq", "examples/*.relix"), "SELECT $a$;$a$, E'\\'' /* /* */ */ \\g"],
    ]


def main(target: str, folder: Path) -> None:
    """A seed's first byte is the place of its list, by which the target picks a reader."""
    for choice, seeds in enumerate({"queries": queries, "files": files, "phrases": phrases}.get(target, list)()):
        for seed in seeds:
            data = bytes([choice]) + seed.encode()
            (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
