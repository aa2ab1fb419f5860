"""Sharded tables in the catalog: their columns, their faults, and the check of their layout."""

import sqlite3
import subprocess
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from harness import mariadb, postgres
from harness.paths import WEFT
from harness.postgres import PASSWORD
from harness.process import Run, weft
from harness.proxy import proxy
from harness.shards import Section, catalog_text, write_catalog

HASH = {"distribution": "hash", "keys": ["k"]}
MODULO = {**HASH, "function": "modulo"}


@dataclass
class Site:
    """SQLite databases and files in one folder."""

    folder: Path
    sources: dict[str, str] = field(default_factory=dict)

    def lite(self, **scripts: str) -> None:
        for name, script in scripts.items():
            with closing(sqlite3.connect(self.folder / f"{name}.db")) as database:
                database.executescript(script)
            self.sources[name] = f"sqlite:{name}.db"

    def files(self, texts: Mapping[str, str]) -> list[str]:
        for name, text in texts.items():
            (self.folder / name).write_text(text)
        return list(texts)

    def run(self, query: str, *options: str, **tables: Section) -> Run:
        tables = {name: {"shards": [f"{source}.{name}" for source in self.sources], **layout}
                  for name, layout in tables.items()}
        return weft(query, *options, write_catalog(self.folder / "catalog.toml", self.sources, tables))


@pytest.fixture
def site(tmp_path: Path) -> Site:
    return Site(tmp_path)


def test_any_mix_of_sources(site: Site, database: postgres.Database, my_database: mariadb.Database) -> None:
    database.execute("CREATE SCHEMA \"Odd.one\"; CREATE TABLE \"Odd.one\".t (k integer, zip text, price numeric(6, 2), "
                     "day date); INSERT INTO \"Odd.one\".t VALUES (0, 'N1', 1.25, '2031-01-01')")
    my_database.execute("CREATE TABLE t (DAY date, K smallint, zip varchar(9), price decimal(4, 2)); "
                        "INSERT INTO t VALUES ('2031-01-02', 1, 'n1', 2)")
    site.lite(lite="CREATE TABLE t (k integer, zip text, price decimal(6, 2), day date); "
                   "INSERT INTO t VALUES (2, NULL, 3.5, '2031-01-03')")
    site.sources |= {"pg": database.url, "my": my_database.url}
    files = site.files({"digits.csv": "k,zip,price,day\n3,+12,4.5,\n10,1.50,5.0,\n", "empty.csv": "k,zip,price,day\n",
                        "lines.ndjson": '{"k": 5, "price": 6.75, "day": "2031-01-06"}\n'})
    weft("COPY (SELECT 6 AS k, 'P' AS zip, 7.00 AS price, date '2031-01-07' AS day) TO 'part.parquet'",
         cwd=site.folder).checked()
    layout = {**MODULO, "shards": ['pg."Odd.one".t', "my.t", "lite.t", *files, "./part.parquet"]}
    assert site.run("SELECT * FROM t ORDER BY k", t=layout).checked() == (
        "k,zip,price,day\n0,N1,1.25,2031-01-01\n1,n1,2.00,2031-01-02\n2,,3.50,2031-01-03\n3,+12,4.50,\n"
        "5,,6.75,2031-01-06\n6,P,7.00,2031-01-07\n10,1.50,5.00,\n")
    assert site.run("SELECT count(*), sum(price), count(DISTINCT zip) FROM public.T", t=layout).rows() == [
        ["7", "30.00", "5"]]
    assert site.run("SELECT zip FROM t WHERE k = 10", t=layout).rows() == [["1.50"]]
    assert site.run("", "check-layout", t=layout).rows() == []


def test_later_shards_have_their_own_types_and_collations(site: Site, server: postgres.Database) -> None:
    """They are looked up with a shorter question than the first few."""
    plain, odd = "k integer, v text", "k own_integer, v text COLLATE blind"
    for number, columns in enumerate([plain] * 5 + [odd]):
        database = server.create(f"later_{number}")
        database.execute("CREATE DOMAIN own_integer AS integer; CREATE COLLATION blind (provider = icu, "
                         f"deterministic = false, locale = 'und-u-ks-level1'); CREATE TABLE t ({columns}); "
                         "INSERT INTO t VALUES (1, 'x'), (2, 'X')")
        site.sources[f"s{number}"] = database.url
    assert site.run("SELECT sum(k) FROM t WHERE v = 'x'", t={}).rows() == [["6"]]


