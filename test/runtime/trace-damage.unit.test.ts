import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import fc from "fast-check";
import { expect } from "vitest";
import { itemRole, itemText } from "../../src/lifecycle/domain/requests/items.ts";
import { Recorder } from "../../src/lifecycle/recording/recorder.ts";
import { RequestLog } from "../../src/lifecycle/runtime/harness/codex/request-log.ts";
import { Traces } from "../../src/lifecycle/runtime/harness/codex/traces.ts";
import { withDamagedBytes, withWrongValues } from "../support/damage.ts";
import { item, jsonl, write } from "../support/histories.ts";
import { test } from "../support/home.ts";

const RUNS = { seed: 13, numRuns: Number(process.env.DAMAGE_RUNS ?? 120) };
const USAGE = { input: 9, output: 1, cacheRead: 0, cacheWrite: 0, total: 10 };
const answer = (response_id: string) => ({
  response_id,
  token_usage: { input_tokens: 9, output_tokens: 1 },
  output_items: [item("assistant", "Noted.")],
});
/** Two calls, of which the second sends only what is new. */
const PAYLOADS = [
  { model: "m", input: [item("user", "One.")] },
  answer("r1"),
  { model: "m", previous_response_id: "r1", input: [item("user", "Two.")] },
  answer("r2"),
];

function traceOf(format: number) {
  const events = PAYLOADS.map((_payload, at) => {
    const ref = format === 1 ? { path: `payloads/${at}.json` } : { raw_payload_id: `p${at}`, shard: 1 };
    const payload =
      at % 2 === 0
        ? { type: "inference_started", request_payload: ref }
        : { type: "inference_completed", response_payload: ref };
    const call = { inference_call_id: `call${at >> 1}` };
    return { wall_time_unix_ms: at, thread_id: "thread", codex_turn_id: "turn", payload: { ...payload, ...call } };
  });
  return { manifest: { schema_version: format }, events, payloads: PAYLOADS };
}

function shardOf(payloads: unknown[]): Buffer {
  const records = payloads.map((payload, at) => {
    const [header, json] = [Buffer.alloc(10), Buffer.from(JSON.stringify(payload))];
    header.writeUInt16LE(2);
    header.writeBigUInt64LE(BigInt(json.length), 2);
    return Buffer.concat([header, Buffer.from(`p${at}`), json]);
  });
  return Buffer.concat(records);
}

function filesOf(format: number, { manifest, events, payloads }): Record<string, Buffer> {
  const listed = (list) => (Array.isArray(list) ? list : []);
  const stored =
    format === 1
      ? listed(payloads).map((payload, at) => [`payloads/${at}.json`, JSON.stringify(payload)])
      : [["payloads/000001.zst", zstdCompressSync(shardOf(listed(payloads)))]];
  const files = [
    ["manifest.json", JSON.stringify(manifest ?? null)],
    ["trace.jsonl", jsonl(listed(events))],
    ...stored,
  ];
  return Object.fromEntries(files.map(([name, content]) => [name, Buffer.from(content)]));
}

/** What is recorded of a turn in which Codex reported two calls. */
async function requestsIn(home: string, files: Record<string, Buffer>): Promise<any[]> {
  const traceRoot = mkdtempSync(join(home, "traces-"));
  mkdirSync(join(traceRoot, "trace-thread", "payloads"), { recursive: true });
  for (const [name, bytes] of Object.entries(files)) write(join(traceRoot, "trace-thread"), name, bytes);
  const requests: object[] = [];
  const recorder = new Recorder((event) => void ("input" in event && requests.push(event.input)), {
    spanId: 0,
    turn: 0,
  });
  const log = new RequestLog("thread", new Traces({ traceRoot, removeTraces: async () => undefined }), recorder);
  log.beginTurn("turn", "turn", undefined);
  await log.endTurn("turn", [USAGE, USAGE]);
  return requests;
}

test.for([1, 3])("of a damaged trace in format %i, each call is readable or says why not", async (format, { home }) => {
  const sound = filesOf(format, traceOf(format));
  const texts = (await requestsIn(home, sound)).map(({ body }) => body.input.map(itemText));
  expect(texts).toEqual([["One."], ["One.", "Noted.", "Two."]]);

  const damaged = fc.oneof(
    withWrongValues(traceOf(format)).map((trace) => filesOf(format, trace)),
    fc
      .constantFrom(...Object.keys(sound))
      .chain((name) => withDamagedBytes(sound[name]).map((bytes) => ({ ...sound, [name]: bytes }))),
    ...(format === 3
      ? [
          withDamagedBytes(shardOf(PAYLOADS)).map((bytes) => ({
            ...sound,
            "payloads/000001.zst": zstdCompressSync(bytes),
          })),
        ]
      : []),
  );
  const holds = fc.asyncProperty(damaged, async (files) => {
    const requests = await requestsIn(home, files);
    expect(requests.length).toBeGreaterThanOrEqual(2);
    for (const { body, missing } of requests) {
      if (!body) expect(missing).toMatch(/trace/);
      for (const each of body?.input ?? [])
        expect([typeof itemRole(each), typeof itemText(each)]).toEqual(["string", "string"]);
    }
  });
  await fc.assert(holds, RUNS);
});

test("a damaged event costs that call alone", async ({ home }) => {
  const files = filesOf(1, { ...traceOf(1), payloads: PAYLOADS.with(2, PAYLOADS[0]) });
  files["trace.jsonl"] = files["trace.jsonl"].subarray(5);
  expect(await requestsIn(home, files)).toMatchObject([{ body: { model: "m" } }, { missing: expect.any(String) }]);
});
