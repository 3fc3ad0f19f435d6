import { outlineOf } from "../../domain/engine/messages.ts";
import { plural } from "../../support/basics.ts";
import { isEmptyUtterance } from "../context/messages.ts";
import type { Entry } from "../conversation/conversation.ts";
import { describeFailedCall, failedCalls, returnedInvalid } from "../findings/calls.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atMessage, atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

const ROLES = ["user", "assistant", "toolResult", "bashExecution", "custom", "compactionSummary", "branchSummary"];

function inAssembly({ turn, assembly, assembled, transcript }: TurnEvidence): Hit | undefined {
  const messages = assembly?.messages ?? [];
  const strangers = assembled.roles.difference(transcript.roles).difference(new Set(ROLES));
  const stranger = strangers.size === 0 ? -1 : messages.findIndex(({ role }) => strangers.has(role));
  const addedEmpty = assembled.emptyCount - transcript.emptyCount;
  if (stranger < 0 && addedEmpty <= 0) return undefined;
  return {
    severity: "error",
    blame: "engine",
    ...(stranger >= 0
      ? {
          subject: "role",
          message: `Message ${stranger + 1} of the assembly has the unknown role ${quote(messages[stranger]?.role ?? "")}.`,
          fix: "Use one of OpenClaw's roles. Instructions belong in systemPromptAddition.",
        }
      : {
          subject: "empty",
          message: `The assembly has ${plural(addedEmpty, "empty message")} that the transcript does not, and providers reject those.`,
          fix: "Leave a message out when nothing is left of its content.",
        }),
    place: atMessage(
      turn,
      "inAssembly",
      stranger >= 0 ? stranger : messages.map(outlineOf).findLastIndex(isEmptyUtterance),
    ),
  };
}

function inResults(entry: Entry): Hit[] {
  return failedCalls(entry)
    .filter(returnedInvalid)
    .map((step) => {
      const { cause, subject } = describeFailedCall(step);
      return {
        severity: "error",
        blame: "engine",
        subject,
        message: `${cause}.`,
        fix: "Return what the ContextEngine contract asks for.",
        place: atStep(step),
      };
    });
}

const id = "invalid-shape";
export const invalidShape: Rule[] = [
  { id, version: 1, needs: ["assembly"], scope: "turn", check: inAssembly },
  { id, version: 2, needs: ["assembly"], scope: "entry", check: inResults },
];
