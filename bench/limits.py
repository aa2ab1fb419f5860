"""How soon input that is past a limit is refused, within 1 GB."""

import tempfile
from pathlib import Path

from compare import cell, print_row
from harness.limits import CAP, LIMITS, command_for
from harness.process import measured


def print_refusals() -> None:
    print("\nRefusing input past a limit: seconds (peak MB)\n")
    print_row(["limit", "size", "Weft"])
    print_row(["--:"] * 3)
    for limit in LIMITS:
        with tempfile.TemporaryDirectory() as folder, command_for(limit.make(limit.too_much), Path(folder)) as command:
            result, megabytes = measured(*CAP, *command)
        if not limit.is_refusal(result):
            raise AssertionError(f"{limit.name}: status {result.status}, {result.err}")
        print_row([limit.name, f"{limit.too_much:,}", cell(result.seconds, megabytes)])
