import { plural } from "../../support/basics.ts";
import { wordsOf } from "../context/messages.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

export const inventedResult: Rule = {
  id: "invented-result",
  version: 1,
  needs: ["assembly"],
  scope: "turn",
  check({ turn, assembly, assembled, transcript }) {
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
  },
};
