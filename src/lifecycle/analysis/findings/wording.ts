import type { AgentMessage } from "../../domain/engine/messages.ts";
import { head, plural } from "../../support/basics.ts";
import { wordsOf } from "../context/messages.ts";

const QUOTED_CHARS = 60;
const LISTED = 10;

export function quote(text: string): string {
  const line = head(text.trim(), QUOTED_CHARS + 1).replace(/\s+/g, " ");
  return `“${line.length > QUOTED_CHARS ? `${head(line, QUOTED_CHARS)}…` : line}”`;
}

export const describeMessage = (message: AgentMessage | undefined): string =>
  message ? `${message.role} ${quote(wordsOf(message))}` : "";

/** The first few of `items`, as a finding's evidence. */
export function listed<T>(items: T[], line: (item: T) => string): string[] {
  const more = items.length - LISTED;
  return [...items.slice(0, LISTED).map(line), ...(more > 0 ? [`and ${plural(more, "other")}`] : [])];
}
