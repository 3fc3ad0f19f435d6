import { toolCallsOf, type AgentMessage } from "../../../domain/engine/messages.ts";
import type { Blame } from "../../../domain/views/blame.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import { keyOf, keySetOf, wordsOf } from "../../context/messages.ts";
import { remembered } from "../../conversation/derived.ts";
import { INSTRUCTION_SOURCES } from "../../requests/instructions.ts";
import { atMessage, atStep, type Turn, type TurnRule } from "../evidence.ts";

const LEAD_IN_CHARS = 30;

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn);

const isBroken = (text: string): boolean => !text.isWellFormed();

const brokenTextOf = remembered(
  (message: AgentMessage) => [wordsOf(message), ...textsIn(toolCallsOf(message))].find(isBroken) ?? null,
);

interface Breakage {
  where: string;
  text: string;
  blame: Blame;
  place: ViewLink;
}

function* breakagesIn(turn: Turn): Generator<Breakage> {
  const { recording, root, prompt, history, assembly, prepared } = turn;
  if (isBroken(prompt)) yield { where: "The prompt", text: prompt, blame: "input", place: atStep(root) };

  for (const [index, message] of assembly?.messages.entries() ?? []) {
    const text = brokenTextOf(message);
    if (text === null || keySetOf(history).has(keyOf(message))) continue;
    const place = atMessage(turn, "inAssembly", index);
    yield { where: `Message ${index + 1} of the assembly`, text, blame: "engine", place };
  }
  const place = atStep(recording.last("before_prompt_build", root.id) ?? root);
  for (const { source, text } of prepared?.instructions.filter((part) => isBroken(part.text)) ?? [])
    yield { where: `The text of ${INSTRUCTION_SOURCES[source]}`, text, blame: "engine", place };
  if (prepared && isBroken(prepared.promptText) && !isBroken(turn.projection?.promptText ?? ""))
    yield { where: "What a hook put around the prompt", text: prepared.promptText, blame: "engine", place };

  for (const call of recording.spans({ kinds: ["tool-call"], rootId: root.id })) {
    const text = textsIn(recording.output(call)?.content).find(isBroken);
    if (text)
      yield { where: `The result of ${recording.input(call).name}`, text, blame: "engine", place: atStep(call) };
  }
}

const brokenCharacter: TurnRule = (turn) => {
  const [first] = breakagesIn(turn);
  if (!first) return undefined;
  const { where, text, blame, place } = first;
  const at = text.search(/\p{Cs}/u);
  const shown = text
    .slice(Math.max(0, at - LEAD_IN_CHARS), at + 1)
    .toWellFormed()
    .replace(/\s+/g, " ");
  return {
    rule: "broken-character",
    severity: blame === "engine" ? "warning" : "info",
    blame,
    message: `${where} has half a character, which Codex cannot read, so Turnscope sent � in its place: “${shown}”.`,
    fix: "slice() can cut an emoji in two. Cut between code points, or call toWellFormed() on the result.",
    place,
  };
};

export const TEXT_RULES = [brokenCharacter];
