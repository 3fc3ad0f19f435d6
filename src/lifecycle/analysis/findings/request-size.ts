import { summer } from "../../support/growing-lists.ts";
import type { Turn } from "../conversation/conversation.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

/** On Codex, `legacy`'s assembly is never sent. */
export const isProjected = ({ projection }: Turn): boolean => projection !== undefined && projection.mode !== "none";

const runtimeTokens = summer((part: RequestPart) => (part.source === "runtime" ? tokensOf(part) : 0));

/** The runtime's own instructions and tools, which no engine can do anything about. */
export function overheadOf(turn: Turn): number | undefined {
  const parts = partsOf(turn);
  return parts && runtimeTokens(parts);
}
