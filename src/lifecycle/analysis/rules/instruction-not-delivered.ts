import type { ViewLink } from "../../domain/views/link.ts";
import type { Turn } from "../conversation/conversation.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";
import { INSTRUCTION_SOURCES, instructionsOf } from "../requests/instructions.ts";

function atPart(turn: Turn, index: number): ViewLink {
  const { id, requests } = turn;
  return { rootId: id, spanId: requests.at(-1)?.id, view: "instructions", row: { list: "instructions", id, index } };
}

function missingFromRequest({ turn }: TurnEvidence): Hit | undefined {
  const views = instructionsOf(turn);
  const missing = views.find(({ delivery }) => delivery === "missing");
  if (!missing) return undefined;
  return {
    severity: "error",
    blame: "codex",
    subject: missing.source,
    message: `The instructions from ${INSTRUCTION_SOURCES[missing.source]}, ${quote(missing.text)}, are not in the request.`,
    fix: "Codex ignores new instructions on a thread that it already has. Start a new thread with /new, and check Codex's version.",
    place: atPart(turn, views.indexOf(missing)),
  };
}

function replacedByHook({ turn, assembly }: TurnEvidence): Hit | undefined {
  const addition = assembly?.systemPromptAddition?.trim();
  const instructions = turn.prepared?.instructions;
  if (!addition || !instructions || instructions.some(({ text }) => text.includes(addition))) return undefined;
  const replacement = instructions.findIndex(({ source }) => source === "hook-replace");
  return {
    severity: "error",
    blame: "engine",
    message: `A hook's systemPrompt took the place of the engine's systemPromptAddition, ${quote(addition)}.`,
    fix: "Return prependSystemContext or appendSystemContext from before_prompt_build, which add rather than replace.",
    place: atPart(turn, Math.max(0, replacement)),
  };
}

const id = "instruction-not-delivered";
export const instructionNotDelivered: Rule[] = [
  { id, version: 1, needs: ["request", "host"], scope: "turn", check: missingFromRequest },
  { id, version: 1, needs: ["assembly", "host"], scope: "turn", check: replacedByHook },
];
