-- Shape and slices.
SELECT array_length(ints, 1), array_length(grid, 2), array_length(ints, 2), array_upper(grid, 1), array_lower(words, 1), array_ndims(grid), array_dims(grid), cardinality(grid), cardinality(words) FROM kinds;
SELECT ints[2:3], ints[:2], ints[2:], ints[:], ints[3:1], ints[-5:50], ints[NULL:2], words[id:id + 1], grid[1:2][2:2], grid[2:][1], grid[1:1], grid[1:2][5:6], ints[1:1][1:1], (ints[2:3])[2], grid[2][1] FROM kinds;
SELECT trim_array(ARRAY[1, 2, 3], 1), trim_array(ARRAY[1], 1), array_fill(7, ARRAY[3]), array_fill('a'::text, ARRAY[0]), array_fill(NULL::date, ARRAY[2]), '{{1,2},{3,4}}'::int[];

-- Comparing and searching.
SELECT ints @> '{3,1}', ints @> ARRAY[NULL]::int[], ints <@ ARRAY[-1, 5], ints && '{3,4}', ints @> '{}', grid @> ARRAY[4, 1], words && ARRAY['', 'x'], ints = '{-1}', ints < ARRAY[1, 2] FROM kinds;
SELECT a @> b, b @> a, a && b, a @> (b || 0) FROM (SELECT array_agg(i) a, array_agg(i) FILTER (WHERE i % 3 = 0) b FROM generate_series(1, 200) i) t;
SELECT array_position(ints, 3), array_position(ints, NULL), array_position(ints, 1, 2), array_position(words, ''), array_positions(ints || ints, 1), array_positions(words, NULL) FROM kinds;
SELECT 3 = ANY (ints), 2 = ANY (ints), 2 <> ALL (ints), 0 < ALL (ints), 2 < ANY (ints), 'a b' = ANY (words), 'abc' LIKE ANY (ARRAY['a%', 'x']), 'abc' ~ ALL (ARRAY['^a', 'c$']), id = ANY ('{1,4}') FROM kinds;
SELECT 4 = ANY (grid), 5 = ANY (grid), 0 < ALL (grid), 3 <> ALL (grid) FROM kinds;
SELECT width_bucket(qty, ARRAY[0, 5, 10]), width_bucket(day, ARRAY['2031-01-01', '2032-01-01']::date[]) FROM sale;

-- Changing.
SELECT ints || 9, 0 || ints, ints || ints, ints || '{7}', ints || NULL, words || 'x'::text, array_cat(ints, ARRAY[5]), array_append(ints, NULL), array_prepend('z', words), grid || grid FROM kinds WHERE id IN (1, 2);
SELECT grid || ARRAY[5, 6], ARRAY[5, 6] || grid FROM kinds WHERE id = 1;
SELECT ints || 9, array_append(ints, id), array_cat(ints, ints), array_remove(ints, NULL), array_remove(ints, 1), array_replace(ints, NULL, 0), array_replace(words, '', NULL) FROM kinds;

-- To and from text.
SELECT array_to_string(ints, ','), array_to_string(words, '|', '*'), array_to_string(grid, ''), array_to_string(ints, NULL), array_to_string(ARRAY[flag], ',', NULL) FROM kinds;
SELECT string_to_array('a,b,,c', ','), string_to_array('åb', NULL), string_to_array('ab', ''), string_to_array('', ','), string_to_array('a~~x~~b', '~~', 'x'), string_to_array(NULL, ','), string_to_array('1,2', ',')::int[];
