import { expect, test } from "vitest";
import { looksTruncated } from "../../src/lifecycle/analysis/rules/input-truncated.ts";

test.for([
  ["ollama's default window", 4096, 5900, 3000, true],
  ["a window that is no power of two", 10_000, 30_000, 3000, true],
  ["a server that skips the tools", 5900, 5900, 9000, false],
  ["a tokenizer that counts a quarter less", 45_000, 60_000, 3000, false],
  ["a request that happens to be window-sized", 8192, 5500, 3000, false],
  ["a short request", 100, 500, 0, false],
] as const)("truncation: %s", ([, reported, messages, tools, expected]) => {
  expect(looksTruncated(reported, { messages, tools })).toBe(expected);
});
