import { expect, test } from "vitest";
import { ResponseChain } from "../../src/lifecycle/formats/codex/trace/chain.ts";
import { isInCatalog } from "../../src/lifecycle/runtime/harness/codex/catalog.ts";
import { failureOfText } from "../../src/lifecycle/runtime/harness/codex/failures.ts";
import { item } from "../support/histories.ts";

test("a model is in the catalog by the start of its name", () => {
  const known = ["gpt-5.5", "gpt-5.5-mini", "openai/gpt-5.5", "a/b/gpt-5.5", "gpt-5.4", "qwen3"];
  expect(known.map((model) => isInCatalog(model, ["gpt-5.5"]))).toEqual([true, true, true, false, false, false]);
});

test.for([
  ["We’re currently experiencing high demand, which may cause temporary errors.", 500, /does not pass on/],
  ["exceeded retry limit, last status: 429 Too Many Requests", 429, /does not pass on/],
  ["unexpected status 401 Unauthorized: Bad key: x, url: http://127.0.0.1:1/v1/responses", 401, /^Bad key: x$/],
  ['{"error":{"message":"Too long"}}', 400, /^Too long$/],
  ['{"error":"model not found"}', 400, /^model not found$/],
  ["stream disconnected before completion", undefined, /^stream disconnected/],
] as const)("Codex's words are read back: %s", ([text, status, said]) => {
  expect(failureOfText(text)).toEqual({ status, said: expect.stringMatching(said) });
});

test("a request that follows a response which is not in the trace is not captured", () => {
  const [chain, one, two, three] = [new ResponseChain(), item("user", "1"), item("assistant", "2"), item("user", "3")];
  const following = (id: string) => ({ type: "response.create", previous_response_id: id, input: [three] });
  chain.extend("parent", "a", [one], [two]);
  chain.extend("child", "b", [], [one]);
  expect(chain.rebuild("parent", following("a"))).toEqual({
    body: { input: [one, two, three] },
    wire: { previousResponseId: "a", sentItems: 1 },
  });
  expect(chain.rebuild("parent", following("b"))).toEqual({ missing: expect.stringContaining("not in its trace") });
});
