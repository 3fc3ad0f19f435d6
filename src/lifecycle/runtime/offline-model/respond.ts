import { kindOfItem, withoutSummaryPreamble } from "../../domain/codex/conventions.ts";
import { parsePrompt } from "../../domain/projection/format.ts";
import { messageItem } from "../../domain/projection/items.ts";
import { itemRole, itemText, type HistoryItem } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import { ALL_QUIET } from "../../domain/turn/chat.ts";
import { head } from "../../support/basics.ts";
import { parseRecord } from "../../support/values.ts";
import { answer, isQuestion, NOTED, sentencesOf, summarize } from "./language.ts";
import { unsealedText } from "./sealed.ts";
import { reachFor, toolCall } from "./tool-calls.ts";

const SPEAKERS = ["user", "assistant", "toolResult", "agent_message", "compaction", "compaction_trigger"];
const TOOL_ECHO_CHARS = 200;
const TOOL_REQUEST = /^call ([\w-]+)\s*(\{.*\})?$/is;
/** As `/compact Keep the ticket.` adds it to an engine's instructions. */
const KEEP_REQUEST = /\nkeep (.+)$/i;
const WORKSPACE_FILES = /^<workspace_files>.*<\/workspace_files>/s;
const QUOTED_CONVERSATION = /<(conversation\w*|previous_context)>\n(.*?)\n<\/\1>/gs;

/** The offline model's whole mind: one output item, from the request alone. */
export function respond(request: ModelRequest, isCompaction: boolean, action: ScriptAction = {}): HistoryItem {
  const { tool: scripted, arguments: given = {} } = action;
  if (scripted !== undefined) return reachFor(request, scripted, given) ?? toolCall(request, scripted, given);
  if (action.text !== undefined) return messageItem("assistant", action.text);

  const said = request.input.filter((item) => SPEAKERS.includes(itemRole(item)) && item.type !== "tool_search_output");
  // A summary can come after the prompt that is still to be answered.
  const last = said.findLast(({ type }) => type !== "compaction");
  const lastText = last ? itemText(last) : "";
  const texts = (): string[] =>
    said.filter((item) => kindOfItem(item) !== "instructions").map((item) => readable(unsealedText(item)));
  if (isCompaction) return messageItem("assistant", summarize(texts().slice(0, -1).flatMap(sentencesOf)));
  if (last && itemRole(last) === "toolResult") {
    const output = lastText.replace(/^(?:Chunk ID: |Script completed).*?\nOutput:\n/s, "").trim();
    return messageItem("assistant", `The tool returned: ${head(output, TOOL_ECHO_CHARS)}`);
  }
  if (asksForSummary(request, lastText)) {
    const quoted = [...lastText.matchAll(QUOTED_CONVERSATION)].map((match) => match[2] ?? "");
    const [, askedFor] = KEEP_REQUEST.exec(instructionsOf(request)) ?? [];
    return messageItem("assistant", summarize((quoted.length > 0 ? quoted : texts()).flatMap(sentencesOf), askedFor));
  }

  const prompt = (parsePrompt(lastText)?.rest ?? lastText).replace(WORKSPACE_FILES, "").trim();
  const [, tool, args = "{}"] = TOOL_REQUEST.exec(prompt) ?? [];
  const move = tool && reachFor(request, tool, parseRecord(args) ?? {});
  if (move) return move;
  if (prompt.includes(`reply ${ALL_QUIET}`)) return messageItem("assistant", ALL_QUIET);
  const question = sentencesOf(prompt).findLast(isQuestion);
  return messageItem("assistant", question ? answer(question, texts().flatMap(sentencesOf)) : NOTED);
}

function readable(text: string): string {
  const projected = parsePrompt(text);
  return projected
    ? [...projected.sections.map((section) => section.text), projected.rest].join("\n")
    : withoutSummaryPreamble(text);
}

function instructionsOf({ instructions, input }: ModelRequest): string {
  const first = input.find((item) => itemRole(item) === "developer");
  return instructions ?? (first ? itemText(first) : "");
}

/** The first words decide: long instructions mention summaries in passing. */
function asksForSummary(request: ModelRequest, prompt: string): boolean {
  return /summar/i.test(head(instructionsOf(request), 80)) || /^\s*summari[sz]e\b/i.test(prompt);
}
