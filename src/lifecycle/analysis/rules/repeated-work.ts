import { toolCallsOf } from "../../domain/engine/messages.ts";
import { resultsIn } from "../../domain/engine/tool-pairs.ts";
import { formatCount, plural, sum } from "../../support/basics.ts";
import { estimateTokensOf } from "../../support/estimate.ts";
import { stableJson } from "../../support/values.ts";
import { tally, wordsOf } from "../context/messages.ts";
import type { Turn } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { resetsIn } from "../conversation/resets.ts";
import { itemsOf, perCut, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { atRow } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { listed, quote } from "../findings/wording.ts";

/** Two are enough where the compaction before had them too. */
const MIN_REPEATS = 3;
/** An agent rightly reads a file or two again on its way to new work. */
const MIN_SHARE = 1 / 3;
/** A call that was made so often with no compaction between is a habit, such as polling. */
const HABIT = 3;
/** Less, such as "ok", is the same by chance. */
const MIN_RESULT_BYTES = 40;
const WATCHED = { turnsBefore: 30, turnsAfter: 2, callsAfter: 30 };

/** Codex puts an id and a duration of its own before a command's output or, in older versions, after it. */
const RUN_DETAILS = /^(?:Chunk ID|Wall time):? .*\n|"duration_seconds": ?[\d.]+/gm;

/** A tool call, by its place among the turn's messages and in its message. */
interface Call {
  turn: Turn;
  id: string;
  print: number;
  row: number;
  nth: number;
}

const callsIn = derived((turn: Turn): Call[] => {
  const calls: Call[] = [];
  outlinesOf(turn).forEach((outline, row) =>
    outline.calls?.forEach((id, nth) => calls.push({ turn, id, print: outline.callPrints?.[nth] ?? 0, row, nth })),
  );
  return calls;
});

const resultsOf = derived((turn: Turn) => resultsIn(outlinesOf(turn)));

const read = derived(({ turn, row, nth }: Call): { call: string; result: string } => {
  const { said } = turn;
  const [message, answer] = [said[row], said[resultsOf(turn)[row]?.[nth] ?? -1]];
  const { name, arguments: given } = (message && toolCallsOf(message)[nth]) ?? {};
  return { call: `${name} ${stableJson(given ?? {})}`, result: answer ? wordsOf(answer).replace(RUN_DETAILS, "") : "" };
});

function isRepeat(call: Call, earlier: Call): boolean {
  const [now, then] = [read(call), read(earlier)];
  return now.call === then.call && now.result === then.result && Buffer.byteLength(now.result) >= MIN_RESULT_BYTES;
}

const fatesOfCalls = perCut(
  (cut) => new Map(itemsOf(cut).fates.flatMap(({ fate, item }) => item.calls?.map((id) => [id, fate] as const) ?? [])),
);

/** Those of the first calls after a compaction that only fetch again what it dropped. */
function repeatsAfter(cut: Cut): Call[] | undefined {
  const { conversation } = cut.entry;
  const reset = resetsIn(conversation).find(({ entry }) => entry.id > cut.entry.id)?.turn ?? Infinity;
  const near = conversation.turns
    .slice(Math.max(0, cut.turn - WATCHED.turnsBefore), Math.min(reset, cut.turn + WATCHED.turnsAfter))
    .flatMap(callsIn);
  if (near.length - new Set(near.map(({ print }) => print)).size < MIN_REPEATS - 1) return undefined;

  const fates = fatesOfCalls(cut);
  const earlier = near.filter(({ id }) => fates.has(id));
  const habits = tally(earlier.map(({ print }) => String(print)));
  const newest = new Map(earlier.map((call) => [call.print, call]));
  const later = near.slice(near.indexOf(earlier.at(-1) as Call) + 1).slice(0, WATCHED.callsAfter);
  const repeats = [...Map.groupBy(later, ({ print }) => print).values()].flatMap(([call]) => {
    const before = call && newest.get(call.print);
    const wasDropped = before && fates.get(before.id) === "dropped" && (habits.get(String(call.print)) ?? 0) < HABIT;
    return wasDropped && isRepeat(call, before) ? [call] : [];
  });
  const distinct = new Set(later.map(({ print }) => print)).size;
  return repeats.length >= Math.max(MIN_REPEATS - 1, distinct * MIN_SHARE) ? repeats : undefined;
}

export const repeatedWork: Rule = {
  id: "repeated-work",
  version: 2,
  needs: [],
  scope: "compaction",
  check(cut): Hit | undefined {
    const repeats = repeatsAfter(cut) ?? [];
    const [first] = repeats;
    if (!first || (repeats.length < MIN_REPEATS && !(cut.previous && repeatsAfter(cut.previous)))) return undefined;
    const tokens = sum(repeats, (call) => estimateTokensOf(read(call).result));
    return {
      severity: "warning",
      blame: cut.blame,
      weight: repeats.length,
      message: `After the compaction at turn ${cut.turn}, the agent made ${plural(repeats.length, "call")} again and got the same results, about ${formatCount(tokens)} tokens that had just been dropped.`,
      evidence: listed(repeats, (call) => quote(read(call).call)),
      fix: "Have the summary say what was read and what it showed, or keep the newest tool results. A higher limit for compaction also helps.",
      place: atRow(first.turn.id, first.row - outlinesOf(first.turn).length),
    };
  },
};
