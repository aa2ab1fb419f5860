SELECT initcap(item), translate(item, 'mugt', 'MÜ'), overlay(item PLACING 'å' FROM 2), overlay(item PLACING '' FROM 2 FOR 2), ascii(item), bit_length(item), item ^@ 'te', md5(item) FROM sale;
SELECT initcap('élan o''NEIL 3rd-party'), chr(229), chr(127861), ascii('🍵'), to_hex(-1), to_hex(-1::bigint), to_hex(255), split_part('a,b,c', ',', -1), split_part('a', '', 1), num_nulls(1, NULL, 'x'), num_nonnulls(1, NULL, 'x');
SELECT encode(bytes, 'hex'), encode(bytes, 'base64'), encode(bytes, 'escape'), md5(bytes), sha224(bytes), sha256(bytes), sha384(bytes), sha512(bytes), substring(bytes FROM 2), substr(bytes, 0, 2), position('\xff' IN bytes) FROM kinds;
SELECT encode(convert_to(repeat('å', 60), 'UTF8'), 'base64'), convert_from(decode('w6U=', 'base64'), 'UTF8'), decode('00Ff', 'hex'), decode('a\\\001', 'escape'), decode(E'YW\nJj', 'base64'), get_byte('\x00ff', 1);
SELECT pg_typeof(small), pg_typeof(fixed), pg_typeof(instant), pg_typeof(grid), pg_typeof(wide), pg_typeof(id / 2.0), text(id), date(moment), float8(small) FROM kinds;
SELECT gen_random_uuid() <> gen_random_uuid(), gen_random_uuid()::text ~ '^.{14}4.{4}[89ab]', version() LIKE 'PostgreSQL 15%';
SELECT f, normalize(f), length(normalize(f, NFD)), normalize(f, NFKC), normalize(f, NFKD), f IS NORMALIZED, f IS NOT NFKD NORMALIZED FROM unnest(ARRAY['a', 'å', E'a\u030a', 'ﬁ½', '한']) f;