def test_files_keep_their_order_and_their_text(site: Site) -> None:
    files = site.files({"b.csv": "k,code\n2,1.50\n1,7\n", "a.csv": "K;Code\n0;x\n"})
    assert site.run("TABLE t", t={"shards": files}).rows() == [["2", "1.50"], ["1", "7"], ["0", "x"]]


def test_files_of_one_group_are_joined_pair_by_pair(site: Site) -> None:
    site.sources = {name[:2]: name for name in site.files(
        {"t0.csv": "k,a\n1,x\n", "t1.csv": "k,a\n2,y\n", "u0.csv": "k,b\n1,p\n", "u1.csv": "k,b\n2,q\n3,r\n"})}
    tables = {name: {**HASH, "colocate": "g", "shards": [f"{name}0", f"{name}1"]} for name in "tu"}
    query = "SELECT a, b FROM t JOIN u USING (k)"
    assert site.run(query, **tables).rows() == [["x", "p"], ["y", "q"]]
    plan = site.run(query, "--explain", **tables).checked()
    assert plan.count("HashJoin") == 2 and "Exchange" not in plan


def test_late_value_widens_a_file_shard(site: Site) -> None:
    files = site.files({"a.csv": "k,v\n" + "1,1\n" * 3_000_000 + "1,0.5\n", "b.csv": "k,v\n2,2\n"})
    assert site.run("SELECT sum(v) FROM t", t={"shards": files}).rows() == [["3000002.5"]]


@pytest.mark.parametrize("other, message", [
    ("k integer", 'b.t has no column "v", which a.t has'),
    ("k integer, v text, w text", 'b.t has a column "w", which a.t lacks'),
    ("k integer, v date", 'b.t has "v" as date, and a.t as text'),
    ("k double, v text", 'b.t has "k" as double precision, and a.t as bigint'),
])
def test_disagreeing_columns_name_the_shard(site: Site, other: str, message: str) -> None:
    site.lite(a="CREATE TABLE t (k integer, v text)", b=f"CREATE TABLE t ({other})")
    run = site.run("SELECT count(*) FROM t", t={})
    assert run.status == 1 and f'the shards of table "t" disagree: {message}' in run.err


@pytest.mark.parametrize("declared, value, inferred", [
    ("bigint", "many", "text"), ("date", "2031-01-01 10:30:00", "timestamp"),
    ("timestamp", "2031-01-01 10:00:00+02", "timestamptz"), ("numeric(10,2)", "1.23456e0", "double precision")])
def test_file_that_does_not_fit_a_database_is_named(site: Site, declared: str, value: str, inferred: str) -> None:
    site.lite(a=f"CREATE TABLE t (k {declared})")
    run = site.run("TABLE t", t={"shards": ["a.t", *site.files({"more.csv": f"k\n{value}\n"})]})
    assert f'more.csv has "k" as {inferred}, and a.t as {declared}' in run.err


@pytest.mark.parametrize("files, rows", [
    ({"a.csv": "k,v\n2,10\n", "b.csv": "k,v\n" + "1,\n" * 400_000 + "0,007\n"}, ["0,007", "2,10"]),
    ({"a.csv": "k,v\n2,2031-01-01 10:00:00\n", "b.csv": "k,v\n0,2031-01-01 10:00:00+02\n"},
     ["0,2031-01-01 08:00:00+00", "2,2031-01-01 10:00:00+00"]),
    ({"a.json": "[]", "b.csv": "k,v\n0,x\n"}, ["0,x"]),
    ({"a.json": "[]", "b.json": '[{"k": 0, "v": [1]}]', "c.json": '[{"k": 2, "v": [1.5]}]'}, ["0,{1.0}", "2,{1.5}"]),
], ids=["sparse", "zones", "no records", "lists"])
def test_inferred_types_are_merged(site: Site, files: dict[str, str], rows: list[str]) -> None:
    run = site.run("SELECT * FROM t WHERE k <> 1 ORDER BY k", t={"shards": site.files(files)})
    assert run.checked().splitlines() == ["k,v", *rows]


