import { isDeepStrictEqual } from "node:util";
import type { AssembleResult } from "../../domain/engine/contract.ts";
import { assembleHarnessContextEngine, bootstrapHarnessContextEngine } from "../../domain/engine/lifecycle.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { ToolSpec } from "../../domain/turn/tools.ts";
import { messageOf } from "../../support/errors.ts";
import type { TurnContext } from "./context.ts";

/** Reads the mirror and brings the engine up to date with it. Returns the history. */
export async function readAndBootstrap(context: TurnContext): Promise<AgentMessage[]> {
  const { mirror } = context.store;
  const read = (): Promise<{ hadSessionFile: boolean; messages: AgentMessage[] }> =>
    context.step("read-mirror", { sessionFile: mirror.file }, async () => ({
      hadSessionFile: mirror.exists,
      messages: await mirror.messages(),
    }));

  const { hadSessionFile, messages } = await read();
  await bootstrapHarnessContextEngine({ ...context.engineHost.paramsFor(context.engine), hadSessionFile });
  // Bootstrap maintenance may have rewritten the transcript.
  return isDeepStrictEqual(await mirror.messages(), messages) ? messages : (await read()).messages;
}

/** Undefined when the engine fails, which costs the turn its assembly and nothing else. */
export async function assemble(
  { engine, engineHost, store }: TurnContext,
  input: { history: AgentMessage[]; tools: ToolSpec[]; prompt?: string },
): Promise<AssembleResult | undefined> {
  const params = engineHost.paramsFor(engine);
  try {
    const assembly = await assembleHarnessContextEngine({
      ...params,
      messages: input.history,
      prompt: input.prompt,
      availableTools: new Set(input.tools.map(({ name }) => name)),
      citationsMode: store.setup.citationsMode,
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
