-- Dates and times to text.
SELECT to_char(moment, 'YYYY-MM-DD HH24:MI:SS.MS US FF1 FF5'), to_char(instant, 'HH12 HH AM p.m. SSSS TZ tz OF TZH:TZM'), to_char(day, 'YYYY BC a.d. CC Y,YYY YYY YY Y') FROM kinds;
SELECT to_char(day, 'Day DAY day Dy DY Month MONTH Mon mon RM rm|'), to_char(day, 'FMDay, FMMonth FMDDth FMRM DDTH TMMonth'), to_char(day, 'D ID DDD IDDD W WW IW IYYY IY I Q J') FROM sale;
SELECT to_char(timestamp '2031-03-04 00:06:07', '"Year" YYYY "and \"MM\"" \MM FMHH12:FMMI, FXDD é'), to_char(now(), ''), to_char(time '15:04:05', 'HH12:MI am');
SELECT to_char(span, 'YYYY MM DD HH24:MI:SS.MS'), to_char(-span, 'YY MM DD HH24:MI:SS'), to_char(span * 30, 'HH24 HH12 SSSS DDD Q') FROM kinds;

-- Text to dates and times.
SELECT to_date('05 Dec 2031', 'DD Mon YYYY'), to_date('20310304', 'YYYYMMDD'), to_date('3/4/31', 'MM/DD/YY'), to_date('3/4/71', 'MM/DD/YY'), to_date('MARCH 4th, 2031', 'Month DDth, YYYY'), to_date('2031', 'YYYY'), to_date('', '');
SELECT to_date('2031 063', 'YYYY DDD'), to_date('2031-10-3', 'IYYY-IW-ID'), to_date('2031 100', 'IYYY IDDD'), to_date('2462930', 'J'), to_date('44 XII BC', 'YYYY RM BC'), to_date('21 31', 'CC YY'), to_date('2,031 5', 'Y,YYY WW');
SELECT to_date('2031   JUN', 'YYYY MON'), to_date(' 2031/JUN', 'YYYY-MON'), to_date('2031JUN', 'YYYY///MON'), to_date('2031y03m04', 'YYYY"y"MM"m"DD'), to_date('2031-03-04 extra', 'YYYY-MM-DD'), to_date('Tuesday 2031-03-04', 'Day YYYY-MM-DD');
SELECT to_timestamp('2031-03-04 05:06:07.8', 'YYYY-MM-DD HH24:MI:SS.MS'), to_timestamp('2031-03-04 12:06 am', 'YYYY-MM-DD HH:MI AM'), to_timestamp('2031-03-04 05 -03:30', 'YYYY-MM-DD HH24 TZH:TZM'), to_timestamp('2031 86399', 'YYYY SSSS');
SELECT to_timestamp('2031 7.020.001230', 'YYYY SS.MS.US'), to_timestamp('2031 7.126', 'YYYY SS.FF2'), to_timestamp('2031 -10', 'YYYY TZH'), to_timestamp('20310304050607', 'YYYYMMDDHH24MISS');
SELECT id FROM sale WHERE to_date(to_char(day, 'Dy, DD Month YYYY'), 'Dy, DD Month YYYY') = day;

-- Numbers.
SELECT p, n, to_char(n, p) FROM unnest(ARRAY['999', '0999', '9,999.99', 'FM9,999.99', 'FM990.00', '99.9', '.99', 'S999', '999S', '999MI', 'MI999', 'SG999', 'PL999', '999PR', 'FM999PR', 'L999D9', '9G999', '999th', 'FM999TH', 'RN', 'FMrn', '99V99', '9.99EEEE', '"n="999 "x"', '9 9 9', '']) p, unnest(ARRAY[0, 0.5, -0.04, 1, 12.345, -12.5, 485, 1234.567, -91234]::numeric[]) n;
SELECT to_char(qty, '990'), to_char(id, 'FM000'), to_char(price, 'FM$999,990.00'), to_char(price::float8 / 7, '90.9999'), to_char(price::real, '99.999999') FROM sale;
SELECT to_char('NaN'::numeric, '999.9'), to_char('NaN'::float8, '999'), to_char('Infinity'::numeric, '999'), to_char(1e20::float8, '9.9EEEE'), to_char(9223372036854775807, 'FM9,999,999,999,999,999,999');
SELECT to_number('12,454.8-', '99G999D9S'), to_number('-34,338,492.654', '99,999,999.999'), to_number('<564.5>', '999.9PR'), to_number('$1,234.56', 'L9,999.99'), to_number('0.01-', 'FM9.99MI'), to_number('42nd', '99th'), to_number('1.239', '9.99'), to_number(' 12', '999'), to_number('-1235', '999V9'), to_number('1', '');

-- Quoting.
SELECT format('%s, %I, %L, %%', item, coalesce(item, 'select'), item), format('%2$s %1$s %s', id, price), format('|%8s|%-8s|%*s|', item, qty, -4, id) FROM sale;
SELECT format(NULL), format('plain'), format('%s %L %s', true, ARRAY[1, 2], NULL), quote_ident('a"b'), quote_ident('plain_1'), quote_ident('user'), quote_ident('1a'), quote_literal(E'it''s \\'), quote_literal(4.50), quote_nullable(NULL), quote_nullable(true);
