import { halfPairsIn } from "../../domain/engine/tool-pairs.ts";
import { inTranscript } from "../../domain/views/link.ts";
import { plural } from "../../support/basics.ts";
import { wordsOf } from "../context/messages.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage } from "../findings/links.ts";
import { outlinesOf } from "../findings/outlines.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

function inAssembly({ turn, assembly, assembled, transcript }: TurnEvidence): Hit | undefined {
  const { failed, succeeded } = transcript.results;
  const ids = assembled.results.failed.difference(failed).intersection(succeeded);
  if (!assembly || ids.size === 0) return undefined;
  const { messages } = assembly;
  const invented = messages.filter(({ isError, toolCallId }) => isError && ids.has(toolCallId));
  const [first] = invented;
  if (!first) return undefined;
  return {
    severity: "error",
    blame: "engine",
    message: `The assembly replaces ${plural(invented.length, "real tool result")} with an error, such as ${quote(wordsOf(first))} for ${first.toolCallId}.`,
    fix: "Look through the whole history for a call's result before making one up for it.",
    place: atMessage(turn, "inAssembly", messages.indexOf(first)),
  };
}

/** A repair that ran before a tool had ended leaves a file with two results for one call. */
function inFile({ turn }: TurnEvidence): Hit | undefined {
  const outlines = outlinesOf(turn);
  for (const { id, has, index } of halfPairsIn(outlines)) {
    const other = has === "result" ? outlines.findIndex(({ answers }) => answers === id) : index;
    if (other === index || turn.engine) continue;
    const [failed, ...rest] = [other, index].filter((row) => turn.said[row]?.isError);
    const invented = turn.said[failed ?? -1];
    if (!invented || failed === undefined || rest.length > 0) continue;
    return {
      severity: "error",
      blame: "input",
      message: `The call ${id} has a real result, and also the error ${quote(wordsOf(invented))}.`,
      fix: "Take the error out of the transcript. Whatever repairs it must look for a call's result before making one up.",
      place: inTranscript(turn.id, failed - outlines.length),
    };
  }
  return undefined;
}

const id = "invented-result";
export const inventedResult: Rule[] = [
  { id, version: 2, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 2, needs: [], scope: "turn", check: inFile },
];
