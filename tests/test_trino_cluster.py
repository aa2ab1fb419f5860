"""--cluster: what runs on Trino, what stays in Weft, and that the answer is the same.

WEFT_CLUSTER_SEEDS, as FIRST:END, runs other seeds of the random queries.
"""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness.differential import same_answer
from harness.paths import ROOT, WEFT
from harness.plans import Outcome, nodes, outcome_of
from harness.process import attach, explained, weft
from harness.shards import write_catalog
from harness.sparql.web import closed_port
from harness.tpch import Tpch
from harness.trino import wait_until
from harness.trino_lab import Lab
from harness.trino_queries import failure_on_cluster

SEEDS = range(*map(int, os.environ.get("WEFT_CLUSTER_SEEDS", "0:3").split(":")))
IN_ONE_DATABASE = {1, 4, 6, 12, 16}  # of the TPC-H queries
ORDERS_BY_NATION = ("SELECT c_nationkey, count(*) FROM customer JOIN orders ON o_custkey = c_custkey "
                    "GROUP BY 1 ORDER BY 1")


@pytest.fixture(scope="module")
def tpch() -> Tpch:
    return Tpch(0.01)


def same_on_cluster(lab: Lab, query: str, *options: str) -> Outcome:
    """Checks the answer against that without the cluster."""
    options = options or tuple(lab.sources)
    there = weft(query, *options, f"--cluster={lab.cluster.url}")
    assert there.err == "" and same_answer(query, there.checked(), weft(query, *options).checked()), there.out
    return Outcome(explained(query, *options, f"--cluster={lab.cluster.url}")[0]["plan"], [])


def sources_asked(outcome: Outcome) -> list[str]:
    return sorted(request["source"] for request in outcome.requests)


def is_all_on_cluster(outcome: Outcome) -> bool:
    """But for a last projection."""
    return [node.get("source") for node in nodes(outcome.plan) if node["op"] != "Project"] == ["cluster"]


def plan_text(lab: Lab, query: str, *options: str) -> str:
    return weft(query, *(options or lab.sources), f"--cluster={lab.cluster.url}", "--explain").checked()


@pytest.mark.parametrize("number", range(1, 23))
def test_tpch(lab: Lab, tpch: Tpch, number: int) -> None:
    url, queries = lab.as_new_user()
    run = weft(tpch.queries[number], *lab.tpch.sources, f"--cluster={url}")
    assert (run.checked(), run.err) == (weft(tpch.queries[number], *lab.tpch.sources).checked(), "")
    tpch.check(number, run.rows())

    [plan] = explained(tpch.queries[number], *lab.tpch.sources, f"--cluster={lab.cluster.url}")
    assert is_all_on_cluster(Outcome(plan["plan"], []))
    _, query = queries()
    wait_until(lambda: queries()[-1]["state"] == "FINISHED")
    assert lab.cluster.ask(f"/v1/query/{query['queryId']}")["queryStats"]["outputPositions"] == len(run.rows())
    joined = lab.cluster.joined_rows(query)
    assert set(joined) == (set() if number in IN_ONE_DATABASE else {"worker1", "worker2"})
    assert joined.total() < 100 or min(joined.values()) > 0


def test_the_algebra(lab: Lab, tpch: Tpch) -> None:
    """The first reads one database, and leaves Weft work that Trino could not do."""
    for number, query in tpch.algebra.items():
        asked = sources_asked(same_on_cluster(lab, query, *lab.tpch.sources, "--lang=algebra"))
        assert asked == ["sales" if number == 1 else "cluster"]


def test_sparql(lab: Lab) -> None:
    """Trino reads no RDF, so a query's patterns are matched in Weft. Beside them, SQL's joins go there."""
    data = f"--data={ROOT / 'examples/makers.ttl'}"
    assert sources_asked(same_on_cluster(lab, "SELECT * { ?s ?p ?o }", data, "--lang=sparql")) == []
    query = f"SELECT * FROM sparql('SELECT (COUNT(*) AS ?n) {{ ?s ?p ?o }}') s(n integer), ({ORDERS_BY_NATION}) o"
    assert sources_asked(same_on_cluster(lab, query, *lab.sources, data)) == ["cluster"]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries(lab: Lab, seed: int) -> None:
    if failure := failure_on_cluster(lab, seed):
        pytest.fail(failure, pytrace=False)


