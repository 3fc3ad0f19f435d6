import type { Blame } from "./blame.ts";
import type { TokenGroup } from "./token-groups.ts";

/** `unknown`: no request was captured, or the text could be inside an encrypted summary. */
export type PinState = "not-yet-said" | "present" | "summary" | "gone" | "unknown";

export interface PinAtTurn {
  turn: number;
  state: PinState;
  /** The layers of the request that hold it. */
  keptBy: TokenGroup[];
  /** The step that lost it, while it is gone. */
  goneSince?: string;
  lostBy?: Blame;
  /** It is unknown because it is a credential, and what would show it was masked before it was stored. */
  isMasked?: true;
  /** What this rests on, when it is not a captured request. */
  inferredFrom?: string;
  /** It is about the request still to come after `turn`, which a compaction or a reset has changed. */
  upcoming?: true;
}
