import { expect, test } from "vitest";
import { messageItem } from "../../src/lifecycle/domain/projection/items.ts";
import { readBody } from "../../src/lifecycle/domain/requests/bodies.ts";
import { isOverflow } from "../../src/lifecycle/domain/requests/overflow.ts";
import { requireModelRights } from "../../src/lifecycle/domain/settings/completion-rights.ts";
import { keyVariableOf, withModel } from "../../src/lifecycle/domain/settings/providers.ts";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { turnsOf } from "../../src/lifecycle/runtime/harness/apis/turns.ts";
import { configShape, setupFromConfig } from "../../src/lifecycle/runtime/session/config-file.ts";
import { maskCredentials } from "../../src/lifecycle/support/credentials.ts";
import { retryAfterMs } from "../../src/lifecycle/support/retry-after.ts";
import { ollamaConfig } from "../support/vendors.ts";

const URL = "http://127.0.0.1:1";
const setupOf = (config) => ({ ...DEFAULT_SETUP, ...setupFromConfig(configShape.parse(config), "openclaw.json") });
const using = (entry, id = "own") =>
  setupOf({ agents: { defaults: { model: `${id}/m` } }, models: { providers: { [id]: { baseUrl: URL, ...entry } } } });

test.for([
  [{ apiKey: "ollama-local" }, "ollama", "ollama", "OLLAMA_API_KEY"],
  [{ baseUrl: "https://generativelanguage.googleapis.com/v1" }, "google", "google-generative-ai", "GEMINI_API_KEY"],
  [{}, "google", "google-generative-ai", undefined],
  [{}, "openai", "openai-responses", undefined],
  [{ apiKey: "lmstudio-local" }, "openai", "openai-responses", undefined],
  [{ apiKey: "${OPENAI_API_KEY}" }, "openai", "openai-responses", "OPENAI_API_KEY"],
  [{}, "own", "openai-responses", "OWN_API_KEY"],
  [{ api: "openai-completions" }, "my-proxy", "openai-completions", "MY_PROXY_API_KEY"],
  [{ apiKey: { source: "env", provider: "default", id: "MINE" } }, "own", "openai-responses", "MINE"],
  [{ api: "ollama", models: [{ id: "m", api: "anthropic-messages" }] }, "own", "anthropic-messages", "OWN_API_KEY"],
] as const)("the entry %j of %s speaks %s, with the key in %s", ([entry, id, api, variable]) => {
  const setup = using(entry, id);
  expect([setup.modelSource, setup.api, keyVariableOf(setup)]).toEqual(["endpoint", api, variable]);
});

test.for([
  ["request_too_large", true],
  ["context length exceeded", true],
  ["input exceeds the maximum number of tokens", true],
  ["input token count exceeds the maximum number of input tokens", true],
  ["Input is too long for the model", true],
  ["ollama error: context length exceeded", true],
  [{ status: 400, code: "request_too_large", message: "Too many bytes." }, true],
  [{ status: 413, message: "" }, true],
  [{ status: 413, message: "Request too large on tokens per minute (TPM)" }, false],
  [{ status: 429, message: "Your context size takes too much of your quota" }, false],
  ["The tool's name is too long", false],
] as const)("%j is an overflow: %s", ([said, is]) => {
  expect(isOverflow(typeof said === "string" ? new Error(said) : said)).toBe(is);
});

test.for([
  [{ "retry-after": "2" }, 2000],
  [{ "retry-after": "2", "retry-after-ms": "1500.5" }, 1501],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:30 GMT" }, 20_000],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:01 GMT" }, 0],
  [{ "retry-after": "soon" }, undefined],
  [{}, undefined],
] as const)("the headers %j ask for a wait of %s ms", ([headers, ms]) => {
  expect(retryAfterMs(new Headers(headers), 10_000)).toBe(ms);
});

