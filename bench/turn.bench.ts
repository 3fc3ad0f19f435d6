import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DEFAULT_SETUP } from "../src/lifecycle/domain/settings/setup.ts";
import { launchFor, type LocalLaunch } from "../src/lifecycle/runtime/harness/codex/launch.ts";
import { OfflineModel } from "../src/lifecycle/runtime/offline-model/offline-model.ts";
import { SessionManager } from "../src/lifecycle/runtime/session/manager.ts";
import { median, millisecondsOf, type Figure } from "./frame.ts";

// What hosting and recording add to a turn. Each side gets a new Codex and model, and one turn to warm up.

const TURNS = 100;
const RUNS = 5;

async function converse(say: (text: string) => Promise<unknown>, finish?: () => Promise<unknown>): Promise<number> {
  await say("Hello.");
  const total = await millisecondsOf(async () => {
    for (let turn = 1; turn <= TURNS; turn += 1) await say(`Note ${turn}: the build takes a while, so keep the cache.`);
    await finish?.();
  });
  return total / TURNS;
}

async function recorded(home: string): Promise<number> {
  const manager = new SessionManager(home);
  try {
    const session = await manager.start({ setup: DEFAULT_SETUP });
    const say = async (text: string): Promise<void> => {
      const { result } = await session.submit(text);
      if (!("status" in result) || result.status !== "completed") throw new Error(JSON.stringify(result));
    };
    // A query is answered only when everything before it is stored.
    return await converse(say, () => session.query("fault", undefined));
  } finally {
    await manager.close();
  }
}

interface RpcMessage {
  id?: number;
  method?: string;
  error?: { message: string };
  result?: { thread?: { id: string } };
  params?: { turn?: { status: string } };
}

async function bare(home: string): Promise<number> {
  const model = new OfflineModel();
  const { command, args, env } = launchFor(DEFAULT_SETUP, await model.address("plain"), home) as LocalLaunch;
  const codex = spawn(command, args, { env, cwd: home, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface(codex.stdout)[Symbol.asyncIterator]();
  let lastId = 0;

  async function call(method: string, params: object, until?: string): Promise<RpcMessage> {
    const id = (lastId += 1);
    codex.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    for (;;) {
      const message = JSON.parse(String((await lines.next()).value)) as RpcMessage;
      if (message.error) throw new Error(message.error.message);
      if (until ? message.method === until : message.id === id) return message;
    }
  }

  try {
    await call("initialize", { clientInfo: { name: "bare", version: "1" } });
    const threadId = (await call("thread/start", { model: DEFAULT_SETUP.model })).result?.thread?.id;
    return await converse(async (text) => {
      const { params } = await call("turn/start", { threadId, input: [{ type: "text", text }] }, "turn/completed");
      if (params?.turn?.status !== "completed") throw new Error(JSON.stringify(params));
    });
  } finally {
    codex.stdin.end();
    await Promise.all([once(codex, "exit"), model.stop()]);
  }
}

export default async function* turn(scratch: string): AsyncGenerator<Figure> {
  const product: number[] = [];
  const baseline: number[] = [];
  for (let run = 0; run < RUNS; run += 1) {
    baseline.push(await bare(mkdtempSync(join(scratch, "bare-"))));
    product.push(await recorded(mkdtempSync(join(scratch, "recorded-"))));
  }
  yield {
    what: `a recorded turn with legacy, over ${TURNS} turns`,
    unit: "ms",
    product: median(product),
    baseline: median(baseline),
    against: "a bare JSON-RPC client",
    atMost: 1.25,
  };
}
