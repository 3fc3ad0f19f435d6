import type { ResponseItem } from "../../runtime/harness/codex/generated/index.ts";
import { itemText } from "../requests/responses.ts";

// Codex marks what it writes into a thread only by how the text begins.

const SUMMARY_PREAMBLE = /^Another language model started to solve this problem[^\n]*\n/;
const OWN_CONTEXT = /^(?:<environment_context>|<turn_aborted>|<hook_prompt |<skill>\n|# AGENTS\.md instructions)/;

export const isNativeSummaryText = (text: string): boolean => SUMMARY_PREAMBLE.test(text);

export const withoutSummaryPreamble = (text: string): string => text.replace(SUMMARY_PREAMBLE, "");

/** Whether this is context of Codex's own that it sends in the user's role. */
export function isCodexContext(item: ResponseItem): boolean {
  return item.type === "message" && item.role === "user" && OWN_CONTEXT.test(itemText(item));
}
