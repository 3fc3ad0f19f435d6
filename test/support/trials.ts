import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { DEFAULT_SETUP, type Setup } from "../../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { Mirror } from "../../src/lifecycle/runtime/store/mirror.ts";
import { newFolder } from "./folders.ts";
import { writePlugin } from "./plugins.ts";

/** A session to play on real Codex and the offline model. */
export interface Trial {
  /** Members on top of an engine that has no fault. Without this or `register`, `setup` names the engine. */
  engine?: string;
  /** More of the plugin's `register`. */
  register?: string;
  setup?: Partial<Setup>;
  history?: object[];
  /** What the user types. */
  steps?: string[];
}

const IMPORTS = `import { delegateCompactionToRuntime } from "openclaw/plugin-sdk/core";`;

/** `assembly(messages)` is what a sound engine would return for these messages. */
const writeEngine = (folder: string, { engine = "", register = "" }: Trial) =>
  writePlugin(
    folder,
    `const size = (message) => JSON.stringify(message.content ?? message.summary).length / 5;
    const assembly = (messages, more) =>
      ({ messages, estimatedTokens: messages.reduce((total, each) => total + size(each), 0), ...more });
    const info = { id: "fixture", name: "Fixture", transcriptSemantics: {
      currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" } };
    const keys = new Set();
    const state = { calls: 0 };
    api.registerContextEngine("fixture", () => ({
      info,
      ingest: async () => ({ ingested: false }),
      assemble: async ({ messages }) => assembly(messages),
      commitTurn: async ({ advancementKey: key }) => ({ status: keys.has(key) ? "duplicate" : keys.add(key) && "committed" }),
      compact: delegateCompactionToRuntime,
      ${engine}
    }));
    ${register}`,
    { imports: IMPORTS },
  );

/** One manager for a whole file, so that Codex and the tokenizer start once. */
export function trials() {
  let manager: SessionManager;
  beforeAll(async () => {
    manager = new SessionManager(newFolder());
    // Codex ends with its last session, so one stays open.
    await (await manager.start({ setup: DEFAULT_SETUP })).submit("Hello.");
  }, 60_000);
  afterAll(async () => {
    await manager.close();
    rmSync(manager.home, { recursive: true, force: true, maxRetries: 3 });
  });

  return async function play(trial: Trial, { task, onTestFinished }) {
    const { setup, history, steps = ["The first question"] } = trial;
    const folder = join(manager.home, "trials", `${task.id}-${randomUUID()}`);
    const engine = (trial.engine ?? trial.register) === undefined ? "legacy" : writeEngine(folder, trial);
    const file = history && join(manager.home, `${randomUUID()}.jsonl`);
    if (file) await new Mirror(file, "history", folder).appendMessages(history as any);

    const session = await manager.start({ setup: { ...DEFAULT_SETUP, engine, ...setup } }, file);
    onTestFinished(() => manager.closeSession(session.id));
    for (const step of steps) {
      await session.submit(step);
      await session.runner.quiet();
    }
    return session;
  };
}
