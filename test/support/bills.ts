import { join } from "node:path";
import { rowsOf } from "../../src/lifecycle/workflows/usage/rows.ts";
import { Usage } from "../../src/lifecycle/workflows/usage/usage.ts";
import { assistant, event } from "./histories.ts";
import { onThisThread } from "./scans.ts";

// Replies with their counts, and the bill for a folder of them.

/** A dollar for each thousand tokens of input, so that sums are easy to check. */
export const PRICES = { input: 1000, output: 10_000, cacheRead: 100, cacheWrite: 0 };
export const configWith = (cost: object = PRICES, more: object = {}) =>
  JSON.stringify({ models: { providers: { acme: { models: [{ id: "m", cost }] } } }, ...more });

export const paid = (input: number, usage: object = {}, fields: object = {}) =>
  assistant("Done.", {
    provider: "acme",
    model: "m",
    usage: { input, output: 10, cacheRead: 0, cacheWrite: 0, ...usage },
    ...fields,
  });

export const onModel = (model = "m") => ({ type: "turn_context", payload: { model } });
export const spent = (input_tokens: number, cached_input_tokens = 0, more: object = {}) =>
  event("token_count", {
    info: { last_token_usage: { input_tokens, cached_input_tokens, output_tokens: 10 } },
    ...more,
  });

export async function billFor(home: string, folder = "state") {
  const usage = new Usage(
    [join(home, folder)],
    { home: join(home, "own"), signal: new AbortController().signal },
    onThisThread,
  );
  const { read } = await usage.read();
  const by = (grouping, scope = {}) =>
    Object.fromEntries(rowsOf(usage.bill, scope, grouping).map((row) => [row.key, row]));
  const parts = async (scope = {}) => {
    const { rows, results } = await usage.partsIn(scope);
    return { rows, results, part: Object.fromEntries(rows.map((row) => [row.key, row])) };
  };
  return { ...usage.summaryOf({}), usage, read, by, parts };
}
