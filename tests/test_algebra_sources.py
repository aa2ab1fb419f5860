"""Scripts over real databases: addresses, declared headings, and what is sent."""

import json
import random
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from harness import mariadb, mongodb, postgres
from harness.algebra import algebra
from harness.process import attach, explained, weft
from harness.sparql.web import Reply, Request, serving

EXAMPLES = Path(__file__).parent.parent / "examples"
PETS = """CREATE TABLE vets (id integer PRIMARY KEY, town varchar(20));
          CREATE TABLE pets (id integer PRIMARY KEY, vet integer, born varchar(30),
                              weight decimal(5, 2), calm smallint);
          INSERT INTO vets VALUES (1, 'Lund'), (2, 'Oslo');
          INSERT INTO pets VALUES (1, 1, '2030-01-02T10:00:00+02:00', 4.50, 1),
                                   (2, 1, NULL, 10, 0), (3, NULL, NULL, NULL, NULL)"""


def requests_in(node: Any) -> list[str]:
    return [node["text"]] if node["op"] == "Request" else [text for child in node["children"]
                                                           for text in requests_in(child)]


def connection_to(driver: str, database: postgres.Database | mariadb.Database) -> str:
    user = database.url.split("//")[1].split(":")[0]
    return (f'connection c from jdbc {{ url: "jdbc:{driver}://127.0.0.1:{database.port}/{database.name}'
            '?tcpKeepAlive=true",'
            f' user: "{user}", password: "${{SECRET}}" }};')


