-- Operators.
SELECT id, item ~ '^[a-m]', item ~* '^M', item !~ 'e.*e', item !~* 'MUG|^$' FROM sale;
SELECT s.id, p FROM sale s JOIN (VALUES ('^t'), ('\d+%'), ('_'), (NULL)) v(p) ON s.item ~ p;
SELECT 'Åland' ~* '^åL', 'Åland' ~ '^\w+$', 'Å' ~ '[[:upper:]]', 'é' ~ '[[:alpha:]]', '🍵' ~ '^.$', 'é' ~ '\W', '٣' ~ '\d';
SELECT E'a\nb' ~ 'a.b', E'a\nb' ~ '(?n)a.b', E'a\nb' ~ '^b', E'a\nb' ~ '(?n)^b', E'a\nb' ~ '(?p)a$', E'a\nb' ~ '(?w)a$.b', E'a\n' ~ 'a$', E'\n' ~ '(?n)[^a]';
SELECT 'a.b' ~ '***=a.b', 'axb' ~ '***=a.b', 'ab' ~ '(?x) a  b # comment', 'AB' ~ '(?i)ab', 'ab' ~ 'a(?#note)b', 'a{' ~ 'a{', 'a{,2}' ~ '^a{,2}$';
SELECT ']' ~ '[]]', '-' ~ '[a-]', 'b' ~ '[^]a]', '\' ~ '[\\]', '5' ~ '[\d]', ' ' ~ '[\S]', 'A' ~ '\x41', 'é' ~ '\u00e9', E'\t' ~ '\t', E'\b' ~ '\b', '\' ~ '\B';
SELECT 'a cat' ~ '\mcat\M', 'scat' ~ '\mcat', 'écat' ~ '\ycat', 'scat' ~ '\Ycat', 'cat_' ~ 'cat[[:>:]]', '' ~ '\y', 'cat' ~ '\Acat\Z', 'cat ' ~ '\Mcat';
SELECT '' ~ '', 'a' ~ '()', 'a' ~ 'b|', 'aaa' ~ '^a{2,3}$', 'aaaa' ~ '^a{2,3}$', 'a' ~* '[[:upper:]]', 'a' ~* '[^A]';
SELECT repeat('a', 5000) ~ '^(a+)+b$', regexp_like('Abc', 'a', 'i'), regexp_like('Abc', 'a'), regexp_like(NULL, 'a');

-- The longest match wins, unless the first quantifier is lazy.
SELECT substring('abcd' FROM 'a|ab|abc'), substring('XY1234Z' FROM 'Y*([0-9]{1,3})'), substring('XY1234Z' FROM 'Y*?([0-9]{1,3})'), substring('abc' FROM 'x'), substring('abc' FROM '(x)?b');
SELECT regexp_match('abc01234xyz', '(.*)(\d+)(.*)'), regexp_match('abc01234xyz', '(.*?)(\d+)(.*)'), regexp_match('abc01234xyz', '(?:(.*?)(\d+)(.*)){1,1}');
SELECT regexp_match('foobarbequebaz', 'bar.*que'), regexp_match('ab', '(a)(x)?(b)'), regexp_match('ab', 'x'), regexp_match('AB', '(a)(b)', 'i'), (regexp_match('k=v', '(\w+)=(\w+)'))[2];

-- Replacing, counting and splitting.
SELECT regexp_replace(item, '[aeiou]', '<\&>'), regexp_replace(item, '([a-z])([a-z])', '\2\1', 'g'), regexp_replace(item, 'M', '\\', 'gi') FROM sale;
SELECT regexp_replace('abc', '', '-', 'g'), regexp_replace('abc', 'b*', '-', 'g'), regexp_replace('åäö', 'x*', '.', 'g'), regexp_replace('abc', '$', '!'), regexp_replace('abc', 'b', '\3\x'), regexp_replace('aaa', '^a', 'b', 'g');
SELECT regexp_replace('one two öl', '\m(\w)', '[\1]', 'g'), regexp_replace('one two', '\y', '|', 'g'), regexp_replace('<a><b>', '<.*?>', '', 'g'), regexp_replace('  a  b ', '^\s+|\s+$', '', 'g');
SELECT regexp_replace('A PostgreSQL function', 'a|e|i|o|u', 'X', 1, 0, 'i'), regexp_replace('A PostgreSQL function', 'a|e|i|o|u', 'X', 1, 3, 'i'), regexp_replace('aaa', 'a', 'b', 2), regexp_replace('aaa', 'a', 'b', 9, 0);
SELECT regexp_count('123456789012', '\d\d\d'), regexp_count('åaåaå', 'å', 2), regexp_count('aAa', 'a', 1, 'i'), regexp_count('abc', ''), regexp_count('abc', '', 4), regexp_count('abc', '', 5);
SELECT regexp_instr('åbcåbc', 'bc'), regexp_instr('åbcåbc', 'bc', 1, 2), regexp_instr('åbcåbc', 'bc', 3, 1, 1), regexp_instr('ABCDEF', 'c(.)(..)', 1, 1, 0, 'i', 2), regexp_instr('a', 'b');
SELECT regexp_substr('one two three', '\w+', 1, 2), regexp_substr('one two', '(t)(w)', 1, 1, '', 2), regexp_substr('one', 'n', 1, 1, '', 1), regexp_substr('one', '(n)', 1, 1, '', 2), regexp_substr('one', '\w', 9);
SELECT regexp_split_to_array('the quick  fox', '\s+'), regexp_split_to_array('åb c', '\s*'), regexp_split_to_array(',a,,b,', ','), regexp_split_to_array('', ','), regexp_split_to_array('aXb', 'x', 'i'), regexp_split_to_array('ab', '');

-- SIMILAR TO.
SELECT id, item SIMILAR TO '%(ug|pot)', item NOT SIMILAR TO '___', item SIMILAR TO '[0-9]+\%%', item SIMILAR TO '%#_%' ESCAPE '#', item SIMILAR TO item FROM sale;
SELECT 'a.c' SIMILAR TO 'a.c', 'abc' SIMILAR TO 'a.c', 'abc' SIMILAR TO 'a|abc', 'a\' SIMILAR TO 'a\' ESCAPE '', '%' SIMILAR TO '[%_]', 'a$' SIMILAR TO 'a$', 'aa' SIMILAR TO 'a{2}', 'a' SIMILAR TO NULL;
SELECT substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#'), substring('foobar' FROM '#"o_b#"%' FOR '#'), substring('foobar' SIMILAR 'f%' ESCAPE '#'), substring('aXbXc' SIMILAR '%X#"%#"' ESCAPE '#');
