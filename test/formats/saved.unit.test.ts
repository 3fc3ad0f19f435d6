import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { readWhole } from "../../src/lifecycle/app/commands/read-whole.ts";
import { LineFile } from "../../src/lifecycle/formats/index/line-file.ts";
import { MAX_LINES } from "../../src/lifecycle/formats/index/line-limit.ts";
import { assistant, INCIDENT, jsonl, rollout, said, session, task, user, write } from "../support/histories.ts";
import { test } from "../support/home.ts";

const reportOf = async (home: string, content, name = "file") =>
  (await inspect(write(home, name, content), {}, { home })).report;
const exchange = (text: string) => task(said("user", text), said("assistant", "Noted."));
const idOf = (number: number) => `019b0000-0000-7000-8000-${String(number).padStart(12, "0")}`;

test("gzip reads as the plain file does: whole, in members, padded or cut short", async ({ home }) => {
  const { size: _size, ...plain } = await reportOf(home, INCIDENT);
  const whole = gzipSync(jsonl(INCIDENT));
  const members = Buffer.concat([gzipSync(jsonl(INCIDENT.slice(0, 4))), gzipSync(jsonl(INCIDENT.slice(4)))]);
  for (const packed of [whole, members, Buffer.concat([whole, Buffer.alloc(512)])])
    expect(await reportOf(home, packed)).toMatchObject(plain);
  expect((await reportOf(home, whole.subarray(0, -30))).warnings).toEqual([expect.stringContaining("cut short")]);
  await expect(reportOf(home, whole.with(-6, 0))).rejects.toThrow("gzip compression is damaged");
  await expect(reportOf(home, gzipSync(whole))).rejects.toThrow("compressed twice");
});

test("lines that end in CR alone are refused by name, however long the first is", async ({ home }) => {
  for (const records of [INCIDENT, rollout(exchange("One."), { instructions: "Be brief. ".repeat(3000) })])
    await expect(reportOf(home, jsonl(records).replaceAll("\n", "\r"))).rejects.toThrow("carriage return (CR)");
});

const THREAD = rollout(exchange("One."));
const cafe = (times: number) => session([user("Hello."), assistant("café ".repeat(times)), user("Déjà vu.")]);

test.for<[string, any, RegExp]>([
  ["two sessions", [...INCIDENT, ...INCIDENT], /^Line 11 .* two sessions joined/],
  ["two rollouts", [...THREAD, ...rollout(exchange("Two."), { id: "other" })], /^Line 6 .* two rollouts joined/],
  ["a session's tail", INCIDENT.slice(3), /^Line 1 has no session header .* tail/],
  ["a rollout's tail", THREAD.slice(1), /^Line 1 has no thread's header .* tail/],
  ["Latin-1", Buffer.from(jsonl(cafe(1)), "latin1"), /^Line 3 is not UTF-8.* 1 more line\.$/],
  ["Latin-1 in a long line", Buffer.from(jsonl(cafe(50_000)), "latin1"), /^Line 3 is not UTF-8/],
])("a file opens with a warning that names the cause: %s", async ([, content, warning], { home }) => {
  expect((await reportOf(home, content)).warnings).toEqual([expect.stringMatching(warning)]);
});

test("neither the headers that Codex itself repeats nor UTF-8 across blocks are warned of", async ({ home }) => {
  const copied = [...rollout(exchange("Zero."), { id: "fork", forked_from_id: "thread-1" }), ...THREAD];
  for (const content of [[...THREAD, ...THREAD], copied, cafe(50_000)])
    expect((await reportOf(home, content)).warnings).toEqual([]);
});

test("a fork has the history of 64 ancestors, the nearest 64 of more, and none of a cycle", async ({ home }) => {
  let history_base;
  const paths = Array.from({ length: 66 }, (_unused, number) => {
    const text = jsonl(rollout(exchange(`Thread ${number}.`), { id: idOf(number), history_base }));
    history_base = { thread_id: idOf(number), end_byte_offset: text.length };
    return write(
      home,
      `rollout-${idOf(number)}.jsonl${number === 3 ? ".gz" : ""}`,
      number === 3 ? gzipSync(text) : text,
    );
  });
  const of = async (number: number) => (await inspect(paths[number]!, {}, { home })).report;
  expect(await of(64)).toMatchObject({ messageCount: 130, warnings: [] });
  expect(await of(65)).toMatchObject({ messageCount: 130, warnings: [expect.stringContaining("limit of 64")] });

  const cycle = { id: idOf(0), history_base: { thread_id: idOf(1), end_byte_offset: 1000 } };
  write(home, `rollout-${idOf(0)}.jsonl`, rollout(exchange("Again."), cycle));
  expect(await of(1)).toMatchObject({ messageCount: 2, warnings: [expect.stringContaining("cycle")] });
});

test("a file with too many lines is refused before most of them are parsed, and one at the limit is not", ({
  home,
}) => {
  const scanned = (text: string) => {
    using lines = new LineFile(write(home, "file", text));
    let visited = 0;
    while (visited < 100_000 && lines.scan(() => void (visited += 1)));
  };
  const atLimit = "{}\n".repeat(MAX_LINES);
  scanned(atLimit);
  expect(() => scanned(`${atLimit}{}`)).toThrow("more than the limit of 5,000,000 lines");
});

test("a photo is skipped when a file is read, and is whole in a history to go on from", async ({ home }) => {
  const photo = { type: "image", mimeType: "image/png", data: "QUJD".repeat(100_000) };
  const path = write(home, "file", session([{ type: "message", message: { role: "user", content: [photo] } }]));
  const { weight, entries } = await readWhole(path, {}, { home }, (file) => ({ ...file.status, ...file.history() }));
  expect(weight?.imageBytes).toBe(400_000);
  expect(entries[0]?.message?.content).toEqual([photo]);
});
