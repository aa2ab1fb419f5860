SELECT region, percentile_cont(0.3) WITHIN GROUP (ORDER BY price), percentile_disc(0.5) WITHIN GROUP (ORDER BY item), mode() WITHIN GROUP (ORDER BY qty) FROM sale GROUP BY region;
SELECT percentile_cont(ARRAY[0, 0.25, NULL, 1]) WITHIN GROUP (ORDER BY qty DESC), percentile_disc(ARRAY[0, 0.5, 1]) WITHIN GROUP (ORDER BY day), mode() WITHIN GROUP (ORDER BY region DESC) FROM sale;
SELECT percentile_cont(0.4) WITHIN GROUP (ORDER BY span), percentile_cont(0.5) WITHIN GROUP (ORDER BY clock), percentile_disc(NULL::float8) WITHIN GROUP (ORDER BY id) FROM kinds;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a), mode() WITHIN GROUP (ORDER BY s) FROM nothing;
