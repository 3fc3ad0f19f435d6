import { wordsOf } from "../context/messages.ts";
import { echoedPromptAt } from "../findings/echoed-prompt.ts";
import { atMessage } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";

export const duplicatedPrompt: Rule = {
  id: "duplicated-prompt",
  version: 1,
  needs: ["assembly"],
  scope: "turn",
  check(evidence) {
    const {
      turn,
      assembly,
      input: { prompt },
    } = evidence;
    const index = echoedPromptAt(evidence);
    const echo = assembly?.messages[index ?? -1];
    if (!echo) return undefined;
    const removed = echo === assembly.messages.at(-1) && wordsOf(echo).trim() === prompt.trim();
    return {
      severity: "warning",
      blame: "engine",
      subject: String(removed),
      message: removed
        ? `The assembly ends in the current prompt, ${quote(prompt)}: Turnscope removes that copy, but OpenClaw would send both.`
        : `The current prompt reaches the model twice, the first time from the assembly as ${quote(wordsOf(echo))}.`,
      fix: "Leave the prompt out of the assembled messages. The host sends it after them.",
      place: atMessage(turn, "inAssembly", index),
    };
  },
};
