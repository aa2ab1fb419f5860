"""Short queries over the three servers: their times in one Weft process, and what they ask of the network."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from compare import Case, Contender, Rows, Sample, print_row
from harness.paths import SHARED, WEFT
from harness.plans import outcome_of
from harness.process import Run, measured
from harness.proxy import proxy
from harness.script import MARKER_OUTPUT, MARKERS
from harness.tpc import same_row
from harness.tpch import HOMES, ThreeServers

FOLDER = SHARED / "bench/operational"
ROUND_TRIP = 0.1  # seconds; far more than the time of a query varies by
RESOLUTION = 0.0005  # what --timing may round to nothing


def without_sources(query: str) -> str:
    return re.sub(rf"\b({'|'.join(HOMES)})\.", "", query)


def unqualified(peer: Contender) -> Contender:
    return Contender(peer.name, lambda query: peer.run(without_sources(query)))


def check(expected: Rows, rows: Rows) -> None:
    if len(rows) != len(expected):
        raise AssertionError(f"{len(rows)} rows, not {len(expected)}")
    for got, want in zip(rows, expected):
        if not same_row(got, want, tolerance=1e-13):
            raise AssertionError(f"{got}, not {want}")


def cases(reference: Contender) -> list[Case]:
    queries = {path.stem: path.read_text() for path in sorted(FOLDER.glob("*.sql"))}
    return [Case(name, query, partial(check, reference.run(query).rows)) for name, query in queries.items()]


def in_one_script(cases: Sequence[Case], options: Sequence[str], runs: int) -> dict[str, list[Sample]]:
    """The samples of each query, by Weft's own clock. The first pass over the queries is the warm-up."""
    passes = list(cases) * (1 + runs)
    run, megabytes = measured(WEFT, "--format=csv", "--timing", *options,
                              stdin="".join(f"{case.query}\n;{MARKERS['sql']}" for case in passes))
    outputs = run.checked().split(MARKER_OUTPUT)[:-1]
    times = re.findall(r"^time: ([\d.]+) s", run.err, re.MULTILINE)[::2]
    samples: dict[str, list[Sample]] = {case.query: [] for case in cases}
    for case, out, seconds in zip(passes, outputs, times, strict=True):
        samples[case.query].append(Sample(Run(0, out, "", 0).rows(), float(seconds) or RESOLUTION, megabytes))
    return samples


def weft_script(cases: Sequence[Case], options: Sequence[str], runs: int) -> Contender:
    """It has run already, and hands out its samples."""
    samples = in_one_script(cases, options, runs)
    return Contender("Weft", lambda query: samples[query].pop(0))


def times_at_distance(cases: Sequence[Case], layout: ThreeServers, options: Sequence[str], runs: int,
                      round_trip: float) -> list[float]:
    with ExitStack() as stack:
        distant = {name: replace(database, port=stack.enter_context(proxy(database.port, round_trip)).port)
                   for name, database in vars(layout).items()}
        samples = in_one_script(cases, [*ThreeServers(**distant).sources, *options], runs)
    return [min(sample.seconds for sample in samples[case.query][1:]) for case in cases]


def print_traffic(cases: Sequence[Case], layout: ThreeServers, options: Sequence[str], runs: int) -> None:
    near, far = (times_at_distance(cases, layout, options, runs, round_trip) for round_trip in [0, ROUND_TRIP])
    print(f"\nWeft's traffic. Round trips in a row are the extra time with {ROUND_TRIP * 1000:g} ms added to each\n")
    print_row(["query", "rows moved", "round trips"])
    print_row(["--:"] * 3)
    for case, quick, slow in zip(cases, near, far):
        moved = outcome_of(case.query, *layout.sources, *options).moved
        print_row([case.name, f"{moved:,}", f"{(slow - quick) / ROUND_TRIP:.1f}"])
