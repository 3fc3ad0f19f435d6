import { formatCount } from "../../support/basics.ts";
import type { Saving } from "./saving.ts";

export const ACTORS = { engine: "The engine", codex: "Codex", runtime: "The built-in runtime" };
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
  /** The engine was not asked what it kept, and no turn has shown it yet. */
  awaitsTurn?: true;
}

export const freedLittle = ({ before, freed }: Saving): boolean =>
  freed !== undefined && freed < before * WORTHWHILE_SHARE;

/** The engine said that it did nothing, but its audit shows that it had compacted since the last turn. */
export const compactedUnasked = ({ layer, compacted, saving }: LayerOutcome): boolean =>
  layer === "engine" && !compacted && saving?.freed !== undefined && saving.freed > 0 && !freedLittle(saving);

function describeSaving(saving: Saving): string {
  const { before, after, encrypted, reported, freed = 0 } = saving;
  const change = (from: number, to: number): string => `${formatCount(from)} → ${formatCount(to)}`;
  const verdict = freedLittle(saving) ? `, but freed ${freed > 0 ? "next to nothing" : "nothing"}` : "";
  const summary = encrypted ? `, plus an encrypted summary${reported ? "" : " of unknown size"}` : "";
  // Our count of the text is of no use where the model cannot have had it all.
  if (reported && before > reported.before)
    return `${verdict}: ${change(reported.before, reported.after)} tokens in the requests on either side`;
  const requests = reported ? `; ${change(reported.before, reported.after)} in the requests on either side` : "";
  return `${verdict}: ${change(before, after)} tokens of conversation${summary}${requests}`;
}

/** For the timeline, the Compaction pane and the terminal alike. */
export function describeLayer(outcome: LayerOutcome): string {
  const { layer, ok, compacted, reason, saving, awaitsTurn } = outcome;
  const why = reason?.replace(/\.$/, "");
  if (ok && compacted) {
    const sequel = awaitsTurn ? " The next turn will show what it kept." : "";
    return `${ACTORS[layer]} compacted${saving ? describeSaving(saving) : ""}${why ? ` (${why})` : ""}.${sequel}`;
  }
  const unasked = saving && compactedUnasked(outcome) ? ` It compacted by itself${describeSaving(saving)}.` : "";
  return `${ACTORS[layer]} ${ok ? "did not compact" : "failed"}: ${why ?? "no reason given"}.${unasked}`;
}
