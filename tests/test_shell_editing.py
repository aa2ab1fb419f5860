"""The shell's keys, history and completion."""

import socket
import stat
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import postgres
from harness.paths import ROOT
from harness.process import attach
from harness.terminal import BACKSPACE, DOWN, LEFT, RIGHT, UP, Shell, cells_in, control, pasted

HISTORY = ".local/state/weft/history"
CURSOR = "‸"


@pytest.fixture
def shell(tmp_path: Path) -> Iterator[Shell]:
    with Shell(tmp_path) as started:
        yield started


def test_characters_of_any_width_are_edited_whole(shell: Shell) -> None:
    shell.press("SELECT 'ø日本語🙂';" + LEFT * 3 + BACKSPACE + "σ")
    shell.see_last("sql> SELECT 'ø日本σ🙂';")
    assert shell.screen.cursor.x == len("sql> SELECT '") + 6
    assert cells_in(shell.finish("\r")) == [["ø日本σ🙂"]]


def test_broken_bytes_do_no_harm(shell: Shell) -> None:
    shell.process.send(b"SELECT '\xff\xe2\x82a'")
    assert cells_in(shell.finish(";\r")) == [["\ufffd" * 3 + "a"]]


def test_lines_above_can_be_reopened(shell: Shell) -> None:
    shell.clear()
    shell.press("SELECT 1\r+ 20\r+ 300;" + UP + UP + control("e") + "000")
    shell.wait(lambda: shell.lines() == ["sql> SELECT 1000", "+ 20", "+ 300;"])
    assert cells_in(shell.finish(DOWN + control("a") + "\x1b[3~-\r")) == [["1280"]]
    assert cells_in(shell.finish("SELECT 1\r" + BACKSPACE + "2;\r")) == [["12"]]


def test_statement_taller_than_the_screen(tmp_path: Path) -> None:
    with Shell(tmp_path, rows=10) as shell:
        shell.press(pasted("SELECT 0\n" + "".join(f"+ {number} -- a long paste\n" for number in range(1, 301)) + ";"))
        shell.see_last("+ 300 -- a long paste", ";")
        shell.press(UP * 20 + RIGHT + "-")
        shell.wait(lambda: shell.line() == "+ -281 -- a long paste")
        shell.finish("\r")
        assert cells_in(shell.lines()) == [[str(sum(range(301)) - 2 * 281)]]


def test_history_outlasts_the_shell_with_whole_statements(tmp_path: Path) -> None:
    with Shell(tmp_path) as shell:
        shell.finish("SELECT 'é\\n',\r  1;\r")
        shell.finish("SELECT 2;\r" * 2, inputs=2)
    assert stat.S_IMODE((tmp_path / HISTORY).stat().st_mode) == 0o600
    with Shell(tmp_path) as shell:
        shell.press("draft" + UP + DOWN)
        shell.see_last("sql> draft")
        shell.press(UP + UP)
        shell.see_last("sql> SELECT 'é\\n',", "  1;")
        assert cells_in(shell.finish(LEFT + "0\r")) == [["é\\n", "10"]]


def test_reverse_search(shell: Shell) -> None:
    for value in ["Ærø 1", "other", "ærø 2"]:
        shell.run(f"SELECT '{value}';")
    shell.press(control("r") + "ærø")
    shell.see_last("(search 'ærø') SELECT 'ærø 2';")
    assert cells_in(shell.finish(control("r") + "\r")) == [["Ærø 1"]]
    shell.press("kept" + control("r") + "othx")
    shell.see_last("(no more 'othx') SELECT 'other';")
    shell.press(control("g"))
    shell.see_last("sql> kept")
    assert cells_in(shell.finish(control("r") + "other" + LEFT + RIGHT + "an\r")) == [["another"]]


@pytest.mark.parametrize("entered, kept", [
    ("\\attach a postgresql://me:p@ss/w'rd@127.0.0.1:1/x?sslmode=disable",
     "\\attach a postgresql://me:***@127.0.0.1:1/x?sslmode=disable"),
    ("\\attach a mysql://127.0.0.1:1/x?user=me&password=hunter2&a=b",
     "\\attach a mysql://127.0.0.1:1/x?user=me&password=***&a=b"),
    ("\\attach a odbc:Driver=X;PWD={a; b};UID=me", "\\attach a odbc:Driver=X;PWD={***};UID=me"),
    ("\\echo FROM 'http://127.0.0.1:1/a.csv?n=1&api_key=k3y'",
     "\\echo FROM 'http://127.0.0.1:1/a.csv?n=1&api_key=***'"),
    ("\\echo WHERE password = 'it''s' AND key = 'k'", "\\echo WHERE password = '***' AND key = 'k'"),
    ('\\echo { password: "abcd", auth: bearer("${T}") }', '\\echo { password: "****", auth: bearer("${T}") }'),
    ("\\echo postgresql://me:${PW}@host/x", None),
    ('\\echo <http://example.org/a?id=1> e:b "c"@en', None),
])
def test_history_file_has_no_secret(shell: Shell, tmp_path: Path, entered: str, kept: str | None) -> None:
    shell.run(entered)
    assert (tmp_path / HISTORY).read_text() == "\\" + (kept or entered) + "\n"
    shell.press(UP)
    shell.see_last("sql> " + entered)


