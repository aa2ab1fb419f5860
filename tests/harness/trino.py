"""A Trino cluster of one's own, on loopback."""

import http.client
import json
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import mariadb, postgres
from harness.daemon import running
from harness.paths import TRINO
from harness.postgres import PASSWORD, free_port

Properties = Mapping[str, object]

JVM = """-server -XX:+UseG1GC -XX:G1HeapRegionSize=32M -XX:+ExitOnOutOfMemoryError -XX:ReservedCodeCacheSize=512M
    -XX:PerMethodRecompilationCutoff=10000 -XX:PerBytecodeRecompilationCutoff=10000 -Djdk.attach.allowAttachSelf=true
    -Djdk.nio.maxCachedBufferSize=2000000 -Dfile.encoding=UTF-8 -Duser.timezone=UTC
    -Dcom.amazonaws.sdk.disableEc2Metadata=true -Daws.disableEc2Metadata=true""".split()
NODE = {"node.environment": "weft", "node.bind-ip": "127.0.0.1", "node.internal-address": "127.0.0.1",
        "node.external-address": "127.0.0.1"}
USER = "harness"
PLUGINS = ["postgresql", "mariadb", "mysql", "memory", "tpch", "password-authenticators"]


class Refusal(Exception):
    pass


def wait_until(is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not is_so():
        if time.monotonic() > deadline:
            raise AssertionError("it did not happen within a minute")
        time.sleep(0.1)


@dataclass
class Setup:
    catalogs: Mapping[str, Properties | str]  # or the text of each one's file
    workers: int  # without any, the coordinator does the work
    heap_mb: int
    jvm: list[str] = field(default_factory=list)
    config: Properties = field(default_factory=dict)
    coordinator_config: Properties = field(default_factory=dict)
    coordinator_files: Mapping[str, Properties] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Node:
    name: str
    port: int
    pid: int


@dataclass
class Cluster:
    setup: Setup
    root: Path
    nodes: ExitStack
    port: int
    workers: list[Node] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"trino://127.0.0.1:{self.port}"

    def ask(self, path: str, body: str | None = None) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)) as connection:
            connection.request("GET" if body is None else "POST", path, body and body.encode(),
                               {"X-Trino-User": USER})
            response = connection.getresponse()
            if response.status != 200:
                raise Refusal(f"Trino answered {response.status} {response.reason}")
            return json.load(response)

    def pages(self, statement: str) -> Iterator[Any]:
        page = self.ask("/v1/statement", statement)
        while "error" not in page:
            yield page
            if "nextUri" not in page:
                return
            page = self.ask(urlsplit(page["nextUri"]).path)
        raise Refusal(f"Trino: {page['error']['message']}\n{statement}")

    def execute(self, statement: str) -> list[list[Any]]:
        return [row for page in self.pages(statement) for row in page.get("data", [])]

    def queries_of(self, user: str) -> list[Any]:
        """What the coordinator remembers of them, the oldest first."""
        queries = [query for query in self.ask("/v1/query") if query["session"]["user"] == user]
        return sorted(queries, key=lambda query: str(query["queryId"]))

    def joined_rows(self, query: Any) -> Counter[str]:
        """By Trino's own statistics: the nodes that ran a join, each with the rows that it took in."""
        rows: Counter[str] = Counter()
        stages = [self.ask(f"/v1/query/{query['queryId']}")["outputStage"]]
        for stage in stages:
            stages += stage["subStages"]
            for task in stage["tasks"]:
                pipelines = task["stats"]["pipelines"]
                for operator in (each for pipeline in pipelines for each in pipeline["operatorSummaries"]):
                    if "Join" in operator["operatorType"] or operator["operatorType"] == "HashBuilderOperator":
                        rows[task["taskStatus"]["nodeId"]] += operator["inputPositions"]
        return rows

    def is_whole(self) -> bool:
        """Simple queries work before every node takes work."""
        try:
            self.execute("SELECT max(nationkey) FROM tpch.tiny.nation FULL JOIN tpch.tiny.supplier USING (nationkey)")
        except Refusal:
            return False
        return len(self.joined_rows(self.queries_of(USER)[-1])) == max(1, self.setup.workers)

    def start(self, name: str, port: int) -> Node:
        folder = Path(tempfile.mkdtemp(dir=self.root), name)
        configure(folder, port, self)
        command: list[str | Path] = ["python3", TRINO / "opt/trino-server/bin/launcher.py", "--etc-dir", folder / "etc",
                                     "--data-dir", folder / "var", "run"]
        path = f"{TRINO / 'lib/jvm/bin'}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, **self.setup.environment, "PATH": path}
        node = running(command, folder, lambda: b"SERVER STARTED" in (folder / "log").read_bytes(),
                       environment=environment)
        return Node(name, port, self.nodes.enter_context(node))

    def restart(self, dead: Node) -> None:
        self.workers[self.workers.index(dead)] = self.start(dead.name, dead.port)
        wait_until(self.is_whole)


def catalog_of(database: postgres.Database | mariadb.Database) -> Properties:
    if isinstance(database, mariadb.Database):
        return {"connector.name": "mariadb", "connection-url": f"jdbc:mariadb://127.0.0.1:{database.port}",
                "connection-user": "weft", "connection-password": PASSWORD}
    return {"connector.name": "postgresql", "connection-user": "postgres", "connection-password": PASSWORD,
            "connection-url": f"jdbc:postgresql://127.0.0.1:{database.port}/{database.name}"}


def write_properties(path: Path, properties: Properties | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(properties if isinstance(properties, str)
                    else "".join(f"{name}={value}\n" for name, value in properties.items()))


def configure(folder: Path, port: int, cluster: Cluster) -> None:
    setup = cluster.setup
    (folder / "plugins").mkdir(parents=True)
    for plugin in PLUGINS:
        (folder / "plugins" / plugin).symlink_to(TRINO / "opt/trino-server/plugin" / plugin)
    config: dict[str, object] = {
        "coordinator": "false", "http-server.http.port": port, "http-server.log.enabled": "false",
        "discovery.uri": f"http://127.0.0.1:{cluster.port}", "plugin.dir": folder / "plugins",
        "query.max-memory-per-node": f"{setup.heap_mb * 6 // 10}MB", **setup.config}
    files: dict[str, Properties | str] = {f"catalog/{name}": each for name, each in setup.catalogs.items()}
    if port == cluster.port:
        config |= {"coordinator": "true", "node-scheduler.include-coordinator": str(setup.workers == 0).lower()}
        config.update(setup.coordinator_config)
        files.update(setup.coordinator_files)
    files |= {"config": config, "node": {**NODE, "node.id": folder.name}, "catalog/tpch": {"connector.name": "tpch"}}
    for name, properties in files.items():
        write_properties(folder / f"etc/{name}.properties", properties)
    (folder / "etc/jvm.config").write_text("\n".join([*JVM, f"-Xmx{setup.heap_mb}M", *setup.jvm]))


@contextmanager
def started(setup: Setup) -> Iterator[Cluster]:
    """It has the catalog `tpch` too."""
    with tempfile.TemporaryDirectory(prefix="weft-trino-") as root, ExitStack() as nodes:
        cluster = Cluster(setup, Path(root), nodes, free_port())
        cluster.start("coordinator", cluster.port)
        cluster.workers = [cluster.start(f"worker{number + 1}", free_port()) for number in range(setup.workers)]
        wait_until(cluster.is_whole)
        yield cluster
