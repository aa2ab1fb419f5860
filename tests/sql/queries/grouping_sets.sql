SELECT region, item, sum(qty), count(*), grouping(region, item), grouping(item) FROM sale GROUP BY ROLLUP (region, item);
SELECT a, b, count(*), count(a), grouping(b, a) FROM nums GROUP BY CUBE (a, b);
SELECT a, b, count(DISTINCT b) FROM nums GROUP BY GROUPING SETS ((a, b), a, (), (), ROLLUP (b));
SELECT a, b, count(*) FROM nums GROUP BY a, ROLLUP (a, b);
SELECT a, b, count(*) FROM nums GROUP BY DISTINCT a, ROLLUP (a, b);
SELECT region, qty, day, count(*) FROM sale GROUP BY ROLLUP ((region, qty), day);
SELECT a + 1, upper(b::text), max(a), grouping(a + 1) FROM nums GROUP BY CUBE (1, upper(b::text));
SELECT 'all' AS label, count(*) FROM nums GROUP BY ROLLUP (label);
SELECT a, count(*), sum(a), grouping(a) FROM nothing GROUP BY GROUPING SETS (a, (), ());
SELECT a FROM nothing GROUP BY GROUPING SETS (a, (a, s));
SELECT count(*) FROM nothing GROUP BY ();
SELECT a, grouping(a) FROM nums GROUP BY a;
SELECT a, count(*) FROM nums GROUP BY ROLLUP (a) HAVING a IS NULL;
SELECT * FROM (SELECT a, b, count(*) FROM nums GROUP BY CUBE (a, b)) t WHERE a = 1;
SELECT region, sum(price), rank() OVER (PARTITION BY grouping(region) ORDER BY sum(price)) FROM sale GROUP BY ROLLUP (region)
ORDER BY grouping(region), region;
SELECT region, (SELECT name FROM region WHERE id = sale.region), (SELECT grouping(sale.region)) FROM sale GROUP BY ROLLUP (region);
SELECT id, name, count(*) FROM region GROUP BY id, ROLLUP (parent);
SELECT r.id, t.* FROM region r, LATERAL (SELECT item, count(*) FROM sale WHERE region = r.id GROUP BY ROLLUP (item)) t;
SELECT region, string_agg(item, ',' ORDER BY id) FILTER (WHERE qty > 0) FROM sale GROUP BY ROLLUP (region);
SELECT a, b FROM (SELECT i AS a, i AS b FROM generate_series(1, 2) i OFFSET 0) t GROUP BY GROUPING SETS ((a), (b));
-- The sums for each pair of keys would overflow.
SELECT a, b, sum(v) FROM (SELECT i % 2 AS a, i / 2 % 2 AS b, CASE WHEN i >= 8 THEN 0 WHEN i % 4 IN (0, 3) THEN 1e308::float8 ELSE -1e308::float8 END AS v FROM generate_series(0, 4999) i) t GROUP BY GROUPING SETS (a, b);
