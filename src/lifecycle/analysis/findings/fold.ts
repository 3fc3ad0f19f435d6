import { bySeverity } from "../../domain/views/blame.ts";
import type { Conversation } from "../conversation/conversation.ts";
import type { Finding, Hit } from "./finding.ts";

export type RuledHit = Hit & { rule: string };

const outweighs = (a: Hit, b: Hit): boolean => (bySeverity(a, b) || (b.weight ?? 0) - (a.weight ?? 0)) < 0;

/** A compaction or a command between turns is dated to the turn before it. */
export function turnAt(conversation: Conversation, rootId: number): number | undefined {
  const entry = conversation.entry(rootId);
  const turn =
    entry?.is("compaction") || entry?.is("command") ? conversation.turns.findLast(({ id }) => id < rootId) : entry;
  return turn?.root.turn ?? undefined;
}

/** Makes one finding of the hits that repeat each other: the worst first, and then in order. */
export function fold(conversation: Conversation, hits: RuledHit[]): Finding[] {
  const inOrder = hits.toSorted((a, b) => a.place.rootId - b.place.rootId);
  const repeats = Map.groupBy(inOrder, ({ rule, blame, subject }) => `${rule} ${blame} ${subject}`);
  const findings = [...repeats.values()].map((group): Finding => {
    const speaker = group.reduce((best, hit) => (outweighs(hit, best) ? hit : best));
    const { subject: _subject, weight: _weight, ...statement } = speaker;
    const rootIds = [...new Set(group.map(({ place }) => place.rootId))];
    return { ...statement, turn: turnAt(conversation, speaker.place.rootId), count: group.length, rootIds };
  });
  return findings.toSorted(bySeverity);
}
