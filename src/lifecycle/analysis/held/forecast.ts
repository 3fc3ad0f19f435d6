import { UNTOLD } from "../../domain/held.ts";
import { outlookAfter } from "../compactions/outlook.ts";
import { threadIdOf, type Entry, type Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";
import { Context } from "./context.ts";
import { indexedContext } from "./indexed.ts";
import { stretchOfParts, textPart } from "./text-parts.ts";

export interface Forecast {
  context: Context;
  /** What it is inferred from. */
  basis: string;
  /** Codex's thread is left behind, with all that it kept. */
  leavesThread: boolean;
  /** It does not say what becomes of the instructions, which a compaction or a reset leaves as they were. */
  lacksInstructions: boolean;
}

const untold = (): Context => new Context("modelled", [], { unreadable: UNTOLD });

function inFile(turn: Turn, since: Entry[]): Forecast | undefined {
  const entry = since.findLast(({ root }) => root.indexed?.held);
  const held = entry?.root.indexed?.held;
  if (!entry || !held) return undefined;
  // A thread goes on holding what the transcript drops, and an engine decides anew what to assemble.
  const isOverruled = entry.is("compaction") && !held.ofThread && (threadIdOf(turn) ?? turn.assembly) !== undefined;
  const context = isOverruled ? untold() : indexedContext(entry, held);
  return { context, basis: "the file", leavesThread: !held.ofThread, lacksInstructions: true };
}

function inOwnSession(turn: Turn, since: Entry[]): Forecast | undefined {
  const reset = resetsIn(turn.conversation).find(({ isAsked, entry }) => isAsked && entry.id > turn.id);
  if (reset)
    return { context: new Context("modelled", []), basis: reset.name, leavesThread: true, lacksInstructions: true };

  const compaction = since.findLast((entry) => entry.is("compaction"));
  const outlook = compaction?.is("compaction") ? outlookAfter(compaction) : undefined;
  if (!compaction || !outlook) return undefined;
  const known = { basis: "the compaction's audit", leavesThread: outlook.leavesThread };
  const isOutdated = since.some((entry) => entry.id > compaction.id && entry.is("command") && changesSetup(entry));
  if (isOutdated) return { ...known, context: untold(), lacksInstructions: true };
  const parts = outlook.parts.map(({ source, text }) => textPart(source, "", text));
  const stretch = stretchOfParts(parts, () => ({ rootId: compaction.id, view: "compaction" }));
  const context = new Context("modelled", [stretch], { unreadable: outlook.opaque ? UNTOLD : undefined });
  return { ...known, context, lacksInstructions: false };
}

const changesSetup = ({ root: { input } }: Entry<"command">): boolean =>
  input.changed !== undefined || /^\/(?:engine|runtime|model) \S/i.test(input.text);

/** What the next request would hold, where a compaction or a reset has followed the newest turn. */
export function forecastAfter(turn: Turn): Forecast | undefined {
  const { conversation } = turn;
  const since = conversation.entries.filter(({ id, isRunning }) => id > turn.id && !isRunning);
  return conversation.has("host") ? inOwnSession(turn, since) : inFile(turn, since);
}