def test_values_come_through_unchanged(lab: Lab) -> None:
    lab.clear()
    lab.pg.execute(r"""
        CREATE TYPE mood AS ENUM ('sad');
        CREATE TABLE p AS SELECT id, 1.50::numeric n, 'NaN'::numeric nan, 1e-30 tiny, '-0'::float8 f, 0.1::real r,
          'a'::char(3) c, E'it''s ? {fn x} \\ 😀' s, '\x00ff'::bytea y, '1582-10-10'::date d, '24:00'::time t,
          '2031-09-28 02:30:00.000001'::timestamp skipped, '2031-04-05 13:30+00'::timestamptz repeated,
          '13 mons -2 days -25:01:02.000003'::interval i, '{"a":  1}'::json j,
          '{"b": 1.0}'::jsonb jb, gen_random_uuid() u, 'sad'::mood m
        FROM generate_series(1, 2) id;
        INSERT INTO p (id) VALUES (3)""")
    lab.my.execute(r"""
        CREATE TABLE m (id int, flag tinyint(1), u int unsigned, wide bigint unsigned, y year, bits bit(9), f float,
          n decimal(30, 25), c char(3), s text, l varchar(3) CHARACTER SET latin1, b varbinary(3), d date,
          t datetime(6), e enum('x'), medium mediumint unsigned);
        INSERT IGNORE INTO m VALUES
          (1, 2, 4000000000, 18446744073709551615, 2031, 257, 0.1, 1e-25, 'a', repeat('😀', 9000), 'é', 0x00ff,
           '0001-01-01', '2031-09-28 02:30:00.000001', 'x', 16777215),
          (2, -1, 0, 0, 0, 0, 0, 0, '', '', '', '', '0000-00-00', '2031-00-01', '', 0);
        INSERT INTO m (id) VALUES (3)""")
    query = "SELECT * FROM p JOIN m USING (id) WHERE p.s <> '?''' OR p.s IS NULL ORDER BY id"
    there = weft(query, *lab.sources, f"--cluster={lab.cluster.url}")
    assert (there.checked(), there.err) == (weft(query, *lab.sources).checked(), "")
    assert plan_text(lab, query).startswith("Request cluster")
    as_mysql = attach(pg=lab.pg.url, my=f"{lab.my.url}?trino_catalog=as_mysql")
    assert weft(query, *as_mysql, f"--cluster={lab.cluster.url}").checked() == there.out


def test_numerics_of_any_scale_are_joined_grouped_and_sorted(lab: Lab) -> None:
    lab.clear()
    lab.pg.execute("""CREATE TABLE a AS SELECT row_number() OVER () id, n::numeric FROM unnest(ARRAY[
        '1', '1.00', '10', '0', '0.000', '-0.5', '-0.50001', '-10', '-9', '0.05', '1e37', '1e-37',
        'NaN', 'Infinity', '-Infinity', NULL]) n""")
    for query in ["SELECT x.id, y.id FROM a x JOIN a y USING (n)", "SELECT id, n FROM a ORDER BY n DESC, id",
                  "SELECT min(id), count(*) FROM a GROUP BY n", "SELECT min(n), max(n), count(DISTINCT n) FROM a",
                  "SELECT sum(n) FROM a WHERE n BETWEEN -10 AND 10 AND id <> 12"]:
        assert is_all_on_cluster(same_on_cluster(lab, query, *lab.sources, "--no-pushdown"))


@pytest.mark.parametrize("value", ["'NaN'::numeric(5, 2)", "'infinity'::date", "'-infinity'::timestamp",
                                   "'infinity'::timestamptz", "'0044-03-15 BC'::date", "'0044-03-15 BC'::timestamp",
                                   "'0044-03-15 BC'::timestamptz", "'200000-01-01'::timestamptz",
                                   "'294276-01-01'::timestamp"])
def test_a_value_that_trino_lacks_is_read_by_weft(lab: Lab, value: str) -> None:
    lab.clear()
    lab.pg.execute(f"CREATE TABLE odd AS SELECT 1 AS k, {value} AS v")
    query = "SELECT v FROM odd JOIN region ON k = r_regionkey"
    assert weft(query, *lab.sources, f"--cluster={lab.cluster.url}").rows() == weft(query, *lab.sources).rows()


def test_small_local_inputs_travel(lab: Lab, tpch: Tpch, tmp_path: Path) -> None:
    (tmp_path / "names.csv").write_text("key,name\n1,it's\n2,\n")
    joined = """SELECT v.name, count(*) FROM {} v JOIN customer ON c_nationkey = v.key
                JOIN orders ON o_custkey = c_custkey GROUP BY 1"""
    for table in [f"'{tmp_path}/names.csv'", "(SELECT 1 AS key, 'x' AS name UNION ALL SELECT 2, NULL)"]:
        assert is_all_on_cluster(same_on_cluster(lab, joined.format(table)))
    orders = tpch.file_literal("orders")
    large = same_on_cluster(lab, f"SELECT o_orderkey, c_name FROM {orders} JOIN customer ON o_custkey = c_custkey")
    assert sources_asked(large) == ["crm"] and list(nodes(large.plan, "Scan"))


