import { isDeepStrictEqual } from "node:util";
import type { AssembleResult } from "../../domain/engine/contract.ts";
import { additionOf, keyOf } from "../context/messages.ts";
import { fieldOf } from "../findings/calls.ts";
import { atMessage, atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

/** OpenClaw takes a silent heartbeat out of the history, though it has given it to the engine. */
const CHANGES = [
  "load-plugin",
  "compaction",
  "command",
  "llm",
  "maintain",
  "commitTurn",
  "afterTurn",
  "ingestBatch",
  "ingest",
] as const;

function differenceBetween(a: AssembleResult, b: AssembleResult): { what: string; index?: number } | undefined {
  const [keysA, keysB] = [a.messages.map(keyOf), b.messages.map(keyOf)];
  const index = (keysA.length > keysB.length ? keysA : keysB).findIndex((_key, at) => keysA[at] !== keysB[at]);
  if (index >= 0) return { what: `message ${index + 1}`, index };
  if (additionOf(a) !== additionOf(b)) return { what: "systemPromptAddition" };
  return isDeepStrictEqual(a.contextProjection, b.contextProjection) ? undefined : { what: "contextProjection" };
}

export const notDeterministic: Rule = {
  id: "not-deterministic",
  version: 2,
  needs: ["assembly"],
  scope: "turn",
  check({ turn, input, assembly, previous }) {
    const assemble = turn.last("assemble");
    if (!assemble || !assembly || !previous?.assembly || previous.input.prompt !== input.prompt) return undefined;
    if (previous.turn.history.length !== turn.history.length) return undefined;
    if (previous.input.setup.tokenBudget !== input.setup.tokenBudget) return undefined;
    const since = previous.turn.last("assemble")?.id ?? 0;
    const between = CHANGES.flatMap((kind) => turn.conversation.steps(kind)).filter(
      ({ id }) => id > since && id < assemble.id,
    );
    if (between.some((step) => step.kind !== "maintain" || fieldOf(step.output, "changed") === true)) return undefined;
    const difference = differenceBetween(previous.assembly, assembly);
    if (!difference) return undefined;
    return {
      severity: "error",
      blame: "engine",
      message: `Given the same history and prompt twice, assemble returned a different ${difference.what}.`,
      fix: "Keep the clock, random values and call counters out of what assemble returns.",
      place: difference.index === undefined ? atStep(assemble) : atMessage(turn, "inAssembly", difference.index),
    };
  },
};
