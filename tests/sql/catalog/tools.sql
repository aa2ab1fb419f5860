-- The constructs that BI tools and drivers use on connecting and browsing.

-- Metabase: tables with their comments and estimates, privileges, enums, columns and foreign keys.
SELECT s.nspname, t.relname, CASE t.relkind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE NULL END AS kind, note.description,
  nullif(activity.n_live_tup, 0) IS NULL OR t.reltuples > 0 AS is_counted, t.reltuples
FROM pg_catalog.pg_class t JOIN pg_catalog.pg_namespace s ON t.relnamespace = s.oid
LEFT JOIN pg_catalog.pg_description note ON t.oid = note.objoid AND note.objsubid = 0 AND note.classoid = 'pg_class'::regclass
LEFT JOIN pg_stat_user_tables activity ON s.nspname = activity.schemaname AND t.relname = activity.relname
WHERE s.nspname !~ '^pg_' AND s.nspname <> 'information_schema' AND t.relkind IN ('r', 'p', 'v', 'f', 'm');
WITH everything AS (
  SELECT schemaname, tablename AS name FROM pg_catalog.pg_tables UNION SELECT schemaname, viewname FROM pg_catalog.pg_views
  UNION SELECT schemaname, matviewname FROM pg_catalog.pg_matviews)
SELECT NULL AS role, name,
  pg_catalog.has_any_column_privilege(current_user, '"' || schemaname || '"."' || replace(name, '"', '""') || '"', 'select')
FROM everything WHERE schemaname !~ '^pg_' AND schemaname <> 'information_schema'
  AND pg_catalog.has_schema_privilege(current_user, schemaname, 'usage');
SELECT nspname, typname FROM pg_type t JOIN pg_namespace s ON s.oid = t.typnamespace WHERE t.oid IN (SELECT DISTINCT enumtypid FROM pg_enum);
SELECT c.table_name, c.column_name, c.ordinal_position - 1 AS place, k.column_name IS NOT NULL AS is_key,
  CASE WHEN c.udt_schema IN ('public', 'pg_catalog') THEN format('%s', c.udt_name) END AS type,
  col_description(CAST(CAST(format('%I.%I', CAST(c.table_schema AS text), CAST(c.table_name AS text)) AS regclass) AS oid),
                  c.ordinal_position),
  (column_default IS NULL OR lower(column_default) = 'null') AND is_nullable = 'NO' AND is_identity = 'NO' AS is_required,
  is_generated = 'ALWAYS' AS is_generated
FROM information_schema.columns c LEFT JOIN (
  SELECT table_schema, table_name, column_name FROM information_schema.table_constraints
  JOIN information_schema.key_column_usage USING (constraint_name, table_schema, table_name) WHERE constraint_type = 'PRIMARY KEY') k
  ON (c.table_schema, c.table_name, c.column_name) = (k.table_schema, k.table_name, k.column_name)
WHERE c.table_schema IN ('shop')
UNION ALL
SELECT v.relname, a.attname, a.attnum - 1, false, 'x', NULL, false, false
FROM pg_class v JOIN pg_attribute a ON a.attrelid = v.oid WHERE v.relkind = 'm' AND a.attnum >= 1;
SELECT child.relname, a.attname, parent.relname AS parent FROM pg_constraint k
JOIN pg_class child ON k.conrelid = child.oid JOIN pg_class parent ON k.confrelid = parent.oid
JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey) WHERE k.contype = 'f'::char;

-- DBeaver: whole rows of the catalog, with comments joined to them.
SELECT count(*) FROM (SELECT db.oid, db.* FROM pg_catalog.pg_database db WHERE datname = current_database()) d;
SELECT count(*) FROM (
  SELECT s.oid, s.*, note.description FROM pg_catalog.pg_namespace s
  LEFT OUTER JOIN pg_catalog.pg_description note ON note.objoid = s.oid AND note.objsubid = 0 AND note.classoid = 'pg_namespace'::regclass
  WHERE nspname IN ('shop', 'public') ORDER BY nspname) s;
SELECT relname, relkind, relnatts, relpersistence, relispartition, bounds, parted_by FROM (
  SELECT t.*, pg_catalog.pg_get_expr(t.relpartbound, t.oid) AS bounds, pg_catalog.pg_get_partkeydef(t.oid) AS parted_by
  FROM pg_catalog.pg_class t WHERE t.relnamespace = 'shop'::regnamespace AND t.relkind NOT IN ('i', 'I', 'c')) t;
SELECT t.relname, a.attname, a.attnum, a.atttypid, a.atttypmod, a.attlen, a.attndims, a.attnotnull, a.attidentity, a.attcollation,
  a.attfdwoptions, pg_catalog.pg_get_expr(d.adbin, d.adrelid, true), needs.objid
FROM pg_catalog.pg_attribute a INNER JOIN pg_catalog.pg_class t ON (a.attrelid = t.oid)
LEFT OUTER JOIN pg_catalog.pg_attrdef d ON (a.attrelid = d.adrelid AND a.attnum = d.adnum)
LEFT OUTER JOIN pg_depend needs ON needs.refobjid = a.attrelid AND needs.deptype = 'i' AND needs.refobjsubid = a.attnum
  AND needs.classid = needs.refclassid
WHERE NOT a.attisdropped AND a.attnum > 0 AND t.relkind NOT IN ('i', 'I', 'c') AND t.relnamespace = 'shop'::regnamespace;
SELECT k.conname, k.contype, k.conkey, t.relname, other.relnamespace, pg_get_constraintdef(k.oid),
  CASE WHEN k.contype = 'c' THEN "substring"(pg_get_constraintdef(k.oid), 7) END AS test
