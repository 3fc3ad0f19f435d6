import { isOverflow } from "../../domain/requests/overflow.ts";
import { contextTokensOf, setting } from "../../domain/settings/gateway-settings.ts";
import { firstWhere, formatCount, plural } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { Conversation, numberOf, type Turn } from "../conversation/conversation.ts";
import { cutsOf, sizesOf } from "../findings/cuts.ts";
import {
  briefly,
  curingResetsIn,
  failuresUpTo,
  fateOf,
  isRetry,
  MIN_FAILURES,
  placeOfFailure,
  refusalsIn,
  type Refusal,
} from "../findings/failures.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { sizedCallsOf } from "../findings/spending.ts";
import { describeTurns, kindOfMessage, listed, quote } from "../findings/wording.ts";
/** A few retries of one message are a hiccup. */
const MANY_RETRIES = 8;

/** The runs of failed turns after which the model answered again, with no reset to bring that about. */
function outagesIn(conversation: Conversation): Turn[][] {
  const resets = new Set(curingResetsIn(conversation));
  const outages: Turn[][] = [];
  let failures: Turn[] = [];
  for (const turn of conversation.turns) {
    const fate = fateOf(turn);
    if (fate === "failed") failures.push(turn);
    if (fate === "answered" && failures.length > 0) outages.push(failures);
    if (fate === "answered" || resets.has(numberOf(turn))) failures = [];
  }
  return outages.filter(
    (run) => run.length >= MANY_RETRIES || run.filter((turn) => !isRetry(turn)).length >= MIN_FAILURES,
  );
}

interface Fallback {
  from: string;
  /** The failure that brought it about, if one is on record. */
  because?: Refusal;
  to: string;
  refusal?: Refusal;
  tokens: number;
}

/** A move to a model that could not take the context: it said so, or the context was compacted for it. */
function fallbackIn(turns: Turn[]): Fallback | undefined {
  const [first, last] = [turns[0], turns.at(-1)] as [Turn, Turn];
  const refusals = turns.flatMap((turn) => refusalsIn(turn));
  if (refusals.length === 0) return undefined;
  const calls = sizedCallsOf(first.conversation);
  const firstOfTurn = (turn: number): number => firstWhere(calls.length, (at) => (calls[at]?.turn ?? 0) >= turn);
  const start = firstOfTurn(numberOf(first));
  const good = calls[start - 1] ?? calls[start];
  if (!good) return undefined;
  const { model: from, tokens } = good;
  const [because, others] = [
    refusals.find(({ model }) => model === from),
    refusals.filter(({ model }) => model !== from),
  ];
  const refusal = others.find(({ error }) => isOverflow({ message: error }));
  if (refusal) return { from, because, to: refusal.model, refusal, tokens };

  const next = calls
    .slice(start, firstOfTurn(numberOf(last) + 2) + 1)
    .find(({ model, turn }) => model !== from || turn > numberOf(last) + 1);
  const wasCompacted = cutsOf(first.conversation).some(({ turn }) => turn >= numberOf(first) && turn <= numberOf(last));
  const isShrunk = next && next.model !== from && next.tokens < tokens / 2 && wasCompacted;
  return isShrunk && because && !isOverflow({ message: because.error })
    ? { from, because, to: next.model, refusal: others[0], tokens }
    : undefined;
}

function fallbackHit(turns: Turn[], { from, because, to, refusal, tokens }: Fallback): Hit {
  const [first, last] = [turns[0], turns.at(-1)] as [Turn, Turn];
  const cut = cutsOf(first.conversation).find(({ turn }) => turn >= numberOf(first) && turn <= numberOf(last) + 1);
  const failed = turns.filter((turn) => fateOf(turn) === "failed").length;
  const outcomes = [failed > 0 && `${plural(failed, "turn")} failed`, cut && "the context had to be compacted"];
  return {
    severity: "warning",
    blame: "input",
    subject: to,
    cost: { turns: Math.max(1, failed), tokens: cut && estimateTokensIn(sizesOf(cut).dropped) },
    message:
      `${because ? `After ${quote(because.error)}, the` : "The"} session moved from ${from} to ${to}, whose window is too small for its ${formatCount(tokens)} tokens` +
      `${outcomes.some(Boolean) ? `: ${outcomes.filter(Boolean).join(", and ")}` : ""}.`,
    evidence: refusal && [`${to} answered “${briefly(refusal.error)}”`],
    fix: `Take ${to} out of ${setting("agents.defaults.model.fallbacks")}, or keep the context within its window with a lower ${contextTokensOf({ provider: first.root.input.setup.provider, model: from })}.`,
    place: cut?.place ?? placeOfFailure(first),
  };
}

function outageHit(turns: Turn[]): Hit {
  const [first, last] = [turns[0], turns.at(-1)] as [Turn, Turn];
  const errors = turns.map(({ root }) => briefly(root.output?.error));
  const kinds = [...Map.groupBy(errors, kindOfMessage).values()].toSorted((a, b) => b.length - a.length);
  const [error = ""] = kinds[0] ?? [];
  const lasted = plural(Math.ceil(((last.root.endedAt ?? 0) - first.root.startedAt) / 60_000), "minute");
  return {
    severity: "warning",
    blame: "model",
    weight: turns.length,
    cost: { turns: turns.length },
    message: `${turns.length} turns in a row failed, in ${describeTurns(numberOf(first), numberOf(last))} and within ${lasted}, ${error ? `with “${error}”` : "with no reply"}. The session then went on.`,
    evidence: kinds.length > 1 ? listed(kinds, (alike) => `${plural(alike.length, "time")}: ${alike[0]}`) : undefined,
    fix: isOverflow({ message: error })
      ? `The context was too long, and nothing compacted it in time. Set a lower ${contextTokensOf(first.root.input.setup)}.`
      : `Check the provider's key and quota, and put another provider's model with as large a window in ${setting("agents.defaults.model.fallbacks")}.`,
    place: placeOfFailure(first),
  };
}

export const outage: Rule = {
  id: "outage",
  version: 2,
  needs: [],
  scope: "session",
  check({ conversation }) {
    const outages = outagesIn(conversation);
    const covered = new Set([...outages.flat(), ...failuresUpTo(conversation.turns.at(-1))]);
    const fallback = (turns: Turn[]): Hit | undefined => {
      const found = fallbackIn(turns);
      return found && fallbackHit(turns, found);
    };
    return [
      ...outages.map((turns) => fallback(turns) ?? outageHit(turns)),
      ...conversation.turns.flatMap((turn) => (!covered.has(turn) && fallback([turn])) || []),
    ];
  },
};
