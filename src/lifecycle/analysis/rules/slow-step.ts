import { ENGINE_METHODS } from "../../domain/engine/methods.ts";
import type { Step } from "../../domain/source.ts";
import { formatDuration } from "../../support/basics.ts";
import type { Entry } from "../conversation/conversation.ts";
import { durationOf } from "../conversation/steps.ts";
import type { Hit } from "../findings/finding.ts";
import { atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";

const SLOW_MS = 2000;
const STALL_MS = 1000;

function slowness(entry: Entry, step: Step): Hit[] {
  const children = entry.under(step);
  // Waiting for the model, or for a restart, is not the engine's own time.
  let [waitedMs, waitedUntil] = [0, step.startedAt];
  for (const { startedAt, endedAt } of children) {
    const until = Math.max(waitedUntil, Math.min(endedAt ?? Infinity, step.endedAt ?? 0));
    waitedMs += Math.max(0, until - Math.max(startedAt, waitedUntil));
    waitedUntil = until;
  }
  const ownMs = (durationOf(step) ?? 0) - waitedMs;
  const logs = children.filter((child) => child.kind === "log");
  const stallMs = logs.map((log) => log.input.fields?.stallMs).find((ms) => typeof ms === "number") ?? 0;
  if (stallMs < STALL_MS && (step.background || ownMs < SLOW_MS)) return [];
  // In a gateway, an engine's calls of the model are not seen. Only a wait for the assembly is a fault even so.
  const seesWaits = entry.conversation.has("host");
  if (!seesWaits && step.kind !== "assemble" && step.kind !== "reassemble") return [];
  const stall = stallMs > 0 ? `, and blocked the event loop for ${formatDuration(stallMs)}` : "";
  return [
    {
      severity: "warning",
      blame: "engine",
      subject: step.kind,
      weight: ownMs,
      message: `${step.kind} took ${formatDuration(ownMs)}${seesWaits ? " of its own" : ""}${stall}.`,
      fix: "Move long work to background maintenance, in small steps: a reply waits for this call, and in OpenClaw every session shares the loop.",
      place: atStep(step),
    },
  ];
}

export const slowStep: Rule = {
  id: "slow-step",
  version: 2,
  needs: ["assembly"],
  scope: "entry",
  check(entry) {
    return entry
      .steps(...ENGINE_METHODS, "reassemble")
      .filter((step) => (durationOf(step) ?? 0) >= STALL_MS && !step.error)
      .flatMap((step) => slowness(entry, step));
  },
};
