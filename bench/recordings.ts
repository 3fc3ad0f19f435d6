import { DEFAULT_SETUP } from "../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../src/lifecycle/runtime/session/manager.ts";
import { recordingFileIn } from "../src/lifecycle/runtime/store/store.ts";
import { writePassThrough } from "./engines.ts";
import { prompt } from "./repeated-turns.ts";

export async function record(home: string, turns: number): Promise<{ id: string; file: string }> {
  const manager = new SessionManager(home);
  const session = await manager.start({
    setup: { ...DEFAULT_SETUP, engine: writePassThrough(home), projection: "structured" },
  });
  for (let turn = 1; turn <= turns; turn += 1) await session.submit(prompt(turn));
  await manager.close();
  return { id: session.id, file: recordingFileIn(session.store.dir) };
}

/** What the window asks for when it shows a session. */
export async function open(home: string, id: string): Promise<void> {
  const manager = new SessionManager(home);
  const session = await manager.open(id);
  const { entries } = await session.query("timeline", { limit: 100, bySource: false });
  if (entries.at(-1)?.status !== "completed") throw new Error("The last turn did not complete");
  await session.query("contextMap", {});
  await session.query("overview", { offset: 0, limit: 6 });
  await session.query("findings", { pins: [] });
  await manager.close();
}
