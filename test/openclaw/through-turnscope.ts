import { join } from "node:path";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import type { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import { writeFiles } from "../support/folders.ts";
import { callsDuring, CONTEXT_WINDOW, PROBE, type Play } from "./conversations.ts";
import type { PlayedStep } from "./log.ts";
import { startModel } from "./model.ts";

/** Codex reports this share of a model's window. */
const REPORTED_SHARE = 0.95;

/** Plays a conversation as `real/play.ts` does, with Turnscope in OpenClaw's place. */
export async function playThroughTurnscope(manager: SessionManager, conversation: Play) {
  using model = await startModel();
  const folder = writeFiles(join(manager.home, conversation.name), { "workspace/notes.md": "NOTES" });
  const { id } = await manager.create({
    setup: {
      ...DEFAULT_SETUP,
      host: "openclaw",
      runtime: conversation.runtime,
      engine: PROBE,
      plugins: { probe: { config: { folder } } },
      workspace: join(folder, "workspace"),
      modelSource: "endpoint",
      baseUrl: model.baseUrl,
      tokenBudget: CONTEXT_WINDOW,
      codexConfig: { model_context_window: Math.ceil(CONTEXT_WINDOW / REPORTED_SHARE) },
    },
  });

  const played: PlayedStep[] = [];
  for (const steps of [conversation.steps, conversation.afterRestart ?? []]) {
    for (const { say, throws } of steps) {
      const session = await manager.open(id);
      const calls = await callsDuring(folder, { engine: conversation.engine, throws }, () => session.submit(say));
      played.push({ say, calls, requests: model.take() });
    }
    await manager.closeSession(id);
  }
  return played;
}
