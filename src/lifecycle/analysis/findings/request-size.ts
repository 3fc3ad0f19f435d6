import { sum } from "../../support/basics.ts";
import type { Turn } from "../conversation/conversation.ts";
import { partsOf } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

/** On Codex, `legacy`'s assembly is never sent. */
export const isProjected = ({ projection }: Turn): boolean => projection !== undefined && projection.mode !== "none";

/** The runtime's own instructions and tools, which no engine can do anything about. */
export function overheadOf(turn: Turn): number | undefined {
  const parts = partsOf(turn);
  return parts && sum(parts, (part) => (part.source === "runtime" ? tokensOf(part) : 0));
}
