import type { Blame } from "./blame.ts";
import type { TokenGroup } from "./token-groups.ts";

/** What an answer about the model's context rests on, the best first. */
export const EVIDENCE = {
  captured: "the request",
  thread: "Codex's thread",
  assembled: "the engine's assembly",
  inferred: "the file",
  modelled: "what was last kept",
} as const;
export type Evidence = keyof typeof EVIDENCE;

/** `not-sent`: no request of the turn is on record, so the model held nothing. */
export type PinState = "not-yet-said" | "not-sent" | "present" | "summary" | "gone" | "unknown";

export interface PinAtTurn {
  turn: number;
  state: PinState;
  /** The layers of the request that hold it. */
  keptBy: TokenGroup[];
  /** The workspace file whose instructions hold it. */
  file?: string;
  /** The step that lost it, while it is gone. */
  goneSince?: string;
  lostBy?: Blame;
  /** Why it is unknown, as a sentence without its full stop. */
  doubt?: string;
  /** It is unknown because it is a credential, and what would show it was masked before it was stored. */
  isMasked?: true;
  evidence?: Evidence;
  /** That in words, unless it is a captured request. */
  inferredFrom?: string;
  /** It is about the request still to come after `turn`, which a compaction or a reset has changed. */
  upcoming?: true;
}
