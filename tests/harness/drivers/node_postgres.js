// Prints as JSON what node-postgres gets from the server at the URL in its argument.
"use strict";

const { Pool } = require("pg");
const Cursor = require("pg-cursor");

/** @param {string} url */
async function main(url) {
  const pool = new Pool({ connectionString: url, max: 3 });
  const client = await pool.connect();
  const types = await client.query(
    "SELECT $1::integer + 1 AS sum, $2 || '!' AS text, $3::timestamptz AS time, $4::integer[] AS list, " +
      "$5::jsonb AS json, $6::bytea AS bytes, 12.50 AS price, NULL AS nothing",
    [41, "é'", new Date(Date.UTC(2030, 0, 1)), [1, null], { a: [true] }, Buffer.from([0, 255])],
  );
  const cursor = client.query(new Cursor("SELECT n FROM generate_series(1, $1::integer) n", [100000]));
  const pages = [await cursor.read(2), await cursor.read(2)];
  await cursor.close();
  const failure = await client.query("SELECT absent").catch(({ code, position }) => ({ code, position }));
  client.release();
  const named = { name: "one", text: "SELECT name FROM people WHERE id = $1" };
  const people = await Promise.all([1, 2, 1, 2, 3].map((id) => pool.query({ ...named, values: [id] })));
  await pool.end();
  console.log(JSON.stringify({ types: types.rows, pages, failure, people: people.map(({ rows }) => rows) }));
}

void main(process.argv[2]);
