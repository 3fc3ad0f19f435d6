import { DEFAULT_SETUP, type Setup } from "../../src/lifecycle/domain/settings/setup.ts";
import { SessionManager } from "../../src/lifecycle/runtime/session/manager.ts";
import type { Session } from "../../src/lifecycle/runtime/session/session.ts";
import { test as base } from "./home.ts";
import { startWitness } from "./witness.ts";

export const test = base.extend<{
  manager: SessionManager;
  witness: Awaited<ReturnType<typeof startWitness>>;
  /** Starts a session on real Codex. Its model is the witness, unless `modelSource` says otherwise. */
  start: (setup?: Partial<Setup>) => Promise<Session>;
}>({
  async manager({ home }, provide) {
    const manager = new SessionManager(home);
    await provide(manager);
    await manager.close();
  },
  async witness({ task: _task }, provide) {
    const witness = await startWitness();
    await provide(witness);
    witness.close();
  },
  async start({ manager, witness }, provide) {
    const model = { modelSource: "endpoint", baseUrl: witness.baseUrl } as const;
    await provide((setup) => manager.start({ setup: { ...DEFAULT_SETUP, ...model, ...setup } }));
  },
});

/** Sends each text in turn, and returns the last one's result. */
export async function say(session: Session, ...texts: string[]): Promise<any> {
  let result;
  for (const text of texts) ({ result } = await session.submit(text));
  return result;
}
