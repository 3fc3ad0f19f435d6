import { z } from "zod";
import { textBlock } from "../../domain/engine/messages.ts";
import type { ToolResult, ToolSpec } from "../../domain/turn/tools.ts";
import { parseInput } from "../../support/validation.ts";
import type { Chat } from "./chat.ts";

export interface ToolContext {
  workspace: string;
  chat: Chat;
}

/** One of OpenClaw's own tools. */
export interface HostTool {
  spec: ToolSpec;
  call(args: unknown, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Args>(
  { input, ...spec }: Omit<ToolSpec, "parameters"> & { input: z.ZodType<Args> },
  run: (args: Args, context: ToolContext) => Promise<string> | string,
): HostTool {
  let described: ToolSpec | undefined;
  const describe = (): ToolSpec => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, { io: "input" });
    return { ...spec, parameters };
  };
  return {
    // Only a turn needs this, and a launch should not wait for it.
    get spec() {
      return (described ??= describe());
    },
    async call(args, context) {
      const text = await run(parseInput(input, args, `The arguments of ${spec.name} are invalid`), context);
      return { content: [textBlock(text)], isError: false };
    },
  };
}