def test_what_the_cluster_cannot_compute_is_finished_in_weft(lab: Lab) -> None:
    query = """SELECT c_nationkey, string_agg(n::text, ',' ORDER BY n) FROM (SELECT c_nationkey, count(*) AS n
               FROM customer JOIN orders ON o_custkey = c_custkey GROUP BY 1, o_orderstatus) counts GROUP BY 1"""
    assert sources_asked(same_on_cluster(lab, query)) == ["cluster"]
    assert outcome_of(query, *lab.sources, f"--cluster={lab.cluster.url}").moved == 75
    assert "not pushed: the grouping: string_agg is not known to be exact" in plan_text(lab, query)


def test_a_source_says_which_catalog_it_is(lab: Lab, tmp_path: Path) -> None:
    def catalog(option: str) -> str:
        return write_catalog(tmp_path / "c.toml", {"Shop": lab.tpch.sales.url + option, "CRM": lab.tpch.crm.url}, {})

    assert sources_asked(same_on_cluster(lab, ORDERS_BY_NATION, catalog("?trino_catalog=sales"))) == ["cluster"]
    for option, reason in [("", 'it has no catalog "shop"'), ("?trino_catalog=my", 'it has no catalog "my" for such'),
                           ("?trino_catalog=", "it is not asked")]:
        assert sources_asked(same_on_cluster(lab, ORDERS_BY_NATION, catalog(option))) == ["CRM", "Shop"]
        assert f"not pushed: to the cluster: {reason}" in plan_text(lab, ORDERS_BY_NATION, catalog(option))


def test_keys_from_elsewhere_are_passed_to_the_cluster(lab: Lab) -> None:
    sources = attach(sales=lab.tpch.sales.url, supply=lab.tpch.supply.url, other=lab.tpch.crm.url)
    query = """SELECT c_name, cheapest FROM customer JOIN (
                 SELECT o_custkey, min(p_retailprice) AS cheapest FROM orders JOIN lineitem ON l_orderkey = o_orderkey
                 JOIN part ON p_partkey = l_partkey GROUP BY 1) c ON o_custkey = c_custkey WHERE c_acctbal > 9950"""
    assert sources_asked(same_on_cluster(lab, query, *sources)) == ["cluster", "other"]
    assert outcome_of(query, *sources, f"--cluster={lab.cluster.url}").moved < 30


def test_the_cluster_is_a_source_too(lab: Lab) -> None:
    query = "SELECT name, count(*) FROM lake.nation JOIN crm.customer ON c_nationkey = nationkey GROUP BY 1"
    sources = attach(crm=lab.tpch.crm.url, lake=f"{lab.cluster.url}/tpch/tiny")
    assert is_all_on_cluster(same_on_cluster(lab, query, *sources))


def test_shards_are_read_by_the_cluster(lab: Lab, tmp_path: Path) -> None:
    lab.clear()
    lab.pg.execute("CREATE TABLE s AS SELECT 2 * n AS k, n % 5 AS r FROM generate_series(1, 50) n")
    lab.my.execute("CREATE TABLE s (k int, r int); INSERT INTO s SELECT 2 * seq + 1, seq % 5 FROM seq_1_to_50")
    catalog = write_catalog(tmp_path / "c.toml", {"pg": lab.pg.url, "my": lab.my.url, "crm": lab.tpch.crm.url},
                            {"both": {"shards": ["pg.s", "my.s"], "distribution": "hash", "keys": ["k"]}})
    for query in ['SELECT r_name, avg(k) FROM "both" JOIN region ON r = r_regionkey GROUP BY 1 ORDER BY 2',
                  'SELECT r FROM "both" ORDER BY k DESC LIMIT 7']:
        assert is_all_on_cluster(same_on_cluster(lab, query, catalog))


def test_a_request_that_needs_the_session_of_weft_stays_there(lab: Lab) -> None:
    lab.clear()
    lab.pg.execute("CREATE TABLE z AS SELECT '2031-01-01 23:00+00'::timestamptz AS at")
    for query, reason in [("SELECT at FROM z WHERE at::date = '2031-01-01'", "another time zone"),
                          (r"SELECT r_name FROM region WHERE r_name <> '\'", "backslash"),
                          ("SELECT * FROM query('pg', 'SELECT at::text FROM z')", "a native query")]:
        assert "cluster" not in sources_asked(same_on_cluster(lab, query)) and reason in plan_text(lab, query)


