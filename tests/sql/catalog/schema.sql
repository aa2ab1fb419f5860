-- Its keys have the names that Weft gives them.
CREATE SCHEMA shop;
CREATE TABLE shop.orders (
  id integer PRIMARY KEY, code text NOT NULL CONSTRAINT orders_key UNIQUE, total numeric(10,2), placed timestamptz NOT NULL,
  tags text[], note jsonb);
CREATE TABLE shop.lines (order_id integer, line smallint, weight double precision, PRIMARY KEY (order_id, line));
CREATE TABLE shop."Odd ""one" ("select" boolean, "B c" date, t time, i interval, u uuid, b bytea, j json, r real, n numeric,
  big bigint, at timestamp);
INSERT INTO shop.orders VALUES (1, 'a', 10.50, '2031-03-04 05:06:07Z', '{x,y}', '{"k": 1}'),
  (2, 'b', NULL, '2031-04-05 00:00:00Z', NULL, NULL), (3, 'it''s', 7.25, '2031-05-06 12:00:00Z', '{}', '[]');
INSERT INTO shop.lines VALUES (1, 1, 0.5), (1, 2, 1.25), (3, 1, NULL);
ANALYZE shop.orders, shop.lines, shop."Odd ""one";
