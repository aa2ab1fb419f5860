"""The console, in a real browser."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

import pytest
from selenium.webdriver.common.keys import Keys

from harness import postgres
from harness.browser import CHROMIUM, DRIVER, Console, browser
from harness.http_client import ENDLESS_WORK
from harness.paths import ROOT
from harness.process import weft
from harness.serving import HOST, Served, await_running, serve
from harness.sparql.web import closed_port

EXAMPLES = ROOT / "examples"
SOURCES = [f"--catalog={EXAMPLES / 'catalog.toml'}", f"--data={EXAMPLES / 'makers.ttl'}"]
REVENUE = (EXAMPLES / "revenue.sql").read_text()
MARKUP = "<script>document.title=1</script><img src=x>"

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="Chromium and its driver are not installed")


@pytest.fixture(scope="module")
def served(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    path = tmp_path_factory.mktemp("console") / "odd.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""CREATE TABLE "<b>t</b>" ("{MARKUP}" TEXT);
                                   INSERT INTO "<b>t</b>" VALUES ('{MARKUP}')""")
    with serve(*SOURCES, f"--attach=odd=sqlite:{path}") as server:
        yield server


@pytest.fixture(scope="module")
def window(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Console]:
    with browser(tmp_path_factory.mktemp("downloads")) as console:
        yield console


@pytest.fixture
def page(window: Console, served: Served) -> Iterator[Console]:
    """No test leaves an error in the browser's log, or makes a request to another origin."""
    window.open(served.http)
    window.find(".table", "stores")
    yield window
    assert window.errors() == []
    requests = window.requests()
    assert requests and [url for url in requests if not url.removeprefix("blob:").startswith(f"{served.http}/")] == []


@pytest.mark.parametrize("language, text, first_row, sources", [
    ("sql", REVENUE, ["Bergen", "JP", "5", "91.00"], {"shop", "files"}),
    ("sparql", (EXAMPLES / "makers.rq").read_text(), ['"Tetsubin"', "1852", "2"], {"data"}),
    ("algebra", "τ city (γ city, SUM(quantity) → n (shop.stores ⨝ id = store files.sales))", ["Aarhus", "3"],
     {"shop", "files"}),
], ids=["sql", "sparql", "algebra"])
def test_a_query_and_its_plan(page: Console, language: str, text: str, first_row: list[str], sources: set[str]) -> None:
    count = len(weft(text, *SOURCES, f"--lang={language}").rows())
    assert page.run(language, text).startswith(f"{count} rows")
    assert (page.rows()[0], len(page.rows())) == (first_row, count) and page.all(".cm-keyword")
    page.show("plan")
    steps = page.all(".step.sourced")
    colors = {(step.find_element("css selector", ".source").text, step.value_of_css_property("border-top-color"))
              for step in steps}
    assert {source for source, _ in colors} == sources
    assert len({color for _, color in colors}) == len(colors) == len(sources)
    assert page.texts(".step .actual")[0] == f"{count} rows" and page.texts(".step .figures")[0].startswith("est. ")
    assert len(page.all(".timeline .time")) == len(steps)


def test_a_request_in_the_plan(page: Console) -> None:
    page.write("sql", REVENUE)
    page.press(Keys.CONTROL, Keys.SHIFT, Keys.ENTER)
    page.find(".step", "Aggregate").click()
    assert page.status().startswith("Planned, and not run") and not page.all(".actual, .time")
    assert page.texts(".step-details h3") == ["Aggregate"]
    page.find(".step", "Request").click()
    assert f"Request shop: {page.texts('.step-details pre')[0]}  (" in weft(REVENUE, *SOURCES, "--explain").checked()


@pytest.mark.parametrize("language, text, marked", [
    ("sql", "SELECT 1,\n  '😀😀', citty FROM shop.stores", "citty"),
    ("sql", "SELECT 1 +\n", "+"),
    ("sparql", "SELECT *\n{ ?s nope:p ?o }", "nope:p"),
    ("algebra", "-- stores\nπ citty (shop.stores)", "citty"),
])
def test_an_error_is_marked(page: Console, language: str, text: str, marked: str) -> None:
    assert page.run(language, text).startswith("Failed")
    assert "".join(page.texts(".mistake")) == marked and page.all(".message.error")
    page.editor("replaceRange(' ', {line: 0, ch: 0})")
    assert not page.all(".mistake")


def test_only_a_selection_runs(page: Console) -> None:
    page.write("sql", "not a query\n  SELECT nope")
    page.editor("setSelection({line: 1, ch: 2}, {line: 1, ch: 13})")
    page.press(Keys.CONTROL, Keys.ENTER)
    assert "line 2, column 10" in page.find(".message.error").text and page.texts(".mistake") == ["nope"]


def test_markup_stays_text(page: Console) -> None:
    page.write("sql", "")
    page.find(".table summary", "<b>t</b>").click()
    page.find(".leaf", "<script>")
    page.find(".peek").click()
    page.find(".grid td").click()
    assert (page.texts(".grid th .name"), page.rows(), page.texts(".value")) == ([MARKUP], [[MARKUP]], [MARKUP * 2])
    page.run("sql", f"""SELECT *, 1 FROM odd."<b>t</b>" WHERE "{MARKUP}" <> '<i>'""")
    page.show("chart")
    assert MARKUP in page.texts(".chart option")
    page.show("plan")
    assert MARKUP in page.texts(".step.sourced .text")[0] and "'<i>'" in page.texts(".step-details pre")[0]
    assert not page.all("#view :is(script, img, b, i), #sources :is(script, img, b)")
    page.run("sql", f"SELECT '{MARKUP}'::int")
    assert MARKUP in page.texts(".message")[0] and not page.all("main :is(script, img)") and page.driver.title == "Weft"


