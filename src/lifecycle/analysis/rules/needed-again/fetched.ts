import { setting } from "../../../domain/settings/gateway-settings.ts";
import { formatCount, plural, sum } from "../../../support/basics.ts";
import { estimateTokensIn } from "../../../support/estimate.ts";
import { tally } from "../../context/messages.ts";
import { resetsIn } from "../../conversation/resets.ts";
import { itemsOf, perCut, type Cut } from "../../findings/cuts.ts";
import type { Hit } from "../../findings/finding.ts";
import {
  placeOfUse,
  readUse,
  resultOutlineOf,
  spentOnUses,
  toolUsesIn,
  type ToolUse,
} from "../../findings/tool-uses.ts";
import { listed, quote } from "../../findings/wording.ts";

/** Two are enough where the compaction before had them too. */
const MIN_REPEATS = 3;
/** An agent rightly reads a file or two again on its way to new work. */
const MIN_SHARE = 1 / 3;
/** A call that was made so often with no compaction between is a habit, such as polling. */
const HABIT = 3;
/** Less, such as "ok", is the same by chance. */
const MIN_RESULT_BYTES = 40;
const WATCHED = { turnsBefore: 30, turnsAfter: 2, callsAfter: 30 };

function isRepeat(call: ToolUse, earlier: ToolUse): boolean {
  const [now, then] = [readUse(call), readUse(earlier)];
  return now.gist === then.gist && now.result === then.result && Buffer.byteLength(now.result) >= MIN_RESULT_BYTES;
}

const fatesOfCalls = perCut(
  (cut) => new Map(itemsOf(cut).fates.flatMap(({ fate, item }) => item.calls?.map((id) => [id, fate] as const) ?? [])),
);

/** Those of the first calls after a compaction that only fetch again what it dropped. */
function repeatsAfter(cut: Cut): ToolUse[] | undefined {
  const { conversation } = cut.entry;
  const reset = resetsIn(conversation).find(({ entry }) => entry.id > cut.entry.id)?.turn ?? Infinity;
  const near = conversation.turns
    .slice(Math.max(0, cut.turn - WATCHED.turnsBefore), Math.min(reset, cut.turn + WATCHED.turnsAfter))
    .flatMap((turn) => toolUsesIn(turn));
  if (near.length - new Set(near.map(({ print }) => print)).size < MIN_REPEATS - 1) return undefined;

  const fates = fatesOfCalls(cut);
  const earlier = near.filter(({ id }) => fates.has(id));
  const habits = tally(earlier.map(({ print }) => String(print)));
  const newest = new Map(earlier.map((call) => [call.print, call]));
  const later = near.slice(near.indexOf(earlier.at(-1) as ToolUse) + 1).slice(0, WATCHED.callsAfter);
  const repeats = [...Map.groupBy(later, ({ print }) => print).values()].flatMap(([call]) => {
    const before = call && newest.get(call.print);
    const wasDropped = before && fates.get(before.id) === "dropped" && (habits.get(String(call.print)) ?? 0) < HABIT;
    return wasDropped && isRepeat(call, before) ? [call] : [];
  });
  const distinct = new Set(later.map(({ print }) => print)).size;
  return repeats.length >= Math.max(MIN_REPEATS - 1, distinct * MIN_SHARE) ? repeats : undefined;
}

export function fetchedAgain(cut: Cut): Hit | undefined {
  const repeats = repeatsAfter(cut) ?? [];
  const [first] = repeats;
  if (!first || (repeats.length < MIN_REPEATS && !(cut.previous && repeatsAfter(cut.previous)))) return undefined;
  const tokens = sum(repeats, (call) => estimateTokensIn(resultOutlineOf(call)?.bytes ?? 0));
  return {
    severity: "warning",
    blame: cut.blame,
    subject: "fetched",
    weight: repeats.length,
    cost: spentOnUses(repeats),
    message: `After the compaction at turn ${cut.turn}, the agent made ${plural(repeats.length, "call")} again and got the same results, about ${formatCount(tokens)} tokens that had just been dropped.`,
    evidence: listed(repeats, (call) => quote(readUse(call).call)),
    fix:
      cut.layer === "codex"
        ? "Have the agent write down what it has read, or raise Codex's model_auto_compact_token_limit."
        : `Have the summary say what was read and what it showed, or raise ${setting("agents.defaults.compaction.keepRecentTokens")}.`,
    place: placeOfUse(first),
  };
}
