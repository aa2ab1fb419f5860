"""Runs 12 SPARQL queries over ten members in Weft and Comunica, checks every answer, and prints times and traffic.

The members' data and logs are kept in the folder $LAB. For 200 members, see `./dev bench-sparql sites --help`.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import comunica
from harness.paths import NODE, WEFT
from sparql_lab import (ENDPOINTS, FOLDER, TIME_OUT, VIRTUOSO, Outcome, lab, measure, print_header, print_problems,
                        print_row, query_file, row_cap, run_weft)

QUERIES = range(1, 13)
FORMS = {"service": "With SERVICE", "plain": "Without SERVICE"}


def direct_federation() -> str:
    """The endpoints keep their names in SERVICE. The TPF server stays behind the proxy, where its links lead."""
    text = (FOLDER / "federation.ttl").read_text()
    for name, address in ENDPOINTS.items():
        proxied = f"fd:endpointAddress <{address}>"
        if proxied not in text:
            sys.exit(f"federation.ttl does not have {proxied}")
        text = text.replace(proxied, f"fd:endpointAddress <{VIRTUOSO}?default-graph-uri=urn:member:{name}>")
    return text


def requested_rows(node: Any) -> int:
    return int(node["rows"] if node["op"] == "Request" else 0) + sum(map(requested_rows, node["children"]))


def rows_moved(weft: Sequence[str | Path], query: Path) -> str:
    """From a run of its own, which is not timed."""
    outcome = run_weft(*weft, "--analyze", "--format", "json", query)
    return f"{requested_rows(json.loads(outcome.answer)['plan']):,}" if outcome.answer else "failed"


def mean(outcomes: dict[str, Outcome]) -> float | None:
    """A failure or a wrong answer has no time, and so leaves no mean."""
    if any(outcome.problem for outcome in outcomes.values()):
        return None
    return geometric_mean(outcome.seconds for outcome in outcomes.values())


def ratio(ours: float | None, theirs: float | None) -> str:
    if not ours or not theirs:
        return ""
    return f"1/{theirs / ours:.1f}" if ours < theirs else f"{ours / theirs:.1f}"


def compare(form: str, names: Sequence[str], weft: Sequence[str | Path], peer: comunica.Comunica | None, runs: int,
            is_counted: bool) -> bool:
    """Whether Weft gave every answer."""
    def cells(outcome: Outcome) -> list[str]:
        return [outcome.time, f"{outcome.requests:,}", f"{outcome.size:,}"] if is_counted else [outcome.time]

    traffic = ["requests", "bytes"] if is_counted else []
    print_header(f"{FORMS[form]}: seconds, the median of up to {runs}; a time-out (T/O) counts {TIME_OUT}",
                 ["query", "Weft", *traffic, "rows moved", *(["Comunica", *traffic, "ratio"] if peer else [])])
    ours: dict[str, Outcome] = {}
    theirs: dict[str, Outcome] = {}
    for name in names:
        query = query_file(name, form)
        our = ours[name] = measure(name, partial(run_weft, *weft, "--format", "sparql-json", query), runs)
        row = [name, *cells(our), rows_moved(weft, query) if our.is_right else ""]
        if peer:
            peer.warm_up(form)
            their = theirs[name] = measure(name, partial(peer.run, name, form), runs)
            row += [*cells(their), "" if our.problem or their.problem else ratio(our.seconds, their.seconds)]
        print_row(row)

    def mean_cells(outcomes: dict[str, Outcome]) -> list[str]:
        seconds = mean(outcomes)
        return [f"{seconds:.3f}" if seconds else "", *[""] * len(traffic)]

    print_row(["geometric mean", *mean_cells(ours), "",
               *([*mean_cells(theirs), ratio(mean(ours), mean(theirs))] if peer else [])])
    print()
    print_problems("Weft", ours)
    print_problems("Comunica", theirs)
    return all(outcome.is_right for outcome in ours.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-sparql", description=__doc__, allow_abbrev=False)
    parser.add_argument("--queries", type=int, nargs="+", choices=QUERIES, default=QUERIES, metavar="N",
                        help="from 1 to 12; by default all")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS), help="by default both")
    parser.add_argument("--runs", type=int, default=3, help="the most timed runs of a query; the median counts")
    parser.add_argument("--no-peer", action="store_true", help="leave Comunica out")
    parser.add_argument("--weft", type=Path, default=WEFT, metavar="PATH", help="measure this program, and build none")
    parser.add_argument("--direct", action="store_true",
                        help="ask Virtuoso itself, not the proxy that counts traffic and hides Virtuoso's faults; "
                             "implies --no-peer")
    parser.add_argument("--max-rows", type=int, metavar="N", help="restart the members with this cap on a result")
    arguments = parser.parse_args()
    has_peer = not arguments.no_peer and not arguments.direct
    if arguments.runs < 1 or (arguments.max_rows is not None and arguments.max_rows < 1):
        parser.error("--runs and --max-rows must be at least 1")
    if not arguments.weft.is_file():
        parser.error(f"there is no program {arguments.weft}")
    if has_peer and not (NODE.exists() and comunica.PACKAGE.exists()):
        parser.error("Comunica runs on a Node from conda-forge: install micromamba and use ./dev, or give --no-peer")

    names = [f"q{number:02}" for number in arguments.queries]
    with lab(arguments.max_rows), tempfile.TemporaryDirectory() as scratch:
        federation = FOLDER / "federation.ttl"
        if arguments.direct:
            federation = Path(scratch, "direct.ttl")
            federation.write_text(direct_federation())
        print(f"{len(os.sched_getaffinity(0))} processors, results capped at {row_cap():,} rows"
              + (", straight against Virtuoso" if arguments.direct else "")
              + (f", Comunica {comunica.version()}" if has_peer else ""))
        weft = [arguments.weft.resolve(), "--federation", federation]
        with closing(comunica.Comunica()) as peer:
            verdicts = [compare(form, names, weft, peer if has_peer else None, arguments.runs, not arguments.direct)
                        for form in arguments.forms]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
