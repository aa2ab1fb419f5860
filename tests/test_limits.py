"""What docs/limits.md allows is read, and what is past it is refused, each within 1 GB."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.installing import is_sanitized
from harness.limits import CAP, LIMITS, MIB, Input, Limit, command_for
from harness.paths import ROOT
from harness.process import Run, run, weft

pytestmark = pytest.mark.usefixtures("loopback_only")


def capped(given: Input, folder: Path) -> Run:
    with command_for(given, folder) as command:
        result = run(*([] if is_sanitized() else CAP), *command)
    for path in folder.iterdir():
        path.unlink()
    return result


@pytest.mark.parametrize("limit", LIMITS, ids=lambda limit: limit.name)
def test_limit(limit: Limit, tmp_path: Path) -> None:
    assert f"| {limit.name}" in (ROOT / "docs/limits.md").read_text()
    capped(limit.make(limit.most), tmp_path).checked()
    refusal = capped(limit.make(limit.too_much), tmp_path)
    assert limit.is_refusal(refusal), refusal.err


@pytest.mark.unsanitized
@pytest.mark.parametrize("make", [
    lambda: Input("SELECT 1" + ",1" * (7 * MIB)),
    lambda: Input("SELECT 1 IN (" + ",".join(f"(SELECT {n})" for n in range(15_000)) + ")"),
    lambda: Input("ASK {" + "?s ?p ?o." * (7 * MIB) + "}", "sparql"),
    lambda: Input("(" * (255 * MIB), "algebra"),
], ids=["tokens of SQL", "joins", "tokens of SPARQL", "the algebra"])
def test_text_that_memory_cannot_hold(make: Callable[[], Input], tmp_path: Path) -> None:
    assert capped(make(), tmp_path).err.startswith("error[out-of-memory]")


@pytest.mark.parametrize("shift", range(24))
def test_long_script_reads_alike_wherever_it_is_cut(shift: int) -> None:
    """It is scanned in pieces, and each of these tokens could end one."""
    row = "('é;''a' \n 'd' -- b\n, 1e+1<=+10, $x$ '$x$, /* ' /* */ */ E'\\'\\u00e9')"
    script = " " * shift * 3 + f"SELECT DISTINCT * FROM (VALUES {', '.join([row] * 2000)}) t"
    assert weft(script).rows() == [["é;'ad", "t", " '", "'é"]]
    assert "query:4001:" in weft(script + " WHERE 'open").err
