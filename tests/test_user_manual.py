"""Every command and query that the README and the docs show is run, against a shop that lies on test servers."""

import gzip
import json
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import openpyxl
import pytest

from harness import mariadb, postgres
from harness.api import as_json, segments
from harness.manual import Reader, blocks_of
from harness.paths import ARROW_PYTHON, BUILD, CLIENTS_PYTHON, ROOT, WEFT
from harness.postgres import PASSWORD
from harness.process import run, weft
from harness.sparql import rdf
from harness.sparql.fragments import Fragments
from harness.sparql.web import Reply, Request, Service, serving

pytestmark = pytest.mark.usefixtures("loopback_only")

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OPTIONS = {  # with which a page's scripts are run
    "cookbook": ["--catalog=examples/cookbook.relix"],
    "jobs": ["--catalog=shop.toml"],
    "mongodb": ["--attach=shop=mongodb://reader:x@db.example/shop"],
    "parquet": ["--attach=pg=postgresql://app@db.example/shop"],
    "sources": ["--catalog=shop.toml", "--attach=my=mysql://app@crm.example/crm"],
    "sparql": ["--data=examples/makers.ttl"],
    "sparql-web-apis": ["--federation=weather.ttl"],
}
FILES = {"exports/returns.csv": "order_id\n7\n", "old/a.csv": "n\n1\n", "new.csv": "n\n2\n",
         "query.rq": "SELECT * { ?s ?p ?o } LIMIT 3",
         "report.sql": "SELECT count(*) FROM pg.orders o JOIN pg.customers c ON c.id = o.customer_id"}
GEOGRAPHY = """PREFIX : <http://geo.example/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    :no :iso "NO" ; rdfs:label "Norway"@en, "Norge"@no ; :population 5400000 .
    :de :iso "DE" ; rdfs:label "Germany"@en ; :population 83000000 ."""


def web(request: Request) -> Reply:
    """The APIs of shop.example, rates.example and weather.example."""
    path = segments(request)
    if path[0] == "latest":
        return as_json({"per_euro": {"EUR": 1, "USD": 1.08, "NOK": 11.4}[path[1]]})
    if path[0] == "cities":
        return as_json({"stations": [{"id": 1, "temperatures": [len(path[1]), 2]}]})
    if path[0] == "prices.csv":
        return Reply(b"sku,price\nMUG-4,8.25\n", headers={"content-type": "text/csv"})
    is_first = request.parameters.get("from", "0") == "0"
    return as_json({"rows": [{"id": 1, "site": {"town": "Oslo"}}] * is_first})


def write_files(folder: Path) -> None:
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "exports/2031-01.csv.gz").write_bytes(gzip.compress(b"n\n1\n"))
    weft("SELECT date '2031-03-02' AS day, 1.5 AS total", "--output", folder / "orders.parquet").checked()
    book = openpyxl.Workbook()
    for row in [["Payments, March 2031"], [], ["Order no.", "Amount"], ["A-000059", 21.83], ["a-005169 ", 912.53],
                ["A-010279", 803.32], ["A-999999", 0.1 + 0.2], ["Total", 1737.98]]:
        book.active.append(row)
    book.save(folder / "payments.xlsx")


