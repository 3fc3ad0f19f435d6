import { expect, test } from "vitest";
import { visible } from "../../src/lifecycle/support/visible.ts";

test("controls and bidi overrides are spelled out, and right-to-left text and line ends are left alone", () => {
  expect(visible("a\u202Egnp.exe\u001B[2J\u009B\r")).toBe(String.raw`a\u202egnp.exe\u001b[2J\u009b\u000d`);
  expect(visible("שלום\u200F 👩‍💻\r\n\tx")).toBe("שלום\u200F 👩‍💻\n\tx");
});

test("JSON keeps its meaning", () => {
  const value = { "k\u2066": "\\\u202E\u0085\r\n" };
  const json = visible(JSON.stringify(value));
  expect([JSON.parse(json), /^[ -~]*$/.test(json)]).toEqual([value, true]);
});
