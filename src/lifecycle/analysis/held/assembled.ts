import { inTranscript } from "../../domain/views/link.ts";
import type { Turn } from "../conversation/conversation.ts";
import { Context } from "./context.ts";
import { stretchOfMessages, stretchOfParts, textPart } from "./text-parts.ts";

/** On the built-in runtime, the model gets the last assembly before its call, and then what the turn has said. */
export function assembledContext(turn: Turn, readSaid = () => turn.said): Context | undefined {
  const steps = turn.steps("assemble", "reassemble").filter(({ output }) => Array.isArray(output?.messages));
  const [step, { setup }] = [steps.at(-1), turn.root.input];
  if (!step?.output || setup.runtime === "codex") return undefined;
  const [rootId, said] = [turn.id, readSaid()];
  const addition = steps[0]?.output?.systemPromptAddition;
  return new Context("assembled", [
    stretchOfParts(addition ? [textPart("addition", "system", addition)] : [], () => ({ rootId, view: "context" })),
    stretchOfMessages(step.output.messages, "assembly", (index) => ({
      rootId,
      spanId: step.id,
      view: "step",
      row: { list: "output-messages", id: step.id, index },
    })),
    stretchOfMessages(said, "prompt", (index) => inTranscript(rootId, index - said.length)),
  ]);
}
