import { toolCallsOf } from "../../domain/engine/messages.ts";
import { resultsIn } from "../../domain/engine/tool-pairs.ts";
import type { Sized } from "../../domain/sized.ts";
import { inTranscript } from "../../domain/views/link.ts";
import { formatCount } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import type { Turn } from "../conversation/conversation.ts";
import type { Hit } from "../findings/finding.ts";
import { outlinesOf } from "../findings/outlines.ts";
import { roomIn } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsIn } from "../findings/spending.ts";
import { quote } from "../findings/wording.ts";

const LARGE_SHARE = 0.25;
/** Under a tiny budget every result is a large share. */
const MIN_TOKENS = 5000;
/** A session file does not say what the window is. Few are smaller than this, and none than a request that it took. */
const COMMON_WINDOW = 128_000;

function judge(turn: Turn, row: number, room: number | undefined, largest: number): Hit[] {
  const outlines = outlinesOf(turn);
  const limit = Math.max(MIN_TOKENS, (room ?? Math.max(COMMON_WINDOW, largest)) * LARGE_SHARE);
  const { bytes = 0, tokens = estimateTokensIn(bytes), tool } = outlines[row] ?? {};
  if (bytes < limit || tokens < limit) return [];
  // Runtimes cut a result on its way to the model, and write down the whole of it.
  const wasAnswered =
    turn.root.output?.status === "completed" && outlines.slice(row).some(({ role }) => role === "assistant");
  if (wasAnswered && largest > 0 && largest < tokens / 2 && !turn.last("native-compaction")) return [];

  const results = resultsIn(outlines);
  const askedAt = results.findIndex((rows) => rows?.includes(row));
  const asking = turn.said[askedAt];
  const call = asking && toolCallsOf(asking)[results[askedAt]?.indexOf(row) ?? -1];
  const share = (whole: number): string => `${Math.round((100 * tokens) / whole)}% of`;
  return [
    {
      severity: "warning",
      blame: "input",
      weight: tokens,
      cost: { tokens },
      message:
        `One result of ${call?.name ?? tool ?? "a tool"} has about ${formatCount(tokens)} tokens, ` +
        (room
          ? `${share(room)} the ${formatCount(room)} that fit.`
          : `which is ${share(Math.max(COMMON_WINDOW, largest))} a window of ${formatCount(Math.max(COMMON_WINDOW, largest))}; the file does not give the real one.`),
      evidence: call && [`The call was ${quote(`${call.name} ${JSON.stringify(call.arguments)}`)}`],
      fix: "Have the tool return less, by a range, a filter or a limit, or write its output to a file. It is sent again with every request until a compaction drops it.",
      place: inTranscript(turn.id, row - outlines.length),
    },
  ];
}

export const oversizedResult: Rule = {
  id: "oversized-result",
  version: 3,
  needs: [],
  scope: "turn",
  check({ turn }) {
    const outlines = outlinesOf(turn);
    // A token is more than a byte, so a shorter result cannot be too large.
    const isLong = ({ role, bytes }: Sized): boolean => role === "toolResult" && bytes >= MIN_TOKENS;
    if (!outlines.some(isLong)) return undefined;
    const room = roomIn(turn);
    const largest = sizedCallsIn(turn).reduce((most, { tokens }) => Math.max(most, tokens), 0);
    return outlines.flatMap((outline, row) => (isLong(outline) ? judge(turn, row, room, largest) : []));
  },
};
