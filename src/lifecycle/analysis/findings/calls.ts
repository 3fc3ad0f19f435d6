import { isGap } from "../../domain/engine/gaps.ts";
import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import { NOT_AUTHORIZED } from "../../domain/settings/completion-rights.ts";
import type { Step } from "../../domain/source.ts";
import { STOPPED } from "../../domain/spans.ts";
import { head } from "../../support/basics.ts";
import type { Entry } from "../conversation/conversation.ts";
import { kindOfMessage } from "./wording.ts";

// What the rules ask of the calls to an engine.

/** The user stopped it, or Turnscope itself did. */
const CANCELLED = ["The model call was interrupted", "The plugin was stopped", STOPPED];

/** Plugins bend the contract's result types, so any field may be missing or of another type. */
export function fieldOf(payload: unknown, name: string): unknown {
  return (Object(payload) as Record<string, unknown>)[name];
}

const thrownBy = (entry: Entry): Step[] =>
  entry
    .steps(...ENGINE_METHODS, "reassemble", "dispose", "rollback", "load-plugin", "hook", "service")
    .filter(({ error }) => error && error.name !== "AbortError" && !CANCELLED.includes(error.message));

export const metGap = ({ error }: Step): boolean => isGap(error?.message ?? "");

/** The calls that would have failed in OpenClaw too. */
export const failedCalls = (entry: Entry): Step[] => thrownBy(entry).filter((step) => !metGap(step));

/** The calls that failed for want of something that Turnscope lacks, and the model calls in which that was caught. */
export function callsThatMetGaps(entry: Entry): Step[] {
  const calls = thrownBy(entry).filter(metGap);
  const inside = new Set(calls.flatMap((call) => entry.under(call, "llm")));
  return [...calls, ...entry.steps("llm").filter((step) => metGap(step) && !inside.has(step))];
}

const MAX_ERROR_CHARS = 300;

function nameOfCall(step: Step): string {
  if (step.kind === "service") return `The ${step.input.phase} of the service ${step.input.id}`;
  if (step.kind === "llm") return "llm.complete";
  return step.kind === "hook" ? `The ${step.input.name} hook` : step.kind;
}

/** What failed and why, and by which subject its repeats are known. */
export function describeFailedCall(step: Step): { call: string; cause: string; subject: string } {
  const call = nameOfCall(step);
  const cause = head(step.error?.message ?? "", MAX_ERROR_CHARS)
    .replace(/\s+/g, " ")
    .replace(/\.$/, "");
  return { call, cause, subject: `${call} ${kindOfMessage(cause)}` };
}

export const returnedInvalid = ({ error }: Step): boolean => error?.name === "InvalidResultError";

export const wasRefused = ({ error }: Step): boolean => error?.code === NOT_AUTHORIZED;
