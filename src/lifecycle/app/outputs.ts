import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { readJson5Sync } from "../support/json-files.ts";
import type { OutputKind } from "../support/output.ts";

// What Turnscope writes where the user says, and how an earlier one of each is told from the user's other files.

/** A file that cannot be read as one is none. */
function passes(test: () => boolean): boolean {
  try {
    return test();
  } catch {
    return false;
  }
}

const jsonWith = (name: string, ...fields: string[]): OutputKind => ({
  name,
  holds: (_start, path) => passes(() => fields.every((field) => field in (readJson5Sync(path) as object))),
});

const beginning = (name: string, pattern: RegExp): OutputKind => ({ name, holds: (start) => pattern.test(start) });

export const OUTPUTS = {
  page: beginning("a report of Turnscope's", /^<!doctype html><html lang="en"><head>.*?Turnscope<\/title>/s),
  junit: beginning("a JUnit report", /^(?:<\?xml[^>]*>\s*)?<testsuites?\b/),
  baseline: jsonWith("a baseline", "version", "known"),
  scenario: jsonWith("a scenario that Turnscope saved", "version", "steps"),
  evaluation: beginning("an evaluation", /^\{\s*"version": \d+,\s*"id": "[^"]*",\s*"title":/),
  /** A session's own recording has no title in it. */
  recording: {
    name: "an exported recording",
    mode: 0o600,
    holds: (_start, path) =>
      passes(() => {
        using db = new DatabaseSync(new URL(`${pathToFileURL(path).href}?immutable=1`), { readOnly: true });
        return db.prepare("SELECT 1 FROM about LEFT JOIN spans").get() !== undefined;
      }),
  },
} satisfies Record<string, OutputKind>;
