import { isDeepStrictEqual } from "node:util";
import type { AssembleResult } from "../../domain/engine/contract.ts";
import { estimateTokens } from "../../domain/engine/estimate.ts";
import { assembleHarnessContextEngine, bootstrapHarnessContextEngine } from "../../domain/engine/lifecycle.ts";
import { userMessageOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { compactionThreshold, reserveIn } from "../../domain/pressure.ts";
import { DEFAULT_SETUP } from "../../domain/settings/setup.ts";
import type { ToolSpec } from "../../domain/turn/tools.ts";
import { messageOf } from "../../support/errors.ts";
import type { LifecycleParams } from "../engines/engine-host.ts";
import type { TurnContext } from "./context.ts";
import { steppedEngine } from "./stepped-engine.ts";
import type { Step } from "./stepper.ts";

interface AssemblyInput {
  history: AgentMessage[];
  tools: ToolSpec[];
  prompt?: string;
}

export function readMirror({
  store,
  engineHost,
  step,
}: TurnContext): Promise<{ hadSessionFile: boolean; messages: AgentMessage[] }> {
  const { mirror, state } = store;
  return step("read-mirror", { sessionFile: mirror.file, resets: state.transcript.resets }, async () => ({
    hadSessionFile: mirror.exists,
    messages: await engineHost.history(),
  }));
}

/** Reads the mirror and brings the engine up to date with it. Returns the history. */
export async function readAndBootstrap(context: TurnContext): Promise<AgentMessage[]> {
  const { engine, engineHost, store } = context;
  const { hadSessionFile, messages } = await readMirror(context);
  await bootstrapHarnessContextEngine({
    ...engineHost.paramsFor(engine),
    hadSessionFile: hadSessionFile || store.policy.bootstrapsFirstTurn,
  });
  // Bootstrap maintenance may have rewritten the transcript.
  return isDeepStrictEqual(await engineHost.history(), messages) ? messages : (await readMirror(context)).messages;
}

/** The same job, with each call of the engine recorded by `step`. */
export const recordedBy = (context: TurnContext, step: Step): TurnContext => ({
  ...context,
  engine: steppedEngine(context.unsteppedEngine, step),
});

function limited(params: LifecycleParams, promptTokenBudget: number, maxOutputTokens: number | null): LifecycleParams {
  const { runtimeSettings } = params;
  const limits = { promptTokenBudget, maxOutputTokens };
  return { ...params, runtimeSettings: runtimeSettings && { ...runtimeSettings, limits } };
}

/** Undefined when the engine fails, which costs the turn its assembly and nothing else. */
export function assemble(context: TurnContext, input: AssemblyInput): Promise<AssembleResult | undefined> {
  const { engine, engineHost, store } = context;
  const { tokenBudget: whole } = engineHost;
  const { hasModelLoop, instructionTokens } = store.policy;
  if (!hasModelLoop) return ask(context, limited(engineHost.paramsFor(engine), whole, null), input);

  const taken = instructionTokens + estimateTokens([userMessageOf(input.prompt ?? "")]);
  const tokenBudget = Math.max(1, compactionThreshold(whole) - taken);
  const params = { ...engineHost.paramsFor(engine, { caller: "loop" }), tokenBudget };
  return ask(context, limited(params, tokenBudget, reserveIn(whole)), input);
}

/** Before a model call of the built-in runtime. `pending` is what the turn has added so far, which follows the answer. */
export function reassemble(
  context: TurnContext,
  input: AssemblyInput,
  pending: AgentMessage[],
): Promise<AssembleResult | undefined> {
  const { engineHost, recorder } = context;
  const step: Step = (kind, given, work) => recorder.record("reassemble" as typeof kind, given, work);
  const { engine } = recordedBy(context, step);
  const tokenBudget = Math.max(1, engineHost.tokenBudget - estimateTokens(pending));
  return ask(context, { ...engineHost.paramsFor(engine, { caller: "loop" }), tokenBudget }, input);
}

async function ask(
  { store }: TurnContext,
  params: LifecycleParams,
  input: AssemblyInput,
): Promise<AssembleResult | undefined> {
  const { citationsMode } = store.setup;
  try {
    const assembly = await assembleHarnessContextEngine({
      ...params,
      messages: input.history,
      prompt: input.prompt,
      availableTools: new Set(input.tools.map(({ name }) => name)),
      // OpenClaw passes on only what its config says.
      citationsMode:
        store.policy.narrowsParams && citationsMode === DEFAULT_SETUP.citationsMode ? undefined : citationsMode,
      modelId: store.setup.model,
    });
    params.log("codex context engine assemble applied", {
      assembledMessageCount: assembly?.messages.length,
      estimatedTokens: assembly?.estimatedTokens,
      hasSystemPromptAddition: Boolean(assembly?.systemPromptAddition),
    });
    return assembly;
  } catch (error) {
    params.warn(`context engine assemble failed; using the original prompt: ${messageOf(error)}`);
    return undefined;
  }
}
