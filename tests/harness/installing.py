"""What the tests of packages and of projects that embed Weft share."""

import re

from harness.paths import BUILD


def cached(variable: str) -> str:
    """One of CMake's variables, as the build under test has it."""
    return "".join(re.findall(rf"^{variable}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))


def is_sanitized() -> bool:
    return "ON" in (cached("WEFT_SANITIZE"), cached("WEFT_SANITIZE_THREADS"))
