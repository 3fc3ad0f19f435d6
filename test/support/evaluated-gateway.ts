import { join } from "node:path";
import { countTokens } from "../../src/lifecycle/support/tokens.ts";
import { filler } from "./played-sessions.ts";
import { named, put } from "./state-folder.ts";
import { sessionOf, times } from "./story.ts";

/** A gateway on the built-in runtime, in which a long chat is followed by heartbeats that each pay for all of it. */
export function beatingGateway(home: string, plugins = {}) {
  const dir = join(home, "gateway");
  let tokens = 12_000;
  const chat = times(12, (n) => {
    const [say, before] = [`${n > 1 ? `After ORD-${99 + n}, ` : ""}take ORD-${100 + n}. ${filler(2500)}`, tokens];
    tokens += countTokens(say) + 2;
    return { say, usage: [tokens, n > 1 ? before : 0] as [number, number] };
  });
  const beats = times(12, () => ({
    say: "[OpenClaw heartbeat poll]",
    reply: "HEARTBEAT_OK",
    pause: 1800,
    usage: [tokens + 10] as [number],
  }));
  const lines = named("chat", sessionOf([chat, beats]));
  for (const { message } of lines) if (message?.model) message.provider = "acme";
  put(dir, "agents/main/sessions/chat.jsonl", lines);
  const model = { id: "m1", contextWindow: 100_000, cost: { input: 5, output: 20, cacheRead: 0.5, cacheWrite: 0 } };
  const acme = { baseUrl: "http://127.0.0.1:9/v1", apiKey: "sk-written-out-0123456789", models: [model] };
  const configFile = put(
    dir,
    "openclaw.json",
    `{\n  // Ours\n  agents: {\n    defaults: {\n      model: "acme/m1",\n      heartbeat: { every: "30m" },\n    },\n  },\n  models: ${JSON.stringify({ providers: { acme } }, undefined, 2).replaceAll("\n", "\n  ")},\n  plugins: ${JSON.stringify(plugins, undefined, 2).replaceAll("\n", "\n  ")},\n}\n`,
  );
  return { dir, configFile };
}
