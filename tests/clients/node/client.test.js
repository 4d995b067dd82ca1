import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import process from "node:process";
import { Readable } from "node:stream";
import { test } from "node:test";

import { ClickHouseLogLevel, createClient } from "@clickhouse/client";

/** Returns a client of the server at SEARCHD_PORT, in a new database. */
async function connect(t, options = {}) {
  const server = { url: `http://127.0.0.1:${process.env.SEARCHD_PORT}`, log: { level: ClickHouseLogLevel.OFF } };
  const database = `test_${randomUUID().replaceAll("-", "")}`;
  const [first, client] = [createClient(server), createClient({ ...server, database, ...options })];
  t.after(() => Promise.all([first.close(), client.close()]));
  await first.command({ query: `CREATE DATABASE ${database}` });
  return client;
}

async function rows(client, query, options = {}) {
  return (await client.query({ query, format: "JSONEachRow", ...options })).json();
}

for (const compressed of [false, true]) {
  test(`inserts and selects, compressed: ${compressed}`, async (t) => {
    const client = await connect(t, { compression: { request: compressed, response: compressed } });
    assert.equal((await client.ping()).success, true);
    await client.command({ query: "CREATE TABLE t (id UInt64, v Array(Float32), j JSON) ORDER BY id" });
    const values = Array.from({ length: 5000 }, (_, id) => ({ id, v: [id, 0.5], j: { name: `n${id}` } }));
    const { summary } = await client.insert({ table: "t", values: Readable.from(values), format: "JSONEachRow" });
    assert.equal(summary.written_rows, "5000");
    assert.deepEqual(await rows(client, "SELECT * FROM t ORDER BY id"), values);

    const page = await (await client.query({ query: "SELECT id FROM t ORDER BY -id LIMIT 1" })).json();
    assert.deepEqual(page.meta, [{ name: "id", type: "UInt64" }]);
    assert.deepEqual(page.data, [{ id: 4999 }]);
    assert.ok(page.rows_before_limit_at_least >= 1);
  });
}

const formats = `JSON JSONStrings JSONCompact JSONCompactStrings JSONColumnsWithMetadata JSONObjectEachRow JSONEachRow
  JSONStringsEachRow JSONCompactEachRow JSONCompactStringsEachRow JSONCompactEachRowWithNames
  JSONCompactEachRowWithNamesAndTypes JSONCompactStringsEachRowWithNames JSONCompactStringsEachRowWithNamesAndTypes
  CSV CSVWithNames CSVWithNamesAndTypes TabSeparated TabSeparatedRaw TabSeparatedWithNames TabSeparatedWithNamesAndTypes
  CustomSeparated CustomSeparatedWithNames CustomSeparatedWithNamesAndTypes`;

for (const format of formats.split(/\s+/)) {
  test(`takes back what it gave in ${format}`, async (t) => {
    const client = await connect(t);
    const query = "SELECT toUInt8(number) AS n, 'a, \"b\"' AS s, [n] AS a FROM numbers(3)";
    await client.command({ query: `CREATE TABLE t ORDER BY n EMPTY AS ${query}` });
    const result = await client.query({ query, format });
    const values = format.startsWith("JSON") ? await result.json() : Readable.from([await result.text()], { objectMode: false });
    await client.insert({ table: "t", values, format });
    assert.deepEqual(await rows(client, "SELECT * FROM t ORDER BY n"), await rows(client, query));
  });
}

test("binds parameters", async (t) => {
  const query = "SELECT {s:String} s, {v:Array(String)} v, {t:DateTime64(3)} t, {n:Nullable(Int8)} n, {m:Map(String, UInt8)} m";
  const query_params = { s: "a\t'\\", v: ["it's"], t: new Date("2024-01-02T03:04:05.678Z"), n: null, m: new Map([["k", 1]]) };
  assert.deepEqual(await rows(await connect(t), query, { query_params }), [{ ...query_params, t: "2024-01-02 03:04:05.678", m: { k: 1 } }]);
});

test("raises errors before and amid the rows", async (t) => {
  const client = await connect(t);
  await assert.rejects(rows(client, "SELECT * FROM missing"), { code: "60", type: "UNKNOWN_TABLE" });
  const late = await client.query({ query: "SELECT intDiv(1, 900000 - number) AS n FROM numbers(1000000)", format: "JSONEachRow" });
  await assert.rejects(late.stream().forEach(() => {}), { code: "153" });
});

test("shows progress until the query is killed", async (t) => {
  const client = await connect(t);
  const query_id = randomUUID();
  const result = await client.query({ query: "SELECT sum(number) FROM system.numbers", format: "JSONEachRowWithProgress", query_id });
  const watching = result.stream().forEach(async (events) => {
    if (events.some((event) => event.json().progress?.read_rows > 0)) {
      await client.command({ query: `KILL QUERY WHERE query_id = '${query_id}'` });
    }
  });
  await assert.rejects(watching, { code: "394" });
});
