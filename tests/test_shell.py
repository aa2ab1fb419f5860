"""The shell's statements, commands and signals."""

import signal
import socket
import termios
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import postgres
from harness.paths import ROOT, WEFT
from harness.terminal import Shell, Terminal, cells_in, control, pasted

EXAMPLES = ROOT / "examples"
SOURCES = [f"--attach=shop=sqlite:{EXAMPLES}/shop.db", f"--attach=files={EXAMPLES}"]
ENDLESS = "SELECT count(*) FROM generate_series(1, 1000000000000) n WHERE n % 7 = 0;"
TRIPLES = '@prefix e: <http://example.org/> . e:a e:name "A" ; e:size 1 . e:b e:name "B;" ; e:size 2 .'


@pytest.fixture
def shell(tmp_path: Path) -> Iterator[Shell]:
    (tmp_path / "data.ttl").write_text(TRIPLES)
    with Shell(tmp_path, *SOURCES, "--data=data.ttl") as started:
        yield started


def is_cooked(terminal: Terminal) -> bool:
    return terminal.modes() & (termios.ECHO | termios.ICANON) == termios.ECHO | termios.ICANON


@pytest.mark.parametrize("language, lines, marks, value", [
    ("sql", ["SELECT 1 +", "2", ";"], "--", "3"),
    ("sql", ["SELECT 'a;", "''b';"], "'", "a;↵'b"),
    ("sql", ["SELECT E'\\';", "';"], "'", "';↵"),
    ("sql", ['SELECT 1 AS ";', '";'], '"', "1"),
    ("sql", ["SELECT $x$;$$;", "$x$;"], "$", ";$$;↵"),
    ("sql", ["SELECT 1 /* ; /* */ ;", "*/ -- ;", ";"], "*-", "1"),
    ("sql", ["SELECT (1 +", "2", ") AS a$b$;"], "((", "3"),
    ("sql", ["SELECT '\\q", "\\q' \\g"], "'", "\\q↵\\q"),
    ("algebra", ["T := [", "| name |", "| O'Neil; -- x |", "]; T;"], "[[[", "O'Neil; -- x"),
    ("algebra", ["T := csv[ a", "it's ]; T;"], "[", "it's"),
    ("algebra", ["query {", "π 'a\\';' → s (UNIT)", "};"], "{{", "a';"),
    ("sparql", ["PREFIX e: <http://example.org/>", "SELECT ?n { ?s e:name ?n ;", "e:size 2 }", "LIMIT 1;"], "-{-",
     "B;"),
    ("sparql", ["SELECT ?n { ?s ?p ?n FILTER (?n < 2 && 1 > 0)", "", "} # ;", "ORDER BY ?n", ""], "{{--", "1"),
    ("sparql", ["SELECT (GROUP_CONCAT(?n; SEPARATOR = '''", ";''') AS ?all)", "", "{ VALUES ?n { 1 2 } }", ""], "'---",
     "1\\n;2"),
    ("sparql", ["ASK { <http://example.org/#;> ?p ?o }", "\\g"], "-", "false"),
])
def test_statement_goes_on_until_its_end(shell: Shell, language: str, lines: list[str], marks: str, value: str) -> None:
    shell.run(f"\\lang {language}")
    shell.clear()
    for number, (line, mark) in enumerate(zip(lines[:-1], marks, strict=True), 1):
        shell.press(line + "\r")
        shell.wait(lambda: shell.screen.cursor.y == number and shell.line() == f"{mark:>{len(language)}}>")
    assert [cell.strip('"') for row in cells_in(shell.finish(lines[-1] + "\r")) for cell in row] == [value]


@pytest.mark.parametrize("is_marked", [True, False])
def test_paste_keeps_its_tabs_and_runs_each_statement(shell: Shell, is_marked: bool) -> None:
    text = "-- é\nSELECT\tci\tFROM\n\t(VALUES ('a\tb')) t(ci), shop.stores LIMIT 1; SELECT\n2;\n"
    text += "\\lang algebra\nπ 3 (UNIT);"
    shell.press((pasted(text) if is_marked else text.replace("\n", "\r")) + "\r")
    shell.see_last("1 row", "algebra>")
    assert cells_in(shell.lines()) == [["a\\tb"], ["2"], ["3"]]


def test_error_ends_nothing(shell: Shell) -> None:
    lines = shell.run("SELECT 1 / 0; SELEC; \\nonsense\n\\i missing.sql\n\\x maybe\n\\i\n\\q now\nSELECT 5;")
    assert [line.split(":")[0] for line in lines if line.startswith("error")] == [
        "error[division-by-zero]", "error[syntax]", "error[usage]", "error[file]", *["error[usage]"] * 3]
    assert cells_in(lines) == [["5"]]


