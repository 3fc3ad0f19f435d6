import { Conversation, numberOf, type Turn, threadIdOf } from "../../analysis/conversation/conversation.ts";
import { kindOf } from "../../analysis/conversation/turn-kind.ts";
import { itemsSentIn, missedBy, sizedCallsIn, sizedCallsOf, type SizedCall } from "../../analysis/findings/spending.ts";
import { ledgerOf } from "../../analysis/ledger/ledger.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import { projectAsItems } from "../../domain/projection/items.ts";
import { itemText } from "../../domain/requests/items.ts";
import { sum } from "../../support/basics.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { countTokens } from "../../support/tokens.ts";
import { turnsOf, type Playbook, type PlayedTurn } from "./playbook.ts";
// What a session's own calls say of the gateway and the provider that it ran on.

export interface CacheTerms {
  /** Zero for a provider that does not cache. */
  lifeMs: number;
  /** Whether a new Codex thread finds what another left. */
  acrossThreads: boolean;
  /** What a hit falls short by, since a cache holds whole blocks. */
  slackTokens: number;
  /** The runtime takes back something that it put after a prompt, so each turn pays again for the one before. */
  missesLastTurn: boolean;
}

export interface TurnCircumstances {
  at: number;
  isHeartbeat: boolean;
  /** As billed, with the reasoning that no transcript has. */
  outputTokens?: number;
}

export interface Conditions {
  runtime: "codex" | "openclaw";
  /** What a request takes beside the conversation. The engine that ran has its instructions in these. */
  fixedTokens?: number;
  /** Of those, what OpenClaw takes for its instructions when it judges a thread. */
  instructionTokens?: number;
  /** The provider's tokens for one of ours, and what a request gains with each turn beside its text. */
  scale: number;
  turnTokens: number;
  /** How much larger a tool's result is in a Codex thread than in the transcript, which has it cut and without its header. */
  threadScale?: number;
  cache: CacheTerms;
  /** By number. */
  turns: Record<number, TurnCircumstances>;
}

export const USUAL_CACHE: CacheTerms = {
  lifeMs: 5 * 60_000,
  acrossThreads: false,
  slackTokens: 0,
  missesLastTurn: false,
};
const LONGER_LIVES_MS = [60 * 60_000, 24 * 60 * 60_000];
/** No tokenizer differs from another by more, so a step outside this is a cut or a count that is off. */
const PLAUSIBLE = { least: 0.5, most: 4 };
const SAMPLED_TURNS = 200;

const isHit = ({ usage, tokens }: SizedCall): boolean => usage.cacheRead > tokens / 2;
const median = (values: number[]): number | undefined =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const tokensOfAll = (messages: AgentMessage[]): number =>
  sum(projectAsItems(messages).items, (item) => countTokens(itemText(item)));

function cacheTermsOf(conversation: Conversation): CacheTerms {
  const calls = sizedCallsOf(conversation);
  if (calls.length >= 3 && calls.every(({ usage }) => usage.cacheRead === 0)) return { ...USUAL_CACHE, lifeMs: 0 };
  const threadOf = ({ turn }: SizedCall): string | undefined => threadIdOf(conversation.turn(turn));
  const steps = calls.slice(1).map((call, at) => ({ call, before: calls[at] as SizedCall }));
  const outlasts = (from: number, to: number): boolean => {
    const paused = steps.filter(({ call, before }) => call.at - before.at > from && call.at - before.at <= to);
    return paused.filter(({ call }) => isHit(call)).length > paused.length / 2;
  };
  const lives = [USUAL_CACHE.lifeMs, ...LONGER_LIVES_MS];
  const moves = steps.filter(({ call, before }) => threadOf(call) !== threadOf(before));
  const hits = steps.filter(({ call, before }) => isHit(call) && threadOf(call) === threadOf(before));
  const { within = [], opening = [] } = Object.groupBy(hits, ({ call, before }) =>
    call.turn === before.turn ? "within" : "opening",
  );
  const slackTokens =
    median((within.length > 0 ? within : opening).map(({ call, before }) => missedBy(call, before))) ?? 0;
  const afterWork = opening.flatMap(({ call, before }) => {
    const grown = before.tokens - (sizedCallsIn(conversation.turn(before.turn) as Turn)[0]?.tokens ?? 0);
    return grown > 4 * slackTokens ? missedBy(call, before) / grown : [];
  });
  return {
    slackTokens,
    missesLastTurn: (median(afterWork) ?? 0) > 1 / 2,
    lifeMs: lives.findLast((life, at) => at === 0 || outlasts(lives[at - 1] ?? 0, life)) ?? USUAL_CACHE.lifeMs,
    acrossThreads: moves.filter(({ call }) => call.usage.cacheRead > 0).length > moves.length / 2,
  };
}

