import { inTranscript } from "../../domain/views/link.ts";
import { wordsOf } from "../context/messages.ts";
import { echoedPromptAt } from "../findings/echoed-prompt.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

const FIX = "Leave the prompt out of the assembled messages. The host sends it after them.";

function inAssembly(evidence: TurnEvidence): Hit | undefined {
  const {
    turn,
    assembly,
    input: { prompt },
  } = evidence;
  const index = echoedPromptAt(evidence);
  const echo = assembly?.messages[index ?? -1];
  if (!echo) return undefined;
  const removed =
    turn.conversation.has("host") && echo === assembly.messages.at(-1) && wordsOf(echo).trim() === prompt.trim();
  return {
    severity: "warning",
    blame: "engine",
    subject: String(removed),
    message: removed
      ? `The assembly ends in the current prompt, ${quote(prompt)}: Turnscope removes that copy, but OpenClaw would send both.`
      : `The current prompt reaches the model twice, the first time from the assembly as ${quote(wordsOf(echo))}.`,
    fix: FIX,
    place: atMessage(turn, "inAssembly", index),
  };
}

function inRollout({ turn }: TurnEvidence): Hit | undefined {
  const outlines = outlinesOf(turn);
  const row = outlines.findIndex(({ projection }) => projection?.endsInPrompt);
  // A prompt that is sent again after a failure ends the history by right.
  if (row < 0 || turn.turnBefore?.root.input.prompt === turn.root.input.prompt) return undefined;
  return {
    severity: "warning",
    blame: "engine",
    message: `The prompt ${quote(turn.root.input.prompt)} reached the model twice, the first time at the end of the projected context.`,
    fix: FIX,
    place: inTranscript(turn.id, row - outlines.length),
  };
}

const id = "duplicated-prompt";
export const duplicatedPrompt: Rule[] = [
  { id, version: 2, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 1, needs: ["thread"], scope: "turn", check: inRollout },
];