def test_definitions_in_the_algebra_last(shell: Shell, tmp_path: Path) -> None:
    shell.run("\\lang algebra\nT := csv[ n\n1\n2 ];\ndef twice(x: NUMBER): NUMBER := { x * 2 };")
    shell.run("V := { π twice(n) → m (T) };")
    assert shell.cells("V;") == [["2"], ["4"]]
    assert shell.run("V := { π nothing (T) };")[0].startswith("error[unknown-column]")
    assert shell.cells("T := csv[ n\n5 ]; V;") == [["10"]]
    for number in "12":
        (tmp_path / "more.relix").write_text(f"W := {{ π {number} → w (UNIT) }};")
        assert shell.cells('import "more.relix"; W;') == [[number]]
    assert shell.cells("\\dv") == [["", "V", "view"], ["", "W", "view"]]
    assert "V := { π twice(n) → m (T) };" in shell.run("\\d V")
    assert shell.cells("\\lang sql\nSELECT m + w FROM v, w;") == [["12"]]


def test_prefixes_last_and_do_not_move_errors(shell: Shell) -> None:
    assert shell.run("\\lang sparql\nPREFIX e: <http://example.org/>\n") == []
    assert shell.cells("SELECT ?n { e:a e:size ?n }\nSELECT ?n { e:b e:size ?n }\n\nLIMIT 1\n") == [["1"], ["2"]]
    assert shell.run("SELECT ?n { e:a e:size };")[1].startswith("  query:1:24 | SELECT")
    assert shell.cells("PREFIX e: <urn:other:> SELECT ?n { e:a e:size ?n };") == []


def test_listings(shell: Shell) -> None:
    shell.run("CREATE VIEW cities AS SELECT city FROM stores; CREATE TABLE \"My Notes\" (n int NOT NULL);")
    assert shell.cells("\\dt shop.*") == shell.cells("\\d shop") == shell.cells("\\dt ST?res;") == [
        ["shop", "stores", "table"]]
    assert shell.cells("\\dv") == [["public", "cities", "view"]]
    assert {name for _, name, _ in shell.cells("\\d")} >= {"stores", "sales", "products", "cities", "My Notes"}
    assert [name for name, _ in shell.cells("\\dn")] == ["shop", "files", "public"]
    assert shell.cells("\\d stores")[:2] == shell.cells("\\d+ shop.sto*")[:2] == [
        ["id", "bigint", "not null", "primary key"], ["city", "text", "not null", ""]]
    assert shell.cells('\\d "My Notes"') == [["n", "integer", "not null", ""]]
    assert shell.cells(f"\\d '{EXAMPLES}/sales.csv'") == shell.cells("\\d files.sales") != []
    assert shell.run("\\d cities")[-1].startswith("CREATE VIEW cities")
    assert shell.run("\\d storse")[-1] == '  hint: did you mean "stores"?'
    assert shell.run("\\dt nothing*") == ["No tables match nothing*."]
    assert shell.cells("\\df *rank") == [["dense_rank", "window"], ["percent_rank", "window"], ["rank", "window"]]


def test_every_listed_function_exists(shell: Shell) -> None:
    names = [name for name, kind in shell.cells("\\df ????*_*_*") + shell.cells("\\df read*") if kind == "table"]
    assert len(names) > 10
    assert [name for name in names if "unknown-function" in shell.run(f"SELECT * FROM {name}();")[0]] == []


def test_attach_hides_its_secrets(tmp_path: Path, database: postgres.Database) -> None:
    database.execute("CREATE SCHEMA hr; CREATE TABLE hr.people (id int PRIMARY KEY, name text)")
    with Shell(tmp_path, columns=150, SECRET="hunter22") as shell, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert shell.run(f"\\attach pg {database.url}") == []
        shell.run(f"\\attach gone=postgresql://me:${{SECRET}}@127.0.0.1:{closed.getsockname()[1]}/x")
        lines = shell.run("\\dt")
        assert lines[0].startswith("warning: the tables of gone are left out")
        assert cells_in(lines) == [["pg", "hr.people", "table"]]
        assert [name for name, *_ in shell.cells("\\d pg.hr.people")] == ["id", "name"]
        assert "attached already" in shell.run("\\attach pg .")[0]
        assert len(shell.cells("\\dn")) == 3 and b"hunter22" not in shell.received


def test_settings(shell: Shell) -> None:
    assert shell.run("\\format json\nSELECT 1 AS a;\n\\format") == ["[", '{"a":1}', "]", "json"]
    assert shell.run("SET memory_limit = '1GB'; \\set memory-limit") == ["1GB"]
    assert "two" in shell.run("\\set threads two")[0] and "threads" in shell.run("\\set thraeds 2")[1]
    shell.run("\\unset format\n\\set max_rows 7")
    assert dict(map(tuple, shell.cells("\\set"))).items() >= {"format": "table", "max-rows": "7"}.items()
    assert shell.run("\\timing\nSELECT 1;")[-1].startswith("time: ")
    assert shell.run("\\timing off\nSELECT 1;")[-1] == "1 row"
    assert "COPY" in shell.run("\\format parquet\nSELECT 1;")[1]


