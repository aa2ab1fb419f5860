"""Every kind of source is cut, stalled and corrupted at random points, and the process runs out of what it needs.
Each run gives the right answer or a clear error. WEFT_FAULTS sets the number of faults for each kind."""

import os
import random
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from harness import faults, mariadb, mongodb, postgres, s3
from harness.api import by_ranges, paged
from harness.faults import CREATE, INSERT, ITEMS, PATIENCE, QUERIES, TRIPLES, Server, at_address, fault_in
from harness.paths import WEFT
from harness.process import Run, run
from harness.serving import eventually, serve
from harness.sparql.fragments import PATH, Fragments
from harness.sparql.web import HOST, Service, serving

pytestmark = pytest.mark.usefixtures("loopback_only")

FAULTS = int(os.environ.get("WEFT_FAULTS", "8"))
SERVERS = ["postgres", "mariadb", "mysql", "odbc", "mongodb", "trino", "api", "endpoint", "fragments", "remote_csv",
           "remote_parquet", "s3"]
# By the file's name: whether all damage shows. A text or a page without a checksum can change into another.
FILES = {"items.csv.gz": True, "items.xlsx": True, "items.json": False, "items.parquet": False, "items.db": False,
         "items.trig": False}


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    made = tmp_path_factory.mktemp("faults")
    faults.write_files(made)
    return made


class Servers(ExitStack):
    """Has a method for each kind, which starts and fills it."""

    def __init__(self, request: pytest.FixtureRequest, folder: Path) -> None:
        super().__init__()
        self.fixture = request.getfixturevalue
        self.folder = folder
        self.started: dict[str, Server] = {}

    def __getitem__(self, kind: str) -> Server:
        if kind not in self.started:
            self.started[kind] = getattr(self, kind)()
        return self.started[kind]

    def database(self, fixture: str, name: str) -> postgres.Database | mariadb.Database:
        database = self.fixture(fixture).create(f"faults_{name}")
        database.execute(f"{CREATE}; {INSERT}")
        return database

    def by_url(self, database: postgres.Database | mariadb.Database | mongodb.Database, options: str) -> Server:
        return Server(database.port, at_address(lambda port: replace(database, port=port).url + options))

    def postgres(self) -> Server:
        return self.by_url(self.database("server", "native"), "?connect_timeout=2")

    def mariadb(self) -> Server:
        return self.by_url(self.database("my_server", "native"), "?connect_timeout=2")

    def mysql(self) -> Server:
        """Over TLS."""
        return self.by_url(self.database("mysql_server", "native"), "?connect_timeout=2")

    def odbc(self) -> Server:
        database = self.database("server", "odbc")
        return Server(database.port, at_address(lambda port: replace(database, port=port).odbc_address()))

    def mongodb(self) -> Server:
        database = self.fixture("mongo_server").create("faults")
        database.insert("items", [dict(item) for item in ITEMS])
        return self.by_url(database, "&connectTimeoutMS=2000&serverSelectionTimeoutMS=2000")

    def trino(self) -> Server:
        cluster = self.fixture("lab").cluster
        for statement in ["CREATE SCHEMA memory.faults", CREATE.replace(" PRIMARY KEY", ""), INSERT]:
            cluster.execute(statement.replace(" items ", " memory.faults.items "))
        return Server(urlsplit(cluster.url).port, at_address(lambda port: f"trino://{HOST}:{port}/memory/faults"))

    def web(self, service: Service, path: str) -> int:
        return urlsplit(self.enter_context(serving(service, path)).url).port

    def api(self) -> Server:
        return Server(self.web(paged(ITEMS), ""), lambda port: f"""
            [sources.src]
            url = "http://{HOST}:{port}/items"
            paginate = {{ limit = {{ query = "size", default = 250 }}, offset = "offset" }}
            schema = {{ id = "bigint", name = "text", shelf = "bigint" }}""", "src")

    def endpoint(self) -> Server:
        return Server(self.web(self.fixture("virtuoso").endpoint(TRIPLES), ""),
                      at_address(lambda port: f"sparql+http://{HOST}:{port}/sparql"), faults.IN_SPARQL)

    def fragments(self) -> Server:
        return Server(self.web(Fragments(TRIPLES), ""),
                      at_address(lambda port: f"brtpf+http://{HOST}:{port}{PATH}"), faults.IN_SPARQL)

    def remote_csv(self) -> Server:
        return Server(self.web(by_ranges(faults.CSV), ""), at_address(lambda port: f"http://{HOST}:{port}/items.csv"))

    def remote_parquet(self) -> Server:
        return Server(self.web(by_ranges((self.folder / "items.parquet").read_bytes()), ""),
                      at_address(lambda port: f"http://{HOST}:{port}/items.parquet"))

    def s3(self) -> Server:
        store = self.fixture("running_store")
        store.add("faults/items/a.parquet", (self.folder / "items.parquet").read_bytes())
        return Server(urlsplit(store.endpoint).port, lambda port: f"""
            sources.src = "s3://{s3.BUCKET}/faults"
            s3 = {{ key_id = "{s3.KEY_ID}", secret = "{s3.SECRET}", endpoint = "http://{HOST}:{port}" }}""")