@pytest.mark.parametrize("layout, message", [
    ({"shards": []}, "catalog.toml:4:1: in table \"t\": it needs its shards"),
    ({"shards": ["a.t", 1]}, "a shard must be a text in quotes"),
    ({"shards": ["a.t", "b.u"]}, 'the shard b.u of table "t" does not exist'),
    ({"shards": ["a.t", "c.t"]}, 'the shard c.t of table "t" does not exist'),
    ({"shards": ["a.t", "A.T"]}, "it lists the shard A.T a second time"),
    ({"shards": ["information_schema.columns"]}, "a shard cannot be in information_schema"),
    ({"shards": ["a.t"] * 1025}, "more than 1024 shards"),
    ({"distribution": "list"}, 'distribution is hash, range, broadcast, round_robin or random, not "list"'),
    ({"key": ["k"]}, '"key" is not known: there are shards, distribution, keys'),
    ({"distribution": "hash"}, "it needs its keys"),
    ({"keys": ["k"]}, 'keys need distribution = "hash" or "range"'),
    ({**HASH, "keys": ["k", "k"]}, "it lists a key twice"),
    ({**HASH, "keys": ["id"]}, 'its shards have no column "id" to be its key'),
    ({**HASH, "function": "crc32"}, 'the only function is "modulo"'),
    ({**MODULO, "keys": ["k", "v"]}, "a single key"),
    ({**MODULO, "keys": ["v"]}, 'modulo takes an integer, and "v" is text'),
    ({**HASH, "bounds": [1]}, 'bounds need distribution = "range"'),
    ({**HASH, "distribution": "range", "bounds": [1, 2]}, "a bound for each shard after the first, so 1 and not 2"),
    ({**HASH, "distribution": "range", "bounds": [[1, 2]]}, "a value for the same leading keys"),
    ({**HASH, "distribution": "range", "bounds": ["x"]}, 'the bound x is no value of "k", which is bigint'),
    ({**HASH, "distribution": "range", "bounds": [1.5]}, 'the bound 1.5 is no value of "k"'),
    ({**HASH, "distribution": "range", "bounds": [2, 1], "shards": ["a.t", "b.t", "b.s"]}, "its bounds do not ascend"),
])
def test_bad_layout(site: Site, layout: Section, message: str) -> None:
    site.lite(a="CREATE TABLE t (k integer, v text)",
              b="CREATE TABLE t (k integer, v text); CREATE VIEW s AS SELECT * FROM t")
    run = site.run("TABLE t", t=layout)
    assert run.status != 0 and message in run.err


def test_bounds_may_be_dates_and_times(site: Site) -> None:
    files = site.files({"a.csv": "d,t\n2031-01-31,2031-01-31 23:00:00\n",
                        "b.csv": "d,t\n2031-02-01,2031-02-01 00:00:00\n"})
    for key, bound in [("d", "2031-02-01"), ("t", "2031-02-01T00:00:00")]:
        catalog = site.folder / "catalog.toml"
        catalog.write_text(catalog_text({}, {"t": {"shards": files, "distribution": "range", "keys": key}})
                           + f"bounds = [{bound}]\n")
        plan = weft(f"SELECT * FROM t WHERE {key} >= '2031-02-01'", f"--catalog={catalog}", "--explain").checked()
        assert "Scan b" in plan and "Scan a" not in plan


@pytest.mark.parametrize("zone", ["UTC", "Europe/Oslo", "America/New_York"])
def test_bounds_are_in_utc_in_any_session(site: Site, zone: str) -> None:
    files = site.files({"a.csv": "k\n2030-12-31 23:30:00+00\n", "b.csv": "k\n2031-01-01 00:30:00+00\n"})
    layout = {**HASH, "shards": files, "distribution": "range", "bounds": ["2031-01-01"]}
    for moment in ["2030-12-31 23:30Z", "2031-01-01 00:30Z"]:
        assert site.run(f"SELECT 1 FROM t WHERE k = '{moment}'", f"--timezone={zone}", t=layout).rows() == [["1"]]
    assert site.run("", "check-layout", f"--timezone={zone}", t=layout).rows() == []


