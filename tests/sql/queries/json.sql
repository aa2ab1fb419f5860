-- Reading.
SELECT doc -> 'a', doc -> 'a' -> 0, doc -> 'a' ->> -1, doc #> '{a,1}', doc #>> '{a,0}', doc #> '{}', doc #>> '{}', docb #> '{a,c}', docb #>> ARRAY['a', 'c'], docb #> '{a,NULL}', docb['a']['c'] FROM kinds;
SELECT json_typeof(doc), jsonb_typeof(docb), json_extract_path(doc, 'a', '0'), jsonb_extract_path_text(docb, 'a', 'c'), json_extract_path_text(doc, 'x') FROM kinds;
SELECT json_array_length('[1, [2, 3], {}]'), jsonb_array_length('[]'), '{"a": 1, "a": 2}'::json -> 'a', '{"a": "\u00e5\n"}'::json ->> 'a', '{"a": 1.50}'::jsonb ->> 'a', '{"a": 1e2}'::jsonb;
SELECT ('{"n": 12}'::jsonb -> 'n')::int, '1.50'::jsonb::numeric, '2.5'::jsonb::float8, '2.5'::jsonb::int, 'true'::jsonb::boolean;

-- Containment and existence.
SELECT a, b, a @> b, a <@ b FROM unnest(ARRAY['1', '1.0', '"a"', '[]', '[1, "a", [2, 3]]', '[[3]]', '[3]', '{}', '{"a": 1, "bb": {"c": [1, 2]}}', '{"bb": {"c": [2]}}', '{"bb": {"c": 2}}', 'null']::jsonb[]) a, unnest(ARRAY['1', '"a"', '[]', '[1, 1]', '[[3]]', '{}', '{"bb": {"c": [2]}}', '{"a": 1.00}']::jsonb[]) b;
SELECT j, j ? 'a', j ?| ARRAY['x', 'b'], j ?& ARRAY['a', 'b'], j ?& '{}', j ?& ARRAY['a', NULL] FROM unnest(ARRAY['"a"', '["a", "b", 1]', '{"a": null}', '{"x": "a"}', '1']::jsonb[]) j;
SELECT id FROM kinds WHERE docb @> '{"a": {"c": "x"}}';

-- Changing.
SELECT a || b FROM unnest(ARRAY['1', '[1]', '[]', '{"b": 1, "a": 2}', '{}']::jsonb[]) a, unnest(ARRAY['null', '[2, [3]]', '{"a": [], "cc": 1}']::jsonb[]) b;
SELECT j - 'a', j - ARRAY['a', 'b'], j #- '{1}', j #- '{}' FROM unnest(ARRAY['["a", "b", "a", 1]', '{"a": 1, "b": 2, "1": 3}', '[]']::jsonb[]) j;
SELECT '[1, 2, 3]'::jsonb - 0, '[1, 2, 3]'::jsonb - -1, '[1]'::jsonb - 5, '{"a": [1, {"b": 2}]}'::jsonb #- '{a,1,b}';
SELECT p, jsonb_set(j, p::text[], '"new"'), jsonb_set(j, p::text[], '0', create_if_missing => false) FROM (SELECT '{"a": [1, 2], "b": {"c": 3}}'::jsonb) t(j), unnest(ARRAY['{a}', '{a,0}', '{a,-1}', '{a,9}', '{a,-9}', '{b,d}', '{x,y}', '{b,c,d}', '{}']) p;
SELECT p, jsonb_insert(j, p::text[], '"new"'), jsonb_insert(j, p::text[], '0', true) FROM (SELECT '{"a": [1, 2], "b": {"c": 3}}'::jsonb) t(j), unnest(ARRAY['{a,0}', '{a,-1}', '{a,9}', '{a,-9}', '{b,d}', '{x,y}']) p;
SELECT json_strip_nulls('{"a": null, "b": [null, {"c": null, "d": "\u00e5"}]}'), jsonb_strip_nulls('[{"a": null}, 1.0]'), jsonb_pretty('{"a": [1, {"b": []}], "c": {}}'), jsonb_pretty('"x"');

-- Building.
SELECT json_build_object('id', id, 1.5, flag, day, moment, true, doc, 'l', ints) FROM kinds WHERE day IS NOT NULL;
SELECT jsonb_build_object('k', instant, 'a', span, 'k', words), json_build_array(id, NULL, 'x', single, bytes, docb, grid), jsonb_build_array(key, clock, fixed), to_json(instant), to_jsonb(note) FROM kinds;
SELECT json_build_object(), json_build_array(), jsonb_build_object(), json_object('{a,1,b,NULL}'), jsonb_object('{b,a}', '{1,2}'), json_object('{}');
SELECT array_to_json(grid), array_to_json(words, true), row_to_json(ROW(id, note)), row_to_json(ROW(id, ints), true) FROM kinds;
SELECT row_to_json(r), to_jsonb(r) FROM region r;
SELECT r.id, json_agg(s ORDER BY s.id), count(s), count(s.*) FROM region r LEFT JOIN sale s ON s.region = r.id GROUP BY r.id;
