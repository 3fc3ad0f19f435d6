import { toolCallsOf } from "../../domain/engine/messages.ts";
import type { Blame } from "../../domain/views/blame.ts";
import { inTranscript, type ViewLink } from "../../domain/views/link.ts";
import { malformedTextIn } from "../../support/values.ts";
import { keyOf, wordsOf } from "../context/messages.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage, atStep } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { INSTRUCTION_SOURCES } from "../requests/instructions.ts";

const LEAD_IN_CHARS = 30;
const FIX = "slice() can cut an emoji in two. Cut between code points, or call toWellFormed() on the result.";

const isBroken = (text: string): boolean => !text.isWellFormed();

interface Breakage {
  where: string;
  text: string;
  blame: Blame;
  place: ViewLink;
}

function* breakagesIn({ turn, input: { prompt }, assembly, assembled, transcript }: TurnEvidence): Generator<Breakage> {
  const { root, prepared } = turn;
  if (isBroken(prompt)) yield { where: "The prompt", text: prompt, blame: "input", place: atStep(root) };

  for (const index of assembled.malformed) {
    const message = assembly?.messages[index];
    if (!message || transcript.count(keyOf(message)) > 0) continue;
    const text = malformedTextIn([wordsOf(message), toolCallsOf(message)]) ?? "";
    const place = atMessage(turn, "inAssembly", index);
    yield { where: `Message ${index + 1} of the assembly`, text, blame: "engine", place };
  }
  const place = atStep(turn.last("before_prompt_build") ?? root);
  for (const { source, text } of prepared?.instructions.filter((part) => isBroken(part.text)) ?? [])
    yield { where: `The text of ${INSTRUCTION_SOURCES[source]}`, text, blame: "engine", place };
  if (prepared && isBroken(prepared.promptText) && !isBroken(turn.projection?.promptText ?? ""))
    yield { where: "What a hook put around the prompt", text: prepared.promptText, blame: "engine", place };

  for (const call of turn.steps("tool-call")) {
    const text = malformedTextIn(call.output?.content);
    if (text) yield { where: `The result of ${call.input.name}`, text, blame: "engine", place: atStep(call) };
  }
}

function inAssembly(evidence: TurnEvidence): Hit | undefined {
  const [first] = breakagesIn(evidence);
  if (!first) return undefined;
  const { where, text, blame, place } = first;
  const at = text.search(/\p{Cs}/u);
  const shown = text
    .slice(Math.max(0, at - LEAD_IN_CHARS), at + 1)
    .toWellFormed()
    .replace(/\s+/g, " ");
  const fate = evidence.turn.conversation.has("host")
    ? "which Codex cannot read, so Turnscope sent � in its place"
    : "which some providers refuse";
  return {
    severity: blame === "engine" ? "warning" : "info",
    blame,
    message: `${where} has half a character, ${fate}: “${shown}”.`,
    fix: FIX,
    place,
  };
}

function inFile({ turn }: TurnEvidence): Hit | undefined {
  const outlines = outlinesOf(turn);
  const row = outlines.findIndex(({ isMalformed }) => isMalformed);
  if (row < 0) return undefined;
  return {
    severity: "info",
    blame: "input",
    message: `A ${outlines[row]?.role} message of the turn has half a character, which some providers refuse.`,
    fix: FIX,
    place: inTranscript(turn.id, row - outlines.length),
  };
}

const id = "broken-character";
export const brokenCharacter: Rule[] = [
  { id, version: 2, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 1, needs: [], scope: "turn", check: inFile },
];