@pytest.fixture(params=["postgresql", "mysql", "mariadb"])
def connection(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> str:
    database = request.getfixturevalue("database" if request.param == "postgresql" else "my_database")
    for statement in PETS.split(";"):
        database.execute(statement)
    monkeypatch.setenv("SECRET", postgres.PASSWORD)
    return connection_to(request.param, database)


def test_join_of_a_connection_is_one_request(connection: str) -> None:
    script = connection + "γ town, SUM(weight) → w, AVG(pets.id) → a (c.pets ⨝ c.pets.vet = vets.id c.vets)"
    assert algebra(script).rows() == [["Lund", "14.5", "1.5"]]
    [request] = requests_in(explained(script, "--lang=algebra")[0]["plan"])
    assert "GROUP BY" in request


def test_declared_heading(connection: str) -> None:
    script = connection + """source P from c { table: "pets",
                                 schema: { born: TIMESTAMP, ID: STRING, calm: BOOLEAN, weight: ANY } };
                             query { σ calm = true (P) };"""
    assert algebra(script, "--format=json").json() == [
        {"born": "2030-01-02T08:00:00Z", "ID": "1", "calm": True, "weight": Decimal("4.5")}]
    script = connection + 'source P from c { table: "pets", schema: { age: NUMBER } }; P'
    assert 'no column "age"' in algebra(script).err


def test_wrong_password_is_not_shown(connection: str) -> None:
    result = algebra(connection + "c.pets", "-D", "SECRET=p@ss/word")
    assert result.status == 4 and '"c"' in result.err and "ss/word" not in result.err and "%2Fword" not in result.err


def test_sources_with_one_url_share_it(database: postgres.Database) -> None:
    database.execute(PETS + """; CREATE SCHEMA "Other";
                     CREATE TABLE "Other".docs AS SELECT '{"at": {"n": [1, 2]}}'::jsonb AS doc""")
    url = f"jdbc:postgresql://127.0.0.1:{database.port}/{database.name}?user=postgres&password={postgres.PASSWORD}"
    script = f"""source P from database {{ url: "{url}", table: "public.pets", schema: {{ vet: NUMBER }} }};
                 source V from database {{ url: "{url}", table: "vets", schema: {{ id: NUMBER, town: STRING }} }};
                 source D from database {{ url: "{url}", table: "other.docs",
                                            schema: {{ doc: {{ at: {{ n: [NUMBER] }} }} }} }};"""
    assert len(requests_in(explained(script + "V ▷ id = vet P", "--lang=algebra")[0]["plan"])) == 1
    assert algebra(script + "γ SUM(n) (μ n (π doc.at.n (D)))").rows() == [["3"]]


def test_keys_pass_to_an_attached_source(database: postgres.Database) -> None:
    database.execute("CREATE TABLE big AS SELECT g AS id, 'k' || g AS code FROM generate_series(1, 50000) g; ANALYZE")
    for table in ["csv[\nid\n7\n9\n]", "csv[\ncode\nk7\nk9\n]"]:
        script = f"Few := {table}; Few ⋈ pg.big"
        plan = algebra(script, *attach(pg=database.url), "--analyze").checked()
        assert "BindJoin" in plan and "actual 50000" not in plan
        assert len(algebra(script, *attach(pg=database.url)).rows()) == 2


def random_relation(dice: random.Random, depth: int) -> tuple[str, str]:
    """With the columns a and b, in the algebra and in SQL."""
    if depth == 0:
        name = dice.choice(["r", "s", "t"])
        return name, f"SELECT a, b FROM {name}"
    (left, left_sql), (right, right_sql) = random_relation(dice, depth - 1), random_relation(dice,
                                                                                             dice.randrange(depth))
    test = dice.choice(["L.a = R.a", "L.a = R.b AND L.b <> R.a", "L.b < R.b", "L.a = R.a OR L.b IS NULL"])
    k = dice.randrange(4)
    sides, L, R = f"ρ L ({left}) {{}} {test} ρ R ({right})", f"({left_sql}) L", f"({right_sql}) R"
    choices = [
        (f"σ a > {k} ∨ b IS NULL ({left})", f"SELECT * FROM {L} WHERE a > {k} OR b IS NULL"),
        (f"π b → a, a + {k} → b ({left})", f"SELECT b AS a, a + {k} AS b FROM {L}"),
        (f"δ ({left})", f"SELECT DISTINCT * FROM {L}"),
        (f"γ a, SUM(b) → b ({left})", f"SELECT a, sum(b) AS b FROM {L} GROUP BY a"),
        (f"λ {k}, 3 (τ a DESC (τ b ({left})))", f"SELECT * FROM {L} ORDER BY a DESC, b OFFSET {k} LIMIT 3"),
        (f"({left}) ⋈ ({right})", f"SELECT a, b FROM {L} NATURAL JOIN {R}"),
        (f"σ a ∉ (π b ({right})) ({left})", f"SELECT * FROM {L} WHERE a NOT IN (SELECT b FROM {R})"),
        (f"π a, (γ COUNT(*) → n (σ {test} (ρ R ({right})))) → b (ρ L ({left}))",
         f"SELECT a, (SELECT count(*) FROM {R} WHERE {test}) AS b FROM {L}"),
        (sides.format("USEMI"), f"SELECT * FROM {L} WHERE NOT EXISTS (SELECT FROM {R} WHERE ({test}) IS NOT TRUE)"),
        (f"({left}) ∆ ({right})", f"(({left_sql}) EXCEPT ({right_sql})) UNION (({right_sql}) EXCEPT ({left_sql}))"),
        *((f"({left}) {glyph} ({right})", f"({left_sql}) {word} ({right_sql})")
          for glyph, word in [("∪", "UNION"), ("⊎", "UNION ALL"), ("∩", "INTERSECT"), ("−", "EXCEPT")]),
        *((f"π L.a, R.b ({sides.format(glyph)})", f"SELECT L.a, R.b FROM {L} {word} JOIN {R} ON {test}")
          for glyph, word in [("⨝", ""), ("⟕", "LEFT"), ("⟖", "RIGHT")]),
        *((sides.format(glyph), f"SELECT * FROM {L} WHERE {word} EXISTS (SELECT FROM {R} WHERE {test})")
          for glyph, word in [("⋉", ""), ("▷", "NOT")]),
    ]
    return dice.choice(choices)


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_agree_with_postgres(database: postgres.Database, tmp_path: Path, seed: int) -> None:
    dice = random.Random(seed)
    for name in "rst":
        rows = [[dice.choice(["0", "1", "2", "3", ""]) for _ in "ab"] for _ in range(7)] + [["1", "2"]]
        rows = [row for row in rows if any(row)]
        (tmp_path / f"{name}.csv").write_text("a,b\n" + "".join(",".join(row) + "\n" for row in rows))
        database.load_csv(name, tmp_path / f"{name}.csv", f"CREATE TABLE {name} (a integer, b integer)")
    pairs = [random_relation(dice, 3) for _ in range(60)]
    script = "".join(f"query {{ {expression} }};\n" for expression, _ in pairs)
    expected = [sorted(",".join("" if value is None else str(value) for value in row) for row in database.execute(sql))
                for _, sql in pairs]
    for options in [attach(pg=database.url), attach(files=tmp_path), [*attach(files=tmp_path), "--no-optimize"]]:
        results = algebra(script, *options).checked().split("a,b\n")[1:]
        for (expression, _), result, rows_wanted in zip(pairs, results, expected, strict=True):
            assert sorted(result.splitlines()) == rows_wanted, expression


@pytest.mark.parametrize("example", ["late_orders.relix", "late_orders.sql"])
def test_example_over_four_kinds_of_source(database: postgres.Database, mongo_database: mongodb.Database,
                                           example: str) -> None:
    database.execute("""CREATE TABLE orders AS SELECT g AS id,
                            (ARRAY['KETTLE-1', 'TEAPOT-2', 'SENCHA-100'])[1 + g % 3] AS sku,
                        2 AS quantity FROM generate_series(1, 30) g""")
    mongo_database.insert("tickets", [{"order_id": order, "about": {"topic": topic}} for order, topic in [
        (4, "delivery"), (5, "delivery"), (6, "delivery"), (9, "delivery"), (14, "price"), (29, "delivery")]])
    parcels = [{"reference": order, "transit": {"days": order % 5}} for order in range(1, 31)]

    def carrier(request: Request) -> Reply:
        page = int(request.parameters.get("page", 1))
        return Reply(json.dumps({"parcels": parcels[8 * (page - 1):8 * page]}).encode(), 200,
                     {"content-type": "application/json"})

    with serving(carrier, "") as api:
        addresses = [f"-DSALES_URL={database.url}", f"-DSUPPORT_URL={mongo_database.url}", f"-DCARRIER_URL={api.url}"]
        for options in [[], ["--no-pushdown"], ["--no-optimize"]]:
            result = weft("", EXAMPLES / example, "--catalog", EXAMPLES / "company.relix", "--format=json", *addresses,
                          *options)
            assert result.json() == [{"made_in": "DE", "complaints": 1, "at_stake": Decimal("79.8")},
                                     {"made_in": "JP", "complaints": 2, "at_stake": Decimal("66.5")}]