@pytest.fixture(scope="module")
def servers(request: pytest.FixtureRequest, folder: Path) -> Iterator[Servers]:
    with Servers(request, folder) as all_kinds:
        yield all_kinds


def check_all(trial: Callable[[random.Random], tuple[str, Run, str | None]], kind: str) -> None:
    """A trial gives what it did, what came of that, and the right answer."""
    with ThreadPoolExecutor(8) as pool:  # most of them wait
        outcomes = list(pool.map(trial, [random.Random(f"{kind} {seed}") for seed in range(FAULTS)]))
    found = [f"{deed}: {fault}" for deed, result, answer in outcomes if (fault := fault_in(result, answer))]
    assert not found, "\n".join(found)
    statuses = Counter(result.status for _, result, _ in outcomes)
    assert statuses[1] > 0
    print(f"{kind}: {statuses[0]} answers and {statuses[1]} errors")


def unharmed(server: Server, folder: Path) -> dict[str, tuple[str, int]]:
    """For each query, its answer and the most bytes that one connection carries."""
    found = {}
    for query in (each.format(server.table) for each in QUERIES):
        with faults.behind_proxy(server, folder) as (link, catalog):
            answer = run(WEFT, "--catalog", catalog, stdin=query)
            assert len(answer.rows()) > 1
            found[query] = answer.out, link.longest
    return found


@pytest.mark.parametrize("kind", SERVERS)
def test_server(servers: Servers, folder: Path, kind: str) -> None:
    server = servers[kind]
    known = unharmed(server, folder)

    def trial(dice: random.Random) -> tuple[str, Run, str]:
        query, (answer, size) = dice.choice(list(known.items()))
        with faults.behind_proxy(server, folder) as (link, catalog):
            while link.faults == 0:  # a run's replies can be shorter than those of the first
                deed = faults.set_fault(link, dice, size)
                result = run(WEFT, "--catalog", catalog, *PATIENCE, stdin=query, timeout=60, errors="replace")
        return f"{query}, {deed}", result, answer

    check_all(trial, kind)


