"""Runs the cases in clients/adbc_*_cases.py, a file at a time, in the Python that has the ADBC driver manager."""

import subprocess

import pytest

from harness import postgres
from harness.installing import cached, is_sanitized
from harness.paths import CLIENTS_PYTHON, LIBRARY, ROOT
from harness.process import run


@pytest.mark.parametrize("cases", sorted(path.stem for path in (ROOT / "tests/clients").glob("adbc_*_cases.py")))
def test_cases(cases: str, database: postgres.Database, monkeypatch: pytest.MonkeyPatch) -> None:
    if not CLIENTS_PYTHON.exists():
        pytest.skip("the ADBC driver manager is not installed")
    monkeypatch.setenv("WEFT_DRIVER", str(LIBRARY))
    monkeypatch.setenv("WEFT_POSTGRES", database.url)
    database.execute("CREATE TABLE stock (sku text PRIMARY KEY, units int NOT NULL, weight numeric(6, 2));"
                     "INSERT INTO stock VALUES ('KETTLE-1', 4, 1.25), ('MUG-4', 9, NULL);"
                     "CREATE SCHEMA old; CREATE TABLE old.stock (sku text)")
    if is_sanitized():
        name = "libasan.so" if cached("WEFT_SANITIZE") == "ON" else "libtsan.so"
        runtime = subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()
        monkeypatch.setenv("LD_PRELOAD", f"{runtime} {CLIENTS_PYTHON.parents[1]}/lib/libstdc++.so.6")
        monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0", prepend=":")  # Python has its own
    result = run(CLIENTS_PYTHON, "-EsB", "-W", "error", "-m", "unittest", cases, cwd=ROOT / "tests/clients")
    assert result.status == 0 and "Ran 0 tests" not in result.err, result.err
