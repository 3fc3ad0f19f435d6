import { Conversation } from "../../analysis/conversation/conversation.ts";
import { kindOf } from "../../analysis/conversation/turn-kind.ts";
import { windowOf } from "../../analysis/findings/request-size.ts";
import { listedWindow } from "../../analysis/ledger/catalog.ts";
import { callsIn, ledgerOf } from "../../analysis/ledger/ledger.ts";
import { configuredWindow } from "../../domain/gateway.ts";
import { USUAL_FIXED_TOKENS } from "../../domain/pressure.ts";
import { totalOf, type Tokens } from "../../domain/pricing.ts";
import { CODEX_REPORTED_SHARE, DEFAULT_CONTEXT_WINDOW } from "../../domain/projection/limits.ts";
import { isOffline } from "../../domain/settings/choices.ts";
import { policyOf } from "../../domain/settings/hosts.ts";
import { harnessIdFor } from "../../domain/settings/selection.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import { totalsOf, worthOf } from "../../domain/totals.ts";
import type { Conditions } from "./conditions.ts";
import type { ModelledGateway } from "./model/modelled-harness.ts";
/** What a session last ran on. */
export interface RanOn {
  runtime: Conditions["runtime"];
  provider?: string;
  model: string;
  /** What OpenClaw uses of the window, and all that the model has. */
  tokenBudget?: number;
  modelWindow?: number;
  /** The window that Codex assumes, where the config does not tell it one. */
  codexAssumes?: number;
}

/** What a session really cost, as far as its files show. */
export interface RealCost {
  dollars: number;
  tokens: Tokens;
  /** Whether those have the summaries that OpenClaw or an engine asked for. */
  showsSummaries: boolean;
  from: number;
  to: number;
}

export function ranOn(conversation: Conversation, runtime: RanOn["runtime"]): RanOn {
  const last =
    conversation.turns.findLast((turn) => kindOf(turn) === "chat" && callsIn(turn).length > 0) ??
    conversation.turns.at(-1);
  const { provider, model = "" } = last?.root.input.setup ?? {};
  const { contextTokens, contextWindow } =
    configuredWindow(conversation.source.around?.gateway, { provider, model }) ?? {};
  const reported = last && windowOf(last);
  const ofCodex =
    runtime === "codex" ? Math.round((reported ?? DEFAULT_CONTEXT_WINDOW) / CODEX_REPORTED_SHARE) : undefined;
  const modelWindow = contextWindow ?? ofCodex ?? listedWindow({ provider, model });
  return {
    runtime,
    provider,
    model,
    tokenBudget: contextTokens ?? modelWindow,
    modelWindow,
    codexAssumes: contextTokens ? undefined : ofCodex,
  };
}

export function realCostOf(conversation: Conversation): RealCost {
  const calls = ledgerOf(conversation).filter(({ kind }) => kind !== "utility" && kind !== "memory-flush");
  const totals = totalsOf(calls);
  return {
    dollars: totals.unpriced > totals.uncounted ? 0 : worthOf(totals),
    tokens: totalOf(calls.flatMap(({ usage }) => (usage === "incomplete" ? [] : usage))),
    showsSummaries: calls.some(
      ({ isWatched, kind, sent }) => isWatched || (kind === "compaction" && !sent && !conversation.has("thread")),
    ),
    from: conversation.entries[0]?.root.startedAt ?? 0,
    to: conversation.entries.at(-1)?.root.startedAt ?? 0,
  };
}

/** A set-up as one of a gateway's sessions would have it. What the set-up leaves open is the session's own. */
export function onOwnFooting(
  setup: Setup,
  { runtime, provider, model, tokenBudget, modelWindow, codexAssumes }: RanOn,
): Setup {
  const asked = setup.tokenBudget && Math.min(setup.tokenBudget, modelWindow ?? Infinity);
  return {
    ...setup,
    // A real model that is to write the summaries stays the one that is called.
    ...(isOffline(setup.modelSource) && model !== "" && { provider, model }),
    runtime: setup.runtime === "auto" ? runtime : setup.runtime,
    tokenBudget: asked ?? tokenBudget,
    codexConfig: { ...(!asked && codexAssumes && { model_context_window: codexAssumes }), ...setup.codexConfig },
  };
}

/** `additionTokens` is what the engine that the session ran on adds to the instructions. */
export function modelledGateway(
  conditions: Conditions,
  setup: Setup,
  { modelWindow, additionTokens = 0 }: { modelWindow?: number; additionTokens?: number },
): ModelledGateway {
  const runtime = harnessIdFor(setup);
  const less = (tokens: number | undefined): number | undefined =>
    runtime === conditions.runtime && tokens !== undefined ? Math.max(0, tokens - additionTokens) : undefined;
  const usual = runtime === "codex" ? policyOf({ ...setup, host: "openclaw" }).instructionTokens : undefined;
  return {
    ...conditions,
    modelWindow,
    fixedTokens: less(conditions.fixedTokens) ?? USUAL_FIXED_TOKENS[runtime],
    instructionTokens: less(conditions.instructionTokens) ?? usual,
    ...(runtime !== conditions.runtime && { turnTokens: 0, cache: { ...conditions.cache, missesLastTurn: false } }),
  };
}
