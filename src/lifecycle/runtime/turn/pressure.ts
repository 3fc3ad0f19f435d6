import type { AssembleResult } from "../../domain/engine/contract.ts";
import { KEEP_RECENT_TOKENS, LEAST_REAL_WINDOW, type KeptTail } from "../../domain/pressure.ts";
import { CODEX_REPORTED_SHARE, threadTokenLimit } from "../../domain/projection/limits.ts";
import { estimateTokensOf } from "../../support/estimate.ts";
import type { Harness } from "../harness/harness.ts";
import type { TurnContext } from "./context.ts";
// What the `openclaw` host does as a context fills.

type Pressed = Pick<TurnContext, "store" | "engineHost" | "harness">;

/** The window that the host goes by on a runtime, where it feels any pressure. */
export function windowUnderPressure(
  { store, engineHost, harness }: Pressed,
  runtime: Harness["id"],
): number | undefined {
  const { model_context_window: toldCodex } = store.setup.codexConfig;
  const window = runtime === "codex" && typeof toldCodex === "number" ? toldCodex : engineHost.tokenBudget;
  return store.policy.feelsPressure && harness.id === runtime && window >= LEAST_REAL_WINDOW ? window : undefined;
}

/** How many tokens a turn's prompt may have before OpenClaw leaves the Codex thread for a new one. */
export function roomInThread(context: Pressed, assembly: AssembleResult | undefined): number | undefined {
  const [window, { contextTokens }] = [windowUnderPressure(context, "codex"), context.engineHost];
  if (!window || !contextTokens) return undefined;
  const { policy, state } = context.store;
  // Without a budget, the window is already what Codex reported.
  const reported = window === state.contextWindow ? window : window * CODEX_REPORTED_SHARE;
  const instructions = policy.instructionTokens + estimateTokensOf(assembly?.systemPromptAddition ?? "");
  return threadTokenLimit(reported, instructions) - contextTokens;
}

/** What the built-in runtime keeps when it compacts by itself. */
export function tailIn(context: Pressed): KeptTail | undefined {
  const [window, { setup, policy }] = [windowUnderPressure(context, "openclaw"), context.store];
  const { keepRecentTokens = KEEP_RECENT_TOKENS } = setup.upkeep ?? {};
  return window === undefined ? undefined : { keepRecentTokens, window, fixedTokens: policy.instructionTokens };
}
