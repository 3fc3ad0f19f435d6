import type { AssembleResult } from "../../domain/engine/contract.ts";
import type { Step } from "../../domain/source.ts";
import { withoutCommands } from "../../domain/turn/command-messages.ts";
import type { Entry, Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";

// No engine reports what it kept, so an audit compares an assembly from before `compact` with one from after. Asking a
// plugin for one can make it compact, so those of the turns on either side serve wherever none was asked for.

export interface AssembliesAround {
  before?: AssembleResult;
  after?: AssembleResult;
  /** The engine was not asked for `before`, which is what it last assembled and what was said since. */
  inferred: boolean;
}

/** The compactions between the same two turns as `entry`, and those turns. */
function surroundingsOf({ conversation, id }: Entry): { previous?: Turn; next?: Turn; compactions: Entry[] } {
  const previous = conversation.turns.findLast((turn) => turn.id < id);
  const next = conversation.turn((previous?.root.turn ?? 0) + 1);
  const compactions = conversation
    .ofKind("compaction")
    .filter((each) => each.id > (previous?.id ?? 0) && each.id < (next?.id ?? Infinity) && each.last("compact"));
  return { previous, next, compactions };
}

const isComparable = (earlier: Entry, later: Entry): boolean =>
  earlier.engine?.id === later.engine?.id &&
  !resetsIn(later.conversation).some(({ entry: { id } }) => id > earlier.id && id < later.id);

function heldBefore(entry: Entry): AssembleResult {
  const { previous, compactions } = surroundingsOf(entry);
  const last = compactions.findLast((each) => each.id < entry.id && each.assembly) ?? previous;
  const assembly = last && isComparable(last, entry) ? last.last("assemble")?.output : undefined;
  if (!last || !assembly) return { messages: entry.history, estimatedTokens: 0 };
  return { ...assembly, messages: [...assembly.messages, ...last.said] };
}

/** The step that shows what `compact` left, once it has ended. Of several compactions in a row, only one gets it. */
export function revealingStep(entry: Entry, { id }: Step<"compact">): Step<"assemble"> | undefined {
  const own = entry.steps("assemble").find((each) => each.id > id);
  if (own || !entry.is("compaction") || !entry.engine) return own;
  const { next, compactions } = surroundingsOf(entry);
  const credited = compactions.findLast((each) => each.last("compact")?.output?.compacted) ?? compactions[0];
  const step = next && credited?.id === entry.id && isComparable(entry, next) ? next.steps("assemble")[0] : undefined;
  return step?.output && step;
}

const conversationIn = (assembly: AssembleResult | undefined): AssembleResult | undefined =>
  assembly && { ...assembly, messages: withoutCommands(assembly.messages) };

export function assembliesAround(entry: Entry, step: Step<"compact">): AssembliesAround {
  const asked = entry.steps("assemble").findLast(({ id }) => id < step.id);
  const inferred = !asked && entry.engine !== undefined;
  return {
    before: conversationIn(inferred ? heldBefore(entry) : asked?.output),
    after: conversationIn(revealingStep(entry, step)?.output),
    inferred,
  };
}