def test_history_is_bounded_and_shared(tmp_path: Path) -> None:
    file = tmp_path / "state/weft/history"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"\xff\n" + b"".join(b"SELECT %d;\n" % number for number in range(100_000)))
    state = str(tmp_path / "state")
    with Shell(tmp_path, XDG_STATE_HOME=state) as one, Shell(tmp_path, XDG_STATE_HOME=state) as other:
        one.run("SELECT 'one';")
        other.run("SELECT 'other';")
    lines = file.read_text().splitlines()
    assert file.stat().st_size < 1 << 20 and lines[0].startswith("SELECT ")
    assert lines[-3:] == ["SELECT 99999;", "SELECT 'one';", "SELECT 'other';"]


@pytest.mark.parametrize("place, warnings", [("", 0), ("/dev/null", 0), ("file/history", 1)])
def test_shell_works_without_a_history_file(tmp_path: Path, place: str, warnings: int) -> None:
    (tmp_path / "file").touch()
    with Shell(tmp_path, WEFT_HISTORY=place) as shell:
        shell.run("SELECT 1;")
        assert cells_in(shell.finish(UP + LEFT + "2\r")) == [["12"]]
        assert shell.received.count(b"warning") == warnings and not (tmp_path / HISTORY).exists()


def test_unknown_terminal_is_taken_for_a_common_one(tmp_path: Path) -> None:
    with Shell(tmp_path, "-q", TERM="new-and-unheard-of") as shell:
        shell.press("SELECT 1\r+ 2" + UP + "0")
        shell.wait(lambda: len(shell.lines()) == 2 and shell.lines()[1] == "+ 2" and "0" in shell.lines()[0])


def test_vi_keys(tmp_path: Path) -> None:
    (tmp_path / ".editrc").write_text("bind -v\n")
    with Shell(tmp_path) as shell:
        assert cells_in(shell.finish("SELECT\r12;\r")) == [["12"]]
        shell.press("x\x1b")
        shell.wait(lambda: shell.line() == "sql> x" and shell.screen.cursor.x == len("sql> "))
        assert cells_in(shell.finish("k$hx\r")) == [["1"]]


@pytest.fixture(scope="module")
def completing(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Shell]:
    home = tmp_path_factory.mktemp("home")
    (home / "data").mkdir()
    (home / "data/Odd Names.csv").write_text("Unit Price,order,größe\n1,2,3\n")
    (home / "script.sql").touch()
    examples = ROOT / "examples"
    with Shell(home, f"--attach=shop=sqlite:{examples}/shop.db", "--attach=files=data", columns=120, rows=50) as shell:
        shell.run("CREATE VIEW visits AS SELECT 1 AS visitor, 2 AS city_code;")
        shell.run("\\lang algebra\nPets := csv[ species\ncat ];\n\\lang sparql\nPREFIX maker: <urn:m:>;")
        yield shell


def tab(shell: Shell, language: str, text: str) -> None:
    """Presses Tab at the cursor's mark, or at the end."""
    shell.finish(control("c"))
    shell.run(f"\\lang {language}")
    shell.clear()
    before, _, after = text.partition(CURSOR)
    shell.press(pasted(before + after) + LEFT * len(after) + "\t")


