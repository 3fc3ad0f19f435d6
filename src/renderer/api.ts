import type { Bridge, Reply } from "../preload/bridge.ts";
import type { Method, Request, Response } from "../preload/contract.ts";

declare global {
  interface Window {
    turnscope: Bridge;
  }
}

export async function call<M extends Method>(method: M, request: Request<M>): Promise<Response<M>> {
  const reply = JSON.parse(await window.turnscope.call(method, request)) as Reply<Response<M>>;
  if ("error" in reply) throw new Error(reply.error);
  return reply.value;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Runs `work` now or, if it is running, once more when it ends. Bursts of changes then cost two runs. */
export function coalesced(work: () => Promise<void>): () => void {
  let state: "idle" | "running" | "again" = "idle";
  const run = (): void => {
    if (state !== "idle") return void (state = "again");
    state = "running";
    void work().finally(() => {
      const again = state === "again";
      state = "idle";
      if (again) run();
    });
  };
  return run;
}
