import { formatCount, sum } from "../../support/basics.ts";
import { Conversation, threadIdOf, type Turn } from "../conversation/conversation.ts";
import type { Part } from "../held/context.ts";
import { contextOfCall } from "../held/evidence.ts";
import { sectionsOf } from "../requests/sections.ts";
import { missedBy, type SizedCall } from "./spending.ts";
import { quote } from "./wording.ts";
/** Why a call did not begin as the one before did. */
export interface PrefixChange {
  kind: "thread" | "instructions" | "dropped" | "rewritten" | "none" | "unseen";
  /** A whole sentence, without its full stop. */
  what: string;
}

const isInstruction = ({ layer }: Part): boolean => layer === "runtime" || layer === "addition";

function changedInstructions(was: Part, now: Part): string {
  const [before, after] = [was, now].map(({ text }) => text.split("\n")) as [string[], string[]];
  const line = after.find((each, at) => each !== before[at]) ?? "";
  const topic = sectionsOf(now.text, now.author ?? "openclaw").find(({ text }) => text.includes(line));
  return `The instructions changed${topic?.name ? ` in ${topic.name}` : ""}, at ${quote(line)}`;
}

/** With only the transcript, a context that stays the same size while messages are added has lost its oldest. */
function inferredChange(wasCut: boolean, now: SizedCall, engine: string | undefined): PrefixChange {
  if (wasCut)
    return {
      kind: "dropped",
      what: `The counts show that ${engine ?? "something"} drops old messages as new ones come`,
    };
  const cached =
    now.usage.cacheRead > 0
      ? `only the first ${formatCount(now.usage.cacheRead)} tokens were cached`
      : "nothing was cached";
  return { kind: "unseen", what: `The transcript only grew, and ${cached}` };
}

export function prefixChangeBetween(conversation: Conversation, before: SizedCall, now: SizedCall): PrefixChange {
  const [earlier, later] = [before, now].map(({ turn }) => conversation.turn(turn)) as [Turn, Turn];
  if (threadIdOf(earlier) !== threadIdOf(later))
    return { kind: "thread", what: "Each began a new Codex thread, with the history written anew" };
  const [was, is] = [contextOfCall(earlier, before), contextOfCall(later, now)];
  if (!was || !is || is.evidence === "inferred" || was.evidence !== is.evidence)
    return inferredChange(
      is?.doubt?.tokens !== undefined && is.doubt.cause !== was?.doubt?.cause,
      now,
      conversation.source.around?.gateway?.engine,
    );

  const [old, fresh] = [was, is].map(({ parts }) => parts.map(({ part }) => part)) as [Part[], Part[]];
  const at = old.findIndex(({ key }, index) => key !== fresh[index]?.key);
  const [gone, come] = [old[at], fresh[at]];
  // A runtime may take back what it added to the last prompt, which costs little.
  if (!gone || !come || sum(old.slice(at), ({ tokens }) => tokens) < missedBy(now, before) / 2)
    return is.evidence === "captured"
      ? { kind: "none", what: "The request began just as the one before did" }
      : { kind: "unseen", what: "The messages only grew, so the instructions changed or the provider did not cache" };
  if (isInstruction(gone) && isInstruction(come))
    return { kind: "instructions", what: changedInstructions(gone, come) };
  return old.slice(at).some(({ key }) => key === come.key)
    ? {
        kind: "dropped",
        what: `The oldest messages were dropped each time, the last time from ${gone.role} ${quote(gone.text)} on`,
      }
    : { kind: "rewritten", what: `An old message changed, from ${quote(gone.text)} to ${quote(come.text)}` };
}
