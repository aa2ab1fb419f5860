"""The habits of each database's own client: password files, variables, Unix sockets and TLS."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import mariadb, postgres
from harness.postgres import PASSWORD
from harness.process import Run, attach, weft


@pytest.fixture(scope="module")
def folder() -> Iterator[Path]:
    """Holds two certificates, each its own authority, and the Unix socket. The servers have the first."""
    with tempfile.TemporaryDirectory() as name:
        for owner in ["server", "stranger"]:
            subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={owner}",
                            "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{owner}.key",
                            "-out", f"{owner}.crt"], cwd=name, check=True, capture_output=True)
        for path in [Path(name), *Path(name).iterdir()] if postgres.USER else []:
            shutil.chown(path, postgres.USER)
        yield Path(name)


@pytest.fixture(scope="module")
def pg(folder: Path) -> Iterator[postgres.Database]:
    with postgres.server(unix_socket_directories=str(folder), ssl="on", ssl_cert_file=f"{folder}/server.crt",
                         ssl_key_file=f"{folder}/server.key") as database:
        yield database


@pytest.fixture(scope="module")
def my(folder: Path) -> Iterator[mariadb.Database]:
    with mariadb.server(ssl_cert=f"{folder}/server.crt", ssl_key=f"{folder}/server.key") as database:
        yield database


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def ask(url: str, query: str = "SELECT 1") -> Run:
    return weft(f"SELECT * FROM query('db', $${query}$$)", *attach(db=url))


def test_pgpass_and_variables(pg: postgres.Database, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in {"PGHOST": "127.0.0.1", "PGPORT": str(pg.port), "PGUSER": "postgres"}.items():
        monkeypatch.setenv(name, value)
    assert "no password supplied" in ask("postgresql://").err
    (home / ".pgpass").touch(0o600)
    (home / ".pgpass").write_text(f"127.0.0.1:{pg.port}:*:postgres:{PASSWORD}\n")
    assert ask("postgresql://").rows() == [["1"]]


def test_my_cnf(my: mariadb.Database, home: Path) -> None:
    assert "Access denied" in ask(f"mysql://weft@127.0.0.1:{my.port}/weft").err
    (home / ".my.cnf").write_text(f"[client]\nuser=weft\npassword={PASSWORD}\nhost=127.0.0.1\nport={my.port}\n")
    assert ask("mysql:///weft").rows() == [["1"]]


def test_unix_sockets(pg: postgres.Database, my: mariadb.Database, folder: Path) -> None:
    url = f"postgresql://postgres:{PASSWORD}@/postgres?host={folder}&port={pg.port}"
    assert ask(url, "SELECT inet_client_addr() IS NULL").rows() == [["t"]]
    assert ask(f"mysql://weft:{PASSWORD}@/weft?socket={my.socket}", "SELECT user()").rows() == [["weft@localhost"]]


def test_postgres_tls(pg: postgres.Database, folder: Path) -> None:
    url = f"{pg.url}?sslmode=verify-full&sslrootcert={folder}"
    assert ask(f"{url}/server.crt", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").rows() == [["t"]]
    assert "certificate verify failed" in ask(f"{url}/stranger.crt").err


def test_mysql_tls(my: mariadb.Database, my_server: mariadb.Database, folder: Path, home: Path) -> None:
    is_encrypted = """SELECT variable_value <> '' FROM information_schema.session_status
                      WHERE variable_name = 'ssl_cipher'"""
    verified = f"?ssl-mode=verify_identity&ssl-ca={folder}"
    for options, expected in {"": "1", "?ssl-mode=disabled": "0", f"{verified}/server.crt": "1"}.items():
        assert ask(my.url + options, is_encrypted).rows() == [[expected]]
    assert "certificate" in ask(f"{my.url}{verified}/stranger.crt").err
    for options in ["?ssl-mode=required", f"{verified}/server.crt", f"?ssl-ca={folder}/server.crt"]:
        assert 'cannot connect to source "db"' in ask(my_server.url + options).err
    (home / ".my.cnf").write_text(f"[client]\nssl-ca={folder}/stranger.crt\nssl-verify-server-cert\n")
    assert "certificate" in ask(my.url).err
    (home / ".my.cnf").write_text(f"[client]\nssl-ca={folder}/server.crt\nssl-verify-server-cert\n")
    assert ask(my.url, is_encrypted).rows() == [["1"]] and 'cannot connect to source "db"' in ask(my_server.url).err


@pytest.mark.parametrize("option", [
    "--attach=x=Driver=SQLite3;Pwd={}", "--attach=x=Password={};Uid=u", "--attach=x=postgresql:/u:{}@host/db",
    "--attach=x=u:{}@host/db", "--atach=x=odbc:Uid=u;PWD={}",
])
def test_mistyped_address_hides_the_password(option: str) -> None:
    result = weft("SELECT * FROM x.t", option.format(PASSWORD))
    assert result.status != 0 and result.err and PASSWORD not in result.err