type Step = { counted: number; text: number };

/** By how much the counts grew for the text that was added: within turns, and from one turn to the next. */
function growthIn(conversation: Conversation, played: PlayedTurn[]): Pick<Conditions, "scale" | "turnTokens"> {
  const [within, between]: [Step[], Step[]] = [[], []];
  let previous: { last?: SizedCall; tail: AgentMessage[] } | undefined;
  for (const { number, prompt, messages } of played.slice(0, SAMPLED_TURNS)) {
    const calls = sizedCallsIn(conversation.turn(number) as Turn);
    const [first, last] = [calls[0], calls.at(-1)];
    const end = messages.findLastIndex(({ role }) => role === "toolResult") + 1;
    const isSameList = (a?: SizedCall, b?: SizedCall): boolean =>
      a?.sent !== undefined && a.sent.earlier.items === b?.sent?.earlier.items;
    if (first && last && first !== last && isSameList(first, last))
      within.push({ counted: last.tokens - first.tokens, text: tokensOfAll(messages.slice(0, end)) });
    if (first && previous?.last && isSameList(previous.last, first))
      between.push({
        counted: first.tokens - previous.last.tokens,
        text: tokensOfAll(previous.tail) + countTokens(prompt),
      });
    previous = { last, tail: messages.slice(end) };
  }
  const sound = (within.length > 0 ? within : between).filter(
    ({ counted, text }) => counted >= text * PLAUSIBLE.least && counted <= text * PLAUSIBLE.most,
  );
  const scale = sum(sound, ({ counted }) => counted) / sum(sound, ({ text }) => text) || 1;
  return { scale, turnTokens: Math.max(0, median(between.map(({ counted, text }) => counted - text * scale)) ?? 0) };
}

/** Undefined for one of our own sessions, whose runtime is the one that is modelled. */
export function conditionsOf(conversation: Conversation, playbook: Playbook): Conditions | undefined {
  if (conversation.has("host")) return undefined;
  const played = turnsOf(playbook);
  const growth = growthIn(conversation, played);
  const [opening] = played;
  const [first] = opening ? sizedCallsIn(conversation.turn(opening.number) as Turn) : [];
  const isOnCodex = conversation.turns.some(threadIdOf) || ledgerOf(conversation).some(({ sumOf }) => sumOf);
  const said = (isOnCodex ? 1 : growth.scale) * (tokensOfAll(playbook.seed) + countTokens(opening?.prompt ?? ""));
  const developer = first ? itemsSentIn(first).find(({ role }) => role === "developer") : undefined;
  const turns = conversation.turns.map((turn): [number, TurnCircumstances] => {
    const calls = sizedCallsIn(turn);
    const outputTokens = calls.length > 0 ? sum(calls, ({ usage }) => usage.output) : undefined;
    return [numberOf(turn), { at: turn.root.startedAt, isHeartbeat: kindOf(turn) === "heartbeat", outputTokens }];
  });
  return {
    runtime: isOnCodex ? "codex" : "openclaw",
    fixedTokens: first && Math.max(0, first.tokens - said - growth.turnTokens),
    instructionTokens: developer && estimateTokensIn(developer.bytes) + growth.turnTokens,
    ...growth,
    // Codex's models count as we do.
    ...(isOnCodex && { scale: 1, threadScale: growth.scale }),
    cache: cacheTermsOf(conversation),
    turns: Object.fromEntries(turns),
  };
}
