import { isDeepStrictEqual } from "node:util";
import type { Recording } from "../domain/source.ts";
import type { Span } from "../domain/spans.ts";
import { bySeverity } from "../domain/views/blame.ts";
import { VERSION } from "../support/installation.ts";
import { digestText } from "../support/values.ts";
import { compactionsOf } from "./compactions/compactions.ts";
import { perEndedSpan, recentlyUsed } from "./conversation/derived.ts";
import { factsOf, type Session, type SessionRule, type TurnRule } from "./findings/evidence.ts";
import type { Finding, Hit } from "./findings/finding.ts";
import { ASSEMBLY_RULES } from "./findings/rules/assembly.ts";
import { CALL_RULES } from "./findings/rules/calls.ts";
import { COMPACTION_RULES } from "./findings/rules/compaction.ts";
import { INPUT_RULES } from "./findings/rules/input.ts";
import { OPENCLAW_RULES } from "./findings/rules/openclaw.ts";
import { PROJECTION_RULES } from "./findings/rules/projection.ts";
import { SIZE_RULES } from "./findings/rules/size.ts";
import { STABILITY_RULES } from "./findings/rules/stability.ts";
import { TEXT_RULES } from "./findings/rules/text.ts";

const TURN_RULES: TurnRule[] = [
  ...ASSEMBLY_RULES,
  ...SIZE_RULES,
  ...STABILITY_RULES,
  ...PROJECTION_RULES,
  ...TEXT_RULES,
];
const SESSION_RULES: SessionRule[] = [...CALL_RULES, ...COMPACTION_RULES, ...INPUT_RULES, ...OPENCLAW_RULES];

/** Results that other rules gave are not used. */
const EDITION = digestText([VERSION, ...TURN_RULES].join());

/** Each turn is looked at twice: for itself, and as the one before the next. */
const recentFacts = recentlyUsed(factsOf);

function examine(session: Session, root: Span<"turn">, before?: Span<"turn">): Hit[] {
  const { recording } = session;
  const facts = recentFacts(recording, root);
  if (!facts) return [];
  const earlier = before && recentFacts(recording, before);
  // Codex reports the model's window only with the first reply, which changes the default budget.
  const settings = ({ setup, sessionFile } = facts): unknown => ({ ...setup, tokenBudget: 0, sessionFile });
  const previous = earlier && isDeepStrictEqual(settings(earlier), settings()) ? earlier : undefined;
  const compactions = session.compactions.filter(
    ({ rootId, layers }) =>
      layers.some(({ compacted }) => compacted) && rootId >= (before?.id ?? 0) && rootId <= root.id,
  );
  return TURN_RULES.flatMap((rule) => rule({ ...facts, recording, previous, compactions }) ?? []);
}

/** A turn's rules read its whole history, so examining every turn at every launch would be quadratic. */
const hitsOfTurn = perEndedSpan(
  (recording, root: Span<"turn">, _key, session: Session, before?: Span<"turn">): Hit[] => {
    const compute = (): Hit[] => examine(session, root, before);
    return root.endedAt !== null && recording.keep ? recording.keep(`hits ${EDITION} ${root.id}`, compute) : compute();
  },
);

export interface FindingsQuery {
  pins: string[];
  muted?: string[];
  /** Leaves out the entries up to this span. */
  since?: number;
}

export interface Examination {
  /** How many of the turns are done. The next call goes on from there. */
  examined: number;
  turns: number;
  /** Present once all of them are. */
  findings?: Finding[];
}

function sessionOf(recording: Recording, pins: string[]): Session {
  return { recording, pins, turns: recording.spans({ kinds: ["turn"] }), compactions: compactionsOf(recording) };
}

/** Examines each turn as it is asked for. Another program's file holds no assemblies for the turn rules to judge. */
function* hitsByTurn(session: Session, from = 0): Generator<Hit[]> {
  const { recording, turns } = session;
  if (recording.index) return;
  for (const [index, root] of turns.entries())
    if (index >= from) yield hitsOfTurn(recording, root, "", session, turns[index - 1]);
}

/** Works toward `findingsOf` for a moment only, since a long session takes seconds the first time. */
export function examination(recording: Recording, query: FindingsQuery & { from: number; forMs: number }): Examination {
  const session = sessionOf(recording, query.pins);
  const [turns, deadline] = [session.turns.length, performance.now() + query.forMs];
  let examined = query.from;
  for (const _hits of hitsByTurn(session, query.from))
    if (++examined < turns && performance.now() >= deadline) return { examined, turns };
  return { examined: turns, turns, findings: findingsIn(session, query) };
}

/** What went wrong in a session: the worst first, and then in order. */
export const findingsOf = (recording: Recording, query: FindingsQuery): Finding[] =>
  findingsIn(sessionOf(recording, query.pins), query);

function findingsIn(session: Session, { muted = [], since = 0 }: FindingsQuery): Finding[] {
  const hits = [...hitsByTurn(session), ...SESSION_RULES.map((rule) => rule(session))].flat();
  const wanted = hits
    .filter(({ rule, place }) => !muted.includes(rule) && place.rootId > since)
    .toSorted((a, b) => a.place.rootId - b.place.rootId);
  const turnNumbers = new Map([
    ...session.compactions.map(({ rootId, turn }) => [rootId, turn || undefined] as const),
    ...session.turns.map(({ id, turn }) => [id, turn ?? undefined] as const),
  ]);

  const repeats = Map.groupBy(wanted, ({ rule, blame, subject }) => `${rule} ${blame} ${subject}`);
  const findings = [...repeats.values()].map((group): Finding => {
    const speaker = group.reduce((best, hit) => (outweighs(hit, best) ? hit : best));
    const { subject: _subject, weight: _weight, ...statement } = speaker;
    const rootIds = [...new Set(group.map(({ place }) => place.rootId))];
    return { ...statement, turn: turnNumbers.get(speaker.place.rootId), count: group.length, rootIds };
  });
  return findings.toSorted(bySeverity);
}

const outweighs = (a: Hit, b: Hit): boolean => (bySeverity(a, b) || (b.weight ?? 0) - (a.weight ?? 0)) < 0;
