import type { ChangeNotice } from "../lifecycle/app/state.ts";
import { fieldName, inUsersWords } from "../lifecycle/app/wording.ts";
import { parseInput } from "../lifecycle/support/validation.ts";
import type { Reply } from "../preload/bridge.ts";
import { requests, type Handlers, type Method } from "../preload/contract.ts";

/** Streaming and protocol traffic change things far faster than anyone reads. */
const NOTIFY_INTERVAL_MS = 120;

const isMethod = (name: unknown): name is Method => typeof name === "string" && Object.hasOwn(requests, name);

/** Resolves with a `Reply` as JSON. */
export type Answer = (method: unknown, request: unknown) => Promise<string>;

/** Checks each call against the contract before its handler sees it. */
export function answering(handlers: Partial<Handlers>): Answer {
  return async (method, request) => {
    let reply: Reply<unknown>;
    try {
      if (!isMethod(method) || !handlers[method]) throw new Error("No such call");
      const handle = handlers[method] as (request: unknown) => unknown;
      reply = { value: await handle(parseInput<unknown>(requests[method], request, "That is not valid", fieldName)) };
    } catch (error) {
      reply = { error: inUsersWords(error) };
    }
    return JSON.stringify(reply);
  };
}

/** Tells the page of changes, in batches that hold the newest notice about each conversation. */
export function changeNotifier(tell: (notices: ChangeNotice[]) => void): (notice?: ChangeNotice) => void {
  const unsent = new Map<string, ChangeNotice>();
  let pending: NodeJS.Timeout | undefined;
  let nextAt = 0;
  function send(): void {
    [pending, nextAt] = [undefined, performance.now() + NOTIFY_INTERVAL_MS];
    tell([...unsent.values()]);
    unsent.clear();
  }
  return (notice) => {
    if (notice) unsent.set(notice.conversation, notice);
    pending ??= setTimeout(send, Math.max(0, nextAt - performance.now()));
  };
}
