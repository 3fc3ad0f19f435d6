import { randomUUID } from "node:crypto";
import { isRecord } from "../../../support/values.ts";
import type { Registry } from "./api.ts";
import { log } from "./link.ts";

/** A function cannot cross to Turnscope, so each `onResolution` waits here under an id that can. */
const resolutionListeners = new Map<string, (decision: string) => unknown>();

/** Each handler's result, highest priority first. */
export async function runHandlers(
  { hooks }: Registry,
  name: string,
  given: object,
  context: object,
): Promise<unknown[]> {
  const results: unknown[] = [];
  let event = given;
  for (const { handler } of hooks.filter((hook) => hook.name === name).toSorted((a, b) => b.priority - a.priority)) {
    const returned = handler(event, context);
    const isLate = name === "tool_result_persist" && returned instanceof Promise;
    if (isLate) log("warn", "tool_result_persist must be synchronous, so the promise that it returned is ignored");
    const result: unknown = isLate ? undefined : await returned;
    if (name === "tool_result_persist" && isRecord(result) && result.message)
      event = { ...event, message: result.message };
    results.push(withResolutionId(result));
  }
  return results;
}

function withResolutionId(result: unknown): unknown {
  if (!isRecord(result) || !isRecord(result.requireApproval)) return result;
  const { onResolution } = result.requireApproval;
  if (typeof onResolution !== "function") return result;
  const resolutionId = randomUUID();
  resolutionListeners.set(resolutionId, onResolution as (decision: string) => unknown);
  return { ...result, requireApproval: { ...result.requireApproval, resolutionId } };
}

export async function resolveApproval(resolutionId: string, decision: string): Promise<void> {
  const listener = resolutionListeners.get(resolutionId);
  resolutionListeners.delete(resolutionId);
  await listener?.(decision);
}
