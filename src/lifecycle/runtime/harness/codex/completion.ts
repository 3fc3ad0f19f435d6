import { textOf } from "../../../domain/engine/messages.ts";
import { messageItem } from "../../../domain/projection/items.ts";
import { harnessIdFor } from "../../../domain/settings/selection.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import { jsonFormatOf, systemPromptOf, type Completion, type CompletionRequest } from "../harness.ts";
import type { v2 } from "./generated/index.ts";
import { TurnObserver } from "./observer.ts";
import type { Lease } from "./pool.ts";
import { LoadedThread, type TurnTerms } from "./thread.ts";

/** Strips the agent down to a plain model call. */
const BARE_MODEL = {
  web_search: "disabled",
  include_permissions_instructions: false,
  include_environment_context: false,
  include_collaboration_mode_instructions: false,
  project_doc_max_bytes: 0,
  "skills.include_instructions": false,
  "features.shell_tool": false,
  "features.view_image": false,
  "agents.enabled": false,
  "features.multi_agent": false,
  "features.multi_agent_v2": false,
  "features.code_mode": false,
  "features.code_mode_only": false,
  // With no tools to list, this would send the instructions twice.
  "features.incremental_tools": false,
  "features.image_generation": false,
  "features.sleep_tool": false,
  "features.current_time_reminder": false,
  "tools.update_plan.enabled": false,
  "tools.experimental_request_user_input.enabled": false,
  "features.goals": false,
  "features.default_mode_request_user_input": false,
  "features.request_permissions_tool": false,
};

/** With its sign-in, from its own machine, or on terms that only its config has. */
export function onlyCodexReaches(setup: Setup): boolean {
  const { modelSource, codexUrl, codexConfig } = setup;
  if (modelSource !== "endpoint" || harnessIdFor(setup) !== "codex") return modelSource === "sign-in";
  return codexUrl !== undefined || Object.keys(codexConfig).some((key) => key.startsWith("model_provider"));
}

/** Answers `llm.complete` on a throwaway thread, which works with any sign-in and leaves the session's thread alone. */
export async function completeOnSideThread(
  request: CompletionRequest,
  host: { lease: Lease; recorder: Recorder; thread: v2.ThreadStartParams; terms: TurnTerms },
): Promise<Completion> {
  const { lease, recorder, terms } = host;
  const conversation = request.messages.filter(({ role }) => role !== "system");
  const prompt = conversation.pop();
  if (prompt?.role !== "user") throw new Error("llm.complete needs a user message at the end of `messages`");

  const started = await lease.call("thread/start", {
    ...host.thread,
    ephemeral: true,
    sandbox: "read-only",
    approvalPolicy: "never",
    baseInstructions: systemPromptOf(request) || "Answer the user's request.",
    config: { ...host.thread.config, ...BARE_MODEL, model_auto_compact_token_limit: Number.MAX_SAFE_INTEGER },
  });
  const thread = new LoadedThread(started.thread, lease, recorder);
  const threadId = thread.id;
  try {
    const items = conversation.map(({ role, content }) => messageItem(role === "user" ? "user" : "assistant", content));
    if (items.length > 0) await lease.call("thread/inject_items", { threadId, items } as v2.ThreadInjectItemsParams);
    const observer = new TurnObserver();
    const end = await thread.run({
      purpose: "llm",
      start: () =>
        lease.call("turn/start", {
          threadId,
          input: [{ type: "text", text: prompt.content, text_elements: [] }],
          outputSchema: jsonFormatOf(request)?.schema as v2.TurnStartParams["outputSchema"],
        }),
      observer,
      signal: request.signal,
      terms,
    });
    if (end.status !== "completed") request.signal.throwIfAborted();
    if (end.status !== "completed") throw new Error(end.error ?? "The model call was interrupted");
    const reply = observer.messages.findLast(({ role }) => role === "assistant");
    return { text: reply ? textOf(reply) : "", usage: observer.usages.at(-1), stopReason: "stop" };
  } finally {
    await thread.release();
  }
}
