import { formatCount } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { atMessage } from "../findings/links.ts";
import { isProjected, overheadOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";

const MAX_DRIFT = 0.3;
/** An estimate that is this much too high only has an engine compact sooner, which its author can mend and no operator. */
const HARMLESS_ON_GATEWAY = 2;
/** Under both of these, framing may outweigh the text, and no host decides anything by the figure. */
const SMALL = { count: 200, estimate: 1000 };
/** What an engine may fairly add for a message's framing. */
const TOKENS_PER_MESSAGE = 8;

export const estimateDrift: Rule = {
  id: "estimate-drift",
  version: 3,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const { turn, assembly } = evidence;
    if (!assembly || !isProjected(turn)) return undefined;
    const { messages, estimatedTokens: estimate, systemPromptAddition } = assembly;
    const counted = evidence.assembled.tokens;
    const isFar = (count: number): boolean => Math.abs(estimate - count) > count * MAX_DRIFT;
    if ((counted < SMALL.count && estimate < SMALL.estimate) || !isFar(counted)) return undefined;

    // Engines differ on whether these count, so an estimate is only too high when it is above all of them together.
    const extras = evidence.assembled.thinkingTokens + countTokens(systemPromptAddition ?? "");
    const most = counted + extras + messages.length * TOKENS_PER_MESSAGE;
    if (estimate > counted && (evidence.assembled.hasImage || estimate <= most || !isFar(most))) return undefined;

    if (estimate > counted && estimate < most * HARMLESS_ON_GATEWAY && !turn.conversation.has("host")) return undefined;

    const overhead = overheadOf(turn);
    return {
      severity: "warning",
      blame: "engine",
      weight: Math.abs(estimate - counted),
      message:
        `The engine estimated ${formatCount(estimate)} tokens for messages that count ${formatCount(counted)}` +
        (overhead ? `, and the runtime added ${formatCount(overhead)} of its own.` : "."),
      subject: String(estimate > counted),
      fix:
        estimate > counted
          ? "Estimate from the text of the returned messages alone. Their JSON also holds usage, timestamps and ids, which no model is sent."
          : "Estimate from the returned messages, tool calls included. Characters ÷ 4 is several times too low for CJK text.",
      place: atMessage(turn, "inAssembly", undefined),
    };
  },
};
