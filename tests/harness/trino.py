"""A Trino cluster of one's own, on loopback."""

import http.client
import json
import os
import tempfile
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
PLUGINS = ["postgresql", "mariadb", "mysql", "memory", "tpch", "password-authenticators"]


class Refusal(Exception):
    pass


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
class Worker:
    port: int
    pid: int


@dataclass
class Cluster:
    port: int
    workers: list[Worker] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"trino://127.0.0.1:{self.port}"

    def ask(self, path: str, body: str | None = None) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)) as connection:
            connection.request("GET" if body is None else "POST", path, body and body.encode(),
                               {"X-Trino-User": "harness"})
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

    def joining_nodes(self, query: Any) -> set[str]:
        """The nodes whose tasks, by Trino's own statistics, put rows through a join."""
        def within(stage: Any) -> Iterator[str]:
            for task in stage["tasks"]:
                operators = [each for pipeline in task["stats"]["pipelines"] for each in pipeline["operatorSummaries"]]
                if any("Join" in each["operatorType"] and each["inputPositions"] > 0 for each in operators):
                    yield task["taskStatus"]["nodeId"]
            for below in stage["subStages"]:
                yield from within(below)

        return set(within(self.ask(f"/v1/query/{query['queryId']}")["outputStage"]))

    def is_ready(self, workers: int) -> bool:
        """The port opens, and then simple queries work, before every node can scan."""
        try:
            nodes = self.execute("SELECT node_id FROM system.runtime.nodes WHERE state = 'active'")
            return len(nodes) == 1 + workers and bool(self.execute("SELECT max(name || '') FROM tpch.tiny.region"))
        except (OSError, Refusal):
            return False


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


def configure(folder: Path, port: int, cluster: Cluster, setup: Setup) -> None:
    (folder / "plugins").mkdir(parents=True)
    for plugin in PLUGINS:
        (folder / "plugins" / plugin).symlink_to(TRINO / "opt/trino-server/plugin" / plugin)
    config = {"coordinator": "false", "http-server.http.port": port, "http-server.log.enabled": "false",
              "discovery.uri": f"http://127.0.0.1:{cluster.port}", "plugin.dir": folder / "plugins",
              "query.max-memory-per-node": f"{setup.heap_mb * 6 // 10}MB", **setup.config}
    files: dict[str, Properties | str] = {f"catalog/{name}": each for name, each in setup.catalogs.items()}
    if port == cluster.port:
        config |= {"coordinator": "true", "node-scheduler.include-coordinator": str(setup.workers == 0).lower(),
                   **setup.coordinator_config}
        files |= setup.coordinator_files
    files |= {"config": config, "node": {**NODE, "node.id": folder.name}, "catalog/tpch": {"connector.name": "tpch"}}
    for name, properties in files.items():
        write_properties(folder / f"etc/{name}.properties", properties)
    (folder / "etc/jvm.config").write_text("\n".join([*JVM, f"-Xmx{setup.heap_mb}M", *setup.jvm]))


@contextmanager
def started(setup: Setup) -> Iterator[Cluster]:
    """It has the catalog `tpch` too. The block may kill a worker."""
    cluster = Cluster(free_port())
    path = f"{TRINO / 'lib/jvm/bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(prefix="weft-trino-") as root, ExitStack() as nodes:
        def start(name: str, port: int, is_ready: Callable[[], bool]) -> int:
            folder = Path(root, name)
            configure(folder, port, cluster, setup)
            command: list[str | Path] = ["python3", TRINO / "opt/trino-server/bin/launcher.py", "--etc-dir",
                                         folder / "etc", "--data-dir", folder / "var", "run"]
            return nodes.enter_context(
                running(command, folder, is_ready, environment={**os.environ, **setup.environment, "PATH": path}))

        for number in range(1, setup.workers + 1):
            port = free_port()
            cluster.workers.append(Worker(port, start(f"worker{number}", port, lambda: True)))
        start("coordinator", cluster.port, lambda: cluster.is_ready(setup.workers))
        yield cluster
