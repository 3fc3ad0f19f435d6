import type { BrowserWindow } from "electron";
import { messageOf, parseInput } from "../lifecycle/support/errors.ts";
import { CALL_CHANNEL, CHANGED_CHANNEL, type Reply } from "../preload/bridge.ts";
import { requests, type Handlers, type Method } from "../preload/contract.ts";

/** Streaming and protocol traffic change things far faster than anyone reads. */
const NOTIFY_INTERVAL_MS = 60;

const isMethod = (name: unknown): name is Method => typeof name === "string" && Object.hasOwn(requests, name);

/** Answers the window's own page, and nobody else. */
export function serveWindow({ webContents }: BrowserWindow, handlers: Handlers): void {
  webContents.ipc.handle(CALL_CHANNEL, async (event, method: unknown, request: unknown): Promise<string> => {
    let reply: Reply<unknown>;
    try {
      if (event.senderFrame !== webContents.mainFrame || !isMethod(method)) throw new Error("No such call");
      const handle = handlers[method] as (request: unknown) => unknown;
      reply = { value: await handle(parseInput<unknown>(requests[method], request, "That is not valid")) };
    } catch (error) {
      reply = { error: messageOf(error) };
    }
    return JSON.stringify(reply);
  });
}

export function changeNotifier(window: BrowserWindow): () => void {
  let pending: NodeJS.Timeout | undefined;
  return () => {
    pending ??= setTimeout(() => {
      pending = undefined;
      if (!window.isDestroyed()) window.webContents.send(CHANGED_CHANNEL);
    }, NOTIFY_INTERVAL_MS);
  };
}
