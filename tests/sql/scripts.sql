-- Each paragraph is a script. Its last statement prints what PostgreSQL prints, or some statement fails in both.

CREATE TABLE t (a integer, b text, c numeric(5,2), d date);
INSERT INTO t VALUES (1, 'x', 1.005, '2031-01-02'), ('2', 3, 4, NULL), (2.5, NULL, '-1', timestamp '2031-01-02 03:04');
INSERT INTO t (d, a) VALUES ('2000-01-01', 9);
INSERT INTO t VALUES (7);
INSERT INTO t SELECT a + 10, 'y', c, '1999-01-01' FROM t WHERE a < 3;
INSERT INTO t DEFAULT VALUES;
SELECT * FROM t;

CREATE TABLE t (id integer PRIMARY KEY, s varchar(3) DEFAULT 'abc' NOT NULL, c char(2), at timestamp(0), ns integer[] DEFAULT '{1}');
INSERT INTO t (id) VALUES (1);
INSERT INTO t VALUES (2, DEFAULT, 'a ', '2031-01-01 00:00:00.6', ARRAY[2, 3]), (3, 'åäö', NULL, NULL, NULL);
SELECT id, s, c::text, at, ns FROM t GROUP BY id;

CREATE TEMP TABLE t (n, square) AS SELECT i, i * i FROM generate_series(1, 5000) i;
WITH few AS (SELECT * FROM t WHERE n < 4) INSERT INTO t SELECT * FROM few;
INSERT INTO t SELECT * FROM t;
SELECT count(*), sum(square), count(DISTINCT n) FROM t;

CREATE TABLE t AS SELECT 1 AS a, 'x' AS b WITH NO DATA;
CREATE TABLE IF NOT EXISTS t (other text);
CREATE TABLE IF NOT EXISTS t AS SELECT 2;
SELECT * FROM public.t;

CREATE TABLE t (a integer, b integer, UNIQUE (a, b));
INSERT INTO t VALUES (1, NULL), (1, NULL), (1, 2), (2, 1);
SELECT DISTINCT a, b FROM t;

CREATE TABLE t (a integer NOT NULL);
CREATE UNIQUE INDEX one ON t (a DESC);
CREATE INDEX ON t (a);
CREATE INDEX IF NOT EXISTS one ON t (a);
INSERT INTO t VALUES (1);
DROP INDEX one, t_a_idx;
INSERT INTO t VALUES (1);
SELECT DISTINCT a FROM t;

CREATE TABLE t (a integer);
CREATE VIEW v (twice) AS WITH w AS (SELECT a * 2 AS d, a FROM t) SELECT x.d, y.a FROM w x JOIN w y USING (a);
CREATE VIEW u AS SELECT sum(twice) AS total FROM v;
INSERT INTO t VALUES (1), (2);
SELECT *, (SELECT count(*) FROM v WHERE v.a <= t.a) FROM t, u;

CREATE VIEW v AS SELECT 1 AS a;
CREATE VIEW u AS SELECT a FROM v;
CREATE OR REPLACE VIEW v AS SELECT 2 AS a, 3 AS b;
CREATE RECURSIVE VIEW r (n) AS SELECT a FROM u UNION ALL SELECT n + 1 FROM r WHERE n < 4;
WITH v AS (SELECT 9 AS a) SELECT * FROM r, u, v;

CREATE TABLE t (a integer);
CREATE INDEX i ON t (a);
CREATE VIEW v AS SELECT * FROM t;
DROP TABLE IF EXISTS t, missing CASCADE;
CREATE TABLE v (a text);
CREATE TABLE i (a numeric(4,1) NOT NULL, b timestamptz);
CREATE VIEW w AS SELECT 1 AS one;
SELECT table_name, table_type, column_name, ordinal_position, data_type, is_nullable
FROM information_schema.tables NATURAL JOIN information_schema.columns WHERE table_schema = 'public';

SET TIME ZONE 'Asia/Tokyo';
CREATE TABLE t AS SELECT timestamptz '2031-01-01 09:00' AS at;
RESET timezone;
CREATE TABLE u AS SELECT at::text FROM t;
SET timezone = 'America/New_York';
SELECT * FROM t, u;

CREATE TABLE t (a integer PRIMARY KEY); INSERT INTO t VALUES (1), (1); -- constraint

CREATE TABLE t (a integer, b text, PRIMARY KEY (b, a)); INSERT INTO t VALUES (1, 'x'); INSERT INTO t SELECT * FROM t; -- constraint

CREATE TABLE t (a integer PRIMARY KEY); INSERT INTO t VALUES (NULL); -- constraint

CREATE TABLE t AS VALUES (1.0), (1.00); CREATE UNIQUE INDEX ON t (column1); -- constraint

CREATE TABLE t (a varchar(2)); INSERT INTO t VALUES ('abc'); -- constraint

CREATE TABLE t (a smallint); INSERT INTO t VALUES (40000); -- overflow

CREATE TABLE t (a integer); INSERT INTO t VALUES ('1'::text); -- type-mismatch

CREATE TABLE t (a integer); INSERT INTO t VALUES (1, 2); -- invalid-query

CREATE TABLE t (a integer, b integer); INSERT INTO t (a, b) SELECT 1; -- invalid-query

CREATE TABLE t (a integer); INSERT INTO t (b) VALUES (1); -- unknown-column

CREATE TABLE t (a integer, a text); -- ambiguous-name

CREATE TABLE t (a integer PRIMARY KEY, b integer PRIMARY KEY); -- invalid-query

CREATE TABLE t (a integer); CREATE VIEW t AS SELECT 1; -- already-exists

CREATE TABLE t (a integer); CREATE OR REPLACE VIEW t AS SELECT 1; -- invalid-query

CREATE TABLE t (a integer); CREATE VIEW v AS TABLE t; DROP TABLE t; -- invalid-query

CREATE VIEW v AS SELECT 1; DROP TABLE v; -- invalid-query

CREATE VIEW v AS SELECT 1 AS a; CREATE VIEW u AS TABLE v; CREATE OR REPLACE VIEW v AS TABLE u; TABLE v; -- invalid-query

CREATE VIEW v AS SELECT 1 / (a - 1) FROM generate_series(1, 2) a; TABLE v; -- division-by-zero

DROP TABLE t; -- unknown-table

INSERT INTO t VALUES (1); -- unknown-table

SET no_such_thing = 1; -- invalid-value
