import { formatCount } from "../../support/basics.ts";
import type { Saving } from "./saving.ts";

const ACTORS = { engine: "The engine", codex: "Codex", runtime: "The built-in runtime" };
/** A compaction that frees less than this share of the conversation was not worth its model call. */
const WORTHWHILE_SHARE = 0.1;

/** What one layer did in a compaction. */
export interface LayerOutcome {
  layer: keyof typeof ACTORS;
  spanId: number;
  ok: boolean;
  compacted: boolean;
  reason?: string;
  /** Absent without an audit, and in a file that is too large to tokenize. */
  saving?: Saving;
}

export const freedLittle = ({ before, freed }: Saving): boolean =>
  freed !== undefined && freed < before * WORTHWHILE_SHARE;

function describeSaving(saving: Saving): string {
  const { before, after, encrypted, reported, freed = 0 } = saving;
  const change = (from: number, to: number): string => `${formatCount(from)} → ${formatCount(to)}`;
  const verdict = freedLittle(saving) ? `, but freed ${freed > 0 ? "next to nothing" : "nothing"}` : "";
  const summary = encrypted ? `, plus an encrypted summary${reported ? "" : " of unknown size"}` : "";
  const requests = reported ? `; ${change(reported.before, reported.after)} in the requests on either side` : "";
  return `${verdict}: ${change(before, after)} tokens of conversation${summary}${requests}`;
}

/** One sentence, for the timeline, the Compaction pane and the terminal alike. */
export function describeLayer({ layer, ok, compacted, reason, saving }: LayerOutcome): string {
  const why = reason?.replace(/\.$/, "");
  if (!ok || !compacted) return `${ACTORS[layer]} ${ok ? "did not compact" : "failed"}: ${why ?? "no reason given"}.`;
  return `${ACTORS[layer]} compacted${saving ? describeSaving(saving) : ""}${why ? ` (${why})` : ""}.`;
}
