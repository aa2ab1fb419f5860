"""TPC-H on three servers, and the peers that read it. Each is started when it is first needed."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

import trino
from compare import Contender, Sample
from harness import postgres
from harness.tpch import HOMES, ThreeServers, Tpch

POSTGRES = {"shared_buffers": "512MB", "effective_cache_size": "8GB", "work_mem": "128MB", "random_page_cost": "1.1",
            "max_parallel_workers_per_gather": "1", "max_connections": "300",
            # These speed up only the loading.
            "maintenance_work_mem": "512MB", "max_wal_size": "4GB", "wal_level": "minimal", "max_wal_senders": "0"}
SETTINGS = {"sales": {**POSTGRES, "shared_buffers": "2GB"}, "supply": POSTGRES,
            "crm": {"innodb_buffer_pool_size": "512M"}}


@dataclass
class Servers:
    tpch: Tpch
    stack: ExitStack

    @cached_property
    def layout(self) -> ThreeServers:
        return self.stack.enter_context(self.tpch.three_servers(**SETTINGS))

    @cached_property
    def single(self) -> postgres.Database:
        """A second database of the sales server, which holds every table."""
        sales = self.layout.sales
        database = sales.create("single", "STRATEGY file_copy", template=sales.name)
        self.tpch.load_postgres(database, HOMES["supply"] + HOMES["crm"])
        return database

    @cached_property
    def foreign(self) -> postgres.Database:
        """A server with only foreign tables. For those of MariaDB it reads the copies in PostgreSQL."""
        sources = {"sales": self.layout.sales, "supply": self.layout.supply, "crm": self.single}
        database = self.stack.enter_context(postgres.server(**POSTGRES))
        database.execute("CREATE EXTENSION postgres_fdw")
        for name, source in sources.items():
            tables = ", ".join(HOMES[name])
            database.execute(f"""
                CREATE SERVER {name} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '{source.port}',
                    dbname '{source.name}', use_remote_estimate 'true', fetch_size '10000');
                CREATE USER MAPPING FOR postgres SERVER {name} OPTIONS (password '{postgres.PASSWORD}');
                IMPORT FOREIGN SCHEMA public LIMIT TO ({tables}) FROM SERVER {name} INTO public;
                ANALYZE {tables}""")
        return database

    def session(self, name: str, database: postgres.Database) -> Contender:
        """It keeps one connection open."""
        connection = self.stack.enter_context(database.connect())

        def run(query: str) -> Sample:
            start = time.perf_counter()
            cursor = connection.execute(query.encode(), prepare=False)
            seconds = time.perf_counter() - start
            return Sample([["" if value is None else str(value) for value in row] for row in cursor], seconds)

        return Contender(name, run)

    @cached_property
    def one_postgres(self) -> Contender:
        return self.session("one PostgreSQL", self.single)

    @cached_property
    def postgres_fdw(self) -> Contender:
        return self.session("postgres_fdw", self.foreign)

    @cached_property
    def trino(self) -> Contender:
        return self.stack.enter_context(trino.server(self.layout)).contender

    def peers(self, names: Collection[str]) -> list[Contender]:
        """They take queries whose table names are not qualified."""
        makers: dict[str, Callable[[], Contender]] = {
            "postgres": lambda: self.one_postgres, "fdw": lambda: self.postgres_fdw, "trino": lambda: self.trino}
        return [make() for name, make in makers.items() if name in names]
