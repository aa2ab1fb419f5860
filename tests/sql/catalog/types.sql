-- The catalog's own types, and its functions.
SELECT 'orders'::regclass, 'shop.lines'::regclass::text, '"Odd ""one"'::regclass, 'pg_class'::regclass::oid, 1259::regclass,
  0::regclass, 7::regclass, 'orders_pkey'::regclass, regclass('ORDERS'), NULL::regclass;
SELECT to_regclass('nothing'), to_regclass('nowhere.orders'), to_regclass('shop.orders'), to_regtype('nothing'),
  to_regtype('int8')::oid, to_regnamespace('shop'), to_regproc('array_in');
SELECT name::regtype, name::regtype::oid AS number FROM unnest(ARRAY['int', 'INTEGER[]', '_int4', 'varchar(9)', 'character varying',
  'timestamp(3) with time zone', 'double precision', '"char"', 'char', 'pg_catalog.bool', 'decimal(4,1)', 'time']) name;
SELECT format_type(t, m) FROM (VALUES (1700, 655366), (1231, 655366), (1043, 14), (1042, -1), (1042, NULL), (1184, 3), (23, NULL),
  (0, NULL), (7, NULL), (NULL, 1)) v(t, m);
SELECT 'shop'::regnamespace, 11::regnamespace, 'array_recv'::regproc, 'pg_catalog.int4in'::regproc, current_user::regrole;
SELECT oid::regclass, oid::regclass::text || '!' AS text, oid::regclass || '?' AS joined, format('%s', oid::regclass),
  concat(relnamespace::regnamespace, '.', relname), oid::regclass::oid = oid AS same
FROM pg_class WHERE oid IN ('orders'::regclass, 'lines'::regclass);
SELECT attrelid::regclass, count(*), array_agg(atttypid::regtype ORDER BY attnum), min(atttypid::regtype::text)
FROM pg_attribute WHERE attrelid::regclass IN ('orders', 'lines') AND attnum > 0 GROUP BY 1;
WITH t AS (SELECT indrelid::regclass AS owner, indkey FROM pg_index WHERE indrelid = 'lines'::regclass)
SELECT owner, (SELECT owner FROM t) AS again, indkey FROM t WHERE owner = 'lines'::regclass UNION ALL SELECT 'orders'::regclass, NULL, NULL;
SELECT CASE WHEN n > 1 THEN 23::regtype ELSE 'text' END, coalesce(NULL, 16::regtype), ARRAY[23, 25]::regtype[],
  ARRAY['int4'::regtype]::text AS texts, pg_typeof(n) = 'integer'::regtype AS is_integer FROM generate_series(1, 2) n;
SELECT indkey, indkey::text AS text, indkey[0] AS first, indkey[2] AS third, array_lower(indkey, 1), array_upper(indkey, 1),
  (indkey::int2[])[0:0] AS slice, 2 = ANY (indkey) AS has, indoption, indkey = '1 2' AS same, array_to_string(indkey, '+')
FROM pg_index WHERE indrelid = 'lines'::regclass;
SELECT unnest(indkey), generate_subscripts(indkey, 1) FROM pg_index WHERE indrelid = 'lines'::regclass;
SELECT * FROM information_schema._pg_expandarray(ARRAY['a', NULL, 'c']);
SELECT t.tableoid, tableoid::regclass, pg_typeof(oid), pg_typeof(typinput), pg_typeof(ARRAY[oid]), pg_sleep(0.001)::text,
  pg_advisory_unlock_all()::text, (SELECT max(weft.shop.orders.id) FROM weft.shop.orders)
FROM pg_type t WHERE typname = 'bool';
SELECT 'abc'::"char", 65::"char", 'abc'::name, '26'::oid, 'a' OPERATOR(pg_catalog.~) '^(a)$' COLLATE pg_catalog.default AS matches,
  1 OPERATOR(pg_catalog.=) ANY ('{1}'::oid[]) AS found, 'x'::information_schema.sql_identifier;
SELECT current_user, session_user, user, current_role, current_catalog, current_database(), current_schema, current_schema(),
  current_schemas(true), current_schemas(false), pg_is_in_recovery(), pg_encoding_to_char(6), pg_client_encoding(),
  pg_get_userbyid(current_user::regrole), pg_get_userbyid(7) AS nobody, pg_my_temp_schema();
SELECT pg_size_pretty(n) FROM unnest(ARRAY[0, 10239, 10240, 10485247, 10485248, 123456789012, -20000, 5000000000000000000]) n;
SELECT has_table_privilege('orders', 'SELECT'), has_table_privilege(current_user, 'shop.lines'::regclass, 'insert, select') AS one,
  has_schema_privilege('shop', 'USAGE'), has_column_privilege('orders', 'id', 'SELECT'),
  has_database_privilege(current_database(), 'CONNECT'), obj_description('orders'::regclass, 'pg_class'),
  col_description('orders'::regclass, 1), pg_table_is_visible('orders'::regclass), pg_table_is_visible(7) AS nothing;
SELECT pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true) AS short, pg_get_indexdef(indexrelid, 2, false) AS second
FROM pg_index WHERE indrelid IN ('orders'::regclass, 'lines'::regclass);
SELECT word, catcode, catdesc FROM pg_get_keywords();
SELECT set_config('app.x', 'é', false), current_setting('app.x'), current_setting('app.y', true) AS missing,
  set_config('work_mem', '2048', true) AS memory, set_config('lock_timeout', '120000', false) AS time;
SELECT name, setting, unit, vartype FROM pg_settings
WHERE name IN ('standard_conforming_strings', 'max_index_keys', 'statement_timeout', 'block_size');
SELECT oid, typname, typlen, typbyval, typtype, typcategory, typelem, typarray, typinput, typreceive, typalign, typstorage,
  typdelim, format_type(oid, NULL)
FROM pg_type WHERE ltrim(typname, '_') IN ('bool', 'bytea', 'int2', 'int4', 'int8', 'text', 'varchar', 'json', 'jsonb', 'float4',
  'float8', 'date', 'time', 'timestamp', 'timestamptz', 'interval', 'numeric', 'uuid', 'oid');
