"""`weft serve` with real clients: many at once, and one that takes a whole table."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from compare import Case, Contender, Sample, compare, print_row
from harness import postgres
from harness.process import attach, run
from harness.serving import Served, serve
from operational import without_sources

CLIENTS = 64
RUNAWAY = "SELECT count(*) FROM generate_series(1, 1000000) a, generate_series(1, 1000000) b WHERE a + b < 0"
RUNAWAY_LIMIT = 10  # seconds


def pgbench(url: str, queries: Sequence[str], seconds: int) -> tuple[float, float]:
    """Queries a second, and their mean time in seconds. Each client picks at random. Any error ends the run."""
    with tempfile.TemporaryDirectory() as folder:
        for number, query in enumerate(queries):
            Path(folder, str(number)).write_text(query)
        files = [f"--file={path}" for path in sorted(Path(folder).iterdir())]
        report = run(postgres.program("pgbench"), "--no-vacuum", "--protocol=prepared", f"--client={CLIENTS}",
                     f"--time={seconds}", "--random-seed=1", *files, url, timeout=seconds + 900).checked()
    if "number of failed transactions: 0 " not in report:
        raise AssertionError(report)
    figures = dict(re.findall(r"^(tps|latency average) = ([\d.]+)", report, re.MULTILINE))
    return float(figures["tps"]), float(figures["latency average"]) / 1000


def run_away(served: Served, after: float) -> float:
    """The seconds until it is stopped."""
    time.sleep(after)
    with served.connect() as connection:
        connection.execute(f"SET timeout = '{RUNAWAY_LIMIT}s'")
        start = time.monotonic()
        try:
            connection.execute(RUNAWAY)
        except psycopg.errors.QueryCanceled:
            return time.monotonic() - start
    raise AssertionError("the runaway query came to an end")


def check_answers(cases: Sequence[Case], served: Served) -> None:
    with served.connect() as connection:
        for case in cases:
            rows = connection.execute(case.query.encode())
            case.check([["" if value is None else str(value) for value in row] for row in rows])


def under_load(cases: Sequence[Case], options: Sequence[str], peer: postgres.Database | None, seconds: int) -> None:
    queries = [case.query for case in cases]
    with serve(*options) as served, ThreadPoolExecutor() as pool:
        check_answers(cases, served)
        load = pool.submit(pgbench, served.url, queries, seconds)
        runaway = pool.submit(run_away, served, seconds / 2)
        memory = []
        for _ in range(seconds):
            time.sleep(1)
            memory.append(served.megabytes())
        results = {"Weft": load.result()}
        check_answers(cases, served)
    if peer:
        results["postgres_fdw"] = pgbench(peer.url, [without_sources(query) for query in queries], seconds)

    print(f"\n{CLIENTS} clients with the operational queries for {seconds} s, without an error\n")
    print_row(["server", "queries a second", "mean seconds", "Weft's ratio"])
    print_row(["--:"] * 4)
    for name, (rate, latency) in results.items():
        print_row([name, f"{rate:.1f}", f"{latency:.3f}", f"{results['Weft'][0] / rate:.2f}"])
    fifths = (statistics.median(memory[i * seconds // 5:(i + 1) * seconds // 5]) for i in range(5))
    print("\nWeft's resident MB, as the median of each fifth of the run:", *(f"{each:.0f}," for each in fifths),
          f"and at most {max(memory):.0f}")
    print(f"A runaway query beside them, with a limit of {RUNAWAY_LIMIT} s, was stopped after {runaway.result():.1f} s")


def psql(name: str, url: str, served: Served | None = None) -> Contender:
    """Its one row is the number of lines that psql printed."""
    def take(script: str) -> Sample:
        start = time.perf_counter()
        with subprocess.Popen([postgres.program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--no-align",
                               "--tuples-only", *(f"--command={line}" for line in script.splitlines()), url],
                              stdout=subprocess.PIPE) as client:
            lines = subprocess.check_output(["wc", "--lines"], stdin=client.stdout, text=True)
        if client.returncode != 0:
            raise AssertionError(f"psql ended with {client.returncode}")
        return Sample([[lines.strip()]], time.perf_counter() - start, served.megabytes("VmHWM") if served else 0)

    return Contender(name, take)


def sending(lineitem: Path, peer: postgres.Database | None, threads: int, runs: int) -> None:
    with serve(*attach(lineitem=lineitem), f"--threads={threads}") as served:
        with served.connect() as connection:
            [(count,)] = connection.execute("SELECT count(*) FROM lineitem")

        def check(rows: list[list[str]]) -> None:
            if rows != [[str(count)]]:
                raise AssertionError(f"{rows} lines, not {count}")

        cases = [Case("COPY", "COPY lineitem TO STDOUT", check), Case("SELECT", "SELECT * FROM lineitem", check),
                 Case("through a cursor", "\\set FETCH_COUNT 10000\nSELECT * FROM lineitem", check)]
        contenders = [psql("Weft", served.url, served), *([psql("PostgreSQL", peer.url)] if peer else [])]
        compare("lineitem to psql: from Parquet, and from PostgreSQL's own table", contenders, cases, runs)
