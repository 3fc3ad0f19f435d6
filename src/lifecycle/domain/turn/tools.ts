import type { ContentBlock } from "../engine/messages.ts";

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: unknown;
  /** Listed to the model outright. Codex hides any other behind its tool search. */
  catalogMode?: "direct-only";
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: unknown;
}

export interface ToolResult {
  content: ContentBlock[];
  isError: boolean;
  /** The turn ends here, without another model call. */
  yields?: boolean;
}
