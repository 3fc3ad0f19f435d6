import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import { textOf } from "../../../src/lifecycle/domain/engine/messages.ts";
import { SessionManager } from "../../../src/lifecycle/runtime/session/manager.ts";
import type { Session } from "../../../src/lifecycle/runtime/session/session.ts";
import { Mirror } from "../../../src/lifecycle/runtime/store/mirror.ts";
import { serve } from "../../../src/lifecycle/support/rpc.ts";

// Turnscope in a process of its own, so that the campaign can kill it.

const manager = new SessionManager(process.argv[2]);
let session: Session;
const outcomes: Promise<unknown>[] = [];

const api = {
  start: async (setup) => (session = await manager.start({ setup })).id,
  open: async (id: string) => void (session = await manager.open(id)),
  close: () => manager.closeSession(session.id),
  say: async (text: string) => (await session.submit(text, { attended: true })).result as any,
  /** Sends without waiting, and returns the cause if the message was refused. */
  async send(text: string) {
    const outcome = session.submit(text, { attended: true }).then(() => undefined, String);
    outcomes.push(outcome);
    return Promise.race([outcome, new Promise<undefined>((resolve) => setImmediate(resolve, undefined))]);
  },
  finish: async () => void (await Promise.all(outcomes.splice(0))),
  breakAt: (step) => void (session.runner.stepper.breakpoints = new Set([step])),
  isPaused: () => session.status.pause !== undefined,
  resume() {
    session.runner.stepper.breakpoints = new Set();
    session.runner.stepper.resume("continue");
  },
  timeline: async () => (await session.query("timeline", { limit: 100 })).entries,
  /** As the file has it. */
  transcript: async () =>
    (await new Mirror(session.store.mirror.file, "", "").messages()).map((message) => ({
      role: message.role,
      text: textOf(message),
    })),
};
export type App = typeof api;

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
serve(connection, api);
connection.listen();
process.on("disconnect", () => void manager.close());
// Past a limit on file size, a write is to fail as it does on a full disk.
process.on("SIGXFSZ", () => undefined);
