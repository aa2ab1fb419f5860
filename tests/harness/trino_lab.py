"""The cluster that the tests share: a coordinator and two workers, over TPC-H and two databases to play with."""

import base64
import hashlib
import hmac
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import mariadb, postgres, trino
from harness.postgres import PASSWORD, free_port
from harness.process import attach, run, weft
from harness.tpch import ThreeServers, Tpch

SIGNING_KEY = b"thirty-two bytes or more, for HS256 to take it"
# A dead worker is noticed in seconds.
CONFIG = {"query.remote-task.max-error-duration": "5s", "exchange.max-error-duration": "5s",
          "internal-communication.shared-secret": PASSWORD}
# The queries are short, and so the optimizing compiler would only cost time. The zone differs from Weft's on purpose.
ZONE = "Pacific/Auckland"
JVM = ["-XX:TieredStopAtLevel=1", f"-Duser.timezone={ZONE}"]


@dataclass
class Lab:
    cluster: trino.Cluster
    tpch: ThreeServers
    pg: postgres.Database  # sorts text by the rules of English
    my: mariadb.Database  # ignores case, accents and trailing spaces
    tls_port: int
    certificate: Path

    @property
    def sources(self) -> list[str]:
        return [*self.tpch.sources, *attach(pg=self.pg.url, my=self.my.url)]

    def clear(self) -> None:
        self.pg.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        self.my.execute(f"DROP DATABASE {self.my.name}; CREATE DATABASE {self.my.name} COLLATE utf8mb4_general_ci")

    def as_new_user(self) -> tuple[str, Callable[[], list[Any]]]:
        """An address of the cluster, and what gives the queries that were made with it."""
        user = f"user_{os.urandom(6).hex()}"
        return self.cluster.url.replace("//", f"//{user}@"), lambda: self.cluster.queries_of(user)


def token_for(user: str) -> str:
    def encoded(part: bytes) -> bytes:
        return base64.urlsafe_b64encode(part).rstrip(b"=")

    claims = b".".join(encoded(json.dumps(part).encode()) for part in [{"alg": "HS256"}, {"sub": user}])
    return (claims + b"." + encoded(hmac.digest(SIGNING_KEY, claims, "sha256"))).decode()


def secure(folder: Path, port: int, setup: trino.Setup) -> None:
    """On that port, the user `ada` gets in with a password or a token."""
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=trino", "-addext",
        "subjectAltName=IP:127.0.0.1", "-keyout", folder / "key.pem", "-out", folder / "certificate.pem").checked()
    (folder / "both.pem").write_text((folder / "key.pem").read_text() + (folder / "certificate.pem").read_text())
    salt = os.urandom(16)
    digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, 1000, 64)
    (folder / "passwords").write_text(f"ada:1000:{salt.hex()}:{digest.hex()}\n")
    (folder / "signing.key").write_bytes(base64.b64encode(SIGNING_KEY))
    setup.coordinator_config = {
        **setup.coordinator_config,
        "http-server.https.enabled": "true", "http-server.https.port": port,
        "http-server.https.keystore.path": folder / "both.pem", "http-server.authentication.type": "PASSWORD,JWT",
        "http-server.authentication.jwt.key-file": folder / "signing.key",
        "http-server.authentication.allow-insecure-over-http": "true"}
    setup.coordinator_files = {
        "password-authenticator": {"password-authenticator.name": "file", "file.password-file": folder / "passwords"}}


@contextmanager
def started() -> Iterator[Lab]:
    """Weft writes the catalogs of its sources."""
    with Tpch(0.01).three_servers() as tpch, tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        pg = tpch.sales.create("play", "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        my = tpch.crm.create("play", "COLLATE utf8mb4_general_ci")
        sources = [*tpch.sources, *attach(pg=pg.url, my=my.url)]
        paths = list(map(Path, weft("", "trino-catalogs", folder / "catalog", *sources).checked().splitlines()))
        catalogs = {"memory": "connector.name=memory", **{path.stem: path.read_text() for path in paths}}
        # MySQL's connector sets the zone of its sessions by name.
        catalogs["as_mysql"] = catalogs["my"].replace("mariadb", "mysql")
        replace(my, name="mysql").execute(
            run("mariadb-tzinfo-to-sql", f"/usr/share/zoneinfo/{ZONE}", ZONE).checked())
        setup = trino.Setup(catalogs, workers=2, heap_mb=1024, jvm=JVM, config=CONFIG,
                            coordinator_config={"failure-detector.enabled": "false"},  # it would shun one that is back
                            environment={f"WEFT_{path.stem.upper()}_PASSWORD": PASSWORD for path in paths})
        secure(folder, port, setup)
        with trino.started(setup) as cluster:
            yield Lab(cluster, tpch, pg, my, port, folder / "certificate.pem")
