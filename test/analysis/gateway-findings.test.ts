import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { scan } from "../../src/lifecycle/app/commands/scan.ts";
import { sample } from "../support/histories.ts";
import { test } from "../support/home.ts";

test.for([
  ["legacy-48k", { "agent:main:main": ["needed-again"] }],
  [
    "lossless-48k",
    {
      "agent:uncapped:main": ["window-mismatch", "needed-again"],
      "agent:cx:main": ["thread-churn", "empty-compaction", "compaction-loop", "needed-again"],
      "agent:main:main": ["needed-again"],
    },
  ],
  [
    "lossless-128k",
    {
      "agent:main:main": ["cache-miss", "needed-again"],
      "agent:cx:main": ["thread-churn", "cache-miss", "unstable-prefix", "needed-again"],
    },
  ],
] as const)(
  "the real gateway %s has the faults that its requests show",
  { timeout: 120_000 },
  async ([name, faults], { home, skip }) => {
    const archive = sample(`gateway/${name}.tar.xz`) ?? skip("The public samples are not at hand");
    execFileSync("tar", ["-xf", archive, "-C", home, `${name}/state`]);
    const { sessions } = await scan([join(home, name)], {}, { home, signal: new AbortController().signal });
    const flagged = sessions.filter(({ findings }) => findings.length > 0);
    expect(Object.fromEntries(flagged.map(({ key, findings }) => [key, findings.map(({ rule }) => rule)]))).toEqual(
      faults,
    );
  },
);
