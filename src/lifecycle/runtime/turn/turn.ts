import { requireCapabilities } from "../../domain/engine/capabilities.ts";
import { finalizeHarnessContextEngineTurn } from "../../domain/engine/lifecycle.ts";
import type { TurnResult } from "../../domain/spans.ts";
import { compactIfFull } from "./compact.ts";
import type { TurnContext } from "./context.ts";
import { assemble, readAndBootstrap } from "./engine-steps.ts";
import { mirrorTurn } from "./mirror-turn.ts";
import { ModelTurn } from "./model-turn.ts";
import { buildPrompt } from "./prompt.ts";
import { admitEngine } from "./stand-in.ts";
import { toolCatalog } from "./tool-catalog.ts";
import type { TurnRequest } from "./turn-request.ts";

const NOT_SENT: TurnResult = { status: "interrupted", reply: "" };

/** One turn, in the order of the specification's eleven steps. */
export async function runTurn(job: TurnContext, request: TurnRequest): Promise<TurnResult> {
  const context = await admitEngine(job);
  const { engine, engineHost, harness, step, signal } = context;
  const { policy } = context.store;
  const { prompt, heartbeat } = request;
  requireCapabilities(engine.info, "agent-run", harness.capabilities);
  const modelTurn = new ModelTurn(context, request);
  const { userMessage, hooks, toolbox, chat } = modelTurn;

  await compactIfFull(context, prompt);

  // 1-3: read the mirror; bootstrap and maintain the engine if there is one.
  const history = await readAndBootstrap(context);
  if (signal.aborted) return NOT_SENT;

  // 4: assemble, with the tools built first so that the engine sees their names.
  const tools = await step("tools", {}, () => toolCatalog(context));
  const assembly = await assemble(context, { history, tools, prompt });
  if (signal.aborted) return NOT_SENT;

  // 5: project, then before_prompt_build.
  const input = { prompt, history, assembly, tools, heartbeat };
  const prepared = await buildPrompt(context, input);
  if (signal.aborted || request.dryRun) return NOT_SENT;

  // 6, 7 and 11: open the thread and run the model, passing on Codex's own compactions.
  const { threadId, ...outcome } = await modelTurn.run(input, prepared);
  const delivered = chat.finish(outcome);
  request.onReplied();

  // 8: mirror.
  const messages = await toolbox.persisted(outcome.messages);
  const mirrored = await mirrorTurn(context, { history, userMessage, outcome: { ...outcome, messages } });
  const agentEnd = (): Promise<void> => hooks.agentEnd(outcome, input, mirrored);
  if (policy.agentEnd !== "last") await agentEnd();
  if (policy.agentEnd === "before-llm-output") await modelTurn.announceOutput();

  // 9, 10: hand the turn to the engine, and maintain it after a success.
  await engineHost.noteOutcome(outcome);
  const params = engineHost.paramsFor(engine, { caller: "commit", threadId, turnId: outcome.turnId });
  await finalizeHarnessContextEngineTurn({
    ...params,
    ...mirrored,
    sessionIdUsed: params.sessionId,
    promptError: outcome.status === "failed",
    aborted: outcome.status === "interrupted",
    yieldAborted: outcome.yielded === true,
    isHeartbeat: heartbeat,
  });
  if (policy.agentEnd === "last") await agentEnd();

  return { status: outcome.status, ...delivered, threadId, error: outcome.error, yielded: outcome.yielded };
}
