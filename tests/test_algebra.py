"""Runs the cases in algebra/*.relix.

A case is a query on one line. The lines after it say what it gives:

    --> a,b         a line of its CSV. Rows are compared in order if the query starts with a sort or a limit, or is
                    marked by a line `--ordered`, and otherwise as a bag
    --json TEXT     a line of its NDJSON, in place of those
    --error TEXT    it fails analysis, with a message that has the text
    --fails TEXT    it fails when it runs
    --warns TEXT    a warning has the text

Every other line of a file declares what all its cases can use. A case may declare more before its query.
"""

import re
from pathlib import Path

import pytest

from harness.cases import AlgebraCase, algebra_cases
from harness.paths import WEFT
from harness.process import run

FOLDER = Path(__file__).parent / "algebra"
STARTS_ORDERED = re.compile(r"query \{ (τ|λ|SORT|ORDER|LIMIT|OFFSET) ")


@pytest.mark.parametrize("case", [case for path in sorted(FOLDER.glob("*.relix")) for case in algebra_cases(path)],
                         ids=lambda case: case.place)
def test_case(case: AlgebraCase) -> None:
    expected = case.expected
    for mode in [[], ["--no-optimize", "--batch-rows=2"]]:
        result = run(WEFT, "--lang=algebra", "--now=2031-05-09T07:15:00Z", *mode,
                     "--format=ndjson" if "json" in expected else "--format=csv", stdin=case.script, cwd=FOLDER)
        assert result.status == (3 if "error" in expected else 4 if "fails" in expected else 0), case.query + result.err
        message = re.sub(r"(?m)^ .* \|.*$", "", result.err)  # the excerpt would hold any word of the query
        for words in expected.get("error", []) + expected.get("fails", []) + expected.get("warns", []):
            assert words in message, case.query
        if result.status != 0:
            assert re.search(r":\d+:\d+ \|", result.err), case.query + result.err
            continue
        lines, wanted = result.out.splitlines(), expected.get("json", expected.get(">", []))
        if "ordered" not in expected and not STARTS_ORDERED.search(case.query):
            header = 0 if "json" in expected else 1
            lines, wanted = ([*each[:header], *sorted(each[header:])] for each in (lines, wanted))
        assert lines == wanted, case.query
