SELECT x, exp(x), ln(x), log(x), log(2, x), sqrt(x), power(x, 3), power(x, -2), x ^ 0.5, 2.5 ^ x FROM unnest(ARRAY[0.001, 0.5, 0.99999, 1, 1.05, 2, 10, 12.3456]::numeric[]) x;
SELECT exp(-20.0), ln(1e30), log(1e-20), power(0.0, 0), power(-2.0, 3), power(10.0, 20), exp('-Infinity'::numeric), ln('Infinity'::numeric), power('NaN'::numeric, 0), power(2, 10), 2 ^ -1, cbrt(27), |/ 16, ||/ -8, @ -4.5;
SELECT gcd(qty, 18), lcm(qty, id), gcd(price, 0.75), lcm(price, 1.5), div(price, 0.7), scale(price), min_scale(price), trim_scale(price), sign(price), factorial(id * 3) FROM sale;
SELECT width_bucket(price, 0, 25, 5), width_bucket(price, 25, 0, 5), width_bucket(qty::float8, 0, 12, 4), ~qty, qty << 13, qty >> 1, id << 62, region << 33 FROM sale;
SELECT x, sin(x), cos(x), tan(x), cot(x), asin(x), acos(x), atan(x), atan2(x, -1), sinh(x), cosh(x), tanh(x), asinh(x), acosh(x + 2), atanh(x), degrees(x), radians(x) FROM unnest(ARRAY[-1, 0, 0.3, 1, 'NaN']::float8[]) x;
SELECT sind(30), sind(180), sind(-450), cosd(60), cosd(90), tand(45), tand(90), tand(135), cotd(45), cotd(0), asind(0.5), acosd(-0.5), atand(1), atan2d(1, -1), round(sind(17)::numeric, 12), pi();
