"""Trino over the three TPC-H servers, tuned for them."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from compare import Contender, Sample
from harness import trino
from harness.tpc import Rounded
from harness.tpch import HOMES, ThreeServers

CATALOG = {"join-pushdown.enabled": "true", "dynamic-filtering.enabled": "true", "domain-compaction-threshold": "5000",
           "metadata.cache-ttl": "1h", "metadata.cache-missing": "true"}
POSTGRES = {**CATALOG, "postgresql.experimental.enable-string-pushdown-with-collate": "true"}


@dataclass
class Trino:
    cluster: trino.Cluster
    layout: ThreeServers

    def translated(self, query: str) -> str:
        """WITH gives each table its plain name. Trino inlines it, and cannot group by an alias."""
        schemas = {"sales": "public", "supply": "public", "crm": self.layout.crm.name}
        tables = ", ".join(f"{table} AS (SELECT * FROM {source}.{schemas[source]}.{table})"
                           for source in HOMES for table in HOMES[source] if re.search(rf"\b{table}\b", query))
        query = re.sub(r"GROUP BY\s+supplier_no", "GROUP BY l_suppkey", query.strip().rstrip(";"))
        return f"WITH {tables}, {query.removeprefix('WITH')}" if query.startswith("WITH") else f"WITH {tables}\n{query}"

    def run(self, query: str) -> Sample:
        text, start = self.translated(query), time.perf_counter()
        rows: list[list[str]] = []
        for page in self.cluster.pages(text):
            kinds = [Rounded if column["type"].startswith("decimal") else str for column in page.get("columns", [])]
            rows += [["" if value is None else kind(value) for kind, value in zip(kinds, row)]
                     for row in page.get("data", [])]
        return Sample(rows, time.perf_counter() - start)

    @property
    def contender(self) -> Contender:
        return Contender("Trino", self.run)


@contextmanager
def server(layout: ThreeServers, workers: int = 0) -> Iterator[Trino]:
    catalogs = {"sales": {**trino.catalog_of(layout.sales), **POSTGRES},
                "supply": {**trino.catalog_of(layout.supply), **POSTGRES},
                "crm": {**trino.catalog_of(layout.crm), **CATALOG}}
    setup = trino.Setup(catalogs, workers, 3072 if workers else 8192, config={"enable-large-dynamic-filters": "true"})
    with trino.started(setup) as cluster:
        yield Trino(cluster, layout)
