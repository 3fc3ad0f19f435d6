import { z } from "zod";
import type { AssembleResult } from "../../domain/engine/contract.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { HostPolicy } from "../../domain/settings/hosts.ts";
import { heartbeatGuidance, PRIVATE_REPLIES } from "../../domain/turn/guidance.ts";
import type { InstructionPart, PreparedTurn } from "../../domain/turn/prepared.ts";
import { MEMORY_TOOLS } from "../../domain/turn/tool-names.ts";
import type { ToolSpec } from "../../domain/turn/tools.ts";
import { messageOf } from "../../support/errors.ts";
import { workspaceContext } from "../workspace/context.ts";
import type { TurnContext } from "./context.ts";
import { roomInThread } from "./pressure.ts";

const text = z.string().optional().catch(undefined);
const hookResultShape = z
  .object({
    systemPrompt: text,
    prependContext: text,
    appendContext: text,
    prependSystemContext: text,
    appendSystemContext: text,
    toolsAllow: z.array(z.string()).optional().catch(undefined),
  })
  .catch({});

export interface PromptInput {
  prompt: string;
  history: AgentMessage[];
  assembly?: AssembleResult;
  tools: ToolSpec[];
  heartbeat?: boolean;
}

/** The earlier messages that a hook is shown. */
export function shownTo(
  hook: keyof HostPolicy["hookMessages"],
  { hookMessages }: HostPolicy,
  { history, assembly }: Pick<PromptInput, "history" | "assembly">,
): AgentMessage[] {
  return { transcript: history, assembly: assembly?.messages ?? history, none: [] }[hookMessages[hook]];
}

const join = (...texts: (string | undefined)[]): string => texts.filter((each) => each?.trim()).join("\n\n");

/** What OpenClaw gives the model before any engine or plugin has a say. */
async function openClawContext(
  { store, harness, recorder }: TurnContext,
  { tools, heartbeat }: PromptInput,
): Promise<{ instructions: InstructionPart[]; input: string }> {
  const { lightweight, visibleReplies } = store.setup;
  const { instructions, input, heartbeatFile } = await workspaceContext({
    workspace: store.workspace,
    lightweight,
    hasMemoryTools: tools.some(({ name }) => MEMORY_TOOLS.includes(name)),
    loadsProjectDocs: harness.id === "codex",
    warn: (message) => recorder.log({ level: "warn", message }),
  });
  return {
    input,
    instructions: [
      { source: "runtime", text: harness.instructions },
      { source: "delivery", text: visibleReplies === "message_tool" ? PRIVATE_REPLIES : "" },
      ...instructions,
      { source: "heartbeat", text: heartbeat ? heartbeatGuidance(heartbeatFile) : "" },
    ],
  };
}

/** Projects the assembly, then lets `before_prompt_build` see and change what the runtime will really get. */
export async function buildPrompt(context: TurnContext, input: PromptInput): Promise<PreparedTurn> {
  const { prompt, history, assembly, tools } = input;
  const { step, harness, plugins, engine, engineHost, store } = context;
  const settings = { engineId: engine.info.id, requested: store.setup.projection, tokenBudget: engineHost.tokenBudget };
  const project = (projected?: AssembleResult): Promise<PreparedTurn["projection"]> =>
    step("project", settings, () =>
      harness.project({
        ...settings,
        prompt,
        history,
        assembly: projected,
        roomInThread: roomInThread(context, projected),
      }),
    );
  const projection = await project(assembly).catch((error: unknown) => {
    engineHost.paramsFor(engine).warn(`context projection failed; using the original prompt: ${messageOf(error)}`);
    return project();
  });

  const built = await step("before_prompt_build", { prompt: projection.promptText }, async () => {
    const own = await openClawContext(context, input);
    const promptText = join(own.input, projection.promptText);
    const event = {
      prompt: promptText,
      messages: shownTo("before_prompt_build", store.policy, input),
      currentUserMessage: prompt,
    };
    const results = (
      await plugins.runHook("before_prompt_build", event, input.heartbeat ? { trigger: "heartbeat" } : {})
    ).map((result) => hookResultShape.parse(result));
    const all = (field: Exclude<keyof (typeof results)[number], "toolsAllow">): string =>
      join(...results.map((result) => result[field]));

    const replacement = results.find(({ systemPrompt }) => systemPrompt !== undefined)?.systemPrompt;
    const parts: InstructionPart[] = [
      ...own.instructions,
      { source: "hook-prepend", text: all("prependSystemContext") },
      replacement === undefined
        ? { source: "engine", text: assembly?.systemPromptAddition?.trim() ?? "" }
        : { source: "hook-replace", text: replacement },
      { source: "hook-append", text: all("appendSystemContext") },
    ];
    return {
      promptText: join(all("prependContext"), promptText, all("appendContext")),
      instructions: parts.filter((part) => part.text !== ""),
      tools: tools.filter(({ name }) => results.every(({ toolsAllow }) => toolsAllow?.includes(name) ?? true)),
    };
  });
  return { projection, ...built };
}