test.for([
  [{ api: "google-vertex" }, `the API "google-vertex" is not one of openai-responses,`],
  [{ apiKey: "written0ut" }, "own.apiKey must name an environment variable"],
  [{ headers: { "X-Api-Key": "written0ut" } }, "headers.X-Api-Key must name an environment variable"],
  [{ baseUrl: `${URL}?key=written0ut` }, "baseUrl must name its key's variable"],
] as const)("the entry %j is refused when it is used, and its key is not kept", ([entry, message]) => {
  expect(() => using(entry)).toThrow(message);
  const unused = setupOf({ models: { providers: { own: { baseUrl: URL, ...entry } } } });
  expect(JSON.stringify(unused)).not.toContain("written0ut");
  expect(() => withModel({ ...unused, modelSource: "sign-in" }, "own/m")).toThrow(message);
});

test("a model that a plugin names goes only where the session or the config says", () => {
  const local = setupOf(ollamaConfig(URL, "plugin"));
  const bare = { ...DEFAULT_SETUP, modelSource: "endpoint", baseUrl: URL } as const;
  const routes = [
    withModel(local, "qwen3:4b"),
    withModel({ ...local, modelAliases: { quick: "ollama/hf.co/me/tiny" } }, "quick"),
    withModel({ ...local, modelSource: "sign-in", provider: "openai" }, "ollama/qwen3:4b"),
    withModel({ ...local, modelSource: "offline" }, "anthropic/claude"),
    withModel({ ...DEFAULT_SETUP, modelSource: "sign-in" }, "openai/gpt-6-luna"),
    withModel(bare, "openai/gpt-6-luna"),
    withModel({ ...bare, model: "meta/llama" }, "openai/gpt-6-luna"),
  ];
  expect(routes.map(({ modelSource, model }) => `${modelSource} ${model}`)).toEqual([
    "endpoint qwen3:4b",
    "endpoint hf.co/me/tiny",
    "endpoint qwen3:4b",
    "offline claude",
    "sign-in gpt-6-luna",
    "endpoint gpt-6-luna",
    "endpoint openai/gpt-6-luna",
  ]);
  expect(() => withModel(local, "google/gemini")).toThrow("no models.providers.google");
  expect(() => withModel(local, "constructor/x")).toThrow("no models.providers.constructor");
});

test.for([
  [undefined, undefined, undefined],
  ["a/b", undefined, "allowModelOverride"],
  ["a/b", { allowModelOverride: true }, undefined],
  ["a/b", { allowModelOverride: true, allowedModels: ["*"] }, undefined],
  ["a/b", { allowModelOverride: true, allowedModels: [] }, "allowedModels"],
  [undefined, { allowedModels: [], allowedCompletionModels: ["a/b"] }, undefined],
  [undefined, { allowedCompletionModels: ["a/c"] }, "allowedCompletionModels"],
] as any[])("naming the model %s with the rights %j lacks %s", ([model, rights, lacking]) => {
  const ask = () => requireModelRights({ messages: [], model }, "a/b", { id: "p", rights });
  if (lacking) expect(ask).toThrow(`plugins.entries.p.llm.${lacking}`);
  else expect(ask).not.toThrow();
});

test("a tool's result follows its call at once, whatever was said in between", () => {
  const turns = turnsOf([
    { type: "function_call", call_id: "1", name: "read", arguments: "{}" },
    messageItem("user", "Meanwhile."),
    messageItem("assistant", "Waiting."),
    { type: "function_call_output", call_id: "1", output: "Done." },
  ]);
  expect(turns).toMatchObject([
    { role: "assistant", calls: [{ id: "1" }] },
    { role: "user", results: [{ name: "read", text: "Done." }], messages: [[{ text: "Meanwhile." }]] },
    { role: "assistant", results: [] },
  ]);
});

test("a body that is malformed reads as empty, and one of a later API not at all", () => {
  const body = { messages: [null, { content: [7] }], contents: "x", tools: 1 };
  for (const api of ["ollama", "anthropic-messages", "google-generative-ai"] as const)
    expect(readBody({ api, body })?.input).toEqual([]);
  expect(readBody({ api: "later" as any, body })).toBeUndefined();
});

test("a key is masked in a query and in each vendor's header", () => {
  expect(maskCredentials("/m?alt=sse&key=abc12345z x-api-key: abc12345z x-goog-api-key: abc12345z ?key=${NAME}")).toBe(
    "/m?alt=sse&key=[credential] x-api-key: [credential] x-goog-api-key: [credential] ?key=${NAME}",
  );
});
