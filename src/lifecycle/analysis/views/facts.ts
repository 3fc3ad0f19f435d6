import type { Span } from "../../domain/spans.ts";
import { finderOf } from "../../domain/views/presence.ts";
import { AUDITED, auditOf } from "../compactions/audits.ts";
import { numberOf, type Conversation } from "../conversation/conversation.ts";
import { contextOf } from "../held/evidence.ts";

const PATTERNS = {
  URLs: /\bhttps?:\/\/[^\s"'`<>)\]\\、。]*[\w/]/g,
  "file paths":
    /(?<![\w./~:-])(?:[\w.~-]{0,80}(?:\/[\w.@-]{1,80}){1,30}|[\w-]{1,80}\.(?:[jt]sx?|py|rs|go|json|ya?ml|toml|md|sql|sh|log|csv|txt))(?<![.-])(?!\w)/g,
  commands:
    /(?<=`)[a-z][\w.-]* [^`\n]{1,200}(?=`)|(?<="(?:cmd|command)":")(?:[^"\\]|\\.){1,400}(?=")|(?<=^\$ ).{1,200}$/gm,
  identifiers:
    /(?<![\w./-])(?:[a-z]+[A-Z]\w*|[A-Z][a-z]+[A-Z]\w*|[A-Za-z][A-Za-z\d]*_\w+|[A-Z]{2,}-\d+|(?=[a-f]*\d)(?=\d*[a-f])[a-f\d]{7,40})(?![\w/])/g,
  numbers: /(?<![\w./:-])\d(?:[\d,.:-]{0,30}\d)(?![\w/])/g,
};
export type FactKind = keyof typeof PATTERNS;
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
  /** The first of those that are gone from the layer, whatever the request has. */
  lostFromLayer: string[];
}

export interface Survival {
  /** That of the next request, once there is one. */
  turn?: number;
  /** That request has an encrypted summary, which may hold what seems to be gone. */
  encrypted?: boolean;
  kinds: FactSurvival[];
}

export function extractFacts(texts: string[], kind: FactKind): Set<string> {
  // A projection writes `$name` with a full-width sigil.
  return new Set(texts.flatMap((text) => text.replaceAll("＄", "$").match(PATTERNS[kind]) ?? []));
}

/** Facts of every kind, in any language. A number of one or two digits is in every text by chance. */
export function factsIn(text: string): Set<string> {
  const facts = (Object.keys(PATTERNS) as FactKind[]).flatMap((kind) => [...extractFacts([text], kind)]);
  return new Set(facts.filter(({ length }) => length > 2));
}

/** As a trace finds them, and so also inside a longer path. Most are found far quicker by being extracted again. */
function foundIn(texts: string[], facts: Set<string>, kind: FactKind): Set<string> {
  const [extracted, all] = [extractFacts(texts, kind), texts.join("\0")];
  return new Set([...facts].filter((fact) => extracted.has(fact) || finderOf(fact)(all)));
}

/** Of the things that people care about and a compaction had before it, which are left. */
export function factSurvival(conversation: Conversation, { spanId }: { spanId: number }): Survival {
  const { entry, step } = conversation.find(spanId, ...AUDITED) ?? {};
  if (!entry || !step || (step.indexed?.estimate?.().tokensBefore ?? 0) > MAX_TOKENS) return { kinds: [] };
  const entries = (auditOf(entry, step) ?? []).filter(({ item }) => item.kind !== "instructions");
  const before = entries.filter(({ fate }) => fate !== "added").map(({ item }) => item.text);
  const after = entries.map((each) => each.after?.text ?? "");

  const isLater = ({ startedAt }: Span): boolean => startedAt >= step.startedAt;
  const next = conversation.turns.find((turn) => turn.id >= step.rootId && turn.requests.some(isLater));
  const context = next && contextOf(next);
  const sent = context?.doubt ? undefined : context?.parts.map(({ part }) => part.text);

  const kinds = (Object.keys(PATTERNS) as FactKind[]).map((kind) => {
    const facts = extractFacts(before, kind);
    const inLayer = foundIn(after, facts, kind);
    const inRequest = sent && foundIn(sent, facts, kind);
    const missingFrom = (left: Set<string>): string[] => [...facts.difference(left)].slice(0, LISTED_FACTS);
    const lists = { lost: missingFrom(inRequest ?? inLayer), lostFromLayer: missingFrom(inLayer) };
    return { kind, before: facts.size, inLayer: inLayer.size, inRequest: inRequest?.size, ...lists };
  });
  return {
    turn: next && numberOf(next),
    encrypted: context && context.unreadable !== undefined,
    kinds: kinds.filter((each) => each.before > 0),
  };
}
