import { bySeverity } from "../../domain/views/blame.ts";
import { byHarm, costOfAll } from "../../domain/views/cost.ts";
import { derived } from "../../support/derived.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import type { Finding, Hit } from "./finding.ts";

export type RuledHit = Hit & { rule: string };

const outweighs = (a: Hit, b: Hit): boolean => (bySeverity(a, b) || (b.weight ?? 0) - (a.weight ?? 0)) < 0;

/** A compaction or a command between turns is dated to the turn before it. */
function turnAt(conversation: Conversation, rootId: number): number | undefined {
  const entry = conversation.entry(rootId);
  const turn =
    entry?.is("compaction") || entry?.is("command") ? conversation.turns.findLast(({ id }) => id < rootId) : entry;
  return turn?.root.turn ?? undefined;
}

const engineIn = derived((entry: Entry): string | undefined => {
  const noted = entry.last("engine");
  return noted?.input.standIn?.engineId ?? noted?.output?.info.id ?? entry.last("load-plugin")?.output?.engineIds[0];
});

/** Makes one finding of the hits that repeat each other: the worst first, and of those the dearest. */
export function fold(conversation: Conversation, hits: RuledHit[]): Finding[] {
  const inOrder = hits.toSorted((a, b) => a.place.rootId - b.place.rootId);
  const engineOf = ({ place }: Hit): string | undefined => {
    const entry = conversation.entry(place.rootId);
    return entry && engineIn(entry);
  };
  // One engine's fault is no repeat of another's.
  const culprit = (hit: Hit): string => (hit.blame === "engine" ? `engine ${engineOf(hit)}` : hit.blame);
  const repeats = Map.groupBy(inOrder, (hit) => `${hit.rule} ${culprit(hit)} ${hit.subject}`);
  const findings = [...repeats.values()].map((group): Finding => {
    const speaker = group.reduce((best, hit) => (outweighs(hit, best) ? hit : best));
    const { weight: _weight, ...statement } = speaker;
    const rootIds = [...new Set(group.map(({ place }) => place.rootId))];
    const turn = turnAt(conversation, speaker.place.rootId);
    const cost = { turns: rootIds.length, ...costOfAll(group.flatMap((hit) => hit.cost ?? [])) };
    return { ...statement, cost, turn, engine: engineOf(speaker), count: group.length, rootIds };
  });
  return findings.toSorted(byHarm);
}
