-- Ranking
SELECT id, row_number() OVER (ORDER BY id DESC), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w
FROM sale WINDOW w AS (ORDER BY price);
SELECT id, rank() OVER (PARTITION BY region ORDER BY qty DESC NULLS LAST), ntile(2) OVER (PARTITION BY region ORDER BY id) FROM sale;
SELECT id, ntile(4) OVER w, ntile(20) OVER w, ntile(NULL) OVER w, ntile(1) OVER w FROM sale WINDOW w AS (ORDER BY id);
SELECT row_number() OVER (), count(*) OVER () FROM nothing;
SELECT row_number() OVER (), rank() OVER (), sum(1) OVER ();
-- Neighbours and values
SELECT id, lag(item) OVER w, lead(item, 2) OVER w, lag(qty, 1, -1) OVER w, lead(qty, -1, 0.5) OVER w, lag(id, NULL) OVER w,
  lag(id, region) OVER w, lead(day, 0) OVER w FROM sale WINDOW w AS (ORDER BY id);
SELECT id, first_value(item) OVER w, last_value(item) OVER w, nth_value(item, 2) OVER w, nth_value(item, NULL) OVER w
FROM sale WINDOW w AS (PARTITION BY region ORDER BY id);
SELECT id, lag(ints) OVER (ORDER BY id), lead(docb, 1, '{}') OVER (ORDER BY id), first_value(span) OVER (ORDER BY id DESC) FROM kinds;
-- Frames
SELECT id, sum(qty) OVER (), sum(qty) OVER (ORDER BY price), avg(price) OVER (PARTITION BY region), count(*) OVER (ORDER BY day) FROM sale;
SELECT id, array_agg(id) OVER (w ROWS 2 PRECEDING), array_agg(id) OVER (w ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING),
  array_agg(id) OVER (w ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING), count(*) OVER (w ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING),
  string_agg(item, '|') OVER (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
  min(item) OVER (w ROWS BETWEEN 9223372036854775807 PRECEDING AND 0 FOLLOWING) FROM sale WINDOW w AS (ORDER BY id);
SELECT a, count(*) OVER (w GROUPS 1 PRECEDING), sum(b) OVER (w GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING),
  sum(a) OVER (w GROUPS BETWEEN CURRENT ROW AND CURRENT ROW) FROM nums WINDOW w AS (ORDER BY a);
SELECT id, sum(id) OVER (ORDER BY qty RANGE BETWEEN 2 PRECEDING AND 5 FOLLOWING), sum(id) OVER (ORDER BY qty DESC RANGE 2 PRECEDING),
  sum(id) OVER (ORDER BY price NULLS FIRST RANGE BETWEEN 0.25 FOLLOWING AND UNBOUNDED FOLLOWING),
  sum(id) OVER (ORDER BY day RANGE BETWEEN '1 month' PRECEDING AND interval '1 day' PRECEDING) FROM sale;
SELECT id, count(*) OVER (ORDER BY big RANGE BETWEEN 9223372036854775807 PRECEDING AND 1 FOLLOWING),
  count(*) OVER (ORDER BY clock RANGE BETWEEN CURRENT ROW AND '1 hour' FOLLOWING), count(*) OVER (ORDER BY wide RANGE 0.5 PRECEDING),
  count(*) OVER (ORDER BY instant RANGE '100 years' PRECEDING), count(*) OVER (ORDER BY span RANGE '1 day' PRECEDING) FROM kinds;
SELECT id, sum(id) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW),
  sum(id) OVER (w GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP), sum(id) OVER (w RANGE UNBOUNDED PRECEDING EXCLUDE TIES),
  first_value(region) OVER (w RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE GROUP),
  last_value(region) OVER (w RANGE UNBOUNDED PRECEDING EXCLUDE GROUP),
  nth_value(region, 2) OVER (w RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE TIES) FROM sale WINDOW w AS (ORDER BY region);
SELECT id, sum(100 / qty) FILTER (WHERE qty <> 0) OVER (ORDER BY id), count(*) FILTER (WHERE price > 10) OVER (PARTITION BY region),
  bool_and(qty > 1) OVER (ORDER BY id ROWS 1 PRECEDING), var_samp(qty) OVER (ORDER BY id), json_agg(id) OVER (ORDER BY id ROWS 2 PRECEDING) FROM sale;
SELECT sum(s), sum(r), max(m) FROM (
  SELECT sum(i) OVER (PARTITION BY i % 7 ORDER BY i ROWS BETWEEN 100 PRECEDING AND 3 FOLLOWING) s, rank() OVER (PARTITION BY i % 5 ORDER BY i / 9) r,
    min(i) OVER (ORDER BY i DESC) m FROM generate_series(1, 5000) i) t;
-- With the other clauses
SELECT region, sum(qty), rank() OVER (ORDER BY sum(qty) DESC), sum(sum(price)) OVER (PARTITION BY region % 2) FROM sale GROUP BY region HAVING count(*) > 0;
SELECT DISTINCT region, count(*) OVER (PARTITION BY region) FROM sale ORDER BY count(*) OVER (PARTITION BY region), 1;
SELECT id FROM sale ORDER BY rank() OVER (ORDER BY price DESC), id LIMIT 4;
SELECT * FROM (SELECT id, region, row_number() OVER (PARTITION BY region ORDER BY id DESC) n FROM sale) t WHERE n = 1 AND region < 3;
SELECT * FROM (SELECT id, sum(id) OVER (ORDER BY id) FROM sale) t WHERE id > 7;
SELECT id, sum((SELECT max(parent) FROM region r WHERE r.id <= s.region)) OVER (ORDER BY id), rank() OVER (ORDER BY id) IN (SELECT id FROM region) FROM sale s;
SELECT id, (SELECT max(n) FROM (SELECT sum(qty) OVER (ORDER BY s.id) n FROM sale s WHERE s.region = r.id) t) FROM region r;
SELECT r.id, t.* FROM region r, LATERAL (SELECT s.id, rank() OVER (ORDER BY abs(s.id - r.id)) FROM sale s WHERE s.id < r.id + 2) t;
-- Limits that need a window
SELECT a FROM nums ORDER BY a FETCH FIRST 2 ROWS WITH TIES;
SELECT a FROM nums ORDER BY a DESC OFFSET 1 FETCH FIRST 1 ROW WITH TIES;
SELECT a FROM nums ORDER BY a OFFSET 2 FETCH FIRST 0 ROWS WITH TIES;
SELECT id FROM sale ORDER BY id DESC LIMIT (SELECT count(*) FROM region) OFFSET (SELECT min(a) FROM nothing);
SELECT r.id, s.id FROM region r, LATERAL (SELECT id FROM sale ORDER BY id LIMIT r.parent) s;