@dataclass
class Shop:
    """Has a method for each page that needs more than the two databases, the APIs and the files."""

    request: pytest.FixtureRequest
    folder: Path
    patch: pytest.MonkeyPatch
    stand_ins: dict[str, str] = field(default_factory=dict)

    def serve(self, host: str, service: Service) -> None:
        stack = ExitStack()
        self.request.addfinalizer(stack.close)
        self.stand_ins[f"https://{host}.example"] = stack.enter_context(serving(service, "")).url

    def place(self, host: str, database: postgres.Database | mariadb.Database) -> None:
        """A password that a page takes from the environment stays so."""
        scheme, user, rest = re.findall(r"(\w+)://(\w+):.*(@.*)", database.url)[0]
        self.stand_ins[rf"{scheme}://\w+:(\$\{{\w+\}})@{host}\.example/\w+"] = rf"{scheme}://{user}:\1{rest}"
        self.stand_ins[rf"{scheme}://\w+@{host}\.example/\w+"] = database.url

    def jobs(self) -> None:
        self.serve("geo", self.request.getfixturevalue("virtuoso").endpoint(rdf.parse(GEOGRAPHY)))

    def sparql(self) -> None:
        self.serve("library", self.request.getfixturevalue("virtuoso").endpoint(rdf.parse(GEOGRAPHY)))
        self.serve("authors", Fragments(rdf.parse(GEOGRAPHY)))
        (self.folder / "members.ttl").write_text(f"""PREFIX fd: <http://w3id.org/hefquin/feddesc#>
            [] a fd:FederationMember ; fd:serviceURI <urn:library> ; fd:interface [ a fd:FixedEndpointInterface ;
               fd:supportedProtocol fd:SPARQLProtocol ;
               fd:endpointAddress <{self.stand_ins["https://library.example"]}/sparql> ] .""")

    def mongodb(self) -> None:
        database = self.request.getfixturevalue("mongo_database")
        database.insert("orders", [{"status": "paid", "total": 12, "ship": {"city": "Oslo"},
                                    "items": [{"sku": "MUG-4", "count": 2}]}])
        self.stand_ins |= {r"mongodb://\S+@db\.example/shop": database.url,
                           'database: "shop"': f'database: "{database.name}"'}
        self.patch.setenv("MONGO_URI", database.url)

    def many_files(self) -> None:
        store = self.request.getfixturevalue("running_store")
        store.add("events/year=2031/month=3/a.parquet", (self.folder / "orders.parquet").read_bytes())
        for name, value in store.variables.items():
            self.patch.setenv(name, value)

    def shards(self) -> None:
        for place, host in enumerate(["db-eu", "db-us"]):
            database = self.request.getfixturevalue("server").create(f"manual_{host[-2:]}")
            database.execute(f"""
                CREATE TABLE orders AS SELECT 2 * n + {place} AS customer_id, 'C' || n % 20 AS country, n AS total
                                       FROM generate_series(1, 2000) n UNION ALL SELECT 7, 'C1', 1 WHERE {place} = 0;
                CREATE TABLE countries (code text PRIMARY KEY, name text);
                INSERT INTO countries SELECT 'C' || n, 'country ' || n FROM generate_series(1, 19) n;
                INSERT INTO countries SELECT 'NO', 'Norway' WHERE {place} = 0; ANALYZE""")
            self.place(host, database)

    def trino(self) -> None:
        lab = self.request.getfixturevalue("lab")
        lab.clear()
        lab.pg.execute("CREATE TABLE orders AS SELECT 1 AS customer_id; CREATE TABLE customers AS SELECT 1 AS id")
        (self.folder / "shop.toml").write_text(f"sources.pg = {json.dumps(lab.pg.url)}")
        self.stand_ins |= {r"trino://ada@trino\.example:8080/iceberg/sales": f"{lab.cluster.url}/pg/public",
                           r"trino://trino\.example:8080": lab.cluster.url}
        for host in ["db1", "db2"]:
            self.place(host, lab.pg)


@pytest.fixture(scope="module")
def databases(server: postgres.Database, my_server: mariadb.Database) -> tuple[postgres.Database, mariadb.Database]:
    shop, crm = server.create("manual"), my_server.create("manual")
    shop.execute("""
        CREATE TABLE orders (id int PRIMARY KEY, number text UNIQUE, customer_id int, day date, total numeric(12, 2),
                             currency text);
        INSERT INTO orders SELECT n, 'A-' || lpad(n::text, 6, '0'), n % 5000, date '2031-01-01' + n % 365,
                                  n * 37 % 100000 / 100.0, (ARRAY['EUR', 'USD', 'NOK'])[n % 3 + 1]
                           FROM generate_series(1, 20000) n;
        CREATE TABLE customers AS SELECT 1 AS id, 'Customer 1' AS name; ANALYZE""")
    crm.execute("""
        CREATE TABLE customers (id int PRIMARY KEY, name varchar(50), country char(2));
        INSERT INTO customers SELECT seq, concat('Customer ', seq), elt(seq % 3 + 1, 'NO', 'DE', 'US')
                              FROM seq_0_to_4999;
        CREATE TABLE tickets (id int, body text, FULLTEXT (body));
        INSERT INTO tickets VALUES (1, 'a refund, please')""")
    return shop, crm


