import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT, writeFiles } from "../../support/folders.ts";
import { callsDuring } from "../conversations.ts";
import { startModel } from "../model.ts";
import { probingConfig } from "./config.ts";
import { configure, dir, freshState, settled, startGateway } from "./gateway.ts";
import { judgeWatching, LEAK, type Played } from "./watch-verdict.ts";

// Plays one conversation twice, without the recorder and with it, and more with it, while `turnscope watch` runs.

const say = (...texts: string[]) => texts.map((text) => ({ say: text, throws: [] as string[] }));
const COMPARED = { leaking: say(LEAK, "Q2 with a tool", "/compact", "Q3", "/new", "Q4") };
const OTHERS = {
  delegating: say("Q1", "Q2", "/compact", "Q3"),
  unmarked: say("Q1"),
  owning: [
    { say: "Q1", throws: ["assemble"] },
    ...say("Q2 fails"),
    { say: "Q3", throws: ["commitTurn"] },
    ...say("Q4"),
  ],
};

const state = join(dir, "state");
const turnscope = [join(ROOT, "bin", "turnscope.js"), "watch", state, "--json"];
const run = (...flags: string[]) =>
  execFileSync(process.execPath, [...turnscope, ...flags], { stdio: ["ignore", 2, 2] });

using model = await startModel();

async function play(conversations: typeof COMPARED | typeof OTHERS, env = {}) {
  const played: Played = {};
  await using gateway = await startGateway(env);
  for (const [engine, steps] of Object.entries(conversations)) {
    for (const agent of ["main", "codex"]) {
      const key = `agent:${agent}:${engine}`;
      for (const { say: text, throws } of steps) {
        let repliedAt = 0;
        const calls = await callsDuring(dir, { engine, throws }, async () => {
          console.error(`${key}: ${text} → ${await gateway.say(key, text)}`);
          repliedAt = Date.now();
          await settled();
        });
        (played[key] ??= []).push({ say: text, calls, requests: model.take(), repliedAt });
      }
    }
  }
  return played;
}

function startAfresh() {
  freshState();
  configure(probingConfig(dir, model.baseUrl));
}

startAfresh();
const bare = await play(COMPARED);

startAfresh();
run("--install", "--yes");
const printed: object[] = [];
const watch = spawn(process.execPath, turnscope, { stdio: ["ignore", "pipe", 2] });
createInterface(watch.stdout).on("line", (line) => printed.push({ ...JSON.parse(line), printedAt: Date.now() }));
const recorded = await play(
  { ...COMPARED, ...OTHERS },
  { CODEX_ROLLOUT_TRACE_ROOT: join(state, "turnscope", "trace") },
).finally(() => watch.kill());
await once(watch, "close");

writeFiles(dir, { "watched.json": { bare, recorded, printed } });
await judgeWatching(dir);
run("--uninstall", "--yes");