def test_the_setting(lab: Lab) -> None:
    script = f"SET cluster = '{lab.cluster.url}'; {ORDERS_BY_NATION}; SET cluster = off; {ORDERS_BY_NATION}"
    plans = [Outcome(each["plan"], []) for each in explained(script, *lab.sources)]
    assert list(map(sources_asked, plans)) == [["cluster"], ["crm", "sales"]]
    url, queries = lab.as_new_user()
    weft(ORDERS_BY_NATION, *lab.sources, f"--cluster={url}?session.join_distribution_type=BROADCAST").checked()
    properties = queries()[-1]["session"]["systemProperties"]
    assert (properties["join_distribution_type"], properties["join_reordering_strategy"]) == ("BROADCAST", "NONE")
    wrong = weft("SELECT 1", "--cluster=https://ada:secret@127.0.0.1")
    assert wrong.status == 2 and "trino://HOST:PORT" in wrong.err and "secret" not in wrong.err
    with closed_port() as port:
        absent = weft(ORDERS_BY_NATION, *lab.sources, f"--cluster=trino://127.0.0.1:{port}")
    assert absent.status == 1 and 'error[connection]: source "cluster"' in absent.err and str(port) in absent.err


@contextmanager
def slow_query(lab: Lab, url: str) -> Iterator[subprocess.Popen[str]]:
    """It has begun to read from PostgreSQL, and takes minutes."""
    lab.clear()
    lab.pg.execute("CREATE VIEW slow AS SELECT n FROM generate_series(1, 20000) n WHERE pg_sleep(0.01)::text = ''")
    query = "SELECT count(*) FROM slow JOIN customer ON c_custkey = n"
    asleep = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with subprocess.Popen([WEFT, *lab.sources, f"--cluster={url}", "-c", query], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: lab.pg.execute(f"SELECT 1 {asleep}"))
            yield process
        finally:
            process.kill()
            lab.pg.execute(f"SELECT pg_terminate_backend(pid) {asleep}")


def test_an_interrupt_cancels_the_query(lab: Lab) -> None:
    url, queries = lab.as_new_user()
    with slow_query(lab, url) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        wait_until(lambda: queries()[-1]["state"] == "FAILED")
        assert queries()[-1]["errorCode"]["name"] == "USER_CANCELED"


def test_a_worker_that_dies_is_named(lab: Lab) -> None:
    worker = lab.cluster.workers[1]
    with slow_query(lab, lab.cluster.url) as process:
        os.kill(worker.pid, signal.SIGKILL)
        try:
            out, err = process.communicate(timeout=120)
        finally:
            lab.cluster.restart(worker)
    assert (process.returncode, out) == (1, "")
    assert 'source "cluster" failed' in err and f"127.0.0.1:{worker.port}" in err


def test_catalog_files(tmp_path: Path) -> None:
    catalog = write_catalog(tmp_path / "c.toml", {
        "eu": "postgresql://${EU_USER}:${EU_PASSWORD}@127.0.0.1:5433/shop?sslmode=require&connect_timeout=3",
        "legacy": "mariadb://a%0Ab%5C%F0%9F%98%80:hunter2@127.0.0.1/shop?ssl-mode=verify_identity&trino_catalog=old",
        "private": "postgresql://127.0.0.1/shop?trino_catalog=", "file": "sqlite:shop.db"}, {})
    options = ["trino-catalogs", str(tmp_path / "etc"), catalog, "-DEU_USER=reader", "-DEU_PASSWORD=p@ss/word"]
    for _ in range(2):
        run = weft("", *options)
        assert run.checked().split() == [str(tmp_path / f"etc/{name}.properties") for name in ["eu", "old"]]
    eu, old = (Path(path).read_text().splitlines()[1:] for path in run.out.split())
    assert eu == ["connector.name=postgresql", "connection-url=jdbc:postgresql://127.0.0.1:5433/shop?sslmode=require",
                  "connection-user=${ENV:EU_USER}", "connection-password=${ENV:EU_PASSWORD}"]
    assert old == ["connector.name=mariadb", "connection-url=jdbc:mariadb://127.0.0.1?sslMode=verify-full",
                   r"connection-user=a\u000ab\u005c\ud83d\ude00", "connection-password=${ENV:WEFT_OLD_PASSWORD}"]
    assert "lacks the option connect_timeout" in run.err and "WEFT_OLD_PASSWORD on each node" in run.err
    assert "hunter2" not in run.err

    (tmp_path / "etc/eu.properties").write_text("connector.name=hive")
    assert "Weft has not written it" in weft("", *options).err
    for source, words in [("a=postgresql://127.0.0.1/x?trino_catalog=../a", "only letters"),
                          ("a=postgresql://%24%7BENV%3AHOME%7D@127.0.0.1/x", "for a reference"),
                          ("a=sqlite:shop.db", "no source is")]:
        assert words in weft("", "trino-catalogs", tmp_path / "other", f"--attach={source}").err
    assert not (tmp_path / "other").exists()
