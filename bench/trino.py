"""A Trino server of one's own, on loopback, over the three TPC-H servers."""

import http.client
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness.daemon import running
from harness.paths import TRINO
from harness.postgres import PASSWORD, free_port
from harness.tpc import Rounded
from harness.tpch import HOMES, ThreeServers

JVM = """-server -Xmx8G -XX:+UseG1GC -XX:G1HeapRegionSize=32M -XX:+ExitOnOutOfMemoryError -XX:ReservedCodeCacheSize=512M
    -XX:PerMethodRecompilationCutoff=10000 -XX:PerBytecodeRecompilationCutoff=10000 -Djdk.attach.allowAttachSelf=true
    -Djdk.nio.maxCachedBufferSize=2000000 -Dfile.encoding=UTF-8 -Duser.timezone=UTC
    -Dcom.amazonaws.sdk.disableEc2Metadata=true -Daws.disableEc2Metadata=true""".split()
NODE = {"node.environment": "bench", "node.id": "node0", "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1", "node.external-address": "127.0.0.1"}
CONFIG = {"coordinator": "true", "node-scheduler.include-coordinator": "true", "http-server.log.enabled": "false",
          "query.max-memory-per-node": "4800MB", "enable-large-dynamic-filters": "true"}
CATALOG = {"connection-password": PASSWORD, "join-pushdown.enabled": "true", "dynamic-filtering.enabled": "true",
           "domain-compaction-threshold": "5000", "metadata.cache-ttl": "1h", "metadata.cache-missing": "true"}


class Refusal(Exception):
    pass


@dataclass
class Trino:
    port: int
    schemas: Mapping[str, str]  # of each source

    def translated(self, query: str) -> str:
        """WITH gives each table its plain name. Trino inlines it, and cannot group by an alias."""
        tables = ", ".join(f"{table} AS (SELECT * FROM {source}.{self.schemas[source]}.{table})"
                           for source in HOMES for table in HOMES[source] if re.search(rf"\b{table}\b", query))
        query = re.sub(r"GROUP BY\s+supplier_no", "GROUP BY l_suppkey", query.strip().rstrip(";"))
        return f"WITH {tables}, {query.removeprefix('WITH')}" if query.startswith("WITH") else f"WITH {tables}\n{query}"

    def execute(self, query: str) -> list[list[str]]:
        rows: list[list[str]] = []
        headers = {"X-Trino-User": "weft"}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)) as connection:
            connection.request("POST", "/v1/statement", query.encode(), headers)
            while True:
                response = connection.getresponse()
                if response.status != 200:
                    raise Refusal(f"Trino answered {response.status} {response.reason}")
                page = json.load(response)
                if "error" in page:
                    raise Refusal(f"Trino: {page['error']['message']}\n{query}")
                kinds = [Rounded if column["type"].startswith("decimal") else str for column in page.get("columns", [])]
                rows += [["" if value is None else kind(value) for kind, value in zip(kinds, row)]
                         for row in page.get("data", [])]
                if "nextUri" not in page:
                    return rows
                connection.request("GET", urlsplit(page["nextUri"]).path, headers=headers)

    def is_ready(self) -> bool:
        """The port opens, and then simple queries work, before a scan does."""
        try:
            return bool(self.execute(self.translated("SELECT max(r_name || '') FROM region")))
        except (OSError, Refusal):
            return False


def write_properties(path: Path, properties: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


def configure(folder: Path, port: int, layout: ThreeServers) -> None:
    (folder / "plugins").mkdir()
    for plugin in ["postgresql", "mariadb"]:
        (folder / "plugins" / plugin).symlink_to(TRINO / "opt/trino-server/plugin" / plugin)
    etc = folder / "etc"
    write_properties(etc / "node.properties", NODE)
    write_properties(etc / "config.properties", {**CONFIG, "http-server.http.port": port,
                                                 "discovery.uri": f"http://127.0.0.1:{port}",
                                                 "plugin.dir": folder / "plugins"})
    (etc / "jvm.config").write_text("\n".join(JVM))
    for name, database in [("sales", layout.sales), ("supply", layout.supply)]:
        write_properties(etc / f"catalog/{name}.properties", {
            **CATALOG, "connector.name": "postgresql", "connection-user": "postgres",
            "connection-url": f"jdbc:postgresql://127.0.0.1:{database.port}/{database.name}",
            "postgresql.experimental.enable-string-pushdown-with-collate": "true"})
    write_properties(etc / "catalog/crm.properties", {
        **CATALOG, "connector.name": "mariadb", "connection-user": "weft",
        "connection-url": f"jdbc:mariadb://127.0.0.1:{layout.crm.port}"})


@contextmanager
def server(layout: ThreeServers) -> Iterator[Trino]:
    trino = Trino(free_port(), {"sales": "public", "supply": "public", "crm": layout.crm.name})
    with tempfile.TemporaryDirectory(prefix="weft-trino-") as name:
        folder = Path(name)
        configure(folder, trino.port, layout)
        command: list[str | Path] = ["python3", TRINO / "opt/trino-server/bin/launcher.py", "--etc-dir", folder / "etc",
                                     "--data-dir", folder / "var", "run"]
        environment = {**os.environ, "PATH": f"{TRINO / 'lib/jvm/bin'}{os.pathsep}{os.environ['PATH']}"}
        with running(command, folder, trino.is_ready, environment=environment):
            yield trino