def test_values_are_exact(page: Console) -> None:
    values = ["9007199254740993", "0.12345678901234567890123456780", "a\tb\nc\\N", "\\N", ""]
    page.run("sql", f"SELECT {values[0]}, {values[1]}, '{values[2]}', '{values[3]}', '', NULL")
    assert page.rows() == [[*values, "NULL"]] and len(page.all("td.null")) == 1


def test_a_large_result_and_its_download(page: Console) -> None:
    text = "SELECT n, n % 7 AS rest FROM generate_series(1, 200000) n"
    assert page.run("sql", text).startswith("Showing the first 50,000 of 200,000 rows")
    page.find(".grid table").send_keys(Keys.END, Keys.ARROW_UP)
    assert page.texts("#chosen") == ["49999"] and len(page.rows()) < 100
    page.show("chart")
    assert page.texts(".chart .partial") == ["Only the first 1,000 rows are drawn"]
    assert page.driver.execute_script("return Object.values(Chart.instances)[0].data.datasets[0].data[12]") == 13 % 7
    page.find("#download").click()
    saved = page.downloads / "result.csv"
    page.until(lambda: saved.exists() and saved.stat().st_size > 0)
    assert saved.read_text() == weft(text).checked()


def test_rows_before_a_failure_do_not_pass_for_all(page: Console) -> None:
    status = page.run("sql", "SELECT 1 / (30000 - n) FROM generate_series(1, 40000) n")
    assert "of an unfinished result · Failed" in status and "division-by-zero" in page.texts(".message")[0]


def test_a_script_has_a_result_for_each_query(page: Console) -> None:
    page.run("sql", "SELECT 1; SELECT 2 WHERE false; SELECT 3")
    assert page.rows() == [["3"]]
    page.find("#results option", "Result 1").click()
    assert page.rows() == [["1"]]


def test_cancelling(page: Console, served: Served) -> None:
    page.write("sql", ENDLESS_WORK)
    page.find("#run").click()
    await_running(served, 1)
    page.press(Keys.ESCAPE)
    assert page.status().startswith("Cancelled")
    await_running(served, 0)


@pytest.mark.parametrize("language, before, typed, completed", [
    ("sql", "", "sele", "SELECT"),
    ("sql", "SELECT ", "date_tr", "date_trunc("),
    ("sql", "SELECT * FROM files", ".sa", ".sales"),
    ("sql", "SELECT * FROM ", "stor", "shop.stores"),
    ("sql", "SELECT * FROM files.sales s, shop.stores AS st WHERE st", ".", ".id"),
    ("sparql", "SELECT * { ?product ?p ?o } ORDER BY ", "?pr", "?product"),
    ("sparql", "ASK { FILTER(", "strsta", "STRSTARTS("),
    ("sparql", "PREFIX s: <http://shop.example/> ASK { ?x ", "s:ma", "s:madeBy"),
    ("algebra", "", "proj", "π"),
    ("algebra", "shop.stores ⨝ ", "ope", "opened"),
])
def test_completion(page: Console, language: str, before: str, typed: str, completed: str) -> None:
    page.find(".source > summary", "data").click()
    page.find(".leaf", "madeBy")
    page.write(language, before)
    page.press(typed)
    page.until(lambda: page.texts(".CodeMirror-hint-active :first-child") == [completed.lstrip(".")])
    page.press(Keys.TAB)
    assert page.editor("getValue()") == before + completed


def test_enter_takes_no_suggestion_that_was_not_asked_for(page: Console) -> None:
    page.write("sql", "SELECT 1 FROM shop.stores ")
    page.press("st")
    page.find(".CodeMirror-hint")
    page.press(Keys.ENTER)
    assert page.editor("getValue()").rstrip(" ") == "SELECT 1 FROM shop.stores st\n"


def test_browsing_views(page: Console) -> None:
    page.find(".source > summary", "public").click()
    page.find(".table summary", "best_city").click()
    page.find(".peek")
    assert page.texts(".table[open] .leaf .name") == ["city", "revenue"]


def test_browsing_a_table_in_another_schema(window: Console, database: postgres.Database) -> None:
    database.execute('CREATE SCHEMA "Old"; CREATE TABLE "Old"."order" AS SELECT 7 AS id')
    with serve(f"--attach=pg={database.url}") as server:
        window.open(server.http)
        window.write("algebra", "")
        window.find(".table summary", "Old.order").click()
        window.find(".peek").click()
        assert window.status().startswith("1 row") and window.rows() == [["7"]]


def test_the_password_and_a_dead_source(window: Console) -> None:
    with closed_port() as port, serve(f"--attach=dead=postgresql://{HOST}:{port}/x", f"--attach=files={EXAMPLES}",
                                      environment={"WEFT_PASSWORD": "sesåme"}) as server:
        window.open(server.http)
        window.find("#gate[open]", "kept until")
        window.press("wrong", Keys.ENTER)
        window.find("#gate[open]", "not it")
        window.press("sesåme", Keys.ENTER)
        assert "dead" in window.find(".trouble").text and window.find(".table", "sales")
        assert window.run("sql", "SELECT 1").startswith("1 row")
