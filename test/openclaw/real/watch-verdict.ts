import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { conversationOf } from "../../../src/lifecycle/analysis/conversation/conversation.ts";
import { readWhole } from "../../../src/lifecycle/app/commands/read-whole.ts";
import { ENGINE_METHODS } from "../../../src/lifecycle/domain/engine/methods.ts";
import { NO_SESSION, placesIn } from "../../../src/lifecycle/formats/spool/records.ts";
import { Spool, spoolFilesOf } from "../../../src/lifecycle/formats/spool/spool.ts";
import { namesIn } from "../../../src/lifecycle/support/files.ts";
import type { Call } from "../conversations.ts";
import { GATEWAY } from "./config.ts";

export const LEAK = "Q1 The deploy key is in vault path ops/42";

/** By session key. */
export type Played = Record<string, { say: string; calls: Call[]; requests: any[]; repliedAt: number }[]>;

const CALLS = [...ENGINE_METHODS, "dispose"];
const STEPS = { engine: "factory", reassemble: "assemble" };
/** The stand-in model claims to have read 1,000 tokens of any request, and its config gives Codex no `contextTokens`. */
const OF_THE_MODEL = ["input-truncated", "window-mismatch"];
const FAULTS = {
  leaking: ["history-after-reset"],
  delegating: [],
  unmarked: [],
  owning: ["engine-error", "turn-not-committed"],
};

/** Without what differs between any two runs: ids, times and hashes. */
const lasting = (requests: unknown) =>
  JSON.stringify(requests, (key, value) => (key === "client_metadata" ? undefined : value), 1)
    .replace(/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<=Chunk ID: )\w+|(?<=msg_|fc_)\d+/g, "ID")
    .replace(/\d\d:\d\d(?::\d\d)?|(?<=Wall time: )[\d.]+/g, "TIME");

/** Holds what `watch.ts` left in a folder to what the manual promises. */
export async function judgeWatching(dir: string) {
  const state = join(dir, "state");
  const { bare, recorded, printed }: { bare: Played; recorded: Played; printed: any[] } = JSON.parse(
    readFileSync(join(dir, "watched.json"), "utf8"),
  );
  for (const [key, steps] of Object.entries(bare))
    assert.equal(
      lasting(recorded[key].map(({ requests }) => requests)),
      lasting(steps.map(({ requests }) => requests)),
    );

  const { spool: spoolDir } = placesIn(state);
  assert(namesIn(spoolDir).every((name) => !readFileSync(join(spoolDir, name), "utf8").includes(GATEWAY.token)));
  using unnamed = Spool.of(spoolFilesOf(spoolDir, NO_SESSION));
  const counts = { made: 0, recorded: unnamed.runs.flatMap(({ calls }) => calls).length, traced: 0 };
  const delays: number[] = [];

  for (const [key, steps] of Object.entries(recorded)) {
    const made = steps.flatMap(({ calls }) => calls).filter(({ name }) => name === "factory" || CALLS.includes(name));
    await readWhole(state, { session: key }, { home: join(dir, "home") }, ({ source, status }) => {
      const { entries, turns } = conversationOf(source);
      const shown = entries.flatMap((entry) => entry.steps("engine", "reassemble", ...(CALLS as any))) as any[];
      // An engine that is only made and disposed of is never told the session.
      const named = (calls: Call[]) =>
        calls.flatMap(({ name, params }) => (params.sessionId ? [[name, params.messages]] : []));
      assert.deepEqual(
        named(shown.map(({ kind, input }) => ({ name: STEPS[kind] ?? kind, params: input }))),
        named(made),
        key,
      );
      assert.deepEqual(status.warnings, []);
      [counts.made, counts.recorded] = [counts.made + made.length, counts.recorded + shown.length];

      const traced = turns.flatMap(({ requests }) => requests.flatMap(({ input }) => input.body ?? []));
      const sent = steps.flatMap(({ requests }) => requests);
      assert.deepEqual(traced, sent, key);
      counts.traced += traced.length;
    });

    const lines = printed.filter((line) => line.key === key);
    const told = lines.filter(({ type }) => type !== "finding");
    const expected = steps.map(({ say }) => [
      say === "/new" ? "Reset" : say,
      say.endsWith("fails") ? "failed" : "completed",
    ]);
    assert.deepEqual(
      told.map(({ text, status }) => [text, status]),
      expected,
      key,
    );
    delays.push(...told.flatMap(({ type, printedAt }, at) => (type === "turn" ? printedAt - steps[at].repliedAt : [])));
    const faults = lines.filter(({ rule, severity }) => rule && severity !== "info" && !OF_THE_MODEL.includes(rule));
    assert.deepEqual(
      faults.map(({ rule }) => rule).filter((rule, at, all) => all.indexOf(rule) === at),
      FAULTS[key.split(":")[2]],
      key,
    );
    const next = Object.values(recorded)
      .flat()
      .find(({ repliedAt }) => repliedAt > steps.at(-1)!.repliedAt);
    assert(
      faults.every(({ printedAt }) => printedAt < (next?.repliedAt ?? Infinity)),
      `${key}: a fault was named late`,
    );
  }
  assert.equal(counts.recorded, counts.made);
  const [median, most] = [delays.length >> 1, -1].map((at) => delays.toSorted((a, b) => a - b).at(at));
  console.log(
    `The watch has all ${counts.made} calls and ${counts.traced} requests. It printed a turn ${median} ms after its reply, and at most ${most} ms.`,
  );
}
