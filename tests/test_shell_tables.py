"""Tables on a terminal."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.paths import WEFT
from harness.process import weft
from harness.terminal import Shell, Terminal, cells_in

WIDE = "SELECT " + ", ".join(f"{10**9 + n} AS column_{n}" for n in range(12)) + ";"


@pytest.fixture
def shell(tmp_path: Path) -> Iterator[Shell]:
    with Shell(tmp_path, columns=40) as started:
        yield started


def bars(terminal: Terminal) -> set[tuple[int, ...]]:
    """The columns of the screen in which each line of a table has its bars."""
    rows = [terminal.screen.buffer[number] for number in range(len(terminal.lines()))]
    return {tuple(column for column in sorted(row) if row[column].data in set("┌┬┐│├┼┤└┴┘")) for row in rows} - {()}


@pytest.mark.parametrize("columns", [12, 21, 40, 41, 100])
def test_table_is_aligned_within_the_screen(tmp_path: Path, columns: int) -> None:
    with Shell(tmp_path, columns=columns) as shell:
        shell.run("SELECT repeat(s, 20) AS a, n, s || s AS b FROM (VALUES ('日本', 1), ('🙂', 22), ('e' || chr(769), 3), "
                  "('x日', NULL), ('', 5)) t(s, n);")
        (places,) = bars(shell)
        assert places[0] == 0 and columns - 2 <= places[-1] < columns


def test_control_characters_are_spelled_out(shell: Shell) -> None:
    query = "SELECT chr(27) || '[2J' || chr(155) || E'\\r\\n\\t' || chr(8238) AS a;"
    assert shell.cells(query) == [["\\x1B[2J\\x9B\\r↵\\t\\u202E"]]
    assert shell.run("\\format csv\n" + query)[1] == '"\\x1B[2J\\x9B'


def test_what_is_left_out_is_told(shell: Shell) -> None:
    lines = shell.run("SELECT 123456789012345678 AS n, repeat('ab', 50) AS s;")
    assert cells_in(lines) == [["123456789012345678", "ababababababab…"]]
    assert lines[-1] == "text is cut at …; \\x shows all"
    lines = shell.run(WIDE)
    assert cells_in(lines) == [["1000000000", "1000000001", "…"]]
    assert lines[-1] == "only 2 of 12 columns fit; \\x shows all"
    shell.resize(200)
    lines = shell.run(WIDE)
    assert len(cells_in(lines)[0]) == 12 and lines[-1] == "1 row"


def test_records_show_everything(shell: Shell) -> None:
    assert shell.run("\\x auto\nSELECT 1 AS n;")[1].startswith("┌")
    assert shell.run("SELECT 1 AS n, repeat('日', 20) || E'\\nend' AS text, '' AS none;") == [
        "─[ RECORD 1 ]" + "─" * 27, "n    │ 1", "text │ " + "日" * 16, "     │ 日日日日↵", "     │ end", "none │", "1 row"]


def test_long_result_is_capped(tmp_path: Path) -> None:
    with Shell(tmp_path) as shell:
        lines = shell.run("SELECT * FROM generate_series(1, 5000);")
        assert cells_in(lines) == [[str(n)] for n in range(1, 101)]
        assert lines[-2:] == ["5000 rows", "only the first 100 are shown; \\set max-rows off shows all"]
        lines = shell.run("\\set max-rows 2\nSELECT * FROM generate_series(1, 1000000000000000);")
        assert cells_in(lines) == [["1"], ["2"]] and lines[-2].endswith("rows; the query was stopped")
        assert len(shell.cells("\\set max-rows off\nSELECT * FROM generate_series(1, 150);")) == 150


def test_resize_redraws_the_input(shell: Shell) -> None:
    shell.clear()
    shell.press("SELECT 'abcdefghij'")
    shell.see_last("sql> SELECT 'abcdefghij'")
    drawn = shell.received.count(b"sql>")
    shell.resize(30)
    shell.wait(lambda: shell.received.count(b"sql>") > drawn)
    shell.press(" AS letters;")
    shell.wait(lambda: shell.lines() == ["sql> SELECT 'abcdefghij' AS le", "tters;"])


def test_script_fits_only_a_terminal(tmp_path: Path) -> None:
    assert len(cells_in(weft(WIDE, "--format=table").checked().splitlines())[0]) == 12
    with Terminal(tmp_path, WEFT, "-c", WIDE + "SELECT * FROM generate_series(1, 150)") as terminal:
        assert terminal.status() == 0
        assert "only 5 of 12 columns fit; a pipe or another --format shows all" in terminal.lines()
        assert cells_in(terminal.lines())[-1] == ["150"]


def test_late_wide_value_is_not_cut_while_there_is_room(tmp_path: Path) -> None:
    query = "SELECT CASE WHEN n = 13000 THEN 'a late and long one' ELSE '' END AS s FROM generate_series(1, 13000) n"
    with Terminal(tmp_path, "/bin/sh", "-c", f"'{WEFT}' -c \"{query}\"", rows=5) as terminal:
        output = terminal.process.read().decode()
        assert "│ a late and long one │" in output and output.endswith("13000 rows\r\n")
