import type { Step } from "../domain/source.ts";
import type { SpanKind } from "../domain/spans.ts";
import { isRecord } from "../support/values.ts";

// What 58aebe9 recorded in another shape, brought to today's as it is read. The file stays as it is.

/** It had one host and spoke one API, and so named neither. */
export function upgradedInput(kind: SpanKind, input: unknown): unknown {
  if ((kind !== "turn" && kind !== "compaction") || !isRecord(input) || !isRecord(input.setup)) return input;
  return input.setup.host ? input : { ...input, setup: { api: "openai-responses", ...input.setup, host: "spec" } };
}

/** It left an imported history to the next turn's step. The step that stands in has the root's id, negated. */
export function upgradedSteps(root: Step, steps: Step[], nextHistory: () => Step | undefined): Step[] {
  const read =
    root.kind === "import" && root.output && !steps.some(({ kind }) => kind === "read-mirror") && nextHistory();
  if (!read) return steps;
  const { id, startedAt } = root;
  const place = { id: -id, parentId: id, rootId: id, turn: null, startedAt, endedAt: startedAt };
  return [
    ...steps,
    { ...place, kind: read.kind, background: false, error: null, input: read.input, output: read.output } as Step,
  ];
}
