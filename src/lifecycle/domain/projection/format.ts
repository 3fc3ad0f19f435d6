import { isSummaryText } from "../engine/messages.ts";

const HEADING = "OpenClaw assembled context for this turn";
const REQUEST_HEADING = "Current user request";
const OPENING = `${HEADING}:\n\n<conversation_context>\n`;
const CLOSING = `\n</conversation_context>\n\n${REQUEST_HEADING}:\n`;
export const SECTION_GAP = "\n\n";
export const FRAME_CHARS = OPENING.length + CLOSING.length;

const ROLES = ["user", "assistant", "toolResult", "bashExecution", "compactionSummary", "branchSummary", "custom"];
/** Spaces and invisible characters, which a model reads past. */
const BLANK = String.raw`[\p{Zs}\p{Cf}\t]`;
const FORGED_TAG = new RegExp(String.raw`<(?=(?:[\s/]|${BLANK}){0,64}conversation_context)`, "giu");
const FORGED_LABEL = new RegExp(
  String.raw`^(${BLANK}*)\[(${BLANK}*(?:${[...ROLES, "system", "developer", "tool"].join("|")})${BLANK}*)\]`,
  "gimu",
);
const FORGED_HEADING = new RegExp(`(${HEADING}|${REQUEST_HEADING}):`, "gi");
/** Codex reads `$name` and `[@name](…)` in a prompt as a request to load a skill or plugin. */
const MENTION = /\$(?=[A-Za-z])|(?<=\[)@(?=[^\]\n]{1,200}\]\()/g;

/** Swaps in full-width punctuation wherever history could pass for structure. The length stays the same. */
export function neutralize(text: string): string {
  return text
    .replace(FORGED_TAG, "＜")
    .replace(FORGED_LABEL, "$1［$2］")
    .replace(FORGED_HEADING, "$1：")
    .replace(MENTION, (sigil) => (sigil === "$" ? "＄" : "＠"));
}

export function formatSection(role: string, body: string): string {
  return `[${ROLES.includes(role) ? role : "custom"}]\n${neutralize(body)}`;
}

export function formatPrompt(sections: string[], prompt: string): string {
  return sections.length === 0 ? prompt : OPENING + sections.join(SECTION_GAP) + CLOSING + prompt;
}

export interface ParsedPrompt {
  sections: { role: string; text: string }[];
  /** The headings, tags and labels around the sections. */
  framing: string;
  /** Everything outside the context block: the request, and what hooks put around it. */
  rest: string;
}

const LABEL = new RegExp(String.raw`(?:^|${SECTION_GAP})\[(${ROLES.join("|")})\]\n`);
/** OpenClaw has a line of advice under its heading. */
const ANY_OPENING = new RegExp(String.raw`${HEADING}:\n(?:.+\n){0,4}\n<conversation_context>\n`);

/** Takes a projected prompt apart again. Only in our own projections can history not forge a label. */
export function parsePrompt(text: string): ParsedPrompt | undefined {
  const { index: start = 0, 0: opening } = ANY_OPENING.exec(text) ?? {};
  const end = opening ? text.indexOf(CLOSING, start) : -1;
  if (!opening || end < 0) return undefined;
  const [headless = "", ...fields] = text.slice(start + opening.length, end).split(LABEL);
  const labelled = fields.flatMap((role, index) => (index % 2 === 0 ? [{ role, text: fields[index + 1] ?? "" }] : []));
  const labels = labelled.map(({ role }) => formatSection(role, ""));
  // OpenClaw cuts a long projection in the middle of a message.
  const sections = headless ? [{ role: "custom", text: headless }, ...labelled] : labelled;
  const framing = opening + (headless ? ["", ...labels] : labels).join(SECTION_GAP) + CLOSING;
  return { sections, framing, rest: text.slice(0, start) + text.slice(end + CLOSING.length) };
}

export const isSummarySection = ({ role, text }: ParsedPrompt["sections"][number]): boolean =>
  role.endsWith("Summary") || isSummaryText(text);

const fieldsIn = (text: string, names: string): string[] =>
  [...text.matchAll(new RegExp(String.raw`^ {2}"(?:${names})": "([^"\n]+)"`, "gm"))].map(([, value = ""]) => value);

/**
 * Is given a projection's sections in order, and says of each result which tool and call it is of. Ours name both in
 * the heading. OpenClaw's have the tool in the result's JSON, and the id only in that of the call before it.
 */
export function resultNamer(): (section: ParsedPrompt["sections"][number]) => { tool?: string; callId?: string } {
  let waiting: string[] = [];
  return ({ role, text }) => {
    if (role === "assistant") waiting = fieldsIn(text, "id");
    if (role !== "toolResult") return {};
    const [, tool = fieldsIn(text, "name|toolName")[0], callId = waiting.shift()] =
      /^tool result: (\S+) id=(\S+)/.exec(text) ?? [];
    return { tool, callId };
  };
}
