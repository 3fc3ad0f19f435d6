import { costOfAll, type Cost } from "../../domain/views/cost.ts";
import { formatCount, plural } from "../../support/basics.ts";
import { Conversation, Entry, type Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";
import { cutsOf } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { atRequest, atStep } from "../findings/links.ts";
import { prefixChangeBetween, type PrefixChange } from "../findings/prefix-change.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfMiss, isWorthActing, missedBy, sizedCallsOf, type SizedCall } from "../findings/spending.ts";
import { describeTurns, listed } from "../findings/wording.ts";
import { isRequestOf } from "../held/evidence.ts";
const LARGE_TOKENS = 10_000;
/** The shortest time for which a provider keeps a prefix. */
const CACHE_LIFE_MS = 5 * 60_000;
/** A provider misses now and then for reasons of its own. */
const MIN_MISSES = 3;
/** Sound sessions miss at the start of several turns running, and hit again with the next request. */
const MIN_MISSED_TURNS = 8;
/** A request that is this much smaller has been compacted, whether or not the file says so. */
const SHRUNK = 0.8;

interface Miss {
  before: SizedCall;
  now: SizedCall;
  /** No request hit the cache since the miss before it. */
  isUnbroken: boolean;
}

function isExplained({ before, now }: Miss, conversation: Conversation): boolean {
  if (now.at - before.at > CACHE_LIFE_MS || now.tokens < before.tokens * SHRUNK || before.model !== now.model)
    return true;
  const isBetween = ({ id }: Entry): boolean => id > before.rootId && id < now.rootId;
  return (
    resetsIn(conversation).some(({ entry }) => isBetween(entry)) ||
    cutsOf(conversation).some(
      ({ entry, step }) => isBetween(entry) || (step.startedAt >= before.at && step.startedAt <= now.at),
    )
  );
}

/** Runs of misses, in requests that follow each other or at the start of turns that do. */
function runsOfMisses(conversation: Conversation): Miss[][] {
  const calls = sizedCallsOf(conversation);
  const runs: Miss[][] = [];
  /** The models that have been seen to cache. Many providers never report it. */
  const caching = new Set<string>();
  let hasHitSince = true;
  calls.forEach((now, index) => {
    const before = calls[index - 1];
    if (!before) return;
    if (before.usage.cacheRead + before.usage.cacheWrite > 0) caching.add(before.model);
    const [reusable, miss] = [Math.min(before.tokens, now.tokens), { before, now, isUnbroken: !hasHitSince }];
    if (reusable < LARGE_TOKENS || missedBy(now, before) <= reusable / 2 || !caching.has(now.model)) hasHitSince = true;
    else if (!isExplained(miss, conversation)) {
      const run = runs.at(-1);
      const startsNextTurn = before.turn !== now.turn && run?.at(-1)?.now.turn === before.turn;
      if (run && (!hasHitSince || startsNextTurn)) run.push(miss);
      else runs.push([miss]);
      hasHitSince = false;
    }
  });
  const hasStopped = (run: Miss[]): boolean =>
    run.some(
      (_miss, end) =>
        end >= MIN_MISSES - 1 && run.slice(end - MIN_MISSES + 2, end + 1).every(({ isUnbroken }) => isUnbroken),
    );
  return runs.filter((run) => run.length >= MIN_MISSED_TURNS || hasStopped(run));
}

const FIXES: Record<PrefixChange["kind"], string> = {
  thread: "Have the session stay on one thread.",
  instructions: "Keep times, counts and whatever else changes out of the instructions and the list of tools.",
  dropped:
    "Have the engine drop old messages in rare, large steps: lower its threshold or its tail, so that it compacts before it is full.",
  rewritten: "Have the engine only append between compactions.",
  none: "Ask the provider, or whatever stands between you and it, why it does not cache.",
  unseen:
    "Look for what changes early in the request, such as a time in the instructions or the order of tools. The recorder would show it.",
};

const costOfRun = (run: Miss[]): Cost => costOfAll(run.map(({ now, before }) => costOfMiss(now, before)));

function hitOf(run: Miss[], conversation: Conversation): Hit {
  const [{ now }, last] = [run[0], run.at(-1)] as [Miss, Miss];
  const cost = costOfRun(run);
  const line = ({ now: { turn, usage, tokens } }: Miss): string =>
    `Turn ${turn}: ${formatCount(usage.cacheRead)} of ${formatCount(tokens)} tokens were cached`;
  const turn = conversation.turn(now.turn) as Turn;
  const { kind, what } = prefixChangeBetween(conversation, last.before, last.now);
  const request = turn.requests.find((step) => isRequestOf(now, step));
  const hasEngine = turn.engine ?? conversation.source.around?.gateway?.engine;
  return {
    severity: "warning",
    blame: kind === "none" ? "model" : hasEngine && kind !== "unseen" ? "engine" : "input",
    subject: kind,
    weight: cost.tokens,
    cost: { ...cost, turns: last.now.turn - now.turn + 1 },
    message: `${plural(run.length, "request")} in ${describeTurns(now.turn, last.now.turn)} missed the prompt cache, which cost ${formatCount(cost.tokens ?? 0)} uncached tokens. ${what}.`,
    evidence: listed(run, line),
    fix: FIXES[kind],
    place: request && turn.engine ? atRequest(request) : atStep(request ?? turn.root),
  };
}

export const cacheMiss: Rule = {
  id: "cache-miss",
  version: 2,
  needs: ["usage"],
  scope: "session",
  check({ conversation }) {
    const runs = runsOfMisses(conversation);
    return isWorthActing(costOfRun(runs.flat())) ? runs.map((run) => hitOf(run, conversation)) : [];
  },
};