def test_bound_is_not_cut_to_a_date(site: Site) -> None:
    files = site.files({"a.csv": "k\n2031-01-01\n", "b.csv": "k\n2031-01-02\n"})
    layout = {**HASH, "shards": files, "distribution": "range", "bounds": ["2031-01-01 12:00"]}
    assert 'the bound 2031-01-01 12:00 is no value of "k"' in site.run("TABLE t", t=layout).err


def test_is_listed_and_read_by_views(site: Site) -> None:
    site.lite(a="CREATE TABLE t (k integer); INSERT INTO t VALUES (2)", b="CREATE TABLE t (k integer)")
    assert site.run("CREATE VIEW v AS TABLE t; SELECT table_name, column_name, data_type, (TABLE v) FROM "
                    "information_schema.columns WHERE table_schema = 'public' ORDER BY 1", t=HASH).rows() == [
        ["t", "k", "bigint", "2"], ["v", "k", "bigint", "2"]]
    assert 'did you mean "orders"' in site.run("TABLE order_s", orders={"shards": ["a.t"]}).err


def test_key_of_each_shard_is_no_key_of_all(site: Site) -> None:
    script = "CREATE TABLE t (id integer PRIMARY KEY NOT NULL, k integer); INSERT INTO t VALUES (1, {})"
    site.lite(a=script.format(0), b=script.format(1))
    assert site.run("SELECT DISTINCT id FROM t", t=MODULO).rows() == [["1"]]
    assert "GROUP BY" in site.run("SELECT id, k FROM t GROUP BY id", t=MODULO).err


@pytest.mark.parametrize("layout, a, b, faults", [
    (MODULO, "0, 2, -2, NULL", "1, -1", []),
    (MODULO, "0, 3, 3, -1", "1", ["a.t k = -1 belongs on b.t", "a.t k = 3 belongs on b.t"]),
    (MODULO, "0, NULL", "NULL", ["b.t k = NULL is also on a.t"]),
    ({**HASH, "distribution": "range", "bounds": [10]}, "9, 10", "9, 10, NULL",
     ["b.t k = 9 belongs on a.t", "a.t k = 10 belongs on b.t"]),
    (HASH, "1, 2, 2", "3, NULL", []),
    (HASH, "1, 2", "2, 3", ["b.t k = 2 is also on a.t"]),
    ({"distribution": "broadcast"}, "1, 1, NULL", "NULL, 1, 1", []),
    ({"distribution": "broadcast"}, "1, 1, 2", "1, 3", [
        "b.t it has 1 and a.t has 2 of the row k = 1", "b.t it has 0 and a.t has 1 of the row k = 2",
        "b.t it has 1 and a.t has 0 of the row k = 3"]),
    ({"distribution": "round_robin"}, "1, 2", "2", []),
])
def test_check_of_the_layout(site: Site, layout: Section, a: str, b: str, faults: list[str]) -> None:
    site.lite(**{name: f"CREATE TABLE t (k integer); INSERT INTO t VALUES ({keys.replace(', ', '), (')})"
                 for name, keys in [("a", a), ("b", b)]})
    run = site.run("", "check-layout", t=layout)
    assert [" ".join(row[1:]) for row in replace(run, status=0).rows()] == faults
    assert run.status == bool(faults) and ("not laid out as the catalog says" in run.err) == bool(faults)


def test_check_of_a_group(site: Site) -> None:
    script = "CREATE TABLE t (k integer); CREATE TABLE u (k decimal(4, 1)); CREATE TABLE w (k integer);"
    site.lite(a=script + "INSERT INTO t VALUES (1), (NULL); INSERT INTO u VALUES (1), (2); INSERT INTO w VALUES (5)",
              b=script + "INSERT INTO t VALUES (2); INSERT INTO u VALUES (NULL)")
    member = {**HASH, "colocate": "g"}
    run = site.run("", "--check-layout", t=member, u={**member, "shards": ["b.u", "a.u"]},
                   w={**member, "shards": ["a.w"]})
    assert replace(run, status=0).rows() == [["w", "a.w", "its shards or keys do not match those of t, in its group"],
                                             ["t", "b.t", "k = 2.0 is also on a.u"]]


