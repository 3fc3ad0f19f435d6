import { NEEDS, type Need } from "../domain/source.ts";
import { derivedByKey } from "../support/derived.ts";
import { messageOf } from "../support/errors.ts";
import { VERSION } from "../support/installation.ts";
import { digest, withoutUndefined } from "../support/values.ts";
import type { Conversation, Entry } from "./conversation/conversation.ts";
import { causesFirst } from "./findings/causes.ts";
import { cutsOf } from "./findings/cuts.ts";
import { TurnEvidence } from "./findings/evidence.ts";
import type { Finding, Hit } from "./findings/finding.ts";
import { fold, type RuledHit } from "./findings/fold.ts";
import type { Rule, RuleReport } from "./findings/rule.ts";
import { RULES } from "./rules/index.ts";

/** What some rules made of some of the conversation. */
interface Outcome {
  hits: RuledHit[];
  failures: { rule: string; error: string }[];
}

export interface FindingsQuery {
  pins: string[];
  muted?: string[];
  /** Leaves out the entries up to this span. */
  since?: number;
}

export interface Report {
  /** The worst first, and of those the dearest, except that a cause comes just before its effects. */
  findings: Finding[];
  rules: RuleReport[];
}

/** The report is there once all turns are examined. */
export interface Examination extends Partial<Report> {
  /** How many of the turns are done. The next call goes on from there. */
  examined: number;
  turns: number;
}

/** A rule that throws costs only itself. */
function outcomeOf(rules: Rule[], ask: (rule: Rule) => Hit[] | Hit | undefined): Outcome {
  const outcome: Outcome = { hits: [], failures: [] };
  for (const rule of rules) {
    try {
      const found = ask(rule);
      if (found) for (const hit of [found].flat()) outcome.hits.push({ rule: rule.id, ...hit });
    } catch (error) {
      outcome.failures.push({ rule: rule.id, error: messageOf(error) });
    }
  }
  return outcome;
}

function examineEntry(entry: Entry, rules: Rule[]): Outcome {
  const evidence = entry.is("turn") ? new TurnEvidence(entry) : undefined;
  return outcomeOf(rules, (rule) => {
    if (rule.scope === "entry") return rule.check(entry);
    // A turn that was stopped before it was assembled has nothing for these rules.
    const applies = evidence && (!rule.needs.includes("assembly") || entry.last("assemble"));
    return rule.scope === "turn" && applies ? rule.check(evidence) : undefined;
  });
}

/** `edition` names the rules by their versions. What background work adds to an entry has it examined again. */
const keptOutcome = derivedByKey((entry: Entry, edition: string, rules: Rule[]): Outcome => {
  const { kept } = entry.conversation.source;
  if (!kept || entry.isRunning) return examineEntry(entry, rules);
  const steps = entry.steps();
  const stamp = `${edition} ${steps.length} ${steps.filter(({ endedAt }) => endedAt === null).length}`;
  const stored = kept.get(`hits ${entry.id}`) as { stamp: string; hits: RuledHit[] } | undefined;
  if (stored?.stamp === stamp) return { hits: stored.hits, failures: [] };
  const outcome = examineEntry(entry, rules);
  if (outcome.failures.length === 0) kept.set(`hits ${entry.id}`, { stamp, hits: outcome.hits });
  return outcome;
});

/** Runs a set of rules on a conversation. An entry is examined once, so a new turn costs only what is new. */
export class Examiner {
  readonly #conversation: Conversation;
  readonly #rules: Rule[];
  readonly #lacking: Need[];
  readonly #perEntry: Rule[];
  readonly #whole: Rule[];
  readonly #edition: string;

  constructor(conversation: Conversation, rules = RULES) {
    this.#conversation = conversation;
    this.#rules = rules;
    const lacking = (Object.keys(NEEDS) as Need[]).filter((need) => !conversation.has(need));
    // Whatever needs the host's steps also needs one of these two, and one reason is enough.
    const isPlainFile = lacking.includes("assembly") && lacking.includes("request");
    this.#lacking = lacking.filter((need) => need !== "host" || !isPlainFile);
    const runnable = rules.filter((rule) => this.#missingFor(rule).length === 0);
    this.#perEntry = runnable.filter(({ scope }) => scope === "turn" || scope === "entry");
    this.#whole = runnable.filter((rule) => !this.#perEntry.includes(rule));
    this.#edition = digest([VERSION, this.#perEntry.map(({ id, version }) => [id, version])]);
  }

  examine(entry: Entry): Outcome {
    return keptOutcome(entry, this.#edition, this.#perEntry);
  }

  report({ pins, muted = [], since = 0 }: FindingsQuery): Report {
    const conversation = this.#conversation;
    const ofEntries = conversation.entries.map((entry) => this.examine(entry));
    const ofWhole = outcomeOf(this.#whole, (rule) => {
      if (rule.scope === "session") return rule.check({ conversation, pins });
      return rule.scope === "compaction" ? cutsOf(conversation).flatMap((cut) => rule.check(cut) ?? []) : [];
    });
    const outcomes = [...ofEntries, ofWhole];
    const hits = outcomes.flatMap((outcome) => outcome.hits);
    const wanted = hits.filter(({ rule, place }) => !muted.includes(rule) && place.rootId > since);
    return {
      findings: causesFirst(conversation, fold(conversation, wanted)),
      rules: this.#reports(outcomes.flatMap(({ failures }) => failures)),
    };
  }

  #missingFor({ needs }: Rule): Need[] {
    return needs.filter((need) => this.#lacking.includes(need));
  }

  #reports(failures: Outcome["failures"]): RuleReport[] {
    return [...Map.groupBy(this.#rules, ({ id }) => id)].map(([id, ways]) => {
      const lacks = ways.map((rule) => this.#missingFor(rule));
      const error = failures.find(({ rule }) => rule === id)?.error;
      const status = error !== undefined ? "failed" : lacks.some(({ length }) => length === 0) ? "ran" : "skipped";
      const missing = this.#lacking.filter((need) => lacks.some((each) => each.includes(need)));
      return withoutUndefined({ id, status, missing: missing.length > 0 ? missing : undefined, error });
    });
  }
}

export const reportOn = (conversation: Conversation, query: FindingsQuery): Report =>
  new Examiner(conversation).report(query);

export const findingsOf = (conversation: Conversation, query: FindingsQuery): Finding[] =>
  reportOn(conversation, query).findings;

/** Works toward the report for a moment only, since a long session takes seconds the first time. */
export function examination(
  conversation: Conversation,
  query: FindingsQuery & { from: number; forMs: number },
): Examination {
  const examiner = new Examiner(conversation);
  const [turns, deadline] = [conversation.turns.length, performance.now() + query.forMs];
  let examined = query.from;
  for (const turn of conversation.turns.slice(query.from)) {
    examiner.examine(turn);
    if (++examined < turns && performance.now() >= deadline) return { examined, turns };
  }
  return { examined: turns, turns, ...examiner.report(query) };
}
