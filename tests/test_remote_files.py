"""Files on HTTP and S3 servers."""

import gzip
from collections.abc import Callable
from pathlib import Path

import pytest

from harness import s3
from harness.api import Apis, by_ranges
from harness.parquet import duckdb, with_pyarrow
from harness.process import attach, weft
from harness.sparql.web import Front, Reply, Request, Service, refusal

pytestmark = pytest.mark.usefixtures("loopback_only")

EVENTS = "SELECT date '2030-01-01' + n / 2000 AS day, md5(n::text) AS note, n FROM generate_series(0, 729999) n"


def sent(front: Front) -> int:
    return sum(len(request.reply.body) for request in front.requests)


@pytest.fixture(scope="module")
def events(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("events") / "events.parquet"
    weft(EVENTS, "--output", path).checked()
    return path


@pytest.mark.parametrize("writer", ["weft", "one group with an index", "small groups"])
def test_one_day_of_one_column_fetches_little(apis: Apis, events: Path, tmp_path: Path, writer: str) -> None:
    path = events if writer == "weft" else tmp_path / "a.parquet"
    if writer == "small groups":
        duckdb(f"COPY (FROM '{events}') TO '{path}' (ROW_GROUP_SIZE 16384)")
    elif writer != "weft":
        with_pyarrow("-c", f"import pyarrow.parquet as p; p.write_table(p.read_table('{events}'), '{path}', "
                           "write_page_index=True, use_dictionary=['day'], data_page_size=200_000)")
    front = apis.serve(by_ranges(path.read_bytes()))
    query = "SELECT note FROM '%s' WHERE day = '2030-07-01'"
    assert weft(query % f"{front.url}/a.parquet").rows() == weft(query % events).rows()
    column = duckdb(f"""SELECT sum(total_compressed_size)::bigint AS bytes FROM parquet_metadata('{path}')
                        WHERE path_in_schema = 'note'""")[0]["bytes"]
    assert sent(front) < 0.05 * column


def test_whole_file_in_order(apis: Apis, events: Path) -> None:
    front = apis.serve(by_ranges(events.read_bytes()))
    assert weft(f"SELECT * FROM '{front.url}/a.parquet'").checked() == weft(EVENTS).checked()
    assert sent(front) < 1.01 * events.stat().st_size and len(front.requests) < 30


def test_server_without_ranges(apis: Apis, events: Path) -> None:
    front = apis.serve(lambda request: Reply(events.read_bytes(), 200, {}))
    assert weft("SELECT max(n) FROM e", *attach(e=f"{front.url}/a.parquet")).rows() == [["729999"]]
    assert len(front.requests) == 1


def test_large_text_is_not_held_whole(apis: Apis) -> None:
    content = weft(EVENTS).checked().encode()
    for name, stored in [("a.csv", content), ("a.csv.gz", gzip.compress(content, 1))]:
        front = apis.serve(by_ranges(stored))
        assert weft(f"SELECT count(*), max(n) FROM '{front.url}/{name}'", "--max-reply=1MB").rows() == [
            ["730000", "729999"]]


@pytest.mark.parametrize("fault, words", [
    (lambda content: lambda request: refusal(404), "there is no such file"),
    (lambda content: lambda request: refusal(403), "status 403"),
    (lambda content: by_ranges(content, "2"), "was changed while it was read"),
    (lambda content: lambda request: Reply(b"x", 206, {}), "without saying which"),
])
def test_faults_name_the_file(apis: Apis, events: Path, fault: Callable[[bytes], Service], words: str) -> None:
    front = apis.serve(by_ranges(events.read_bytes()))
    broken = fault(events.read_bytes())
    front.fault = lambda request: broken(request) if len(front.requests) > 4 else None
    result = weft(f"SELECT max(note) FROM '{front.url}/a.parquet?key=verysecretkey'")
    assert (result.status, result.out) == (1, "") and words in result.err and "/a.parquet" in result.err
    assert "verysecretkey" not in result.err.split("query:")[0]


def test_dropped_reply_is_asked_for_again(apis: Apis, events: Path) -> None:
    front = apis.serve(by_ranges(events.read_bytes()))

    def cut(request: Request) -> Reply | None:
        whole = front.service(request)
        half = len(whole.body) // 2
        return Reply(whole.body[:-half], 206, whole.headers, half) if len(front.requests) in (1, 6) else None

    front.fault = cut
    query = "SELECT max(note) FROM '%s'"
    assert weft(query % f"{front.url}/a.parquet").rows() == weft(query % events).rows()


def test_stalled_server_ends_at_the_timeout(apis: Apis, events: Path) -> None:
    front = apis.serve(by_ranges(events.read_bytes()))
    front.fault = lambda request: refusal(503) if len(front.requests) > 4 and front.stopped.wait() else None
    result = weft(f"SELECT max(note) FROM '{front.url}/a.parquet'", "--timeout=500ms")
    assert (result.status, result.out) == (1, "") and result.err.startswith("error[timeout]")


@pytest.fixture
def home(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Path:
    """Without any setting for S3."""
    for name in ["ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "REGION", "DEFAULT_REGION", "PROFILE",
                 "ENDPOINT_URL", "ENDPOINT_URL_S3", "CONFIG_FILE", "SHARED_CREDENTIALS_FILE"]:
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def store(running_store: s3.Store, home: Path, monkeypatch: pytest.MonkeyPatch) -> s3.Store:
    for name, value in running_store.variables.items():
        monkeypatch.setenv(name, value)
    return running_store


def test_objects(store: s3.Store, events: Path) -> None:
    large = store.add("events.parquet", events.read_bytes())
    odd = store.add("odd/a b+c=é&%41.json.gz", gzip.compress(b'{"n": 5}'))
    assert weft(f"SELECT day FROM '{large}' JOIN '{odd}' USING (n)").rows() == [["2030-01-01"]]
    assert weft("SELECT n FROM 's3://lake/odd/*'").rows() == [["5"]]


def test_partitions_in_a_bucket(store: s3.Store) -> None:
    for part in range(1100):
        store.add(f"logs/part={part}/a.csv", b"n\n%d\n" % part if part % 100 == 0 else b'n\n"damaged')
    assert weft("SELECT sum(n) FROM 's3://lake/logs' WHERE part % 100 = 0").rows() == [["5500"]]
    assert weft("SELECT n FROM logs WHERE part = 1000", *attach(lake="s3://lake")).rows() == [["1000"]]
    store.add("delta/_delta_log/0.json", b"{}")
    store.add("delta/a.parquet", b"x")
    assert "Delta Lake" in weft("SELECT * FROM 's3://lake/delta/*.parquet'").err


def test_keys_from_a_catalog_or_a_profile(running_store: s3.Store, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("KEY", s3.SECRET)
    (home / "c.toml").write_text(f'[s3]\nkey_id = "{s3.KEY_ID}"\nsecret = "${{KEY}}"\nregion = "eu-north-1"\n'
                                 f'endpoint = "{running_store.endpoint}"\n[sources]\nlake = "s3://lake/"\n')
    both = "SELECT * FROM lake.plain, 's3://lake/plain.csv' p"
    assert weft(both, "--catalog", home / "c.toml").rows() == [["7", "7"]]
    (home / ".aws").mkdir()
    (home / ".aws/config").write_text(f"[profile work]\nendpoint_url = {running_store.endpoint}\n")
    (home / ".aws/credentials").write_text(
        f"[work]\r\naws_access_key_id={s3.KEY_ID}\r\naws_secret_access_key = {s3.SECRET}\r\n")
    monkeypatch.setenv("AWS_PROFILE", "work")
    assert weft("SELECT * FROM 's3://lake/plain.csv'").rows() == [["7"]]


@pytest.mark.parametrize("variables, path, words", [
    ({}, "lake/none.csv", "there is no such file"),
    ({}, "nowhere/*.csv", "there is no such bucket"),
    ({"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, "lake/plain.csv", "the secret does not match"),
    ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "lake/plain.csv", "no keys were found"),
    ({"AWS_PROFILE": "none"}, "lake/plain.csv", 'no AWS profile "none"'),
])
def test_refusals_tell_the_cause(store: s3.Store, monkeypatch: pytest.MonkeyPatch, variables: dict[str, str],
                                 path: str, words: str) -> None:
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    result = weft(f"SELECT * FROM 's3://{path}'")
    assert result.status == 1 and words in result.err
    assert s3.SECRET not in result.err and "wrong-secret" not in result.err


def test_session_token_is_signed_and_not_shown(apis: Apis, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    front = apis.serve(lambda request: refusal(400, f"<Message>bad {request.headers['x-amz-security-token']}<"))
    for name, value in {**s3.Store(front.url).variables, "AWS_SESSION_TOKEN": "token+of/mine",
                        "AWS_REGION": "eu-west-3"}.items():
        monkeypatch.setenv(name, value)
    assert "bad ***" in weft("SELECT * FROM 's3://lake/a.csv'").err
    signature = front.requests[0].headers["authorization"]
    assert "/eu-west-3/s3/" in signature
    assert "SignedHeaders=accept;host;x-amz-content-sha256;x-amz-date;x-amz-security-token," in signature
