import { globSync } from "node:fs";
import { basename, join } from "node:path";
import { expect } from "vitest";
import { codexPid } from "../support/codex.ts";
import { say, test } from "../support/sessions.ts";

const tracesIn = (home: string, pattern: string) =>
  globSync(pattern, { cwd: join(home, "codex", "traces") }).map((path) => basename(path));

test("a full shard of the trace goes once it is recorded, and later requests are still captured", async ({
  start,
  home,
  witness,
}) => {
  const session = await start();
  await say(session, "Hello.");
  expect(tracesIn(home, "**/*.zst")).toEqual(["000001.zst"]);

  // Codex begins a new shard after about 8 MB, and each request repeats this message.
  await say(session, "word ".repeat(160_000), ...Array.from({ length: 12 }, (_unused, turn) => `Turn ${turn}.`));
  await expect.poll(() => tracesIn(home, "**/*.zst")).toEqual([expect.not.stringContaining("000001")]);
  const { spanId: rootId } = await session.submit("Last.");
  expect(await session.query("requests", { rootId })).toMatchObject([
    { bytes: Buffer.byteLength(JSON.stringify(witness.last.body)) },
  ]);
});

test("the trace of a thread that was left goes when Codex unloads it, while Codex runs on", async ({ start, home }) => {
  const session = await start({ codexConfig: { thread_unload_delay_secs: 1 } });
  const first = await say(session, "One.");
  const pid = await codexPid(session);
  const second = await say(session, "/new", "Two.");

  expect(second.threadId).not.toBe(first.threadId);
  await expect
    .poll(() => tracesIn(home, "*/*"), { timeout: 15_000 })
    .toEqual([expect.stringContaining(second.threadId)]);
  expect(await codexPid(session)).toBe(pid);
});