FROM pg_catalog.pg_constraint k INNER JOIN pg_catalog.pg_class t ON t.oid = k.conrelid
LEFT OUTER JOIN pg_catalog.pg_class other ON other.oid = k.confrelid WHERE t.relnamespace = 'shop'::regnamespace;
SELECT x.indkey AS keys, x.indisprimary, x.indnatts, i.relname, i.relam, t.relname AS owner, pg_catalog.pg_get_expr(x.indpred, x.indrelid),
  pg_catalog.pg_relation_size(x.indexrelid) < 0 AND false AS no, pg_catalog.pg_stat_get_numscans(x.indexrelid) < 0 AND false AS never
FROM pg_catalog.pg_index x INNER JOIN pg_catalog.pg_class i ON i.oid = x.indexrelid
INNER JOIN pg_catalog.pg_class t ON t.oid = x.indrelid WHERE x.indrelid = 'orders'::regclass;
SELECT t.oid, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) AS base FROM pg_catalog.pg_type t
LEFT OUTER JOIN pg_catalog.pg_type e ON e.oid = t.typelem LEFT OUTER JOIN pg_catalog.pg_class c ON c.oid = t.typrelid
WHERE t.typname LIKE '%int8' AND (c.relkind IS NULL OR c.relkind = 'c') AND (e.typcategory IS NULL OR e.typcategory <> 'C');
SELECT reltype FROM pg_catalog.pg_class WHERE 1 <> 1 LIMIT 1;

-- Npgsql: arrays are told by the routine that receives them. It looks for ranges, composites and enums too.
SELECT s.nspname, t.oid, t.typname, t.kind, t.typnotnull, t.inner_oid FROM (
  SELECT t.*, CASE WHEN receiver.proname = 'array_recv' THEN 'a' ELSE e.typtype END AS inner_kind, e_class.relkind AS inner_relkind
  FROM (SELECT y.oid, typnamespace, typname, typnotnull, relkind, CASE WHEN p.proname = 'array_recv' THEN 'a' ELSE y.typtype END AS kind,
          CASE WHEN p.proname = 'array_recv' THEN y.typelem WHEN y.typtype = 'r' THEN rngsubtype
               WHEN y.typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = y.oid) END AS inner_oid
        FROM pg_type y LEFT JOIN pg_class c ON c.oid = y.typrelid LEFT JOIN pg_proc p ON p.oid = y.typreceive
        LEFT JOIN pg_range ON pg_range.rngtypid = y.oid) t
  LEFT JOIN pg_type e ON e.oid = inner_oid LEFT JOIN pg_class e_class ON e_class.oid = e.typrelid
  LEFT JOIN pg_proc receiver ON receiver.oid = e.typreceive) t
JOIN pg_namespace s ON s.oid = typnamespace
WHERE typname ~ '^_?(int4|text|record|void|timestamptz)$' AND (kind IN ('b', 'p') OR (kind = 'c' AND relkind = 'c') OR inner_kind IN ('b', 'p'))
ORDER BY CASE WHEN kind = 'a' THEN 1 ELSE 0 END, oid;
SELECT y.oid, a.attname FROM pg_type y JOIN pg_class c ON c.oid = y.typrelid JOIN pg_attribute a ON a.attrelid = y.typrelid
WHERE y.typtype = 'c' AND c.relkind = 'c' AND attnum > 0 AND NOT attisdropped;
SELECT pg_type.oid, enumlabel FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid ORDER BY oid, enumsortorder;

-- Grafana: the version as a number, and names that are qualified unless the search path has their schema.
SELECT current_setting('server_version_num')::int / 10000 AS version, (SELECT extversion FROM pg_extension WHERE extname = 'timescaledb');
SELECT CASE WHEN quote_ident(table_schema) IN (
    SELECT CASE WHEN trim(path[i]) = '"$user"' THEN user ELSE trim(path[i]) END
    FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                         array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
         string_to_array(current_setting('search_path'), ',') path)
  THEN quote_ident(table_name) ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END AS "table"
FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('information_schema', 'pg_catalog');
SELECT quote_ident(column_name), data_type FROM information_schema.columns
WHERE CASE WHEN array_length(parse_ident('shop."lines"'), 1) = 2
           THEN table_schema = (parse_ident('shop."lines"'))[1] AND table_name = (parse_ident('shop."lines"'))[2] END;

-- DuckDB: columns and keys of a schema in one list. pgAdmin: a setting changed for each row of a function.
SELECT relname, attname, typname, atttypmod, attndims, attnum, attnotnull, NULL AS kind, NULL AS parts
FROM pg_class JOIN pg_namespace ON relnamespace = pg_namespace.oid JOIN pg_attribute ON pg_class.oid = attrelid
JOIN pg_type ON atttypid = pg_type.oid WHERE attnum > 0 AND relkind IN ('r', 'v') AND nspname = 'shop'
UNION ALL
SELECT relname, NULL, NULL, NULL, NULL, NULL, NULL, contype, conkey
FROM pg_class JOIN pg_namespace ON relnamespace = pg_namespace.oid JOIN pg_constraint ON pg_class.oid = conrelid
WHERE contype IN ('p', 'u') AND nspname = 'shop';
SELECT set_config('bytea_output', 'hex', false) FROM pg_show_all_settings() WHERE name = 'bytea_output';

-- The standard's views.
SELECT constraint_name, table_name, constraint_type, is_deferrable FROM information_schema.table_constraints
WHERE table_schema = 'shop' AND constraint_type <> 'CHECK';
SELECT constraint_name, column_name, ordinal_position FROM information_schema.key_column_usage WHERE table_schema = 'shop';
SELECT table_catalog, column_name, is_nullable, udt_name, datetime_precision FROM information_schema.columns WHERE table_schema = 'shop';
SELECT * FROM pg_indexes WHERE schemaname = 'shop';
