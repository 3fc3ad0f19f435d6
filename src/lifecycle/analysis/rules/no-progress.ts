import { settingTo } from "../../domain/settings/gateway-settings.ts";
import { SHORT_RESULT_BYTES } from "../../domain/sized.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { numberOf } from "../conversation/conversation.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsIn } from "../findings/spending.ts";
import {
  placeOfUse,
  readUse,
  resultOf,
  resultOutlineOf,
  spentOnUses,
  toolUsesIn,
  type ToolUse,
} from "../findings/tool-uses.ts";
import { listed, quote } from "../findings/wording.ts";
/** A few tries are worth making, unless each is dear. */
const MIN_REPEATS = { any: 10, dear: 5 };
const DEAR_TOKENS = 400_000;
/** A loop can go round several calls, and goes round more than twice. Work that is only done again is `needed-again`'s. */
const LOOP = { longest: 6, rounds: 3 };
/** Only what is this alike in size is read. */
const ALIKE_BYTES = 24;
/** A search that finds nothing fails too, and says no more than that. */
const BARE_FAILURE = /^\S+ [^]{0,120}(?:code|status):? ?1\W*(?:Original\W*)?(?:Output:)?\W*$|"output":""/;

const areAlike = (a = 0, b = 0): boolean => Math.abs(a - b) <= ALIKE_BYTES;
const callSizeOf = ({ turn, row }: ToolUse): number | undefined => {
  const { calls, callBytes } = outlinesOf(turn)[row] ?? {};
  return calls?.length === 1 ? callBytes : undefined;
};

function mayRepeat(use: ToolUse, earlier: ToolUse): boolean {
  const [now, then] = [resultOutlineOf(use), resultOutlineOf(earlier)];
  if (!now || !then || !areAlike(now.bytes, then.bytes)) return false;
  if (use.print === earlier.print) return true;
  const [size, earlierSize] = [callSizeOf(use), callSizeOf(earlier)];
  const differs = size !== undefined && earlierSize !== undefined && !areAlike(size, earlierSize);
  return now.bytes <= SHORT_RESULT_BYTES && !(differs && now.hasFailed === false);
}

function isRepeat(use: ToolUse, earlier: ToolUse): boolean {
  if (!mayRepeat(use, earlier) || resultOf(use).text !== resultOf(earlier).text) return false;
  const [now, then] = [readUse(use), readUse(earlier)];
  if (now.gist === then.gist) return true;
  return now.failure !== undefined && now.failure === then.failure && !BARE_FAILURE.test(now.failure);
}

/** The longer stretches of calls of which each is like one just before it. */
function runsIn(all: ToolUse[], among: ToolUse[], isLike: typeof isRepeat): ToolUse[][] {
  const [candidates, runs] = [new Set(among), [[]] as ToolUse[][]];
  for (const [at, use] of all.entries()) {
    const repeats =
      candidates.has(use) && all.slice(Math.max(0, at - LOOP.longest), at).some((each) => isLike(use, each));
    if (repeats) runs.at(-1)?.push(use);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs.filter(({ length }) => length >= LOOP.rounds);
}

export const noProgress: Rule = {
  id: "no-progress",
  version: 2,
  needs: [],
  scope: "turn",
  check({ turn }) {
    const uses = toolUsesIn(turn);
    const suspects = uses.length > MIN_REPEATS.dear ? runsIn(uses, uses, mayRepeat).flat() : [];
    if (suspects.length < MIN_REPEATS.dear) return undefined;
    const kindOfUse = (use: ToolUse): string => readUse(use).failure ?? readUse(use).gist;
    const repeats = runsIn(uses, suspects, isRepeat)
      .filter((run) => run.length >= new Set(run.map(kindOfUse)).size * LOOP.rounds)
      .flat();
    const cost = spentOnUses(repeats);
    const least = (cost.tokens ?? 0) >= DEAR_TOKENS ? MIN_REPEATS.dear : MIN_REPEATS.any;
    const kinds = [...Map.groupBy(repeats, kindOfUse).values()].toSorted((a, b) => b.length - a.length);
    const [first] = kinds[0] ?? [];
    if (!first || repeats.length < least) return undefined;

    const { call, result, failure } = readUse(first);
    const size = sizedCallsIn(turn).at(-1)?.tokens;
    return {
      severity: "warning",
      blame: "input",
      weight: repeats.length,
      cost,
      message:
        `${plural(repeats.length, "tool call")} in turn ${numberOf(turn)} brought nothing new: ${quote(call)} ${failure ? "kept failing with" : "kept giving"} ${quote(result)}` +
        (size ? `, at up to ${formatCount(size)} tokens a request.` : "."),
      evidence: listed(
        kinds,
        (alike) => `${plural(alike.length, "time")}: ${quote(readUse(alike[0] as ToolUse).call)}`,
      ),
      fix: turn.conversation.has("thread")
        ? "Tell the agent to stop after a few equal results, and to wait for a long job in one call with a long time limit."
        : `Set ${settingTo("tools.loopDetection.enabled", true)}, which stops such a loop. Have the agent wait for a long job in one call.`,
      place: placeOfUse(first),
    };
  },
};