def test_scripts_and_output_files(shell: Shell, tmp_path: Path) -> None:
    (tmp_path / "a b.sql").write_text("SELECT 1;\n\\i b.rq\n\\i c.relix\nSELECT\n  oops;\nSELECT 4")
    (tmp_path / "b.rq").write_text("SELECT (2 AS ?n) {}")
    (tmp_path / "c.relix").write_text("query V; V := { π 3 → n (UNIT) };")
    (tmp_path / "loop.sql").write_text("\\i loop.sql")
    lines = shell.run("\\i 'a b.sql'")
    assert cells_in(lines) == [["1"], ["2"], ["3"]] and any(line.startswith("  a b.sql:5:3 |") for line in lines)
    assert "levels deep" in shell.run("\\i ~/loop.sql")[0]
    assert shell.cells("\\o out.csv\nSELECT n FROM generate_series(1, 500) n;\n\\o\nSELECT n FROM v;") == [["3"]]
    assert (tmp_path / "out.csv").read_text().split() == ["n", *map(str, range(1, 501))]


def test_editor_gets_the_last_statement(tmp_path: Path) -> None:
    with Shell(tmp_path, EDITOR="sed -i 's/1 /41 /'") as shell:
        assert shell.cells("SELECT 1 + 1;\n\\e\n\\g") == [["2"], ["42"], ["42"]]
    with Shell(tmp_path, EDITOR="true") as shell:
        assert shell.cells("SELECT 1;\n\\e\nSELECT 2\n\\r") == [["1"]]


def test_interrupt_cancels_only_the_query(shell: Shell) -> None:
    shell.run("CREATE TABLE kept AS SELECT 7;")
    shell.press(ENDLESS + " SELECT 'not run';\r")
    shell.wait(lambda: " s" in shell.line() and not shell.is_reading)  # the progress bar
    lines = shell.finish(control("c"), inputs=0)
    assert lines[-1] == "error[cancelled]: the query was cancelled" and cells_in(lines) == []
    shell.press("SELECT 'dropped\r")
    shell.see_last("  '>")
    assert shell.finish(control("c")) == []
    assert shell.cells("TABLE kept;") == [["7"]]


def test_interrupt_ends_a_script_of_short_statements(shell: Shell, tmp_path: Path) -> None:
    (tmp_path / "long.sql").write_text("\\echo begun\n" + "SET threads = 1;\n" * 1_000_000 + "SELECT 'not run';")
    shell.press("\\i long.sql\r")
    shell.see("begun")
    lines = shell.finish(control("c"), inputs=0)
    assert lines[-1].startswith("error[cancelled]") and cells_in(lines) == []


def test_interrupt_reaches_the_source(tmp_path: Path, database: postgres.Database) -> None:
    database.execute("CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(1000); CREATE TABLE small AS SELECT 1 AS n")
    asleep = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
    with Shell(tmp_path, f"--attach=pg={database.url}") as shell:
        shell.press("TABLE slow;\r")
        shell.wait(lambda: database.execute(asleep) and not shell.is_reading)
        assert "cancelled" in shell.finish(control("c"), inputs=0)[-1]
        shell.wait(lambda: not database.execute(asleep))
        assert shell.cells("TABLE small;") == [["1"]]


@pytest.mark.parametrize("keys", [control("d"), "\\q\r", "exit\r", "SELECT (\r\\q\r", "SELECT 1 / 0;\r" + control("d")])
def test_leaving(shell: Shell, keys: str) -> None:
    shell.press(keys)
    assert shell.status() == 0 and is_cooked(shell) and not shell.is_reading


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("is_busy", [False, True])
def test_signal_restores_the_terminal(shell: Shell, number: int, is_busy: bool) -> None:
    assert not is_cooked(shell)
    shell.press(ENDLESS + "\r" if is_busy else "SELECT")
    shell.wait(lambda: shell.inputs if is_busy else "SELECT" in shell.line())
    shell.process.kill(number)
    assert shell.status() == 128 + number and is_cooked(shell) and not shell.is_reading


def test_suspending_gives_the_terminal_back(tmp_path: Path) -> None:
    with Terminal(tmp_path, "/bin/sh", "-i", PS1="outer$ ", ENV="") as terminal:
        terminal.press(f"'{WEFT}'\r")
        terminal.see_last("sql>")
        terminal.press("SELECT 6 *")
        terminal.see_last("sql> SELECT 6 *")
        terminal.press(control("z"))
        terminal.see_last("outer$")
        assert is_cooked(terminal)
        terminal.press("fg\r")
        terminal.see_last("sql> SELECT 6 *")
        terminal.press(" 7;\r")
        terminal.see("42 │")


def test_results_can_lead_elsewhere(tmp_path: Path) -> None:
    with Terminal(tmp_path, "/bin/sh", "-c", f"'{WEFT}' > out", TERM="dumb") as terminal:
        terminal.see_last("sql>")
        terminal.press("SELECT 1 AS a;\r\\q\r")
        assert terminal.status() == 0 and b"\x1b" not in terminal.received
    assert (tmp_path / "out").read_text() == "a\n1\n"
