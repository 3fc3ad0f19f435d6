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
  /** Everything outside the context block: the request, and what hooks put around it. */
  rest: string;
}

const LABEL = new RegExp(String.raw`(?:^|${SECTION_GAP})\[(${ROLES.join("|")})\]\n`);

/** Takes a projected prompt apart again, which is unambiguous because history cannot forge the structure. */
export function parsePrompt(text: string): ParsedPrompt | undefined {
  const start = text.indexOf(OPENING);
  const end = start < 0 ? -1 : text.indexOf(CLOSING, start);
  if (end < 0) return undefined;
  const [, ...fields] = text.slice(start + OPENING.length, end).split(LABEL);
  const sections = fields.flatMap((role, index) => (index % 2 === 0 ? [{ role, text: fields[index + 1] ?? "" }] : []));
  return { sections, rest: text.slice(0, start) + text.slice(end + CLOSING.length) };
}
