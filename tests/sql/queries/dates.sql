-- Fields.
SELECT f, extract(year FROM t), date_part(f, t), date_part(f, t::timestamptz) FROM unnest(ARRAY['microseconds', 'milliseconds', 'second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year', 'decade', 'century', 'millennium', 'epoch', 'dow', 'isodow', 'doy', 'isoyear', 'julian']) f, unnest(ARRAY['2033-01-01 05:06:07.25', '0044-03-15 12:00 BC', '2000-12-31', 'infinity']::timestamp[]) t;
SELECT extract(epoch FROM span), extract(year FROM span), extract(quarter FROM span), extract(second FROM span), extract(epoch FROM clock), extract(julian FROM day), extract(julian FROM moment), extract(timezone FROM instant), isfinite(day), isfinite(span) FROM kinds;
SELECT u, date_trunc(u, timestamp '2031-08-14 05:06:07.123456'), date_trunc(u, date '0044-03-15 BC') FROM unnest(ARRAY['milliseconds', 'second', 'hour', 'day', 'week', 'month', 'quarter', 'year', 'decade', 'century', 'millennium']) u;
SELECT date_trunc('hour', span), date_trunc('year', span), date_trunc('day', -span), date_trunc('quarter', span * 4) FROM kinds;
SELECT date_bin('15 minutes', moment, '2001-01-01'), date_bin('7 days', instant, timestamptz '2040-01-01 00:00+03'), date_bin('1.5 seconds', moment, timestamp '2031-03-04 05:06:07.25') FROM kinds;

-- Arithmetic.
SELECT a.day, b.day, age(a.day, b.day), age(a.day + time '01:00', b.day + time '13:30') FROM sale a, sale b;
SELECT age(current_date), age(localtimestamp + interval '2 days') > '1 day', statement_timestamp() = now(), clock_timestamp() >= now(), date 'today' = current_date, date 'tomorrow' - date 'yesterday';
SELECT justify_days(i), justify_hours(i), justify_interval(i) FROM unnest(ARRAY['35 days', '-35 days 27 hours', '1 mon -1 hour', '1 mon -45 days', '-1 day 49 hours', '29 days 24 hours']::interval[]) i;
SELECT a.id, b.id, (a.day, a.day + 28) OVERLAPS (b.day, interval '1 day'), (a.day, NULL::date) OVERLAPS (b.day, a.day) FROM sale a, sale b;
SELECT (time '09:00', time '10:00') OVERLAPS (time '10:00', interval '1 hour'), (time '09:00', time '09:00') OVERLAPS (time '09:00', time '09:00'), (date '2031-03-04', date '2031-01-01') OVERLAPS ('2031-02-01', '2031-02-02');

-- Constructors.
SELECT make_date(2032, 2, 29), make_date(-44, 3, 15), make_time(8, 15, 23.5), make_time(24, 0, 0), make_timestamp(2031, 3, 4, 5, 6, 7.25), make_timestamptz(2031, 3, 4, 5, 6, 7), make_timestamptz(2031, 7, 4, 5, 6, 7, 'America/New_York'), make_timestamptz(2031, 7, 4, 5, 6, 7, '+2');
SELECT make_interval(), make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(days => qty), make_interval(1, secs => -0.5, hours => 2) FROM sale;
SELECT to_timestamp(0), to_timestamp(1930367167.25), to_timestamp(-1e10), to_timestamp('Infinity'::float8);

-- Precision.
SELECT moment::timestamp(0), instant::timestamptz(1), clock::time(3), span::interval(0), span::interval day, span::interval year, span::interval hour to minute, span::interval second(0) FROM kinds;
SELECT timestamp(0) '1999-12-31 23:59:59.5', timestamp(2) '2031-12-31 23:59:59.995', interval '3' month, interval '1.75' hour, interval '1 02:03:04.56' day to second(1), interval '1-6' year to month, extract(microseconds FROM localtimestamp(0))::bigint % 1000000;

-- Zones. Those of the setting are in test_time_zones.py.
SELECT z, instant AT TIME ZONE z, moment AT TIME ZONE z, date_trunc('day', instant, z) FROM kinds, unnest(ARRAY['UTC', 'Europe/Oslo', 'america/st_johns', 'Asia/Kathmandu', 'PST', 'cest', 'UTC+3', '-02:30', 'EST5EDT', NULL]) z;
SELECT t, t AT TIME ZONE 'America/New_York' FROM unnest(ARRAY['2031-03-09 02:30', '2031-11-02 01:30', '1800-01-01', '2400-07-01', '200000-07-01']::timestamp[]) t;
SELECT instant AT TIME ZONE interval '-03:30', moment AT TIME ZONE interval '2 hours', timezone('Asia/Tokyo', date '2031-03-04'), moment AT TIME ZONE 'Asia/Tokyo' AT TIME ZONE 'America/Chicago' FROM kinds;
SELECT timestamptz '2031-07-04 12:00 Europe/Oslo', timestamptz '2031-07-04 12:00 PDT', timestamptz '2031-07-04T12:00:00Z', timestamp '2031-07-04 12:00 Asia/Tokyo', timestamptz '2031-07-04 Asia/Tokyo', timestamptz 'Fri, 04 Jul 2031 12:00:00 GMT', date 'Friday July 4, 2031';
