-- Exact spreads.
SELECT variance(qty), var_pop(qty), stddev(qty), stddev_pop(qty), var_samp(price), stddev_samp(price), stddev(id), variance(DISTINCT qty) FROM sale;
SELECT region, variance(price), var_pop(price), stddev(qty), stddev_pop(qty) FROM sale GROUP BY region;
SELECT var_pop(fixed), stddev(free), stddev(big), stddev_pop(share), stddev(small) FROM kinds WHERE id <= 2;
SELECT variance(a), stddev_pop(a), corr(a, a), regr_count(a, a), bit_or(a), json_agg(a), jsonb_object_agg(s, a) FROM nothing;

-- Floats are rounded, since their last digits depend on the order of the rows.
SELECT round(variance(qty::float8)::numeric, 9), round(stddev_pop(price::real)::numeric, 9), round(corr(price, qty)::numeric, 9), round(covar_pop(price, qty)::numeric, 9), round(covar_samp(price, qty)::numeric, 9) FROM sale;
SELECT regr_count(price, qty), round(regr_slope(price, qty)::numeric, 9), round(regr_intercept(price, qty)::numeric, 9), round(regr_r2(price, qty)::numeric, 9), round(regr_avgx(price, qty)::numeric, 9), round(regr_avgy(price, qty)::numeric, 9), round(regr_sxx(price, qty)::numeric, 9), round(regr_syy(price, qty)::numeric, 9), round(regr_sxy(price, qty)::numeric, 9) FROM sale;
SELECT a, corr(b, a), regr_slope(b, a), covar_samp(b, a), covar_pop(b, a), regr_r2(a, b), regr_count(b, a) FROM nums WHERE a <> 1 GROUP BY a;
SELECT variance(single), var_pop(wide) FROM kinds;

-- Bits and booleans.
SELECT region, bit_and(qty), bit_or(qty), bit_xor(qty), bit_xor(DISTINCT id / 8), bool_and(qty > 1), bool_or(qty > 6), every(price > 0) FROM sale GROUP BY region;

-- Collections.
SELECT region, json_agg(item ORDER BY id), jsonb_agg(price ORDER BY id DESC), json_object_agg(id, day ORDER BY id), jsonb_object_agg(coalesce(item, '?'), id ORDER BY id) FROM sale GROUP BY region;
SELECT json_agg(ints ORDER BY id), json_agg(ROW(id, flag) ORDER BY id), jsonb_agg(doc ORDER BY id), json_agg(docb ORDER BY id) FILTER (WHERE id < 3), string_agg(bytes, '\x2c' ORDER BY id) FROM kinds;
SELECT array_agg(DISTINCT region ORDER BY region), string_agg(item, id::text ORDER BY id), array_agg(ARRAY[id, qty] ORDER BY id) FROM sale;
