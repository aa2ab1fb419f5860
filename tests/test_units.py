"""Runs the C++ tests in unit/, a suite at a time."""

import re

import pytest

from harness.paths import BUILD
from harness.process import run

PROGRAM = BUILD / "weft_tests"


@pytest.mark.parametrize("suite", re.findall(r"^([\w/]+)\.$", run(PROGRAM, "--gtest_list_tests").checked(), re.M))
def test_suite(suite: str) -> None:
    result = run(PROGRAM, f"--gtest_filter={suite}.*", "--gtest_brief=1")
    assert result.status == 0, result.out + result.err
