import type { Conversation } from "../../analysis/conversation/conversation.ts";
import { callsIn } from "../../analysis/ledger/ledger.ts";
import { mask } from "../../support/secrets.ts";
import type { PackedCalls } from "./packed-calls.ts";
import type { FoundSession } from "./scanned.ts";

/** A session's part of the bill. */
export interface BilledSession extends FoundSession {
  /** It begins with a copy of another session. */
  isFork?: boolean;
  calls: PackedCalls;
  switches: Switch[];
}

export interface Switch {
  at: number;
  of: "engine" | "model";
  from: string;
  to: string;
}

/** Where a session's chat went on with another engine or model. Only the recorder knows of engines. */
export function switchesIn({ turns }: Conversation): Switch[] {
  const last: Partial<Record<Switch["of"], string>> = {};
  return turns.flatMap((turn) => {
    const call = callsIn(turn).find(({ kind }) => kind === "chat");
    const now = { engine: turn.root.input.setup.engine, model: call?.model };
    return (["engine", "model"] as const).flatMap((of) => {
      const [from, to] = [last[of], call && now[of]];
      if (to) last[of] = to;
      return from && to && from !== to ? { at: turn.root.startedAt, of, from: mask(from), to: mask(to) } : [];
    });
  });
}
