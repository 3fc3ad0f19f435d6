import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { policyOf } from "../../src/lifecycle/domain/settings/hosts.ts";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { ROOT } from "../support/folders.ts";
import { test } from "../support/home.ts";
import { PLAYS } from "./conversations.ts";
import { describeDifference, differencesBetween, linesOf, readLog, sizeOf, type Difference } from "./log.ts";
import { playThroughTurnscope } from "./through-turnscope.ts";

const BYTES_PER_TOKEN = 4;

/** The manual's table is the list of what may differ. */
function knownDifferences() {
  const [, table] = readFileSync(join(ROOT, "docs", "hosts.md"), "utf8").split("## What still differs");
  const namesIn = (cell: string) => [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => name);
  return table
    .split("\n")
    .map((row) => row.split("|").slice(1, 4).map(namesIn))
    .filter(([, calls = []]) => calls.length > 0)
    .flatMap(([places, calls, fields]) =>
      fields.map((name) => ({
        name: `${name} of ${calls.join()}`,
        covers: ({ conversation, say, call, field }: Difference) =>
          (places.length === 0 || places.some((place) => `${conversation}, ${say}`.includes(place))) &&
          calls.includes(call) &&
          field.replace(/^runtimeContext\./, ".") === name,
      })),
    );
}

test("Turnscope calls an engine as OpenClaw was recorded to, but for what the manual lists", async ({ home }) => {
  const { lines, requestBytes } = readLog();
  const manager = new SessionManager(home);
  const played = await Promise.allSettled(PLAYS.map((play) => playThroughTurnscope(manager, play)));
  await manager.close();

  const differences = PLAYS.flatMap(({ name, runtime }, index) => {
    const result = played[index];
    if (result.status === "rejected") throw result.reason;
    const extraTokens = (requestBytes[runtime] - sizeOf(result.value)) / BYTES_PER_TOKEN;
    expect.soft(Math.abs(extraTokens - policyOf({ host: "openclaw", runtime }).extraRequestTokens)).toBeLessThan(1000);
    return differencesBetween(
      lines.filter(({ conversation }) => conversation === name),
      linesOf(name, result.value),
    );
  });
  const known = knownDifferences();
  const unlisted = differences.filter((difference) => !known.some(({ covers }) => covers(difference)));
  expect.soft(unlisted.map(describeDifference)).toEqual([]);
  expect(known.filter(({ covers }) => !differences.some(covers)).map(({ name }) => name)).toEqual([]);
});
