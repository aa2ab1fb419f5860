"""A memory limit changes the time that a query takes, and not its rows."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.differential import same_answer
from harness.installing import is_sanitized
from harness.paths import WEFT
from harness.process import measured, weft

VIEWS = "".join(f"""
    CREATE VIEW {name} AS SELECT g AS id,
        nullif(g * {step} % 30011, g % 97 * 300 % 30011) * nullif(sign(g % 41)::int, 0) AS k,
        CASE WHEN g % 10 = 0 THEN g % 1000 ELSE 7 END AS skew, repeat('x', g % 30) || g * {step} % 50021 AS t,
        ARRAY[g % 20000, NULL] AS l, ROW(g % 3, 'a longer text ' || g % 7) AS r FROM generate_series(1, {rows}) g;
    """ for name, rows, step in [("a", 70_000, 7919), ("b", 50_000, 4999)])
QUERIES = [line.rstrip(";") for line in (Path(__file__).parent / "sql/spilling.sql").read_text().splitlines()[1:]]
LARGE_SORT = "SELECT g FROM generate_series(1, 100000000000) g ORDER BY -g"


@pytest.mark.parametrize("query", QUERIES, ids=[f"spilling.sql:{n + 2}" for n in range(len(QUERIES))])
def test_answer_is_that_of_memory(query: str) -> None:
    small = ["--memory-limit=4MB", "--threads=2"]
    assert "temporary files" in weft(VIEWS + query, *small, "--spill-limit=1").err
    assert same_answer(query, weft(VIEWS + query, *small).checked(),
                       weft(VIEWS + query).checked())


@pytest.mark.parametrize("query", [
    "SELECT count(*) FROM (SELECT DISTINCT t FROM a) x",
    "SELECT count(DISTINCT t) FROM a",
    "SELECT count(*) FROM a JOIN a b USING (t)",
    "SELECT max(n) FROM (SELECT t, count(t) OVER (ORDER BY t) AS n FROM a) x",
])
def test_process_stays_near_the_limit(query: str) -> None:
    view = "CREATE VIEW a AS SELECT repeat('x', 200) || g AS t FROM generate_series(1, 1000000) g;"
    result, megabytes = measured(WEFT, "--memory-limit=40MB", "--threads=2", stdin=view + query)
    assert result.rows() == [["1000000"]]
    assert megabytes < 130 or is_sanitized()


def spill_files(process: int, folder: Path) -> list[Path]:
    return [link for link in Path(f"/proc/{process}/fd").iterdir() if link.resolve().is_relative_to(folder)]


def test_temporary_files_are_private_and_never_left(tmp_path: Path) -> None:
    command: list[str | Path] = [WEFT, "--memory-limit=10MB", "--spill-limit=2GB", "-c", LARGE_SORT]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        while not (files := spill_files(process.pid, tmp_path)):
            assert process.poll() is None
            time.sleep(0.005)
        assert files[0].stat().st_mode & 0o777 == 0o600
        process.kill()
    assert not list(tmp_path.iterdir())


def test_full_disk_names_the_folder(tmp_path: Path) -> None:
    def limit_files() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    result = subprocess.run([WEFT, "--memory-limit=10MB", "-c", LARGE_SORT], env=os.environ | {"TMPDIR": str(tmp_path)},
                            preexec_fn=limit_files, capture_output=True, text=True)
    assert result.returncode == 1 and f"cannot write a temporary file in {tmp_path}" in result.stderr


def test_missing_folder_matters_only_to_a_query_that_spills(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TMPDIR", str(tmp_path / "gone"))
    assert weft("SELECT g FROM generate_series(1, 2) g ORDER BY -g").rows() == [["2"], ["1"]]
    assert f"cannot make a temporary file in {tmp_path}/gone" in weft(LARGE_SORT, "--memory-limit=10MB").err
