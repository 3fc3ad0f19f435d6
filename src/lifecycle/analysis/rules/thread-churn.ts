import { isDeepStrictEqual } from "node:util";
import { MIN_USABLE_TOKENS, threadTokenLimit } from "../../domain/projection/limits.ts";
import { contextTokensOf, settingTo } from "../../domain/settings/gateway-settings.ts";
import { costOfAll, type Cost } from "../../domain/views/cost.ts";
import { formatCount, plural, sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { Conversation, numberOf, threadIdOf, type Turn } from "../conversation/conversation.ts";
import { resetsIn } from "../conversation/resets.ts";
import { cutsOf } from "../findings/cuts.ts";
import { TurnEvidence, type SessionEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import { windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfMiss, isWorthActing, itemsSentIn, sizedCallsIn, sizedCallsOf, spentOn } from "../findings/spending.ts";
import { quote } from "../findings/wording.ts";
import { callsIn } from "../ledger/ledger.ts";

const CHURNING_TURNS = 3;
/** So many are a fault even where the provider's cache hides what they cost. */
const MANY_TURNS = 10;
const WITHIN_ESTIMATE = 0.9;

/** Whether a turn began a thread although it could have gone on with the one before. */
function leftThread(turn: Turn | undefined): boolean {
  const { action, reason = "" } = turn?.last("thread")?.output ?? {};
  // An assembly that the user edited differs from the engine's on either side of it.
  const wasEdited = [turn, turn?.turnBefore].some((each) => each?.last("edit"));
  return action === "started" && !wasEdited && /epoch|fingerprint|no longer extends|tool catalog/.test(reason);
}

function inOwnSession({ turn, previous }: TurnEvidence): Hit | undefined {
  const attempts = turn.steps("thread");
  const [last, { action, reason = "" } = {}] = [attempts.at(-1), attempts.at(-1)?.output];
  if (!previous || !last || action !== "started") return undefined;
  const common = { severity: "warning", place: atStep(last) } as const;

  if (
    attempts[0]?.output?.action === "unusable" &&
    isDeepStrictEqual(previous.turn.prepared?.tools, turn.prepared?.tools)
  ) {
    return {
      ...common,
      blame: "codex",
      message: `A new thread began with the epoch, fingerprint and tools unchanged, and the history was sent again: ${quote(reason)}.`,
      fix: "Keep Codex's home folder between runs, and open a thread in one process at a time.",
    };
  }
  const recent = Array.from({ length: CHURNING_TURNS }, (_unused, back) => numberOf(turn) - back);
  if (!recent.every((number) => leftThread(turn.conversation.turn(number)))) return undefined;
  return {
    ...common,
    blame: "engine",
    message: `${CHURNING_TURNS} turns in a row began a new thread and sent the history again, the last because ${reason}.`,
    fix: "Change the epoch, the fingerprint, the tools and the start of the assembly only when you compact.",
  };
}

/** The turns that left a thread that no reset, compaction of the transcript, failure or change of model had ended. */
function threadStartsIn(conversation: Conversation): Turn[] {
  const ends = [...resetsIn(conversation), ...cutsOf(conversation).filter(({ layer }) => layer === "engine")];
  const ended = new Set(ends.map(({ turn }) => turn));
  return conversation.turns.filter((turn) => {
    const { turnBefore: before, root } = turn;
    if (!before || !threadIdOf(turn) || !threadIdOf(before) || threadIdOf(turn) === threadIdOf(before)) return false;
    const isSameModel = root.input.setup.model === before.root.input.setup.model;
    return isSameModel && before.root.output?.status === "completed" && !ended.has(numberOf(before));
  });
}

interface Limit {
  window: number;
  /** Of a thread. */
  tokens: number;
}

/** OpenClaw's limit on a thread, if that explains a new one. */
function limitAt(turn: Turn): Limit | undefined {
  const [window, first] = [windowOf(turn), sizedCallsIn(turn)[0]];
  const last = turn.turnBefore && sizedCallsIn(turn.turnBefore).at(-1);
  if (!window || !last || !first) return undefined;
  const instructions = sum(itemsSentIn(first), ({ role, bytes }) => (role === "developer" ? bytes : 0));
  const tokens = threadTokenLimit(window, estimateTokensIn(instructions));
  return last.tokens >= tokens * WITHIN_ESTIMATE ? { window, tokens } : undefined;
}

/** A context of half the room leaves the other half for the turns that follow. */
function fixFor(turn: Turn, limit: Limit): string {
  const fixed = sizedCallsOf(turn.conversation).reduce((least, { tokens }) => Math.min(least, tokens), Infinity);
  const fits = Math.floor((limit.tokens - fixed) / 2000) * 1000;
  const smaller =
    fits >= MIN_USABLE_TOKENS
      ? `Have the engine keep its context under about ${formatCount(fits)} tokens, or raise`
      : "Raise";
  return `${smaller} ${contextTokensOf(turn.root.input.setup)} if the model has the room. Otherwise run this agent on the built-in runtime, or set ${settingTo("plugins.slots.contextEngine", "legacy")}.`;
}

function onGateway({ conversation }: SessionEvidence): Hit[] {
  if (conversation.has("host")) return [];
  const starts = threadStartsIn(conversation);
  const isChurning = starts.some(
    (turn, at) => numberOf(starts[at + CHURNING_TURNS - 1] ?? turn) === numberOf(turn) + CHURNING_TURNS - 1,
  );
  const turns = isChurning ? starts : [];
  const costs = turns.map((turn): Cost => {
    const [before, first] = [turn.turnBefore && sizedCallsIn(turn.turnBefore).at(-1), sizedCallsIn(turn)[0]];
    const compactions = spentOn(callsIn(turn).filter(({ kind }) => kind === "compaction"));
    return costOfAll([before && first ? costOfMiss(first, before) : {}, compactions]);
  });
  const limited = turns.flatMap((turn) => limitAt(turn) ?? []);
  const [last, limit] = [turns.at(-1), limited.length >= turns.length / 2 ? limited.at(-1) : undefined];
  if (!last || (turns.length < MANY_TURNS && !isWorthActing(costOfAll(costs)))) return [];
  const count = `${formatCount(turns.length)} of ${plural(conversation.turns.length, "turn")} left a sound Codex thread and sent the history to a new one`;
  return turns.map((turn, at) => ({
    severity: "warning",
    blame: limit ? "projection" : "input",
    weight: costs[at]?.tokens,
    cost: costs[at],
    message: limit
      ? `${count}, because of OpenClaw's limit on a thread. That is the window of ${formatCount(limit.window)} less a reserve and the turn's instructions, or about ${formatCount(Math.round(limit.tokens / 1000) * 1000)} tokens, and each new thread soon reached it.`
      : `${count}, with no reset or compaction to call for it.`,
    fix: limit
      ? fixFor(last, limit)
      : "Look for an engine that changes its epoch, or tools that change, from turn to turn. The gateway's log says why each thread began.",
    place: atStep(turn.last("model-turn") ?? turn.root),
  }));
}

const id = "thread-churn";
export const threadChurn: Rule[] = [
  { id, version: 2, needs: ["assembly", "host"], scope: "turn", check: inOwnSession },
  { id, version: 1, needs: ["thread"], scope: "session", check: onGateway },
];
