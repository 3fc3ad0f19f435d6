import { head } from "../../support/basics.ts";
import { isEncryptedSummary, itemRole, itemText, type HistoryItem } from "../requests/items.ts";

// Codex marks what it writes into a thread only by how the text begins.

const SUMMARY_PREAMBLE = /^Another language model started to solve this problem[^\n]*\n/;
/** Over all its versions. */
const OWN_CONTEXT =
  /^(?:<(?:environment_context|turn_aborted|user_instructions|user_shell_command|skill|subagent_notification|external_\w+|recommended_plugins|agent_message_board_notification|goal_context)>|<(?:hook_prompt|codex_internal_context) |# AGENTS\.md instructions|Warning: (?:The maximum number of unified exec processes|apply_patch was requested via |Your account was flagged for potentially high-risk))/;
/** Of those, the ones that tell of something that happened once. */
const SAID_ONCE =
  /^<(?:turn_aborted>|user_shell_command>|skill>|subagent_notification>|agent_message_board_notification>|hook_prompt )|^Warning: /;
const INSTRUCTING_ROLES = ["developer", "system", "additional_tools", "configuration_update"];

/** Of a longer result from a tool, Codex's default for its current models sends only both ends. Its rollout has all of it. */
export const MAX_RESULT_BYTES = 48_000;

export type ItemKind = "conversation" | "summary" | "instructions";

export const withoutSummaryPreamble = (text: string): string => text.replace(SUMMARY_PREAMBLE, "");

/** Whether an item of the kind `instructions` comes back after a compaction. */
export const isWrittenAnew = (text: string): boolean => !SAID_ONCE.test(text);

/** `instructions` include the context that Codex sends in the user's role. `text` is the item's, where that is at hand. */
export function kindOfItem(item: HistoryItem, text = itemText(item)): ItemKind {
  const role = itemRole(item);
  if (isEncryptedSummary(item) || (role === "user" && SUMMARY_PREAMBLE.test(text))) return "summary";
  const isInstructions = INSTRUCTING_ROLES.includes(role) || (role === "user" && OWN_CONTEXT.test(text));
  return isInstructions ? "instructions" : "conversation";
}

/** Codex shortens a text by taking out its middle. */
export function shortened(text: string, maxBytes: number): string {
  const bytes = new TextEncoder().encode(text).length;
  if (bytes <= maxBytes) return text;
  const half = Math.floor((maxBytes * text.length) / bytes / 2);
  return `${head(text, half)}…truncated…${text.slice(text.length - half).toWellFormed()}`;
}