@pytest.mark.parametrize("language, text, completed", [
    ("sql", "sel", "select"),
    ("sql", "SELECT * FROM stores WH", "SELECT * FROM stores WHERE"),
    ("sql", "SELECT CASE WHEN true THEN 1 EL", "SELECT CASE WHEN true THEN 1 ELSE"),
    ("sql", "SELECT * FROM stores ORDER ", "SELECT * FROM stores ORDER BY"),
    ("sql", "SELECT * FROM stores ORDER BY o", "SELECT * FROM stores ORDER BY opened"),
    ("sql", "SELECT * FR", "SELECT * FROM"),
    ("sql", "SELECT * FROM sto", "SELECT * FROM stores"),
    ("sql", "SELECT * FROM stores, SH", "SELECT * FROM stores, shop."),
    ("sql", "SELECT * FROM visits JOIN shop.", "SELECT * FROM visits JOIN shop.stores"),
    ("sql", "SELECT 1; TABLE vi", "SELECT 1; TABLE visits"),
    ("sql", "SELECT * FROM files.o", 'SELECT * FROM files."Odd Names"'),
    ("sql", "WITH recent AS (SELECT 1) SELECT * FROM rec", "WITH recent AS (SELECT 1) SELECT * FROM recent"),
    ("sql", "SELECT * FROM read_p", "SELECT * FROM read_parquet("),
    ("sql", "SELECT * FROM 'data/O", "SELECT * FROM 'data/Odd Names.csv'"),
    ("sql", "SELECT op‸ FROM shop.stores", "SELECT opened FROM shop.stores"),
    ("sql", "SELECT s.ci‸ FROM visits v, stores AS s", "SELECT s.city FROM visits v, stores AS s"),
    ("sql", "SELECT 1 FROM visits v JOIN stores s ON v.ci", "SELECT 1 FROM visits v JOIN stores s ON v.city_code"),
    ("sql", "SELECT extract(year FROM op‸) FROM stores", "SELECT extract(year FROM opened) FROM stores"),
    ("sql", "SELECT t.to‸ FROM (SELECT 1 AS total) t", "SELECT t.total FROM (SELECT 1 AS total) t"),
    ("sql", "SELECT * FROM 'data/Odd Names.csv' WHERE grö", "SELECT * FROM 'data/Odd Names.csv' WHERE größe"),
    ("sql", 'SELECT * FROM "Odd Names" WHERE or', 'SELECT * FROM "Odd Names" WHERE "order"'),
    ("sql", 'SELECT "Un‸ FROM "Odd Names"', 'SELECT "Unit Price" FROM "Odd Names"'),
    ("sql", "SELECT string_a", "SELECT string_agg("),
    ("sql", "SET memory_", "SET memory_limit"),
    ("sql", "\\att", "\\attach"),
    ("sql", "\\d sto", "\\d stores"),
    ("sql", "\\dt shop.s", "\\dt shop.stores"),
    ("sql", "\\lang sp", "\\lang sparql"),
    ("sql", "\\format mark", "\\format markdown"),
    ("sql", "\\set join-method n", "\\set join-method nested-loop"),
    ("sql", "\\set max-ro", "\\set max-rows"),
    ("sql", "\\o 'data/Odd N", "\\o 'data/Odd Names.csv'"),
    ("sql", "\\i scr", "\\i script.sql"),
    ("sql", "\\attach more da", "\\attach more data/"),
    ("algebra", "δ (pe", "δ (Pets"),
    ("algebra", "πspe‸ (Pets)", "πspecies (Pets)"),
    ("algebra", "σ op‸ (shop.stores)", "σ opened (shop.stores)"),
    ("algebra", "Pets INTERS", "Pets INTERSECT"),
    ("sparql", "SELECT ?name { ?s ?p ?na", "SELECT ?name { ?s ?p ?name"),
    ("sparql", "SELECT * { ?s mak", "SELECT * { ?s maker:"),
    ("sparql", "SELECT * { ?s ?p ?o OPT", "SELECT * { ?s ?p ?o OPTIONAL"),
    ("sparql", "ASK { FILTER strst", "ASK { FILTER strstarts("),
])
def test_completion(completing: Shell, language: str, text: str, completed: str) -> None:
    tab(completing, language, text)
    completing.see_last(f"{language}> {completed}")


def test_choices_are_listed(completing: Shell) -> None:
    tab(completing, "sql", "SELECT c‸ FROM stores")
    completing.see_last("sql> SELECT c FROM stores", "city     country", "sql> SELECT c FROM stores")


def test_completion_sees_the_lines_above(completing: Shell) -> None:
    completing.finish(control("c"))
    completing.run("\\lang sql")
    completing.press("SELECT * FROM stores\rWHERE cou\t")
    completing.see_last("  -> WHERE country")


def test_silent_source_does_not_hold_up_completion(tmp_path: Path, database: postgres.Database) -> None:
    database.execute("CREATE SCHEMA hr; CREATE TABLE hr.people (surname text)")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        dead = f"postgresql://me@127.0.0.1:{silent.getsockname()[1]}/x"
        with Shell(tmp_path, *attach(dead=dead, pg=database.url)) as shell:
            shell.press("SELECT * FROM dead.\t")
            with silent.accept()[0]:
                shell.press(control("c") + "x")
                shell.see_last("sql> SELECT * FROM dead.x")
            shell.press(control("u") + "SELECT * FROM h\t")
            shell.see_last("sql> SELECT * FROM hr.")
            shell.press(control("u") + "SELECT * FROM pg.hr.\t")
            shell.see_last("sql> SELECT * FROM pg.hr.people")
            shell.press("WHERE s\t")
            shell.see_last("sql> SELECT * FROM pg.hr.people WHERE surname")
