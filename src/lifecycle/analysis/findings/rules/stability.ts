import { isDeepStrictEqual } from "node:util";
import type { AssembleResult } from "../../../domain/engine/contract.ts";
import type { Recording } from "../../../domain/source.ts";
import type { Span } from "../../../domain/spans.ts";
import { formatCount } from "../../../support/basics.ts";
import { describe, keySetOf, keysOf, quote } from "../../context/messages.ts";
import { prefixOf, type Prefix } from "../../requests/prefix.ts";
import { atMessage, atStep, type Turn, type TurnRule } from "../evidence.ts";

// What changes from one turn to the next without a reason, and so defeats the provider's prompt cache.

const CHURNING_TURNS = 3;

const additionOf = (assembly: AssembleResult): string => assembly.systemPromptAddition?.trim() ?? "";

/** The first message that the engine changed or slipped in among those that it had sent the turn before. */
function rewrittenAt({ history, assembly, previous }: Turn): number {
  if (!assembly || !previous?.assembly) return -1;
  const [before, now] = [previous.assembly.messages, keysOf(assembly.messages)];
  const [sent, said] = [keySetOf(before), keySetOf(history)];
  const fresh = new Set(keysOf(history).slice(previous.history.length));
  const firstFresh = now.findIndex((key) => fresh.has(key) && !sent.has(key));
  const old = now.slice(0, firstFresh < 0 ? undefined : firstFresh);
  const index = old.findIndex((key) => !sent.has(key) && !said.has(key));
  // Past everything that was sent before, a message of the engine's own only extends the prefix.
  return index >= 0 && index < before.length ? index : -1;
}

function describeCache({ broken, cachedTokens, sharedTokens, freshTokens }: Prefix): string {
  const cached =
    cachedTokens === undefined
      ? ""
      : `, and ${formatCount(cachedTokens)} of ${formatCount(sharedTokens + freshTokens)} were cached`;
  return broken
    ? `${formatCount(broken.lostTokens)} tokens of the previous request could not be reused${cached}`
    : `Codex's thread only grows, so the request's prefix held${cached}`;
}

const unstablePrefix: TurnRule = (turn) => {
  const { recording, root, assembly, previous, compactions, requests } = turn;
  if (!assembly || !previous?.assembly) return undefined;
  if (compactions.length > 0 || turn.heartbeat || previous.heartbeat) return undefined;
  const [earlier, request] = [previous.requests.at(-1), requests[0]];
  const prefix = earlier && request && prefixOf(recording, earlier, request);
  const broken = prefix?.broken?.beforePrompt && prefix.broken.source !== "runtime" ? prefix.broken : undefined;
  const rewritten = rewrittenAt(turn);
  const additionChanged = additionOf(assembly) !== additionOf(previous.assembly);
  if (!additionChanged && rewritten < 0 && (!broken || turn.projection?.mode === "none")) return undefined;

  const cause = additionChanged
    ? "systemPromptAddition changed"
    : rewritten >= 0
      ? `Message ${rewritten + 1} of the assembly changed to ${describe(assembly.messages[rewritten])}`
      : `The request changed in “${broken?.label}”`;
  const inInstructions = { rootId: root.id, spanId: turn.assemble?.id, view: "instructions" } as const;
  return {
    rule: "unstable-prefix",
    severity: "warning",
    blame: "engine",
    subject: String(additionChanged),
    weight: broken?.lostTokens,
    message: `${cause} with no compaction since the turn before${prefix ? `; ${describeCache(prefix)}` : ""}.`,
    fix: additionChanged
      ? "Keep times, counts and per-turn recall out of systemPromptAddition: most runtimes put it before the history."
      : "Only append between compactions. Drop or rewrite old messages in rare, large steps.",
    place:
      broken && request
        ? { rootId: root.id, spanId: request.id, view: "request-diff" }
        : additionChanged
          ? inInstructions
          : atMessage(turn, "inAssembly", rewritten),
  };
};

function differenceBetween(a: AssembleResult, b: AssembleResult): { what: string; index?: number } | undefined {
  const [keysA, keysB] = [keysOf(a.messages), keysOf(b.messages)];
  const index = (keysA.length > keysB.length ? keysA : keysB).findIndex((_key, at) => keysA[at] !== keysB[at]);
  if (index >= 0) return { what: `message ${index + 1}`, index };
  if (additionOf(a) !== additionOf(b)) return { what: "systemPromptAddition" };
  return isDeepStrictEqual(a.contextProjection, b.contextProjection) ? undefined : { what: "contextProjection" };
}

const notDeterministic: TurnRule = (turn) => {
  const { recording, assemble, assembly, previous, prompt, history, setup } = turn;
  if (!assemble || !assembly || !previous?.assembly || previous.prompt !== prompt) return undefined;
  if (previous.history.length !== history.length || previous.setup.tokenBudget !== setup.tokenBudget) return undefined;
  const changes = recording.spans({ kinds: ["load-plugin", "compaction", "command", "llm", "maintain"] });
  const changedEngine = (span: Span): boolean =>
    span.kind !== "maintain" || (recording.output(span) as { changed?: boolean } | undefined)?.changed === true;
  if (changes.some((span) => span.id > (previous.assemble?.id ?? 0) && span.id < assemble.id && changedEngine(span)))
    return undefined;
  const difference = differenceBetween(previous.assembly, assembly);
  if (!difference) return undefined;
  return {
    rule: "not-deterministic",
    severity: "error",
    blame: "engine",
    message: `Given the same history and prompt twice, assemble returned a different ${difference.what}.`,
    fix: "Keep the clock, random values and call counters out of what assemble returns.",
    place: difference.index === undefined ? atStep(assemble) : atMessage(turn, "inAssembly", difference.index),
  };
};

/** Whether a turn began a thread although it could have gone on with the one before. */
function leftThread(recording: Recording, turnNumber: number): boolean {
  const [root] = recording.spans({ kinds: ["turn"], turn: turnNumber });
  const { action, reason = "" } = (root && recording.output(recording.last("thread", root.id))) ?? {};
  return action === "started" && /epoch|fingerprint|no longer extends|tool catalog/.test(reason);
}

const threadChurn: TurnRule = ({ recording, root, previous, prepared }) => {
  const attempts = recording.spans({ kinds: ["thread"], rootId: root.id });
  const [last, { action, reason = "" } = {}] = [attempts.at(-1), recording.output(attempts.at(-1))];
  if (!previous || !last || action !== "started") return undefined;
  const common = { rule: "thread-churn", severity: "warning", place: atStep(last) } as const;

  if (
    recording.output(attempts[0])?.action === "unusable" &&
    isDeepStrictEqual(previous.prepared?.tools, prepared?.tools)
  ) {
    return {
      ...common,
      blame: "codex",
      message: `A new thread began with the epoch, fingerprint and tools unchanged, and the history was sent again: ${quote(reason)}.`,
      fix: "Keep Codex's home folder between runs, and open a thread in one process at a time.",
    };
  }
  const recent = Array.from({ length: CHURNING_TURNS }, (_unused, back) => (root.turn ?? 0) - back);
  if (!recent.every((turnNumber) => leftThread(recording, turnNumber))) return undefined;
  return {
    ...common,
    blame: "engine",
    message: `${CHURNING_TURNS} turns in a row began a new thread and sent the history again, the last because ${reason}.`,
    fix: "Change the epoch, the fingerprint, the tools and the start of the assembly only when you compact.",
  };
};

export const STABILITY_RULES = [unstablePrefix, notDeterministic, threadChurn];