def test_check_needs_a_sharded_table() -> None:
    run = weft("", "check-layout")
    assert run.status == 2 and "there is no sharded table" in run.err


def shards_in(database: postgres.Database, query: str, count: int) -> list[str]:
    """Views in as many schemas."""
    database.execute("".join(f"CREATE SCHEMA s{n}; CREATE VIEW s{n}.t AS {query.format(n)};" for n in range(count)))
    return [f"s{n}.t" for n in range(count)]


def test_shards_are_read_at_the_same_time(site: Site, database: postgres.Database) -> None:
    """No shard ends before all have sent more than any queue holds."""
    count = 20
    database.execute(f"""CREATE FUNCTION meet() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_advisory_lock_shared(1);
        WHILE (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1) < {count}
            AND NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 2) LOOP
            PERFORM pg_sleep(0.05);
        END LOOP;
        PERFORM pg_advisory_lock_shared(2);
        RETURN true; END $$""")
    tables = shards_in(database, "SELECT n AS k, repeat('x', 500) AS v FROM generate_series(1, 30000) n "
                                 "WHERE CASE WHEN n = 29999 THEN meet() ELSE true END", count)
    site.sources = {f"pg{n}": database.url for n in range(count)}
    shards = [f"pg{n}.{table}" for n, table in enumerate(tables)]
    run = site.run("SELECT count(v) FROM t", "--no-pushdown", "--timeout=60s", t={"shards": shards})
    assert run.rows() == [[str(30000 * count)]]


@pytest.mark.parametrize("query", ["SELECT count(*) FROM (SELECT k FROM t ORDER BY k OFFSET 0) s",
                                   "SELECT count(*) FROM (SELECT k FROM t ORDER BY k LIMIT 300000) s",
                                   "SELECT count(*) FROM t a JOIN t b USING (k)"])
def test_more_shards_in_one_database_than_connections(site: Site, database: postgres.Database, query: str) -> None:
    shards = [f"pg.{table}" for table in shards_in(database, "SELECT 6 * generate_series(1, 50000) + {} AS k", 6)]
    site.sources = {"pg": database.url}
    run = site.run(query, "--max-connections=1", "--batch-rows=100", "--timeout=60s", t={"shards": shards})
    assert run.rows() == [["300000"]]


@pytest.mark.parametrize("query", ["SELECT * FROM t", "SELECT * FROM t ORDER BY k",
                                   "SELECT k, count(*) FROM t GROUP BY k"])
def test_shard_that_dies_is_named(site: Site, database: postgres.Database, query: str) -> None:
    tables = shards_in(database, "SELECT 2 * generate_series(1, 200000) + {} AS k", 2)
    with proxy(database.port, fault="drop", after=1_000_000) as link:
        site.sources = {"eu": database.url, "us": replace(database, port=link.port).url}
        output = site.folder / "answer.csv"
        run = site.run(query, f"--output={output}", t={"shards": [f"eu.{tables[0]}", f"us.{tables[1]}"], **MODULO})
    assert run.status == 1 and 'source "us"' in run.err and PASSWORD not in run.err and not output.exists()


def test_shard_that_is_down_is_named(site: Site, database: postgres.Database) -> None:
    database.execute("CREATE TABLE t (k integer)")
    site.sources = {"eu": database.url, "us": replace(database, port=postgres.free_port()).url}
    run = site.run("SELECT count(*) FROM t", t={})
    assert run.status == 1 and run.out == "" and 'source "us"' in run.err


def test_limit_ends_endless_shards(site: Site, database: postgres.Database) -> None:
    tables = shards_in(database, "SELECT generate_series(1, 100000000000) AS k", 3)
    site.sources = {f"pg{n}": database.url for n in range(3)}
    catalog = write_catalog(site.folder / "catalog.toml", site.sources,
                            {"t": {"shards": [f"pg{n}.{table}" for n, table in enumerate(tables)]}})
    command: list[str | Path] = [WEFT, catalog, "--no-pushdown", "-c", "SELECT count(*) FROM (TABLE t LIMIT 50000) s"]
    assert subprocess.run(command, capture_output=True, text=True, timeout=60).stdout == "count\n50000\n"