@pytest.mark.parametrize("name", FILES)
def test_file(folder: Path, tmp_path: Path, name: str) -> None:
    def ask(path: Path, query: str) -> Run:
        table = {".trig": faults.IN_SPARQL, ".xlsx": "src"}.get(path.suffix, "src.items")
        return run(WEFT, f"--attach=src={'sqlite:' if path.suffix == '.db' else ''}{path}", stdin=query.format(table))

    answers = {query: ask(folder / name, query).checked() for query in QUERIES}

    def trial(dice: random.Random) -> tuple[str, Run, str | None]:
        query, (deed, content) = dice.choice(QUERIES), faults.damaged((folder / name).read_bytes(), dice)
        path = tmp_path / str(dice.getrandbits(64)) / name
        path.parent.mkdir()
        path.write_bytes(content)
        must_show = FILES[name] or (deed.startswith("cut") and len(content) > 0)
        return f"{query}, {deed}", ask(path, query), answers[query] if must_show else None

    check_all(trial, name)


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "mongodb", "endpoint", "remote_parquet"])
def test_a_server_keeps_nothing_of_a_failed_query(servers: Servers, folder: Path, kind: str) -> None:
    server, dice = servers[kind], random.Random(kind)
    query, (answer, size) = next(iter(unharmed(server, folder).items()))
    with faults.behind_proxy(server, folder) as (link, catalog), serve("--catalog", catalog, *PATIENCE) as served:
        def held() -> list[int]:
            return [len(os.listdir(f"/proc/{served.process.pid}/{part}")) for part in ["task", "fd"]]

        def ask() -> str | None:
            try:
                with served.connect() as connection:
                    with connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy:
                        return b"".join(copy).decode()
            except psycopg.Error as failure:
                assert failure.sqlstate not in (None, "XX000"), failure
                return None

        assert ask() == answer
        before = held()
        for _ in range(FAULTS // 2):
            deed = faults.set_fault(link, dice, size)
            link.fault, link.most_faults = "drop" if link.fault == "stall" else link.fault, 1
            assert ask() in (answer, None), deed
        link.fault = None
        assert ask() == answer
        eventually(lambda: all(now <= then + 1 for now, then in zip(held(), before)))


LARGE = """SELECT count(*), max(n) FROM (SELECT row_number() OVER (ORDER BY t) AS n
           FROM (SELECT DISTINCT md5(g::text) || repeat('x', 100) AS t FROM generate_series(1, {}) g) a) b"""


@pytest.mark.unsanitized  # the check of an object's type opens a pipe, and blames the object if it cannot
@pytest.mark.parametrize("kind", ["postgres", "mariadb", "mongodb", "odbc", "api", "endpoint", "remote_parquet"])
def test_few_file_descriptors(servers: Servers, folder: Path, kind: str) -> None:
    server = servers[kind]
    catalog = folder / f"{kind}.toml"
    catalog.write_text(server.catalog(server.port))
    query = QUERIES[0].format(server.table)
    results = [run("prlimit", f"--nofile={most}", WEFT, "--catalog", catalog, stdin=query, timeout=30)
               for most in range(4, 20)]
    assert not [fault for result in results if (fault := fault_in(result, results[-1].checked()))]
    assert "Too many open files" in results[0].err


@pytest.mark.parametrize("megabytes", [pytest.param(0, marks=pytest.mark.unsanitized), 1, 3, 10, 100])
def test_little_disk(tmp_path: Path, megabytes: int) -> None:
    limit = f"--fsize={megabytes * 1_000_000}"
    assert not fault_in(run("prlimit", limit, WEFT, "--memory-limit=10MB", stdin=LARGE.format(100_000)),
                        "count,max\n100000,100000\n")
    (tmp_path / "a.csv").write_text("old")
    result = run("prlimit", limit, WEFT, "--output=a.csv", stdin="SELECT generate_series(1, 999999)", cwd=tmp_path)
    assert not fault_in(result, "") and (result.status == 0) == (megabytes > 7)
    assert {path.name: path.read_text()[-7:] for path in tmp_path.iterdir()} == {
        "a.csv": "999999\n" if result.status == 0 else "old"}


@pytest.mark.unsanitized
@pytest.mark.parametrize("megabytes", [100, 200, 300, 400, 500, 700, 1000])
def test_little_memory(megabytes: int) -> None:
    result = run("prlimit", f"--as={megabytes * 1_000_000}", WEFT, stdin=LARGE.format(3_000_000))
    assert not fault_in(result, "count,max\n3000000,3000000\n") and (result.status == 0 or megabytes < 1000)
