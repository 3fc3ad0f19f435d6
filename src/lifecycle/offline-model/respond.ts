import { isCodexContext, withoutSummaryPreamble } from "../harness/codex/conventions.ts";
import type { ResponseItem } from "../harness/codex/generated/index.ts";
import { itemRole, itemText, type ModelRequest } from "../harness/responses.ts";
import { messageItem } from "../projection/items.ts";
import { parsePrompt } from "../projection/format.ts";
import { head } from "../support/basics.ts";
import { parseRecord } from "../support/files.ts";
import { digest, isRecord } from "../support/values.ts";
import { answer, isQuestion, NOTED, sentencesOf, summarize } from "./language.ts";
import type { ScriptAction } from "./script.ts";

const TOOL_ECHO_CHARS = 200;
const TOOL_REQUEST = /^call ([\w-]+)\s*(\{.*\})?$/is;
const QUOTED_CONVERSATION = /<(conversation\w*|previous_context)>\n(.*?)\n<\/\1>/gs;

/** The offline model's whole mind: one output item, from the request alone. */
export function respond(request: ModelRequest, isCompaction: boolean, action: ScriptAction = {}): ResponseItem {
  if (action.tool !== undefined) return toolCall(request, action.tool, action.arguments ?? {});
  if (action.text !== undefined) return messageItem("assistant", action.text);

  const said = request.input.filter((item) => ["user", "assistant", "toolResult"].includes(itemRole(item)));
  const last = said.at(-1);
  const lastText = last ? itemText(last) : "";
  const texts = said.filter((item) => !isCodexContext(item)).map((item) => readable(itemText(item)));
  if (isCompaction) return messageItem("assistant", summarize(texts.slice(0, -1).flatMap(sentencesOf)));
  if (last && itemRole(last) === "toolResult") {
    const output = lastText.replace(/^Chunk ID: .*?\nOutput:\n/s, "").trim();
    return messageItem("assistant", `The tool returned: ${head(output, TOOL_ECHO_CHARS)}`);
  }
  if (asksForSummary(request, lastText)) {
    const quoted = [...lastText.matchAll(QUOTED_CONVERSATION)].map((match) => match[2] ?? "");
    return messageItem("assistant", summarize((quoted.length > 0 ? quoted : texts).flatMap(sentencesOf)));
  }

  const prompt = (parsePrompt(lastText)?.rest ?? lastText).trim();
  const [, tool, args = "{}"] = TOOL_REQUEST.exec(prompt) ?? [];
  if (tool && findTool(request, tool)) return toolCall(request, tool, parseRecord(args) ?? {});
  const question = sentencesOf(prompt).findLast(isQuestion);
  return messageItem("assistant", question ? answer(question, texts.flatMap(sentencesOf)) : NOTED);
}

function readable(text: string): string {
  const projected = parsePrompt(text);
  return projected
    ? [...projected.sections.map((section) => section.text), projected.rest].join("\n")
    : withoutSummaryPreamble(text);
}

/** The first words decide: long instructions mention summaries in passing. */
function asksForSummary(request: ModelRequest, prompt: string): boolean {
  const first = request.input.find((item) => itemRole(item) === "developer");
  const instructions = request.instructions ?? (first ? itemText(first) : "");
  return /summar/i.test(head(instructions, 80)) || /^\s*summari[sz]e\b/i.test(prompt);
}

function findTool(request: ModelRequest, name: string): { namespace?: string } | undefined {
  const listed = request.input.flatMap((item) => (item.type === "additional_tools" ? item.tools : []));
  for (const tool of [...(request.tools ?? []), ...listed].filter(isRecord)) {
    const members = Array.isArray(tool.tools) ? tool.tools.filter(isRecord) : undefined;
    if (members?.some((member) => member.name === name)) return { namespace: String(tool.name) };
    if (!members && tool.name === name) return {};
  }
  return undefined;
}

function toolCall(request: ModelRequest, name: string, args: object): ResponseItem {
  const callId = `call_${digest([request.input.map(itemText), name, args]).slice(0, 16)}`;
  return { type: "function_call", call_id: callId, name, ...findTool(request, name), arguments: JSON.stringify(args) };
}