# For commands that would change the machine, run the tests within the tests, or fail without a sign.
HARMLESS = {
    r"(?m)^\./dev test\b": "./dev test --collect-only tests/test_layers.py",
    r"sudo apt install": "apt-get --simulate --reinstall install",
    r"sudo cmake --install (.*) && sudo ldconfig": r"cmake --install \1 --prefix installed",
    r"curl ('?)localhost": r"curl --silent --show-error --fail \g<1>127.0.0.1",
    r"\./dev ": f"{ROOT}/dev ",
}


@pytest.fixture
def reader(page: Path, request: pytest.FixtureRequest, tmp_path: Path, monkeypatch: pytest.MonkeyPatch,
           databases: tuple[postgres.Database, mariadb.Database], database: postgres.Database) -> Iterator[Reader]:
    write_files(tmp_path)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/release").symlink_to(BUILD)
    (tmp_path / "build/packages").symlink_to(ROOT / "build/packages")
    for name in ["PG_PASSWORD", "CRM_PASSWORD", "EU_PASSWORD", "US_PASSWORD", "HR_PASSWORD", "SHOP_TOKEN"]:
        monkeypatch.setenv(name, PASSWORD)
    shop = Shop(request, tmp_path, monkeypatch, dict(HARMLESS))
    shop.place("db", databases[0])
    shop.place("crm", databases[1])
    shop.serve("(shop|rates|weather)", web)
    getattr(shop, page.stem.replace("-", "_"), lambda: None)()
    with Reader(tmp_path, shop.stand_ins, OPTIONS.get(page.stem, []), database) as each:
        yield each


def marks_of(page: Path) -> list[pytest.MarkDecorator]:
    """Some pages build, or load the library into a program that has no sanitizer."""
    has_tools = CLIENTS_PYTHON.exists() and ARROW_PYTHON.exists()
    return [pytest.mark.unsanitized] * (page.stem in ["README", "install", "library"]) + [
        pytest.mark.skipif(page.stem in ["jobs", "library"] and not has_tools, reason="pandas is not installed")]


@pytest.mark.parametrize("page", [pytest.param(page, marks=marks_of(page), id=page.stem)
                                  for page in PAGES if blocks_of(page)])
def test_page(page: Path, reader: Reader) -> None:
    for block in blocks_of(page):
        assert block.language, f"{block.place} does not say what it holds"
        reader.read(block)


def test_commands_within_the_text() -> None:
    """Most have placeholders, so their words are checked against the help of the program that they are for."""
    helps = {"weft": run(WEFT, "--help").checked() + run(WEFT, "serve", "--help").checked(),
             "./dev": run(ROOT / "dev").err + " ".join(path.stem for path in ROOT.glob("tests/fuzz/*.cpp"))
             + "".join(run(sys.executable, ROOT / "bench" / name, "--help").checked()
                       for name in ["run.py", "sparql.py"])}
    for page in PAGES:
        for program, arguments in re.findall(r"`(weft|\./dev) ([^`|]*)", page.read_text()):
            words = arguments.split()
            named = [word for word in words if word.startswith("--")] + [word for word in words[:1] if word.islower()]
            assert not [word for word in named if word not in helps[program]], f"{page.name}: {arguments}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page: Path) -> None:
    prose = re.sub(r"`[^`]*`", "``", page.read_text())
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)(?:#([^)]*))?\)", prose):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        titles = re.findall(r"(?m)^#+ (.*)", linked.read_text()) if anchor else []
        assert anchor in ["", *(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)], anchor
