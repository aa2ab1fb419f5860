"""Where functions differ from PostgreSQL's, as docs/functions.md says. The queries under sql/ check the rest."""

import pytest

from harness.process import weft


@pytest.mark.parametrize(("code", "value"), [
    ("unsupported", r"'aa' ~ '(a)\1'"),
    ("unsupported", "'ab' ~ 'a(?=b)'"),
    ("unsupported", "'a' ~ '[[.a.]]'"),
    ("unsupported", "regexp_like('a', 'a', 'b')"),
    ("unsupported", r"'a' ~ '(?n)^a\y'"),
    ("unsupported", "convert_to('a', 'LATIN1')"),
    ("unsupported", "array_fill(0, ARRAY[2, 2])"),
    ("limit-exceeded", "'a' ~ '(a{50}){21}'"),
    ("limit-exceeded", "'a' ~ repeat('(', 10000)"),
    ("limit-exceeded", "'a' ~ repeat('a', 300000)"),
    ("limit-exceeded", "format('%2000000000s', 'a')"),
    ("invalid-value", "to_char(1, repeat('9', 70000))"),
    ("invalid-value", "to_char(interval '1 day', 'IW')"),
    ("overflow", "factorial(34)"),
    ("overflow", "factorial(9000000000000000000)"),
    ("overflow", "power(10.0, 1000000000)"),
])
def test_refusals(code: str, value: str) -> None:
    run = weft(f"SELECT {value}")
    assert run.status == 1
    assert run.err.startswith(f"error[{code}]: ")


@pytest.mark.parametrize(("value", "expected"), [
    ("(ARRAY[[1, 2], [3, 4]])[2]", "{3,4}"),
    ("ARRAY[[1, 2]] || ARRAY[[3]]", "{{1,2},{3}}"),
    ("'1'::jsonb = '1.0'", "f"),
    ("to_char(-12, '99.MI')", "12-"),
    ("to_char(99999, '9.9EEEE')", " 1.0e+05"),
    ("pg_typeof('a'::varchar)", "text"),
    ("(SELECT to_json(t) IS NULL FROM (SELECT NULL::integer AS a) t)", "f"),
    ("(SELECT t IS NOT NULL FROM (SELECT NULL::integer AS a, 1 AS b) t)", "t"),
])
def test_answers(value: str, expected: str) -> None:
    assert weft(f"SELECT {value}").rows() == [[expected]]
