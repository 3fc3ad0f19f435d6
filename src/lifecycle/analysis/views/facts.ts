import type { Span } from "../../domain/spans.ts";
import { finderOf } from "../../domain/views/presence.ts";
import { sieveOf } from "../../support/sieve.ts";
import { AUDITED, auditOf } from "../compactions/audits.ts";
import { extractFacts, FACT_KINDS, type FactKind } from "../context/facts.ts";
import { numberOf, type Conversation } from "../conversation/conversation.ts";
import { contextOf } from "../held/evidence.ts";
import { ranker, type LostFact } from "./lost-facts.ts";

const LISTED_FACTS = 40;
/** More than any window holds. A file can have far more before its first compaction. */
const MAX_TOKENS = 2_000_000;

export interface FactSurvival {
  kind: FactKind;
  before: number;
  /** How many the compacted layer itself still has. */
  inLayer: number;
  /** How many the model held in the next turn, from any layer. Absent until something shows that. */
  inRequest?: number;
  /** The first of those that are gone from the request or, until there is one, from the layer. */
  lost: string[];
}

export interface Survival {
  /** That of the next request, once there is one. */
  turn?: number;
  /** That request has an encrypted summary, which may hold what seems to be gone. */
  encrypted?: boolean;
  kinds: FactSurvival[];
  /** The first of what is gone from the layer, whatever the request has. */
  losses: LostFact[];
}

/** As a trace finds them, and so also inside a longer path. Only the few that neither shortcut settles are searched for. */
function searchOf(texts: string[]): (facts: Set<string>, kind: FactKind) => Set<string> {
  const all = texts.join("\0");
  const mayHold = sieveOf(all);
  return (facts, kind) => {
    const extracted = extractFacts(texts, kind);
    return new Set([...facts].filter((fact) => extracted.has(fact) || (mayHold(fact) && finderOf(fact)(all))));
  };
}

/** Of the things that people care about and a compaction had before it, which are left. */
export function factSurvival(conversation: Conversation, { spanId }: { spanId: number }): Survival {
  const { entry, step } = conversation.find(spanId, ...AUDITED) ?? {};
  if (!entry || !step || (step.indexed?.estimate?.().tokensBefore ?? 0) > MAX_TOKENS) return { kinds: [], losses: [] };
  const entries = (auditOf(entry, step) ?? []).filter(({ item }) => item.kind !== "instructions");
  const before = entries.filter(({ fate }) => fate !== "added").map(({ item }) => item.text);
  const after = entries.map((each) => each.after?.text ?? "");

  const isLater = ({ startedAt }: Span): boolean => startedAt >= step.startedAt;
  const next = conversation.turns.find((turn) => turn.id >= step.rootId && turn.requests.some(isLater));
  const context = next && contextOf(next);
  const sent = context?.doubt ? undefined : context?.parts.map(({ part }) => part.text);

  const said = entries.filter(({ item }) => item.role === "user").map(({ item }) => item.text);
  const rank = ranker(
    said,
    conversation.turns.filter(({ id }) => id > step.rootId),
  );
  const [foundAfter, foundInSent] = [searchOf(after), sent && searchOf(sent)];
  const gone: string[] = [];
  const kinds = FACT_KINDS.map((kind) => {
    const facts = extractFacts(before, kind);
    const inLayer = foundAfter(facts, kind);
    const inRequest = foundInSent?.(facts, kind);
    for (const fact of facts.difference(inLayer)) gone.push(fact);
    const lost = rank(facts.difference(inRequest ?? inLayer))
      .slice(0, LISTED_FACTS)
      .map(({ text }) => text);
    return { kind, before: facts.size, inLayer: inLayer.size, inRequest: inRequest?.size, lost };
  });
  return {
    turn: next && numberOf(next),
    encrypted: context && context.unreadable !== undefined,
    kinds: kinds.filter((each) => each.before > 0),
    losses: rank(new Set(gone)).slice(0, LISTED_FACTS),
  };
}
