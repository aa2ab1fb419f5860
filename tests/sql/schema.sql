CREATE TABLE region (id integer PRIMARY KEY, name text NOT NULL, parent integer);
INSERT INTO region VALUES (1, 'north', NULL), (2, 'south', NULL), (3, 'Åland', 1), (4, 'Zeeland', 2), (5, 'empty', 9);

CREATE TABLE sale (id bigint PRIMARY KEY, region integer, item varchar(20), qty smallint, price numeric(10,2), day date);
INSERT INTO sale VALUES
  (1, 1, 'kettle', 2, 39.90, '2031-01-31'), (2, 1, 'mug', 12, 6.25, '2031-02-01'), (3, 2, 'Mug', 0, 6.00, '2031-02-28'),
  (4, 2, 'teapot', NULL, 24.50, '2032-02-29'), (5, 3, '', 1, NULL, NULL), (6, NULL, NULL, 5, 0.00, '2031-12-31'),
  (7, 7, '100% wool', -3, -1.05, '1999-12-31'), (8, 1, 'mug', 12, 6.25, '2031-02-01'), (9, 4, 'tea_cosy', 7, 12.00, '2031-06-15');

CREATE TABLE nums (a integer, b integer);
INSERT INTO nums VALUES (1, 1), (1, 1), (1, 2), (2, NULL), (NULL, 2), (NULL, NULL), (NULL, NULL), (3, 0), (0, 3);

CREATE TABLE nothing (a integer, s text);

CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE DOMAIN percent AS numeric(5,2);
CREATE TABLE kinds (
  id integer, flag boolean, small smallint, big bigint, single real, wide double precision, fixed numeric(30,10),
  free numeric, note text, bytes bytea, day date, clock time, moment timestamp, instant timestamptz, span interval,
  key uuid, doc json, docb jsonb, ints integer[], words text[], grid integer[][], feeling mood, share percent);
INSERT INTO kinds VALUES
  (1, true, -32768, 9223372036854775807, 0.1, 0.1, 12345678901234567890.0123456789, 1.500, E'a "b",\nc', '\x00ff',
   '2031-03-04', '23:59:59.999999', '2031-03-04 05:06:07.25', '2031-03-04 05:06:07+02', '1 year 2 months 3 days 04:05:06.5',
   'a0000000-0000-4000-8000-000000000001', '{"b": 1,  "a": [1, null]}', '{"b": 1, "a": {"c": "x"}}', '{1,NULL,3}',
   '{"a b",NULL,"","a word that is long"}', '{{1,2},{3,4}}', 'ok', 12.5),
  (2, false, 32767, -9223372036854775808, 'NaN', '-Infinity', 'NaN', 'Infinity', '', '', 'infinity', '00:00', '-infinity',
   'infinity', '-1 day +02:00', '00000000-0000-0000-0000-000000000000', 'null', '[]', '{}', '{}', '{}', 'sad', 0),
  (3, NULL, 0, 0, -3.4e38, 1e-300, -0.0000000001, 100000000000000000000000000000, '🍵 Ünï', 'abc', '0044-03-15 BC', '24:00',
   '1999-12-31 23:59:59', '1970-01-01 00:00:00+00', '0', 'ffffffff-ffff-ffff-ffff-ffffffffffff', '"s"', '1.50', '{-1}',
   '{NULL}', NULL, NULL, NULL),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, 0.000000000000000000000000000000000000000000012, NULL, NULL, NULL, NULL, NULL,
   NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
ANALYZE;
