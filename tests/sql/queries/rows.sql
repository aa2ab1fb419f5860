-- Functions that give rows, side by side and within each other.
SELECT * FROM unnest(ARRAY[1, 2, 3], ARRAY['a', 'b']) WITH ORDINALITY AS t(n, s, place);
SELECT * FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY['x', 'y', 'z']));
SELECT id, unnest(ints), unnest(words), generate_series(1, id) FROM kinds;
SELECT k.id, t.* FROM kinds k LEFT JOIN LATERAL unnest(ints, words) t(n, s) ON true;
SELECT generate_series(1, generate_series(1, 3)), generate_series(10, 11) AS beside WHERE false;
SELECT unnest(string_to_array(unnest(ARRAY['a b', 'c']), ' '));
SELECT unnest(ints) AS n, count(*) FROM kinds GROUP BY 1;
SELECT region, unnest(array_agg(id)) FROM sale GROUP BY region;
SELECT * FROM upper('a'), coalesce(NULL, 2) c, abs(-3) WITH ORDINALITY t(v, n);
SELECT e, e.value, e ->> 'a' FROM jsonb_array_elements('[{"a": 1}, 2]') e;
SELECT (json_each('{"a": 1, "b": [2]}')).*;
SELECT (r).* FROM region r;
-- A subquery as an array.
SELECT ARRAY(SELECT name FROM region ORDER BY id DESC), ARRAY(SELECT a FROM nothing);
SELECT id, ARRAY(SELECT qty FROM sale WHERE region = r.id ORDER BY id DESC), ARRAY(SELECT id FROM sale WHERE id > r.id ORDER BY -id LIMIT 2) FROM region r;
