import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import type { Step } from "../../domain/source.ts";
import { head } from "../../support/basics.ts";
import type { Entry } from "../conversation/conversation.ts";

// What the rules ask of the calls to an engine.

/** The user stopped it, or Turnscope itself did. */
const CANCELLED = /^(?:The model call was interrupted|The plugin was stopped|Turnscope stopped before this ended)$/;

/** Plugins bend the contract's result types, so any field may be missing or of another type. */
export function fieldOf(payload: unknown, name: string): unknown {
  return (Object(payload) as Record<string, unknown>)[name];
}

export const failedCalls = (entry: Entry): Step[] =>
  entry
    .steps(...ENGINE_METHODS, "load-plugin", "hook")
    .filter(({ error }) => error && error.name !== "AbortError" && !CANCELLED.test(error.message));

const MAX_ERROR_CHARS = 300;

/** What failed and why, and by which subject its repeats are known. */
export function describeFailedCall(step: Step): { call: string; cause: string; subject: string } {
  const call = step.kind === "hook" ? `The ${step.input.name} hook` : step.kind;
  const cause = head(step.error?.message ?? "", MAX_ERROR_CHARS)
    .replace(/\s+/g, " ")
    .replace(/\.$/, "");
  return { call, cause, subject: `${call} ${cause.replace(/\d+/g, "")}` };
}

export const returnedInvalid = ({ error }: Step): boolean => error?.name === "InvalidResultError";
