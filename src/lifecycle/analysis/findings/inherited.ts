import { outlineOf, type Outline } from "../../domain/engine/messages.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import type { Turn } from "../conversation/conversation.ts";
import { atRow } from "./links.ts";
import { outlinesOf } from "./outlines.ts";

// Healthy sessions hold unanswered tool calls and empty replies, mostly from turns that were stopped. They are worth
// knowing about, and no engine's fault.

/** Messages that no engine of ours had a hand in, with where each is shown. */
export interface Inherited {
  holder: string;
  outlines: Outline[];
  at(index: number): ViewLink;
}

export const INHERITED = { severity: "info", blame: "input" } as const;

/** A turn of another program's file brings its own messages, and the first after an import that whole history. */
export function inheritedBy(turn: Turn): Inherited | undefined {
  if (!turn.last("engine")) {
    const outlines = outlinesOf(turn);
    return { holder: "The turn", outlines, at: (index) => atRow(turn.id, index - outlines.length) };
  }
  const since = turn.turnBefore?.id ?? 0;
  if (!turn.conversation.steps("import").some(({ id }) => id > since && id < turn.id)) return undefined;
  return {
    holder: "The imported history",
    outlines: turn.history.map(outlineOf),
    at: (index) => atRow(turn.id, index),
  };
}
