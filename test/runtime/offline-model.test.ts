import { afterAll, expect, test } from "vitest";
import { OfflineModel } from "../../src/lifecycle/runtime/offline-model/offline-model.ts";
import { item } from "../support/histories.ts";

const model = new OfflineModel();
const { baseUrl, key } = await model.address("plain");
afterAll(() => model.stop());

const post = (body: object, headers: object = { authorization: `Bearer ${key}` }) =>
  fetch(`${baseUrl}/responses`, { method: "POST", headers: { ...headers }, body: JSON.stringify(body) });

async function ask(texts: string[], { cacheKey = "", headers = {} } = {}) {
  const body = { input: texts.map((text) => item("user", text)), prompt_cache_key: cacheKey };
  const stream = await (await post(body, { authorization: `Bearer ${key}`, ...headers })).text();
  const events = stream.match(/(?<=^data: ).*/gm)!.map((json) => JSON.parse(json));
  return { text: events.map(({ delta }) => delta ?? "").join(""), usage: events.at(-1).response.usage };
}

test("it answers only a request with this launch's token", async () => {
  for (const headers of [{}, { authorization: "Bearer another" }])
    expect((await post({ input: [] }, headers)).status).toBe(401);
});

test("it answers from the request alone, the same each time", async () => {
  const asked = ["The deploy key is in vault path ops/42.", "The weather is fine.", "Where is the deploy key?"];
  expect((await ask(asked)).text).toContain("vault path ops/42");
  expect(await ask(asked)).toEqual(await ask(asked));
  expect((await ask(asked.slice(1))).text).toBe("That is not in the context that I was given.");
  expect((await ask(["締め切りは3月14日です。", "締め切りはいつですか？"])).text).toContain("3月14日");
});

test("it summarizes by extraction", async () => {
  const headers = { "x-codex-turn-metadata": '{"request_kind":"compaction"}' };
  const said = ["The ticket is OPS-7731.", "We talked about this and that. ".repeat(200), "Summarize."];
  const { text } = await ask(said, { headers });
  expect(text).toContain("The ticket is OPS-7731.");
  expect(text.length).toBeLessThan(said[1].length / 4);
});

test("it reports as cached the prefix that the last request under the same key had", async () => {
  const cachedOf = async (texts: string[], cacheKey: string) =>
    (await ask(texts, { cacheKey })).usage.input_tokens_details.cached_tokens;
  const { usage } = await ask(["One two three."], { cacheKey: "a" });
  expect(usage.input_tokens_details.cached_tokens).toBe(0);
  expect(await cachedOf(["One two three.", "Four."], "a")).toBe(usage.input_tokens);
  expect(await cachedOf(["One two three.", "Four."], "b")).toBe(0);
});
