"""With --timezone, Weft prints what PostgreSQL prints after SET timezone."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness import differential
from harness.postgres import Database
from harness.process import attach, weft

# Among them: half an hour of summer time, a midnight that is skipped, and a day that is.
ZONES = ["UTC", "America/New_York", "europe/oslo", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia",
         "Asia/Kathmandu", "-7", "5.5", "UTC+3"]

# Every half hour around the days on which those zones changed their clocks, and a few far from them.
EVENTS = """
CREATE TABLE event AS
SELECT t AS instant, t AT TIME ZONE 'UTC' AS moment, t::date AS day FROM (
  SELECT start + i * interval '30 minutes'
  FROM unnest('{2018-03-11,2018-11-04,2018-03-25,2018-10-28,2018-04-01,2018-02-18,2011-12-30}'::timestamptz[]) start,
       generate_series(-30, 60) i
  UNION ALL SELECT unnest('{1850-06-01,"0044-03-15 BC",2400-07-01 12:00,infinity,NULL}'::timestamptz[])) v(t)
"""

QUERIES = """
SELECT instant, instant::text, to_json(instant), ARRAY[instant] FROM event;
SELECT instant::timestamp, instant::date, moment::timestamptz, day::timestamptz, moment::text::timestamptz FROM event;
SELECT instant::time, age(instant, '2011-01-31 12:00') FROM event WHERE isfinite(instant);
SELECT instant + interval '1 day', instant + interval '24 hours', instant - interval '1 month 1 day 1 hour' FROM event;
SELECT date_trunc('hour', instant), date_trunc('day', instant), date_trunc('week', day) FROM event;
SELECT extract(hour FROM instant), extract(dow FROM instant), extract(epoch FROM instant),
  extract(timezone FROM instant), extract(timezone_hour FROM instant), extract(timezone_minute FROM instant) FROM event;
SELECT to_char(instant, 'YYYY-MM-DD HH24:MI TZ OF'), to_timestamp(to_char(moment, 'J HH24MI'), 'J HH24MI') FROM event;
SELECT instant AT TIME ZONE 'Asia/Tokyo', moment AT TIME ZONE 'Asia/Tokyo' FROM event;
SELECT instant::date, count(*) FROM event GROUP BY 1;
SELECT instant FROM event WHERE instant >= '2018-11-04' AND instant < timestamp '2018-11-04 03:00';
SELECT moment FROM event WHERE moment = timestamptz '2018-03-11 07:30Z' OR moment > timestamptz '2018-11-04 05:30Z';
SELECT instant FROM event WHERE instant::timestamp = '2018-11-04 01:30' OR instant::date = '2018-03-25';
SELECT day FROM event WHERE day = timestamptz '2011-12-31 00:00' OR day >= timestamptz '2018-11-04 00:00Z';
SELECT count(*) FROM event a JOIN event b ON a.instant = b.moment;
SELECT make_timestamptz(2018, 3, 11, 2, 30, 0), current_date = now()::date, localtimestamp = now()::timestamp
""".split(";")


@pytest.fixture(scope="module")
def events(server: Database) -> Database:
    database = server.create("events")
    database.execute(EVENTS)
    return database


@pytest.mark.parametrize("zone", ZONES)
def test_agrees_with_postgres(events: Database, zone: str) -> None:
    with events.connect() as connection:
        connection.execute("SELECT set_config('timezone', %s, false)", [zone])
        # Its merge join of timestamps with instants loses rows where the clocks jump.
        connection.execute("SET enable_mergejoin = off")
        for query in QUERIES:
            expected = differential.reference(connection, query)
            differential.check(query, expected, [*attach(pg=events.url), f"--timezone={zone}"])


def test_stored_instants_do_not_depend_on_the_zone(tmp_path: Path) -> None:
    (tmp_path / "log.csv").write_text("at\n2031-07-04 12:00:00+02\n2031-07-04 10:00:00\n")
    with closing(sqlite3.connect(tmp_path / "log.db")) as database:
        database.executescript("CREATE TABLE entry (at TIMESTAMPTZ); INSERT INTO entry VALUES ('2031-07-04 10:00:00')")
    run = weft("SELECT at FROM 'log.csv' UNION ALL SELECT at FROM entry", *attach(db="sqlite:log.db"),
               "--timezone=Asia/Tokyo", cwd=tmp_path)
    assert run.rows() == [["2031-07-04 19:00:00+09"]] * 3


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../zoneinfo/UTC", "zone.tab", "99", "nan", ""])
def test_an_unknown_zone_is_refused(zone: str) -> None:
    run = weft("SELECT 1", "--timezone", zone)
    assert run.status == 2
    assert "timezone takes a zone such as Europe/Oslo" in run.err
