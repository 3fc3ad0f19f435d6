import { formatCount, plural, sum } from "../../support/basics.ts";
import { numberOf, type Conversation, type Turn } from "../conversation/conversation.ts";
import { derived } from "../conversation/derived.ts";
import { resetsIn } from "../conversation/resets.ts";
import { cutsOf } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { atRequest, atStep } from "../findings/links.ts";
import { countedIn, type Counted } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { describeTurns, listed } from "../findings/wording.ts";
import { breaksPrefix } from "../requests/prefix.ts";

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
  before: Counted;
  now: Counted;
  /** What the request before had left in the cache, and this one did not read. */
  lost: number;
  /** No request hit the cache since the miss before it. */
  isUnbroken: boolean;
}

const modelOf = derived((turn: Turn) => turn.root.input.setup.model);

function isExplained({ before, now }: Miss): boolean {
  const { conversation } = now.turn;
  const [from, to] = [before.request.endedAt ?? 0, now.request.endedAt ?? Infinity];
  if (to - from > CACHE_LIFE_MS || now.tokens < before.tokens * SHRUNK || modelOf(before.turn) !== modelOf(now.turn))
    return true;
  const isBetween = ({ id }: { id: number }): boolean => id >= before.turn.id && id < now.turn.id;
  return (
    resetsIn(conversation).some(({ entry }) => isBetween(entry)) ||
    cutsOf(conversation).some(({ entry, step }) =>
      entry === before.turn || entry === now.turn || before.turn === now.turn
        ? step.startedAt >= before.request.startedAt && step.startedAt <= to
        : isBetween(entry),
    )
  );
}

/** Runs of misses, in requests that follow each other or at the start of turns that do. */
function runsOfMisses({ turns }: Conversation): Miss[][] {
  const requests = turns.flatMap(countedIn);
  const runs: Miss[][] = [];
  /** The models that have been seen to cache. Many providers never report it. */
  const caching = new Set<string>();
  let hasHitSince = true;
  requests.forEach((now, index) => {
    const before = requests[index - 1];
    if (!before) return;
    if (before.usage.cacheRead + before.usage.cacheWrite > 0) caching.add(modelOf(before.turn));
    const reusable = Math.min(before.tokens, now.tokens);
    const miss = { before, now, lost: reusable - now.usage.cacheRead, isUnbroken: !hasHitSince };
    if (reusable < LARGE_TOKENS || miss.lost <= reusable / 2 || !caching.has(modelOf(now.turn))) hasHitSince = true;
    else if (!isExplained(miss)) {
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

function hitOf(run: Miss[]): Hit {
  const [{ before, now }, last] = [run[0], run.at(-1)] as [Miss, Miss];
  const lost = sum(run, (miss) => miss.lost);
  const line = ({ now: { turn, usage, tokens } }: Miss): string =>
    `Turn ${numberOf(turn)}: ${formatCount(usage.cacheRead)} of ${formatCount(tokens)} tokens were cached`;
  const isLive = now.turn.engine !== undefined;
  return {
    severity: "warning",
    blame: !isLive ? "input" : breaksPrefix(before.request, now.request) ? "engine" : "model",
    weight: lost,
    message: `${plural(run.length, "request")} in ${describeTurns(numberOf(now.turn), numberOf(last.now.turn))} missed the prompt cache with no compaction, change of model or pause, which cost ${formatCount(lost)} uncached tokens.`,
    evidence: listed(run, line),
    fix: "Look for what changes early in the request, such as a time in the instructions, the order of tools or a rewritten old message. If nothing does, ask the provider.",
    place: isLive ? atRequest(now.request) : atStep(now.request),
  };
}

export const cacheMiss: Rule = {
  id: "cache-miss",
  version: 1,
  needs: ["usage"],
  scope: "session",
  check: ({ conversation }) => runsOfMisses(conversation).map(hitOf),
};
