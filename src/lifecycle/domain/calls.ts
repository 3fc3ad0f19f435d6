import type { HeldItems } from "./held.ts";
import type { Amounts, Tokens } from "./pricing.ts";
import type { CapturedRequest } from "./requests/responses.ts";

/** What a model can be called for, in the order in which a chart stacks them. */
export const CALL_KINDS = {
  chat: "Chat",
  heartbeat: "Heartbeats",
  cron: "Cron jobs",
  subagent: "Sub-agents",
  "memory-flush": "Memory flushes",
  compaction: "Compaction",
  utility: "Utility",
} as const;
export type CallKind = keyof typeof CALL_KINDS;

/** A model call as its source has it, before it is priced. */
export interface CallRecord {
  /** A copy of it in another file has the same. */
  id: number;
  /** It may also be in a session that is not otherwise known to be related, as what a fork inherited is. */
  mayBeCopy?: boolean;
  at: number;
  /** By default that of the turn that it is in. */
  kind?: CallKind;
  /** As OpenClaw's config names it, where that is known. */
  provider?: string;
  model: string;
  usage: Tokens | "incomplete";
  /** In dollars, where the file says. */
  billed?: Amounts;
  /** No dollars were paid for it: a subscription covers it, or the offline model answered. */
  isCovered?: boolean;
  /** It is the sum of a turn's calls on this Codex thread, whose rollout has each. */
  sumOf?: string;
  /** The recorder saw it, and so also what no other file shows. */
  isWatched?: boolean;
  /** In one of our own sessions, its request. */
  stepId?: number;
  /** What it was sent, by a file's index. */
  sent?: Pick<HeldItems, "ofThread" | "fixed" | "earlier" | "own">;
  /** Of one that no turn made, where the recorder kept its body. */
  request?: () => CapturedRequest<object>;
}

/** One line of the ledger. */
export interface Call extends CallRecord {
  kind: CallKind;
  /** The entry that it is in, and the turn if that is one. */
  rootId: number;
  turn?: number;
  /** Its whole input, cached or not. It is 0 where the counts are incomplete. */
  tokens: number;
  /** Of a call that `isCovered`, what it would have cost. */
  cost?: { dollars: number; from: CostSource; shares: Amounts };
}

export const COST_SOURCES = {
  billed: "as the files say it was billed",
  config: "at the config's prices",
  catalog: "at a catalog's list prices",
} as const;
export type CostSource = keyof typeof COST_SOURCES;

/** What a bill can be added up by. */
export const USAGE_GROUPINGS = ["day", "agent", "session", "model", "kind", "part"] as const;
export type UsageGrouping = (typeof USAGE_GROUPINGS)[number];
