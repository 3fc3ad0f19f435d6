import { writeFiles } from "../../support/folders.ts";
import { callsDuring, PLAYS } from "../conversations.ts";
import { startModel } from "../model.ts";
import { probingConfig } from "./config.ts";
import { configure, dir, freshState, settled, startGateway } from "./gateway.ts";

// Plays the conversations, and writes `played.json` in the folder where OpenClaw is installed.

freshState();
using model = await startModel();
configure(probingConfig(dir, model.baseUrl));

const played: Record<string, object[]> = {};
for (const part of ["steps", "afterRestart"] as const) {
  await using gateway = await startGateway();
  for (const { name, runtime, engine, [part]: steps = [] } of part === "steps" ? PLAYS : PLAYS.toReversed()) {
    const sessionKey = `agent:${runtime === "codex" ? "codex" : "main"}:${name.replaceAll(" ", "-")}`;
    for (const { say, throws } of steps) {
      const calls = await callsDuring(dir, { engine, throws }, async () => {
        console.error(`${name}: ${say} → ${await gateway.say(sessionKey, say)}`);
        await settled();
      });
      (played[name] ??= []).push({ say, calls, requests: model.take() });
    }
  }
}
writeFiles(dir, { "played.json": played });
