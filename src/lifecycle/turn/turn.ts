import { requireCapabilities } from "../engine/capabilities.ts";
import { finalizeHarnessContextEngineTurn } from "../engine/lifecycle.ts";
import { textBlock, textOf, type AgentMessage, type ImageBlock } from "../engine/messages.ts";
import type { OpenedThread, PreparedTurn, TurnIo, TurnOutcome } from "../harness/harness.ts";
import type { TurnResult } from "../recording/spans.ts";
import { messageOf } from "../support/errors.ts";
import { assemble, readAndBootstrap } from "./engine-steps.ts";
import type { Job } from "./job.ts";
import { mirrorTurn } from "./mirror-turn.ts";
import { buildPrompt, type PromptInput } from "./prompt.ts";

export interface TurnRequest {
  prompt: string;
  images?: ImageBlock[];
  /** When the user sent it. A replay gives the original time. */
  sentAt: number;
  /** Stops once the prompt is built: nothing is sent or stored. */
  dryRun?: boolean;
  onText(delta: string): void;
  /** From here on the thread is free again. */
  onReplied(): void;
}

const NOT_SENT: TurnResult = { status: "interrupted", reply: "" };

/** One turn, in the order of the specification's eleven steps. */
export async function runTurn(job: Job, request: TurnRequest): Promise<TurnResult> {
  const { engine, engineHost, harness, plugins, step, signal } = job;
  const { prompt, images = [] } = request;
  requireCapabilities(engine.info, "agent-run", harness.capabilities);

  // 1-3: read the mirror; bootstrap and maintain the engine if there is one.
  const history = await readAndBootstrap(job);
  if (signal.aborted) return NOT_SENT;

  // 4: assemble, with the tools built first so that the engine sees their names.
  const tools = await step("tools", {}, () => plugins.tools());
  const assembly = await assemble(job, { history, tools, prompt });
  if (signal.aborted) return NOT_SENT;

  // 5: project, then before_prompt_build.
  const input = { prompt, history, assembly, tools };
  const prepared = await buildPrompt(job, input);
  if (signal.aborted || request.dryRun) return NOT_SENT;

  // 6, 7 and 11: open the thread and run the model, passing on Codex's own compactions.
  const content = images.length > 0 ? [textBlock(prompt), ...images] : prompt;
  const userMessage: AgentMessage = { role: "user", content, timestamp: request.sentAt };
  const { threadId, ...outcome } = await converse(job, input, prepared, {
    userMessage,
    signal,
    script: job.script,
    onText: (delta) => request.onText(delta),
    callTool: (call) => plugins.callTool(call),
    onCompaction: (phase) => plugins.announceCompaction(phase, history),
  });
  request.onReplied();

  // 8: mirror.
  const mirrored = await mirrorTurn(job, { history, userMessage, outcome });

  // 9, 10: hand the turn to the engine, and maintain it after a success.
  await engineHost.noteOutcome(outcome);
  const params = engineHost.paramsFor(engine, { threadId, turnId: outcome.turnId });
  await finalizeHarnessContextEngineTurn({
    ...params,
    ...mirrored,
    sessionIdUsed: params.sessionId,
    promptError: outcome.status === "failed",
    aborted: outcome.status === "interrupted",
    yieldAborted: yielded(outcome),
  });

  const reply = outcome.messages.findLast((message) => message.role === "assistant" && textOf(message) !== "");
  return { status: outcome.status, reply: reply ? textOf(reply) : "", threadId, error: outcome.error };
}

/** Never throws: a turn that fails here is still mirrored and handed to the engine. */
async function converse(
  job: Job,
  input: PromptInput,
  first: PreparedTurn,
  io: TurnIo,
): Promise<TurnOutcome & { threadId?: string }> {
  const { step, harness } = job;
  const open = (turn: PreparedTurn): Promise<OpenedThread> =>
    step("thread", { newThread: turn.projection.newThread }, () => harness.openThread(turn));
  try {
    let prepared = first;
    let thread = await open(prepared);
    if (thread.action === "unusable") {
      // What was projected for the old thread may be a bare prompt, which would leave the new one without context.
      prepared = await buildPrompt(job, input);
      thread = await open(prepared);
    }
    const outcome = await step("model-turn", { promptText: prepared.promptText }, () => harness.runTurn(prepared, io));
    return { ...outcome, threadId: thread.threadId };
  } catch (error) {
    return { status: "failed", error: messageOf(error), messages: [] };
  }
}

/** In OpenClaw a turn yields by calling this tool, which a plugin may provide. */
function yielded({ messages }: TurnOutcome): boolean {
  return messages.some(({ toolName, isError }) => toolName === "sessions_yield" && !isError);
}
